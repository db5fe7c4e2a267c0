"""Grégoire and Langlais 2017: candidates by averaged word vectors, judged by a siamese bidirectional GRU.

The network is small, and its word vectors come from LSI, not BilBOWA. It compares two sentences by the product
and the difference of their vectors, and a batch's other sentences are the wrong examples.
"""

from functools import partial

import numpy as np
import torch
from torch import nn

from bitextkit.core.arrays import Ints, Ragged
from bitextkit.mining.methods import Survey
from bitextkit.mining.published.classifiers import Verdicts, maximum_entropy
from bitextkit.mining.published.lsi import Embedded, by_vectors, embed
from bitextkit.mining.published.neural.training import apply, fit, padded, seeded
from bitextkit.mining.published.training_data import Task
from bitextkit.vectors.neighbours import unit

_DIMENSIONS, _HIDDEN, _LONGEST, _EPOCHS = 300, 128, 80, 8


class _Siamese(nn.Module):
    def __init__(self, sides: list[Embedded]) -> None:
        super().__init__()
        self.words = nn.ModuleList(
            nn.Embedding.from_pretrained(torch.from_numpy(8 * unit(side.vectors))) for side in sides
        )
        self.reader = nn.GRU(sides[0].vectors.shape[1], _HIDDEN, batch_first=True, bidirectional=True)
        self.dropout = nn.Dropout(0.2)
        self.judge = nn.Sequential(nn.Linear(4 * _HIDDEN, 64), nn.Tanh(), nn.Linear(64, 1))

    def read(self, side: int, text: Ragged, rows: Ints) -> torch.Tensor:
        words, mask = padded(text, rows, _LONGEST)
        states, _ = self.reader(self.dropout(self.words[side](words)))
        return states.masked_fill(~mask[..., None], -1).amax(1)

    def compare(self, source: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
        return self.judge(torch.cat([source * target, (source - target).abs()], -1))[..., 0]


def gregoire(task: Task, method: Survey) -> Verdicts:
    sides = embed(task, _DIMENSIONS)
    pairs, _ = by_vectors(task, [side.averages(side.pile) for side in sides], method.candidates)

    def loss(rows: Ints) -> torch.Tensor:
        source, target = (network.read(n, side.seed, rows) for n, side in enumerate(sides))
        logits = network.compare(source[:, None], target)
        return nn.functional.binary_cross_entropy_with_logits(
            logits, torch.eye(len(rows)), pos_weight=torch.tensor(10.0)
        )

    with seeded():
        network = _Siamese(sides)
        fit(network, loss, sides[0].seed.lengths, _EPOCHS)
        source, target = (
            torch.from_numpy(apply(partial(network.read, n, side.pile), side.pile.lengths))
            for n, side in enumerate(sides)
        )
        logits = apply(
            lambda rows: network.compare(source[pairs.source[rows]], target[pairs.target[rows]]),
            np.zeros(len(pairs.source)),
        )
    return maximum_entropy(task, pairs, [logits])
