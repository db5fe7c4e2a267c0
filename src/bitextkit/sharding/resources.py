"""What the work may use: memory, a folder for shards, and a cluster."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from pathlib import Path

from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike
from bitextkit.sharding.scratch import Scratch
from bitextkit.sharding.system_memory import parse_size, resident, safe_limit

WORKING = 800_000_000
"""Bytes for the program itself and one shard."""


class Journal:
    """Names each step's results in a folder that outlives the process. The same job takes the same steps."""

    def __init__(self, folder: Path, job: str) -> None:
        self.folder = folder
        self._history = job

    def step(self, name: str) -> str:
        """Return a name that depends on the job and on every step so far."""
        self._history = blake2b(f"{self._history} {name}".encode(), digest_size=12).hexdigest()
        return self._history


@dataclass(frozen=True)
class Resources:
    given_memory: int | None = None
    scratch: Scratch = field(default_factory=lambda: Scratch(None))
    executor: Executor | None = None
    journal: Journal | None = None

    @property
    def memory(self) -> int:
        return self.given_memory or safe_limit()

    def has_room(self, more: int = 0) -> bool:
        """Whether results, and `more` bytes, may stay in memory. Half of what is spare is left for the tables."""
        return self.memory > WORKING and resident() + more < (self.memory - WORKING) / 2

    def result_depends_on(self, setting: object) -> None:
        """Say so where memory changes a result, so that a run resumed with another limit redoes what follows."""
        if self.journal:
            self.journal.step(repr(setting))


_current: ContextVar[Resources] = ContextVar("resources", default=Resources())  # noqa: B039


def resources() -> Resources:
    return _current.get()


@contextmanager
def using(chosen: Resources) -> Iterator[None]:
    token = _current.set(chosen)
    try:
        yield
    finally:
        _current.reset(token)


@contextmanager
def use_resources(
    *, memory: int | str | None = None, cluster: Executor | str | None = None, scratch: PathLike | None = None
) -> Iterator[None]:
    """Keep the work inside the block to so much `memory`, in bytes or like "4GB", and run its shards on a `cluster`.

    That is any `concurrent.futures.Executor`, the address of a Dask scheduler, or "local" to start one. Shards are
    kept in the folder `scratch`, which all workers must see under the same path.
    """
    chosen = resources()
    if memory is not None:
        chosen = replace(chosen, given_memory=parse_size(memory))
    if scratch is not None:
        if not Path(scratch).is_dir():
            raise BitextkitError(f"There is no folder {scratch} to keep shards in. Make it first.")
        chosen = replace(chosen, scratch=Scratch(Path(scratch)))
    with ExitStack() as stack:
        if isinstance(cluster, str):
            from bitextkit.sharding.dask_cluster import connect

            cluster = stack.enter_context(connect(cluster, max(chosen.memory // WORKING - 1, 1)))
        stack.enter_context(using(replace(chosen, executor=cluster or chosen.executor)))
        yield
