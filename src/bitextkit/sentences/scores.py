"""The score of every bead in a band: a weighted sum of named features.

The weights are those of a conditional random field, fitted by training/sentence_weights.py.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import reduce
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.kernel import inline, kernel
from bitextkit.sentences.band import GAP_SHAPES, LONGEST_RUN, SHAPES, Band
from bitextkit.sentences.habits import SHORT, Habits, borders, closings
from bitextkit.sentences.lexicon import Lexicon, word_evidence
from bitextkit.sentences.sides import (
    COLON,
    ENDINGS,
    LOWER_CASE,
    OPEN,
    OPENINGS,
    PAUSE,
    Side,
    Sides,
)
from bitextkit.sentences.structure import unanswered

Weights = Mapping[str, float]

_UNEVEN = 1.5  # Where one side has more sentences by this factor, a part of it is probably untranslated.


class _Runs(NamedTuple):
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


class Words(NamedTuple):
    """The words' evidence in a band, for sentence pairs in rows by source and by target."""

    by_source: Band
    given_source: Floats
    by_target: Band
    given_target: Floats

    @classmethod
    def of(cls, band: Band, sides: Sides, lexicon: Lexicon) -> Words:
        by_source, by_target = band.sentence_pairs()
        given_source = word_evidence(by_source, sides[0], sides[1], lexicon.explainers[0])
        return cls(
            by_source, given_source, by_target, word_evidence(by_target, sides[1], sides[0], lexicon.explainers[1])
        )


def _runs(side: Side, times: Floats, alone: Floats, mean_length: float, inside_odds: Floats, weights: Weights) -> _Runs:
    marks, size = side.endings // 2, np.log(side.lengths / mean_length + 0.03)
    pauses = np.maximum(np.append(times[1:, 0], np.nan) - times[:, 1], 0)
    inside = (
        weights["inside: learnt"] * inside_odds[borders(side)]
        + weights["inside: colon"] * (marks == COLON)
        + weights["inside: pause"] * (marks == PAUSE)
        + weights["inside: no mark"] * (marks == OPEN)
        + weights["inside: quotation ends"] * (side.endings % 2)
        + weights["inside: lower case follows"] * np.append(side.openings[1:] == LOWER_CASE, False)
        + weights["inside: paragraph ends"] * side.paragraph_ends
        + weights["inside: label follows"] * np.append(side.labels[1:] > 0, False)
        + weights["inside: silence"] * np.nan_to_num(np.log(pauses + 0.3).clip(max=2))
        + weights["inside: same cue"] * (pauses < 0.01)
        + weights["inside: timed"] * np.isfinite(pauses)
    )
    inside[side.barred[1:]] = -np.inf
    lengths = side.running_lengths / mean_length
    scores = np.full((len(side) + 1, LONGEST_RUN + 1), -np.inf, np.float32)
    scores[1:, 0] = (
        weights["gap: length"] * size
        + weights["gap: long"] * np.maximum(size, -1)
        + weights["gap: no mark"] * (marks == OPEN)
        + weights["gap: paragraph ends"] * side.paragraph_ends
        + weights["gap: other side is silent"] * alone
        + weights["gap: other side is silent, length"] * alone * size
        + weights["gap: timed"] * np.isfinite(times[:, 0])
        + weights["gap: label"] * (side.labels > 0)
    )
    joined, shortest = np.zeros(len(side)), size
    for run in range(1, min(LONGEST_RUN, len(side)) + 1):
        if run > 1:
            joined, shortest = joined[1:] + inside[: 1 - run], np.minimum(shortest[1:], size[: 1 - run])
        whole = np.log(lengths[run:] - lengths[:-run] + 0.03)
        scores[run:, run] = joined + weights["run: length"] * whole
        if run > 1:
            scores[run:, run] += weights["run: shortest"] * shortest + weights["run: joined length"] * whole
    moments = np.cumsum(np.nan_to_num(times.mean(axis=1)) * side.lengths)
    times = np.column_stack([np.vstack([times, [np.nan, np.nan]]), np.append(0, moments), side.running_lengths])
    counts = np.cumsum(np.vstack([[0, 0], side.makeup]), axis=0)
    counts = counts * (lengths[-1] / np.maximum(counts[-1], 1))
    return _Runs(scores, lengths, counts, side.sections, closings(side), side.openings, side.labels, times)


def _closing_scores(habits: Habits, weights: Weights) -> Floats:
    paragraph, ending = np.divmod(np.arange(2 * ENDINGS), ENDINGS)
    mark, quoted = np.divmod(ending, 2)
    return np.asarray(
        weights["end: learnt"] * habits.closings
        + weights["end: marks differ"] * (mark[:, None] != mark)
        + weights["end: one has no mark"] * ((mark[:, None] == OPEN) != (mark == OPEN))
        + weights["end: one is quoted"] * (quoted[:, None] != quoted)
        + weights["end: one ends a paragraph"] * (paragraph[:, None] != paragraph)
        + weights["end: both end a paragraph"] * (paragraph[:, None] & paragraph)
    )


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
def _timing(source: Floats, start: int, stop: int, target: Floats, begin: int, end: int, weights: Floats) -> float:
    """Weigh having times at all, and how far apart the two sides' starts, ends and middles are."""
    if np.isnan(source[start, 0]):
        return 0.0
    starts, ends = abs(source[start, 0] - target[begin, 0]), abs(source[stop - 1, 1] - target[end - 1, 1])
    middle = (source[stop, 2] - source[start, 2]) / (source[stop, 3] - source[start, 3])
    middles = abs(middle - (target[end, 2] - target[begin, 2]) / (target[end, 3] - target[begin, 3]))
    edges = weights[1] * _log(1 + 2 * min(starts, 2.0)) + weights[2] * _log(1 + 2 * min(ends, 2.0))
    return weights[0] + edges + weights[3] * _log(1 + 2 * middles) + weights[4] * _log(1 + middles * middles / 4)


