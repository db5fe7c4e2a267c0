"""The first pass of the default word engine, `auto`: its stored state, and aligning with it.

    cells = the candidates of Model 1                                   (candidates.py)
    r(i, j) = the emission ratios, leave-one-out for a training pair    (emissions.py)
    q_source, q_target = the two HMMs' posteriors, by forward-backward  (agreement.py)
    p(link i-j) = MLP(q, r, their surroundings, the two words)          (features.py)

Links are the cells with p >= 0.4. So this is posterior decoding (Liang, Taskar and Klein 2006) with a learnt judge, and
no Viterbi path is sought. ../second_pass/ judges the unsure cells again, and docs/word-model.md has the whole model.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from bitextkit.core.arrays import Array, Floats, Ints
from bitextkit.core.mlp import probabilities_of
from bitextkit.formats.io.npz import pack_strings, unpack_strings
from bitextkit.sharding.map import map_shards, spread
from bitextkit.sharding.spill import Lazy
from bitextkit.words.auto import features
from bitextkit.words.auto.agreement import Direction, e_step
from bitextkit.words.auto.backoff import BackoffIds, Vocabulary
from bitextkit.words.auto.candidates import Associations
from bitextkit.words.auto.count_table import CachedCountTable, CountTable, stem_pairs
from bitextkit.words.auto.em import Counts, learn_counts
from bitextkit.words.auto.emissions import PairCounts, WordCounts, emissions
from bitextkit.words.auto.guidance.distillation import distilled_pairs
from bitextkit.words.auto.guidance.encoder_features import EncoderFeatures
from bitextkit.words.auto.training_hashes import pair_hashes, recognized, word_hashes
from bitextkit.words.blocks import MAX_TOKENS, SIDES, Block, Cells
from bitextkit.words.counts import WordPairs
from bitextkit.words.embedding import EmbeddedPairs, Embedder
from bitextkit.words.hmm import Jumps, no_jump_counts
from bitextkit.words.linking import BlockEngine, Linker
from bitextkit.words.methods import Auto
from bitextkit.words.protocol import CountingEngine, TrainingData, Vocabularies
from bitextkit.words.training_corpus import TrainingCorpus

WEIGHTS_FILE = Path(__file__).with_name("link_classifier.npz")
GUIDED_WEIGHTS_FILE = WEIGHTS_FILE.with_name("guided_link_classifier.npz")
"""For cells that also have an encoder's features."""

_LARGE_CORPUS_TOKENS = 500_000
_LEAST_MODEL1_POSTERIOR = 0.012
_USUAL_TOKENS = 300

DescribedCells = tuple[Cells, Iterable[Floats]]
"""A block's possible links, and their features in parts of cells by features."""


class WordFacts(NamedTuple):
    """What the engine knows of each word in a list."""

    backoff: BackoffIds
    counts: WordCounts
    direction: Direction
    features: Floats
    hashes: Ints


class SideWords(NamedTuple):
    """The words of one side of a text."""

    facts: WordFacts
    rows: Ints
    """Each word's row in the facts."""
    positions: Ints
    """Each word's place in the engine's vocabulary, or -1."""


class WordEvidence(NamedTuple):
    """What the counts say of the two words of each cell."""

    pairs: PairCounts
    held_out: Floats
    ratios: Floats
    """The two rows of `emissions`."""


class FirstLinks(NamedTuple):
    cells: Cells
    probabilities: Floats
    evidence: Floats
    """Cells by the features of `features.CELL_NAMES`."""


def is_large(frequencies: Sequence[Floats]) -> bool:
    """Whether a text with these frequencies of each side's words is past the size at which more effort pays."""
    return bool(frequencies[0].sum() > _LARGE_CORPUS_TOKENS)


def weights_file(vectors: EmbeddedPairs | None) -> Path:
    return WEIGHTS_FILE if vectors is None else GUIDED_WEIGHTS_FILE


def _hash_pairs(of_words: Sequence[Ints], shard: Lazy[Block]) -> Ints:
    return pair_hashes(shard(), of_words)


def _vocabulary(side: tuple[Sequence[str], Floats]) -> Vocabulary:
    return Vocabulary(*side)


def _starting_counts(
    corpus: TrainingCorpus, dictionary_pairs: WordPairs, earlier: Counts | None, distilled: WordPairs | None
) -> Counts:
    """Return the corpus's vocabularies, with all the links that are known before it is aligned."""
    frequencies = [side.copy() for side in corpus.frequencies]
    for side, totals in enumerate(frequencies):
        if distilled:
            totals += np.bincount(distilled[side], distilled.counts, len(totals))
        if earlier:
            totals[: len(earlier.languages[side].words)] += earlier.languages[side].frequencies
    make_sides = spread if len(corpus.shards) > 1 else map
    start = Counts.none(*make_sides(_vocabulary, list(zip(corpus.words, frequencies, strict=True))))
    start.dictionary_pairs = dictionary_pairs
    if earlier:
        start.linked = earlier.linked
        start.dictionary_pairs = WordPairs.merged(earlier.dictionary_pairs, dictionary_pairs)
        for side, language in enumerate(start.languages):
            # The classes are chosen anew. The jumps of one that is gone go to the class of the rest.
            for name, counts in zip(earlier.languages[side].classes, earlier.jumps[side], strict=True):
                start.jumps[side][language.classes.index(name) if name in language.classes else 0] += counts
    if distilled:
        start.linked = WordPairs.merged(start.linked, distilled)
    return start


