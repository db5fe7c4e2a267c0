"""An alignment as a list of beads, which unlike a path may cross or leave sentences out."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints, ranges
from bitextkit.sentences.inputs.side import Side, Sides


class Spans(NamedTuple):
    bounds: Ints
    """A row for each bead: source start, source stop, target start, target stop."""
    scores: Floats

    def take(self, rows: Ints | Bools) -> Spans:
        return Spans(self.bounds[rows], self.scores[rows])

    def plus(self, other: Spans) -> Spans:
        return Spans(np.concatenate([self.bounds, other.bounds]), np.concatenate([self.scores, other.scores]))

    def covered(self, side: int, size: int) -> Bools:
        """Return which of a side's sentences are in a bead."""
        marks, (starts, stops) = np.zeros(size, bool), self.bounds[:, 2 * side : 2 * side + 2].T
        marks[ranges(starts, stops - starts)] = True
        return marks

    def completed(self, sides: Sides, in_runs: bool = False) -> Spans:
        """Add to these two-sided beads one for each other sentence, or each run of them, in the source's order."""
        source, target = (_uncovered(side, self.covered(n, len(side)), in_runs) for n, side in enumerate(sides))
        # Unpaired target sentences come before the bead that holds the next one, or end their section.
        by_target = np.vstack([self.bounds[self.bounds[:, 2].argsort()], [len(sides[0]), 0, len(sides[1]), 0]])
        sections = sides[1].sections[target[:, 0]]
        places = np.minimum(
            by_target[by_target[:, 2].searchsorted(target[:, 0]), 0], sides[0].section_offsets[sections + 1]
        )
        alone = [np.hstack([source, np.zeros_like(source)]), np.column_stack([places, places, target])]
        whole = self.plus(Spans(np.concatenate(alone), np.zeros(len(source) + len(target))))
        sections = np.concatenate([sides[0].sections[whole.bounds[: len(whole.bounds) - len(target), 0]], sections])
        order = np.lexsort((whole.bounds[:, 2], whole.bounds[:, 1], whole.bounds[:, 0], sections))
        whole = whole.take(order)
        lacks_target = whole.bounds[:, 3] == 0
        reached = np.maximum.accumulate(np.maximum(whole.bounds[:, 3], sides[1].section_offsets[sections[order]]))
        whole.bounds[lacks_target, 2:] = reached[lacks_target, None]
        return whole


def _uncovered(side: Side, covered: Bools, in_runs: bool) -> Ints:
    """Return the start and stop of each uncovered sentence, or of each run that no barrier divides."""
    free = np.flatnonzero(~covered)
    opens = (np.diff(free, prepend=-2) > 1) | side.barred[free] | (not in_runs)
    return np.stack([free[opens], free[np.roll(opens, -1)] + 1], axis=1)
