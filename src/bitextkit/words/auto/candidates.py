"""Choosing the few cells of a sentence pair that the HMMs will consider, by a symmetric Model 1.

    diagonal_prior(i, j) = exp(-2 * |(i + 0.5) / I - (j + 0.5) / J|)
    score(i, j) = (association(stem_i, stem_j) + 0.0001 + 0.3 * [the words sound alike]) * diagonal_prior(i, j)
    model1_posterior(i, j) = score(i, j) / sqrt(sum of row i * sum of column j)

I and J are the sentences' lengths. A candidate is among the four likeliest cells of its row or of its column. The
diagonal prior is that of Dyer, Chahuneau and Smith (2013), with a fixed tension; model1.py learns the associations.

Each source stem has a small hash table, without probing, in which the stronger of two colliding entries wins. So a
cell costs one memory access, and a row's accesses lie close together.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged, offsets_of
from bitextkit.core.kernel import inline, kernel
from bitextkit.words.auto.backoff import BackoffIds, BothBackoffIds
from bitextkit.words.blocks import MAX_TOKENS, Block, Cells

_TENSION = 2.0
_FLOOR = np.float32(1e-4)  # The association of stems that were never seen together.
_SOUND_ALIKE_BONUS = np.float32(0.3)
_SHARPENING = 1.3
_CANDIDATES_PER_TOKEN = 4
_LEAST_SHARE_OF_BEST = 0.02
_USUAL_LENGTH = 100  # In a longer pair every posterior is lower, and so is the bar for it.
_SLOTS_PER_ENTRY = 6  # Fewer would lose more to collisions.
# A 32-bit integer holds the upper half of a float's bits, over a 16-bit number.
_UPPER_HALF = 0xFFFF0000
_LOWER_HALF = 0xFFFF
_START, _MASK = range(2)  # The columns that describe a stem's hash table.
_STEM, _SOUND = range(2)  # The rows of a target sentence's keys.


class _BlockSide(NamedTuple):
    offsets: Ints
    words: Ints
    stems: Ints
    """For each word, like `sounds`."""
    sounds: Ints
    scales: Floats
    """Filled, for each token, with 1 / sqrt(the sum of its scores)."""

    @classmethod
    def of(cls, text: Ragged, backoff: BackoffIds) -> _BlockSide:
        scales = np.empty(len(text.values), np.float32)
        return cls(text.offsets, text.values, backoff.search_stems, backoff.spellings.sounds, scales)


@inline
def _fill_sentence_factors(length: int, factors: Floats, start: int) -> None:
    step = np.exp(_TENSION / max(length, 1))
    factor = np.sqrt(step)
    for token in range(start, start + length):
        factors[token] = factor
        factor *= step


@kernel
def _fill_factors(offsets: Ints, factors: Floats) -> None:
    for sentence in range(len(offsets) - 1):
        _fill_sentence_factors(offsets[sentence + 1] - offsets[sentence], factors, offsets[sentence])


def diagonal_factors(text: Ragged) -> Floats:
    """Return exp(_TENSION * relative position) for each token. The lower of two over the higher is their prior."""
    factors = np.empty(len(text.values), np.float32)
    _fill_factors(text.offsets, factors)
    return factors


@inline
def _association_in(entry: int, target_stem: int) -> np.float32:
    """An entry is an association over the lower half of its target stem. That of another stem gives 0."""
    bits = np.uint32(entry ^ (target_stem & _LOWER_HALF))
    return np.uint32(bits * (bits & _LOWER_HALF == 0)).view(np.float32)


@kernel
def _store(slots: Ints, places: Ints, entries: Ints) -> None:
    for pair in range(len(places)):
        slots[places[pair]] = max(slots[places[pair]], entries[pair])


@kernel
def _fetch(slots: Ints, places: Ints, target_stems: Ints, associations: Floats) -> None:
    for pair in range(len(places)):
        associations[pair] = _association_in(slots[places[pair]], target_stems[pair])


@inline
def _rank(score: np.float32, position: int) -> np.uint32:
    """Positive floats sort as their bits do, so a score and its position are ranked together, without branches."""
    return np.uint32(np.float32(score).view(np.uint32) & _UPPER_HALF | position)


@inline
def _score_in(rank: np.uint32) -> np.float32:
    return np.uint32(rank & _UPPER_HALF).view(np.float32)


@inline
def _enter(best: Ints, token: np.uint64, rank: np.uint32) -> None:
    """Insert a rank into a token's row of the `best`, which falls from left to right."""
    for place in range(_CANDIDATES_PER_TOKEN):
        holder = best[token, place]
        best[token, place] = max(holder, rank)
        rank = min(holder, rank)


