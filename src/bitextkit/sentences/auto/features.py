"""The score of every bead in a band: a weighted sum of named features.

The weights are those of a conditional random field, fitted by training/sentence_weights.py.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import reduce

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.sentences.auto.embedding_features import FEATURES, Meanings
from bitextkit.sentences.auto.score_kernel import Runs, fill_scores
from bitextkit.sentences.auto.text_statistics import Habits, borders, closings
from bitextkit.sentences.auto.word_features import WordFeatures
from bitextkit.sentences.inputs.labels_and_times import unanswered
from bitextkit.sentences.inputs.side import (
    COLON,
    ENDINGS,
    LOWER_CASE,
    OPEN,
    OPENINGS,
    PAUSE,
    Side,
    Sides,
)
from bitextkit.sentences.lattice.band import LONGEST_RUN, SHAPES, Band
from bitextkit.sentences.lattice.word_evidence import WordEvidence

Weights = Mapping[str, float]

_UNEVEN = 1.5  # Where one side has more sentences by this factor, a part of it is probably untranslated.
_TIMING = ("known", "starts apart", "ends apart", "middles apart", "far apart", "sharp")
_SHARPNESS, _LEAST_ERROR = 0.25, 0.15  # Seconds. Differences in time are counted in units of the usual error.


def _runs(side: Side, times: Floats, alone: Floats, mean_length: float, inside_odds: Floats, weights: Weights) -> Runs:
    marks, size = side.endings // 2, np.log(side.lengths / mean_length + 0.03)
    pauses = np.maximum(np.append(times[1:, 0], np.nan) - times[:, 1], 0)
    nearest = np.fmin(pauses, np.roll(pauses, 1))
    inside = (
        weights["inside: learnt"] * inside_odds[borders(side)]
        + weights["inside: colon"] * (marks == COLON)
        + weights["inside: pause"] * (marks == PAUSE)
        + weights["inside: no mark"] * (marks == OPEN)
        + weights["inside: quotation ends"] * (side.endings % 2)
        + weights["inside: lower case follows"] * np.append(side.openings[1:] == LOWER_CASE, False)
        + weights["inside: paragraph ends"] * side.paragraph_ends
        + weights["inside: label follows"] * np.append(side.labels[1:] > 0, False)
        + weights["inside: silence"] * np.nan_to_num(np.log(pauses + 0.3).clip(max=2))
        + weights["inside: repeated"] * side.repeated
        + weights["inside: same cue"] * (pauses < 0.01)
        + weights["inside: timed"] * np.isfinite(pauses)
    )
    inside[side.barred[1:]] = -np.inf
    lengths = side.running_lengths / mean_length
    scores = np.full((len(side) + 1, LONGEST_RUN + 1), -np.inf, np.float32)
    scores[1:, 0] = (
        weights["gap: length"] * size
        + weights["gap: long"] * np.maximum(size, -1)
        + weights["gap: no mark"] * (marks == OPEN)
        + weights["gap: paragraph ends"] * side.paragraph_ends
        + weights["gap: other side is silent"] * alone
        + weights["gap: other side is silent, length"] * alone * size
        + weights["gap: repeated"] * (side.repeated | np.roll(side.repeated, 1))
        + weights["gap: shares a cue"] * (nearest < 0.01)
        + weights["gap: silence around"] * np.nan_to_num(np.log(nearest + 0.3).clip(max=2))
        + weights["gap: timed"] * np.isfinite(times[:, 0])
        + weights["gap: label"] * (side.labels > 0)
    )
    joined, shortest = np.zeros(len(side)), size
    for run in range(1, min(LONGEST_RUN, len(side)) + 1):
        if run > 1:
            joined, shortest = joined[1:] + inside[: 1 - run], np.minimum(shortest[1:], size[: 1 - run])
        whole = np.log(lengths[run:] - lengths[:-run] + 0.03)
        scores[run:, run] = joined + weights["run: length"] * whole
        if run > 1:
            scores[run:, run] += weights["run: shortest"] * shortest + weights["run: joined length"] * whole
    moments = np.cumsum(np.nan_to_num(times.mean(axis=1)) * side.lengths)
    times = np.column_stack([np.vstack([times, [np.nan, np.nan]]), np.append(0, moments), side.running_lengths])
    counts = np.cumsum(np.vstack([[0, 0], side.makeup]), axis=0)
    counts = counts * (lengths[-1] / np.maximum(counts[-1], 1))
    return Runs(scores, lengths, counts, side.sections, closings(side), side.openings, side.labels, times)


def _closing_scores(habits: Habits, weights: Weights) -> Floats:
    paragraph, ending = np.divmod(np.arange(2 * ENDINGS), ENDINGS)
    mark, quoted = np.divmod(ending, 2)
    return np.asarray(
        weights["end: learnt"] * habits.closings
        + weights["end: marks differ"] * (mark[:, None] != mark)
        + weights["end: one has no mark"] * ((mark[:, None] == OPEN) != (mark == OPEN))
        + weights["end: one is quoted"] * (quoted[:, None] != quoted)
        + weights["end: one ends a paragraph"] * (paragraph[:, None] != paragraph)
        + weights["end: both end a paragraph"] * (paragraph[:, None] & paragraph)
    )


class Scorer:
    def __init__(self, sides: Sides, habits: Habits, weights: Weights) -> None:
        self.weights, self._variance, self._fit = weights, habits.variance, habits.vectors
        # A section has times on both sides or on neither.
        timed = np.isin(sides[1].sections, sides[0].sections[np.isfinite(habits.source_times[:, 0])])
        times = habits.source_times[:, :2], np.where(timed[:, None], sides[1].times, np.nan)
        alone = [unanswered(times[n], sides[n].sections, times[1 - n], sides[1 - n].sections) for n in (0, 1)]
        self._runs = [
            _runs(sides[n], times[n], alone[n], habits.mean_lengths[n], habits.inside[n], weights) for n in (0, 1)
        ]
        sizes = [np.diff(side.section_offsets) + 5 for side in sides]
        for n, runs in enumerate(self._runs):
            surplus = np.log(sizes[n] / sizes[1 - n] / _UNEVEN).clip(0, 1)
            runs.scores[1:, 0] += weights["gap: on the far longer side"] * surplus[sides[n].sections]
        self._labels = np.array([0, weights["label: on one side"], weights["label: differs"], weights["label: same"]])
        self._timing = np.array([weights[f"time: {name}"] for name in _TIMING])
        self._sharpness = _SHARPNESS / (habits.source_times[:, 2] + _LEAST_ERROR)
        paired, extra = SHAPES.all(1), SHAPES.sum(1) - 2
        self._shapes = (
            np.array([weights[f"shape: {min(shape)}-{max(shape)}"] for shape in SHAPES])
            + habits.shapes * np.where(paired, weights["shape: learnt"], weights["gap: learnt"])
            + paired * np.log(habits.variance / 0.03) * weights["length: spread"]
        ).astype(np.float32)
        self._closing = _closing_scores(habits, weights).astype(np.float32)
        opening = weights["start: learnt"] * habits.openings + weights["start: differ"] * (1 - np.eye(OPENINGS))
        self._opening = opening.astype(np.float32)
        heavy = weights["length: differs"] + weights["length: differs, merged"] * (extra > 0)
        self._mismatch = np.stack(
            np.broadcast_arrays(heavy, *(weights[f"length: {name}"] for name in ("far off", "in words", "in marks"))),
            axis=1,
        ).astype(np.float32)

    def _weighed(self, evidence: WordEvidence) -> WordEvidence:
        """The first signs that a sentence belongs, or does not, say more than further ones."""
        pooled, best = evidence.runs
        features = {
            "words: first signs": pooled.clip(-2, 2),
            "words: clear signs": np.tanh(pooled / 25) * 25,
            "words: against": np.minimum(pooled, 0),
            "words: all": pooled,
            "words: of several sentences": pooled * np.arange(LONGEST_RUN, dtype=np.float32).clip(0, 1),
            "words: best sentence": best,
            "words: best sentence, first signs": best.clip(-4, 4),
        }
        crossings = dict(
            zip(("words: cross a border", "words: cross rather than stay"), evidence.crossings, strict=True)
        )
        runs, crossed = (
            reduce(np.add, (values * np.float32(self.weights[name]) for name, values in group.items()))[None]
            for group in (features, crossings)
        )
        return WordEvidence(evidence.pairs, runs, crossed)

    def scores(self, band: Band, words: WordFeatures, meanings: Meanings | None = None) -> Floats:
        """Return cells by shapes, as `search` takes them."""
        out = np.full((band.size, len(SHAPES)), -np.inf, np.float32)
        fill_scores(
            band, self._runs[0], self._runs[1], WordFeatures(*map(self._weighed, words)), self._shapes, self._closing,
            self._opening, self._mismatch, self._labels, self._timing, self._sharpness, self._variance,
            np.empty((band.size, 2), np.float32), out,
        )  # fmt: skip
        if meanings:
            meanings.add_scores(
                band, np.array([self.weights[f"vectors: {name}"] for name in FEATURES]), self._fit.scale, out
            )
        return out
