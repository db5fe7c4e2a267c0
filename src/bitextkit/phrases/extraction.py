"""The phrase pairs that are consistent with word links, scored as in Moses (Koehn, Och and Marcu 2003)."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Array, Floats, Ints, Ragged
from bitextkit.core.kernel import inline, kernel, prefetch
from bitextkit.core.pair_index import group_by
from bitextkit.core.progress import track
from bitextkit.core.threads import parallel_map
from bitextkit.phrases.lexical_weights import WordTable
from bitextkit.phrases.ngrams import NGrams
from bitextkit.results.links import Links
from bitextkit.results.phrase_table import Phrases, PhraseTable
from bitextkit.sharding.spill import Spillable

_POSITIONS_AT_ONCE = 10_000
_AHEAD = 4
_FAR = 2**31 - 1
_LEAST_WEIGHT = 1e-37  # What 32 bits hold.


class _Linked(NamedTuple):
    source_ranks: Ints
    target_ranks: Ints
    offsets: Ints
    targets: Ints
    """The links of each source token."""
    reach: Ints
    """The first and last source token of each target token, or `_FAR` and -1."""
    source_weights: Floats
    target_weights: Floats


@inline
def _fetch_ahead(text: _Linked, starts: Ints, n: int) -> None:
    """The starts lie all over the corpus, and each look-up gives the place of the next."""
    if n + 3 * _AHEAD < len(starts):
        prefetch(text.offsets, starts[n + 3 * _AHEAD])
        link = text.offsets[starts[n + 2 * _AHEAD]]
        prefetch(text.targets, link)
        prefetch(text.source_ranks, starts[n + 2 * _AHEAD])
        prefetch(text.source_ranks, starts[n + 2 * _AHEAD] + 1)
        prefetch(text.offsets, starts[n + 2 * _AHEAD] + 7)
        link = text.offsets[starts[n + _AHEAD]]
        if link < len(text.targets):
            for row in range(-2, 6, 2):
                prefetch(text.target_ranks, text.targets[link] + row)
            prefetch(text.reach, text.targets[link] - 2)
            prefetch(text.reach, text.targets[link] + 6)


@kernel
def _extract(text: _Linked, starts: Ints, keys: Ints, spans: Ints) -> int:
    """Fill in the pairs that start at these tokens, as far as there is room, and return how many there are.

    `spans` gets both starts and lengths, and a hash of the links.
    """
    found, longest, reach = 0, text.source_ranks.shape[1], text.reach
    for n in range(len(starts)):
        _fetch_ahead(text, starts, n)
        start, low, high = starts[n], _FAR, -1
        for stop in range(start + 1, start + longest + 1):
            for link in range(text.offsets[stop - 1], text.offsets[stop]):
                low, high = min(low, text.targets[link]), max(high, text.targets[link])
            if text.source_ranks[start, stop - start - 1] < 0 or high - low >= longest:
                break
            consistent, pattern = high >= 0, 0
            for token in range(low, high + 1):
                consistent &= reach[token, 0] >= start and reach[token, 1] < stop
            if not consistent:
                continue
            for token in range(start, stop):
                for link in range(text.offsets[token], text.offsets[token + 1]):
                    pattern = (pattern * 1_000_003 + (token - start) * 257 + text.targets[link] - low + 1) & _FAR
            for first in range(low, high - longest, -1):
                if first < low and reach[first, 1] >= 0:
                    break
                for last in range(high, first + longest):
                    if last > high and reach[last, 1] >= 0:
                        break
                    if found < len(keys):
                        source = np.int64(text.source_ranks[start, stop - start - 1])
                        keys[found] = source << 32 | text.target_ranks[first, last - first]
                        spans[found, 0], spans[found, 1], spans[found, 2] = start, stop - start, first
                        spans[found, 3], spans[found, 4] = last - first + 1, (pattern * 31 + low - first) & _FAR
                    found += 1
    return found


@kernel
def _count(order: Ints, keys: Ints, spans: Ints, apart: bool, seen: Ints, examples: Ints, counts: Ints) -> int:
    """Count each run of equal keys, and choose an example with its commonest links. Return the number of runs.

    With `apart`, each way of linking is a run of its own.
    """
    runs, n = 0, 0
    while n < len(order):
        first, patterns, best = n, 0, 0
        while n < len(order) and keys[order[n]] == keys[order[first]]:
            pattern, place = spans[order[n], 4], 0
            while place < patterns and seen[place, 0] != pattern:
                place += 1
            if place == patterns:
                seen[place, 0], seen[place, 1], seen[place, 2], patterns = pattern, 0, order[n], patterns + 1
            seen[place, 1] += 1
            merit = np.int64(seen[place, 1]) << 32 | pattern
            if merit > best:
                best, examples[runs] = merit, order[n]
            n += 1
        if apart:
            for place in range(patterns):
                examples[runs], counts[runs], runs = seen[place, 2], seen[place, 1], runs + 1
        else:
            counts[runs], runs = n - first, runs + 1
    return runs


class Pairs(NamedTuple):
    targets: Ints
    starts: Ints
    lengths: Ints
    counts: Ints
    totals: Ints
    weights: Floats
    patterns: Ints
    """A hash of each one's links, if those are kept apart."""


@inline
def _product(weights: Floats, start: int, length: int) -> float:
    product = 1.0
    for token in range(start, start + length):
        product *= weights[np.uint64(token)]
    return max(product, _LEAST_WEIGHT)


