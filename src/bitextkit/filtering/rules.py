"""The faults that a pair shows without being aligned. `score` and `run` both go by these rules."""

from collections.abc import Callable

import numpy as np

from bitextkit.core.arrays import Bools, Ints
from bitextkit.filtering.layout import is_code, is_contents_line
from bitextkit.filtering.numbers import numbers_differ
from bitextkit.filtering.untranslated import language_faults
from bitextkit.results.scored_pairs import (
    CODE_OR_CONTENTS,
    EMPTY_SIDE,
    KEPT,
    NO_WORDS,
    NUMBERS_DIFFER,
    TOO_LONG,
    UNTRANSLATED,
    WRONG_LANGUAGE,
)
from bitextkit.results.tokens import TokenizedText
from bitextkit.text.vocabulary import EncodedText, encode
from bitextkit.words.tokenized_corpus import Tokenized, too_long


def _words_of(side: TokenizedText) -> EncodedText:
    text = encode(side)
    has_letters = np.array([word.isalpha() or any(map(str.isalpha, word)) for word in text.words], bool)
    return EncodedText(text.words, text.ids.where(has_letters[text.ids.values]))


def rule_faults(sides: Tokenized) -> Ints:
    """Return, for each pair, the first rule that it breaks as a position in `REASONS`, or `KEPT`."""
    source, target = sides

    def marked(test: Callable[[str, str], bool]) -> Bools:
        return np.fromiter(map(test, source.sentences, target.sentences), bool, len(source))

    source_words, target_words = map(_words_of, sides)
    language = language_faults(source_words, target_words)
    faults = {
        EMPTY_SIDE: np.minimum(source.ids.lengths, target.ids.lengths) == 0,
        TOO_LONG: too_long(sides),
        NO_WORDS: np.minimum(source_words.ids.lengths, target_words.ids.lengths) == 0,
        CODE_OR_CONTENTS: marked(is_contents_line) | marked(is_code),
        UNTRANSLATED: language.untranslated,
        WRONG_LANGUAGE: language.wrong_language,
        NUMBERS_DIFFER: marked(numbers_differ),
    }
    return np.select(list(faults.values()), list(faults), KEPT).astype(np.int8)
