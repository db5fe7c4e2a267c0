"""Vectors kept under hashes of their subwords, so that a text is encoded once.

Vectors give their text away, so they reach the disk only in a folder that the user names.
"""

import os
import sqlite3
import threading
from collections import OrderedDict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Protocol

from bitextkit.core.errors import BitextkitError, warn
from bitextkit.core.paths import PathLike
from bitextkit.sharding.resources import resources

_FILE = "vectors-1.db"
_DEFAULT_MEGABYTES = "2000"
_WAIT_SECONDS = 20
_KEYS_IN_QUERY = 999  # The limit of older versions of SQLite.
_BYTES_USED = """SELECT (page_count - freelist_count) * page_size
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
_EVICT = "DELETE FROM vectors WHERE rowid IN (SELECT rowid FROM vectors ORDER BY rowid LIMIT 16)"
_SHARE_OF_MEMORY = 0.1
_BYTES_BESIDE_AN_ENTRY = 200
# Several steps ask for a sentence's vector, but only a repeated sentence for its subwords', which are far larger.
_SUBWORD_BYTES_IN_MEMORY = 100 * 10**6


class VectorCache(Protocol):
    """Threads may share one. It may forget anything."""

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        """Return the entries that it has."""

    def put(self, entries: Mapping[bytes, bytes]) -> None: ...


class MemoryCache:
    """Holds `limit` bytes or a tenth of the memory that the work may use. What was used longest ago goes first."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._size = 0
        self._entries = OrderedDict[bytes, bytes]()
        self._lock = threading.Lock()

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        with self._lock:
            hits = {key: self._entries[key] for key in keys if key in self._entries}
            for key in hits:
                self._entries.move_to_end(key)
        return hits

    def put(self, entries: Mapping[bytes, bytes]) -> None:
        limit = min(self._limit, _SHARE_OF_MEMORY * resources().memory)
        with self._lock:
            for key, data in entries.items():
                if key not in self._entries:
                    self._entries[key] = data
                    self._size += len(data) + _BYTES_BESIDE_AN_ENTRY
            while self._size > limit:
                _, evicted = self._entries.popitem(last=False)
                self._size -= len(evicted) + _BYTES_BESIDE_AN_ENTRY


class DiskCache:
    """Holds `limit` bytes in SQLite; the oldest go first. Processes may share it. If it fails, the work goes on."""

    def __init__(self, folder: PathLike, limit: int) -> None:
        self._path = Path(folder, _FILE).absolute()
        self._limit = limit

    @contextmanager
    def _off_after_failure(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            self._limit = 0
            warn(f"Vectors are not cached, since {self._path} fails ({error}). Delete it, or name another cache.")

    def _connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._path.touch(0o600)
        database = sqlite3.connect(self._path, timeout=_WAIT_SECONDS)
        if not self._path.stat().st_size:  # This writes, and so would make readers wait for each other.
            database.execute("PRAGMA auto_vacuum = FULL")
        database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, data BLOB)")
        return database

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        hits: dict[bytes, bytes] = {}
        if self._limit:
            with self._off_after_failure(), closing(self._connect()) as database:
                for start in range(0, len(keys), _KEYS_IN_QUERY):
                    asked = keys[start : start + _KEYS_IN_QUERY]
                    query = f"SELECT key, data FROM vectors WHERE key IN ({','.join('?' * len(asked))})"
                    hits.update(database.execute(query, asked))
        return hits

    def put(self, entries: Mapping[bytes, bytes]) -> None:
        if not self._limit or not entries:
            return
        with self._off_after_failure(), closing(self._connect()) as database, database:
            database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", entries.items())
            while database.execute(_BYTES_USED).fetchone()[0] > self._limit:
                if not database.execute(_EVICT).rowcount:
                    break


def _limit_in_bytes() -> int:
    megabytes = os.environ.get("BITEXTKIT_CACHE_MB") or _DEFAULT_MEGABYTES
    if not megabytes.isdecimal():
        raise BitextkitError(f'BITEXTKIT_CACHE_MB is "{megabytes}". Give a whole number, or 0 for no cache.')
    return int(megabytes) * 10**6


def open_caches(folder: PathLike | None) -> tuple[VectorCache, VectorCache]:
    """Return the caches for sentences' vectors and for subwords'."""
    limit = _limit_in_bytes()
    folder = folder or os.environ.get("BITEXTKIT_CACHE_DIR")
    if folder:
        on_disk = DiskCache(folder, limit)
        return on_disk, on_disk
    return MemoryCache(limit), MemoryCache(min(limit, _SUBWORD_BYTES_IN_MEMORY))
