"""The runs of words that recur."""

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Ints
from bitextkit.core.pair_index import PairIndex
from bitextkit.lexicon.grouping import NONE

LEAST_COUNT = 2


class Occurrences(NamedTuple):
    """Spans of tokens. Those with the same lemmas have the same number."""

    starts: Ints
    stops: Ints
    numbers: Ints

    @property
    def lasts(self) -> Ints:
        return self.stops - 1

    def take(self, rows: Ints | Bools) -> "Occurrences":
        return Occurrences(*(column[rows] for column in self))


def recurring_spans(lemmas: Ints, may_start: Bools, goes_on: Bools, may_end: Bools, longest: int) -> Occurrences:
    """Return every span that recurs. `goes_on` says whether a token may be in one span with the next."""
    index = PairIndex()
    starts = np.flatnonzero(may_start).astype(np.int32)
    numbers = np.full(len(starts), NONE, np.int32)
    parts = []
    for length in range(1, longest + 1):
        lasts = starts + (length - 1)
        numbers = index.add(numbers, lemmas[lasts])
        recurs = np.bincount(numbers)[numbers] >= LEAST_COUNT
        parts.append(Occurrences(starts, lasts + 1, numbers).take(recurs & may_end[lasts]))
        growing = recurs & goes_on[lasts]
        starts = starts[growing]
        numbers = numbers[growing]
    return Occurrences(*map(np.concatenate, zip(*parts, strict=True)))
