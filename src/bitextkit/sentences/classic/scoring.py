"""The search that the classic methods share: Viterbi over a band, with a score that is written for arrays of beads."""

from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.lexical.cognates import find_cognates
from bitextkit.lexical.prior import LexicalPrior
from bitextkit.sentences.inputs.side import Sides
from bitextkit.sentences.lattice.anchors import first_chains
from bitextkit.sentences.lattice.band import SHAPES, Band
from bitextkit.sentences.lattice.banded_search import align_once
from bitextkit.sentences.lattice.bead_batch import BeadBatch, Shape, bead_batches
from bitextkit.sentences.lattice.candidate_anchors import Anchors
from bitextkit.sentences.lattice.dynamic_programming import forward_backward, viterbi
from bitextkit.sentences.lattice.path import Path

BeadScore = Callable[[BeadBatch], Floats]
_MARGIN = 4


class Lattice:
    """The documents, with the default engine's first anchor chain, which only places the band."""

    def __init__(self, sides: Sides) -> None:
        self.sides = sides

    @cached_property
    def _chain(self) -> Anchors:
        cognates = LexicalPrior.none(self.sides)._replace(pairs=find_cognates(self.sides))
        _, chain = first_chains(self.sides, cognates.sure())[0]
        return chain

    def best_path(self, priors: Mapping[Shape, float], scorer: Callable[[Band], BeadScore]) -> Path:
        """Return the likeliest path. `priors` gives the shapes and their log weights; `scorer` prepares for a band."""

        def search(band: Band) -> Path:
            score = scorer(band)
            scores = np.full((band.size, len(SHAPES)), -np.inf, np.float32)
            for cells, beads in bead_batches(band, self.sides, priors):
                scores[cells, beads.shape_number] = priors[beads.shape] + score(beads)
            points, shapes = viterbi(band, scores)
            posteriors = forward_backward(band, scores, gap_bonus=0).posteriors
            return Path(points, posteriors[band.cells(points[1:]), shapes], evidence=np.zeros(len(shapes)))

        return align_once(search, self._chain, _MARGIN)


def log_priors(probabilities: Mapping[Shape, float]) -> dict[Shape, float]:
    """Return the logarithms of probabilities that hold for each shape and its mirror image."""
    priors = {}
    for (source_size, target_size), probability in probabilities.items():
        priors[source_size, target_size] = priors[target_size, source_size] = float(np.log(probability))
    return priors
