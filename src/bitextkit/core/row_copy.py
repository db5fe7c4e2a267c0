"""Copying chosen rows of a ragged array one after another, with no index for each value."""

import numpy as np
from numpy.typing import DTypeLike

from bitextkit.core.arrays import Array, Ints, Ragged
from bitextkit.core.kernel import kernel

_ONE = np.uint64(1)


@kernel
def _copy_rows(table: Array, table_offsets: Ints, rows: Ints, offsets: Ints, out: Array, out_offsets: Ints) -> None:
    count = np.uint64(0)
    for group in range(len(offsets) - 1):
        for n in range(np.uint64(offsets[group]), np.uint64(offsets[group + 1])):
            row = np.uint64(rows[n])
            place = np.uint64(table_offsets[row])
            stop = np.uint64(table_offsets[row + _ONE])
            while place < stop:
                out[count] = table[place]
                count += _ONE
                place += _ONE
        out_offsets[group + 1] = count


def _plain(array: Array, dtype: DTypeLike) -> Array:
    """Arrays of one kind need one compiled kernel."""
    return np.require(array, dtype, ["C_CONTIGUOUS", "WRITEABLE"])


def copy_rows(table: Ragged, rows: Ragged) -> Ragged:
    """Return, for each list of `rows`, the values of those rows of the `table`."""
    chosen = _plain(rows.values, np.int32)
    size = table.lengths.take(chosen).sum()
    copied = Ragged(np.empty(size, table.values.dtype), np.zeros(len(rows.offsets), np.int64))
    values = _plain(table.values, table.values.dtype)
    table_offsets, offsets = (_plain(ragged.offsets, np.int64) for ragged in (table, rows))
    _copy_rows(values, table_offsets, chosen, offsets, copied.values, copied.offsets)
    return copied
