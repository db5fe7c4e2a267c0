"""The first lexicon: units that are written alike, or sound alike, in both languages."""

from collections.abc import Sequence

import numpy as np

from bitextkit.core.arrays import Ints
from bitextkit.core.pair_index import group_by
from bitextkit.lexical.bags import BothBags, TermBags
from bitextkit.text.normalize import romanized, skeletons, without_accents
from bitextkit.text.vocabulary import look_up, number
from bitextkit.words.counts import WordPairs

_COUNTS = (1.0, 0.3, 0.4)  # For the same unit, the same first letters and the same consonants.
_LEAST_BALANCE = 0.15
_MOST_PARTNERS = 12
_SIMILAR_LETTERS = str.maketrans("kzyq", "ccic")


def _matches(keys: Sequence[tuple[list[str], Ints]], weight: float) -> WordPairs:
    """Pair the units that share a key. Each side gives its keys, and the unit of each."""
    ids: dict[str, int] = {"": 0}
    targets = WordPairs.merged(WordPairs(number(keys[1][0], ids), keys[1][1], np.ones(len(keys[1][1]))))
    sources = WordPairs.merged(WordPairs(look_up(keys[0][0], ids).clip(0), keys[0][1], np.ones(len(keys[0][1]))))
    partners = group_by(targets.source, len(ids)).mapped(targets.target)
    crowded = np.maximum(partners.lengths, np.bincount(sources.source, minlength=len(ids))) > _MOST_PARTNERS
    sources = sources.take(np.flatnonzero((sources.source > 0) & ~crowded[sources.source]))
    found = partners.take(sources.source)
    return WordPairs(sources.target.repeat(found.lengths), found.values, np.full(len(found.values), weight))


def _keys(side: TermBags) -> list[tuple[list[str], Ints]]:
    all_units = np.arange(len(side.units), dtype=np.int32)
    romans = [romanized(without_accents(word)) for word in side.words]
    romans = [roman if roman.isascii() and roman.isalpha() else "" for roman in romans]
    first_units = side.units_of_word.values[side.units_of_word.offsets[:-1]]
    prefixes = [roman[:4].translate(_SIMILAR_LETTERS) if len(roman) > 3 else "" for roman in romans]
    sounds = [short[:5] if len(short) > 2 else "" for short in skeletons(romans)]
    marks = [unit if unit.isalnum() else romanized(unit) for unit in side.units]
    return [(marks, all_units), (prefixes, first_units), (sounds, first_units)]


def find_cognates(sides: BothBags) -> WordPairs:
    """Return unit pairs with a count of up to about 1, less where their frequencies differ."""
    found = WordPairs.merged(*map(_matches, zip(_keys(sides[0]), _keys(sides[1]), strict=True), _COUNTS))
    # A translation of part of the text makes all of one side's words rarer.
    source, target = (side.frequencies[units] for side, units in zip(sides, found[:2], strict=True))
    scale = len(sides[0]) / len(sides[1])
    balance = np.exp(-np.minimum(np.abs(np.log(source / target)), np.abs(np.log(source / target / scale))))
    return WordPairs(found.source, found.target, np.minimum(found.counts, 1.2) * balance).take(
        np.flatnonzero(balance > _LEAST_BALANCE)
    )
