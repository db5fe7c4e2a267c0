"""Running a trained engine over a tokenised bitext, block by block."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain, starmap
from typing import TypeVar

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

Result = TypeVar("Result")

_SCORE_DECIMALS = 4
_GUIDED_BLOCK_TOKENS = 6_000  # Every cell of such a block has a row of values.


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


def _embedded_runs(
    blocks: Sequence[Block], sides: Tokenized, embedder: Embedder, positions: Sequence[Ragged]
) -> Iterator[list[tuple[Block, EmbeddedPairs]]]:
    """Yield the blocks with their vectors, as many at a time as the encoder takes."""
    first_pairs = offsets_of([len(block.source) for block in blocks])
    first_tokens = [offsets_of([len(block[side].values) for block in blocks]) for side in (0, 1)]

    def embed(start: int, stop: int) -> list[tuple[Block, EmbeddedPairs]]:
        pairs = np.arange(first_pairs[start], first_pairs[stop])
        texts = list(embedder.embed(sides, pairs))
        for side, aligned in enumerate(positions):
            kept = aligned.take(pairs)
            texts[side] = texts[side].among(kept.values + offsets_of(sides[side].ids.lengths[pairs])[kept.rows])

        def section(side: int, block: int) -> EmbeddedText:
            first, last = first_pairs[block : block + 2] - first_pairs[start]
            return texts[side].section(first, last, first_tokens[side][block] - first_tokens[side][start])

        return [(blocks[block], (section(0, block), section(1, block))) for block in range(start, stop)]

    return starmap(embed, batches(np.diff(first_tokens[0] + first_tokens[1]), embedder.tokens_at_once))


def embedded_blocks(
    blocks: Sequence[Block], sides: Tokenized, embedder: Embedder, positions: Sequence[Ragged] = ()
) -> Iterator[tuple[Block, EmbeddedPairs]]:
    """Yield each block with its vectors. If tokens were left out, `positions` holds those of the others."""
    return chain.from_iterable(_embedded_runs(blocks, sides, embedder, positions))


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

    def blocks(self, embedder: Embedder | None) -> list[Block]:
        return cut_blocks(*self.ids, _GUIDED_BLOCK_TOKENS) if embedder else cut_blocks(*self.ids)

    def with_vectors(
        self, blocks: Sequence[Block], embedder: Embedder | None
    ) -> Iterator[tuple[Block, EmbeddedPairs | None]]:
        if embedder is None:
            return ((block, None) for block in blocks)
        return embedded_blocks(blocks, self._sides, embedder, self._positions)

    def map_blocks(
        self, function: Callable[[Block, EmbeddedPairs | None], Result], embedder: Embedder | None
    ) -> Iterator[Result]:
        """Yield the result for each block and its vectors, working on all threads. So does the encoder, in between."""
        blocks = self.blocks(embedder)
        if embedder is None:
            results = parallel_map(lambda block: function(block, None), blocks)
        else:
            runs = _embedded_runs(blocks, self._sides, embedder, self._positions)
            results = chain.from_iterable(parallel_map(lambda embedded: function(*embedded), run) for run in runs)
        return iter(track(results, "Aligning words", len(blocks)))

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

        def link_block(block: Block, vectors: EmbeddedPairs | None) -> tuple[Ragged, Floats]:
            cells, scores = linker(block, vectors) if vectors else linker(block)
            scores = rounded(scores)
            kept = np.flatnonzero(scores >= threshold)
            return positions_by_pair(block, cells.take(kept)), scores.take(kept)

        cells_by_block, scores_by_block = zip(*text.map_blocks(link_block, embedder), strict=True)
        return text.in_all_tokens(Ragged.join(cells_by_block)), np.concatenate(scores_by_block)


class BlockEngine(BlockAligner, WordEngine):
    """An engine that needs only `threshold`, `fit` and `linker`."""
