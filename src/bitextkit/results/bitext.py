"""Aligned sentences."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints, offsets_of, ranges
from bitextkit.core.errors import BitextkitError
from bitextkit.results.base import Result
from bitextkit.results.beads import Beads, NumberedBead
from bitextkit.results.document import DocumentPair
from bitextkit.results.places import documents_of, new_places, sizes_of, starts_of
from bitextkit.sharding.paged import Paged, Pager, in_pages, items_at, mapped, paged, rows_of, section, take


class Bead(NamedTuple):
    """Some source sentences and the target sentences that translate them. One side may be empty."""

    source: str
    target: str
    score: float
    """The probability that the bead is right; 0 where a side is empty."""
    source_indices: range
    target_indices: range
    document: int
    """The position of its document pair in `Bitext.documents`."""


def runs_of_sentences(pairs: Sequence[DocumentPair], places: Ints, side: int) -> Iterator[Sequence[str]]:
    """Yield each bead's sentences on one side."""
    for page in in_pages(places):
        for beads in np.split(page, np.flatnonzero(np.diff(documents_of(page))) + 1):
            document = pairs[documents_of(beads)[0]][side]
            sizes = sizes_of(beads, side)
            sentences = take(document.sentences, ranges(starts_of(beads, side), sizes))
            yield from (sentences[start:stop] for start, stop in pairwise(offsets_of(sizes).tolist()))


def _bead(source: str, target: str, score: float, place: Sequence[int]) -> Bead:
    document, source_start, source_stop, target_start, target_stop = place
    return Bead(source, target, score, range(source_start, source_stop), range(target_start, target_stop), document)


