"""Writing phrase tables, as Moses and Anymalign do. A table can have gigabytes, so a kernel spells it out."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints, offsets_of
from bitextkit.core.errors import BitextkitError
from bitextkit.core.kernel import inline, kernel, prefetch
from bitextkit.core.progress import track
from bitextkit.core.threads import parallel_map
from bitextkit.formats.bitexts.tsv import one_line
from bitextkit.formats.tables.moses_lexicon import escaped
from bitextkit.results.phrase_table import Phrases, PhraseTable

_BLANK, _BAR, _ZERO, _POINT, _HYPHEN, _EXPONENT, _NEWLINE, _TAB = b" |0.-e\n\t"
_ENTRIES_AT_ONCE = 10_000
_MOST_FOR_NUMBERS, _MOST_FOR_LINK = 120, 10  # Bytes.


class _Spelling(NamedTuple):
    letters: Ints
    offsets: Ints
    tokens: Ints
    widest: int

    @classmethod
    def of(cls, side: Phrases, spelt: Callable[[str], str]) -> "_Spelling":
        words = [f"{spelt(word)} ".encode() for word in side.words]
        offsets, tokens = offsets_of(list(map(len, words))), np.ascontiguousarray(side.tokens, np.int32)
        return cls(np.frombuffer(b"".join(words), np.uint8), offsets, tokens, max(map(len, words), default=0))


@inline
def _put(out: Ints, at: int, byte: int) -> int:
    out[np.uint64(at)] = byte
    return at + 1


@inline
def _put_digits(out: Ints, at: int, value: int, digits: int) -> int:
    rest = np.uint32(value)
    for place in range(at + digits - 1, at - 1, -1):
        out[np.uint64(place)], rest = _ZERO + rest % np.uint32(10), np.uint32(rest // np.uint32(10))
    return at + digits


@kernel
def _put_whole(out: Ints, at: int, value: int, then: int) -> int:
    digits, limit = 1, 10
    while limit <= value:
        digits, limit = digits + 1, limit * 10
    return _put(out, _put_digits(out, at, value, digits), then)


@kernel
def _put_share(out: Ints, at: int, value: float) -> int:
    """Write a number from 0 to 1 as %g does, and a blank."""
    if value <= 0 or value >= 0.9999995:
        return _put_whole(out, at, int(value > 0), _BLANK)
    zeros, digits = -1, 6
    while value < 0.9999995:
        value, zeros = value * 10, zeros + 1
    mantissa = int(np.rint(value * 1e5))
    while mantissa % 10 == 0:
        mantissa, digits = mantissa // 10, digits - 1
    if zeros < 4:
        at = _put_digits(out, _put(out, _put(out, at, _ZERO), _POINT), mantissa, zeros + digits)
        return _put(out, at, _BLANK)
    end = _put_digits(out, at + 1, mantissa, digits)
    out[at], out[at + 1] = out[at + 1], _POINT
    at = _put(out, _put(out, end - (digits == 1), _EXPONENT), _HYPHEN)
    return _put(out, _put_digits(out, at, zeros + 1, 2), _BLANK)


@inline
def _put_separator(out: Ints, at: int, then: int) -> int:
    return _put(out, _put(out, _put(out, _put(out, at, _BAR), _BAR), _BAR), then)


@inline
def _put_phrase(out: Ints, at: int, side: _Spelling, start: int, length: int) -> int:
    for word in side.tokens[start : start + length]:
        for place in range(np.uint64(side.offsets[word]), np.uint64(side.offsets[word + 1])):
            at = _put(out, at, side.letters[place])
    return at


@kernel
def _spell(
    source: _Spelling,
    target: _Spelling,
    spans: Ints,
    scores: Floats,
    counts: Ints,
    offsets: Ints,
    links: Ints,
    out: Ints,
) -> int:
    """The entries are the columns of `spans` (two starts and lengths), `scores` and `counts`.

    Return the size, or -1 if there is no room.
    """
    at = 0
    for n in range(spans.shape[1]):
        soon, later = min(n + 6, spans.shape[1] - 1), min(n + 12, spans.shape[1] - 1)
        prefetch(source.tokens, spans[0, later])
        prefetch(target.tokens, spans[2, later])
        prefetch(offsets, spans[0, later])
        prefetch(links, offsets[spans[0, soon]])
        most = spans[1, n] * source.widest + spans[3, n] * target.widest + _MOST_FOR_NUMBERS
        if at + most + _MOST_FOR_LINK * (offsets[spans[0, n] + spans[1, n]] - offsets[spans[0, n]]) > len(out):
            return -1
        at = _put_separator(out, _put_phrase(out, at, source, spans[0, n], spans[1, n]), _BLANK)
        at = _put_separator(out, _put_phrase(out, at, target, spans[2, n], spans[3, n]), _BLANK)
        for column in range(4):
            at = _put_share(out, at, scores[column, n])
        at = _put_separator(out, at, _BLANK)
        for i in range(spans[1, n]):
            for link in range(offsets[spans[0, n] + i], offsets[spans[0, n] + i + 1]):
                at = _put_whole(out, _put_whole(out, at, i, _HYPHEN), links[link] - spans[2, n], _BLANK)
        at = _put_separator(out, at, _BLANK)
        for column in range(3):
            at = _put_whole(out, at, counts[column, n], _BLANK)
        at = _put_separator(out, _put_separator(out, at, _BLANK), _NEWLINE)
    return at


@kernel
def _spell_columns(sides: tuple[_Spelling, ...], spans: Ints, scores: Floats, counts: Ints, out: Ints) -> int:
    """Like `_spell`, in Anymalign's columns. `scores` has the weights and then the probabilities."""
    at = 0
    for n in range(spans.shape[1]):
        for side in range(len(sides)):
            if at + spans[2 * side + 1, n] * sides[side].widest + len(sides) * _MOST_FOR_NUMBERS > len(out):
                return -1
            at = _put(out, _put_phrase(out, at, sides[side], spans[2 * side, n], spans[2 * side + 1, n]) - 1, _TAB)
        for column in range(len(scores)):
            at = _put_share(out, at, scores[column, n])
            out[at - 1] = _BLANK if (column + 1) % len(sides) else _TAB
        at = _put_whole(out, at, counts[n], _NEWLINE)
    return at


