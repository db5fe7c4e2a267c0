"""An alignment as a person is correcting it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from bitextkit.core.errors import BitextkitError
from bitextkit.results.base import Result
from bitextkit.results.beads import Beads, NumberedBead

CONFIRMED, DELETED = "confirmed", "deleted"


class Sentence(NamedTuple):
    number: int | None
    """Its place in its document. The halves of a cut sentence share one, and a typed sentence has none."""
    text: str
    tokens: Sequence[str] | None = None
    original: str | None = None
    """The document's text, if that has been edited."""


class Row(NamedTuple):
    source: Sequence[Sentence]
    target: Sequence[Sentence]
    score: float | None
    """The aligner's; None once the row has been changed."""
    document: int = 0
    state: str = ""
    """Empty, "confirmed" or "deleted"."""
    links: Sequence[tuple[int, int, bool]] = ()
    """Source position, target position and whether the link is sure. Positions count through a side's sentences."""
    links_checked: bool = False

    @property
    def sides(self) -> tuple[Sequence[Sentence], Sequence[Sentence]]:
        return self.source, self.target

    @property
    def probability(self) -> float:
        """What a person has confirmed or put together counts as right."""
        if self.score is not None and self.state != CONFIRMED:
            return self.score
        return float(all(any(sentence.text.strip() for sentence in side) for side in self.sides))

    def numbers(self, side: int) -> tuple[int, ...]:
        return tuple(dict.fromkeys(own.number for own in self.sides[side] if own.number is not None))


@dataclass(frozen=True, repr=False)
class Review(Result[Row]):
    """The rows of a review page."""

    rows: Sequence[Row]
    documents: Sequence[tuple[str, str]] = (("", ""),)
    """The names of each document pair."""
    languages: tuple[str | None, str | None] = (None, None)
    tokenized: bool = False

    noun = "row"

    def __len__(self) -> int:
        return len(self.rows)

    def _item(self, index: int) -> Row:
        return self.rows[index]

    def _cells(self, item: Row) -> Sequence[str]:
        return [*(" ".join(sentence.text for sentence in side) for side in item.sides), item.state]

    @property
    def kept(self) -> Review:
        """The rows that were not deleted."""
        return replace(self, rows=[row for row in self.rows if row.state != DELETED])

    def whole_sentences(self) -> list[Row]:
        """Return the rows, with neighbours joined where they hold parts of one sentence."""
        rows: list[Row] = []
        for row in self.rows:
            last = rows[-1] if rows and rows[-1].document == row.document else None
            if last and any(set(last.numbers(side)) & set(row.numbers(side)) for side in (0, 1)):
                state = row.state if row.state == last.state else ""
                rows[-1] = Row([*last.source, *row.source], [*last.target, *row.target], None, row.document, state)
            else:
                rows.append(row)
        return rows

    def beads(self) -> Beads:
        """Return the sentence numbers of the rows that were not deleted."""
        rows = self.kept.whole_sentences()
        if len({row.document for row in rows}) > 1:
            raise BitextkitError(
                "Sentence numbers describe one document pair, and this review has several. Export each one's beads "
                "from the page."
            )
        beads = (NumberedBead(row.numbers(0), row.numbers(1), row.probability) for row in rows)
        return Beads([bead for bead in beads if bead.source or bead.target])
