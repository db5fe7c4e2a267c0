"""Finding the source, the target and the score among a table's columns."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from bitextkit.core.errors import BitextkitError, listed, warn
from bitextkit.formats.alignments.beads import NUMBER
from bitextkit.formats.headings import SIDES, Heading, Role, find_header, key_of, read_header
from bitextkit.formats.inputs import BitextFile
from bitextkit.formats.sides import with_document_names
from bitextkit.results.bitext import DOCUMENT_KEYS, Bitext
from bitextkit.text.languages import choose_sides, distance, unclear_languages

Cells = Sequence[str]
_NUMBER = re.compile(rf"({NUMBER})(\s*%)?")
SHARED_DOCUMENT_KEYS = ("document", "document_id", "doc_id")
"""Headings of a column that names the documents of both sides."""
_OUR_HEADER = ["source", "target", "score"]
_PARTS_OF_SPEECH = frozenset(
    """n v a adj adv prep pron conj det art num int intj interj part vt vi vb nn jj rb nm nf m f pl noun verb adjective
    adverb preposition pronoun conjunction determiner article numeral interjection particle propn adp aux cconj
    sconj""".split()
)


def _number_in(cell: str) -> float | None:
    number = _NUMBER.fullmatch(cell.strip().replace(",", "."))
    return None if number is None else float(number[1]) / (100 if number[2] else 1)


def is_numeric(cells: Cells) -> bool:
    distinct = set(cells)  # Scores repeat.
    return all(_number_in(cell) is not None for cell in distinct if cell.strip())


def holds_parts_of_speech(cells: Cells) -> bool:
    """Allow for a few tags that are not in our list."""
    sample = [cell.casefold().strip(" .()") for cell in cells[:1000] if cell.strip()]
    return len(sample) > 1 and sum(tag in _PARTS_OF_SPEECH for tag in sample) > 0.8 * len(sample)


def _are_scores(cells: Cells) -> bool:
    """Without a heading, whole numbers over 1 are years, counts or ids."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    whole = all(cell.isdecimal() for cell in filled)
    return is_numeric(filled) and not (whole and any(cell not in ("0", "1") for cell in filled))


def _are_phrases(cells: Cells) -> bool:
    return 2 * sum(" " in cell.strip() for cell in cells) > len(cells)


class _Layout(NamedTuple):
    sides: tuple[int, int]
    score: int | None
    languages: list[str | None]
    text_columns: set[int]
    """In a later block, text must not turn up in any other."""
    documents: list[int | None]
    """The columns that name the source's document and the target's."""


def _is_third_a_number(columns: Sequence[Cells], used: list[int]) -> bool:
    """Beside an empty column, a whole number may be a side, but a fraction is a score."""
    third = columns[2]
    return is_numeric(third) and (len(used) == 3 or all("." in cell for cell in third if cell.strip()))


def _text_columns(columns: Sequence[Cells], headings: list[Heading]) -> list[int]:
    """Return the columns that could be a side."""
    used = [number for number, cells in enumerate(columns) if headings[number].key or any(map(str.strip, cells))]
    if not any(heading.key for heading in headings) and used[-1:] == [2] and _is_third_a_number(columns, used):
        return [0, 1]
    texts = [number for number in used if headings[number].role not in (Role.ASIDE, Role.SCORE)]
    beside_names = [number for number in texts if headings[number].key not in (*DOCUMENT_KEYS, *SHARED_DOCUMENT_KEYS)]
    texts = beside_names if len(beside_names) > 1 else texts
    # "id" and "no" are also Indonesian and Norwegian.
    for number in used:
        if headings[number].role is Role.ASIDE and headings[number].language and not is_numeric(columns[number]):
            words_only = not any(character.isdigit() for cell in columns[number][:20] for character in cell)
            if _are_phrases(columns[number]) or (len(texts) < 2 and words_only):
                texts.append(number)
    for is_aside in (is_numeric, holds_parts_of_speech):
        if len(texts) > 2:
            texts = [number for number in texts if headings[number].sure or not is_aside(columns[number])]
    return sorted(texts) if len(texts) > 1 or (used and len(columns) > 2) else [0, 1]


