"""A multilingual encoder: vectors for sentences, and for words in their context."""

from __future__ import annotations

import os
import threading
from collections.abc import Sequence
from functools import cached_property, lru_cache
from hashlib import blake2b
from itertools import pairwise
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
from bitextkit.vectors.cache import VectorCache
from bitextkit.vectors.checkpoint import Checkpoint
from bitextkit.vectors.hub import model_folder
from bitextkit.vectors.neighbours import unit
from bitextkit.vectors.onnx_graph import Session, has_gpu

PRECISIONS = ("int8", "float32")
# Models whose gold scores hold in int8, by their vocabulary and layers: LaBSE, mBERT and XLM-R.
_LABSE = (501_153, 12)
_SOUND_IN_INT8 = {_LABSE, (119_547, 12), (250_002, 12)}
_BATCH, _GPU_BATCH = 512, 16_384  # Subwords.
_SENTENCES_AT_ONCE = 2000

Layer = int | str | None
"""A layer's number, where 0 is the embeddings; "all" for all side by side; or None for the model's best."""


class Pieces(NamedTuple):
    """A sentence's subwords."""

    vectors: Floats
    words: Ints
    """The position of each one's word. An invisible word has no subwords."""


class _Output(NamedTuple):
    layers: tuple[int, ...]
    pooling: str | None
    """None for a vector for each subword."""


