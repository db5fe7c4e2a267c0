"""Numbering and grouping of integer keys."""

import numpy as np

from bitextkit.core.arrays import Ints, Ragged, offsets_of
from bitextkit.core.kernel import inline, kernel, prefetch

_AHEAD = 12
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


@inline
def _home(slots: Ints, firsts: Ints, seconds: Ints, n: int) -> tuple[np.uint64, np.int64]:
    """Return the first slot to try for the `n`th pair, and its key."""
    key = np.int64(firsts[np.uint64(n)]) << 32 | np.uint32(seconds[np.uint64(n)])
    return (np.uint64(key) * _GOLDEN_RATIO >> np.uint64(32)) & np.uint64(len(slots) - 1), key


@kernel
def _probe(slots: Ints, known: Ints, size: int, firsts: Ints, seconds: Ints, add: bool, ids: Ints) -> int:
    """Find each pair by linear probing, and return the new size. `slots` holds positions in `known`."""
    for n in range(len(ids)):
        # A look-up reads two places, one after the other. Starting later ones early overlaps their cache misses.
        if n + 2 * _AHEAD < len(ids):
            prefetch(slots, _home(slots, firsts, seconds, n + 2 * _AHEAD)[0])
            prefetch(known, slots[_home(slots, firsts, seconds, n + _AHEAD)[0]])
        slot, key = _home(slots, firsts, seconds, n)
        while slots[slot] >= 0 and known[np.uint64(slots[slot])] != key:
            slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
        if add and slots[slot] < 0:
            slots[slot] = size
            known[size] = key
            size += 1
        ids[n] = slots[slot]
    return size


class PairIndex:
    """Numbers pairs of integers 0, 1, 2, ... in the order in which they are first added."""

    def __init__(self) -> None:
        self._slots = np.full(16, -1, np.int32)
        self._keys = np.empty(8, np.int64)
        self._size = 0

    def __len__(self) -> int:
        return self._size

    @property
    def first(self) -> Ints:
        return (self._keys[: self._size] >> 32).astype(np.int32)

    @property
    def second(self) -> Ints:
        return self._keys[: self._size].astype(np.int32)

    def add(self, first: Ints, second: Ints) -> Ints:
        """Return the number of each pair, giving new numbers to new pairs."""
        if self._size + len(first) > len(self._keys):
            firsts, seconds = self.first, self.second
            capacity = 1 << (self._size + len(first)).bit_length()
            self._slots = np.full(2 * capacity, -1, np.int32)
            self._keys = np.empty(capacity, np.int64)
            self._size = 0
            self._look_up(firsts, seconds, add=True)
        return self._look_up(first, second, add=True)

    def find(self, first: Ints, second: Ints) -> Ints:
        """Return the number of each pair, or -1. Threads may share an index that they only read."""
        return self._look_up(first, second, add=False)

    def _look_up(self, first: Ints, second: Ints, add: bool) -> Ints:
        first, second = np.ascontiguousarray(first, np.int32), np.ascontiguousarray(second, np.int32)
        ids = np.empty(len(first), np.int32)
        self._size = _probe(self._slots, self._keys, self._size, first, second, add, ids)
        return ids


@kernel
def _place(keys: Ints, free: Ints, positions: Ints) -> None:
    for n in range(len(keys)):
        positions[free[keys[n]]] = n
        free[keys[n]] += 1


def group_by(keys: Ints, key_count: int) -> Ragged:
    """Return, for each key below `key_count`, the positions at which it occurs, in order."""
    keys = keys.astype(np.int32, copy=False)
    offsets = offsets_of(np.bincount(keys, minlength=key_count))
    positions = np.empty(len(keys), np.int32)
    _place(keys, offsets.copy(), positions)
    return Ragged(positions, offsets)
