"""The part of the lattice that is searched. Point (i, j) lies after i source and j target sentences.

An array of points has a row for each, with the columns `SOURCE` and `TARGET`.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Ints, offsets_of, ranges
from bitextkit.sentences.inputs.side import SOURCE, TARGET

LONGEST_RUN = 5
_TWO_SIDED_SHAPES = [
    (source_size, target_size)
    for source_size in range(1, LONGEST_RUN + 1)
    for target_size in range(1, LONGEST_RUN + 2 - source_size)
]
SHAPES = np.array([(1, 0), (0, 1), *_TWO_SIDED_SHAPES])
"""How many source and target sentences a bead may hold. The two one-sided shapes, the gaps, come first."""
GAP_SHAPES = 2
_THIN = 60


class Band(NamedTuple):
    """Row r is source position `top + r`, with the target positions from `first[r]` up to `stop[r]`.

    Neither bound ever falls. Cells are numbered row by row, from `offsets[r]`.
    """

    top: int
    first: Ints
    stop: Ints
    offsets: Ints

    @classmethod
    def of(cls, top: int, first: Ints, stop: Ints) -> Band:
        return cls(top, first, stop, offsets_of(stop - first))

    @classmethod
    def around(cls, anchors: Ints, margin: int, slack: int) -> Band:
        """Return a band from the first to the last of a chain of points.

        It passes within `margin` of each point, and strays up to `slack` from the line between two.
        """
        top, left = anchors[0]
        bottom, right = anchors[-1]
        rows = np.arange(top, bottom + 1)
        # For each row: the anchor above it, the one below it, and the step of the chain that ends at the latter.
        above = np.maximum(anchors[:, SOURCE].searchsorted(rows, "left") - 1, 0)
        below = np.minimum(anchors[:, SOURCE].searchsorted(rows, "right"), len(anchors) - 1)
        leaving = np.maximum(below - 1, 0)
        first = np.maximum(_line(anchors, rows - slack, above) - slack, anchors[above, TARGET])
        last = np.minimum(_line(anchors, rows + slack, leaving, upper=True) + slack, anchors[below, TARGET])

        # A thin step holds a gap, which may lie anywhere in it.
        short, long = np.sort(np.diff(anchors, axis=0), axis=1).T
        thin = np.append((long > 2 * short) & (short <= _THIN), False)
        first = np.where(thin[above], anchors[above, TARGET], first)
        last = np.where(thin[leaving], anchors[below, TARGET], last)

        first = first[np.maximum(rows - top - margin, 0)] - margin
        last = last[np.minimum(rows - top + margin, len(rows) - 1)] + margin
        first = np.minimum.accumulate(first[::-1])[::-1]
        last = np.maximum.accumulate(last)
        first[0] = left
        last[-1] = right
        last[:-1] = np.maximum(last[:-1], first[1:])  # A path must be able to step into the next row.
        return cls.of(int(top), first.clip(left, right), last.clip(left, right) + 1)

    @property
    def size(self) -> int:
        return int(self.offsets[-1])

    def points(self) -> tuple[Ints, Ints]:
        """Return each cell's row and target position."""
        widths = self.stop - self.first
        return np.arange(len(widths)).repeat(widths), ranges(self.first, widths)

    def cells(self, points: Ints) -> Ints:
        rows = points[:, SOURCE] - self.top
        return self.offsets[rows] + points[:, TARGET] - self.first[rows]

    def sentence_pairs(self) -> tuple[Band, Band]:
        """Return the sentence pairs that can share a bead: in rows by source sentence, then by target."""
        rows = np.arange(1, len(self.first))
        first_target = np.maximum(self.first[np.maximum(rows - LONGEST_RUN, 0)], self.first[1:] - LONGEST_RUN)
        by_source = Band.of(self.top, first_target, self.stop[1:] - 1)

        columns = np.arange(self.first[0] + 1, self.stop[-1])
        first_row = self.stop.searchsorted(columns, "right")
        first_source = np.maximum(self.stop.searchsorted(columns - LONGEST_RUN, "right"), first_row - LONGEST_RUN)
        last_row = self.first.searchsorted(columns, "right") - 1
        by_target = Band.of(int(self.first[0]), first_source + self.top, last_row + self.top)
        return by_source, by_target


def _line(anchors: Ints, rows: Ints, steps: Ints, upper: bool = False) -> Ints:
    """Return the target position at each row on the line of the given step, kept within that step.

    A step that stays in one row gives its start, or if `upper` its end.
    """
    start = anchors[steps]
    end = anchors[np.minimum(steps + 1, len(anchors) - 1)]
    height, width = (end - start).T
    along = np.where(height > 0, (rows - start[:, SOURCE]) / np.maximum(height, 1), upper).clip(0, 1)
    return start[:, TARGET] + (along * width).astype(np.int64)
