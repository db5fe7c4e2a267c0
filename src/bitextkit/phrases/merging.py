"""Adding up phrase tables."""

from collections.abc import Sequence

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged
from bitextkit.core.errors import BitextkitError
from bitextkit.core.threads import parallel_map
from bitextkit.phrases.ngrams import phrase_ranks
from bitextkit.results.phrase_table import Phrases, PhraseTable


def entry_ranks(sides: Sequence[Phrases]) -> tuple[list[Ints], Ints]:
    """Number each language's distinct phrases, and the distinct entries, in a table's order."""
    ranks_by_side = list(parallel_map(phrase_ranks, sides))
    entries = np.zeros(len(sides[0].starts), np.int64)
    for ranks in ranks_by_side:
        _, entries = np.unique(entries << 32 | ranks, return_inverse=True)
    return ranks_by_side, entries


def summed_table(sides: Sequence[Phrases], counts: Ints, weights: Floats, links: Ragged) -> PhraseTable:
    """Return the sorted table of these entries.

    Of equal ones, the counts add up, the weights are averaged by count, and the links are the commonest one's.
    """
    ranks_by_side, entries = entry_ranks(sides)
    sums = np.bincount(entries, counts)
    by_rising_count = np.argsort(counts, kind="stable")
    examples = np.empty(len(sums), np.int64)
    examples[entries[by_rising_count]] = by_rising_count  # The last one that is written stays.
    totals = np.stack([np.bincount(ranks, counts)[ranks[examples]] for ranks in ranks_by_side], axis=1)
    mean_weights = np.stack([np.bincount(entries, column * counts) / sums for column in weights.T], axis=1)
    return PhraseTable(
        sides=[side.take(examples) for side in sides],
        counts=sums.astype(np.uint32),
        totals=totals.astype(np.uint32),
        probabilities=(sums[:, None] / totals).astype(np.float32),
        weights=mean_weights.astype(np.float32),
        links=links,
    )


def merge_phrases(tables: Sequence[PhraseTable]) -> PhraseTable:
    """Add up the tables' counts, and work the probabilities out again."""
    joined = PhraseTable.join(tables)
    if not joined.counts.all():
        raise BitextkitError("Only tables with counts can be merged, and one of these has none.")
    return summed_table(joined.sides, joined.counts, joined.weights, joined.links)