@dataclass(frozen=True, repr=False, eq=False)
class Bitext(Result[Bead]):
    """A sequence of beads, stored by column."""

    sources: Sequence[str]
    targets: Sequence[str]
    scores: Floats
    places: Ints
    """A row for each bead, which the functions of `results.places` read."""
    documents: Sequence[DocumentPair] = ()
    source_language: str | None = None
    target_language: str | None = None
    tokenized: bool = False
    """Whether the text is already cut into tokens, by ASCII blanks and tabs."""
    first_line: int = 1
    """The line of its file that holds the first pair; later than 1 under a header."""

    noun = "bead"

    @classmethod
    def from_lines(cls, sources: Sequence[str], targets: Sequence[str], *, tokenized: bool = False) -> Bitext:
        """Pair line N of `sources` with line N of `targets`."""
        if isinstance(sources, str) or isinstance(targets, str):
            raise BitextkitError("Each side of a bitext is a list of strings, not one string.")
        if len(sources) != len(targets):
            raise BitextkitError(
                f"The source has {len(sources):,} lines but the target has {len(targets):,}. "
                "A bitext needs one pair per line; use align_sentences first."
            )
        lines = np.arange(len(sources), dtype=np.int32)
        spans = np.column_stack([lines, lines + 1])
        places = new_places(np.zeros_like(lines), spans, spans)
        sources, targets = (side if isinstance(side, Paged) else tuple(side) for side in (sources, targets))
        return cls(sources, targets, mapped(np.ones(len(sources))), mapped(places), tokenized=tokenized)

    @classmethod
    def from_parts(cls, parts: Iterable[Bitext]) -> Bitext:
        """Join runs of lines, holding one at a time."""
        sources, targets = Pager[str](), Pager[str]()
        scores = [np.empty(0)]
        for part in parts:
            sources.extend(part.sources)
            targets.extend(part.targets)
            scores.append(part.scores)
        return replace(cls.from_lines(sources.finish(), targets.finish()), scores=mapped(np.concatenate(scores)))

    @classmethod
    def of_documents(
        cls, pairs: Sequence[DocumentPair], places: Ints, scores: Floats, join: Callable[[Sequence[str]], str]
    ) -> Bitext:
        """Return the beads at `places`, whose sentences `join` makes one text of."""
        sources, targets = (paged(map(join, runs_of_sentences(pairs, places, side))) for side in (0, 1))
        languages = (pairs[0].source.language, pairs[0].target.language) if pairs else (None, None)
        return cls(sources, targets, scores, places, pairs, *languages)

    def __len__(self) -> int:
        return len(self.sources)

    def _item(self, index: int) -> Bead:
        return _bead(self.sources[index], self.targets[index], float(self.scores[index]), self.places[index].tolist())

    def __iter__(self) -> Iterator[Bead]:
        return map(_bead, self.sources, self.targets, rows_of(self.scores), rows_of(self.places))

    def scored_texts(self) -> Iterator[tuple[str, str, float]]:
        """Yield each pair's source, target and score, which is quicker than making beads."""
        return zip(self.sources, self.targets, rows_of(self.scores), strict=True)

    def _cells(self, item: Bead) -> Sequence[str]:
        return [item.source, item.target, f"{item.score:.2f}"]

    @property
    def two_sided(self) -> Bools:
        """Which beads have text on both sides."""
        sides = zip(self.sources, self.targets, strict=True)
        return np.fromiter((bool(source.strip() and target.strip()) for source, target in sides), bool, len(self))

    def above(self, score: float) -> Bitext:
        """Return the two-sided beads that score at least `score`."""
        return self.select(self.two_sided & (self.scores >= score))

    def select(self, chosen: Bools | Ints | list[int]) -> Bitext:
        """Return the beads that a mask or a list of positions chooses."""
        rows = np.arange(len(self))[chosen]
        return replace(
            self,
            sources=items_at(self.sources, rows),
            targets=items_at(self.targets, rows),
            scores=self.scores[chosen],
            places=self.places[chosen],
            first_line=1,
        )

    def beads(self) -> Beads:
        """Return the beads as sentence numbers alone."""
        if documents_of(self.places).any():
            raise BitextkitError("Sentence numbers describe one document pair. Use by_document, or write to a folder.")
        blank = [""] * len(self)
        beads = map(_bead, blank, blank, self.scores.tolist(), self.places.tolist())
        return Beads(
            [NumberedBead(tuple(bead.source_indices), tuple(bead.target_indices), bead.score) for bead in beads]
        )

    def by_document(self) -> list[Bitext]:
        """Return one bitext for each document pair, with its beads in the order that they have here."""
        documents = documents_of(self.places)
        if (np.diff(documents) < 0).any():
            return self.select(np.argsort(documents, kind="stable")).by_document()
        bounds = documents.searchsorted(np.arange(len(self.documents) + 1))
        places = self.places.astype(np.int64)
        documents_of(places)[:] = 0
        return [
            replace(
                self,
                sources=section(self.sources, start, stop),
                targets=section(self.targets, start, stop),
                scores=self.scores[start:stop],
                places=places[start:stop],
                documents=[pair],
            )
            for pair, (start, stop) in zip(self.documents, pairwise(bounds), strict=True)
        ]


BitextLike = Bitext | Iterable[tuple[str, str]]


def _texts_of(pair: object, number: int) -> tuple[str, str]:
    match pair:
        case Bead(source=source, target=target) | {"source": str(source), "target": str(target)}:
            return source, target
        case [str(source), str(target)]:
            return source, target
        case np.ndarray():
            return _texts_of(pair.tolist(), number)
    raise BitextkitError(
        f"Item {number} is not a (source, target) pair of strings. "
        "For two lists use Bitext.from_lines; for files use read_bitext."
    )


def as_bitext(pairs: BitextLike) -> Bitext:
    """Take a bitext, some of its beads, pairs of strings, or rows with the keys "source" and "target"."""
    if isinstance(pairs, Bitext):
        return pairs
    rows = pairs if isinstance(pairs, Iterable) else [pairs]
    texts = [_texts_of(pair, number) for number, pair in enumerate(rows)]
    return Bitext.from_lines([source for source, _ in texts], [target for _, target in texts])
