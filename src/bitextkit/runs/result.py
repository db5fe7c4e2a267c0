"""What a run produced, and the figures that describe each of its document pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bitextkit.core.errors import counted
from bitextkit.results.bitext import Bitext
from bitextkit.results.document import Document, Pairing
from bitextkit.results.lexicon import Lexicon
from bitextkit.results.places import documents_of, sizes_of


class Leftover(NamedTuple):
    """Text that is not in the corpus."""

    source: str
    target: str
    score: float
    reason: str
    source_document: str
    target_document: str


@dataclass(frozen=True, repr=False)
class Run:
    """What `run` produced, and wrote into its `folder`."""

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
    folder: Path
    warnings: Sequence[str] = ()

    def __repr__(self) -> str:
        return (
            f"{counted(len(self.corpus), 'sentence pair')} from {counted(len(self.pairing), 'document pair')}, "
            f"{counted(len(self.leftovers), 'row')} left over, {counted(len(self.lexicon), 'word pair')}. "
            f"See {self.folder / 'report.html'}"
        )


class DocumentFigures(NamedTuple):
    number: int
    names: tuple[str, str]
    beads: slice
    """Where its beads lie in `Run.aligned`."""
    kept_beads: slice
    """Where its pairs lie in `Run.corpus`."""
    sentences: tuple[int, int]
    kept: tuple[int, int]
    """Each side's sentences that are in the corpus."""
    pairs: int
    mean_score: float
    pairing_score: float
    """1 if names or the user paired the two; lower if their text did."""

    @property
    def guessed(self) -> bool:
        return self.pairing_score < 1

    @property
    def kept_share(self) -> float:
        return sum(self.kept) / max(sum(self.sentences), 1)


def sentence_count(document: Document) -> int:
    return sum(1 for sentence in document.sentences if sentence.strip())


def _document_slices(bitext: Bitext, documents: int) -> list[slice]:
    bounds = documents_of(bitext.places).searchsorted(np.arange(documents + 1)).tolist()
    return list(map(slice, bounds, bounds[1:]))


def document_figures(run: Run) -> list[DocumentFigures]:
    aligned_slices = _document_slices(run.aligned, len(run.pairing))
    corpus_slices = _document_slices(run.corpus, len(run.pairing))
    figures = []
    for number, (source, target) in enumerate(run.pairing):
        places = run.corpus.places[corpus_slices[number]]
        scores = run.corpus.scores[corpus_slices[number]]
        sentences = sentence_count(source), sentence_count(target)
        # A bead may span blank lines, which are not counted as sentences.
        kept_source, kept_target = (min(int(sizes_of(places, side).sum()), sentences[side]) for side in (0, 1))
        figures.append(
            DocumentFigures(
                number=number,
                names=(source.name, target.name),
                beads=aligned_slices[number],
                kept_beads=corpus_slices[number],
                sentences=sentences,
                kept=(kept_source, kept_target),
                pairs=len(scores),
                mean_score=float(scores.sum() / max(len(scores), 1)),
                pairing_score=run.pairing.scores[number] if len(run.pairing.scores) else 1.0,
            )
        )
    return figures
