"""Running a trained engine over a tokenised bitext, block by block."""

from collections.abc import Callable, Collection, Iterator, Sequence

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged
from bitextkit.core.progress import track
from bitextkit.core.threads import parallel_map
from bitextkit.results.links import Links
from bitextkit.words.anymalign.engine import SampledEngine
from bitextkit.words.auto.engine import AutoEngine, Vectors
from bitextkit.words.blocks import Block, Cells, cut_blocks, positions_by_pair
from bitextkit.words.classic.engine import ClassicEngine
from bitextkit.words.embedding import TOKENS_AT_ONCE, Embedder
from bitextkit.words.simalign.engine import SimAligner
from bitextkit.words.tokenized_corpus import Tokenized, alignable

Engine = AutoEngine | ClassicEngine | SimAligner | SampledEngine

_SCORE_DECIMALS = 4


def _rounded(scores: Floats) -> Floats:
    return scores.astype(np.float64).round(_SCORE_DECIMALS)


def _kept(block: Block, cells: Cells, scores: Floats, least: float) -> tuple[Ragged, Floats]:
    kept = np.flatnonzero((scores := _rounded(scores)) >= least)
    return positions_by_pair(block, cells.take(kept)), scores.take(kept)


def _original_positions(text: Ragged, places: Ints, original: Ragged) -> Ragged:
    """Return the position of each token that is aligned, among all the tokens of its sentence."""
    return Ragged(places - original.offsets[text.rows], text.offsets)


def embedded_blocks(
    blocks: Sequence[Block], sides: Tokenized, embedder: Embedder, stop_words: Collection[str] = (),
    positions: Sequence[Ragged] = (),
) -> Iterator[tuple[Block, Vectors]]:  # fmt: skip
    """Yield each block with its vectors. If tokens were left out, `positions` holds those of the others."""
    pairs = range(0)
    for block in blocks:
        pairs = range(pairs.stop, pairs.stop + len(block.source))
        vectors = embedder.embed(sides, pairs, stop_words)
        if positions:
            vectors = [
                (source._replace(tokens=positions[0][pair].searchsorted(source.tokens)),
                 target._replace(tokens=positions[1][pair].searchsorted(target.tokens)))
                for pair, (source, target) in zip(pairs, vectors, strict=True)
            ]  # fmt: skip
        yield block, vectors


def link_words(
    engine: Engine, sides: Tokenized, stop_words: Collection[str], least: float, embedder: Embedder | None
) -> Links:
    """Return the links that score at least `least`. An `embedder` guides the default engine."""
    if isinstance(engine, SimAligner):
        cells, scores = engine.link(sides, stop_words)
        kept = (scores := _rounded(scores)) >= least
        return Links(*sides, cells.where(kept), scores[kept])
    (source, _), (target, _) = texts = alignable(sides, stop_words)
    positions = [
        _original_positions(text.ids, places, side.ids)
        for (text, places), side in zip(texts, sides, strict=True)
        if places is not None
    ]
    link: Callable[..., tuple[Cells, Floats]] = engine.linker((source.words, target.words))
    if embedder:  # The encoder uses all threads on one block.
        blocks = cut_blocks(source.ids, target.ids, TOKENS_AT_ONCE)
        embedded = embedded_blocks(blocks, sides, embedder, stop_words, positions)
        found: Iterator[tuple[Ragged, Floats]] = (
            _kept(block, *link(block, vectors), least) for block, vectors in embedded
        )
    else:
        blocks = cut_blocks(source.ids, target.ids)
        found = parallel_map(lambda block: _kept(block, *link(block), least), blocks)
    parts, all_scores = zip(*track(found, "Aligning words", len(blocks)), strict=True)
    cells = Ragged.join(parts)
    for column, own in enumerate(positions):
        cells.values[:, column] = own.values[own.offsets[cells.rows] + cells.values[:, column]]
    return Links(*sides, cells, np.concatenate(all_scores))
