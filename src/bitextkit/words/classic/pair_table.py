"""The table of all word pairs that meet, and the corpus in pieces that know each cell's place in it."""

from collections.abc import Iterator, Sequence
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
from bitextkit.words.counts import WordPairs
from bitextkit.words.tally import tally, warn_of_cut
from bitextkit.words.training_corpus import Corpus

_CELLS = 16_000_000
_PAIR_BYTES = 130


class _Listed(NamedTuple):
    slots: Sequence[Ints]
    """For each block, each cell's place among the piece's own word pairs."""
    source: Ints
    target: Ints

    def counted(self) -> WordPairs:
        return WordPairs(self.source, self.target, np.bincount(np.concatenate(self.slots)))


class Piece(NamedTuple):
    text: Lazy[Block]
    listed: Lazy[_Listed]
    places: Lazy[Ints | slice]
    """Where its own word pairs stand in the table, or -1."""


def grids(blocks: Sequence[Block], slots: Sequence[Ints], emitted: int) -> Iterator[tuple[Grid, Ints]]:
    for block, by_source in zip(blocks, slots, strict=True):
        grid = Grid.of(*block)
        yield (Grid.of(block.target, block.source), grid.transposed(by_source)) if emitted else (grid, by_source)


def _section(shard: Lazy[Block], start: int, stop: int) -> Block:
    return Block(*(side.section(start, stop) for side in shard()))


def _list_pairs(first: WordPairs, text: Lazy[Block]) -> _Listed:
    blocks, index = cut_blocks(*text()), PairIndex()
    index.add(first.source, first.target)
    words = parallel_map(lambda block: Grid.of(*block).words(), blocks)
    slots = [index.add(*pairs) for pairs in track(words, "Listing word pairs", len(blocks))]
    return _Listed(slots, index.first, index.second)


def list_pairs(corpus: Corpus, prior: WordPairs) -> tuple[tuple[Ints, Ints], list[Piece]]:
    """Return the table's two columns of words, and the pieces. The table starts with the distinct pairs of `prior`."""
    texts: list[Lazy[Block]] = []
    for shard in corpus.shards:
        source, target = shard()
        texts += [partial(_section, shard, *run) for run in cut_evenly(source.lengths * target.lengths, _CELLS)]
    listed = map_shards(
        partial(_list_pairs, prior if len(texts) == 1 else WordPairs.none()), texts, "Listing word pairs"
    )
    if len(texts) == 1:  # Its own pairs are the table.
        return listed[0]()[1:], [Piece(texts[0], listed[0], Spillable(slice(0, -1)))]

    def cosines(pairs: WordPairs) -> Floats:
        return pairs.counts / np.sqrt(
            (corpus.frequencies[0][pairs.source] + 1) * (corpus.frequencies[1][pairs.target] + 1)
        )

    parts = chain([prior._replace(counts=np.full(len(prior.source), np.inf))], (own().counted() for own in listed))
    table, cut = tally(parts, sum(map(len, corpus.words)), _PAIR_BYTES, cosines)
    if cut:
        warn_of_cut(len(table.counts))
    index = PairIndex()
    index.add(table.source, table.target)
    return table[:2], [
        Piece(text, own, spillable(index.find(*own()[1:]))) for text, own in zip(texts, listed, strict=True)
    ]
