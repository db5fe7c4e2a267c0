"""Adding up tables."""

from collections.abc import Sequence

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged
from bitextkit.core.errors import BitextkitError
from bitextkit.core.threads import parallel_map
from bitextkit.phrases.ngrams import phrase_ranks
from bitextkit.results.phrase_table import Phrases, PhraseTable


def entry_ranks(sides: Sequence[Phrases]) -> tuple[list[Ints], Ints]:
    """Number each language's distinct phrases, and the distinct entries, in a table's order."""
    phrases, entries = list(parallel_map(phrase_ranks, sides)), np.zeros(len(sides[0].starts), np.int64)
    for ranks in phrases:
        entries = np.unique(entries << 32 | ranks, return_inverse=True)[1]
    return phrases, entries


def tallied(sides: Sequence[Phrases], counts: Ints, weights: Floats, links: Ragged) -> PhraseTable:
    """Return the sorted table of these entries. Of equal ones, the counts add up and the weights are averaged."""
    phrases, entries = entry_ranks(sides)
    sums, commonest = np.bincount(entries, counts), np.argsort(counts, kind="stable")
    examples = np.empty(len(sums), np.int64)
    examples[entries[commonest]] = commonest
    totals = np.stack([np.bincount(ranks, counts)[ranks[examples]] for ranks in phrases], axis=1)
    means = np.stack([np.bincount(entries, column * counts) / sums for column in weights.T], axis=1)
    scores = (sums[:, None] / totals).astype(np.float32), means.astype(np.float32)
    return PhraseTable(
        [side.take(examples) for side in sides], sums.astype(np.uint32), totals.astype(np.uint32), *scores, links
    )


def merge_phrases(tables: Sequence[PhraseTable]) -> PhraseTable:
    """Add up the tables' counts, and work the probabilities out again."""
    joined = PhraseTable.join(tables)
    if not joined.counts.all():
        raise BitextkitError("Only tables with counts can be merged, and one of these has none.")
    return tallied(joined.sides, joined.counts, joined.weights, joined.links)
