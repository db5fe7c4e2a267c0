"""The Viterbi and forward-backward algorithms over a band, given a score for each bead.

`scores[cell, shape]` belongs to the bead of that shape that ends at the cell, and is -inf unless the bead starts inside
the band. In forward-backward, a gap (a one-sided bead) that follows another gains `gap_bonus`:

    p(path) = exp(sum of its beads' scores + gap_bonus * its gaps that follow a gap) / Z
"""

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.kernel import inline, kernel
from bitextkit.sentences.inputs.side import SOURCE, TARGET
from bitextkit.sentences.lattice.band import GAP_SHAPES, SHAPES, Band

_NEGLIGIBLE = 16.0
# Columns by the kind of bead that leaves a cell, so that `int(shape < GAP_SHAPES)` picks one; and a third.
_TO_PAIR, _TO_GAP, _BONUS_SHARE = range(3)


class BeadMarginals(NamedTuple):
    posteriors: Floats
    """Of each bead, by cell and shape."""
    log_partition: float
    """log Z."""
    gap_bonuses: float
    """How many are expected."""


@inline
def _start_cell(band: Band, row: int, column: int, shape: int) -> np.uint64:
    start_row = np.uint64(row - SHAPES[shape, SOURCE])
    return np.uint64(band.offsets[start_row] + column - SHAPES[shape, TARGET] - band.first[start_row])


@kernel
def _forward_backward(
    band: Band,
    scores: Floats,
    boost: np.float32,
    forward: Floats,
    posteriors: Floats,
    leaving: Floats,
    by_shape: Floats,
) -> float:
    """Fill `posteriors`, and return how many gap bonuses are expected.

    `boost` is the bonus as a factor. `forward[cell]` holds the log sum of all paths to the cell, the same as
    a gap after them would see it, and the share of that which ends in a gap. `leaving[cell]` holds the
    posterior of leaving the cell by a two-sided bead and by a gap. `by_shape` is scratch.
    """
    for row in range(len(band.first)):
        for column in range(band.first[row], band.stop[row]):
            cell = band.offsets[row] + column - band.first[row]
            best = -np.inf if cell else 0.0
            for shape in range(len(SHAPES)):
                by_shape[shape] = scores[cell, shape]
                if by_shape[shape] > -np.inf:
                    by_shape[shape] += forward[_start_cell(band, row, column, shape), int(shape < GAP_SHAPES)]
                    best = max(best, by_shape[shape])
            paired = np.float32(cell == 0)
            gap = np.float32(0)
            for shape in range(len(SHAPES)):
                if by_shape[shape] > best - _NEGLIGIBLE:
                    share = np.exp(np.float32(by_shape[shape] - best))
                    gap += share * np.float32(shape < GAP_SHAPES)
                    paired += share * np.float32(shape >= GAP_SHAPES)
            forward[cell, _TO_PAIR] = best + np.log(paired + gap)
            forward[cell, _TO_GAP] = best + np.log(paired + gap * boost)
            forward[cell, _BONUS_SHARE] = gap * boost / (paired + gap * boost)

    leaving[len(leaving) - 1, _TO_PAIR] = 1
    bonuses = 0.0
    for row in range(len(band.first) - 1, -1, -1):
        for column in range(band.stop[row] - 1, band.first[row] - 1, -1):
            cell = band.offsets[row] + column - band.first[row]
            if leaving[cell, _TO_PAIR] + leaving[cell, _TO_GAP] < 1e-8:
                continue
            bonuses += leaving[cell, _TO_GAP] * forward[cell, _BONUS_SHARE]
            onto_gap = leaving[cell, _TO_GAP] * np.exp(forward[cell, _TO_PAIR] - forward[cell, _TO_GAP])
            for shape in range(len(SHAPES)):
                if scores[cell, shape] > -np.inf:
                    start = _start_cell(band, row, column, shape)
                    is_gap = int(shape < GAP_SHAPES)
                    log_share = forward[start, is_gap] + scores[cell, shape] - forward[cell, _TO_PAIR]
                    if log_share > -_NEGLIGIBLE:
                        onward = leaving[cell, _TO_PAIR] + onto_gap * (boost if is_gap else 1)
                        posterior = np.exp(np.float32(log_share)) * onward
                        posteriors[cell, shape] = posterior
                        leaving[start, is_gap] += posterior
    return bonuses


def forward_backward(band: Band, scores: Floats, gap_bonus: float) -> BeadMarginals:
    boost = np.float32(np.exp(gap_bonus))
    forward = np.empty((band.size, 3))
    posteriors = np.zeros(scores.shape, np.float32)
    leaving = np.zeros((band.size, 2))
    bonuses = _forward_backward(band, scores, boost, forward, posteriors, leaving, np.empty(len(SHAPES)))
    return BeadMarginals(np.minimum(posteriors, 1, out=posteriors), float(forward[-1, _TO_PAIR]), bonuses)


@kernel
def _viterbi(band: Band, scores: Floats, totals: Floats, best_shapes: Ints, points: Ints) -> int:
    """Write the best path into the end of `points`, and return where it starts."""
    totals[0] = 0
    for row in range(len(band.first)):
        for column in range(band.first[row], band.stop[row]):
            cell = band.offsets[row] + column - band.first[row]
            for shape in range(len(SHAPES)):
                if scores[cell, shape] > -np.inf:
                    total = totals[_start_cell(band, row, column, shape)] + scores[cell, shape]
                    if total > totals[cell]:
                        totals[cell] = total
                        best_shapes[cell] = shape

    row, column = len(band.first) - 1, band.stop[-1] - 1
    start = len(points)
    while True:
        start -= 1
        points[start, SOURCE], points[start, TARGET] = band.top + row, column
        cell = band.offsets[row] + column - band.first[row]
        if cell == 0:
            return start
        row -= SHAPES[best_shapes[cell], SOURCE]
        column -= SHAPES[best_shapes[cell], TARGET]


def viterbi(band: Band, scores: Floats) -> tuple[Ints, Ints]:
    """Return the points of the path with the highest sum of scores, and the shape of each bead."""
    most_points = len(band.first) + band.stop[-1] - band.first[0]
    points = np.empty((most_points, 2), np.int64)
    best_shapes = np.zeros(band.size, np.uint8)
    start = _viterbi(band, scores, np.full(band.size, -np.inf), best_shapes, points)
    points = points[start:]
    return points, best_shapes[band.cells(points[1:])]
