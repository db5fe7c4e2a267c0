"""The places where a sentence may end, each of a kind that says how strong it is.

The rules of `text.sentences` have made some of them. The others lie inside the sentences that the rules give.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cache

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.sentences.inputs.side import OPEN, QUOTES, ending
from bitextkit.text.tokens import tokenize

# The rules made the first three kinds: a break that stays, one that may go, and one that a quotation mark may cross.
SURE, DOUBTFUL, AT_LOOSE_QUOTE = range(3)
NEW_KINDS = 3
PAST_QUOTE, AFTER_STOP, AFTER_SHORT_WORD, BEFORE_LOWER_CASE, AFTER_COLON, NO_MARK = range(NEW_KINDS, 9)
_USUAL_RATES = np.array([0.93, 0.85, 0.6, 0.45, 0.15, 0.01, 0.02, 0.02, 0.1])

_WITHIN_SENTENCES = ",،、，၊፣՝՚՛՜՞'\"%&@#*/\\¡¿·•・′″§¶†‡"
_CLOSERS = "\"'”’»"
_OPENERS = "“「"
_COLONS = ":：;；؛"
_WIDE_STOPS = tuple("。？！")  # No blank follows them, so nothing shows which sentence a quotation mark belongs to.
_SHORT_WORD = re.compile(r"(?:^|[\s.(])[^\s.]{1,4}\.$")
_BLANKS = re.compile(r"(?<=\S)[\s\u200b]*\s[\s\u200b]*(?![\s\u200b»”’)\]]|$)")
_FEW_MARKS = 0.6
_FEW_BLANKS = 0.8
_MUCH_LONGER = 3.5


class Spacing(Enum):
    """What a text has between its sentences."""

    MARKS = auto()
    BLANKS = auto()
    WORDS = auto()
    """Nothing, so that one may end after any word."""


def usual_rates(unmarked_rate: float | None) -> Floats:
    """Return how often a bead ends at each kind of place. In unmarked text, a stop says no more than a blank."""
    rates = _USUAL_RATES.copy()
    if unmarked_rate is not None:
        rates[[DOUBTFUL, AFTER_STOP, AFTER_COLON, NO_MARK]] = np.clip(unmarked_rate, 0.01, 0.5)
    return rates


@cache
def _after_mark() -> re.Pattern[str]:
    """Any script's punctuation may end a sentence, with what closes after it."""
    punctuation = (chr(code) for code in range(0x10000) if unicodedata.category(chr(code)) == "Po")
    marks = re.escape("".join(mark for mark in punctuation if mark not in _WITHIN_SENTENCES))
    return re.compile(rf"([{marks}])[{marks}]*+(?:[\"'”’»」』)\]]|\s[»”](?!\w))*+(\s*+)(?=.)")


def _unmarked(sentences: Sequence[str]) -> list[str]:
    return [sentence for sentence in sentences if ending(sentence) // 2 == OPEN]


def mostly_unmarked(sentences: Sequence[str]) -> bool:
    """Whether most of the text is in sentences that end without a mark."""
    return 2 * sum(map(len, _unmarked(sentences))) > sum(map(len, sentences))


def _much_longer(sentences: Sequence[str], translation: Sequence[str]) -> bool:
    """Compare both characters and bytes, since scripts differ in how much either says."""
    texts = ["".join(text) for text in (sentences, translation)]
    by_characters = len(texts[0]) / len(texts[1])
    by_bytes = len(texts[0].encode(errors="replace")) / len(texts[1].encode(errors="replace"))
    return min(by_characters, by_bytes) * len(translation) / len(sentences) > _MUCH_LONGER


def spacing_of(sentences: Sequence[str], translation: Sequence[str]) -> Spacing:
    """A text may leave the ends of its sentences unmarked, as Thai does, while its translation marks them."""
    if not 0 < len(sentences) < len(translation):
        return Spacing.MARKS
    marked, marked_in_translation = (len(text) - len(_unmarked(text)) for text in (sentences, translation))
    if marked >= _FEW_MARKS * marked_in_translation:
        return Spacing.MARKS
    # An excerpt has few marks too, but its sentences have them, and are no longer than usual.
    if not mostly_unmarked(sentences) and not _much_longer(sentences, translation):
        return Spacing.MARKS
    phrases = sum(sentence.count(" ") + 1 for sentence in sentences)
    return Spacing.BLANKS if phrases >= _FEW_BLANKS * len(translation) else Spacing.WORDS


def meet_without_blank(before: str) -> bool:
    return before.rstrip(QUOTES).endswith(_WIDE_STOPS)


def _starts_with_loose_quote(before: str, sentence: str) -> bool:
    if sentence[0] not in QUOTES or len(sentence) == 1:
        return False
    return meet_without_blank(before) or (sentence[1] == " " and sentence[0] in _CLOSERS)


def _ends_with_loose_quote(sentence: str) -> bool:
    return sentence[-1] in "\"'" and len(sentence) > 1 and meet_without_blank(sentence)


def _is_short_word(text: str, stop: int) -> bool:
    """Whether what ends at `stop` could be an abbreviation with its full stop."""
    return text[stop - 1] == "." and bool(_SHORT_WORD.search(text[max(stop - 6, 0) : stop]))


def kind_of_break(before: str, after: str, spacing: Spacing) -> int:
    """Return the kind of a break that the rules made within a paragraph."""
    if _starts_with_loose_quote(before, after) or _ends_with_loose_quote(before):
        return AT_LOOSE_QUOTE
    if spacing is not Spacing.MARKS or after[0].islower() or _is_short_word(before, len(before)):
        return DOUBTFUL
    return SURE


def _after_marks(sentence: str) -> Iterator[tuple[int, int]]:
    for match in _after_mark().finditer(sentence, 1):
        mark, blank = match.groups()
        previous, following = sentence[match.start() - 1], sentence[match.end()]
        within_word = not following.isalpha() or following.islower() or previous.isupper() or previous.isdigit()
        if not blank and within_word and (mark.isascii() or following.isdigit()):
            continue
        if mark in _COLONS:
            if not following.islower() and following not in QUOTES:  # What introduces a quotation belongs to it.
                yield match.end(), AFTER_COLON
        elif following.islower():
            if not match[0].startswith(("..", "…")):
                yield match.end(), BEFORE_LOWER_CASE
        else:
            yield match.end(), AFTER_SHORT_WORD if _is_short_word(sentence, match.start() + 1) else AFTER_STOP


def _without_marks(sentence: str, spacing: Spacing) -> list[int]:
    offsets = [match.end() for match in _BLANKS.finditer(sentence)]
    if spacing is Spacing.WORDS:
        offsets += [
            token.span[0] for token in tokenize(sentence)[1:] if token.text[0].isalnum() or token.text in _OPENERS
        ]
    return offsets


def inner_candidates(before: str, sentence: str, continues: bool, spacing: Spacing) -> list[tuple[int, int]]:
    """Return the offset at which each further piece of a sentence starts, and the kind of that place.

    `before` is the sentence before it in its paragraph, or "", and one `continues` the paragraph after it.
    """
    kinds = {} if spacing is Spacing.MARKS else dict.fromkeys(_without_marks(sentence, spacing), NO_MARK)
    kinds.update(_after_marks(sentence))
    if before and _starts_with_loose_quote(before, sentence):
        kinds[len(sentence) - len(sentence[1:].lstrip())] = PAST_QUOTE
    if continues and _ends_with_loose_quote(sentence):
        kinds[len(sentence) - 1] = PAST_QUOTE
    return sorted(kinds.items())
