"""What a run produced, and the figures that describe each of its document pairs."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bitextkit.core.errors import counted, listed
from bitextkit.results.bitext import Bitext
from bitextkit.results.document import Document, Pairing
from bitextkit.results.lexicon import Glossary, Lexicon
from bitextkit.results.places import documents_of, sizes_of
from bitextkit.results.scored_pairs import REASONS, REPEATED, UNTRANSLATED, WRONG_LANGUAGE

_LARGELY_UNTRANSLATED = 0.5

Names = tuple[str, str]
"""A source document's and a target document's. One is empty if the other has no partner."""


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
    glossary: Glossary = field(default_factory=Glossary)

    @cached_property
    def reasons(self) -> dict[Names, Counter[str]]:
        """How many rows each document pair left over, by reason."""
        reasons = defaultdict[Names, Counter[str]](Counter)
        for leftover in self.leftovers:
            reasons[leftover.source_document, leftover.target_document][leftover.reason] += 1
        return dict(reasons)

    @property
    def left_out(self) -> dict[str, int]:
        """How many rows were left over for each reason, the commonest first."""
        totals = Counter[str]()
        for reasons in self.reasons.values():
            totals.update(reasons)
        return dict(totals.most_common())

    @cached_property
    def untranslated(self) -> dict[Names, float]:
        """The document pairs that are largely untranslated, the worst first, each with that share of its pairs."""
        kept_counts = np.bincount(documents_of(self.corpus.places), minlength=len(self.pairing)).tolist()
        shares = {}
        for (source, target), kept in zip(self.pairing, kept_counts, strict=True):
            if not (reasons := self.reasons.get((source.name, target.name))):
                continue
            untranslated = reasons[REASONS[UNTRANSLATED]] + reasons[REASONS[WRONG_LANGUAGE]]
            share = untranslated / max(untranslated + kept + reasons[REASONS[REPEATED]], 1)
            if share >= _LARGELY_UNTRANSLATED:
                shares[source.name, target.name] = share
        return dict(sorted(shares.items(), key=itemgetter(1), reverse=True))

    def __repr__(self) -> str:
        lines = [
            f"{counted(len(self.corpus), 'sentence pair')} from {counted(len(self.pairing), 'document pair')}, "
            f"{counted(len(self.leftovers), 'row')} left over, {counted(len(self.lexicon), 'word pair')}. "
            f"See {self.folder / 'report.html'}"
        ]
        if reasons := [f"{reason}: {count:,}" for reason, count in self.left_out.items()]:
            lines.append(f"Left over: {'; '.join(reasons)}.")
        if documents := [f"{target} ({share:.0%})" for (_, target), share in self.untranslated.items()]:
            lines.append(f"Largely untranslated: {listed(documents)}.")
        return "\n".join(lines)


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
    return sum(map(bool, map(str.strip, document.sentences)))


def _document_slices(bitext: Bitext, documents: int) -> list[slice]:
    bounds = documents_of(bitext.places).searchsorted(np.arange(documents + 1)).tolist()
    return list(map(slice, bounds, bounds[1:]))


def document_figures(run: Run) -> list[DocumentFigures]:
    aligned_slices = _document_slices(run.aligned, len(run.pairing))
    corpus_slices = _document_slices(run.corpus, len(run.pairing))
    documents = documents_of(run.corpus.places)
    source_sizes, target_sizes, score_sums = (
        np.bincount(documents, values, len(run.pairing)).tolist()
        for values in (sizes_of(run.corpus.places, 0), sizes_of(run.corpus.places, 1), run.corpus.scores)
    )
    figures = []
    for number, (source, target) in enumerate(run.pairing):
        pairs = corpus_slices[number].stop - corpus_slices[number].start
        sentences = sentence_count(source), sentence_count(target)
        # A bead may span blank lines, which are not counted as sentences.
        kept = min(int(source_sizes[number]), sentences[0]), min(int(target_sizes[number]), sentences[1])
        figures.append(
            DocumentFigures(
                number=number,
                names=(source.name, target.name),
                beads=aligned_slices[number],
                kept_beads=corpus_slices[number],
                sentences=sentences,
                kept=kept,
                pairs=pairs,
                mean_score=score_sums[number] / max(pairs, 1),
                pairing_score=run.pairing.scores[number] if len(run.pairing.scores) else 1.0,
            )
        )
    return figures
