"""An alignment as a path through the lattice."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints


class Path(NamedTuple):
    points: Ints
    """Bead n lies between points n and n + 1."""
    posteriors: Floats
    evidence: Floats
    """For each bead, the log-likelihood ratio of its words."""

    @classmethod
    def join(cls, parts: Sequence[Path]) -> Path:
        points = np.concatenate([parts[0].points[:1], *(part.points[1:] for part in parts)])
        return cls(
            points,
            np.concatenate([part.posteriors for part in parts]),
            np.concatenate([part.evidence for part in parts]),
        )

    @property
    def sizes(self) -> Ints:
        return np.diff(self.points, axis=0)

    @property
    def spans(self) -> Ints:
        """A row for each bead: source start, source stop, target start, target stop."""
        return np.stack([self.points[:-1], self.points[1:]], axis=2).reshape(-1, 4)

    @property
    def two_sided(self) -> Bools:
        return np.asarray(self.sizes.all(axis=1))
