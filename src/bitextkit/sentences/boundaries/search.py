"""Aligning one side's sentences, the guide, with runs of any number of the other side's pieces.

    score(bead) = log odds of the places where it ends + marks at its start and end + words + length
    length = -4 * log(1 + z2 / 4), with z2 as in `auto.score_kernel`

The words' score here is Model 1's for the pieces, given the guide, which adds up piece by piece. That is quick but
rough, so forward-backward only picks out the likely beads, for `word_order` to look at more closely. A band's rows are
positions in the guide, and its columns positions in the pieces.
"""

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints
from bitextkit.core.kernel import inline, kernel
from bitextkit.sentences.auto.text_statistics import SHORT
from bitextkit.sentences.lattice.band import Band
from bitextkit.sentences.lattice.path import Spans

GUIDE, CUT = range(2)
LONGEST_GUIDE = 4  # Sentences in a bead.
_LONGEST_RATIO = 3.0
_LENGTH_WEIGHT = 4.0
_GAP = -6.0
_GAP_LENGTH = -2.0
_NEGLIGIBLE = 9.0
_TEMPERATURE = 1.5  # Lets more beads through than their rough scores would.
_LIKELY = 3e-4


class Units(NamedTuple):
    """The guide's sentences, or the pieces."""

    lengths: Floats
    """The running length, in units of a mean bead."""
    odds: Floats
    """For each position, the log odds that a bead ends there."""
    barred: Bools
    sections: Ints
    closings: Ints
    openings: Ints


class BeadModel(NamedTuple):
    ends: Floats
    """Scores by the guide's class of closing and the piece's; `starts` likewise."""
    starts: Floats
    variance: float
    pairs: Band
    """For each guide sentence, the pieces that may share a bead with it."""
    words: Floats
    """The running score of the words of `pairs`' cells, given each size of a run of the guide."""

    def word_scores(self, beads: Spans) -> Floats:
        """Return the words' part of the scores of two-sided beads."""
        rows = beads.stops[:, GUIDE] - 1 - self.pairs.top
        cells = self.pairs.offsets[rows] - self.pairs.first[rows]
        sizes = (beads.stops - beads.starts)[:, GUIDE]
        before, after = (self.words[cells + ends[:, CUT], sizes - 1] for ends in (beads.starts, beads.stops))
        return np.asarray(after - before)


class LikelyBeads(NamedTuple):
    """Those that end at the same cell are neighbours, and the cells rise."""

    starts: Ints
    """The cell at which each starts."""
    stops: Ints
    scores: Floats


@inline
def _score(guide: Units, pieces: Units, model: BeadModel, size: int, i: int, start: int, j: int, least: float) -> float:
    """Return the score of `size` guide sentences before i with the pieces from `start` to j.

    If it is under `least`, the result may be -inf instead.
    """
    guide_length = guide.lengths[i] - guide.lengths[i - size]
    length = pieces.lengths[j] - pieces.lengths[start]
    if size == 0:
        return _GAP + _GAP_LENGTH * length + pieces.odds[j]
    if start == j:
        return _GAP + _GAP_LENGTH * guide_length + guide.odds[i] if size == 1 else -np.inf
    if guide.sections[i - 1] != pieces.sections[start]:
        return -np.inf
    row = i - 1 - model.pairs.top
    cells = model.pairs.offsets[row] - model.pairs.first[row]
    words = model.words[cells + j, size - 1] - model.words[cells + start, size - 1]
    marks = model.ends[guide.closings[i - 1], pieces.closings[j - 1]]
    marks += model.starts[guide.openings[i - size], pieces.openings[start]]
    z2 = (guide_length - length) ** 2 / (model.variance * ((guide_length + length) / 2 + SHORT))
    score = guide.odds[i] + pieces.odds[j] + marks + words
    return score - _LENGTH_WEIGHT * np.log(np.float32(1 + z2 / 4)) if score > least else -np.inf


@inline
def _earliest_start(guide: Units, pieces: Units, size: int, i: int, j: int, first: int) -> int:
    """Return how far back from j the pieces of a bead may reach. One piece is always allowed."""
    longest = _LONGEST_RATIO * (guide.lengths[i] - guide.lengths[i - size]) + (1 if size else _LONGEST_RATIO)
    start = max(j - 1, first)
    while start > first and not pieces.barred[start] and pieces.lengths[j] - pieces.lengths[start - 1] < longest:
        start -= 1
    return start


@inline
def _log_add(first: float, second: float) -> float:
    if abs(first - second) < _NEGLIGIBLE:
        return max(first, second) + np.log1p(np.exp(-abs(first - second)))
    return max(first, second)


