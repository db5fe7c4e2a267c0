"""Leong, Wong and Chao 2018: candidates by an orthogonal denoising autoencoder, judged by maximum entropy.

Sentences are averages of LSI word vectors. The shared parts of a seed pair are drawn together against the rest
of their batch. Candidates are the nearest by that part, where the paper scores all pairs and sets a threshold.
"""

import numpy as np
import torch
from torch import nn

from bitextkit.core.arrays import Ints
from bitextkit.mining.methods import Survey
from bitextkit.mining.published import features as measures
from bitextkit.mining.published.classifiers import Verdicts, maximum_entropy
from bitextkit.mining.published.lsi import by_vectors, embed
from bitextkit.mining.published.neural.training import fit, seeded
from bitextkit.mining.published.training_data import Task
from bitextkit.sentences.inputs.embeddings import centred

_DIMENSIONS, _LATENT, _EPOCHS = 500, 400, 8
_NOISE, _SHARPNESS = 0.3, 12


class _Autoencoder(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.noise, self.shared = nn.Dropout(_NOISE), nn.Linear(width, _LATENT)
        self.private = nn.ModuleList(nn.Linear(width, _LATENT) for _ in "st")
        self.decoders = nn.ModuleList(nn.Linear(2 * _LATENT, width) for _ in "st")

    def forward(self, side: int, vectors: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the shared part, and the loss of reconstruction and of overlap with the private part."""
        noisy = self.noise(vectors)
        parts = [torch.tanh(layer(noisy)) for layer in (self.shared, self.private[side])]
        error = (self.decoders[side](torch.cat(parts, 1)) - vectors).square().sum(1)
        return nn.functional.normalize(parts[0]), (error + nn.functional.cosine_similarity(*parts).square()).mean()


def leong(task: Task, method: Survey) -> Verdicts:
    sides = embed(task, _DIMENSIONS)
    seeds = [torch.from_numpy(side.averages(side.seed)) for side in sides]
    piles = [torch.from_numpy(side.averages(side.pile)) for side in sides]

    def loss(rows: Ints) -> torch.Tensor:
        (source, first), (target, second) = (network(n, seeds[n][rows]) for n in (0, 1))
        unpaired = sum(network(n, pile[torch.randint(len(pile), (len(rows),))])[1] for n, pile in enumerate(piles))
        return (
            first
            + second
            + unpaired
            + nn.functional.cross_entropy(_SHARPNESS * source @ target.T, torch.arange(len(rows)))
        )

    with seeded():
        network = _Autoencoder(seeds[0].shape[1])
        fit(network, loss, np.ones(len(seeds[0])), _EPOCHS)
    with torch.no_grad():
        shared = [centred(network(n, pile)[0].numpy()) for n, pile in enumerate(piles)]
    pairs, cosines = by_vectors(task, shared, method.candidates)
    columns = [*measures.lengths(task, pairs), *measures.Linked(task, pairs).features(), *measures.anchors(task, pairs)]
    return maximum_entropy(task, pairs, [cosines, *columns])
