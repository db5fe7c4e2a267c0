"""The features of a bead, and its score in the conditional random field (Lafferty, McCallum and Pereira 2001).

    score(bead) = sum over features f of weight(f) * f(bead)

To add a feature, give it a name and a value in this file, then run training/sentence_weights.py. Until then its weight
is missing from weights.json, and counts as 0. It goes where its value belongs:

    _gap_features       a sentence that is left unpaired
    _stray_features     a kind of line in `stray_lines`, when it is left unpaired or merged
    _inside_features    a border between two sentences of one side that lies inside a bead
    _end_features       the way the two sides of a bead end; `_start_features` likewise
    _WORD_FEATURES      a function of the words' log-likelihood ratios
    BEAD_FEATURES       anything else about both sides

All but the last are weighed once for each sentence or class, and `score_kernel` adds up the parts.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce

import numpy as np

from bitextkit.core.arrays import Bools, Floats
from bitextkit.sentences.auto.embedding_features import EMBEDDING_FEATURES, DotProducts
from bitextkit.sentences.auto.score_kernel import (
    LABEL_FEATURES,
    LENGTH_FEATURES,
    TIME_FEATURES,
    UNPAIRED,
    PairTables,
    SideTables,
    bead_scores,
    time_table,
)
from bitextkit.sentences.auto.stray_lines import StrayLines, ends_in_brackets, find_stray_lines
from bitextkit.sentences.auto.text_statistics import CLOSINGS, USUAL_VARIANCE, TextStatistics, borders, closings
from bitextkit.sentences.auto.word_features import WordFeatures
from bitextkit.sentences.inputs.labels_and_times import END, ERROR, START, unanswered
from bitextkit.sentences.inputs.side import (
    COLON,
    ENDINGS,
    LOWER_CASE,
    OPEN,
    OPENINGS,
    PAUSE,
    SOURCE,
    TARGET,
    Side,
    Sides,
)
from bitextkit.sentences.lattice.band import GAP_SHAPES, LONGEST_RUN, SHAPES, Band
from bitextkit.sentences.lattice.bead_batch import BeadBatch, bead_batches
from bitextkit.sentences.lattice.word_evidence import BEST, CROSSING, POOLED, RATHER_THAN_STAYING, BeadWordEvidence

Weights = Mapping[str, float]
Features = dict[str, Floats]

GAP_CONTINUES = "gap: continues"
_UNEVEN = 1.5  # Where one side has more sentences by this factor, a part of it is probably untranslated.
# Seconds. Differences in time are counted in units of the usual error.
_SHARPNESS = 0.25
_LEAST_ERROR = 0.15
_SAME_CUE = 0.01  # Seconds.
_OF_SEVERAL = np.arange(LONGEST_RUN, dtype=np.float32).clip(0, 1)

BEAD_FEATURES: dict[str, Callable[[Sides, BeadBatch], Floats]] = {}
"""Each gives a value for every two-sided bead of a batch. They are slower than the other kinds."""

# The first signs that a sentence belongs, or does not, say more than further ones.
_WORD_FEATURES: dict[str, Callable[[Floats], Floats]] = {
    "words: first signs": lambda runs: runs[POOLED].clip(-2, 2),
    "words: clear signs": lambda runs: np.tanh(runs[POOLED] / 25) * 25,
    "words: against": lambda runs: np.minimum(runs[POOLED], 0),
    "words: all": lambda runs: runs[POOLED],
    "words: of several sentences": lambda runs: runs[POOLED] * _OF_SEVERAL,
    "words: best sentence": lambda runs: runs[BEST],
    "words: best sentence, first signs": lambda runs: runs[BEST].clip(-4, 4),
}
_CROSSING_FEATURES: dict[str, Callable[[Floats], Floats]] = {
    "words: cross a border": lambda crossings: crossings[CROSSING],
    "words: cross rather than stay": lambda crossings: crossings[RATHER_THAN_STAYING],
}


def _log_length(lengths: Floats) -> Floats:
    return np.log(lengths + 0.03)


def _pauses(times: Floats) -> Floats:
    """Return the silence after each sentence, or NaN."""
    return np.maximum(np.append(times[1:, START], np.nan) - times[:, END], 0)


def _log_pause(pauses: Floats) -> Floats:
    return np.nan_to_num(np.log(pauses + 0.3).clip(max=2))


def _inside_features(side: Side, times: Floats, learnt_odds: Floats) -> Features:
    """Return a value for the border after each sentence."""
    marks, quoted = np.divmod(side.endings, 2)
    pauses = _pauses(times)
    return {
        "inside: learnt": learnt_odds[borders(side)],
        "inside: colon": marks == COLON,
        "inside: pause": marks == PAUSE,
        "inside: no mark": marks == OPEN,
        "inside: quotation ends": quoted,
        "inside: lower case follows": np.append(side.openings[1:] == LOWER_CASE, False),
        "inside: paragraph ends": side.paragraph_ends,
        "inside: label follows": np.append(side.labels[1:] > 0, False),
        "inside: silence": _log_pause(pauses),
        "inside: repeated": side.repeated,
        "inside: same cue": pauses < _SAME_CUE,
        "inside: timed": np.isfinite(pauses),
        "inside: in brackets": ends_in_brackets(side),
    }


def _gap_features(side: Side, times: Floats, log_lengths: Floats, other_is_silent: Floats) -> Features:
    """Return a value for each sentence."""
    pauses = _pauses(times)
    shorter_pauses = np.fmin(pauses, np.roll(pauses, 1))
    return {
        "gap: length": log_lengths,
        "gap: long": np.maximum(log_lengths, -1),
        "gap: no mark": side.endings // 2 == OPEN,
        "gap: paragraph ends": side.paragraph_ends,
        "gap: other side is silent": other_is_silent,
        "gap: other side is silent, length": other_is_silent * log_lengths,
        "gap: repeated": side.repeated | np.roll(side.repeated, 1),
        "gap: shares a cue": shorter_pauses < _SAME_CUE,
        "gap: silence around": _log_pause(shorter_pauses),
        "gap: timed": np.isfinite(times[:, START]),
        "gap: label": side.labels > 0,
    }


def _heading_features(side: Side, headings: Bools, other: Side, other_headings: Bools) -> Features:
    """Return a value for each sentence, as a gap."""
    section_count = len(side.section_offsets) - 1
    counts = np.bincount(side.sections, headings, section_count)
    other_counts = np.bincount(other.sections, other_headings, section_count)
    lacking = np.maximum(counts - other_counts, 0) / (counts + 0.5)
    lacking_here = headings * lacking[side.sections]
    is_paragraph = side.paragraph_ends & (np.roll(side.paragraph_ends, 1) | side.barred[:-1])
    return {
        "gap: heading on one side": lacking_here,
        "gap: heading on one side, a paragraph": lacking_here * is_paragraph,
    }


def _stray_features(strays: StrayLines, role: str) -> Features:
    """Return a value for each sentence, as a "gap" or as a part of a longer "run"."""
    return {f"{role}: stray {kind}": lines for kind, lines in strays._asdict().items()}


def _end_features(statistics: TextStatistics) -> Features:
    """Return values by the source's class of `closings` and the target's."""
    ends_paragraph, ending = np.divmod(np.arange(CLOSINGS), ENDINGS)
    mark, quoted = np.divmod(ending, 2)
    return {
        "end: learnt": statistics.closings,
        "end: marks differ": mark[:, None] != mark,
        "end: one has no mark": (mark[:, None] == OPEN) != (mark == OPEN),
        "end: one is quoted": quoted[:, None] != quoted,
        "end: one ends a paragraph": ends_paragraph[:, None] != ends_paragraph,
        "end: both end a paragraph": ends_paragraph[:, None] & ends_paragraph,
    }


def _start_features(statistics: TextStatistics) -> Features:
    """Return values by the source's class of opening and the target's."""
    return {"start: learnt": statistics.openings, "start: differ": 1 - np.eye(OPENINGS)}


def _weighed(features: Features, weights: Weights) -> Floats:
    return np.asarray(reduce(np.add, (weights[name] * values for name, values in features.items())))


def _shape_scores(statistics: TextStatistics, weights: Weights) -> Floats:
    two_sided = SHAPES.all(axis=1)
    by_shape = np.array([weights[f"shape: {min(shape)}-{max(shape)}"] for shape in SHAPES])
    learnt = statistics.shapes * np.where(two_sided, weights["shape: learnt"], weights["gap: learnt"])
    spread = two_sided * np.log(statistics.variance / USUAL_VARIANCE) * weights["length: spread"]
    return by_shape + learnt + spread


def _run_scores(
    side: Side, inside: Floats, merged: Floats, log_lengths: Floats, running_lengths: Floats, weights: Weights
) -> Floats:
    """Return, by position and size, the score of the run of sentences that ends there.

    `inside` scores the borders, and `merged` each sentence of a run that has several.
    """
    inside = np.where(side.barred[1:], -np.inf, inside + merged)
    scores = np.full((len(side) + 1, LONGEST_RUN + 1), -np.inf, np.float32)
    inside_sums = np.zeros(len(side))
    shortest = log_lengths
    for size in range(1, min(LONGEST_RUN, len(side)) + 1):
        if size > 1:
            inside_sums = inside_sums[1:] + inside[: 1 - size]
            shortest = np.minimum(shortest[1:], log_lengths[: 1 - size])
        whole = _log_length(running_lengths[size:] - running_lengths[:-size])
        scores[size:, size] = inside_sums + weights["run: length"] * whole
        if size > 1:
            scores[size:, size] += merged[size - 1 :]  # The last one has no border inside the run.
            scores[size:, size] += _weighed({"run: shortest": shortest, "run: joined length": whole}, weights)
    return scores


def _comparable_times(sides: Sides, statistics: TextStatistics) -> tuple[Floats, Floats]:
    """Return both sides' times on one clock. A section has times on both sides or on neither."""
    source, target = sides
    timed_sections = source.sections[np.isfinite(statistics.source_times[:, START])]
    timed = np.isin(target.sections, timed_sections)
    return statistics.source_times[:, :ERROR], np.where(timed[:, None], target.times, np.nan)


