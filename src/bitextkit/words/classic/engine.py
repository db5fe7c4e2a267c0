"""A classic model in both directions: training it, storing it and aligning with it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from bitextkit.core.arrays import Array, Floats, Ints
from bitextkit.core.pair_index import PairIndex
from bitextkit.core.progress import track
from bitextkit.formats.io.npz import pack_strings, unpack_strings
from bitextkit.text.vocabulary import look_up, positions
from bitextkit.words.blocks import SIDES, Block, Cells
from bitextkit.words.classic.em import Counts, Model, Training
from bitextkit.words.classic.grid import Grid
from bitextkit.words.classic.ibm12 import DISTANCES
from bitextkit.words.classic.pair_table import grids
from bitextkit.words.counts import WordPairs
from bitextkit.words.methods import Classic
from bitextkit.words.symmetrize import symmetrize
from bitextkit.words.training_corpus import Corpus

_DICTIONARY_COUNT = 20.0
_RAREST_KEPT = 1e-3
_UNSEEN_COPY = 0.5  # The translation probability of a word that is new and stands on both sides.


class ClassicEngine:
    threshold = 0.0

    def __init__(
        self, method: Classic, words: tuple[Sequence[str], Sequence[str]], pairs: WordPairs, counts: Sequence[Counts]
    ) -> None:
        self._method, self.words, self._pairs, self._counts = method, words, pairs, counts
        self._ids = list(map(positions, words))
        self._index = PairIndex()
        self._index.add(pairs.source, pairs.target)
        stage = method.stages[-1]
        self._models = [Model(stage, counts[side], pairs[1 - side], len(words[1 - side])) for side in (0, 1)]

    @classmethod
    def train(
        cls,
        method: Classic,
        corpus: Corpus,
        listed: WordPairs,
        earlier: ClassicEngine | None = None,
    ) -> ClassicEngine:
        """The corpus's words must start with those of `earlier`."""
        lists = [listed._replace(counts=np.outer(np.minimum(listed.counts, 1), [_DICTIONARY_COUNT] * 2))]
        prior = WordPairs(*map(np.concatenate, zip(*lists, *([earlier._pairs] if earlier else []), strict=True)))
        training = Training(corpus, prior, earlier._counts if earlier else ())
        for stage in track([stage for stage in method.stages for _ in range(method.iterations)], "Learning words"):
            training.step(stage)
        learnt, (source, target) = training.counts, training.table
        kept = np.flatnonzero(np.maximum(learnt[0].pairs, learnt[1].pairs) >= _RAREST_KEPT)
        counts = [Counts(side.pairs[kept], side.nulls, side.stages) for side in learnt]
        pairs = WordPairs(source[kept], target[kept], np.stack([side.pairs for side in counts], axis=1))
        return cls(method, corpus.words, pairs, counts)

    def link_counts(self) -> tuple[WordPairs, list[Floats]]:
        """Return how often word pairs were linked, and how often each side's words occurred."""
        frequencies = [
            np.bincount(self._pairs[n], side.pairs, len(side.nulls)) + side.nulls for n, side in enumerate(self._counts)
        ]
        return self._pairs._replace(counts=self._pairs.counts.min(axis=1)), frequencies

    def stored(self) -> dict[str, Array]:
        arrays = self._pairs.stored("pairs")
        for side, words, counts in zip(SIDES, self.words, self._counts, strict=True):
            arrays |= {f"{side}_words": pack_strings(words), f"{side}_nulls": counts.nulls}
            for stage, statistics in counts.stages.items():
                arrays |= {f"{side}.{stage}.{name}": values for name, values in statistics.items()}
        return arrays

    @classmethod
    def restore(cls, method: Classic, arrays: Mapping[str, Array]) -> ClassicEngine:
        words = unpack_strings(arrays["source_words"]), unpack_strings(arrays["target_words"])
        pairs, counts = WordPairs.restore(arrays, "pairs", len(words[0]), len(words[1])), []
        for number, side in enumerate(SIDES):
            stages: dict[str, dict[str, Floats]] = {stage: {} for stage in method.stages}
            for key in (key for key in arrays if key.startswith(f"{side}.")):
                _, stage, name = key.split(".")
                stages[stage][name] = arrays[key].reshape(
                    DISTANCES.shape if name in ("links", "exposures") else arrays[key].shape
                )
            nulls = arrays[f"{side}_nulls"].reshape(len(words[number]))
            counts.append(Counts(pairs.counts[:, number], nulls, dict(stages)))
        return cls(method, words, pairs, counts)

    def _link(self, known: list[Ints], copies: Ints, block: Block) -> tuple[Cells, Floats]:
        source_words, target_words = Grid.of(*block).words()
        slots = self._index.find(known[0].take(source_words), known[1].take(target_words))
        slots[(slots < 0) & (copies.take(source_words) == target_words)] = -2
        numbered = Block(block.source.mapped(known[0]), block.target.mapped(known[1]))
        found = []
        for side, model in enumerate(self._models):
            ((grid, places),) = grids([numbered], [slots], side)
            translations = np.where(
                places == -2, np.float32(_UNSEEN_COPY), model.translations.take(places, mode="wrap")
            )
            posteriors, nulls, _, _ = model.positions.expect(grid, translations, model.nulls.take(grid.emitted.values))
            best = grid.best(posteriors, nulls)
            emitted = np.flatnonzero(best >= 0)
            tokens = emitted.astype(np.uint16), (grid.first_given + best)[emitted].astype(np.uint16)
            found.append((Cells(*(tokens[::-1] if side else tokens)), posteriors, grid.rows[:-1] - grid.first_given))
        how = self._method.symmetrize
        cells = symmetrize(block, found[1][0], found[0][0], how)
        reverse, forward = (
            posteriors[starts[cells[side]] + cells[1 - side]] for side, (_, posteriors, starts) in enumerate(found)
        )
        return cells, {"forward": forward, "reverse": reverse}.get(how, (forward + reverse) / 2)

    def linker(self, words: tuple[Sequence[str], Sequence[str]]) -> Callable[[Block], tuple[Cells, Floats]]:
        """Return a function that gives the links of a block over `words`, with their posteriors."""
        copies = look_up(words[0], positions(words[1]))
        return partial(self._link, list(map(look_up, words, self._ids)), copies)
