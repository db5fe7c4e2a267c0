"""Using any encoder: bitextkit's, or an object with an `encode` method, such as a SentenceTransformer."""

import os
from collections.abc import Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike
from bitextkit.text.vocabulary import number_rows
from bitextkit.vectors.encoder import Encoder, Layer, SubwordVectors


class Encodes(Protocol):
    def encode(self, texts: list[str], /) -> Any:
        """Return a vector for each text."""


@runtime_checkable
class EncodesInContext(Encodes, Protocol):
    def layers(self, layer: Layer) -> tuple[int, ...]:
        """Return the numbers of the layers that `layer` stands for, or refuse it."""

    def encode_words(self, sentences: Sequence[Sequence[str]], layer: Layer = None) -> list[SubwordVectors]:
        """Return the vectors of each sentence's subwords, given its words."""


EncoderLike = Encodes | PathLike


def as_encoder(encoder: EncoderLike) -> Encodes:
    if isinstance(encoder, str | os.PathLike):
        return Encoder(encoder)
    if not callable(getattr(encoder, "encode", None)):
        raise BitextkitError(
            f'An encoder is a name, a folder or an object with an "encode" method, not a {type(encoder).__name__}.'
        )
    return encoder


def encode_texts(encoder: Encodes, texts: Sequence[str]) -> Floats:
    if not texts:
        return np.empty((0, 1), np.float32)
    vectors = np.asarray(encoder.encode(list(texts)), np.float32)
    if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size or not np.isfinite(vectors).all():
        raise BitextkitError(
            f"The encoder must return a row of finite numbers for each text. For {len(texts):,} texts it gave an "
            f"array of shape {vectors.shape}."
        )
    return vectors


def encode_words(encoder: Encodes, sentences: Sequence[Sequence[str]], layer: Layer = None) -> list[SubwordVectors]:
    """An encoder that has only `encode` sees each word alone. A word that it gives only zeros has no subwords."""
    if isinstance(encoder, EncodesInContext):
        return encoder.encode_words(sentences, layer)
    if layer is not None:
        raise BitextkitError("These vectors have no layers. Leave out the layer, or use an encoder such as mbert.")
    words, word_ids = number_rows(sentences)
    vectors = encode_texts(encoder, words)
    has_vector = np.count_nonzero(vectors, axis=1) > 0

    def known_words(ids: Ints) -> SubwordVectors:
        positions = np.flatnonzero(has_vector[ids])
        return SubwordVectors(vectors[ids[positions]], positions)

    return [known_words(word_ids[row]) for row in range(len(word_ids))]
