"""One language's documents as the arrays that the sentence engine works on."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints, Ragged, offsets_of, ranges
from bitextkit.lexical.bags import TermBags
from bitextkit.sentences.inputs.labels_and_times import spoken_times
from bitextkit.text.normalize import is_word, stems, without_accents
from bitextkit.text.scripts import HAN
from bitextkit.text.tokens import tokenize_all
from bitextkit.text.vocabulary import encode, number_rows

SOURCE, TARGET = range(2)
HEAD, TAIL = range(2)

_STEM_LETTERS = 4
_HAN = re.compile(f"[{HAN}]{{2,}}")
_PARTS = re.compile(r"\d+|[^\d\-'.:,_]+")
_MAY_HAVE_PARTS = re.compile(r"[\d\-'.:,_]")
_IN_NUMBER = re.compile(r"(?<=\d)[.,](?=\d)")
_EDGE_TERMS = 8
_FAR = 200  # Terms. It must fit a byte, with a step to spare.
QUOTES = "\"'“”‘’«»‹›„「」『』"
_BRACKETS = ")]） "
_CLOSERS = QUOTES + _BRACKETS
# How a sentence ends. The mark's class is doubled, and 1 is added if a quotation mark follows it.
FULL_STOP, QUESTION, EXCLAMATION, ELLIPSIS, COLON, PAUSE, OPEN = range(7)
ENDINGS = 14
_MARKS = {
    mark: kind
    for kind, marks in enumerate([".。．။۔।॥።։។།", "?？؟", "!！", "…—–-", ":：", ";；؛,，،၊、"])
    for mark in marks
}
# How a sentence opens.
LETTER, LOWER_CASE, QUOTE, DASH, DIGIT, SYMBOL = range(6)
OPENINGS = 6


def ending(sentence: str) -> int:
    """Return the class of a sentence's end, a number below `ENDINGS`."""
    bare = sentence.rstrip(_CLOSERS)
    mark = ELLIPSIS if bare.endswith("..") else _MARKS.get(bare[-1:], OPEN)
    return 2 * mark + (bare != sentence and sentence.rstrip(_BRACKETS) != bare)


@cache
def _opening(first: str) -> int:
    if first.isdigit():
        return DIGIT
    if first.isalnum():
        return LOWER_CASE if first.islower() else LETTER
    if first in QUOTES:
        return QUOTE
    return DASH if first in "-–—" else SYMBOL


def _terms(word: str, stem: str) -> Sequence[str]:
    if word[0] > "\u3000" and _HAN.fullmatch(word):
        return (*word, word)
    if word.isalpha() or word.isdecimal():
        return (stem,)
    if not _MAY_HAVE_PARTS.search(word):
        return (stem,)
    parts = _PARTS.findall(_IN_NUMBER.sub("", word))
    return stems(parts, _STEM_LETTERS) or (stem,)


def number_terms(words: Sequence[str]) -> tuple[list[str], Ragged]:
    """Return the terms that the lexicon is made of, and each word's.

    They are the stems of its parts (J.Hartog, l'arête, mag-aral), or each Han character and the whole.
    """
    bare = list(map(without_accents, words))
    return number_rows(list(map(_terms, bare, stems(bare, _STEM_LETTERS))))


def _distances_to(places: Ints, size: int) -> Ints:
    """Return, for each of `size` places, how far away the nearest of these is. From 64 on, that may be `_FAR`."""
    distances = np.full(size, _FAR, np.uint8)
    distances[places] = 0
    for step in (1, 2, 4, 8, 16, 32):
        np.minimum(distances[step:], distances[:-step] + step, out=distances[step:])
        np.minimum(distances[:-step], distances[step:] + step, out=distances[:-step])
    return distances


class Structure(NamedTuple):
    """What the documents say about one side's sentences, beside their text. See `Side`."""

    section_offsets: Ints
    barriers: Ints
    paragraph_ends: Bools
    times: Floats


