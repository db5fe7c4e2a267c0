"""Dropping the phrase pairs that could have met by chance (Johnson, Martin, Foster and Kuhn 2007).

Of N sentence pairs, n_s hold the source phrase, n_t the target phrase and n_st both. Fisher's exact test gives

    p = sum over k >= n_st of C(n_s, k) C(N - n_s, n_t - k) / C(N, n_t)

and a pair stays if -log p is over a threshold. The default is the paper's α + ε, where α = log N is the score of two
phrases that each occur once, together.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints, Ragged
from bitextkit.core.kernel import inline, kernel
from bitextkit.core.threads import parallel_map
from bitextkit.phrases.cooccurrence import cooccurrences
from bitextkit.phrases.ngrams import NGrams
from bitextkit.results.phrase_table import Phrases, PhraseTable

_EPSILON = 0.001
_ENTRIES_AT_ONCE = 2_000_000
_NEGLIGIBLE, _HUGE = 1e-9, 1e200


@inline
def _log_binomial(log_factorials: Floats, whole: int, part: int) -> float:
    return log_factorials[whole] - log_factorials[part] - log_factorials[whole - part]


@kernel
def _fisher(both: Ints, sources: Ints, targets: Ints, log_factorials: Floats, out: Floats) -> None:
    """The sum's terms are taken relative to its first. If they grow huge, p is all but 1."""
    size = len(log_factorials) - 1
    for n in range(len(out)):
        count = both[n]
        source, target = sources[n], targets[n]
        log_with_source = _log_binomial(log_factorials, source, count)
        log_first = log_with_source + _log_binomial(log_factorials, size - source, target - count)
        term = total = 1.0
        while count < min(source, target) and _NEGLIGIBLE * total < term < _HUGE:
            term *= (source - count) / (count + 1) * (target - count) / (size - source - target + count + 1)
            total += term
            count += 1
        out[n] = 0 if term >= _HUGE else _log_binomial(log_factorials, size, target) - log_first - math.log(total)


def significance(both: Ints, sources: Ints, targets: Ints, size: int) -> Floats:
    """Return -log p by Fisher's exact test, given how many of `size` pairs hold both phrases, and each."""
    out = np.empty(len(both), np.float32)
    log_factorials = np.append(0, np.cumsum(np.log(np.arange(1, size + 1))))
    _fisher(both, sources, targets, log_factorials, out)
    return out


def significant(both: Ints, sources: Ints, targets: Ints, size: int, threshold: float | None) -> Bools:
    """The default `threshold` is α + ε."""
    if threshold is None:
        threshold = math.log(size) + _EPSILON
    return significance(both, sources, targets, size) > threshold


@kernel
def _renumber(items: Ints, offsets: Ints, numbers: Ints) -> int:
    """Replace the items in place, leaving out those whose number is -1. Return how many remain."""
    size = start = 0
    for row in range(1, len(offsets)):
        for n in range(start, offsets[row]):
            items[size] = numbers[items[n]]
            size += items[size] >= 0
        start = offsets[row]
        offsets[row] = size
    return size


class _RecurringPhrases(NamedTuple):
    """One side's phrases that several sentences hold."""

    by_sentence: Ragged
    of_entry: Ints
    """-1 for a phrase of one sentence."""
    frequencies: Ints
    """In sentences. The last is 1, for -1 to find."""


def _in_batches(size: int) -> list[slice]:
    return [slice(first, first + _ENTRIES_AT_ONCE) for first in range(0, size + 1, _ENTRIES_AT_ONCE)]


def _recurring(side: Phrases, ngrams: NGrams) -> _RecurringPhrases:
    sets, counts = ngrams.by_sentence()
    recurring = np.flatnonzero(counts > 1)
    frequencies = np.append(counts[recurring], np.int32(1))
    numbers = counts  # It has an item for every n-gram, so its memory is used again.
    numbers[:] = -1
    numbers[recurring] = np.arange(len(recurring))
    size = _renumber(sets.values, sets.offsets, numbers)
    sets = Ragged(sets.values[:size].copy(), sets.offsets)
    parts = [numbers[ngrams.ranks_of(side.starts[rows], side.lengths[rows])] for rows in _in_batches(len(side.starts))]
    return _RecurringPhrases(sets, np.concatenate(parts), frequencies)


def pruned(table: PhraseTable, ngrams: Sequence[NGrams], threshold: float | None) -> PhraseTable:
    sentence_count = len(ngrams[0].text)
    source, target = map(_recurring, table.sides, ngrams)
    # A phrase of one sentence meets its partner there, so only the others need to be searched.
    both = np.ones(len(table), np.int32)
    searched = (source.of_entry >= 0) & (target.of_entry >= 0)
    both[searched] = cooccurrences(
        source.by_sentence, target.by_sentence, source.of_entry[searched], target.of_entry[searched]
    ).counts

    def passing(rows: slice) -> Ints:
        sources, targets = (side.frequencies[side.of_entry[rows]] for side in (source, target))
        return rows.start + np.flatnonzero(significant(both[rows], sources, targets, sentence_count, threshold))

    return table.select(np.concatenate(list(parallel_map(passing, _in_batches(len(table))))))
