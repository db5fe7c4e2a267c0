"""LASER's margin (Artetxe and Schwenk 2019), with the ratio and the "max" retrieval. Copies are passed over."""

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.core.matching import Candidates, one_to_one, rivals
from bitextkit.mining import dense_retrieval as dense
from bitextkit.mining.corpus import Corpora

MARGIN_THRESHOLD = 1.2


def margin(piles: Corpora, neighbours: int) -> tuple[Candidates, Floats]:
    found = [dense.neighbours(piles, side, neighbours) for side in (0, 1)]
    means = [
        np.bincount(own.queries, own.scores, len(pile)) / np.maximum(np.bincount(own.queries, minlength=len(pile)), 1)
        for own, pile in zip(found, piles, strict=True)
    ]
    pairs = Candidates.both_ways(*found)
    pairs = pairs.take(piles[0].prints[pairs.source] != piles[1].prints[pairs.target])
    scores = 2 * dense.cosines(piles, pairs) / np.maximum(means[0][pairs.source] + means[1][pairs.target], 1e-3)
    scores = scores.astype(np.float32)
    best = scores >= np.minimum(*(rivals(side, scores, 1, -np.inf)[:, 0] for side in pairs))
    chosen = np.flatnonzero(best)[one_to_one(pairs.take(best), scores[best])]
    return pairs.take(chosen), scores[chosen]
