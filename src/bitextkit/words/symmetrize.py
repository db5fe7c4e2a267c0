"""Joining the links of two directions, link for link as fast_align's atools does (Koehn, Och and Marcu 2003)."""

import numpy as np

from bitextkit.core.arrays import Bools, Ints
from bitextkit.core.kernel import inline, kernel
from bitextkit.words.blocks import Block, Cells


@inline
def _touches(sources: Ints, targets: Ints, accepted: Bools, cell: int, start: int, stop: int) -> bool:
    for step in (-1, 1):
        other = cell + step
        while start <= other < stop and abs(np.int64(sources[other]) - sources[cell]) <= 1:
            if accepted[other] and abs(np.int64(targets[other]) - targets[cell]) <= 1:
                return True
            other += step
    return False


@kernel
def _grow(
    offsets: Ints, sources: Ints, targets: Ints, directions: Bools, free_needed: int,
    source_free: Ints, target_free: Ints, accepted: Bools,
) -> None:  # fmt: skip
    """Grow each pair's `accepted` cells. The final step takes cells with `free_needed` unlinked tokens."""
    for pair in range(len(offsets) - 1):
        start, stop = offsets[pair], offsets[pair + 1]
        grown = True
        while grown:
            grown = False
            for cell in range(start, stop):
                i, j = sources[cell], targets[cell]
                if source_free[i] + target_free[j] and _touches(sources, targets, accepted, cell, start, stop):
                    accepted[cell] = grown = True
                    source_free[i] = target_free[j] = 0
        for direction in range(2):
            for cell in range(start, stop):
                i, j = sources[cell], targets[cell]
                if directions[direction, cell] and source_free[i] + target_free[j] >= free_needed:
                    accepted[cell] = True
                    source_free[i] = target_free[j] = 0


def symmetrize(block: Block, forward: Cells, reverse: Cells, how: str) -> Cells:
    """Return the joined links, sorted. The two directions' cells may come in any order."""
    keys = [cells.source.astype(np.uint32) << 16 | cells.target for cells in (forward, reverse)]
    union = np.sort(np.concatenate(keys))
    union = union[np.diff(union, prepend=-1) > 0]
    cells = Cells((union >> 16).astype(np.uint16), union.astype(np.uint16))
    directions = np.zeros((2, len(union)), bool)
    for found, side in zip(directions, keys, strict=True):
        found[union.searchsorted(side)] = True
    simple = {"forward": directions[0], "reverse": directions[1], "union": directions[0] | directions[1]}
    accepted = simple.get(how, directions[0] & directions[1])
    if how.startswith("grow"):
        free = [np.ones(len(text.values), np.uint8) for text in block]
        free[0][cells.source[accepted]] = free[1][cells.target[accepted]] = 0
        free_needed = {"grow-diag-final": 1, "grow-diag-final-and": 2, "grow-diag": 3}[how]
        _grow(
            cells.source.searchsorted(block.source.offsets), *cells, directions, free_needed, free[0], free[1], accepted
        )
    return cells.take(np.flatnonzero(accepted))
