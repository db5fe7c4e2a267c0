"""A multilingual encoder: vectors for sentences, and for words in their context."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from hashlib import blake2b
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bitextkit.core.arrays import Array, Floats, Ints, Ragged, offsets_of
from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike
from bitextkit.core.progress import track
from bitextkit.core.threads import parallel_map
from bitextkit.text.vocabulary import number_rows
from bitextkit.text.whitespace import check_encodable
from bitextkit.vectors.backends.choice import choose_backend, choose_device, choose_precision, open_backend
from bitextkit.vectors.cache import open_caches
from bitextkit.vectors.checkpoint import Checkpoint
from bitextkit.vectors.hub import model_folder
from bitextkit.vectors.sentence_head import SentenceHead, read_sentence_head
from bitextkit.vectors.windows import WindowedText

_LABSE_VOCABULARY_AND_LAYERS = (501_153, 12)
_LABSE_WORD_LAYER = 6
_SENTENCES_AT_ONCE = 2000
_SENTENCES_AT_ONCE_ON_GPU = 10_000
_MOST_CUT_WORDS = 100_000
_BY_WORD = "word"

Layer = int | str | None
"""A layer's number, where 0 is the embeddings; "all" for all side by side; or None for the model's best."""


class SubwordVectors(NamedTuple):
    """Of one sentence."""

    vectors: Floats
    words: Ints
    """The position of each subword's word. An invisible word has no subwords."""


class TextVectors(NamedTuple):
    """Of many sentences: a row for each subword, or for each word. An invisible word has none."""

    vectors: Floats
    words: Ints
    """The position of each row's word in the whole text."""
    offsets: Ints
    """Where each sentence's rows start, and then where the last one's end."""

    def by_sentence(self, ids: Ragged) -> list[SubwordVectors]:
        return [
            SubwordVectors(self.vectors[start:stop], self.words[start:stop] - first_word)
            for (start, stop), first_word in zip(pairwise(self.offsets), ids.offsets[:-1], strict=True)
        ]


class _Output(NamedTuple):
    """What is asked of the network. Its repr is a part of the cache's keys."""

    layers: tuple[int, ...]
    pooling: str | None
    """A sentence's pooling, `_BY_WORD`, or None for a vector for each subword."""


def _ragged(rows: Sequence[Sequence[int]]) -> Ragged:
    return Ragged(np.fromiter(chain.from_iterable(rows), np.int32), offsets_of(list(map(len, rows))))


def _row_bytes(values: Array, offsets: Ints) -> list[bytes]:
    return [values[start:stop].tobytes() for start, stop in pairwise(offsets.tolist())]


