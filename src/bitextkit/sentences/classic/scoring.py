"""Searching with a score that is written for arrays of beads."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.lexical.cognates import find_cognates
from bitextkit.lexical.prior import LexicalPrior
from bitextkit.sentences.inputs.side import Sides
from bitextkit.sentences.lattice.band import SHAPES, Band
from bitextkit.sentences.lattice.banded_search import align_once
from bitextkit.sentences.lattice.dynamic_programming import best_path, posteriors
from bitextkit.sentences.lattice.guides import Guide, first_guides
from bitextkit.sentences.lattice.path import Path

Shape = tuple[int, int]


class Candidates(NamedTuple):
    """Beads of one shape: `a` source sentences before `i`, and `b` target sentences before `j`."""

    a: int
    b: int
    i: Ints
    j: Ints

    def sums(self, source: Floats, target: Floats) -> tuple[Floats, Floats]:
        """Return each bead's totals, given each side's running totals."""
        return source[self.i] - source[self.i - self.a], target[self.j] - target[self.j - self.b]

    def over_pairs(self, pairs: Band, values: Floats) -> Floats:
        """Add up a value for each of a bead's sentence pairs, which `pairs` numbers in rows by source."""
        rows = (self.i - 1 - pairs.top - back for back in range(self.a))
        starts = [pairs.offsets[row] - pairs.first[row] + self.j - 1 for row in rows]
        return sum((values[start - back] for start in starts for back in range(self.b)), np.zeros(len(self.i)))


Score = Callable[[Candidates], Floats]


class Lattice:
    """The documents, with the default engine's first guide, which only places the band."""

    def __init__(self, sides: Sides) -> None:
        self.sides = sides

    @cached_property
    def _guide(self) -> Guide:
        cognates = LexicalPrior.none(self.sides)._replace(pairs=find_cognates(self.sides))
        return first_guides(self.sides, cognates.sure())[0][1]

    def _candidates(self, band: Band, shapes: Iterable[Shape]) -> Iterable[tuple[Ints, Candidates]]:
        rows, j = band.points()
        i = rows + band.top
        for a, b in shapes:
            valid = (
                (rows >= a)
                & (j - b >= band.first.take(rows - a, mode="clip"))
                & (j - b < band.stop.take(rows - a, mode="clip"))
            )
            for side, end, size in zip(self.sides, (i, j), (a, b), strict=True):
                for back in range(1, size):
                    valid &= ~side.barred.take(end - back, mode="clip")
            if a and b:
                valid &= self.sides[0].sections.take(i - 1) == self.sides[1].sections.take(j - 1)
            cells = np.flatnonzero(valid)
            yield cells, Candidates(a, b, i[cells], j[cells])

    def best(self, priors: Mapping[Shape, float], scorer: Callable[[Band], Score]) -> Path:
        """Return the likeliest path. `priors` gives the shapes and their log weights; `scorer` prepares for a band."""

        def search(band: Band) -> Path:
            scores, score = np.full((band.size, len(SHAPES)), -np.inf, np.float32), scorer(band)
            for cells, beads in self._candidates(band, priors):
                scores[cells, SHAPES.tolist().index([beads.a, beads.b])] = priors[beads.a, beads.b] + score(beads)
            points, shapes = best_path(band, scores)
            return Path(points, posteriors(band, scores, 0)[0][band.cells(points[1:]), shapes], np.zeros(len(shapes)))

        return align_once(search, *self._guide, margin=4)


def both_ways(priors: Mapping[Shape, float]) -> dict[Shape, float]:
    """Return the logarithms of probabilities that hold for each shape and its mirror image."""
    return {shape: float(np.log(prior)) for (a, b), prior in priors.items() for shape in ((a, b), (b, a))}
