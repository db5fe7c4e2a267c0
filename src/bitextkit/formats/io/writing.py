"""The one place that writes the user's files, each whole or not at all."""

import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import groupby, islice
from pathlib import Path
from typing import BinaryIO, cast

from xopen import xopen

from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike
from bitextkit.formats.io.reading import COMPRESSIONS, STANDARD_STREAM
from bitextkit.sharding.scratch import hidden_folder

_LINES_AT_ONCE = 500
_OPEN_FILES = Path("/proc/self/fd")


def check_output(path: PathLike, inputs: Iterable[PathLike | None] = ()) -> None:
    """Fail before the work starts if `path` cannot be written, or is one of the inputs."""
    place = Path(path)
    if os.fspath(path) == STANDARD_STREAM or _is_stream(place):
        return
    if place.is_dir():
        raise BitextkitError(f"{path} is a folder. Give the name of a file to write.")
    if not place.parent.is_dir():
        raise BitextkitError(f"Cannot write {path}: there is no folder {place.parent}. Make it first.")
    if not os.access(place.parent, os.W_OK) or (place.exists() and not os.access(place, os.W_OK)):
        raise BitextkitError(f"Cannot write {path}: permission denied. Choose another place.")
    if place.exists() and any(given and Path(given).exists() and place.samefile(given) for given in inputs):
        raise BitextkitError(f"{path} is also an input. Write to another file.")


def _is_stream(path: Path) -> bool:
    return path.exists() and not path.is_dir() and (not path.is_file() or str(path).startswith(("/dev/std", "/dev/fd")))


def _nameless_file(folder: Path) -> BinaryIO | None:
    """On Linux a draft needs no name until it is whole, so that a kill leaves nothing behind."""
    if hasattr(os, "O_TMPFILE") and _OPEN_FILES.is_dir():
        with suppress(OSError):
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
    return None


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    draft = path.with_name(f".{secrets.token_hex(6)}.part")
    nameless = _nameless_file(path.parent)
    try:
        with nameless or draft.open("xb") as stream:
            reachable = _OPEN_FILES / str(stream.fileno()) if nameless else draft
            if path.exists():
                shutil.copymode(path, reachable)
            yield stream
            if nameless:
                stream.flush()
                os.link(reachable, draft, src_dir_fd=stream.fileno())  # With a descriptor, Python follows the link.
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def open_output(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file that appears whole or not at all, compressed if its name says so. "-" is stdout."""
    if os.fspath(path) == STANDARD_STREAM:
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    place = Path(path)
    try:
        with place.open("ab") if _is_stream(place) else _replacing(place.resolve()) as stream:
            if place.suffix.lower() in COMPRESSIONS:
                with xopen(stream, "wb", threads=0, format=place.suffix.lower()[1:]) as packed:
                    yield packed
            else:
                yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise BitextkitError(f"Cannot write {path}: {error.strerror}. Nothing was changed there.") from None


def check_output_folder(path: PathLike) -> None:
    existing = next(place for place in (Path(path), *Path(path).absolute().parents) if place.exists())
    if not existing.is_dir():
        raise BitextkitError(f"Cannot write into {path}: {existing} is a file. Give a folder.")
    if not os.access(existing, os.W_OK):
        raise BitextkitError(f"Cannot write into {path}: permission denied. Choose another place.")


def _move_files(draft: Path, folder: Path) -> None:
    if not folder.exists():
        draft.rename(folder)
        return
    for file in [file for file in draft.rglob("*") if file.is_file()]:
        final = folder / file.relative_to(draft)
        final.parent.mkdir(parents=True, exist_ok=True)
        if final.is_file():
            shutil.copymode(final, file)
        file.replace(final)


@contextmanager
def open_output_folder(path: PathLike, within: Path | None = None) -> Iterator[Path]:
    """Give a draft folder, whose files move to `path` once they are all written. Other files there stay."""
    folder = Path(path)
    parent = within or (folder if folder.exists() else folder.parent)
    try:
        parent.mkdir(parents=True, exist_ok=True)
        with hidden_folder(parent) as hidden:
            draft = hidden / "draft"
            draft.mkdir()
            yield draft
            _move_files(draft, folder)
    except OSError as error:
        raise BitextkitError(f"Cannot write into {path}: {error.strerror}. Choose another place.") from None


def line_bytes(lines: Iterable[str | memoryview]) -> Iterator[bytes | memoryview]:
    for kind, run in groupby(lines, type):
        if kind is memoryview:
            yield from cast(Iterator[memoryview], run)
        while some := list(islice(cast(Iterator[str], run), _LINES_AT_ONCE)):
            yield "\n".join([*some, ""]).encode()


def _put(stream: BinaryIO, lines: Iterable[str | memoryview]) -> None:
    stream.writelines(line_bytes(lines))
    stream.flush()


def write_files(files: Iterable[tuple[PathLike, Iterable[str | memoryview]]]) -> None:
    """Write files of lines. None appears until all are whole. Bytes are whole lines already."""
    with ExitStack() as drafts:
        for path, lines in files:
            _put(drafts.enter_context(open_output(path)), lines)


def write_parts(path: PathLike, parts: Iterable[Iterable[str | memoryview]]) -> None:
    with open_output(path) as stream:
        for lines in parts:
            _put(stream, lines)


def write_lines(path: PathLike, lines: Iterable[str | memoryview]) -> None:
    write_files([(path, lines)])
