"""The marks that stand in paragraphs without being words: those of footnotes and of list items."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from bitextkit.formats.documents.pdf.cells import BULLETS
from bitextkit.formats.documents.pdf.lines import RAISED, Line
from bitextkit.formats.documents.pdf.paragraphs import Paragraph
from bitextkit.results.document import SetAside

NOTE_MARK = "mark of a note"
ITEM_NUMBER = "number of a list item"

_NOTE_START = re.compile(r"\ufdd1([^\ufdd2]{1,4})\ufdd2[.)]? ?|(\d{1,3}|[*†‡§¶]{1,3})(?!\.?\d)[.)]? ?")
_MARK_AFTER_PUNCTUATION = re.compile(r"(?<=\D[.,;:!?”’\"»。、।۔။]) ?\ufdd1([\d⁰¹²³⁴-⁹, –-]+|[*†‡]+)\ufdd2")
_CAPITALISED = re.compile("[A-Z][a-zé]{2}")
_BASE = re.compile(r"(?:\d|\W\w{1,2})$")
_BULLET = re.compile(rf"^(?:[{BULLETS}] ?|[*·] )+")
_DASH = re.compile("^[—–-] ")
_ITEM_NUMBER = re.compile(r"\(?(\d{1,3}|[a-z])[.)](?: (?=\S)|(?=[^\W\x00-\u058f]))")
_MOST_LINES = 400  # Between a note and its mark.
_FARTHEST_ITEM = 12  # In paragraphs, from the item before it.


def _plain(mark: str) -> str:
    return unicodedata.normalize("NFKC", mark).strip()


class _Call(NamedTuple):
    """The mark of a note where it stands in the text."""

    paragraph: int
    line: Line
    start: int
    end: int


def _calls(lines: list[tuple[int, Line]], mark: str, paragraphs: list[Paragraph]) -> list[_Call]:
    """Return the places in some numbered paragraphs' lines where `mark` is raised, the likeliest first."""
    calls = [
        _Call(number, line, *raised.span())
        for number, line in lines
        for raised in RAISED.finditer(line.text, line is paragraphs[number][0])
        if _plain(raised[1]) == mark
    ]
    # An exponent follows a number or a short unit, and the mark of a note hardly ever does.
    return sorted(calls, key=lambda call: bool(_BASE.search(call.line.text[: call.start][-3:])))


def _level_calls(lines: list[tuple[int, Line]], mark: str, paragraphs: list[Paragraph]) -> list[_Call]:
    """Return the place where `mark` stands in line after punctuation, as scans have it, if there is just one."""
    level = re.compile(rf"(?:(?<=[^\d\s][.:;)。])|(?<=\w{{4}}[a-z])|(?<=\) \.)) ?{re.escape(mark)}(?=[.:]?$| [A-Z])")
    calls = [_Call(number, line, *match.span()) for number, line in lines for match in level.finditer(line.text)]
    # At the end of a line that goes on, the next word may show that it is a number after all.
    is_sure = len(calls) == 1 and (
        calls[0].end < len(calls[0].line.text) or calls[0].line is paragraphs[calls[0].paragraph][-1]
    )
    return calls if is_sure else []


def with_notes_in_place(
    paragraphs: list[Paragraph], body_size: float, set_aside: list[tuple[int, SetAside]]
) -> list[Paragraph]:
    """Move each footnote to after the paragraph that calls it, and take the mark out of both."""
    lines_of_pages = defaultdict[int, list[tuple[int, Line]]](list)
    places = []
    for number, paragraph in enumerate(paragraphs):
        first = paragraph[0]
        places.append((number, 0))
        start = _NOTE_START.match(first.text)
        if start and start.end() < len(first.text):
            mark = _plain(start[1] or start[2])
            above = lines_of_pages[first.page][-_MOST_LINES:]
            is_small = first.size < 0.95 * body_size
            larger = [(caller, line) for caller, line in above if first.size < 0.95 * line.size <= 1.05 * body_size]
            calls = _calls(above if start[1] else larger, mark, paragraphs)
            is_glued = is_small and start[0][-1] not in " .)" and _CAPITALISED.match(first.text, start.end())
            if is_glued and not calls:
                calls = _level_calls(larger, mark, paragraphs)
            if calls or is_glued:
                first.text = first.text[start.end() :]
                set_aside.append((first.page, SetAside(mark, NOTE_MARK)))
            if calls:
                caller, line, mark_start, mark_end = calls[0]
                line.text = (line.text[:mark_start].rstrip() + line.text[mark_end:]).lstrip()
                places[number] = (places[caller][0], number)
        for line in paragraph:
            lines_of_pages[line.page].append((number, line))
    for line in (line for paragraph in paragraphs for line in paragraph if RAISED.search(line.text)):
        set_aside += [(line.page, SetAside(mark, NOTE_MARK)) for mark in _MARK_AFTER_PUNCTUATION.findall(line.text)]
        line.text = _MARK_AFTER_PUNCTUATION.sub("", line.text)
    return [paragraphs[number] for number in sorted(range(len(paragraphs)), key=places.__getitem__)]


def _numbered(first_lines: list[Line]) -> Iterator[Line]:
    """Yield the lines whose number is one of a series. Alone, it may be a date or an ordinal."""
    is_mostly_light = 2 * sum(line.is_bold for line in first_lines) < len(first_lines)
    latest: dict[int, int] = {}
    for place, line in enumerate(first_lines):
        if (item := _ITEM_NUMBER.match(line.text)) and not (line.is_bold and is_mostly_light):
            value = int(item[1]) if item[1].isdecimal() else 1000 + ord(item[1])
            before = latest.get(value - 1)
            is_series = before is not None and place - before <= _FARTHEST_ITEM
            if before is not None and is_series:
                yield from (first_lines[before], line)
            if is_series or item[1] == "a" or value == 1:
                latest[value] = place


def _dashed(paragraphs: list[Paragraph]) -> Iterator[Line]:
    """Yield the lines whose dash is a bullet. In dialogue, the next line of the speech starts at the margin."""
    before = None
    for is_dashed, group in groupby(paragraphs, key=lambda paragraph: bool(_DASH.match(paragraph[0].text))):
        items = list(group)
        if is_dashed:
            hanging = [item[1].start > item[0].start + 0.4 * item[0].size for item in items if len(item) > 1]
            first = items[0][0]
            is_indented = before is not None and (
                first.start > before.start + 0.4 * first.size or before.text[-1:] == ":"
            )
            if any(hanging) or (is_indented and not hanging):
                yield from (item[0] for item in items)
        before = items[-1][0]


def cut_item_marks(paragraphs: list[Paragraph], body_size: float, set_aside: list[tuple[int, SetAside]]) -> None:
    """Take the bullets and the numbers off list items."""
    first_lines = [paragraph[0] for paragraph in paragraphs]
    for line in dict.fromkeys(list(_numbered([line for line in first_lines if line.size < 1.1 * body_size]))):
        text = _ITEM_NUMBER.sub("", line.text, count=1)
        set_aside.append((line.page, SetAside(line.text.removesuffix(text).strip(), ITEM_NUMBER)))
        line.text = text
    for line in first_lines:
        line.text = _BULLET.sub("", line.text)
    for line in list(_dashed([paragraph for paragraph in paragraphs if paragraph[0].size > 0.85 * body_size])):
        line.text = _DASH.sub("", line.text)
