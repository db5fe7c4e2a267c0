"""The samples from which a very large corpus is learnt.

    weight(pair) = f(its rarest word) / 10,  kept between 1 and 8

A pair is learnt from with the chance 1 / weight, and its links then count `weight` times. So the counts keep their
expected values, a word of up to 10 occurrences keeps them all, and pairs of common words, which teach little, are few.
It is the subsampling of Mikolov et al. (2013), for pairs instead of tokens.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints, Ragged, offsets_of
from bitextkit.core.threads import parallel_map
from bitextkit.sharding.map import map_shards
from bitextkit.sharding.spill import Lazy
from bitextkit.words.blocks import Block, cut_blocks, narrowed, widened

_ENOUGH_OCCURRENCES = 10
_HIGHEST_WEIGHT = 8
_GOLDEN_SECTION = (5**0.5 - 1) / 2  # Its multiples spread evenly from 0 to 1, and follow no period of the corpus.


class WeightedText(NamedTuple):
    text: Block
    weights: Floats
    """For each pair."""

    def blocks(self) -> list[WeightedText]:
        blocks = cut_blocks(*self.text)
        starts = offsets_of([len(block.source) for block in blocks])
        return list(map(WeightedText, blocks, np.split(self.weights, starts[1:-1])))

    def of_tokens(self, source_tokens: Ints) -> Floats:
        return self.weights.repeat(self.text.source.lengths).take(source_tokens)


def _drawn(chances: Floats) -> Bools:
    return np.arange(len(chances)) * _GOLDEN_SECTION % 1 < chances


def _pairs_where(text: Block, keep: Bools) -> Block:
    """Quicker than `Block.take`, which lists the place of every token."""
    return Block(*(Ragged(side.values[keep.repeat(side.lengths)], offsets_of(side.lengths[keep])) for side in text))


def unweighted(shard: Lazy[Block]) -> WeightedText:
    text = shard()
    return WeightedText(text, np.ones(len(text.source), np.float32))


def _thin(word_weights: Sequence[Floats], shard: Lazy[Block]) -> WeightedText:
    text = shard()
    if not text.source.lengths.all():
        text = _pairs_where(text, text.source.lengths > 0)

    def lowest_weights(side: int) -> Floats:
        return np.minimum.reduceat(word_weights[side].take(text[side].values), text[side].offsets[:-1])

    weights = np.minimum(*parallel_map(lowest_weights, (0, 1)))
    keep = _drawn(1 / weights)
    return WeightedText(Block(*map(narrowed, _pairs_where(text, keep))), weights[keep])


def _widened(thin: Lazy[WeightedText]) -> WeightedText:
    text, weights = thin()
    return WeightedText(Block(*map(widened, text)), weights)


def thinned(shards: Sequence[Lazy[Block]], frequencies: Sequence[Floats]) -> list[Lazy[WeightedText]]:
    """Return each shard with fewer pairs of common words. No pair may have just one side empty."""
    word_weights = [(side / _ENOUGH_OCCURRENCES).clip(1, _HIGHEST_WEIGHT).astype(np.float32) for side in frequencies]
    texts = map_shards(partial(_thin, word_weights), shards, "Choosing pairs", light=True)
    return [partial(_widened, thin) for thin in texts]


def _share_of(share: float, shard: Lazy[Block]) -> Block:
    text = shard()
    return _pairs_where(text, _drawn(np.full(len(text.source), share)))


def even_sample(shards: Sequence[Lazy[Block]], share: float) -> Block:
    """Return this share of the pairs, from all over the corpus."""
    parts = [load() for load in map_shards(partial(_share_of, share), shards, "Sampling pairs", light=True)]
    return Block(*map(Ragged.join, zip(*parts, strict=True)))
