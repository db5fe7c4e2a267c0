"""Gale and Church (1993), "A Program for Aligning Sentences in Bilingual Corpora".

The paper fixes the ratio of lengths at 1. Here it is that of the two texts, so that any two scripts
work, and blanks do not count.
"""

import math

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.sentences.classic.scoring import BeadScore, Lattice, log_priors
from bitextkit.sentences.inputs.side import Sides
from bitextkit.sentences.lattice.bead_batch import BeadBatch
from bitextkit.sentences.lattice.path import Path
from bitextkit.sentences.methods import GaleChurch

PRIORS = log_priors({(1, 1): 0.89, (1, 0): 0.0099, (2, 1): 0.089, (2, 2): 0.011})
_DEVIATIONS = np.linspace(0, 30, 3001)
_LOG_TAILS = np.log([math.erfc(deviation / math.sqrt(2)) for deviation in _DEVIATIONS])


def length_score(sides: Sides, variance: float = GaleChurch.variance) -> BeadScore:
    """The log probability of a difference in length at least as large as the bead's."""
    totals = [side.lengths.sum() for side in sides]
    running_lengths = [side.running_lengths * max(totals) / total for side, total in zip(sides, totals, strict=True)]

    def score(beads: BeadBatch) -> Floats:
        source, target = beads.sums(*running_lengths)
        deviations = np.abs(target - source) / np.sqrt(variance * (source + target) / 2)
        nearest_steps = (deviations / _DEVIATIONS[1] + 0.5).astype(np.int64)
        return _LOG_TAILS.take(nearest_steps, mode="clip")

    return score


def gale_church(lattice: Lattice, variance: float = GaleChurch.variance) -> Path:
    score = length_score(lattice.sides, variance)
    return lattice.best_path(PRIORS, lambda _: score)
