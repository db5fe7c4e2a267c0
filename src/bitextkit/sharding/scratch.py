"""A private folder for what does not fit in memory."""

import platform
import secrets
import tempfile
import time
import weakref
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from bitextkit.core.errors import BitextkitError
from bitextkit.sharding.locks import is_private, remove_locked, try_lock

PREFIX = f"bitextkit-scratch-{platform.node()}-"  # Another machine's locks may not show here.
_SECONDS_TO_LOCK = 10
_removals: list[Any] = []


def remove_all() -> None:
    """For a process that ends without Python's own clean-up."""
    for removal in _removals:
        removal()


class Scratch:
    """The folder is made on first use, and goes with the last value in it. Those of killed processes go then too."""

    def __init__(self, parent: Path | None) -> None:
        self._parent = parent

    @cached_property
    def folder(self) -> Path:
        parent = self._parent or Path(tempfile.gettempdir())
        for other in parent.glob(f"{PREFIX}*"):
            with suppress(OSError):
                old = time.time() - other.stat().st_ctime > _SECONDS_TO_LOCK or any(other.glob("*.shard"))
                if old and is_private(other) and (lock := try_lock(other)):
                    remove_locked(other, lock)
        try:
            folder = Path(tempfile.mkdtemp(prefix=PREFIX, dir=parent)).resolve()
        except OSError as error:
            raise BitextkitError(
                f"Cannot keep shards in {parent}: {error.strerror}. Choose another --scratch."
            ) from None
        _removals[:] = [own for own in _removals if own.alive]
        _removals.append(weakref.finalize(self, remove_locked, folder, try_lock(folder)))
        return folder

    def new_path(self) -> Path:
        return self.folder / f"{secrets.token_hex(8)}.shard"
