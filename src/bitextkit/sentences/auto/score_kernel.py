"""The kernels that add up the parts of each bead's score, which `features` has weighed.

    score(gap) = shape + unpaired(sentence)
    score(bead) = shape + run(source) + run(target) + length + end + start + label + time + crossings + words

With the two sides' lengths x and y in units of the mean bead, and after Gale and Church (1993):

    z2 = (x - y)^2 / (variance * ((x + y) / 2 + SHORT))
    length = w1 * log(1 + z2 / 4) + w2 * log(1 + z2 / 40) + the like for the numbers of words and of marks

Those are the log densities of Student's t rather than of the normal distribution, so a free translation is not ruled
out. In the kernels, a bead ends at the point (i, j).
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.kernel import inline, kernel
from bitextkit.sentences.auto.text_statistics import SHORT
from bitextkit.sentences.auto.word_features import WordFeatures
from bitextkit.sentences.inputs.labels_and_times import END, START
from bitextkit.sentences.inputs.side import HEAD, SOURCE, TAIL, TARGET, Side
from bitextkit.sentences.lattice.band import GAP_SHAPES, SHAPES, Band
from bitextkit.sentences.lattice.word_evidence import BeadWordEvidence

UNPAIRED = 0
LENGTH_FEATURES = ("length: differs", "length: far off", "length: in words", "length: in marks")
_DIFFERS, _FAR_OFF, _IN_WORDS, _IN_MARKS = range(4)
TIME_FEATURES = (
    "time: known", "time: starts apart", "time: ends apart", "time: middles apart", "time: far apart", "time: sharp",
)  # fmt: skip
_KNOWN, _STARTS_APART, _ENDS_APART, _MIDDLES_APART, _FAR_APART, _SHARP = range(6)
LABEL_FEATURES = ("label: on one side", "label: differs", "label: same")
_WORDS, _MARKS = range(2)
_WORDS_VARIANCE = 0.15
_MARKS_VARIANCE = 0.4
_MOMENTS, _LETTERS = 2, 3  # The columns of `time_table` after START and END.


class SideTables(NamedTuple):
    """What one side adds to a bead, apart from its words."""

    scores: Floats
    """By position and size: for the run of sentences that ends there. Column `UNPAIRED` is for a gap."""
    lengths: Floats
    """The running length, in units of a mean bead."""
    counts: Floats
    """The running numbers of words and of punctuation marks, in the same units."""
    sections: Ints
    closings: Ints
    openings: Ints
    labels: Ints
    times: Floats
    """See `time_table`."""


class PairTables(NamedTuple):
    """What depends on both sides."""

    shapes: Floats
    ends: Floats
    """Scores by the two sides' `closings`."""
    starts: Floats
    """Scores by the two sides' `openings`."""
    length_weights: Floats
    """Shapes by `LENGTH_FEATURES`."""
    label_weights: Floats
    """For a bead without labels, and then `LABEL_FEATURES`."""
    time_weights: Floats
    """For `TIME_FEATURES`."""
    sharpness: Floats
    """For each source sentence, what a second's difference in time counts for."""
    variance: float


def time_table(side: Side, times: Floats) -> Floats:
    """Return, by position, the next sentence's start and end, and running sums of length times time and of length."""
    moments = np.cumsum(np.nan_to_num(times.mean(axis=1)) * side.lengths)
    return np.column_stack([np.vstack([times, [np.nan, np.nan]]), np.append(0, moments), side.running_lengths])


@inline
def _log(x: float | np.float32) -> np.float32:
    """The natural logarithm to within 0.006, from the float's bits."""
    bits = np.float32(x).view(np.int32)
    fraction = np.float32(bits & 0x7FFFFF) * np.float32(2**-23)
    linear_log2 = np.float32(bits) * np.float32(2**-23) - np.float32(127)
    correction = np.float32(0.346) * fraction * (np.float32(1) - fraction)
    return (linear_log2 + correction) * np.float32(0.693147)


