"""An experiment's command line, and its tables in docs/papers."""

import argparse
import os
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from suites import DOCS, replace_marked, table


@dataclass
class Experiment:
    data: Path
    scratch: Path
    tables: dict[str, str] = field(default_factory=dict)
    images: dict[str, str] = field(default_factory=dict)

    def report(self, name, headings, rows):
        """Print a table, and keep it for the page's markers of that name."""
        self.tables[name] = table(name, headings, list(rows))

    def write(self):
        for name, text in self.tables.items():
            replace_marked(name, text)
        for name, drawing in self.images.items():
            (DOCS / "images" / name).write_text(drawing, "utf-8")


def run(description, *parts):
    """Parse the command line, and call each part with the experiment."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of gold data and corpora")
    parser.add_argument("--write", action="store_true", help="replace this experiment's tables in docs/papers")
    options = parser.parse_args()
    if not (options.data / "corpora").is_dir():
        parser.error(f"{options.data} has no folder corpora. docs/benchmarks.md describes the data.")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["BITEXTKIT_CACHE_DIR"] = scratch  # The methods share vectors, but runs do not.
        experiment = Experiment(options.data, Path(scratch))
        for part in parts:
            part(experiment)
    if options.write:
        experiment.write()
