"""Numbering and grouping of integer keys."""

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged, offsets_of
from bitextkit.core.kernel import inline, kernel, prefetch

_AT_ONCE = 32
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


@inline
def _home(slots: Ints, first: int, second: int) -> tuple[np.uint64, np.int64]:
    key = np.int64(first) << 32 | np.uint32(second)
    return (np.uint64(key) * _GOLDEN_RATIO >> np.uint64(32)) & np.uint64(len(slots) - 1), key


@inline
def _slot_of(slots: Ints, known: Ints, first: int, second: int) -> tuple[np.uint64, np.int64]:
    """Return where a pair is or would go, by linear probing, and its key. `slots` holds positions in `known`."""
    slot, key = _home(slots, first, second)
    mask = np.uint64(len(slots) - 1)
    while slots[slot] >= 0 and known[np.uint64(slots[slot])] != key:
        slot = (slot + np.uint64(1)) & mask
    return slot, key


@kernel
def _probe(slots: Ints, known: Ints, size: int, firsts: Ints, seconds: Ints, add: bool, ids: Ints) -> int:
    """Return the new size."""
    for n in range(len(ids)):
        slot, key = _slot_of(slots, known, firsts[n], seconds[n])
        if add and slots[slot] < 0:
            slots[slot] = size
            known[size] = key
            size += 1
        ids[n] = slots[slot]
    return size


@kernel
def _gather(
    slots: Ints,
    known: Ints,
    values: Floats,
    firsts: Ints,
    first_rows: Ints,
    seconds: Ints,
    second_rows: Ints,
    out: Floats,
) -> None:
    """Each look-up reads three places, one after another. Starting many of them at once overlaps their cache misses."""
    for start in range(0, len(out), _AT_ONCE):
        for stage in range(3):
            for n in range(np.uint64(start), np.uint64(min(start + _AT_ONCE, len(out)))):
                first, second = np.uint64(first_rows[n]), np.uint64(second_rows[n])
                for column in range(out.shape[1]):
                    pair = firsts[first, column], seconds[second, column]
                    if stage == 0:
                        prefetch(slots, _home(slots, pair[0], pair[1])[0])
                    elif stage == 1:
                        at = slots[_home(slots, pair[0], pair[1])[0]]
                        prefetch(known, at)
                        prefetch(values, at)
                    else:
                        out[n, column] = values[slots[_slot_of(slots, known, pair[0], pair[1])[0]]]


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

    def gather(self, values: Floats, firsts: Ints, first_rows: Ints, seconds: Ints, second_rows: Ints) -> Floats:
        """Return `values[find(firsts[first_rows], seconds[second_rows])]` for two tables of equal width."""
        out = np.empty((len(first_rows), firsts.shape[1]), np.float32)
        _gather(self._slots, self._keys, values, firsts, first_rows, seconds, second_rows, out)
        return out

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