@inline
def _mismatch(source: float, target: float, variance: float) -> np.float32:
    return _log(1 + (source - target) ** 2 / (variance * (source + target) / 2 + variance * SHORT))


@inline
def _middle(times: Floats, start: int, stop: int) -> float:
    """Return the mean time of a run's letters."""
    return (times[stop, _MOMENTS] - times[start, _MOMENTS]) / (times[stop, _LETTERS] - times[start, _LETTERS])


@inline
def _time_score(
    source: Floats, source_start: int, i: int, target: Floats, target_start: int, j: int, weights: Floats,
    sharpness: float,
) -> float:  # fmt: skip
    """Weigh having times at all, and how far apart the two sides' starts, ends and middles are."""
    if np.isnan(source[source_start, START]):
        return 0.0
    starts = abs(source[source_start, START] - target[target_start, START])
    ends = abs(source[i - 1, END] - target[j - 1, END])
    middles = abs(_middle(source, source_start, i) - _middle(target, target_start, j))
    by_starts = weights[_STARTS_APART] * _log(1 + 2 * min(starts * sharpness, 2.0))
    by_ends = weights[_ENDS_APART] * _log(1 + 2 * min(ends * sharpness, 2.0))
    known = weights[_KNOWN] + weights[_SHARP] * _log(sharpness)
    by_middles = weights[_MIDDLES_APART] * _log(1 + 2 * middles * sharpness)
    far_apart = weights[_FAR_APART] * _log(1 + middles * middles / 4)
    return known + (by_starts + by_ends) + by_middles + far_apart


@inline
def _sum_words(evidence: BeadWordEvidence, given_stop: int, given_size: int, stop: int, size: int) -> np.float32:
    """Add up the first array of `evidence.runs` for a run of explained sentences, given a run of the other side."""
    pairs, runs, _ = evidence
    row = np.uint64(given_stop - 1 - pairs.top)
    stop_cell = pairs.offsets[row] + stop - pairs.first[row]
    total = np.float32(0)
    for cell in range(np.uint64(stop_cell - size), np.uint64(stop_cell)):
        total += runs[0, cell, np.uint64(given_size - 1)]
    return total


@inline
def _crossing(evidence: BeadWordEvidence, given: int, explained: int, edge: int) -> np.float32:
    pairs, _, crossings = evidence
    row = given - pairs.top
    if 0 <= row < len(pairs.first) and pairs.first[row] <= explained < pairs.stop[row]:
        return crossings[0, pairs.offsets[row] + explained - pairs.first[row], edge]
    return np.float32(0)


