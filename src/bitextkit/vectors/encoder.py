"""A multilingual encoder: vectors for sentences, and for words in their context."""

from __future__ import annotations

import math
import os
import threading
from collections.abc import Sequence
from functools import cached_property, lru_cache
from hashlib import blake2b
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged, batches, offsets_of
from bitextkit.core.errors import BitextkitError, check_choice
from bitextkit.core.paths import PathLike
from bitextkit.core.progress import track
from bitextkit.core.threads import parallel_map
from bitextkit.text.vocabulary import number_rows
from bitextkit.text.whitespace import check_encodable
from bitextkit.vectors.cache import open_caches
from bitextkit.vectors.checkpoint import Checkpoint
from bitextkit.vectors.hub import NAMED_MODELS, model_folder
from bitextkit.vectors.onnx_graph import Session, has_gpu
from bitextkit.vectors.sentence_head import SentenceHead, read_sentence_head

PRECISIONS = ("int8", "float32")
_SOUND_IN_INT8 = {model.checksum for model in NAMED_MODELS.values()}  # Their gold scores were measured in it.
_LABSE_VOCABULARY_AND_LAYERS = (501_153, 12)
_LABSE_WORD_LAYER = 6
_SUBWORDS_IN_BATCH = 512
_SUBWORDS_IN_GPU_BATCH = 16_384
_SENTENCES_AT_ONCE = 2000
_MARKS = 2  # Such as [CLS] and [SEP], around each window.

Layer = int | str | None
"""A layer's number, where 0 is the embeddings; "all" for all side by side; or None for the model's best."""


class SubwordVectors(NamedTuple):
    """Of one sentence."""

    vectors: Floats
    words: Ints
    """The position of each subword's word. An invisible word has no subwords."""


class _Output(NamedTuple):
    """What is asked of the network. Its repr is a part of the cache's keys."""

    layers: tuple[int, ...]
    pooling: str | None
    """None for a vector for each subword."""


class TextWindow(NamedTuple):
    """Subwords that are encoded together, from `start` on. It speaks for those from `first` up to `stop`."""

    start: int
    first: int
    stop: int


