"""The first lexicon: cognates, that is terms that are written alike, or sound alike, in both languages.

    count(s, t) = balance(s, t) * min(likeness(s, t), 1.2)
    likeness(s, t) = 1.0 [same term] + 0.3 [same first four letters] + 0.4 [same consonants] + sound(s, t)
    sound(s, t) = min((the score of `names` - 0.76) / 0.15, 1), where the two sides' scripts differ
    balance(s, t) = exp(-min(|log(f(s) / f(t))|, |log(f(s) / f(t) / k)|))

f counts the sentences that hold a term, and k is the ratio of the two sides' numbers of sentences. Letters are compared
after romanisation. The test of four letters is that of Simard, Foster and Isabelle (1992). In a script without
blanks a name may be cut into several terms, and each of those counts as its cognate.
"""

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints, ranges
from bitextkit.core.pair_index import group_by
from bitextkit.lexical.bags import BothBags, TermBags
from bitextkit.lexical.names import LEAST_SCORE, CountedWords, find_namesakes, words_alike
from bitextkit.lexical.sounds import is_unspaced, main_script
from bitextkit.text.normalize import romanized, skeletons, without_accents
from bitextkit.text.vocabulary import EncodedText, look_up, number
from bitextkit.words.counts import WordPairs

_COUNTS = (1.0, 0.3, 0.4)  # For the same term, the same first letters and the same consonants.
_HIGHEST_COUNT = 1.2
_LEAST_BALANCE = 0.15
_MOST_PARTNERS = 12
_SURE_SOUND = 0.91
_MOST_SOUNDED = 30_000  # The commonest words of a side.
_MOST_RUN_TERMS = 5000  # A longer text soon learns its names, and their pieces are too common in it to help.
_SIMILAR_LETTERS = str.maketrans("kzyq", "ccic")


class _Keys(NamedTuple):
    keys: list[str]
    """An empty key matches nothing."""
    terms: Ints


def _distinct(keys: Ints, terms: Ints) -> tuple[Ints, Ints]:
    pairs = WordPairs.merged(WordPairs(keys, terms, np.ones(len(terms))))
    return pairs.source, pairs.target


def _matches(source: _Keys, target: _Keys, count: float) -> WordPairs:
    """Pair the terms that share a key, unless too many have it."""
    key_ids = {"": 0}
    target_keys, target_terms = _distinct(number(target.keys, key_ids), target.terms)
    source_keys, source_terms = _distinct(look_up(source.keys, key_ids).clip(0), source.terms)
    targets_by_key = group_by(target_keys, len(key_ids)).mapped(target_terms)
    sources_by_key = np.bincount(source_keys, minlength=len(key_ids))
    crowded = np.maximum(targets_by_key.lengths, sources_by_key) > _MOST_PARTNERS
    usable = (source_keys > 0) & ~crowded[source_keys]
    partners = targets_by_key.take(source_keys[usable])
    counts = np.full(len(partners.values), count)
    return WordPairs(source_terms[usable].repeat(partners.lengths), partners.values, counts)


def _first_terms(side: TermBags) -> Ints:
    return side.terms_of_word.values[side.terms_of_word.offsets[:-1]]


def _keys(side: TermBags) -> list[_Keys]:
    """Return a set of keys for each of `_COUNTS`."""
    all_terms = np.arange(len(side.terms), dtype=np.int32)
    first_terms = _first_terms(side)
    romans = [word if word.isascii() else romanized(without_accents(word)) for word in side.words]
    romans = [roman if roman.isascii() and roman.isalpha() else "" for roman in romans]
    spellings = [term if term.isalnum() else romanized(term) for term in side.terms]
    prefixes = [roman[:4].translate(_SIMILAR_LETTERS) if len(roman) > 3 else "" for roman in romans]
    consonants = [skeleton[:5] if len(skeleton) > 2 else "" for skeleton in skeletons(romans)]
    return [_Keys(spellings, all_terms), _Keys(prefixes, first_terms), _Keys(consonants, first_terms)]


def _counted_words(side: TermBags) -> CountedWords:
    """A word counts as often as its rarest term."""
    counts = np.minimum.reduceat(side.frequencies[side.terms_of_word.values], side.terms_of_word.offsets[:-1])
    counts[np.argsort(-counts, kind="stable")[_MOST_SOUNDED:]] = 0
    return CountedWords(side.words, counts)


def _sound_counts(scores: Floats) -> Floats:
    return np.minimum((scores - LEAST_SCORE) / (_SURE_SOUND - LEAST_SCORE), 1)


def _spelt_by_sound(named: TermBags, spelt: TermBags) -> WordPairs:
    """Pair the terms of words that sound alike. The second side is not in Latin letters."""
    names = _counted_words(named)
    size_ratio = len(spelt) / len(named)
    words, scores = words_alike(names, _counted_words(spelt), size_ratio)
    pairs = WordPairs(_first_terms(named)[words.source], _first_terms(spelt)[words.target], _sound_counts(scores))
    # Runs need terms that are plain stems. The miner's are not, and it writes the names into its text instead.
    if not is_unspaced(main_script(spelt.terms)) or len(spelt.text.values) > _MOST_RUN_TERMS:
        return WordPairs.merged(pairs)
    first_tokens, last_tokens, words_of_run, scores = find_namesakes(
        EncodedText(spelt.terms, spelt.text), names, size_ratio
    )
    lengths = last_tokens + 1 - first_tokens
    name_terms = _first_terms(named)[words_of_run].repeat(lengths)
    pieces = WordPairs(
        name_terms, spelt.text.values[ranges(first_tokens, lengths)], _sound_counts(scores).repeat(lengths)
    )
    return WordPairs.merged(pairs, pieces)


def _sound_alikes(sides: BothBags) -> WordPairs:
    source, target = sides
    source_script, target_script = main_script(source.words), main_script(target.words)
    if source_script == target_script or not source_script or not target_script:
        return WordPairs.none()
    if target_script == "LATIN" or (is_unspaced(source_script) and not is_unspaced(target_script)):
        return _spelt_by_sound(target, source).turned_round()
    return _spelt_by_sound(source, target)


def find_cognates(sides: BothBags) -> WordPairs:
    """Return term pairs with a count of up to about 1, less where their frequencies differ."""
    source, target = sides
    pairs = WordPairs.merged(*map(_matches, _keys(source), _keys(target), _COUNTS), _sound_alikes(sides))
    frequency_ratios = source.frequencies[pairs.source] / target.frequencies[pairs.target]
    # A translation of part of the text makes all of one side's words rarer.
    size_ratio = len(source) / len(target)
    imbalance = np.minimum(np.abs(np.log(frequency_ratios)), np.abs(np.log(frequency_ratios / size_ratio)))
    balance = np.exp(-imbalance)
    pairs = pairs._replace(counts=np.minimum(pairs.counts, _HIGHEST_COUNT) * balance)
    return pairs.take(np.flatnonzero(balance > _LEAST_BALANCE))
