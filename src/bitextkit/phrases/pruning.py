"""Dropping the phrase pairs that could have met by chance (Johnson, Martin, Foster and Kuhn 2007)."""

import math
from collections.abc import Sequence

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged, offsets_of
from bitextkit.core.kernel import inline, kernel
from bitextkit.core.phrases import PhraseTable
from bitextkit.phrases.ngrams import NGrams
from bitextkit.phrases.together import as_sets, together

_EPSILON = 0.001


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


def pruned(table: PhraseTable, grams: Sequence[NGrams], least: float | None) -> PhraseTable:
    """Without `least`, the threshold lies just above a pair of phrases that each occur once: α + ε."""
    size, sets, items, frequencies = len(grams[0].text), [], [], []
    for side, own in zip(table.sides, grams, strict=True):
        rows, counts = as_sets(Ragged(own.ranks.ravel(), own.text.offsets * own.ranks.shape[1]), own.size)
        # A phrase of one sentence meets its partner there, so only the others need to be searched.
        repeated, ranks = counts > 1, own.numbers(side)
        numbers = offsets_of(repeated).astype(np.int32)
        sets.append(rows.where(repeated[rows.values]).mapped(numbers))
        items.append(numbers[ranks])
        frequencies.append(counts[ranks])
    both, searched = np.ones(len(table), np.int32), np.minimum(*frequencies) > 1
    both[searched] = together(sets[0], sets[1], items[0][searched], items[1][searched])[0]
    least = math.log(size) + _EPSILON if least is None else least
    return table.select(np.flatnonzero(significance(both, frequencies[0], frequencies[1], size) > least))
