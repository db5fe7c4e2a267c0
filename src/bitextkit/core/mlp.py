"""A multilayer perceptron (MLP) with ReLU layers, which the scripts in training/ fit."""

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


def _before_last_bias(rows: Floats, path: Path) -> Floats:
    *hidden_layers, (last_weights, _) = _layers(path)
    count, width = rows.shape
    values = np.concatenate([rows, np.zeros((-count % _TILE, width), np.float32)]) if count % _TILE else rows
    values = values.reshape(-1, _TILE, width)
    for weights, bias in hidden_layers:
        values = values @ weights
        _rectify(values, bias)
    return (values @ last_weights).reshape(-1, last_weights.shape[1])[:count]


def outputs_of(rows: Floats, path: Path) -> Floats:
    """Run the network in a file, which may have several outputs, on rows of features."""
    return _before_last_bias(rows, path) + _layers(path)[-1][1]


def logits_of(features: Iterable[Floats], path: Path) -> Floats:
    """Run a network with one output. The features come in parts, each cells by features."""
    logits = [_before_last_bias(rows, path).ravel() for rows in features]
    return np.concatenate([np.empty(0, np.float32), *logits]) + _layers(path)[-1][1]


def sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def probabilities_of(features: Iterable[Floats], path: Path) -> Floats:
    return sigmoid(logits_of(features, path))
