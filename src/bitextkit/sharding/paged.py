"""Long sequences in pages, of which only the one in use need be in memory."""

from __future__ import annotations

import operator
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain, islice, pairwise, repeat
from typing import Any, Generic, TypeVar, overload

import numpy as np

from bitextkit.core.arrays import Array, Ints, offsets_of
from bitextkit.sharding.resources import resources
from bitextkit.sharding.spill import Lazy, Spillable, spillable

Item = TypeVar("Item")

PAGE_ITEMS = 20_000


def _encoded(texts: Iterable[str]) -> Iterator[bytes]:
    return map(str.encode, texts, repeat("utf-8"), repeat("surrogatepass"))


class PackedPage:
    """Strings as UTF-8, so that one can be read from a file without the others."""

    def __init__(self, data: Array, offsets: Ints) -> None:
        self.data = data
        self.offsets = offsets

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def sizes(self, rows: slice) -> Ints:
        return np.diff(self.offsets[rows.start : rows.stop + 1]).astype(np.int32)

    def part(self, rows: slice) -> tuple[bytes, Ints]:
        offsets = self.offsets[rows.start : rows.stop + 1]
        return self.data[offsets[0] : offsets[-1]].tobytes(), offsets - offsets[0]

    def __getitem__(self, rows: slice) -> list[str]:
        data, offsets = self.part(rows)
        return [data[start:stop].decode("utf-8", "surrogatepass") for start, stop in pairwise(offsets.tolist())]

    def item(self, row: int) -> str:
        return str(self.data.data[self.offsets.item(row) : self.offsets.item(row + 1)], errors="surrogatepass")

    def take(self, rows: Ints) -> list[str]:
        data = self.data.data
        spans = zip(self.offsets[rows].tolist(), self.offsets[rows + 1].tolist(), strict=True)
        return [str(data[start:stop], errors="surrogatepass") for start, stop in spans]


class _Page(list[Any]):
    def __reduce_ex__(self, _: Any) -> tuple[Any, ...]:
        if not isinstance(self[0], str):
            return _Page, (list(self),)
        data, offsets = packed(self)
        return PackedPage, (np.frombuffer(data, np.uint8), offsets)

    def item(self, row: int) -> Any:
        return self[row]

    def take(self, rows: Ints) -> list[Any]:
        return [self[row] for row in rows.tolist()]


@lru_cache(4)
def _opened(page: Lazy[Any]) -> Any:
    return page()


class Paged(Sequence[Item]):
    """Items `start` to `stop` of some pages, which begin at `firsts`."""

    def __init__(self, pages: Sequence[Lazy[Any]], firsts: Sequence[int], start: int, stop: int) -> None:
        self._pages = pages
        self._firsts = firsts
        self._start = start
        self._stop = stop

    @classmethod
    def of_pages(cls, pages: Sequence[Lazy[PackedPage]]) -> Paged[str]:
        firsts = list(accumulate((len(page()) for page in pages), initial=0))
        return Paged(pages, firsts, 0, firsts[-1])

    def __len__(self) -> int:
        return self._stop - self._start

    def _runs(self, start: int, stop: int) -> Iterator[tuple[Any, slice]]:
        """Yield each page that holds some of these items, and its rows that do."""
        start += self._start
        stop += self._start
        while start < stop:
            number = bisect_right(self._firsts, start) - 1
            first = self._firsts[number]
            end = min(stop, self._firsts[number + 1], start + PAGE_ITEMS)  # A page of a file may be longer.
            yield _opened(self._pages[number]), slice(start - first, end - first)
            start = end

    def __iter__(self) -> Iterator[Item]:
        return chain.from_iterable(page[rows] for page, rows in self._runs(0, len(self)))

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> list[Item]: ...
    def __getitem__(self, index: int | slice) -> Item | list[Item]:
        rows = range(self._stop - self._start)[index]
        if isinstance(rows, int):
            number = bisect_right(self._firsts, self._start + rows) - 1
            return _opened(self._pages[number]).item(self._start + rows - self._firsts[number])
        if rows.step != 1:
            return take(self, np.array(rows, np.int64))
        return [item for page, within in self._runs(rows.start, rows.stop) for item in page[within]]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and len(other) == len(self) and all(map(operator.eq, self, other))

    def __repr__(self) -> str:
        return f"Paged({len(self):,} items)"


