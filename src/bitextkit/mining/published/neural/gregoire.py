"""Grégoire and Langlais 2017: candidates by averaged word vectors, classified by a siamese bidirectional GRU.

The network is small, and its word vectors come from LSI, not BilBOWA. It compares two sentences by the product
and the difference of their vectors, and a batch's other sentences are the wrong examples.
"""

from functools import partial

import numpy as np
import torch
from torch import nn

from bitextkit.core.arrays import Ints, Ragged
from bitextkit.mining.corpus import ScoredCandidates
from bitextkit.mining.methods import Survey
from bitextkit.mining.published.classifiers import maximum_entropy
from bitextkit.mining.published.lsi import EmbeddedSide, embed, retrieve_by_vectors
from bitextkit.mining.published.neural.training import fit, padded, predict, seeded
from bitextkit.mining.published.training_data import Task
from bitextkit.vectors.neighbours import unit

_DIMENSIONS = 300
_HIDDEN = 128
_LONGEST = 80  # Tokens.
_EPOCHS = 8
_POSITIVE_WEIGHT = 10.0


class _Siamese(nn.Module):
    def __init__(self, sides: list[EmbeddedSide]) -> None:
        super().__init__()
        self.embeddings = nn.ModuleList(
            nn.Embedding.from_pretrained(torch.from_numpy(8 * unit(side.word_vectors))) for side in sides
        )
        self.encoder = nn.GRU(sides[0].word_vectors.shape[1], _HIDDEN, batch_first=True, bidirectional=True)
        self.dropout = nn.Dropout(0.2)
        self.classifier = nn.Sequential(nn.Linear(4 * _HIDDEN, 64), nn.Tanh(), nn.Linear(64, 1))

    def encode(self, side: int, text: Ragged, rows: Ints) -> torch.Tensor:
        batch = padded(text, rows, _LONGEST)
        states, _ = self.encoder(self.dropout(self.embeddings[side](batch.tokens)))
        return states.masked_fill(~batch.mask[..., None], -1).amax(1)

    def compare(self, source: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
        return self.classifier(torch.cat([source * target, (source - target).abs()], -1)).squeeze(-1)


def gregoire(task: Task, method: Survey) -> ScoredCandidates:
    sides = embed(task, _DIMENSIONS)
    pairs, _ = retrieve_by_vectors(task, [side.sentence_vectors(side.corpus) for side in sides], method.candidates)

    def loss(rows: Ints) -> torch.Tensor:
        source, target = (network.encode(side, sides[side].seed, rows) for side in (0, 1))
        logits = network.compare(source[:, None], target)
        return nn.functional.binary_cross_entropy_with_logits(
            logits, torch.eye(len(rows)), pos_weight=torch.tensor(_POSITIVE_WEIGHT)
        )

    def encode_corpus(side: int) -> torch.Tensor:
        text = sides[side].corpus
        return torch.from_numpy(predict(partial(network.encode, side, text), text.lengths))

    with seeded():
        network = _Siamese(sides)
        fit(network, loss, sides[0].seed.lengths, _EPOCHS)
        source, target = encode_corpus(0), encode_corpus(1)
        logits = predict(
            lambda batch: network.compare(source[pairs.source[batch]], target[pairs.target[batch]]),
            np.zeros(len(pairs.source)),
        )
    return maximum_entropy(task, pairs, [logits])