def windows(length: int, size: int) -> list[tuple[int, int, int]]:
    """Cover a text with overlapping windows: (start, the start of the part that it speaks for, that part's end)."""
    if length <= size:
        return [(0, 0, length)]
    count = -(-(length - size) // max(size * 3 // 4, 1)) + 1
    starts = [(length - size) * n // (count - 1) for n in range(count)]
    cuts = [0, *((before + size + start) // 2 for before, start in pairwise(starts)), length]
    return list(zip(starts, cuts, cuts[1:], strict=False))


class Encoder:
    """A BERT-family model on ONNX Runtime. Long text is encoded in windows, and vectors are cached on disk.

    `model` is "labse", "mbert", "xlmr", a hub id or a folder. By default `precision` is "int8" for those
    three on a CPU, and otherwise "float32".
    """

    def __init__(self, model: PathLike, *, precision: str | None = None) -> None:
        self.name, self._gpu = os.fspath(model), precision != "int8" and has_gpu()
        check_choice(precision or PRECISIONS[0], PRECISIONS, "precision")
        self._cache, self._checkpoint = VectorCache(), Checkpoint(model_folder(self.name))
        kind = self._checkpoint.vocabulary, self._checkpoint.layers
        self.precision = precision or ("int8" if kind in _SOUND_IN_INT8 and not self._gpu else "float32")
        self._word_layer = 6 if kind == _LABSE else round(self._checkpoint.layers * 2 / 3)
        self._sessions: dict[_Output, Session] = {}
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker loads the model itself, once."""
        return _loaded, (str(Path(self.name).resolve()) if Path(self.name).is_dir() else self.name, self.precision)

    def __repr__(self) -> str:
        return f"Encoder({self.name!r}, precision={self.precision!r})"

    @property
    def fingerprint(self) -> tuple[str, str]:
        """Differs wherever the vectors do."""
        return self._checkpoint.fingerprint, self.precision

    @cached_property
    def _tokenizer(self) -> Any:
        return self._checkpoint.tokenizer()

    def _subwords(self, texts: Sequence[str]) -> list[list[int]]:
        check_encodable(texts)
        return [found.ids for found in self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)]

    def layers(self, layer: Layer) -> tuple[int, ...]:
        count = self._checkpoint.layers
        if layer == "all":
            return tuple(range(1, count + 1))
        if layer not in (None, *range(count + 1)):
            raise BitextkitError(f'{self.name} has no layer {layer}. Choose from 0 to {count}, or "all".')
        return (self._word_layer if layer is None else int(layer),)

    def encode(self, sentences: Sequence[str]) -> Floats:
        """Return a unit vector for each sentence."""
        if isinstance(sentences, str):
            raise BitextkitError("Give a list of sentences, not one string.")
        pooling = self._checkpoint.pooling
        output = _Output((self._checkpoint.layers if pooling else self._word_layer,), pooling or "mean")
        vectors = np.empty((len(sentences), self._checkpoint.width), np.float32)
        order = np.argsort(list(map(len, sentences)), kind="stable")
        parts = np.array_split(order, len(order) // _SENTENCES_AT_ONCE + 1)
        for part in track(parts, "Encoding sentences"):
            found = self._vectors(self._subwords([sentences[n] for n in part]), output)
            vectors[part] = np.reshape(found, (len(part), vectors.shape[1]))
        return unit(self._checkpoint.project(vectors))

    def encode_words(self, sentences: Sequence[Sequence[str]], layer: Layer = None) -> list[Pieces]:
        """Return the vectors of each sentence's subwords, given its words."""
        words, rows = number_rows(sentences)
        of_word = self._subwords([f" {word}" for word in words])  # Some tokenisers mark the blank before a word.
        table = Ragged(np.array([n for ids in of_word for n in ids], np.int64), offsets_of(list(map(len, of_word))))
        ids, sizes = rows.expanded(table), rows.mapped(table.lengths)
        found = self._vectors([ids[n].tolist() for n in range(len(ids))], _Output(self.layers(layer), None))
        return [Pieces(vectors, np.arange(len(sizes[n])).repeat(sizes[n])) for n, vectors in enumerate(found)]

    def _vectors(self, sentences: list[list[int]], output: _Output) -> list[Floats]:
        """Return each sentence's rows in half precision, so that they are the same from the cache."""
        salt = blake2b(repr((*self.fingerprint, output)).encode()).digest()
        keys = [blake2b(np.array(ids, np.int32).tobytes(), digest_size=16, key=salt).digest() for ids in sentences]
        known = self._cache.get(keys)
        if new := {key: ids for key, ids in zip(keys, sentences, strict=True) if key not in known}:
            computed = self._compute(list(new.values()), output)
            fresh = {key: rows.astype(np.float16).tobytes() for key, rows in zip(new, computed, strict=True)}
            self._cache.put(fresh)
            known |= fresh
        width = self._checkpoint.width * len(output.layers)
        return [np.frombuffer(known[key], np.float16).reshape(-1, width) for key in keys]

    def _compute(self, sentences: list[list[int]], output: _Output) -> list[Floats]:
        size, (opening, closing) = self._checkpoint.window - 2, self._tokenizer.encode("").ids
        cuts = [windows(len(ids), size) for ids in sentences]
        rows = [
            [opening, *ids[start : start + size], closing]
            for ids, own in zip(sentences, cuts, strict=True)
            for start, _, _ in own
        ]
        found, results = iter(self._run(rows, output)), []
        for own in cuts:
            if output.pooling:
                shares = [stop - first + 1 for _, first, stop in own]
                results.append(np.average([next(found) for _ in own], axis=0, weights=shares))
            else:
                results.append(
                    np.concatenate([next(found)[1 + first - start : 1 + stop - start] for start, first, stop in own])
                )
        return results

    def _run(self, rows: list[list[int]], output: _Output) -> list[Floats]:
        with self._lock:
            if output not in self._sessions:
                int8 = self.precision == "int8"
                self._sessions[output] = Session(
                    self._checkpoint, output.layers, output.pooling == "cls", int8, self._gpu
                )
        session, positions = self._sessions[output], self._checkpoint.position_vectors()
        present = np.unique(np.concatenate(rows))
        table, lengths = self._checkpoint.subword_vectors(present), np.array(list(map(len, rows)), np.int32)
        order = np.argsort(-lengths, kind="stable")

        def run_batch(bounds: tuple[int, int]) -> list[Floats]:
            chosen = order[slice(*bounds)]
            vectors = np.tile(positions[: lengths[chosen[0]]], (len(chosen), 1, 1))
            for padded, row in zip(vectors, chosen, strict=True):
                padded[: lengths[row]] += table[present.searchsorted(rows[row])]
            found = [
                states[:length]
                for states, length in zip(session.run(vectors, lengths[chosen]), lengths[chosen], strict=True)
            ]
            return [states.mean(axis=0) if output.pooling else states.astype(np.float16) for states in found]

        runs = batches(lengths[order], _GPU_BATCH if self._gpu else _BATCH)
        results = [states for batch in parallel_map(run_batch, runs) for states in batch]
        return [results[place] for place in order.argsort()]


@lru_cache(1)
def _loaded(model: str, precision: str) -> Encoder:
    return Encoder(model, precision=precision)