@kernel
def _fill_scores(
    band: Band, source: SideTables, target: SideTables, pair: PairTables, words: WordFeatures, crossings: Floats,
    scores: Floats,
) -> None:  # fmt: skip
    """`crossings` is filled with the scores of a bead's `HEAD` and of its `TAIL` at each cell."""
    shapes, ends, starts, length_weights, label_weights, time_weights, sharpness, variance = pair
    for row in range(len(band.first)):
        i = band.top + row
        for j in range(band.first[row], band.stop[row]):
            for edge in (HEAD, TAIL):
                # A head is in the sentences after the point, and a tail in those before it.
                back = int(edge == TAIL)
                given_source = _crossing(words.given_source, i - back, j - back, edge)
                given_target = _crossing(words.given_target, j - back, i - back, edge)
                crossings[band.offsets[row] + j - band.first[row], edge] = given_source + given_target
        for shape in range(len(SHAPES)):
            source_size, target_size = SHAPES[shape, SOURCE], SHAPES[shape, TARGET]
            if source_size > row:
                continue
            start_row = row - source_size
            end_cells = band.offsets[row] - band.first[row]  # With j added, the cell at which the bead ends.
            first_j = max(band.first[row], band.first[start_row] + target_size)
            stop_j = min(band.stop[row], band.stop[start_row] + target_size)
            if shape < GAP_SHAPES:
                for j in range(first_j, stop_j):
                    unpaired = source.scores[i, UNPAIRED] if source_size else target.scores[j, UNPAIRED]
                    scores[end_cells + j, shape] = shapes[shape] + unpaired
                continue
            source_start = i - source_size
            source_length = np.float32(source.lengths[i] - source.lengths[source_start])
            shape_and_source = shapes[shape] + source.scores[i, source_size]
            source_words = source.counts[i, _WORDS] - source.counts[source_start, _WORDS]
            source_marks = source.counts[i, _MARKS] - source.counts[source_start, _MARKS]
            start_cells = band.offsets[start_row] - band.first[start_row] - target_size
            source_label = source.labels[source_start]
            section = source.sections[i - 1]
            source_closing = source.closings[i - 1]
            source_opening = source.openings[source_start]
            for j in range(first_j, stop_j):
                # Unsigned indices spare the check for negative ones.
                target_stop = np.uint64(j)
                target_start = np.uint64(j - target_size)
                if target.sections[target_start] != section:
                    continue
                target_length = np.float32(target.lengths[target_stop] - target.lengths[target_start])
                target_words = target.counts[target_stop, _WORDS] - target.counts[target_start, _WORDS]
                target_marks = target.counts[target_stop, _MARKS] - target.counts[target_start, _MARKS]
                z2 = (source_length - target_length) ** 2 / (variance * ((source_length + target_length) / 2 + SHORT))
                target_label = target.labels[target_start]
                labels = int(source_label > 0) + int(target_label > 0) + int(0 < source_label == target_label)
                scores[np.uint64(end_cells + j), shape] = (
                    shape_and_source
                    + target.scores[target_stop, target_size]
                    + length_weights[shape, _DIFFERS] * _log(1 + z2 / 4)
                    + length_weights[shape, _FAR_OFF] * _log(1 + z2 / 40)
                    + length_weights[shape, _IN_WORDS] * _mismatch(source_words, target_words, _WORDS_VARIANCE)
                    + length_weights[shape, _IN_MARKS] * _mismatch(source_marks, target_marks, _MARKS_VARIANCE)
                    + ends[source_closing, target.closings[np.uint64(j - 1)]]
                    + starts[source_opening, target.openings[target_start]]
                    + label_weights[labels]
                    + _time_score(
                        source.times, source_start, i, target.times, j - target_size, j, time_weights, sharpness[i - 1]
                    )
                    + crossings[np.uint64(start_cells + j), HEAD]
                    + crossings[np.uint64(end_cells + j), TAIL]
                    + _sum_words(words.given_source, i, source_size, j, target_size)
                    + _sum_words(words.given_target, j, target_size, i, source_size)
                )


def fill_scores(
    band: Band, source: SideTables, target: SideTables, pair: PairTables, words: WordFeatures, scores: Floats
) -> None:
    """Set the `scores`, by cell and shape, of the possible beads. `words` is weighed into one array of each kind."""
    _fill_scores(band, source, target, pair, words, np.empty((band.size, 2), np.float32), scores)


@kernel
def _sum_along(words: WordFeatures, points: Ints, evidence: Floats) -> None:
    for bead in range(len(evidence)):
        i, j = points[bead + 1, SOURCE], points[bead + 1, TARGET]
        source_size, target_size = i - points[bead, SOURCE], j - points[bead, TARGET]
        if source_size and target_size:
            evidence[bead] = _sum_words(words.given_source, i, source_size, j, target_size)
            evidence[bead] += _sum_words(words.given_target, j, target_size, i, source_size)


def evidence_along(words: WordFeatures, points: Ints) -> Floats:
    """Return the pooled log-likelihood ratio of the words in each bead of a path."""
    evidence = np.zeros(len(points) - 1, np.float32)
    _sum_along(words, points, evidence)
    return evidence
