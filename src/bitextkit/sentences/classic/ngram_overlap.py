"""Counting the n-grams that a translation of the source shares with the target."""

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged
from bitextkit.core.kernel import kernel
from bitextkit.core.pair_index import PairIndex
from bitextkit.sentences.lattice.band import Band


@kernel
def _count_shared(
    pairs: Band, source_offsets: Ints, source: Ints, target_offsets: Ints, target: Ints, counts: Floats
) -> None:
    """Merge the sorted n-grams of each pair of sentences."""
    for row in range(len(pairs.first)):
        for column in range(pairs.first[row], pairs.stop[row]):
            source_at, target_at = source_offsets[pairs.top + row], target_offsets[column]
            source_stop, target_stop = source_offsets[pairs.top + row + 1], target_offsets[column + 1]
            shared = 0
            while source_at < source_stop and target_at < target_stop:
                source_ngram, target_ngram = source[np.uint64(source_at)], target[np.uint64(target_at)]
                shared += source_ngram == target_ngram
                source_at += source_ngram <= target_ngram
                target_at += source_ngram >= target_ngram
            counts[pairs.offsets[row] + column - pairs.first[row]] = shared


def _bigrams(text: Ragged, index: PairIndex) -> Ragged:
    has_next = np.append(text.rows[1:] == text.rows[:-1], False)[: len(text.values)]
    bigrams = index.add(text.values + 1, np.roll(text.values, -1) + 1)
    return Ragged(bigrams, text.offsets).where(has_next)


class NgramOverlap:
    def __init__(self, translation: Ragged, target: Ragged, bigrams: bool = False) -> None:
        """Both are in the target's terms, with -1 for those that it lacks."""
        if bigrams:
            index = PairIndex()
            translation, target = _bigrams(translation, index), _bigrams(target, index)
        self.running_sizes = translation.offsets, target.offsets
        self._source, self._target = translation.sorted(), target.sorted()

    def shared(self, pairs: Band) -> Floats:
        """Return the count for each sentence pair of a band."""
        counts = np.empty(pairs.size, np.float32)
        source, target = self._source, self._target
        _count_shared(pairs, source.offsets, source.values, target.offsets, target.values, counts)
        return counts
