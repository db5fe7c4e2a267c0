"""What sentence vectors say of a bead: its cosine, as in Vecalign (Thompson and Koehn 2019), and those around it.

    cosine(bead) = (sum of its source vectors) . (sum of its target vectors) / (the norms of the two sums)

So each sentence is encoded once, and a band needs only the dot products of its sentence pairs. The features count as
far as the cosines of the last pass's 1-1 beads stand clear of those with the sentences near them:

    separation = (mean(beads' cosines) - mean(rivals' cosines)) / standard deviation(beads' cosines)
    trust = clip((separation - 1.5) / 2, 0, 1)

An encoder that half knows a language still ranks most beads first, but its cosines vary too much to place their ends.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.kernel import inline, kernel
from bitextkit.sentences.inputs.side import SOURCE, TARGET, Side, Sides
from bitextkit.sentences.lattice.band import GAP_SHAPES, LONGEST_RUN, SHAPES, Band
from bitextkit.sentences.lattice.bead_batch import BeadBatch
from bitextkit.sentences.lattice.path import Path
from bitextkit.vectors.neighbours import unit

EMBEDDING_FEATURES = (
    "vectors: cosine", "vectors: cosine, merged", "vectors: cosine by size", "vectors: cosine, low",
    "vectors: nearest neighbour", "vectors: neighbours", "vectors: weakest sentence", "vectors: each sentence",
    "vectors: worse than without an end", "vectors: worse than with a neighbour", "vectors: better than its parts",
)  # fmt: skip
(
    _COSINE, _MERGED, _BY_SIZE, _LOW,
    _NEAREST, _NEIGHBOURS, _WEAKEST, _EACH,
    _WITHOUT_END, _WITH_NEIGHBOUR, _OVER_PARTS,
) = range(len(EMBEDDING_FEATURES))  # fmt: skip
_UNIT = 10  # Brings the features to the size of the others, which share their penalty in fitting.
_USUAL_COSINE = 0.6
_USUAL_DEVIATION = 0.15
_LEAST_SEPARATION = 1.5
_FULL_SEPARATION = 3.5
_MOST_SAMPLED = 2000
_RIVAL_STEPS = (-4, -3, -2, 2, 3, 4)


class EncoderReliability(NamedTuple):
    """How well the vectors suit these documents."""

    trust: float
    """From 0, if they cannot tell a translation from the sentences near it, to 1."""
    scale: float
    """The factor that brings the cosines of translations to their usual level."""

    @classmethod
    def learn(cls, sides: Sides, path: Path, confidence: Floats) -> EncoderReliability:
        source, target = sides
        if not source.vectors.size:
            return NO_ENCODER
        beads = np.flatnonzero(path.one_to_one)
        beads = beads[:: len(beads) // _MOST_SAMPLED + 1]
        sources, targets = path.points[beads].T
        weights = confidence[beads] ** 2

        def cosines_at(step: int) -> Floats:
            partners = target.vectors.take(targets + step, axis=0, mode="wrap")
            return np.einsum("ij,ij->i", source.vectors[sources], partners)

        def smoothed_mean(values: Floats, usual: float) -> float:
            return float((np.sum(values * weights) + 2 * usual) / (weights.sum() + 2))

        cosines = cosines_at(0)
        rivals = [cosines_at(step) for step in _RIVAL_STEPS if step % len(target)]
        mean = smoothed_mean(cosines, _USUAL_COSINE)
        rivals_mean = smoothed_mean(np.mean(rivals, axis=0), 0) if rivals else 0.0
        separation = (mean - rivals_mean) / np.sqrt(smoothed_mean((cosines - mean) ** 2, _USUAL_DEVIATION**2))
        trust = float(np.interp(separation, (_LEAST_SEPARATION, _FULL_SEPARATION), (0, 1)))
        scale = _USUAL_COSINE / max(mean, _USUAL_COSINE / 2)
        return cls(trust, scale)


NO_ENCODER = EncoderReliability(trust=0.0, scale=1.0)


def bead_cosines(sides: Sides, path: Path) -> Floats:
    """Return the cosine of each two-sided bead."""

    def run_vectors(side: int) -> Floats:
        has_sentences = path.sizes[:, side] > 0
        sums = np.add.reduceat(sides[side].vectors, path.points[:-1, side][has_sentences])
        return unit(sums)[path.two_sided[has_sentences]]

    return np.einsum("ij,ij->i", run_vectors(SOURCE), run_vectors(TARGET))


class _Stretch(NamedTuple):
    """The sentences of one side that a band needs."""

    start: int
    vectors: Floats
    inverse_norms: Floats
    """By end and size, for the run of sentences that ends there."""

    @classmethod
    def of(cls, side: Side, start: int, stop: int) -> _Stretch:
        start = max(start - 1, 0)
        vectors = side.vectors[start : stop + 1]
        squared_norms = np.zeros((len(vectors) + 1, LONGEST_RUN + 2), np.float32)
        sums = vectors
        for size in range(1, min(LONGEST_RUN + 1, len(vectors)) + 1):
            if size > 1:
                sums = sums[1:] + vectors[: 1 - size]
            squared_norms[size:, size] = np.einsum("ij,ij->i", sums, sums)
        return cls(start, vectors, 1 / np.sqrt(squared_norms + np.float32(1e-9)))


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


class DotProducts(NamedTuple):
    """The dot products that the beads of a band need. Positions count from each side's `start`."""

    source: _Stretch
    target: _Stretch
    pairs: Band
    sums: Floats

    @classmethod
    def of(cls, band: Band, sides: Sides) -> DotProducts:
        source = _Stretch.of(sides[SOURCE], band.top, band.top + len(band.first) - 1)
        target = _Stretch.of(sides[TARGET], int(band.first[0]), int(band.stop[-1]) - 1)
        rows = np.arange(len(source.vectors)) + source.start - band.top
        first = band.first.take(rows - LONGEST_RUN, mode="clip") - 1 - target.start
        stop = band.stop.take(rows + 1 + LONGEST_RUN, mode="clip") + 1 - target.start
        pairs = Band.of(0, first.clip(0), stop.clip(max=len(target.vectors) + 1))
        sums = np.empty(pairs.size)
        _sum_products(pairs, source.vectors, target.vectors, sums)
        return cls(source, target, pairs, sums)

    def cosines(self, beads: BeadBatch) -> Floats:
        bottoms, rights = beads.source_stops - self.source.start, beads.target_stops - self.target.start
        cosines = np.empty(beads.size)
        _fill_cosines(self, *beads.shape, bottoms, rights, cosines)
        return cosines

    def add_scores(self, band: Band, weights: Floats, scale: float, scores: Floats) -> None:
        """Add the weighed `EMBEDDING_FEATURES` to the `scores` of the two-sided beads that are possible."""
        _add_scores(band, self, weights.astype(np.float64), scale, scores)


