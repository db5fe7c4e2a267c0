"""Adding up the shards' counts of word pairs, within the memory limit."""

from collections.abc import Callable, Iterable

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.core.errors import warn
from bitextkit.core.pair_index import PairIndex
from bitextkit.sharding.resources import resources
from bitextkit.words.counts import WordPairs

_ALWAYS_KEPT = 1_000_000
_BESIDE_TABLE, _WORD_BYTES = 450_000_000, 600


def tally(
    parts: Iterable[WordPairs], words: int, pair_bytes: int, merit: Callable[[WordPairs], Floats]
) -> tuple[WordPairs, bool]:
    """Return the sums, and whether pairs of low `merit` were dropped so that a table of them fits.

    Such a table takes `pair_bytes` for each pair, beside a vocabulary of so many `words`.
    """
    index, counts, cut = PairIndex(), np.zeros(0), False

    def cut_down(slack: float) -> None:
        nonlocal index, counts, cut
        if len(index) <= _ALWAYS_KEPT:
            return
        most = max((resources().memory - _BESIDE_TABLE - _WORD_BYTES * words) // pair_bytes, _ALWAYS_KEPT)
        if len(index) > slack * most:
            pairs = WordPairs(index.first, index.second, counts)
            index = PairIndex()
            pairs = pairs.take(np.sort(np.argsort(-merit(pairs), kind="stable")[:most]))
            index.add(pairs.source, pairs.target)
            counts, cut = pairs.counts, True
            resources().result_depends_on(most)

    for part in parts:
        cut_down(1.5)
        ids = index.add(part.source, part.target)
        counts = np.pad(counts, (0, len(index) - len(counts)))
        np.add.at(counts, ids, part.counts.astype(np.float64, copy=False))
    cut_down(1)
    return WordPairs(index.first, index.second, counts), cut


def warn_of_cut(kept: int) -> None:
    warn(f"To fit into memory, the model keeps only its {kept:,} strongest word pairs. A higher --memory keeps more.")
