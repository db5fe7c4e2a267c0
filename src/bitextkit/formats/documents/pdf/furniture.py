"""What stands on the pages without being part of the text: running heads, page numbers and tables of contents."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from bitextkit.formats.documents.pdf.lines import Line

RUNNING_HEAD = "running head"
PAGE_NUMBER = "page number"
CONTENTS = "table of contents"

_ROMAN = r"(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})"
_NUMBER = re.compile(rf"\d+|\b{_ROMAN}\b")
_PAGE_NUMBER = re.compile(rf"[-–—\[( ]*(?:\d{{1,4}}|{_ROMAN})(?: ?/ ?\d{{1,4}})?[-–—\]) ]*")
_LEADER = re.compile(rf"(?:[.·…_] ?){{3}}\s*(\d{{1,4}}|{_ROMAN})$")
_ENTRY = re.compile(rf"(.*\S) (\d{{1,4}}|{_ROMAN})")
_MOST_ROWS = 3  # Of a running head or foot.


class _Row(NamedTuple):
    lines: list[Line]
    baseline: float
    size: float

    @property
    def text(self) -> str:
        return " ".join(line.text for line in sorted(self.lines, key=lambda line: line.start))


def _main_angle(lines: list[Line]) -> int:
    letters: Counter[int] = Counter()
    for line in lines:
        letters[line.angle] += len(line.text)
    return max(letters, key=letters.__getitem__, default=0)


def _rows(lines: list[Line]) -> list[_Row]:
    angle = _main_angle(lines)
    rows: list[_Row] = []
    for line in sorted((line for line in lines if line.angle == angle), key=lambda line: line.baseline):
        if not rows or line.baseline - rows[-1].baseline > 0.4 * line.size:
            rows.append(_Row([], line.baseline, line.size))
        rows[-1].lines.append(line)
    return rows


def _pattern(text: str) -> str:
    return _NUMBER.sub("#", text)


def _signs(row: _Row) -> set[str | int]:
    """Return what a row shares with its like on other pages: words, or a number that keeps step with the page's."""
    signs: set[str | int] = {_pattern(line.text) for line in row.lines}
    words = row.text.split()
    return signs | {
        int(word) - row.lines[0].page for word in (words[0], words[-1]) if word[:5].isdecimal() and len(word) < 5
    }


def _outer_rows(rows: list[_Row], leading: float, body_size: float) -> list[_Row]:
    """Return the first of the rows, if they stand apart from the rest."""
    for count, (outer, inner) in enumerate(pairwise(rows[: _MOST_ROWS + 1]), 1):
        distance = abs(inner.baseline - outer.baseline)
        if distance > 1.35 * leading or (outer.size < 0.93 * body_size <= inner.size):
            return rows[:count]
    return rows if len(rows) == 1 else []


def _running_rows(pages: list[list[_Row]], leading: float, body_size: float) -> Iterator[_Row]:
    """Yield the rows at one edge that recur, and all that stand apart at a height where most do."""
    heights = Counter(round(row.baseline) for rows in pages for row in rows)
    outer = defaultdict(list)
    for rows in pages:
        for row in _outer_rows(rows, leading, body_size):
            outer[round(row.baseline)].append(row)
    for height, rows in outer.items():
        near = range(height - 2, height + 3)
        peers = [row for other in near for row in outer.get(other, ())]
        signs = Counter(sign for row in peers for sign in _signs(row))
        texts = Counter(row.text for row in peers)
        recurring = sum(any(signs[sign] > 1 for sign in _signs(row)) for row in peers)
        is_margin = 2 * recurring > len(peers) and len(peers) > 0.6 * sum(heights[other] for other in near)
        for row in rows:
            is_heading = row.size > 1.1 * body_size or all(
                line.is_bold and line.size >= body_size for line in row.lines
            )
            is_on_most_pages = texts[row.text] > max(1, len(pages) / 2)
            if is_heading and len(row.lines) == 1 and not _PAGE_NUMBER.fullmatch(row.text):
                is_running = is_on_most_pages or (is_margin and texts[row.text] > 2)
            else:
                is_running = is_margin or is_on_most_pages
            if is_running:
                yield row


def _stamps(pages: list[list[Line]]) -> Iterator[Line]:
    """Yield the text that runs across or beside the rest on many pages, such as a watermark."""
    turned = []
    for lines in pages:
        angle = _main_angle(lines)
        turned += [line for line in lines if line.angle != angle]
    places = Counter((_pattern(line.text), round(line.baseline)) for line in turned)
    return (line for line in turned if places[_pattern(line.text), round(line.baseline)] > max(1, len(pages) / 4))


def _edges(pages: list[list[_Row]], leading: float, body_size: float) -> Iterator[Line]:
    for step in (1, -1):
        from_edge = [rows[::step] for rows in pages if rows]
        for row in _running_rows(from_edge, leading, body_size):
            yield from row.lines
        for rows in from_edge:
            is_alone = len(rows[0].lines) == 1 and (len(rows) < 2 or not _PAGE_NUMBER.fullmatch(rows[1].text))
            if is_alone and _PAGE_NUMBER.fullmatch(rows[0].text) and rows[0].size < 1.3 * body_size:
                number = _NUMBER.findall(rows[0].text)[0]
                # A year or an amount may be all that is left of a sentence for its last line.
                if not number.isdecimal() or int(number) <= len(pages) + 1:
                    yield rows[0].lines[0]
            if any(line.tag for row in rows for line in row.lines):
                yield from (line for row in rows[:_MOST_ROWS] for line in row.lines if line.is_artifact)


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.casefold()))


def _contents(rows: list[_Row], titles: Counter[str]) -> list[_Row]:
    """Return the rows from the first entry of a table of contents to its last."""
    entries = {}
    for number, row in enumerate(rows):
        last = max(row.lines, key=lambda line: line.start)
        if leader := _LEADER.search(row.text[-20:]):
            entries[number] = leader[1]
        elif len(row.lines) > 1 and _PAGE_NUMBER.fullmatch(last.text):
            title = _letters(row.text.removesuffix(last.text))
            if title and titles[title] > 1:  # Without leaders, an entry is known by its heading further on.
                entries[number] = last.text
    page_numbers = [int(number) for number in entries.values() if number.isdecimal()]
    falls = sum(later < earlier for earlier, later in pairwise(page_numbers))
    if len(entries) < 3 or falls > len(entries) / 8:
        return []
    chosen = set(entries)
    for earlier, later in pairwise(entries):
        if later - earlier <= 4:  # Long titles take several lines.
            chosen.update(range(earlier, later))
    for number in (min(entries) - 1, max(entries) + 1):
        if 0 <= number < len(rows) and len(rows[number].lines) > 1 and _ENTRY.fullmatch(rows[number].text):
            chosen.add(number)
    return [rows[number] for number in sorted(chosen)]


def find_furniture(pages: list[list[Line]], leading: float, body_size: float) -> dict[Line, str]:
    """Return the lines that are no part of the text, each with what it is. `leading` is in points."""
    rows_of_pages = list(map(_rows, pages))
    titles = Counter(_letters(line.text) for lines in pages for line in lines if len(line.text) < 80)
    furniture = {line: CONTENTS for rows in rows_of_pages for row in _contents(rows, titles) for line in row.lines}
    furniture |= {line: CONTENTS for lines in pages for line in lines if line.tag and line.tag.role == "TOC"}
    for line in (*_edges(rows_of_pages, leading, body_size), *_stamps(pages)):
        furniture[line] = PAGE_NUMBER if _PAGE_NUMBER.fullmatch(line.text) else RUNNING_HEAD
    return furniture