@kernel
def _score(text: _Linked, examples: Ints, keys: Ints, spans: Ints, out: Pairs) -> None:
    first = total = 0
    for n in range(len(examples)):
        ahead = spans[examples[min(n + 4 * _AHEAD, len(examples) - 1)]]
        prefetch(text.source_weights, ahead[0])
        prefetch(text.target_weights, ahead[2])
        span = spans[examples[n]]
        out.targets[n], total = keys[examples[n]] & _FAR, total + out.counts[n]
        out.starts[n, 0], out.lengths[n, 0], out.starts[n, 1], out.lengths[n, 1] = span[0], span[1], span[2], span[3]
        out.weights[n, 0] = _product(text.target_weights, span[2], span[3])
        out.weights[n, 1] = _product(text.source_weights, span[0], span[1])
        if n + 1 == len(examples) or keys[examples[n + 1]] >> 32 != keys[examples[n]] >> 32:
            for entry in range(first, n + 1):
                out.totals[entry, 0] = total
            first, total = n + 1, 0


def _pairs_from(text: _Linked, apart: bool, starts: Ints) -> Pairs:
    """Return the distinct pairs in order, without the targets' totals."""
    room, found = 0, 16 * len(starts)
    while found > room:
        room, keys, spans = found, np.empty(found, np.int64), np.empty((found, 5), np.int32)
        found = _extract(text, starts, keys, spans)
    examples, counts = np.empty(found, np.int32), np.empty(found, np.uint32)
    size = _count(np.argsort(keys[:found]), keys, spans, apart, np.empty((found, 3), np.int32), examples, counts)
    starts, lengths, totals, weights = (
        np.empty((size, 2), kind) for kind in (np.int32, np.uint8, np.uint32, np.float32)
    )
    patterns = spans[examples[: size * apart], 4]
    out = Pairs(np.empty(size, np.int32), starts, lengths, counts[:size].copy(), totals, weights, patterns)
    _score(text, examples[:size], keys, spans, out)
    return out


@kernel
def _total_targets(pairs: Pairs, sums: Ints) -> None:
    for n in range(len(pairs.targets)):
        sums[pairs.targets[n]] += pairs.counts[n]
    for n in range(len(pairs.targets)):
        pairs.totals[n, 1] = sums[pairs.targets[n]]


def _joined(parts: Iterable[Pairs], room: int) -> Pairs:
    """The columns grow in place, since a second copy would take gigabytes. Unused `room` is never touched."""
    columns, sizes = list[Array](), [0] * len(Pairs._fields)
    for part in parts:
        columns = columns or [np.empty((room, *column.shape[1:]), column.dtype) for column in part]
        for n, (column, more) in enumerate(zip(columns, part, strict=True)):
            start, sizes[n] = sizes[n], sizes[n] + len(more)
            if sizes[n] > len(column):
                column.resize((sizes[n], *column.shape[1:]), refcheck=False)
            column[start : sizes[n]] = more
    for column, size in zip(columns, sizes, strict=True):
        column.resize((size, *column.shape[1:]), refcheck=False)
    return Pairs(*columns)


def ngrams_of(links: Links, longest: int) -> list[NGrams]:
    return list(parallel_map(lambda side: NGrams.of(side.forms, side.ids, longest), [links.source, links.target]))


def _both_ways(links: Links, grams: Sequence[NGrams]) -> list[Array]:
    source, target = (tokens + links.cells.rows for tokens in links.tokens())
    by_source = group_by(source, len(grams[0].text.values)).mapped(target.astype(np.int32))
    reach = np.tile(np.array([_FAR, -1], np.int32), (len(grams[1].text.values), 1))
    np.minimum.at(reach[:, 0], target, source.astype(np.int32))
    np.maximum.at(reach[:, 1], target, source.astype(np.int32))
    reach[grams[1].text.offsets[1:] - 1] = 0  # No phrase grows past its sentence's end.
    return [by_source.offsets, by_source.values, reach]


def _weights(links: Links, words: WordTable | None) -> list[Array]:
    return [
        np.insert(own.astype(np.float32), side.ids.offsets[1:], 1)
        for own, side in zip(
            (words or WordTable([Spillable(links)])).token_weights(links), (links.source, links.target), strict=True
        )
    ]


def _linked(links: Links, grams: Sequence[NGrams], words: WordTable | None) -> _Linked:
    places, weights = parallel_map(
        lambda job: job(), [partial(_both_ways, links, grams), partial(_weights, links, words)]
    )
    return _Linked(grams[0].ranks, grams[1].ranks, *places, *weights)


def extract_pairs(
    links: Links, grams: Sequence[NGrams], words: WordTable | None = None, apart: bool = False
) -> tuple[Pairs, Ragged]:
    """Return the pairs in order, and each source token's links.

    The weights come from the `words` of a larger corpus, if given. With `apart`, other links make another entry.
    """
    text, order = _linked(links, grams, words), grams[0].order
    # All the phrases that start with one word fall into one part.
    firsts = grams[0].text.values[order]
    parts = np.split(order, np.unique(firsts.searchsorted(firsts[::_POSITIONS_AT_ONCE]))[1:])
    found = track(parallel_map(partial(_pairs_from, text, apart), parts), "Extracting phrases", len(parts))
    return _joined(found, room=4 * len(order)), Ragged(text.targets, text.offsets)


def extract(links: Links, grams: Sequence[NGrams]) -> PhraseTable:
    pairs, linked = extract_pairs(links, grams)
    _total_targets(pairs, np.zeros(grams[1].size, np.uint32))
    starts, lengths, counts, totals, weights = pairs[1:6]
    del pairs
    sides = [Phrases(side.words, side.text.values, starts[:, n], lengths[:, n]) for n, side in enumerate(grams)]
    probabilities = np.divide(counts[:, None], totals, dtype=np.float32)
    return PhraseTable(sides, counts, totals, probabilities, weights, linked)
