"""How these documents were translated: lengths, bead shapes and punctuation, learnt from the last alignment.

Each is a relative frequency or a mean, smoothed towards what is usual. All but the shapes weigh a bead by its
confidence c. With a bead's lengths x and y in units of each side's mean, and after Gale and Church (1993):

    variance = (sum of c * min((x - y)^2 / ((x + y) / 2 + SHORT), 0.5) + 30 * 0.03) / (sum of c + 30)

The ways in which the two sides of a bead open, and end, go together by their pointwise mutual information:

    pmi(a, b) = log((count(a, b) + 3) / (count(a) * count(b) / total + 3))
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.sentences.auto.embedding_features import NO_ENCODER, EncoderReliability
from bitextkit.sentences.inputs.labels_and_times import no_times, on_target_clock
from bitextkit.sentences.inputs.side import ENDINGS, LOWER_CASE, OPENINGS, SOURCE, TARGET, Side, Sides
from bitextkit.sentences.lattice.band import LONGEST_RUN, SHAPES
from bitextkit.sentences.lattice.path import Path

# Until there is a count, each extra sentence makes a shape five times rarer.
USUAL_SHAPES = np.where(SHAPES.all(axis=1), 0.2 ** (SHAPES.sum(axis=1) - 2.0), 0.03)
USUAL_SHAPES /= USUAL_SHAPES.sum()
USUAL_VARIANCE = 0.03
SHORT = 0.15  # Added to a bead's length, in units of the mean, so that short beads may differ more.
CLOSINGS = 2 * ENDINGS
_BORDERS = 2 * CLOSINGS
_SMOOTHING = 30
_SETS_THE_CLOCK = 0.7  # The least confidence of a bead whose times are compared.


def closings(side: Side) -> Ints:
    """Return the class of each sentence's end, paragraph ends apart."""
    return side.endings + ENDINGS * side.paragraph_ends.astype(np.int32)


def borders(side: Side) -> Ints:
    """Return the class of the border after each sentence: its closing, and whether lower case follows."""
    return 2 * closings(side) + np.append(side.openings[1:] == LOWER_CASE, False)


def _pmi(source_classes: Ints, target_classes: Ints, pairs: Ints, class_count: int, weights: Floats) -> Floats:
    """Return the smoothed pointwise mutual information of each two classes, in these pairs of sentences."""
    cells = source_classes[pairs[:, SOURCE]] * class_count + target_classes[pairs[:, TARGET]]
    counts = np.bincount(cells, weights, class_count**2).reshape(class_count, class_count)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / (counts.sum() + 1e-9)
    return np.asarray(np.log((counts + 3) / (expected + 3)))


def _inside_odds(side: Side, positions: Ints, confidence: Floats) -> Floats:
    """For each class of border, how much likelier than others it is to lie inside a bead, as a log odds ratio."""
    classes = borders(side)
    sizes = np.diff(positions)
    weights = confidence.repeat(sizes)
    all_borders = np.bincount(classes, weights, _BORDERS)
    last_in_bead = positions[1:][sizes > 0] - 1
    weights[last_in_bead] = 0
    inside = np.bincount(classes, weights, _BORDERS)
    usual = (inside.sum() + 1) / (all_borders.sum() + 8)
    rates = (inside + _SMOOTHING / 2 * usual) / (all_borders + _SMOOTHING / 2)
    return np.asarray(np.log(rates / (1 - rates) * (1 - usual) / usual))


def _variance(source_lengths: Floats, target_lengths: Floats, weights: Floats) -> float:
    squares = (source_lengths - target_lengths) ** 2 / ((source_lengths + target_lengths) / 2 + SHORT)
    return float((np.minimum(squares, 0.5) @ weights + _SMOOTHING * USUAL_VARIANCE) / (weights.sum() + _SMOOTHING))


def _shape_odds(path: Path) -> Floats:
    # Of a long gap only the first bead counts, since the gap bonus speaks for the others.
    counted = path.two_sided | np.append(True, path.two_sided[:-1])
    strides = [LONGEST_RUN + 1, 1]
    by_sizes = np.bincount(path.sizes[counted] @ strides, minlength=(LONGEST_RUN + 1) ** 2)
    counts = by_sizes[SHAPES @ strides] + 3 * _SMOOTHING * USUAL_SHAPES
    floor = 1 / (counts.sum() + 300)
    return np.log((counts / counts.sum() + floor) / (USUAL_SHAPES + floor))


class TextStatistics(NamedTuple):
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
    encoder: EncoderReliability

    @classmethod
    def guess(cls, sides: Sides, ratio: float) -> TextStatistics:
        """`ratio` is the length of a translation over that of its source."""
        source, target = sides
        mean = max(float(source.lengths.mean()), float(target.lengths.mean()) / ratio)
        return cls(
            mean_lengths=np.array([mean, mean * ratio]),
            variance=USUAL_VARIANCE,
            shapes=np.zeros(len(SHAPES)),
            inside=np.zeros((2, _BORDERS)),
            closings=np.zeros((CLOSINGS, CLOSINGS)),
            openings=np.zeros((OPENINGS, OPENINGS)),
            source_times=no_times(len(source)),
            encoder=NO_ENCODER,
        )

    def learn(self, sides: Sides, path: Path, confidence: Floats) -> TextStatistics:
        source, target = sides
        paired = np.flatnonzero(path.two_sided)
        weights = confidence[paired]
        firsts = path.points[paired]
        lasts = path.points[paired + 1] - 1
        lengths = np.array([sides[side].lengths_between(path.points[:, side])[paired] for side in (SOURCE, TARGET)])
        mean_lengths = (lengths @ weights + self.mean_lengths) / (weights.sum() + 1)
        source_lengths, target_lengths = lengths / mean_lengths[:, None]
        sure = weights > _SETS_THE_CLOCK
        return TextStatistics(
            mean_lengths=mean_lengths,
            variance=_variance(source_lengths, target_lengths, weights),
            shapes=_shape_odds(path),
            inside=np.array([_inside_odds(sides[side], path.points[:, side], confidence) for side in (SOURCE, TARGET)]),
            closings=_pmi(closings(source), closings(target), lasts, CLOSINGS, weights),
            openings=_pmi(source.openings, target.openings, firsts, OPENINGS, weights),
            source_times=on_target_clock(source.times, target.times, source.section_offsets, firsts[sure], lasts[sure]),
            encoder=EncoderReliability.learn(sides, path, confidence),
        )
