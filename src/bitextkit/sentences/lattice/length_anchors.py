"""Candidate anchors from lengths alone, for stretches in which the two languages share no words.

A local alignment (Smith and Waterman 1981) over the logarithms of the lengths finds runs whose pattern of
long and short sentences agrees too well for chance. It costs about a nanosecond a cell.
"""

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.kernel import inline, kernel
from bitextkit.core.threads import parallel_map
from bitextkit.sentences.inputs.side import SOURCE, TARGET, Sides
from bitextkit.sentences.lattice.candidate_anchors import Anchors

_SHORTEST_STEP = 24
_REACH = 3000  # How far a candidate may lie from the line between two anchors, beyond their own offset.
_WEIGHT = 0.4
_MATCH_SPREAD = 0.18  # The mean difference of log lengths in a right bead.
_MERGE_COST = np.float32(2.0)
_DOUBLE_MERGE_COST = np.float32(3.5)
_SINGLE, _DOUBLE, _TRIPLE = range(3)


@inline
def _log_odds(source: np.float32, target: np.float32, peak: np.float32, slope: np.float32) -> np.float32:
    return max(peak - slope * abs(source - target), np.float32(-2.5))


@kernel
def _smith_waterman(
    source: Floats, target: Floats, reach: int, peak: np.float32, slope: np.float32, enough: np.float32, rows: Floats,
    partners: Ints,
) -> None:  # fmt: skip
    """For each source sentence, find the target sentence at which a run has just reached `enough`, if only one has.

    The sides are `_log_lengths`. `rows` holds the last four rows of scores, each after three cells of padding. Scores
    stop at `enough`, so that a run is soon forgotten after its end.
    """
    height, width = source.shape[1], target.shape[1]
    for i in range(height):
        start = max(i * width // height - reach, 0)
        stop = min(i * width // height + reach, width)
        row = rows[i % 4, start:]
        one_up = rows[(i + 3) % 4, start:]
        two_up = rows[(i + 2) % 4, start:]
        three_up = rows[(i + 1) % 4, start:]
        source_single, target_single = source[_SINGLE, i], target[_SINGLE, start:]
        source_double, target_double = source[_DOUBLE, i], target[_DOUBLE, start:]
        source_triple, target_triple = source[_TRIPLE, i], target[_TRIPLE, start:]
        # The upper half counts the runs, and the lower adds up their places: one sum lets the loop vectorise.
        reached = 0
        for j in range(stop - start):
            one_two = one_up[j + 1] + _log_odds(source_single, target_double[j], peak, slope)
            two_one = two_up[j + 2] + _log_odds(source_double, target_single[j], peak, slope)
            one_three = one_up[j] + _log_odds(source_single, target_triple[j], peak, slope)
            three_one = three_up[j + 2] + _log_odds(source_triple, target_single[j], peak, slope)
            one_one = one_up[j + 2] + _log_odds(source_single, target_single[j], peak, slope)
            score = max(one_one, max(one_two, two_one) - _MERGE_COST, max(one_three, three_one) - _DOUBLE_MERGE_COST)
            row[j + 3] = min(max(score, np.float32(0)), enough)
            reached += (score >= enough) * (j + 1 + (1 << 32))
        if reached >> 32 == 1:
            partners[i] = start + (reached & 0xFFFFFFFF) - 1


def _log_lengths(lengths: Floats) -> Floats:
    """Return a row each for the `_SINGLE`, `_DOUBLE` and `_TRIPLE` that ends at each sentence."""
    sums = np.cumsum(np.append(np.full(3, 1e6), lengths))
    return np.log([sums[3:] - sums[3 - size : -size] + 10 for size in (1, 2, 3)], dtype=np.float32)


def _run_ends(source_lengths: Floats, target_lengths: Floats, doubt: float) -> Ints:
    """Return the sentence pairs that end a long enough run."""
    height, width = len(source_lengths), len(target_lengths)
    source, target = _log_lengths(source_lengths), _log_lengths(target_lengths)
    # Both a right bead's difference and a random one's are taken to have a Laplace distribution.
    random_differences = source[_SINGLE] - np.resize(target[_SINGLE][::-1], height)
    random_spread = max(float(np.abs(random_differences).mean()), 2 * _MATCH_SPREAD)
    peak = np.float32(np.log(random_spread / _MATCH_SPREAD) - 0.1)
    slope = np.float32(1 / _MATCH_SPREAD - 1 / random_spread)
    reach = _REACH + abs(height - width)
    enough = np.float32(doubt * (np.log(height * min(width, 2 * reach)) + 1))
    partners = np.full(height, -1)
    _smith_waterman(source, target, reach, peak, slope, enough, np.zeros((4, width + 3), np.float32), partners)
    sources = np.flatnonzero(partners >= 0)
    return np.stack([sources, partners[sources]], axis=1)


def length_anchors(sides: Sides, chain: Ints, ratio: float, doubt: float = 1.0) -> Anchors:
    """Return candidates within the long steps of a chain of points. Less `doubt` lets shorter runs count."""

    def within(step: int) -> Ints:
        start = chain[step]
        stop = chain[step + 1]
        source = sides[SOURCE].lengths[start[SOURCE] : stop[SOURCE]] * np.sqrt(ratio)
        target = sides[TARGET].lengths[start[TARGET] : stop[TARGET]] / np.sqrt(ratio)
        # A run shows only after it has gone on for a while, so its start is found from the other end.
        forward = _run_ends(source, target, doubt)
        backward = _run_ends(source[::-1], target[::-1], doubt)
        return np.concatenate([start + forward + 1, stop - backward - 1])

    long_steps = np.flatnonzero(np.diff(chain, axis=0).min(axis=1) >= _SHORTEST_STEP).tolist()
    points = np.concatenate([chain[:0], *parallel_map(within, long_steps)])
    return Anchors(points, np.full(len(points), _WEIGHT))
