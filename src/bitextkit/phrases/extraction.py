"""The phrase pairs that are consistent with word links, scored as in Moses (Koehn, Och and Marcu 2003)."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Array, Ints, Ragged
from bitextkit.core.index import group_by
from bitextkit.core.kernel import kernel
from bitextkit.core.links import Links
from bitextkit.core.phrases import Phrases, PhraseTable
from bitextkit.core.progress import track
from bitextkit.core.threads import parallel_map
from bitextkit.phrases.ngrams import NGrams
from bitextkit.phrases.word_table import token_weights

_POSITIONS_AT_ONCE = 30_000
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


@kernel
def _extract(text: _Linked, starts: Ints, keys: Ints, spans: Ints) -> int:
    """Fill in the pairs that start at these tokens, as far as there is room, and return how many there are.

    `spans` gets both starts and lengths, and a hash of the links.
    """
    found, longest, reach = 0, text.source_ranks.shape[1], text.reach
    for start in starts:
        low, high = _FAR, -1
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
def _count(order: Ints, keys: Ints, spans: Ints, seen: Ints, examples: Ints, counts: Ints) -> int:
    """Count each run of equal keys, and choose an example with its commonest links. Return the number of runs."""
    runs, n = 0, 0
    while n < len(order):
        first, patterns, best = n, 0, 0
        while n < len(order) and keys[order[n]] == keys[order[first]]:
            pattern, place = spans[order[n], 4], 0
            while place < patterns and seen[place, 0] != pattern:
                place += 1
            if place == patterns:
                seen[place, 0], seen[place, 1], patterns = pattern, 0, patterns + 1
            seen[place, 1] += 1
            merit = np.int64(seen[place, 1]) << 32 | pattern
            if merit > best:
                best, examples[runs] = merit, order[n]
            n += 1
        counts[runs], runs = n - first, runs + 1
    return runs


def _pairs_from(text: _Linked, starts: Ints) -> tuple[Ints, Ints, Ints]:
    """Return the distinct pairs' keys, spans and counts, in order."""
    room, found = 0, 8 * len(starts)
    while found > room:
        room, keys, spans = found, np.empty(found, np.int64), np.empty((found, 5), np.int32)
        found = _extract(text, starts, keys, spans)
    examples, counts = np.empty(found, np.int64), np.empty(found, np.uint32)
    size = _count(np.argsort(keys[:found]), keys, spans, np.empty((found, 2), np.int32), examples, counts)
    return keys[examples[:size]], spans.take(examples[:size], axis=0), counts[:size].copy()


def ngrams_of(links: Links, longest: int) -> list[NGrams]:
    return list(parallel_map(lambda side: NGrams.of(side.forms, side.ids, longest), [links.source, links.target]))


def _linked(links: Links, grams: Sequence[NGrams]) -> _Linked:
    source, target = (tokens + links.cells.rows for tokens in links.tokens())
    by_source = group_by(source, len(grams[0].text.values)).mapped(target.astype(np.int32))
    reach = np.tile(np.array([_FAR, -1], np.int32), (len(grams[1].text.values), 1))
    np.minimum.at(reach[:, 0], target, source.astype(np.int32))
    np.maximum.at(reach[:, 1], target, source.astype(np.int32))
    reach[grams[1].text.offsets[1:] - 1] = 0  # No phrase grows past its sentence's end.
    return _Linked(grams[0].ranks, grams[1].ranks, by_source.offsets, by_source.values, reach)


def extract(links: Links, grams: Sequence[NGrams]) -> PhraseTable:
    text, order = _linked(links, grams), grams[0].order
    running = [
        np.append(0, np.cumsum(np.insert(np.log(weights), side.ids.offsets[1:], 0)))
        for weights, side in zip(token_weights(links), (links.source, links.target), strict=True)
    ]

    def part(bounds: tuple[int, int]) -> list[Array]:
        keys, spans, counts = _pairs_from(text, order[slice(*bounds)])
        sources = np.cumsum(np.diff(keys >> 32, prepend=-1) > 0)
        logs = [running[n][spans[:, 2 * n] + spans[:, 2 * n + 1]] - running[n][spans[:, 2 * n]] for n in (1, 0)]
        weights = np.exp(np.stack(logs, axis=1)).clip(_LEAST_WEIGHT, 1).astype(np.float32)
        totals = np.bincount(sources, counts)[sources].astype(np.uint32)
        return [
            keys.astype(np.int32),
            spans[:, 0:4:2].copy(),
            spans[:, 1:4:2].astype(np.uint8),
            counts,
            totals,
            weights,
        ]

    # All the phrases that start with one word fall into one part.
    firsts = grams[0].text.values[order]
    bounds = list(pairwise(np.unique([*firsts.searchsorted(firsts[::_POSITIONS_AT_ONCE]), len(order)]).tolist()))
    columns = list(zip(*track(parallel_map(part, bounds), "Extracting phrases", len(bounds)), strict=True))
    targets, starts, lengths, counts, totals, weights = (np.concatenate(columns.pop(0)) for _ in range(len(columns)))
    target_totals = np.zeros(grams[1].size, np.uint32)
    np.add.at(target_totals, targets, counts)
    totals = np.stack([totals, target_totals[targets]], axis=1)
    sides = [Phrases(side.words, side.text.values, starts[:, n], lengths[:, n]) for n, side in enumerate(grams)]
    probabilities = np.divide(counts[:, None], totals, dtype=np.float32)
    return PhraseTable(sides, counts, totals, probabilities, weights, Ragged(text.targets, text.offsets))
