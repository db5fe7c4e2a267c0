"""One language's documents as the arrays that the sentence engine works on."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints, Ragged, offsets_of, ranges
from bitextkit.lexical.bags import TermBags
from bitextkit.sentences.inputs.labels_and_times import spoken_times
from bitextkit.text.normalize import is_word, stems, without_accents
from bitextkit.text.scripts import HAN
from bitextkit.text.tokens import tokenize_all
from bitextkit.text.vocabulary import encode, number_rows

_STEM_LETTERS = 4
_HAN = re.compile(f"[{HAN}]{{2,}}")
_PARTS = re.compile(r"\d+|[^\d\-'.:,_]+")
_IN_NUMBER = re.compile(r"(?<=\d)[.,](?=\d)")
_EDGE_UNITS = 8
_QUOTES = "\"'“”‘’«»‹›„「」『』"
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
HEAD, TAIL = range(2)


def ending(sentence: str) -> int:
    core = sentence.rstrip(_QUOTES + ")]） ")
    kind = ELLIPSIS if core.endswith("..") else _MARKS.get(core[-1:], OPEN)
    return 2 * kind + bool(sentence[len(core) :].strip(")]） "))


def _opening(sentence: str) -> int:
    first = sentence[0]
    if first.isalnum():
        return DIGIT if first.isdigit() else LOWER_CASE if first.islower() else LETTER
    return QUOTE if first in _QUOTES else DASH if first in "-–—" else SYMBOL


def _units(key: str, stem: str) -> Sequence[str]:
    if key[0] > "\u3000" and _HAN.fullmatch(key):
        return (*key, key)
    if key.isalpha():
        return (stem,)
    return stems(_PARTS.findall(_IN_NUMBER.sub("", key)), _STEM_LETTERS) or (stem,)


def number_terms(words: Sequence[str]) -> tuple[list[str], Ragged]:
    """Return the units that the lexicon is made of, and each word's.

    They are the stems of its parts (J.Hartog, l'arête, mag-aral), or each Han character and the whole.
    """
    bare = list(map(without_accents, words))
    return number_rows(list(map(_units, bare, stems(bare, _STEM_LETTERS))))


class Marks(NamedTuple):
    """What the documents say about one side's sentences, beside their text. See `Side`."""

    section_offsets: Ints
    barriers: Ints
    paragraph_ends: Bools
    times: Floats


@dataclass(frozen=True)
class Side(TermBags):
    """Sentences are numbered through all sections. Section n of one side translates section n of the other."""

    lengths: Floats
    endings: Ints
    openings: Ints
    paragraph_ends: Bools
    section_offsets: Ints
    barred: Bools
    """For each position, whether no bead may span it."""
    labels: Ints
    """The same number for sentences that open with the same verse number or speaker; otherwise 0."""
    times: Floats
    """Each sentence's start and end in seconds, or NaN."""
    vectors: Floats
    """A unit vector for each sentence; they have no columns if there is no encoder."""

    @classmethod
    def of(cls, sentences: Sequence[str], marks: Marks, labels: Ints, glosses: Sequence[str] = ()) -> Side:
        """The sentences must be stripped, and not empty. The words of `glosses` count as theirs too."""
        encoded = encode(
            tokenize_all(
                [text for pair in zip(sentences, glosses, strict=True) for text in pair] if glosses else sentences
            )
        )
        step = 2 if glosses else 1
        units, units_of_word = number_terms(encoded.words)
        # Measured on the matching keys, so that invisible characters and normal forms make no difference.
        letters = offsets_of(np.array(list(map(len, encoded.words)), np.int32).take(encoded.ids.values))
        lengths = np.diff(letters[encoded.ids.offsets])[::step] + 1.0
        barred = np.zeros(len(sentences) + 1, bool)
        barred[marks.section_offsets] = barred[marks.barriers] = True
        return cls(
            encoded.words,
            units,
            units_of_word,
            Ragged(encoded.ids.values, encoded.ids.offsets[::step].copy()).expanded(units_of_word),
            lengths,
            np.array(list(map(ending, sentences)), np.int32),
            np.array(list(map(_opening, sentences)), np.int32),
            marks.paragraph_ends,
            marks.section_offsets,
            barred,
            labels,
            spoken_times(marks.times, lengths),
            np.empty((len(sentences), 0), np.float32),
        )

    def take(self, rows: Ints) -> Side:
        """Return some of the sentences, in order. No bead may span a place where others were left out."""
        columns = ("lengths", "endings", "openings", "paragraph_ends", "labels", "times", "vectors")
        return replace(
            self,
            text=self.text.take(rows),
            section_offsets=rows.searchsorted(self.section_offsets),
            barred=np.append(self.barred[rows] | (np.diff(rows, prepend=-2) > 1), True),
            **{name: getattr(self, name)[rows] for name in columns},
        )

    @cached_property
    def sections(self) -> Ints:
        """Each sentence's section."""
        return np.arange(len(self.section_offsets) - 1, dtype=np.int32).repeat(np.diff(self.section_offsets))

    @cached_property
    def running_lengths(self) -> Floats:
        return np.append(0, np.cumsum(self.lengths))

    @cached_property
    def edges(self) -> Bools:
        """Items of `bags` by (whether it stands in the first third of its sentence, whether in the last)."""
        text, edges = self.text, np.zeros((len(self.bags.values), 2), bool)
        counts = np.minimum((text.lengths + 2) // 3, _EDGE_UNITS)
        with_mark = np.minimum(counts + 1, text.lengths)
        for edge, (starts, sizes) in enumerate(
            [(text.offsets[:-1], counts), (text.offsets[1:] - with_mark, with_mark)]
        ):
            edges[self.items_of(np.arange(len(self)).repeat(sizes), text.values[ranges(starts, sizes)]), edge] = True
        return edges

    @cached_property
    def repeated(self) -> Bools:
        """Whether the next sentence is the same again."""
        text, lengths = self.text, self.text.lengths
        again = text.values.take(np.arange(len(text.values)) + lengths.repeat(lengths), mode="clip")
        return (text.where(text.values != again).lengths == 0) & np.append(lengths[1:] == lengths[:-1], False)

    @cached_property
    def makeup(self) -> Floats:
        """Sentences by (words, punctuation marks)."""
        kinds = np.array([not is_word(unit) for unit in self.units], np.int32)
        return np.bincount(2 * self.text.rows + kinds.take(self.text.values), minlength=2 * len(self)).reshape(-1, 2)


Sides = tuple[Side, Side]
