"""Values that wait in memory or in a file. A file is a pickle whose arrays are mapped, not read."""

from __future__ import annotations

import mmap
import os
import pickle
import secrets
import weakref
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any, Generic, TypeAlias, TypeVar

from bitextkit.core.errors import BitextkitError
from bitextkit.sharding.resources import resources

Value = TypeVar("Value")
Lazy: TypeAlias = Callable[[], Value]
"""Gives a shard's data when it is called, and can be sent to a worker."""

_ALIGNMENT = 64


class _Pickler(pickle.Pickler):
    by_reference = False

    def reducer_override(self, value: Any) -> Any:
        if self.by_reference and isinstance(value, Spillable):
            return Spillable.at, (value.stored(),)
        return NotImplemented


def save(value: Any, path: Path, by_reference: bool = False) -> None:
    """Write the file whole or not at all. `by_reference`, it only names the files of the `Spillable` values within."""
    pickled, arrays = BytesIO(), list[pickle.PickleBuffer]()
    pickler = _Pickler(pickled, 5, buffer_callback=arrays.append)
    pickler.by_reference = by_reference
    pickler.dump(value)
    draft, spans = path.with_suffix(f".{secrets.token_hex(4)}"), []
    try:
        with draft.open("xb") as stream:
            for part in (pickled.getbuffer(), *(array.raw() for array in arrays)):
                stream.write(bytes(-stream.tell() % _ALIGNMENT))
                spans.append((stream.tell(), stream.tell() + stream.write(part)))
            stream.write((index := pickle.dumps(spans)) + len(index).to_bytes(8))
        draft.replace(path)
    except OSError as error:
        raise BitextkitError(
            f"Cannot keep a shard in {path.parent}: {error.strerror}. Make room, or choose another --scratch."
        ) from None
    finally:
        draft.unlink(missing_ok=True)


def load(path: Path) -> Any:
    with path.open("rb") as stream:
        data = memoryview(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_COPY))  # Kernels want writable arrays.
    pickled, *arrays = (data[start:stop] for start, stop in pickle.loads(data[-8 - int.from_bytes(data[-8:]) : -8]))
    return pickle.loads(pickled, buffers=arrays)


def _discard(path: Path, owner: int, _: object) -> None:
    if owner == os.getpid():  # A forked worker has a copy of every handle.
        with suppress(OSError):
            path.unlink()


class Spillable(Generic[Value]):
    """Call it to get the value, and do not change that."""

    def __init__(self, value: Value) -> None:
        self._held: tuple[Value, ...] = (value,)
        self._path: Path | None = None

    @classmethod
    def at(cls, path: Path) -> Spillable[Any]:
        kept: Spillable[Any] = Spillable(None)
        kept._held, kept._path = (), path
        return kept

    @classmethod
    def expected(cls) -> Spillable[Any]:
        """Return one whose file is still to be written, and is removed with it."""
        scratch = resources().scratch
        kept = cls.at(scratch.new_path())
        weakref.finalize(kept, _discard, kept.stored(), os.getpid(), scratch)
        return kept

    def stored(self) -> Path:
        """Return its file, writing one if need be."""
        if self._path is None:
            self._file = Spillable.expected()
            save(self._held[0], self._file.stored())
            self._path = self._file.stored()
        return self._path

    @property
    def in_memory(self) -> bool:
        return bool(self._held)

    def spill(self) -> None:
        self.stored()
        self._held = ()

    def __call__(self) -> Value:
        return self._held[0] if self._held else load(self.stored())

    def __reduce__(self) -> tuple[Any, ...]:
        return Spillable, (self(),)


def spillable(value: Value) -> Spillable[Value]:
    """Hold a value in memory while there is room, and else on disk."""
    kept = Spillable(value)
    if not resources().has_room():
        kept.spill()
    return kept