def windows(length: int, size: int) -> list[TextWindow]:
    """Cover a text with windows that overlap by a quarter or more, and meet in the middle of each overlap."""
    if length <= size:
        return [TextWindow(0, 0, length)]
    longest_step = max(size * 3 // 4, 1)
    steps = math.ceil((length - size) / longest_step)
    starts = [(length - size) * step // steps for step in range(steps + 1)]
    middles = [(previous + size + start) // 2 for previous, start in pairwise(starts)]
    return list(map(TextWindow, starts, [0, *middles], [*middles, length]))


def _pooled(states: Floats, pooling: str | None) -> Floats:
    """For "cls", the session gives that one row alone."""
    if pooling is None:
        return states.astype(np.float16)
    return states.max(axis=0) if pooling == "max" else states.mean(axis=0)


def _joined(parts: list[Floats], cover: list[TextWindow], pooling: str | None) -> Floats:
    """Make a sentence's result of its windows' results."""
    if pooling == "max":
        return np.max(parts, axis=0)
    if pooling:
        return np.average(parts, axis=0, weights=[window.stop - window.first + 1 for window in cover])
    unmarked = (part[1:] for part in parts)
    return np.concatenate(
        [part[first - start : stop - start] for part, (start, first, stop) in zip(unmarked, cover, strict=True)]
    )


class Encoder:
    """A BERT-family model on ONNX Runtime. Long text is encoded in windows.

    `model` is "labse", "mbert", "xlmr", a hub id or a folder. By default `precision` is "int8" for those
    three on a CPU, and otherwise "float32". Vectors are remembered in memory, or for later runs too in the folder
    `cache`, if that or BITEXTKIT_CACHE_DIR names one. They reveal much of their text.
    """

    def __init__(self, model: PathLike, *, precision: str | None = None, cache: PathLike | None = None) -> None:
        self.name = os.fspath(model)
        if precision:
            check_choice(precision, PRECISIONS, "precision")
        self._gpu = precision != "int8" and has_gpu()
        self._cache_folder = Path(cache).absolute() if cache else None
        self._sentence_cache, self._subword_cache = open_caches(self._cache_folder)
        self._checkpoint = Checkpoint(model_folder(self.name))
        self.precision = precision or self._default_precision()
        self._sessions: dict[_Output, Session] = {}
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker loads the model itself, once."""
        model = str(Path(self.name).resolve()) if Path(self.name).is_dir() else self.name
        return _loaded, (model, self.precision, self._cache_folder)

    def __repr__(self) -> str:
        return f"Encoder({self.name!r}, precision={self.precision!r})"

    @property
    def fingerprint(self) -> tuple[str, str]:
        """Differs wherever the vectors do."""
        return self._checkpoint.fingerprint, self.precision

    def _default_precision(self) -> str:
        return "int8" if not self._gpu and self._checkpoint.checksum() in _SOUND_IN_INT8 else "float32"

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
        output = _Output((layer,), head.pooling)
        width = self._checkpoint.width
        vectors = np.empty((len(sentences), width), np.float32)
        by_length = np.argsort(list(map(len, sentences)), kind="stable")
        parts = np.array_split(by_length, len(sentences) // _SENTENCES_AT_ONCE + 1)
        for part in track(parts, "Encoding sentences"):
            ids = self._subword_ids([head.prompt + sentences[position] for position in part])
            vectors[part] = np.reshape(self._cached_vectors(ids, output), (len(part), width))
        with self._checkpoint.reading():
            return head.project(vectors)

    def encode_words(self, sentences: Sequence[Sequence[str]], layer: Layer = None) -> list[SubwordVectors]:
        """Return the vectors of each sentence's subwords, given its words."""
        words, word_ids = number_rows(sentences)
        spellings = self._subword_ids([f" {word}" for word in words])  # Some tokenisers mark the blank before a word.
        subwords_of_word = Ragged(np.fromiter(chain(*spellings), np.int64), offsets_of(list(map(len, spellings))))
        subword_ids = word_ids.expanded(subwords_of_word)
        word_sizes = word_ids.mapped(subwords_of_word.lengths)
        rows = range(len(word_ids))
        vectors = self._cached_vectors([subword_ids[row].tolist() for row in rows], _Output(self.layers(layer), None))
        return [SubwordVectors(vectors[row], np.arange(len(word_sizes[row])).repeat(word_sizes[row])) for row in rows]

    def _cached_vectors(self, sentences: list[list[int]], output: _Output) -> list[Floats]:
        """Return each sentence's rows in half precision, so that they are the same from the cache."""
        cache = self._sentence_cache if output.pooling else self._subword_cache
        salt = blake2b(repr((*self.fingerprint, output)).encode()).digest()
        keys = [blake2b(np.array(ids, np.int32).tobytes(), digest_size=16, key=salt).digest() for ids in sentences]
        known = cache.get(keys)
        missing = {key: ids for key, ids in zip(keys, sentences, strict=True) if key not in known}
        if missing:
            computed = self._encode_in_windows(list(missing.values()), output)
            entries = {key: rows.astype(np.float16).tobytes() for key, rows in zip(missing, computed, strict=True)}
            cache.put(entries)
            known |= entries
        width = self._checkpoint.width * len(output.layers)
        return [np.frombuffer(known[key], np.float16).reshape(-1, width) for key in keys]

    def _encode_in_windows(self, sentences: list[list[int]], output: _Output) -> list[Floats]:
        size = self._checkpoint.window - _MARKS
        opening, closing = self._tokenizer.encode("").ids
        covers = [windows(len(ids), size) for ids in sentences]
        inputs = [
            [opening, *ids[window.start : window.start + size], closing]
            for ids, cover in zip(sentences, covers, strict=True)
            for window in cover
        ]
        results = iter(self._forward(inputs, output))
        return [_joined(list(islice(results, len(cover))), cover, output.pooling) for cover in covers]

    def _session(self, output: _Output) -> Session:
        with self._lock:
            if output not in self._sessions:
                self._sessions[output] = Session(
                    self._checkpoint,
                    output.layers,
                    first_only=output.pooling == "cls",
                    int8=self.precision == "int8",
                    gpu=self._gpu,
                )
        return self._sessions[output]

    def _forward(self, inputs: list[list[int]], output: _Output) -> list[Floats]:
        """Run the network on batches of like length. Its embeddings are looked up here, outside the graph."""
        session = self._session(output)
        positions = self._checkpoint.position_vectors()
        used_ids = np.unique(np.concatenate(inputs))
        embeddings = self._checkpoint.subword_vectors(used_ids)
        lengths = np.array(list(map(len, inputs)), np.int32)
        longest_first = np.argsort(-lengths, kind="stable")

        def run_batch(bounds: tuple[int, int]) -> list[Floats]:
            rows = longest_first[slice(*bounds)]
            batch = np.tile(positions[: lengths[rows].max()], (len(rows), 1, 1))
            for padded, row in zip(batch, rows, strict=True):
                padded[: lengths[row]] += embeddings[used_ids.searchsorted(inputs[row])]
            states = session.run(batch, lengths[rows])
            return [_pooled(padded[: lengths[row]], output.pooling) for padded, row in zip(states, rows, strict=True)]

        all_bounds = batches(lengths[longest_first], _SUBWORDS_IN_GPU_BATCH if self._gpu else _SUBWORDS_IN_BATCH)
        results = list(chain.from_iterable(parallel_map(run_batch, all_bounds)))
        return [results[rank] for rank in longest_first.argsort()]


@lru_cache(1)
def _loaded(model: str, precision: str, cache: Path | None) -> Encoder:
    return Encoder(model, precision=precision, cache=cache)
