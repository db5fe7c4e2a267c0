"""Candidates by sentence vectors."""

from itertools import pairwise

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.core.matching import Candidates, Found
from bitextkit.core.threads import parallel_map
from bitextkit.mining.corpus import Corpora
from bitextkit.vectors.neighbours import nearest, roughly_nearest

_MOST_EXACT = 2e9  # Pairs.
_PAIRS_AT_ONCE = 2000


def neighbours(piles: Corpora, side: int, count: int) -> Found:
    """Return the nearest sentences of the other pile, for each of this side's."""
    pile, other = piles[side], piles[1 - side]
    allowed, found = pile.partners(other), [(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, np.float32))]
    for start, stop in pairwise([*np.flatnonzero(np.diff(pile.groups, prepend=-1)), len(pile)]):
        first, end = allowed[start]
        if first < end:
            find = nearest if (stop - start) * (end - first) <= _MOST_EXACT else roughly_nearest
            places, cosines = find(pile.vectors[start:stop], other.vectors[first:end], count)
            found.append((np.nonzero(places >= 0)[0] + start, places[places >= 0] + first, cosines[places >= 0]))
    return Found(*map(np.concatenate, zip(*found, strict=True)))


def cosines(piles: Corpora, pairs: Candidates) -> Floats:
    def part(rows: slice) -> Floats:
        return np.einsum("ij,ij->i", piles[0].vectors[pairs.source[rows]], piles[1].vectors[pairs.target[rows]])

    starts = range(0, len(pairs.source) + 1, _PAIRS_AT_ONCE)
    return np.concatenate(list(parallel_map(part, [slice(start, start + _PAIRS_AT_ONCE) for start in starts])))
