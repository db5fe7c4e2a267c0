"""One language's text to mine, as arrays."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints, Ragged, offsets_of
from bitextkit.lexical.bags import TermBags
from bitextkit.sentences.inputs.side import ending
from bitextkit.text.normalize import is_word, stems, without_accents
from bitextkit.text.tokens import tokenize_all
from bitextkit.text.vocabulary import EncodedText, encode, number
from bitextkit.words.auto.training_hashes import word_hashes

VIEWS = 4
STEM, ENDING, WORD, SPELLING = range(VIEWS)
"""Each word has a unit in each view. The last is for what it is spelt like, and is never learnt."""
PLAIN, NAME, NUMBER, MARK = range(4)
_LETTERS = 4
_JOINS = re.compile("[-'.:_]")
_NOT_DIGIT = re.compile(r"\D")


def core(word: str) -> str:
    """Return a word without accents, and without what a hyphen or an apostrophe joins to it."""
    bare = without_accents(word)
    if bare.isalnum():
        return bare
    return _NOT_DIGIT.sub("", bare) if bare[0].isdecimal() else max(_JOINS.split(bare), key=len) or bare


def unit_names(words: Sequence[str]) -> list[str]:
    """Return the names of each word's units, one word after the other."""
    cores, names = list(map(core, words)), [""] * (VIEWS * len(words))
    endings = [key[::-1] for key in stems([key[::-1] for key in cores], _LETTERS)]
    for view, keys in enumerate((stems(cores, _LETTERS), endings, words, words)):
        names[view::VIEWS] = [f"{view}{key}" for key in keys]
    return names


@dataclass(frozen=True)
class Corpus:
    """Sentences that have words. They are in the order of their groups, and pair with groups within `reach`."""

    sentences: Sequence[str]
    origins: Ints
    """Each one's position among the sentences that were given."""
    groups: Ints
    text: EncodedText
    kinds: Ints
    """For each word, whether it is `PLAIN`, a `NAME`, a `NUMBER` or a `MARK`."""
    vectors: Floats
    """A unit vector for each sentence; they have no columns if there is no encoder."""
    reach: int

    @classmethod
    def of(cls, sentences: Sequence[str], groups: Ints | None = None, reach: int = 0) -> Corpus:
        """Those are left out that have no words, or the same as an earlier one of their group."""
        groups = np.zeros(len(sentences), np.int64) if groups is None else groups
        tokens = tokenize_all(sentences)
        text = encode(tokens)
        # A name has a capital wherever it is not the first word.
        inner = np.ones(len(text.ids.values) + 1, bool)
        inner[text.ids.offsets] = False
        capitals = np.array([form[0].isupper() for form in tokens.forms], bool).take(tokens.ids.values)
        leaning = np.bincount(text.ids.values, (2 * capitals - 1) * inner[:-1], len(text.words))
        kinds = np.where(leaning > 0, NAME, PLAIN).astype(np.uint8)
        kinds[[n for n, word in enumerate(text.words) if word[0].isdigit()]] = NUMBER
        kinds[[n for n, word in enumerate(text.words) if not is_word(word)]] = MARK
        prints = fingerprints(text, kinds)
        kept = np.unique(prints + groups, return_index=True)[1]
        kept = np.sort(kept[prints[kept] != 0])
        text = EncodedText(text.words, text.ids.take(kept))
        return cls(
            [sentences[n] for n in kept.tolist()],
            kept,
            groups[kept],
            text,
            kinds,
            np.empty((len(kept), 0), np.float32),
            reach,
        )

    def __len__(self) -> int:
        return len(self.sentences)

    @cached_property
    def units(self) -> TermBags:
        ids: dict[str, int] = {}
        of_word = Ragged(number(unit_names(self.text.words), ids), VIEWS * np.arange(len(self.text.words) + 1))
        text = Ragged(
            of_word.values.reshape(-1, VIEWS).take(self.text.ids.values, axis=0).ravel(), VIEWS * self.text.ids.offsets
        )
        return TermBags(self.text.words, list(ids), of_word, text)

    @property
    def views(self) -> Ints:
        """Words by views."""
        return self.units.units_of_word.values.reshape(-1, VIEWS)

    @cached_property
    def lengths(self) -> Floats:
        """In letters."""
        letters = offsets_of(np.array(list(map(len, self.text.words)), np.int32).take(self.text.ids.values))
        return np.diff(letters[self.text.ids.offsets]) + 1.0

    @cached_property
    def makeup(self) -> Floats:
        """Sentences by kinds of word."""
        cells = 4 * self.text.ids.rows + self.kinds.take(self.text.ids.values)
        return np.bincount(cells, minlength=4 * len(self)).reshape(-1, 4).astype(np.float32)

    @cached_property
    def endings(self) -> Ints:
        return np.array([ending(sentence.strip()) for sentence in self.sentences], np.int32)

    @cached_property
    def prints(self) -> Ints:
        return fingerprints(self.text, self.kinds)

    def of_kind(self, *kinds: int) -> Bools:
        return np.isin(self.kinds, kinds)

    def partners(self, other: Corpus) -> Ints:
        """Return the first and the end of the sentences of `other` that each may be paired with."""
        return within(self.groups, other.groups, self.reach)


Corpora = tuple[Corpus, Corpus]


def within(own: Ints, others: Ints, reach: int) -> Ints:
    """Return the first and the end of the rising `others` that lie within `reach` of each number."""
    return np.stack([others.searchsorted(own - reach, "left"), others.searchsorted(own + reach, "right")], axis=1)


def fingerprints(text: EncodedText, kinds: Ints) -> Ints:
    """Return a hash of each sentence's words, without marks or case, that is the same in any pile; 0 for none."""
    words = text.ids.where(kinds.take(text.ids.values) != MARK)
    places = (np.arange(len(words.values)) - words.offsets[words.rows]).astype(np.uint64)
    mixed = (word_hashes(text.words).astype(np.uint64).take(words.values) + places + np.uint64(1)) * np.uint64(
        0x9E3779B97F4A7C15
    )
    sums = np.append(np.uint64(0), np.cumsum((mixed ^ mixed >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)))
    return np.diff(sums[words.offsets]).view(np.int64)
