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

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged, offsets_of
from bitextkit.core.kernel import inline, kernel
from bitextkit.words.auto.backoff import BothBackoffIds
from bitextkit.words.blocks import Block, Cells

_TENSION = 2.0
_FLOOR = np.float32(1e-4)  # The association of stems that were never seen together.
_SOUND_ALIKE_BONUS = np.float32(0.3)
_SHARPENING = 1.3
_CANDIDATES_PER_TOKEN = 4
_LEAST_SHARE_OF_BEST = 0.02
_USUAL_LENGTH = 100  # In a longer pair every posterior is lower, and so is the bar for it.
# A 32-bit integer holds the upper half of a float's bits, over a 16-bit number.
_UPPER_HALF = 0xFFFF0000
_LOWER_HALF = 0xFFFF
_START, _MASK = range(2)  # The columns that describe a stem's hash table.
_SOURCE, _TARGET = range(2)


def diagonal_factors(text: Ragged) -> Floats:
    """Return exp(_TENSION * relative position) for each token. The lower of two over the higher is their prior."""
    lengths = text.lengths
    places = np.arange(0.5, len(text.values), dtype=np.float64) - text.offsets[:-1].repeat(lengths)
    return np.exp((_TENSION * places / lengths.repeat(lengths)).astype(np.float32))


@kernel
def _score_pairs(
    slots: Ints, source_offsets: Ints, tables: Ints, source_sounds: Ints, source_factors: Floats,
    target_offsets: Ints, stems: Ints, target_sounds: Ints, target_factors: Floats, least: float,
    entries: Ints, scores: Floats, scales: Floats, cells: Ints, cell_scores: Floats,
) -> int:  # fmt: skip
    """Fill the two rows of `scales`, which start as zeros, with 1 / sqrt(the sum of each token's scores).

    If there is room in `cells`, list those whose posterior passes the bar, and return their number. Each source token
    has a row of `tables`. `entries` and `scores` are scratch space for one pair.
    """
    count = np.uint64(0)
    for pair in range(len(source_offsets) - 1):
        top, bottom = np.uint64(source_offsets[pair]), np.uint64(source_offsets[pair + 1])
        left = np.uint64(target_offsets[pair])
        width = np.uint64(target_offsets[pair + 1]) - left
        # The look-ups have a loop of their own, so that the arithmetic can be vectorised.
        for i in range(top, bottom):
            start, mask = tables[i, _START], tables[i, _MASK]
            for j in range(width):
                stem = stems[left + j]
                entries[(i - top) * width + j] = slots[np.uint64(start + (stem & mask))] ^ stem & _LOWER_HALF
        for i in range(top, bottom):
            sound, factor = source_sounds[i], source_factors[i]
            row_sum = np.float32(0)
            for j in range(width):
                entry = entries[(i - top) * width + j]
                score = np.uint32(entry if np.uint16(entry) == 0 else np.uint32(0)).view(np.float32) + _FLOOR
                score += _SOUND_ALIKE_BONUS if sound == target_sounds[left + j] else np.float32(0)
                score *= min(factor, target_factors[left + j]) / max(factor, target_factors[left + j])
                scores[(i - top) * width + j] = score
                scales[_TARGET, left + j] += score
                row_sum += score
            scales[_SOURCE, i] = np.float32(1) / np.sqrt(row_sum)
        for j in range(left, left + width):
            scales[_TARGET, j] = np.float32(1) / np.sqrt(scales[_TARGET, j])
        longer = bottom - top if bottom - top > width else width
        bar = least * _USUAL_LENGTH / longer if longer > _USUAL_LENGTH else least
        for i in range(top, bottom if len(cells) else top):
            row_scale = scales[_SOURCE, i]
            for j in range(width):
                score = scores[(i - top) * width + j]
                cells[count] = i << np.uint64(16) | left + j
                cell_scores[count] = score
                count += np.uint64(score * row_scale * scales[_TARGET, left + j] >= bar)
    return int(count)


@inline
def _token_in(cell: np.uint32, side: int) -> np.uint16:
    return np.uint16(cell if side else np.uint32(cell >> 16))


@inline
def _score_in(rank: np.uint32) -> np.float32:
    return np.uint32(rank & _UPPER_HALF).view(np.float32)


@kernel
def _keep_best(
    cells: Ints, scores: Floats, scales: Floats, ranks: Ints, best: Ints, kept: Ints, posteriors: Floats
) -> int:
    """List the cells that are among the `best` of their row or column, which start as zeros. Return their number.

    Positive floats sort as their bits do, so a rank holds a score and its partner, and is compared without branches.
    """
    for cell in range(len(cells)):
        for side in range(2):
            token, partner = _token_in(cells[cell], side), _token_in(cells[cell], 1 - side)
            score = np.float32(scores[cell] * scales[1 - side, partner])
            rank = ranks[cell, side] = np.uint32(score.view(np.uint32) & _UPPER_HALF | partner)
            for place in range(_CANDIDATES_PER_TOKEN):  # They fall from left to right.
                holder = best[side, token, place]
                best[side, token, place] = max(holder, rank)
                rank = min(holder, rank)
    count = np.uint64(0)
    for cell in range(len(cells)):
        is_best = False
        posteriors[count] = scores[cell]
        for side in range(2):
            token = kept[side, count] = _token_in(cells[cell], side)
            posteriors[count] *= scales[side, token]
            is_high_enough = _score_in(ranks[cell, side]) > _score_in(best[side, token, 0]) * _LEAST_SHARE_OF_BEST
            is_best |= is_high_enough & (ranks[cell, side] >= best[side, token, _CANDIDATES_PER_TOKEN - 1])
        count += np.uint64(is_best)
    return int(count)


