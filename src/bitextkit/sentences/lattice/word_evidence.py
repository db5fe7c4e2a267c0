"""Model 1's log-likelihood ratios for the sentence pairs of a band, from the ratios of `lexical.model`.

A sentence T of one side is explained by a run of sentences G_1 ... G_k of the other, the given side. With
r(t | G) = max(sum over g in G of ratio(t | g) - held_out(t | G), 0) and u(t) = unexplained(t):

    pooled(T | run) = sum over t in T of log(u(t) + (r(t | G_1) + ... + r(t | G_k)) / (|G_1| + ... + |G_k| + 1))
    best(T | run) = sum over t in T of log(u(t) + max over n of r(t | G_n) / (|G_n| + 4))

In the second each word picks the run's best sentence, so a longer run can only gain, and gains just where words cross
a sentence border.
"""

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints
from bitextkit.core.kernel import inline, kernel
from bitextkit.lexical.model import Rows, TranslationRatios
from bitextkit.sentences.inputs.side import HEAD, TAIL, Side
from bitextkit.sentences.lattice.band import LONGEST_RUN, Band

POOLED, BEST = range(2)
CROSSING, RATHER_THAN_STAYING = range(2)
_MOST_CROSSING = np.float32(8)
# The kernel takes the given sentences in tiles, with one in each lane of the processor's vectors.
_LANES = 16
_COLUMNS = _LANES + LONGEST_RUN - 1  # The lanes' sentences, and those that start their runs.
# Where the lanes of each product start: those of `POOLED` and `BEST` by size of run, and those of the edges.
_POOLED_AT, _BEST_AT, _HEAD_AT, _TAIL_AT, _PRODUCTS = (_LANES * np.cumsum([0, LONGEST_RUN, LONGEST_RUN, 1, 1])).tolist()
_FACTORS = 8  # A product of so many ratios fits a float, and spares a logarithm for each word.


class BeadWordEvidence(NamedTuple):
    """How well the given sentence in a cell's row, and those near it, explain the cell's other sentence."""

    pairs: Band
    runs: Floats
    """`POOLED` and `BEST`, by cell and by the size, less 1, of the run that ends in the row."""
    crossings: Floats
    """`CROSSING` and `RATHER_THAN_STAYING`, by cell and by edge.

    The edges are the sentence's `HEAD` given the row before, and its `TAIL` given the row after. The first array is
    the log-likelihood ratio, if positive. The second is its excess over that of the cell's own row.
    """


@inline
def _add_row(rows: Rows, row: int, sign: np.float32, table: Floats, column: int) -> None:
    """Add a row to one column of the table; a sign of 0 clears its places instead."""
    for n in range(np.uint64(rows.offsets[row]), np.uint64(rows.offsets[row + 1])):
        place = np.uint64(rows.terms[n] * _COLUMNS + column)
        table[place] = (table[place] + sign * rows.amounts[n]) * abs(sign)


@inline
def _multiply(table: Floats, term: int, floor: np.float32, edges: Bools, scales: Floats, products: Floats) -> None:
    """Multiply each lane's products by the factors of one explained term, which may be in the sentence's `edges`."""
    zero, one = np.float32(0), np.float32(1)
    in_head, in_tail = edges[HEAD], edges[TAIL]
    last_column = np.int64(term) * _COLUMNS + LONGEST_RUN - 1
    for lane in range(_LANES):
        alone = floor + max(table[np.uint64(last_column + lane)], zero) * scales[_BEST_AT + lane]
        products[_HEAD_AT + lane] *= alone if in_head else one
        products[_TAIL_AT + lane] *= alone if in_tail else one
        total = best = zero
        for back in range(LONGEST_RUN):
            place = back * _LANES + lane
            ratio = max(table[np.uint64(last_column + lane - back)], zero)
            total += ratio
            best = max(best, ratio * scales[_BEST_AT + place])
            products[_POOLED_AT + place] *= floor + total * scales[_POOLED_AT + place]
            products[_BEST_AT + place] *= floor + best


@inline
def _take_logs(products: Floats, logs: Floats) -> None:
    """Add the products' logarithms to `logs` and reset them. Unlike np.log, the series for atanh vectorises."""
    one = np.float32(1)
    for n in range(_PRODUCTS):
        bits = np.float32(products[n]).view(np.int32)
        fraction = np.float32(np.int32(bits & 0x7FFFFF))
        odd = fraction / (fraction + np.float32(2**24))
        series = np.float32(2) * odd * (one + odd * odd * (np.float32(1 / 3) + odd * odd * np.float32(0.215)))
        logs[n] += np.float32(np.int32((bits >> 23) - 127)) * np.float32(0.69314718) + series
        products[n] = one


