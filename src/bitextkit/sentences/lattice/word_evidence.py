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
_RING = 8  # A power of two that is no less than LONGEST_RUN.
_MOST_CROSSING = 8.0
_FACTORS = 40  # A product of so many ratios fits a double, and spares a logarithm for each word.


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
def _add_row(rows: Rows, row: int, sign: np.float32, ring: Floats, slot: np.uint64) -> None:
    """Add a row to one slot of the ring; a sign of 0 clears its places instead."""
    for n in range(np.uint64(rows.offsets[row]), np.uint64(rows.offsets[row + 1])):
        ring[rows.terms[n], slot] = (ring[rows.terms[n], slot] + sign * rows.amounts[n]) * (sign != 0)


@inline
def _note_crossing(staying: float, crossing: float, crossings: Floats, cell: int, edge: int) -> None:
    if crossing > 1:
        crossings[CROSSING, cell, edge] = min(np.log(crossing), _MOST_CROSSING)
        crossings[RATHER_THAN_STAYING, cell, edge] = min(np.log(max(crossing / staying, 1.0)), _MOST_CROSSING)


@kernel
def _fill_evidence(
    pairs: Band, given_offsets: Ints, given_terms: Ints, offsets: Ints, terms: Ints, edges: Bools, translations: Rows,
    held_out: Rows, unexplained: Floats, ring: Floats, scales: Floats, products: Floats, runs: Floats,
    crossings: Floats,
) -> None:  # fmt: skip
    """`ring[term]` holds r(term | G) for each of the last few given sentences. `scales` and `products` are scratch."""
    zero = np.float32(0)
    for row in range(len(pairs.first)):
        last_given = pairs.top + row
        slot = np.uint64(row % _RING)
        slot_before = np.uint64((row - 1) % _RING)
        # Clear the sentence that had this slot, and add the new one.
        for given, sign in ((last_given - _RING, zero), (last_given, np.float32(1))):
            if given >= pairs.top:
                for item in range(given_offsets[given], given_offsets[given + 1]):
                    _add_row(translations, given_terms[item], sign, ring, slot)
                _add_row(held_out, given, -sign, ring, slot)
        for back in range(LONGEST_RUN):
            first_given = max(last_given - back, 0)
            scales[POOLED, back] = 1 / (given_offsets[last_given + 1] - given_offsets[first_given] + 1)
            scales[BEST, back] = 1 / (given_offsets[first_given + 1] - given_offsets[first_given] + 4)
        for explained in range(pairs.first[row], pairs.stop[row]):
            cell = pairs.offsets[row] + explained - pairs.first[row]
            head = tail = head_before = tail_before = 1.0
            for start in range(offsets[explained], offsets[explained + 1], _FACTORS):
                for back in range(LONGEST_RUN):
                    products[POOLED, back] = products[BEST, back] = 1.0
                for item in range(np.uint64(start), np.uint64(min(start + _FACTORS, offsets[explained + 1]))):
                    term = terms[item]
                    floor = unexplained[item]
                    here = floor + max(ring[term, slot], zero) * scales[BEST, 0]
                    before = floor + max(ring[term, slot_before], zero) * scales[BEST, 1]
                    head *= here if edges[item, HEAD] else 1.0
                    head_before *= before if edges[item, HEAD] else 1.0
                    tail *= here if edges[item, TAIL] else 1.0
                    tail_before *= before if edges[item, TAIL] else 1.0
                    total = best = zero
                    for back in range(LONGEST_RUN):
                        ratio = max(ring[term, np.uint64((row - back) % _RING)], zero)
                        total += ratio
                        best = max(best, ratio * scales[BEST, back])
                        products[POOLED, back] *= floor + total * scales[POOLED, back]
                        products[BEST, back] *= floor + best
                for back in range(LONGEST_RUN):
                    for kind in range(2):
                        runs[kind, cell, back] += np.log(min(products[kind, back], 1e300))
            if row:
                _note_crossing(head, head_before, crossings, cell, HEAD)
                if pairs.first[row - 1] <= explained < pairs.stop[row - 1]:
                    cell_above = pairs.offsets[row - 1] + explained - pairs.first[row - 1]
                    _note_crossing(tail_before, tail, crossings, cell_above, TAIL)


def word_evidence(pairs: Band, given: Side, explained: Side, ratios: TranslationRatios) -> BeadWordEvidence:
    """`pairs` has a row for each given sentence."""
    runs = np.zeros((2, pairs.size, LONGEST_RUN), np.float32)
    crossings = np.zeros((2, pairs.size, 2), np.float32)
    ring = np.zeros((len(explained.terms), _RING), np.float32)
    scales = np.empty((2, LONGEST_RUN), np.float32)
    products = np.empty((2, LONGEST_RUN))
    _fill_evidence(
        pairs, given.bags.offsets, given.bags.values, explained.bags.offsets, explained.bags.values, explained.edges,
        *ratios, ring, scales, products, runs, crossings,
    )  # fmt: skip
    return BeadWordEvidence(pairs, runs, crossings)