class AutoEngine(BlockEngine, CountingEngine):
    threshold = 0.4

    def __init__(self, counts: Counts, trained_pairs: Ints) -> None:
        """`trained_pairs` holds the sorted hashes of the sentence pairs that `counts` came from."""
        self.counts = counts
        self.trained_pairs = trained_pairs
        source, target = counts.languages
        self.words = source.words, target.words
        self._table = CountTable(source, target, counts.linked, counts.dictionary_pairs)
        self.cached_table = CachedCountTable(self._table, counts.backoff, counts.linked)
        stems = stem_pairs(source, target, counts.linked, counts.dictionary_pairs)
        self.associations = Associations(len(source.search_frequencies), stems)
        self._jumps = [Jumps.from_counts(side, _USUAL_TOKENS) for side in counts.jumps]
        self._known_facts = [self._facts(side, self.words[side], counts.backoff[side]) for side in (0, 1)]

    @cached_property
    def far_jumps(self) -> list[Jumps]:
        """These take longer to make than a small corpus takes to align."""
        return [Jumps.from_counts(side, MAX_TOKENS) for side in self.counts.jumps]

    @classmethod
    def fit(cls, method: Auto, data: TrainingData, earlier: Self | None = None) -> Self:
        corpus, dictionary_pairs = data.numbered(earlier.words if earlier else ((), ()))
        engine = cls.train(corpus, dictionary_pairs, earlier)
        if data.encoder is None or data.encoder_sample is None:
            return engine
        embedder = Embedder((data.encoder, data.encoder))
        distilled = distilled_pairs(engine, data.corpora[0], embedder, data.encoder_sample, data.stop_words)
        return cls.train(corpus, dictionary_pairs, distilled=distilled)

    @classmethod
    def train(
        cls,
        corpus: TrainingCorpus,
        dictionary_pairs: WordPairs,
        earlier: Self | None = None,
        distilled: WordPairs | None = None,
    ) -> Self:
        """Like `fit`, for text that is numbered. The corpus's words must start with those of `earlier`."""
        start = _starting_counts(corpus, dictionary_pairs, earlier.counts if earlier else None, distilled)
        counts = learn_counts(corpus, start, is_large(corpus.frequencies))
        hash_shard = partial(_hash_pairs, list(map(word_hashes, corpus.words)))
        hashes = [load() for load in map_shards(hash_shard, corpus.shards, "Noting the pairs", light=True)]
        if earlier:
            hashes.append(earlier.trained_pairs)
        trained_pairs = np.concatenate(hashes)
        del hashes
        trained_pairs.sort()
        return cls(counts, trained_pairs)

    def frequencies(self) -> list[Floats]:
        return [language.frequencies for language in self.counts.languages]

    def link_counts(self) -> tuple[WordPairs, list[Floats]]:
        return self.counts.linked, self.frequencies()

    def turned_round(self) -> Self:
        return type(self)(self.counts.turned_round(), self.trained_pairs)

    def stored(self) -> dict[str, Array]:
        counts = self.counts
        arrays = {"trained_pairs": self.trained_pairs}
        arrays |= counts.linked.stored("linked")
        arrays |= counts.dictionary_pairs.stored("listed")
        for side, language, jumps in zip(SIDES, counts.languages, counts.jumps, strict=True):
            arrays[f"{side}_words"] = pack_strings(language.words)
            arrays[f"{side}_classes"] = pack_strings(language.classes)
            arrays[f"{side}_frequencies"] = language.frequencies
            arrays[f"{side}_jumps"] = jumps
        return arrays

    @classmethod
    def restore(cls, method: Auto, arrays: Mapping[str, Array]) -> Self:
        def read_language(side: str) -> Vocabulary:
            words = unpack_strings(arrays[f"{side}_words"])
            return Vocabulary(words, arrays[f"{side}_frequencies"], unpack_strings(arrays[f"{side}_classes"]))

        def read_jumps(side: str, language: Vocabulary) -> Floats:
            return arrays[f"{side}_jumps"].reshape(no_jump_counts(len(language.classes)).shape)

        source, target = map(read_language, SIDES)
        linked = WordPairs.restore(arrays, "linked", len(source.words), len(target.words))
        dictionary_pairs = WordPairs.restore(arrays, "listed", len(source.words), len(target.words))
        jumps = read_jumps("source", source), read_jumps("target", target)
        trained_pairs = arrays["trained_pairs"].astype(np.uint64).ravel()
        return cls(Counts(source, target, linked, dictionary_pairs, jumps), trained_pairs)

    def _facts(self, side: int, words: Sequence[str], backoff: BackoffIds) -> WordFacts:
        counts = self._table.word_counts(side, backoff)
        direction = Direction(backoff.classes.copy(), counts.nulls, self._jumps[side])
        word_features = features.word_features(words, backoff, counts)
        return WordFacts(backoff, counts, direction, word_features, word_hashes(words))

    def _side(self, side: int, words: Sequence[str]) -> SideWords:
        """Facts are made only if a word is new."""
        language = self.counts.languages[side]
        positions = language.positions(words)
        if positions.min(initial=0) >= 0:
            return SideWords(self._known_facts[side], positions, positions)
        facts = self._facts(side, words, language.backoff_of(words))
        return SideWords(facts, np.arange(len(words), dtype=np.int32), positions)

    def first_pass(self, words: Vocabularies | None = None) -> FirstPass:
        """Return the pass for blocks whose numbers are positions in `words`, by default the engine's own."""
        if words is not None:
            return FirstPass(self, (self._side(0, words[0]), self._side(1, words[1])))
        rows = [np.arange(len(side), dtype=np.int32) for side in self.words]
        source, target = map(SideWords, self._known_facts, rows, rows)
        return FirstPass(self, (source, target))

    def linker(self, words: Vocabularies) -> Linker:
        first_pass = self.first_pass(words)

        def link(block: Block, vectors: EmbeddedPairs | None = None) -> tuple[Cells, Floats]:
            cells, parts = first_pass.describe(block, vectors)
            return cells, probabilities_of(parts, weights_file(vectors))

        return link


