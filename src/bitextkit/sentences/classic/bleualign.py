"""Bleualign (Sennrich and Volk 2010, "MT-based Sentence Alignment for OCR-generated Parallel Texts").

A bead scores the harmonic mean of BLEU over unigrams and bigrams, taken both ways. The paper finds 1-1
anchors, then tries merges, then fills the gaps by length; here one search weighs BLEU first and length
second. Without a translation it makes its own, with the pruned phrase table of a Gale-Church pass
but no language model.
"""

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged
from bitextkit.core.progress import show_progress
from bitextkit.phrases.extraction import extract, ngrams_of
from bitextkit.phrases.monotone_decoder import translated
from bitextkit.phrases.pruning import pruned
from bitextkit.results.tokens import TokenizedText
from bitextkit.sentences.classic.gale_church import PRIORS, gale_church, length_score
from bitextkit.sentences.classic.model1 import gloss, sure_pairs, training_text
from bitextkit.sentences.classic.ngram_overlap import NgramOverlap
from bitextkit.sentences.classic.scoring import BeadScore, Lattice, log_priors
from bitextkit.sentences.inputs.side import SOURCE, TARGET, Sides
from bitextkit.sentences.lattice.band import Band
from bitextkit.sentences.lattice.bead_batch import BeadBatch
from bitextkit.sentences.lattice.path import Path
from bitextkit.text.vocabulary import look_up, positions
from bitextkit.words.auto.engine import AutoEngine
from bitextkit.words.counts import WordPairs
from bitextkit.words.linking import link_words
from bitextkit.words.training_corpus import TrainingCorpus

_BLEU_WEIGHT = 60.0
_GAP_WEIGHT = 0.3
_BIGRAM_SMOOTHING = 0.5
_PRIORS = PRIORS | log_priors({(3, 1): 0.005})
_LONGEST_PHRASE = 4


def _translate(sides: Sides, pairs: Ints, dictionary: WordPairs) -> Ragged:
    """Return the source in the target's terms, by a pruned phrase table of these sentence pairs.

    Terms that the table lacks are looked up in the dictionary, or copied.
    """
    source_text, target_text = training_text(sides, pairs)
    glosses = gloss(sides, dictionary)
    if not len(source_text.ids):
        return glosses
    source, target = (TokenizedText([""] * len(text.ids), text.words, text.ids) for text in (source_text, target_text))
    with show_progress(False):
        engine = AutoEngine.train(TrainingCorpus.of(source_text, target_text), dictionary)
        links = link_words(engine, (source, target), (), engine.threshold, None)
        ngrams = ngrams_of(links, _LONGEST_PHRASE)
        table = pruned(extract(links, ngrams), ngrams, None)
    source_terms, target_terms = (
        look_up(phrases.words, positions(side.terms)) for phrases, side in zip(table.sides, sides, strict=True)
    )
    # Each token's gloss is numbered after the table's words.
    gloss_numbers = len(target_terms) + np.arange(len(glosses.values))
    translation = translated(sides[SOURCE].text, table, source_terms, gloss_numbers, _LONGEST_PHRASE)
    return translation.mapped(np.append(target_terms, glosses.values))


def _matches(overlap: NgramOverlap, pairs: Band, shared: Floats, beads: BeadBatch) -> tuple[Floats, Floats]:
    """Return each bead's shared n-grams, and a row for each side of all its n-grams."""
    sizes = np.maximum(beads.sums(*overlap.running_sizes), 1)
    return np.minimum(beads.over_pairs(pairs, shared), sizes.min(axis=0)), sizes


def bleualign(lattice: Lattice, dictionary: WordPairs, translation: Ragged | None) -> Path:
    sides = lattice.sides
    if translation is None:
        translation = _translate(sides, sure_pairs(gale_church(lattice), 0.5), dictionary)
    unigrams = NgramOverlap(translation, sides[TARGET].text)
    bigrams = NgramOverlap(translation, sides[TARGET].text, bigrams=True)
    by_length = length_score(sides)

    def scorer(band: Band) -> BeadScore:
        pairs, _ = band.sentence_pairs()
        shared_unigrams = unigrams.shared(pairs)
        shared_bigrams = bigrams.shared(pairs)

        def score(beads: BeadBatch) -> Floats:
            if not beads.two_sided:
                return _GAP_WEIGHT * by_length(beads)
            unigram_matches, unigram_counts = _matches(unigrams, pairs, shared_unigrams, beads)
            bigram_matches, bigram_counts = _matches(bigrams, pairs, shared_bigrams, beads)
            precisions = unigram_matches * (bigram_matches + _BIGRAM_SMOOTHING) / (unigram_counts * (bigram_counts + 1))
            brevity_penalties = np.exp(np.minimum(1 - unigram_counts[::-1] / unigram_counts, 0))
            forward, backward = brevity_penalties * np.sqrt(precisions)
            return _BLEU_WEIGHT * 2 * forward * backward / (forward + backward + 1e-9) + by_length(beads)

        return score

    return lattice.best_path(_PRIORS, scorer)
