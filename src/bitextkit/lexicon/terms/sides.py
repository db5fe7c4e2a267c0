"""What is known of each token of a side: its lemma, and whether a term may start or end with it."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints, offsets_of
from bitextkit.lexicon.grouping import GroupCounts, group_means
from bitextkit.lexicon.terms.function_words import function_odds
from bitextkit.lexicon.terms.linked_text import BREAK, LinkedText, linked_texts
from bitextkit.lexicon.terms.variants import lemmas
from bitextkit.results.links import Links
from bitextkit.text.scripts import HAN, KANA, MYANMAR, THAI_AND_LAO

_LEAST_FUNCTION_ODDS = 0.3
_WITHOUT_BLANKS = re.compile(f"[{HAN}{KANA}{MYANMAR}{THAI_AND_LAO}]")
_BOUND_SHARE = 0.75
_LEAST_BOUND_COUNT = 3
_PARTICLE_SHARE = 0.01


@dataclass(frozen=True)
class AnalyzedSide(LinkedText):
    lemma_of_word: Ints
    function_odds: Floats
    """For each word."""

    @cached_property
    def lemmas(self) -> Ints:
        return self.lemma_of_word[self.words]

    @cached_property
    def bound_to_next(self) -> Bools:
        """Where a script has no blanks, names and new words come in pieces, of which one seldom lacks the other."""
        may_be_piece = np.array([bool(_WITHOUT_BLANKS.match(word)) for word in self.headwords])
        may_be_piece &= ~(self._is_very_common & (self.function_odds > _LEAST_FUNCTION_ODDS))
        following = self.after(self.words)
        tokens = np.flatnonzero(may_be_piece[self.words] & may_be_piece[following])
        bigrams = GroupCounts.of(self.words[tokens], following[tokens])
        rarer = np.minimum(self.frequencies[bigrams.groups], self.frequencies[bigrams.values])
        is_bound = bigrams.counts >= np.maximum(_BOUND_SHARE * rarer, _LEAST_BOUND_COUNT)
        bound = np.zeros(len(self.words), bool)
        bound[tokens] = is_bound[bigrams.row_of_item]
        return bound

    @cached_property
    def is_content(self) -> Bools:
        is_content_word = self.function_odds < _LEAST_FUNCTION_ODDS
        is_content_word |= group_means(self.words, self.is_acronym, len(self.headwords)) > 0.5
        is_content_word[BREAK] = False
        return is_content_word[self.words] | self.bound_to_next | self.before(self.bound_to_next)

    @cached_property
    def is_acronym(self) -> Bools:
        return self.of_forms(lambda form: len(form) > 1 and form.isupper())

    @cached_property
    def is_particle(self) -> Bools:
        """The commonest function words, which other languages often write as part of a word."""
        return self._is_very_common[self.words] & ~self.is_content

    @cached_property
    def _is_very_common(self) -> Bools:
        return self.frequencies >= _PARTICLE_SHARE * max(self.frequencies.sum(), 500)

    @cached_property
    def content_before(self) -> Ints:
        """For each token, and for the end, the number of content words so far."""
        return offsets_of(self.is_content)

    @cached_property
    def content_tokens(self) -> Ints:
        return np.flatnonzero(self.is_content).astype(np.int32)

    @cached_property
    def stretches(self) -> Ints:
        """For each token, the number of its run of words."""
        return offsets_of(~self.goes_on)[:-1].astype(np.int32)

    @cached_property
    def goes_on(self) -> Bools:
        """Whether a token and the next are words of one sentence."""
        return (self.words != BREAK) & (self.after(self.words) != BREAK)


def analyze(links: Links) -> tuple[AnalyzedSide, AnalyzedSide]:
    source, target = linked_texts(links)
    source_lemmas, target_lemmas = lemmas(source, target), lemmas(target, source)
    source_odds, target_odds = function_odds(source, target, source_lemmas, target_lemmas)
    return _side(source, source_lemmas, source_odds), _side(target, target_lemmas, target_odds)


def _side(linked: LinkedText, lemma_of_word: Ints, odds: Floats) -> AnalyzedSide:
    side = AnalyzedSide(
        linked.text, linked.headwords, linked.words, linked.linked_tokens, linked.link_scores, lemma_of_word, odds
    )
    vars(side).update(vars(linked))  # With the properties that are cached already.
    return side
