"""The words of a bead in both directions, and by their places in it, after IBM Model 2 (Brown et al. 1993).

A name just after a doubtful place may be explained by the sentence before it too. But it is missing from the next
sentence without it, and it stands far from where its translation does. With the guide's terms g and the pieces' t:

    words = 0.4 * sum over t of log(unexplained(t) + sum over g of order(g, t) * ratio(t | g) / (|guide| + 1))
          + 0.5 * sum over g of log(unexplained(g) + sum over t of order(g, t) * ratio(t | g) / (|pieces| + 1))

`order` says how much commoner than others links are between those two eighths of a bead. It is learnt from the text,
since languages order their words differently. A ratio is the same in both directions, by Bayes' rule.
"""

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints, offsets_of, ranges
from bitextkit.core.kernel import kernel
from bitextkit.lexical.model import Rows, TranslationRatios
from bitextkit.sentences.boundaries.search import CUT, GUIDE
from bitextkit.sentences.lattice.path import Spans

_PARTS = 8
# The links that each two parts start with, and more where they stand in the same place.
_ANYWHERE = 3.0
_IN_PLACE = 10.0
_FLATTENING = 0.6
_PIECES_WEIGHT = 0.4
_GUIDE_WEIGHT = 0.5
_MOST_TERMS = 200  # Of a guide sentence, so that time stays linear.


class Terms(NamedTuple):
    """The terms of the guide's sentences, or of the pieces, in order."""

    offsets: Ints
    terms: Ints
    unexplained: Floats


class _Ratios(NamedTuple):
    """For each guide sentence, its terms by the terms of the pieces that it may share a bead with."""

    top: int
    first: Ints
    width: Ints
    offsets: Ints
    values: Floats


@kernel
def _fill_ratios(
    guide: Terms, pieces: Terms, translations: Rows, held_out: Rows, ratios: _Ratios, by_term: Floats, totals: Floats
) -> None:
    """`by_term` and `totals` are scratch. What a sentence's own links have added is taken off all its terms alike."""
    for row in range(len(ratios.first)):
        sentence = ratios.top + row
        start = guide.offsets[sentence]
        size = min(guide.offsets[sentence + 1] - start, _MOST_TERMS)
        first, width, cells = ratios.first[row], ratios.width[row], ratios.offsets[row]
        for column in range(width):
            totals[column] = 1e-9
        for place in range(size):
            term = guide.terms[start + place]
            is_new = True
            for earlier in range(place):
                is_new &= guide.terms[start + earlier] != term
            for entry in range(translations.offsets[term], translations.offsets[term + 1]):
                by_term[translations.terms[entry]] = translations.amounts[entry]
            for column in range(width):
                ratios.values[cells + place * width + column] = by_term[pieces.terms[first + column]]
                totals[column] += is_new * by_term[pieces.terms[first + column]]
            for entry in range(translations.offsets[term], translations.offsets[term + 1]):
                by_term[translations.terms[entry]] = 0
        for entry in range(held_out.offsets[sentence], held_out.offsets[sentence + 1]):
            by_term[held_out.terms[entry]] += held_out.amounts[entry]
        for column in range(width):
            kept = max(1 - by_term[pieces.terms[first + column]] / totals[column], 0)
            for place in range(size):
                ratios.values[cells + place * width + column] *= kept
        for entry in range(held_out.offsets[sentence], held_out.offsets[sentence + 1]):
            by_term[held_out.terms[entry]] = 0


@kernel
def _score_beads(
    guide: Terms, pieces: Terms, ratios: _Ratios, starts: Ints, stops: Ints, order: Floats, sums: Floats,
    scores: Floats, links: Floats,
) -> None:  # fmt: skip
    """Fill the `scores`. If there is room for them, add the beads' expected `links` by place."""
    for bead in range(len(scores)):
        guide_start = guide.offsets[starts[bead, GUIDE]]
        guide_size = guide.offsets[stops[bead, GUIDE]] - guide_start
        start = pieces.offsets[starts[bead, CUT]]
        size = pieces.offsets[stops[bead, CUT]] - start
        for column in range(size):
            sums[column] = 0
        for sentence in range(starts[bead, GUIDE], stops[bead, GUIDE]):
            row = sentence - ratios.top
            for place in range(min(guide.offsets[sentence + 1] - guide.offsets[sentence], _MOST_TERMS)):
                token = guide.offsets[sentence] + place
                guide_part = int((token - guide_start + 0.5) * _PARTS / guide_size)
                cells = ratios.offsets[row] + place * ratios.width[row] + start - ratios.first[row]
                total = 0.0
                for column in range(size):
                    if ratios.values[cells + column] > 0:
                        ratio = ratios.values[cells + column] * order[guide_part, int((column + 0.5) * _PARTS / size)]
                        sums[column] += ratio
                        total += ratio
                likelihood = guide.unexplained[token] + total / (size + 1)
                scores[bead] += _GUIDE_WEIGHT * np.log(likelihood)
                if len(links):
                    for column in range(size):
                        part = int((column + 0.5) * _PARTS / size)
                        links[guide_part, part] += ratios.values[cells + column] / (size + 1) / likelihood
        for column in range(size):
            scores[bead] += _PIECES_WEIGHT * np.log(
                pieces.unexplained[start + column] + sums[column] / (guide_size + 1)
            )


def _ratios(guide: Terms, pieces: Terms, lexicon: TranslationRatios, term_count: int, beads: Spans) -> _Ratios:
    top, bottom = int(beads.starts[:, GUIDE].min()), int(beads.stops[:, GUIDE].max())
    sizes = (beads.stops - beads.starts)[:, GUIDE]
    rows = ranges(beads.starts[:, GUIDE] - top, sizes)
    first = np.full(bottom - top, len(pieces.terms))
    stop = np.zeros_like(first)
    np.minimum.at(first, rows, pieces.offsets[beads.starts[:, CUT]].repeat(sizes))
    np.maximum.at(stop, rows, pieces.offsets[beads.stops[:, CUT]].repeat(sizes))
    width = np.maximum(stop - first, 0)
    offsets = offsets_of(width * np.diff(guide.offsets[top : bottom + 1]).clip(max=_MOST_TERMS))
    ratios = _Ratios(top, first, width, offsets, np.empty(offsets[-1], np.float32))
    scratch = np.zeros(term_count, np.float32), np.empty(width.max())
    _fill_ratios(guide, pieces, lexicon.translations, lexicon.held_out, ratios, *scratch)
    return ratios


def word_scores(
    guide: Terms, pieces: Terms, lexicon: TranslationRatios, term_count: int, beads: Spans, best: Spans
) -> Floats:
    """Return the score of each two-sided bead. The order is learnt from the `best` ones, apart from any gaps."""
    ratios = _ratios(guide, pieces, lexicon, term_count, beads)
    sums = np.empty(ratios.width.max())

    def scores(beads: Spans, order: Floats, links: Floats) -> Floats:
        totals = np.zeros(len(beads.scores))
        _score_beads(guide, pieces, ratios, beads.starts, beads.stops, order, sums, totals, links)
        return totals

    distances = np.abs(np.arange(_PARTS) - np.arange(_PARTS)[:, None])
    links = _ANYWHERE + _IN_PLACE * 0.5**distances
    scores(best.take(best.two_sided), np.ones_like(links), links)
    order = links**_FLATTENING
    order /= order.mean(axis=0)
    order /= order.mean(axis=1, keepdims=True)
    return scores(beads, order, links[:0])
