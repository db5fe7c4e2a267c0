"""A run's work folder, which keeps other runs out, and its finished shards in case it is killed."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import fields, is_dataclass, replace
from hashlib import blake2b
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from bitextkit.core.errors import BitextkitError
from bitextkit.core.version import __version__
from bitextkit.results.document import Document
from bitextkit.sharding.locks import FolderLock, is_private
from bitextkit.sharding.paged import Paged
from bitextkit.sharding.resources import Journal, resources, using
from bitextkit.vectors.encoder import Encoder
from bitextkit.words.model import WordModel

WORK = ".bitextkit-work"
_AT_ONCE = 10_000


def _serialized(value: Any) -> Iterator[Any]:
    """Yield bytes that differ wherever the value does."""
    yield type(value).__name__.replace(Paged.__name__, "list").encode()
    if isinstance(value, WordModel):
        settings = [value.method, sorted(value.stop_words), value.joins_elisions]
        yield from _serialized([*settings, list(value.counted.stored().items())])
    elif isinstance(value, Encoder):
        yield repr(value.fingerprint).encode()
    elif isinstance(value, np.ndarray):
        yield from (repr((value.shape, value.dtype)).encode(), np.ascontiguousarray(value).data)
    elif isinstance(value, Document) and len(value) <= _AT_ONCE and value.vectors is None:
        yield orjson.dumps(value, default=list, option=orjson.OPT_SERIALIZE_NUMPY)  # Far quicker than field by field.
    elif is_dataclass(value):
        for field in fields(value):
            yield from _serialized(getattr(value, field.name))
    elif isinstance(value, Sequence) and not isinstance(value, str):
        items = iter(value)
        while some := list(islice(items, _AT_ONCE)):
            try:
                yield orjson.dumps(some, option=orjson.OPT_PASSTHROUGH_DATACLASS)
            except TypeError:
                yield from (part for item in some for part in _serialized(item))
        yield b"end"
    elif callable(getattr(value, "encode", None)) and not isinstance(value, str):
        # The repr of a foreign encoder may not tell it from another, but its place in memory does.
        yield repr((value, id(value))).encode()
    else:
        yield repr(value).encode()


def fingerprint(inputs: Iterable[Any]) -> str:
    digest = blake2b(__version__.encode(), digest_size=12)
    for part in _serialized(list(inputs)):
        digest.update(part)
    return digest.hexdigest()


@contextmanager
def work_folder(output: Path) -> Iterator[Path]:
    """Give a folder inside `output` that no other run is using. It stays only if it holds shards to resume with."""
    made = not output.exists()
    work = output / WORK
    try:
        work.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise BitextkitError(f"Cannot write into {output}: {error.strerror}. Choose another place.") from None
    lock = FolderLock.acquire(work, if_unsupported=True)
    if lock is None:
        raise BitextkitError(f"Another run is writing into {output}. Wait for it, or choose another folder.")
    finished = False
    try:
        yield work
        finished = True
    finally:
        if finished or not any(work.glob("*/*.shard")):
            lock.remove_folder()
        lock.release()
        if made:
            with suppress(OSError):
                output.rmdir()


@contextmanager
def journaling(work: Path, job: str | None) -> Iterator[None]:
    """Keep the block's shards in `work`, and use those that the same `job` left there. All else there is removed."""
    for old in work.iterdir():
        # Loading a shard runs code, so it must be this user's own.
        if old.is_dir() and (old.name != job or not is_private(work) or not is_private(old)):
            shutil.rmtree(old)
    if job:
        (work / job).mkdir(0o700, exist_ok=True)
    with using(replace(resources(), journal=Journal((work / job).resolve(), job) if job else None)):
        yield
