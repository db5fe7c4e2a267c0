"""Numbering every short run of words in a text, in the order in which a phrase table is sorted."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Ints, Ragged
from bitextkit.core.kernel import kernel, prefetch
from bitextkit.formats.tables.moses_lexicon import SEPARATOR, escaped
from bitextkit.results.phrase_table import Phrases


@kernel
def _rank(tokens: Ints, end: int, order: Ints, path: Ints, nodes: Ints, ranks: Ints) -> int:
    """Walk the sorted suffixes as a tree. A phrase ranks where it would stand with `end` after it.

    `nodes` gets each position's phrases, `ranks` each phrase's rank, and `path` holds the present suffix's.
    """
    longest, made, ranked, depth, before = len(path), 0, 0, 0, 0
    for n in range(len(order) + 1):
        start, shared, ahead = order[min(n, len(order) - 1)], 0, order[min(n + 16, len(order) - 1)]
        prefetch(tokens, ahead)
        prefetch(tokens, ahead + longest)
        prefetch(nodes, ahead)
        prefetch(nodes, ahead + 1)
        while n < len(order) and shared < depth and tokens[start + shared] == tokens[before + shared]:
            shared += 1
        for level in range(depth - 1, shared - 1, -1):
            if ranks[path[level]] < 0:
                ranks[path[level]], ranked = ranked, ranked + 1
        depth, before = 0, start
        while n < len(order) and depth < longest and tokens[start + depth] != end:
            if depth >= shared:
                path[depth], ranks[made], made = made, -1, made + 1
            if ranks[path[depth]] < 0 and (depth == longest - 1 or tokens[start + depth + 1] >= end):
                ranks[path[depth]], ranked = ranked, ranked + 1
            nodes[start, depth], depth = path[depth], depth + 1
    return made


@kernel
def _replace(values: Ints, table: Ints) -> None:
    for n in range(len(values)):
        values[n] = table[values[n]] if values[n] >= 0 else -1


def _suffix_order(tokens: Ints, words: int, longest: int) -> Ints:
    """Sort by a few tokens at a time, the last first. Sorting keys with the place packed in beats an argsort."""
    place_bits, word_bits = len(tokens).bit_length(), words.bit_length()
    padded, places, step = (
        np.pad(tokens, (0, longest)),
        np.arange(len(tokens), dtype=np.int32),
        (63 - place_bits) // word_bits,
    )
    order = places
    for stop in range(longest, 0, -step):
        keys = np.zeros(len(tokens), np.int64)
        for shift in range(max(stop - step, 0), stop):
            keys <<= word_bits
            keys |= padded[shift : shift + len(tokens)]
        keys = keys.take(order)
        keys <<= place_bits
        keys |= places
        keys.sort()
        keys &= (1 << place_bits) - 1
        order = order.take(keys)
    return order


def in_spelling_order(words: Sequence[str]) -> tuple[list[str], Ints]:
    """Return the words as a table sorts them, with "" for the end of a phrase; and each one's place, then the end's."""
    spellings = [*(f"{escaped(word)} " for word in words), f"{SEPARATOR} "]
    in_order, words = sorted(range(len(spellings)), key=spellings.__getitem__), [*words, ""]
    return [words[n] for n in in_order], np.argsort(in_order).astype(np.int32)


class NGrams(NamedTuple):
    words: Sequence[str]
    text: Ragged
    """With a token after each sentence, which is in no phrase."""
    order: Ints
    """The words' positions, sorted by the text that starts there."""
    ranks: Ints
    """Positions by lengths less 1: the number of the phrase there, or -1."""
    size: int

    @classmethod
    def of(cls, words: Sequence[str], text: Ragged, longest: int) -> NGrams:
        words, ids = in_spelling_order(words)
        tokens = np.insert(ids.take(text.values), text.offsets[1:], ids[-1])
        order = _suffix_order(tokens, len(ids), longest)
        order, nodes = order[tokens[order] != ids[-1]], np.full((len(tokens), longest), -1, np.int32)
        ranks = np.empty(nodes.size, np.int32)
        size = _rank(tokens, int(ids[-1]), order, np.empty(longest, np.int32), nodes, ranks) if len(order) else 0
        _replace(nodes.ravel(), ranks)
        ended = Ragged(tokens, text.offsets + np.arange(len(text) + 1))
        return cls(words, ended, order, nodes, size)

    def numbers(self, phrases: Phrases) -> Ints:
        """Return the ranks of some spans of this text."""
        return self.ranks[phrases.starts, phrases.lengths - 1]


def phrase_ranks(phrases: Phrases) -> Ints:
    """Return a number for each phrase, which is the same for the same words and rises with their spelling."""
    grams = NGrams.of(phrases.words, phrases.rows(), int(phrases.lengths.max(initial=1)))
    return grams.numbers(phrases._replace(starts=grams.text.offsets[:-1]))
