"""Formatting, links and placeholders, as codes at offsets in a plain text. views/review/assets/codes.js mirrors it."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import orjson

START = "start"
END = "end"
PLACEHOLDER = "placeholder"
BREAK = "break"
"""A placeholder that the plain text shows as the blank after it."""
ROLES = (START, END, PLACEHOLDER, BREAK)

_TOKEN = re.compile(r"\w+|\W")
_MOST_COMPARED = 4_000_000


class InlineCode(NamedTuple):
    """A start and its end enclose a span of the text. A placeholder stands alone."""

    offset: int
    """In code points."""
    role: str
    kind: str = ""
    """As TMX names it, such as "bold", "link" or "image"."""
    markup: str = ""
    """What the code stands for, such as "<b>"."""
    key: str = ""
    """A memory's name for it, which the same code has in the other language too."""

    def at(self, offset: int) -> "InlineCode":
        _, role, kind, markup, key = self
        return code_of((offset, role, kind, markup, key))


code_of: Callable[[tuple[int, str, str, str, str]], InlineCode] = partial(tuple.__new__, InlineCode)
"""Takes all the fields, in under half the time of the class. A page has thousands of codes."""


def partners_of(codes: Sequence[InlineCode]) -> dict[int, int]:
    """Return the position of each start's end and of each end's start. A code whose partner is elsewhere has none."""
    partners = {}
    unclosed = defaultdict[tuple[str, str], list[int]](list)
    for position, (_, role, kind, _, key) in enumerate(codes):
        if role == START:
            unclosed[kind, key].append(position)
        elif role == END and (starts := unclosed[kind, key]):
            start = starts.pop()
            partners[start] = position
            partners[position] = start
    return partners


def _common_length(first: Iterable[str], second: Iterable[str]) -> int:
    length = 0
    for one, other in zip(first, second, strict=False):
        if one != other:
            break
        length += 1
    return length


class _Change:
    """Where the offsets of one text lie in another, by a comparison of their words."""

    def __init__(self, before: str, after: str) -> None:
        self._before = before
        self._after = after
        old, new = _TOKEN.findall(before), _TOKEN.findall(after)
        tail = _common_length(reversed(old), reversed(new))
        head = _common_length(old[: len(old) - tail], new[: len(new) - tail])
        old_middle, new_middle = old[head : len(old) - tail], new[head : len(new) - tail]
        runs = [(0, 0, head)]
        if len(old_middle) * len(new_middle) <= _MOST_COMPARED:
            matches = SequenceMatcher(None, old_middle, new_middle).get_matching_blocks()
            runs += [(head + match.a, head + match.b, match.size) for match in matches if match.size]
        runs.append((len(old) - tail, len(new) - tail, tail))
        old_offsets, new_offsets = (list(accumulate(map(len, tokens), initial=0)) for tokens in (old, new))
        # The edges of the stretches, which are by turns unchanged and changed.
        self._old = [old_offsets[edge] for start, _, size in runs for edge in (start, start + size)]
        self._new = [new_offsets[edge] for _, start, size in runs for edge in (start, start + size)]

    def moved(self, code: InlineCode) -> int:
        """Return the code's new offset. A span that had no blank at its edge gets none."""
        offset = self._counterpart(code)
        if code.role == START and self._before[code.offset : code.offset + 1].strip():
            return len(self._after) - len(self._after[offset:].lstrip())
        if code.role == END and self._before[code.offset - 1 : code.offset].strip():
            return len(self._after[:offset].rstrip())
        return offset

    def _counterpart(self, code: InlineCode) -> int:
        """A start goes with the text after it, and other codes with that before. A span takes in a changed word."""
        is_start = code.role == START
        stretch = (bisect_right if is_start else bisect_left)(self._old, code.offset) - 1
        if stretch < 0:
            return 0
        if stretch % 2 == 0:
            return self._new[stretch] + code.offset - self._old[stretch]
        return self._new[stretch] if is_start else self._new[stretch + 1]


