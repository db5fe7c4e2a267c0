"""Pharaoh links: a line of `source-target` positions for each sentence pair, counted from 0."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from bitextkit.core.pair_index import PairIndex
from bitextkit.results.links import Links

_PAIRS_AT_ONCE = 10_000


def pharaoh_lines(links: Links) -> Iterator[str]:
    # Few distinct links occur, and each is formatted once.
    index = PairIndex()
    spellings = np.empty(0, object)
    for first_pair in range(0, len(links), _PAIRS_AT_ONCE):
        cells = links.cells.section(first_pair, first_pair + _PAIRS_AT_ONCE)
        ids = index.add(*cells.values.T)
        known = len(spellings)
        new_links = zip(index.first[known:].tolist(), index.second[known:].tolist(), strict=True)
        new_spellings = np.array([f"{source}-{target}" for source, target in new_links], object)
        spellings = np.concatenate([spellings, new_spellings])
        fields = spellings.take(ids).tolist()
        yield from (" ".join(fields[start:stop]) for start, stop in pairwise(cells.offsets.tolist()))