class StemPairs(NamedTuple):
    source: Ints
    target: Ints
    associations: Floats


class Associations:
    """How strongly pairs of stems go together."""

    def __init__(self, source_stem_count: int, parts: Sequence[StemPairs], slots_per_entry: int = 6) -> None:
        """A pair that several parts list gets its highest association. Fewer slots lose more of them to collisions.

        An entry holds the upper half of the association's bits, over the lower half of the target stem.
        """
        # One more table, which is empty, serves the unknown stem -1.
        entries = np.zeros(source_stem_count + 1, np.int64)
        for part in parts:
            entries += np.bincount(part.source, minlength=len(entries))
        collision_free = max((int(part.target.max(initial=0)) + 1 for part in parts), default=1)
        wanted = np.minimum(slots_per_entry * entries + 8 * (entries > 0) + 1, collision_free)
        sizes = 1 << np.ceil(np.log2(wanted)).astype(np.int64)
        starts = offsets_of(sizes)
        self._tables = np.stack([starts[:-1], sizes - 1], axis=1).astype(np.uint32)
        self._slots = np.zeros(starts[-1], np.uint32)
        for source_stems, target_stems, associations in parts:
            bits = associations.astype(np.float32, copy=False).view(np.uint32) & _UPPER_HALF
            np.maximum.at(self._slots, self._places(source_stems, target_stems), bits | target_stems.astype(np.uint16))

    def _places(self, source_stems: Ints, target_stems: Ints) -> Ints:
        starts, masks = self._tables.take(source_stems, axis=0).T
        return starts + (target_stems & masks)

    def of(self, source_stems: Ints, target_stems: Ints) -> Floats:
        bits = self._slots.take(self._places(source_stems, target_stems)) ^ target_stems.astype(np.uint16)
        return (bits * (bits & _LOWER_HALF == 0)).view(np.float32) + _FLOOR

    def _score(self, block: Block, backoff: BothBackoffIds, least: float | None) -> tuple[Floats, Ints, Floats]:
        """Return the two rows of scales, and the cells that have a posterior of `least` with their scores."""
        source, target = block
        stems = [ids.search_stems.take(text.values) for text, ids in zip(block, backoff, strict=True)]
        sounds = [ids.spellings.sounds.take(text.values) for text, ids in zip(block, backoff, strict=True)]
        sizes = source.lengths * target.lengths
        entries = np.empty(sizes.max(initial=0), np.uint32)
        scales = np.zeros((2, max(len(source.values), len(target.values))), np.float32)
        cells = np.empty(0 if least is None else sizes.sum() + 1, np.uint32)
        cell_scores = np.empty(len(cells), np.float32)
        count = _score_pairs(
            self._slots, source.offsets, self._tables.take(stems[0], axis=0), sounds[0], diagonal_factors(source),
            target.offsets, stems[1].view(np.uint32), sounds[1], diagonal_factors(target), least or 0.0,
            entries, np.empty(len(entries), np.float32), scales, cells, cell_scores,
        )  # fmt: skip
        return scales, cells[:count], cell_scores[:count]

    def scales(self, block: Block, backoff: BothBackoffIds) -> tuple[Floats, Floats]:
        """Return a factor for each source and each target token; the two make a cell's score a posterior."""
        (source, target), _, _ = self._score(block, backoff, None)
        return source[: len(block.source.values)], target[: len(block.target.values)]

    def candidates(self, block: Block, backoff: BothBackoffIds, least: float = 0.0) -> tuple[Cells, Floats]:
        """Return the best cells of each row and column that have a Model 1 posterior of `least`, and those."""
        scales, cells, scores = self._score(block, backoff, least)
        ranks = np.empty((len(cells), 2), np.uint32)
        best = np.zeros((*scales.shape, _CANDIDATES_PER_TOKEN), np.uint32)
        kept = np.empty((2, len(cells)), np.uint16)
        posteriors = np.empty(len(cells), np.float32)
        count = _keep_best(cells, scores, scales, ranks, best, kept, posteriors)
        return Cells(kept[_SOURCE, :count], kept[_TARGET, :count]), posteriors[:count]


def association(counts: Floats, source_frequencies: Floats, target_frequencies: Floats) -> Floats:
    """Turn counts of stem pairs into associations: their smoothed cosine, sharpened."""
    cosine = counts / np.sqrt((source_frequencies + 1) * (target_frequencies + 1))
    return cosine**_SHARPENING
