"""The default miner: bootstrapping, after Fung and Cheung (2004). docs/mining-model.md has the whole model.

    lexicon_0 = prior
    p_k = classifier(features(retrieve(lexicon_k)))
    lexicon_(k+1) = prior + the word links of the candidates, weighted by p_k

It stops after eight rounds, or once the sum of the p_k over 0.15 grows by less than 4%. Only candidates that lead or
nearly lead are classified: the two sides' margins add up to over -1 by the rough score, or over -0.06 by the cosine.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.core.matching import Candidates
from bitextkit.core.progress import track
from bitextkit.core.threads import parallel_map
from bitextkit.lexical.model import LexicalModel
from bitextkit.lexical.prior import LexicalPrior
from bitextkit.mining.auto.classifier import PairClassifier, shipped_classifier
from bitextkit.mining.auto.features import (
    Margins,
    Pile,
    length_gaps,
    margins_of,
    rough_scores,
    vector_features,
    word_features,
)
from bitextkit.mining.auto.language_filter import LanguageFilter
from bitextkit.mining.auto.lexical_features import TermText, explain
from bitextkit.mining.auto.retrieval import postings_budget, retrieve
from bitextkit.mining.auto.self_training import LEAST_LEARNT, learn_links, training_pairs
from bitextkit.mining.corpus import Corpora, ScoredCandidates
from bitextkit.mining.dense_retrieval import cosines_of, nearest_neighbours

ENOUGH_FOR_ONE_ROUND = 2000
"""A prior that so many of the text's pairs have taught gains little from self-training."""
_MOST_ROUNDS = 8
_LEAST_GROWTH = 0.04
_NEIGHBOURS = 4
_LEAST_ROUGH_MARGINS = -1.0
_LEAST_COSINE_MARGINS = -0.06
_LENGTH_RATIO_INERTIA = 5  # The last estimate counts as so many pairs.


class Round(NamedTuple):
    candidates: ScoredCandidates
    features: Floats
    pile: Pile


def last_round(rounds: Iterator[Round], description: str) -> Round:
    return deque(track(rounds, description, _MOST_ROUNDS), maxlen=1).pop()


def _lower_margins(margins: list[Margins]) -> Floats:
    return np.minimum(margins[0].over_best, margins[1].over_best)


def _summed_margins(margins: list[Margins]) -> Floats:
    return margins[0].over_best + margins[1].over_best


class Search(NamedTuple):
    """What a miner starts from."""

    corpora: Corpora
    """Neither may be empty."""
    prior: LexicalPrior
    log_length_ratio: float
    """Of the target's letters to the source's."""
    budgets: tuple[int, int]
    """The postings that a sentence of each side may read."""
    set_aside: int = 0
    """The sure pairs that were taken out of the corpora, and have taught the prior."""

    @classmethod
    def of(cls, corpora: Corpora, prior: LexicalPrior) -> Search:
        source, target = corpora
        log_length_ratio = float(np.log(target.letter_counts).mean() - np.log(source.letter_counts).mean())
        return cls(corpora, prior, log_length_ratio, (postings_budget(target), postings_budget(source)))

    def with_lengths_of(self, examples: ScoredCandidates) -> Search:
        """Learn the ratio of lengths from pairs."""
        pairs, weights = examples
        source, target = self.corpora
        log_ratios = np.log(target.letter_counts[pairs.target] / source.letter_counts[pairs.source])
        total = log_ratios @ weights + _LENGTH_RATIO_INERTIA * self.log_length_ratio
        return self._replace(log_length_ratio=float(total / (weights.sum() + _LENGTH_RATIO_INERTIA)))


class Miner:
    def __init__(self, search: Search, classifier: PairClassifier = shipped_classifier) -> None:
        corpora = search.corpora
        has_vectors = bool(corpora[0].vectors.size)
        self._search = search
        self._corpora = corpora
        self._classifier = classifier
        self._language_filter = LanguageFilter(corpora)
        self._texts = list(parallel_map(TermText.of, corpora))
        self._neighbours = [nearest_neighbours(corpora, side, _NEIGHBOURS) for side in (0, 1) if has_vectors]

    def _retrieve(self, lexicon: LexicalModel) -> Candidates:
        corpora, _, log_length_ratio, budgets, _ = self._search
        hits = [retrieve(corpora, side, lexicon.ratios[side], log_length_ratio, budgets[side]) for side in (0, 1)]
        pairs = Candidates.both_ways(*hits, *self._neighbours)
        return pairs.take(self._language_filter.passes(pairs))

    def _shortlist(self, lexicon: LexicalModel, pairs: Candidates) -> tuple[Candidates, Floats]:
        """Return the candidates that lead or nearly lead, and their features."""
        lexical = [
            explain(self._texts[given], self._texts[side], lexicon.ratios[given], pairs[given], pairs[side])
            for side, given in ((0, 1), (1, 0))
        ]
        gaps = length_gaps(self._corpora, pairs, self._search.log_length_ratio)
        rough = rough_scores(self._corpora, pairs, lexical, gaps)
        margins = margins_of(pairs, rough, floor=-1.0)
        kept = _summed_margins(margins) > _LEAST_ROUGH_MARGINS
        by_vectors = []
        if self._neighbours:
            cosines = cosines_of(self._corpora, pairs)
            cosine_margins = margins_of(pairs, cosines, floor=0)
            kept |= _summed_margins(cosine_margins) > _LEAST_COSINE_MARGINS
            # Where the words are sure of a pair, good vectors agree.
            sureness = _lower_margins(margins).clip(0, 2) ** 3
            reliability = (sureness @ (_lower_margins(cosine_margins) > 0) + 0.8) / (sureness.sum() + 1)
            cosine_margins = [side.take(kept) for side in cosine_margins]
            by_vectors.append(vector_features(cosines[kept], cosine_margins, float(reliability), sureness[kept]))
        pairs = pairs.take(kept)
        lexical = [side[kept] for side in lexical]
        margins = [side.take(kept) for side in margins]
        by_words = word_features(self._corpora, pairs, lexical, gaps[kept], rough[kept], margins)
        return pairs, np.hstack([by_words, *by_vectors])

    def _round(self, examples: ScoredCandidates | None) -> Round:
        source, target = self._corpora
        links = None if examples is None else learn_links(self._corpora, self._search.prior, examples)
        lexicon = LexicalModel.of((source.bags, target.bags), self._search.prior, links)
        pairs, features = self._shortlist(lexicon, self._retrieve(lexicon))
        pile = Pile(min(len(source), len(target)), self._search.set_aside)
        return Round(ScoredCandidates(pairs, self._classifier(pairs, features, pile)), features, pile)

    def rounds(self, seeds: ScoredCandidates | None = None) -> Iterator[Round]:
        """Yield better and better rounds, until little changes. The `seeds` are always learnt from."""
        examples = None if seeds is None else training_pairs(self._corpora, seeds)
        expected_before = 0.0
        for _ in range(_MOST_ROUNDS):
            latest = self._round(examples)
            yield latest
            if self._search.set_aside >= ENOUGH_FOR_ONE_ROUND:
                return
            chosen = latest.candidates.one_to_one()
            examples = training_pairs(self._corpora, chosen if seeds is None else chosen.joined(seeds))
            probabilities = latest.candidates.scores
            expected_pairs = float(probabilities[probabilities > LEAST_LEARNT].sum())
            if not len(examples.scores) or expected_pairs < expected_before * (1 + _LEAST_GROWTH):
                return
            self._search = self._search.with_lengths_of(examples)
            expected_before = expected_pairs
