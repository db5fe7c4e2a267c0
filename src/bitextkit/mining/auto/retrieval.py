"""Candidates by cross-language retrieval with a probabilistic query translation (Munteanu and Marcu 2005).

    query_S(t) = log(1 + x) where x = (sum over s in S of ratio(t | s)) / (4 * (|S| + 2)), if x > 0.3
    score(S, T) = (sum over t in T of query_S(t)) / sqrt(|T| + 5) / (1 + (1.5 * gap)^2)

s and t are distinct terms, |S| counts tokens, and ratio is that of `lexical.model`; so a term weighs about what it
would add to the log-likelihood ratio. gap is the log of the ratio of the lengths in letters, less the usual one.
"""

import numpy as np

from bitextkit.core.arrays import Ragged
from bitextkit.core.matching import SearchHits
from bitextkit.core.sparse import Matrix, matrix, scaled
from bitextkit.lexical.model import TranslationRatios
from bitextkit.mining.corpus import VIEWS, Corpora
from bitextkit.mining.inverted_index import search

_RETRIEVED = 8
_POSTINGS_BUDGET = 3000
_WEAKEST_TERM = 0.3
_LENGTH_WEIGHT = 1.5


class LexicalRetriever:
    def __init__(self, corpora: Corpora) -> None:
        self._corpora = corpora
        self._term_matrices = [matrix(corpus.bags.bags, corpus.term_count) for corpus in corpora]

    def retrieve(self, side: int, ratios: TranslationRatios, log_length_ratio: float) -> SearchHits:
        """Search the other side for each sentence of this. The length ratio is the target's over the source's."""
        corpus, other = self._corpora[side], self._corpora[1 - side]
        rows = ratios.translations
        translation_table = matrix(Ragged(rows.terms, rows.offsets), other.term_count, rows.amounts)

        def translate(batch: slice) -> Matrix:
            terms = scaled(self._term_matrices[side][batch], 1 / (VIEWS * (corpus.token_counts[batch] + 2)))
            queries = terms @ translation_table
            queries.data = np.log1p(queries.data) * (queries.data > _WEAKEST_TERM)
            return queries

        items = scaled(self._term_matrices[1 - side], 1 / np.sqrt(other.token_counts + 5))
        expected_log_lengths = np.log(corpus.letter_counts) + (-log_length_ratio if side else log_length_ratio)
        sizes = _LENGTH_WEIGHT * expected_log_lengths, _LENGTH_WEIGHT * np.log(other.letter_counts)
        budget = _POSTINGS_BUDGET + len(other) // 30
        return search(translate, items, _RETRIEVED, corpus.allowed_in(other), budget, sizes)
