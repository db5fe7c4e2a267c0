"""How each word behaves in the user's corpus, by the first pass's links.

    habit(class) = (sum over its tokens + 5 * the mean of all tokens) / (its tokens + 5)
    habit(word) = (sum over its tokens + 3 * habit(its class)) / (its tokens + 3)
    attached(d, a, b) = sum of p(i, j) where j has class b, and a token of class a stands 1 or 2 from i in direction d

The habits are those of `NAMES`. They tell an article from a preposition or a case ending with no list of such words:
an article is often unlinked, follows anything, and shares its partner with the next word. `attached` shows that
"in" goes with a noun whose translation has a certain ending. The features are our own.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Array, Floats, Ints
from bitextkit.core.pair_index import PairIndex
from bitextkit.core.threads import parallel_map
from bitextkit.words.auto.backoff import Vocabulary
from bitextkit.words.blocks import Block
from bitextkit.words.counts import WordPairs
from bitextkit.words.second_pass.surroundings import NOWHERE, Surroundings, window_column

DIRECTIONS = {"previous": -1, "next": 1}
_OF_NEIGHBOUR = ("shares_partner_with", "in_order_with", "swapped_with", "break_at", "common", "linked", "varied")
NAMES = ("is_linked", "links", "best_link", *(f"{name}_{way}" for way in DIRECTIONS for name in _OF_NEIGHBOUR))
_CLASS_SMOOTHING = 5
_WORD_SMOOTHING = 3


def step_column(side: int, along: int, across: int) -> int:
    """Return the window's column for a step `along` the sentence of `side`, and `across` in the other."""
    return window_column(along, across) if side == 0 else window_column(across, along)


class HabitCounts(NamedTuple):
    """One side's sums. Those of two texts add up."""

    tokens: Floats
    """For each word, how many of its tokens were seen."""
    sums: Floats
    """Words by `NAMES`."""
    attached: Floats
    """Directions by this side's classes by the other side's."""
    bigrams: WordPairs
    """Those that were seen more than once."""

    def stored(self, name: str) -> dict[str, Array]:
        places = np.flatnonzero(self.attached).astype(np.int32)
        return {
            f"{name}_tokens": self.tokens,
            f"{name}_sums": self.sums,
            f"{name}_attached_places": places,
            f"{name}_attached": self.attached.take(places),
            **self.bigrams.stored(f"{name}_bigrams"),
        }

    @classmethod
    def restore(cls, arrays: Mapping[str, Array], name: str, language: Vocabulary, other: Vocabulary) -> HabitCounts:
        size = len(language.words)
        attached = np.zeros((len(DIRECTIONS), len(language.classes), len(other.classes)), np.float32)
        attached.put(arrays[f"{name}_attached_places"], arrays[f"{name}_attached"])
        return cls(
            arrays[f"{name}_tokens"].reshape(size).astype(np.float32),
            arrays[f"{name}_sums"].reshape(size, len(NAMES)).astype(np.float32),
            attached,
            WordPairs.restore(arrays, f"{name}_bigrams", size, size),
        )

    def plus(self, earlier: HabitCounts, classes: Ints, other_classes: Ints) -> HabitCounts:
        """Add the sums of an earlier model, whose classes now have the given numbers."""
        tokens = self.tokens.copy()
        sums = self.sums.copy()
        attached = self.attached.copy()
        tokens[: len(earlier.tokens)] += earlier.tokens
        sums[: len(earlier.sums)] += earlier.sums
        places = classes[:, None] * attached.shape[2] + other_classes
        for table, earlier_table in zip(attached, earlier.attached, strict=True):
            np.add.at(table.reshape(-1), places, earlier_table)
        return HabitCounts(tokens, sums, attached, WordPairs.merged(earlier.bigrams, self.bigrams))


def _token_habits(
    side: int, words: Ints, linked: Surroundings, around: Floats, language: Vocabulary, bigram_counts: Floats
) -> list[Floats]:
    """Return a value for each token, for each of `NAMES`. `bigram_counts` are of each token and the next."""
    tokens = linked.sides[side]
    is_linked = np.minimum(tokens.links, 1)
    is_punctuation = language.backoff.punctuation.take(words)
    commonness = np.log1p(1e4 * language.frequencies.take(words) / language.frequencies.sum()) / 6
    habits = [is_linked, np.minimum(tokens.links, 3), tokens.best]
    for step, neighbours in zip(DIRECTIONS.values(), (tokens.previous, tokens.next), strict=True):
        for across in (0, step, -step):
            both_linked = linked.probabilities * around[:, step_column(side, step, across)]
            habits.append(np.bincount(linked.links[side], both_linked, len(words)))
        inside = neighbours != NOWHERE
        habits.append(np.where(inside, is_punctuation.take(neighbours), 1))
        habits.append(inside * commonness.take(neighbours))
        habits.append(inside * is_linked.take(neighbours))
        habits.append(inside / (bigram_counts if step > 0 else bigram_counts.take(neighbours)))
    return habits


