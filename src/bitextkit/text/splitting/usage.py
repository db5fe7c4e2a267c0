"""What a text shows about its own words: which are abbreviations, and which open sentences.

The cues are those of Kiss and Strunk, "Unsupervised Multilingual Sentence Boundary Detection" (2006), as plain counts.
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property, lru_cache

from bitextkit.text.paragraphs import unwrap
from bitextkit.text.splitting.marks import last_word
from bitextkit.text.splitting.word_lists import FUNCTION_WORDS, ORDINAL_LANGUAGES

_SAMPLED_CHARACTERS = 1_000_000
_CHARACTERS_FOR_LANGUAGE = 1000
_CLDR_LANGUAGES = frozenset("de en es fr it pt ru".split())
_LEAST_SHARE_OF_FUNCTION_WORDS = 0.1
_MOST_CHARACTERS_TO_AN_ORDINAL = 30_000
_LONGEST_ABBREVIATION = 6
_LONGEST_TITLE = 4
_FEWEST_USES_OF_A_TITLE = 3

_STOP_IN_MID_SENTENCE = re.compile(r"\.(?=,| [a-zß-öø-ÿа-яά-ώ])")
_OTHER_FULL_STOPS = "।|۔።፡։。။។"


@lru_cache(1 << 14)
def _is_suppressed(word: str, language: str) -> bool:
    """Whether CLDR lists `word` as an abbreviation. ICU also matches the end of a longer word, which does not count."""
    from icu4py.breakers import SentenceBreaker

    probe = f"x {word}. A\nx {word[1:]}. A"
    return list(SentenceBreaker(probe, f"{language}@ss=standard"))[:2] == [f"x {word}. A\n", f"x {word[1:]}. "]


class Usage:
    """Each count is made when a rule first asks for it, as most sentence ends need none."""

    def __init__(self, paragraphs: Iterable[str], language: str) -> None:
        self._paragraphs = paragraphs
        self._given_language = language
        self.whole_words: set[str] = set()
        """Those that have proved to be no abbreviations, wherever they stand."""

    @cached_property
    def _text(self) -> str:
        """The first paragraphs, each on a line."""
        lines = []
        room = _SAMPLED_CHARACTERS
        for paragraph in self._paragraphs:
            lines.append(unwrap(paragraph[:room]))
            room -= len(paragraph)
            if room <= 0:
                break
        return "\n".join(lines)

    @cached_property
    def _counts(self) -> Counter[str]:
        """Count the runs between blanks, so that a word and the same word with a stop are counted apart."""
        return Counter(self._text.split())

    @cached_property
    def language(self) -> str:
        """The given language, or else one that has a list of function words, or else ""."""
        if self._given_language:
            return self._given_language
        words = self._text[:_CHARACTERS_FOR_LANGUAGE].lower().split()
        distinct = set(words)
        language = max(FUNCTION_WORDS, key=lambda language: len(FUNCTION_WORDS[language] & distinct))
        uses = sum(map(FUNCTION_WORDS[language].__contains__, words))
        return language if uses >= _LEAST_SHARE_OF_FUNCTION_WORDS * len(words) else ""

    @cached_property
    def _function_words(self) -> frozenset[str]:
        return FUNCTION_WORDS.get(self.language, frozenset())

    @cached_property
    def _in_mid_sentence(self) -> Counter[str]:
        places = (stop.start() for stop in _STOP_IN_MID_SENTENCE.finditer(self._text))
        return Counter(last_word(self._text[max(place - _LONGEST_ABBREVIATION - 1, 0) : place]) for place in places)

    @cached_property
    def final_words(self) -> set[str]:
        """The words that end a paragraph with a full stop."""
        lines = (line.rstrip('"”’ ') for line in self._text.split("\n"))
        return {last_word(line[:-1]) for line in lines if line.endswith(".")}

    @cached_property
    def has_another_full_stop(self) -> bool:
        """Whether sentences end with another mark, such as the danda, which leaves the dot to abbreviations."""
        other_stops = sum(map(self._text.count, _OTHER_FULL_STOPS))
        return other_stops > len(self.final_words)

    @cached_property
    def ends_thai_with_stops(self) -> bool:
        """Thai needs no final mark, but some writers put one, as the ends of their paragraphs show."""
        return any(len(word) > _LONGEST_ABBREVIATION and not word.isascii() for word in self.final_words)

    @cached_property
    def writes_ordinals_with_stop(self) -> bool:
        if self._given_language or self.language in ("de", "en"):
            return self.language in ORDINAL_LANGUAGES
        ordinals = sum(uses for word, uses in self._in_mid_sentence.items() if word.isdigit() and len(word) <= 2)
        return ordinals * _MOST_CHARACTERS_TO_AN_ORDINAL >= len(self._text)

    @property
    def has_listed_abbreviations(self) -> bool:
        return self.language in _CLDR_LANGUAGES

    def is_plain_word(self, word: str) -> bool:
        """Whether it is a function word, or stands without a stop at least half as often as with one."""
        if word in self._function_words:
            return True
        bare_uses = self._counts[word] + self._counts[f"{word},"]
        return bare_uses > 0 and 2 * bare_uses >= self._counts[f"{word}."]

    def is_abbreviation(self, word: str) -> bool:
        """Whether the text or CLDR shows it to be one. Ask `is_plain_word` first."""
        if len(word) > _LONGEST_ABBREVIATION:
            return False
        if word in self._in_mid_sentence:
            return True
        if word.istitle() and len(word) <= _LONGEST_TITLE and self._counts[f"{word}."] >= _FEWEST_USES_OF_A_TITLE:
            return word not in self.final_words
        return self.has_listed_abbreviations and len(word) <= _LONGEST_TITLE and _is_suppressed(word, self.language)

    def opens_sentences(self, capitalized: str) -> bool:
        """Whether only the start of a sentence explains a word's capital."""
        lower = capitalized.lower()
        if lower in self._function_words:
            return True
        return len(lower) > 1 and self._counts[lower] > self._counts[capitalized] + 1
