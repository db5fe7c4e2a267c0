"""Locks that end with their process."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_NAME = ".lock"


class FolderLock:
    def __init__(self, folder: Path, file: BinaryIO) -> None:
        self._folder = folder
        self._file = file

    @classmethod
    def acquire(cls, folder: Path, if_unsupported: bool = False) -> FolderLock | None:
        """Return the lock, or None if another has it.

        Some network file systems have no locks. `if_unsupported` says whether to take one for granted there.
        """
        import portalocker

        path = folder / _NAME
        try:
            file = path.open("ab")
        except OSError:
            return None
        try:
            portalocker.lock(file, portalocker.LOCK_EX | portalocker.LOCK_NB)
            held = os.path.samestat(os.fstat(file.fileno()), path.stat())  # The last holder may have removed it.
        except (portalocker.AlreadyLocked, FileNotFoundError):
            held = False
        except portalocker.LockException:
            held = if_unsupported
        if held:
            return cls(folder, file)
        file.close()
        return None

    def release(self) -> None:
        import portalocker

        if not self._file.closed:
            with suppress(portalocker.LockException):
                portalocker.unlock(self._file)  # Closing alone would leave it with any forked worker.
            self._file.close()

    def remove_folder(self) -> None:
        """The lock is held to the last, where the system allows that."""
        if os.name == "nt":
            self.release()
        shutil.rmtree(self._folder, ignore_errors=True)
        self.release()


@contextmanager
def taking_turns(lock_file: Path) -> Iterator[None]:
    """Wait until no other thread or process is in a block with this file."""
    import portalocker

    with lock_file.open("ab") as file:
        portalocker.lock(file, portalocker.LOCK_EX)
        try:
            yield
        finally:
            portalocker.unlock(file)


def is_private(folder: Path) -> bool:
    """Whether no other user can have put files there."""
    status = folder.lstat()
    return not hasattr(os, "getuid") or (status.st_uid == os.getuid() and not status.st_mode & 0o022)
