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
from bitextkit.words.auto.backoff import Forms
from bitextkit.words.blocks import MAX_TOKENS, Block, Cells

_DIAGONAL = 2.0
_FLOOR = np.float32(1e-4)  # The association of stems that were never seen together.
_COPY = np.float32(0.3)  # Added for words that sound alike.
_MOST = 4  # Candidates for each token.
_CUT = 0.02  # A candidate has at least this share of its token's best score.
_USUAL_LENGTH = 100  # In a longer pair every guess is lower, and so is the bar for it.
_ROOM = 6  # Slots for each entry; fewer would lose more to collisions.


class _Side(NamedTuple):
    """One side of a block."""

    offsets: Ints
    words: Ints
    stems: Ints
    """For each word, like `sounds`."""
    sounds: Ints
    scales: Floats
    """Filled, for each token, with 1 / sqrt(the sum of its scores)."""


@inline
def _slant_sentence(length: int, slant: Floats, start: int) -> None:
    step = np.exp(_DIAGONAL / max(length, 1))
    value = np.sqrt(step)
    for token in range(start, start + length):
        slant[token] = value
        value *= step


@kernel
def _fill_slant(offsets: Ints, slant: Floats) -> None:
    for sentence in range(len(offsets) - 1):
        _slant_sentence(offsets[sentence + 1] - offsets[sentence], slant, offsets[sentence])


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
def _rank(score: np.float32, place: int) -> np.uint32:
    """Positive floats sort as their bits do, so a score and its place are ranked together, without branches."""
    return np.uint32(np.float32(score).view(np.uint32) & 0xFFFF0000 | place)


@inline
def _enter(best: Ints, token: np.uint64, rank: np.uint32) -> None:
    for n in range(_MOST):
        best[token, n], rank = max(best[token, n], rank), min(best[token, n], rank)


@inline
def _is_among(best: Ints, token: np.uint64, rank: np.uint32) -> np.bool_:
    score, top = np.uint32(rank & 0xFFFF0000).view(np.float32), np.uint32(best[token, 0] & 0xFFFF0000).view(np.float32)
    return (rank >= best[token, _MOST - 1]) & (score > top * _CUT)


@inline
def _list_best(
    scores: Floats, source: _Side, target: _Side, pair: int, least: float, passed: Ints, best: Ints, cells: Ints,
    guesses: Floats, count: int,
) -> int:  # fmt: skip
    """Add the cells of a pair that are among the best of their row or column, and return the new `count`.

    Only the few that have `passed` the bar, or nearly, can be listed or push a listed one out.
    """
    top, left = source.offsets[pair], target.offsets[pair]
    height, width = source.offsets[pair + 1] - top, target.offsets[pair + 1] - left
    bar, size = least * min(1, _USUAL_LENGTH / max(height, width, 1)), np.uint64(0)
    for token in range(height + width):
        for n in range(_MOST):
            best[token, n] = 0
    for i in range(height):
        nearly = np.float32(0.99 * bar / source.scales[top + i])
        for j in range(width):
            passed[size] = i << 16 | j
            size += np.uint64(scores[np.uint64(i * width + j)] * target.scales[np.uint64(left + j)] >= nearly)
    for listing in (False, True):
        for cell in range(size):
            i, j = passed[cell] >> 16, passed[cell] & 0xFFFF
            score, row, column = scores[np.uint64(i * width + j)], np.uint64(i), np.uint64(height + j)
            down, across = source.scales[np.uint64(top + i)], target.scales[np.uint64(left + j)]
            in_row, in_column = _rank(score * across, j), _rank(score * down, i)
            if listing:
                at, guess = np.uint64(count), score * down * across
                cells[0, at], cells[1, at], guesses[at] = top + i, left + j, guess
                count += (guess >= bar) & (_is_among(best, row, in_row) | _is_among(best, column, in_column))
            else:
                _enter(best, row, in_row)
                _enter(best, column, in_column)
    return count


@kernel
def _score_pairs(
    slots: Ints, rows: Ints, source: _Side, target: _Side, scores: Floats, keys: Ints, slants: Floats, passed: Ints,
    best: Ints, least: float, cells: Ints, guesses: Floats,
) -> int:  # fmt: skip
    """Fill both sides' `scales`. If there is room in `cells`, list the best there and return their number.

    `rows[stem]` is a table's start and mask.
    """
    count = 0
    for pair in range(len(source.offsets) - 1):
        top, left = source.offsets[pair], target.offsets[pair]
        height, width = source.offsets[pair + 1] - top, target.offsets[pair + 1] - left
        _slant_sentence(width, slants, 0)
        _slant_sentence(height, slants, width)
        for j in range(width):
            word = target.words[left + j]
            keys[0, j], keys[1, j], target.scales[left + j] = target.stems[word], target.sounds[word], 0
        for i in range(height):
            word, slant = source.words[top + i], slants[width + i]
            start, mask, sound = rows[source.stems[word], 0], rows[source.stems[word], 1], source.sounds[word]
            total = np.float32(0)
            for j in range(width):
                score = _strength_in(slots[np.uint64(start + (keys[0, j] & mask))], keys[0, j]) + _FLOOR
                score += _COPY * np.float32(sound == keys[1, j])
                score *= min(slant, slants[j]) / max(slant, slants[j])
                scores[np.uint64(i * width + j)] = score
                target.scales[np.uint64(left + j)] += score
                total += score
            source.scales[top + i] = np.float32(1) / np.sqrt(total)
        for j in range(width):
            target.scales[left + j] = np.float32(1) / np.sqrt(target.scales[left + j])
        if len(guesses):
            count = _list_best(scores, source, target, pair, least, passed, best, cells, guesses, count)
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

    def _score(
        self, block: Block, forms: tuple[Forms, Forms], room: int, least: float
    ) -> tuple[_Side, _Side, Cells, Floats]:
        source, target = (
            _Side(
                text.offsets,
                text.values,
                known.search_stems,
                known.spellings.sounds,
                np.empty(len(text.values), np.float32),
            )
            for text, known in zip(block, forms, strict=True)
        )
        height, width = min(len(source.words), MAX_TOKENS), min(len(target.words), MAX_TOKENS)
        size = int(block.source.lengths @ block.target.lengths)
        cells, guesses = np.empty((2, room), np.uint16), np.empty(room, np.float32)
        count = _score_pairs(
            self._slots, self._rows, source, target, np.empty(size, np.float32), np.empty((2, width), np.uint32),
            np.empty(height + width, np.float32), np.empty(size + 1, np.uint32),
            np.empty((height + width, _MOST), np.uint32), least, cells, guesses,
        )  # fmt: skip
        return source, target, Cells(cells[0, :count], cells[1, :count]), guesses[:count]

    def scales(self, block: Block, forms: tuple[Forms, Forms]) -> tuple[Floats, Floats]:
        """Return a factor for each source and each target token; the two make a cell's score a posterior."""
        source, target, _, _ = self._score(block, forms, room=0, least=0.0)
        return source.scales, target.scales

    def candidates(self, block: Block, forms: tuple[Forms, Forms], least: float = 0.0) -> tuple[Cells, Floats]:
        """Return the best cells of each row and column, with a guess at their probabilities of `least` or more."""
        room = _MOST * (len(block.source.values) + len(block.target.values)) + 1
        return self._score(block, forms, room, least)[2:]


def strength(counts: Floats, source_frequencies: Floats, target_frequencies: Floats) -> Floats:
    """Turn counts of stem pairs into associations: their smoothed cosine, sharpened."""
    cosine = counts / np.sqrt((source_frequencies + 1) * (target_frequencies + 1))
    return cosine**1.3
