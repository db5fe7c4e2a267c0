"""Aligning some stretches of the last pass again, with one side in pieces. The other side's sentences are the guide.

The points in this module have the columns `GUIDE` and `CUT`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints, offsets_of, ranges
from bitextkit.core.threads import parallel_map
from bitextkit.lexical.model import TranslationRatios
from bitextkit.sentences.auto.result import Pass
from bitextkit.sentences.auto.text_statistics import CLOSINGS, closings
from bitextkit.sentences.boundaries.pieces import Pieces
from bitextkit.sentences.boundaries.search import (
    CUT,
    GUIDE,
    LONGEST_GUIDE,
    BeadModel,
    Units,
    best_path,
    likely_beads,
)
from bitextkit.sentences.boundaries.word_order import Terms, word_scores
from bitextkit.sentences.inputs.side import ENDINGS, OPENINGS, QUOTE, Side
from bitextkit.sentences.lattice.band import Band
from bitextkit.sentences.lattice.banded_search import cut_chain
from bitextkit.sentences.lattice.candidate_anchors import Anchors
from bitextkit.sentences.lattice.path import Spans
from bitextkit.sentences.lattice.word_evidence import POOLED, word_evidence

_ROUGH_WORDS = 0.6  # The weight of Model 1's score.
_QUOTES_DIFFER = -1.5
_PARAGRAPHS_DIFFER = -1.5
# A bead gains this much, as a rough match of lengths and words already speaks for a break between two.
_BEAD_BONUS = 3.0
_UNMARKED_BONUS = 3.0  # There the odds of a break are shared among several places, and the best path takes only one.
_UNMARKED_CUES = 1.3  # Their weight there, where they have far more to learn from.
_SUREST_GUIDE = 2.6  # Log odds. Translators merge sentences, however sure the break is.
_SLACK = 4  # Sentences.


def _end_scores() -> Floats:
    ends_paragraph, ending = np.divmod(np.arange(CLOSINGS), ENDINGS)
    quoted = ending % 2
    by_quotes = _QUOTES_DIFFER * (quoted[:, None] != quoted)
    return np.asarray(by_quotes + _PARAGRAPHS_DIFFER * (ends_paragraph[:, None] != ends_paragraph))


def _start_scores() -> Floats:
    quoted = np.arange(OPENINGS) == QUOTE
    return np.asarray(_QUOTES_DIFFER * (quoted[:, None] != quoted))


class _Text(NamedTuple):
    """One side's stretches laid end to end, each as a section."""

    side: Side
    rows: Ints
    """In the whole."""
    units: Units
    terms: Terms
    unexplained: Floats
    """For each item of the bags."""

    @classmethod
    def of(cls, last: Pass, which: int, units: Side, sentences: Ints, odds: Floats, starts: Ints, stops: Ints) -> _Text:
        """`units` are sentences or pieces, and `sentences` has the position in them of each of the last pass's."""
        rows = ranges(starts, stops - starts)
        side = replace(units.take(rows), section_offsets=offsets_of(stops - starts))
        side.barred[side.section_offsets] = True
        sentence_of_row = sentences.searchsorted(rows, "right") - 1
        unexplained = last.lexicon.ratios[1 - which].unexplained
        by_term, by_item = (
            unexplained[last.sides[which].items_of(sentence_of_row[terms.rows], terms.values)]
            for terms in (side.text, side.bags)
        )
        # Only a sentence's length is one more than its letters.
        lengths = side.lengths - 1 + len(sentences) / (len(units) + 1)
        running_lengths = np.append(0, np.cumsum(lengths)) / last.statistics.mean_lengths[which]
        end_odds = np.append(0, odds[rows + 1])
        earliest = np.append(0, np.maximum.accumulate(np.arange(len(side)) * side.barred[:-1]))
        table = Units(running_lengths, end_odds, earliest, side.sections, closings(side), side.openings)
        return cls(side, rows, table, Terms(side.text.offsets, side.text.values, by_term), by_item)


