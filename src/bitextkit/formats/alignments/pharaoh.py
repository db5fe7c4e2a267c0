"""Pharaoh links: a line of `source-target` positions for each sentence pair, counted from 0."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from bitextkit.core.pair_index import PairIndex
from bitextkit.results.links import Links

_PAIRS_AT_ONCE = 10_000


def pharaoh_lines(links: Links) -> Iterator[str]:
    index, names = PairIndex(), np.empty(0, object)
    for start in range(0, len(links), _PAIRS_AT_ONCE):
        cells = links.cells.section(start, start + _PAIRS_AT_ONCE)
        # Few distinct links occur, and each is formatted once.
        ids = index.add(*cells.values.T)
        new = zip(index.first[len(names) :].tolist(), index.second[len(names) :].tolist(), strict=True)
        names = np.concatenate([names, np.array([f"{i}-{j}" for i, j in new], object)])
        fields = names.take(ids).tolist()
        yield from (" ".join(fields[first:last]) for first, last in pairwise(cells.offsets.tolist()))