def _attached(side: int, classes: Sequence[Ints], linked: Surroundings, shape: tuple[int, int]) -> Floats:
    tokens = linked.sides[side]
    partner_classes = classes[1 - side].take(linked.links[1 - side])
    attached = np.zeros((len(DIRECTIONS), shape[0] * shape[1]), np.float32)
    # A link lies in one direction from the tokens that lie in the other from it.
    for sums, neighbours in zip(attached, (tokens.next, tokens.previous), strict=True):
        near = neighbours.take(linked.links[side])
        far = np.where(near == NOWHERE, NOWHERE, neighbours.take(near))
        for others in (near, far):
            places = classes[side].take(others) * shape[1] + partner_classes
            sums += np.bincount(places, linked.probabilities * (others != NOWHERE), len(sums))
    return attached.reshape(-1, *shape)


def count_habits(text: Block, linked: Surroundings, languages: Sequence[Vocabulary]) -> list[HabitCounts]:
    """Return each side's sums for a text whose numbers are positions in the vocabularies."""
    around = linked.around(linked.links)
    classes = [language.backoff.classes.take(side.values) for language, side in zip(languages, text, strict=True)]

    def count(side: int) -> HabitCounts:
        language = languages[side]
        words = text[side].values
        following = linked.sides[side].next
        index = PairIndex()
        bigram_numbers = index.add(words, np.where(following == NOWHERE, NOWHERE, words.take(following)))
        bigrams = WordPairs(index.first, index.second, np.bincount(bigram_numbers).astype(np.float32))
        habits = _token_habits(side, words, linked, around, language, bigrams.counts.take(bigram_numbers))
        places = words.astype(np.intp)
        size = len(language.words)
        return HabitCounts(
            np.bincount(places, minlength=size).astype(np.float32),
            np.stack([np.bincount(places, habit, size) for habit in habits], axis=1, dtype=np.float32),
            _attached(side, classes, linked, (len(language.classes), len(languages[1 - side].classes))),
            bigrams.take(np.flatnonzero((bigrams.counts > 1) & (bigrams.target != NOWHERE))),
        )

    return list(parallel_map(count, (0, 1)))


class Habits:
    """One side's habits, ready to be looked up. A last row stands for the unknown word, -1."""

    def __init__(self, counts: HabitCounts, language: Vocabulary, other_counts: HabitCounts, other: Vocabulary) -> None:
        classes = language.backoff.classes.astype(np.intp)
        size = len(language.classes)
        self._total = max(float(counts.tokens.sum()), 1)
        self.means = counts.sums.sum(axis=0) / self._total
        class_sums = np.stack([np.bincount(classes, sums, size) for sums in counts.sums.T], axis=1)
        class_tokens = np.bincount(classes, counts.tokens, size)[:, None]
        self._of_classes = (class_sums + _CLASS_SMOOTHING * self.means) / (class_tokens + _CLASS_SMOOTHING)
        self._sums = np.pad(counts.sums, ((0, 1), (0, 0)))
        self._tokens = np.pad(counts.tokens, (0, 1))
        self._bigrams = PairIndex()
        self._bigrams.add(counts.bigrams.source, counts.bigrams.target)
        self._repeats = np.pad(counts.bigrams.counts - 1, (0, 1))
        self.attached = counts.attached
        partner_tokens = np.bincount(other.backoff.classes, other_counts.tokens, len(other.classes))
        partner_shares = (partner_tokens / max(partner_tokens.sum(), 1)).astype(np.float32)
        self.attached_by_chance = counts.attached.sum(axis=2, keepdims=True) * partner_shares

    def of_words(self, words: Ints, classes: Ints) -> Floats:
        """Return words by `NAMES`."""
        smoothed_sums = self._sums.take(words, axis=0) + _WORD_SMOOTHING * self._of_classes.take(classes, axis=0)
        return (smoothed_sums / (self._tokens.take(words)[:, None] + _WORD_SMOOTHING)).astype(np.float32)

    def cohesion(self, words: Ints, next_words: Ints) -> tuple[Floats, Floats, Floats]:
        """Return how firmly words go with the next ones: as a share of each one's tokens, and against chance."""
        repeats = self._repeats.take(self._bigrams.find(words, next_words))
        tokens = self._tokens.take(words) + 1
        next_tokens = self._tokens.take(next_words) + 1
        over_chance = (repeats + 0.3) / (tokens * next_tokens / self._total + 0.3)
        return np.sqrt(repeats / tokens), np.sqrt(repeats / next_tokens), np.log(over_chance) / 3
