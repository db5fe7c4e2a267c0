"""The files of a run folder, and reading its alignment back."""

import json
from dataclasses import replace
from pathlib import Path

from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike
from bitextkit.formats.alignments.review_json import read_review
from bitextkit.formats.alignments.review_rows import bitext_to_review
from bitextkit.formats.bitexts.read import read_bitext
from bitextkit.formats.io.reading import read_lines, read_text
from bitextkit.results.bitext import Bitext
from bitextkit.results.review import Review

KIND, VERSION = "bitextkit run", 1
FILES = (
    "corpus.tsv",
    "corpus.tmx",
    "leftover.tsv",
    "alignment.json",
    "links.jsonl",
    "lexicon.tsv",
    "words.model",
    "report.html",
    "run.json",
)


def read_run(folder: PathLike) -> Review:
    """Read every bead of a run, also those that were left over."""
    folder = Path(folder)
    try:
        version = int(json.loads(read_text(folder / "run.json"))["version"])
    except (BitextkitError, ValueError, LookupError, TypeError):
        raise BitextkitError(f'{folder} is not a folder that "bitextkit run" wrote. Give one, or a file.') from None
    if version > VERSION:
        raise BitextkitError(
            f"{folder} has format version {version}, and this release reads up to {VERSION}. Upgrade bitextkit."
        )
    if (folder / "alignment.json").exists():
        return read_review(folder / "alignment.json", encoding="utf-8")
    # Stored runs without that file do not say where their leftovers stood, so these come last.
    corpus = read_bitext(folder / "corpus.tmx", encoding="utf-8")
    rest = [line.split("\t") for line in read_lines(folder / "leftover.tsv", "utf-8")]
    both = Bitext.from_lines([*corpus.sources, *(row[0] for row in rest)], [*corpus.targets, *(row[1] for row in rest)])
    both.scores[:] = [*corpus.scores, *(float(row[2]) for row in rest)]
    return replace(bitext_to_review(both), languages=(corpus.source_language, corpus.target_language))
