"""Numbering and grouping of integer keys."""

import numpy as np

from bitextkit.core.arrays import Ints, Ragged, offsets_of
from bitextkit.core.kernel import kernel

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


@kernel
def _probe(slots: Ints, known: Ints, size: int, keys: Ints, add: bool, ids: Ints) -> int:
    """Look up `keys` by linear probing; `slots` holds positions in `known`. Return the new size."""
    mask = np.uint64(len(slots) - 1)
    for n in range(len(keys)):
        key = keys[n]
        slot = (np.uint64(key) * _GOLDEN_RATIO >> np.uint64(32)) & mask
        while slots[slot] >= 0 and known[slots[slot]] != key:
            slot = (slot + np.uint64(1)) & mask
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
            keys = self._keys[: self._size]
            capacity = 1 << (self._size + len(first)).bit_length()
            self._slots = np.full(2 * capacity, -1, np.int32)
            self._keys = np.empty(capacity, np.int64)
            _probe(self._slots, self._keys, 0, keys, True, np.empty(len(keys), np.int32))
        return self._look_up(first, second, add=True)

    def find(self, first: Ints, second: Ints) -> Ints:
        """Return the number of each pair, or -1. Threads may share an index that they only read."""
        return self._look_up(first, second, add=False)

    def _look_up(self, first: Ints, second: Ints, add: bool) -> Ints:
        keys = first.astype(np.int64) << 32 | second
        ids = np.empty(len(keys), np.int32)
        self._size = _probe(self._slots, self._keys, self._size, keys, add, ids)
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
