"""The second step: what the whole corpus says of each piece's phrases."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Ints, Ragged, offsets_of
from bitextkit.core.pair_index import group_by
from bitextkit.phrases.external.extract import EXTRACTIONS, SENTENCES, DistinctPhrases, ExtractedPiece
from bitextkit.results.phrase_table import SOURCE, TARGET
from bitextkit.sharding.map import map_shards
from bitextkit.sharding.spill import Lazy


class RecurringIndex(NamedTuple):
    """Where a piece has the extracted phrases that the corpus has in several sentences."""

    hashes: Sequence[Ints]
    """Each side's, sorted."""
    postings: Ragged
    """The sentences of each source phrase."""
    target_sets: Ragged
    """The target phrases of each sentence."""


class PieceMarginals(NamedTuple):
    """For each entry of a piece. All but the first are only for pruning."""

    target_totals: Ints
    """How often its target phrase was extracted."""
    frequencies: Ints
    """How many sentences hold each of its two phrases."""
    hashes: Ints
    recurring: RecurringIndex | None


def _recurring_index(distinct: dict[int, DistinctPhrases], totals: dict[int, Ints]) -> RecurringIndex:
    hashes = []
    sets = []
    for side in (SOURCE, TARGET):
        recurs = (totals[side][:, SENTENCES] > 1) & (totals[side][:, EXTRACTIONS] > 0)
        numbers = recurs.cumsum(dtype=np.int32) - 1
        by_sentence = distinct[side].by_sentence
        sets.append(by_sentence.where(recurs[by_sentence.values]).mapped(numbers))
        hashes.append(distinct[side].hashes[recurs])
    postings = group_by(sets[SOURCE].values, len(hashes[SOURCE])).mapped(sets[SOURCE].rows)
    return RecurringIndex(hashes, postings, sets[TARGET])


def _add_up(pieces: Sequence[Lazy[ExtractedPiece]], side: int, hash_range: int) -> Ragged:
    """Return, by piece, the totals of the phrases whose hashes lie in one of as many ranges as there are pieces."""
    lowest = np.uint64(2**64 * hash_range // len(pieces))
    highest = np.uint64(2**64 * (hash_range + 1) // len(pieces) - 1)
    hashes = []
    counts = []
    for piece in pieces:
        phrases = piece().distinct[side]
        rows = slice(phrases.hashes.searchsorted(lowest), phrases.hashes.searchsorted(highest, "right"))
        hashes.append(phrases.hashes[rows].copy())
        counts.append(phrases.counts[rows].copy())
    _, groups = np.unique(np.concatenate(hashes), return_inverse=True)
    totals = [np.bincount(groups, column).astype(np.uint32)[groups] for column in np.concatenate(counts).T]
    return Ragged(np.stack(totals, axis=1), offsets_of(list(map(len, hashes))))


def _hand_out(sums: dict[int, list[Lazy[Ragged]]], numbered_piece: tuple[int, Lazy[ExtractedPiece]]) -> PieceMarginals:
    number, piece = numbered_piece
    distinct = piece().distinct
    totals = {side: np.concatenate([part()[number].copy() for part in parts]) for side, parts in sums.items()}
    target_totals = totals[TARGET][distinct[TARGET].of_entry, EXTRACTIONS]
    if SOURCE not in distinct:
        return PieceMarginals(target_totals, np.empty((0, 2), np.uint32), np.empty((0, 2), np.uint64), None)
    frequencies = np.stack([totals[side][distinct[side].of_entry, SENTENCES] for side in (SOURCE, TARGET)], axis=1)
    hashes = np.stack([distinct[side].hashes[distinct[side].of_entry] for side in (SOURCE, TARGET)], axis=1)
    return PieceMarginals(target_totals, frequencies, hashes, _recurring_index(distinct, totals))


def marginals_of(pieces: Sequence[Lazy[ExtractedPiece]]) -> list[Lazy[PieceMarginals]]:
    sums = {
        side: map_shards(partial(_add_up, pieces, side), range(len(pieces)), "Counting phrases")
        for side in pieces[0]().distinct
    }
    return map_shards(partial(_hand_out, sums), list(enumerate(pieces)), "Handing out the counts")
