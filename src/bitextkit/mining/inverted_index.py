"""An inverted index: each query's best items by a dot product, without comparing all pairs.

A query's terms are taken in the order of their worth, until so many postings have been read. That keeps
the time linear, and loses only what the commonest terms would add.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.kernel import inline, kernel
from bitextkit.core.matching import Found
from bitextkit.core.sparse import Matrix
from bitextkit.core.threads import parallel_map

_QUERIES_AT_ONCE = 1000
_GRADES = 64


class _Rows(NamedTuple):
    offsets: Ints
    columns: Ints
    values: Floats


def _rows(rows: Matrix) -> _Rows:
    columns = rows.indices.astype(np.int32, copy=False).view(np.uint32)
    return _Rows(rows.indptr.astype(np.int64), columns, rows.data.astype(np.float32, copy=False))


@inline
def _first_from(columns: Ints, start: int, stop: int, least: int) -> int:
    while start < stop:
        middle = (start + stop) >> 1
        start, stop = (middle + 1, stop) if columns[middle] < least else (start, middle)
    return start


@kernel
def _search(
    queries: _Rows, postings: _Rows, allowed: Ints, budget: int, query_sizes: Floats, item_sizes: Floats,
    terms: Ints, loads: Ints, sums: Floats, touched: Ints, best: Ints, scores: Floats,
) -> None:  # fmt: skip
    """`terms` gets each term's grade and its stretch of postings, and `loads` the postings of each grade."""
    last = best.shape[1] - 1
    for query in range(len(best)):
        first, count = queries.offsets[query], queries.offsets[query + 1] - queries.offsets[query]
        for grade in range(_GRADES):
            loads[grade] = 0
        for n in range(count):
            term, weight = queries.columns[first + n], queries.values[first + n]
            start, stop = postings.offsets[term], postings.offsets[term + 1]
            if allowed[query, 1] - allowed[query, 0] < len(sums):
                start = _first_from(postings.columns, start, stop, allowed[query, 0])
                stop = _first_from(postings.columns, start, stop, allowed[query, 1])
            grade = _GRADES
            if weight > 0 and stop > start:
                grade = int(min(max(2 * np.log2(np.float32(stop - start) / (weight * weight)) + 8, 0), _GRADES - 1))
                loads[grade] += stop - start
            terms[n, 0], terms[n, 1], terms[n, 2] = grade, start, stop
        worst, room = 0, budget
        while worst < _GRADES - 1 and loads[worst] <= room:
            worst, room = worst + 1, room - loads[worst]
        met = 0
        for n in range(count):
            start, stop = terms[n, 1], terms[n, 2]
            if terms[n, 0] == worst and room > 0:
                stop, room = min(stop, start + budget), room - (stop - start)
            elif terms[n, 0] >= worst:
                continue
            weight = queries.values[first + n]
            for place in range(np.uint64(start), np.uint64(stop)):
                item = postings.columns[place]
                touched[met] = item
                met += sums[item] == 0
                sums[item] += weight * postings.values[place] + np.float32(1e-20)
        for n in range(met):
            item = touched[n]
            score, sums[item] = sums[item], 0
            if score > scores[query, last]:
                score /= 1 + (query_sizes[query] - item_sizes[item]) ** 2
                rank = last
                if score > scores[query, last]:
                    while rank and score > scores[query, rank - 1]:
                        scores[query, rank], best[query, rank] = scores[query, rank - 1], best[query, rank - 1]
                        rank -= 1
                    scores[query, rank], best[query, rank] = score, item


def search(
    queries: Matrix | Callable[[slice], Matrix], items: Matrix, count: int, allowed: Ints, budget: int = 5000,
    sizes: tuple[Floats, Floats] | None = None,
) -> Found:  # fmt: skip
    """Return each query's best `count` items that share a term with it. No value may be negative.

    Queries may be made a slice at a time. `allowed` has each one's first and end item. With `sizes` for
    queries and items, a score is divided by 1 plus the square of their difference.
    """
    postings, height = _rows(items.T.tocsr()), len(allowed)
    query_sizes, item_sizes = (
        np.asarray(side, np.float32) for side in sizes or (np.zeros(height), np.zeros(items.shape[0]))
    )
    best, scores = np.zeros((height, count), np.int32), np.zeros((height, count), np.float32)

    def search_part(rows: slice) -> None:
        part = _rows(queries(rows) if callable(queries) else queries[rows])
        terms, loads = np.empty((np.diff(part.offsets).max(), 3), np.int64), np.empty(_GRADES, np.int64)
        scratch = np.zeros(len(item_sizes), np.float32), np.empty(len(item_sizes) + 1, np.uint32)
        _search(
            part,
            postings,
            allowed[rows],
            budget,
            query_sizes[rows],
            item_sizes,
            terms,
            loads,
            *scratch,
            best[rows],
            scores[rows],
        )

    starts = range(0, height, _QUERIES_AT_ONCE)
    list(parallel_map(search_part, [slice(start, min(start + _QUERIES_AT_ONCE, height)) for start in starts]))
    return Found(np.nonzero(scores)[0], best[scores > 0].astype(np.int64), scores[scores > 0])


def everything(queries: int, items: int) -> Ints:
    """Allow each query all items."""
    return np.tile([0, items], (queries, 1))
