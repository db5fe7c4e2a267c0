"""The default word engine with its second pass: what that learns from a corpus, and how it is stored.

    habits = those of the first pass's links in the corpus, or in a sample of it      (habits.py)
    c(s, t) = sum of p2(i, j)^2 over the cells of words s and t                       (feedback, in a small corpus)

With feedback, both passes then align by these counts instead of those of EM. A large corpus gets no second pass, which
would gain little there. The recipe is our own.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from bitextkit.core.arrays import Array, Ints, offsets_of
from bitextkit.core.threads import parallel_map
from bitextkit.text.vocabulary import encode, look_up, positions
from bitextkit.words.auto.em import RAREST_KEPT, Counts
from bitextkit.words.auto.engine import AutoEngine, FirstLinks, is_large
from bitextkit.words.auto.training_hashes import recognized, word_hashes
from bitextkit.words.blocks import SIDES, Block, Cells, cut_blocks
from bitextkit.words.counts import WordPairs
from bitextkit.words.embedding import Embedder
from bitextkit.words.linking import AlignableText
from bitextkit.words.methods import Auto
from bitextkit.words.protocol import Aligner
from bitextkit.words.second_pass.choice import MOST_UNSURE_CELLS, UNSURE_CELLS
from bitextkit.words.second_pass.correction import CorrectedPass, Weights
from bitextkit.words.second_pass.gold import Gold, GoldPair
from bitextkit.words.second_pass.habits import HabitCounts, count_habits
from bitextkit.words.second_pass.judge import Judge, SecondPass
from bitextkit.words.second_pass.surroundings import LEAST_LINK, Surroundings
from bitextkit.words.tokenized_corpus import Tokenized
from bitextkit.words.training_corpus import TrainingCorpus

_SMALL_CORPUS_TOKENS = 130_000
"""Of both sides. A corpus with more has its habits counted in a sample of that size, and gets no feedback."""


class SecondCounts(NamedTuple):
    """All that the second pass has learnt."""

    habits: Sequence[HabitCounts]
    fed_back: WordPairs | None

    def turned_round(self) -> SecondCounts:
        return SecondCounts(self.habits[::-1], self.fed_back and self.fed_back.turned_round())

    def stored(self) -> dict[str, Array]:
        arrays = self.fed_back.stored("fed_back") if self.fed_back else {}
        for side, habits in zip(SIDES, self.habits, strict=True):
            arrays |= habits.stored(f"{side}_habit")
        return arrays

    @classmethod
    def restore(cls, arrays: Mapping[str, Array], counts: Counts) -> SecondCounts:
        source, target = counts.languages
        habits = [
            HabitCounts.restore(arrays, "source_habit", source, target),
            HabitCounts.restore(arrays, "target_habit", target, source),
        ]
        if "fed_back_counts" not in arrays:
            return cls(habits, None)
        return cls(habits, WordPairs.restore(arrays, "fed_back", len(source.words), len(target.words)))


class _Lesson(NamedTuple):
    """What the second pass has yet to learn from."""

    text: Block
    is_whole: bool
    """Whether `text` is the whole corpus, and no sample."""
    outside: WordPairs
    """The links that the model knows from elsewhere."""
    earlier_habits: Sequence[tuple[HabitCounts, Ints]]
    """For each side of an earlier model, its habits and the numbers that its classes now have."""


def sampled(text: Block) -> Block:
    """Return a small text whole, and evenly spread pairs of any other."""
    tokens = len(text.source.values) + len(text.target.values)
    if tokens <= _SMALL_CORPUS_TOKENS:
        return text
    rows = np.linspace(0, len(text.source) - 1, len(text.source) * _SMALL_CORPUS_TOKENS // tokens).astype(int)
    return text.take(rows)


def habits_in(engine: AutoEngine, text: Block) -> tuple[list[HabitCounts], list[tuple[Block, FirstLinks]]]:
    """Return the habits in a text of the engine's words, and its blocks with the first pass's links."""
    blocks = cut_blocks(*text)
    links = list(parallel_map(engine.first_pass().links, blocks))

    def tokens_of_links(side: int) -> Ints:
        starts = offsets_of([len(block[side].values) for block in blocks])
        return np.concatenate([start + first.cells[side] for start, first in zip(starts, links, strict=False)])

    cells = Cells(tokens_of_links(0), tokens_of_links(1))
    linked = Surroundings(text, cells, np.concatenate([first.probabilities for first in links]))
    return count_habits(text, linked, engine.counts.languages), list(zip(blocks, links, strict=True))


def _counted_links(judge: Judge, blocks: Sequence[tuple[Block, FirstLinks]]) -> list[WordPairs]:
    def count(block_links: tuple[Block, FirstLinks]) -> WordPairs:
        block, first = block_links
        cells, probabilities = judge.revise(block, first, MOST_UNSURE_CELLS)
        kept = np.flatnonzero(probabilities > LEAST_LINK)
        return WordPairs(*cells.take(kept).words(block), probabilities.take(kept) ** 2)

    return list(parallel_map(count, blocks))


def _learn(engine: AutoEngine, lesson: _Lesson) -> SecondCounts:
    habits, blocks = habits_in(engine, lesson.text)
    if lesson.earlier_habits:
        (source, source_classes), (target, target_classes) = lesson.earlier_habits
        habits = [
            habits[0].plus(source, source_classes, target_classes),
            habits[1].plus(target, target_classes, source_classes),
        ]
    if not lesson.is_whole:
        return SecondCounts(habits, None)
    links = _counted_links(SecondPass(engine, habits, MOST_UNSURE_CELLS).judge(), blocks)
    return SecondCounts(habits, WordPairs.merged(lesson.outside, *links).at_least(RAREST_KEPT))


class TwoPassEngine(AutoEngine):
    """Its own `link` is the first pass alone, which is all that the other engines and `score` need.

    So that it costs them nothing, the second pass learns only when it is first wanted.
    """

    def __init__(
        self, counts: Counts, trained_pairs: Ints, second: SecondCounts | _Lesson | None = None,
        gold: Gold | None = None, correction: Weights | None = None,
    ) -> None:  # fmt: skip
        super().__init__(counts, trained_pairs)
        self._second = second
        self.gold = gold
        self._correction = correction

    @property
    def second_counts(self) -> SecondCounts | None:
        """A large model has none, nor has one from a file of version 1."""
        second = self._second
        if isinstance(second, _Lesson):
            second = self._second = _learn(self, second)  # Threads that meet here get the same result.
        return second

    @cached_property
    def _second_pass(self) -> SecondPass | None:
        second = self.second_counts
        if second is None:
            return None
        if second.fed_back is None:
            return SecondPass(self, second.habits, MOST_UNSURE_CELLS)
        fed_back = AutoEngine(replace(self.counts, linked=second.fed_back), self.trained_pairs)
        return SecondPass(fed_back, second.habits, UNSURE_CELLS)

    def _corrected(self, gold: Gold, weights: Weights | None) -> CorrectedPass:
        if self._second_pass:
            return CorrectedPass(self._second_pass, True, gold, weights)
        sides = zip(self.counts.languages, map(encode, gold.sides), strict=True)
        text = Block(*(side.ids.mapped(language.positions(side.words)) for language, side in sides))
        known = Block(*(side.where(side.values >= 0) for side in text))  # Stop words are not in the vocabulary.
        has_words = np.flatnonzero(np.minimum(known.source.lengths, known.target.lengths))
        habits, _ = habits_in(self, known.take(has_words))
        return CorrectedPass(SecondPass(self, habits, UNSURE_CELLS), False, gold, weights)

    @cached_property
    def _corrected_pass(self) -> CorrectedPass | None:
        return self._corrected(self.gold, self._correction) if self.gold else None

    def with_all_passes(self) -> Aligner:
        return self._corrected_pass or self._second_pass or self

    def untrained_pairs(self, sides: Tokenized, stop_words: Collection[str]) -> Ints:
        """Return the pairs with words that the engine has not learnt from."""
        text = AlignableText(sides, stop_words)
        is_trained = recognized(text.ids, list(map(word_hashes, text.words)), self.trained_pairs)
        return np.unique(text.ids.source.rows[~is_trained])

    def taught(self, gold: Gold, stop_words: Collection[str], embedder: Embedder | None) -> tuple[Self, list[GoldPair]]:
        """Return the engine that follows this gold and any earlier, and the pairs too doubtful to learn from."""
        if self.gold:
            gold = Gold([*(pair._replace(line=0) for pair in self.gold.pairs), *gold.pairs])
        weights, doubtful = self._corrected(gold, None).fit(stop_words, embedder)
        engine = type(self)(self.counts, self.trained_pairs, self.second_counts, gold, weights)
        return engine, [gold.pairs[pair] for pair in doubtful]

    @classmethod
    def train(
        cls,
        corpus: TrainingCorpus,
        dictionary_pairs: WordPairs,
        earlier: Self | None = None,
        distilled: WordPairs | None = None,
    ) -> Self:
        engine = super().train(corpus, dictionary_pairs, earlier, distilled)
        if earlier:
            engine.gold = earlier.gold
            engine._correction = earlier._correction
        if is_large(engine.frequencies()):
            return engine
        outside = distilled or WordPairs.none()
        earlier_habits = []
        if earlier:
            if earlier.second_counts is None:
                return engine
            outside = earlier.second_counts.fed_back or earlier.counts.linked
            for side, habits in enumerate(earlier.second_counts.habits):
                # The classes are chosen anew. One that is gone joins the class of the rest.
                classes = positions(engine.counts.languages[side].classes)
                earlier_habits.append((habits, look_up(earlier.counts.languages[side].classes, classes).clip(0)))
        text = corpus.whole()
        sample = sampled(text)
        engine._second = _Lesson(sample, sample is text, outside, earlier_habits)
        return engine

    def turned_round(self) -> Self:
        second = self.second_counts
        gold = self.gold and self.gold.turned_round()
        return type(self)(self.counts.turned_round(), self.trained_pairs, second and second.turned_round(), gold)

    def stored(self) -> dict[str, Array]:
        arrays = super().stored()
        if self.second_counts:
            arrays |= self.second_counts.stored()
        if self.gold:
            arrays |= self.gold.stored()
        if self._correction:
            arrays |= self._correction.stored()
        return arrays

    @classmethod
    def restore(cls, method: Auto, arrays: Mapping[str, Array]) -> Self:
        engine = super().restore(method, arrays)
        if "source_habit_sums" in arrays:
            engine._second = SecondCounts.restore(arrays, engine.counts)
        if "gold_links" in arrays:
            engine.gold = Gold.restore(arrays)
        if "correction_slots" in arrays:
            engine._correction = Weights.restore(arrays)
        return engine
