"""Which runs stand side by side in one line of a column or of a table cell."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter

from bitextkit.formats.documents.pdf.bidi import RIGHT_TO_LEFT
from bitextkit.formats.documents.pdf.content.runs import GAP, NARROWEST_BLANK, TextRun
from bitextkit.formats.documents.pdf.content.tags import Tag

BULLETS = "•◦▪▫■□●○‣⁃∙◆◇►▶➢➤✓✔❖・"

_LABEL = re.compile(rf"[{BULLETS}*·–—-]|\W?(?:\d{{1,3}}|[^\W\d_]|[ivxIVX]{{1,5}})(?:\.\d+)*[.)\]]?")
_BAND = 8  # In points.
_MOST_IN_BAND = 200


def _are_level(first: TextRun, second: TextRun) -> bool:
    smaller, larger = sorted((first.size, second.size))
    reach = min(0.85 * larger, 1.4 * smaller) if smaller < 0.8 * larger else 0.7 * larger
    if larger > 1.9 * smaller:  # A large first letter, which is no neighbour of raised text.
        reach = 0.3 * smaller
    if first.typeface.is_sloping or second.typeface.is_sloping:
        reach = 1.2 * larger
    return first.angle == second.angle and abs(first.baseline - second.baseline) < reach


def _rows(runs: list[TextRun]) -> Iterator[list[TextRun]]:
    """Yield the runs that are drawn one after another at one height."""
    row: list[TextRun] = []
    widest = runs[0]
    for run in runs:
        if row and not _are_level(widest, run) and not (_are_level(row[-1], run) and _touch(row[-1], run)):
            yield row
            row = []
        if not row or run.right - run.left > widest.right - widest.left:
            widest = run
        row.append(run)
    yield row


def _touch(first: TextRun, second: TextRun) -> bool:
    return abs(second.left - first.right) < 0.5 * first.size


def _paragraph(run: TextRun, tags: dict[int, Tag]) -> int | None:
    tag = None if run.content_id is None else tags.get(run.content_id)
    return tag.paragraph if tag else None


def _cells(row: list[TextRun], tags: dict[int, Tag], has_blanks: bool) -> Iterator[list[TextRun]]:
    """Cut a row where the room between two runs is more than a blank."""
    row.sort(key=attrgetter("left"))
    gaps = []
    right = row[0].right
    for before, after in pairwise(row):
        gaps.append((after.left - right) / max(before.size, after.size))
        right = max(right, after.right)
    blanks = sorted(gap for gap in gaps if gap > NARROWEST_BLANK)
    # A justified line may have wide blanks, but then all are wide.
    is_loose = not has_blanks and len(blanks) >= 2 and not any(GAP in run.glyphs or " " in run.glyphs for run in row)
    widest_blank = max(0.9, min(2.1 * blanks[0], 2.5)) if is_loose else 0.9
    has_plain_blanks = sum(" " in run.text.strip() for run in row) > len(row) / 3
    cell = [row[0]]
    for gap, (before, after) in zip(gaps, pairwise(row), strict=True):
        paragraphs = (_paragraph(before, tags), _paragraph(after, tags))
        if gap < 0.3 or after.starts_with_accent:
            is_cut = False
        elif None not in paragraphs and gap < 8:
            is_cut = paragraphs[0] != paragraphs[1]
        elif _is_label(cell, after) or (after is row[-1] and _is_label_on_right(after, before)):
            is_cut = gap > 3.5
        elif " " in (before.glyphs[-1][-1:], after.glyphs[0][:1]):
            is_cut = gap > (1.2 if has_plain_blanks else 8)  # Plain blanks show that the line is not stretched.
        elif before.typeface.is_monospaced and after.typeface.is_monospaced:
            is_cut = gap > 1.4  # Two blanks, as typists leave after a sentence.
        else:
            is_cut = gap > widest_blank
        if is_cut:
            yield cell
            cell = []
        cell.append(after)
    yield cell


def _is_label(cell: list[TextRun], after: TextRun) -> bool:
    return len(cell) < 3 and bool(_LABEL.fullmatch("".join(run.text for run in cell).strip())) and after.has_letters


def _is_label_on_right(label: TextRun, before: TextRun) -> bool:
    return bool(RIGHT_TO_LEFT.search(before.text) and _LABEL.fullmatch(label.text.strip(" .")))


def _extent(runs: list[TextRun]) -> tuple[float, float]:
    inked = [run for run in runs if run.left < run.right] or runs
    return inked[0].left, max(run.right for run in inked)


def _with_justified_lines(rows: list[list[list[TextRun]]], tags: dict[int, Tag]) -> Iterator[list[TextRun]]:
    """Yield the cells of all rows. A row that is just as long as an uncut neighbour was only stretched."""
    for number, cells in enumerate(rows):
        if len(cells) > 1:
            runs = [run for cell in cells for run in cell]
            uncut = [_extent(row[0]) for row in rows[max(number - 1, 0) : number + 2] if len(row) == 1]
            widest_gap = max(_extent(after)[0] - _extent(before)[1] for before, after in pairwise(cells))
            is_flush = any(math.dist(extent, _extent(runs)) < 1 for extent in uncut)
            if is_flush and widest_gap < 10 * runs[0].size and len({_paragraph(run, tags) for run in runs}) == 1:
                yield runs
                continue
        yield from cells


def _with_strays(cells: list[list[TextRun]], tags: dict[int, Tag]) -> list[list[TextRun]]:
    """Put into their lines the pieces that were drawn out of turn, as a browser draws whatever is shifted."""
    extents = list(map(_extent, cells))
    by_height = defaultdict(list)
    for number, cell in enumerate(cells):
        by_height[round(cell[0].baseline / _BAND)].append(number)
    homes = list(range(len(cells)))
    for number, cell in enumerate(cells):
        left, right = extents[number]
        height = round(cell[0].baseline / _BAND)
        reach = 0.35 * cell[0].size
        for other in (other for near in (height - 1, height, height + 1) for other in by_height[near][:_MOST_IN_BAND]):
            if other >= number or left > extents[other][1] + reach or right < extents[other][0] - reach:
                continue
            neighbour = cells[other][0]
            is_same_paragraph = _paragraph(neighbour, tags) == _paragraph(cell[0], tags)
            if is_same_paragraph and _are_level(neighbour, cell[0]) and 0.5 < neighbour.size / cell[0].size < 2:
                joined = sorted((homes[other], homes[number]))
                homes[number] = homes[joined[1]] = joined[0]
    lines: dict[int, list[TextRun]] = {}
    for number, cell in enumerate(cells):
        homes[number] = homes[homes[number]]
        lines.setdefault(homes[number], []).extend(cell)
    return [sorted(runs, key=attrgetter("left")) for runs in lines.values()]


def runs_by_line(runs: list[TextRun], tags: dict[int, Tag], has_blanks: bool) -> list[list[TextRun]]:
    """Return each line's runs from left to right. `has_blanks` says that the page draws its blanks as glyphs."""
    rows = [list(_cells(row, tags, has_blanks)) for row in _rows(runs)]
    return _with_strays(list(_with_justified_lines(rows, tags)), tags)
