"""What passes between the engine's passes."""

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.lexical.model import LexicalModel
from bitextkit.sentences.auto.text_statistics import TextStatistics
from bitextkit.sentences.inputs.side import Sides
from bitextkit.sentences.lattice.path import Path, Spans


class Pass(NamedTuple):
    """What one pass knew, and what it found."""

    sides: Sides
    lexicon: LexicalModel
    statistics: TextStatistics
    path: Path
    confidence: Floats

    @property
    def point_confidence(self) -> Floats:
        """For each point of the path, the confidence of the less sure bead at it."""
        padded = np.pad(self.confidence, 1, constant_values=1)
        return np.minimum(padded[:-1], padded[1:])

    @property
    def merit(self) -> float:
        """The words are the fairer judge, as they know nothing of lengths. If they are silent, confidence decides."""
        return float(self.path.evidence.sum() + self.confidence @ self.path.sizes.sum(axis=1) / 2)

    @property
    def paired(self) -> Spans:
        """The two-sided beads, scored by their confidence."""
        return self.path.spans(self.confidence).take(self.path.two_sided)


class Revision(NamedTuple):
    """The sentences for the next pass, and an alignment of them to learn from."""

    sides: Sides
    path: Path
    confidence: Floats
    changes: int = 0
    """How many breaks between sentences have come or gone."""

    @classmethod
    def none(cls, last: Pass) -> "Revision":
        return cls(last.sides, last.path, last.confidence)
