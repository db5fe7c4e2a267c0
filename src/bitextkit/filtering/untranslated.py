"""Noticing text that was copied, or left in the other side's language, from the corpus alone.

A side's copied share is that of its words which the other side has too. The pairs in which it is low show
what each language looks like: its script, and the words that are far commoner on its side than on the other.
"""

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints
from bitextkit.core.pair_index import PairIndex
from bitextkit.core.threads import parallel_map
from bitextkit.filtering.wrong_language import row_sums, scripts_of
from bitextkit.text.vocabulary import EncodedText, look_up, positions

_NEAR_COPY = 0.8
_MOSTLY_COPIED = 0.5
_LEAST_PAIRS_TO_COMPARE = 30
_USUAL_SCRIPT_SHARE = 0.8
_TYPICAL_RATIO = 4
_LEAST_TYPICAL_COUNT = 3
_FEWEST_FOREIGN = 3
_FOREIGN_SHARE = 0.4
_NATIVE_SHARE = 0.05


class LanguageFaults(NamedTuple):
    untranslated: Bools
    wrong_language: Bools


def is_shared(side: EncodedText, other: EncodedText) -> Bools:
    """Return, for each token, whether the other side of its pair has the same word."""
    index = PairIndex()
    index.add(other.ids.rows, other.ids.values)
    as_other_words = look_up(side.words, positions(other.words))[side.ids.values]
    return index.find(side.ids.rows, as_other_words) >= 0


def _copied_share(side: EncodedText, other: EncodedText) -> Floats:
    return row_sums(side.ids, is_shared(side, other)) / np.maximum(side.ids.lengths, 1)


def _lacks_usual_script(side: EncodedText, other: EncodedText, translated: Bools) -> Bools:
    """Only words that the other side never has show the script, or stale text could outvote the translations."""
    is_absent_there = look_up(side.words, positions(other.words)) < 0
    telling_tokens = is_absent_there[side.ids.values] & translated.repeat(side.ids.lengths)
    scripts = scripts_of(side.words)[side.ids.values]
    counts = np.bincount(scripts[telling_tokens], minlength=1)
    has_usual_script = counts.max() > _USUAL_SCRIPT_SHARE * counts.sum()
    return has_usual_script & (row_sums(side.ids, scripts == counts.argmax()) == 0)


def _counts_in(side: EncodedText, pairs: Bools) -> Ints:
    return np.bincount(side.ids.values[pairs.repeat(side.ids.lengths)], minlength=len(side.words))


def _in_other_language(side: EncodedText, other: EncodedText, translated: Bools) -> Bools:
    """Mark the lines in which many words are typical of the other side, and next to none of their own."""
    counts, other_counts = _counts_in(side, translated), _counts_in(other, translated)
    scale = (counts.sum() + 1) / (other_counts.sum() + 1)
    there = np.append(other_counts, 0)[look_up(side.words, positions(other.words))][side.ids.values]
    here = counts[side.ids.values] - translated.repeat(side.ids.lengths)  # A token does not vouch for itself.
    foreign = row_sums(side.ids, (there >= _LEAST_TYPICAL_COUNT) & (there * scale > _TYPICAL_RATIO * here))
    native = row_sums(side.ids, (here > 0) & (here > _TYPICAL_RATIO * there * scale))
    lengths = side.ids.lengths
    return (foreign >= np.maximum(_FEWEST_FOREIGN, _FOREIGN_SHARE * lengths)) & (native <= _NATIVE_SHARE * lengths)


def _languages_are_close(copied: Floats) -> bool:
    """Whether translations as a rule share many of their words, as between Croatian and Bosnian."""
    changed = copied[copied < 1]
    if len(changed) < max(_LEAST_PAIRS_TO_COMPARE, len(copied) / 2):
        return False
    return bool(np.quantile(changed, 0.25) > _MOSTLY_COPIED / 2)


def language_faults(source: EncodedText, target: EncodedText) -> LanguageFaults:
    """The two sides hold only words: no numbers and no punctuation."""
    both_ways = (source, target), (target, source)
    source_share, target_share = parallel_map(lambda sides: _copied_share(*sides), both_ways)
    copied = np.minimum(source_share, target_share)
    has_words = np.minimum(source.ids.lengths, target.ids.lengths) > 0
    translated = has_words & (copied < _MOSTLY_COPIED)

    def is_foreign(sides: tuple[EncodedText, EncodedText]) -> Bools:
        return _lacks_usual_script(*sides, translated) | _in_other_language(*sides, translated)

    wrong_language = np.logical_or(*parallel_map(is_foreign, both_ways))
    if _languages_are_close(copied[has_words]):
        near_copy = copied == 1
    else:
        # If one side adds nothing to the other, it is a part of it.
        near_copy = (copied >= _NEAR_COPY) | (np.maximum(source_share, target_share) == 1) & (copied > _MOSTLY_COPIED)
    untranslated = near_copy | wrong_language & ~translated
    return LanguageFaults(untranslated, wrong_language & ~untranslated)
