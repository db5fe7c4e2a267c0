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
from bitextkit.core.errors import BitextkitError
from bitextkit.core.extras import neural
from bitextkit.core.paths import PathLike
from bitextkit.formats.io.reading import label, open_input
from bitextkit.formats.io.writing import write_lines
from bitextkit.formats.tables.vectors import read_vec, vec_lines
from bitextkit.text.vocabulary import positions

MOST_WORDS = 200_000
_FASTTEXT = (793712314).to_bytes(4, "little")
_HEADER = struct.Struct("<8xi28xi24xi")
_LINE_END = "</s>"
_TOKENS_TO_SEE, _FEWEST_EPOCHS, _MOST_EPOCHS = 2_000_000, 5, 30


@dataclass(frozen=True, repr=False)
class WordVectors:
    words: Sequence[str]
    """The commonest first."""
    encode: Callable[[Sequence[str]], Floats]
    """Gives a row for each word. An unknown word gets its subwords' vector if there are any, else zeros."""

    @classmethod
    def of(cls, words: Sequence[str], vectors: Floats) -> WordVectors:
        """A word that is not listed is looked for in lower case."""
        rows, table = positions(words), np.concatenate([vectors, np.zeros_like(vectors[:1])], dtype=np.float32)
        return cls(words, lambda wanted: table[[rows.get(word, rows.get(word.lower(), -1)) for word in wanted]])

    def __repr__(self) -> str:
        return f"WordVectors({len(self.words):,} words, {self.encode([]).shape[1]} dimensions)"

    def write(self, path: PathLike) -> None:
        """Write the listed words as a .vec file."""
        write_lines(path, vec_lines(self.words, self.encode(self.words)))


def _of_fasttext(model: Any, limit: int | None) -> WordVectors:
    def encode(words: Sequence[str]) -> Floats:
        return np.array(list(map(model.get_word_vector, words)), np.float32).reshape(-1, model.get_dimension())

    return WordVectors(
        [word for word in model.get_words(on_unicode_error="replace") if word != _LINE_END][:limit], encode
    )


def read_word_vectors(path: PathLike, *, limit: int | None = MOST_WORDS) -> WordVectors:
    """Read the first `limit` words of a .vec file, or a fastText .bin, which has a vector for any word."""
    with open_input(path) as stream:
        header = stream.read(_HEADER.size)
    if not header.startswith(_FASTTEXT):
        return WordVectors.of(*read_vec(path, limit))
    # fastText reads past the end of a file that was cut, without a word or without end.
    width, buckets, words = _HEADER.unpack(header.ljust(_HEADER.size, b"\1"))
    if Path(path).is_file() and Path(path).stat().st_size > 4 * width * (2 * words + buckets) + 10 * words:
        with suppress(ValueError, RuntimeError):
            return _of_fasttext(neural("fasttext").load_model(os.fspath(path)), limit)
    raise BitextkitError(
        f"{label(path)} is no whole fastText model of word vectors. Unpack it if it is compressed, or copy it again."
    )


def train_word_vectors(sentences: Iterable[Sequence[str]], *, dimensions: int = 100) -> WordVectors:
    """Train subword vectors on lists of words. It runs on one thread, which makes it repeatable."""
    library, tokens = neural("fasttext"), 0
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "text").open("w", encoding="utf-8") as text:
            for words in sentences:
                if isinstance(words, str):
                    raise BitextkitError("Give each sentence as a list of words, not as one string.")
                text.write(" ".join(words) + "\n")
                tokens += len(words)
        if not tokens:
            raise BitextkitError("There are no words to train vectors on. Check the input.")
        model = library.train_unsupervised(
            text.name, dim=dimensions, thread=1, verbose=0, minCount=1 + (tokens > 10**4) + 3 * (tokens > 10**6),
            epoch=int(np.clip(_TOKENS_TO_SEE // tokens, _FEWEST_EPOCHS, _MOST_EPOCHS)),
            bucket=min(1000 + tokens, 10**6),
        )  # fmt: skip
    return _of_fasttext(model, MOST_WORDS)
