"""Models in which each token chooses its partner alone: IBM 1, IBM 2 and fast_align.

    p(token j comes from i) = t(e_j | g_i) * (1 - null_share) * w(i/I - j/J) / (sum of w over all i)

They differ only in the weight w of a cell's distance from the diagonal. Brown et al. (1993)
give Model 2 a free table a(i | j, I, J); tying it by that distance lets it serve lengths it has not seen.
Its weights are tempered (see grid.py), and NULL's share is fixed, since EM would take it to almost nothing.
Dyer et al. (2013) move their tension from 4 by small gradient steps. Here it goes a fixed part of the way
to the likeliest value, which would itself be too tight, and NULL gets 0.2 rather than 0.08.
"""

from __future__ import annotations

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.kernel import kernel
from bitextkit.words.classic.grid import TEMPER, Expectation, Grid, Statistics

_STEPS = 240
DISTANCES = np.linspace(-1, 1, _STEPS + 1)
_IBM2_TIED_STEPS = 6
_IBM2_NULL = 0.15
_TENSIONS = np.linspace(0.1, 14, 140)
_USUAL_LENGTH = 50
_FIRST_TENSION = 4.0
_TENSION_STEP = 0.15
_FAST_ALIGN_NULL = 0.2


@kernel
def _expect(
    emitted_offsets: Ints, given_offsets: Ints, translations: Floats, nulls: Floats, weights: Floats, null_share: float,
    steps: Ints, posteriors: Floats, null_posteriors: Floats, links: Floats, exposures: Floats,
) -> float:  # fmt: skip
    """Return the log-likelihood. A `null_share` of 0 makes NULL as likely as an average position.

    For each distance, add the expected `links`, and to `exposures` what they would be per unit of weight.
    """
    start = np.uint64(0)
    log_likelihood = 0.0
    half = np.float32(len(weights) // 2)
    for pair in range(len(emitted_offsets) - 1):
        first = emitted_offsets[pair]
        height = emitted_offsets[pair + 1] - emitted_offsets[pair]
        width = np.uint64(given_offsets[pair + 1] - given_offsets[pair])
        # In a very long pair a fixed share would outweigh every single position.
        share = null_share * min(1, _USUAL_LENGTH / width) if null_share else 1 / (width + 1)
        for row in range(height):
            stride = half / np.float32(width)
            origin = half * np.float32(1 - (row + 1) / height) + stride + np.float32(0.5)
            all_weights = total = np.float32(0)
            for i in range(width):
                steps[i] = np.uint16(origin + stride * np.float32(i))
                posteriors[start + i] = translations[start + i] * weights[steps[i]]
                all_weights += weights[steps[i]]
                total += posteriors[start + i]
            scale = (1 - share) / all_weights
            likelihood = total * scale + share * nulls[first + row]
            log_likelihood += np.log(likelihood)
            null_posteriors[first + row] = share * nulls[first + row] / likelihood
            factor = np.float32(scale / likelihood)
            exposure = total * factor / all_weights
            for i in range(width):
                posteriors[start + i] *= factor
                links[steps[i]] += posteriors[start + i]
                exposures[steps[i]] += exposure
            start += width
    return log_likelihood


def tied_ratio(links: Floats, exposures: Floats) -> Floats:
    """Return the weights that raise the likelihood most, with neighbouring distances tied."""
    groups = (np.arange(len(links)) + _IBM2_TIED_STEPS // 2) // _IBM2_TIED_STEPS
    overall_ratio = links.sum() / (exposures.sum() + 1e-9)
    ratios = (np.bincount(groups, links) + overall_ratio + 1e-9) / (np.bincount(groups, exposures) + 1)
    return (ratios / ratios.max())[groups]


class Diagonal:
    def __init__(self, weights: Floats, null_share: float = 0.0) -> None:
        self.weights = weights.astype(np.float32)
        self.null_share = null_share

    @classmethod
    def ibm1(cls, _: Statistics) -> Diagonal:
        return cls(1 - 1e-3 * np.abs(DISTANCES))  # Just enough to give a tie to the word nearer the diagonal.

    @classmethod
    def ibm2(cls, counted: Statistics, tempered: bool = True) -> Diagonal:
        if "links" not in counted:
            return cls.ibm1(counted)
        weights = tied_ratio(counted["links"], counted["exposures"])
        if tempered:
            return cls(weights**TEMPER, _IBM2_NULL)
        unlinked = float(counted["unlinked"].sum()) + 0.1
        null_share = unlinked / (unlinked + float(counted["links"].sum()) + 1)
        return cls(weights, null_share)

    @classmethod
    def fast_align(cls, counted: Statistics) -> Diagonal:
        tension = _FIRST_TENSION
        if "links" in counted and counted["links"].any():
            logs = -np.outer(_TENSIONS, np.abs(DISTANCES))
            bound = logs @ counted["links"] - counted["links"].sum() * np.log(np.exp(logs) @ counted["exposures"])
            tension += _TENSION_STEP * (_TENSIONS[bound.argmax()] - tension)
        return cls(np.exp(-tension * np.abs(DISTANCES)), _FAST_ALIGN_NULL)

    def expect(self, grid: Grid, translations: Floats, nulls: Floats) -> Expectation:
        cells = np.empty_like(translations)
        unlinked = np.empty_like(nulls)
        links, exposures = np.zeros((2, len(DISTANCES)))
        steps = np.empty(len(grid.given.values), np.uint16)
        log_likelihood = _expect(
            grid.emitted.offsets, grid.given.offsets, translations, nulls, self.weights, self.null_share,
            steps, cells, unlinked, links, exposures,
        )  # fmt: skip
        statistics = {"links": links, "exposures": exposures, "unlinked": unlinked.sum(dtype=np.float64, keepdims=True)}
        return Expectation(cells, unlinked, statistics, log_likelihood)