def _side_tables(
    sides: Sides, which: int, strays: Sequence[StrayLines], statistics: TextStatistics, weights: Weights
) -> SideTables:
    side, other = sides[which], sides[1 - which]
    both_times = _comparable_times(sides, statistics)
    times, other_times = both_times[which], both_times[1 - which]
    log_lengths = _log_length(side.lengths / statistics.mean_lengths[which])
    running_lengths = side.running_lengths / statistics.mean_lengths[which]

    inside = _weighed(_inside_features(side, times, statistics.inside[which]), weights)
    merged = _weighed(_stray_features(strays[which], "run"), weights)
    scores = _run_scores(side, inside, merged, log_lengths, running_lengths, weights)
    other_is_silent = unanswered(times, side.sections, other_times, other.sections)
    scores[1:, UNPAIRED] = _weighed(_gap_features(side, times, log_lengths, other_is_silent), weights)
    scores[1:, UNPAIRED] += _weighed(_stray_features(strays[which], "gap"), weights)
    heading_features = _heading_features(side, strays[which].heading, other, strays[1 - which].heading)
    scores[1:, UNPAIRED] += _weighed(heading_features, weights)
    size_ratios = (np.diff(side.section_offsets) + 5) / (np.diff(other.section_offsets) + 5)
    surplus = np.log(size_ratios / _UNEVEN).clip(0, 1)
    scores[1:, UNPAIRED] += weights["gap: on the far longer side"] * surplus[side.sections]

    counts = np.cumsum(np.vstack([[0, 0], side.words_and_marks]), axis=0)
    counts = counts * (running_lengths[-1] / np.maximum(counts[-1], 1))
    return SideTables(
        scores, np.column_stack([running_lengths, counts]), side.text.offsets, side.clause_distances, side.sections,
        closings(side), side.openings, side.labels, time_table(side, times),
    )  # fmt: skip


