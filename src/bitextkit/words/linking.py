"""Running a trained engine over a tokenised bitext, block by block."""

from abc import abstractmethod
from bisect import bisect_right
from collections.abc import Callable, Collection, Sequence
from operator import itemgetter
from typing import Any

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged, batches, offsets_of
from bitextkit.core.progress import track
from bitextkit.core.threads import parallel_map
from bitextkit.results.links import Links
from bitextkit.words.blocks import Block, Cells, cut_blocks, positions_by_pair
from bitextkit.words.embedding import EmbeddedPairs, EmbeddedText, Embedder
from bitextkit.words.protocol import Aligner, Vocabularies, WordEngine
from bitextkit.words.tokenized_corpus import Tokenized, alignable, without_long_pairs

Linker = Callable[..., tuple[Cells, Floats]]
"""Gives a block's possible links and their scores. For a model with an encoder, it gets the block's vectors too."""

_SCORE_DECIMALS = 4
_SMALL_BLOCK_TOKENS = 6_000  # For work in which most cells have a row of values.


def rounded(scores: Floats) -> Floats:
    """Scores are rounded before the threshold applies, so that it agrees with the scores that are written."""
    return scores.astype(np.float64).round(_SCORE_DECIMALS)


def link_words(
    engine: Aligner, sides: Tokenized, stop_words: Collection[str], least: float, embedder: Embedder | None
) -> Links:
    """Return the links that score at least `least`. An `embedder` guides the default engine."""
    return Links(*sides, *engine.link(without_long_pairs(sides), stop_words, least, embedder))


def _original_positions(text: Ragged, places: Ints, original: Ragged) -> Ragged:
    """Return the position of each token that is aligned, among all the tokens of its sentence."""
    return Ragged(places - original.offsets[text.rows], text.offsets)


class EmbeddedBlocks(Sequence[tuple[Block, EmbeddedPairs]]):
    """Each block with its vectors, to be read in order. As many are encoded at a time as the encoder takes."""

    def __init__(
        self, blocks: Sequence[Block], sides: Tokenized, embedder: Embedder, positions: Sequence[Ragged] = ()
    ) -> None:
        """If tokens were left out, `positions` holds those of the others."""
        self._blocks = blocks
        self._sides = sides
        self._embedder = embedder
        self._positions = positions
        self._first_pairs = offsets_of([len(block.source) for block in blocks])
        self._first_tokens = [offsets_of([len(block[side].values) for block in blocks]) for side in (0, 1)]
        self._runs = batches(np.diff(np.add(*self._first_tokens)), embedder.tokens_at_once)
        self._ready: dict[int, tuple[Block, EmbeddedPairs]] = {}

    def __len__(self) -> int:
        return len(self._blocks)

    def __getitem__(self, block: Any) -> Any:
        if block not in self._ready:
            self._ready = self._embed(*self._runs[bisect_right(self._runs, block, key=itemgetter(1))])
        return self._ready[block]

    def _embed(self, start: int, stop: int) -> dict[int, tuple[Block, EmbeddedPairs]]:
        pairs = np.arange(self._first_pairs[start], self._first_pairs[stop])
        texts = list(self._embedder.embed(self._sides, pairs))
        for side, positions in enumerate(self._positions):
            kept = positions.take(pairs)
            texts[side] = texts[side].among(kept.values + offsets_of(self._sides[side].ids.lengths[pairs])[kept.rows])

        def section(side: int, block: int) -> EmbeddedText:
            first, last = self._first_pairs[block : block + 2] - self._first_pairs[start]
            return texts[side].section(first, last, self._first_tokens[side][block] - self._first_tokens[side][start])

        return {block: (self._blocks[block], (section(0, block), section(1, block))) for block in range(start, stop)}


class AlignableText:
    """A text as engines see it: without its stop words, and empty where one side then is."""

    def __init__(self, sides: Tokenized, stop_words: Collection[str]) -> None:
        self._sides = sides
        texts = alignable(sides, stop_words)
        source, target = (text for text, _ in texts)
        self.words = source.words, target.words
        self.ids = Block(source.ids, target.ids)
        self._positions = [
            _original_positions(text.ids, places, side.ids)
            for (text, places), side in zip(texts, sides, strict=True)
            if places is not None
        ]

    def blocks(self, small: bool) -> list[Block]:
        return cut_blocks(*self.ids, _SMALL_BLOCK_TOKENS) if small else cut_blocks(*self.ids)

    def with_vectors(
        self, blocks: Sequence[Block], embedder: Embedder | None
    ) -> Sequence[tuple[Block, EmbeddedPairs | None]]:
        if embedder is None:
            return [(block, None) for block in blocks]
        return EmbeddedBlocks(blocks, self._sides, embedder, self._positions)

    def in_all_tokens(self, cells: Ragged) -> Ragged:
        """Change each pair's positions, in place, to those that count the stop words too."""
        for side, original in enumerate(self._positions):
            cells.values[:, side] = original.values[original.offsets[cells.rows] + cells.values[:, side]]
        return cells


class BlockAligner(Aligner):
    """It sees blocks of word numbers, with no stop words and no pair that has just one side empty."""

    needs_small_blocks = False

    @abstractmethod
    def linker(self, words: Vocabularies) -> Linker:
        """Return the function for blocks whose numbers are positions in `words`. Threads share it."""

    def link(
        self, sides: Tokenized, stop_words: Collection[str], threshold: float, embedder: Embedder | None
    ) -> tuple[Ragged, Floats]:
        text = AlignableText(sides, stop_words)
        linker = self.linker(text.words)

        def link_block(embedded: tuple[Block, EmbeddedPairs | None]) -> tuple[Ragged, Floats]:
            block, vectors = embedded
            cells, scores = linker(block, vectors) if vectors else linker(block)
            scores = rounded(scores)
            kept = np.flatnonzero(scores >= threshold)
            return positions_by_pair(block, cells.take(kept)), scores.take(kept)

        blocks = text.blocks(small=self.needs_small_blocks or embedder is not None)
        # This thread gets the next vectors while the others link.
        results = parallel_map(link_block, text.with_vectors(blocks, embedder))
        cells_by_block, scores_by_block = zip(*track(results, "Aligning words", len(blocks)), strict=True)
        return text.in_all_tokens(Ragged.join(cells_by_block)), np.concatenate(scores_by_block)


class BlockEngine(BlockAligner, WordEngine):
    """An engine that needs only `threshold`, `fit` and `linker`."""
