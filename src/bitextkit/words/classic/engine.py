"""A classic model in both directions: training it, storing it and aligning with it.

Each direction links a token to its partner of highest posterior, and the two sets of links are then symmetrised.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from bitextkit.core.arrays import Array, Floats, Ints
from bitextkit.core.pair_index import PairIndex
from bitextkit.core.progress import track
from bitextkit.formats.io.npz import pack_strings, unpack_strings
from bitextkit.text.vocabulary import look_up, positions
from bitextkit.words.blocks import SIDES, Block, Cells
from bitextkit.words.classic.em import DirectionCounts, Parameters, Training
from bitextkit.words.classic.grid import Grid
from bitextkit.words.classic.ibm12 import DISTANCES
from bitextkit.words.classic.pair_table import grid_of
from bitextkit.words.classic.symmetrize import symmetrize
from bitextkit.words.counts import WordPairs
from bitextkit.words.linking import BlockEngine, Linker
from bitextkit.words.methods import Classic
from bitextkit.words.protocol import CountingEngine, TrainingData, Vocabularies

_DICTIONARY_COUNT = 20.0
_RAREST_KEPT = 1e-3
_COPY_SLOT = -2  # Stands for a word that is new and stands on both sides; -1 is any other unknown pair.
_COPY_PROBABILITY = np.float32(0.5)


class _Decoded(NamedTuple):
    """One direction's result for a block."""

    links: Cells
    posteriors: Floats
    row_origins: Ints
    """For each emitted token, the place in `posteriors` that the block's first given token would have."""

    def posteriors_of(self, emitted: Ints, given: Ints) -> Floats:
        return self.posteriors[self.row_origins[emitted] + given]


class ClassicEngine(BlockEngine, CountingEngine):
    threshold = 0.0

    def __init__(
        self, method: Classic, words: Vocabularies, pairs: WordPairs, counts: Sequence[DirectionCounts]
    ) -> None:
        """`pairs` has a column of counts for each direction. Direction 0 emits the source."""
        self._method = method
        self.words = words
        self._pairs = pairs
        self._counts = counts
        self._ids = list(map(positions, words))
        self._index = PairIndex()
        self._index.add(pairs.source, pairs.target)
        stage = method.stages[-1]
        self._parameters = [Parameters(stage, counts[side], pairs[1 - side], len(words[1 - side])) for side in (0, 1)]

    @classmethod
    def fit(cls, method: Classic, data: TrainingData, earlier: Self | None = None) -> Self:
        corpus, dictionary_pairs = data.numbered(earlier.words if earlier else ((), ()))
        dictionary_counts = np.outer(np.minimum(dictionary_pairs.counts, 1), [_DICTIONARY_COUNT] * 2)
        prior = dictionary_pairs._replace(counts=dictionary_counts)
        if earlier:
            prior = WordPairs(*map(np.concatenate, zip(prior, earlier._pairs, strict=True)))
        training = Training(corpus, prior, earlier._counts if earlier else ())
        for stage in track([stage for stage in method.stages for _ in range(method.iterations)], "Learning words"):
            training.step(stage)
        source, target = training.table
        kept = np.flatnonzero(np.maximum(*(side.pairs for side in training.counts)) >= _RAREST_KEPT)
        counts = [DirectionCounts(side.pairs[kept], side.nulls, side.stages) for side in training.counts]
        pairs = WordPairs(source[kept], target[kept], np.stack([side.pairs for side in counts], axis=1))
        return cls(method, corpus.words, pairs, counts)

    def frequencies(self) -> list[Floats]:
        return [
            np.bincount(self._pairs[side], counts.pairs, len(counts.nulls)) + counts.nulls
            for side, counts in enumerate(self._counts)
        ]

    def link_counts(self) -> tuple[WordPairs, list[Floats]]:
        return self._pairs._replace(counts=self._pairs.counts.min(axis=1)), self.frequencies()

    def turned_round(self) -> Self:
        pairs = self._pairs.turned_round()._replace(counts=self._pairs.counts[:, ::-1].copy())
        return type(self)(self._method, self.words[::-1], pairs, self._counts[::-1])

    def stored(self) -> dict[str, Array]:
        arrays = self._pairs.stored("pairs")
        if self._counts[0].tempered:
            arrays["tempered"] = np.ones(1, np.uint8)
        for side, words, counts in zip(SIDES, self.words, self._counts, strict=True):
            arrays |= {f"{side}_words": pack_strings(words), f"{side}_nulls": counts.nulls}
            for stage, statistics in counts.stages.items():
                arrays |= {f"{side}.{stage}.{name}": values for name, values in statistics.items()}
        return arrays

    @classmethod
    def restore(cls, method: Classic, arrays: Mapping[str, Array]) -> Self:
        """The reshaping refuses arrays of a wrong size, which kernels would read past."""
        words = unpack_strings(arrays["source_words"]), unpack_strings(arrays["target_words"])
        pairs = WordPairs.restore(arrays, "pairs", len(words[0]), len(words[1]))
        counts = []
        for side, side_name in enumerate(SIDES):
            stages: dict[str, dict[str, Floats]] = {stage: {} for stage in method.stages}
            for key, values in arrays.items():
                if key.startswith(f"{side_name}."):
                    _, stage, name = key.split(".")
                    stages[stage][name] = values.reshape(DISTANCES.shape) if name in ("links", "exposures") else values
            nulls = arrays[f"{side_name}_nulls"].reshape(len(words[side]))
            counts.append(DirectionCounts(pairs.counts[:, side], nulls, dict(stages), "tempered" in arrays))
        return cls(method, words, pairs, counts)

    def _decode(self, block: Block, slots: Ints, emitted_side: int) -> _Decoded:
        parameters = self._parameters[emitted_side]
        grid, slots = grid_of(block, slots, emitted_side)
        translations = np.where(
            slots == _COPY_SLOT, _COPY_PROBABILITY, parameters.translations.take(slots, mode="wrap")
        )
        expected = parameters.positions.expect(grid, translations, parameters.nulls.take(grid.emitted.values))
        best = grid.best(expected.cells, expected.nulls)
        linked = np.flatnonzero(best >= 0)
        emitted = linked.astype(np.uint16)
        given = (grid.first_given + best)[linked].astype(np.uint16)
        links = Cells(given, emitted) if emitted_side else Cells(emitted, given)
        return _Decoded(links, expected.cells, grid.rows[:-1] - grid.first_given)

    def _link_block(self, ids: list[Ints], copies: Ints, block: Block) -> tuple[Cells, Floats]:
        """`ids` has the model's numbers of the block's words, and `copies` each source word's number as a target."""
        source_words, target_words = Grid.of(*block).words()
        slots = self._index.find(ids[0].take(source_words), ids[1].take(target_words))
        slots[(slots < 0) & (copies.take(source_words) == target_words)] = _COPY_SLOT
        numbered = Block(block.source.mapped(ids[0]), block.target.mapped(ids[1]))
        reverse, forward = (self._decode(numbered, slots, emitted_side) for emitted_side in (0, 1))
        how = self._method.symmetrize
        cells = symmetrize(block, forward.links, reverse.links, how)
        scores = {
            "forward": forward.posteriors_of(cells.target, cells.source),
            "reverse": reverse.posteriors_of(cells.source, cells.target),
        }
        return cells, scores.get(how, (scores["forward"] + scores["reverse"]) / 2)

    def linker(self, words: Vocabularies) -> Linker:
        copies = look_up(words[0], positions(words[1]))
        return partial(self._link_block, list(map(look_up, words, self._ids)), copies)
