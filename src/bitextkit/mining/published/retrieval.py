"""Ways to find candidates for a recipe, and to compare the two sentences of each."""

import operator
from collections.abc import Callable

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.core.matching import Candidates, SearchHits
from bitextkit.core.sparse import Matrix, scaled, unit_rows
from bitextkit.mining.inverted_index import search
from bitextkit.mining.published.training_data import Task

_PAIRS_AT_ONCE = 20_000
_POSTINGS_BUDGET = 20_000
_BM25_K1 = 1.2
_BM25_B = 0.75


def binary(counts: Matrix) -> Matrix:
    return (counts > 0).astype(np.float32)


def seen_from(side: int, pairs: Candidates) -> Candidates:
    """Return the pairs with this side's sentence first."""
    return Candidates(pairs[side], pairs[1 - side])


def compare_rows(
    source: Matrix, target: Matrix, pairs: Candidates, combine: Callable[[Matrix, Matrix], Matrix] = operator.mul
) -> Floats:
    """Combine each candidate's two rows and add up the result; by default that is their dot product."""
    sums = []
    for start in range(0, len(pairs.source) + 1, _PAIRS_AT_ONCE):
        batch = pairs.take(slice(start, start + _PAIRS_AT_ONCE))
        sums.append(combine(source[batch.source], target[batch.target]).sum(axis=1))
    return np.concatenate(sums)


def retrieve(task: Task, side: int, queries: Matrix, items: Matrix, count: int) -> SearchHits:
    """The queries are this side's sentences, and the items the other's, both in the other's words."""
    allowed = task.corpora[side].allowed_in(task.corpora[1 - side])
    return search(queries, items, count, allowed, _POSTINGS_BUDGET)


def tf_idf(task: Task, side: int, counts: Matrix) -> Matrix:
    return unit_rows(scaled(counts.sqrt(), by_column=task.idf[side]))


def bm25(task: Task, side: int) -> Matrix:
    counts = task.counts[side].copy()
    lengths = counts.sum(axis=1)
    damping = _BM25_K1 * (1 - _BM25_B + _BM25_B * lengths / lengths.mean())
    counts.data = counts.data * (_BM25_K1 + 1) / (counts.data + damping.repeat(np.diff(counts.indptr)))
    return scaled(counts, by_column=task.idf[side])


def retrieve_by_lexicon(task: Task, count: int) -> Candidates:
    """Search each way with all the translations of a sentence's words."""
    hits = []
    for side, other in ((0, 1), (1, 0)):
        queries = tf_idf(task, other, task.counts[side] @ task.translation_tables[side])
        hits.append(retrieve(task, side, queries, tf_idf(task, other, task.counts[other]), count))
    return Candidates.both_ways(*hits)
