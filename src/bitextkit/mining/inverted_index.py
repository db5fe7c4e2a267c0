"""An inverted index: each query's best items by a dot product, without comparing all pairs.

A query's terms are graded by their cost, log(postings / weight^2), and taken from the cheapest until a budget of
postings has been read. That keeps the time linear, and loses only what the commonest terms would add.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.kernel import inline, kernel
from bitextkit.core.matching import SearchHits
from bitextkit.core.sparse import Matrix
from bitextkit.core.threads import parallel_map

_QUERIES_AT_ONCE = 1000
_GRADES = 64


class _SparseRows(NamedTuple):
    offsets: Ints
    columns: Ints
    values: Floats


def _sparse_rows(rows: Matrix) -> _SparseRows:
    columns = rows.indices.astype(np.int32, copy=False).view(np.uint32)
    return _SparseRows(rows.indptr.astype(np.int64), columns, rows.data.astype(np.float32, copy=False))


class _SearchScratch(NamedTuple):
    grades: Ints
    """With `starts` and `stops`, for each term of a query: its grade, and its stretch of postings."""
    starts: Ints
    stops: Ints
    postings_by_grade: Ints
    sums: Floats
    """Each item's dot product so far."""
    touched: Ints
    """The items whose sums are not 0."""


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
    grades, starts, stops, postings_by_grade, sums, touched = scratch
    last_rank = best.shape[1] - 1
    for query in range(len(best)):
        first_term = queries.offsets[query]
        term_count = queries.offsets[query + 1] - first_term
        item_start, item_stop = allowed[query, 0], allowed[query, 1]

        # Grade the terms.
        for grade in range(_GRADES):
            postings_by_grade[grade] = 0
        for n in range(term_count):
            term = queries.columns[first_term + n]
            weight = queries.values[first_term + n]
            start = postings.offsets[term]
            stop = postings.offsets[term + 1]
            if item_stop - item_start < len(sums):
                start = _lower_bound(postings.columns, start, stop, item_start)
                stop = _lower_bound(postings.columns, start, stop, item_stop)
            grade = _GRADES
            if weight > 0 and stop > start:
                cost = 2 * np.log2(np.float32(stop - start) / (weight * weight)) + 8
                grade = int(min(max(cost, 0), _GRADES - 1))
                postings_by_grade[grade] += stop - start
            grades[n] = grade
            starts[n] = start
            stops[n] = stop

        # Find the grade at which the budget runs out.
        last_grade = 0
        room = budget
        while last_grade < _GRADES - 1 and postings_by_grade[last_grade] <= room:
            room -= postings_by_grade[last_grade]
            last_grade += 1

        # Add up the postings.
        touched_count = 0
        for n in range(term_count):
            start = starts[n]
            stop = stops[n]
            if grades[n] == last_grade and room > 0:
                room -= stop - start
                stop = min(stop, start + budget)
            elif grades[n] >= last_grade:
                continue
            weight = queries.values[first_term + n]
            for posting in range(np.uint64(start), np.uint64(stop)):
                item = postings.columns[posting]
                touched[touched_count] = item
                touched_count += sums[item] == 0
                sums[item] += weight * postings.values[posting] + np.float32(1e-20)

        # Keep the best by insertion, and clear the sums.
        for n in range(touched_count):
            item = touched[n]
            score = sums[item]
            sums[item] = 0
            if score > scores[query, last_rank]:
                score /= 1 + (query_sizes[query] - item_sizes[item]) ** 2
                rank = last_rank
                if score > scores[query, last_rank]:
                    while rank and score > scores[query, rank - 1]:
                        scores[query, rank] = scores[query, rank - 1]
                        best[query, rank] = best[query, rank - 1]
                        rank -= 1
                    scores[query, rank] = score
                    best[query, rank] = item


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
        touched = np.empty(item_count + 1, np.uint32)
        scratch = _SearchScratch(grades, starts, stops, np.empty(_GRADES, np.int64), sums, touched)
        _search(
            batch, postings, allowed[rows], budget, query_sizes[rows], item_sizes, scratch, best[rows], scores[rows]
        )

    list(parallel_map(search_batch, range(0, query_count, _QUERIES_AT_ONCE)))
    hit_queries, _ = np.nonzero(scores)
    return SearchHits(hit_queries, best[scores > 0].astype(np.int64), scores[scores > 0])


def everything(query_count: int, item_count: int) -> Ints:
    """Allow each query all items."""
    return np.tile([0, item_count], (query_count, 1))