@inline
def _sum_words(pairs: Band, evidence: Floats, last: int, run: int, stop: int, count: int) -> np.float32:
    row = np.uint64(last - pairs.top)
    total, end = np.float32(0), pairs.offsets[row] + stop - pairs.first[row]
    for cell in range(np.uint64(end - count), np.uint64(end)):
        total += evidence[cell, np.uint64(run - 1)]
    return total


@kernel
def _fill(
    band: Band, source: _Runs, target: _Runs, words: Words, shapes: Floats, closing: Floats, opening: Floats,
    mismatch: Floats, labels: Floats, timing: Floats, variance: float, out: Floats,
) -> None:  # fmt: skip
    """`mismatch[shape]` weighs the difference in length: with a heavy tail, a lighter one, in words and in marks.

    `labels` scores a bead whose sides open with no label, one, different ones and the same one.
    """
    for row in range(len(band.first)):
        i = band.top + row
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
                    + _timing(source.times, i - a, i, target.times, j - b, j, timing)
                    + _sum_words(words.by_source, words.given_source, i - 1, a, j, b)
                    + _sum_words(words.by_target, words.given_target, j - 1, b, i, a)
                )


@kernel
def _sum_along(words: Words, points: Ints, out: Floats) -> None:
    for bead in range(len(out)):
        i, j = points[bead + 1, 0], points[bead + 1, 1]
        a, b = i - points[bead, 0], j - points[bead, 1]
        if a and b:
            out[bead] = _sum_words(words.by_source, words.given_source, i - 1, a, j, b)
            out[bead] += _sum_words(words.by_target, words.given_target, j - 1, b, i, a)


def evidence_along(words: Words, points: Ints) -> Floats:
    """Return the log-likelihood ratio of the words in each bead of a path."""
    out = np.zeros(len(points) - 1, np.float32)
    _sum_along(words._replace(given_source=words.given_source[0], given_target=words.given_target[0]), points, out)
    return out


class Scorer:
    def __init__(self, sides: Sides, habits: Habits, weights: Weights) -> None:
        self.weights, self._variance = weights, habits.variance
        # A section has times on both sides or on neither.
        timed = np.isin(sides[1].sections, sides[0].sections[np.isfinite(habits.source_times[:, 0])])
        times = habits.source_times, np.where(timed[:, None], sides[1].times, np.nan)
        alone = [unanswered(times[n], sides[n].sections, times[1 - n], sides[1 - n].sections) for n in (0, 1)]
        self._runs = [
            _runs(sides[n], times[n], alone[n], habits.mean_lengths[n], habits.inside[n], weights) for n in (0, 1)
        ]
        sizes = [np.diff(side.section_offsets) + 5 for side in sides]
        for n, runs in enumerate(self._runs):
            surplus = np.log(sizes[n] / sizes[1 - n] / _UNEVEN).clip(0, 1)
            runs.scores[1:, 0] += weights["gap: on the far longer side"] * surplus[sides[n].sections]
        self._labels = np.array([0, weights["label: on one side"], weights["label: differs"], weights["label: same"]])
        self._timing = np.array(
            [weights[f"time: {name}"] for name in ("known", "starts apart", "ends apart", "middles apart", "far apart")]
        )
        paired, extra = SHAPES.all(1), SHAPES.sum(1) - 2
        self._shapes = (
            np.array([weights[f"shape: {min(shape)}-{max(shape)}"] for shape in SHAPES])
            + habits.shapes * np.where(paired, weights["shape: learnt"], weights["gap: learnt"])
            + paired * np.log(habits.variance / 0.03) * weights["length: spread"]
        ).astype(np.float32)
        self._closing = _closing_scores(habits, weights).astype(np.float32)
        opening = weights["start: learnt"] * habits.openings + weights["start: differ"] * (1 - np.eye(OPENINGS))
        self._opening = opening.astype(np.float32)
        heavy = weights["length: differs"] + weights["length: differs, merged"] * (extra > 0)
        self._mismatch = np.stack(
            np.broadcast_arrays(heavy, *(weights[f"length: {name}"] for name in ("far off", "in words", "in marks"))),
            axis=1,
        ).astype(np.float32)

    def _weighed(self, evidence: Floats) -> Floats:
        """The first signs that a sentence belongs, or does not, say more than further ones."""
        pooled, best = evidence
        features = {
            "words: first signs": pooled.clip(-2, 2),
            "words: clear signs": np.tanh(pooled / 25) * 25,
            "words: against": np.minimum(pooled, 0),
            "words: all": pooled,
            "words: of several sentences": pooled * np.arange(LONGEST_RUN, dtype=np.float32).clip(0, 1),
            "words: best sentence": best,
            "words: best sentence, first signs": best.clip(-4, 4),
        }
        return reduce(np.add, (values * np.float32(self.weights[name]) for name, values in features.items()))

    def scores(self, band: Band, words: Words) -> Floats:
        """Return cells by shapes, as `search` takes them."""
        out = np.full((band.size, len(SHAPES)), -np.inf, np.float32)
        words = words._replace(
            given_source=self._weighed(words.given_source), given_target=self._weighed(words.given_target)
        )
        _fill(
            band,
            self._runs[0],
            self._runs[1],
            words,
            self._shapes,
            self._closing,
            self._opening,
            self._mismatch,
            self._labels,
            self._timing,
            self._variance,
            out,
        )
        return out
