"""The default word engine, `auto`: its stored state, and aligning with it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from bitextkit.core.arrays import Array, Floats, Ints
from bitextkit.core.mlp import probabilities_of
from bitextkit.formats.io.npz import pack_strings, unpack_strings
from bitextkit.sharding.map import map_shards
from bitextkit.sharding.spill import Lazy
from bitextkit.words.auto import features
from bitextkit.words.auto.agreement import Direction, believe
from bitextkit.words.auto.backoff import Forms, Language
from bitextkit.words.auto.candidates import Associations
from bitextkit.words.auto.count_table import ReadyTable, Table, stem_pairs
from bitextkit.words.auto.distillation import distilled_pairs
from bitextkit.words.auto.em import Counts, train
from bitextkit.words.auto.emissions import WordCounts, emissions
from bitextkit.words.auto.encoder_features import Guidance
from bitextkit.words.auto.training_hashes import pair_hashes, recognized, word_hashes
from bitextkit.words.blocks import MAX_TOKENS, SIDES, Block, Cells
from bitextkit.words.counts import WordPairs
from bitextkit.words.embedding import EmbeddedPairs, Embedder
from bitextkit.words.hmm import Jumps, no_jump_counts
from bitextkit.words.linking import BlockEngine
from bitextkit.words.methods import Auto
from bitextkit.words.protocol import CountingEngine, TrainingData
from bitextkit.words.training_corpus import Corpus

WEIGHTS_FILE = Path(__file__).with_name("link_classifier.npz")
GUIDED_WEIGHTS_FILE = WEIGHTS_FILE.with_name("guided_link_classifier.npz")
"""For cells that also have an encoder's features."""

_LARGE_CORPUS_TOKENS = 500_000
_LEAST_GUESS = 0.012
_USUAL_TOKENS = 300


class _Words(NamedTuple):
    """What the engine knows of each word in a list."""

    forms: Forms
    counts: WordCounts
    direction: Direction
    features: Floats
    hashes: Ints


def _hash_pairs(of_words: Sequence[Ints], shard: Lazy[Block]) -> Ints:
    return pair_hashes(shard(), of_words)


