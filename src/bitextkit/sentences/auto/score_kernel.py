"""The kernels that add up the parts of each bead's score, which `features` has weighed.

    score(gap) = shape + unpaired(sentence)
    score(bead) = shape + run(source) + run(target) + length + clauses + end + start + label + time + crossings + words

With the two sides' lengths x and y in units of the mean bead, and after Gale and Church (1993):

    z2 = (x - y)^2 / (variance * ((x + y) / 2 + SHORT))
    length = w1 * log(1 + z2 / 4) + w2 * log(1 + z2 / 40) + the like for the numbers of words and of marks

Those are the log densities of Student's t rather than of the normal distribution, so a free translation is not ruled
out. Where one side has two sentences, the other often has two clauses. So each border inside a run is carried over to
the same share of the other side's n terms, where it lies d terms from a comma or like mark, if no full stop is as near:

    clauses = w * sum over the borders of max(1 - 4 * d / n, 0)^2

In the kernels, a bead ends at the point (i, j).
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
from bitextkit.sentences.lattice.band import GAP_SHAPES, LONGEST_RUN, SHAPES, Band
from bitextkit.sentences.lattice.word_evidence import BeadWordEvidence

UNPAIRED = 0
LENGTH_FEATURES = ("length: differs", "length: far off", "length: in words", "length: in marks")
_DIFFERS, _FAR_OFF, _IN_WORDS, _IN_MARKS = range(4)
TIME_FEATURES = (
    "time: known", "time: starts apart", "time: ends apart", "time: middles apart", "time: far apart", "time: sharp",
)  # fmt: skip
_KNOWN, _STARTS_APART, _ENDS_APART, _MIDDLES_APART, _FAR_APART, _SHARP = range(6)
LABEL_FEATURES = ("label: on one side", "label: differs", "label: same")
_WORDS_VARIANCE = np.float32(0.15)
_MARKS_VARIANCE = np.float32(0.4)
_ROUNDING = np.float32(1e-4)  # Keeps a whole number whole, however a processor rounds.
# The two-sided shapes are scored side by side, each in a lane of the processor's vectors.
_LANES = 16
_LANE_SHAPES = np.resize(np.arange(GAP_SHAPES, len(SHAPES)), _LANES)
_SCORE, _LENGTH, _WORDS, _MARKS = range(0, 4 * _LANES, _LANES)  # Where the lanes of a run's figures start.
_MOMENTS, _LETTERS = 2, 3  # The columns of `time_table` after START and END.


class SideTables(NamedTuple):
    """What one side adds to a bead, apart from its words."""

    scores: Floats
    """By position and size: for the run of sentences that ends there. Column `UNPAIRED` is for a gap."""
    amounts: Floats
    """By position, the running length and numbers of words and of punctuation marks, in units of a mean bead."""
    term_offsets: Ints
    clause_distances: Ints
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
    clause_weight: float
    label_weights: Floats
    """For a bead without labels, and then `LABEL_FEATURES`."""
    time_weights: Floats
    """For `TIME_FEATURES`."""
    sharpness: Floats
    """For each source sentence, what a second's difference in time counts for."""
    timed: bool
    """Whether any sentence has times that compare."""
    variance: float


def time_table(side: Side, times: Floats) -> Floats:
    """Return, by position, the next sentence's start and end, and running sums of length times time and of length."""
    moments = np.cumsum(np.nan_to_num(times.mean(axis=1)) * side.lengths)
    return np.column_stack([np.vstack([times, [np.nan, np.nan]]), np.append(0, moments), side.running_lengths])


@inline
def _log(x: float | np.float32) -> np.float32:
    """The natural logarithm to within 0.006, from the float's bits."""
    bits = np.float32(x).view(np.int32)
    fraction = np.float32(np.int32(bits & 0x7FFFFF)) * np.float32(2**-23)
    linear_log2 = np.float32(bits) * np.float32(2**-23) - np.float32(127)
    correction = np.float32(0.346) * fraction * (np.float32(1) - fraction)
    return (linear_log2 + correction) * np.float32(0.693147)


@inline
def _z2(source: np.float32, target: np.float32, variance: np.float32) -> np.float32:
    return (source - target) * (source - target) / (variance * ((source + target) / np.float32(2) + np.float32(SHORT)))


