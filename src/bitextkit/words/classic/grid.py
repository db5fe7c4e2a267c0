"""Every cell of a block, seen from one direction."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple, Protocol

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged, offsets_of, ranges
from bitextkit.core.kernel import kernel

Statistics = Mapping[str, Floats]
"""Expected counts by name. They add up over blocks, and a model's parameters follow from them."""

TEMPER = 0.5
"""The power to which a tempered model raises the position weights that it has counted.

A rare word is as likely to translate one word of its sentence as another, so the position weights alone link it. Plain
EM counts those links as evidence, and the weights sharpen in each round until they overrule the words.
"""


@kernel
def _transpose(heights: Ints, widths: Ints, values: Ints, out: Ints) -> None:
    start = 0
    for pair in range(len(heights)):
        height, width = heights[pair], widths[pair]
        for row in range(height):
            for column in range(width):
                out[np.uint64(start + column * height + row)] = values[np.uint64(start + row * width + column)]
        start += height * width


@kernel
def _best_in_rows(rows: Ints, values: Floats, nulls: Floats, best: Ints) -> None:
    for row in range(len(nulls)):
        most = nulls[row]
        best[row] = -1
        for cell in range(rows[row], rows[row + 1]):
            if values[np.uint64(cell)] > most:
                most = values[cell]
                best[row] = cell - rows[row]


class Grid(NamedTuple):
    """A row of cells for each token of the `emitted` side, with a cell for each token of the `given` side."""

    emitted: Ragged
    given: Ragged
    rows: Ints
    """Where each row starts."""

    @classmethod
    def of(cls, emitted: Ragged, given: Ragged) -> Grid:
        return cls(emitted, given, offsets_of(given.lengths.repeat(emitted.lengths)))

    @property
    def first_given(self) -> Ints:
        """For each row, the given token of its first cell."""
        return self.given.offsets[:-1].repeat(self.emitted.lengths)

    def words(self) -> tuple[Ints, Ints]:
        """Return each cell's emitted word and given word."""
        widths = np.diff(self.rows)
        return self.emitted.values.repeat(widths), self.given.values.take(ranges(self.first_given, widths))

    def transposed(self, values: Ints) -> Ints:
        """Put a value for each cell into the order of the other direction."""
        out = np.empty_like(values)
        _transpose(self.emitted.lengths, self.given.lengths, values, out)
        return out

    def best(self, values: Floats, nulls: Floats) -> Ints:
        """Return the position of each row's highest cell, or -1 where its NULL is at least as high."""
        best = np.empty(len(nulls), np.int32)
        _best_in_rows(self.rows, values, nulls, best)
        return best


class Expectation(NamedTuple):
    """The result of an E-step."""

    cells: Floats
    nulls: Floats
    statistics: Statistics
    log_likelihood: float


class PositionModel(Protocol):
    """All that a classic model adds to the translation table."""

    def expect(self, grid: Grid, translations: Floats, nulls: Floats) -> Expectation:
        """`translations` holds p(emitted word | given word) for each cell, and `nulls` p(word | NULL) for each row."""
