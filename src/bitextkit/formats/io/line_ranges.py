"""Reading a large file of plain lines by byte ranges, which workers or threads turn into pages side by side.

Plain means UTF-8 that needs no conversion and draws no message. Any other file is left to the reader that goes from
start to end, so that errors and warnings are worded in one place.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from bitextkit.core.errors import collecting_warnings
from bitextkit.core.threads import parallel_map
from bitextkit.formats.io.decoding import detected_encoding, ends_lines_with_returns
from bitextkit.sharding.map import map_unrecorded
from bitextkit.sharding.paged import PackedPage, Paged
from bitextkit.sharding.resources import resources
from bitextkit.sharding.spill import Lazy, spillable
from bitextkit.text.zawgyi import in_unicode

_LONGEST_LINE = 1 << 16  # Where a range ends. A longer one there leaves the file to the other reader.
_MYANMAR_LEAD_BYTE = b"\xe1"


class _LineFile(NamedTuple):
    path: Path
    stamp: tuple[int, int]
    """Tells it from another file that a worker may have under the same path."""
    block_size: int
    encoding_is_named: bool
    """If so, it is UTF-8, and Zawgyi stays as it is."""


def _stamp(stream: BinaryIO) -> tuple[int, int]:
    status = os.fstat(stream.fileno())
    return status.st_size, status.st_mtime_ns


def _byte_ranges(stream: BinaryIO, size: int, block_size: int) -> list[tuple[int, int]] | None:
    """Return the lines that `read_text_blocks` would yield together, since Zawgyi is judged by the block."""
    bounds = {size}
    for block_end in [*range(block_size, size, block_size), size]:
        start = stream.seek(max(block_end - _LONGEST_LINE, 0))
        last_break = stream.read(block_end - start).rfind(b"\n")
        if last_break < 0:
            return None
        bounds.add(start + last_break + 1)
    ends = sorted(bounds)
    return list(pairwise([0, *(ends[1:] or ends)]))  # It joins the first two blocks.


def _bytes_of(file: _LineFile, start: int, stop: int) -> bytes | None:
    with suppress(OSError), file.path.open("rb") as stream:
        if _stamp(stream) == file.stamp:
            stream.seek(start)
            return stream.read(stop - start)
    return None


def _is_plain(data: bytes, file: _LineFile, is_first: bool) -> bool:
    if is_first and not file.encoding_is_named and detected_encoding(data[: file.block_size]) != "utf-8":
        return False
    if b"\0\0" in data:
        return False
    try:
        text = "" if data.isascii() else data.decode()
    except UnicodeError:
        return False
    if is_first and b"\r" in data and ends_lines_with_returns(data[: file.block_size].decode(errors="ignore")):
        return False
    if file.encoding_is_named or _MYANMAR_LEAD_BYTE not in data:
        return True
    lines = [line.rstrip("\r") for line in text.removeprefix("\ufeff" * is_first).split("\n")]
    with collecting_warnings():
        return in_unicode(lines, "") is lines


def _page(file: _LineFile, byte_range: tuple[int, int]) -> PackedPage | None:
    start, stop = byte_range
    data = _bytes_of(file, start, stop)
    if data is None or not _is_plain(data, file, is_first=not start):
        return None
    if not start:
        data = data.removeprefix("\ufeff".encode())
    if not data.endswith(b"\n"):
        data += b"\n"
    if b"\r" in data:
        data = b"\n".join(line.rstrip(b"\r") for line in data.split(b"\n"))
    breaks = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
    offsets = np.append(0, breaks - np.arange(len(breaks)))
    return PackedPage(np.frombuffer(data.replace(b"\n", b""), np.uint8), offsets)


def _pages(file: _LineFile, byte_ranges: Sequence[tuple[int, int]]) -> list[Lazy[PackedPage]] | None:
    read = partial(_page, file)
    if resources().executor:
        results = map_unrecorded(read, byte_ranges, "Reading")
        return None if any(result() is None for result in results) else results  # type: ignore[return-value]
    pages: list[Lazy[PackedPage]] = []
    for page in parallel_map(read, byte_ranges):
        if page is None:
            return None
        pages.append(spillable(page))
    return pages


def read_in_ranges(path: Path, block_size: int, encoding_is_named: bool) -> Paged[str] | None:
    """Return None if the file is not plain, or if a worker cannot read it."""
    try:
        with path.open("rb") as stream:
            file = _LineFile(path.resolve(), _stamp(stream), block_size, encoding_is_named)
            size, _ = file.stamp
            byte_ranges = _byte_ranges(stream, size, block_size)
    except OSError:
        return None
    pages = byte_ranges and _pages(file, byte_ranges)
    return Paged.of_pages(pages) if pages else None
