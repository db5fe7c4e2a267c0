"""Fitting the small networks that the package ships."""

import numpy as np
import torch

BATCH = 1024
TEACHERS = 3


def _fit(features, labels, weights, hidden, epochs, dropout):
    layers = [torch.nn.Dropout(dropout)]
    for inputs, outputs in zip((features.shape[1], *hidden), hidden, strict=False):
        layers += [torch.nn.Linear(inputs, outputs), torch.nn.ReLU()]
    network = torch.nn.Sequential(*layers, torch.nn.Linear(hidden[-1], 1), torch.nn.Flatten(0))
    steps = len(features) // BATCH
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 6e-3, total_steps=epochs * steps)
    for _ in range(epochs):
        for rows in torch.randperm(len(features))[: steps * BATCH].view(steps, BATCH):
            optimizer.zero_grad()
            logits = network(features[rows])
            torch.nn.functional.binary_cross_entropy_with_logits(logits, labels[rows], weights[rows]).backward()
            optimizer.step()
            schedule.step()
    return network.eval().requires_grad_(False)


def fit(features, labels, weights, hidden, epochs, dropout=0.1):
    """The network learns from the average of several, which transfers better than the labels."""
    features, labels, weights = (torch.as_tensor(values, dtype=torch.float32) for values in (features, labels, weights))
    teachers = [_fit(features, labels, weights, hidden, epochs, dropout) for _ in range(TEACHERS)]
    taught = torch.stack([teacher(features).sigmoid() for teacher in teachers]).mean(0)
    return _fit(features, taught, torch.ones_like(weights), hidden, epochs, dropout=0.0)


def save(network, path):
    arrays = {}
    for number, layer in enumerate(layer for layer in network if isinstance(layer, torch.nn.Linear)):
        arrays[f"weights{number}"], arrays[f"bias{number}"] = layer.weight.numpy().T.copy(), layer.bias.numpy()
    np.savez(path, **arrays)
