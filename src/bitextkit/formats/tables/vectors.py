"""Vectors in files: a row for each sentence (.npy or raw float32), or for each word (word2vec's text format)."""

from collections.abc import Iterator, Sequence
from io import BytesIO
from itertools import chain, islice

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.core.errors import BitextkitError, counted
from bitextkit.core.paths import PathLike
from bitextkit.formats.io.reading import label, open_input, read_bytes

_NPY = b"\x93NUMPY"
_LARGEST = 1e6  # Other bytes, read as float32, soon give a number above this.
_LINES_AT_ONCE = 2000


def _matrix(data: bytes, name: str, rows: int) -> Floats:
    if data.startswith(_NPY):
        try:
            matrix = np.load(BytesIO(data), allow_pickle=False)
        except (ValueError, EOFError) as error:
            raise BitextkitError(f"{name} is damaged or holds no plain array ({error}). Save it again.") from None
        if matrix.ndim != 2 or matrix.dtype.kind not in "fiu" or not matrix.shape[1]:
            raise BitextkitError(f"{name} holds {matrix.dtype} of shape {matrix.shape}. It needs rows of numbers.")
        return matrix
    numbers = data.translate(None, b"\0\xef\xbb\xbf\xfe\xff[],; \t\r\n")  # As text, in UTF-8 or UTF-16.
    if numbers and not numbers.translate(None, b"0123456789.+-eE"):
        raise BitextkitError(f"{name} holds numbers as text. Save them as .npy, with numpy.save, or as raw float32.")
    if not data or len(data) % (4 * rows):
        raise BitextkitError(
            f"{name} is no .npy file, and its {counted(len(data), 'byte')} do not make {counted(rows, 'row')} of "
            "float32. Give a vector for each sentence."
        )
    return np.frombuffer(data, "<f4").reshape(rows, -1)


def read_vectors(path: PathLike, rows: int) -> Floats:
    """Read a vector for each of `rows` sentences, from .npy or from raw float32, whose width follows from its size."""
    if not rows:
        return np.empty((0, 0), np.float32)
    matrix = _matrix(read_bytes(path), label(path), rows)
    if len(matrix) != rows:
        raise BitextkitError(
            f"{label(path)} has {counted(len(matrix), 'vector')} but there are {counted(rows, 'sentence')}. "
            'Give one for each, as "bitextkit split" or --presplit cuts them.'
        )
    matrix = matrix.astype(np.float32, copy=False)
    if len(bad := np.flatnonzero(~(np.abs(matrix) < _LARGEST).all(axis=1))):
        raise BitextkitError(
            f"{label(path)}, vector {bad[0] + 1}: these are no usable numbers. The file must be .npy or raw float32."
        )
    return matrix


def _parse(lines: list[tuple[int, list[bytes]]], width: int, name: str) -> Floats:
    """Each line has its number, and is cut after its word."""
    try:
        matrix = np.loadtxt([fields[1] for _, fields in lines], np.float32, comments=None, ndmin=2)
        if matrix.shape[1] == width and np.isfinite(matrix).all():
            return matrix
    except (ValueError, IndexError):
        pass
    for line in lines if len(lines) > 1 else ():
        _parse([line], width, name)
    raise BitextkitError(
        f"{name}, line {lines[0][0]}: this is not a word and {counted(width, 'number')}. Give a .vec file in UTF-8, "
        "or fastText's .bin."
    )


def read_vec(path: PathLike, limit: int | None) -> tuple[list[str], Floats]:
    """Return the first `limit` words and their vectors. The line that gives the sizes may be missing."""
    name, words, parts = label(path), list[str](), []
    with open_input(path) as stream:
        first = stream.readline().removeprefix(b"\xef\xbb\xbf")
        fields = first.split()
        sized = len(fields) == 2 and all(map(bytes.isdigit, fields))
        promised, width = map(int, fields) if sized else (0, max(len(fields) - 1, 1))
        lines = enumerate(chain([b"" if sized else first], stream), 1)
        wanted = islice(((number, line.split(None, 1)) for number, line in lines if line.strip()), limit)
        while part := list(islice(wanted, _LINES_AT_ONCE)):
            parts.append(_parse(part, width, name))
            words += [fields[0].decode(errors="replace") for _, fields in part]
    if len(words) < max(min(promised, limit or promised), 1):
        raise BitextkitError(f"{name} is cut short: it ends after {counted(len(words), 'word')}. Copy it again.")
    return words, np.concatenate(parts)


def vec_lines(words: Sequence[str], vectors: Floats) -> Iterator[str]:
    yield f"{len(words)} {vectors.shape[1]}"
    layout = " %.5g" * vectors.shape[1]
    yield from (word + layout % tuple(row.tolist()) for word, row in zip(words, vectors, strict=True))
