"""What sentence vectors say of a bead. A run's vector is the sum of its sentences', so each is encoded once."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.kernel import inline, kernel
from bitextkit.sentences.inputs.side import Side, Sides
from bitextkit.sentences.lattice.band import GAP_SHAPES, LONGEST_RUN, SHAPES, Band
from bitextkit.sentences.lattice.path import Path
from bitextkit.vectors.neighbours import unit

FEATURES = (
    "cosine", "cosine, merged", "cosine by size", "cosine, low", "nearest neighbour", "neighbours", "weakest sentence",
    "each sentence", "worse than without an end", "worse than with a neighbour", "better than its parts",
)  # fmt: skip
_UNIT = 10  # Brings the features to the size of the others, which share their penalty in fitting.


def bead_cosines(sides: Sides, path: Path) -> Floats:
    """Return the cosine of each two-sided bead."""
    source, target = (
        unit(np.add.reduceat(side.vectors, path.points[:-1, n][held]))[path.two_sided[held]]
        for n, (side, held) in enumerate(zip(sides, path.sizes.T > 0, strict=True))
    )
    return np.einsum("ij,ij->i", source, target)


class _Runs(NamedTuple):
    """A stretch of one side."""

    start: int
    vectors: Floats
    inverse_norms: Floats
    """By end and size, for the run of sentences that ends there."""

    @classmethod
    def of(cls, side: Side, start: int, stop: int) -> _Runs:
        start, stop = max(start - 1, 0), min(stop + 1, len(side))
        vectors = side.vectors[start:stop]
        norms, sums = np.zeros((len(vectors) + 1, LONGEST_RUN + 2), np.float32), vectors
        for size in range(1, min(LONGEST_RUN + 1, len(vectors)) + 1):
            sums = sums[1:] + vectors[: 1 - size] if size > 1 else sums
            norms[size:, size] = np.einsum("ij,ij->i", sums, sums)
        return cls(start, vectors, 1 / np.sqrt(norms + np.float32(1e-9)))


@kernel
def _sum_products(pairs: Band, source: Floats, target: Floats, sums: Floats) -> None:
    """Fill each row with the running sum of its source vector's dot products, from 0 at its first position."""
    for row in range(len(pairs.first)):
        cell = pairs.offsets[row]
        sums[cell] = 0
        for column in range(pairs.first[row], pairs.stop[row] - 1):
            product = np.float32(0)
            for n in range(source.shape[1]):
                product += source[row, n] * target[column, n]
            sums[cell + 1] = sums[cell] + product
            cell += 1


class Meanings(NamedTuple):
    """The dot products that the beads of a band need. Positions count from each side's `start`."""

    source: _Runs
    target: _Runs
    pairs: Band
    sums: Floats

    @classmethod
    def of(cls, band: Band, sides: Sides) -> Meanings:
        source = _Runs.of(sides[0], band.top, band.top + len(band.first) - 1)
        target = _Runs.of(sides[1], int(band.first[0]), int(band.stop[-1]) - 1)
        rows = np.arange(len(source.vectors)) + source.start - band.top
        first = band.first.take(rows - LONGEST_RUN, mode="clip") - 1 - target.start
        stop = band.stop.take(rows + 1 + LONGEST_RUN, mode="clip") + 1 - target.start
        pairs = Band.of(0, first.clip(0), stop.clip(max=len(target.vectors) + 1))
        sums = np.empty(pairs.size)
        _sum_products(pairs, source.vectors, target.vectors, sums)
        return cls(source, target, pairs, sums)

    def cosines(self, a: int, b: int, i: Ints, j: Ints) -> Floats:
        """Return the cosine of `a` source sentences before each `i` and `b` target sentences before its `j`."""
        out = np.empty(len(i))
        _fill_cosines(self, a, b, i - self.source.start, j - self.target.start, out)
        return out

    def add_scores(self, band: Band, weights: Floats, scale: float, out: Floats) -> None:
        """Add the weighed `FEATURES` to the two-sided beads of `out` that are possible."""
        _add_scores(band, self, weights.astype(np.float64), scale, out)


@inline
def _cosine(meanings: Meanings, top: int, bottom: int, left: int, right: int) -> float:
    """Return 0 for runs that are empty or reach beyond the documents."""
    source, target, pairs, sums = meanings
    if not (0 <= top < bottom <= len(source.vectors) and 0 <= left < right <= len(target.vectors)):
        return 0.0
    total = 0.0
    for row in range(top, bottom):
        origin = pairs.offsets[row] - pairs.first[row]
        total += sums[origin + right] - sums[origin + left]
    return total * source.inverse_norms[bottom, bottom - top] * target.inverse_norms[right, right - left]


@kernel
def _fill_cosines(meanings: Meanings, a: int, b: int, i: Ints, j: Ints, out: Floats) -> None:
    for n in range(len(out)):
        out[n] = _cosine(meanings, i[n] - a, i[n], j[n] - b, j[n])


@kernel
def _add_scores(band: Band, meanings: Meanings, weights: Floats, scale: float, out: Floats) -> None:
    for row in range(len(band.first)):
        for column in range(band.first[row], band.stop[row]):
            cell = band.offsets[row] + column - band.first[row]
            i, j = band.top + row - meanings.source.start, column - meanings.target.start
            for shape in range(GAP_SHAPES, len(SHAPES)):
                if out[cell, shape] == -np.inf:
                    continue
                a, b = SHAPES[shape, 0], SHAPES[shape, 1]
                own = _cosine(meanings, i - a, i, j - b, j)
                near = nearest = each = 0.0
                weakest, shorter, longer, parts = 1.0, 0.0, 0.0, 0.0
                # Each of the four ends: the neighbour alone, the run with it, and the run without its own end.
                for end in range(4):
                    up, down, back, on = int(end == 0), int(end == 1), int(end == 2), int(end == 3)
                    top, bottom, left, right = i - a - up, i + down, j - b - back, j + on
                    longer += max(_cosine(meanings, top, bottom, left, right) - own, 0)
                    shorter += max(_cosine(meanings, i - a + up, i - down, j - b + back, j - on) - own, 0)
                    beside = _cosine(meanings, top + down * a, bottom - up * a, left + on * b, right - back * b)
                    near, nearest = near + beside / 4, max(nearest, beside)
                for n in range(a + b):
                    alone = (
                        _cosine(meanings, i - n - 1, i - n, j - b, j)
                        if n < a
                        else _cosine(meanings, i - a, i, j + a - n - 1, j + a - n)
                    )
                    weakest, each = min(weakest, alone), each + alone
                    if (a if n < a else b) > 1:
                        parts = max(parts, alone)
                merged = a + b > 2
                out[cell, shape] += _UNIT * scale * (
                    weights[0] * own + weights[1] * own * merged + weights[2] * own * (a + b - 2)
                    + weights[3] * min(own - 0.3 / scale, 0) + weights[4] * nearest + weights[5] * near
                    + weights[6] * weakest * merged + weights[7] * each
                    + 3 * (weights[8] * shorter + weights[9] * longer + weights[10] * (own - parts) * merged)
                )  # fmt: skip
