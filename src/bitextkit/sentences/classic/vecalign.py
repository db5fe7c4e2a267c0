"""Vecalign (Thompson and Koehn 2019): a bead costs its cosine distance, relative to that of random sentences.

The paper encodes each run of sentences anew and refines a coarse alignment. Here a run's vector is the sum
of its sentences', and the band comes from nearest neighbours.
"""

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.sentences.auto.embedding_features import Meanings
from bitextkit.sentences.classic.scoring import Candidates, Lattice, Score
from bitextkit.sentences.lattice.band import SHAPES, Band
from bitextkit.sentences.lattice.path import Path

_SAMPLE = 20_000
_NATS = 10  # What a cost of 1 counts for in the posteriors. The path does not depend on it.


def vecalign(lattice: Lattice, longest_bead: int, gap_percentile: float) -> Path:
    sides, rng = lattice.sides, np.random.default_rng(0)
    # A sentence's mean distance from the other side's sentences, as running totals.
    distances = [1 - sides[n].vectors @ sides[1 - n].vectors.mean(axis=0) for n in (0, 1)]
    totals = [np.append(0, np.cumsum(side)) for side in distances]
    rows, columns = (rng.integers(len(side), size=_SAMPLE) for side in sides)
    cosines = np.einsum("ij,ij->i", sides[0].vectors[rows], sides[1].vectors[columns])
    gap = np.quantile(2 * (1 - cosines) / (distances[0][rows] + distances[1][columns] + 1e-6), gap_percentile)

    def scorer(band: Band) -> Score:
        meanings = Meanings.of(band, sides)

        def score(beads: Candidates) -> Floats:
            if not beads.a or not beads.b:
                return np.full(len(beads.i), -_NATS * gap)
            source, target = beads.sums(totals[0], totals[1])
            usual = (source / beads.a + target / beads.b) / 2 + 1e-6
            return -_NATS * (1 - meanings.cosines(*beads)) * beads.a * beads.b / usual

        return score

    return lattice.best({(a, b): 0.0 for a, b in SHAPES.tolist() if a + b <= longest_bead}, scorer)
