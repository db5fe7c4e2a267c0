"""Translation ratios for IBM Model 1 (Brown et al. 1993), with leave-one-out counts and absolute discounting.

The terms t of one side are explained by the terms g of the other, the given side:

    p(t | g) = (c(g, t) - 0.3 * min(links(g, t), 1)) / (n(g) + 1.5)
    cover(t) = sum over g of p(t | g) * f(g) / f(t)
    ratio(t | g) = 0.9 * p(t | g) / p(t) / max(cover(t), 1)
    unexplained(t) = 1 - 0.9 * min(cover(t), 1)

c adds the prior's counts to the links of the last alignment, n counts occurrences in the text that both came from, and
f counts the sentences that hold a term. The likelihood ratio of t given a bag G, against a random bag, is then about

    unexplained(t) + sum over g in G of ratio(t | g) / |G|

So a term counts against a pair only as far as the lexicon could have explained it. The links that came from a sentence
are held out of the ratios and the cover when that sentence is scored, so no pair confirms itself.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged, offsets_of, ranges
from bitextkit.core.pair_index import PairIndex, group_by
from bitextkit.core.threads import parallel_map
from bitextkit.lexical.bags import BothBags, TermBags
from bitextkit.lexical.prior import LexicalPrior
from bitextkit.words.counts import WordPairs

_SMOOTHING = 1.5  # Added to the occurrences of the given term.
_TRUST = 0.9  # The most that the lexicon is expected to explain of any term.
_DISCOUNT = 0.3  # Taken off each pair's links, since a rare one may be an accident.
_LEAST_PROBABILITY = 0.01
_UNEVEN = 1.6  # A side that is longer by more than this factor is not all translated.


class TermLinks(NamedTuple):
    """The word links of the last alignment."""

    terms: WordPairs
    """Each link's terms and weight."""
    sentences: tuple[Ints, Ints]
    """Each link's source sentence and target sentence."""
    occurrences: tuple[Floats, Floats]
    """How often each side's terms occur in the text that the links came from."""

    @classmethod
    def none(cls, sides: BothBags) -> TermLinks:
        nowhere = np.empty(0, np.int32)
        return cls(WordPairs.none(), (nowhere, nowhere), LexicalPrior.none(sides).occurrences)


class Rows(NamedTuple):
    """A sparse matrix with a column for each term, in a form that kernels take."""

    offsets: Ints
    terms: Ints
    amounts: Floats

    @classmethod
    def of(cls, rows: Ints, row_count: int, terms: Ints, amounts: Floats) -> Rows:
        by_row = group_by(rows, row_count)
        order = by_row.values
        return cls(by_row.offsets, terms.take(order).astype(np.uint32), amounts.take(order).astype(np.float32))

    def take(self, rows: Ints) -> Rows:
        sizes = self.offsets[rows + 1] - self.offsets[rows]
        entries = ranges(self.offsets[rows], sizes)
        return Rows(offsets_of(sizes), self.terms[entries], self.amounts[entries])


class TranslationRatios(NamedTuple):
    """Explains the terms of one side by those of the other, the given side."""

    translations: Rows
    """For each given term, p(term | given term) / p(term)."""
    held_out: Rows
    """For each given sentence, what is held out: the part of those ratios that its links make up."""
    unexplained: Floats
    """For each item of the explained side's bags, the chance that the lexicon has nothing for it."""

    def take(self, given_rows: Ints, explained: TermBags, explained_rows: Ints) -> TranslationRatios:
        """Return the ratios for some of the sentences of both sides."""
        unexplained = Ragged(self.unexplained, explained.bags.offsets).take(explained_rows)
        return TranslationRatios(self.translations, self.held_out.take(given_rows), unexplained.values)


