"""From a candidate's features to the probability that it is a translation, by two multilayer perceptrons (MLPs).

    z = MLP_1(features)
    p = sigmoid(MLP_2(z, the runners-up's z, the share of the text whose z is high) - 3 / sqrt(sentences))

The second is stacked on the first (Wolpert 1992), and gives the prior that a fixed threshold on z would lack.
`sentences` is the smaller corpus's number. training/mining_networks.py fits both.
"""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.core.matching import Candidates
from bitextkit.core.mlp import logits_of
from bitextkit.mining.auto.features import context_features

# The odds are calibrated on large corpora. In tiny ones, a chance likeness has no runner-up to show it up.
_CAUTION = 3.0

PairClassifier = Callable[[Candidates, Floats, int], Floats]
"""Given candidates, their features and the smaller corpus's number of sentences, returns their probabilities."""


class StackedNetworks(NamedTuple):
    first: Path
    in_context: Path

    @classmethod
    def of(cls, with_vectors: bool, folder: Path = Path(__file__).parent) -> StackedNetworks:
        name = "by_vectors" if with_vectors else "by_words"
        return cls(folder / f"{name}.npz", folder / f"{name}_in_context.npz")

    def probabilities(self, pairs: Candidates, features: Floats, sentences: int) -> Floats:
        context = context_features(pairs, logits_of([features], self.first), sentences)
        logits = logits_of([context], self.in_context).astype(np.float64) - _CAUTION / np.sqrt(sentences)
        return 1 / (1 + np.exp(-logits))
