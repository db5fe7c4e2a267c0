"""From a candidate's features to the probability that it is a translation, by two multilayer perceptrons (MLPs).

    z = MLP_1(features)
    p = sigmoid(MLP_2(z, the runners-up's z, the share of high z, the lexicon's reach) - 3 / sqrt(sentences))

The second is stacked on the first (Wolpert 1992), and gives the prior that a fixed threshold on z would lack.
`sentences` is the smaller corpus's number. training/mining_networks.py fits both. The log-odds are then
corrected for the text's size, by under 2.

With vectors, a second such stack sees them too. An encoder that half knows a language gives many true pairs a low
cosine. So the vectors can veto a pair only as far as they accept those that the words are sure of:

    doubt = the mean of p_words - p_vectors, weighted by p_words^8
    odds = max(odds_vectors, min(12 * doubt, 1) * odds_words)
"""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.core.matching import Candidates
from bitextkit.core.mlp import logits_of
from bitextkit.mining.auto.features import WORD_FEATURES, Pile, context_features

# The odds are calibrated on large corpora. In tiny ones, a chance likeness has no runner-up to show it up.
_CAUTION = 3.0
# What the log-odds gain, by the text's size. By words, the small training problems have closer rivals than the dev
# splits, and very large real text has more near repeats. By vectors, news has closer rivals than a simulated encoder's.
_WORD_CORRECTIONS = {0: 1.8, 50: 1.2, 200: 0.59, 8000: 0.2, 15_000: -0.5, 75_000: -0.9}
_VECTOR_CORRECTIONS = {0: 0.0, 500: -1.0, 1000: -1.0, 2000: 0.0}
_SURENESS_POWER = 8
_DOUBT_WEIGHT = 12.0
_ASSUMED_DOUBT = 0.02  # Counts as one pair, and decides where the words are sure of none.
_LEAST_WORDS_SHARE = 0.002

PairClassifier = Callable[[Candidates, Floats, Pile], Floats]
"""Given candidates, their features and the size of the text, returns their probabilities."""


def _sigmoid(logits: Floats) -> Floats:
    return 1 / (1 + np.exp(-logits))


class StackedNetworks(NamedTuple):
    first: Path
    in_context: Path

    @classmethod
    def of(cls, with_vectors: bool, folder: Path = Path(__file__).parent) -> StackedNetworks:
        name = "by_vectors" if with_vectors else "by_words"
        return cls(folder / f"{name}.npz", folder / f"{name}_in_context.npz")

    def logits(self, pairs: Candidates, features: Floats, pile: Pile) -> Floats:
        context = context_features(pairs, logits_of([features], self.first), features, pile)
        return logits_of([context], self.in_context).astype(np.float64) - _CAUTION / np.sqrt(pile.sentences)

    def probabilities(self, pairs: Candidates, features: Floats, pile: Pile) -> Floats:
        return _sigmoid(self.logits(pairs, features, pile))


def mixed_logits(by_words: Floats, by_vectors: Floats) -> Floats:
    word_probabilities = _sigmoid(by_words)
    weights = word_probabilities**_SURENESS_POWER
    doubt = (weights @ (word_probabilities - _sigmoid(by_vectors)) + _ASSUMED_DOUBT) / (weights.sum() + 1)
    words_share = np.clip(_DOUBT_WEIGHT * doubt, _LEAST_WORDS_SHARE, 1)
    return np.maximum(by_vectors, by_words + np.log(words_share))


def _correction(pile: Pile, by_size: dict[int, float]) -> float:
    return float(np.interp(pile.sentences + pile.set_aside, list(by_size), list(by_size.values())))


def shipped_classifier(pairs: Candidates, features: Floats, pile: Pile) -> Floats:
    """The `PairClassifier` of the package's networks. Any features beyond those of the words are the vectors'."""
    word_features = np.ascontiguousarray(features[:, : len(WORD_FEATURES)])
    logits = StackedNetworks.of(with_vectors=False).logits(pairs, word_features, pile)
    logits += _correction(pile, _WORD_CORRECTIONS)
    if features.shape[1] > len(WORD_FEATURES):
        by_vectors = StackedNetworks.of(with_vectors=True).logits(pairs, features, pile)
        logits = mixed_logits(logits, by_vectors + _correction(pile, _VECTOR_CORRECTIONS))
    return _sigmoid(logits)
