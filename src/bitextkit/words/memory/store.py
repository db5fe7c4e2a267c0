"""The memory's SQLite file."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from hashlib import blake2b
from operator import index
from typing import NamedTuple

import orjson

from bitextkit.core.errors import BitextkitError, check_version
from bitextkit.core.paths import PathLike

_APPLICATION_ID = 0x6269746B
_VERSION = 1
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
_SELECT_PAIR = "SELECT id, source, target, links, corrected FROM pairs"

ScoredLink = tuple[int, int, float]
"""Source position, target position and score."""


class StoredPair(NamedTuple):
    source: Sequence[str]
    target: Sequence[str]
    links: Sequence[ScoredLink]
    corrected: bool = False


def _digest(pair: StoredPair) -> bytes:
    return blake2b(f"{' '.join(pair.source)}\t{' '.join(pair.target)}".encode(), digest_size=16).digest()


def _parse_links(text: str, source_length: int, target_length: int) -> list[ScoredLink]:
    """Damage gives a ValueError or a TypeError."""
    links = [(index(i), index(j), float(score)) for i, j, score in orjson.loads(text)]
    for i, j, _ in links:
        if not (0 <= i < source_length and 0 <= j < target_length):
            raise ValueError(f"{i}-{j} is outside the pair")
    return links


class Store:
    def __init__(self, path: PathLike) -> None:
        self.path = path
        with self.explaining_errors():
            self._database = sqlite3.connect(path, timeout=60, isolation_level=None)
        try:
            self._check()
        except BitextkitError:
            self.close()
            raise

    def _number(self, query: str) -> int:
        return int(self._database.execute(query).fetchone()[0])

    def _check(self) -> None:
        with self.explaining_errors():
            if not self._number("SELECT count(*) FROM sqlite_master"):
                with self.transaction():
                    if not self._number("PRAGMA application_id"):  # Another process may have been quicker.
                        for statement in _SCHEMA:
                            self._database.execute(statement)
            if self._number("PRAGMA application_id") != _APPLICATION_ID:
                raise BitextkitError(
                    f"{self.path} is a database, but not a bitextkit alignment memory. Check the path."
                )
            check_version(self.path, self._number("PRAGMA user_version"), _VERSION)

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise BitextkitError(f"Cannot use {self.path} as an alignment memory: {error}. Check the path.") from None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep other writers out, and store all that the block adds or none of it."""
        with self.explaining_errors(), self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield

    def _damaged(self, pair_id: int, fault: str) -> BitextkitError:
        return BitextkitError(
            f"{self.path} is damaged: pair {pair_id} has {fault}. Use a backup, or start a new alignment memory."
        )

    def _tokens(self, pair_id: int, text: object) -> list[str]:
        if not isinstance(text, str):
            raise self._damaged(pair_id, "a side that is no text")
        return text.split(" ")

    def texts_after(self, last_id: int) -> Iterator[tuple[int, list[str], list[str]]]:
        query = "SELECT id, source, target FROM pairs WHERE id > ? ORDER BY id"
        for pair_id, source, target in self._database.execute(query, [last_id]):
            yield pair_id, self._tokens(pair_id, source), self._tokens(pair_id, target)

    def data_version(self) -> int:
        """Return a number that changes whenever another connection has written to the file."""
        return self._number("PRAGMA data_version")

    def corrected_ids(self) -> list[int]:
        return [pair_id for (pair_id,) in self._database.execute("SELECT id FROM pairs WHERE corrected ORDER BY id")]

    def tokens(self, pair_id: int) -> tuple[list[str], list[str]]:
        source, target = self._database.execute("SELECT source, target FROM pairs WHERE id = ?", [pair_id]).fetchone()
        return self._tokens(pair_id, source), self._tokens(pair_id, target)

    def _pair(self, pair_id: int, source_text: str, target_text: str, links_text: str, corrected: int) -> StoredPair:
        source, target = self._tokens(pair_id, source_text), self._tokens(pair_id, target_text)
        try:
            return StoredPair(source, target, _parse_links(links_text, len(source), len(target)), bool(corrected))
        except (ValueError, TypeError):
            raise self._damaged(pair_id, "links that do not fit its words") from None

    def get(self, pair_id: int) -> StoredPair:
        return self._pair(*self._database.execute(f"{_SELECT_PAIR} WHERE id = ?", [pair_id]).fetchone())

    def find(self, pair: StoredPair) -> StoredPair | None:
        """Return the stored pair with just these tokens."""
        row = self._database.execute(f"{_SELECT_PAIR} WHERE digest = ?", [_digest(pair)]).fetchone()
        return self._pair(*row) if row else None

    def put(self, pairs: Iterable[StoredPair]) -> None:
        """Add pairs. Only a correction replaces the links of a pair that is there already."""

        def row(pair: StoredPair) -> tuple[bytes, str, str, str, bool]:
            links = orjson.dumps(pair.links).decode()
            return _digest(pair), " ".join(pair.source), " ".join(pair.target), links, pair.corrected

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
            "DELETE FROM inferred WHERE source = ? AND target = ? AND count <= 0",
            [(source, target) for source, target, _ in changes],
        )

    def inferred(self) -> list[tuple[str, str, int]]:
        with self.explaining_errors():
            return self._database.execute("SELECT * FROM inferred ORDER BY source, count DESC, target").fetchall()

    def __len__(self) -> int:
        with self.explaining_errors():
            return self._number("SELECT count(*) FROM pairs")
