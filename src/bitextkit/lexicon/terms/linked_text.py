"""One side of an aligned corpus as a single run of words, with its links to the other."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bitextkit.core.arrays import Array, Bools, Floats, Ints
from bitextkit.lexicon.copies import copied_words, untranslated_pairs
from bitextkit.lexicon.grouping import GroupCounts, group_means, smoothed
from bitextkit.lexicon.headwords import PUNCTUATION, headwords
from bitextkit.phrases.long_pairs import without_skipped_pairs
from bitextkit.results.links import Links
from bitextkit.results.tokens import TokenizedText
from bitextkit.text.scripts import HAN, HANGUL
from bitextkit.text.vocabulary import number

BREAK = PUNCTUATION
"""The word of a token that no term holds: punctuation, a number, or part of a pair that was left untranslated."""

_MOST_CAPITALIZED = 0.7  # Of a sentence's longer words; more, and it is a heading.
_PASSAGE_WORDS = 200
USUAL_SPREAD = 0.8
_SYLLABLE_SIGN = re.compile(f"[{HAN}{HANGUL}]")


@dataclass(frozen=True)
class LinkedText:
    """Tokens are numbered through all sentences."""

    text: TokenizedText
    headwords: Sequence[str]
    words: Ints
    """Each token's position in `headwords`."""
    linked_tokens: Ints
    """This side's token of each link. The two sides list the links in one order."""
    link_scores: Floats

    @cached_property
    def sentences(self) -> Ints:
        return self.text.ids.rows

    @cached_property
    def _copies(self) -> Ints:
        numbers = number(self.text.sentences, {})
        return np.bincount(numbers)[numbers]

    def copies_of_sentence(self, tokens: Ints) -> Ints:
        """Return how often the side has the sentence of each of these tokens."""
        return self._copies[self.sentences[tokens]]

    @cached_property
    def frequencies(self) -> Ints:
        """Breaks are not counted."""
        return np.bincount(self.words[self.words != BREAK], minlength=len(self.headwords))

    @cached_property
    def linked_words(self) -> Ints:
        return self.words[self.linked_tokens]

    @cached_property
    def is_linked(self) -> Bools:
        return np.bincount(self.linked_tokens, minlength=len(self.words)) > 0

    @cached_property
    def opens_sentence(self) -> Bools:
        return np.diff(self.sentences, prepend=-1) != 0

    @cached_property
    def follows_word(self) -> Bools:
        return self.before(self.words) != BREAK

    @cached_property
    def shows_case(self) -> Bools:
        """Whether a token's case is its own, and not that of a sentence's start or of a heading in capitals."""
        is_long = self.letters[self.words] > 3
        capitalized = group_means(self.sentences[is_long], self.has_capital[is_long], len(self.text))
        return self.follows_word & (capitalized <= _MOST_CAPITALIZED)[self.sentences]

    @cached_property
    def has_capital(self) -> Bools:
        return self.of_forms(lambda form: form != form.lower())

    @cached_property
    def capitalized_shares(self) -> Floats:
        """For each word, how often it has a capital in the midst of a sentence."""
        tokens = self.shows_case
        return group_means(self.words[tokens], self.has_capital[tokens], len(self.headwords))

    @cached_property
    def letters(self) -> Ints:
        """Each word's length. A sign for a whole syllable is worth three letters."""
        return np.array([len(word) * (3 if _SYLLABLE_SIGN.match(word) else 1) for word in self.headwords])

    def of_forms(self, test: Callable[[str], object]) -> Bools:
        """Return for each token whether it passes the test as it is written."""
        return np.array([bool(test(form)) for form in self.text.forms], bool)[self.text.ids.values]

    def before(self, values: Array) -> Array:
        """Return for each token the value of the one before it, or zero at the start of a sentence."""
        return np.roll(values, 1) * ~self.opens_sentence

    def after(self, values: Array) -> Array:
        return np.roll(values * ~self.opens_sentence, -1)

    def spread(self, words: Ints, doubt: float) -> Floats:
        """Return the passages that hold each word, over those that would if its tokens fell at random.

        `words` has each token's word or lemma. Rare ones are drawn towards the usual figure, as if by `doubt` tokens.
        """
        size = len(self.headwords)
        passages = np.cumsum(self.words != BREAK, dtype=np.int32) // _PASSAGE_WORDS
        passage_count = int(passages.max(initial=0)) + 1
        holding = np.bincount(GroupCounts.of(words, passages).groups, minlength=size)
        occurrences = np.maximum(np.bincount(words, minlength=size), 1)
        expected = passage_count * (1 - (1 - 1 / passage_count) ** occurrences)
        return smoothed(holding / expected, np.minimum(occurrences, 3 * (passage_count - 1)), USUAL_SPREAD, doubt)


def _words_with_letters(text: TokenizedText) -> tuple[Sequence[str], Ints]:
    listed = headwords(text)
    has_letter = np.array([word.isalpha() or any(map(str.isalpha, word)) for word in listed.forms])
    return listed.forms, np.where(has_letter[listed.ids.values], listed.ids.values, BREAK).astype(np.int32)


def linked_texts(links: Links) -> tuple[LinkedText, LinkedText]:
    """Return the source and the target, with only the links between two words."""
    links = without_skipped_pairs(links)
    source_headwords, source_words = _words_with_letters(links.source)
    target_headwords, target_words = _words_with_letters(links.target)
    source_tokens, target_tokens = links.tokens()
    of_words = (source_words[source_tokens] != BREAK) & (target_words[target_tokens] != BREAK)

    copies = copied_words(source_headwords, target_headwords)
    is_copy = copies[source_words[source_tokens]] == target_words[target_tokens]
    pairs = links.cells.rows
    is_untranslated = untranslated_pairs(pairs[of_words], is_copy[of_words], len(links))
    source_words[is_untranslated[links.source.ids.rows]] = BREAK
    target_words[is_untranslated[links.target.ids.rows]] = BREAK

    kept = of_words & ~is_untranslated[pairs]
    return (
        LinkedText(links.source, source_headwords, source_words, source_tokens[kept], links.scores[kept]),
        LinkedText(links.target, target_headwords, target_words, target_tokens[kept], links.scores[kept]),
    )
