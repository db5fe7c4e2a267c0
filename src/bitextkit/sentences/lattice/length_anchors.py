"""Seeds from lengths alone, for stretches in which the two languages share no words.

A local alignment (Smith and Waterman 1981) over the logarithms of the lengths finds runs whose rhythm of
long and short sentences agrees too well for chance. It costs about a nanosecond a cell.
"""

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.kernel import inline, kernel
from bitextkit.core.threads import parallel_map
from bitextkit.sentences.inputs.side import Sides

_SHORTEST_STEP = 24
_REACH = 3000  # How far a seed may lie from the line between two anchors, beyond their own offset.
_SEED_WEIGHT = 0.4
_MATCH_SPREAD = 0.18  # The mean difference of log lengths in a right bead.
_MERGE_COST, _DOUBLE_MERGE_COST = np.float32(2.0), np.float32(3.5)


@inline
def _gain(first: np.float32, second: np.float32, best: np.float32, slope: np.float32) -> np.float32:
    return max(best - slope * abs(first - second), np.float32(-2.5))


@kernel
def _best_runs(
    source: Floats,
    target: Floats,
    reach: int,
    best: np.float32,
    slope: np.float32,
    enough: np.float32,
    rows: Floats,
    found: Ints,
) -> None:
    """For each source sentence, find the target sentence at which a run has just reached `enough`, if any.

    Row r of a side holds the log length of the r + 1 sentences that end at each. Scores stop at `enough`,
    so that a run is soon forgotten after its end.
    """
    height, width = source.shape[1], target.shape[1]
    for i in range(height):
        start = max(i * width // height - reach, 0)
        stop = min(i * width // height + reach, width)
        now, one, two, three = (
            rows[i % 4, start:],
            rows[(i + 3) % 4, start:],
            rows[(i + 2) % 4, start:],
            rows[(i + 1) % 4, start:],
        )
        single, double, triple = target[0, start:], target[1, start:], target[2, start:]
        a, b, c = source[0, i], source[1, i], source[2, i]
        reached = 0
        for j in range(stop - start):
            merged = max(one[j + 1] + _gain(a, double[j], best, slope), two[j + 2] + _gain(b, single[j], best, slope))
            thrice = max(one[j] + _gain(a, triple[j], best, slope), three[j + 2] + _gain(c, single[j], best, slope))
            score = max(
                one[j + 2] + _gain(a, single[j], best, slope), merged - _MERGE_COST, thrice - _DOUBLE_MERGE_COST
            )
            now[j + 3] = min(max(score, np.float32(0)), enough)
            reached += (score >= enough) * (j + 1 + (1 << 32))
        if reached >> 32 == 1:
            found[i] = start + (reached & 0xFFFFFFFF) - 1


def _log_lengths(lengths: Floats) -> Floats:
    sums = np.cumsum(np.append(np.full(3, 1e6), lengths))
    return np.log([sums[3:] - sums[3 - run : -run] + 10 for run in (1, 2, 3)], dtype=np.float32)


def _seeds(source: Floats, target: Floats, doubt: float) -> Ints:
    """Return the sentence pairs that end a long enough run."""
    logs = _log_lengths(source), _log_lengths(target)
    # Both a right bead's difference and a random one's are taken to have a Laplace distribution.
    chance = max(float(np.abs(logs[0][0] - np.resize(logs[1][0][::-1], len(source))).mean()), 2 * _MATCH_SPREAD)
    best, slope = np.float32(np.log(chance / _MATCH_SPREAD) - 0.1), np.float32(1 / _MATCH_SPREAD - 1 / chance)
    reach = _REACH + abs(len(source) - len(target))
    enough = np.float32(doubt * (np.log(len(source) * min(len(target), 2 * reach)) + 1))
    found = np.full(len(source), -1)
    _best_runs(*logs, reach, best, slope, enough, np.zeros((4, len(target) + 3), np.float32), found)
    rows = np.flatnonzero(found >= 0)
    return np.stack([rows, found[rows]], axis=1)


def rhythm_seeds(sides: Sides, guide: Ints, ratio: float, doubt: float = 1.0) -> tuple[Ints, Floats]:
    """Return points and their weights, for the long steps of a guide. Less `doubt` lets shorter runs count."""

    def within(step: int) -> Ints:
        (top, left), (bottom, right) = guide[step : step + 2]
        source, target = sides[0].lengths[top:bottom] * np.sqrt(ratio), sides[1].lengths[left:right] / np.sqrt(ratio)
        # A run shows only after it has gone on for a while, so its start is found from the other end.
        forward, backward = _seeds(source, target, doubt), _seeds(source[::-1], target[::-1], doubt)
        return np.concatenate([guide[step] + forward + 1, guide[step + 1] - backward - 1])

    steps = np.flatnonzero(np.diff(guide, axis=0).min(axis=1) >= _SHORTEST_STEP).tolist()
    points = np.concatenate([guide[:0], *parallel_map(within, steps)])
    return points, np.full(len(points), _SEED_WEIGHT)
