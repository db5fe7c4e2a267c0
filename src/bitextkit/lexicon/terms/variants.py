"""Inflected forms of one word, found without a grammar.

Two words are variants if they differ only in their endings, share a translation (up to its ending), and most other
words that differ by the same two endings share one too. So "package" joins "packages", but "use" not "user".
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations, product, starmap

import numpy as np

from bitextkit.core.arrays import Ints
from bitextkit.lexicon.grouping import GroupCounts
from bitextkit.lexicon.terms.linked_text import LinkedText
from bitextkit.text.normalize import without_accents

_SHORTEST_STEM = 3
_LONGEST_ENDING = 3
_LEAST_LINK_SHARE = 0.2
_LEAST_CONFIRMED_SHARE = 0.65
_LEAST_CONFIRMED = 3
_CASE_GAP = 0.9  # It keeps German nouns from verbs.

Endings = tuple[str, str]
WordPair = tuple[int, int]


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


def _look_alikes(side: LinkedText, words: Iterable[int]) -> dict[Endings, list[WordPair]]:
    """Return the pairs of words that have one stem and one usual case, by their two endings."""
    by_stem = defaultdict(list)
    for word in words:
        spelling = without_accents(side.headwords[word])
        if not spelling[-1].isdigit():
            for stem in range(max(_SHORTEST_STEM, len(spelling) - _LONGEST_ENDING), len(spelling) + 1):
                by_stem[spelling[:stem]].append((spelling[stem:], word))
    capitalized = side.capitalized_shares.tolist()
    look_alikes = defaultdict(list)
    for family in by_stem.values():
        if len(family) > 1:
            for (first_ending, first), (second_ending, second) in combinations(sorted(family), 2):
                is_longest_stem = first_ending[:1] != second_ending[:1]
                if is_longest_stem and abs(capitalized[first] - capitalized[second]) <= _CASE_GAP:
                    look_alikes[first_ending, second_ending].append((first, second))
    return look_alikes


def _variants(side: LinkedText, other: LinkedText) -> Iterator[WordPair]:
    translations = _translations(side, other)

    def share_translation(words: WordPair) -> bool:
        first, second = words
        return any(starmap(_nearly_equal, product(translations[first], translations[second])))

    for endings, pairs in _look_alikes(side, translations).items():
        least = 1 if len("".join(endings)) == 1 else _LEAST_CONFIRMED
        if len(pairs) >= least:
            confirmed = list(filter(share_translation, pairs))
            if len(confirmed) >= max(least, _LEAST_CONFIRMED_SHARE * len(pairs)):
                yield from confirmed


def lemmas(side: LinkedText, other: LinkedText) -> Ints:
    """Return for each word the one that stands for all its variants."""
    lemma_of = np.arange(len(side.headwords), dtype=np.int32)
    firsts, seconds = np.array(list(_variants(side, other)), np.int32).reshape(-1, 2).T
    while (lemma_of[firsts] != lemma_of[seconds]).any():
        lowest = np.minimum(lemma_of[firsts], lemma_of[seconds])
        np.minimum.at(lemma_of, firsts, lowest)
        np.minimum.at(lemma_of, seconds, lowest)
    return lemma_of
