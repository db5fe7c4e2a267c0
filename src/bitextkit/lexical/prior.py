"""The lexical prior: what a dictionary and word models say beforehand, as pseudo-counts of the texts' terms.

    c(s, t) = w * (sum of the counts of the word pairs that hold the terms s and t)
    n(s) = w * (sum of the occurrences of the words that hold s)

A model gives its expected links, and a dictionary entry a fixed count. `lexical.model` adds both to the counts of the
texts' links, as the parameters of a Dirichlet prior are added. w is 1, except for texts that translate each other:
there it is 100 / (the source's sentences), kept between 0.1 and 1.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints, Ragged
from bitextkit.lexical.bags import BothBags, TermBags
from bitextkit.text.dictionary import Dictionary, check_dictionary
from bitextkit.words.counts import WordPairs
from bitextkit.words.model import WordModel
from bitextkit.words.training_corpus import number_dictionary

SHORT_TEXT = 100  # Sentences.
_LEAST_WEIGHT = 0.1
_SURE_SHARE = 0.15
_PRESENT_SHARE = 0.1


class LexicalPrior(NamedTuple):
    pairs: WordPairs
    occurrences: tuple[Floats, Floats]
    """How often each side's terms occurred in the text that the counts came from."""
    untranslated: tuple[Floats, Floats]
    """For each term, how likely it is to have been left untranslated, as all its known translations are absent."""

    @classmethod
    def none(cls, sides: BothBags) -> LexicalPrior:
        zeros = np.zeros(len(sides[0].terms)), np.zeros(len(sides[1].terms))
        return cls(WordPairs.none(), zeros, zeros)

    def plus(self, other: LexicalPrior) -> LexicalPrior:
        source, target = map(np.add, self.occurrences, other.occurrences)
        source_untranslated, target_untranslated = map(np.maximum, self.untranslated, other.untranslated)
        pairs = WordPairs.merged(self.pairs, other.pairs)
        return LexicalPrior(pairs, (source, target), (source_untranslated, target_untranslated))

    def sure(self) -> WordPairs:
        """Return the pairs that make up a good part of both their terms' occurrences."""
        mean_occurrences = np.sqrt(self.occurrences[0][self.pairs.source] * self.occurrences[1][self.pairs.target])
        return self.pairs.take(np.flatnonzero(self.pairs.counts > _SURE_SHARE * (mean_occurrences + 1)))


class PriorSettings(NamedTuple):
    """How an engine turns word pairs into its prior."""

    terms_of: Callable[[Sequence[str], TermBags], Ragged]
    """Gives each word's terms in the numbers of a side, with -1 for those that it lacks."""
    entry_count: float
    """The links that a dictionary entry counts for."""
    by_position: bool
    """If so, all words have equally many terms, and the nth pairs with the nth. If not, each pairs with each."""
    parallel_texts: bool
    """Whether the sides translate each other. Then it means something if a term's known translations are absent."""


def _sum_by_term(side: TermBags, terms: Ints, amounts: Floats) -> Floats:
    """Add up the amounts of each term, passing over -1."""
    return np.bincount(terms + 1, amounts, len(side.terms) + 1)[1:].astype(np.float64)


def _term_pairs(pairs: WordPairs, terms: Sequence[Ragged], by_position: bool) -> WordPairs:
    """`terms` has those of each side's words."""
    sources = terms[0].take(pairs.source)
    counts = pairs.counts.repeat(sources.lengths)
    if by_position:
        return WordPairs(sources.values, terms[1].take(pairs.target).values, counts)
    targets = terms[1].take(pairs.target.repeat(sources.lengths))
    return WordPairs(sources.values.repeat(targets.lengths), targets.values, counts.repeat(targets.lengths))


def _is_present(pairs: WordPairs) -> Bools:
    return (pairs.source >= 0) & (pairs.target >= 0)


def _prior(sides: BothBags, pairs: WordPairs, occurrences: Sequence[Floats], parallel_texts: bool) -> LexicalPrior:
    """`pairs` may hold -1 for terms that the texts lack."""
    present = WordPairs.merged(pairs.take(np.flatnonzero(_is_present(pairs))))
    if not parallel_texts:
        return LexicalPrior.none(sides)._replace(pairs=present, occurrences=(occurrences[0], occurrences[1]))
    # A long text soon has a better lexicon of its own, and outside counts would push free translations into gaps.
    weight = max(min(1, SHORT_TEXT / len(sides[0])), _LEAST_WEIGHT)

    def untranslated(side: int) -> Floats:
        all_links = _sum_by_term(sides[side], pairs[side], pairs.counts)
        present_links = np.bincount(present[side], present.counts, len(sides[side].terms))
        translated = present_links > _PRESENT_SHARE * all_links
        absent = (all_links > 0) & ~translated
        # The more of the known translations do occur, the more it means when one does not.
        reliability = translated.sum() / max(translated.sum() + absent.sum(), 1)
        return weight * absent * reliability * np.minimum(all_links / (occurrences[side] + 0.5), 1)

    return LexicalPrior(
        present._replace(counts=weight * present.counts),
        (weight * occurrences[0], weight * occurrences[1]),
        (untranslated(0), untranslated(1)),
    )


def from_counts(
    sides: BothBags, settings: PriorSettings, words: Sequence[Sequence[str]], pairs: WordPairs,
    occurrences: Sequence[Floats],
) -> LexicalPrior:  # fmt: skip
    """`pairs` numbers each side's `words`, and `occurrences` has a count for each of those."""
    terms = list(map(settings.terms_of, words, sides))
    term_occurrences = [
        _sum_by_term(sides[side], terms[side].values, occurrences[side][terms[side].rows]) for side in (0, 1)
    ]
    return _prior(sides, _term_pairs(pairs, terms, settings.by_position), term_occurrences, settings.parallel_texts)


def _from_dictionary(sides: BothBags, settings: PriorSettings, dictionary: Dictionary) -> LexicalPrior:
    entries = check_dictionary(dictionary, set(sides[0].words), set(sides[1].words))
    word_ids: list[dict[str, int]] = [{}, {}]
    pairs = number_dictionary(entries, word_ids)
    pairs = pairs._replace(counts=np.minimum(pairs.counts, 1) * settings.entry_count)
    words = list(map(list, word_ids))
    if not settings.parallel_texts:
        occurrences = [np.bincount(pairs[side], pairs.counts, len(words[side])) for side in (0, 1)]
        return from_counts(sides, settings, words, pairs, occurrences)
    pairs = _term_pairs(pairs, list(map(settings.terms_of, words, sides)), settings.by_position)
    # Only the translations that the texts hold share a term's probability.
    present_counts = pairs.counts * _is_present(pairs)
    occurrences = [_sum_by_term(sides[side], pairs[side], present_counts) for side in (0, 1)]
    return _prior(sides, pairs, occurrences, parallel_texts=True)


def gather(
    sides: BothBags, settings: PriorSettings, dictionary: Dictionary, models: Sequence[WordModel]
) -> LexicalPrior:
    """Return what a dictionary and word models say of the terms of two texts."""
    parts = [from_counts(sides, settings, model.counted.words, *model.counted.link_counts()) for model in models]
    if dictionary:
        parts.append(_from_dictionary(sides, settings, dictionary))
    return reduce(LexicalPrior.plus, parts, LexicalPrior.none(sides))
