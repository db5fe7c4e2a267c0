"""Moses's word translation probabilities: each link counts 1, and so does each unlinked word, with NULL."""

from collections.abc import Sequence

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.pair_index import PairIndex
from bitextkit.phrases.shared_vocabulary import merge_pairs
from bitextkit.results.links import Links
from bitextkit.sharding.map import map_shards
from bitextkit.sharding.spill import Lazy


def _with_nulls(links: Links) -> tuple[list[Ints], list[Ints]]:
    """Return each side's token of each link and then of each link to NULL, which is -1; and their words."""
    texts, linked = (links.source.ids.values, links.target.ids.values), links.tokens()
    alone = [
        np.flatnonzero(np.bincount(own, minlength=len(text)) == 0) for own, text in zip(linked, texts, strict=True)
    ]
    tokens = [
        np.concatenate([linked[0], alone[0], np.full(len(alone[1]), -1)], dtype=np.int32),
        np.concatenate([linked[1], np.full(len(alone[0]), -1), alone[1]], dtype=np.int32),
    ]
    return tokens, [np.append(text, np.int32(-1))[own] for text, own in zip(texts, tokens, strict=True)]


def _count(shard: Lazy[Links]) -> tuple[Ints, Ints, Ints]:
    index = PairIndex()
    counts = np.bincount(index.add(*_with_nulls(shard())[1]))
    return index.first, index.second, counts


class WordTable:
    def __init__(self, shards: Sequence[Lazy[Links]]) -> None:
        """The shards must number their words alike."""
        parts = map_shards(_count, shards, "Counting links")
        self._index, (self.counts,) = merge_pairs((part() for part in parts), [np.add])
        self.given = [self.counts / np.bincount(words + 1, self.counts)[words + 1] for words in self.words]
        """For each side, the probability of each pair, given that side's word."""

    @property
    def words(self) -> tuple[Ints, Ints]:
        return self._index.first, self._index.second

    def token_weights(self, links: Links) -> list[Floats]:
        """Return, for each side, each token's mean probability given the tokens that it is linked to."""
        both, words = _with_nulls(links)
        ids = self._index.find(*words)
        return [
            np.bincount(tokens + 1, self.given[1 - side][ids])[1:] / np.bincount(tokens + 1)[1:]
            for side, tokens in enumerate(both)
        ]
