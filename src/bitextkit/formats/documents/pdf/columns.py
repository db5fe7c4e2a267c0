"""The order in which a page's lines are read, and the margins that they keep to."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise

from bitextkit.formats.documents.pdf.lines import Column, Line

_PROSE_WIDTH = 12  # In ems. Narrower lines say nothing about the order of a page.
_MOST_LINES_TO_SORT = 1000


def is_below(upper: Line, lower: Line) -> bool:
    """Tell whether `lower` stands further down the same column."""
    if upper.page != lower.page or upper.angle != lower.angle or lower.baseline - upper.baseline < 0.5 * lower.size:
        return False
    # A short last line may end before an indented first line starts.
    return upper.overlaps(lower) or abs(upper.start - lower.start) < 4 * lower.size


def _is_out_of_order(lines: list[Line]) -> bool:
    """Tell whether lines that go on in the line under them are mostly not drawn just before it."""
    if not 6 <= len(lines) <= _MOST_LINES_TO_SORT:
        return False
    if sum(is_below(upper, lower) for upper, lower in pairwise(lines)) > len(lines) / 2:
        return False
    in_turn = 0
    out_of_turn = 0
    for line, drawn_next in pairwise(lines):
        if line.width > _PROSE_WIDTH * line.size and line.text[-1] not in ".!?:":
            under = [other for other in lines if 0 < other.baseline - line.baseline < 1.6 * line.size]
            under = [other for other in under if line.overlaps(other) and not other.text[0].isupper()]
            in_turn += drawn_next in under
            out_of_turn += bool(under) and drawn_next not in under
    return out_of_turn > max(in_turn, len(lines) / 4)


def _parts(lines: list[Line], extent: Callable[[Line], tuple[float, float]]) -> Iterator[tuple[float, list[Line]]]:
    """Yield the groups of lines that blank strips part, each with the width of the strip before it."""
    part: list[Line] = []
    strip = 0.0
    reach = 0.0
    for line in sorted(lines, key=extent):
        start, end = extent(line)
        if part and start > reach:
            yield strip, part
            strip = start - reach
            part = []
        reach = max(reach, end) if part else end
        part.append(line)
    yield strip, part


def _by_place(lines: list[Line]) -> list[Line]:
    """Cut between columns if possible, and else at the widest strip across (the XY cut of Nagy and Seth, 1984)."""
    is_right_to_left = 2 * sum(line.is_right_to_left for line in lines) > len(lines)
    ordered = []
    pending = [lines]
    while pending:
        region = pending.pop()
        columns = [part for _, part in _parts(region, lambda line: (line.left, line.right))]
        rows = list(_parts(region, lambda line: (line.baseline - 0.7 * line.size, line.baseline)))
        if len(columns) > 1:
            pending += columns if is_right_to_left else reversed(columns)
        elif len(rows) > 1:
            cut = max(range(1, len(rows)), key=lambda row: round(rows[row][0]))
            pending += ([line for _, row in half for line in row] for half in (rows[cut:], rows[:cut]))
        else:
            ordered += sorted(region, key=lambda line: line.baseline)
    return ordered


def in_reading_order(lines: list[Line]) -> list[Line]:
    """Go by the tags, or else by the order of drawing, which nearly every program keeps to, or else by place."""
    if 2 * sum(line.tag is not None for line in lines) <= len(lines):
        return _by_place(lines) if _is_out_of_order(lines) else lines
    orders = {}
    order = 0
    for line in lines:
        order = line.tag.order if line.tag else order
        orders[line] = order
    return sorted(lines, key=orders.__getitem__)


def _column(lines: list[Line], page: list[Line]) -> Column:
    prose = [line for line in lines if not line.is_monospaced] or lines
    ends = sorted((line.end for line in prose), reverse=True)
    # A line that could not be broken sticks out, so the margin is where several lines end.
    shared = (
        end for end, third in zip(ends[: len(ends) // 3], ends[2:], strict=False) if end - third < 2 * prose[0].size
    )
    line_ends = Counter(map(round, ends))
    margin = next(shared, ends[0])
    justified, count = line_ends.most_common(1)[0]
    if count >= max(3, len(ends) / 4) and margin - justified < 2 * prose[0].size:
        margin = justified
    last = lines[-1]
    under = (line for line in reversed(page) if line.baseline > last.baseline and line.size > 0.95 * last.size)
    is_at_foot = len(lines) > 1 and not any(map(last.overlaps, under))
    return Column(len(lines), min(line.start for line in prose), margin, line_ends, is_at_foot)


def find_columns(lines: list[Line]) -> None:
    """Give each of a page's lines, which are in reading order, its column."""
    stacks: list[list[Line]] = []
    for line in lines:
        last = stacks[-1][-1] if stacks else line
        if is_below(last, line) and last.is_right_to_left == line.is_right_to_left and last.shares_walls(line):
            stacks[-1].append(line)
        else:
            stacks.append([line])
    for number, stack in enumerate(stacks):
        # Under text that spans the page, a column or cell is as narrow as its neighbour leaves it.
        neighbour = stacks[number + 1] if number + 1 < len(stacks) else []
        cut = len(stack)
        while neighbour and cut and stack[cut - 1].end < neighbour[0].start:
            line = stack[cut - 1]
            height_above = (neighbour[0].baseline - line.baseline) / line.size
            if height_above > 4 or (height_above > 0.5 and abs(line.start - stack[-1].start) > 0.1 * line.size):
                break
            cut -= 1
        for part in filter(None, (stack[:cut], stack[cut:])):
            column = _column(part, lines)
            for line in part:
                line.column = column
