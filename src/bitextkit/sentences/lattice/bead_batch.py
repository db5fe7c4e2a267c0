"""The beads of a band, shape by shape, for scores that are written with arrays rather than as kernels."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.sentences.inputs.side import Sides
from bitextkit.sentences.lattice.band import SHAPES, Band

Shape = tuple[int, int]


class BeadBatch(NamedTuple):
    """Beads of one shape. Each holds so many sentences before its stop on each side."""

    source_size: int
    target_size: int
    source_stops: Ints
    target_stops: Ints

    @property
    def size(self) -> int:
        return len(self.source_stops)

    @property
    def shape(self) -> Shape:
        return self.source_size, self.target_size

    @property
    def shape_number(self) -> int:
        """The position of the shape in `SHAPES`."""
        return int(SHAPES.tolist().index(list(self.shape)))

    @property
    def two_sided(self) -> bool:
        return all(self.shape)

    def sums(self, source: Floats, target: Floats) -> tuple[Floats, Floats]:
        """Return each bead's totals, given each side's running totals."""
        return (
            source[self.source_stops] - source[self.source_stops - self.source_size],
            target[self.target_stops] - target[self.target_stops - self.target_size],
        )

    def over_pairs(self, pairs: Band, values: Floats) -> Floats:
        """Add up a value for each of a bead's sentence pairs, which `pairs` numbers in rows by source."""
        totals = np.zeros(self.size)
        for source_back in range(self.source_size):
            rows = self.source_stops - 1 - source_back - pairs.top
            last_cells = pairs.offsets[rows] - pairs.first[rows] + self.target_stops - 1
            for target_back in range(self.target_size):
                totals += values[last_cells - target_back]
        return totals


def bead_batches(band: Band, sides: Sides, shapes: Iterable[Shape]) -> Iterator[tuple[Ints, BeadBatch]]:
    """Yield, for each shape, the cells at which such a bead may end, and those beads."""
    source, target = sides
    rows, target_stops = band.points()
    source_stops = rows + band.top
    for source_size, target_size in shapes:
        start_rows = rows - source_size
        target_starts = target_stops - target_size
        possible = start_rows >= 0
        possible &= target_starts >= band.first.take(start_rows, mode="clip")
        possible &= target_starts < band.stop.take(start_rows, mode="clip")
        for side, stops, size in ((source, source_stops, source_size), (target, target_stops, target_size)):
            for back in range(1, size):
                possible &= ~side.barred.take(stops - back, mode="clip")
        if source_size and target_size:
            possible &= source.sections.take(source_stops - 1) == target.sections.take(target_stops - 1)
        cells = np.flatnonzero(possible)
        yield cells, BeadBatch(source_size, target_size, source_stops[cells], target_stops[cells])