class Pager(Generic[Item]):
    """Takes items, and puts each page away as it fills."""

    def __init__(self) -> None:
        self._pages: list[Spillable[Any]] = []
        self._open = _Page()

    def extend(self, items: Iterable[Item]) -> None:
        rest = iter(items)
        while True:
            self._open.extend(islice(rest, PAGE_ITEMS - len(self._open)))
            if len(self._open) < PAGE_ITEMS:
                return
            self._pages.append(spillable(self._open))
            self._open = _Page()

    def finish(self) -> Sequence[Item]:
        """What has stayed in memory is a plain list, unless workers will need its pages."""
        if not self._pages or (all(page.in_memory for page in self._pages) and not resources().executor):
            return list(chain(*(page() for page in self._pages), self._open))
        size = PAGE_ITEMS * len(self._pages) + len(self._open)
        if self._open:
            self._pages.append(spillable(self._open))
        return Paged(self._pages, [*range(0, size, PAGE_ITEMS), size], 0, size)


def paged(items: Iterable[Item]) -> Sequence[Item]:
    pager = Pager[Item]()
    pager.extend(items)
    return pager.finish()


def section(items: Sequence[Item], start: int, stop: int) -> Sequence[Item]:
    """Like a slice, but it loads no page."""
    if not isinstance(items, Paged) or min(stop, len(items)) <= start:
        return items[start:stop]
    start = items._start + start
    stop = items._start + min(stop, len(items))
    first = bisect_right(items._firsts, start) - 1
    end = bisect_right(items._firsts, stop - 1)
    return Paged(items._pages[first:end], items._firsts[first : end + 1], start, stop)


def take(items: Sequence[Item], rows: Ints) -> list[Item]:
    """Return the items at these positions, opening each page once."""
    if not isinstance(items, Paged):
        return [items[row] for row in rows.tolist()]
    order = np.argsort(rows, kind="stable")
    wanted = rows[order] + items._start
    bounds = pairwise(wanted.searchsorted(items._firsts))
    taken = np.empty(len(rows), object)
    for page, first, (start, stop) in zip(items._pages, items._firsts, bounds, strict=False):
        if start < stop:
            of_page = _opened(page).take(wanted[start:stop] - first)
            taken[order[start:stop]] = np.fromiter(of_page, object, stop - start)
    return list(taken.tolist())


def in_pages(array: Array) -> Iterator[Array]:
    return (array[start : start + PAGE_ITEMS] for start in range(0, len(array), PAGE_ITEMS))


def rows_of(array: Array) -> Iterator[Any]:
    """Like `tolist`, without making the whole list."""
    return chain.from_iterable(part.tolist() for part in in_pages(array))


def items_at(items: Sequence[Item], rows: Ints) -> Sequence[Item]:
    return paged(chain.from_iterable(take(items, part) for part in in_pages(rows)))


def packed(texts: Sequence[str]) -> tuple[bytes, Ints]:
    """Return the texts as UTF-8, with their offsets. A stretch of one stored page is that already."""
    if isinstance(texts, Paged) and len(texts._pages) == 1 and len(texts) <= PAGE_ITEMS:
        for page, rows in texts._runs(0, len(texts)):
            if isinstance(page, PackedPage):
                return page.part(rows)
    encoded = list(_encoded(texts))
    return b"".join(encoded), offsets_of(list(map(len, encoded)))


def byte_sizes(texts: Sequence[str]) -> Ints:
    if not isinstance(texts, Paged):
        return np.fromiter(map(len, _encoded(texts)), np.int32, len(texts))
    sizes = [
        page.sizes(rows) if isinstance(page, PackedPage) else byte_sizes(page[rows])
        for page, rows in texts._runs(0, len(texts))
    ]
    return np.concatenate(sizes)


def mapped(array: Array) -> Array:
    """Return a long array from a file if memory is short, so that only the parts in use take any."""
    return spillable(array)() if len(array) > 10 * PAGE_ITEMS else array
