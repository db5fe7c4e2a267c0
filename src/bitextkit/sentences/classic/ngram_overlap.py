"""Counting the n-grams that a translation of the source shares with the target."""

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged
from bitextkit.core.kernel import kernel
from bitextkit.core.pair_index import PairIndex
from bitextkit.sentences.lattice.band import Band


@kernel
def _count_shared(pairs: Band, offsets: Ints, items: Ints, other_offsets: Ints, other_items: Ints, out: Floats) -> None:
    for row in range(len(pairs.first)):
        for column in range(pairs.first[row], pairs.stop[row]):
            here, end = offsets[pairs.top + row], offsets[pairs.top + row + 1]
            there, other_end, shared = other_offsets[column], other_offsets[column + 1], 0
            while here < end and there < other_end:
                item, other = items[np.uint64(here)], other_items[np.uint64(there)]
                shared += item == other
                here += item <= other
                there += item >= other
            out[pairs.offsets[row] + column - pairs.first[row]] = shared


def _bigrams(text: Ragged, index: PairIndex) -> Ragged:
    follows = np.append(text.rows[1:] == text.rows[:-1], False)[: len(text.values)]
    return Ragged(index.add(text.values + 1, np.roll(text.values, -1) + 1), text.offsets).where(follows)


class Overlap:
    def __init__(self, translation: Ragged, target: Ragged, bigrams: bool = False) -> None:
        """Both are in the target's units, with -1 for those that it lacks."""
        index = PairIndex()
        sides = [_bigrams(text, index) for text in (translation, target)] if bigrams else [translation, target]
        self.sizes = [side.offsets for side in sides]
        self._sides = [side.sorted() for side in sides]

    def shared(self, pairs: Band) -> Floats:
        """Return the count for each sentence pair of a band."""
        out, (source, target) = np.empty(pairs.size, np.float32), self._sides
        _count_shared(pairs, source.offsets, source.values, target.offsets, target.values, out)
        return out
