"""Moses's word translation probabilities (Koehn, Och and Marcu 2003).

    w(t | s) = c(s, t) / sum over t' of c(s, t')

Each link counts 1, and so does each unlinked word, with NULL.
"""

from collections.abc import Sequence

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.pair_index import PairIndex
from bitextkit.results.links import Links
from bitextkit.sharding.map import map_shards
from bitextkit.sharding.spill import Lazy
from bitextkit.words.counts import PairTotals

_NULL = np.int32(-1)  # As a token and as a word. Counting by word or token adds 1 to make room for it.


def _with_nulls(links: Links) -> tuple[list[Ints], list[Ints]]:
    """Return each side's token of each link and then of each link to NULL; and their words."""
    texts = links.source.ids.values, links.target.ids.values
    source, target = linked = links.tokens()
    lone_source, lone_target = (
        np.flatnonzero(np.bincount(tokens, minlength=len(text)) == 0)
        for tokens, text in zip(linked, texts, strict=True)
    )
    sides = [
        np.concatenate([source, lone_source, np.full(len(lone_target), _NULL)], dtype=np.int32),
        np.concatenate([target, np.full(len(lone_source), _NULL), lone_target], dtype=np.int32),
    ]
    return sides, [np.append(text, _NULL)[tokens] for text, tokens in zip(texts, sides, strict=True)]


def _count_word_pairs(shard: Lazy[Links]) -> tuple[Ints, Ints, Ints]:
    _, words = _with_nulls(shard())
    index = PairIndex()
    counts = np.bincount(index.add(*words))
    return index.first, index.second, counts


class WordTable:
    def __init__(self, shards: Sequence[Lazy[Links]]) -> None:
        """The shards must number their words alike."""
        totals = PairTotals([np.add])
        for part in map_shards(_count_word_pairs, shards, "Counting links"):
            totals.add(*part())
        self._index = totals.index
        (self.counts,) = totals.columns
        self.probabilities = [self.counts / np.bincount(words + 1, self.counts)[words + 1] for words in self.words]
        """For each side, the probability of each pair, given that side's word."""

    @property
    def words(self) -> tuple[Ints, Ints]:
        """Each pair's source and target word, or -1 for NULL."""
        return self._index.first, self._index.second

    def token_weights(self, links: Links) -> list[Floats]:
        """Return, for each side, each token's mean probability given the tokens that it is linked to."""
        sides, words = _with_nulls(links)
        pairs = self._index.find(*words)
        return [
            np.bincount(tokens + 1, given_other_side[pairs])[1:] / np.bincount(tokens + 1)[1:]
            for tokens, given_other_side in zip(sides, reversed(self.probabilities), strict=True)
        ]