@kernel
def _forward(band: Band, guide: Units, pieces: Units, model: BeadModel, forward: Floats, previous: Ints) -> None:
    """For each cell, fill the log sum of the paths to it, and the cell that most of them come from."""
    for row in range(len(band.first)):
        i = band.top + row
        for j in range(band.first[row], band.stop[row]):
            cell = band.offsets[row] + j - band.first[row]
            highest = -np.inf
            for size in range(min(row, LONGEST_GUIDE) + 1):
                if size > 1 and guide.barred[i - size + 1]:
                    break
                first = band.first[row - size]
                start_cells = band.offsets[row - size] - first
                stop = min(j + (size > 0), band.stop[row - size])
                for start in range(_earliest_start(guide, pieces, size, i, j, first), stop):
                    before = forward[start_cells + start]
                    least = (highest - _NEGLIGIBLE - before) * _TEMPERATURE
                    score = before + _score(guide, pieces, model, size, i, start, j, least) / _TEMPERATURE
                    forward[cell] = _log_add(forward[cell], score)
                    if score > highest:
                        highest = score
                        previous[cell] = start_cells + start


@kernel
def _backward(
    band: Band, guide: Units, pieces: Units, model: BeadModel, forward: Floats, previous: Ints, posteriors: Floats,
    beads: LikelyBeads,
) -> int:  # fmt: skip
    """Write the likely beads, the last first and as far as there is room, and return their number.

    Those of one whole path are always among them.
    """
    count = 0
    on_path = len(posteriors) - 1
    posteriors[on_path] = 1
    for row in range(len(band.first) - 1, -1, -1):
        i = band.top + row
        for j in range(band.stop[row] - 1, band.first[row] - 1, -1):
            cell = band.offsets[row] + j - band.first[row]
            if posteriors[cell] < _LIKELY and cell != on_path:
                continue
            needed = previous[cell] if cell == on_path else -1
            on_path = needed if cell == on_path else on_path
            for size in range(min(row, LONGEST_GUIDE) + 1):
                if size > 1 and guide.barred[i - size + 1]:
                    break
                first = band.first[row - size]
                start_cells = band.offsets[row - size] - first
                stop = min(j + (size > 0), band.stop[row - size])
                for start in range(_earliest_start(guide, pieces, size, i, j, first), stop):
                    score = _score(guide, pieces, model, size, i, start, j, -np.inf)
                    share = np.exp(forward[start_cells + start] + score / _TEMPERATURE - forward[cell])
                    posteriors[start_cells + start] += posteriors[cell] * share
                    if posteriors[cell] * share > _LIKELY or start_cells + start == needed:
                        if count < len(beads.scores):
                            beads.starts[count] = start_cells + start
                            beads.stops[count] = cell
                            beads.scores[count] = score
                        count += 1
    return count


def likely_beads(band: Band, guide: Units, pieces: Units, model: BeadModel) -> LikelyBeads:
    forward = np.full(band.size, -np.inf)
    forward[0] = 0
    previous = np.zeros(band.size, np.int64)
    _forward(band, guide, pieces, model, forward, previous)
    room = 50 * len(band.first)
    while True:
        beads = LikelyBeads(np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room))
        count = _backward(band, guide, pieces, model, forward, previous, np.zeros(band.size), beads)
        if count <= room:
            return LikelyBeads(*(column[:count][::-1].copy() for column in beads))
        room = count


@kernel
def _choose(beads: LikelyBeads, forward: Floats, best: Floats, best_beads: Ints, posteriors: Floats) -> None:
    """For each cell, fill the log sum of the paths to it, the best one's score and last bead, and its posterior."""
    starts, stops, scores = beads
    for bead in range(len(scores)):
        forward[stops[bead]] = _log_add(forward[stops[bead]], forward[starts[bead]] + scores[bead])
        if best[starts[bead]] + scores[bead] > best[stops[bead]]:
            best[stops[bead]] = best[starts[bead]] + scores[bead]
            best_beads[stops[bead]] = bead
    posteriors[len(posteriors) - 1] = 1
    for bead in range(len(scores) - 1, -1, -1):
        if posteriors[stops[bead]] > 0:
            share = np.exp(forward[starts[bead]] + scores[bead] - forward[stops[bead]])
            posteriors[starts[bead]] += posteriors[stops[bead]] * share


def best_path(band: Band, beads: LikelyBeads) -> tuple[Ints, Floats]:
    """Return the beads of the best path, by Viterbi, and the posterior of each cell."""
    forward = np.full(band.size, -np.inf)
    forward[0] = 0
    best_beads = np.zeros(band.size, np.int64)
    posteriors = np.zeros(band.size)
    _choose(beads, forward, forward.copy(), best_beads, posteriors)
    backwards = [best_beads[-1]]
    while cell := beads.starts[backwards[-1]]:
        backwards.append(best_beads[cell])
    return np.array(backwards[::-1]), posteriors.clip(max=1)
