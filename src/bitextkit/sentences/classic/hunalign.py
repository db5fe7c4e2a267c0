"""hunalign (Varga et al. 2005, "Parallel Corpora for Medium Density Languages").

A bead scores the share of words that a word-for-word gloss has in common with the target, plus the
likeness of the lengths. Words are stems, the dictionary is learnt by Model 1 rather than by plain
co-occurrence, and 1-3 beads are searched for rather than merged afterwards.
"""

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.sentences.classic.gale_church import PRIORS, length_score
from bitextkit.sentences.classic.model1 import gloss, model_one, sure_pairs
from bitextkit.sentences.classic.ngram_overlap import Overlap
from bitextkit.sentences.classic.scoring import Candidates, Lattice, Score, both_ways
from bitextkit.sentences.lattice.band import Band
from bitextkit.sentences.lattice.path import Path
from bitextkit.words.counts import WordPairs

_WORD_WEIGHT = 28.0
_GAP_WEIGHT = 0.3
_PRIORS = PRIORS | both_ways({(3, 1): 0.005})


def _with_dictionary(lattice: Lattice, dictionary: WordPairs) -> Path:
    overlap, length = Overlap(gloss(lattice.sides, dictionary), lattice.sides[1].text), length_score(lattice.sides)

    def scorer(band: Band) -> Score:
        pairs, _ = band.sentence_pairs()
        shared = overlap.shared(pairs)

        def score(beads: Candidates) -> Floats:
            if not beads.a or not beads.b:
                return _GAP_WEIGHT * length(beads)
            sizes = beads.sums(*overlap.sizes)
            common = beads.over_pairs(pairs, shared)
            return _WORD_WEIGHT * np.minimum(common, np.minimum(*sizes)) / (np.maximum(*sizes) + 1) + length(beads)

        return score

    return lattice.best(_PRIORS, scorer)


def hunalign(lattice: Lattice, known: WordPairs) -> Path:
    first = _with_dictionary(lattice, known)
    if len(known.counts):
        return first
    return _with_dictionary(lattice, model_one(lattice.sides, sure_pairs(first, 0.5), known))
