"""The bytes of a file or a pipe, as a decompressor reads them."""

import io
import threading
from concurrent.futures import Future, wait
from typing import Any

_CHUNK = 1 << 20
_PAUSE_SECONDS = 0.02


class CountedStream(io.RawIOBase):
    """A file without its name, so that it is judged by its content alone. It counts what is read."""

    def __init__(self, file: Any) -> None:
        self._file = file
        self.count = 0

    def readable(self) -> bool:
        return True

    def readinto(self, room: Any) -> int:
        size = self._fill(room)
        self.count += size
        return size

    def _fill(self, room: Any) -> int:
        return int(self._file.readinto1(room))

    def has_more(self) -> bool:
        return True


class LiveStream(CountedStream):
    """A pipe that can tell when its writer pauses. A thread does the waiting, since Windows cannot poll a pipe."""

    def __init__(self, file: Any) -> None:
        super().__init__(file)
        self._at_hand = memoryview(b"")
        self._coming: Future[bytes] | None = None

    def _fill(self, room: Any) -> int:
        if not self._at_hand:
            self._at_hand = memoryview(self._coming.result() if self._coming else self._file.read1(_CHUNK))
            self._coming = None
        size = min(len(room), len(self._at_hand))
        room[:size] = self._at_hand[:size]
        self._at_hand = self._at_hand[size:]
        return size

    def _read_ahead(self, coming: Future[bytes]) -> None:
        # `read1` has emptied the buffer, and Python could not exit while this thread held the buffer's lock.
        unbuffered = getattr(self._file, "raw", self._file)
        try:
            coming.set_result(unbuffered.read(_CHUNK))
        except (OSError, ValueError) as error:
            coming.set_exception(error)

    def has_more(self) -> bool:
        """Whether a read would be answered without a pause."""
        if self._at_hand:
            return True
        if self._coming is None:
            self._coming = Future()
            threading.Thread(target=self._read_ahead, args=[self._coming], daemon=True).start()
        return bool(wait([self._coming], _PAUSE_SECONDS).done)