class AutoEngine(BlockEngine, CountingEngine):
    threshold = 0.4

    def __init__(self, counts: Counts, trained_pairs: Ints) -> None:
        """`trained_pairs` holds the sorted hashes of the sentence pairs that `counts` came from."""
        self._counts, self._trained_pairs = counts, trained_pairs
        source, target = counts.source, counts.target
        self._table = Table(source, target, counts.linked, counts.listed)
        self._ready_table = ReadyTable(self._table, (source.forms, target.forms), counts.linked)
        stems = stem_pairs(source, target, counts.linked, counts.listed)
        self._associations = Associations(len(source.search_frequencies), stems)
        self._jumps = [Jumps.from_counts(side, _USUAL_TOKENS) for side in counts.jumps]
        self._languages = source, target
        self.words = source.words, target.words
        self._own_words = [self._study(side, known.words, known.forms) for side, known in enumerate(self._languages)]

    @cached_property
    def _far_jumps(self) -> list[Jumps]:
        """These take longer to make than a small corpus takes to align."""
        return [Jumps.from_counts(side, MAX_TOKENS) for side in self._counts.jumps]

    @classmethod
    def fit(cls, method: Auto, data: TrainingData, earlier: Self | None = None) -> Self:
        corpus, dictionary_pairs = data.numbered(earlier.words if earlier else ((), ()))
        engine = cls.train(corpus, dictionary_pairs, earlier)
        if data.encoder is None or data.encoder_sample is None:
            return engine
        embedder = Embedder((data.encoder, data.encoder))
        distilled = distilled_pairs(engine, data.corpora[0], embedder, data.encoder_sample, data.stop_words)
        return cls.train(corpus, dictionary_pairs, taught=distilled)

    @classmethod
    def train(
        cls,
        corpus: Corpus,
        listed: WordPairs,
        earlier: AutoEngine | None = None,
        taught: WordPairs | None = None,
    ) -> Self:
        """The corpus's words must start with those of `earlier`. `taught` links count as if more text held them."""
        frequencies = [own.copy() for own in corpus.frequencies]
        if taught:
            frequencies = [own + np.bincount(taught[n], taught.counts, len(own)) for n, own in enumerate(frequencies)]
        if earlier:
            for new, old in zip(frequencies, (earlier._counts.source, earlier._counts.target), strict=True):
                new[: len(old.words)] += old.frequencies
        start = Counts.none(*map(Language, corpus.words, frequencies))
        start.listed = listed
        if earlier:
            earlier._hand_on(start)
        if taught:
            start.linked = WordPairs.merged(start.linked, taught)
        counts = train(corpus, start, large=corpus.frequencies[0].sum() > _LARGE_CORPUS_TOKENS)[0]
        found = map_shards(
            partial(_hash_pairs, list(map(word_hashes, corpus.words))), corpus.shards, "Noting the pairs"
        )
        hashes = np.concatenate([*(own() for own in found), *([earlier._trained_pairs] if earlier else [])])
        hashes.sort()
        return cls(counts, hashes)

    def _hand_on(self, start: Counts) -> None:
        old = self._counts
        start.linked, start.listed = old.linked, WordPairs.merged(old.listed, start.listed)
        for side, (before, now) in enumerate([(old.source, start.source), (old.target, start.target)]):
            for name, counts in zip(before.classes, old.jumps[side], strict=True):
                start.jumps[side][now.classes.index(name) if name in now.classes else 0] += counts

    def frequencies(self) -> list[Floats]:
        return [self._counts.source.frequencies, self._counts.target.frequencies]

    def link_counts(self) -> tuple[WordPairs, list[Floats]]:
        return self._counts.linked, self.frequencies()

    def turned_round(self) -> Self:
        counts = self._counts
        turned = Counts(
            counts.target, counts.source, counts.linked.turned_round(), counts.listed.turned_round(), counts.jumps[::-1]
        )
        return type(self)(turned, self._trained_pairs)

    def stored(self) -> dict[str, Array]:
        counts = self._counts
        arrays = {
            "trained_pairs": self._trained_pairs,
            **counts.linked.stored("linked"),
            **counts.listed.stored("listed"),
        }
        for side, language, jumps in zip(SIDES, (counts.source, counts.target), counts.jumps, strict=True):
            arrays[f"{side}_words"], arrays[f"{side}_classes"] = (
                pack_strings(language.words),
                pack_strings(language.classes),
            )
            arrays[f"{side}_frequencies"], arrays[f"{side}_jumps"] = language.frequencies, jumps
        return arrays

    @classmethod
    def restore(cls, method: Auto, arrays: Mapping[str, Array]) -> Self:
        source, target = (
            Language(
                unpack_strings(arrays[f"{side}_words"]),
                arrays[f"{side}_frequencies"],
                unpack_strings(arrays[f"{side}_classes"]),
            )
            for side in SIDES
        )
        linked, listed = (
            WordPairs.restore(arrays, name, len(source.words), len(target.words)) for name in ("linked", "listed")
        )
        jumps = (
            arrays["source_jumps"].reshape(no_jump_counts(len(source.classes)).shape),
            arrays["target_jumps"].reshape(no_jump_counts(len(target.classes)).shape),
        )
        return cls(Counts(source, target, linked, listed, jumps), arrays["trained_pairs"].astype(np.uint64).ravel())

    def _study(self, side: int, words: Sequence[str], forms: Forms) -> _Words:
        counts = self._table.word_counts(side, forms)
        direction = Direction(forms.classes.copy(), counts.nulls, self._jumps[side])
        return _Words(forms, counts, direction, features.word_features(words, forms, counts), word_hashes(words))

    def _know(self, side: int, words: Sequence[str]) -> tuple[_Words, Ints]:
        """Return what is known of some words, and each one's row in it. Only new words need studying."""
        rows = self._languages[side].positions(words)
        if rows.min(initial=0) >= 0:
            return self._own_words[side], rows
        return self._study(side, words, self._languages[side].describe(words)), np.arange(len(words), dtype=np.int32)

    def _describe(
        self, known: Sequence[tuple[_Words, Ints]], block: Block, guidance: Guidance | None = None
    ) -> tuple[Cells, Iterator[Floats]]:
        (source, source_rows), (target, target_rows) = known
        block, forms = (
            Block(block.source.mapped(source_rows), block.target.mapped(target_rows)),
            (source.forms, target.forms),
        )
        cells, guesses = self._associations.candidates(block, forms, _LEAST_GUESS)
        if guidance:
            cells, guesses = guidance.widen(cells, guesses)
        words = cells.words(block)
        pairs = self._ready_table.look_up(forms, *words)
        # A training pair is in the counts, and leaves one link out so that it cannot confirm itself.
        trained = recognized(block, (source.hashes, target.hashes), self._trained_pairs)
        own = np.minimum(pairs.counts[:, -1], trained.take(cells.source))
        ratios = emissions(words, np.arange(len(own), dtype=np.int32), own, pairs, (source.counts, target.counts))
        aided = ratios * guidance.prior(cells) if guidance else ratios
        directions = source.direction, target.direction
        if max(side.lengths.max(initial=0) for side in block) > _USUAL_TOKENS:
            directions = (
                directions[0]._replace(jumps=self._far_jumps[0]),
                directions[1]._replace(jumps=self._far_jumps[1]),
            )
        beliefs = believe(block, cells, aided, directions, count_jumps=False)
        favoured = guidance.favoured(cells) if guidance else np.zeros(len(own), bool)
        evidence = features.Evidence(ratios, pairs.likeness, pairs.counts[:, -1] - own, guesses, favoured)
        return features.describe(block, cells, beliefs, evidence, (source.features, target.features))

    def describer(self, words: tuple[Sequence[str], Sequence[str]]) -> Callable[..., tuple[Cells, Iterator[Floats]]]:
        """Return a function that gives the possible links of a block over `words`, with their features.

        Given the block's vectors too, it judges the block unaided first, and then again with their guidance.
        """
        known = [self._know(side, words[side]) for side in (0, 1)]

        def describe(block: Block, vectors: EmbeddedPairs | None = None) -> tuple[Cells, Iterator[Floats]]:
            cells, described = self._describe(known, block)
            if vectors is None:
                return cells, described
            guidance = Guidance(block, vectors, cells, probabilities_of(described, WEIGHTS_FILE))
            cells, described = self._describe(known, block, guidance)
            return cells, iter(
                [
                    np.hstack(
                        [
                            np.vstack([np.empty((0, features.FEATURES), np.float32), *described]),
                            guidance.features(cells),
                        ]
                    )
                ]
            )

        return describe

    def linker(self, words: tuple[Sequence[str], Sequence[str]]) -> Callable[..., tuple[Cells, Floats]]:
        """Like `describer`, but its function gives the links' probabilities."""
        describe = self.describer(words)

        def link(block: Block, vectors: EmbeddedPairs | None = None) -> tuple[Cells, Floats]:
            cells, described = describe(block, vectors)
            return cells, probabilities_of(described, WEIGHTS_FILE if vectors is None else GUIDED_WEIGHTS_FILE)

        return link
