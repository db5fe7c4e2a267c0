"""How much likelier a word is given its partner than at large, with the cell's own count left out.

Estimates back off from the word through its stems to its class and spelling. Leaving a cell's own
count out stops rare words from collecting whatever is near them.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.kernel import kernel
from bitextkit.words.auto.backoff import LEVELS, LONG_STEM

# For each level, how many links it takes to outweigh the levels before it.
_SMOOTHING = np.array([30, 40, 20, 14, 12], np.float32)
_NULL_WEIGHT = 0.4
_NULL_SMOOTHING = 4
_UNLIKE = np.float32(0.4)  # Likeness of spelling up to this is chance.
_COGNATE_RATIO = np.float32(4000)


@kernel
def _weigh_words(
    frequencies: Floats, linked: Floats, total: np.float32, weights: Floats, shares: Floats, nulls: Floats
) -> None:
    for word in range(len(nulls)):
        rate = 0.25
        for level in range(LEVELS):
            frequency, links = frequencies[word, level], linked[word, level]
            shares[word] = max(frequency, 1) / total
            weights[word, level], weights[word, LEVELS + level] = 1 / shares[word], 1 / (links + _SMOOTHING[level])
            if level == 0 or level >= LONG_STEM:
                rate = (max(frequency - links, 0) + _NULL_SMOOTHING * rate) / (frequency + _NULL_SMOOTHING)
        nulls[word] = _NULL_WEIGHT * (rate + 1e-3)


class WordCounts(NamedTuple):
    """What the counts say of each word in a list."""

    shares: Floats
    """The word's frequency, over the number of links."""
    weights: Floats
    """Words by twice the levels: 1 / the form's share, then 1 / (the form's links + smoothing)."""
    nulls: Floats
    """The emission ratio of NULL."""
    long_stem_frequencies: Floats

    @classmethod
    def of(cls, frequencies: Floats, linked: Floats, total: float) -> WordCounts:
        """Both arrays are words by levels: how often a form occurs, and how often it is linked."""
        weights, (shares, nulls) = (
            np.empty((len(linked), 2 * LEVELS), np.float32),
            np.empty((2, len(linked)), np.float32),
        )
        _weigh_words(frequencies, linked, np.float32(total), weights, shares, nulls)
        return cls(shares, weights, nulls, frequencies[:, LONG_STEM])


class PairCounts(NamedTuple):
    """What is known of each word pair in a list."""

    counts: Floats
    """Pairs by levels: how often the two words' forms are linked."""
    likeness: Floats
    """Of their spelling, or as the user's dictionary vouches."""


@kernel
def _weigh(
    sources: Ints, targets: Ints, pairs: Ints, own: Floats, counts: Floats, likeness: Floats,
    source_weights: Floats, target_weights: Floats, out: Floats,
) -> None:  # fmt: skip
    for cell in range(len(own)):
        source, target, pair = np.uint64(sources[cell]), np.uint64(targets[cell]), np.uint64(pairs[cell])
        of_source = of_target = np.float32(1)
        for level in range(LEVELS):
            count, smoothing = max(counts[pair, level] - own[cell], np.float32(0)), _SMOOTHING[level]
            of_source = (count * source_weights[source, level] + smoothing * of_source) * target_weights[
                target, LEVELS + level
            ]
            of_target = (count * target_weights[target, level] + smoothing * of_target) * source_weights[
                source, LEVELS + level
            ]
            if level == 0:
                alike = max(likeness[pair] - _UNLIKE, np.float32(0))
                of_source += _COGNATE_RATIO * alike * alike
                of_target += _COGNATE_RATIO * alike * alike
        out[0, cell], out[1, cell] = of_source + np.float32(1e-9), of_target + np.float32(1e-9)


def emissions(
    words: tuple[Ints, Ints], pairs: Ints, own: Floats, known: PairCounts, sides: tuple[WordCounts, WordCounts]
) -> Floats:
    """Return two rows with a ratio for each cell: for emitting its source token, and its target token.

    Each cell has two `words`, a row of `known` in `pairs`, and has added its `own` to the counts.
    """
    out = np.empty((2, len(own)), np.float32)
    _weigh(*words, pairs, own, *known, sides[0].weights, sides[1].weights, out)
    return out