@inline
def _cosine(products: DotProducts, top: int, bottom: int, left: int, right: int) -> float:
    """The source runs from `top` to `bottom`. Return 0 for runs that are empty or reach beyond the documents."""
    source, target, pairs, sums = products
    if not (0 <= top < bottom <= len(source.vectors) and 0 <= left < right <= len(target.vectors)):
        return 0.0
    total = 0.0
    for row in range(top, bottom):
        origin = pairs.offsets[row] - pairs.first[row]
        total += sums[origin + right] - sums[origin + left]
    return total * source.inverse_norms[bottom, bottom - top] * target.inverse_norms[right, right - left]


@kernel
def _fill_cosines(products: DotProducts, height: int, width: int, bottoms: Ints, rights: Ints, cosines: Floats) -> None:
    for n in range(len(cosines)):
        cosines[n] = _cosine(products, bottoms[n] - height, bottoms[n], rights[n] - width, rights[n])


@kernel
def _add_scores(band: Band, products: DotProducts, weights: Floats, scale: float, scores: Floats) -> None:
    for row in range(len(band.first)):
        for column in range(band.first[row], band.stop[row]):
            cell = band.offsets[row] + column - band.first[row]
            bottom, right = band.top + row - products.source.start, column - products.target.start
            for shape in range(GAP_SHAPES, len(SHAPES)):
                if scores[cell, shape] == -np.inf:
                    continue
                height, width = SHAPES[shape, SOURCE], SHAPES[shape, TARGET]
                top, left = bottom - height, right - width
                cosine = _cosine(products, top, bottom, left, right)

                # Each of the four ends: the run with its neighbour, without its own end, and the neighbour alone.
                gain_if_longer = gain_if_shorter = neighbours = nearest = 0.0
                for end in range(4):
                    up, down, back, on = int(end == 0), int(end == 1), int(end == 2), int(end == 3)
                    longer = _cosine(products, top - up, bottom + down, left - back, right + on)
                    gain_if_longer += max(longer - cosine, 0)
                    shorter = _cosine(products, top + up, bottom - down, left + back, right - on)
                    gain_if_shorter += max(shorter - cosine, 0)
                    neighbour = _cosine(
                        products, top - up + down * height, bottom + down - up * height,
                        left - back + on * width, right + on - back * width,
                    )  # fmt: skip
                    neighbours += neighbour / 4
                    nearest = max(nearest, neighbour)

                # Each sentence against the whole other side.
                weakest = 1.0
                each = best_part = 0.0
                for n in range(height + width):
                    if n < height:
                        alone = _cosine(products, bottom - n - 1, bottom - n, left, right)
                    else:
                        alone = _cosine(products, top, bottom, right + height - n - 1, right + height - n)
                    weakest = min(weakest, alone)
                    each += alone
                    if (height if n < height else width) > 1:
                        best_part = max(best_part, alone)

                merged = height + width > 2
                levels = (
                    weights[_COSINE] * cosine
                    + weights[_MERGED] * cosine * merged
                    + weights[_BY_SIZE] * cosine * (height + width - 2)
                    + weights[_LOW] * min(cosine - 0.3 / scale, 0)
                    + weights[_NEAREST] * nearest
                    + weights[_NEIGHBOURS] * neighbours
                    + weights[_WEAKEST] * weakest * merged
                    + weights[_EACH] * each
                )
                differences = (
                    weights[_WITHOUT_END] * gain_if_shorter
                    + weights[_WITH_NEIGHBOUR] * gain_if_longer
                    + weights[_OVER_PARTS] * (cosine - best_part) * merged
                )
                scores[cell, shape] += _UNIT * scale * (levels + 3 * differences)