class Encoder:
    """A model such as BERT, on ONNX Runtime or on torch. Long text is encoded in windows.

    `model` is "labse", "mbert", "xlmr", a hub id or a folder. `device` is "cuda", "mps" or "cpu"; by default, the
    first of them that can be used. By default `precision` is "float16" on a GPU, "int8" for those three models on
    the CPU, and otherwise "float32". `backend` is "onnx" or "torch"; by default, "onnx" wherever it can serve.
    Vectors are remembered in memory, or for later runs too in the folder `cache`, if that or BITEXTKIT_CACHE_DIR
    names one. They reveal much of their text.
    """

    def __init__(
        self,
        model: PathLike,
        *,
        device: str | None = None,
        precision: str | None = None,
        backend: str | None = None,
        cache: PathLike | None = None,
    ) -> None:
        self.name = os.fspath(model)
        self.device = choose_device(device, precision, backend)
        self._cache_folder = Path(cache).absolute() if cache else None
        self._sentence_cache, self._subword_cache = open_caches(self._cache_folder)
        self._checkpoint = Checkpoint(model_folder(self.name))
        self.backend = choose_backend(self._checkpoint, self.device, precision, backend)
        self.precision = precision or choose_precision(self._checkpoint, self.device, self.backend)
        self._network = open_backend(self._checkpoint, self.device, self.precision, self.backend)
        self._cut_words: dict[str, list[int]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker loads the model itself, once."""
        model = str(Path(self.name).resolve()) if Path(self.name).is_dir() else self.name
        return _loaded, (model, self.device, self.precision, self.backend, self._cache_folder)

    def __repr__(self) -> str:
        return f"Encoder({self.name!r}, device={self.device!r}, precision={self.precision!r})"

    @property
    def fingerprint(self) -> tuple[str, str]:
        """Differs wherever the vectors do."""
        arithmetic = self.precision if self.backend == "onnx" else f"{self.precision} with torch on {self.device}"
        return self._checkpoint.fingerprint, arithmetic

    @property
    def _word_layer(self) -> int:
        if (self._checkpoint.vocabulary, self._checkpoint.layers) == _LABSE_VOCABULARY_AND_LAYERS:
            return _LABSE_WORD_LAYER
        return round(self._checkpoint.layers * 2 / 3)

    @cached_property
    def _tokenizer(self) -> Any:
        return self._checkpoint.tokenizer()

    @cached_property
    def _head(self) -> SentenceHead | None:
        """Read on first use, since words can be aligned with a model whose head is refused."""
        return read_sentence_head(self._checkpoint)

    def _subword_ids(self, texts: Sequence[str]) -> list[list[int]]:
        check_encodable(texts)
        return [encoding.ids for encoding in self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)]

    def _subwords_of_words(self, words: Sequence[str]) -> Ragged:
        """The runs of a corpus have much the same words, and cutting them takes longer than finding cached vectors."""
        if len(self._cut_words) > _MOST_CUT_WORDS:
            self._cut_words = {}
        cut_words = self._cut_words  # Another thread may start anew.
        new_words = [word for word in words if word not in cut_words]
        # Some tokenisers mark the blank before a word.
        cut_words.update(zip(new_words, self._subword_ids([f" {word}" for word in new_words]), strict=True))
        return _ragged([cut_words[word] for word in words])

    def _windowed(self, subwords: Ragged) -> WindowedText:
        return WindowedText(subwords, self._checkpoint.window, self._checkpoint.marks(self._tokenizer))

    def layers(self, layer: Layer) -> tuple[int, ...]:
        """Return the numbers of the layers that `layer` stands for."""
        count = self._checkpoint.layers
        if layer is None:
            return (self._word_layer,)
        if layer == "all":
            return tuple(range(1, count + 1))
        if layer not in range(count + 1):
            raise BitextkitError(f'{self.name} has no layer {layer}. Choose from 0 to {count}, or "all".')
        return (int(layer),)

    def encode(self, sentences: Sequence[str]) -> Floats:
        """Return a unit vector for each sentence. A plain model gives the mean of its layer for words."""
        if isinstance(sentences, str):
            raise BitextkitError("Give a list of sentences, not one string.")
        head = self._head or SentenceHead("mean")
        layer = self._checkpoint.layers if self._head else self._word_layer
        on_gpu = self.device != "cpu"
        by_length = np.argsort(list(map(len, sentences)), kind="stable")
        at_once = _SENTENCES_AT_ONCE_ON_GPU if on_gpu else _SENTENCES_AT_ONCE
        parts = np.array_split(by_length, len(sentences) // at_once + 1)

        def encode_part(part: Ints) -> Floats:
            texts = [head.prompt + sentences[position] for position in part.tolist()]
            pooled = self._sentence_vectors(_ragged(self._subword_ids(texts)), layer, head.pooling)
            with self._checkpoint.reading():
                return head.project(pooled.astype(np.float32))

        # While a GPU works on one part, other threads tokenise the next ones and project the last.
        encoded = parallel_map(encode_part, parts) if on_gpu else map(encode_part, parts)
        vectors = np.empty((len(sentences), encode_part(by_length[:0]).shape[1]), np.float32)
        for part, part_vectors in zip(track(parts, "Encoding sentences"), encoded, strict=True):
            vectors[part] = part_vectors
        return vectors

    def _sentence_vectors(self, subwords: Ragged, layer: int, pooling: str) -> Floats:
        def compute(sentences: Ints) -> Floats:
            text = self._windowed(subwords.take(sentences))
            return text.joined(self._network.pooled_states(text.inputs, layer, pooling), pooling)

        spellings = _row_bytes(subwords.values, subwords.offsets)
        return self._cached(spellings, _Output((layer,), pooling), np.ones(len(subwords), np.int64), compute)

    def encode_words(self, sentences: Sequence[Sequence[str]], layer: Layer = None) -> list[SubwordVectors]:
        """Return the vectors of each sentence's subwords, given its words."""
        words, ids = number_rows(sentences)
        return self.encode_text(words, ids, layer).by_sentence(ids)

    def encode_text(
        self, words: Sequence[str], ids: Ragged, layer: Layer = None, *, pooled: bool = False
    ) -> TextVectors:
        """Like `encode_words`, in flat arrays. Each sentence is a row of `ids`, which are positions in `words`.

        With `pooled`, a word has one vector, the mean of its subwords'.
        """
        present, word_numbers = np.unique(ids.values, return_inverse=True)
        subwords_of_word = self._subwords_of_words([words[word] for word in present.tolist()])
        text = Ragged(word_numbers, ids.offsets)
        subwords = text.expanded(subwords_of_word)
        all_sizes = text.mapped(subwords_of_word.lengths)
        word_sizes = all_sizes.where(all_sizes.values > 0)
        output = _Output(self.layers(layer), _BY_WORD if pooled else None)

        def compute(sentences: Ints) -> Floats:
            windowed = self._windowed(subwords.take(sentences))
            sizes = word_sizes.take(sentences).values if pooled else None
            return self._network.states(windowed.inputs, output.layers, windowed.subword_positions(), sizes)

        spellings = _row_bytes(subwords.values, subwords.offsets)
        if pooled:  # The same subwords can make other words. No id is negative, so negative sizes stand apart.
            spellings = list(map(bytes.__add__, spellings, _row_bytes(-word_sizes.values, word_sizes.offsets)))
        rows = word_sizes if pooled else subwords
        positions = np.flatnonzero(all_sizes.values)
        vectors = self._cached(spellings, output, rows.lengths, compute)
        return TextVectors(vectors, positions if pooled else positions.repeat(word_sizes.values), rows.offsets)

    def _cached(
        self, spellings: list[bytes], output: _Output, row_counts: Ints, compute: Callable[[Ints], Floats]
    ) -> Floats:
        """Return the sentences' rows, joined. They are in half precision, so that they are the same from the cache.

        `compute` gives the rows of the sentences at some positions.
        """
        cache = self._subword_cache if output.pooling in (None, _BY_WORD) else self._sentence_cache
        salt = blake2b(repr((*self.fingerprint, output)).encode()).digest()
        keys = [blake2b(spelling, digest_size=16, key=salt).digest() for spelling in spellings]
        known = cache.get(keys)
        missing = {key: sentence for sentence, key in enumerate(keys) if key not in known}
        if missing:
            sentences = np.array(list(missing.values()))
            computed = compute(sentences).astype(np.float16, copy=False)
            entries = dict(zip(missing, _row_bytes(computed, offsets_of(row_counts[sentences])), strict=True))
            cache.put(entries)
            if len(missing) == len(keys):
                return computed
            known |= entries
        joined = bytearray().join(map(known.__getitem__, keys))
        return np.frombuffer(joined, np.float16).reshape(-1, self._checkpoint.width * len(output.layers))


@lru_cache(1)
def _loaded(model: str, device: str, precision: str, backend: str, cache: Path | None) -> Encoder:
    return Encoder(model, device=device, precision=precision, backend=backend, cache=cache)
