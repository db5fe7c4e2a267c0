"""A multilayer perceptron (MLP) with ReLU layers and one output, which the scripts in training/ fit."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.core.kernel import kernel

# Every product has this many rows, so that BLAS finds it too small to start threads of its own. Some of its
# kernels round a row by its place, so a cell alone may score 0.0001 off what it does in a batch.
_TILE = 32


@cache
def _layers(path: Path) -> Sequence[tuple[Floats, Floats]]:
    with np.load(path) as arrays:
        depth = sum(name.startswith("weights") for name in arrays)
        return [(arrays[f"weights{n}"], arrays[f"bias{n}"]) for n in range(depth)]


@kernel
def _rectify(values: Floats, bias: Floats) -> None:
    for tile in range(len(values)):
        for row in range(_TILE):
            for unit in range(len(bias)):
                values[tile, row, unit] = max(values[tile, row, unit] + bias[unit], np.float32(0))


def logits_of(features: Iterable[Floats], path: Path) -> Floats:
    """Run the network in a file. The features come in parts, each cells by features."""
    *hidden_layers, (last_weights, last_bias) = _layers(path)
    logits: list[Floats] = [np.empty(0, np.float32)]
    for rows in features:
        count, width = rows.shape
        values = np.concatenate([rows, np.zeros((-count % _TILE, width), np.float32)]) if count % _TILE else rows
        values = values.reshape(-1, _TILE, width)
        for weights, bias in hidden_layers:
            values = values @ weights
            _rectify(values, bias)
        logits.append((values @ last_weights).ravel()[:count])
    return np.concatenate(logits) + last_bias


def probabilities_of(features: Iterable[Floats], path: Path) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * logits_of(features, path))
