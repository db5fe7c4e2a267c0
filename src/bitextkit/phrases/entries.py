"""A dictionary's entries, from counts of word pairs."""

from collections.abc import Sequence

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.lexicon import Entry
from bitextkit.core.tokens import TokenizedText
from bitextkit.words.word_pairs import WordPairs

_DOUBT = 1.5
_EXAMPLE_TOKENS = 10


def confidence(counts: Floats, sources: Floats, targets: Floats) -> Floats:
    """Return how surely words translate each other, given how often they do and how often each occurs."""
    forward, backward = (np.minimum(counts / side, 1) for side in (sources, targets))
    return np.sqrt(np.sqrt(forward * backward) * np.maximum(forward, backward)) * counts / (counts + _DOUBT)


def awkwardness(texts: Sequence[TokenizedText]) -> Ints:
    """Return how poor an example each sentence pair makes."""
    return np.abs(texts[0].ids.lengths - _EXAMPLE_TOKENS) + np.abs(texts[1].ids.lengths - _EXAMPLE_TOKENS)


def shares(pairs: WordPairs) -> list[Floats]:
    return [pairs.counts / np.bincount(side, pairs.counts)[side] for side in (pairs.source, pairs.target)]


def entries(
    texts: Sequence[TokenizedText],
    pairs: WordPairs,
    both_ways: Sequence[Floats],
    scores: Floats,
    examples: Ints,
    by: Floats,
) -> list[Entry]:
    """Return the entries by source word, and each one's by falling `by`. `examples` are sentence numbers."""
    order, (source, target) = np.lexsort((pairs.target, -scores, -by, pairs.source)), texts
    columns = (
        column[order].tolist() for column in (*pairs[:2], examples, *both_ways, pairs.counts.astype(np.int64), scores)
    )
    return [
        Entry(
            source.forms[i], target.forms[j], forward, backward, count, score, source.sentences[n], target.sentences[n]
        )
        for i, j, n, forward, backward, count, score in zip(*columns, strict=True)
    ]
