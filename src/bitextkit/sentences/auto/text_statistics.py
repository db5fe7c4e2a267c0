"""How these documents were translated: lengths, bead shapes and punctuation, learnt from the last alignment."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.sentences.inputs.embeddings import Fit
from bitextkit.sentences.inputs.labels_and_times import on_target_clock
from bitextkit.sentences.inputs.side import ENDINGS, LOWER_CASE, OPENINGS, Side, Sides
from bitextkit.sentences.lattice.band import LONGEST_RUN, SHAPES
from bitextkit.sentences.lattice.path import Path

# Until there is a count, each extra sentence makes a shape five times rarer.
_USUAL_SHAPES = np.where(SHAPES.all(1), 0.2 ** (SHAPES.sum(1) - 2.0), 0.03)
_USUAL_SHAPES /= _USUAL_SHAPES.sum()
_USUAL_VARIANCE = 0.03
SHORT = 0.15  # Added to a bead's length, in units of the mean, so that short beads may differ more.
_SMOOTHING = 30


def closings(side: Side) -> Ints:
    """Return the class of each sentence's end, paragraph ends apart."""
    return side.endings + ENDINGS * side.paragraph_ends.astype(np.int32)


def borders(side: Side) -> Ints:
    """Return the class of the border after each sentence."""
    return 2 * closings(side) + np.append(side.openings[1:] == LOWER_CASE, False)


def _association(first: Ints, second: Ints, classes: int, weights: Floats) -> Floats:
    """Return the smoothed pointwise mutual information of each pair of classes."""
    counts = np.bincount(first * classes + second, weights, classes**2).reshape(classes, classes)
    expected = np.outer(counts.sum(1), counts.sum(0)) / (counts.sum() + 1e-9)
    return np.asarray(np.log((counts + 3) / (expected + 3)))


def _inside_odds(side: Side, ends: Ints, weights: Floats) -> Floats:
    """For each class of border, how much likelier than others it is to lie inside a bead."""
    kinds, of_sentence = borders(side), weights.repeat(np.diff(ends))
    all_borders = np.bincount(kinds, of_sentence, 4 * ENDINGS)
    of_sentence[ends[1:][np.diff(ends) > 0] - 1] = 0
    inside = np.bincount(kinds, of_sentence, 4 * ENDINGS)
    usual = (inside.sum() + 1) / (all_borders.sum() + 8)
    rates = (inside + _SMOOTHING / 2 * usual) / (all_borders + _SMOOTHING / 2)
    return np.asarray(np.log(rates / (1 - rates) * (1 - usual) / usual))


class Habits(NamedTuple):
    mean_lengths: Floats
    """Of a bead, on each side."""
    variance: float
    """Of the difference between a bead's two lengths, per unit of length."""
    shapes: Floats
    """How much commoner than usual each shape is, as a logarithm."""
    inside: Floats
    """Sides by classes of border."""
    closings: Floats
    openings: Floats
    source_times: Floats
    """Start and end on the target's clock, and their usual error; or NaN."""
    vectors: Fit

    @classmethod
    def guess(cls, sides: Sides, ratio: float) -> Habits:
        """`ratio` is the length of a translation over that of its source."""
        mean = max(float(sides[0].lengths.mean()), float(sides[1].lengths.mean()) / ratio)
        tables = np.zeros((2, 4 * ENDINGS)), np.zeros((2 * ENDINGS,) * 2), np.zeros((OPENINGS,) * 2)
        return cls(
            np.array([mean, mean * ratio]),
            _USUAL_VARIANCE,
            np.zeros(len(SHAPES)),
            *tables,
            np.full((len(sides[0]), 3), np.nan),
            Fit(0.0, 1.0),
        )

    def learn(self, sides: Sides, path: Path, confidence: Floats) -> Habits:
        sizes, paired = path.sizes, np.flatnonzero(path.two_sided)
        weights, starts, lasts = confidence[paired], path.points[paired], path.points[paired + 1] - 1
        lengths = np.array([np.diff(side.running_lengths[path.points[:, n]])[paired] for n, side in enumerate(sides)])
        means = (lengths @ weights + self.mean_lengths) / (weights.sum() + 1)
        source, target = lengths / means[:, None]
        squares = np.minimum((source - target) ** 2 / ((source + target) / 2 + SHORT), 0.5)
        variance = (squares @ weights + _SMOOTHING * _USUAL_VARIANCE) / (weights.sum() + _SMOOTHING)
        # Of a long gap only the first bead counts, since the gap bonus speaks for the others.
        counted = path.two_sided | np.append(True, path.two_sided[:-1])
        by_shape = np.bincount(sizes[counted] @ [LONGEST_RUN + 1, 1], minlength=(LONGEST_RUN + 1) ** 2)
        shapes = by_shape[SHAPES @ [LONGEST_RUN + 1, 1]] + 3 * _SMOOTHING * _USUAL_SHAPES
        floor = 1 / (shapes.sum() + 300)
        return Habits(
            means,
            float(variance),
            np.log((shapes / shapes.sum() + floor) / (_USUAL_SHAPES + floor)),
            np.array([_inside_odds(side, path.points[:, n], confidence) for n, side in enumerate(sides)]),
            _association(closings(sides[0])[lasts[:, 0]], closings(sides[1])[lasts[:, 1]], 2 * ENDINGS, weights),
            _association(sides[0].openings[starts[:, 0]], sides[1].openings[starts[:, 1]], OPENINGS, weights),
            on_target_clock(
                sides[0].times, sides[1].times, sides[0].section_offsets, starts[weights > 0.7], lasts[weights > 0.7]
            ),
            Fit.learn(sides, path, confidence),
        )
