"""The default mining engine: retrieve, judge, learn words from the surest pairs, and again (Fung and Cheung 2004)."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ragged
from bitextkit.core.matching import Candidates, Found, one_to_one
from bitextkit.core.mlp import logits_of
from bitextkit.core.sparse import Matrix, matrix, scaled
from bitextkit.lexical.model import LexicalModel, TermLinks, TranslationRatios
from bitextkit.lexical.prior import LexicalPrior
from bitextkit.lexical.self_training import links_between
from bitextkit.mining import dense_retrieval as dense
from bitextkit.mining.auto import features
from bitextkit.mining.auto.language_filter import Languages
from bitextkit.mining.auto.lexical_features import Text, explain
from bitextkit.mining.corpus import SPELLING, VIEWS, WORD, Corpora
from bitextkit.mining.inverted_index import search
from bitextkit.mining.prior import by_unit, in_views, with_cognates
from bitextkit.text.vocabulary import EncodedText
from bitextkit.words.auto.backoff import Vocabulary
from bitextkit.words.counts import WordPairs

NETWORKS = {
    kind: [Path(__file__).with_name(f"{name}.npz") for name in (kind, f"{kind}_in_context")]
    for kind in ("by_words", "by_vectors")
}
MOST_ROUNDS = 8
_RETRIEVED, _NEIGHBOURS = 8, 4
_BUDGET = 3000
_LEAST_LEAD = -0.5
_LEAST_LEARNT = 0.15
_CAUTION = 3.0
_SETTLED = 0.04
_MOST_LEARNT = 30_000
_LONGEST = 400  # Tokens.

Weighted = tuple[Candidates, Floats]
"""Pairs with their probabilities."""


class Round(NamedTuple):
    pairs: Candidates
    features: Floats
    probabilities: Floats

    def chosen(self) -> Weighted:
        rows = one_to_one(self.pairs, self.probabilities)
        return self.pairs.take(rows), self.probabilities[rows]


class Miner:
    def __init__(self, piles: Corpora, given: LexicalPrior) -> None:
        """Neither pile may be empty."""
        self._piles, self._units = piles, (piles[0].units, piles[1].units)
        self._prior, self._languages = with_cognates(piles, given), Languages(piles)
        self._texts = Text.of(piles[0]), Text.of(piles[1])
        self._bags = [matrix(side.bags, len(side.units)) for side in self._units]
        self._ratio = float(np.log(piles[1].lengths).mean() - np.log(piles[0].lengths).mean())
        self._near = [dense.neighbours(piles, side, _NEIGHBOURS) for side in (0, 1) if piles[0].vectors.size]

    def _retrieve(self, side: int, explainer: TranslationRatios) -> Found:
        """A term weighs about what it would add to the log-likelihood ratio."""
        pile, other = self._piles[side], self._piles[1 - side]
        rows, bags = explainer.translations, self._bags[1 - side]
        table = matrix(Ragged(rows.units, rows.offsets), bags.shape[1], rows.amounts)

        def queries(part: slice) -> Matrix:
            found = scaled(self._bags[side][part], 1 / (VIEWS * (pile.text.ids.lengths[part] + 2))) @ table
            found.data = np.log1p(found.data) * (found.data > 0.3)
            return found

        items = scaled(bags, 1 / np.sqrt(other.text.ids.lengths + 5))
        sizes = [1.5 * (np.log(pile.lengths) + self._ratio * (1 - 2 * side)), 1.5 * np.log(other.lengths)]
        return search(
            queries, items, _RETRIEVED, pile.partners(other), _BUDGET + len(other) // 30, (sizes[0], sizes[1])
        )

    def _describe(self, lexicon: LexicalModel) -> tuple[Candidates, Floats]:
        """Return the candidates that lead or nearly lead, and their features."""
        piles, found = self._piles, [*map(self._retrieve, (0, 1), lexicon.explainers), *self._near]
        pairs = Candidates.both_ways(*found)
        pairs = pairs.take(self._languages.differ(pairs))
        evidence = [
            explain(
                (self._texts[n], self._texts[1 - n]), len(self._units[1 - n].units), explainer, pairs[n], pairs[1 - n]
            )
            for n, explainer in enumerate(lexicon.explainers)
        ]
        gaps = features.length_gaps(piles, pairs, self._ratio)
        rough = features.rough_scores(piles, pairs, evidence, gaps)
        leads = features.standing(pairs, rough)
        kept, more = (leads[0] + leads[1])[:, 0] > 2 * _LEAST_LEAD, []
        if self._near:
            cosines = dense.cosines(piles, pairs)
            near = features.standing(pairs, cosines, 0)
            # Where the words are sure of a pair, good vectors agree.
            sure = np.minimum(*leads)[:, 0].clip(0, 2) ** 3
            trust = (sure @ (np.minimum(*near)[:, 0] > 0) + 0.8) / (sure.sum() + 1)
            kept |= (near[0] + near[1])[:, 0] > -0.06
            more = [features.vector_features(cosines[kept], [side[kept] for side in near], float(trust), sure[kept])]
        pairs, evidence, leads = pairs.take(kept), [side[kept] for side in evidence], [side[kept] for side in leads]
        return pairs, np.hstack([features.word_features(piles, pairs, evidence, gaps[kept], rough[kept], leads), *more])

    def _judge(self, lexicon: LexicalModel) -> Round:
        pairs, described = self._describe(lexicon)
        first, second = NETWORKS["by_vectors" if self._near else "by_words"]
        sentences = min(map(len, self._piles))
        context = features.context_features(pairs, logits_of([described], first), sentences)
        # The odds are calibrated on large piles. In tiny ones, a chance likeness has no rival to show it up.
        logits = logits_of([context], second).astype(np.float64) - _CAUTION / np.sqrt(sentences)
        return Round(pairs, described, 1 / (1 + np.exp(-logits)))

    def _learn(self, pairs: Candidates, weights: Floats) -> TermLinks | None:
        """Return the links of these pairs' words, as links of their units."""
        piles, sure = self._piles, self._prior.sure()
        texts = [
            EncodedText(pile.text.words, pile.text.ids.take(rows)) for pile, rows in zip(piles, pairs, strict=True)
        ]
        present = [np.unique(text.ids.values, return_inverse=True) for text in texts]
        views = [pile.views[words] for pile, (words, _) in zip(piles, present, strict=True)]
        languages, places = [], []
        for pile, (words, ids), units in zip(piles, present, views, strict=True):
            languages.append(Vocabulary([pile.text.words[word] for word in words.tolist()], np.bincount(ids) * 1.0))
            places.append(np.full(len(pile.units.units), -1, np.int32))
            places[-1][units[:, WORD]] = np.arange(len(words))
        listed = WordPairs(places[0][sure.source], places[1][sure.target], sure.counts)
        numbered = [
            Ragged(ids.astype(np.int32), text.ids.offsets) for text, (_, ids) in zip(texts, present, strict=True)
        ]
        links, tokens = links_between(
            numbered, languages, listed.take(np.flatnonzero(np.minimum(*listed[:2]) >= 0)), weights
        )
        source, target = (
            rows[text.rows[own]].repeat(SPELLING) for rows, text, own in zip(pairs, numbered, tokens, strict=True)
        )
        first, second = (
            by_unit(pile, units, np.bincount(text.values, weights.repeat(text.lengths)))
            for pile, units, text in zip(piles, views, numbered, strict=True)
        )
        return TermLinks(in_views(links, views), (source, target), (first, second))

    def _teachers(self, pairs: Candidates, weights: Floats) -> Weighted:
        """Return the pairs to learn from, each text once, with their probabilities."""
        order = one_to_one(pairs, weights)
        pairs, weights = pairs.take(order), weights[order]
        firsts = np.unique(self._piles[0].prints[pairs.source], return_index=True)[1]
        short = (
            np.maximum(*(pile.text.ids.lengths[rows] for pile, rows in zip(self._piles, pairs, strict=True)))
            <= _LONGEST
        )
        rows = np.sort(firsts[(weights[firsts] > _LEAST_LEARNT) & short[firsts]])
        rows = rows[:: len(rows) // _MOST_LEARNT + 1]
        return pairs.take(rows), weights[rows]

    def rounds(self, taught: Weighted | None = None) -> Iterator[Round]:
        """Yield better and better verdicts, until little changes. The `taught` pairs are always learnt from."""
        links, before = self._learn(*self._teachers(*taught)) if taught else None, 0.0
        for _ in range(MOST_ROUNDS):
            last = self._judge(LexicalModel.of(self._units, self._prior, links))
            yield last
            found = [last.chosen(), *filter(None, [taught])]
            pairs, weights = self._teachers(
                Candidates(*np.hstack([own for own, _ in found])), np.hstack([own for _, own in found])
            )
            expected = float(last.probabilities[last.probabilities > _LEAST_LEARNT].sum())
            if not len(weights) or expected < before * (1 + _SETTLED):
                return
            ratios = np.log(self._piles[1].lengths[pairs.target] / self._piles[0].lengths[pairs.source])
            self._ratio = float((ratios @ weights + 5 * self._ratio) / (weights.sum() + 5))
            links, before = self._learn(pairs, weights), expected
