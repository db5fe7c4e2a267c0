"""Moore (2002), "Fast and Accurate Sentence Alignment of Bilingual Corpora", and its extension Gargantua
(Braune and Fraser 2010).

Model 1 works on stems and counts each once in a sentence. Where Moore pools rare words, each pair's count
is lowered by 1. Gargantua's 1-n beads are found in the search itself, not by clustering after it.
"""

import math
from collections.abc import Mapping

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.lexical.model import Rows, TranslationRatios
from bitextkit.sentences.classic.model1 import model_one, sure_pairs
from bitextkit.sentences.classic.scoring import Candidates, Lattice, Score, Shape, both_ways
from bitextkit.sentences.inputs.side import Sides
from bitextkit.sentences.lattice.band import Band
from bitextkit.sentences.lattice.path import Path
from bitextkit.sentences.lattice.spans import Spans
from bitextkit.sentences.lattice.word_evidence import word_evidence
from bitextkit.words.counts import WordPairs

_MOORE = both_ways({(1, 1): 0.94, (1, 0): 0.01, (2, 1): 0.02})
_GARGANTUA = _MOORE | both_ways({(3, 1): 0.004, (4, 1): 0.001})
_TRAINING_POSTERIOR = 0.99
_FEWEST_PAIRS = 200
_UNIGRAM_SHARE = 0.4  # NULL's part in explaining a word.


def _length_score(sides: Sides) -> Score:
    """The target's length in words is Poisson given the source's, against its own distribution."""
    source, target = (side.text.offsets for side in sides)
    lengths = np.maximum(sides[1].text.lengths, 1)
    ratio, mean = max(target[-1], 1) / max(source[-1], 1), lengths.mean()
    log_factorials = np.array([math.lgamma(n + 1) for n in range(4 * int(lengths.max()) + 1)])
    alone = np.append(0, np.cumsum(-np.log(mean + 1) - lengths * np.log1p(1 / mean)))

    def score(beads: Candidates) -> Floats:
        if not beads.a or not beads.b:
            return np.zeros(len(beads.i))
        given, length = beads.sums(source, target)
        expected = np.maximum(given, 0.5) * ratio
        splits = (beads.b - 1) * np.log(length + 1)
        return length * np.log(expected) - expected - log_factorials[length] - splits - beads.sums(source, alone)[1]

    return score


def _explainer(sides: Sides, pairs: WordPairs) -> TranslationRatios:
    source, target = sides
    totals = np.bincount(pairs.source, pairs.counts, len(source.units))
    pairs = pairs._replace(counts=pairs.counts - np.minimum(pairs.counts, 1) * 0.9)
    pairs = pairs.take(np.flatnonzero(pairs.counts > 0.005 * (totals[pairs.source] + 1)))
    unigrams = target.frequencies / max(len(target.bags.values), 1)
    ratios = (1 - _UNIGRAM_SHARE) * pairs.counts / (totals[pairs.source] + 1) / unigrams[pairs.target]
    explained = np.bincount(pairs.target, ratios * source.frequencies[pairs.source], len(target.units)) / max(
        len(source.bags.values), 1
    )
    floor = (1 - explained).clip(_UNIGRAM_SHARE, 1).astype(np.float32).take(target.bags.values)
    nothing = WordPairs.none()
    return TranslationRatios(
        Rows.of(pairs.source, len(source.units), pairs.target, ratios),
        Rows.of(nothing.source, len(source), nothing.target, nothing.counts),
        floor,
    )


def _two_passes(lattice: Lattice, priors: Mapping[Shape, float], known: WordPairs) -> Path:
    sides, length = lattice.sides, _length_score(lattice.sides)
    first = lattice.best(priors, lambda _: length)
    pairs = sure_pairs(first, _TRAINING_POSTERIOR)
    explainer = _explainer(
        sides, model_one(sides, pairs if len(pairs) >= _FEWEST_PAIRS else sure_pairs(first, 0.7), known)
    )

    def scorer(band: Band) -> Score:
        by_source, _ = band.sentence_pairs()
        evidence = word_evidence(by_source, *sides, explainer).runs[0]
        return lambda beads: (
            length(beads) + beads._replace(a=min(beads.a, 1)).over_pairs(by_source, evidence[:, beads.a - 1])
        )

    return lattice.best(priors, scorer)


def moore(lattice: Lattice, known: WordPairs, threshold: float) -> Spans:
    path = _two_passes(lattice, _MOORE, known)
    kept = (path.sizes == 1).all(axis=1) & (path.posteriors >= threshold)
    return Spans(path.spans, path.posteriors).take(kept)


def gargantua(lattice: Lattice, known: WordPairs) -> Path:
    return _two_passes(lattice, _GARGANTUA, known)
