"""A lock on a folder that ends with its process. SQLite has one for every system."""

import os
import shutil
import sqlite3
from pathlib import Path

_NAME = ".lock"


def try_lock(folder: Path, if_unsupported: bool = False) -> sqlite3.Connection | None:
    """Return what holds the lock until it is closed, or None if another has it.

    Some network file systems have no locks. `if_unsupported` says whether to take one for granted there.
    """
    lock = None
    try:
        lock = sqlite3.connect(folder / _NAME, timeout=0, isolation_level=None, check_same_thread=False)
        opened = (folder / _NAME).stat().st_ino
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        if (folder / _NAME).stat().st_ino == opened:  # The last holder may have removed it meanwhile.
            return lock
    except FileNotFoundError:
        pass
    except sqlite3.OperationalError as error:
        if if_unsupported and error.sqlite_errorname.startswith("SQLITE_IOERR"):
            return lock
    if lock:
        lock.close()
    return None


def remove_locked(folder: Path, lock: sqlite3.Connection | None) -> None:
    """The lock is held to the last, where the system allows that."""
    if lock and os.name == "nt":
        lock.close()
    shutil.rmtree(folder, ignore_errors=True)
    if lock:
        lock.close()


def is_private(folder: Path) -> bool:
    """Whether no other user can have put files there."""
    found = folder.lstat()
    return not hasattr(os, "getuid") or (found.st_uid == os.getuid() and not found.st_mode & 0o022)