def _translation_ratios(
    sides: BothBags, side: int, totals: LexicalPrior, links: TermLinks, pair_of_link: Ints, discounts: Floats
) -> TranslationRatios:
    """`side` is the given one. `totals` holds the prior and the links, and `discounts` a factor for each pair."""
    other = 1 - side
    given, explained = sides[side], sides[other]
    given_terms, terms = totals.pairs[side], totals.pairs[other]
    bag_terms = explained.bags.values
    counts = totals.pairs.counts * discounts
    probability_per_count = 1 / (totals.occurrences[side] + _SMOOTHING)[given_terms]
    kept = np.flatnonzero(counts * probability_per_count > _LEAST_PROBABILITY)

    size_ratio = (len(bag_terms) + 1) / (len(given.bags.values) + 1)
    probability_per_count *= size_ratio / np.clip(size_ratio, 1 / _UNEVEN, _UNEVEN)
    given_frequencies = given.frequencies[given_terms]
    cover_per_count = np.zeros(len(counts))
    cover_per_count[kept] = (probability_per_count * given_frequencies / explained.frequencies[terms])[kept]
    cover = np.bincount(terms, cover_per_count * counts, len(explained.terms)) + 1e-9
    # The ratio of a term averages 1 over random partners, however much of it is covered.
    caps = np.minimum(cover, 1) / cover
    ratio_per_count = cover_per_count * (_TRUST * len(given.bags.values) * caps[terms] / given_frequencies)

    held_out = links.terms.counts * discounts[pair_of_link]
    linked_items = explained.items_of(links.sentences[other], links.terms[other])
    held_out_cover = np.bincount(linked_items, held_out * cover_per_count[pair_of_link], len(bag_terms))
    item_cover = (cover.take(bag_terms) - held_out_cover) * caps.take(bag_terms)
    item_cover = item_cover.clip(totals.untranslated[other].take(bag_terms), 1)
    return TranslationRatios(
        Rows.of(given_terms[kept], len(given.terms), terms[kept], (ratio_per_count * counts)[kept]),
        Rows.of(links.sentences[side], len(given), links.terms[other], held_out * ratio_per_count[pair_of_link]),
        (1 - _TRUST * item_cover).astype(np.float32),
    )


class LexicalModel(NamedTuple):
    ratios: tuple[TranslationRatios, TranslationRatios]
    """Given the source, then given the target."""
    sure: WordPairs
    """The pairs that are good enough to find anchors by."""

    @classmethod
    def of(cls, sides: BothBags, prior: LexicalPrior, links: TermLinks | None = None) -> LexicalModel:
        links = links or TermLinks.none(sides)
        index = PairIndex()
        pair_of_prior = index.add(prior.pairs.source, prior.pairs.target)
        pair_of_link = index.add(links.terms.source, links.terms.target)
        link_counts = np.bincount(pair_of_link, links.terms.counts, len(index))
        counts = link_counts + np.bincount(pair_of_prior, prior.pairs.counts, len(index))
        # The occurrence that is being scored is left out.
        source, target = (np.maximum(links.occurrences[side] - 1, 0) + prior.occurrences[side] for side in (0, 1))
        totals = LexicalPrior(WordPairs(index.first, index.second, counts), (source, target), prior.untranslated)
        one_link = np.minimum(link_counts, 1)
        discounts = 1 - _DISCOUNT * one_link / np.maximum(counts, 1)
        given_source, given_target = parallel_map(
            lambda side: _translation_ratios(sides, side, totals, links, pair_of_link, discounts), (0, 1)
        )
        less_one_link = totals._replace(pairs=totals.pairs._replace(counts=counts - one_link))
        return cls((given_source, given_target), less_one_link.sure())

    def take(self, sides: BothBags, source_rows: Ints, target_rows: Ints) -> LexicalModel:
        """Return the model for some of the sentences."""
        given_source = self.ratios[0].take(source_rows, sides[1], target_rows)
        given_target = self.ratios[1].take(target_rows, sides[0], source_rows)
        return LexicalModel((given_source, given_target), self.sure)
