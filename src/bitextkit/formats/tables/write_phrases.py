"""Writing phrase tables, as Moses and Anymalign do. A table can have gigabytes, so a kernel spells it out.

Each `_put` function writes into the buffer `out` from the place `at`, and returns the place after what it wrote.
"""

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
from bitextkit.results.moses_escapes import escape_bars
from bitextkit.results.phrase_table import SOURCE, TARGET, Phrases, PhraseTable

_BLANK, _BAR, _ZERO, _POINT, _HYPHEN, _EXPONENT, _NEWLINE, _TAB = b" |0.-e\n\t"
_ENTRIES_AT_ONCE = 10_000
_MOST_FOR_NUMBERS, _MOST_FOR_LINK = 120, 10  # Bytes.
_ROUNDS_TO_ONE = 0.9999995  # At six digits.
_NO_ROOM = -1

Speller = Callable[[slice, Ints, Ints], Callable[[Ints], int]]
"""Given some entries, and their phrases' starts and lengths, it returns what fills a buffer with them."""


class _EncodedSide(NamedTuple):
    """One language's words in UTF-8, each with a blank after it, and its text."""

    letters: Ints
    offsets: Ints
    tokens: Ints
    widest: int

    @classmethod
    def of(cls, side: Phrases, spell: Callable[[str], str]) -> "_EncodedSide":
        words = [f"{spell(word)} ".encode() for word in side.as_written().words]
        return cls(
            letters=np.frombuffer(b"".join(words), np.uint8),
            offsets=offsets_of(list(map(len, words))),
            tokens=np.ascontiguousarray(side.tokens, np.int32),
            widest=max(map(len, words), default=0),
        )


@inline
def _put(out: Ints, at: int, byte: int) -> int:
    out[np.uint64(at)] = byte
    return at + 1


