"""Dropping the phrase pairs that could have met by chance (Johnson, Martin, Foster and Kuhn 2007)."""

import math
from collections.abc import Sequence

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints, Ragged
from bitextkit.core.kernel import inline, kernel
from bitextkit.core.threads import parallel_map
from bitextkit.phrases.cooccurrence import as_sets, together
from bitextkit.phrases.ngrams import NGrams
from bitextkit.results.phrase_table import Phrases, PhraseTable

_EPSILON = 0.001
_AT_ONCE = 2_000_000


@inline
def _log_choices(log_factorials: Floats, whole: int, part: int) -> float:
    return log_factorials[whole] - log_factorials[part] - log_factorials[whole - part]


@kernel
def _fisher(both: Ints, sources: Ints, targets: Ints, log_factorials: Floats, out: Floats) -> None:
    size = len(log_factorials) - 1
    for n in range(len(out)):
        count, source, target = both[n], sources[n], targets[n]
        first = _log_choices(log_factorials, source, count) + _log_choices(
            log_factorials, size - source, target - count
        )
        term = total = 1.0
        while count < min(source, target) and 1e-9 * total < term < 1e200:
            term *= (source - count) / (count + 1) * (target - count) / (size - source - target + count + 1)
            total, count = total + term, count + 1
        out[n] = 0 if term >= 1e200 else _log_choices(log_factorials, size, target) - first - math.log(total)


def significance(both: Ints, sources: Ints, targets: Ints, size: int) -> Floats:
    """Return -log p by Fisher's exact test, given how many of `size` pairs hold both phrases, and each."""
    out, log_factorials = np.empty(len(both), np.float32), np.append(0, np.cumsum(np.log(np.arange(1, size + 1))))
    _fisher(both, sources, targets, log_factorials, out)
    return out


def significant(both: Ints, sources: Ints, targets: Ints, size: int, least: float | None) -> Bools:
    """Without `least`, the threshold lies just above a pair of phrases that each occur once: α + ε."""
    return significance(both, sources, targets, size) > (math.log(size) + _EPSILON if least is None else least)


@kernel
def _renumber(items: Ints, offsets: Ints, numbers: Ints) -> int:
    """Replace the items in place, leaving out those whose number is -1. Return how many remain."""
    size = start = 0
    for row in range(1, len(offsets)):
        for n in range(start, offsets[row]):
            items[size] = numbers[items[n]]
            size += items[size] >= 0
        start, offsets[row] = offsets[row], size
    return size


def _repeated(side: Phrases, grams: NGrams) -> tuple[Ragged, Ints, Ints]:
    """Return each sentence's phrases that others hold too, each entry's one or -1, and their frequencies, then 1."""
    rows, counts = as_sets(Ragged(grams.ranks.ravel(), grams.text.offsets * grams.ranks.shape[1]), grams.size)
    repeated = np.flatnonzero(counts > 1)
    frequencies, numbers = np.append(counts[repeated], np.int32(1)), counts
    numbers[:], numbers[repeated] = -1, np.arange(len(repeated))
    rows = Ragged(rows.values[: _renumber(rows.values, rows.offsets, numbers)].copy(), rows.offsets)
    parts = [
        numbers[grams.numbers(side.take(np.s_[n : n + _AT_ONCE]))] for n in range(0, len(side.starts) + 1, _AT_ONCE)
    ]
    return rows, np.concatenate(parts), frequencies


def pruned(table: PhraseTable, grams: Sequence[NGrams], least: float | None) -> PhraseTable:
    size, (sets, items, frequencies) = len(grams[0].text), zip(*map(_repeated, table.sides, grams), strict=True)
    # A phrase of one sentence meets its partner there, so only the others need to be searched.
    both, searched = np.ones(len(table), np.int32), (items[0] >= 0) & (items[1] >= 0)
    both[searched] = together(sets[0], sets[1], items[0][searched], items[1][searched])[0]

    def passing(first: int) -> Ints:
        rows = np.s_[first : first + _AT_ONCE]
        source, target = (own[item[rows]] for own, item in zip(frequencies, items, strict=True))
        return first + np.flatnonzero(significant(both[rows], source, target, size, least))

    return table.select(np.concatenate(list(parallel_map(passing, range(0, len(table) + 1, _AT_ONCE)))))
