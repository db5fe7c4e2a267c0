"""Lines that are no sentences of the running text, and so are more often unpaired than part of a longer bead.

    heading = short, has a word and no final mark, and neither continues a sentence nor runs on into the next
    aside   = has a word, and stands in brackets as a whole
    debris  = has no word, and is neither a loose quotation mark nor a list's letter

Captions, running heads, credits and the noise of OCR are among them. Each kind is a feature of gaps and of merges.
A line that ends inside brackets is the opposite case: a splitter has cut it from the next, as after "(Nov.".
"""

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Ints
from bitextkit.sentences.inputs.side import LETTER, LOWER_CASE, OPEN, QUOTE, SYMBOL, Side

_MOST_UNMARKED = 0.4  # With more sentences unmarked, a missing mark says nothing.
_LONGEST_DEBRIS = 12  # Letters.


class StrayLines(NamedTuple):
    """Which sentences are of each kind."""

    heading: Bools
    aside: Bools
    debris: Bools


def _is_word(term: str) -> bool:
    """A figure or a character of an uncased script may be a word alone, but hardly a Latin letter."""
    return term[0].isalnum() and (len(term) > 1 or not term.islower())


def _wordless(side: Side) -> Bools:
    short = np.flatnonzero(side.lengths <= _LONGEST_DEBRIS)
    text = side.text.take(short)
    terms, numbers = np.unique(text.values, return_inverse=True)
    is_word = np.array([_is_word(side.terms[term]) for term in terms.tolist()], bool)
    wordless = np.zeros(len(side), bool)
    wordless[short] = text.where(is_word[numbers]).lengths == 0
    return wordless


def _has_term(side: Side, sentences: Ints, position: int, wanted: tuple[str, ...]) -> Bools:
    """Return which sentences are among these, and have one of the `wanted` terms first (0) or last (-1)."""
    sentences = sentences[side.text.lengths[sentences] > 0]
    terms = side.text.values[side.text.offsets[sentences - position] + position]
    has_term = np.zeros(len(side), bool)
    has_term[sentences] = [side.terms[term] in wanted for term in terms.tolist()]
    return has_term


def find_stray_lines(side: Side) -> StrayLines:
    wordless = _wordless(side)
    opens_bracket = _has_term(side, np.flatnonzero(side.openings == SYMBOL), 0, ("(", "["))
    closes_bracket = _has_term(side, np.flatnonzero(opens_bracket | wordless), -1, (")", "]"))
    unmarked = side.endings // 2 == OPEN
    lower_case = side.openings == LOWER_CASE
    stands_alone = ~lower_case & ~np.append(lower_case[1:], False)
    short = side.lengths < side.lengths.mean()
    return StrayLines(
        heading=unmarked & short & stands_alone & ~wordless & ~closes_bracket & (unmarked.mean() <= _MOST_UNMARKED),
        aside=closes_bracket & ~wordless,
        debris=wordless & ~closes_bracket & (side.openings != QUOTE) & (side.openings != LETTER),
    )


def _occurrences(side: Side, term: str) -> Ints:
    """Return how often each sentence holds a term."""
    if term not in side.terms:
        return np.zeros(len(side), np.int64)
    return np.diff(np.flatnonzero(side.text.values == side.terms.index(term)).searchsorted(side.text.offsets))


def ends_in_brackets(side: Side) -> Bools:
    """Return which sentences end between a bracket and its partner, if the two are at most two sentences apart."""
    opened = np.pad(_occurrences(side, "(") - _occurrences(side, ")"), (1, 2))
    before, here, following, after_that = (opened[shift : shift + len(side)] for shift in range(4))
    opens = (here > 0) & ((following < 0) | ((following == 0) & (after_that < 0)))
    return np.asarray(opens | ((before > 0) & (here == 0) & (following < 0)))
