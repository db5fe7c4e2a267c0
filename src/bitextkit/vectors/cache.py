"""Vectors kept on disk, in SQLite, under hashes of their text. The oldest go when the limit is reached."""

import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from bitextkit.core.errors import BitextkitError, warn
from bitextkit.core.extras import neural

_FILE = "vectors-1.db"
_DEFAULT_MEGABYTES = "2000"
_WAIT_SECONDS = 20
_BYTES_USED = """SELECT (page_count - freelist_count) * page_size
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
_EVICT = "DELETE FROM vectors WHERE rowid IN (SELECT rowid FROM vectors ORDER BY rowid LIMIT 16)"


class VectorCache:
    """Threads and processes may share it. If it fails, the work goes on without it."""

    def __init__(self) -> None:
        folder = os.environ.get("BITEXTKIT_CACHE_DIR") or neural("platformdirs").user_cache_dir("bitextkit")
        megabytes = os.environ.get("BITEXTKIT_CACHE_MB") or _DEFAULT_MEGABYTES
        if not megabytes.isdecimal():
            raise BitextkitError(f'BITEXTKIT_CACHE_MB is "{megabytes}". Give a whole number, or 0 for no cache.')
        self._path, self._limit = Path(folder, _FILE), int(megabytes) * 10**6

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            self._limit = 0
            warn(f"Vectors are not cached, since {self._path} fails ({error}). Delete it, or set BITEXTKIT_CACHE_DIR.")

    def _connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._path.touch(0o600)  # Vectors give their text away.
        database = sqlite3.connect(self._path, timeout=_WAIT_SECONDS)
        database.execute("PRAGMA auto_vacuum = FULL")
        database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, data BLOB)")
        return database

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        if self._limit:
            with self._forgiving(), closing(self._connect()) as database:
                for key in keys:
                    found.update(database.execute("SELECT key, data FROM vectors WHERE key = ?", [key]))
        return found

    def put(self, items: Mapping[bytes, bytes]) -> None:
        if not self._limit or not items:
            return
        with self._forgiving(), closing(self._connect()) as database, database:
            database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", items.items())
            while database.execute(_BYTES_USED).fetchone()[0] > self._limit and database.execute(_EVICT).rowcount:
                pass
