"""The table of all word pairs that meet, and the corpus in pieces that know each cell's place in it."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.pair_index import PairIndex
from bitextkit.core.progress import track
from bitextkit.core.threads import parallel_map
from bitextkit.sharding.map import cut_evenly, map_shards
from bitextkit.sharding.spill import Lazy, Spillable, spillable
from bitextkit.words.blocks import Block, cut_blocks
from bitextkit.words.classic.grid import Grid
from bitextkit.words.counts import WordPairs, add_up_within_memory, warn_of_cut
from bitextkit.words.training_corpus import TrainingCorpus

_CELLS = 16_000_000  # In a piece.
_PAIR_BYTES = 130


class _PiecePairs(NamedTuple):
    """The distinct word pairs that meet in a piece."""

    slots: Sequence[Ints]
    """For each block, each cell's place among them."""
    source: Ints
    target: Ints

    def counted(self) -> WordPairs:
        return WordPairs(self.source, self.target, np.bincount(np.concatenate(self.slots)))

    def places_in(self, table: PairIndex) -> Ints:
        return table.find(self.source, self.target)


class TrainingPiece(NamedTuple):
    text: Lazy[Block]
    pairs: Lazy[_PiecePairs]
    places: Lazy[Ints | slice]
    """Where its word pairs stand in the table, or -1."""


def grid_of(block: Block, slots: Ints, emitted_side: int) -> tuple[Grid, Ints]:
    """Return one direction's grid, and `slots` in its order. They come in the order that emits the source."""
    grid = Grid.of(*block)
    if emitted_side == 0:
        return grid, slots
    return Grid.of(block.target, block.source), grid.transposed(slots)


def _section(shard: Lazy[Block], start: int, stop: int) -> Block:
    return Block(*(side.section(start, stop) for side in shard()))


def _list_pairs(first: WordPairs, text: Lazy[Block]) -> _PiecePairs:
    blocks = cut_blocks(*text())
    index = PairIndex()
    index.add(first.source, first.target)
    words = parallel_map(lambda block: Grid.of(*block).words(), blocks)
    slots = [index.add(*pairs) for pairs in track(words, "Listing word pairs", len(blocks))]
    return _PiecePairs(slots, index.first, index.second)


def list_pairs(corpus: TrainingCorpus, prior: WordPairs) -> tuple[tuple[Ints, Ints], list[TrainingPiece]]:
    """Return the table's two columns of words, and the pieces. The table starts with the distinct pairs of `prior`."""
    texts: list[Lazy[Block]] = []
    for shard in corpus.shards:
        source, target = shard()
        texts += [partial(_section, shard, *run) for run in cut_evenly(source.lengths * target.lengths, _CELLS)]
    if len(texts) == 1:  # Its pairs are the table.
        (only,) = map_shards(partial(_list_pairs, prior), texts, "Listing word pairs")
        whole = only()
        return (whole.source, whole.target), [TrainingPiece(texts[0], only, Spillable(slice(0, -1)))]

    def cosines(pairs: WordPairs) -> Floats:
        source, target = corpus.frequencies
        return pairs.counts / np.sqrt((source[pairs.source] + 1) * (target[pairs.target] + 1))

    pairs_by_piece = map_shards(partial(_list_pairs, WordPairs.none()), texts, "Listing word pairs")
    never_dropped = prior._replace(counts=np.full(len(prior.source), np.inf))
    parts = chain([never_dropped], (pairs().counted() for pairs in pairs_by_piece))
    table, was_cut = add_up_within_memory(parts, sum(map(len, corpus.words)), _PAIR_BYTES, cosines)
    if was_cut:
        warn_of_cut(len(table.counts))
    index = PairIndex()
    index.add(table.source, table.target)
    pieces = [
        TrainingPiece(text, pairs, spillable(pairs().places_in(index)))
        for text, pairs in zip(texts, pairs_by_piece, strict=True)
    ]
    return (table.source, table.target), pieces
