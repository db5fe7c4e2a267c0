"""hunalign (Varga et al. 2005, "Parallel Corpora for Medium Density Languages").

A bead scores the share of words that a word-for-word gloss has in common with the target, plus the
likeness of the lengths. Words are stems, the dictionary is learnt by Model 1 rather than by plain
co-occurrence, and 1-3 beads are searched for rather than merged afterwards.
"""

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.sentences.classic.gale_church import PRIORS, length_score
from bitextkit.sentences.classic.model1 import gloss, sure_pairs, train_model1
from bitextkit.sentences.classic.ngram_overlap import NgramOverlap
from bitextkit.sentences.classic.scoring import BeadScore, Lattice, log_priors
from bitextkit.sentences.inputs.side import TARGET
from bitextkit.sentences.lattice.band import Band
from bitextkit.sentences.lattice.bead_batch import BeadBatch
from bitextkit.sentences.lattice.path import Path
from bitextkit.words.counts import WordPairs

_WORD_WEIGHT = 28.0
_GAP_WEIGHT = 0.3
_PRIORS = PRIORS | log_priors({(3, 1): 0.005})


def _with_dictionary(lattice: Lattice, dictionary: WordPairs) -> Path:
    overlap = NgramOverlap(gloss(lattice.sides, dictionary), lattice.sides[TARGET].text)
    by_length = length_score(lattice.sides)

    def scorer(band: Band) -> BeadScore:
        pairs, _ = band.sentence_pairs()
        shared = overlap.shared(pairs)

        def score(beads: BeadBatch) -> Floats:
            if not beads.two_sided:
                return _GAP_WEIGHT * by_length(beads)
            sizes = beads.sums(*overlap.running_sizes)
            matches = np.minimum(beads.over_pairs(pairs, shared), np.minimum(*sizes))
            return _WORD_WEIGHT * matches / (np.maximum(*sizes) + 1) + by_length(beads)

        return score

    return lattice.best_path(_PRIORS, scorer)


def hunalign(lattice: Lattice, dictionary: WordPairs) -> Path:
    first_pass = _with_dictionary(lattice, dictionary)
    if len(dictionary.counts):
        return first_pass
    return _with_dictionary(lattice, train_model1(lattice.sides, sure_pairs(first_pass, 0.5), dictionary))
