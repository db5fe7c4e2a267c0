"""The one place that opens the user's files, and turns them into text."""

import codecs
import io
import itertools
import os
import select
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, BinaryIO

import chardet
from xopen import xopen

from bitextkit.core.errors import BitextkitError, warn
from bitextkit.core.paths import PathLike
from bitextkit.sharding.paged import paged
from bitextkit.text.zawgyi import in_unicode

STANDARD_STREAM = "-"
_BLOCK, _STREAM_BLOCK, _PAUSE_SECONDS = 1 << 23, 1 << 22, 0.02
_MOST_RATIO, _ALWAYS_UNPACKED = 200, 1 << 27
COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
# Without this list the detector names code pages that nobody saves text in today.
_ENCODINGS = """ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256
    cp1257 cp1258 cp874 iso8859-2 koi8-r mac-roman gb18030 big5hkscs cp932 euc_jis_2004 cp949""".split()


def label(path: PathLike) -> str:
    """Return what we call `path` in writing. File names need not be valid Unicode, but our output must be."""
    return "standard input" if os.fspath(path) == STANDARD_STREAM else os.fsencode(path).decode(errors="replace")


def _without_compression(path: PathLike) -> Path:
    plain = Path(path)
    return plain.with_suffix("") if plain.suffix.lower() in COMPRESSIONS else plain


def extension(path: PathLike) -> str:
    """Return "tsv" for corpus.TSV.gz."""
    return _without_compression(path).suffix.lower().removeprefix(".")


def stem(path: PathLike) -> str:
    """Return "news/corpus" for news/corpus.TSV.gz."""
    return _without_compression(path).with_suffix("").as_posix()


class _Source(io.RawIOBase):
    """A file or a pipe without its name, so that it is judged by its content alone. It counts what is read."""

    def __init__(self, raw: Any) -> None:
        self._raw, self.count = raw, 0

    def readable(self) -> bool:
        return True

    def readinto(self, room: Any) -> int:
        self.count += (size := self._raw.readinto1(room))
        return int(size)

    def has_more(self) -> bool:
        with suppress(OSError, ValueError):
            return bool(select.select([self._raw], [], [], _PAUSE_SECONDS)[0])
        return True


@contextmanager
def _opened(path: PathLike) -> Iterator[tuple[Any, _Source]]:
    """Give the unpacked stream, and the packed one under it."""
    if Path(path).is_dir():
        raise BitextkitError(f"{path} is a folder. Give a file.")
    try:
        opened = nullcontext(sys.stdin.buffer) if os.fspath(path) == STANDARD_STREAM else Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise BitextkitError(f"Cannot read {label(path)}: {error.strerror}. Check the path.") from None
    try:
        with opened as raw, xopen(io.BufferedReader(source := _Source(raw)), "rb", threads=0) as stream:
            yield stream, source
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


def _at_hand(stream: Any, source: _Source) -> bytes:
    """Return what comes before the writer pauses."""
    block = bytearray(stream.read1(_STREAM_BLOCK))
    while 0 < len(block) < _STREAM_BLOCK and source.has_more() and (more := stream.read1(_STREAM_BLOCK)):
        block += more
    return bytes(block)


def read_blocks(path: PathLike, live: bool = False) -> Iterator[bytes]:
    """A `live` reader does not wait for its block to fill."""
    with _opened(path) as (stream, source):
        size = 0
        while block := _at_hand(stream, source) if live else stream.read(_BLOCK):
            if (size := size + len(block)) > _ALWAYS_UNPACKED and size > _MOST_RATIO * source.count:
                raise BitextkitError(
                    f"{label(path)} unpacks to over {_MOST_RATIO} times its size, which no real text does. If it is "
                    "right, unpack it first."
                )
            yield block


def read_bytes(path: PathLike) -> bytes:
    return b"".join(read_blocks(path))


def decoded(blocks: Iterable[bytes], name: str, encoding: str | None) -> Iterator[str]:
    data, lines = next(blocks := iter(blocks), b""), 0
    named = encoding or chardet.detect(data, include_encodings=_ENCODINGS, no_match_encoding=None)["encoding"]
    used = "utf-8" if named is None or named == "ascii" else named  # The detector reads only the start.
    try:
        b"\0".decode(used, "ignore")
    except LookupError:
        raise BitextkitError(f'"{used}" is not a known encoding. Try utf-8, utf-16 or cp1252.') from None
    decoder = codecs.getincrementaldecoder(used)()
    for number in itertools.count():
        try:
            text = decoder.decode(data, final=not data)
        except UnicodeError as error:
            line = lines + data[: getattr(error, "start", 0)].decode(used, "replace").count("\n") + 1
            raise BitextkitError(
                f"{name}, line {line}: this is not {used} text. Save it as plain text in UTF-8, "
                "or name its encoding with --encoding."
            ) from None
        if "\0\0" in text:
            raise BitextkitError(f"{name} is not a text file. Save it as plain text in UTF-8.")
        if not number:
            if not encoding and not codecs.lookup(used).name.startswith("utf"):
                warn(f"{name} is not UTF-8, and was read as {used}. If that is wrong, use --encoding.")
            text = text.removeprefix("\ufeff")
        yield text
        if not data:
            return
        data, lines = next(blocks, b""), lines + text.count("\n")


def read_text(path: PathLike, encoding: str | None = None) -> str:
    """Unless the `encoding` is named, Zawgyi is converted to Unicode."""
    text = "".join(decoded(read_blocks(path), label(path), encoding))
    return text if encoding or text.isascii() else "\n".join(in_unicode(text.split("\n"), label(path)))


def read_line_blocks(path: PathLike, encoding: str | None = None, live: bool = False) -> Iterator[list[str]]:
    """Yield the lines as they are, in blocks. They end at LF and nowhere else (or at CR, in a file without any LF)."""
    rest, any_feed = "", False
    for text in decoded(read_blocks(path, live), label(path), encoding):
        *lines, rest = (text := rest + text).split("\n")
        if lines:
            any_feed = True
            yield [line.rstrip("\r") for line in lines] if "\r" in text else lines
    if rest:
        yield [rest.rstrip("\r")] if any_feed else rest.removesuffix("\r").split("\r")


def read_text_blocks(path: PathLike, encoding: str | None = None, live: bool = False) -> Iterator[list[str]]:
    """Like `read_line_blocks`; but unless the `encoding` is named, Zawgyi is converted to Unicode."""
    blocks, converted = read_line_blocks(path, encoding, live), False
    if not live:  # A last line without its break is judged with the rest.
        blocks = itertools.chain([list(itertools.chain.from_iterable(itertools.islice(blocks, 2)))], blocks)
    for lines in blocks:
        texts = lines if encoding else in_unicode(lines, label(path), converted)
        converted |= texts is not lines
        yield texts


def read_lines(path: PathLike, encoding: str | None = None) -> list[str]:
    return list(itertools.chain.from_iterable(read_text_blocks(path, encoding)))


def read_paged_lines(path: PathLike, encoding: str | None = None) -> Sequence[str]:
    return paged(itertools.chain.from_iterable(read_text_blocks(path, encoding)))