@inline
def _score_runs(source: Floats, target: Floats, weights: Floats, variance: np.float32, by_shape: Floats) -> None:
    """Score the runs of each shape and how their lengths agree. The sides are rows of `_runs_in_lanes`."""
    one = np.float32(1)
    for lane in range(_LANES):
        z2 = _z2(source[_LENGTH + lane], target[_LENGTH + lane], variance)
        in_words = _z2(source[_WORDS + lane], target[_WORDS + lane], _WORDS_VARIANCE)
        in_marks = _z2(source[_MARKS + lane], target[_MARKS + lane], _MARKS_VARIANCE)
        by_shape[lane] = (
            source[_SCORE + lane]
            + target[_SCORE + lane]
            + weights[_DIFFERS * _LANES + lane] * _log(one + z2 * np.float32(1 / 4))
            + weights[_FAR_OFF * _LANES + lane] * _log(one + z2 * np.float32(1 / 40))
            + weights[_IN_WORDS * _LANES + lane] * _log(one + in_words)
            + weights[_IN_MARKS * _LANES + lane] * _log(one + in_marks)
        )


@inline
def _clauses(offsets: Ints, stop: int, size: int, other_start: int, other_stop: int, distances: Ints) -> np.float32:
    """Return how well the borders inside a run meet the clauses among some terms of the other side."""
    start = offsets[np.uint64(stop - size)]
    terms = np.float32(other_stop - other_start)
    scale = terms / np.float32(offsets[np.uint64(stop)] - start + 1)
    slope = np.float32(4) / max(terms, np.float32(1))
    total = np.float32(0)
    for back in range(1, size):
        place = other_start + np.int64(np.float32(offsets[np.uint64(stop - back)] - start) * scale + _ROUNDING)
        closeness = max(np.float32(1) - slope * np.float32(distances[np.uint64(place)]), np.float32(0))
        total += closeness * closeness
    return total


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
def _stop_cell(pairs: Band, given_stop: int, stop: int) -> int:
    """Return the cell that follows that of the last sentences of two runs."""
    row = np.uint64(given_stop - 1 - pairs.top)
    return pairs.offsets[row] + stop - pairs.first[row]


@inline
def _sum_words(runs: Floats, stop_cell: int, given_size: int, size: int) -> np.float32:
    """Add up the first array of `runs` for a run of explained sentences, given a run of the other side."""
    total = np.float32(0)
    for back in range(1, LONGEST_RUN + 1):  # With a fixed count, the loop is unrolled.
        if back <= size:
            total += runs[0, np.uint64(stop_cell - back), np.uint64(given_size - 1)]
    return total


@inline
def _crossing(evidence: BeadWordEvidence, given: int, explained: int, edge: int) -> np.float32:
    pairs, _, crossings = evidence
    row = given - pairs.top
    if 0 <= row < len(pairs.first) and pairs.first[row] <= explained < pairs.stop[row]:
        return crossings[0, pairs.offsets[row] + explained - pairs.first[row], edge]
    return np.float32(0)


@inline
def _start_score(source: SideTables, target: SideTables, pair: PairTables, i: int, j: int) -> float:
    """Return what a two-sided bead gets for starting at a point."""
    if i == len(source.sections) or j == len(target.sections) or source.sections[i] != target.sections[j]:
        return -np.inf
    source_label, target_label = source.labels[i], target.labels[j]
    labels = int(source_label > 0) + int(target_label > 0) + int(0 < source_label == target_label)
    return pair.starts[source.openings[i], target.openings[j]] + pair.label_weights[labels]


@kernel
def _fill_scores(
    band: Band, source: SideTables, target: SideTables, pair: PairTables, given_source: BeadWordEvidence,
    given_target: BeadWordEvidence, source_runs: Floats, target_runs: Floats, length_weights: Floats,
    starts: Floats, by_shape: Floats, scores: Floats,
) -> None:  # fmt: skip
    """`starts` is filled with what a two-sided bead gets for starting at each cell. `by_shape` is scratch."""
    left = band.first[0]
    source_terms, target_terms = source.term_offsets, target.term_offsets
    for row in range(len(band.first)):
        i = band.top + row
        for j in range(band.first[row], band.stop[row]):
            cell = np.uint64(band.offsets[row] + j - band.first[row])  # Unsigned indices spare a check.
            # A head is in the sentences after the point, and a tail in those before it.
            heads = _crossing(given_source, i, j, HEAD) + _crossing(given_target, j, i, HEAD)
            starts[cell] = _start_score(source, target, pair, i, j) + heads
            if row and j < band.stop[row - 1]:
                scores[cell, SOURCE] = pair.shapes[SOURCE] + source.scores[i, UNPAIRED]
            if j > band.first[row]:
                scores[cell, TARGET] = pair.shapes[TARGET] + target.scores[j, UNPAIRED]
            if row == 0 or j == left:
                continue

            tails = _crossing(given_source, i - 1, j - 1, TAIL) + _crossing(given_target, j - 1, i - 1, TAIL)
            end = pair.ends[source.closings[i - 1], target.closings[j - 1]] + tails
            _score_runs(source_runs[row], target_runs[j - left], length_weights, np.float32(pair.variance), by_shape)
            by_source, by_target = _stop_cell(given_source.pairs, i, j), _stop_cell(given_target.pairs, j, i)
            for lane in range(len(SHAPES) - GAP_SHAPES):
                height, width = SHAPES[GAP_SHAPES + lane, SOURCE], SHAPES[GAP_SHAPES + lane, TARGET]
                start_row = np.uint64(row - height)
                if height <= row and band.first[start_row] <= j - width < band.stop[start_row]:
                    top_term, left_term = source_terms[np.uint64(i - height)], target_terms[np.uint64(j - width)]
                    clauses = _clauses(source_terms, i, height, left_term, target_terms[j], target.clause_distances)
                    clauses += _clauses(target_terms, j, width, top_term, source_terms[i], source.clause_distances)
                    scores[cell, GAP_SHAPES + lane] = (
                        by_shape[lane]
                        + pair.clause_weight * clauses
                        + starts[np.uint64(band.offsets[start_row] + j - width - band.first[start_row])]
                        + end
                        + _sum_words(given_source.runs, by_source, height, width)
                        + _sum_words(given_target.runs, by_target, width, height)
                    )


