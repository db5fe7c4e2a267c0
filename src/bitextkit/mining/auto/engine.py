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
from bitextkit.core.matching import Candidates, one_to_one
from bitextkit.core.progress import track
from bitextkit.lexical.model import LexicalModel
from bitextkit.lexical.prior import LexicalPrior
from bitextkit.mining.auto.classifier import PairClassifier, shipped_classifier
from bitextkit.mining.auto.features import (
    Margins,
    length_gaps,
    margins_of,
    rough_scores,
    vector_features,
    word_features,
)
from bitextkit.mining.auto.language_filter import LanguageFilter
from bitextkit.mining.auto.lexical_features import TermText, explain
from bitextkit.mining.auto.retrieval import LexicalRetriever
from bitextkit.mining.auto.self_training import LEAST_LEARNT, learn_links, training_pairs
from bitextkit.mining.corpus import Corpora, ScoredCandidates
from bitextkit.mining.dense_retrieval import cosines_of, nearest_neighbours

_MOST_ROUNDS = 8
_LEAST_GROWTH = 0.04
_NEIGHBOURS = 4
_LEAST_ROUGH_MARGINS = -1.0
_LEAST_COSINE_MARGINS = -0.06
_LENGTH_RATIO_INERTIA = 5  # The last estimate counts as so many pairs.


class Round(NamedTuple):
    candidates: ScoredCandidates
    features: Floats

    def chosen(self) -> ScoredCandidates:
        """Return pairs that use each sentence once, the best first."""
        return self.candidates.take(one_to_one(*self.candidates))


def last_round(rounds: Iterator[Round], description: str) -> Round:
    return deque(track(rounds, description, _MOST_ROUNDS), maxlen=1).pop()


def _lower_margins(margins: list[Margins]) -> Floats:
    return np.minimum(margins[0].over_best, margins[1].over_best)


def _summed_margins(margins: list[Margins]) -> Floats:
    return margins[0].over_best + margins[1].over_best


def _joined(first: ScoredCandidates, second: ScoredCandidates) -> ScoredCandidates:
    return ScoredCandidates(
        Candidates(*np.hstack([first.pairs, second.pairs])), np.hstack([first.scores, second.scores])
    )


class Miner:
    def __init__(self, corpora: Corpora, prior: LexicalPrior, classifier: PairClassifier = shipped_classifier) -> None:
        """Neither corpus may be empty."""
        source, target = corpora
        has_vectors = bool(source.vectors.size)
        self._corpora = corpora
        self._prior = prior
        self._classifier = classifier
        self._language_filter = LanguageFilter(corpora)
        self._texts = TermText.of(source), TermText.of(target)
        self._retriever = LexicalRetriever(corpora)
        self._log_length_ratio = float(np.log(target.letter_counts).mean() - np.log(source.letter_counts).mean())
        self._neighbours = [nearest_neighbours(corpora, side, _NEIGHBOURS) for side in (0, 1) if has_vectors]

    def _retrieve(self, lexicon: LexicalModel) -> Candidates:
        hits = [self._retriever.retrieve(side, lexicon.ratios[side], self._log_length_ratio) for side in (0, 1)]
        pairs = Candidates.both_ways(*hits, *self._neighbours)
        return pairs.take(self._language_filter.passes(pairs))

    def _shortlist(self, lexicon: LexicalModel, pairs: Candidates) -> tuple[Candidates, Floats]:
        """Return the candidates that lead or nearly lead, and their features."""
        lexical = [
            explain(self._texts[given], self._texts[side], lexicon.ratios[given], pairs[given], pairs[side])
            for side, given in ((0, 1), (1, 0))
        ]
        gaps = length_gaps(self._corpora, pairs, self._log_length_ratio)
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
        links = None if examples is None else learn_links(self._corpora, self._prior, examples)
        lexicon = LexicalModel.of((source.bags, target.bags), self._prior, links)
        pairs, features = self._shortlist(lexicon, self._retrieve(lexicon))
        probabilities = self._classifier(pairs, features, min(len(source), len(target)))
        return Round(ScoredCandidates(pairs, probabilities), features)

    def _update_length_ratio(self, examples: ScoredCandidates) -> None:
        pairs, weights = examples
        source, target = self._corpora
        log_ratios = np.log(target.letter_counts[pairs.target] / source.letter_counts[pairs.source])
        total = log_ratios @ weights + _LENGTH_RATIO_INERTIA * self._log_length_ratio
        self._log_length_ratio = float(total / (weights.sum() + _LENGTH_RATIO_INERTIA))

    def rounds(self, seeds: ScoredCandidates | None = None) -> Iterator[Round]:
        """Yield better and better rounds, until little changes. The `seeds` are always learnt from."""
        examples = None if seeds is None else training_pairs(self._corpora, seeds)
        expected_before = 0.0
        for _ in range(_MOST_ROUNDS):
            latest = self._round(examples)
            yield latest
            chosen = latest.chosen()
            examples = training_pairs(self._corpora, chosen if seeds is None else _joined(chosen, seeds))
            probabilities = latest.candidates.scores
            expected_pairs = float(probabilities[probabilities > LEAST_LEARNT].sum())
            if not len(examples.scores) or expected_pairs < expected_before * (1 + _LEAST_GROWTH):
                return
            self._update_length_ratio(examples)
            expected_before = expected_pairs
