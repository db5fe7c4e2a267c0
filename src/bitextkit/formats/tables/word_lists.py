"""Dictionaries and stop words."""

import logging
import math
import re
from collections.abc import Iterator

from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike
from bitextkit.formats import registry
from bitextkit.formats.bitexts.columns import holds_parts_of_speech, is_numeric
from bitextkit.formats.bitexts.read import read_bitext
from bitextkit.formats.bitexts.tsv import one_line, split_cells
from bitextkit.formats.headings import SIDES, Role, find_header, read_header
from bitextkit.formats.io.reading import extension, label, read_lines
from bitextkit.results.lexicon import Lexicon

_HUNALIGN = re.compile(r"\s+@\s+")
_SEPARATORS = ("|||", ";", ",", "=", "|")
_GLUED = re.compile(r"[^\W\d][,;=|][^\W\d]")
_QUOTED_TAB = re.compile(r'(?:^|\t)"[^"\t]+\t[^"\t]+"(?:\t|$)')


def _rows(lines: list[str]) -> list[list[str]]:
    """Cut each line at its tabs, at hunalign's sign, at a separator that every line has once, or at its blanks."""
    filled = [line for line in lines if line.strip()]
    separator = next((sign for sign in _SEPARATORS if all(line.count(sign) == 1 for line in filled)), None)
    rows = list(split_cells(lines))
    for number, line in enumerate(lines):
        if "\t" in line:
            continue
        if _HUNALIGN.search(line):
            cells = _HUNALIGN.split(line)[::-1]
        elif separator:
            cells = line.split(separator)
        else:
            cells = [] if _GLUED.search(line) else line.split()
        rows[number] = cells if len(cells) == 2 else []
    return rows


def _word_columns(rows: list[list[str]], header: list[str]) -> list[int]:
    """Return the first two columns that are not numbers, parts of speech or notes, or those that the header names."""
    headings = read_header(header)
    roles = [heading.role for heading in headings]
    if all(role in roles for role in SIDES):
        return [roles.index(role) for role in SIDES]
    filled = [row for row in rows if len(row) > 1]
    columns = list(zip(*filled, strict=False))
    words = [
        number
        for number, cells in enumerate(columns)
        if not (is_numeric(cells) or holds_parts_of_speech(cells) or roles[number : number + 1] == [Role.ASIDE])
    ]
    return words[:2] if words[1:] else [0, 1]


def read_dictionary(path: PathLike, *, encoding: str | None = None) -> list[tuple[str, str]]:
    """Read `source<TAB>target` lines (more columns may follow), hunalign's `target @ source`, or two words.

    A spreadsheet or a translation memory will do too.
    """
    format = registry.by_extension(extension(path), "Bitext")
    if format and format.name != "tsv":
        table = read_bitext(path, encoding=encoding).above(-math.inf)
        return [(source.strip(), target.strip()) for source, target in zip(table.sources, table.targets, strict=True)]
    lines = read_lines(path, encoding)
    rows = _rows(lines)
    start, header = find_header(rows, by_line=True)
    start = start if header else 0
    sides = _word_columns(rows[start:], list(header))
    entries = []
    for number, (line, cells) in enumerate(zip(lines[start:], rows[start:], strict=True), start + 1):
        source, target = (cells[side].strip() if side < len(cells) else "" for side in sides)
        if source and target and not _QUOTED_TAB.search(line):
            entries.append((source, target))
        elif line.strip():
            raise BitextkitError(
                f'{label(path)}, line {number}: "{line[:40]}" is not a word pair. '
                'Write source<TAB>target, or "target @ source" as for hunalign.'
            )
    if not entries:  # hunalign's users give an empty file for no dictionary.
        logging.getLogger("bitextkit").info(f"{label(path)} holds no word pairs.")
    return entries


def hunalign_lines(lexicon: Lexicon) -> Iterator[str]:
    return (one_line(f"{entry.target} @ {entry.source}") for entry in lexicon.entries)


def read_stop_words(path: PathLike, *, encoding: str | None = None) -> list[str]:
    """Read words separated by white space."""
    return [word for line in read_lines(path, encoding) for word in line.split()]