@kernel
def _add_times(band: Band, source: Floats, target: Floats, weights: Floats, sharpness: Floats, scores: Floats) -> None:
    """The sides are each a `time_table`. Only subtitles need this, so other text is spared its compiling."""
    for row in range(len(band.first)):
        i = band.top + row
        for j in range(band.first[row], band.stop[row]):
            cell = band.offsets[row] + j - band.first[row]
            for shape in range(GAP_SHAPES, len(SHAPES)):
                top, left = i - SHAPES[shape, SOURCE], j - SHAPES[shape, TARGET]
                if scores[cell, shape] > -np.inf and not np.isnan(source[top, START]):
                    scores[cell, shape] += _time_score(source, top, i, target, left, j, weights, sharpness[i - 1])


def _runs_in_lanes(side: SideTables, which: int, start: int, stop: int) -> Floats:
    """Return, for each of these positions, the score and the three amounts of each shape's run that ends there."""
    run_starts = np.arange(start, stop)[:, None] - np.arange(LONGEST_RUN + 1)
    by_size = np.empty((stop - start, 4, LONGEST_RUN + 1), np.float32)
    by_size[:, 0] = side.scores[start:stop]
    amounts = side.amounts[start:stop, None] - side.amounts.take(run_starts, axis=0, mode="clip")
    by_size[:, 1:] = amounts.swapaxes(1, 2)
    return by_size.take(SHAPES[_LANE_SHAPES, which], axis=2).reshape(stop - start, -1)


def bead_scores(band: Band, source: SideTables, target: SideTables, pair: PairTables, words: WordFeatures) -> Floats:
    """Return cells by shapes, with -inf for impossible beads. `words` is weighed into one array of each kind."""
    source_runs = _runs_in_lanes(source, SOURCE, band.top, band.top + len(band.first))
    source_runs[:, _SCORE:_LENGTH] += pair.shapes[_LANE_SHAPES]
    target_runs = _runs_in_lanes(target, TARGET, int(band.first[0]), int(band.stop[-1]))
    length_weights = pair.length_weights[_LANE_SHAPES].T.ravel()
    scratch = np.empty(band.size, np.float32), np.empty(_LANES, np.float32)
    scores = np.full((band.size, len(SHAPES)), -np.inf, np.float32)
    _fill_scores(band, source, target, pair, *words, source_runs, target_runs, length_weights, *scratch, scores)
    if pair.timed:
        _add_times(band, source.times, target.times, pair.time_weights, pair.sharpness, scores)
    return scores


@kernel
def _sum_along(given_source: BeadWordEvidence, given_target: BeadWordEvidence, points: Ints, evidence: Floats) -> None:
    for bead in range(len(evidence)):
        i, j = points[bead + 1, SOURCE], points[bead + 1, TARGET]
        height, width = i - points[bead, SOURCE], j - points[bead, TARGET]
        if height and width:
            evidence[bead] = _sum_words(given_source.runs, _stop_cell(given_source.pairs, i, j), height, width)
            evidence[bead] += _sum_words(given_target.runs, _stop_cell(given_target.pairs, j, i), width, height)


def evidence_along(words: WordFeatures, points: Ints) -> Floats:
    """Return the pooled log-likelihood ratio of the words in each bead of a path."""
    evidence = np.zeros(len(points) - 1, np.float32)
    _sum_along(*words, points, evidence)
    return evidence
