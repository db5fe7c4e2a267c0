"""Text as a dictionary lists it: words in lower case, without punctuation."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from bitextkit.core.arrays import Ints
from bitextkit.results.tokens import TokenizedText
from bitextkit.text.normalize import is_word, matching_key
from bitextkit.text.vocabulary import look_up, number, positions

MARK = 0


def name_headwords(forms: Sequence[str], frequencies: Ints) -> tuple[list[str], Ints]:
    """Return the headwords in order, after `MARK` for all punctuation; and each form's.

    A headword is a word's commonest spelling.
    """
    word_of_form, spellings = number(map(matching_key, forms), {}), {}
    order = np.argsort(frequencies, kind="stable")
    for form, word in zip(order.tolist(), word_of_form[order].tolist(), strict=True):
        spellings[word] = forms[form]
    words = [unicodedata.normalize("NFC", spellings[word].lower()) for word in range(len(spellings))]
    ordered = sorted(filter(is_word, set(words)))
    return ["", *ordered], look_up(words, positions(ordered))[word_of_form] + 1


def headwords(text: TokenizedText) -> TokenizedText:
    words, of_form = name_headwords(text.forms, np.bincount(text.ids.values, minlength=len(text.forms)))
    return TokenizedText(text.sentences, words, text.ids.mapped(of_form))
