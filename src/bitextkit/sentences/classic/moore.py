"""Moore (2002), "Fast and Accurate Sentence Alignment of Bilingual Corpora", and its extension Gargantua
(Braune and Fraser 2010).

Model 1 works on stems and counts each once in a sentence. Where Moore pools rare words, each pair's count
is lowered by up to 0.9. Gargantua's 1-n beads are found in the search itself, not by clustering after it.
"""

import math
from collections.abc import Mapping

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.lexical.model import Rows, TranslationRatios
from bitextkit.sentences.classic.model1 import sure_pairs, train_model1
from bitextkit.sentences.classic.scoring import BeadScore, Lattice, log_priors
from bitextkit.sentences.inputs.side import TARGET, Sides
from bitextkit.sentences.lattice.band import Band
from bitextkit.sentences.lattice.bead_batch import BeadBatch, Shape
from bitextkit.sentences.lattice.path import Path, Spans
from bitextkit.sentences.lattice.word_evidence import POOLED, word_evidence
from bitextkit.words.counts import WordPairs

_MOORE = log_priors({(1, 1): 0.94, (1, 0): 0.01, (2, 1): 0.02})
_GARGANTUA = _MOORE | log_priors({(3, 1): 0.004, (4, 1): 0.001})
_TRAINING_POSTERIOR = 0.99
_FEWEST_PAIRS = 200
_POSTERIOR_IF_FEW = 0.7
_UNIGRAM_SHARE = 0.4  # NULL's part in explaining a word.


def _length_score(sides: Sides) -> BeadScore:
    """The target's length in words is Poisson given the source's, against its own distribution."""
    source_offsets, target_offsets = (side.text.offsets for side in sides)
    ratio = max(target_offsets[-1], 1) / max(source_offsets[-1], 1)
    sentence_lengths = np.maximum(sides[TARGET].text.lengths, 1)
    mean = sentence_lengths.mean()
    log_factorials = np.array([math.lgamma(n + 1) for n in range(4 * int(sentence_lengths.max()) + 1)])
    log_geometric = -np.log(mean + 1) - sentence_lengths * np.log1p(1 / mean)
    running_log_geometric = np.append(0, np.cumsum(log_geometric))

    def score(beads: BeadBatch) -> Floats:
        if not beads.two_sided:
            return np.zeros(beads.size)
        source_length, target_length = beads.sums(source_offsets, target_offsets)
        expected = np.maximum(source_length, 0.5) * ratio
        log_poisson = target_length * np.log(expected) - expected - log_factorials[target_length]
        log_ways_to_split = (beads.target_size - 1) * np.log(target_length + 1)
        _, log_if_unpaired = beads.sums(source_offsets, running_log_geometric)
        return log_poisson - log_ways_to_split - log_if_unpaired

    return score


def _translation_ratios(sides: Sides, pairs: WordPairs) -> TranslationRatios:
    """Turn Model 1's counts into ratios for the target given the source. Nothing is held out."""
    source, target = sides
    totals = np.bincount(pairs.source, pairs.counts, len(source.terms))
    pairs = pairs._replace(counts=pairs.counts - np.minimum(pairs.counts, 1) * 0.9)
    pairs = pairs.take(np.flatnonzero(pairs.counts > 0.005 * (totals[pairs.source] + 1)))
    unigrams = target.frequencies / max(len(target.bags.values), 1)
    ratios = (1 - _UNIGRAM_SHARE) * pairs.counts / (totals[pairs.source] + 1) / unigrams[pairs.target]
    ratio_sums = np.bincount(pairs.target, ratios * source.frequencies[pairs.source], len(target.terms))
    cover = ratio_sums / max(len(source.bags.values), 1)
    unexplained = (1 - cover).clip(_UNIGRAM_SHARE, 1).astype(np.float32)
    nothing = WordPairs.none()
    return TranslationRatios(
        Rows.of(pairs.source, len(source.terms), pairs.target, ratios),
        Rows.of(nothing.source, len(source), nothing.target, nothing.counts),
        unexplained.take(target.bags.values),
    )


def _two_passes(lattice: Lattice, priors: Mapping[Shape, float], dictionary: WordPairs) -> Path:
    sides = lattice.sides
    by_length = _length_score(sides)
    first_pass = lattice.best_path(priors, lambda _: by_length)
    pairs = sure_pairs(first_pass, _TRAINING_POSTERIOR)
    if len(pairs) < _FEWEST_PAIRS:
        pairs = sure_pairs(first_pass, _POSTERIOR_IF_FEW)
    ratios = _translation_ratios(sides, train_model1(sides, pairs, dictionary))

    def scorer(band: Band) -> BeadScore:
        by_source, _ = band.sentence_pairs()
        evidence = word_evidence(by_source, *sides, ratios).runs[POOLED]

        def score(beads: BeadBatch) -> Floats:
            # The row of the last source sentence speaks for the whole run.
            last_sources = beads._replace(source_size=min(beads.source_size, 1))
            return by_length(beads) + last_sources.over_pairs(by_source, evidence[:, beads.source_size - 1])

        return score

    return lattice.best_path(priors, scorer)


def moore(lattice: Lattice, dictionary: WordPairs, threshold: float) -> Spans:
    path = _two_passes(lattice, _MOORE, dictionary)
    return path.spans(path.posteriors).take(path.one_to_one & (path.posteriors >= threshold))


def gargantua(lattice: Lattice, dictionary: WordPairs) -> Path:
    return _two_passes(lattice, _GARGANTUA, dictionary)
