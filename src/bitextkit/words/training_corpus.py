"""A training corpus: shards of word numbers, over one vocabulary for each side."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged
from bitextkit.sharding.map import map_shards
from bitextkit.sharding.spill import Deferred, Lazy, Spillable, spillable
from bitextkit.sharding.system_memory import release
from bitextkit.text.normalize import is_word, matching_key
from bitextkit.text.tokens import tokenize_all
from bitextkit.text.vocabulary import EncodedText, number
from bitextkit.words.blocks import Block, narrowed
from bitextkit.words.counts import WordPairs, WordTotals, padded
from bitextkit.words.tokenized_corpus import Shard, alignable

_LONGEST_ENTRY = 4
# A small shard, such as a test set beside its training text, joins its neighbour.
_FEWEST_TOKENS = 600_000
_MOST_TOKENS = 3_600_000


class TrainingCorpus(NamedTuple):
    words: tuple[Sequence[str], Sequence[str]]
    frequencies: Sequence[Floats]
    shards: Sequence[Lazy[Block]]

    @classmethod
    def of(cls, source: EncodedText, target: EncodedText) -> TrainingCorpus:
        frequencies = [text.frequencies.astype(np.float64) for text in (source, target)]
        return cls((source.words, target.words), frequencies, [Spillable(Block(source.ids, target.ids))])

    def with_words(self, ids: Sequence[dict[str, int]]) -> TrainingCorpus:
        """Return it over a vocabulary that has grown."""
        frequencies = list(map(padded, self.frequencies, map(len, ids)))
        return TrainingCorpus((list(ids[0]), list(ids[1])), frequencies, self.shards)

    def whole(self) -> Block:
        return _joined(self.shards)


class _CountedSide(NamedTuple):
    """One side of a shard, in word numbers of its own."""

    words: Lazy[Sequence[str]]
    frequencies: Ints
    ids: Ragged

    @classmethod
    def of(cls, text: EncodedText) -> _CountedSide:
        return cls(Deferred(text.words), text.frequencies, narrowed(text.ids))


def _encode(stop_words: Collection[str], shard: Shard) -> list[_CountedSide]:
    return [_CountedSide.of(text) for text, _ in alignable(shard(), stop_words)]


def _renumbered(encoded: Lazy[list[_CountedSide]], numbers: Lazy[list[Ints]]) -> Block:
    return Block(*(side.ids.mapped(ids) for side, ids in zip(encoded(), numbers(), strict=True)))


def _joined(shards: Sequence[Lazy[Block]]) -> Block:
    return Block(*map(Ragged.join, zip(*(shard() for shard in shards), strict=True)))


def number_corpus(
    shards: Sequence[Shard], stop_words: Collection[str], ids: Sequence[dict[str, int]]
) -> TrainingCorpus:
    """Return the shards in the numbers of `ids`, adding their words to it."""
    totals = list(map(WordTotals, ids))
    hold = spillable if len(shards) > 2 else Spillable
    groups: list[list[Lazy[Block]]] = []
    group_size = 0
    for encoded in map_shards(partial(_encode, stop_words), shards, "Counting words", light=True):
        sides = encoded()
        numbers = [total.add(side.words(), side.frequencies) for total, side in zip(totals, sides, strict=True)]
        size = sum(len(side.ids.values) for side in sides)
        if not groups or min(size, group_size) >= _FEWEST_TOKENS or size + group_size > _MOST_TOKENS:
            groups.append([])
            group_size = 0
        groups[-1].append(partial(_renumbered, encoded, hold(numbers)))
        group_size += size
    if len(shards) > 1:  # The threads that tokenised leave freed memory that training does not reuse.
        release()
    frequencies = [side.frequencies for side in totals]
    return TrainingCorpus(((), ()), frequencies, [partial(_joined, group) for group in groups]).with_words(ids)


def number_dictionary(entries: Sequence[tuple[str, str]], ids: Sequence[dict[str, int]]) -> WordPairs:
    """Return the word pairs of a dictionary, adding their words to `ids`.

    An entry of several words pairs each with each, at a share of the count. Longer ones are definitions,
    not translations, and are passed over.
    """
    if not entries:
        return WordPairs.none()
    sides = [_entry_words([entry[side] for entry in entries]) for side in (0, 1)]
    rows = [
        (pair, 1 / max(len(source), len(target)))
        for source, target in zip(*sides, strict=True)
        if max(len(source), len(target)) <= _LONGEST_ENTRY
        for pair in product(source, target)
    ]
    source_words, target_words = (number([pair[side] for pair, _ in rows], ids[side]) for side in (0, 1))
    return WordPairs.merged(WordPairs(source_words, target_words, np.array([share for _, share in rows])))


def _entry_words(phrases: Sequence[str]) -> Iterable[list[str]]:
    text = tokenize_all(phrases)
    return ([matching_key(piece) for piece in text.pieces(row) if is_word(piece)] for row in range(len(text)))
