"""Using any encoder: our own, or an object with an `encode` method, such as a SentenceTransformer."""

import os
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike
from bitextkit.text.vocabulary import number_rows
from bitextkit.vectors.encoder import Encoder, Layer, Pieces


class Encodes(Protocol):
    def encode(self, texts: list[str], /) -> Any:
        """Return a vector for each text."""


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


def encode_words(encoder: Encodes, sentences: Sequence[Sequence[str]], layer: Layer = None) -> list[Pieces]:
    """An encoder that is not ours sees each word alone. A word that it gives only zeros has no pieces."""
    if isinstance(encoder, Encoder):
        return encoder.encode_words(sentences, layer)
    if layer is not None:
        raise BitextkitError("These vectors have no layers. Leave out the layer, or use an encoder such as mbert.")
    words, rows = number_rows(sentences)
    vectors = encode_texts(encoder, words)
    known = np.count_nonzero(vectors, axis=1)
    places = [np.flatnonzero(known[rows[n]]) for n in range(len(rows))]
    return [Pieces(vectors[rows[n][own]], own) for n, own in enumerate(places)]
