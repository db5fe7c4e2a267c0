"""Choosing among the doubtful places, between two passes of the engine.

Where the last pass is in doubt or has merged sentences, each side's pieces are aligned again with the other side's
sentences. A new break is made only opposite a likely one that the rules made in the translation. A doubtful break of
the rules goes if it lies inside a bead and its cues speak against it.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints, offsets_of, ranges
from bitextkit.sentences.auto.result import Pass, Revision
from bitextkit.sentences.boundaries.candidates import AT_LOOSE_QUOTE, DOUBTFUL, SURE
from bitextkit.sentences.boundaries.cues import first_odds, learnt_odds, usual_odds
from bitextkit.sentences.boundaries.edits import edits_at
from bitextkit.sentences.boundaries.pieces import Pieces, cut_into_pieces
from bitextkit.sentences.boundaries.search import CUT, GUIDE
from bitextkit.sentences.boundaries.stretches import Stretches, align_stretches
from bitextkit.sentences.inputs.layout import Layout
from bitextkit.sentences.inputs.side import SOURCE, TARGET, Sides, section_corners
from bitextkit.sentences.lattice.path import Path, Spans

_FIRM = 0.9  # The confidence of both beads at a point that stays.
_SETTLED = 0.05  # With a smaller share of changed breaks, a further revision is not worth a pass.
_UNLIKELY = -1.5  # Log odds.
_LEAST_CONFIDENCE = 0.5  # The last pass may have doubted a bead only for its wrong breaks.


class _Segmentation(NamedTuple):
    pieces: Pieces
    positions: Ints
    """Those that bound the sentences."""
    certainty: Floats
    """For each position in the pieces, the probability that a break there stands in the right place."""
    is_guess: bool

    @classmethod
    def first(cls, pieces: Pieces, other: Pieces) -> _Segmentation:
        return cls(pieces, pieces.first_segmentation(other), np.ones(len(pieces.kinds)), pieces.unmarked)

    def odds(self, other: Pieces, last: Pass, side: int) -> Floats:
        """Return the log odds that a bead ends at each position in the pieces."""
        usual = usual_odds(self.pieces, len(last.sides[1 - side]))
        if other.unmarked:  # Its breaks only follow these, so they say nothing of them.
            return usual
        if self.is_guess:
            return first_odds(self.pieces, usual)
        confidence = last.confidence
        if not self.pieces.unmarked:  # A bead with a break that is not answered may hide one, so it teaches nothing.
            confidence = confidence * (last.path.sizes[:, side] >= last.path.sizes[:, 1 - side])
        positions = self.positions[last.path.points[:, side]]
        return learnt_odds(self.pieces, usual, positions[:-1], positions[1:], confidence)

    def open_stretches(self, last: Pass, side: int) -> Stretches:
        """Return those with doubtful places, other than a sure pair of single sentences."""
        points = last.path.points
        positions = self.positions[points[:, side]]
        kinds = self.pieces.kinds[positions]
        stays = (kinds == SURE) | ((kinds == DOUBTFUL) & (not self.pieces.unmarked))
        strides = [len(last.sides[TARGET]) + 1, 1]
        is_corner = np.isin(points @ strides, section_corners(last.sides) @ strides)
        firm = np.flatnonzero(is_corner | (stays & (last.point_confidence > _FIRM)))
        firsts, lasts = firm[:-1], firm[1:]
        doubts_before = offsets_of(self.pieces.kinds != SURE)
        has_doubts = doubts_before[positions[lasts]] > doubts_before[positions[firsts] + 1]
        sizes = points[lasts] - points[firsts]
        is_open = has_doubts & sizes.all(axis=1) & (sizes.max(axis=1) > 1)
        return Stretches(firsts[is_open], lasts[is_open])

    def revised(self, searched: Ints, beads: Spans, odds: Floats, answered: Bools) -> _Segmentation:
        """Take the breaks from the `beads` in the `searched` pieces. Only `answered` guide positions give new ones."""
        pieces = self.pieces
        breaks = np.zeros(len(pieces.kinds), bool)
        breaks[self.positions] = True
        breaks[searched] = True
        breaks &= pieces.by_rules
        inside = ranges(beads.starts[:, CUT] + 1, (beads.stops - beads.starts)[:, CUT] - 1)
        breaks[inside] &= (pieces.kinds[inside] != DOUBTFUL) | (odds[inside] > _UNLIKELY)
        ends = np.concatenate([beads.starts, beads.stops])
        breaks[ends[answered[ends[:, GUIDE]], CUT]] = True
        # A quotation mark that has changed sentences takes the rules' break with it.
        new = breaks & ~pieces.by_rules
        crossed = np.append(new[1:] & pieces.single_marks, False) | np.append(False, new[:-1] & pieces.single_marks)
        breaks &= ~(crossed & (pieces.kinds == AT_LOOSE_QUOTE))
        certainty = np.ones(len(breaks))
        certainty[ends[:, CUT]] = beads.scores.T.ravel()
        certainty[pieces.by_rules] = 1
        return _Segmentation(pieces, np.flatnonzero(breaks), certainty, is_guess=False)


def _path_through(beads: Spans, sides: Sides) -> Path:
    """Return a path with these two-sided beads, whose posteriors are their scores. Each step between them has 0."""
    beads = beads.take(np.lexsort((beads.stops.sum(axis=1), beads.starts.sum(axis=1))))
    corners = np.stack([beads.starts, beads.stops], axis=1).reshape(-1, 2)
    points = np.vstack([[0, 0], corners, list(map(len, sides))])
    scores = np.zeros(len(points) - 1)
    scores[1::2] = beads.scores
    sizes = np.diff(points, axis=0)
    steps = sizes.any(axis=1)
    scores = (scores * sizes.all(axis=1))[steps]
    return Path(points[np.append(True, steps)], scores, np.zeros(len(scores)))


def _divided_at(path: Path, points: Ints) -> Path:
    """Return the path with its beads divided at the first of these `points` that lies inside each."""
    beads = path.points[:, SOURCE].searchsorted(points[:, SOURCE]).clip(min=1) - 1
    is_inside = ((path.points[beads] < points) & (points < path.points[beads + 1])).all(axis=1)
    beads, firsts = np.unique(beads[is_inside], return_index=True)
    scores = np.insert(path.posteriors, beads, path.posteriors[beads])
    return Path(np.insert(path.points, beads + 1, points[is_inside][firsts], axis=0), scores, np.zeros(len(scores)))


class Resplitter:
    """Holds where the sentences of both sides end, and revises that."""

    def __init__(self, layout: Layout, glosses: Sequence[str] = ()) -> None:
        source, target = cut_into_pieces(layout, glosses)
        self._layout = layout
        self._segmentations = [_Segmentation.first(source, target), _Segmentation.first(target, source)]

    @property
    def cuts_freely(self) -> bool:
        """Whether one side may be cut almost anywhere, so that matching lengths prove nothing."""
        return any(now.pieces.unmarked for now in self._segmentations)

    def sides(self) -> Sides:
        source, target = (now.pieces.sentences(now.positions) for now in self._segmentations)
        return source, target

    def _revise_side(self, last: Pass, side: int, odds: Sequence[Floats]) -> tuple[_Segmentation, Spans]:
        """Return a side's new segmentation, and the two-sided beads that go with it, in both sides' pieces."""
        cut, guide = self._segmentations[side], self._segmentations[1 - side]
        points = np.column_stack([self._segmentations[n].positions[last.path.points[:, n]] for n in (SOURCE, TARGET)])
        old_beads = Spans(points[:-1], points[1:], last.confidence)
        kept = last.path.two_sided
        stretches = cut.open_stretches(last, side)
        if guide.pieces.unmarked or not len(stretches.firsts):
            by_rules = cut.positions[cut.pieces.by_rules[cut.positions]]
            return cut._replace(positions=by_rules, is_guess=False), old_beads.take(kept)
        guide_odds = odds[1 - side][guide.positions]
        beads = align_stretches(
            last, side, cut.pieces, cut.positions, (guide_odds, odds[side]), stretches, margin=int(cut.is_guess)
        )

        def in_pieces(ends: Ints) -> Ints:
            columns = guide.positions[ends[:, GUIDE]], ends[:, CUT]
            return np.column_stack(columns if side == TARGET else columns[::-1])

        old_confidence = last.confidence.repeat(last.path.sizes[:, 1 - side])[beads.starts[:, GUIDE]]
        confidence = np.maximum(old_confidence, _LEAST_CONFIDENCE) * beads.scores.min(axis=1)
        kept[ranges(stretches.firsts, stretches.lasts - stretches.firsts)] = False
        paired = old_beads.take(kept).plus(Spans(in_pieces(beads.starts), in_pieces(beads.stops), confidence))

        cut_odds = odds[side]
        if not cut.pieces.unmarked:  # The search shows its abbreviations better, and may be the only one.
            usual = usual_odds(cut.pieces, len(last.sides[1 - side]))
            cut_odds = learnt_odds(cut.pieces, usual, paired.starts[:, side], paired.stops[:, side], paired.scores)
        starts, stops = points[stretches.firsts, side], points[stretches.lasts, side]
        answered = guide.pieces.by_rules[guide.positions] & (guide_odds > 0)
        return cut.revised(ranges(starts, stops - starts), beads, cut_odds, answered), paired

    def revise(self, last: Pass) -> Revision:
        before = self._segmentations
        if all((now.pieces.kinds == SURE).all() for now in before):
            return Revision.none(last)
        odds = [before[side].odds(before[1 - side].pieces, last, side) for side in (SOURCE, TARGET)]
        results = [self._revise_side(last, side, odds) for side in (SOURCE, TARGET)]
        after = self._segmentations = [segmentation for segmentation, _ in results]
        changes = [len(np.setxor1d(before[n].positions, after[n].positions, True)) for n in (SOURCE, TARGET)]
        if not any(changes):
            return Revision.none(last)
        source, target = (
            after[side].pieces.sentences(after[side].positions) if changes[side] else last.sides[side]
            for side in (SOURCE, TARGET)
        )

        def in_sentences(points: Ints) -> Ints:
            return np.column_stack([after[side].positions.searchsorted(points[:, side]) for side in (SOURCE, TARGET)])

        # The two searches may disagree. The one that has changed more leads.
        leader = int(np.argmax(changes))
        (_, beads), (_, other_beads) = results[leader], results[1 - leader]
        beads = Spans(in_sentences(beads.starts), in_sentences(beads.stops), beads.scores)
        other_ends = other_beads.stops[:, 1 - leader]
        is_new = np.isin(other_ends, np.setdiff1d(after[1 - leader].positions, before[1 - leader].positions, True))
        path = _divided_at(_path_through(beads, (source, target)), in_sentences(other_beads.stops[is_new]))
        is_settled = sum(changes) < _SETTLED * len(path.points)
        return Revision((source, target), path, path.posteriors, 0 if is_settled else sum(changes))

    def with_certainty(self, beads: Spans) -> Spans:
        """Return two-sided beads with scores that also allow for doubt about their new breaks."""
        scores = beads.scores
        for side, now in enumerate(self._segmentations):
            certainty = now.certainty[now.positions]
            scores = scores * np.minimum(certainty[beads.starts[:, side]], certainty[beads.stops[:, side]])
        return beads._replace(scores=scores)

    def edits(self) -> Ints:
        """Return what turns the documents' sentences into the present ones; see `edits`."""
        tables = []
        for side, now in enumerate(self._segmentations):
            changed = np.setxor1d(now.positions, np.flatnonzero(now.pieces.by_rules), assume_unique=True)
            tables.append(edits_at(self._layout, side, now.pieces.by_rules, now.pieces.offsets, changed))
        return np.concatenate(tables)
