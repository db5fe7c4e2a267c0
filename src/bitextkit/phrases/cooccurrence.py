"""In how many sentences things occur, alone and together."""

import numpy as np

from bitextkit.core.arrays import Ints, Ragged, batches
from bitextkit.core.kernel import kernel, prefetch
from bitextkit.core.pair_index import group_by
from bitextkit.core.threads import parallel_map

_POSTINGS_AT_ONCE = 300_000


@kernel
def _distinct(values: Ints, offsets: Ints, last_row: Ints, frequencies: Ints, kept: Ints, kept_offsets: Ints) -> None:
    size = 0
    for row in range(len(offsets) - 1):
        for value in values[offsets[row] : offsets[row + 1]]:
            if value >= 0 and last_row[value] != row:
                last_row[value], kept[size], size = row, value, size + 1
                frequencies[value] += 1
        kept_offsets[row + 1] = size


def as_sets(text: Ragged, size: int) -> tuple[Ragged, Ints]:
    """Return each row without repeats or -1, and the number of rows that hold each value below `size`."""
    kept, offsets, frequencies = (
        np.empty(len(text.values), np.int32),
        np.zeros_like(text.offsets),
        np.zeros(size, np.int32),
    )
    _distinct(
        text.values.astype(np.int32, copy=False), text.offsets, np.full(size, -1, np.int32), frequencies, kept, offsets
    )
    return Ragged(kept[: offsets[-1]], offsets), frequencies


@kernel
def _count(
    sentence_offsets: Ints, sentences: Ints, pair_offsets: Ints, pairs: Ints, targets: Ints, offsets: Ints, items: Ints,
    wanted: Ints, counts: Ints, examples: Ints,
) -> None:  # fmt: skip
    """Each source item has some `sentences` and `pairs`. `wanted` holds the present one's pair for each target item."""
    for source in range(len(pair_offsets) - 1):
        own = pairs[pair_offsets[source] : pair_offsets[source + 1]]
        for pair in own:
            wanted[targets[pair]] = pair
        for n in range(sentence_offsets[source], sentence_offsets[source + 1] * (len(own) > 0)):
            sentence, soon = sentences[n], sentences[min(n + 3, len(sentences) - 1)]
            for place in range(offsets[soon], offsets[soon + 1], 16):
                prefetch(items, place)
            for item in items[offsets[sentence] : offsets[sentence + 1]]:
                pair = wanted[np.uint64(item)]
                if pair >= 0:
                    counts[pair], examples[pair] = counts[pair] + 1, sentence
        for pair in own:
            wanted[targets[pair]] = -1


def together(source: Ragged, target: Ragged, sources: Ints, targets: Ints) -> tuple[Ints, Ints]:
    """Return, for distinct pairs of items, how many rows of two sets hold both, and the last such row."""
    sizes = [
        max(int(own.max(initial=0)) for own in side) + 1
        for side in ((source.values, sources), (target.values, targets))
    ]
    return together_in(group_by(source.values, sizes[0]).mapped(source.rows), target, sizes[1], sources, targets)


def together_in(sentences: Ragged, target: Ragged, size: int, sources: Ints, targets: Ints) -> tuple[Ints, Ints]:
    """Like `together`, given each source item's `sentences` and the number of target items."""
    pairs = group_by(sources, len(sentences))
    counts, examples, targets = (
        np.zeros(len(sources), np.int32),
        np.zeros(len(sources), np.int32),
        targets.astype(np.int32),
    )

    def count(run: tuple[int, int]) -> None:
        rows, wanted = np.s_[run[0] : run[1] + 1], np.full(size, -1, np.int32)
        own = sentences.offsets[rows], sentences.values, pairs.offsets[rows], pairs.values
        _count(*own, targets, target.offsets, target.values, wanted, counts, examples)

    list(parallel_map(count, batches(sentences.lengths, _POSTINGS_AT_ONCE)))
    return counts, examples
