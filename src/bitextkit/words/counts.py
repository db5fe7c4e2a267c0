"""Lists of word pairs with a number for each."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Array, Floats, Ints
from bitextkit.core.pair_index import PairIndex


class WordPairs(NamedTuple):
    source: Ints
    target: Ints
    counts: Floats

    @classmethod
    def none(cls) -> WordPairs:
        return cls(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.float32))

    @classmethod
    def merged(cls, *lists: WordPairs) -> WordPairs:
        """Join lists, adding up the counts of pairs that occur more than once."""
        index = PairIndex()
        source, target, counts = map(np.concatenate, zip(*lists, strict=True))
        ids = index.add(source, target)
        return cls(index.first, index.second, np.bincount(ids, counts).astype(np.float32))

    def take(self, rows: Ints) -> WordPairs:
        return WordPairs(self.source.take(rows), self.target.take(rows), self.counts.take(rows, axis=0))

    def stored(self, name: str) -> dict[str, Array]:
        return {f"{name}_{field}": column for field, column in zip(self._fields, self, strict=True)}

    @classmethod
    def restore(cls, arrays: Mapping[str, Array], name: str, source_words: int, target_words: int) -> WordPairs:
        """Kernels do not check their indices, so this does."""
        source, target, counts = (arrays[f"{name}_{field}"] for field in cls._fields)
        for words, size in ((source, source_words), (target, target_words)):
            if words.shape != counts.shape[:1] or not ((words >= 0) & (words < size)).all():
                raise ValueError(f"{name} lists words that are not in the vocabulary")
        return cls(source.astype(np.int32), target.astype(np.int32), counts.astype(np.float32))
