"""An inverted index: each query's best items by a dot product, without comparing all pairs.

A query's terms are graded by their cost, log(postings / weight^2), and taken from the cheapest until a budget of
postings has been read. That keeps the time linear, and loses only what the commonest terms would add.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.kernel import inline, kernel, prefetch
from bitextkit.core.matching import SearchHits
from bitextkit.core.sparse import Matrix
from bitextkit.core.threads import parallel_map

_QUERIES_AT_ONCE = 1000
_GRADES = 64
_HALF_OCTAVE_BIT = 22
_CHEAPEST = int(np.float32(1 / 16).view(np.int32)) >> _HALF_OCTAVE_BIT


class _SparseRows(NamedTuple):
    offsets: Ints
    columns: Ints
    values: Floats


def _sparse_rows(rows: Matrix) -> _SparseRows:
    columns = rows.indices.astype(np.int32, copy=False).view(np.uint32)
    return _SparseRows(rows.indptr.astype(np.int64), columns, rows.data.astype(np.float32, copy=False))


class _SearchScratch(NamedTuple):
    grades: Ints
    """With the next three, for each term of a query: its grade, its stretch of postings and its weight."""
    starts: Ints
    stops: Ints
    weights: Floats
    postings_by_grade: Ints
    sums: Floats
    """Each item's dot product so far."""


@inline
def _lower_bound(columns: Ints, start: int, stop: int, least: int) -> int:
    while start < stop:
        middle = (start + stop) >> 1
        if columns[middle] < least:
            start = middle + 1
        else:
            stop = middle
    return start


@kernel
def _search(
    queries: _SparseRows, postings: _SparseRows, allowed: Ints, budget: int, query_sizes: Floats, item_sizes: Floats,
    scratch: _SearchScratch, best: Ints, scores: Floats,
) -> None:  # fmt: skip
    """Fill `best` and `scores`, which are queries by ranks."""
    grades, starts, stops, weights, postings_by_grade, sums = scratch
    last_rank = best.shape[1] - 1
    for query in range(len(best)):
        item_start, item_stop = allowed[query, 0], allowed[query, 1]

        # Grade the terms.
        for grade in range(_GRADES):
            postings_by_grade[grade] = 0
        graded = 0
        for entry in range(queries.offsets[query], queries.offsets[query + 1]):
            term = queries.columns[entry]
            weight = queries.values[entry]
            start = postings.offsets[term]
            stop = postings.offsets[term + 1]
            if item_stop - item_start < len(sums):
                start = _lower_bound(postings.columns, start, stop, item_start)
                stop = _lower_bound(postings.columns, start, stop, item_stop)
            # The high bits of a float are near enough to its logarithm.
            cost = np.float32(np.float32(stop - start) / (weight * weight + np.float32(1e-20))).view(np.int32)
            grades[graded] = min(max((cost >> _HALF_OCTAVE_BIT) - _CHEAPEST, 0), _GRADES - 1)
            starts[graded] = start
            stops[graded] = stop
            weights[graded] = weight
            graded += (weight > 0) & (stop > start)
        for n in range(graded):
            postings_by_grade[grades[n]] += stops[n] - starts[n]

        # Find the grade at which the budget runs out.
        last_grade = 0
        room = budget
        while last_grade < _GRADES - 1 and postings_by_grade[last_grade] <= room:
            room -= postings_by_grade[last_grade]
            last_grade += 1

        # Keep the terms that the budget allows.
        kept = 0
        for n in range(graded):
            start = starts[n]
            stop = stops[n]
            uses_room = (grades[n] == last_grade) & (room > 0)
            room -= uses_room * (stop - start)
            starts[kept] = start
            stops[kept] = min(stop, start + budget)
            weights[kept] = weights[n]
            kept += uses_room | (grades[n] < last_grade)

        # Add up the postings.
        for n in range(kept):
            prefetch(postings.columns, starts[n])
            prefetch(postings.values, starts[n])
        for n in range(kept):
            weight = weights[n]
            for posting in range(np.uint64(starts[n]), np.uint64(stops[n])):
                sums[postings.columns[posting]] += weight * postings.values[posting]

        # Keep the best by insertion, and clear the sums. Reading the postings again is quicker than listing the items.
        least = np.float32(0)
        for n in range(kept):
            for posting in range(np.uint64(starts[n]), np.uint64(stops[n])):
                item = postings.columns[posting]
                score = sums[item]
                sums[item] = 0
                if score > least:
                    gap = query_sizes[query] - item_sizes[item]
                    score /= np.float32(1) + gap * gap
                    if score > least:
                        rank = last_rank
                        while rank and score > scores[query, rank - 1]:
                            scores[query, rank] = scores[query, rank - 1]
                            best[query, rank] = best[query, rank - 1]
                            rank -= 1
                        scores[query, rank] = score
                        best[query, rank] = item
                        least = scores[query, last_rank]


def search(
    queries: Matrix | Callable[[slice], Matrix], items: Matrix, count: int, allowed: Ints, budget: int = 5000,
    sizes: tuple[Floats, Floats] | None = None,
) -> SearchHits:  # fmt: skip
    """Return each query's best `count` items that share a term with it. No value may be negative.

    Queries may be made a slice at a time. `allowed` has the start and stop of each one's items. With `sizes` for
    queries and items, a score is divided by 1 plus the square of their difference.
    """
    postings = _sparse_rows(items.T.tocsr())
    query_count, item_count = len(allowed), items.shape[0]
    sizes = sizes or (np.zeros(query_count), np.zeros(item_count))
    query_sizes, item_sizes = (np.asarray(side, np.float32) for side in sizes)
    best = np.zeros((query_count, count), np.int32)
    scores = np.zeros((query_count, count), np.float32)

    def search_batch(start: int) -> None:
        rows = slice(start, min(start + _QUERIES_AT_ONCE, query_count))
        batch = _sparse_rows(queries(rows) if callable(queries) else queries[rows])
        grades, starts, stops = np.empty((3, np.diff(batch.offsets).max()), np.int64)
        sums = np.zeros(item_count, np.float32)
        weights = np.empty(len(grades), np.float32)
        scratch = _SearchScratch(grades, starts, stops, weights, np.empty(_GRADES, np.int64), sums)
        _search(
            batch, postings, allowed[rows], budget, query_sizes[rows], item_sizes, scratch, best[rows], scores[rows]
        )

    list(parallel_map(search_batch, range(0, query_count, _QUERIES_AT_ONCE)))
    hit_queries, _ = np.nonzero(scores)
    return SearchHits(hit_queries, best[scores > 0].astype(np.int64), scores[scores > 0])


def everything(query_count: int, item_count: int) -> Ints:
    """Allow each query all items."""
    return np.tile([0, item_count], (query_count, 1))
