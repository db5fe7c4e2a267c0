"""Numbering every short run of words in a text, in the order in which a phrase table is sorted."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Ints, Ragged
from bitextkit.core.kernel import kernel, prefetch
from bitextkit.phrases.cooccurrence import as_sets
from bitextkit.results.moses_escapes import SEPARATOR, escape_bars
from bitextkit.results.phrase_table import Phrases


@kernel
def _rank_phrases(tokens: Ints, end: int, order: Ints, path: Ints, nodes: Ints, ranks: Ints) -> int:
    """Walk the sorted suffixes as a trie, and return its size. A phrase ranks where it would stand with `end` after it.

    `nodes` gets each position's phrases, `ranks` each phrase's rank, and `path` holds the present suffix's phrases.
    """
    longest = len(path)
    node_count = next_rank = depth = previous = 0
    for n in range(len(order) + 1):  # The last round only closes the open phrases.
        start = order[min(n, len(order) - 1)]
        ahead = order[min(n + 16, len(order) - 1)]
        prefetch(tokens, ahead)
        prefetch(tokens, ahead + longest)
        prefetch(nodes, ahead)
        prefetch(nodes, ahead + 1)
        shared = 0
        while n < len(order) and shared < depth and tokens[start + shared] == tokens[previous + shared]:
            shared += 1
        for level in range(depth - 1, shared - 1, -1):
            if ranks[path[level]] < 0:
                ranks[path[level]] = next_rank
                next_rank += 1
        depth = 0
        previous = start
        while n < len(order) and depth < longest and tokens[start + depth] != end:
            if depth >= shared:
                path[depth] = node_count
                ranks[node_count] = -1
                node_count += 1
            if ranks[path[depth]] < 0 and (depth == longest - 1 or tokens[start + depth + 1] >= end):
                ranks[path[depth]] = next_rank
                next_rank += 1
            nodes[start, depth] = path[depth]
            depth += 1
    return node_count


@kernel
def _look_up_in_place(values: Ints, table: Ints) -> None:
    for n in range(len(values)):
        values[n] = table[values[n]] if values[n] >= 0 else -1


def _suffix_order(tokens: Ints, vocabulary_size: int, longest: int) -> Ints:
    """Sort by a few tokens at a time, the last first. Sorting keys with the place packed in beats an argsort."""
    place_bits = len(tokens).bit_length()
    word_bits = vocabulary_size.bit_length()
    words_in_key = (63 - place_bits) // word_bits
    padded = np.pad(tokens, (0, longest))
    order = places = np.arange(len(tokens), dtype=np.int32)
    for stop in range(longest, 0, -words_in_key):
        keys = np.zeros(len(tokens), np.int64)
        for shift in range(max(stop - words_in_key, 0), stop):
            keys <<= word_bits
            keys |= padded[shift : shift + len(tokens)]
        keys = keys.take(order)
        keys <<= place_bits
        keys |= places
        keys.sort()
        keys &= (1 << place_bits) - 1
        order = order.take(keys)
    return order


class SortedVocabulary(NamedTuple):
    """Words as a written table sorts them."""

    words: list[str]
    """With "" for the separator that ends a phrase."""
    ids: Ints
    """The place of each word that was given."""
    end: int
    """The place of the separator."""

    @classmethod
    def of(cls, words: Sequence[str]) -> SortedVocabulary:
        spellings = [*(f"{escape_bars(word)} " for word in words), f"{SEPARATOR} "]
        order = sorted(range(len(spellings)), key=spellings.__getitem__)
        with_end = [*words, ""]
        ids = np.argsort(order).astype(np.int32)
        return cls([with_end[word] for word in order], ids[:-1], int(ids[-1]))


class NGrams(NamedTuple):
    words: Sequence[str]
    text: Ragged
    """With an end token after each sentence, which is in no phrase."""
    order: Ints
    """The words' positions, sorted by the text that starts there."""
    ranks: Ints
    """Positions by lengths less 1: the rank of the phrase there, or -1."""
    size: int
    """The number of distinct phrases."""

    @classmethod
    def of(cls, words: Sequence[str], text: Ragged, longest: int) -> NGrams:
        words, ids, end = SortedVocabulary.of(words)
        tokens = np.insert(ids.take(text.values), text.offsets[1:], end)
        order = _suffix_order(tokens, len(words), longest)
        order = order[tokens[order] != end]
        phrases = np.full((len(tokens), longest), -1, np.int32)
        rank_of_node = np.empty(phrases.size, np.int32)
        path = np.empty(longest, np.int32)
        size = _rank_phrases(tokens, end, order, path, phrases, rank_of_node) if len(order) else 0
        _look_up_in_place(phrases.ravel(), rank_of_node)
        with_ends = Ragged(tokens, text.offsets + np.arange(len(text) + 1))
        return cls(words, with_ends, order, phrases, size)

    def ranks_of(self, starts: Ints, lengths: Ints) -> Ints:
        """Return the ranks of some spans of this text."""
        return self.ranks[starts, lengths - 1]

    def by_sentence(self) -> tuple[Ragged, Ints]:
        """Return each sentence's distinct phrases, and the number of sentences that hold each phrase."""
        longest = self.ranks.shape[1]
        return as_sets(Ragged(self.ranks.ravel(), self.text.offsets * longest), self.size)


def phrase_ranks(phrases: Phrases) -> Ints:
    """Return a number for each phrase, which is the same for the same words and rises with their spelling."""
    ngrams = NGrams.of(phrases.as_written().words, phrases.rows(), int(phrases.lengths.max(initial=1)))
    return ngrams.ranks_of(ngrams.text.offsets[:-1], phrases.lengths)
