"""What the user knows beforehand (a dictionary, word models), in the units of the documents."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged
from bitextkit.lexical.bags import BothBags
from bitextkit.sentences.inputs.side import Side, Sides, units_of
from bitextkit.text.dictionary import Dictionary, check_dictionary
from bitextkit.text.tokens import tokenize_all
from bitextkit.text.vocabulary import encode, look_up, positions
from bitextkit.words.counts import WordPairs
from bitextkit.words.model import WordModel, train_words
from bitextkit.words.training_corpus import number_dictionary

_ENTRY_COUNT = 3.0
_SHORT_TEXT = 100  # Sentences.
_LEAST_WEIGHT = 0.1


class LexicalPrior(NamedTuple):
    pairs: WordPairs
    occurrences: tuple[Floats, Floats]
    """How often each side's units occurred in the text that the counts came from."""
    elsewhere: tuple[Floats, Floats]
    """For each unit, how likely it is to have been left untranslated, as all its known translations are absent."""

    @classmethod
    def none(cls, sides: BothBags) -> LexicalPrior:
        zeros = np.zeros(len(sides[0].units)), np.zeros(len(sides[1].units))
        return cls(WordPairs.none(), zeros, zeros)

    def plus(self, other: LexicalPrior) -> LexicalPrior:
        source, target = map(np.add, self.occurrences, other.occurrences)
        first, second = map(np.maximum, self.elsewhere, other.elsewhere)
        return LexicalPrior(WordPairs.merged(self.pairs, other.pairs), (source, target), (first, second))

    def sure(self) -> WordPairs:
        """Return the pairs that make up a good part of both their units' occurrences."""
        seen = np.sqrt(self.occurrences[0][self.pairs.source] * self.occurrences[1][self.pairs.target])
        return self.pairs.take(np.flatnonzero(self.pairs.counts > 0.15 * (seen + 1)))


def as_units(words: Sequence[str], side: Side) -> Ragged:
    """Return each word's units in the numbers of `side`, -1 for those that it lacks."""
    units, of_word = units_of(words)
    return of_word.mapped(look_up(units, positions(side.units)))


def _by_unit(side: Side, units: Ints, amounts: Floats) -> Floats:
    """Add up the amounts of each unit, passing over -1."""
    return np.bincount(units + 1, amounts, len(side.units) + 1)[1:].astype(np.float64)


def _in_units(pairs: WordPairs, units: Sequence[Ragged]) -> WordPairs:
    """Pair each unit of one word with each of the other's."""
    sources = units[0].take(pairs.source)
    targets = units[1].take(pairs.target[sources.rows])
    return WordPairs(sources.values[targets.rows], targets.values, pairs.counts[sources.rows][targets.rows])


def _knowledge(sides: Sides, pairs: WordPairs, occurrences: Sequence[Floats]) -> LexicalPrior:
    """`pairs` may hold -1 for units that the documents lack."""
    present = WordPairs.merged(pairs.take(np.flatnonzero((pairs.source >= 0) & (pairs.target >= 0))))
    # A long text soon has a better lexicon of its own, and outside counts would push free translations into gaps.
    weight, elsewhere = max(min(1, _SHORT_TEXT / len(sides[0])), _LEAST_WEIGHT), []
    for n, side in enumerate(sides):
        all_links = _by_unit(side, pairs[n], pairs.counts)
        found = np.bincount(present[n], present.counts, len(side.units)) > 0.1 * all_links
        absent = (all_links > 0) & ~found
        # The more of the known translations do occur, the more it means when one does not.
        reliability = found.sum() / max(found.sum() + absent.sum(), 1)
        elsewhere.append(weight * absent * reliability * np.minimum(all_links / (occurrences[n] + 0.5), 1))
    present = present._replace(counts=weight * present.counts)
    return LexicalPrior(present, (weight * occurrences[0], weight * occurrences[1]), (elsewhere[0], elsewhere[1]))


def _from_dictionary(sides: Sides, dictionary: Dictionary) -> LexicalPrior:
    entries = check_dictionary(dictionary, set(sides[0].words), set(sides[1].words))
    ids: list[dict[str, int]] = [{}, {}]
    words = number_dictionary(entries, ids)
    pairs = _in_units(words, [as_units(list(known), side) for known, side in zip(ids, sides, strict=True)])
    pairs = pairs._replace(counts=np.minimum(pairs.counts, 1) * _ENTRY_COUNT)
    # Only the translations that the documents hold share a word's probability.
    usable = pairs.counts * (pairs.source >= 0) * (pairs.target >= 0)
    return _knowledge(sides, pairs, [_by_unit(side, pairs[n], usable) for n, side in enumerate(sides)])


def _from_counts(
    sides: Sides, words: Sequence[Sequence[str]], pairs: WordPairs, frequencies: Sequence[Floats]
) -> LexicalPrior:
    units = list(map(as_units, words, sides))
    occurrences = [
        _by_unit(side, of_word.values, counts[of_word.rows])
        for of_word, counts, side in zip(units, frequencies, sides, strict=True)
    ]
    return _knowledge(sides, _in_units(pairs, units), occurrences)


def _from_glosses(sides: Sides, glosses: Sequence[str]) -> LexicalPrior:
    """The source side holds the words of its translation, and each of those stands for itself."""
    text = encode(tokenize_all(glosses))
    each, counts = np.arange(len(text.words), dtype=np.int32), np.full(len(text.words), _ENTRY_COUNT)
    return _from_counts(sides, [text.words] * 2, WordPairs(each, each, counts), [counts] * 2)


def use_translation(sentences: Sequence[str], translation: Sequence[str]) -> tuple[Sequence[str], list[WordModel]]:
    """Return the glosses and the models that a translation gives.

    A long one is enough to learn a lexicon from. The words of a short one stand in for the source's directly.
    """
    if len(translation) <= _SHORT_TEXT:
        return translation, []
    return (), [train_words([pair for pair in zip(sentences, translation, strict=True) if pair[1].strip()])]


def gather(
    sides: Sides, dictionary: Dictionary, models: Sequence[WordModel], glosses: Sequence[str] = ()
) -> LexicalPrior:
    parts = [_from_counts(sides, model.counted.words, *model.counted.link_counts()) for model in models]
    parts += [_from_dictionary(sides, dictionary)] if dictionary else []
    parts += [_from_glosses(sides, glosses)] if glosses else []
    return reduce(LexicalPrior.plus, parts, LexicalPrior.none(sides))
