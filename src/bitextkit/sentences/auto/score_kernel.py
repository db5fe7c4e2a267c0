"""The kernels that add up the parts of each bead's score. `scores.py` prepares and weighs the parts."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.kernel import inline, kernel
from bitextkit.sentences.auto.text_statistics import SHORT
from bitextkit.sentences.auto.word_features import WordFeatures
from bitextkit.sentences.lattice.band import GAP_SHAPES, SHAPES, Band
from bitextkit.sentences.lattice.word_evidence import WordEvidence


class Runs(NamedTuple):
    """What one side adds to a bead, apart from its words."""

    scores: Floats
    """By position and size: for the run of sentences that ends there. Size 0 is the sentence left unpaired."""
    lengths: Floats
    """The running length, in units of a mean bead."""
    counts: Floats
    """The running numbers of words and of punctuation marks, in the same units."""
    sections: Ints
    closings: Ints
    openings: Ints
    labels: Ints
    times: Floats
    """By position: the next sentence's start and end, and the running sums of length times time and of length."""


@inline
def _log(x: float | np.float32) -> np.float32:
    """The natural logarithm to within 0.006, from the float's bits."""
    bits = np.float32(x).view(np.int32)
    fraction = np.float32(bits & 0x7FFFFF) * np.float32(2**-23)
    return (
        np.float32(bits) * np.float32(2**-23)
        - np.float32(127)
        + np.float32(0.346) * fraction * (np.float32(1) - fraction)
    ) * np.float32(0.693147)


@inline
def _mismatch(first: float, second: float, spread: float) -> np.float32:
    return _log(1 + (first - second) ** 2 / (spread * (first + second) / 2 + spread * SHORT))


@inline
def _timing(
    source: Floats, start: int, stop: int, target: Floats, begin: int, end: int, weights: Floats, sharpness: float
) -> float:
    """Weigh having times at all, and how far apart the two sides' starts, ends and middles are."""
    if np.isnan(source[start, 0]):
        return 0.0
    starts, ends = abs(source[start, 0] - target[begin, 0]), abs(source[stop - 1, 1] - target[end - 1, 1])
    middle = (source[stop, 2] - source[start, 2]) / (source[stop, 3] - source[start, 3])
    middles = abs(middle - (target[end, 2] - target[begin, 2]) / (target[end, 3] - target[begin, 3]))
    edges = weights[1] * _log(1 + 2 * min(starts * sharpness, 2.0)) + weights[2] * _log(
        1 + 2 * min(ends * sharpness, 2.0)
    )
    known = weights[0] + weights[5] * _log(sharpness)
    return known + edges + weights[3] * _log(1 + 2 * middles * sharpness) + weights[4] * _log(1 + middles * middles / 4)


@inline
def _sum_words(evidence: WordEvidence, last: int, run: int, stop: int, count: int) -> np.float32:
    pairs, runs, _ = evidence
    row = np.uint64(last - pairs.top)
    total, end = np.float32(0), pairs.offsets[row] + stop - pairs.first[row]
    for cell in range(np.uint64(end - count), np.uint64(end)):
        total += runs[0, cell, np.uint64(run - 1)]
    return total


@inline
def _crossing(evidence: WordEvidence, given: int, explained: int, edge: int) -> np.float32:
    pairs, _, crossings = evidence
    row = given - pairs.top
    if 0 <= row < len(pairs.first) and pairs.first[row] <= explained < pairs.stop[row]:
        return crossings[0, pairs.offsets[row] + explained - pairs.first[row], edge]
    return np.float32(0)


@kernel
def fill_scores(
    band: Band, source: Runs, target: Runs, words: WordFeatures, shapes: Floats, closing: Floats, opening: Floats,
    mismatch: Floats, labels: Floats, timing: Floats, sharpness: Floats, variance: float, borders: Floats, out: Floats,
) -> None:  # fmt: skip
    """`mismatch[shape]` weighs the difference in length: with a heavy tail, a lighter one, in words and in marks.

    `labels` scores a bead whose sides open with no label, one, different ones and the same one. The words'
    evidence is already weighed, into one array of each kind. `borders` is filled with the scores of starting and
    of ending a bead at each cell.
    """
    for row in range(len(band.first)):
        i = band.top + row
        for j in range(band.first[row], band.stop[row]):
            for edge in range(2):
                borders[band.offsets[row] + j - band.first[row], edge] = _crossing(
                    words.given_source, i - edge, j - edge, edge
                ) + _crossing(words.given_target, j - edge, i - edge, edge)
        for shape in range(len(SHAPES)):
            a, b = SHAPES[shape, 0], SHAPES[shape, 1]
            if a > row:
                continue
            cell = band.offsets[row] - band.first[row]
            start, stop = max(band.first[row], band.first[row - a] + b), min(band.stop[row], band.stop[row - a] + b)
            if shape < GAP_SHAPES:
                for j in range(start, stop):
                    out[cell + j, shape] = shapes[shape] + (source.scores[i, 0] if a else target.scores[j, 0])
                continue
            length, own = np.float32(source.lengths[i] - source.lengths[i - a]), shapes[shape] + source.scores[i, a]
            words_here, marks_here = (
                source.counts[i, 0] - source.counts[i - a, 0],
                source.counts[i, 1] - source.counts[i - a, 1],
            )
            origin = band.offsets[row - a] - band.first[row - a] - b
            label = source.labels[i - a]
            section, last, first = source.sections[i - 1], source.closings[i - 1], source.openings[i - a]
            for j in range(start, stop):
                end, begin = np.uint64(j), np.uint64(j - b)
                if target.sections[begin] != section:
                    continue
                other = np.float32(target.lengths[end] - target.lengths[begin])
                square = (length - other) ** 2 / (variance * ((length + other) / 2 + SHORT))
                out[np.uint64(cell + j), shape] = (
                    own
                    + target.scores[end, b]
                    + mismatch[shape, 0] * _log(1 + square / 4)
                    + mismatch[shape, 1] * _log(1 + square / 40)
                    + mismatch[shape, 2] * _mismatch(words_here, target.counts[end, 0] - target.counts[begin, 0], 0.15)
                    + mismatch[shape, 3] * _mismatch(marks_here, target.counts[end, 1] - target.counts[begin, 1], 0.4)
                    + closing[last, target.closings[np.uint64(j - 1)]]
                    + opening[first, target.openings[begin]]
                    + labels[int(label > 0) + int(target.labels[begin] > 0) + int(0 < label == target.labels[begin])]
                    + _timing(source.times, i - a, i, target.times, j - b, j, timing, sharpness[i - 1])
                    + borders[np.uint64(origin + j), 0]
                    + borders[np.uint64(cell + j), 1]
                    + _sum_words(words.given_source, i - 1, a, j, b)
                    + _sum_words(words.given_target, j - 1, b, i, a)
                )


@kernel
def _sum_along(words: WordFeatures, points: Ints, out: Floats) -> None:
    for bead in range(len(out)):
        i, j = points[bead + 1, 0], points[bead + 1, 1]
        a, b = i - points[bead, 0], j - points[bead, 1]
        if a and b:
            out[bead] = _sum_words(words.given_source, i - 1, a, j, b)
            out[bead] += _sum_words(words.given_target, j - 1, b, i, a)


def evidence_along(words: WordFeatures, points: Ints) -> Floats:
    """Return the log-likelihood ratio of the words in each bead of a path."""
    out = np.zeros(len(points) - 1, np.float32)
    _sum_along(words, points, out)
    return out