class _Search(NamedTuple):
    guide: _Text
    pieces: _Text
    sentences: Ints
    """The positions in `pieces` that bound the last pass's sentences."""
    ratios: TranslationRatios
    variance: float
    margin: int

    def _rough_model(self, band: Band) -> BeadModel:
        rows = np.arange(1, len(band.first))
        pairs = Band.of(band.top, band.first[np.maximum(rows - LONGEST_GUIDE, 0)], band.stop[1:] - 1)
        evidence = word_evidence(pairs, self.guide.side, self.pieces.side, self.ratios).runs[POOLED, :, :LONGEST_GUIDE]
        words = np.zeros((pairs.size + 1, LONGEST_GUIDE))
        np.cumsum(_ROUGH_WORDS * evidence, axis=0, dtype=np.float64, out=words[1:])
        return BeadModel(_end_scores(), _start_scores(), self.variance, pairs, words)

    def around(self, anchors: Ints) -> Spans:
        """Return the two-sided beads of the best path near these points, which count the last pass's sentences."""
        by_sentence = Band.around(anchors, self.margin, _SLACK)
        band = Band.of(by_sentence.top, self.sentences[by_sentence.first], self.sentences[by_sentence.stop - 1] + 1)
        model = self._rough_model(band)
        likely = likely_beads(band, self.guide.units, self.pieces.units, model)
        rows, columns = band.points()
        points = np.column_stack([band.top + rows, columns])
        beads = Spans(points[likely.starts], points[likely.stops], likely.scores)
        is_paired = beads.two_sided
        if is_paired.any():
            paired = beads.take(is_paired)
            roughly_best = beads.take(best_path(band, likely)[0])
            term_count = len(self.pieces.side.terms)
            words = word_scores(self.guide.terms, self.pieces.terms, self.ratios, term_count, paired, roughly_best)
            likely.scores[is_paired] += words - model.word_scores(paired)
        best, posteriors = best_path(band, likely)
        best = best[is_paired[best]]
        certainty = np.column_stack([posteriors[likely.starts[best]], posteriors[likely.stops[best]]])
        return Spans(beads.starts[best], beads.stops[best], certainty)


class Stretches(NamedTuple):
    """Each lies between two points of the last path."""

    firsts: Ints
    lasts: Ints


def align_stretches(
    last: Pass, side: int, pieces: Pieces, sentences: Ints, odds: Sequence[Floats], stretches: Stretches, margin: int
) -> Spans:
    """Return their two-sided beads, each with the posteriors of its start and its stop in place of a score.

    `side` is the one in `pieces`, of which `sentences` bound the last pass's. `odds` are for the positions of the guide
    and of the pieces. The search strays from the last path by about one sentence more than the `margin`.
    """
    points = last.path.points[:, [1 - side, side]]
    starts, stops = points[stretches.firsts], points[stretches.lasts]
    guide_side = last.sides[1 - side]
    guide_odds = odds[GUIDE].clip(max=_SUREST_GUIDE) + _BEAD_BONUS + _UNMARKED_BONUS * pieces.unmarked
    positions = np.arange(len(guide_side) + 1)
    guide = _Text.of(last, 1 - side, guide_side, positions, guide_odds, starts[:, GUIDE], stops[:, GUIDE])
    cut_odds = odds[CUT] * (_UNMARKED_CUES if pieces.unmarked else 1)
    cut = _Text.of(last, side, pieces.side, sentences, cut_odds, sentences[starts[:, CUT]], sentences[stops[:, CUT]])
    ratios = last.lexicon.ratios[1 - side]
    ratios = TranslationRatios(ratios.translations, ratios.held_out.take(guide.rows), cut.unexplained)
    sentence_sizes = np.diff(sentences)[ranges(starts[:, CUT], (stops - starts)[:, CUT])]
    search = _Search(guide, cut, offsets_of(sentence_sizes), ratios, last.statistics.variance, margin)

    bead_counts = stretches.lasts - stretches.firsts
    beads = ranges(stretches.firsts, bead_counts)
    chain = np.cumsum(np.vstack([[0, 0], np.diff(points, axis=0)[beads]]), axis=0)
    weights = np.append(last.point_confidence[beads], 0)
    weights[offsets_of(bead_counts)] = np.inf
    by_block = parallel_map(search.around, cut_chain(Anchors(chain, weights)))
    return Spans(*map(np.concatenate, zip(*by_block, strict=True))).in_whole(guide.rows, cut.rows)
