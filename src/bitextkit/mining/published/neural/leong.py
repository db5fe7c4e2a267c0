"""Leong, Wong and Chao 2018: candidates by an orthogonal denoising autoencoder, classified by maximum entropy.

Sentences are averages of LSI word vectors. The shared parts of a seed pair are drawn together against the rest
of their batch. Candidates are the nearest by that part, where the paper scores all pairs and sets a threshold.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from bitextkit.core.arrays import Ints
from bitextkit.mining.corpus import ScoredCandidates
from bitextkit.mining.methods import Survey
from bitextkit.mining.published import features
from bitextkit.mining.published.classifiers import maximum_entropy
from bitextkit.mining.published.lsi import embed, retrieve_by_vectors
from bitextkit.mining.published.neural.training import fit, seeded
from bitextkit.mining.published.training_data import Task
from bitextkit.sentences.inputs.embeddings import centred

_DIMENSIONS = 500
_LATENT = 400
_EPOCHS = 8
_NOISE = 0.3
_INVERSE_TEMPERATURE = 12


class _Autoencoded(NamedTuple):
    shared: torch.Tensor
    loss: torch.Tensor
    """Of reconstruction, and of the shared part's overlap with the private part."""


class _Autoencoder(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.noise = nn.Dropout(_NOISE)
        self.shared = nn.Linear(width, _LATENT)
        self.private = nn.ModuleList(nn.Linear(width, _LATENT) for _ in range(2))
        self.decoders = nn.ModuleList(nn.Linear(2 * _LATENT, width) for _ in range(2))

    def forward(self, side: int, vectors: torch.Tensor) -> _Autoencoded:
        noisy = self.noise(vectors)
        shared = torch.tanh(self.shared(noisy))
        private = torch.tanh(self.private[side](noisy))
        error = (self.decoders[side](torch.cat([shared, private], 1)) - vectors).square().sum(1)
        direction = nn.functional.normalize(shared)
        overlap = nn.functional.cosine_similarity(shared, private).square()
        return _Autoencoded(direction, (error + overlap).mean())


def leong(task: Task, method: Survey) -> ScoredCandidates:
    sides = embed(task, _DIMENSIONS)
    seeds = [torch.from_numpy(side.sentence_vectors(side.seed)) for side in sides]
    corpora = [torch.from_numpy(side.sentence_vectors(side.corpus)) for side in sides]

    def unpaired_loss(side: int, count: int) -> torch.Tensor:
        sample = torch.randint(len(corpora[side]), (count,))
        return network(side, corpora[side][sample]).loss

    def loss(rows: Ints) -> torch.Tensor:
        source, target = (network(side, seeds[side][rows]) for side in (0, 1))
        unpaired = unpaired_loss(0, len(rows)) + unpaired_loss(1, len(rows))
        reconstruction = source.loss + target.loss + unpaired
        similarities = _INVERSE_TEMPERATURE * source.shared @ target.shared.T
        return reconstruction + nn.functional.cross_entropy(similarities, torch.arange(len(rows)))

    with seeded():
        network = _Autoencoder(seeds[0].shape[1])
        fit(network, loss, np.ones(len(seeds[0])), _EPOCHS)
    with torch.no_grad():
        vectors = [centred(network(side, corpora[side]).shared.numpy()) for side in (0, 1)]
    pairs, cosines = retrieve_by_vectors(task, vectors, method.candidates)
    columns = [
        cosines,
        *features.lengths(task, pairs),
        *features.CandidateLinks(task, pairs).features(),
        *features.numbers_and_names(task, pairs),
    ]
    return maximum_entropy(task, pairs, columns)
