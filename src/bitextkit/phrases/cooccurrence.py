"""In how many sentences items (words or phrases) occur, alone and together."""

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Ints, Ragged, batches
from bitextkit.core.kernel import kernel, prefetch
from bitextkit.core.pair_index import group_by
from bitextkit.core.threads import parallel_map

_POSTINGS_AT_ONCE = 300_000
_ITEMS_IN_CACHE_LINE = 16


class Cooccurrences(NamedTuple):
    """For each of some pairs of items."""

    counts: Ints
    """How many sentence pairs hold both."""
    examples: Ints
    """The last of those."""


@kernel
def _drop_repeats(
    values: Ints, offsets: Ints, last_row: Ints, frequencies: Ints, kept: Ints, kept_offsets: Ints
) -> None:
    size = 0
    for row in range(len(offsets) - 1):
        for value in values[offsets[row] : offsets[row + 1]]:
            if value >= 0 and last_row[value] != row:
                last_row[value] = row
                frequencies[value] += 1
                kept[size] = value
                size += 1
        kept_offsets[row + 1] = size


def as_sets(text: Ragged, size: int) -> tuple[Ragged, Ints]:
    """Return each row without repeats or -1, and the number of rows that hold each value below `size`."""
    kept = np.empty(len(text.values), np.int32)
    offsets = np.zeros_like(text.offsets)
    frequencies = np.zeros(size, np.int32)
    last_row = np.full(size, -1, np.int32)
    _drop_repeats(text.values.astype(np.int32, copy=False), text.offsets, last_row, frequencies, kept, offsets)
    return Ragged(kept[: offsets[-1]], offsets), frequencies


@kernel
def _count_meetings(
    posting_offsets: Ints, postings: Ints, pair_offsets: Ints, pairs: Ints, target_of_pair: Ints,
    target_offsets: Ints, target_items: Ints, pair_of_target: Ints, out: Cooccurrences,
) -> None:  # fmt: skip
    """Each source item has a row of `postings`, which are its sentences, and of `pairs`.

    `pair_of_target` is scratch, filled with -1: the pair that each target item makes with the present source item.
    """
    counts, examples = out
    for source in range(len(pair_offsets) - 1):
        pairs_of_source = pairs[pair_offsets[source] : pair_offsets[source + 1]]
        if len(pairs_of_source) == 0:
            continue
        for pair in pairs_of_source:
            pair_of_target[target_of_pair[pair]] = pair
        for posting in range(posting_offsets[source], posting_offsets[source + 1]):
            soon = postings[min(posting + 3, len(postings) - 1)]
            for place in range(target_offsets[soon], target_offsets[soon + 1], _ITEMS_IN_CACHE_LINE):
                prefetch(target_items, place)
            sentence = postings[posting]
            for item in target_items[target_offsets[sentence] : target_offsets[sentence + 1]]:
                pair = pair_of_target[np.uint64(item)]
                if pair >= 0:
                    counts[pair] += 1
                    examples[pair] = sentence
        for pair in pairs_of_source:
            pair_of_target[target_of_pair[pair]] = -1


def cooccurrences(source_sets: Ragged, target_sets: Ragged, sources: Ints, targets: Ints) -> Cooccurrences:
    """Count distinct pairs of `sources` and `targets`, given the set of items in each sentence."""
    source_size = int(max(source_sets.values.max(initial=0), sources.max(initial=0))) + 1
    target_size = int(max(target_sets.values.max(initial=0), targets.max(initial=0))) + 1
    postings = group_by(source_sets.values, source_size).mapped(source_sets.rows)
    return indexed_cooccurrences(postings, target_sets, target_size, sources, targets)


def indexed_cooccurrences(
    postings: Ragged, target_sets: Ragged, target_size: int, sources: Ints, targets: Ints
) -> Cooccurrences:
    """Like `cooccurrences`, given each source item's sentences and the number of target items."""
    pairs = group_by(sources, len(postings))
    targets = targets.astype(np.int32)
    out = Cooccurrences(np.zeros(len(sources), np.int32), np.zeros(len(sources), np.int32))

    def count(batch: tuple[int, int]) -> None:
        start, stop = batch
        _count_meetings(
            postings.offsets[start : stop + 1], postings.values, pairs.offsets[start : stop + 1], pairs.values, targets,
            target_sets.offsets, target_sets.values, np.full(target_size, -1, np.int32), out,
        )  # fmt: skip

    list(parallel_map(count, batches(postings.lengths, _POSTINGS_AT_ONCE)))
    return out