class Formatted(NamedTuple):
    """A plain text and its codes, in their order."""

    text: str
    codes: Sequence[InlineCode] = ()

    def fitted_to(self, text: str, edges_stay: bool = False) -> "Formatted":
        """Return the codes on an edited text. A span whose words are gone goes with them.

        With `edges_stay`, codes at the start or end of the text stay there whatever is added.
        """
        if not self.codes or not text:
            return Formatted(text) if text != self.text else self
        if text == self.text:
            return self
        change = _Change(self.text, text)
        edges = {0: 0, len(self.text): len(text)} if edges_stay else {}
        offsets = list(accumulate((edges.get(code.offset, change.moved(code)) for code in self.codes), max))
        emptied = {
            position
            for position, partner in partners_of(self.codes).items()
            if offsets[position] == offsets[partner] and self.codes[position].offset != self.codes[partner].offset
        }
        kept = (position for position in range(len(offsets)) if position not in emptied)
        return Formatted(text, [self.codes[position].at(offsets[position]) for position in kept])

    def cut_into(self, texts: Sequence[str]) -> list["Formatted"]:
        """Return the codes on the pieces of the text, between which only blanks may be left out."""
        bounds = []
        stop = 0
        for text in texts:
            start = self.text.index(text, stop)
            stop = start + len(text)
            bounds.append((start, stop))
        return list(map(Formatted, texts, divided(self.codes, bounds)))

    def stored(self) -> str:
        """Return it for a column of `Bitext.metadata`. With its text, it still fits after the pair's has changed."""
        return orjson.dumps([self.text, list(map(tuple, self.codes))]).decode() if self.codes else ""

    @staticmethod
    def from_stored(stored: str) -> "Formatted":
        text, codes = orjson.loads(stored)
        return Formatted(text, list(map(InlineCode._make, codes)))


def divided(codes: Sequence[InlineCode], bounds: Sequence[tuple[int, int]]) -> Iterator[list[InlineCode]]:
    """Yield the codes of each piece, counted from its start. A span that goes on is closed and opened again."""
    partners = partners_of(codes)
    unclosed: list[int] = []
    position = 0
    for number, (start, stop) in enumerate(bounds, 1):
        piece = [codes[opened].at(0) for opened in unclosed] if unclosed else []
        while position < len(codes):
            offset, role, kind, markup, key = codes[position]
            partner = partners.get(position, -1)
            opens = partner > position
            if offset >= stop and number < len(bounds) and (offset > stop or (opens and stop < codes[partner].offset)):
                break
            if opens:
                unclosed.append(position)
            elif partner >= 0:
                unclosed.remove(partner)
            if not start <= offset <= stop:
                offset = min(max(offset, start), stop)
            piece.append(code_of((offset - start, role, kind, markup, key)))
            position += 1
        for opened in reversed(unclosed):
            piece.append(codes[partners[opened]].at(stop - start))
        yield piece


def joined(parts: Sequence[Formatted], text: str) -> Formatted:
    """Return the codes of some sentences on their `text`. A span that ends one and starts the next is one again."""
    if not any(part.codes for part in parts):
        return Formatted(text)
    if len(parts) == 1:
        return parts[0].fitted_to(text)
    codes: list[InlineCode] = []
    last_spans: list[InlineCode] = []  # The starts of those that reach the end, the outermost last.
    whole = ""
    for part in (part for part in parts if part.text.strip()):
        if whole and not text.startswith(part.text, len(whole)):
            whole += " "
        continued = 0
        for code in part.codes:
            if not last_spans or code != last_spans.pop().at(0):
                break
            codes.pop()
            continued += 1
        codes += [code.at(len(whole) + code.offset) for code in part.codes[continued:]]
        whole += part.text
        last_spans = _spans_at_end(part)
    return Formatted(whole, codes).fitted_to(text)


def _spans_at_end(part: Formatted) -> list[InlineCode]:
    partners = partners_of(part.codes)
    starts = []
    for position, code in reversed(list(enumerate(part.codes))):
        if code.role != END or code.offset < len(part.text) or position not in partners:
            break
        starts.append(part.codes[partners[position]])
    return starts[::-1]
