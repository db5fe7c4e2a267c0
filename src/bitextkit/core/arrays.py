"""Array types, and ragged arrays stored as flat values plus offsets."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

# The names are for the reader: NumPy's stubs infer too many dtypes wrongly to have them checked.
Array = NDArray[Any]
Ints = Array
Floats = Array
Bools = Array


def offsets_of(lengths: ArrayLike) -> Ints:
    """Return where each run starts, and then where the last one ends."""
    lengths = np.asarray(lengths, np.int64)
    offsets = np.zeros(len(lengths) + 1, np.int64)
    lengths.cumsum(out=offsets[1:])
    return offsets


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """Return range(start, start + length) for each run, joined."""
    offsets = offsets_of(lengths)
    return (starts - offsets[:-1]).repeat(lengths) + np.arange(offsets[-1])


def batches(sizes: Ints, limit: int) -> list[tuple[int, int]]:
    """Cut items into (start, stop) runs of at most `limit` in size; a larger item stands alone."""
    offsets = offsets_of(sizes)
    bounds = [0]
    while (start := bounds[-1]) < len(sizes):
        bounds.append(max(start + 1, int(offsets.searchsorted(offsets[start] + limit, "right")) - 1))
    return list(pairwise(bounds))


@dataclass(frozen=True)
class Ragged:
    """Rows of unequal length: row `n` is `values[offsets[n]:offsets[n + 1]]`."""

    values: Array
    offsets: Ints

    @classmethod
    def join(cls, parts: Sequence[Ragged]) -> Ragged:
        if len(parts) == 1:
            return parts[0]
        lengths = np.concatenate([part.lengths for part in parts])
        return cls(np.concatenate([part.values for part in parts]), offsets_of(lengths))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> Array:
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    @cached_property
    def lengths(self) -> Ints:
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def rows(self) -> Ints:
        """The row of each value."""
        return np.arange(len(self), dtype=np.int32).repeat(self.lengths)

    def section(self, start: int, stop: int) -> Ragged:
        offsets = self.offsets[start : stop + 1]
        return Ragged(self.values[offsets[0] : offsets[-1]], offsets - offsets[0])

    def take(self, rows: Ints) -> Ragged:
        lengths = self.offsets[rows + 1] - self.offsets[rows]
        return Ragged(self.values[ranges(self.offsets[rows], lengths)], offsets_of(lengths))

    def mapped(self, table: Array) -> Ragged:
        """Replace each value by its entry in `table`."""
        return Ragged(table.take(self.values), self.offsets)

    def expanded(self, table: Ragged) -> Ragged:
        """Replace each value by all the values in its row of `table`."""
        from bitextkit.core.row_copy import copy_rows  # Not every command that has arrays should load numba.

        return copy_rows(table, self)

    def sorted(self) -> Ragged:
        """Sort each row. The values must fit 32 bits with a sign."""
        keys = np.sort((self.rows.astype(np.int64) << 32) + self.values)
        return Ragged(keys.astype(np.int32), self.offsets)

    def where(self, keep: Bools) -> Ragged:
        """Keep the marked values, each in its row."""
        return Ragged(self.values[keep], offsets_of(keep)[self.offsets])


def code_points(texts: Sequence[str]) -> Ragged:
    characters = "".join(texts).encode("utf-32-le", "surrogatepass")
    return Ragged(np.frombuffer(characters, np.int32), offsets_of(list(map(len, texts))))


def byte_rows(pieces: Sequence[bytes]) -> Ragged:
    return Ragged(np.frombuffer(bytearray().join(pieces), np.uint8), offsets_of(list(map(len, pieces))))
