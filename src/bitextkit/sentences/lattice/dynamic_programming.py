"""Paths through a band, given a score for each bead.

`scores[cell, shape]` belongs to the bead of that shape that ends at the cell, and is -inf unless the
bead starts inside the band. A one-sided bead that follows another gains `gap_bonus`.
"""

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.kernel import inline, kernel
from bitextkit.sentences.lattice.band import GAP_SHAPES, SHAPES, Band

_NEGLIGIBLE = 16.0


@inline
def _start(band: Band, row: int, column: int, shape: int) -> np.uint64:
    above = np.uint64(row - SHAPES[shape, 0])
    return np.uint64(band.offsets[above] + column - SHAPES[shape, 1] - band.first[above])


@kernel
def _forward_backward(
    band: Band, scores: Floats, boost: np.float32, forward: Floats, out: Floats, reach: Floats, paths: Floats
) -> float:
    """Fill `out` with each bead's posterior, and return how many gap bonuses are expected.

    `boost` is the bonus as a factor. `forward[cell]` holds the log sum of all paths to the cell, the same as
    a gap after them would see it, and the share of that which ends in a gap. `reach[cell]` holds the
    posterior of leaving the cell by a two-sided bead and by a one-sided one.
    """
    for row in range(len(band.first)):
        for column in range(band.first[row], band.stop[row]):
            cell = band.offsets[row] + column - band.first[row]
            best = -np.inf if cell else 0.0
            for shape in range(len(SHAPES)):
                paths[shape] = scores[cell, shape]
                if paths[shape] > -np.inf:
                    paths[shape] += forward[_start(band, row, column, shape), int(shape < GAP_SHAPES)]
                    best = max(best, paths[shape])
            paired, gap = np.float32(cell == 0), np.float32(0)
            for shape in range(len(SHAPES)):
                if paths[shape] > best - _NEGLIGIBLE:
                    share = np.exp(np.float32(paths[shape] - best))
                    gap += share * np.float32(shape < GAP_SHAPES)
                    paired += share * np.float32(shape >= GAP_SHAPES)
            forward[cell, 0], forward[cell, 1] = best + np.log(paired + gap), best + np.log(paired + gap * boost)
            forward[cell, 2] = gap * boost / (paired + gap * boost)
    reach[len(reach) - 1, 0], bonuses = 1, 0.0
    for row in range(len(band.first) - 1, -1, -1):
        for column in range(band.stop[row] - 1, band.first[row] - 1, -1):
            cell = band.offsets[row] + column - band.first[row]
            if reach[cell, 0] + reach[cell, 1] < 1e-8:
                continue
            bonuses += reach[cell, 1] * forward[cell, 2]
            onto_gap = reach[cell, 1] * np.exp(forward[cell, 0] - forward[cell, 1])
            for shape in range(len(SHAPES)):
                if scores[cell, shape] > -np.inf:
                    start, is_gap = _start(band, row, column, shape), int(shape < GAP_SHAPES)
                    path = forward[start, is_gap] + scores[cell, shape] - forward[cell, 0]
                    if path > -_NEGLIGIBLE:
                        posterior = np.exp(np.float32(path)) * (reach[cell, 0] + onto_gap * (boost if is_gap else 1))
                        out[cell, shape] = posterior
                        reach[start, is_gap] += posterior
    return bonuses


def posteriors(band: Band, scores: Floats, gap_bonus: float) -> tuple[Floats, float, float]:
    """Return each bead's posterior, the log sum over all paths, and the expected number of gap bonuses."""
    forward, out = np.empty((band.size, 3)), np.zeros(scores.shape, np.float32)
    bonuses = _forward_backward(
        band, scores, np.float32(np.exp(gap_bonus)), forward, out, np.zeros((band.size, 2)), np.empty(len(SHAPES))
    )
    return np.minimum(out, 1, out=out), float(forward[-1, 0]), bonuses


@kernel
def _best_path(band: Band, scores: Floats, totals: Floats, shapes: Ints, path: Ints) -> int:
    """Write the best path's points into the end of `path`, and return where they start."""
    totals[0] = 0
    for row in range(len(band.first)):
        for column in range(band.first[row], band.stop[row]):
            cell = band.offsets[row] + column - band.first[row]
            for shape in range(len(SHAPES)):
                if scores[cell, shape] > -np.inf:
                    total = totals[_start(band, row, column, shape)] + scores[cell, shape]
                    if total > totals[cell]:
                        totals[cell], shapes[cell] = total, shape
    row, column, count = len(band.first) - 1, band.stop[-1] - 1, len(path)
    while True:
        count -= 1
        path[count, 0], path[count, 1] = band.top + row, column
        cell = band.offsets[row] + column - band.first[row]
        if cell == 0:
            return count
        row, column = row - SHAPES[shapes[cell], 0], column - SHAPES[shapes[cell], 1]


def best_path(band: Band, scores: Floats) -> tuple[Ints, Ints]:
    """Return the points of the path with the highest sum of scores, and the shape of each bead."""
    path, shapes = (
        np.empty((len(band.first) + band.stop[-1] - band.first[0], 2), np.int64),
        np.zeros(band.size, np.uint8),
    )
    points = path[_best_path(band, scores, np.full(band.size, -np.inf), shapes, path) :]
    return points, shapes[band.cells(points[1:])]