def _likeliest(texts: list[int], headings: list[Heading], wanted: Sequence[str | None]) -> list[int]:
    """Narrow the columns to those whose headings name sides, and put a source first and a target last."""
    by_role = [next((number for number in texts if headings[number].role is role), None) for role in SIDES]
    by_language = [number for number in texts if headings[number].language]
    asked_for = [
        number
        for number in by_language
        if any(code and distance(code, headings[number].language) is not None for code in wanted)
    ]
    if None not in by_role and set(asked_for) <= set(by_role):
        return [number for number in by_role if number is not None]
    named = [number for number in texts if number in by_role or number in by_language]
    candidates = next((group for group in (by_language, named) if len(group) > 1), texts)
    return sorted(candidates, key=lambda number: (number == by_role[1]) - (number == by_role[0]))


def _runs_backward(sides: tuple[int, int], headings: list[Heading]) -> bool:
    """Whether the user's source is the table's target, which is the later column unless the headings say which."""
    source, target = sides
    if headings[source].role in SIDES:
        return headings[source].role is Role.TARGET
    return source > target


class Table:
    """Reads rows, block by block. The first block shows what the columns hold.

    A table that is read `by_line` keeps its empty rows, and has no short ones.
    """

    def __init__(self, file: BitextFile, by_line: bool = False) -> None:
        self._file = file
        self._by_line = by_line
        self._header: Cells = ()
        self._layout: _Layout | None = None
        self._rows_read = 0

    @property
    def side_headings(self) -> list[str]:
        """Those of the source and the target, once some rows have been read."""
        sides = self._layout.sides if self._layout else ()
        return [self._header[side] if side < len(self._header) else "" for side in sides]

    def _pass_header(self, rows: list[list[str]]) -> int:
        """Return the first row of pairs."""
        start, self._header = find_header(rows, self._by_line, self._file.languages, self._file.columns or ())
        is_ours = bool(self._header) and list(map(key_of, self._header)) == _OUR_HEADER[: len(self._header)]
        if start and (self._by_line or not is_ours):
            heading = " | ".join(filter(None, self._header or rows[0]))[:60]
            warn(f'{self._file.label}: the pairs start in row {start + 1}. "{heading}" was taken for a heading.')
        return start

    def _named_column(self, name: str, headings: list[Heading]) -> int:
        keys = [heading.key for heading in headings]
        if key_of(name) in keys:
            return keys.index(key_of(name))
        if name.isdecimal() and 0 < int(name) <= len(keys):
            return int(name) - 1
        raise BitextkitError(
            f'{self._file.label} has no column "{name}". Give one of its headings, or a number from 1 to {len(keys)}.'
        )

    def _sides(self, columns: Sequence[Cells], headings: list[Heading]) -> tuple[int, int] | None:
        wanted = self._file.languages
        if self._file.columns:
            candidates = [self._named_column(name, headings) for name in self._file.columns]
        else:
            candidates = _likeliest(_text_columns(columns, headings), headings, wanted)
        if not self._file.columns and any(headings[number].role is Role.SCORE for number in candidates):
            raise BitextkitError(f"{self._file.label} has scores, but only one column of text. Add the other side.")
        offered = [headings[number].language for number in candidates]
        sides = choose_sides(offered, wanted)
        if self._file.columns and sides != (0, 1):
            raise BitextkitError(
                f"{self._file.label}: the columns {listed(self._file.columns)} are headed by other languages than "
                f"{listed(list(filter(None, wanted)))}. Give --columns and the languages in the same order."
            )
        if sides is None and any(wanted) and any(offered) and (all(offered) or len(offered) == 2):
            raise unclear_languages(self._file.label, offered, wanted)
        return sides and (candidates[sides[0]], candidates[sides[1]])

    def _find_layout(self, columns: Sequence[Cells]) -> _Layout | None:
        headings = read_header(self._header, self._file.languages)
        headings += [Heading()] * (len(columns) - len(headings))
        sides = self._sides(columns, headings)
        if sides is None:
            return None
        scores = [
            number
            for number, heading in enumerate(headings)
            if heading.role is Role.SCORE
            and (is_numeric(columns[number]) or any(_number_in(cell) is not None for cell in columns[number]))
        ]
        after = max(sides) + 1
        if len(self._header) <= after < len(columns) and _are_scores(columns[after]):
            scores.append(after)
        languages = [
            None if heading.role is Role.ASIDE and is_numeric(columns[number]) else heading.language
            for number, heading in ((number, headings[number]) for number in sides)
        ]
        texts = {number for number, cells in enumerate(columns) if headings[number].key or not is_numeric(cells)}
        others = {heading.key: number for number, heading in enumerate(headings) if number not in sides}
        shared = next((others[key] for key in SHARED_DOCUMENT_KEYS if key in others), None)
        documents = [others.get(key, shared) for key in DOCUMENT_KEYS]
        if _runs_backward(sides, headings):
            documents.reverse()
        return _Layout(sides, scores[0] if scores else None, languages, texts | set(sides), documents)

    def _too_many_columns(self, line: int, row: Cells, shown: Cells) -> BitextkitError:
        return BitextkitError(
            f"{self._file.label}, line {line} has {sum(bool(cell.strip()) for cell in row)} columns: "
            f"{listed([cell[:20] for cell in shown], 6)}. If the text holds a separator, "
            "mend that line. Otherwise name the source's and the target's with --columns."
        )

    def _check_widths(self, rows: list[list[str]], first_line: int) -> None:
        """A row that is wider than its header has a separator in its text, unless the cell beyond is a score."""
        width = len(self._header)
        by_number = any(name.isdecimal() for name in self._file.columns or ())
        for line, row in enumerate(rows, first_line):
            if self._by_line and len(row) == 1 and row[0].strip():
                raise BitextkitError(
                    f"{self._file.label}, line {line} has no tab. Write source<TAB>target (a score may follow) or "
                    '"source ||| target", or give the two sides as two files.'
                )
            if 0 < width < len(row) and not by_number and not _are_scores(row[width:]):
                raise self._too_many_columns(line, row, row)

    def _scores(self, cells: Cells, lines: Sequence[int]) -> list[float]:
        """A pair without a score has 1."""
        scores = {}
        for cell in dict.fromkeys(cells):
            score = _number_in(cell) if cell.strip() else 1.0
            if score is None:
                raise BitextkitError(
                    f'{self._file.label}, line {lines[cells.index(cell)]}: the score "{cell[:20]}" is not a number. '
                    "Write one, or nothing."
                )
            scores[cell] = score
        return list(map(scores.__getitem__, cells))

    def read(self, rows: list[list[str]], header: Cells | None = None) -> Bitext:
        """Without a `header`, look for one."""
        start = self._pass_header(rows) if header is None and not self._rows_read else 0
        self._header = self._header if header is None else header
        first_line = self._rows_read + start + 1
        self._rows_read += len(rows)
        rows = rows[start:]
        self._check_widths(rows, first_line)
        lines: Sequence[int] = range(first_line, first_line + len(rows))
        if not self._by_line:
            lines = [line for line, row in zip(lines, rows, strict=True) if any(map(str.strip, row))]
            rows = [rows[line - first_line] for line in lines]

        known = self._layout
        known_width = max(*known.text_columns, known.score or 0) + 1 if known else 2
        width = max(known_width, len(self._header), *map(len, rows))
        padded = (row if len(row) == width else row + [""] * (width - len(row)) for row in rows)
        columns = list(zip(*padded, strict=True)) or [()] * width
        layout = self._layout = known or self._find_layout(columns)
        if layout is None or (known and not self._file.columns and _has_new_text(columns, known)):
            filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
            widest = filled.index(max(filled)) if rows else None
            if widest is None:
                raise self._too_many_columns(first_line - 1, self._header, self._header)
            raise self._too_many_columns(lines[widest], rows[widest], self._header or rows[widest])

        bitext = Bitext.from_lines(*(columns[side] for side in layout.sides))
        if layout.score is not None:
            bitext.scores[:] = self._scores(columns[layout.score], lines)
        bitext = with_document_names(bitext, [() if number is None else columns[number] for number in layout.documents])
        source_language, target_language = layout.languages
        return replace(bitext, source_language=source_language, target_language=target_language, first_line=first_line)


def _has_new_text(columns: Sequence[Cells], layout: _Layout) -> bool:
    return any(number not in layout.text_columns and not is_numeric(cells) for number, cells in enumerate(columns))
