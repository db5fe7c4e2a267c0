"""From a candidate's features to the probability that it is a translation, by two multilayer perceptrons (MLPs).

    z = MLP_1(features)
    p = sigmoid(MLP_2(z, the runners-up's z, the share of the text whose z is high) - 3 / sqrt(sentences))

The second is stacked on the first (Wolpert 1992), and gives the prior that a fixed threshold on z would lack.
`sentences` is the smaller corpus's number. training/mining_networks.py fits both.

With vectors, a second such stack sees them too. An encoder that half knows a language gives many true pairs a low
cosine, so the two stacks' odds are mixed, and the vectors can veto a pair only as far as they are trusted:

    agreement = the mean p_vectors of the pairs that are likely by their words, weighted by p_words
    trust = sigmoid(3 * logit(agreement))
    odds = (1 - trust) * odds_words + trust * odds_vectors
"""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.core.matching import Candidates
from bitextkit.core.mlp import logits_of
from bitextkit.mining.auto.features import WORD_FEATURES, context_features

# The odds are calibrated on large corpora. In tiny ones, a chance likeness has no runner-up to show it up.
_CAUTION = 3.0
_TRUST_SLOPE = 3.0
_ASSUMED_AGREEMENT = 0.9  # Counts as one pair, and decides where the words find none.

PairClassifier = Callable[[Candidates, Floats, int], Floats]
"""Given candidates, their features and the smaller corpus's number of sentences, returns their probabilities."""


def _sigmoid(logits: Floats) -> Floats:
    return 1 / (1 + np.exp(-logits))


class StackedNetworks(NamedTuple):
    first: Path
    in_context: Path

    @classmethod
    def of(cls, with_vectors: bool, folder: Path = Path(__file__).parent) -> StackedNetworks:
        name = "by_vectors" if with_vectors else "by_words"
        return cls(folder / f"{name}.npz", folder / f"{name}_in_context.npz")

    def logits(self, pairs: Candidates, features: Floats, sentences: int) -> Floats:
        context = context_features(pairs, logits_of([features], self.first), sentences)
        return logits_of([context], self.in_context).astype(np.float64) - _CAUTION / np.sqrt(sentences)

    def probabilities(self, pairs: Candidates, features: Floats, sentences: int) -> Floats:
        return _sigmoid(self.logits(pairs, features, sentences))


def mixed_logits(by_words: Floats, by_vectors: Floats) -> Floats:
    weights = _sigmoid(by_words) * (by_words > 0)
    agreement = (weights @ _sigmoid(by_vectors) + _ASSUMED_AGREEMENT) / (weights.sum() + 1)
    trust_logit = _TRUST_SLOPE * np.log(agreement / (1 - agreement))
    return np.logaddexp(by_words, by_vectors + trust_logit) - np.logaddexp(0, trust_logit)


def shipped_classifier(pairs: Candidates, features: Floats, sentences: int) -> Floats:
    """The `PairClassifier` of the package's networks. Any features beyond those of the words are the vectors'."""
    word_features = np.ascontiguousarray(features[:, : len(WORD_FEATURES)])
    logits = StackedNetworks.of(with_vectors=False).logits(pairs, word_features, sentences)
    if features.shape[1] > len(WORD_FEATURES):
        logits = mixed_logits(logits, StackedNetworks.of(with_vectors=True).logits(pairs, features, sentences))
    return _sigmoid(logits)
