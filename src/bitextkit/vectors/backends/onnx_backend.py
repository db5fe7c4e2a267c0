"""An encoder's layers on ONNX Runtime: small padded batches, side by side on the CPU's cores."""

import threading
from collections.abc import Callable
from itertools import chain

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged, batches, offsets_of
from bitextkit.core.threads import parallel_map
from bitextkit.vectors.backends.onnx_graph import Session, onnx_runtime
from bitextkit.vectors.checkpoint import Checkpoint

_SUBWORDS_IN_BATCH = 512


class OnnxBackend:
    def __init__(self, checkpoint: Checkpoint, precision: str) -> None:
        self._checkpoint = checkpoint
        self._int8 = precision == "int8"
        self._sessions: dict[tuple[tuple[int, ...], bool], Session] = {}
        self._lock = threading.Lock()
        onnx_runtime()  # A missing extra is reported before any work is done.

    def pooled_states(self, inputs: Ragged, layer: int, pooling: str) -> Floats:
        session = self._session((layer,), first_only=pooling == "cls")
        pool = np.max if pooling == "max" else np.mean
        return np.array(self._forward(session, inputs, lambda states: pool(states, axis=0)))

    def states(self, inputs: Ragged, layers: tuple[int, ...], positions: Ints, word_sizes: Ints | None) -> Floats:
        session = self._session(layers, first_only=False)
        states = np.concatenate(self._forward(session, inputs, lambda states: states.astype(np.float16)))[positions]
        if word_sizes is None:
            return states
        sums = np.add.reduceat(states.astype(np.float32), offsets_of(word_sizes)[:-1])
        return (sums / word_sizes[:, None].astype(np.float32)).astype(np.float16)

    def _session(self, layers: tuple[int, ...], first_only: bool) -> Session:
        with self._lock:
            if (layers, first_only) not in self._sessions:
                session = Session(self._checkpoint, layers, first_only=first_only, int8=self._int8)
                self._sessions[layers, first_only] = session
        return self._sessions[layers, first_only]

    def _forward(self, session: Session, inputs: Ragged, keep: Callable[[Floats], Floats]) -> list[Floats]:
        """Return what `keep` makes of each input's states. Embeddings are looked up here, outside the graph."""
        positions = self._checkpoint.position_vectors()
        used_ids = np.unique(inputs.values)
        embeddings = self._checkpoint.subword_vectors(used_ids)
        lengths = inputs.lengths.astype(np.int32)
        longest_first = np.argsort(-lengths, kind="stable")

        def run_batch(bounds: tuple[int, int]) -> list[Floats]:
            rows = longest_first[slice(*bounds)]
            batch = np.tile(positions[: lengths[rows].max()], (len(rows), 1, 1))
            for padded, row in zip(batch, rows, strict=True):
                padded[: lengths[row]] += embeddings[used_ids.searchsorted(inputs[row])]
            states = session.run(batch, lengths[rows])
            return [keep(padded[: lengths[row]]) for padded, row in zip(states, rows, strict=True)]

        all_bounds = batches(lengths[longest_first], _SUBWORDS_IN_BATCH)
        results = list(chain.from_iterable(parallel_map(run_batch, all_bounds)))
        return [results[rank] for rank in longest_first.argsort()]
