"""One piece's phrase pairs, and its distinct phrases under hashes that all pieces share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Ints, Ragged, offsets_of, ranges
from bitextkit.core.pair_index import group_by
from bitextkit.phrases.cooccurrence import as_sets
from bitextkit.phrases.extraction import Pairs, extract_pairs, ngrams_of
from bitextkit.phrases.lexical_weights import WordTable
from bitextkit.phrases.ngrams import NGrams
from bitextkit.results.links import Links
from bitextkit.results.phrase_table import Phrases
from bitextkit.sharding.spill import Lazy

_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Distinct(NamedTuple):
    """One side's phrases, in the order of their hashes."""

    hashes: Ints
    counts: Ints
    """Two columns: how often each was extracted, and if the table is to be pruned, how many sentences hold it."""
    of_entry: Ints
    sets: Ragged
    """For pruning, each sentence's phrases."""


class Piece(NamedTuple):
    pairs: Pairs
    """An entry for each way in which a phrase pair is linked."""
    tokens: Sequence[Ints]
    links: Ragged
    distinct: dict[int, Distinct]
    """The target's; and for pruning, the source's."""

    def phrases(self, side: int, rows: slice) -> Ragged:
        return Phrases((), self.tokens[side], self.pairs.starts[rows, side], self.pairs.lengths[rows, side]).rows()

    def cells(self, rows: slice) -> Ragged:
        """Return, for each entry, a row of two positions for each link."""
        starts, lengths = self.pairs.starts[rows], self.pairs.lengths[rows, 0]
        found = self.links.take(tokens := ranges(starts[:, 0], lengths))
        offsets = found.offsets[offsets_of(lengths)]
        both = np.stack([tokens.repeat(found.lengths), found.values], axis=1) - starts.repeat(np.diff(offsets), axis=0)
        return Ragged(both.astype(np.int8), offsets)


def _hashes(grams: NGrams) -> Ints:
    """Return 64 bits for each phrase."""
    tokens = grams.text.values.astype(np.uint64) + np.uint64(1)
    running, hashes = np.zeros(len(tokens), np.uint64), np.empty(grams.size + 1, np.uint64)
    for length, ranks in enumerate(grams.ranks.T):
        running = (running ^ running >> np.uint64(29) ^ np.roll(tokens, -length)) * _MIXER
        hashes[ranks] = running
    return hashes[:-1]


def _distinct(grams: NGrams, pairs: Pairs, side: int, prune: bool) -> Distinct:
    numbers = grams.ranks[pairs.starts[:, side], pairs.lengths[:, side] - 1]
    counts = np.zeros((grams.size, 2), np.uint32)
    counts[:, 0], sets = np.bincount(numbers, pairs.counts, grams.size), Ragged(numbers[:0], offsets_of([]))
    if prune:
        sets, counts[:, 1] = as_sets(Ragged(grams.ranks.ravel(), grams.text.offsets * grams.ranks.shape[1]), grams.size)
    hashes, used = _hashes(grams), np.flatnonzero(counts[:, 0] + counts[:, 1])
    order, places = used[hashes[used].argsort()], np.empty(grams.size, np.int32)
    places[order] = np.arange(len(order))
    return Distinct(hashes[order], counts[order], places[numbers], sets.mapped(places))


def extract_piece(
    words: Sequence[Sequence[str]], table: WordTable, longest: int, prune: bool, run: tuple[Lazy[Links], int, int]
) -> Piece:
    whole, start, stop = run[0](), run[1], run[2]
    source, target = (
        replace(text, forms=own, ids=text.ids.section(start, stop))
        for text, own in zip((whole.source, whole.target), words, strict=True)
    )
    grams = ngrams_of(links := Links(source, target, whole.cells.section(start, stop), np.empty(0)), longest)
    pairs, linked = extract_pairs(links, grams, table, apart=True)
    distinct = {side: _distinct(grams[side], pairs, side, prune) for side in ((0, 1) if prune else (1,))}
    return Piece(
        pairs._replace(targets=pairs.targets[:0], totals=pairs.totals[:0]),
        [own.text.values for own in grams],
        linked,
        distinct,
    )


class Repeated(NamedTuple):
    """Where a piece has the phrases that the corpus has in several sentences."""

    hashes: Sequence[Ints]
    sentences: Ragged
    """Those of each source phrase."""
    targets: Ragged
    """The target phrases of each sentence."""

    @classmethod
    def of(cls, distinct: dict[int, Distinct], totals: dict[int, Ints]) -> "Repeated":
        wanted = [(totals[side][:, 1] > 1) & (totals[side][:, 0] > 0) for side in (0, 1)]
        source, target = (
            distinct[side].sets.where(own[distinct[side].sets.values]).mapped(own.cumsum(dtype=np.int32) - 1)
            for side, own in enumerate(wanted)
        )
        hashes = [distinct[side].hashes[own] for side, own in enumerate(wanted)]
        return cls(hashes, group_by(source.values, len(hashes[0])).mapped(source.rows), target)