@inline
def _put_digits(out: Ints, at: int, value: int, digits: int) -> int:
    rest = np.uint32(value)
    for place in range(at + digits - 1, at - 1, -1):
        out[np.uint64(place)] = _ZERO + rest % np.uint32(10)
        rest = np.uint32(rest // np.uint32(10))
    return at + digits


@kernel
def _put_integer(out: Ints, at: int, value: int, then: int) -> int:
    digits = 1
    limit = 10
    while limit <= value:
        digits += 1
        limit *= 10
    at = _put_digits(out, at, value, digits)
    return _put(out, at, then)


@kernel
def _put_probability(out: Ints, at: int, value: float) -> int:
    """Write a number from 0 to 1 as %g does, and a blank."""
    if value <= 0 or value >= _ROUNDS_TO_ONE:
        return _put_integer(out, at, int(value > 0), _BLANK)
    zeros = -1  # After the point.
    while value < _ROUNDS_TO_ONE:
        value *= 10
        zeros += 1
    mantissa = int(np.rint(value * 1e5))
    digits = 6
    while mantissa % 10 == 0:
        mantissa //= 10
        digits -= 1
    if zeros < 4:
        at = _put(out, at, _ZERO)
        at = _put(out, at, _POINT)
        at = _put_digits(out, at, mantissa, zeros + digits)
        return _put(out, at, _BLANK)
    end = _put_digits(out, at + 1, mantissa, digits)
    out[at] = out[at + 1]  # The first digit moves before the point.
    out[at + 1] = _POINT
    at = _put(out, end - (digits == 1), _EXPONENT)
    at = _put(out, at, _HYPHEN)
    at = _put_digits(out, at, zeros + 1, 2)
    return _put(out, at, _BLANK)


@inline
def _put_separator(out: Ints, at: int, then: int) -> int:
    for _ in range(3):
        at = _put(out, at, _BAR)
    return _put(out, at, then)


@inline
def _put_phrase(out: Ints, at: int, side: _EncodedSide, start: int, length: int) -> int:
    for word in side.tokens[start : start + length]:
        for place in range(np.uint64(side.offsets[word]), np.uint64(side.offsets[word + 1])):
            at = _put(out, at, side.letters[place])
    return at


@kernel
def _spell_moses(
    source: _EncodedSide, target: _EncodedSide, starts: Ints, lengths: Ints, scores: Floats, counts: Ints,
    link_offsets: Ints, link_targets: Ints, out: Ints,
) -> int:  # fmt: skip
    """The entries are the columns of `starts`, `lengths`, `scores` and `counts`. Return the size, or `_NO_ROOM`."""
    at = 0
    entries = starts.shape[1]
    for n in range(entries):
        soon = min(n + 6, entries - 1)
        later = min(n + 12, entries - 1)
        prefetch(source.tokens, starts[SOURCE, later])
        prefetch(target.tokens, starts[TARGET, later])
        prefetch(link_offsets, starts[SOURCE, later])
        prefetch(link_targets, link_offsets[starts[SOURCE, soon]])
        source_start, target_start = starts[SOURCE, n], starts[TARGET, n]
        source_length, target_length = lengths[SOURCE, n], lengths[TARGET, n]
        link_count = link_offsets[source_start + source_length] - link_offsets[source_start]
        most_for_words = source_length * source.widest + target_length * target.widest
        if at + most_for_words + _MOST_FOR_NUMBERS + _MOST_FOR_LINK * link_count > len(out):
            return _NO_ROOM
        at = _put_phrase(out, at, source, source_start, source_length)
        at = _put_separator(out, at, _BLANK)
        at = _put_phrase(out, at, target, target_start, target_length)
        at = _put_separator(out, at, _BLANK)
        for row in range(len(scores)):
            at = _put_probability(out, at, scores[row, n])
        at = _put_separator(out, at, _BLANK)
        for position in range(source_length):
            for link in range(link_offsets[source_start + position], link_offsets[source_start + position + 1]):
                at = _put_integer(out, at, position, _HYPHEN)
                at = _put_integer(out, at, link_targets[link] - target_start, _BLANK)
        at = _put_separator(out, at, _BLANK)
        for row in range(len(counts)):
            at = _put_integer(out, at, counts[row, n], _BLANK)
        at = _put_separator(out, at, _BLANK)
        at = _put_separator(out, at, _NEWLINE)
    return at


@kernel
def _spell_anymalign(
    sides: tuple[_EncodedSide, ...], starts: Ints, lengths: Ints, scores: Floats, counts: Ints, out: Ints
) -> int:
    """Like `_spell_moses`. `scores` has the weights and then the probabilities."""
    at = 0
    for n in range(len(counts)):
        for side in range(len(sides)):
            if at + lengths[side, n] * sides[side].widest + len(sides) * _MOST_FOR_NUMBERS > len(out):
                return _NO_ROOM
            at = _put_phrase(out, at, sides[side], starts[side, n], lengths[side, n])
            out[at - 1] = _TAB
        for row in range(len(scores)):
            at = _put_probability(out, at, scores[row, n])
            out[at - 1] = _BLANK if (row + 1) % len(sides) else _TAB
        at = _put_integer(out, at, counts[n], _NEWLINE)
    return at


def _blocks(table: PhraseTable, speller: Speller) -> Iterator[memoryview]:
    def block(first: int) -> memoryview:
        rows = slice(first, first + _ENTRIES_AT_ONCE)
        starts = np.array([side.starts[rows] for side in table.sides], np.int64)
        lengths = np.array([side.lengths[rows] for side in table.sides], np.int64)
        fill = speller(rows, starts, lengths)
        out = np.empty(2 * _MOST_FOR_NUMBERS * _ENTRIES_AT_ONCE, np.uint8)
        while (size := fill(out)) == _NO_ROOM:
            out = np.empty(2 * len(out), np.uint8)
        return out[:size].data

    firsts = range(0, len(table), _ENTRIES_AT_ONCE)
    yield from track(parallel_map(block, firsts), "Writing phrases", len(firsts))


def moses_blocks(table: PhraseTable) -> Iterator[memoryview]:
    if len(table.sides) != 2:
        raise BitextkitError(f"A Moses table has two languages, not {len(table.sides)}. Use the format anymalign.")
    source, target = (_EncodedSide.of(side, escape_bars) for side in table.sides)
    link_targets = table.links.values.astype(np.int32, copy=False)

    def speller(rows: slice, starts: Ints, lengths: Ints) -> Callable[[Ints], int]:
        forward, backward = table.probabilities[rows].T
        forward_weight, backward_weight = table.weights[rows].T
        source_totals, target_totals = table.totals[rows].T
        scores = np.array([backward, backward_weight, forward, forward_weight], np.float64)
        counts = np.array([target_totals, source_totals, table.counts[rows]], np.int64)
        return partial(_spell_moses, source, target, starts, lengths, scores, counts, table.links.offsets, link_targets)

    return _blocks(table, speller)


def anymalign_blocks(table: PhraseTable) -> Iterator[memoryview]:
    sides = tuple(_EncodedSide.of(side, one_line) for side in table.sides)

    def speller(rows: slice, starts: Ints, lengths: Ints) -> Callable[[Ints], int]:
        scores = np.array([*table.weights[rows].T, *table.probabilities[rows].T], np.float64)
        return partial(_spell_anymalign, sides, starts, lengths, scores, table.counts[rows].astype(np.int64))

    return _blocks(table, speller)
