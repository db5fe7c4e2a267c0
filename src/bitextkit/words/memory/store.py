"""The memory's SQLite file."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from hashlib import blake2b
from typing import NamedTuple

import orjson

from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike

_APPLICATION_ID, _VERSION = 0x6269746B, 1
_SCHEMA = [
    # Tokens are joined by blanks, which no token holds. Links are JSON: [[source, target, score], ...].
    """CREATE TABLE pairs (
        id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE, source TEXT NOT NULL, target TEXT NOT NULL,
        links TEXT NOT NULL, corrected INTEGER NOT NULL)""",
    "CREATE INDEX corrections ON pairs (id) WHERE corrected",
    """CREATE TABLE inferred (
        source TEXT NOT NULL, target TEXT NOT NULL, count INTEGER NOT NULL, PRIMARY KEY (source, target))""",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {_VERSION}",
]

ScoredLink = tuple[int, int, float]


class StoredPair(NamedTuple):
    source: Sequence[str]
    target: Sequence[str]
    links: Sequence[ScoredLink]
    corrected: bool = False


class Store:
    def __init__(self, path: PathLike) -> None:
        self.path = path
        with self._explaining_errors():
            self._database = sqlite3.connect(path, timeout=60, isolation_level=None)
        try:
            self._check()
        except BitextkitError:
            self.close()
            raise

    def _check(self) -> None:
        def number(query: str) -> int:
            return int(self._database.execute(query).fetchone()[0])

        with self._explaining_errors():
            if not number("SELECT count(*) FROM sqlite_master"):
                with self.transaction():
                    for statement in [] if number("PRAGMA application_id") else _SCHEMA:
                        self._database.execute(statement)
            if number("PRAGMA application_id") != _APPLICATION_ID:
                raise BitextkitError(
                    f"{self.path} is a database, but not a bitextkit alignment memory. Check the path."
                )
            if (version := number("PRAGMA user_version")) > _VERSION:
                raise BitextkitError(
                    f"{self.path} has format version {version}, and this release reads up to {_VERSION}. "
                    "Upgrade bitextkit."
                )

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, orjson.JSONDecodeError) as error:
            raise BitextkitError(f"Cannot use {self.path} as an alignment memory: {error}. Check the path.") from None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep other writers out, and store all that the block adds or none of it."""
        with self._explaining_errors(), self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield

    def texts_after(self, last_id: int) -> list[tuple[int, str, str]]:
        return self._database.execute(
            "SELECT id, source, target FROM pairs WHERE id > ? ORDER BY id", [last_id]
        ).fetchall()

    def corrected_ids(self) -> list[int]:
        return [row[0] for row in self._database.execute("SELECT id FROM pairs WHERE corrected")]

    def get(self, pair_id: int) -> StoredPair:
        query = "SELECT source, target, links, corrected FROM pairs WHERE id = ?"
        source, target, links, corrected = self._database.execute(query, [pair_id]).fetchone()
        return StoredPair(source.split(" "), target.split(" "), list(map(tuple, orjson.loads(links))), bool(corrected))

    def put(self, pairs: Iterable[StoredPair]) -> None:
        """Add pairs. Only a correction replaces the links of a pair that is there already."""

        def row(pair: StoredPair) -> tuple[bytes, str, str, str, bool]:
            source, target = " ".join(pair.source), " ".join(pair.target)
            digest = blake2b(f"{source}\t{target}".encode(), digest_size=16).digest()
            return digest, source, target, orjson.dumps(pair.links).decode(), pair.corrected

        self._database.executemany(
            """INSERT INTO pairs (digest, source, target, links, corrected) VALUES (?, ?, ?, ?, ?)
            ON CONFLICT (digest) DO UPDATE SET links = excluded.links, corrected = 1 WHERE excluded.corrected""",
            map(row, pairs),
        )

    def count_inferred(self, changes: Iterable[tuple[str, str, int]]) -> None:
        """Add to the counts of inferred word pairs. One whose count falls to 0 is forgotten."""
        changes = list(changes)
        self._database.executemany(
            """INSERT INTO inferred VALUES (?, ?, ?)
            ON CONFLICT (source, target) DO UPDATE SET count = count + excluded.count""",
            changes,
        )
        self._database.executemany(
            "DELETE FROM inferred WHERE source = ? AND target = ? AND count <= 0", [row[:2] for row in changes]
        )

    def inferred(self) -> list[tuple[str, str, int]]:
        with self._explaining_errors():
            return self._database.execute("SELECT * FROM inferred ORDER BY source, count DESC, target").fetchall()

    def __len__(self) -> int:
        with self._explaining_errors():
            return int(self._database.execute("SELECT count(*) FROM pairs").fetchone()[0])
