"""Private folders for what does not fit in memory, and for drafts."""

import platform
import secrets
import shutil
import tempfile
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from bitextkit.core.errors import BitextkitError
from bitextkit.sharding.locks import FolderLock, is_private

# Not the name that 0.1.0 used: its locks are of another kind, so each would take the other's folders for abandoned.
SCRATCH_NAME = "bitextkit-shards-"
PREFIX = f"{SCRATCH_NAME}{platform.node()}-"  # Another machine's locks may not show here.
_SECONDS_TO_LOCK = 10
_removals: list[Any] = []


def remove_all() -> None:
    """For a process that ends without Python's own clean-up."""
    for removal in _removals:
        removal()


def _remove_abandoned(parent: Path, prefix: str) -> None:
    for folder in parent.glob(f"{prefix}*"):
        with suppress(OSError):
            # A folder that is new and holds nothing may be about to be locked.
            settled = time.time() - folder.stat().st_ctime > _SECONDS_TO_LOCK or any(folder.glob("[!.]*"))
            if settled and is_private(folder) and (lock := FolderLock.acquire(folder)):
                lock.remove_folder()


def _remove(folder: Path, lock: FolderLock | None) -> None:
    if lock:
        lock.remove_folder()
    else:
        shutil.rmtree(folder, ignore_errors=True)


def _new_folder(parent: Path, prefix: str) -> tuple[Path, FolderLock | None]:
    """The folders that killed processes left there go first."""
    _remove_abandoned(parent, prefix)
    folder = Path(tempfile.mkdtemp(prefix=prefix, dir=parent)).resolve()
    return folder, FolderLock.acquire(folder)


@contextmanager
def hidden_folder(parent: Path) -> Iterator[Path]:
    """Give a folder for the length of the block."""
    folder, lock = _new_folder(parent, f".{PREFIX}")
    try:
        yield folder
    finally:
        _remove(folder, lock)


class Scratch:
    """The folder is made on first use, and goes with the last value in it."""

    def __init__(self, parent: Path | None) -> None:
        self._parent = parent

    @cached_property
    def folder(self) -> Path:
        parent = self._parent or Path(tempfile.gettempdir())
        try:
            folder, lock = _new_folder(parent, PREFIX)
        except OSError as error:
            raise BitextkitError(
                f"Cannot keep shards in {parent}: {error.strerror}. Choose another --scratch."
            ) from None
        _removals[:] = [removal for removal in _removals if removal.alive]
        _removals.append(weakref.finalize(self, _remove, folder, lock))
        return folder

    def new_path(self) -> Path:
        return self.folder / f"{secrets.token_hex(8)}.shard"