@inline
def _is_among(best: Ints, token: np.uint64, rank: np.uint32) -> np.bool_:
    is_high_enough = _score_in(rank) > _score_in(best[token, 0]) * _LEAST_SHARE_OF_BEST
    return (rank >= best[token, _CANDIDATES_PER_TOKEN - 1]) & is_high_enough


@inline
def _list_best(
    scores: Floats, source: _BlockSide, target: _BlockSide, pair: int, least: float, shortlist: Ints, best: Ints,
    cells: Ints, posteriors: Floats, count: int,
) -> int:  # fmt: skip
    """Add the cells of a pair that are among the best of their row or column, and return the new `count`.

    Only the `shortlist` of those that pass the bar, or nearly, can be listed or push a listed one out.
    """
    top, left = source.offsets[pair], target.offsets[pair]
    height, width = source.offsets[pair + 1] - top, target.offsets[pair + 1] - left
    bar = least * min(1, _USUAL_LENGTH / max(height, width, 1))
    for token in range(height + width):
        for place in range(_CANDIDATES_PER_TOKEN):
            best[token, place] = 0
    shortlisted = np.uint64(0)
    for i in range(height):
        nearly = np.float32(0.99 * bar / source.scales[top + i])
        for j in range(width):
            shortlist[shortlisted] = i << 16 | j
            shortlisted += np.uint64(scores[np.uint64(i * width + j)] * target.scales[np.uint64(left + j)] >= nearly)
    for listing in (False, True):  # The first pass finds the best, and the second lists them.
        for cell in range(shortlisted):
            i, j = shortlist[cell] >> 16, shortlist[cell] & _LOWER_HALF
            score = scores[np.uint64(i * width + j)]
            row, column = np.uint64(i), np.uint64(height + j)
            row_scale, column_scale = source.scales[np.uint64(top + i)], target.scales[np.uint64(left + j)]
            in_row, in_column = _rank(score * column_scale, j), _rank(score * row_scale, i)
            if listing:
                at = np.uint64(count)
                posterior = score * row_scale * column_scale
                cells[0, at], cells[1, at] = top + i, left + j
                posteriors[at] = posterior
                count += (posterior >= bar) & (_is_among(best, row, in_row) | _is_among(best, column, in_column))
            else:
                _enter(best, row, in_row)
                _enter(best, column, in_column)
    return count


@kernel
def _score_pairs(
    slots: Ints, tables: Ints, source: _BlockSide, target: _BlockSide, scores: Floats, keys: Ints, factors: Floats,
    shortlist: Ints, best: Ints, least: float, cells: Ints, posteriors: Floats,
) -> int:  # fmt: skip
    """Fill both sides' `scales`. If there is room in `cells`, list the best there and return their number.

    The arrays from `scores` to `best` are scratch space for one pair. `factors` holds the target's, then the source's.
    """
    count = 0
    for pair in range(len(source.offsets) - 1):
        top, left = source.offsets[pair], target.offsets[pair]
        height, width = source.offsets[pair + 1] - top, target.offsets[pair + 1] - left
        _fill_sentence_factors(width, factors, 0)
        _fill_sentence_factors(height, factors, width)
        for j in range(width):
            word = target.words[left + j]
            keys[_STEM, j] = target.stems[word]
            keys[_SOUND, j] = target.sounds[word]
            target.scales[left + j] = 0
        for i in range(height):
            word = source.words[top + i]
            factor = factors[width + i]
            start = tables[source.stems[word], _START]
            mask = tables[source.stems[word], _MASK]
            sound = source.sounds[word]
            row_sum = np.float32(0)
            for j in range(width):
                score = _association_in(slots[np.uint64(start + (keys[_STEM, j] & mask))], keys[_STEM, j]) + _FLOOR
                score += _SOUND_ALIKE_BONUS * np.float32(sound == keys[_SOUND, j])
                score *= min(factor, factors[j]) / max(factor, factors[j])
                scores[np.uint64(i * width + j)] = score
                target.scales[np.uint64(left + j)] += score
                row_sum += score
            source.scales[top + i] = np.float32(1) / np.sqrt(row_sum)
        for j in range(width):
            target.scales[left + j] = np.float32(1) / np.sqrt(target.scales[left + j])
        if len(posteriors):
            count = _list_best(scores, source, target, pair, least, shortlist, best, cells, posteriors, count)
    return count


