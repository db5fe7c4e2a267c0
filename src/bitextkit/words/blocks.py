"""Blocks of sentence pairs, and the few cells of each pair that could be links."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Ints, Ragged, batches

SIDES = ("source", "target")
MAX_TOKENS = 5_000
"""The most tokens on one side of a pair."""

# Small enough for a block's arrays to stay in the processor's cache, and for 16-bit token numbers.
_BLOCK_TOKENS = 30_000


class Block(NamedTuple):
    """Consecutive sentence pairs, as rows of word numbers."""

    source: Ragged
    target: Ragged

    def take(self, pairs: Ints) -> Block:
        return Block(self.source.take(pairs), self.target.take(pairs))


class Cells(NamedTuple):
    """Token pairs, sorted by source token and then target token. Tokens are numbered through the block."""

    source: Ints
    target: Ints

    def take(self, rows: Ints) -> Cells:
        return Cells(self.source.take(rows), self.target.take(rows))

    def words(self, block: Block) -> tuple[Ints, Ints]:
        return block.source.values.take(self.source), block.target.values.take(self.target)


def narrowed(text: Ragged) -> Ragged:
    """Return word numbers in as few bytes as they need, for a text that has to wait. Kernels take it `widened`."""
    return Ragged(text.values.astype(np.min_scalar_type(text.values.max(initial=0))), text.offsets)


def widened(text: Ragged) -> Ragged:
    return Ragged(text.values.astype(np.int32, copy=False), text.offsets)


def cut_blocks(source: Ragged, target: Ragged, most_tokens: int = _BLOCK_TOKENS) -> list[Block]:
    if len(source) <= 1:
        return [Block(source, target)]
    # Long pairs count for more, so that a block's cells are bounded as well as its tokens.
    sizes = np.maximum(source.lengths + target.lengths, source.lengths * target.lengths // 32)
    return [Block(source.section(*run), target.section(*run)) for run in batches(sizes, most_tokens)]


def positions_by_pair(block: Block, cells: Cells) -> Ragged:
    """Return, for each sentence pair, a (source position, target position) row for each of its cells."""
    offsets = cells.source.searchsorted(block.source.offsets)
    positions = np.empty((len(cells.source), 2), np.int16)
    for column, (text, tokens) in enumerate(zip(block, cells, strict=True)):
        positions[:, column] = tokens - text.offsets[:-1].repeat(offsets[1:] - offsets[:-1])
    return Ragged(positions, offsets)
