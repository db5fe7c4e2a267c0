"""What a page draws besides text, as far as it bears on reading: the rules of tables, and bullets."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import pairwise

from playa.pdftypes import Matrix, Point, Rect
from playa.utils import apply_matrix_pt, get_bound

from bitextkit.formats.documents.pdf.content.syntax import last_numbers

_THICKEST_RULE = 3  # In points, as are all distances here.
_SHORTEST_RULE = 8
_BAND = 16
_MOST_STEPS = 20_000  # On a page. More of them make a figure.
_MOST_STEPS_IN_DOT = 33
_MOST_BANDS = 200


class Paths:
    def __init__(self) -> None:
        self.dots: list[Point] = []
        """Browsers draw their bullets."""
        self.has_curves = False
        self._steps: list[tuple[bytes, bytes]] = []
        self._step_count = 0
        # Rules, by the bands across the page that they touch.
        self._upright = defaultdict[int, list[Rect]](list)
        self._level = defaultdict[int, list[Rect]](list)

    def add(self, operator: bytes, operands: bytes) -> None:
        self._steps.append((operator, operands))

    def _outlines(self, matrix: Matrix) -> list[list[Point]]:
        outlines: list[list[Point]] = []
        for operator, operands in self._steps:
            if operator == b"re":
                x, y, width, height = last_numbers(operands, 4)
                corners = [(x, y), (x + width, y), (x + width, y + height), (x, y + height), (x, y)]
            else:
                corners = [last_numbers(operands, 2)]
            if operator in (b"re", b"m") or not outlines:
                outlines.append([])
            outlines[-1] += (apply_matrix_pt(matrix, corner) for corner in corners)
        return outlines

    def rectangle(self, matrix: Matrix) -> Rect | None:
        """Return the path that is being built, if it is one rectangle."""
        is_rectangle = len(self._steps) == 1 and self._steps[0][0] == b"re"
        return get_bound(self._outlines(matrix)[0]) if is_rectangle else None

    def _add_rule(self, extent: Rect) -> None:
        left, top, right, bottom = extent
        if right - left < _THICKEST_RULE and _SHORTEST_RULE < bottom - top < _MOST_BANDS * _BAND:
            for band in range(int(top // _BAND), int(bottom // _BAND) + 1):
                self._upright[band].append(extent)
        elif bottom - top < _THICKEST_RULE and right - left > _SHORTEST_RULE:
            self._level[int(top // _BAND)].append(extent)

    def finish(self, operator: bytes, matrix: Matrix) -> None:
        """End the path with the operator that paints it."""
        self._step_count += len(self._steps)
        curves = sum(step == b"c" for step, _ in self._steps)
        if operator == b"n" or self._step_count > _MOST_STEPS:
            pass
        elif curves:
            self.has_curves = True
            if curves >= 4 and len(self._steps) <= _MOST_STEPS_IN_DOT:
                left, top, right, bottom = get_bound(self._outlines(matrix)[0])
                if 1.5 < right - left < 8 and abs(right - left - (bottom - top)) < 0.5:
                    self.dots.append(((left + right) / 2, (top + bottom) / 2))
        else:
            for outline in self._outlines(matrix):
                for shape in [outline] if operator[:1] in b"fF" else pairwise(outline):
                    self._add_rule(get_bound(shape))
        self._steps = []

    def walls(self, left: float, right: float, height: float) -> tuple[float, float] | None:
        """Return the nearest rules on both sides of a stretch of the page, if it has both."""
        places = sorted(x for x, top, _, bottom in self._upright.get(int(height // _BAND), ()) if top < height < bottom)
        before = bisect_right(places, left + 1)
        after = bisect_left(places, right - 2)
        return (places[before - 1], places[after]) if before and before <= after < len(places) else None

    def has_rule(self, left: float, right: float, top: float, bottom: float) -> bool:
        """Tell whether a rule runs across the whole of an area."""
        bands = range(int(top // _BAND), int(min(bottom, top + _MOST_BANDS * _BAND) // _BAND) + 1)
        rules = (rule for band in bands for rule in self._level.get(band, ()))
        return any(start < left and end > right and top < height < bottom for start, height, end, _ in rules)
