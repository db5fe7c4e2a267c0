"""What a line break stood for: a blank, a hyphen or nothing. The rest of the document decides."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from bitextkit.text.scripts import CJK_PUNCTUATION, HAN, HANGUL, KANA, MYANMAR, THAI_AND_LAO

_HYPHENS = "-‐"
_LETTERS = r"[\w\u0300-\u036f\u0900-\u0963\u0980-\u0dff]+"
_STOPS = ".,:;!?၊။"
_WORD = re.compile(f"{_LETTERS}(?:-{_LETTERS})*")
_CUT_WORD = re.compile(f"({_LETTERS})[{_HYPHENS}]$")
_FIRST_LETTERS = re.compile(_LETTERS)
_AFTER_SUSPENDED_HYPHEN = re.compile(r"- (?<=\w- )(\w+)")
_CONJUNCTIONS = frozenset("and or und oder bzw sowie och og eller".split())  # As in "Ein- und Ausgang".
_OPEN_ADDRESS = re.compile(r"(?:://|\w[.@/]\w)\S*[/.=?&_#~]$|www\.$|\bhttps?:/{0,2}$")
_ADDRESS_GOES_ON = re.compile(r"[a-z0-9/][\w-]*[/.=_]\w|//|(?:html?|org|com|net|pdf)\b")
_DOTTED_NAME = re.compile(r"\b(?=(\w++\.\w++))")  # Such as that of a file.
_JOINING_SIGN = re.compile(r"\S[/_—–]$")
_IDEOGRAPH = re.compile(f"[{HAN}{KANA}{CJK_PUNCTUATION}]")
# In these scripts a line may end with or without a blank.
_PHRASE_LETTER = f"[{MYANMAR}{THAI_AND_LAO}{HANGUL}\u0f00-\u0fff\u1780-\u17ff]"
_IN_PHRASES = re.compile(_PHRASE_LETTER)
_CONTEXTS = ((3, 3), (2, 2), (3, 1), (1, 3), (2, 1), (1, 2), (1, 1), (2, 0), (0, 2), (1, 0))
_LONGEST_CONTEXT = 7
_SAMPLED_LETTERS = 200_000
_LONGEST_WORD = 80


class LineJoiner:
    """Joins the lines of a document's paragraphs. A line may end in a blank where the document is known to have one."""

    def __init__(self, paragraphs: Sequence[Sequence[str]]) -> None:
        self._paragraphs = paragraphs

    @cached_property
    def _text(self) -> str:
        return "\n".join(line for lines in self._paragraphs for line in lines).replace("‐", "-").lower()

    @cached_property
    def _words(self) -> Counter[str]:
        """Counts of whole words, and of the parts and the pairs of parts of those with hyphens."""
        words = Counter(_WORD.findall(self._text))
        for head, tail in self._cuts:
            words.subtract(part for part in (head, tail) if words[part] > 0)
        for word in [word for word in words if "-" in word]:
            parts = word.split("-")
            if len(parts) > 2:
                words.update(map("-".join, pairwise(parts)))
        return +words

    @cached_property
    def _sorted_words(self) -> list[str]:
        return sorted(self._words)

    @cached_property
    def _cuts(self) -> list[tuple[str, str]]:
        halves = (_halves(*pair) for lines in self._paragraphs for pair in pairwise(lines))
        return [(head.lower(), tail.lower()) for head, tail in filter(None, halves)]

    @cached_property
    def _breaks_words(self) -> bool:
        """Whether the document is hyphenated at all."""
        broken = sum(self._words[head + tail] > self._words[f"{head}-{tail}"] for head, tail in self._cuts)
        return broken > 0 and broken >= len(self._cuts) / 12

    @cached_property
    def _closes_compounds(self) -> bool:
        """Whether two words make one without a hyphen, as in German."""
        cuts = [(head, tail) for head, tail in self._cuts if self._are_words(head, tail)]
        closed = sum(self._words[head + tail] > 0 for head, tail in cuts)
        return closed > max(3 * sum(self._words[f"{head}-{tail}"] > 0 for head, tail in cuts), len(self._cuts) / 12)

    @cached_property
    def _conjunctions(self) -> frozenset[str]:
        counts = Counter(_AFTER_SUSPENDED_HYPHEN.findall(self._text))
        return _CONJUNCTIONS | {word for word, count in counts.items() if count > 1 and len(word) > 2}

    @cached_property
    def _dotted_names(self) -> frozenset[str]:
        return frozenset(_DOTTED_NAME.findall(self._text))

    def _are_words(self, head: str, tail: str) -> bool:
        return len(head) > 2 and len(tail) > 3 and head in self._words and tail in self._words

    def _keeps_hyphen(self, head: str, tail: str) -> bool:
        is_change_of_case = tail[0].isupper() and not head.isupper()
        is_change_of_case |= len(head) > 1 and head.isupper() and tail.islower()
        head = head.lower()
        tail = tail.lower()
        whole = self._words[head + tail]
        hyphenated = self._words[f"{head}-{tail}"]
        if whole or hyphenated:
            return hyphenated > whole or (hyphenated > 0 and not self._breaks_words)
        if is_change_of_case or not (head[-1] + tail[0]).isalpha() or len(head) == 1 or not self._breaks_words:
            return True
        # Other forms of the word tell too, and so does a prefix that takes a hyphen before the same letters.
        for length in range(min(len(tail), 5), 0, -1):
            whole = _starting_with(self._sorted_words, head + tail[:length])
            hyphenated = _starting_with(self._sorted_words, f"{head}-{tail[:length]}")
            if whole != hyphenated and (length > 2 or (hyphenated > whole and len(head) > 2)):
                return hyphenated > whole
        return self._are_words(head, tail) and not self._closes_compounds

    @cached_property
    def _marks_blanks(self) -> bool:
        """Whether the lines still have the blanks that they were broken at."""
        lines = [line for lines in self._paragraphs for line in lines[:-1]]
        return sum(line.endswith(" ") for line in lines) > len(lines) / 10

    @cached_property
    def _windows(self) -> list[str]:
        """The stretches of text that start at each letter, sorted, and long enough for any of the contexts."""
        sample = "\n".join(line for line in self._text.split("\n") if _IN_PHRASES.search(line))[:_SAMPLED_LETTERS]
        return sorted(sample[start : start + _LONGEST_CONTEXT] for start in range(len(sample)))

    def _has_blank(self, before: str, after: str) -> bool:
        """Go by the longest context of the break that the document has within a line."""
        for left, right in _CONTEXTS:
            head = before[len(before) - left :].lower()
            tail = after[:right].lower()
            spaced = _starting_with(self._windows, f"{head} {tail}")
            unspaced = _starting_with(self._windows, head + tail) - (0 if left and right else spaced)
            if spaced != unspaced:
                return spaced > unspaced
        return False

    @cached_property
    def _spaces_ideographs(self) -> bool:
        """Whether the document puts blanks between ideographs and Latin words."""
        sample = self._text[:_SAMPLED_LETTERS]
        blanks = re.findall(f"[{HAN}{KANA}]( ?)[a-z0-9]", sample)
        return 2 * blanks.count(" ") > len(blanks)

    def _is_within_name(self, text: str, last_word: str, following: str) -> bool:
        """Tell whether the break is in a web address or in the name of a file."""
        if _OPEN_ADDRESS.search(last_word) and _ADDRESS_GOES_ON.match(following):
            return True
        if text[-1] != "." or not following[0].islower():
            return False
        name = _DOTTED_NAME.match(last_word.rsplit("/")[-1] + following[:_LONGEST_WORD])
        # Among ideographs, no sentence ends in this stop.
        return bool(name and (name[1].lower() in self._dotted_names or _IDEOGRAPH.search(text)))

    def _hyphen(self, head: str, tail: str, last_word: str, following: str) -> str:
        """Return what stands for the hyphen that ends `last_word`."""
        hyphen = last_word[-1]
        is_word = (head + tail).lower() in self._words
        if tail in self._conjunctions and not is_word:
            is_compound = f"{head}-{tail}".lower() in self._words or following.startswith(f"{tail}-")
            return hyphen if is_compound else f"{hyphen} "
        has_more_parts = any(sign in last_word[:-1] for sign in "-/")
        is_part = has_more_parts and not is_word and tail in self._words
        return hyphen if is_part or self._keeps_hyphen(head, tail) else ""

    def _is_spaced(self, text: str, last_word: str, following: str) -> bool:
        """Tell whether a line that has no blank at its end was broken at one."""
        if _JOINING_SIGN.search(last_word) or (len(last_word) > 1 and last_word[-1] in _HYPHENS):
            return False
        if self._marks_blanks and last_word == text and text[-1].islower() and following[0].islower():
            return False  # A word that is wider than its table cell.
        ends = (text.rstrip("”’")[-1:], following.lstrip("“‘")[:1])
        if ideographs := [letter for letter in ends if _IDEOGRAPH.match(letter)]:
            return len(ideographs) == 1 and all(map(str.isalnum, ends)) and self._spaces_ideographs
        if text[-1] not in _STOPS and any(map(_IN_PHRASES.match, ends)):
            return not self._marks_blanks and self._has_blank(text, following)
        return True

    def _ended(self, line: str, following: str) -> str:
        """Return the line with what stands between it and the next."""
        text = line.rstrip()
        last_word = text[-_LONGEST_WORD:].rsplit(" ", 1)[-1]
        if text.endswith("\xad") or (last_word.endswith("/-") and len(last_word) > 2):
            return text[:-1]
        if self._is_within_name(text, last_word, following):
            return text
        if halves := _halves(text, following):
            return text[:-1] + self._hyphen(*halves, last_word, following)
        return f"{text} " if line != text or self._is_spaced(text, last_word, following) else text

    def join(self, lines: Sequence[str]) -> str:
        """Return the text of a paragraph, none of whose lines is blank."""
        ended = (self._ended(line, following) for line, following in pairwise(lines))
        return ("".join(ended) + lines[-1].rstrip()).replace("\xad", "")


def _halves(line: str, following: str) -> tuple[str, str] | None:
    """Return the letters on either side of a hyphen that ends the line."""
    line = line.rstrip()
    head = _CUT_WORD.search(line[-_LONGEST_WORD:]) if line.endswith(tuple(_HYPHENS)) else None
    tail = head and _FIRST_LETTERS.match(following)
    return (head[1], tail[0]) if head and tail else None


def _starting_with(ordered: list[str], start: str) -> int:
    return bisect_left(ordered, start + "\U0010ffff") - bisect_left(ordered, start)
