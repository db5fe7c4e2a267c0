"""The part of the lattice that is searched. Point (i, j) lies after i source and j target sentences."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Ints, offsets_of, ranges

LONGEST_RUN = 5
SHAPES = np.array([(1, 0), (0, 1), *((a, b) for a in range(1, LONGEST_RUN + 1) for b in range(1, LONGEST_RUN + 2 - a))])
"""How many source and target sentences a bead may hold. The two one-sided shapes come first."""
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
    def around(cls, guide: Ints, margin: int, slack: int) -> Band:
        """Return a band from the first to the last of the `guide` points.

        It passes within `margin` of each point, and strays up to `slack` from the line between two.
        """
        (top, left), (bottom, right) = guide[0], guide[-1]
        rows = np.arange(top, bottom + 1)
        # The steps of the guide by which it enters and leaves each row.
        entered = np.maximum(guide[:, 0].searchsorted(rows, "left") - 1, 0)
        left_by = np.minimum(guide[:, 0].searchsorted(rows, "right"), len(guide) - 1)
        first = np.maximum(_line(guide, rows - slack, entered) - slack, guide[entered, 1])
        last = np.minimum(_line(guide, rows + slack, np.maximum(left_by - 1, 0), True) + slack, guide[left_by, 1])
        # A thin step holds a gap, which may lie anywhere in it.
        short, long = np.sort(np.diff(guide, axis=0), axis=1).T
        thin = np.append((long > 2 * short) & (short <= _THIN), False)
        first = np.where(thin[entered], guide[entered, 1], first)
        last = np.where(thin[np.maximum(left_by - 1, 0)], guide[left_by, 1], last)
        first = first[np.maximum(rows - top - margin, 0)] - margin
        last = last[np.minimum(rows - top + margin, len(rows) - 1)] + margin
        first, last = np.minimum.accumulate(first[::-1])[::-1], np.maximum.accumulate(last)
        first[0], last[-1] = left, right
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
        rows = points[:, 0] - self.top
        return self.offsets[rows] + points[:, 1] - self.first[rows]

    def sentence_pairs(self) -> tuple[Band, Band]:
        """Return the sentence pairs that can share a bead: in rows by source sentence, then by target."""
        rows = np.arange(1, len(self.first))
        first = np.maximum(self.first[np.maximum(rows - LONGEST_RUN, 0)], self.first[1:] - LONGEST_RUN)
        by_source = Band.of(self.top, first, self.stop[1:] - 1)
        columns = np.arange(self.first[0] + 1, self.stop[-1])
        above = self.stop.searchsorted(columns, "right")
        first = np.maximum(self.stop.searchsorted(columns - LONGEST_RUN, "right"), above - LONGEST_RUN)
        last = self.first.searchsorted(columns, "right") - 1
        return by_source, Band.of(int(self.first[0]), first + self.top, last + self.top)


def _line(guide: Ints, rows: Ints, steps: Ints, upper: bool = False) -> Ints:
    """Return the target position at each row on the line of the given step, kept within that step."""
    start, end = guide[steps], guide[np.minimum(steps + 1, len(guide) - 1)]
    height, width = (end - start).T
    along = np.where(height > 0, (rows - start[:, 0]) / np.maximum(height, 1), upper).clip(0, 1)
    return start[:, 1] + (along * width).astype(np.int64)
