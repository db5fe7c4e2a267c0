"""What the whole corpus says of each piece's phrases."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Ints, Ragged, offsets_of
from bitextkit.phrases.external.extract import Piece, Repeated
from bitextkit.sharding.map import map_shards
from bitextkit.sharding.spill import Lazy


class Totals(NamedTuple):
    """For each entry of a piece."""

    targets: Ints
    """How often its target phrase was extracted."""
    frequencies: Ints
    """For pruning: how many sentences hold each of its two phrases."""
    hashes: Ints
    repeated: Repeated | None


def _add_up(pieces: Sequence[Lazy[Piece]], side: int, number: int) -> Ragged:
    """Return, by piece, the totals of the phrases whose hashes lie in one of as many ranges as there are pieces."""
    limits = np.array([2**64 * number // len(pieces), 2**64 * (number + 1) // len(pieces) - 1], np.uint64)
    hashes, counts = [], []
    for own in (piece().distinct[side] for piece in pieces):
        rows = slice(own.hashes.searchsorted(limits[0]), own.hashes.searchsorted(limits[1], "right"))
        hashes.append(own.hashes[rows].copy())
        counts.append(own.counts[rows].copy())
    groups = np.unique(np.concatenate(hashes), return_inverse=True)[1]
    totals = [np.bincount(groups, column).astype(np.uint32)[groups] for column in np.concatenate(counts).T]
    return Ragged(np.stack(totals, axis=1), offsets_of(list(map(len, hashes))))


def _hand_out(sums: dict[int, list[Lazy[Ragged]]], numbered: tuple[int, Lazy[Piece]]) -> Totals:
    number, distinct = numbered[0], numbered[1]().distinct
    totals = {side: np.concatenate([part()[number].copy() for part in parts]) for side, parts in sums.items()}
    targets = totals[1][distinct[1].of_entry, 0]
    if len(distinct) == 1:
        return Totals(targets, np.empty((0, 2), np.uint32), np.empty((0, 2), np.uint64), None)
    frequencies = np.stack([totals[side][distinct[side].of_entry, 1] for side in (0, 1)], axis=1)
    hashes = np.stack([distinct[side].hashes[distinct[side].of_entry] for side in (0, 1)], axis=1)
    return Totals(targets, frequencies, hashes, Repeated.of(distinct, totals))


def totals_of(pieces: Sequence[Lazy[Piece]]) -> list[Lazy[Totals]]:
    sums = {
        side: map_shards(partial(_add_up, pieces, side), range(len(pieces)), "Counting phrases")
        for side in pieces[0]().distinct
    }
    return map_shards(partial(_hand_out, sums), list(enumerate(pieces)), "Handing out the counts")
