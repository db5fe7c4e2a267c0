"""An alignment as a path through the lattice, and as a list of beads, which may cross or leave sentences out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints, ranges
from bitextkit.sentences.inputs.side import SOURCE, TARGET, Side, Sides


class Path(NamedTuple):
    points: Ints
    """Bead n lies between points n and n + 1."""
    posteriors: Floats
    evidence: Floats
    """For each bead, the log-likelihood ratio of its words."""

    @classmethod
    def join(cls, parts: Sequence[Path]) -> Path:
        return cls(
            np.concatenate([parts[0].points[:1], *(part.points[1:] for part in parts)]),
            np.concatenate([part.posteriors for part in parts]),
            np.concatenate([part.evidence for part in parts]),
        )

    @property
    def sizes(self) -> Ints:
        return np.diff(self.points, axis=0)

    @property
    def two_sided(self) -> Bools:
        return np.asarray(self.sizes.all(axis=1))

    @property
    def one_to_one(self) -> Bools:
        return np.asarray((self.sizes == 1).all(axis=1))

    @property
    def word_support(self) -> Floats:
        """The evidence, brought between -1 and 1."""
        return np.tanh(self.evidence / 10)

    def spans(self, scores: Floats) -> Spans:
        """Return all the beads, with these scores."""
        return Spans(self.points[:-1], self.points[1:], scores)


class Spans(NamedTuple):
    """Each bead lies between two points."""

    starts: Ints
    stops: Ints
    scores: Floats

    @property
    def two_sided(self) -> Bools:
        return np.asarray((self.stops > self.starts).all(axis=1))

    def take(self, rows: Ints | Bools | slice) -> Spans:
        return Spans(self.starts[rows], self.stops[rows], self.scores[rows])

    def plus(self, other: Spans) -> Spans:
        return Spans(*map(np.concatenate, zip(self, other, strict=True)))

    def shifted(self, by: Ints) -> Spans:
        return Spans(self.starts + by, self.stops + by, self.scores)

    def in_whole(self, source_rows: Ints, target_rows: Ints) -> Spans:
        """Number the two-sided beads of some sentences as the whole sides do."""

        def renumbered(pairs: Ints) -> Ints:
            return np.stack([source_rows[pairs[:, SOURCE]], target_rows[pairs[:, TARGET]]], axis=1)

        return Spans(renumbered(self.starts), renumbered(self.stops - 1) + 1, self.scores)

    def covered(self, side: int, sentence_count: int) -> Bools:
        """Return which of a side's sentences are in a bead."""
        starts = self.starts[:, side]
        covered = np.zeros(sentence_count, bool)
        covered[ranges(starts, self.stops[:, side] - starts)] = True
        return covered

    def completed(self, sides: Sides, in_runs: bool = False) -> Spans:
        """Add to these two-sided beads one for each other sentence, or each run of them, in the source's order."""
        source, target = sides
        source_gaps, target_gaps = (self._gaps(side, sides[side], in_runs) for side in (SOURCE, TARGET))

        # Unpaired target sentences come before the bead that holds the next one, or end their section.
        by_target = np.vstack([self.starts[self.starts[:, TARGET].argsort()], [len(source), len(target)]])
        next_beads = by_target[by_target[:, TARGET].searchsorted(target_gaps.starts[:, TARGET])]
        gap_sections = target.sections[target_gaps.starts[:, TARGET]]
        source_positions = np.minimum(next_beads[:, SOURCE], source.section_offsets[gap_sections + 1])
        target_gaps.starts[:, SOURCE] = target_gaps.stops[:, SOURCE] = source_positions

        with_source = self.plus(source_gaps)
        beads = with_source.plus(target_gaps)
        sections = np.concatenate([source.sections[with_source.starts[:, SOURCE]], gap_sections])
        order = np.lexsort((beads.starts[:, TARGET], beads.stops[:, SOURCE], beads.starts[:, SOURCE], sections))
        beads = beads.take(order)

        # Unpaired source sentences stand where the target has got to.
        lacks_target = beads.stops[:, TARGET] == 0
        reached = np.maximum.accumulate(np.maximum(beads.stops[:, TARGET], target.section_offsets[sections[order]]))
        beads.starts[lacks_target, TARGET] = beads.stops[lacks_target, TARGET] = reached[lacks_target]
        return beads

    def _gaps(self, side: int, sentences: Side, in_runs: bool) -> Spans:
        """Return a bead for each uncovered sentence, or each run that no barrier divides. Its other side is 0 to 0."""
        uncovered = np.flatnonzero(~self.covered(side, len(sentences)))
        opens = (np.diff(uncovered, prepend=-2) > 1) | sentences.barred[uncovered] | (not in_runs)
        closes = np.roll(opens, -1)
        starts, stops = np.zeros((2, opens.sum(), 2), np.int64)
        starts[:, side] = uncovered[opens]
        stops[:, side] = uncovered[closes] + 1
        return Spans(starts, stops, np.zeros(len(starts)))
