"""The one place that opens the user's files."""

import io
import itertools
import os
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, BinaryIO

from xopen import xopen

from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike
from bitextkit.formats.io.decoding import decoded, split_lines
from bitextkit.formats.io.line_ranges import read_in_ranges
from bitextkit.formats.io.streams import CountedStream, LiveStream
from bitextkit.sharding.paged import paged
from bitextkit.sharding.resources import resources
from bitextkit.text.zawgyi import in_unicode

STANDARD_STREAM = "-"
COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
_COMPRESSED_STARTS = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")
_UTF8 = ("utf-8", "utf8")
_BLOCK = 1 << 23
_STREAM_BLOCK = 1 << 22
_MOST_RATIO = 200
_ALWAYS_UNPACKED = 1 << 27


def label(path: PathLike) -> str:
    """Return what we call `path` in writing. File names need not be valid Unicode, but our output must be."""
    name = os.fspath(path)
    return "standard input" if name == STANDARD_STREAM else os.fsencode(name).decode(errors="replace")


def _without_compression(path: PathLike) -> Path:
    plain = path if isinstance(path, Path) else Path(path)  # Copying one is slow, beside a small file.
    return plain.with_suffix("") if plain.suffix.lower() in COMPRESSIONS else plain


def extension(path: PathLike) -> str:
    """Return "tsv" for corpus.TSV.gz."""
    return _without_compression(path).suffix.lower().removeprefix(".")


def stem(path: PathLike) -> str:
    """Return "news/corpus" for news/corpus.TSV.gz."""
    return _without_compression(path).with_suffix("").as_posix()


@contextmanager
def _opened(path: PathLike, live: bool = False) -> Iterator[tuple[Any, CountedStream]]:
    """Give the unpacked stream, and the packed one under it."""
    if Path(path).is_dir():
        raise BitextkitError(f"{path} is a folder. Give a file.")
    try:
        opened = nullcontext(sys.stdin.buffer) if os.fspath(path) == STANDARD_STREAM else Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise BitextkitError(f"Cannot read {label(path)}: {error.strerror}. Check the path.") from None
    try:
        with opened as file:
            packed = LiveStream(file) if live else CountedStream(file)
            with xopen(io.BufferedReader(packed), "rb", threads=0) as stream:
                yield stream, packed
    except (BitextkitError, MemoryError, Warning):
        raise
    except Exception as error:  # Each decompressor raises classes of its own.
        raise BitextkitError(
            f"{label(path)} is compressed, but damaged or cut short ({error}). Copy it again."
        ) from None


@contextmanager
def open_input(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file, a pipe or "-", and undo any compression."""
    with _opened(path) as (stream, _):
        yield stream


def _at_hand(stream: Any, packed: CountedStream) -> bytes:
    """Return what comes before the writer pauses."""
    block = bytearray(stream.read1(_STREAM_BLOCK))
    while 0 < len(block) < _STREAM_BLOCK and packed.has_more() and (more := stream.read1(_STREAM_BLOCK)):
        block += more
    return bytes(block)


def _file_size(path: PathLike) -> int:
    """Return 0 for what is no regular file."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError):
        return 0
    return status.st_size if stat.S_ISREG(status.st_mode) and os.fspath(path) != STANDARD_STREAM else 0


def _small_file(path: PathLike) -> bytes | None:
    """Return a file of one block, unless it is compressed. Setting up a stream takes longer than reading it."""
    if 0 < _file_size(path) <= _BLOCK:
        with suppress(OSError), io.FileIO(path) as file:
            data = file.readall()
            return None if data.startswith(_COMPRESSED_STARTS) else data
    return None


def read_blocks(path: PathLike, live: bool = False) -> Iterator[bytes]:
    """A `live` reader does not wait for its block to fill."""
    if not live and (whole := _small_file(path)):
        yield whole
        return
    with _opened(path, live) as (stream, packed):
        size = 0
        while block := _at_hand(stream, packed) if live else stream.read(_BLOCK):
            size += len(block)
            if size > _ALWAYS_UNPACKED and size > _MOST_RATIO * packed.count:
                raise BitextkitError(
                    f"{label(path)} unpacks to over {_MOST_RATIO} times its size, which no real text does. If it is "
                    "right, unpack it first."
                )
            yield block


def read_bytes(path: PathLike) -> bytes:
    return b"".join(read_blocks(path))


def read_text(path: PathLike, encoding: str | None = None) -> str:
    """Unless the `encoding` is named, Zawgyi is converted to Unicode."""
    text = "".join(decoded(read_blocks(path), label(path), encoding))
    return text if encoding or text.isascii() else "\n".join(in_unicode(text.split("\n"), label(path)))


def read_line_blocks(path: PathLike, encoding: str | None = None, live: bool = False) -> Iterator[list[str]]:
    """Yield the lines as they are, in blocks."""
    return split_lines(decoded(read_blocks(path, live), label(path), encoding))


def read_text_blocks(path: PathLike, encoding: str | None = None, live: bool = False) -> Iterator[list[str]]:
    """Like `read_line_blocks`; but unless the `encoding` is named, Zawgyi is converted to Unicode."""
    blocks = read_line_blocks(path, encoding, live)
    converted = False
    if not live:  # A last line without its break is judged with the rest.
        blocks = itertools.chain([list(itertools.chain.from_iterable(itertools.islice(blocks, 2)))], blocks)
    for lines in blocks:
        texts = lines if encoding else in_unicode(lines, label(path), converted)
        converted |= texts is not lines
        yield texts


def read_lines(path: PathLike, encoding: str | None = None) -> list[str]:
    return list(itertools.chain.from_iterable(read_text_blocks(path, encoding)))


def _may_be_read_in_ranges(path: PathLike, encoding: str | None) -> bool:
    is_large = _file_size(path) > _BLOCK
    return is_large and Path(path).suffix.lower() not in COMPRESSIONS and (encoding or "utf-8").lower() in _UTF8


def read_paged_lines(path: PathLike, encoding: str | None = None, *, packed: bool = False) -> Sequence[str]:
    """A large file stays in bytes, with no string for each line, if it is `packed` or would be put away in pages."""
    if _may_be_read_in_ranges(path, encoding):
        is_for_pages = packed or resources().executor or not resources().has_room(_file_size(path))
        if is_for_pages and (lines := read_in_ranges(Path(path), _BLOCK, encoding_is_named=bool(encoding))):
            return lines
    return paged(itertools.chain.from_iterable(read_text_blocks(path, encoding)))
