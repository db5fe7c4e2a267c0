"""Function words, told by their links and their places instead of by a list.

A function word is frequent, short, spread evenly over the text, and seldom linked to one and the same word. It does not
close a phrase or follow an article, as nouns do, and it has no fixed partner, as "ad" has in "ad hoc". Its translation
is all that too, so a word's odds are averaged with those of the words that it is linked to.
"""

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.threads import parallel_map
from bitextkit.lexicon.grouping import GroupCounts, group_means, smoothed
from bitextkit.lexicon.terms.linked_text import BREAK, USUAL_SPREAD, LinkedText

_COMMONEST = 4  # So many words stand in for the articles.
_SET_PHRASE = 0.7
_CONTENT_ODDS = -2.5


def _steadiness(side: LinkedText, partner_lemmas: Ints) -> Floats:
    """Return the share of each word's occurrences that are linked to its commonest partner."""
    pairs = GroupCounts.of(side.linked_words, partner_lemmas)
    most_links = np.zeros(len(side.headwords), np.int64)
    np.maximum.at(most_links, pairs.groups, pairs.counts)
    shares = np.minimum(most_links / np.maximum(side.frequencies, 1), 1)
    return smoothed(shares, side.frequencies, usual=0.7, doubt=2)


def _in_set_phrase(side: LinkedText) -> Floats:
    """Return for each word the greatest share of both its and a neighbour's occurrences that the two have together."""
    following = side.after(side.words)
    is_bigram = (side.words != BREAK) & (following != BREAK)
    bigrams = GroupCounts.of(side.words[is_bigram], following[is_bigram])
    shares = (bigrams.counts - 1) / np.maximum(side.frequencies[bigrams.groups], side.frequencies[bigrams.values])
    greatest = np.zeros(len(side.headwords))
    np.maximum.at(greatest, bigrams.groups, shares)
    np.maximum.at(greatest, bigrams.values, shares)
    return greatest


def _odds_alone(side: LinkedText, partner_lemmas: Ints) -> Floats:
    size = len(side.headwords)
    frequencies = side.frequencies
    repeats_per_thousand = 1000 * (frequencies - 1) / max(frequencies.sum(), 1000)
    closing = group_means(side.words, side.after(side.words) == BREAK, size)
    closing = smoothed(closing, frequencies, usual=0.15, doubt=10)
    least_common = np.sort(frequencies)[-_COMMONEST:][0]
    token_frequencies = frequencies[side.words]
    follows_article = side.before(token_frequencies) > np.maximum(token_frequencies, least_common - 1)
    odds = (
        0.7 * np.log(np.clip(repeats_per_thousand, 0.1, 5))
        + 2 * np.log(4.5 / np.clip(side.letters, 1, 9))
        + 5 * (side.spread(side.words, doubt=10) - USUAL_SPREAD)
        + 4 * (0.65 - _steadiness(side, partner_lemmas))
        - 10 * np.minimum(closing, 0.2)
        - 2 * group_means(side.words, follows_article, size)
        + 0.7
    )
    return np.where(_in_set_phrase(side) >= _SET_PHRASE, np.minimum(odds, _CONTENT_ODDS), odds)


def function_odds(source: LinkedText, target: LinkedText, source_lemmas: Ints, target_lemmas: Ints) -> list[Floats]:
    """Return for each side's words the log-odds that they are function words."""
    sides = source, target
    partner_lemmas = target_lemmas[target.linked_words], source_lemmas[source.linked_words]
    alone = list(parallel_map(lambda side: _odds_alone(sides[side], partner_lemmas[side]), range(2)))
    odds = []
    for side, other, side_odds, other_odds in zip(sides, sides[::-1], alone, alone[::-1], strict=True):
        size = len(side.headwords)
        of_partners = group_means(side.linked_words, other_odds[other.linked_words], size)
        linked_share = np.bincount(side.linked_words, minlength=size) / np.maximum(side.frequencies, 1)
        trust = 0.5 * np.minimum(linked_share, 1)
        odds.append((1 - trust) * side_odds + trust * of_partners)
    return odds
