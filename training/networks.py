"""Fitting the small multilayer perceptrons (MLPs) that the package ships, and writing them for core/mlp.py."""

import subprocess
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch

BATCH = 1024
TEACHERS = 3


def _fit(features, labels, weights, hidden, epochs, dropout):
    layers = [torch.nn.Dropout(dropout)]
    for inputs, outputs in pairwise((features.shape[1], *hidden)):
        layers += [torch.nn.Linear(inputs, outputs), torch.nn.ReLU()]
    network = torch.nn.Sequential(*layers, torch.nn.Linear(hidden[-1], 1), torch.nn.Flatten(0))
    batch = min(BATCH, len(features))
    steps = len(features) // batch
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 6e-3, total_steps=epochs * steps)
    for _ in range(epochs):
        for rows in torch.randperm(len(features))[: steps * batch].view(steps, batch):
            optimizer.zero_grad()
            logits = network(features[rows])
            torch.nn.functional.binary_cross_entropy_with_logits(logits, labels[rows], weights[rows]).backward()
            optimizer.step()
            schedule.step()
    return network.eval().requires_grad_(False)


def fit(features, labels, weights, hidden, epochs, dropout=0.1):
    """The network is distilled from the average of several, which transfers better than the labels."""
    features, labels, weights = (torch.as_tensor(values, dtype=torch.float32) for values in (features, labels, weights))
    teachers = [_fit(features, labels, weights, hidden, epochs, dropout) for _ in range(TEACHERS)]
    soft_labels = torch.stack([teacher(features).sigmoid() for teacher in teachers]).mean(0)
    return _fit(features, soft_labels, torch.ones_like(weights), hidden, epochs, dropout=0.0)


def current_commit():
    """It ends in "-dirty" if files have changed since, and is "unknown" outside a checkout."""
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    return (
        subprocess.run(command, cwd=Path(__file__).parent, capture_output=True, text=True).stdout.strip() or "unknown"
    )


def save(network, path, data=(), feature_names=()):
    """Write the layers, with the commit, the names of the `data` that they were fitted on, and those of the inputs."""
    layers = [layer for layer in network if isinstance(layer, torch.nn.Linear)]
    if feature_names and len(feature_names) != layers[0].in_features:
        raise ValueError(f"The network has {layers[0].in_features} inputs, but there are {len(feature_names)} names.")
    arrays = {
        "commit": np.array(current_commit()),
        "data": np.array(data, str),
        "feature_names": np.array(feature_names, str),
    }
    for number, layer in enumerate(layers):
        arrays[f"weights{number}"] = layer.weight.numpy().T.copy()
        arrays[f"bias{number}"] = layer.bias.numpy()
    np.savez(path, **arrays)
