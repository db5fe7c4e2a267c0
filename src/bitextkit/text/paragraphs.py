"""Finding the paragraphs of plain text, whether it is hard-wrapped or has a paragraph a line."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from functools import cache
from itertools import pairwise

from bitextkit.text.scripts import joiner

_LINE = re.compile(r"\S(?:[^\n\r\u2029]*\S)?")
_SINGLE_BREAK = re.compile(r"[^\n\r\u2029]*(?:\r\n|\n|\r)[^\n\r\u2029]*")
_ENDS_CLAUSE = re.compile(r"""[.!?:;…。！？：；။۔؟।॥።។][\s"'”’»)\]」』）]*$""")
_LIST_ITEM = re.compile(r"([-*•–—]|\(?(\d{1,3}|[a-z])[.)])\s")
_HYPHENS = "-\u2010\u00ad"
_WORD = re.compile(rf"\w+(?:[{_HYPHENS}]\w+)*")
_HYPHEN_AT_MARGIN = re.compile(rf"[{_HYPHENS}][ \t]*[\n\r]")
_BROKEN_WORD = re.compile(rf"\b([^\W\d]+)([{_HYPHENS}])[ \t]*[\n\r]\s*(?=([^\W\d]+))")
_NARROWEST_WRAP = 30
_WIDEST_WRAP = 135
_FULL_SHARE = 0.85
_FEWEST_FULL = 0.3  # Of the lines.


@cache
def _width(character: str) -> int:
    if unicodedata.east_asian_width(character) in "WF":
        return 2
    return unicodedata.category(character) not in ("Mn", "Cf")


def _columns(text: str) -> int:
    return len(text) if text.isascii() else sum(map(_width, text))


def _is_open(line: str) -> bool:
    return not _ENDS_CLAUSE.search(line[-8:])


def _first_word(line: str) -> str:
    """Without blanks a line may break anywhere, so the next word need not fit."""
    return line.split(maxsplit=1)[0] if " " in line else line[0]


def _full_lines(lines: list[str], continued: list[int], open_lines: set[int]) -> set[int]:
    """Return the lines that a wrap ended, or nothing if the text does not look wrapped.

    Wrapped text has a right margin, and most lines that reach it stop in mid-sentence. Tools measure
    that margin in columns or in code points.
    """
    if 2 * len(open_lines) < _FEWEST_FULL * len(continued):
        return set()
    candidates = [lines[n] for n in continued]
    if sorted(map(len, candidates))[len(continued) * 9 // 10] > 2 * _WIDEST_WRAP:
        return set()
    by_measure: list[set[int]] = [set()]
    for measure in (len,) if all(map(str.isascii, lines)) else (len, _columns):
        widths = list(map(measure, candidates))
        rising = sorted(widths)
        margin = rising[len(widths) * 9 // 10]
        if margin > _WIDEST_WRAP:
            continue
        least, most = margin * _FULL_SHARE - 1, margin / _FULL_SHARE
        full = {
            n
            for n, width in zip(continued, widths, strict=True)
            if width <= most and (width >= least or width + measure(_first_word(lines[n + 1])) >= least)
        }
        reaches_margin = _NARROWEST_WRAP <= max(margin, _columns(lines[min(full, default=0)])) <= _WIDEST_WRAP
        # Where hardly a line passes the margin, it is a real one even if most lines are short headings.
        needed = _FEWEST_FULL if len(full) >= 5 and rising[len(widths) * 49 // 50] <= margin * 1.05 else 0.5
        if reaches_margin and len(full) >= needed * len(continued) and 2 * len(full & open_lines) >= len(full):
            by_measure.append(full)
    return max(by_measure, key=len)


def find_paragraphs(text: str) -> list[tuple[int, int]]:
    """Return the offsets of each paragraph. Headings and list items are paragraphs too."""
    spans = list(map(re.Match.span, _LINE.finditer(text)))
    gaps = enumerate(pairwise(spans))
    continued = [n for n, ((_, end), (start, _)) in gaps if _SINGLE_BREAK.fullmatch(text, end, start)]
    if not continued:
        return spans
    lines = [text[start:end] for start, end in spans]
    open_lines = {n for n in continued if _is_open(lines[n])}
    full = _full_lines(lines, continued, open_lines)
    # In text without capitals, a lower-case start says nothing.
    has_capitals = any(line[0].isupper() for line in lines)
    wrapped = {
        n
        for n in full.union(n for n in open_lines if has_capitals and lines[n + 1][0].islower())
        if not _LIST_ITEM.match(lines[n + 1]) or (n in full and n in open_lines and not _LIST_ITEM.match(lines[n]))
    }
    if not wrapped:
        return spans
    starts = [start for n, (start, _) in enumerate(spans) if n - 1 not in wrapped]
    ends = [end for n, (_, end) in enumerate(spans) if n not in wrapped]
    return list(zip(starts, ends, strict=True))


def _line_joiner(before: str, after: str) -> str:
    if before[-1] in _HYPHENS and before[-2:-1].isalpha():
        return ""
    return " " if before[-1].isascii() else joiner(before, after)


def unwrap(text: str) -> str:
    """Join the lines of a paragraph that has no blanks around it. A broken word keeps its hyphen."""
    if "\n" not in text and "\r" not in text:
        return text
    lines = list(filter(None, map(str.strip, text.replace("\r", "\n").split("\n"))))
    return "".join(lines[:1] + [_line_joiner(before, line) + line for before, line in pairwise(lines)])


def _mended(text: str, whole_words: Collection[str]) -> str:
    def mend(broken: re.Match[str]) -> str:
        head, hyphen, tail = broken.groups()
        is_one_word = (head + tail).lower() in whole_words and (head + hyphen + tail).lower() not in whole_words
        return head if is_one_word else broken[0]

    return _BROKEN_WORD.sub(mend, text)


def unwrap_all(parts: Sequence[str], text: str) -> list[str]:
    """Unwrap parts of a `text`. A broken word loses its hyphen if the text has it elsewhere only without."""
    unwrapped = list(map(unwrap, parts))
    wrapped = (number for number, part in enumerate(parts) if part is not unwrapped[number])
    if broken := [number for number in wrapped if _HYPHEN_AT_MARGIN.search(parts[number])]:
        whole_words = set(_WORD.findall(" ".join(set(text.split())).lower()))
        for number in broken:
            unwrapped[number] = unwrap(_mended(parts[number], whole_words))
    return unwrapped
