"""What the words of a bead say: a lexicon learnt from the last alignment, and the evidence it gives.

A word counts against a bead only as far as the lexicon could have explained it. The links that came
from a sentence are left out when that sentence is judged, so no bead confirms itself.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints, Ragged
from bitextkit.core.kernel import inline, kernel
from bitextkit.core.pair_index import PairIndex, group_by
from bitextkit.core.threads import parallel_map
from bitextkit.lexical.bags import BothBags
from bitextkit.lexical.prior import LexicalPrior
from bitextkit.sentences.inputs.side import Side, Sides
from bitextkit.sentences.lattice.band import LONGEST_RUN, Band
from bitextkit.words.counts import WordPairs

_SMOOTHING = 1.5  # Added to the occurrences of the given unit.
_TRUST = 0.9  # The most that the lexicon is expected to explain of any unit.
_DISCOUNT = 0.3  # Taken off each pair's links, since a rare one may be an accident.
_WEAKEST = 0.01
_UNEVEN = 1.6
_RING = 8
_MOST_CROSSING = 8.0


class TermLinks(NamedTuple):
    """The word links of the last alignment."""

    units: WordPairs
    sentences: tuple[Ints, Ints]
    """Each link's source sentence and target sentence."""
    occurrences: tuple[Floats, Floats]
    """How often each side's units occur in the text that the links came from."""


class Rows(NamedTuple):
    """Rows of (unit, amount)."""

    offsets: Ints
    units: Ints
    amounts: Floats

    @classmethod
    def of(cls, rows: Ints, row_count: int, units: Ints, amounts: Floats) -> Rows:
        order = group_by(rows, row_count)
        return cls(
            order.offsets, units.take(order.values).astype(np.uint32), amounts.take(order.values).astype(np.float32)
        )


class TranslationRatios(NamedTuple):
    """Explains the words of one side by those of the other, the given side."""

    translations: Rows
    """For each given unit, p(unit | given unit) / p(unit)."""
    own: Rows
    """For each given sentence, the part of that which its own links make up."""
    unexplained: Floats
    """For each item of the explained side's bags, the chance that the lexicon has nothing for it."""

    def take(self, given_rows: Ints, explained: Side, rows: Ints) -> TranslationRatios:
        """Return the explainer for some of the sentences of both sides."""
        own = Ragged(np.arange(len(self.own.units)), self.own.offsets).take(given_rows)
        floors = Ragged(self.unexplained, explained.bags.offsets).take(rows).values
        return TranslationRatios(
            self.translations, Rows(own.offsets, self.own.units[own.values], self.own.amounts[own.values]), floors
        )


def _explainer(
    sides: BothBags, side: int, known: LexicalPrior, links: TermLinks, link_pairs: Ints, discounts: Floats
) -> TranslationRatios:
    given, explained = sides[side], sides[1 - side]
    given_units, units = known.pairs[side], known.pairs[1 - side]
    weights = 1 / (known.occurrences[side] + _SMOOTHING)[given_units]
    counts = known.pairs.counts * discounts
    kept = np.flatnonzero(counts * weights > _WEAKEST)
    # What a count of 1 explains of the unit's occurrences. A side far longer than the other is not all translated.
    longer = (len(explained.bags.values) + 1) / (len(given.bags.values) + 1)
    weights *= longer / np.clip(longer, 1 / _UNEVEN, _UNEVEN)
    shares = np.zeros(len(weights))
    shares[kept] = (weights * given.frequencies[given_units] / explained.frequencies[units])[kept]
    covered = np.bincount(units, shares * counts, len(explained.units)) + 1e-9
    # The ratio of a unit averages 1 over random partners, however much of it is covered.
    capped = np.minimum(covered, 1) / covered
    ratios = shares * (_TRUST * len(given.bags.values) * capped[units] / given.frequencies[given_units])
    own_counts = links.units.counts * discounts[link_pairs]
    items = explained.items_of(links.sentences[1 - side], links.units[1 - side])
    own_cover = np.bincount(items, own_counts * shares[link_pairs], len(explained.bags.values))
    cover = (covered.take(explained.bags.values) - own_cover) * capped.take(explained.bags.values)
    cover = cover.clip(known.elsewhere[1 - side].take(explained.bags.values), 1)
    return TranslationRatios(
        Rows.of(given_units[kept], len(given.units), units[kept], (ratios * counts)[kept]),
        Rows.of(links.sentences[side], len(given), links.units[1 - side], own_counts * ratios[link_pairs]),
        (1 - _TRUST * cover).astype(np.float32),
    )


class LexicalModel(NamedTuple):
    explainers: tuple[TranslationRatios, TranslationRatios]
    """Given the source, then given the target."""
    sure: WordPairs
    """The pairs that are good enough to find anchors by."""

    @classmethod
    def of(cls, sides: BothBags, prior: LexicalPrior, links: TermLinks | None = None) -> LexicalModel:
        if links is None:
            nowhere = np.empty(0, np.int32)
            links = TermLinks(WordPairs.none(), (nowhere, nowhere), LexicalPrior.none(sides).occurrences)
        index = PairIndex()
        prior_pairs, link_pairs = (index.add(pairs.source, pairs.target) for pairs in (prior.pairs, links.units))
        linked = np.bincount(link_pairs, links.units.counts, len(index))
        pairs = WordPairs(index.first, index.second, linked + np.bincount(prior_pairs, prior.pairs.counts, len(index)))
        source, target = (np.maximum(links.occurrences[n] - 1, 0) + prior.occurrences[n] for n in (0, 1))
        known = LexicalPrior(pairs, (source, target), prior.elsewhere)
        discounts = 1 - _DISCOUNT * np.minimum(linked, 1) / np.maximum(pairs.counts, 1)
        first, second = parallel_map(lambda side: _explainer(sides, side, known, links, link_pairs, discounts), (0, 1))
        beyond_own = pairs._replace(counts=pairs.counts - np.minimum(linked, 1))
        return cls((first, second), known._replace(pairs=beyond_own).sure())

    def take(self, sides: Sides, source: Ints, target: Ints) -> LexicalModel:
        first, second = self.explainers
        return LexicalModel((first.take(source, sides[1], target), second.take(target, sides[0], source)), self.sure)