def _blocks(table: PhraseTable, speller: Callable[[slice, Ints], Callable[[Ints], int]]) -> Iterator[memoryview]:
    """Given some entries and their spans, the `speller` returns what fills a buffer with them."""

    def block(first: int) -> memoryview:
        rows = np.s_[first : first + _ENTRIES_AT_ONCE]
        spans = np.array([column[rows] for side in table.sides for column in (side.starts, side.lengths)], np.int64)
        fill, room, size = speller(rows, spans), _MOST_FOR_NUMBERS * _ENTRIES_AT_ONCE, -1
        while size < 0:
            size = fill(out := np.empty(room := 2 * room, np.uint8))
        return out[:size].data

    firsts = range(0, len(table), _ENTRIES_AT_ONCE)
    yield from track(parallel_map(block, firsts), "Writing phrases", len(firsts))


def moses_blocks(table: PhraseTable) -> Iterator[memoryview]:
    if len(table.sides) != 2:
        raise BitextkitError(f"A Moses table has two languages, not {len(table.sides)}. Use the format anymalign.")
    source, target = (_Spelling.of(side, escaped) for side in table.sides)
    links = table.links.values.astype(np.int32, copy=False)

    def speller(rows: slice, spans: Ints) -> Callable[[Ints], int]:
        scores = np.array([kind[rows, n] for n in (1, 0) for kind in (table.probabilities, table.weights)], np.float64)
        counts = np.array([table.totals[rows, 1], table.totals[rows, 0], table.counts[rows]], np.int64)
        return partial(_spell, source, target, spans, scores, counts, table.links.offsets, links)

    return _blocks(table, speller)


def anymalign_blocks(table: PhraseTable) -> Iterator[memoryview]:
    sides = tuple(_Spelling.of(side, one_line) for side in table.sides)

    def speller(rows: slice, spans: Ints) -> Callable[[Ints], int]:
        scores = np.array([*table.weights[rows].T, *table.probabilities[rows].T], np.float64)
        return partial(_spell_columns, sides, spans, scores, table.counts[rows].astype(np.int64))

    return _blocks(table, speller)
