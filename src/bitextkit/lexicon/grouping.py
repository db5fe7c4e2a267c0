"""Counting and choosing within groups, for whole arrays at once."""

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.pair_index import PairIndex

NONE = -1


class GroupCounts(NamedTuple):
    """The distinct (group, value) rows among some items."""

    groups: Ints
    values: Ints
    counts: Floats
    row_of_item: Ints

    @classmethod
    def of(cls, groups: Ints, values: Ints, weights: Floats | None = None) -> "GroupCounts":
        index = PairIndex()
        rows = index.add(groups, values)
        return cls(index.first, index.second, np.bincount(rows, weights, len(index)), rows)


def best_in_groups(groups: Ints, merits: Floats, group_count: int) -> Ints:
    """Return the position of each group's best item, the first of equals; or `NONE` for a group without items."""
    highest = np.full(group_count, -np.inf)
    np.maximum.at(highest, groups, merits.astype(np.float64))
    winners = np.flatnonzero(merits == highest[groups])[::-1]
    best = np.full(group_count, NONE)
    best[groups[winners]] = winners
    return best


def group_means(groups: Ints, values: Floats, group_count: int) -> Floats:
    return np.bincount(groups, values, group_count) / np.maximum(np.bincount(groups, minlength=group_count), 1)


def smoothed(shares: Floats, counts: Floats, usual: float, doubt: float) -> Floats:
    """Return the shares as they would be with `doubt` more items, of the `usual` kind."""
    return (shares * counts + usual * doubt) / (counts + doubt)


def number_spans(items: Ints, starts: Ints, stops: Ints) -> Ints:
    """Return a number for each span of `items`, the same for spans of equal content. No span is empty."""
    index = PairIndex()
    numbers = np.full(len(starts), NONE, np.int32)
    unfinished = np.arange(len(starts))
    offset = 0
    while len(unfinished):
        numbers[unfinished] = index.add(numbers[unfinished], items[starts[unfinished] + offset])
        offset += 1
        unfinished = unfinished[starts[unfinished] + offset < stops[unfinished]]
    return numbers
