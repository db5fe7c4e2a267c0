"""What a run found, and the figures that describe each document pair."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bitextkit.results.bitext import Bitext
from bitextkit.results.document import Document, Pairing
from bitextkit.results.lexicon import Lexicon


class Leftover(NamedTuple):
    """Text that is not in the corpus."""

    source: str
    target: str
    score: float
    reason: str
    source_document: str
    target_document: str


@dataclass(frozen=True, repr=False)
class Findings:
    pairing: Pairing
    aligned: Bitext
    """Every bead, whether it is in the corpus or not."""
    corpus: Bitext
    leftovers: Sequence[Leftover]
    lexicon: Lexicon
    unreadable: Sequence[str]
    """A message for each file that could not be read."""
    passed_over: Sequence[tuple[str, str]]
    """The side and the name of each hidden file, backup and lock file."""
    threshold: float


class DocumentFigures(NamedTuple):
    names: tuple[str, str]
    beads: slice
    sentences: tuple[int, int]
    kept: tuple[int, int]
    """Each side's sentences that are in the corpus."""
    pairs: int
    mean_score: float

    @property
    def share(self) -> float:
        return sum(self.kept) / max(sum(self.sentences), 1)


def size_of(document: Document) -> int:
    return sum(1 for sentence in document.sentences if sentence.strip())


def document_figures(found: Findings) -> list[DocumentFigures]:
    numbers, figures = np.arange(len(found.pairing) + 1), []
    runs = [pairwise(own.places[:, 0].searchsorted(numbers).tolist()) for own in (found.aligned, found.corpus)]
    for (source, target), beads, kept in zip(found.pairing, *runs, strict=True):
        places, scores = found.corpus.places[slice(*kept)], found.corpus.scores[slice(*kept)]
        sizes = size_of(source), size_of(target)
        first, second = np.minimum((places[:, 2::2] - places[:, 1::2]).sum(axis=0), sizes).tolist()
        mean = float(scores.sum() / max(len(scores), 1))
        figures.append(
            DocumentFigures((source.name, target.name), slice(*beads), sizes, (first, second), len(scores), mean)
        )
    return figures
