"""IBM Model 3 (Brown et al. 1993): fertility, distortion and NULL insertion.

    p(emitted, alignment | given) = C(m - f_0, f_0) * p_1^f_0 * (1 - p_1)^(m - 2 * f_0)
                                    * product over given words g of f_g! * n(f_g | g)
                                    * product over emitted tokens e of t(e | its partner) * d(e's position | partner's)

m is the emitted length, f_g a word's fertility, f_0 that of NULL, and p_1 the `insertion` probability. The search
starts from Model 2's Viterbi alignment and climbs by moves and swaps; counts come from the summit and its neighbours.
Unlike the paper, there is no pegging, distortions are tied by distance from the diagonal and tempered (see grid.py),
and a word's fertilities are smoothed towards those of all words. p_1 is fixed: EM takes it to 0 in one direction and
far too high in the other.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.kernel import inline, kernel
from bitextkit.words.classic.grid import TEMPER, Expectation, Grid, Statistics
from bitextkit.words.classic.ibm12 import DISTANCES, Diagonal, tied_ratio

FERTILITIES = 10
_SMOOTHING = 32
_INSERTION = 0.02
_FORBIDDEN = 1e-20
_MOST_SWEEPS = 20
# The columns of `gains`: the factors for losing a token and for gaining one, and the neighbours' weight of each.
_GAIN_COLUMNS = 4
_LOSE, _GAIN, _LOST, _GAINED = range(_GAIN_COLUMNS)


class _PairScratch(NamedTuple):
    """Scratch space for one sentence pair. Column 0 is NULL, and given tokens count from 1."""

    scores: Floats
    """Rows by columns, flat: translation times distortion."""
    shares: Floats
    """The same shape: the weight of the neighbours that hold each cell."""
    fertilities: Ints
    gains: Floats
    """A row for NULL and for each given token."""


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
def _refresh(pair: _PairScratch, ratios: Floats, words: Ints, column: int, height: int, insertion: float) -> None:
    fertility = pair.fertilities[column]
    pair.gains[column, _LOSE] = 1 / _gain(ratios, words, column, max(fertility - 1, 0), height, insertion)
    pair.gains[column, _GAIN] = _gain(ratios, words, column, fertility, height, insertion)


@inline
def _swap_ratio(scores: Floats, width: int, row: int, column: int, other_row: int, other: int) -> float:
    here = np.uint64(row * width)
    there = np.uint64(other_row * width)
    this_column = np.uint64(column)
    other_column = np.uint64(other)
    swapped = scores[here + other_column] * scores[there + this_column]
    return swapped / (scores[here + this_column] * scores[there + other_column])


# These two are inlined, since a kernel that calls another rounds differently in the run that compiles it.
@inline
def _climb(pair: _PairScratch, ratios: Floats, words: Ints, chosen: Ints, insertion: float) -> None:
    """Give each row in turn its best move or swap, until none helps."""
    height, width = len(chosen), len(words) + 1
    for _ in range(_MOST_SWEEPS):
        changed = False
        for row in range(height):
            old = chosen[row]
            best = 1 + 1e-6
            move = swap = -1
            leaving = pair.gains[old, _LOSE] / pair.scores[row * width + old]
            for column in range(width):
                ratio = leaving * pair.gains[column, _GAIN] * pair.scores[np.uint64(row * width + column)]
                if ratio > best and column != old:
                    best = ratio
                    move = column
            for other in range(row + 1, height):
                ratio = _swap_ratio(pair.scores, width, row, old, other, chosen[other])
                if ratio > best:
                    best = ratio
                    swap = other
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


@inline
def _weigh_neighbours(pair: _PairScratch, chosen: Ints, width: int) -> float:
    """Fill `shares` for the cells outside `chosen`; return the weight of all neighbours, the summit's 1 too."""
    total = 1.0
    for row in range(len(chosen)):
        old = chosen[row]
        leaving = pair.gains[old, _LOSE] / pair.scores[row * width + old]
        for column in range(width):
            ratio = leaving * pair.gains[column, _GAIN] * pair.scores[np.uint64(row * width + column)] * (column != old)
            pair.shares[np.uint64(row * width + column)] += ratio
            pair.gains[old, _LOST] += ratio
            pair.gains[column, _GAINED] += ratio
            total += ratio
        for other in range(row + 1, len(chosen)):
            ratio = _swap_ratio(pair.scores, width, row, old, other, chosen[other]) * (chosen[other] != old)
            pair.shares[row * width + chosen[other]] += ratio
            pair.shares[other * width + old] += ratio
            total += ratio
    return total


