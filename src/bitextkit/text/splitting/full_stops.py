"""Whether a dot after a word ends a sentence, or marks an abbreviation, an initial or an ordinal."""

import re

from anyascii import anyascii

from bitextkit.text.splitting.marks import first_word, last_word
from bitextkit.text.splitting.usage import Usage
from bitextkit.text.splitting.word_lists import (
    ABBREVIATIONS,
    BEFORE_NUMBERS,
    FINAL_ABBREVIATIONS,
    NAME_PARTICLES,
    ROMANIZED_INDIC_INITIALS,
    TITLES,
    URDU_INITIALS,
)

_LONGEST_SHORT_WORD = 5
_PRONOUN_I_LAST = re.compile(r"\b[a-z]+,?\s+I$")
_COUNT_FIRST = re.compile(r"\d[\d.,]*%?[\s-]+[^\W\dA-Z]{2}")
_ITEM_FIRST = re.compile(r"\d{1,3}[.)]\s")
_ORDINAL = re.compile(r"\d{1,3}|\d{1,2}\.\d{1,2}|[IVX]{2,5}")
_CONSONANTS = frozenset("bcdfghjklmnpqrstvwxzčřśбвгджзклмнпрстфхцчшщβγδζθκλμνξπρστφχψ")
_ABJAD_LETTER = re.compile("[\u05d0-\u06d3]\u0640?")
_INDIC = re.compile("[\u0900-\u0dff]")
_THAI = re.compile("[\u0e01-\u0e4e]")


def _letter_count(word: str) -> int:
    return sum(map(str.isalpha, word))


def _word_at_dot(before: str) -> tuple[str, str]:
    """Return the text before the last word, and that word with any inner stops. z. B gives z.B, and it's gives none."""
    word = last_word(before)
    rest = before.removesuffix(word)
    while word and rest.rstrip().endswith("."):
        earlier = rest.rstrip()[:-1]
        part = last_word(earlier)
        are_spaced_letters = len(part) == 1 and part.islower() and len(first_word(word)) == 1
        if not part or not (rest.endswith(".") or are_spaced_letters):
            break
        word = f"{part}.{word}"
        rest = earlier.removesuffix(part)
    is_clitic = rest.endswith(("'", "’")) and rest[-2:-1].isalpha() and word.islower()
    return rest, "" if is_clitic else word


def _is_dotted(word: str) -> bool:
    """Tell U.S and Ph.D from example.org."""
    *parts, last = map(_letter_count, word.split("."))
    return 0 < last <= 2 and all(0 < letters <= 3 for letters in parts)


def _looks_abbreviated(word: str, follows_number: bool) -> bool:
    """After a number, such letters are a unit, which often ends a sentence."""
    if "." in word:
        return _is_dotted(word)
    if len(word) == 1:
        return not follows_number and (word.isupper() or word in _CONSONANTS)
    return not follows_number and word[1:].islower() and len(word) <= 4 and _CONSONANTS.issuperset(word.lower())


def _is_abbreviation(word: str, follows_number: bool, usage: Usage) -> bool:
    if word in ABBREVIATIONS or (word.istitle() and word.lower() in ABBREVIATIONS and not usage.is_plain_word(word)):
        return True
    if len(word) == 1 or "." in word:
        return _looks_abbreviated(word, follows_number)
    return not usage.is_plain_word(word) and (_looks_abbreviated(word, follows_number) or usage.is_abbreviation(word))


def _is_caseless_abbreviation(word: str, usage: Usage) -> bool:
    if _THAI.match(word[-1]):
        return len(word) <= _LONGEST_SHORT_WORD or "." in word or not usage.ends_thai_with_stops
    if "." in word:
        return _is_dotted(word)
    if _ABJAD_LETTER.fullmatch(word) or word in URDU_INITIALS:
        return True
    if len(word) > _LONGEST_SHORT_WORD + 1 or word in usage.final_words:
        return False
    if _INDIC.match(word) and anyascii(word).lower() in ROMANIZED_INDIC_INITIALS:
        return True
    return _letter_count(word) <= 3 and usage.has_another_full_stop


def _ends_after_number(number: str, after: str, usage: Usage) -> bool:
    if after[0].islower():
        return False
    if not _ORDINAL.fullmatch(number):
        return True
    if after[0].isdigit():
        return False
    return not usage.writes_ordinals_with_stop or usage.opens_sentences(first_word(after))


def _ends_before_figure(word: str, before: str, after: str, usage: Usage) -> bool:
    if word.lower() in BEFORE_NUMBERS or len(word) == 1 or _is_abbreviation(word, False, usage):
        return False
    if len(word) > _LONGEST_SHORT_WORD or usage.is_plain_word(word):
        return True
    if _ITEM_FIRST.match(before) and _ITEM_FIRST.match(after):
        return True
    return usage.has_listed_abbreviations and bool(_COUNT_FIRST.match(after))


def _ends_before_lower_case(word: str, before: str, after: str, usage: Usage) -> bool:
    """People who type without capitals still end their sentences, and so does a name such as iPhone or eBay."""
    if len(word) < 3 or not word.isalpha() or word in ABBREVIATIONS or word in FINAL_ABBREVIATIONS:
        return False
    if _looks_abbreviated(word, follows_number=False) or word.lower() in BEFORE_NUMBERS:
        return False
    has_no_capitals = before[0].islower() or not first_word(after).islower()
    return usage.is_plain_word(word) or (has_no_capitals and len(word) > _LONGEST_SHORT_WORD)


def dot_ends_sentence(before: str, after: str, usage: Usage) -> bool:
    """`before` is the sentence up to the dot, and `after` starts at the next letter or figure."""
    rest, word = _word_at_dot(before)
    if not word:
        return not after[0].islower()
    if word in TITLES:
        return False
    if _ORDINAL.fullmatch(word) or word[-1].isdigit():
        return _ends_after_number(word, after, usage)
    if word.lower() == word.upper():
        return not after[0].islower() and not _is_caseless_abbreviation(word, usage)
    if after[0].isdigit():
        return _ends_before_figure(word, before, after, usage)
    if after[0].islower():
        return _ends_before_lower_case(word, before, after, usage)
    if word in FINAL_ABBREVIATIONS:
        return True
    if len(word) == 1 and (after[1:2] == "." or first_word(after).lower() in NAME_PARTICLES):
        return False
    if word == "I" and _PRONOUN_I_LAST.search(before) and not usage.writes_ordinals_with_stop:
        return True
    if usage.opens_sentences(first_word(after)):
        return True
    if len(word) > 1 and word.isalpha() and not _is_abbreviation(word, False, usage):
        usage.whole_words.add(word)
        return True
    follows_number = rest.rstrip()[-1:].isdigit() or rest.endswith("°")
    return not _is_abbreviation(word, follows_number, usage)
