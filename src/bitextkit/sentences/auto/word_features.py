"""The lexical model in the lattice: what it says of a band's beads, and what it learns from a path.

    words(bead) = sum over its target sentences T of pooled(T | its source run) + the same with the sides changed

This is the log-likelihood ratio of IBM Model 1 in both directions, with leave-one-out counts; `lattice.word_evidence`
defines its terms. As in Moore (2002), the lexicon is trained on the beads of the pass before.

A long text has more of its common terms than it takes to learn them. So there a term t stays in a training bead with
probability enough / count(t), much as in word2vec (Mikolov et al. 2013), where `enough` leaves each side 40% of its
text. A bead draws once for both sides, so that a term and its translation stay or go together.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged
from bitextkit.lexical.model import LexicalModel, TermLinks
from bitextkit.lexical.self_training import LARGE, links_between
from bitextkit.sentences.inputs.side import SOURCE, TARGET, Sides
from bitextkit.sentences.lattice.band import Band
from bitextkit.sentences.lattice.path import Path
from bitextkit.sentences.lattice.word_evidence import BeadWordEvidence, word_evidence
from bitextkit.words.auto.backoff import Vocabulary
from bitextkit.words.counts import WordPairs

_LEAST_CONFIDENCE = 0.2
_LONGEST_BEAD = 400  # Terms.
_MOST_TERMS = 1_000_000
_KEPT_SHARE = 0.4
_GOLDEN_RATIO = (1 + 5**0.5) / 2  # The fractions of its multiples spread evenly.


class WordFeatures(NamedTuple):
    """The words' evidence in a band, for sentence pairs in rows by source and by target."""

    given_source: BeadWordEvidence
    given_target: BeadWordEvidence

    @classmethod
    def of(cls, band: Band, sides: Sides, lexicon: LexicalModel) -> WordFeatures:
        source, target = sides
        by_source, by_target = band.sentence_pairs()
        return cls(
            word_evidence(by_source, source, target, lexicon.ratios[0]),
            word_evidence(by_target, target, source, lexicon.ratios[1]),
        )


def _shares_kept(counts: Ints) -> Floats:
    """Return, for each term of a long text, the share of its occurrences that stay."""
    rising = np.sort(counts)
    kept_if_enough = rising.cumsum() + rising * np.arange(len(rising))[::-1]
    enough = np.interp(_KEPT_SHARE * counts.sum(), kept_if_enough, rising)
    return np.asarray(enough / np.maximum(counts, enough))


class LinkLearner:
    """Trains the word aligner on a path's beads. The terms must stay the same, however they are cut into sentences."""

    def __init__(self, sides: Sides, dictionary_pairs: WordPairs) -> None:
        self._dictionary_pairs = dictionary_pairs
        self._is_long = len(sides[SOURCE].text.values) > LARGE
        self._shares = []
        self._vocabularies = []
        for side in sides:
            counts = np.bincount(side.text.values, minlength=len(side.terms))
            shares = _shares_kept(counts) if self._is_long else np.ones(len(counts))
            self._shares.append(shares.astype(np.float32))
            self._vocabularies.append(Vocabulary(side.terms, counts * shares))

    def _tokens(self, sides: Sides, points: Ints, beads: Ints, side: int) -> Ragged:
        """Return, for each of the `beads`, the positions in a side's text of the terms that stay."""
        text = sides[side].text
        bead_offsets = text.offsets[points[:, side]]
        draws = np.ones(len(points) - 1, np.float32)
        draws[beads] = beads * _GOLDEN_RATIO % 1
        stays = self._shares[side].take(text.values) > draws.repeat(np.diff(bead_offsets))
        tokens = np.flatnonzero(stays)
        return Ragged(tokens, tokens.searchsorted(bead_offsets))

    def links(self, sides: Sides, path: Path, confidence: Floats) -> TermLinks | None:
        """Return the links in the beads that may be right, or None if there are none."""
        sizes = np.diff([sides[side].text.offsets[path.points[:, side]] for side in (SOURCE, TARGET)], axis=1)
        usable = np.flatnonzero((confidence >= _LEAST_CONFIDENCE) & (sizes.max(axis=0) <= _LONGEST_BEAD))
        tokens = [self._tokens(sides, path.points, usable, side) for side in (SOURCE, TARGET)]
        beads = np.flatnonzero((tokens[SOURCE].lengths > 0) & (tokens[TARGET].lengths > 0))
        beads = beads[:: 1 + len(tokens[SOURCE].values) // _MOST_TERMS]
        if not len(beads):
            return None
        weights = confidence[beads]
        tokens = [by_bead.take(beads) for by_bead in tokens]
        texts = [tokens[side].mapped(sides[side].text.values) for side in (SOURCE, TARGET)]
        links, linked = links_between(texts, self._vocabularies, self._dictionary_pairs, weights, self._is_long)
        sentences = []
        occurrences = []
        for side, text in enumerate(texts):
            sentences.append(sides[side].text.rows[tokens[side].values[linked[side]]])
            occurrences.append(np.bincount(text.values, weights.repeat(text.lengths), len(sides[side].terms)))
        return TermLinks(links, (sentences[0], sentences[1]), (occurrences[0], occurrences[1]))
