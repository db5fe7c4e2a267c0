"""Dictionaries and stop words."""

import math
import re
from collections.abc import Iterator

from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike
from bitextkit.formats.bitexts.read import WHOLE_FILES, named_format, read_bitext
from bitextkit.formats.bitexts.tsv import one_line, split_cells
from bitextkit.formats.io.reading import label, read_lines
from bitextkit.results.lexicon import Lexicon

_HUNALIGN = re.compile(r"\s+@\s+")


def read_dictionary(path: PathLike, *, encoding: str | None = None) -> list[tuple[str, str]]:
    """Read `source<TAB>target` lines (more columns may follow), hunalign's `target @ source`, or two words.

    A spreadsheet or a translation memory will do too.
    """
    if named_format(path) in WHOLE_FILES:
        table = read_bitext(path, encoding=encoding).above(-math.inf)
        return [(source.strip(), target.strip()) for source, target in zip(table.sources, table.targets, strict=True)]
    entries = []
    lines = read_lines(path, encoding)
    for number, (line, cells) in enumerate(zip(lines, split_cells(lines), strict=True), 1):
        if len(cells) == 1:
            cells = _HUNALIGN.split(line)[::-1] if _HUNALIGN.search(line) else line.split()
        else:
            del cells[2:]
        if len(cells) == 2 and all(map(str.strip, cells)):
            entries.append((cells[0].strip(), cells[1].strip()))
        elif line.strip():
            raise BitextkitError(
                f'{label(path)}, line {number}: "{line[:40]}" is not a word pair. '
                'Write source<TAB>target, or "target @ source" as for hunalign.'
            )
    if not entries:
        raise BitextkitError(f"{label(path)} holds no word pairs. Check the path.")
    return entries


def hunalign_lines(lexicon: Lexicon) -> Iterator[str]:
    return (one_line(f"{entry.target} @ {entry.source}") for entry in lexicon.entries)


def read_stop_words(path: PathLike, *, encoding: str | None = None) -> list[str]:
    """Read words separated by white space."""
    return [word for line in read_lines(path, encoding) for word in line.split()]
