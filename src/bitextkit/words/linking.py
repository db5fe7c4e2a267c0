"""Running a trained engine over a tokenised bitext, block by block."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import starmap

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged
from bitextkit.core.progress import track
from bitextkit.core.threads import parallel_map
from bitextkit.results.links import Links
from bitextkit.words.blocks import Block, Cells, cut_blocks, positions_by_pair
from bitextkit.words.embedding import TOKENS_AT_ONCE, EmbeddedPairs, Embedder
from bitextkit.words.protocol import Aligner, Vocabularies, WordEngine
from bitextkit.words.tokenized_corpus import Tokenized, alignable, without_long_pairs

Linker = Callable[..., tuple[Cells, Floats]]
"""Gives a block's possible links and their scores. For a model with an encoder, it gets the block's vectors too."""

_SCORE_DECIMALS = 4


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


def embedded_blocks(
    blocks: Sequence[Block], sides: Tokenized, embedder: Embedder, stop_words: Collection[str] = (),
    positions: Sequence[Ragged] = (),
) -> Iterator[tuple[Block, EmbeddedPairs]]:  # fmt: skip
    """Yield each block with its vectors. If tokens were left out, `positions` holds those of the others."""
    pairs = range(0)
    for block in blocks:
        pairs = range(pairs.stop, pairs.stop + len(block.source))
        vectors = embedder.embed(sides, pairs, stop_words)
        if positions:
            vectors = [
                (source.among(positions[0][pair]), target.among(positions[1][pair]))
                for pair, (source, target) in zip(pairs, vectors, strict=True)
            ]
        yield block, vectors


class AlignableText:
    """A text as engines see it: without its stop words, and empty where one side then is."""

    def __init__(self, sides: Tokenized, stop_words: Collection[str]) -> None:
        self._sides = sides
        self._stop_words = stop_words
        texts = alignable(sides, stop_words)
        source, target = (text for text, _ in texts)
        self.words = source.words, target.words
        self.ids = Block(source.ids, target.ids)
        self._positions = [
            _original_positions(text.ids, places, side.ids)
            for (text, places), side in zip(texts, sides, strict=True)
            if places is not None
        ]

    def blocks(self, embedder: Embedder | None) -> list[Block]:
        return cut_blocks(*self.ids, TOKENS_AT_ONCE) if embedder else cut_blocks(*self.ids)

    def with_vectors(
        self, blocks: Sequence[Block], embedder: Embedder | None
    ) -> Iterator[tuple[Block, EmbeddedPairs | None]]:
        if embedder is None:
            return ((block, None) for block in blocks)
        return embedded_blocks(blocks, self._sides, embedder, self._stop_words, self._positions)

    def in_all_tokens(self, cells: Ragged) -> Ragged:
        """Change each pair's positions, in place, to those that count the stop words too."""
        for side, original in enumerate(self._positions):
            cells.values[:, side] = original.values[original.offsets[cells.rows] + cells.values[:, side]]
        return cells


class BlockAligner(Aligner):
    """It sees blocks of word numbers, with no stop words and no pair that has just one side empty."""

    @abstractmethod
    def linker(self, words: Vocabularies) -> Linker:
        """Return the function for blocks whose numbers are positions in `words`. Threads share it."""

    def link(
        self, sides: Tokenized, stop_words: Collection[str], threshold: float, embedder: Embedder | None
    ) -> tuple[Ragged, Floats]:
        text = AlignableText(sides, stop_words)
        linker = self.linker(text.words)

        def link_block(block: Block, *vectors: EmbeddedPairs | None) -> tuple[Ragged, Floats]:
            cells, scores = linker(block, *vectors)
            scores = rounded(scores)
            kept = np.flatnonzero(scores >= threshold)
            return positions_by_pair(block, cells.take(kept)), scores.take(kept)

        blocks = text.blocks(embedder)
        results: Iterator[tuple[Ragged, Floats]]
        if embedder:  # The encoder uses all threads on one block.
            results = starmap(link_block, text.with_vectors(blocks, embedder))
        else:
            results = parallel_map(link_block, blocks)
        cells_by_block, scores_by_block = zip(*track(results, "Aligning words", len(blocks)), strict=True)
        return text.in_all_tokens(Ragged.join(cells_by_block)), np.concatenate(scores_by_block)


class BlockEngine(BlockAligner, WordEngine):
    """An engine that needs only `threshold`, `fit` and `linker`."""
