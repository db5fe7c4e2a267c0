"""BLEU (Papineni et al. 2002), chrF (Popović 2015) and NIST (Doddington 2002), with n-grams counted in arrays.

Each takes `texts`: the translation and then each reference, as a row of numbered tokens or characters for each line.
Ties and empty lines are treated as sacreBLEU and NLTK treat them, so that the scores are the same.
"""

from collections.abc import Callable, Iterator, Sequence
from math import exp, log
from typing import NamedTuple

import numpy as np
from sacrebleu import BLEU

from bitextkit.core.arrays import Floats, Ints, Ragged
from bitextkit.core.pair_index import PairIndex
from bitextkit.core.threads import parallel_map

_BLEU_ORDERS = 4
_CHRF_ORDERS = 6
_NIST_ORDERS = 5
_RECALL_WEIGHT = 4  # Beta squared.
_NIST_BREVITY = log(0.5) / log(1.5) ** 2  # Two thirds of the length give half the score.
_LINES_AT_ONCE = 200


class _Ngrams(NamedTuple):
    """The occurrences of all n-grams of one order."""

    starts: Ints
    numbers: Ints
    prefixes: Ints
    """The number that each has in the order before, without its last token."""


class _Counts(NamedTuple):
    """The distinct n-grams of each line, of one order."""

    by_text: Ints
    """A row for each text, with how often its line has the n-gram."""
    lines: Ints
    examples: Ints
    """One of its occurrences."""


def _ngrams(text: Ragged, groups: Ints, orders: int) -> Iterator[_Ngrams]:
    """Equal n-grams have the same number if their rows are in the same group."""
    starts = np.arange(len(text.values))
    row_stops = text.offsets[1:].repeat(text.lengths)
    numbers = groups.repeat(text.lengths)
    for order in range(orders):
        fits = starts + order < row_stops[starts]
        starts = starts[fits]
        prefixes = numbers[fits]
        numbers = PairIndex().add(prefixes, text.values[starts + order])
        yield _Ngrams(starts, numbers, prefixes)


def _counts(texts: Sequence[Ragged], orders: int) -> Iterator[_Counts]:
    joined = Ragged.join(texts)
    text_of_row, line_of_row = np.divmod(np.arange(len(joined)), len(texts[0]))
    row_of_token = joined.rows
    for starts, numbers, _ in _ngrams(joined, line_of_row, orders):
        size = int(numbers.max(initial=-1)) + 1
        rows = row_of_token[starts]
        by_text = np.bincount(text_of_row[rows] * size + numbers, minlength=len(texts) * size)
        examples = np.empty(size, np.int64)
        examples[numbers] = np.arange(len(numbers))
        yield _Counts(by_text.reshape(len(texts), size), line_of_row[rows[examples]], examples)


def _lengths(texts: Sequence[Ragged], order: int = 0) -> Ints:
    """Return a row for each text, with each line's number of n-grams. Order 0 is that of single tokens."""
    return np.array([text.lengths - order for text in texts]).clip(0)


def _matches(counts: _Counts, line_count: int, weights: Floats | float = 1.0) -> Floats:
    """Return a row for each reference, with the weight of the n-grams that each line shares with the translation."""
    translation, *references = counts.by_text
    shared = (np.minimum(translation, reference) * weights for reference in references)
    return np.array([np.bincount(counts.lines, row, line_count) for row in shared])


def _added_up(statistics: Callable[[Sequence[Ragged]], Floats], texts: Sequence[Ragged]) -> Floats:
    def of_block(start: int) -> Floats:
        return statistics([text.section(start, start + _LINES_AT_ONCE) for text in texts])

    return np.sum(list(parallel_map(of_block, range(0, len(texts[0]), _LINES_AT_ONCE))), axis=0)


def _clipped_matches(texts: Sequence[Ragged]) -> Ints:
    by_order = (counts.by_text for counts in _counts(texts, _BLEU_ORDERS))
    return np.array([np.minimum(by_text[0], by_text[1:].max(axis=0)).sum() for by_text in by_order])


def bleu(texts: Sequence[Ragged]) -> float:
    lengths = _lengths(texts)
    shortest_first = np.sort(lengths[1:], axis=0)
    nearest = np.abs(shortest_first - lengths[0]).argmin(axis=0)
    return BLEU.compute_bleu(
        correct=_added_up(_clipped_matches, texts).tolist(),
        total=[int(_lengths(texts, order)[0].sum()) for order in range(_BLEU_ORDERS)],
        sys_len=int(lengths[0].sum()),
        ref_len=int(np.take_along_axis(shortest_first, nearest[None], axis=0).sum()),
        smooth_method="exp",
    ).score


def _f_score(in_translation: Floats, in_reference: Floats, matches: Floats) -> Floats:
    """The first axis is that of the orders, over which precision and recall are averaged where both have n-grams."""
    usable_orders = np.maximum(((in_translation > 0) & (in_reference > 0)).sum(axis=0), 1)
    precision = (matches / np.maximum(in_translation, 1)).sum(axis=0) / usable_orders
    recall = (matches / np.maximum(in_reference, 1)).sum(axis=0) / usable_orders
    divisor = _RECALL_WEIGHT * precision + recall
    return 100 * ((1 + _RECALL_WEIGHT) * precision * recall / np.where(divisor > 0, divisor, 1))


def _chrf_statistics(texts: Sequence[Ragged]) -> Floats:
    """Return the arguments of `_f_score`, with each line counted against its best reference."""
    line_count = len(texts[0])
    lengths = np.array([_lengths(texts, order) for order in range(_CHRF_ORDERS)])
    in_reference = lengths[:, 1:]
    in_translation = lengths[:, :1] * (in_reference > 0)
    matches = [_matches(counts, line_count) for counts in _counts(texts, _CHRF_ORDERS)]
    statistics = np.array([in_translation, in_reference, matches])
    best = _f_score(*statistics).argmax(axis=0)
    return statistics[:, :, best, np.arange(line_count)].sum(axis=-1)


def chrf(texts: Sequence[Ragged]) -> float:
    return float(_f_score(*_added_up(_chrf_statistics, texts)))


def _information(texts: Sequence[Ragged], orders: int) -> Iterator[Floats]:
    """Yield for each occurrence of an n-gram how surprising its last token is in the references, in bits."""
    joined = Ragged.join(texts)
    translation_size = len(texts[0].values)
    frequencies = np.array([len(joined.values) - translation_size])
    for starts, numbers, prefixes in _ngrams(joined, np.zeros(len(joined), np.int32), orders):
        of_prefixes = frequencies[prefixes]
        frequencies = np.bincount(numbers, starts >= translation_size)
        yield np.log2(np.maximum(of_prefixes, 1) / np.maximum(frequencies[numbers], 1))


def nist(texts: Sequence[Ragged]) -> float:
    """In each order, a line counts against its best reference, or the longest of those."""
    lengths = _lengths(texts)
    orders = min(_NIST_ORDERS, int(lengths[0].max()))
    score = 0.0
    reference_length = 0
    for order, (counts, bits) in enumerate(zip(_counts(texts, orders), _information(texts, orders), strict=True)):
        matches = _matches(counts, len(texts[0]), bits[counts.examples])
        best = matches.max(axis=0)
        score += best.sum() / _lengths(texts, order)[0].sum()
        reference_length += np.where(matches == best, lengths[1:], 0).max(axis=0).sum()
    if not score:
        return 0.0
    ratio = min(orders * lengths[0].sum() / reference_length, 1)
    return score * exp(_NIST_BREVITY * log(ratio) ** 2)