def _pair_tables(statistics: TextStatistics, weights: Weights) -> PairTables:
    length_weights = np.tile([weights[name] for name in LENGTH_FEATURES], (len(SHAPES), 1))
    merged = SHAPES.sum(axis=1) > 2
    length_weights[merged, LENGTH_FEATURES.index("length: differs")] += weights["length: differs, merged"]
    timed = bool(np.isfinite(statistics.source_times).any())
    return PairTables(
        shapes=_shape_scores(statistics, weights).astype(np.float32),
        ends=_weighed(_end_features(statistics), weights).astype(np.float32),
        starts=_weighed(_start_features(statistics), weights).astype(np.float32),
        length_weights=length_weights.astype(np.float32),
        clause_weight=0.0 if timed else float(weights["inside: meets a clause"]),  # Times say more than commas.
        label_weights=np.array([0, *(weights[name] for name in LABEL_FEATURES)]),
        time_weights=np.array([weights[name] for name in TIME_FEATURES]),
        sharpness=_SHARPNESS / (statistics.source_times[:, ERROR] + _LEAST_ERROR),
        timed=timed,
        variance=statistics.variance,
    )


class Scorer:
    def __init__(self, sides: Sides, statistics: TextStatistics, weights: Weights) -> None:
        weights = defaultdict(float, weights)
        self.sides = sides
        self.statistics = statistics
        strays = list(map(find_stray_lines, sides))
        side_tables = partial(_side_tables, sides, strays=strays, statistics=statistics, weights=weights)
        self._source, self._target = map(side_tables, (SOURCE, TARGET))
        self._pair = _pair_tables(statistics, weights)
        self._word_weights = {name: np.float32(weights[name]) for name in _WORD_FEATURES | _CROSSING_FEATURES}
        self._bead_weights = {name: weights[name] for name in BEAD_FEATURES if weights[name]}
        self._encoder = statistics.encoder
        self._embedding_weights = np.array([weights[name] for name in EMBEDDING_FEATURES if self._encoder.trust])
        self.gap_bonus = weights[GAP_CONTINUES]
        self.weights = dict(weights)
        """The given weights, and 0 for each feature that had none. So training learns of a new feature."""

    def _weighed_words(self, evidence: BeadWordEvidence) -> BeadWordEvidence:
        """Return the evidence with a single array, of scores, for the runs and another for the crossings."""

        def weighed(features: Mapping[str, Callable[[Floats], Floats]], ratios: Floats) -> Floats:
            terms = (feature(ratios) * self._word_weights[name] for name, feature in features.items())
            return np.asarray(reduce(np.add, terms))[None]

        runs = weighed(_WORD_FEATURES, evidence.runs)
        crossings = weighed(_CROSSING_FEATURES, evidence.crossings)
        return BeadWordEvidence(evidence.pairs, runs, crossings)

    def scores(self, band: Band, words: WordFeatures, dot_products: DotProducts | None = None) -> Floats:
        """Return cells by shapes, as `forward_backward` takes them. `dot_products` are for a trusted encoder."""
        word_scores = WordFeatures(*map(self._weighed_words, words))
        scores = bead_scores(band, self._source, self._target, self._pair, word_scores)
        if dot_products:
            dot_products.add_scores(band, self._embedding_weights, self._encoder.scale, scores)
        for name, weight in self._bead_weights.items():
            for cells, beads in bead_batches(band, self.sides, SHAPES[GAP_SHAPES:].tolist()):
                scores[cells, beads.shape_number] += weight * BEAD_FEATURES[name](self.sides, beads)
        return scores
