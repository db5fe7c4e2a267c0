"""Vecalign (Thompson and Koehn 2019): a bead costs its cosine distance, relative to that of random sentences.

The paper encodes each run of sentences anew and refines a coarse alignment. Here a run's vector is the sum
of its sentences', and the band comes from nearest neighbours.
"""

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.sentences.auto.embedding_features import DotProducts
from bitextkit.sentences.classic.scoring import BeadScore, Lattice
from bitextkit.sentences.lattice.band import SHAPES, Band
from bitextkit.sentences.lattice.bead_batch import BeadBatch
from bitextkit.sentences.lattice.path import Path

_SAMPLE = 20_000
_NATS = 10  # What a cost of 1 counts for in the posteriors. The path does not depend on it.


def vecalign(lattice: Lattice, longest_bead: int, gap_percentile: float) -> Path:
    source, target = lattice.sides
    # A sentence's mean distance from the other side's sentences.
    source_distances = 1 - source.vectors @ target.vectors.mean(axis=0)
    target_distances = 1 - target.vectors @ source.vectors.mean(axis=0)
    running_distances = [np.append(0, np.cumsum(distances)) for distances in (source_distances, target_distances)]
    rng = np.random.default_rng(0)
    sources, targets = rng.integers(len(source), size=_SAMPLE), rng.integers(len(target), size=_SAMPLE)
    cosines = np.einsum("ij,ij->i", source.vectors[sources], target.vectors[targets])
    random_costs = 2 * (1 - cosines) / (source_distances[sources] + target_distances[targets] + 1e-6)
    gap_cost = np.quantile(random_costs, gap_percentile)

    def scorer(band: Band) -> BeadScore:
        dot_products = DotProducts.of(band, lattice.sides)

        def score(beads: BeadBatch) -> Floats:
            if not beads.two_sided:
                return np.full(beads.size, -_NATS * gap_cost)
            source_sums, target_sums = beads.sums(*running_distances)
            usual_distance = (source_sums / beads.source_size + target_sums / beads.target_size) / 2 + 1e-6
            distance = 1 - dot_products.cosines(beads)
            return -_NATS * distance * beads.source_size * beads.target_size / usual_distance

        return score

    shapes = [tuple(shape) for shape in SHAPES.tolist() if sum(shape) <= longest_bead]
    return lattice.best_path(dict.fromkeys(shapes, 0.0), scorer)
