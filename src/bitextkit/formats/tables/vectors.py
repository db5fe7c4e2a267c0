"""Vectors in files: a row for each sentence (.npy or raw float32), or for each word (word2vec's text format)."""

from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from contextlib import suppress
from io import BytesIO
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.core.errors import BitextkitError, counted
from bitextkit.core.paths import PathLike
from bitextkit.formats.io.reading import label, open_input, read_bytes

_NPY = b"\x93NUMPY"
_LARGEST = 1e6  # Other bytes, read as float32, soon give a number above this.
_LINES_AT_ONCE = 2000
_LAYOUT_BYTES = b"\0\xef\xbb\xbf\xfe\xff[],; \t\r\n"  # What stands around numbers in UTF-8 or UTF-16 text.
_NUMBER_BYTES = b"0123456789.+-eE"


class _WordLine(NamedTuple):
    """A line of a .vec file."""

    line_number: int
    word: bytes
    numbers: bytes


def _npy_matrix(data: bytes, name: str) -> Floats:
    try:
        matrix = np.load(BytesIO(data), allow_pickle=False)
    except (ValueError, EOFError) as error:
        raise BitextkitError(f"{name} is damaged or holds no plain array ({error}). Save it again.") from None
    if matrix.ndim != 2 or matrix.dtype.kind not in "fiu" or not matrix.shape[1]:
        raise BitextkitError(f"{name} holds {matrix.dtype} of shape {matrix.shape}. It needs rows of numbers.")
    return matrix


def _raw_matrix(data: bytes, name: str, rows: int) -> Floats:
    without_layout = data.translate(None, _LAYOUT_BYTES)
    if without_layout and not without_layout.translate(None, _NUMBER_BYTES):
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
    data = read_bytes(path)
    matrix = _npy_matrix(data, label(path)) if data.startswith(_NPY) else _raw_matrix(data, label(path), rows)
    del data
    if len(matrix) != rows:
        raise BitextkitError(
            f"{label(path)} has {counted(len(matrix), 'vector')} but there are {counted(rows, 'sentence')}. "
            'Give one for each, as "bitextkit split" or --presplit cuts them.'
        )
    matrix = matrix.astype(np.float32, copy=False)
    usable = (np.abs(matrix) < _LARGEST).all(axis=1)
    if not usable.all():
        raise BitextkitError(
            f"{label(path)}, vector {usable.argmin() + 1}: these are no usable numbers. "
            "The file must be .npy or raw float32."
        )
    return matrix


def _is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _entry(line_number: int, line: bytes) -> _WordLine:
    """Cut a line where its numbers start. A word may hold blanks, as some of GloVe's do."""
    word, *rest = line.split(None, 1)
    while rest:
        field, *after = rest[0].split(None, 1)
        if _is_number(field):
            return _WordLine(line_number, word, rest[0])
        word += b" " + field
        rest = after
    return _WordLine(line_number, word, b"nan")  # It has none, which `_parse` reports.


def _parse(entries: list[_WordLine], width: int, name: str) -> Floats:
    with suppress(ValueError):
        matrix = np.loadtxt([entry.numbers for entry in entries], np.float32, comments=None, ndmin=2)
        if matrix.shape[1] == width and np.isfinite(matrix).all():
            return matrix
    if len(entries) > 1:
        for entry in entries:  # Find the line to blame.
            _parse([entry], width, name)
    raise BitextkitError(
        f"{name}, line {entries[0].line_number}: this is not a word and {counted(width, 'number')}. "
        "Give a .vec file in UTF-8, or fastText's .bin."
    )


def _decoded(words: list[bytes], name: str) -> list[str]:
    """word2vec cuts long words in the middle of a letter, so a few broken ones do not speak against UTF-8."""
    decoded = [word.decode(errors="replace") for word in words]
    beyond_ascii = [word for word in decoded if not word.isascii()]
    broken = [word for word in beyond_ascii if "\N{REPLACEMENT CHARACTER}" in word]
    if 2 * len(broken) > len(beyond_ascii) and len(broken) > 1:
        raise BitextkitError(f'{name} is not in UTF-8: it has words such as "{broken[0]}". Save it as UTF-8.')
    return decoded


def read_vec(path: PathLike, limit: int | None) -> tuple[list[str], Floats]:
    """Return the first `limit` words and their vectors. The line that gives the sizes may be missing."""
    name = label(path)
    words: list[bytes] = []
    matrices = []
    with open_input(path) as stream:
        first_line = stream.readline().removeprefix(BOM_UTF8)
        fields = first_line.split()
        if len(fields) == 2 and all(map(bytes.isdigit, fields)):
            promised, width = map(int, fields)
            lines = enumerate(stream, 2)
        else:
            promised = 0
            width = len(_entry(1, first_line).numbers.split()) if fields else 1
            lines = enumerate(chain([first_line], stream), 1)
        entries = islice((_entry(number, line) for number, line in lines if line.strip()), limit)
        while part := list(islice(entries, _LINES_AT_ONCE)):
            matrices.append(_parse(part, width, name))
            words += [entry.word for entry in part]
    expected = min(promised, limit or promised)
    if not words or len(words) < expected:
        raise BitextkitError(f"{name} is cut short: it ends after {counted(len(words), 'word')}. Copy it again.")
    return _decoded(words, name), np.concatenate(matrices)


def vec_lines(words: Sequence[str], vectors: Floats) -> Iterator[str]:
    yield f"{len(words)} {vectors.shape[1]}"
    layout = " %.5g" * vectors.shape[1]
    yield from (word + layout % tuple(row.tolist()) for word, row in zip(words, vectors, strict=True))