@inline
def _step(column: int, width: int, row: int, height: int) -> np.uint64:
    """Return the place of a cell's distance from the diagonal in `DISTANCES`."""
    return np.uint64((1 + column / (width - 1) - (row + 1) / height) * (len(DISTANCES) // 2) + 0.5)


@kernel
def _expect(
    emitted_offsets: Ints, given_offsets: Ints, given: Ints, translations: Floats, nulls: Floats, alignment: Ints,
    ratios: Floats, distortions: Floats, insertion: float, climb: bool, pair: _PairScratch, distortion_sums: Floats,
    cells: Floats, unlinked: Floats, fertilities: Floats, links: Floats, exposures: Floats,
) -> float:  # fmt: skip
    """`fertilities` has a row for each given token. Return the log-likelihood, less each word's log n(0)."""
    start = 0
    log_likelihood = 0.0
    for sentence in range(len(emitted_offsets) - 1):
        first = emitted_offsets[sentence]
        left = given_offsets[sentence]
        chosen = alignment[first : emitted_offsets[sentence + 1]]
        words = given[left : given_offsets[sentence + 1]]
        height, width = len(chosen), len(words) + 1
        for column in range(1, width):
            distortion_sums[column] = 0
            for row in range(height):
                pair.scores[row * width + column] = distortions[_step(column, width, row, height)]
                distortion_sums[column] += pair.scores[row * width + column]
        for column in range(width):
            pair.fertilities[column] = pair.gains[column, _LOST] = pair.gains[column, _GAINED] = 0
        for row in range(height):
            pair.fertilities[chosen[row]] += 1
            pair.scores[row * width] = nulls[first + row]
            pair.shares[row * width] = 0
            for column in range(1, width):
                pair.scores[row * width + column] *= (
                    translations[start + row * (width - 1) + column - 1] / distortion_sums[column]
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
            fertility = pair.fertilities[column]
            fewer = pair.gains[column, _LOST] / total
            more = pair.gains[column, _GAINED] / total
            for lower in range(fertility):
                log_likelihood += np.log(_gain(ratios, words, column, lower, height, insertion))
            if column:
                fertilities[left + column - 1, min(max(fertility - 1, 0), FERTILITIES - 1)] += fewer
                fertilities[left + column - 1, min(fertility, FERTILITIES - 1)] += 1 - fewer - more
                fertilities[left + column - 1, min(fertility + 1, FERTILITIES - 1)] += more
                # From here it holds the column's exposure: its expected links per unit of distortion weight.
                distortion_sums[column] = (fertility - fewer + more) / distortion_sums[column]
        for row in range(height):
            log_likelihood += np.log(pair.scores[row * width + chosen[row]])
            rest = total
            for column in range(width):
                rest -= pair.shares[row * width + column]
            pair.shares[row * width + chosen[row]] = max(rest, 0.0)
            unlinked[first + row] = pair.shares[row * width] / total
            for column in range(1, width):
                step = _step(column, width, row, height)
                cells[start] = pair.shares[row * width + column] / total
                links[step] += cells[start]
                exposures[step] += distortion_sums[column]
                start += 1
    return log_likelihood


class Fertility:
    def __init__(self, counted: Statistics, start: Diagonal, given_words: int, tempered: bool = True) -> None:
        """Without counts, the first E-step takes them from the Viterbi alignments of `start`."""
        self._start = start
        self._climb = "fertilities" in counted
        counts = np.zeros((given_words + 1, FERTILITIES))  # The last row serves unknown words.
        self.distortions: Floats = np.ones(len(DISTANCES))
        self.insertion = _INSERTION
        if self._climb:
            counts[: len(counted["fertilities"])] = counted["fertilities"]
            self.distortions = tied_ratio(counted["links"], counted["exposures"])
            if tempered:
                self.distortions **= TEMPER
            else:
                unlinked = float(counted["unlinked"].sum()) + 0.05
                self.insertion = min(unlinked / (float(counted["links"].sum()) + 1), 0.5)
        overall = counts.sum(0) + 0.3 ** np.arange(FERTILITIES)
        smoothed = counts + _SMOOTHING * overall / overall.sum()
        self.fertilities = smoothed / smoothed.sum(1, keepdims=True)
        self._ratios = np.zeros_like(counts)
        self._ratios[:, :-1] = np.arange(1, FERTILITIES) * smoothed[:, 1:] / smoothed[:, :-1]

    def expect(self, grid: Grid, translations: Floats, nulls: Floats) -> Expectation:
        model2 = self._start.expect(grid, translations, nulls)
        alignment = grid.best(model2.cells, model2.nulls) + 1
        given = grid.given.values
        columns = len(grid.given.values) + 1
        room = int((grid.emitted.lengths * (grid.given.lengths + 1)).max(initial=0))
        scratch = _PairScratch(
            np.empty(room), np.empty(room), np.empty(columns, np.int64), np.empty((columns, _GAIN_COLUMNS))
        )
        by_token = np.zeros((len(given), FERTILITIES))
        links, exposures = np.zeros((2, len(DISTANCES)))
        log_likelihood = _expect(
            grid.emitted.offsets, grid.given.offsets, given, translations, nulls, alignment, self._ratios,
            self.distortions, self.insertion, self._climb, scratch, np.empty(columns), model2.cells, model2.nulls,
            by_token, links, exposures,
        )  # fmt: skip
        by_word = np.zeros_like(self._ratios)
        places = given[:, None] * FERTILITIES + np.arange(FERTILITIES)
        np.add.at(by_word.reshape(-1), places.ravel(), by_token.ravel())
        unlinked = model2.nulls.sum(dtype=np.float64, keepdims=True)
        statistics = {"fertilities": by_word[:-1], "links": links, "exposures": exposures, "unlinked": unlinked}
        log_likelihood += float(np.log(self.fertilities[given, 0]).sum())
        return Expectation(model2.cells, model2.nulls, statistics, log_likelihood)