class StemPairs(NamedTuple):
    source: Ints
    target: Ints
    associations: Floats


class Associations:
    """How strongly pairs of stems go together."""

    def __init__(self, source_stem_count: int, parts: Iterable[StemPairs]) -> None:
        """A pair that several parts list gets its highest association."""
        source_stems, target_stems, associations = map(np.concatenate, zip(*parts, strict=True))
        # One more table, which is empty, serves the unknown stem -1.
        entries = np.bincount(source_stems, minlength=source_stem_count + 1)
        sizes = 1 << np.ceil(np.log2(_SLOTS_PER_ENTRY * entries + 8 * (entries > 0) + 1)).astype(np.int64)
        starts = offsets_of(sizes)
        self._tables = np.stack([starts[:-1], sizes - 1], axis=1)
        self._slots = np.zeros(starts[-1], np.uint32)
        bits = associations.astype(np.float32).view(np.uint32) & _UPPER_HALF
        _store(self._slots, self._places(source_stems, target_stems), bits | target_stems.astype(np.uint16))

    def _places(self, source_stems: Ints, target_stems: Ints) -> Ints:
        starts, masks = self._tables.take(source_stems, axis=0).T
        return starts + (target_stems & masks)

    def of(self, source_stems: Ints, target_stems: Ints) -> Floats:
        associations = np.empty(len(source_stems), np.float32)
        _fetch(self._slots, self._places(source_stems, target_stems), target_stems, associations)
        return associations + _FLOOR

    def _score(
        self, block: Block, source: _BlockSide, target: _BlockSide, room: int, least: float
    ) -> tuple[Cells, Floats]:
        height, width = min(len(source.words), MAX_TOKENS), min(len(target.words), MAX_TOKENS)
        cell_count = int(block.source.lengths @ block.target.lengths)
        scores = np.empty(cell_count, np.float32)
        keys = np.empty((2, width), np.uint32)
        factors = np.empty(height + width, np.float32)
        shortlist = np.empty(cell_count + 1, np.uint32)
        best = np.empty((height + width, _CANDIDATES_PER_TOKEN), np.uint32)
        cells = np.empty((2, room), np.uint16)
        posteriors = np.empty(room, np.float32)
        count = _score_pairs(
            self._slots, self._tables, source, target, scores, keys, factors, shortlist, best, least, cells, posteriors
        )
        return Cells(*cells[:, :count]), posteriors[:count]

    def scales(self, block: Block, backoff: BothBackoffIds) -> tuple[Floats, Floats]:
        """Return a factor for each source and each target token; the two make a cell's score a posterior."""
        source, target = map(_BlockSide.of, block, backoff)
        self._score(block, source, target, room=0, least=0.0)
        return source.scales, target.scales

    def candidates(self, block: Block, backoff: BothBackoffIds, least: float = 0.0) -> tuple[Cells, Floats]:
        """Return the best cells of each row and column that have a Model 1 posterior of `least`, and those."""
        source, target = map(_BlockSide.of, block, backoff)
        room = _CANDIDATES_PER_TOKEN * (len(source.words) + len(target.words)) + 1
        return self._score(block, source, target, room, least)


def association(counts: Floats, source_frequencies: Floats, target_frequencies: Floats) -> Floats:
    """Turn counts of stem pairs into associations: their smoothed cosine, sharpened."""
    cosine = counts / np.sqrt((source_frequencies + 1) * (target_frequencies + 1))
    return cosine**_SHARPENING
