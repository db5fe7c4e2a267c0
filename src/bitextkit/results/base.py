"""What all results share: they print themselves and can be written to a file."""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import islice
from typing import TypeVar, overload

from bitextkit.core.errors import counted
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
        from bitextkit.formats.write import write  # The one upward import; see pyproject.toml.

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
