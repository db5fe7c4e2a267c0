"""Text as a dictionary lists it: words in lower case, without punctuation."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from bitextkit.core.arrays import Ints
from bitextkit.results.tokens import TokenizedText
from bitextkit.text.normalize import is_word, matching_key
from bitextkit.text.vocabulary import look_up, number, positions

PUNCTUATION = 0
"""The headword of every token that is no word."""


def name_headwords(forms: Sequence[str], frequencies: Ints) -> tuple[list[str], Ints]:
    """Return the headwords in order, after "" for `PUNCTUATION`; and each form's.

    A headword is a word's commonest spelling.
    """
    key_of_form = number(map(matching_key, forms), {})
    by_rising_frequency = np.argsort(frequencies, kind="stable")
    commonest_form = dict(zip(key_of_form[by_rising_frequency].tolist(), by_rising_frequency.tolist(), strict=True))
    spellings = [unicodedata.normalize("NFC", forms[commonest_form[key]].lower()) for key in range(len(commonest_form))]
    words = sorted(filter(is_word, set(spellings)))
    word_of_key = look_up(spellings, positions(words)) + 1
    return ["", *words], word_of_key[key_of_form]


def headwords(text: TokenizedText) -> TokenizedText:
    words, word_of_form = name_headwords(text.forms, np.bincount(text.ids.values, minlength=len(text.forms)))
    return TokenizedText(text.sentences, words, text.ids.mapped(word_of_form))


def without_punctuation(text: TokenizedText) -> TokenizedText:
    """The text is of headwords."""
    return TokenizedText(text.sentences, text.forms, text.ids.where(text.ids.values != PUNCTUATION))
