"""IBM Model 3 (Brown et al. 1993): fertility, distortion and NULL insertion.

The search starts from Model 2's best alignment and climbs by moves and swaps; counts come from the
summit and its neighbours. Unlike the paper, there is no pegging, distortions are tied by distance from
the diagonal, and a word's fertilities are smoothed towards those of all words.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.kernel import inline, kernel
from bitextkit.words.classic.grid import Expectation, Grid, Statistics
from bitextkit.words.classic.ibm12 import DISTANCES, Diagonal, tied_ratio

FERTILITIES = 10
_SMOOTHING = 32
_FORBIDDEN = 1e-20
_MOST_SWEEPS = 20


class _Pair(NamedTuple):
    """Scratch space for one sentence pair. Column 0 is NULL, and given tokens count from 1."""

    scores: Floats
    """Rows by columns, flat: translation times distortion."""
    shares: Floats
    """The same shape: the weight of the neighbours that hold each cell."""
    fertilities: Ints
    gains: Floats
    """Columns by (the factor for losing a token, for gaining one, the neighbours' weight of each)."""


@inline
def _gain(ratios: Floats, words: Ints, column: int, fertility: int, height: int, insertion: float) -> float:
    """Return the factor by which the probability changes if `column` gets one token more than `fertility`."""
    if column:
        return max(ratios[words[column - 1], min(fertility, FERTILITIES - 1)], _FORBIDDEN)
    left = height - 2 * fertility
    if left < 2:
        return _FORBIDDEN
    return left * (left - 1) / ((fertility + 1) * (height - fertility)) * insertion / (1 - insertion) ** 2


@inline
def _refresh(pair: _Pair, ratios: Floats, words: Ints, column: int, height: int, insertion: float) -> None:
    fertility = pair.fertilities[column]
    pair.gains[column, 0] = 1 / _gain(ratios, words, column, max(fertility - 1, 0), height, insertion)
    pair.gains[column, 1] = _gain(ratios, words, column, fertility, height, insertion)


@inline
def _swap_ratio(scores: Floats, width: int, row: int, column: int, other_row: int, other: int) -> float:
    here, there = np.uint64(row * width), np.uint64(other_row * width)
    a, b = np.uint64(column), np.uint64(other)
    return scores[here + b] * scores[there + a] / (scores[here + a] * scores[there + b])


@kernel
def _climb(pair: _Pair, ratios: Floats, words: Ints, chosen: Ints, insertion: float) -> None:
    """Give each row in turn its best move or swap, until none helps."""
    height, width = len(chosen), len(words) + 1
    for _ in range(_MOST_SWEEPS):
        changed = False
        for row in range(height):
            old, best, move, swap = chosen[row], 1 + 1e-6, -1, -1
            leave = pair.gains[old, 0] / pair.scores[row * width + old]
            for column in range(width):
                ratio = leave * pair.gains[column, 1] * pair.scores[np.uint64(row * width + column)]
                if ratio > best and column != old:
                    best, move = ratio, column
            for other in range(row + 1, height):
                ratio = _swap_ratio(pair.scores, width, row, old, other, chosen[other])
                if ratio > best:
                    best, swap = ratio, other
            if swap >= 0:
                chosen[row], chosen[swap] = chosen[swap], old
            elif move >= 0:
                chosen[row] = move
                pair.fertilities[old] -= 1
                pair.fertilities[move] += 1
                _refresh(pair, ratios, words, old, height, insertion)
                _refresh(pair, ratios, words, move, height, insertion)
            changed |= swap >= 0 or move >= 0
        if not changed:
            break


@kernel
def _weigh_neighbours(pair: _Pair, chosen: Ints, width: int) -> float:
    """Fill `shares` for the cells outside `chosen`; return the weight of all neighbours, the summit's 1 too."""
    total = 1.0
    for row in range(len(chosen)):
        old = chosen[row]
        leave = pair.gains[old, 0] / pair.scores[row * width + old]
        for column in range(width):
            ratio = leave * pair.gains[column, 1] * pair.scores[np.uint64(row * width + column)] * (column != old)
            pair.shares[np.uint64(row * width + column)] += ratio
            pair.gains[old, 2] += ratio
            pair.gains[column, 3] += ratio
            total += ratio
        for other in range(row + 1, len(chosen)):
            ratio = _swap_ratio(pair.scores, width, row, old, other, chosen[other]) * (chosen[other] != old)
            pair.shares[row * width + chosen[other]] += ratio
            pair.shares[other * width + old] += ratio
            total += ratio
    return total


@inline
def _step(column: int, width: int, row: int, height: int) -> np.uint64:
    return np.uint64((1 + column / (width - 1) - (row + 1) / height) * (len(DISTANCES) // 2) + 0.5)


@kernel
def _expect(
    emitted_offsets: Ints, given_offsets: Ints, given: Ints, translations: Floats, nulls: Floats, alignment: Ints,
    ratios: Floats, distortions: Floats, insertion: float, climb: bool, pair: _Pair, spreads: Floats,
    cells: Floats, unlinked: Floats, fertilities: Floats, links: Floats, exposures: Floats,
) -> float:  # fmt: skip
    """`fertilities` has a row for each given token. Return the log-likelihood, less each word's log n(0)."""
    start, log_likelihood = 0, 0.0
    for n in range(len(emitted_offsets) - 1):
        first, left = emitted_offsets[n], given_offsets[n]
        chosen, words = alignment[first : emitted_offsets[n + 1]], given[left : given_offsets[n + 1]]
        height, width = len(chosen), len(words) + 1
        for column in range(1, width):
            spreads[column] = 0
            for row in range(height):
                pair.scores[row * width + column] = distortions[_step(column, width, row, height)]
                spreads[column] += pair.scores[row * width + column]
        for column in range(width):
            pair.fertilities[column] = pair.gains[column, 2] = pair.gains[column, 3] = 0
        for row in range(height):
            pair.fertilities[chosen[row]] += 1
            pair.scores[row * width], pair.shares[row * width] = nulls[first + row], 0
            for column in range(1, width):
                pair.scores[row * width + column] *= (
                    translations[start + row * (width - 1) + column - 1] / spreads[column]
                )
                pair.shares[row * width + column] = 0
        for column in range(width):
            _refresh(pair, ratios, words, column, height, insertion)
        total = 1.0
        if climb:
            _climb(pair, ratios, words, chosen, insertion)
            total = _weigh_neighbours(pair, chosen, width)
        log_likelihood += np.log(total) + height * np.log(1 - insertion)
        for column in range(width):
            fertility, fewer, more = (
                pair.fertilities[column],
                pair.gains[column, 2] / total,
                pair.gains[column, 3] / total,
            )
            for lower in range(fertility):
                log_likelihood += np.log(_gain(ratios, words, column, lower, height, insertion))
            if column:
                fertilities[left + column - 1, min(max(fertility - 1, 0), FERTILITIES - 1)] += fewer
                fertilities[left + column - 1, min(fertility, FERTILITIES - 1)] += 1 - fewer - more
                fertilities[left + column - 1, min(fertility + 1, FERTILITIES - 1)] += more
                spreads[column] = (fertility - fewer + more) / spreads[column]
        for row in range(height):
            log_likelihood += np.log(pair.scores[row * width + chosen[row]])
            rest = total
            for column in range(width):
                rest -= pair.shares[row * width + column]
            pair.shares[row * width + chosen[row]] = max(rest, 0.0)
            unlinked[first + row] = pair.shares[row * width] / total
            for column in range(1, width):
                step, cells[start] = _step(column, width, row, height), pair.shares[row * width + column] / total
                links[step] += cells[start]
                exposures[step] += spreads[column]
                start += 1
    return log_likelihood


class Fertility:
    def __init__(self, counted: Statistics, start: Diagonal, given_words: int) -> None:
        """Without counts, the first E-step takes them from the best alignments of `start`."""
        self._start, self._climb = start, "fertilities" in counted
        counts = np.zeros((given_words + 1, FERTILITIES))  # The last row serves unknown words.
        self.distortions: Floats = np.ones(len(DISTANCES))
        self.insertion = 0.05
        if self._climb:
            counts[: len(counted["fertilities"])] = counted["fertilities"]
            self.distortions = tied_ratio(counted["links"], counted["exposures"])
            self.insertion = min((float(counted["unlinked"].sum()) + 0.05) / (float(counted["links"].sum()) + 1), 0.5)
        overall = counts.sum(0) + 0.3 ** np.arange(FERTILITIES)
        smoothed = counts + _SMOOTHING * overall / overall.sum()
        self.fertilities = smoothed / smoothed.sum(1, keepdims=True)
        self._ratios = np.zeros_like(counts)
        self._ratios[:, :-1] = np.arange(1, FERTILITIES) * smoothed[:, 1:] / smoothed[:, :-1]

    def expect(self, grid: Grid, translations: Floats, nulls: Floats) -> Expectation:
        begun = self._start.expect(grid, translations, nulls)
        alignment = grid.best(begun.cells, begun.nulls) + 1
        given, columns = grid.given.values, len(grid.given.values) + 1
        room = int((grid.emitted.lengths * (grid.given.lengths + 1)).max(initial=0))
        scratch = _Pair(np.empty(room), np.empty(room), np.empty(columns, np.int64), np.empty((columns, 4)))
        by_token, (links, exposures) = np.zeros((len(given), FERTILITIES)), np.zeros((2, len(DISTANCES)))
        log_likelihood = _expect(
            grid.emitted.offsets, grid.given.offsets, given, translations, nulls, alignment, self._ratios,
            self.distortions,
            self.insertion, self._climb, scratch, np.empty(columns), begun.cells, begun.nulls, by_token, links,
            exposures,
        )  # fmt: skip
        by_word = np.zeros_like(self._ratios)
        np.add.at(
            by_word.reshape(-1), (given[:, None] * FERTILITIES + np.arange(FERTILITIES)).ravel(), by_token.ravel()
        )
        unlinked = begun.nulls.sum(dtype=np.float64, keepdims=True)
        statistics = {"fertilities": by_word[:-1], "links": links, "exposures": exposures, "unlinked": unlinked}
        log_likelihood += float(np.log(self.fertilities[given, 0]).sum())
        return Expectation(begun.cells, begun.nulls, statistics, log_likelihood)
