"""Counts of words and of word pairs, and adding them up over shards."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Array, Floats, Ints
from bitextkit.core.errors import warn
from bitextkit.core.pair_index import PairIndex
from bitextkit.sharding.resources import resources
from bitextkit.text.vocabulary import number

_ALWAYS_KEPT = 1_000_000  # Word pairs, whatever the memory limit.
_BYTES_BESIDE_TABLE = 450_000_000
_WORD_BYTES = 600
_SLACK = 1.5  # How far the sums may outgrow the table while they are being added up.


class WordPairs(NamedTuple):
    """Pairs of word numbers, with a count for each."""

    source: Ints
    target: Ints
    counts: Floats

    @classmethod
    def none(cls) -> WordPairs:
        return cls(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.float32))

    @classmethod
    def merged(cls, *lists: WordPairs) -> WordPairs:
        """Join lists, adding up the counts of pairs that occur more than once."""
        source, target, counts = map(np.concatenate, zip(*lists, strict=True))
        totals = PairTotals()
        totals.add(source, target, counts.astype(np.float64, copy=False))
        return totals.pairs().as_float32()

    def as_float32(self) -> WordPairs:
        return self._replace(counts=self.counts.astype(np.float32))

    def take(self, rows: Ints) -> WordPairs:
        return WordPairs(self.source.take(rows), self.target.take(rows), self.counts.take(rows, axis=0))

    def at_least(self, count: float) -> WordPairs:
        return self.take(np.flatnonzero(self.counts >= count))

    def turned_round(self) -> WordPairs:
        return WordPairs(self.target, self.source, self.counts)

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


def padded(values: Array, length: int) -> Array:
    """Return a copy with zeros for the words or pairs that have been added since."""
    longer = np.zeros(length, values.dtype)
    longer[: len(values)] = values
    return longer


class WordTotals:
    """A vocabulary that grows shard by shard, with its words' frequencies."""

    def __init__(self, ids: dict[str, int] | None = None) -> None:
        """New words are added to `ids`."""
        self.ids = {} if ids is None else ids
        self.frequencies: Floats = np.zeros(0)

    def add(self, words: Sequence[str], counts: Array) -> Ints:
        """Return the numbers of a shard's words."""
        numbers = number(words, self.ids)
        self.frequencies = padded(self.frequencies, len(self.ids))
        np.add.at(self.frequencies, numbers, counts.astype(np.float64, copy=False))
        return numbers


class PairTotals:
    """Word pairs in the order in which they come, with columns of numbers that keep their dtypes."""

    def __init__(self, ways: Sequence[np.ufunc] = (np.add,)) -> None:
        """Each column has one of these ways to join two values: np.add, np.minimum or np.maximum."""
        self._ways = ways
        self.index = PairIndex()
        self.columns: list[Array] = []

    def add(self, source: Ints, target: Ints, *columns: Array) -> None:
        known = len(self.index)
        rows = self.index.add(source, target)
        earlier = self.columns or [values[:0] for values in columns]
        self.columns = [padded(totals, len(self.index)) for totals in earlier]
        for way, totals, values in zip(self._ways, self.columns, columns, strict=True):
            if way is not np.add:  # Zero is the right start only for a sum.
                is_new = rows >= known
                totals[rows[is_new]] = values[is_new]
            way.at(totals, rows, values)

    def pairs(self) -> WordPairs:
        """Return the pairs with their first column."""
        return WordPairs(self.index.first, self.index.second, self.columns[0])


def _highest(values: Floats, count: int) -> Ints:
    """Return the positions of the `count` highest values, in order. Of equal ones, the first are taken."""
    least = np.partition(values, -count)[-count]
    chosen = values > least
    chosen[np.flatnonzero(values == least)[: count - chosen.sum()]] = True
    return np.flatnonzero(chosen)


def add_up_within_memory(
    parts: Iterable[WordPairs], word_count: int, pair_bytes: int, merit: Callable[[WordPairs], Floats]
) -> tuple[WordPairs, bool]:
    """Return the sums, and whether pairs of low `merit` were dropped so that a table of them fits.

    Such a table takes `pair_bytes` for each pair, beside a vocabulary of `word_count` words.
    """
    totals = PairTotals()
    was_cut = False

    def cut_down(slack: float) -> None:
        nonlocal totals, was_cut
        if len(totals.index) <= _ALWAYS_KEPT:
            return
        free_bytes = resources().memory - _BYTES_BESIDE_TABLE - _WORD_BYTES * word_count
        most = max(free_bytes // pair_bytes, _ALWAYS_KEPT)
        if len(totals.index) > slack * most:
            pairs = totals.pairs()
            totals = PairTotals()
            pairs = pairs.take(_highest(merit(pairs), most))
            totals.add(*pairs)
            was_cut = True
            resources().result_depends_on(most)

    for part in parts:
        cut_down(_SLACK)
        totals.add(part.source, part.target, part.counts.astype(np.float64, copy=False))
    cut_down(1)
    return totals.pairs(), was_cut


def warn_of_cut(kept: int) -> None:
    warn(f"To fit into memory, the model keeps only its {kept:,} strongest word pairs. A higher --memory keeps more.")
