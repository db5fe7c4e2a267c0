"""The small network that turns a cell's features into the probability of a link.

Its weights come from training/link_classifier.py.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from bitextkit.core.arrays import Floats

WEIGHTS_FILE = Path(__file__).with_name("link_classifier.npz")
# Every product has this many rows, so a cell gets the same rounding alone as in a batch, and BLAS
# finds the product too small to start threads of its own.
_TILE = 32
_TILES_AT_ONCE = 64


@cache
def _layers() -> Sequence[tuple[Floats, Floats]]:
    with np.load(WEIGHTS_FILE) as arrays:
        return [(arrays[f"weights{n}"], arrays[f"bias{n}"]) for n in range(len(arrays) // 2)]


def link_probabilities(features: Floats) -> Floats:
    *hidden_layers, (last_weights, last_bias) = _layers()
    logits: list[Floats] = [np.empty(0, np.float32)]
    for start in range(0, len(features), _TILE * _TILES_AT_ONCE):
        rows = features[start : start + _TILE * _TILES_AT_ONCE]
        if len(rows) % _TILE:
            rows = np.concatenate([rows, np.zeros((-len(rows) % _TILE, rows.shape[1]), np.float32)])
        values = rows.reshape(-1, _TILE, rows.shape[1])
        for weights, bias in hidden_layers:
            values = values @ weights
            values += bias
            np.maximum(values, 0, out=values)
        logits.append((values @ last_weights + last_bias).ravel())
    return (1 + np.tanh(np.concatenate(logits)[: len(features)] / 2)) / 2
