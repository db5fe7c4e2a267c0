"""Using any encoder: bitextkit's, or an object with an `encode` method, such as a SentenceTransformer."""

import os
from collections.abc import Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np

from bitextkit.core.arrays import Floats, Ragged, offsets_of
from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike
from bitextkit.vectors.encoder import Encoder, Layer, TextVectors as TextVectors


class Encodes(Protocol):
    def encode(self, texts: list[str], /) -> Any:
        """Return a vector for each text."""


@runtime_checkable
class EncodesInContext(Encodes, Protocol):
    def layers(self, layer: Layer) -> tuple[int, ...]:
        """Return the numbers of the layers that `layer` stands for, or refuse it."""

    def encode_text(
        self, words: Sequence[str], ids: Ragged, layer: Layer = None, *, pooled: bool = False
    ) -> TextVectors:
        """Return the vectors of the subwords, or `pooled` of the words, given a row of word ids for each sentence."""


EncoderLike = Encodes | PathLike

_WORDS_AT_ONCE = 12_000
_WORDS_AT_ONCE_ON_GPU = 200_000  # Its batches are of one length, so it takes many sentences to fill them.


def as_encoder(encoder: EncoderLike) -> Encodes:
    if isinstance(encoder, str | os.PathLike):
        return Encoder(encoder)
    if not callable(getattr(encoder, "encode", None)):
        raise BitextkitError(
            f'An encoder is a name, a folder or an object with an "encode" method, not a {type(encoder).__name__}.'
        )
    return encoder


def device_of(encoder: EncoderLike | None) -> str:
    """Return where the work on this encoder's vectors belongs."""
    return encoder.device if isinstance(encoder, Encoder) else "cpu"


def words_at_once(encoder: Encodes, layer: Layer = None) -> int:
    """Return how many words, of both sides together, are best encoded at a time."""
    if not isinstance(encoder, Encoder) or encoder.device == "cpu":
        return _WORDS_AT_ONCE
    return _WORDS_AT_ONCE_ON_GPU // len(encoder.layers(layer))  # Each layer's vectors wait on the device.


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


def encode_text_words(
    encoder: Encodes, words: Sequence[str], ids: Ragged, layer: Layer = None, *, pooled: bool = False
) -> TextVectors:
    """An encoder that has only `encode` sees each word alone. A word that it gives only zeros has no subwords."""
    if isinstance(encoder, EncodesInContext):
        return encoder.encode_text(words, ids, layer, pooled=pooled)
    if layer is not None:
        raise BitextkitError("These vectors have no layers. Leave out the layer, or use an encoder such as mbert.")
    present, word_numbers = np.unique(ids.values, return_inverse=True)
    vectors = encode_texts(encoder, [words[word] for word in present.tolist()])
    has_vector = np.count_nonzero(vectors, axis=1)[word_numbers] > 0
    positions = np.flatnonzero(has_vector)
    return TextVectors(vectors[word_numbers[positions]], positions, offsets_of(has_vector)[ids.offsets])
