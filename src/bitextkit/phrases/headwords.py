"""Text as a dictionary lists it: words in lower case, without punctuation."""

import unicodedata

import numpy as np

from bitextkit.core.tokens import TokenizedText
from bitextkit.text.keys import is_word, matching_key
from bitextkit.text.vocabulary import look_up, number, positions

MARK = 0


def headwords(text: TokenizedText) -> TokenizedText:
    """A headword is a word's commonest spelling. They are numbered in order, after `MARK` for all punctuation."""
    word_of_form = number(map(matching_key, text.forms), {})
    spellings = {}
    for form in np.argsort(np.bincount(text.ids.values, minlength=len(text.forms)), kind="stable").tolist():
        spellings[int(word_of_form[form])] = text.forms[form]
    words = [unicodedata.normalize("NFC", spellings[word].lower()) for word in range(len(spellings))]
    ordered = sorted(filter(is_word, set(words)))
    return TokenizedText(
        text.sentences, ["", *ordered], text.ids.mapped(look_up(words, positions(ordered))[word_of_form] + 1)
    )
