"""Candidates by cross-language retrieval with a probabilistic query translation (Munteanu and Marcu 2005).

    query_S(t) = log(1 + x) where x = (sum over s in S of ratio(t | s)) / (4 * (|S| + 2)), if x > 0.3
    score(S, T) = (sum over t in T of query_S(t)) / sqrt(|T| + 5) / (1 + (1.5 * gap)^2)

s and t are distinct terms, |S| counts tokens, and ratio is that of `lexical.model`; so a term weighs about what it
would add to the log-likelihood ratio. gap is the log of the ratio of the lengths in letters, less the usual one.
"""

import numpy as np

from bitextkit.core.arrays import Floats, Ragged
from bitextkit.core.matching import SearchHits
from bitextkit.core.sparse import Matrix, matrix
from bitextkit.lexical.model import TranslationRatios
from bitextkit.mining.corpus import VIEWS, Corpora, Corpus
from bitextkit.mining.inverted_index import search

_RETRIEVED = 8
_LEAST_POSTINGS = 3000
_SENTENCES_PER_POSTING = 30
_WEAKEST_TERM = 0.3
_LENGTH_WEIGHT = 1.5


def postings_budget(corpus: Corpus) -> int:
    """Return how many postings a search of this corpus reads."""
    return _LEAST_POSTINGS + len(corpus) // _SENTENCES_PER_POSTING


def retrieve(
    corpora: Corpora, side: int, ratios: TranslationRatios, log_length_ratio: float, budget: int
) -> SearchHits:
    """Search the other side for each sentence of this. The length ratio is the target's over the source's."""
    corpus, other = corpora[side], corpora[1 - side]
    rows = ratios.translations
    translation_table = matrix(Ragged(rows.terms, rows.offsets), other.term_count, rows.amounts)

    def translate(batch: slice) -> Matrix:
        weights = 1 / (VIEWS * (corpus.token_counts[batch] + 2))
        queries = _weighted(corpus.bags.bags.section(batch.start, batch.stop), corpus, weights) @ translation_table
        queries.data *= queries.data > _WEAKEST_TERM
        np.log1p(queries.data, out=queries.data)
        return queries

    items = _weighted(other.bags.bags, other, 1 / np.sqrt(other.token_counts + 5)).tocsc()
    expected_log_lengths = np.log(corpus.letter_counts) + (-log_length_ratio if side else log_length_ratio)
    sizes = _LENGTH_WEIGHT * expected_log_lengths, _LENGTH_WEIGHT * np.log(other.letter_counts)
    return search(translate, items, _RETRIEVED, corpus.allowed_in(other), budget, sizes)


def _weighted(bags: Ragged, corpus: Corpus, weights: Floats) -> Matrix:
    """Return sentences by terms, with a weight for each sentence."""
    return matrix(bags, corpus.term_count, weights.astype(np.float32).repeat(bags.lengths))
