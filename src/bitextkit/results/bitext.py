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
    for page in in_pages(places):
        for own in np.split(page, np.flatnonzero(np.diff(page[:, 0])) + 1):
            starts, stops = own[:, 1 + 2 * side : 3 + 2 * side].T
            sentences = take(pairs[own[0, 0]][side].sentences, ranges(starts, stops - starts))
            yield from (sentences[a:b] for a, b in pairwise(offsets_of(stops - starts).tolist()))


@dataclass(frozen=True, repr=False, eq=False)
class Bitext(Result[Bead]):
    """A sequence of beads, stored by column."""

    sources: Sequence[str]
    targets: Sequence[str]
    scores: Floats
    places: Ints
    """A row for each bead: document, source start, source stop, target start, target stop."""
    documents: Sequence[DocumentPair] = ()
    source_language: str | None = None
    target_language: str | None = None
    tokenized: bool = False
    """Whether the text is already cut into tokens, by ASCII blanks and tabs."""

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
        places = np.outer(np.arange(len(sources), dtype=np.int32), np.array([0, 1, 1, 1, 1], np.int32))
        places[:, 2::2] += 1
        sources, targets = (side if isinstance(side, Paged) else tuple(side) for side in (sources, targets))
        return cls(sources, targets, mapped(np.ones(len(sources))), mapped(places), tokenized=tokenized)

    @classmethod
    def from_parts(cls, parts: Iterable[Bitext]) -> Bitext:
        """Join runs of lines, holding one at a time."""
        sources, targets, scores = Pager[str](), Pager[str](), [np.empty(0)]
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
        document, *bounds = self.places[index].tolist()
        score = float(self.scores[index])
        return Bead(self.sources[index], self.targets[index], score, range(*bounds[:2]), range(*bounds[2:]), document)

    def __iter__(self) -> Iterator[Bead]:
        columns = zip(self.sources, self.targets, rows_of(self.scores), rows_of(self.places), strict=True)
        return (Bead(x, y, score, range(a, b), range(c, d), number) for x, y, score, (number, a, b, c, d) in columns)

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
        )

    def beads(self) -> Beads:
        """Return the beads as sentence numbers alone."""
        if self.places[:, 0].any():
            raise BitextkitError("Sentence numbers describe one document pair. Use by_document, or write to a folder.")
        rows = zip(self.places.tolist(), self.scores.tolist(), strict=True)
        return Beads([NumberedBead(tuple(range(a, b)), tuple(range(c, d)), score) for (_, a, b, c, d), score in rows])

    def by_document(self) -> list[Bitext]:
        """Return one bitext for each document pair."""
        bounds = np.searchsorted(self.places[:, 0], np.arange(len(self.documents) + 1))
        return [
            replace(
                self,
                sources=section(self.sources, start, stop),
                targets=section(self.targets, start, stop),
                scores=self.scores[start:stop],
                places=self.places[start:stop] * [0, 1, 1, 1, 1],
                documents=[pair],
            )
            for pair, start, stop in zip(self.documents, bounds, bounds[1:], strict=False)
        ]


BitextLike = Bitext | Iterable[tuple[str, str]]


def as_bitext(pairs: BitextLike) -> Bitext:
    if isinstance(pairs, Bitext):
        return pairs
    rows = list(pairs)
    for number, row in enumerate(rows):
        if isinstance(row, str) or len(row) != 2 or not all(isinstance(side, str) for side in row):
            raise BitextkitError(
                f"Item {number} is not a (source, target) pair of strings. "
                "For two lists use Bitext.from_lines; for files use read_bitext."
            )
    return Bitext.from_lines([row[0] for row in rows], [row[1] for row in rows])
