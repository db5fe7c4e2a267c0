"""Ways to find candidates for a recipe, and to compare the two sentences of each."""

import operator
from collections.abc import Callable

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.core.matching import Candidates, Found
from bitextkit.core.sparse import Matrix, scaled, unit_rows
from bitextkit.mining.inverted_index import search
from bitextkit.mining.published.training_data import Task

_PAIRS_AT_ONCE = 20_000
_BUDGET = 20_000
_SATURATION, _LENGTH_EFFECT = 1.2, 0.75  # BM25's usual k1 and b.


def present(counts: Matrix) -> Matrix:
    return (counts > 0).astype(np.float32)


def paired(
    source: Matrix, target: Matrix, pairs: Candidates, join: Callable[[Matrix, Matrix], Matrix] = operator.mul
) -> Floats:
    """Return the sum of each candidate's two rows, joined; by default their dot product."""
    parts = (
        pairs.take(np.s_[start : start + _PAIRS_AT_ONCE]) for start in range(0, len(pairs.source) + 1, _PAIRS_AT_ONCE)
    )
    return np.concatenate([join(source[part.source], target[part.target]).sum(axis=1) for part in parts])


def retrieve(task: Task, side: int, queries: Matrix, items: Matrix, count: int) -> Found:
    """The queries are this side's sentences, and the items the other's, both in the other's terms."""
    return search(queries, items, count, task.piles[side].partners(task.piles[1 - side]), _BUDGET)


def tf_idf(task: Task, side: int, counts: Matrix) -> Matrix:
    return unit_rows(scaled(counts.sqrt(), by_column=task.rarities[side]))


def bm25(task: Task, side: int) -> Matrix:
    counts = task.counts[side].copy()
    lengths = counts.sum(axis=1)
    damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * lengths / lengths.mean())
    counts.data = counts.data * (_SATURATION + 1) / (counts.data + damping.repeat(np.diff(counts.indptr)))
    return scaled(counts, by_column=task.rarities[side])


def by_lexicon(task: Task, count: int) -> Candidates:
    """Search each way with all the translations of a sentence's words."""
    forward, backward = (
        retrieve(
            task,
            n,
            tf_idf(task, 1 - n, task.counts[n] @ task.tables[n]),
            tf_idf(task, 1 - n, task.counts[1 - n]),
            count,
        )
        for n in (0, 1)
    )
    return Candidates.both_ways(forward, backward)
