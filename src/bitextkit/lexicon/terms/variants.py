"""Inflected forms of one word, found without a grammar.

Two words are variants if they differ only in their endings, share a translation (up to its ending), and most other
words that differ by the same two endings share one too. So "package" joins "packages", but "use" not "user".
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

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
_CASE_GAP = 0.9

Endings = tuple[str, str]


def _nearly_equal(first: str, second: str) -> bool:
    """Whether they differ by two last letters at most, both words' taken together."""
    if first[:_SHORTEST_STEM] != second[:_SHORTEST_STEM]:
        return False
    stem = (len(first) + len(second) - 1) // 2
    return min(len(first), len(second)) >= stem and first[:stem] == second[:stem]


def _translations(side: LinkedText, other: LinkedText) -> dict[int, list[str]]:
    pairs = GroupCounts.of(side.linked_words, other.linked_words)
    usual = pairs.counts >= _LEAST_LINK_SHARE * np.bincount(side.linked_words)[pairs.groups]
    translations = defaultdict(list)
    for word, partner in zip(pairs.groups[usual].tolist(), pairs.values[usual].tolist(), strict=True):
        translations[word].append(without_accents(other.headwords[partner]))
    return translations


def _look_alikes(headwords: Sequence[str], words: Sequence[int]) -> Iterator[tuple[int, int, Endings]]:
    by_stem = defaultdict(list)
    for word in words:
        spelling = without_accents(headwords[word])
        if not spelling[-1].isdigit():
            for stem in range(max(_SHORTEST_STEM, len(spelling) - _LONGEST_ENDING), len(spelling) + 1):
                by_stem[spelling[:stem]].append((spelling[stem:], word))
    for family in by_stem.values():
        for (first_ending, first), (second_ending, second) in combinations(sorted(family), 2):
            if first_ending[:1] != second_ending[:1]:  # Otherwise they meet under a longer stem.
                yield first, second, (first_ending, second_ending)


def lemmas(side: LinkedText, other: LinkedText) -> Ints:
    """Return for each word the one that stands for all its variants."""
    translations = _translations(side, other)
    capitalized = side.capitalized_shares.tolist()
    seen: Counter[Endings] = Counter()
    confirmed = defaultdict(list)
    for first, second, endings in _look_alikes(side.headwords, list(translations)):
        if abs(capitalized[first] - capitalized[second]) > _CASE_GAP:  # As German nouns and verbs are.
            continue
        seen[endings] += 1
        if any(_nearly_equal(one, another) for one in translations[first] for another in translations[second]):
            confirmed[endings].append((first, second))

    lemma_of = np.arange(len(side.headwords), dtype=np.int32)
    variants = [
        pair
        for endings, pairs in confirmed.items()
        if len(pairs) >= _LEAST_CONFIRMED_SHARE * seen[endings]
        and (len(pairs) >= _LEAST_CONFIRMED or len("".join(endings)) == 1)
        for pair in pairs
    ]
    if variants:
        firsts, seconds = np.array(variants).T
        while (lemma_of[firsts] != lemma_of[seconds]).any():
            lowest = np.minimum(lemma_of[firsts], lemma_of[seconds])
            np.minimum.at(lemma_of, firsts, lowest)
            np.minimum.at(lemma_of, seconds, lowest)
    return lemma_of