@inline
def _note_crossing(staying: np.float32, crossing: np.float32, crossings: Floats, cell: np.uint64, edge: int) -> None:
    zero = np.float32(0)
    crossings[CROSSING, cell, edge] = min(max(crossing, zero), _MOST_CROSSING)
    gain = min(max(crossing - staying, zero), _MOST_CROSSING)
    crossings[RATHER_THAN_STAYING, cell, edge] = gain if crossing > 0 else zero


@kernel
def _fill_evidence(
    pairs: Band, given_offsets: Ints, given_terms: Ints, offsets: Ints, terms: Ints, edges: Bools, translations: Rows,
    held_out: Rows, unexplained: Floats, table: Floats, scales: Floats, products: Floats, logs: Floats, runs: Floats,
    crossings: Floats,
) -> None:  # fmt: skip
    """`table` holds r(term | G), by term and by given sentence of a tile. It and the next three are scratch.

    A tile's first lane repeats the last row of the tile before, with which the crossings compare.
    """
    for tile in range(-1, len(pairs.first) - 1, _LANES - 1):
        stop_row = min(tile + _LANES, len(pairs.first))
        for lane in range(int(tile < 0), stop_row - tile):
            last_given = pairs.top + tile + lane
            for back in range(LONGEST_RUN):
                first_given = max(last_given - back, 0)
                place = back * _LANES + lane
                scales[_POOLED_AT + place] = 1 / (given_offsets[last_given + 1] - given_offsets[first_given] + 1)
                scales[_BEST_AT + place] = 1 / (given_offsets[first_given + 1] - given_offsets[first_given] + 4)

        # Fill the table and use it, and then clear it.
        for sign in (np.float32(1), np.float32(0)):
            for row in range(max(tile - LONGEST_RUN + 1, 0), stop_row):
                given = pairs.top + row
                column = row - tile + LONGEST_RUN - 1
                for item in range(given_offsets[given], given_offsets[given + 1]):
                    _add_row(translations, given_terms[item], sign, table, column)
                _add_row(held_out, given, -sign, table, column)
            if not sign:
                break
            for explained in range(pairs.first[tile + 1], pairs.stop[stop_row - 1]):
                for n in range(_PRODUCTS):
                    logs[n] = 0
                for start in range(offsets[explained], offsets[explained + 1], _FACTORS):
                    for item in range(np.uint64(start), np.uint64(min(start + _FACTORS, offsets[explained + 1]))):
                        _multiply(table, terms[item], unexplained[item], edges[item], scales, products)
                    _take_logs(products, logs)
                for lane in range(1, stop_row - tile):
                    row = tile + lane
                    if not pairs.first[row] <= explained < pairs.stop[row]:
                        continue
                    cell = np.uint64(pairs.offsets[row] + explained - pairs.first[row])
                    for back in range(LONGEST_RUN):
                        runs[POOLED, cell, back] = logs[_POOLED_AT + back * _LANES + lane]
                        runs[BEST, cell, back] = logs[_BEST_AT + back * _LANES + lane]
                    if row:
                        _note_crossing(logs[_HEAD_AT + lane], logs[_HEAD_AT + lane - 1], crossings, cell, HEAD)
                    if row and pairs.first[row - 1] <= explained < pairs.stop[row - 1]:
                        above = np.uint64(pairs.offsets[row - 1] + explained - pairs.first[row - 1])
                        _note_crossing(logs[_TAIL_AT + lane - 1], logs[_TAIL_AT + lane], crossings, above, TAIL)


def word_evidence(pairs: Band, given: Side, explained: Side, ratios: TranslationRatios) -> BeadWordEvidence:
    """`pairs` has a row for each given sentence."""
    runs = np.empty((2, pairs.size, LONGEST_RUN), np.float32)
    crossings = np.zeros((2, pairs.size, 2), np.float32)
    table = np.zeros(len(explained.terms) * _COLUMNS, np.float32)
    scratch = np.ones(3 * _PRODUCTS + _LANES, np.float32)
    aligned = -scratch.ctypes.data // scratch.itemsize % _LANES  # No vector then lies across two cache lines.
    scales, products, logs = scratch[aligned : aligned + 3 * _PRODUCTS].reshape(3, -1)
    _fill_evidence(
        pairs, given.bags.offsets, given.bags.values, explained.bags.offsets, explained.bags.values, explained.edges,
        *ratios, table, scales, products, logs, runs, crossings,
    )  # fmt: skip
    return BeadWordEvidence(pairs, runs, crossings)
