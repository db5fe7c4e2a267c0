"""The probability that a bead is right, by logistic regression, as in Platt scaling (Platt 1999) with more features.

    confidence(bead) = sigmoid(w * logit(posterior) + sum over further features f of weight(f) * f(bead))

A posterior only says that no other path nearby is better, which also holds in unrelated text. So the
further features say how the bead's words, its neighbours and its whole section fare.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.sentences.auto.embedding_features import EncoderReliability, bead_cosines
from bitextkit.sentences.auto.result import Pass
from bitextkit.sentences.inputs.side import SOURCE, Sides
from bitextkit.sentences.lattice.path import Path

# Beads on either side.
_NEARBY = 8
_STRETCH = 60
# What the means of few beads are drawn towards.
_USUAL_POSTERIOR = 0.8
_USUAL_WORDS = 0.2
_USUAL_COSINE = 0.45
_CLEAR_WORDS = 0.7
_QUIET_RANGE = 0.3
_SHORT_TEXT = 40  # Sentences.


class _Windows(NamedTuple):
    """A range of beads around each bead."""

    starts: Ints
    stops: Ints

    def within(self, reach: int) -> "_Windows":
        beads = np.arange(len(self.starts))
        return _Windows(np.maximum(beads - reach, self.starts), np.minimum(beads + reach + 1, self.stops))

    def mean(self, values: Floats, usual: float) -> Floats:
        sums = np.append(0, np.cumsum(values))
        return np.asarray((sums[self.stops] - sums[self.starts] + 2 * usual) / (self.stops - self.starts + 2))


def confidence_features(sides: Sides, path: Path, encoder: EncoderReliability) -> dict[str, Floats]:
    """Return each feature's value for the two-sided beads."""
    paired = path.two_sided
    posteriors = path.posteriors[paired].astype(np.float64).clip(1e-3, 1 - 1e-3)
    words = path.word_support[paired]
    sections = sides[SOURCE].sections[path.points[:-1, SOURCE][paired]]
    section = _Windows(sections.searchsorted(sections, "left"), sections.searchsorted(sections, "right"))
    surroundings = {"nearby": section.within(_NEARBY), "in section": section}
    # The more text there is to learn from, the more the words of a true bead must say.
    expectation = np.clip(np.log((len(sections) + 1) / 15) / 4, 0, 1)

    features = {"bias": np.ones(len(sections)), "posterior": np.log(posteriors / (1 - posteriors)), "words": words}
    for where, windows in surroundings.items():
        mean_posterior = windows.mean(posteriors, _USUAL_POSTERIOR)
        mean_words = windows.mean(words, _USUAL_WORDS)
        features[f"posteriors {where}"] = mean_posterior
        features[f"posteriors {where}, low"] = np.minimum(mean_posterior - 0.65, 0)
        features[f"words {where}"] = mean_words
        features[f"words {where}, against"] = np.minimum(mean_words, 0)
        features[f"words {where}, too quiet"] = np.minimum(mean_words - 0.45, 0) * expectation
    if encoder.trust:
        cosines = encoder.scale * bead_cosines(sides, path)
        features["vectors"] = cosines
        features["vectors, low"] = np.minimum(cosines - 0.35, 0)
        for where, windows in surroundings.items():
            mean_cosine = windows.mean(cosines, _USUAL_COSINE)
            features[f"vectors {where}"] = mean_cosine
            features[f"vectors {where}, low"] = np.minimum(mean_cosine - 0.4, 0)
    # A few doubtful beads may be right, but a long stretch of them is no translation.
    stretch = section.within(_STRETCH)
    doubt = np.minimum(stretch.mean(posteriors, _USUAL_POSTERIOR) - 0.68, 0) * np.sqrt(stretch.stops - stretch.starts)
    features["long doubt"] = doubt
    features["long doubt, words quiet"] = doubt * (stretch.mean(words, _USUAL_WORDS) < 0.25)
    return features


def vouched_for_by_words(result: Pass, text_size: int) -> Pass:
    """Lower the confidence where the words nearby say little, for sentences that were cut to have matching lengths.

    A short text is spared, as it gives too little to learn words from.
    """
    path = result.path
    words = path.word_support[path.two_sided]
    everything = _Windows(np.zeros(len(words), np.int64), np.full(len(words), len(words)))
    quiet = np.clip((_CLEAR_WORDS - everything.within(_NEARBY).mean(words, _CLEAR_WORDS)) / _QUIET_RANGE, 0, 1)
    expectation = np.clip(np.log(text_size / _SHORT_TEXT) / 1.5, 0, 1)
    lowered = result.confidence.copy()
    lowered[path.two_sided] *= 1 - expectation * quiet
    return result._replace(confidence=lowered)


def bead_confidence(sides: Sides, path: Path, encoder: EncoderReliability, weights: Mapping[str, float]) -> Floats:
    """Return a probability for each bead, and 0 for the one-sided ones. A feature without a weight counts as 0."""
    logits = sum(weights.get(name, 0.0) * values for name, values in confidence_features(sides, path, encoder).items())
    confidence = np.zeros(len(path.posteriors))
    confidence[path.two_sided] = (1 + np.tanh(logits / 2)) / 2
    return confidence