@dataclass(frozen=True)
class Side(TermBags):
    """Sentences are numbered through all sections. Section n of one side translates section n of the other."""

    is_mark: Bools
    """For each term."""
    lengths: Floats
    """In letters, without blanks, and one more."""
    endings: Ints
    openings: Ints
    paragraph_ends: Bools
    section_offsets: Ints
    barred: Bools
    """For each position, whether no bead may span it."""
    labels: Ints
    """The same number for sentences that open with the same verse number or speaker; otherwise 0."""
    times: Floats
    """Each sentence's `START` and `END` in seconds, or NaN."""
    vectors: Floats
    """A unit vector for each sentence; they have no columns if there is no encoder."""

    @classmethod
    def of(cls, sentences: Sequence[str], structure: Structure, labels: Ints, glosses: Sequence[str] = ()) -> Side:
        """The sentences must be stripped, and not empty. The words of `glosses` count as theirs too."""
        texts = list(chain.from_iterable(zip(sentences, glosses, strict=True))) if glosses else sentences
        texts_per_sentence = 2 if glosses else 1
        encoded = encode(tokenize_all(texts))
        terms, terms_of_word = number_terms(encoded.words)
        words_of_sentence = Ragged(encoded.ids.values, encoded.ids.offsets[::texts_per_sentence].copy())
        # Measured on the matching keys, so that invisible characters and normal forms make no difference.
        word_lengths = np.array(list(map(len, encoded.words)), np.int32)
        letter_offsets = offsets_of(word_lengths.take(encoded.ids.values))
        lengths = np.diff(letter_offsets[encoded.ids.offsets])[::texts_per_sentence] + 1.0
        barred = np.zeros(len(sentences) + 1, bool)
        barred[structure.section_offsets] = barred[structure.barriers] = True
        return cls(
            encoded.words,
            terms,
            terms_of_word,
            text=words_of_sentence.expanded(terms_of_word),
            is_mark=~np.fromiter(map(is_word, terms), bool),
            lengths=lengths,
            endings=np.fromiter(map(ending, sentences), np.int32),
            openings=np.fromiter(map(_opening, map(itemgetter(0), sentences)), np.int32),
            paragraph_ends=structure.paragraph_ends,
            section_offsets=structure.section_offsets,
            barred=barred,
            labels=labels,
            times=spoken_times(structure.times, lengths),
            vectors=np.empty((len(sentences), 0), np.float32),
        )

    def take(self, rows: Ints) -> Side:
        """Return some sentences, in order if there are several sections. No bead may span a jump between them."""
        columns = ("lengths", "endings", "openings", "paragraph_ends", "labels", "times", "vectors")
        after_omission = np.diff(rows, prepend=-2) != 1
        return replace(
            self,
            text=self.text.take(rows),
            section_offsets=rows.searchsorted(self.section_offsets),
            barred=np.append(self.barred[rows] | after_omission, True),
            **{name: getattr(self, name)[rows] for name in columns},
        )

    @cached_property
    def sections(self) -> Ints:
        """Each sentence's section."""
        return np.arange(len(self.section_offsets) - 1, dtype=np.int32).repeat(np.diff(self.section_offsets))

    @cached_property
    def running_lengths(self) -> Floats:
        return np.append(0, np.cumsum(self.lengths))

    def lengths_between(self, positions: Ints) -> Floats:
        """Return the length of the text from each position to the next."""
        return np.diff(self.running_lengths[positions])

    @cached_property
    def edges(self) -> Bools:
        """For each item of `bags`, whether it is in the `HEAD` and in the `TAIL`: its sentence's outer thirds."""
        text = self.text
        head_sizes = np.minimum((text.lengths + 2) // 3, _EDGE_TERMS)
        tail_sizes = np.minimum(head_sizes + 1, text.lengths)  # With the closing mark.
        stretches = {HEAD: (text.offsets[:-1], head_sizes), TAIL: (text.offsets[1:] - tail_sizes, tail_sizes)}
        edges = np.zeros((len(self.bags.values), 2), bool)
        for edge, (starts, sizes) in stretches.items():
            sentences = np.arange(len(self)).repeat(sizes)
            edges[self.items_of(sentences, text.values[ranges(starts, sizes)]), edge] = True
        return edges

    @cached_property
    def repeated(self) -> Bools:
        """Whether the next sentence is the same again."""
        text = self.text
        candidates = np.flatnonzero(text.lengths[1:] == text.lengths[:-1])
        first, second = text.take(candidates), text.take(candidates + 1)
        repeated = np.zeros(len(self), bool)
        repeated[candidates] = first.where(first.values != second.values).lengths == 0
        return repeated

    @cached_property
    def words_and_marks(self) -> Floats:
        """For each sentence, its number of words and of punctuation marks."""
        cells = 2 * self.text.rows + self.is_mark.take(self.text.values)
        return np.bincount(cells, minlength=2 * len(self)).reshape(-1, 2)

    @cached_property
    def clause_distances(self) -> Ints:
        """For each place in the `text`, how many terms away a clause ends: at a mark well inside its sentence.

        A place that is as near to the end of a sentence counts as far from any.
        """
        text = self.text
        marks = np.flatnonzero(np.fromiter(map(_MARKS.__contains__, self.terms), bool).take(text.values))
        sentences = text.rows[marks]
        inside = (marks > text.offsets[sentences]) & (marks < text.offsets[sentences + 1] - 2)
        to_clause = _distances_to(marks[inside], len(text.values) + 1)
        to_sentence = _distances_to(np.maximum(text.offsets - 1, 0), len(text.values) + 1)
        return np.where(to_clause < to_sentence, to_clause, np.uint8(_FAR))


Sides = tuple[Side, Side]


def section_corners(sides: Sides) -> Ints:
    """Return the point at which each section starts, and then the last point."""
    return np.stack([side.section_offsets for side in sides], axis=1)
