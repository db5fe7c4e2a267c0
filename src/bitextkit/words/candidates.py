"""Choosing the few cells of a sentence pair that the HMMs will consider.

A cell's score is its stems' association, times a preference for the diagonal. Each source stem has a
small table of its own, without probing, in which the stronger of two colliding entries wins. So a
cell costs one memory access, and a row's accesses lie close together.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged, offsets_of
from bitextkit.core.kernel import inline, kernel
from bitextkit.words.cells import Block, Cells
from bitextkit.words.forms import Forms

_DIAGONAL = 2.0
_FLOOR = np.float32(1e-4)  # The association of stems that were never seen together.
_COPY = np.float32(0.3)  # Added for words that sound alike.
_CUT = 0.02  # A candidate has at least this share of its token's best score.
_ROOM = 6  # Slots for each entry; fewer would lose more to collisions.


class _Tokens(NamedTuple):
    """One side of a block, with a value for each token."""

    offsets: Ints
    stems: Ints
    sounds: Ints
    slant: Floats
    scales: Floats
    """Filled with 1 / sqrt(the sum of the token's scores)."""
    best: Ints
    """Filled with the token's four best cells as (score, position), 16 bits each."""


@kernel
def _fill_slant(offsets: Ints, slant: Floats) -> None:
    for sentence in range(len(offsets) - 1):
        start, stop = offsets[sentence], offsets[sentence + 1]
        step = np.exp(_DIAGONAL / max(stop - start, 1))
        value = np.sqrt(step)
        for token in range(start, stop):
            slant[token] = value
            value *= step


def slant_of(text: Ragged) -> Floats:
    """Return exp(_DIAGONAL * relative position) for each token; the ratio of two is the diagonal preference."""
    slant = np.empty(len(text.values), np.float32)
    _fill_slant(text.offsets, slant)
    return slant


@inline
def _strength_in(entry: int, target_stem: int) -> np.float32:
    """An entry is the upper half of a strength's bits over the lower half of its target stem."""
    bits = np.uint32(entry ^ target_stem & 0xFFFF)
    return np.uint32(bits * (bits & 0xFFFF == 0)).view(np.float32)


@kernel
def _store(slots: Ints, places: Ints, entries: Ints) -> None:
    for n in range(len(places)):
        slots[places[n]] = max(slots[places[n]], entries[n])


@kernel
def _fetch(slots: Ints, places: Ints, target_stems: Ints, out: Floats) -> None:
    for n in range(len(places)):
        out[n] = _strength_in(slots[places[n]], target_stems[n])


@inline
def _keep_best(
    scores: Floats, start: int, step: int, count: int, scales: Floats, first: int, best: Ints, owner: int
) -> None:
    """Rank one row or column of a pair's scores, without branches. Positive floats sort as their bits do."""
    a = b = c = d = np.uint32(0)
    for n in range(count):
        score = scores[np.uint64(start + n * step)] * scales[np.uint64(first + n)]
        new = np.uint32(np.float32(score).view(np.uint32) & 0xFFFF0000 | n)
        a, new = max(a, new), min(a, new)
        b, new = max(b, new), min(b, new)
        c, new = max(c, new), min(c, new)
        d = max(d, new)
    best[owner, 0], best[owner, 1], best[owner, 2], best[owner, 3] = a, b, c, d


@kernel
def _score_pairs(slots: Ints, rows: Ints, source: _Tokens, target: _Tokens, scores: Floats, rank: bool) -> None:
    """Fill both sides' `scales`, and their `best` if asked to rank. `rows[stem]` is a table's start and mask."""
    for pair in range(len(source.offsets) - 1):
        top, left = source.offsets[pair], target.offsets[pair]
        height, width = source.offsets[pair + 1] - top, target.offsets[pair + 1] - left
        for i in range(height):
            stem, sound, slant = source.stems[top + i], source.sounds[top + i], source.slant[top + i]
            start, mask = rows[stem, 0], rows[stem, 1]
            total = np.float32(0)
            for j in range(width):
                token = np.uint64(left + j)
                other, other_slant = target.stems[token], target.slant[token]
                score = _strength_in(slots[np.uint64(start + (other & mask))], other) + _FLOOR
                score += _COPY * np.float32(sound == target.sounds[token])
                score *= min(slant, other_slant) / max(slant, other_slant)
                scores[np.uint64(i * width + j)] = score
                target.scales[token] += score
                total += score
            source.scales[top + i] = np.float32(1) / np.sqrt(total)
        for j in range(width):
            target.scales[left + j] = np.float32(1) / np.sqrt(target.scales[left + j])
        if rank:
            for i in range(height):
                _keep_best(scores, i * width, 1, width, target.scales, left, source.best, top + i)
            for j in range(width):
                _keep_best(scores, j, width, height, source.scales, top, target.best, left + j)


@kernel
def _list_cells(side: _Tokens, other_offsets: Ints, shift: int, cells: Ints) -> int:
    """List the cells near each token's best as (source token, target token, posterior), 16 bits each."""
    count = 0
    for pair in range(len(other_offsets) - 1):
        for token in range(side.offsets[pair], side.offsets[pair + 1]):
            least = np.uint32(side.best[token, 0] & 0xFFFF0000).view(np.float32) * _CUT
            for rank in range(4):
                score = np.uint32(side.best[token, rank] & 0xFFFF0000).view(np.float32)
                other = other_offsets[pair] + (side.best[token, rank] & 0xFFFF)
                posterior = np.float32(score * side.scales[token]).view(np.uint32) >> 16
                cells[count] = token << shift | other << (48 - shift) | posterior
                count += int(score > least)
    return count


class StemPairs(NamedTuple):
    source: Ints
    target: Ints
    strengths: Floats


class Associations:
    """How strongly pairs of stems go together."""

    def __init__(self, source_stem_count: int, parts: Iterable[StemPairs]) -> None:
        """A pair that several parts list gets its highest strength."""
        source_stems, target_stems, strengths = map(np.concatenate, zip(*parts, strict=True))
        # One more row, which is empty, serves the unknown stem -1.
        entries = np.bincount(source_stems, minlength=source_stem_count + 1)
        sizes = 1 << np.ceil(np.log2(_ROOM * entries + 8 * (entries > 0) + 1)).astype(np.int64)
        starts = offsets_of(sizes)
        self._rows = np.stack([starts[:-1], sizes - 1], axis=1)
        self._slots = np.zeros(starts[-1], np.uint32)
        bits = strengths.astype(np.float32).view(np.uint32) & 0xFFFF0000
        _store(self._slots, self._places(source_stems, target_stems), bits | target_stems.astype(np.uint16))

    def _places(self, source_stems: Ints, target_stems: Ints) -> Ints:
        starts, masks = self._rows.take(source_stems, axis=0).T
        return starts + (target_stems & masks)

    def of(self, source_stems: Ints, target_stems: Ints) -> Floats:
        found = np.empty(len(source_stems), np.float32)
        _fetch(self._slots, self._places(source_stems, target_stems), target_stems, found)
        return found + _FLOOR

    def _score(self, block: Block, forms: tuple[Forms, Forms], rank: bool) -> tuple[_Tokens, _Tokens]:
        source, target = (
            _Tokens(
                text.offsets,
                known.search_stems.take(text.values),
                known.spellings.sounds.take(text.values),
                slant_of(text),
                np.zeros(len(text.values), np.float32),
                np.empty((len(text.values), 4), np.uint32),
            )
            for text, known in zip(block, forms, strict=True)
        )
        scores = np.empty((block.source.lengths * block.target.lengths).max(initial=0), np.float32)
        _score_pairs(self._slots, self._rows, source, target, scores, rank)
        return source, target

    def scales(self, block: Block, forms: tuple[Forms, Forms]) -> tuple[Floats, Floats]:
        """Return a factor for each source and each target token; the two make a cell's score a posterior."""
        source, target = self._score(block, forms, rank=False)
        return source.scales, target.scales

    def candidates(self, block: Block, forms: tuple[Forms, Forms]) -> tuple[Cells, Floats]:
        """Return the best cells of each row and column, with a first guess at their probabilities."""
        source, target = self._score(block, forms, rank=True)
        packed = np.empty(source.best.size + target.best.size + 2, np.int64)
        packed[0] = -1
        count = 1 + _list_cells(source, target.offsets, 32, packed[1:])
        count += _list_cells(target, source.offsets, 16, packed[count:])
        packed = np.sort(packed[:count])
        packed = packed[1:].take(np.flatnonzero(packed[1:] >> 16 != packed[:-1] >> 16))
        cells = Cells((packed >> 32).astype(np.uint16), (packed >> 16).astype(np.uint16))
        return cells, (packed << 16).astype(np.uint32).view(np.float32)


def strength(counts: Floats, source_frequencies: Floats, target_frequencies: Floats) -> Floats:
    """Turn counts of stem pairs into associations: their smoothed cosine, sharpened."""
    cosine = counts / np.sqrt((source_frequencies + 1) * (target_frequencies + 1))
    return cosine**1.3
