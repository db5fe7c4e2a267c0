"""Static word vectors: read from .vec or fastText's .bin, or trained by fastText (Bojanowski et al. 2017)."""

from __future__ import annotations

import os
import struct
import tempfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.core.errors import BitextkitError, neural
from bitextkit.core.paths import PathLike
from bitextkit.formats.io.reading import label, open_input
from bitextkit.formats.io.writing import write_lines
from bitextkit.formats.tables.vectors import read_vec, vec_lines
from bitextkit.text.vocabulary import positions

MOST_WORDS = 200_000
_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
_FASTTEXT_HEADER = struct.Struct("<8xi24xi28xii")  # Dimensions, kind of model, words and labels.
_MATRIX_HEADER = struct.Struct("<qq")  # Rows and columns.
_SUPERVISED = 3
_LINE_END = "</s>"
_TOKENS_TO_SEE = 2_000_000
_FEWEST_EPOCHS = 5
_MOST_EPOCHS = 30


@dataclass(frozen=True, repr=False)
class WordVectors:
    """A vector for each word of one language."""

    words: Sequence[str]
    """The commonest first."""
    encode: Callable[[Sequence[str]], Floats]
    """Gives a row for each word. An unknown word gets its subwords' vector if there are any, else zeros."""

    @classmethod
    def of(cls, words: Sequence[str], vectors: Floats) -> WordVectors:
        """A word that is not listed is looked for in lower case."""
        row_of = positions(words)
        table = np.concatenate([vectors, np.zeros_like(vectors[:1])], dtype=np.float32)
        row_of_zeros = len(vectors)

        def encode(wanted: Sequence[str]) -> Floats:
            return table[[row_of.get(word, row_of.get(word.lower(), row_of_zeros)) for word in wanted]]

        return cls(words, encode)

    def __repr__(self) -> str:
        return f"WordVectors({len(self.words):,} words, {self.encode([]).shape[1]} dimensions)"

    def write(self, path: PathLike) -> None:
        """Write the listed words as a .vec file."""
        write_lines(path, vec_lines(self.words, self.encode(self.words)))


def _of_fasttext(model: Any, limit: int | None) -> WordVectors:
    def encode(words: Sequence[str]) -> Floats:
        return np.array(list(map(model.get_word_vector, words)), np.float32).reshape(-1, model.get_dimension())

    words = [word for word in model.get_words(on_unicode_error="replace") if word != _LINE_END]
    return WordVectors(words[:limit], encode)


def _is_whole_model(path: Path) -> bool:
    """fastText reads past the end of a cut file, without a word or without end. A whole one ends in a known matrix."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        header = file.read(_FASTTEXT_HEADER.size)
        if len(header) < _FASTTEXT_HEADER.size or not header.startswith(_FASTTEXT_MAGIC):
            return False
        dimensions, kind, words, labels = _FASTTEXT_HEADER.unpack(header)
        rows = labels if kind == _SUPERVISED else words
        matrix_bytes = _MATRIX_HEADER.size + rows * dimensions * np.dtype(np.float32).itemsize
        if not _MATRIX_HEADER.size < matrix_bytes < path.stat().st_size:
            return False
        file.seek(-matrix_bytes, os.SEEK_END)
        return _MATRIX_HEADER.unpack(file.read(_MATRIX_HEADER.size)) == (rows, dimensions)


def read_word_vectors(path: PathLike, *, limit: int | None = MOST_WORDS) -> WordVectors:
    """Read the first `limit` words of a .vec file, or a fastText .bin, which has a vector for any word."""
    with open_input(path) as stream:
        is_fasttext = stream.read(len(_FASTTEXT_MAGIC)) == _FASTTEXT_MAGIC
    if not is_fasttext:
        return WordVectors.of(*read_vec(path, limit))
    if _is_whole_model(Path(path)):
        with suppress(ValueError, RuntimeError):
            return _of_fasttext(neural("fasttext").load_model(os.fspath(path)), limit)
    raise BitextkitError(
        f"{label(path)} is no whole fastText model of word vectors. Unpack it if it is compressed, or copy it again."
    )


def _least_count(tokens: int) -> int:
    """How often a word must occur to be listed. Only a large text can afford fastText's own 5."""
    if tokens > 10**6:
        return 5
    return 2 if tokens > 10**4 else 1


def train_word_vectors(sentences: Iterable[Sequence[str]], *, dimensions: int = 100) -> WordVectors:
    """Train subword vectors on lists of words. It runs on one thread, which makes it repeatable."""
    fasttext = neural("fasttext")
    tokens = 0
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "text").open("w", encoding="utf-8") as text:
            for words in sentences:
                if isinstance(words, str):
                    raise BitextkitError("Give each sentence as a list of words, not as one string.")
                text.write(" ".join(words) + "\n")
                tokens += len(words)
        if not tokens:
            raise BitextkitError("There are no words to train vectors on. Check the input.")
        model = fasttext.train_unsupervised(
            text.name,
            dim=dimensions,
            minCount=_least_count(tokens),
            epoch=int(np.clip(_TOKENS_TO_SEE // tokens, _FEWEST_EPOCHS, _MOST_EPOCHS)),
            bucket=min(1000 + tokens, 10**6),
            thread=1,
            verbose=0,
        )
    return _of_fasttext(model, MOST_WORDS)