@inline
def _spread(rows: Rows, row: int, sign: np.float32, ring: Floats, slot: np.uint64) -> None:
    """Add a row to one slot of the ring; a sign of 0 clears its places instead."""
    for n in range(np.uint64(rows.offsets[row]), np.uint64(rows.offsets[row + 1])):
        ring[rows.units[n], slot] = (ring[rows.units[n], slot] + sign * rows.amounts[n]) * (sign != 0)


@inline
def _note_crossing(staying: float, crossing: float, out: Floats, cell: int, edge: int) -> None:
    if crossing > 1:
        out[0, cell, edge] = min(np.log(crossing), _MOST_CROSSING)
        out[1, cell, edge] = min(np.log(max(crossing / staying, 1.0)), _MOST_CROSSING)


@kernel
def _weigh(
    pairs: Band, given_offsets: Ints, given: Ints, offsets: Ints, units: Ints, edges: Bools, translations: Rows,
    own: Rows, unexplained: Floats, ring: Floats, scales: Floats, products: Floats, out: Floats, crossings: Floats,
) -> None:  # fmt: skip
    """`ring[unit]` holds how well each of the last few given sentences explains the unit."""
    one, zero = np.float32(1), np.float32(0)
    for row in range(len(pairs.first)):
        sentence = pairs.top + row
        for old, sign in ((sentence - _RING, zero), (sentence, one)):
            if old >= pairs.top:
                for item in range(given_offsets[old], given_offsets[old + 1]):
                    _spread(translations, given[item], sign, ring, np.uint64(row % _RING))
                _spread(own, old, -sign, ring, np.uint64(row % _RING))
        for run in range(LONGEST_RUN):
            start = max(sentence - run, 0)
            scales[0, run] = 1 / (given_offsets[sentence + 1] - given_offsets[start] + 1)
            scales[1, run] = 1 / (given_offsets[start + 1] - given_offsets[start] + 4)
        for other in range(pairs.first[row], pairs.stop[row]):
            cell = pairs.offsets[row] + other - pairs.first[row]
            head = tail = head_before = tail_before = 1.0
            # Products of up to 40 ratios fit a double, and spare a logarithm for each word.
            for start in range(offsets[other], offsets[other + 1], 40):
                for run in range(LONGEST_RUN):
                    products[0, run] = products[1, run] = 1.0
                for item in range(np.uint64(start), np.uint64(min(start + 40, offsets[other + 1]))):
                    unit, floor = units[item], unexplained[item]
                    here = floor + max(ring[unit, np.uint64(row % _RING)], zero) * scales[1, 0]
                    before = floor + max(ring[unit, np.uint64((row - 1) % _RING)], zero) * scales[1, 1]
                    head, head_before = (
                        head * (here if edges[item, 0] else 1.0),
                        head_before * (before if edges[item, 0] else 1.0),
                    )
                    tail, tail_before = (
                        tail * (here if edges[item, 1] else 1.0),
                        tail_before * (before if edges[item, 1] else 1.0),
                    )
                    total = best = zero
                    for run in range(LONGEST_RUN):
                        ratio = max(ring[unit, np.uint64((row - run) % _RING)], zero)
                        total += ratio
                        best = max(best, ratio * scales[1, run])
                        products[0, run] *= floor + total * scales[0, run]
                        products[1, run] *= floor + best
                for run in range(LONGEST_RUN):
                    for kind in range(2):
                        out[kind, cell, run] += np.log(min(products[kind, run], 1e300))
            if row:
                _note_crossing(head, head_before, crossings, cell, 0)
                if pairs.first[row - 1] <= other < pairs.stop[row - 1]:
                    _note_crossing(
                        tail_before, tail, crossings, pairs.offsets[row - 1] + other - pairs.first[row - 1], 1
                    )


class WordEvidence(NamedTuple):
    """How well the given sentence in a cell's row, and those near it, explain the cell's other sentence."""

    pairs: Band
    runs: Floats
    """Two arrays of cells by the size of the run that ends in the row.

    The first is Model 1's log-likelihood ratio. In the second each word picks the run's best sentence, so
    a longer run can only gain, and gains just where words cross a sentence border.
    """
    crossings: Floats
    """Two arrays of cells by (the sentence's start given the row before, its end given the row after).

    The first is the log-likelihood ratio, if positive. The second is its excess over that of the cell's own row.
    """


def word_evidence(pairs: Band, given: Side, explained: Side, explainer: TranslationRatios) -> WordEvidence:
    found = WordEvidence(
        pairs, np.zeros((2, pairs.size, LONGEST_RUN), np.float32), np.zeros((2, pairs.size, 2), np.float32)
    )
    ring = np.zeros((len(explained.units), _RING), np.float32)
    bags = given.bags.offsets, given.bags.values, explained.bags.offsets, explained.bags.values, explained.edges
    _weigh(
        pairs, *bags, *explainer, ring, np.empty((2, LONGEST_RUN), np.float32), np.empty((2, LONGEST_RUN)), *found[1:]
    )
    return found
