"""Aligning one side's sentences, the guide, with runs of any number of the other side's pieces.

    score(bead) = log odds of the places where it ends + marks at its start and end + words + length
    length = -4 * log(1 + z2 / 4), with z2 as in `auto.score_kernel`

The words' score here is Model 1's for the pieces, given the guide, which adds up piece by piece. That is quick but
rough, so Viterbi only picks out the beads of the nearly best paths, for `word_order` to look at more closely. A band's
rows are positions in the guide, and its columns positions in the pieces.
"""

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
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
_BEAM = 11.0  # How far the best path through a likely bead may fall behind the best of all.
_NARROWEST_BEAM = 0.1
_BEADS_PER_ROW = 100


class Units(NamedTuple):
    """The guide's sentences, or the pieces."""

    lengths: Floats
    """The running length, in units of a mean bead."""
    odds: Floats
    """For each position, the log odds that a bead ends there."""
    earliest: Ints
    """For each position, where a bead that ends there starts at the earliest."""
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
    row = i - 1 - model.pairs.top
    cells = model.pairs.offsets[row] - model.pairs.first[row]
    words = model.words[cells + j, size - 1] - model.words[cells + start, size - 1]
    marks = model.ends[guide.closings[i - 1], pieces.closings[j - 1]]
    marks += model.starts[guide.openings[i - size], pieces.openings[start]]
    score = guide.odds[i] + pieces.odds[j] + marks + words
    if score < least or guide.sections[i - 1] != pieces.sections[start]:
        return -np.inf
    z2 = (guide_length - length) ** 2 / (model.variance * ((guide_length + length) / 2 + SHORT))
    return score - _LENGTH_WEIGHT * np.log(np.float32(1 + z2 / 4))


@kernel
def _sweep(
    band: Band, guide: Units, pieces: Units, model: BeadModel, best: Floats, deficits: Floats, beam: float,
    beads: LikelyBeads,
) -> int:  # fmt: skip
    """Without a `beam`, go forward and fill the score of the `best` path to each cell.

    With one, go back and lower each cell's deficit to how far the best path through it is behind. Write the beads
    within the beam, the last first and as far as there is room, and return their number.
    """
    count = 0
    step = -1 if beam else 1
    for row in range(len(band.first) - 1, -1, -1) if beam else range(len(band.first)):
        i = band.top + row
        j = band.stop[row] if beam else band.first[row] - 1
        for _ in range(band.stop[row] - band.first[row]):
            j += step
            cell = band.offsets[row] + j - band.first[row]
            if deficits[cell] > beam > 0:
                continue
            needed = best[cell] + deficits[cell] - beam if beam else best[cell]
            for size in range(min(row, LONGEST_GUIDE, i - guide.earliest[i]) + 1):
                start_cells = band.offsets[row - size] - band.first[row - size]
                longest = _LONGEST_RATIO * (guide.lengths[i] - guide.lengths[i - size] + (size == 0)) + (size > 0)
                first = max(band.first[row - size], pieces.earliest[j])
                for start in range(min(j + (size > 0), band.stop[row - size]) - 1, first - 1, -1):
                    if pieces.lengths[j] - pieces.lengths[start] >= longest and start < j - 1:
                        break
                    before = best[start_cells + start]
                    score = _score(guide, pieces, model, size, i, start, j, needed - before)
                    if before + score <= needed:
                        continue
                    if not beam:
                        needed = before + score
                        continue
                    deficit = deficits[cell] + best[cell] - before - score
                    deficits[start_cells + start] = min(deficits[start_cells + start], deficit)
                    if count < len(beads.scores):
                        beads.starts[count] = start_cells + start
                        beads.stops[count] = cell
                        beads.scores[count] = score
                    count += 1
            if not beam:
                best[cell] = needed
    return count


def likely_beads(band: Band, guide: Units, pieces: Units, model: BeadModel) -> LikelyBeads:
    """Where too many beads are likely, the beam narrows."""

    def with_room(room: int) -> LikelyBeads:
        return LikelyBeads(np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room))

    def sweep(beam: float) -> int:
        deficits = np.full(band.size, np.inf)
        deficits[-1] = 0
        return _sweep(band, guide, pieces, model, best, deficits, beam, beads)

    best = np.full(band.size, -np.inf)
    best[0] = 0
    beads = with_room(_BEADS_PER_ROW * len(band.first))
    sweep(0.0)
    beam = _BEAM
    while (count := sweep(beam)) > len(beads.scores):
        if beam < _NARROWEST_BEAM:
            beads = with_room(count)
        else:
            beam *= 0.8
    return LikelyBeads(*(column[:count][::-1].copy() for column in beads))


@inline
def _log_add(first: float, second: float) -> float:
    if abs(first - second) < _NEGLIGIBLE:
        return max(first, second) + np.log1p(np.exp(-abs(first - second)))
    return max(first, second)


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
