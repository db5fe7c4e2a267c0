"""What all results share: they print themselves and can be written to a file."""

import operator
from collections.abc import Callable, Iterator, Sequence
from html import escape
from itertools import islice
from typing import Any, Self, TypeVar, overload

import numpy as np

from bitextkit.core.arrays import Bools, Ints
from bitextkit.core.errors import BitextkitError, counted
from bitextkit.core.paths import PathLike

Item = TypeVar("Item")

_PREVIEW_ROWS = 10


class Result(Sequence[Item]):
    """A read-only sequence whose items are made on demand."""

    noun = "item"

    def _item(self, index: int) -> Item:
        raise NotImplementedError

    def _cells(self, item: Item) -> Sequence[str]:
        """Return the columns that show `item` in a preview."""
        return [str(item)]

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> list[Item]: ...
    def __getitem__(self, index: int | slice) -> Item | list[Item]:
        if isinstance(index, slice):
            return [self._item(n) for n in range(len(self))[index]]
        return self._item(range(len(self))[index])

    def __iter__(self) -> Iterator[Item]:
        return map(self._item, range(len(self)))

    def write(self, path: PathLike, format: str | None = None) -> None:
        """Write the file whole or not at all, in the format that its name implies; "-" is stdout."""
        from bitextkit.formats.write import write  # An upward import; see pyproject.toml.

        write(self, path, format)

    def _heading(self) -> str:
        return f"{type(self).__name__} of {counted(len(self), self.noun)}"

    def _preview(self) -> list[Sequence[str]]:
        rows = [self._cells(item) for item in islice(self, _PREVIEW_ROWS)]
        return [*rows, ["..."]] if len(self) > _PREVIEW_ROWS else rows

    def __repr__(self) -> str:
        return "\n  ".join([self._heading(), *map(" | ".join, self._preview())])

    def _repr_html_(self) -> str:
        rows = ("".join(f'<td dir="auto">{escape(cell)}</td>' for cell in row) for row in self._preview())
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        return f"<table><caption>{escape(self._heading())}</caption>{body}</table>"


class Selectable(Result[Item]):
    """A result whose slices, selections and sums are results of its kind."""

    def _take(self, rows: Ints) -> Self:
        raise NotImplementedError

    def _followed_by(self, other: Any) -> Self:
        raise BitextkitError(f"Two {type(self).__name__} results cannot be added. Add their lists, list(a) + list(b).")

    def select(self, chosen: Bools | Ints | Sequence[int] | Callable[[Item], object]) -> Self:
        """Return the items that a mask, a list of positions or a test chooses."""
        if callable(chosen):
            chosen = np.fromiter((bool(chosen(item)) for item in self), bool, len(self))
        try:
            rows = np.arange(len(self))[np.asarray(chosen) if len(chosen) else slice(0)]
        except (IndexError, TypeError) as error:
            raise BitextkitError(
                f"Cannot choose among {counted(len(self), self.noun)}: {error}. Give a mask, positions or a function."
            ) from None
        return self._take(rows)

    @overload  # type: ignore[override]
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice | Bools | Ints | list[int]) -> Self: ...
    def __getitem__(self, index: int | slice | Bools | Ints | list[int]) -> Item | Self:
        if isinstance(index, slice):
            return self._take(np.arange(*index.indices(len(self))))
        if isinstance(index, list | np.ndarray):
            return self.select(index)
        return self._item(range(len(self))[index])

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Selectable | list):
            return NotImplemented
        return self is other or (len(self) == len(other) and all(map(operator.eq, self, other)))

    __hash__ = object.__hash__  # What is cached for a result, such as its tokens, is cached for that one alone.

    def __add__(self, other: Any) -> Self:
        return self._followed_by(other)
