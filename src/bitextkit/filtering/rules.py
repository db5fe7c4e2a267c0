"""The faults that a pair shows without being aligned. `score` and `run` both go by these rules."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np

from bitextkit.core.arrays import Bools, Ints, offsets_of
from bitextkit.core.threads import parallel_map, side_by_side
from bitextkit.filtering.layout import DOT, FEWEST_DOTS, PART_OF_CODE, is_code, is_contents_line
from bitextkit.filtering.numbers import DIGIT, numbers_differ
from bitextkit.filtering.untranslated import language_faults
from bitextkit.filtering.wrong_language import row_sums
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
from bitextkit.sharding.paged import take
from bitextkit.text.vocabulary import EncodedText, encode
from bitextkit.words.tokenized_corpus import Tokenized, too_long


def _words_of(side: TokenizedText) -> EncodedText:
    text = encode(side)
    has_letters = np.array([word.isalpha() or any(map(str.isalpha, word)) for word in text.words], bool)
    return EncodedText(text.words, text.ids.where(has_letters[text.ids.values]))


def _counts(side: TokenizedText, character: re.Pattern[str]) -> Ints:
    """Return how many such characters each sentence has."""
    places = [match.start() for match in character.finditer("".join(side.forms))]
    in_form = np.diff(np.searchsorted(places, offsets_of(list(map(len, side.forms))))).astype(np.int32)
    return row_sums(side.ids, in_form.take(side.ids.values))


def _marked(test: Callable[[str, str], bool], sides: Tokenized, candidates: Bools) -> Bools:
    rows = np.flatnonzero(candidates)
    marked = np.zeros(len(candidates), bool)
    marked[rows] = list(map(test, *(take(side.sentences, rows) for side in sides)))
    return marked


def _faults_of_text(sides: Tokenized) -> tuple[Bools, Bools]:
    """Mark code or contents, and numbers that differ. Only pairs with the characters that those need are read."""
    has_digits = np.minimum(*(_counts(side, DIGIT) for side in sides)) > 0
    may_be_code = np.minimum(*(_counts(side, PART_OF_CODE) for side in sides)) > 0
    may_be_contents = has_digits | (np.maximum(*(_counts(side, DOT) for side in sides)) >= FEWEST_DOTS)
    code_or_contents = _marked(is_contents_line, sides, may_be_contents) | _marked(is_code, sides, may_be_code)
    return code_or_contents, _marked(numbers_differ, sides, has_digits)


def rule_faults(sides: Tokenized) -> Ints:
    """Return, for each pair, the first rule that it breaks as a position in `REASONS`, or `KEPT`."""
    source, target = sides
    source_words, target_words = parallel_map(_words_of, sides)
    language, (code_or_contents, different_numbers) = side_by_side(
        partial(language_faults, source_words, target_words), partial(_faults_of_text, sides)
    )
    faults = {
        EMPTY_SIDE: np.minimum(source.ids.lengths, target.ids.lengths) == 0,
        TOO_LONG: too_long(sides),
        NO_WORDS: np.minimum(source_words.ids.lengths, target_words.ids.lengths) == 0,
        CODE_OR_CONTENTS: code_or_contents,
        UNTRANSLATED: language.untranslated,
        WRONG_LANGUAGE: language.wrong_language,
        NUMBERS_DIFFER: different_numbers,
    }
    return np.select(list(faults.values()), list(faults), KEPT).astype(np.int8)
