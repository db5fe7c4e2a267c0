"""Putting the files that a browser sent into a job's folder."""

import shutil
from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO, NamedTuple

from bitextkit.core.errors import BitextkitError, counted
from bitextkit.formats.alignments.review_json import is_review

SIDE_NAMES = ("Source", "Translation")
_LONGEST_NAME = 255  # Bytes. A Myanmar letter takes three.
_KEPT_START = 40  # Letters.
_KEPT_END = 12
_SNIFFED_BYTES = 2_000


class Upload(NamedTuple):
    name: str
    """Its path within the folder that was dropped, with slashes."""
    content: BinaryIO


def _fitting_name(name: str) -> str:
    """The end of a long name is kept, as it holds the format and often the language."""
    if len(name.encode()) <= _LONGEST_NAME:
        return name
    middle = sha256(name[:-_KEPT_END].encode()).hexdigest()[:12]
    return f"{name[:_KEPT_START]}…{middle}…{name[-_KEPT_END:]}"


def _parts(upload: Upload) -> list[str]:
    parts = upload.name.replace("\\", "/").split("/")
    if any(part in ("", ".", "..") or "\0" in part or Path(part).drive for part in parts):
        raise BitextkitError(f'"{upload.name}" cannot be the name of a file. Rename it, and add it again.')
    return parts


def _store(upload: Upload, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as stream:
            shutil.copyfileobj(upload.content, stream)
    except FileExistsError:
        raise BitextkitError(f"Two files on one side are called {upload.name}. Rename one of them.") from None
    except OSError as error:
        raise BitextkitError(f"{upload.name} could not be stored: {error.strerror}.") from None
    with path.open("rb") as stream:
        opening = stream.read(_SNIFFED_BYTES).decode("utf-8-sig", errors="replace")
    if is_review(opening.split("\n")):
        raise BitextkitError(f"{upload.name} is a saved review, not a document. Use “Open a saved review” for it.")


def store_uploads(sides: Sequence[Sequence[Upload]], folder: Path) -> dict[str, str]:
    """Store each side's files in a folder of its own. Return the whole name for each that had to be shortened."""
    long_names: dict[str, str] = {}
    for side_name, uploads in zip(SIDE_NAMES, sides, strict=True):
        if not uploads:
            raise BitextkitError(f"Add a file or a folder under {side_name}.")
        for upload in uploads:
            parts = _parts(upload)
            fitting = list(map(_fitting_name, parts))
            long_names |= {short: whole for short, whole in zip(fitting, parts, strict=True) if short != whole}
            _store(upload, folder.joinpath(side_name, *fitting))
    return long_names


def stored_sides(folder: Path) -> list[Path]:
    """Return the two files if there is one on each side, which are then a pair whatever their names; or the folders."""
    folders = [folder / side_name for side_name in SIDE_NAMES]
    source, target = ([path for path in side.rglob("*") if path.is_file()] for side in folders)
    return [*source, *target] if len(source) == len(target) == 1 else folders


def with_whole_names(text: str, long_names: Mapping[str, str]) -> str:
    for short, whole in long_names.items():
        text = text.replace(short, whole)
    return text


def name_for(uploads: Sequence[Upload]) -> str:
    """Return a job's name, from its source files."""
    first, *others = uploads
    return f"{first.name} and {counted(len(others), 'more file')}" if others else first.name
