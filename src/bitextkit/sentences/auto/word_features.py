"""The lexical model in the lattice: what it says of a band's beads, and what it learns from a path.

    words(bead) = sum over its target sentences T of pooled(T | its source run) + the same with the sides changed

This is the log-likelihood ratio of IBM Model 1 in both directions, with leave-one-out counts; `lattice.word_evidence`
defines its terms. As in Moore (2002), the lexicon is trained on the beads of the pass before.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ragged, ranges
from bitextkit.lexical.model import LexicalModel, TermLinks
from bitextkit.lexical.self_training import links_between
from bitextkit.sentences.inputs.side import Sides
from bitextkit.sentences.lattice.band import Band
from bitextkit.sentences.lattice.path import Path
from bitextkit.sentences.lattice.word_evidence import BeadWordEvidence, word_evidence
from bitextkit.words.auto.backoff import Vocabulary
from bitextkit.words.counts import WordPairs

_LEAST_CONFIDENCE = 0.2
_LONGEST_BEAD = 400  # Terms.
_MOST_TERMS = 1_000_000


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


def vocabularies_of(sides: Sides) -> list[Vocabulary]:
    """Return the terms and their counts, which the word aligner takes for words."""
    return [Vocabulary(side.terms, np.bincount(side.text.values, minlength=len(side.terms)) * 1.0) for side in sides]


def learn_links(
    sides: Sides, vocabularies: Sequence[Vocabulary], dictionary_pairs: WordPairs, path: Path, confidence: Floats
) -> TermLinks | None:
    """Return the links in the beads that may be right, or None if there are none."""
    bead_offsets = [sides[side].text.offsets[path.points[:, side]] for side in (0, 1)]
    sizes = np.diff(bead_offsets, axis=1)
    usable = (confidence >= _LEAST_CONFIDENCE) & (sizes.min(axis=0) > 0) & (sizes.max(axis=0) <= _LONGEST_BEAD)
    beads = np.flatnonzero(usable)
    beads = beads[:: 1 + int(sizes[0, beads].sum()) // _MOST_TERMS]
    if not len(beads):
        return None
    weights = confidence[beads]
    texts = [Ragged(sides[side].text.values, bead_offsets[side]).take(beads) for side in (0, 1)]
    links, linked_tokens = links_between(texts, vocabularies, dictionary_pairs, weights)
    sentences = []
    occurrences = []
    for side, text in enumerate(texts):
        tokens_in_side = ranges(bead_offsets[side][beads], text.lengths)
        sentences.append(sides[side].text.rows[tokens_in_side[linked_tokens[side]]])
        occurrences.append(np.bincount(text.values, weights.repeat(text.lengths), len(sides[side].terms)))
    return TermLinks(links, (sentences[0], sentences[1]), (occurrences[0], occurrences[1]))
