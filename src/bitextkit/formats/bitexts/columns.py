"""Finding the source, the target and the score among a table's columns, under any title and header."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bitextkit.core.errors import BitextkitError, listed, warn
from bitextkit.formats.alignments.beads import NUMBER
from bitextkit.results.bitext import Bitext
from bitextkit.text.languages import base_language, names_a_language

_ROLES = {
    name: role
    for role, names in enumerate([
        "source src original sl source_text source_sentence source_segment sentence1 text1 msgid",
        "target tgt trg translation target_text target_sentence target_segment sentence2 text2 msgstr",
        "score probability confidence",
    ])
    for name in names.split()
}  # fmt: skip
_ASIDES = frozenset("id no nr # line key index number note notes comment comments remarks context status".split())
_NUMBER = re.compile(NUMBER)
_MOST_TITLES = 10


class Wanted(NamedTuple):
    """How the user has named the source and the target."""

    languages: Sequence[str | None] = (None, None)
    columns: Sequence[str] | None = None


def _key(cell: str) -> str:
    return "_".join(cell.casefold().strip(" \t:.").split())


def _is_header(row: Sequence[str], below: Sequence[Sequence[str]], wanted: Wanted) -> bool:
    """Two cells must name a side; or one, if all are far shorter than the text below. "no" and "si" are also words."""
    cells = [_key(cell) for cell in row if cell.strip()]
    given = {_key(name) for name in (*wanted.languages, *(wanted.columns or ())) if name and not name.isdecimal()}
    named = {cell for cell in cells if cell in given or _ROLES.get(cell, 2) < 2 or names_a_language(cell)}
    if len(named) > 1 or not named or len(set(cells)) < 2:
        return len(named) > 1
    sentences = 2 * sum(max(map(len, other), default=0) > 25 for other in below) > len(below)
    return (
        sentences
        and max(map(len, cells)) < 20
        and not any(cell.strip()[-1:] in ".!?" for cell in row if _key(cell) in named)
    )


def _body_start(rows: Sequence[Sequence[str]], wanted: Wanted, by_line: bool) -> tuple[int, Sequence[str]]:
    """Return the first row of pairs, and the header. Titles stand alone in their rows, above a header or a gap."""
    start = 0
    for number, row in enumerate(rows[:_MOST_TITLES]):
        filled = sum(bool(cell.strip()) for cell in row)
        if filled > 1:
            if _is_header(row, rows[number + 1 : number + 21], wanted):
                return number + 1, row
            # In a file of lines, one with a separator is a pair that has an empty side.
            return start * (any(map(str.strip, rows[0])) and (len(rows[0]) == 1 or not by_line)), ()
        start = start if filled else number + 1
    return 0, ()


def _is_numeric(cells: Sequence[str]) -> bool:
    return all(_NUMBER.fullmatch(cell.strip().replace(",", ".")) for cell in cells if cell.strip())


def _named(name: str, header: Sequence[str], width: int, file: str) -> int:
    if _key(name) in header:
        return header.index(_key(name))
    if name.isdecimal() and 0 < int(name) <= width:
        return int(name) - 1
    raise BitextkitError(f'{file} has no column "{name}". Give one of its headings, or a number from 1 to {width}.')


def _sides(columns: Sequence[Sequence[str]], header: list[str], wanted: Wanted, name: str) -> list[int] | None:
    if wanted.columns:
        return [_named(column, header, len(columns), name) for column in wanted.columns]
    used = [n for n, cells in enumerate(columns) if header[n] or any(map(str.strip, cells))]
    texts = [n for n in used if header[n] not in _ASIDES and _ROLES.get(header[n]) != 2]
    if not any(header) and used[:3] == texts == [0, 1, 2] and _is_numeric(columns[2]):
        return [0, 1]
    if len(texts) > 2:
        texts = [n for n in texts if not _is_numeric(columns[n]) or _ROLES.get(header[n], 2) < 2]
    found = [
        next(
            (
                n
                for n in texts
                if _ROLES.get(header[n]) == side
                or (code and base_language(header[n].replace("_", "-")) == base_language(code))
            ),
            None,
        )
        for side, code in enumerate(wanted.languages)
    ]
    rest = [n for n in texts if n not in found]
    if None not in found or len(rest) == found.count(None):
        sides = [rest.pop(0) if n is None else n for n in found]
        return sides if sides[0] != sides[1] else texts if len(texts) == 2 else None
    return [0, 1] if len(columns) == 2 or not used else None


class Table:
    """Reads rows, block by block. The first block shows what the columns hold.

    A table that is read `by_line` keeps its empty rows, and has no short ones.
    """

    def __init__(self, name: str, wanted: Wanted, by_line: bool = False) -> None:
        self._name, self._wanted, self._by_line = name, wanted, by_line
        self._header: Sequence[str] = ()
        self._sides: list[int] | None = None
        self._texts, self._done = set[int](), 0

    def _pass_heading(self, rows: list[list[str]], header: Sequence[str] | None) -> int:
        start, self._header = (0, header) if header is not None else _body_start(rows, self._wanted, self._by_line)
        if start and list(map(_key, self._header)) != ["source", "target", "score"][: len(self._header) or 9]:
            heading = " | ".join(filter(None, self._header or rows[0]))[:60]
            warn(f'{self._name}: the pairs start in row {start + 1}. "{heading}" was taken for a heading.')
        return start

    def _choose(self, columns: Sequence[Sequence[str]], keys: list[str]) -> list[int] | None:
        """In a later block, text must not turn up in another column."""
        texts = {n for n, cells in enumerate(columns) if keys[n] or not _is_numeric(cells)}
        if self._sides is None:
            self._sides = _sides(columns, keys, self._wanted, self._name)
            self._texts = texts | set(self._sides or ())
        return self._sides if self._wanted.columns or texts <= self._texts else None

    def read(self, rows: list[list[str]], header: Sequence[str] | None = None) -> Bitext:
        """Without a `header`, look for one."""
        start = 0 if self._done else self._pass_heading(rows, header)
        first, rows, header, name = self._done + start + 1, rows[start:], self._header, self._name
        self._done += start + len(rows)
        body = [row for row in rows if self._by_line or any(map(str.strip, row))]
        width = max(2, len(header), max(self._texts, default=0) + 1, *map(len, body))
        columns = (
            list(zip(*(row if len(row) == width else row + [""] * (width - len(row)) for row in body), strict=True))
            or [()] * width
        )
        keys = [*map(_key, header), *[""] * (width - len(header))]
        sides = self._choose(columns, keys)
        for number, row in enumerate(rows if self._by_line else (), first):
            if len(row) == 1 and row[0].strip():
                raise BitextkitError(
                    f"{name}, line {number} has no tab. Write source<TAB>target (a score may follow) or "
                    '"source ||| target", or give the two sides as two files.'
                )
        if sides is None:
            filled = [sum(bool(cell.strip()) for cell in row) for row in rows] or [len(header)]
            widest = filled.index(max(filled))
            raise BitextkitError(
                f"{name}, line {first + widest} has {filled[widest]} columns: "
                f"{listed([cell[:20] for cell in header or rows[widest]], 6)}. If the text holds a separator, "
                "mend that line. Otherwise name the source's and the target's with --columns."
            )
        scored = (n for n in range(width) if _ROLES.get(keys[n]) == 2 or (not header and n == max(sides) + 1))
        scores = next((columns[n] for n in scored if _is_numeric(columns[n])), ())
        bitext = Bitext.from_lines(columns[sides[0]], columns[sides[1]])
        if scores:
            bitext.scores[:] = np.array([cell.strip().replace(",", ".") or "1" for cell in scores], float)
        return bitext
