"""Inflected forms of one word, found without a grammar.

Two words are variants if they differ only in their endings, share a translation (up to its ending), and most other
words that differ by the same two endings share one too. So "package" joins "packages", but "use" not "user".
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product, starmap
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Ints, code_points, ranges
from bitextkit.lexicon.grouping import NONE, GroupCounts, number_spans
from bitextkit.lexicon.terms.linked_text import LinkedText
from bitextkit.text.normalize import without_accents

_SHORTEST_STEM = 3
_LONGEST_ENDING = 3
_LEAST_LINK_SHARE = 0.2
_LEAST_CONFIRMED_SHARE = 0.65
_LEAST_CONFIRMED = 3
_CASE_GAP = 0.9  # It keeps German nouns from verbs.


def _nearly_equal(first: str, second: str) -> bool:
    """Whether they differ by two last letters at most, both words' taken together."""
    if first[:_SHORTEST_STEM] != second[:_SHORTEST_STEM]:
        return False
    stem = (len(first) + len(second) - 1) // 2
    return min(len(first), len(second)) >= stem and first[:stem] == second[:stem]


def _translations(side: LinkedText, other: LinkedText) -> dict[int, list[str]]:
    pairs = GroupCounts.of(side.linked_words, other.linked_words)
    usual = pairs.counts >= _LEAST_LINK_SHARE * np.bincount(side.linked_words)[pairs.groups]
    spellings = list(map(without_accents, other.headwords))
    translations = defaultdict(list)
    for word, partner in zip(pairs.groups[usual].tolist(), pairs.values[usual].tolist(), strict=True):
        translations[word].append(spellings[partner])
    return translations


class _Cuts(NamedTuple):
    """Words cut into a stem and an ending, in every way. Each column has numbers, sorted by stem and ending."""

    words: Ints
    stems: Ints
    endings: Ints
    ending_lengths: Ints
    next_letters: Ints

    @classmethod
    def of(cls, headwords: Sequence[str], words: Iterable[int]) -> "_Cuts":
        kept = [word for word in words if not headwords[word][-1].isdigit()]
        spellings = code_points([without_accents(headwords[word]) for word in kept])
        cut_counts = (spellings.lengths - _SHORTEST_STEM + 1).clip(0, _LONGEST_ENDING + 1)
        rows = np.arange(len(kept)).repeat(cut_counts)
        lengths = ranges(np.zeros_like(cut_counts), cut_counts)
        starts, stops = spellings.offsets[rows], spellings.offsets[rows + 1]
        stems = number_spans(spellings.values, starts, stops - lengths)
        letters = np.append(spellings.values, NONE)
        has_ending = lengths > 0
        endings = np.full(len(rows), NONE, np.int32)
        endings[has_ending] = number_spans(letters, (stops - lengths)[has_ending], stops[has_ending])
        next_letters = np.where(has_ending, letters[stops - lengths], NONE)
        cuts = cls(np.array(kept, np.int32)[rows], stems, endings, lengths, next_letters)
        order = np.lexsort((cuts.endings, cuts.stems))
        return cls(*(column[order] for column in cuts))

    def look_alikes(self) -> tuple[Ints, Ints]:
        """Return the pairs of rows whose stem is the longest that their two words share."""
        rows = np.arange(len(self.stems))
        later_with_stem = self.stems.searchsorted(self.stems, "right") - rows - 1
        firsts = rows.repeat(later_with_stem)
        seconds = ranges(rows + 1, later_with_stem)
        parts_here = self.next_letters[firsts] != self.next_letters[seconds]
        return firsts[parts_here], seconds[parts_here]


def _variants(side: LinkedText, other: LinkedText) -> tuple[Ints, Ints]:
    translations = _translations(side, other)
    cuts = _Cuts.of(side.headwords, translations)
    firsts, seconds = cuts.look_alikes()
    capitalized = side.capitalized_shares[cuts.words]
    has_one_case = np.abs(capitalized[firsts] - capitalized[seconds]) <= _CASE_GAP
    firsts = firsts[has_one_case]
    seconds = seconds[has_one_case]

    ending_pairs = GroupCounts.of(cuts.endings[firsts], cuts.endings[seconds])
    seen = ending_pairs.counts[ending_pairs.row_of_item]
    least = np.where(cuts.ending_lengths[firsts] + cuts.ending_lengths[seconds] == 1, 1, _LEAST_CONFIRMED)
    first_words = cuts.words[firsts]
    second_words = cuts.words[seconds]
    asked = np.flatnonzero(seen >= least)
    is_confirmed = np.zeros(len(firsts), bool)
    is_confirmed[asked] = [
        any(starmap(_nearly_equal, product(translations[first], translations[second])))
        for first, second in zip(first_words[asked].tolist(), second_words[asked].tolist(), strict=True)
    ]
    confirmed = np.bincount(ending_pairs.row_of_item, is_confirmed)[ending_pairs.row_of_item]
    is_variant = is_confirmed & (confirmed >= np.maximum(least, _LEAST_CONFIRMED_SHARE * seen))
    return first_words[is_variant], second_words[is_variant]


def lemmas(side: LinkedText, other: LinkedText) -> Ints:
    """Return for each word the one that stands for all its variants."""
    lemma_of = np.arange(len(side.headwords), dtype=np.int32)
    firsts, seconds = _variants(side, other)
    while (lemma_of[firsts] != lemma_of[seconds]).any():
        lowest = np.minimum(lemma_of[firsts], lemma_of[seconds])
        np.minimum.at(lemma_of, firsts, lowest)
        np.minimum.at(lemma_of, seconds, lowest)
    return lemma_of
