"""Joining the links of two directions, link for link as fast_align's atools does (Koehn, Och and Marcu 2003)."""

import numpy as np

from bitextkit.core.arrays import Bools, Ints
from bitextkit.core.kernel import inline, kernel
from bitextkit.words.blocks import Block, Cells

# How many of a link's two tokens must be unlinked for the final step to add it. Three means no final step.
_FREE_NEEDED = {"grow-diag-final": 1, "grow-diag-final-and": 2, "grow-diag": 3}


@inline
def _touches(sources: Ints, targets: Ints, accepted: Bools, cell: int, start: int, stop: int) -> bool:
    """Tell whether one of the eight cells around this one is accepted."""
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
        start = offsets[pair]
        stop = offsets[pair + 1]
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
    for is_linked, direction_keys in zip(directions, keys, strict=True):
        is_linked[union.searchsorted(direction_keys)] = True
    in_forward, in_reverse = directions
    simple = {"forward": in_forward, "reverse": in_reverse, "union": in_forward | in_reverse}
    accepted = simple.get(how, in_forward & in_reverse)
    if how in _FREE_NEEDED:
        source_free, target_free = (np.ones(len(text.values), np.uint8) for text in block)
        source_free[cells.source[accepted]] = target_free[cells.target[accepted]] = 0
        offsets = cells.source.searchsorted(block.source.offsets)
        _grow(offsets, *cells, directions, _FREE_NEEDED[how], source_free, target_free, accepted)
    return cells.take(np.flatnonzero(accepted))
