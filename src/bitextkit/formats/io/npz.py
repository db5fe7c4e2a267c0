"""A versioned file of named arrays: NumPy's .npz, with a JSON header. Loading it runs no code."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import BytesIO
from typing import Any
from zipfile import BadZipFile

import numpy as np
import orjson

from bitextkit.core.arrays import Array
from bitextkit.core.errors import BitextkitError, check_version
from bitextkit.core.paths import PathLike
from bitextkit.formats.io.reading import label, read_bytes
from bitextkit.formats.io.writing import open_output


def pack_strings(strings: Sequence[str]) -> Array:
    return np.frombuffer(orjson.dumps(strings), np.uint8)


def unpack_strings(packed: Array) -> list[str]:
    return list(orjson.loads(packed.tobytes()))


def write_archive(
    path: PathLike, kind: str, version: int, header: Mapping[str, Any], arrays: Mapping[str, Array]
) -> None:
    packed = np.frombuffer(orjson.dumps({"format": f"bitextkit {kind}", "version": version, **header}), np.uint8)
    archive = BytesIO()  # A zip file is written with seeks, which a pipe does not allow.
    np.savez(archive, allow_pickle=False, header=packed, **arrays)
    with open_output(path) as stream:
        stream.write(archive.getbuffer())


@contextmanager
def read_archive(path: PathLike, kind: str, version: int) -> Iterator[tuple[dict[str, Any], dict[str, Array]]]:
    """Give the header and the arrays. Whatever the block finds amiss in them is reported as damage."""
    data = read_bytes(path)
    foreign = BitextkitError(f"{label(path)} is not a bitextkit {kind}. Check the path.")
    if not data.startswith(b"PK"):
        raise foreign
    try:
        with np.load(BytesIO(data), allow_pickle=False) as archive:
            header = orjson.loads(archive["header"].tobytes()) if "header" in archive else {}
            if header.get("format") != f"bitextkit {kind}":
                raise foreign
            check_version(label(path), header["version"], version)
            arrays = dict(archive)
        yield header, arrays
    except (BadZipFile, EOFError, OSError, ValueError, LookupError, TypeError, AttributeError, RuntimeError) as error:
        raise BitextkitError(
            f"{label(path)} is damaged or cut short ({error}). Copy it again, or make a new {kind}."
        ) from None
