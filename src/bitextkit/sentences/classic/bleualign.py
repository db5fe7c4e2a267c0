"""Bleualign (Sennrich and Volk 2010, "MT-based Sentence Alignment for OCR-generated Parallel Texts").

A bead scores the harmonic mean of BLEU over unigrams and bigrams, taken both ways. The paper finds 1-1
anchors, then tries merges, then fills the gaps by length; here one search weighs BLEU first and length
second. Without a translation it makes its own, with the pruned phrase table of a Gale-Church pass
but no language model.
"""

import numpy as np

from bitextkit.core.arrays import Floats, Ragged
from bitextkit.sentences.classic.gale_church import PRIORS, gale_church, length_score
from bitextkit.sentences.classic.model1 import sure_pairs
from bitextkit.sentences.classic.ngram_overlap import Overlap
from bitextkit.sentences.classic.own_translation import own_translation
from bitextkit.sentences.classic.scoring import Candidates, Lattice, Score, both_ways
from bitextkit.sentences.lattice.band import Band
from bitextkit.sentences.lattice.path import Path
from bitextkit.words.counts import WordPairs

_BLEU_WEIGHT = 60.0
_GAP_WEIGHT = 0.3
_BIGRAM_SMOOTHING = 0.5
_PRIORS = PRIORS | both_ways({(3, 1): 0.005})


def bleualign(lattice: Lattice, known: WordPairs, translation: Ragged | None) -> Path:
    sides = lattice.sides
    if translation is None:
        translation = own_translation(sides, sure_pairs(gale_church(lattice), 0.5), known)
    orders, length = [Overlap(translation, sides[1].text, bigrams) for bigrams in (False, True)], length_score(sides)

    def scorer(band: Band) -> Score:
        pairs, _ = band.sentence_pairs()
        counts = [order.shared(pairs) for order in orders]

        def score(beads: Candidates) -> Floats:
            if not beads.a or not beads.b:
                return _GAP_WEIGHT * length(beads)
            sizes = [np.maximum(beads.sums(*order.sizes), 1) for order in orders]
            unigrams, bigrams = (
                np.minimum(beads.over_pairs(pairs, shared), size.min(axis=0))
                for shared, size in zip(counts, sizes, strict=True)
            )
            brevity = np.exp(np.minimum(1 - sizes[0][::-1] / sizes[0], 0))
            one, other = brevity * np.sqrt(unigrams * (bigrams + _BIGRAM_SMOOTHING) / (sizes[0] * (sizes[1] + 1)))
            return _BLEU_WEIGHT * 2 * one * other / (one + other + 1e-9) + length(beads)

        return score

    return lattice.best(_PRIORS, scorer)
