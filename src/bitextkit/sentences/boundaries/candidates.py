"""The places where a sentence may end, each of a kind that says how strong it is.

The rules of `text.sentences` have made some of them. The others lie inside the sentences that the rules give.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cache
from itertools import chain

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.sentences.inputs.side import OPEN, QUOTES, ending
from bitextkit.text.splitting.marks import last_word
from bitextkit.text.splitting.word_lists import TITLES
from bitextkit.text.tokens import tokenize

# The rules made the first three kinds: a break that stays, one that may go, and one that a quotation mark may cross.
SURE, DOUBTFUL, AT_LOOSE_QUOTE = range(3)
NEW_KINDS = 3
PAST_QUOTE, AFTER_STOP, AFTER_SHORT_WORD, BEFORE_LOWER_CASE, AFTER_COLON, NO_MARK, IN_PHRASE = range(NEW_KINDS, 10)
_USUAL_RATES = np.array([0.93, 0.85, 0.6, 0.45, 0.15, 0.002, 0.02, 0.004, 0.1, 0.1])

_BLOCKS_WITH_MARKS = range(0x3100), range(0xA4D0, 0xAC00), range(0xFE10, 0x10000)
_WITHIN_SENTENCES = ",،、，၊፣՝՚՛՜՞'\"%&@#*/\\¡¿·•・′″§¶†‡"
_CLOSERS = "\"'”’»"
_OPENERS = "“「"
_COLONS = ":：;；؛"
_WIDE_STOPS = tuple("。？！")  # No blank follows them, so nothing shows which sentence a quotation mark belongs to.
_SHORT_WORD = re.compile(r"(?:^|[\s.(])[^\s.]{1,4}\.$")
_BLANKS = re.compile(r"(?<=\S)[\s\u200b]*\s[\s\u200b]*(?![\s\u200b»”’)\]]|$)")
_QUOTED_TERM = re.compile(r"[“「][^“”「」\"：，]+[”」]")
_FEW_MARKS = 0.6
_LONG_PHRASES = 1.2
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
        rates[[DOUBTFUL, AFTER_STOP, AFTER_COLON, NO_MARK, IN_PHRASE]] = np.clip(unmarked_rate, 0.01, 0.5)
    return rates


@cache
def _after_mark() -> re.Pattern[str]:
    """Any script's punctuation may end a sentence, with what closes after it."""
    punctuation = (chr(code) for code in chain(*_BLOCKS_WITH_MARKS) if unicodedata.category(chr(code)) == "Po")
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


def _coarseness(parts: Sequence[str]) -> float:
    """Return the chance that two characters of a text lie in the same part."""
    lengths = np.fromiter(map(len, parts), float, len(parts))
    return float(lengths @ lengths / lengths.sum() ** 2)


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
    phrases = " ".join(sentences).split()
    return Spacing.WORDS if _coarseness(phrases) > _LONG_PHRASES * _coarseness(translation) else Spacing.BLANKS


def meet_without_blank(before: str) -> bool:
    return before.rstrip(QUOTES).endswith(_WIDE_STOPS)


def _starts_with_loose_quote(before: str, sentence: str) -> bool:
    """One is not loose if the sentence before has a closing mark already, or if it encloses some of its own."""
    if sentence[0] not in QUOTES or len(sentence) == 1 or before[-1] in QUOTES:
        return False
    if meet_without_blank(before):
        return not _QUOTED_TERM.match(sentence)
    return sentence[1] == " " and sentence[0] in _CLOSERS


def _ends_with_loose_quote(sentence: str, after: str) -> bool:
    return sentence[-1] in "\"'“" and len(sentence) > 1 and after[0] not in QUOTES and meet_without_blank(sentence)


def _is_short_word(text: str, stop: int) -> bool:
    """Whether what ends at `stop` could be an abbreviation with its full stop."""
    return text[stop - 1] == "." and bool(_SHORT_WORD.search(text, stop - 6, stop))


def kind_of_break(before: str, after: str, spacing: Spacing) -> int:
    """Return the kind of a break that the rules made within a paragraph."""
    if _starts_with_loose_quote(before, after) or _ends_with_loose_quote(before, after):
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
        if following in QUOTES and match.end() + 1 == len(sentence):
            continue
        if mark in _COLONS:
            if not following.islower() and following not in QUOTES:  # What introduces a quotation belongs to it.
                yield match.end(), AFTER_COLON
        elif following.islower():
            if not match[0].startswith(("..", "…", "?", "!")):  # What follows those is part of the same sentence.
                yield match.end(), BEFORE_LOWER_CASE
        elif not _is_short_word(sentence, match.start() + 1):
            yield match.end(), AFTER_STOP
        elif last_word(sentence[max(match.start() - 6, 0) : match.start()]) not in TITLES:
            yield match.end(), AFTER_SHORT_WORD


def _without_marks(sentence: str, spacing: Spacing) -> dict[int, int]:
    tokens = tokenize(sentence)[1:] if spacing is Spacing.WORDS else []
    kinds = {token.span[0]: IN_PHRASE for token in tokens if token.text[0].isalnum() or token.text in _OPENERS}
    return kinds | {match.end(): NO_MARK for match in _BLANKS.finditer(sentence)}


def inner_candidates(before: str, sentence: str, after: str, spacing: Spacing) -> list[tuple[int, int]]:
    """Return the offset at which each further piece of a sentence starts, and the kind of that place.

    `before` and `after` are its neighbours in its paragraph, or "".
    """
    has_inner_marks = spacing is not Spacing.MARKS or _after_mark().search(sentence, 1)
    if not has_inner_marks and sentence[0] not in QUOTES and sentence[-1] not in QUOTES:
        return []
    kinds = {} if spacing is Spacing.MARKS else _without_marks(sentence, spacing)
    kinds.update(_after_marks(sentence))
    if before and _starts_with_loose_quote(before, sentence):
        kinds[len(sentence) - len(sentence[1:].lstrip())] = PAST_QUOTE
    if after and _ends_with_loose_quote(sentence, after):
        kinds[len(sentence) - 1] = PAST_QUOTE
    return sorted(kinds.items())
