"""Guessing partners from the lengths of their sentences alone, for languages that have no word in common.

    ratio(x, y) = exp(r (2 x y - r (x^2 + y^2)) / (2 (1 - r^2))) / sqrt(1 - r^2)
    odds = the sum, over all ways to pair sentences in order or skip them, of the product of their steps:
           0.06 for a skip, and 0.88 (0.95 ratio + 0.05) for a pair

x and y are two sentences' standardised log lengths. The ratio is their density under a bivariate normal with the
correlation r = 0.87, over that of unrelated sentences.
"""

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.kernel import kernel
from bitextkit.core.matching import Candidates, one_to_one
from bitextkit.mining.corpus import Corpora, best_runner_up

_MOST_DOCUMENTS = 400
_MOST_SENTENCES = 40
_BAND = 4  # Sentences on either side of the diagonal.
_CORRELATION = 0.87
_SKIP = 0.06
_OUTLIER = 0.05
_MOST_DEVIATIONS = 2.5
_LEAST_MARGIN = 1.0  # In log odds, over the runner-up.


@kernel
def _odds(source: Floats, target: Floats, source_count: int, target_count: int, paths: Floats) -> float:
    """`paths[i, j]` is filled with the odds of the first i source and j target lengths."""
    variance = 1 - _CORRELATION**2
    paths[:] = 0
    paths[0, 0] = 1
    for i in range(source_count + 1):
        for j in range(max(i - _BAND, 0), min(i + _BAND, target_count) + 1):
            skipping_source = paths[i - 1, j] if i else 0.0
            skipping_target = paths[i, j - 1] if j else 0.0
            paths[i, j] += _SKIP * (skipping_source + skipping_target)
            if i and j:
                x, y = source[i - 1], target[j - 1]
                exponential = np.exp(_CORRELATION * (2 * x * y - _CORRELATION * (x * x + y * y)) / (2 * variance))
                pair_odds = (1 - _OUTLIER) * exponential / np.sqrt(variance) + _OUTLIER
                paths[i, j] += paths[i - 1, j - 1] * (1 - 2 * _SKIP) * pair_odds
    return paths[source_count, target_count]


class _LongDocuments(NamedTuple):
    first_sentences: Ints
    sentence_counts: Ints
    lengths: Floats
    """A row for each document: the standardised log lengths of its opening sentences."""


def _long_documents(letter_counts: Floats, owners: Ints) -> _LongDocuments:
    _, first_sentences, sentence_counts = np.unique(owners, return_index=True, return_counts=True)
    longest = np.argsort(-sentence_counts, kind="stable")[:_MOST_DOCUMENTS]
    logs = np.log(letter_counts)
    standardised = ((logs - logs.mean()) / (logs.std() + 1e-9)).clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)
    openings = first_sentences[longest, None] + np.arange(_MOST_SENTENCES)
    return _LongDocuments(first_sentences[longest], sentence_counts[longest], standardised.take(openings, mode="clip"))


def _comparable(corpora: Corpora, source: _LongDocuments, target: _LongDocuments) -> Candidates:
    """Return the pairs that have about as many sentences, and lie within the window of dates."""
    source_counts = source.sentence_counts[:, None]
    alike = np.abs(source_counts - target.sentence_counts) <= _BAND + source_counts // 5
    starts, stops = corpora[0].allowed_in(corpora[1])[source.first_sentences].T
    in_window = (starts[:, None] <= target.first_sentences) & (target.first_sentences < stops[:, None])
    return Candidates(*np.nonzero(alike & in_window))


def by_lengths(corpora: Corpora, owners: tuple[Ints, Ints]) -> Candidates:
    """Return the pairs of long documents that clearly beat the runners-up. `owners` has each sentence's document."""
    source, target = (_long_documents(corpora[side].letter_counts, owners[side]) for side in (0, 1))
    pairs = _comparable(corpora, source, target)
    source_counts, target_counts = (
        side.sentence_counts.clip(max=_MOST_SENTENCES).tolist() for side in (source, target)
    )
    paths = np.empty((_MOST_SENTENCES + 1, _MOST_SENTENCES + 1))
    odds = [
        _odds(source.lengths[i], target.lengths[j], source_counts[i], target_counts[j], paths)
        for i, j in np.transpose(pairs).tolist()
    ]
    scores = np.log1p(odds)
    margins = scores - np.maximum(*(best_runner_up(side, scores, 1) for side in pairs))
    chosen = one_to_one(pairs, scores)
    clear = pairs.take(chosen[margins[chosen] > _LEAST_MARGIN])
    return Candidates(owners[0][source.first_sentences[clear.source]], owners[1][target.first_sentences[clear.target]])
