"""LASER's margin (Artetxe and Schwenk 2019), with the ratio and the "max" retrieval. Copies are passed over."""

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.core.matching import Candidates, SearchHits, one_to_one
from bitextkit.mining.corpus import Corpora, ScoredCandidates, are_copies, best_runner_up
from bitextkit.mining.dense_retrieval import cosines_of, nearest_neighbours

MARGIN_THRESHOLD = 1.2


def _mean_cosines(neighbours: SearchHits, sentences: int) -> Floats:
    counts = np.bincount(neighbours.queries, minlength=sentences)
    return np.bincount(neighbours.queries, neighbours.scores, sentences) / np.maximum(counts, 1)


def mine_by_margin(corpora: Corpora, neighbour_count: int) -> ScoredCandidates:
    """Return pairs that use each sentence once, the best first."""
    neighbours = [nearest_neighbours(corpora, side, neighbour_count) for side in (0, 1)]
    source_means, target_means = (_mean_cosines(neighbours[side], len(corpora[side])) for side in (0, 1))
    pairs = Candidates.both_ways(*neighbours)
    pairs = pairs.take(~are_copies(corpora, pairs))
    neighbourhood = np.maximum(source_means[pairs.source] + target_means[pairs.target], 1e-3)
    margins = (2 * cosines_of(corpora, pairs) / neighbourhood).astype(np.float32)
    best_either_way = margins >= np.minimum(*(best_runner_up(rows, margins) for rows in pairs))
    best = ScoredCandidates(pairs, margins).take(best_either_way)
    return best.take(one_to_one(*best))
