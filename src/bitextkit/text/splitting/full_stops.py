"""Whether a dot after a word ends a sentence, or marks an abbreviation, an initial or an ordinal."""

import regex
from anyascii import anyascii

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
_LAST_WORD = regex.compile(r"(?r)(?<![\w'’])(?:(?:\p{Ll}\.\s+)+\p{L}|(?:\w+\.)*\w+)$")
_FIRST_WORD = regex.compile(r"\w*")
_INITIAL_FIRST = regex.compile(r"\p{Lu}\.")
_PRONOUN_I_LAST = regex.compile(r"(?r)\b\p{Ll}+,?\s+I$")
_NUMBER_LAST = regex.compile(r"(?r)[\d°]\s*$")
_COUNT_FIRST = regex.compile(r"\d[\d.,]*%?[\s-]+\p{Ll}{2}")
_ITEM_FIRST = regex.compile(r"\d{1,3}[.)]\s")
_ORDINAL = regex.compile(r"\d{1,3}|\d{1,2}\.\d{1,2}|[IVX]{2,5}")
_DOTTED = regex.compile(r"(?:(?:\p{L}\p{M}*){1,3}\.)+(?:\p{L}\p{M}*){1,2}")
_CONSONANTS = regex.compile(r"(?i:[b-df-hj-np-tv-xzбвгджзклмнпрстфхцчшщβγδζθκλμνξπρστφχψ]){2,4}")
_ONE_CONSONANT = regex.compile(r"[b-df-hj-np-tv-xzčřśбвгджзклмнпрстфхцчшщβγδζθκλμνξπρστφχψ]")
_ABJAD_LETTER = regex.compile(r"[\p{Arabic}\p{Hebrew}]\u0640?")
_INDIC = regex.compile("[\u0900-\u0dff]")
_THAI = regex.compile(r"\p{Thai}")
_LETTER = regex.compile(r"\p{L}")


def _looks_abbreviated(word: str, follows_number: bool) -> bool:
    """After a number, such letters are a unit, which often ends a sentence."""
    if "." in word:
        return bool(_DOTTED.fullmatch(word))
    if len(word) == 1:
        return not follows_number and (word.isupper() or bool(_ONE_CONSONANT.match(word)))
    return not follows_number and word[1:].islower() and bool(_CONSONANTS.fullmatch(word))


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
        return bool(_DOTTED.fullmatch(word))
    if _ABJAD_LETTER.fullmatch(word) or word in URDU_INITIALS:
        return True
    if len(word) > _LONGEST_SHORT_WORD + 1 or word in usage.final_words:
        return False
    if _INDIC.match(word) and anyascii(word).lower() in ROMANIZED_INDIC_INITIALS:
        return True
    return len(_LETTER.findall(word)) <= 3 and usage.has_another_full_stop


def _ends_after_number(number: str, after: str, usage: Usage) -> bool:
    if after[0].islower():
        return False
    if not _ORDINAL.fullmatch(number):
        return True
    if after[0].isdigit():
        return False
    return not usage.writes_ordinals_with_stop or usage.opens_sentences(_first_word(after))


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
    has_no_capitals = before[0].islower() or not _first_word(after).islower()
    return usage.is_plain_word(word) or (has_no_capitals and len(word) > _LONGEST_SHORT_WORD)


def _first_word(text: str) -> str:
    return _FIRST_WORD.match(text)[0]


def dot_ends_sentence(before: str, after: str, usage: Usage) -> bool:
    """`before` is the sentence up to the dot, and `after` starts at the next letter or figure."""
    last = _LAST_WORD.match(before)
    if not last:
        return not after[0].islower()
    word = "".join(last[0].split())  # z. B. is z.B.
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
    if len(word) == 1 and (_INITIAL_FIRST.match(after) or _first_word(after).lower() in NAME_PARTICLES):
        return False
    if _PRONOUN_I_LAST.match(before) and not usage.writes_ordinals_with_stop:
        return True
    follows_number = bool(_NUMBER_LAST.match(before, 0, last.start()))
    return usage.opens_sentences(_first_word(after)) or not _is_abbreviation(word, follows_number, usage)
