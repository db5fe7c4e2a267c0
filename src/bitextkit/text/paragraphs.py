"""Finding the paragraphs of plain text, whether it is hard-wrapped or has a paragraph a line."""

import re
import unicodedata
from collections.abc import Collection
from itertools import pairwise

from bitextkit.text.scripts import joiner

_LINE = re.compile(r"\S(?:[^\n\r\u2029]*\S)?")
_SINGLE_BREAK = re.compile(r"[^\n\r\u2029]*(?:\r\n|\n|\r)[^\n\r\u2029]*")
_LINE_BREAK = re.compile(r"(?<!\s)[^\S\n\r]*[\n\r]\s*")
_ENDS_CLAUSE = re.compile(r"""[.!?:;…。！？：；။۔؟।॥።។][\s"'”’»)\]」』）]*$""")
_LIST_ITEM = re.compile(r"([-*•–—]|\(?(\d{1,3}|[a-z])[.)])\s")
_HYPHENS = "-\u2010\u00ad"
_WORD = re.compile(rf"\w+(?:[{_HYPHENS}]\w+)*")
_HYPHEN_AT_MARGIN = re.compile(rf"[{_HYPHENS}][ \t]*[\n\r]")
_BROKEN_WORD = re.compile(rf"\b([^\W\d]+)([{_HYPHENS}])[ \t]*[\n\r]\s*(?=([^\W\d]+))")
_NARROWEST_WRAP = 30
_WIDEST_WRAP = 135
_FULL_SHARE = 0.85


def _columns(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        2 if unicodedata.east_asian_width(c) in "WF" else unicodedata.category(c) not in ("Mn", "Cf") for c in text
    )


def _is_open(line: str) -> bool:
    return not _ENDS_CLAUSE.search(line[-8:])


def _full_lines(lines: list[str], continued: list[int]) -> set[int]:
    """Return the lines that a wrap ended, or nothing if the text does not look wrapped.

    Wrapped text has a right margin, and most lines that reach it stop in mid-sentence. Tools measure
    that margin in columns or in code points.
    """
    if not continued or sorted(len(lines[n]) for n in continued)[len(continued) * 9 // 10] > 2 * _WIDEST_WRAP:
        return set()
    by_measure: list[set[int]] = [set()]
    for measure in (len, _columns):
        widths = [measure(lines[n]) for n in continued]
        margin = sorted(widths)[len(widths) * 9 // 10]
        # Without blanks a line may break anywhere, so the next word need not fit.
        next_words = [word if " " in lines[n + 1] else word[:1] for n in continued for word in lines[n + 1].split()[:1]]
        full = {
            n
            for n, width, word in zip(continued, widths, next_words, strict=True)
            if width <= margin / _FULL_SHARE and width + 1 + measure(word) >= margin * _FULL_SHARE
        }
        reaches_margin = _NARROWEST_WRAP <= max(margin, _columns(lines[min(full, default=0)])) <= _WIDEST_WRAP
        # Where hardly a line passes the margin, it is a real one even if most lines are short headings.
        needed = 0.3 if len(full) >= 5 and sorted(widths)[len(widths) * 49 // 50] <= margin * 1.05 else 0.5
        if (
            reaches_margin
            and len(full) >= needed * len(continued)
            and 2 * sum(_is_open(lines[n]) for n in full) >= len(full)
        ):
            by_measure.append(full)
    return max(by_measure, key=len)


def find_paragraphs(text: str) -> list[tuple[int, int]]:
    """Return the offsets of each paragraph. Headings and list items are paragraphs too."""
    spans = [match.span() for match in _LINE.finditer(text)]
    lines = [text[start:end] for start, end in spans]
    gaps = enumerate(pairwise(spans))
    continued = [n for n, ((_, end), (start, _)) in gaps if _SINGLE_BREAK.fullmatch(text, end, start)]
    full = _full_lines(lines, continued)
    # In text without capitals, a lower-case start says nothing.
    has_capitals = any(line[0].isupper() for line in lines)
    wrapped = {
        n
        for n in continued
        if not _LIST_ITEM.match(lines[n + 1]) or (n in full and _is_open(lines[n]) and not _LIST_ITEM.match(lines[n]))
        if n in full or (has_capitals and lines[n + 1][0].islower() and _is_open(lines[n]))
    }
    starts = [start for n, (start, _) in enumerate(spans) if n - 1 not in wrapped]
    ends = [end for n, (_, end) in enumerate(spans) if n not in wrapped]
    return list(zip(starts, ends, strict=True))


def _line_joiner(line_break: re.Match[str]) -> str:
    text = line_break.string
    start, end = line_break.span()
    before = text[max(start - 3, 0) : start]
    if before.endswith(tuple(_HYPHENS)) and before[-2:-1].isalpha():
        return ""
    return joiner(before, text[end : end + 3])


def whole_words_of(text: str) -> frozenset[str]:
    """Return the words of a text in lower case, with any hyphens. They matter only if it breaks words at its margin."""
    return frozenset(_WORD.findall(text.lower())) if _HYPHEN_AT_MARGIN.search(text) else frozenset()


def unwrap(text: str, whole_words: Collection[str] = ()) -> str:
    """Join the lines of a paragraph. A broken word keeps its hyphen, unless `whole_words` has it only without."""
    if "\n" not in text and "\r" not in text:
        return text

    def mended(broken: re.Match[str]) -> str:
        head, hyphen, tail = broken.groups()
        is_one_word = (head + tail).lower() in whole_words and (head + hyphen + tail).lower() not in whole_words
        return head if is_one_word else broken[0]

    if whole_words and _HYPHEN_AT_MARGIN.search(text):
        text = _BROKEN_WORD.sub(mended, text)
    return _LINE_BREAK.sub(_line_joiner, text)
