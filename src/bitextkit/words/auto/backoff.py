"""The forms under which a word is counted, from the most general to the word itself."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.text.normalize import is_word, stems, without_accents
from bitextkit.text.string_similarity import Spellings, spell
from bitextkit.text.vocabulary import look_up, number

LEVELS = 5
"""Class, last four letters, first three letters, first five letters, word."""
LONG_STEM = 3
_SEARCH_LETTERS = 4
_COMMON_WORDS = 80
_COMMON_ENDINGS = 120


class Forms(NamedTuple):
    """What the engine knows of each word in a list."""

    ids: Ints
    """Words by levels: the numbers of a word's forms in its `Language`, or -1 for unknown ones."""
    search_stems: Ints
    """The number of the stem by which candidates are found, or -1."""
    spellings: Spellings
    punctuation: Floats

    @property
    def classes(self) -> Ints:
        return self.ids[:, 0]


def _ending(key: str) -> str:
    return " 0" if key[0].isdigit() else " " + key[-2 if key[-1] < "\u3000" else -1 :]


def choose_classes(words: Sequence[str], frequencies: Floats) -> list[str]:
    """Name the word classes: the rest, the commonest words, and the commonest endings of other words.

    Endings stand in for parts of speech. They start with a blank, which no word holds.
    """
    order = np.argsort(-frequencies, kind="stable")
    common, others = order[:_COMMON_WORDS], order[_COMMON_WORDS:]
    endings = Counter[str]()
    for word, weight in zip(others.tolist(), np.sqrt(frequencies[others]).tolist(), strict=True):
        endings[_ending(words[word])] += weight
    names = ["", *(words[word] for word in common), *(ending for ending, _ in endings.most_common(_COMMON_ENDINGS))]
    return list(dict.fromkeys(names))


class Language:
    """One side's vocabulary, with all its words' forms numbered in one sequence, the classes first."""

    def __init__(self, words: Sequence[str], frequencies: Floats, classes: Sequence[str] | None = None) -> None:
        self.words, self.frequencies = words, frequencies
        self.classes = classes or choose_classes(words, frequencies)
        self._class_ids = {name: n for n, name in enumerate(self.classes)}
        self._levels: list[dict[str, int]] = [{} for _ in range(LEVELS - 1)]
        self._search_ids: dict[str, int] = {}
        self.forms = self._describe(words, number)
        self.search_frequencies = np.bincount(self.forms.search_stems, frequencies).astype(np.float32)
        self.form_frequencies = self.sum_by_form(frequencies)

    def describe(self, words: Sequence[str]) -> Forms:
        """Return the forms of any words, known or not."""
        return self._describe(words, look_up)

    def positions(self, words: Sequence[str]) -> Ints:
        """Return each word's place in `self.words`, or -1."""
        return look_up(words, self._levels[-1])

    def _describe(self, words: Sequence[str], identify: Callable[[Iterable[str], dict[str, int]], Ints]) -> Forms:
        bare = list(map(without_accents, words))
        class_ids = self._class_ids
        classes = [class_ids.get(word) or class_ids.get(_ending(word), 0) for word in words]
        levels = [stems([key[::-1] for key in bare], 4), stems(bare, 3), stems(bare, 5), words]
        ids = np.array([classes, *map(identify, levels, self._levels)], np.int32).T.copy()
        starts = np.fromiter(accumulate([0, len(class_ids), *map(len, self._levels[:-1])]), np.int32)
        np.add(ids, starts, out=ids, where=ids >= 0)
        search_stems = identify(stems(bare, _SEARCH_LETTERS), self._search_ids)
        return Forms(ids, search_stems, spell(bare), np.array([not is_word(word) for word in words], np.float32))

    def sum_by_form(self, amounts: Floats) -> Floats:
        """Add up an amount for each word. A last 0 stands for the unknown form, -1."""
        size = len(self._class_ids) + sum(map(len, self._levels)) + 1
        return np.bincount(self.forms.ids.ravel(), amounts.repeat(LEVELS), size).astype(np.float32)
