"""Guessing partners from the lengths of their sentences alone, for languages that have no word in common."""

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.kernel import kernel
from bitextkit.core.matching import Candidates, one_to_one
from bitextkit.mining.corpus import Corpora, best_runner_up

_DOCUMENTS = 400
_SENTENCES = 40
_BAND = 4
_CORRELATION = 0.87
_SKIP = 0.06
_OUTLIER = 0.05
_LEAST_MARGIN = 1.0


@kernel
def _odds(source: Floats, target: Floats, height: int, width: int, paths: Floats) -> float:
    """Return the odds of the standardised lengths, summed over all ways to pair sentences in order or skip them."""
    spread = 1 - _CORRELATION**2
    paths[:] = 0
    paths[0, 0] = 1
    for i in range(height + 1):
        for j in range(max(i - _BAND, 0), min(i + _BAND, width) + 1):
            paths[i, j] += _SKIP * ((paths[i - 1, j] if i else 0.0) + (paths[i, j - 1] if j else 0.0))
            if i and j:
                x, y = source[i - 1], target[j - 1]
                ratio = np.exp(_CORRELATION * (2 * x * y - _CORRELATION * (x * x + y * y)) / (2 * spread))
                paths[i, j] += (
                    paths[i - 1, j - 1] * (1 - 2 * _SKIP) * ((1 - _OUTLIER) * ratio / np.sqrt(spread) + _OUTLIER)
                )
    return paths[height, width]


def _openings(lengths: Floats, owners: Ints) -> tuple[Ints, Ints, Floats]:
    """Return the longest documents' first sentences, their sizes, and their sentences' standardised lengths."""
    _, firsts, sizes = np.unique(owners, return_index=True, return_counts=True)
    longest = np.argsort(-sizes, kind="stable")[:_DOCUMENTS]
    logs = np.log(lengths)
    scaled = ((logs - logs.mean()) / (logs.std() + 1e-9)).clip(-2.5, 2.5)
    return firsts[longest], sizes[longest], scaled.take(firsts[longest, None] + np.arange(_SENTENCES), mode="clip")


def by_lengths(corpora: Corpora, owners: tuple[Ints, Ints]) -> Candidates:
    """Return the pairs of long documents that clearly beat the runners-up. `owners` has each sentence's document."""
    source_firsts, heights, sources = _openings(corpora[0].letter_counts, owners[0])
    target_firsts, widths, targets = _openings(corpora[1].letter_counts, owners[1])
    starts, stops = corpora[0].allowed_in(corpora[1])[source_firsts].T
    alike = np.abs(heights[:, None] - widths) <= _BAND + heights[:, None] // 5
    pairs = Candidates(*np.nonzero(alike & (starts[:, None] <= target_firsts) & (target_firsts < stops[:, None])))
    heights, widths = heights.clip(max=_SENTENCES).tolist(), widths.clip(max=_SENTENCES).tolist()
    paths = np.empty((_SENTENCES + 1, _SENTENCES + 1))
    odds = [_odds(sources[i], targets[j], heights[i], widths[j], paths) for i, j in np.transpose(pairs).tolist()]
    scores = np.log1p(odds)
    margins = scores - np.maximum(*(best_runner_up(side, scores, 1) for side in pairs))
    chosen = one_to_one(pairs, scores)
    source, target = pairs.take(chosen[margins[chosen] > _LEAST_MARGIN])
    return Candidates(owners[0][source_firsts[source]], owners[1][target_firsts[target]])
