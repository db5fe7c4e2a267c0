"""A result that stays in its shards."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain
from typing import Any

import numpy as np

from bitextkit.core.arrays import Ints
from bitextkit.sharding.spill import Lazy


class InShards:
    """Goes before a result class, whose `join` makes one of many. Only using a column loads them all."""

    def __init__(self, shards: Sequence[Lazy[Any]], sizes: Sequence[int]) -> None:
        vars(self).update(_shards=shards, _firsts=list(accumulate(sizes, initial=0)), _open={})

    def shards(self) -> Sequence[Lazy[Any]]:
        return self._shards

    def numbered_shards(self) -> list[tuple[int, Lazy[Any]]]:
        """Return each shard after the number of items that come before it."""
        return list(zip(self._firsts, self._shards, strict=False))

    def __len__(self) -> int:
        return self._firsts[-1]

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(shard() for shard in self._shards)

    def _item(self, index: int) -> Any:
        number = bisect_right(self._firsts, index) - 1
        opened = self._open
        if number not in opened:
            vars(self)["_open"] = opened = {number: self._shards[number]()}
        return opened[number][index - self._firsts[number]]

    def _take(self, rows: Ints) -> Any:
        """Only the shards that hold these rows are loaded."""
        numbers = np.searchsorted(self._firsts, rows, "right") - 1
        present = np.unique(numbers).tolist() or [0]
        parts = [self._shards[number]().select(rows[numbers == number] - self._firsts[number]) for number in present]
        by_shard = np.argsort(numbers, kind="stable")
        return self.join(parts).select(np.argsort(by_shard))

    @cached_property
    def _whole(self) -> Any:
        return self.join([shard() for shard in self._shards])

    def __getattr__(self, name: str) -> Any:
        if name not in self.__dataclass_fields__:
            raise AttributeError(name)
        return getattr(self._whole, name)
