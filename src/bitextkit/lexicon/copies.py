"""Words that stand the same on both sides, which tell a reader of a dictionary little."""

from collections.abc import Sequence

import numpy as np

from bitextkit.core.arrays import Bools, Ints
from bitextkit.lexicon.grouping import group_means
from bitextkit.text.vocabulary import look_up, positions

_UNTRANSLATED = 0.8  # The share of a pair's links that join a word to its copy.
_LEAST_JUDGED_LINKS = 3  # A shorter pair may be a name, or a word that both languages have.


def copied_words(source_headwords: Sequence[str], target_headwords: Sequence[str]) -> Ints:
    """Return for each source word the target word that is spelt the same, or -1."""
    return look_up(source_headwords, positions(target_headwords))


def untranslated_pairs(pair_of_link: Ints, joins_copies: Bools, pair_count: int) -> Bools:
    """Return which sentence pairs were left untranslated, given their links between words."""
    is_judged = np.bincount(pair_of_link, minlength=pair_count) >= _LEAST_JUDGED_LINKS
    return is_judged & (group_means(pair_of_link, joins_copies, pair_count) >= _UNTRANSLATED)


def goes_last(source: str, best_target: str) -> bool:
    """Whether a word is listed after the others: a number, or one that is its own translation."""
    return source == best_target or not source.lstrip("'’")[:1].isalpha()
