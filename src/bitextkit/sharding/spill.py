"""Values that wait in memory or in a file. A file is a pickle whose arrays are mapped, not read."""

from __future__ import annotations

import mmap
import operator
import os
import pickle
import secrets
import weakref
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np

from bitextkit.core.errors import BitextkitError
from bitextkit.sharding.resources import resources
from bitextkit.sharding.scratch import SCRATCH_NAME, Scratch

Value = TypeVar("Value")
Lazy: TypeAlias = Callable[[], Value]
"""Gives a shard's data when it is called, and can be sent to a worker."""

_ALIGNMENT = 64
_SIZE_BYTES = 8
_SEAL = b"end of shard"


_origins: dict[int, tuple[Scratch, Lazy[Any]]] = {}
"""By the id of a value that was loaded from a shard's file: where that lies, and how to load it again."""


def loaded_in_place(load: Lazy[Value]) -> Value:
    """Return the value. Workers that are sent it later read the file that it came from, so do not change it."""
    value = load()
    with suppress(TypeError):  # A tuple, for one, cannot tell when it goes, and so is sent as a copy.
        weakref.finalize(value, _origins.pop, id(value))
        _origins[id(value)] = resources().scratch, load
    return value


class _Pickler(pickle.Pickler):
    by_reference = False

    def reducer_override(self, value: Any) -> Any:
        if not self.by_reference:
            return NotImplemented
        if isinstance(value, Spillable):
            return Spillable.at, (value.stored(),)
        scratch, load = _origins.get(id(value), (None, None))
        return (operator.call, (load,)) if scratch is resources().scratch else NotImplemented


def _remedy(path: Path) -> str:
    if path.parent.name.startswith(SCRATCH_NAME):
        return "Make room, or choose another --scratch."
    return "Make room there, or choose another output folder."


def save(value: Any, path: Path, by_reference: bool = False) -> None:
    """Write the file whole or not at all. `by_reference`, it only names the files of the `Spillable` values within.

    The file holds the pickle, its arrays, an index of their spans, the index's size and a seal.
    """
    pickled = BytesIO()
    arrays: list[pickle.PickleBuffer] = []
    pickler = _Pickler(pickled, 5, buffer_callback=arrays.append)
    pickler.by_reference = by_reference
    pickler.dump(value)
    draft = path.with_suffix(f".{secrets.token_hex(4)}")
    spans = []
    try:
        with draft.open("xb") as stream:
            for part in (pickled.getbuffer(), *(array.raw() for array in arrays)):
                stream.write(bytes(-stream.tell() % _ALIGNMENT))
                start = stream.tell()
                stream.write(part)
                spans.append((start, stream.tell()))
            index = pickle.dumps(spans)
            stream.write(index + len(index).to_bytes(_SIZE_BYTES) + _SEAL)
        draft.replace(path)
    except OSError as error:
        raise BitextkitError(f"Cannot keep a shard in {path.parent}: {error.strerror}. {_remedy(path)}") from None
    finally:
        draft.unlink(missing_ok=True)


def is_whole(path: Path) -> bool:
    """Whether the file is there to its end. A power cut or a broken copy can leave one that is not."""
    try:
        with path.open("rb") as stream:
            stream.seek(-len(_SEAL), os.SEEK_END)
            return stream.read() == _SEAL
    except OSError:
        return False


def load(path: Path) -> Any:
    with path.open("rb") as stream:
        data = memoryview(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_COPY))  # Kernels want writable arrays.
    index_stop = len(data) - len(_SEAL) - _SIZE_BYTES
    index_size = int.from_bytes(data[index_stop : index_stop + _SIZE_BYTES])
    spans = pickle.loads(data[index_stop - index_size : index_stop])
    pickled, *arrays = (data[start:stop] for start, stop in spans)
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
        on_disk: Spillable[Any] = Spillable(None)
        on_disk._held = ()
        on_disk._path = path
        return on_disk

    @classmethod
    def expected(cls) -> Spillable[Any]:
        """Return one whose file is still to be written, and is removed with it."""
        scratch = resources().scratch
        on_disk = cls.at(scratch.new_path())
        weakref.finalize(on_disk, _discard, on_disk.stored(), os.getpid(), scratch)
        return on_disk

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


class _StillPickled:
    def __init__(self, data: Any) -> None:
        self._data = data

    def __call__(self) -> Any:
        return pickle.loads(self._data)

    def __reduce__(self) -> tuple[Any, ...]:
        return _StillPickled, (np.frombuffer(self._data, np.uint8),)


class Deferred(Generic[Value]):
    """A `Lazy` part of a value. Loading the value leaves this pickled until it is called, for lists of many words."""

    def __init__(self, value: Value) -> None:
        self._value = value

    def __call__(self) -> Value:
        return self._value

    def __reduce__(self) -> tuple[Any, ...]:
        return _StillPickled(pickle.dumps(self._value)).__reduce__()


def spillable(value: Value) -> Spillable[Value]:
    """Hold a value in memory while there is room, and else on disk."""
    held = Spillable(value)
    if not resources().has_room():
        held.spill()
    return held
