"""The back-off levels: the forms under which a word is counted, from the most general to the word itself.

    class(w) = w, if it is among the 80 commonest words;
               else its last two letters, if they are among the 120 commonest endings; else the rest
    levels(w) = class(w), last four letters, first three letters, first five letters, w

Endings are ranked by the sum of sqrt(frequency) over their words, and stand in for parts of speech. Letters are
counted without accents. Word classes for jumps are from Och and Ney (2003), who cluster them instead.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.text.normalize import is_word, stems, without_accents
from bitextkit.text.string_similarity import Spellings, spell
from bitextkit.text.vocabulary import look_up, number, positions

LEVELS = 5
CLASS, SUFFIX, SHORT_STEM, LONG_STEM, WORD = range(LEVELS)
_SEARCH_LETTERS = 4
_COMMON_WORDS = 80
_COMMON_ENDINGS = 120
_FIRST_SYLLABLE_SIGN = "\u3000"


class BackoffIds(NamedTuple):
    """The forms of each word in a list."""

    ids: Ints
    """Words by levels: the numbers of a word's forms in its `Vocabulary`, or -1 for unknown ones."""
    search_stems: Ints
    """The number of the stem by which candidates are found, or -1."""
    spellings: Spellings
    punctuation: Floats

    @property
    def classes(self) -> Ints:
        return self.ids[:, CLASS]


BothBackoffIds = tuple[BackoffIds, BackoffIds]


def _ending(word: str) -> str:
    """It starts with a blank, which no word holds. All numbers share one."""
    if word[0].isdigit():
        return " 0"
    letters = 2 if word[-1] < _FIRST_SYLLABLE_SIGN else 1
    return " " + word[-letters:]


def choose_classes(words: Sequence[str], frequencies: Floats) -> list[str]:
    """Name the word classes: the rest, the commonest words, and the commonest endings of other words."""
    order = np.argsort(-frequencies, kind="stable")
    common_words = [words[word] for word in order[:_COMMON_WORDS]]
    others = order[_COMMON_WORDS:]
    endings: dict[str, int] = {}
    ending_numbers = number(map(_ending, map(words.__getitem__, others.tolist())), endings)
    weights = np.bincount(ending_numbers, np.sqrt(frequencies[others]))
    names = list(endings)
    common_endings = [names[ending] for ending in np.argsort(-weights, kind="stable")[:_COMMON_ENDINGS]]
    return list(dict.fromkeys(["", *common_words, *common_endings]))


class Vocabulary:
    """One side's vocabulary, with all its words' forms numbered in one sequence, the classes first."""

    def __init__(self, words: Sequence[str], frequencies: Floats, classes: Sequence[str] | None = None) -> None:
        self.words = words
        self.classes = classes or choose_classes(words, frequencies)
        self._ids_by_level = [positions(self.classes), *({} for _ in range(SUFFIX, LEVELS))]
        self._search_ids: dict[str, int] = {}
        self.backoff = self._backoff(words, number)
        self._set_frequencies(frequencies)

    def _set_frequencies(self, frequencies: Floats) -> None:
        self.frequencies = frequencies
        self.search_frequencies = np.bincount(self.backoff.search_stems, frequencies).astype(np.float32)
        self.form_frequencies = self.sum_by_form(frequencies)

    def with_frequencies(self, frequencies: Floats) -> Vocabulary:
        """Return the same words and classes, as another text counts them."""
        recounted = copy(self)
        recounted._set_frequencies(frequencies)
        return recounted

    def backoff_of(self, words: Sequence[str]) -> BackoffIds:
        """Return the forms of any words, known or not."""
        return self._backoff(words, look_up)

    def positions(self, words: Sequence[str]) -> Ints:
        """Return each word's place in `self.words`, or -1."""
        return look_up(words, self._ids_by_level[WORD])

    def _backoff(self, words: Sequence[str], identify: Callable[[Iterable[str], dict[str, int]], Ints]) -> BackoffIds:
        bare = list(map(without_accents, words))
        class_ids = self._ids_by_level[CLASS]
        classes = [class_ids.get(word) or class_ids.get(_ending(word), 0) for word in words]
        suffixes = stems([key[::-1] for key in bare], 4)
        forms = [suffixes, stems(bare, 3), stems(bare, 5), words]
        ids = np.array([classes, *map(identify, forms, self._ids_by_level[SUFFIX:])], np.int32).T.copy()
        level_starts = np.fromiter(accumulate(map(len, self._ids_by_level[:WORD]), initial=0), np.int32)
        np.add(ids, level_starts, out=ids, where=ids >= 0)
        search_stems = identify(stems(bare, _SEARCH_LETTERS), self._search_ids)
        punctuation = np.array([not is_word(word) for word in words], np.float32)
        return BackoffIds(ids, search_stems, spell(bare), punctuation)

    def sum_by_form(self, amounts: Floats) -> Floats:
        """Add up an amount for each word. A last 0 stands for the unknown form, -1."""
        size = sum(map(len, self._ids_by_level)) + 1
        return np.bincount(self.backoff.ids.ravel(), amounts.repeat(LEVELS), size).astype(np.float32)
