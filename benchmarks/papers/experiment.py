"""An experiment's command line, and its tables in docs/papers.md."""

import argparse
import io
import os
import re
import tempfile
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path

from suites import table

PAGE = Path(__file__).parents[2] / "docs/papers.md"


@dataclass
class Experiment:
    data: Path
    scratch: Path
    tables: dict[str, str] = field(default_factory=dict)
    images: dict[str, str] = field(default_factory=dict)

    def report(self, name, headings, rows):
        """Print a table, and keep it for the page's markers of that name."""
        rows = list(rows)
        with redirect_stdout(io.StringIO()) as printed:
            table(name, headings, rows)
        text = printed.getvalue()
        print(text, end="", flush=True)
        self.tables[name] = text[text.index("|") :]

    def write(self):
        page = PAGE.read_text("utf-8")
        for name, text in self.tables.items():
            if not (place := re.search(f"<!-- {name} -->\n(.*?)<!-- end -->", page, re.DOTALL)):
                raise SystemExit(f"{PAGE} has no place for a table. Add the lines <!-- {name} --> and <!-- end -->.")
            page = f"{page[: place.start(1)]}\n{text}\n{page[place.end(1) :]}"
        PAGE.write_text(page, "utf-8")
        for name, drawing in self.images.items():
            (PAGE.parent / "images" / name).write_text(drawing, "utf-8")


def run(description, *parts):
    """Parse the command line, and call each part with the experiment."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of gold data and corpora")
    parser.add_argument("--write", action="store_true", help="replace this experiment's tables in docs/papers.md")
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