class FirstPass:
    """An engine at work on the words of one text. Threads share it."""

    def __init__(self, engine: AutoEngine, sides: tuple[SideWords, SideWords]) -> None:
        self._engine = engine
        self.sides = sides
        self._source, self._target = sides[0].facts, sides[1].facts

    def _in_rows(self, block: Block) -> Block:
        """Number the words by their rows in the facts."""
        return Block(*(text.mapped(side.rows) for text, side in zip(block, self.sides, strict=True)))

    def _directions(self, block: Block) -> tuple[Direction, Direction]:
        source, target = self._source.direction, self._target.direction
        if max(side.lengths.max(initial=0) for side in block) <= _USUAL_TOKENS:
            return source, target
        source_jumps, target_jumps = self._engine.far_jumps
        return source._replace(jumps=source_jumps), target._replace(jumps=target_jumps)

    def _look_up(self, block: Block, cells: Cells) -> WordEvidence:
        source, target = self._source, self._target
        words = cells.words(block)
        pairs = self._engine.cached_table.look_up((source.backoff, target.backoff), *words)
        # A training pair is in the counts, and leaves one link out so that it cannot confirm itself.
        is_trained = recognized(block, (source.hashes, target.hashes), self._engine.trained_pairs)
        held_out = np.minimum(pairs.of_words, is_trained.take(cells.source))
        rows = np.arange(len(held_out), dtype=np.int32)
        return WordEvidence(pairs, held_out, emissions(words, rows, held_out, pairs, (source.counts, target.counts)))

    def word_evidence(self, block: Block, cells: Cells) -> WordEvidence:
        return self._look_up(self._in_rows(block), cells)

    def _describe(self, block: Block, encoder: EncoderFeatures | None = None) -> DescribedCells:
        backoff = self._source.backoff, self._target.backoff
        cells, model1_posteriors = self._engine.associations.candidates(block, backoff, _LEAST_MODEL1_POSTERIOR)
        if encoder:
            cells, model1_posteriors = encoder.widen(cells, model1_posteriors)
        pairs, held_out, ratios = self._look_up(block, cells)
        hmm_ratios = ratios * encoder.prior(cells) if encoder else ratios
        posteriors = e_step(block, cells, hmm_ratios, self._directions(block), count_jumps=False)
        favoured = encoder.favoured(cells) if encoder else np.zeros(len(held_out), bool)
        counts = pairs.of_words - held_out
        evidence = features.CellEvidence(ratios, pairs.similarity, counts, model1_posteriors, favoured)
        return features.describe(block, cells, posteriors, evidence, (self._source.features, self._target.features))

    def describe(self, block: Block, vectors: EmbeddedPairs | None = None) -> DescribedCells:
        """Return the possible links of a block, with their features.

        Given the block's vectors too, it judges the block unaided first, and then again with their help.
        """
        block = self._in_rows(block)
        cells, parts = self._describe(block)
        if vectors is None:
            return cells, parts
        encoder = EncoderFeatures(block, vectors, cells, probabilities_of(parts, WEIGHTS_FILE))
        cells, parts = self._describe(block, encoder)
        usual_features = np.vstack([np.empty((0, len(features.NAMES)), np.float32), *parts])
        return cells, [np.hstack([usual_features, encoder.features(cells)])]

    def links(self, block: Block, vectors: EmbeddedPairs | None = None) -> FirstLinks:
        cells, parts = self.describe(block, vectors)
        evidence = [np.empty((0, features.CELL_FEATURES), np.float32)]

        def noted(part: Floats) -> Floats:
            evidence.append(part[:, : features.CELL_FEATURES].copy())
            return part

        probabilities = probabilities_of(map(noted, parts), weights_file(vectors))
        return FirstLinks(cells, probabilities, np.concatenate(evidence))
