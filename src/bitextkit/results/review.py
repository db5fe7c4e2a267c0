"""An alignment as a person is correcting it.

What the machine guessed is a row's `score`, and its `links` until they are checked. What the person decided is apart
from that: `state`, `mended`, `links_checked`, `recheck`, and each sentence's `original`.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from bitextkit.core.errors import BitextkitError
from bitextkit.results.annotations.details import NO_DETAILS, Details, combined, typed_properties
from bitextkit.results.annotations.inline_codes import Formatted
from bitextkit.results.base import Result
from bitextkit.results.beads import Beads, NumberedBead, with_whole_sentences
from bitextkit.results.bitext import Bead, Bitext

CONFIRMED = "confirmed"
DELETED = "deleted"
GOOD_SCORE = 0.5
"""The least score of a pair that is exported by default, and that of a mended pair until it is confirmed."""
_HIGHEST_GUESS = 0.9999
_LONGEST_NAME = 30


def is_untranslated(source: str, target: str) -> bool:
    """Whether both sides have the same text, and it is too long for a name."""
    return source == target and sum(map(str.isalpha, source)) > _LONGEST_NAME


class Sentence(NamedTuple):
    number: int | None
    """Its place in its document. The pieces of a cut sentence share one, and a typed sentence has none."""
    text: str
    tokens: Sequence[str] | None = None
    original: str | None = None
    """The document's text, if that was edited or cut. The first piece has all of it."""
    opens_paragraph: bool = False
    time: tuple[float, float] | None = None
    label: str = ""
    translation: str = ""
    traces: Mapping[str, Any] | None = None
    """The page's own notes, by which it puts parted rows and links together again."""
    formatting: Formatted | None = None
    """Its inline codes, with the text that they were set in."""
    unit: Details = NO_DETAILS
    """The details of the unit that it came from."""
    variant: Details = NO_DETAILS
    """Those of that unit's text in this language."""

    @property
    def formatted(self) -> Formatted:
        return self.formatting.fitted_to(self.text) if self.formatting else Formatted(self.text)

    @property
    def in_document(self) -> str:
        return self.text if self.original is None else self.original

    def with_tokens(self, tokens: Sequence[str]) -> Sentence:
        """Quicker than `_replace`, and a page needs it for every sentence."""
        number, text, _, *other_fields = self
        return Sentence._make([number, text, tokens, *other_fields])


class Row(NamedTuple):
    source: Sequence[Sentence]
    target: Sequence[Sentence]
    score: float | None
    """The aligner's; None if it did not put these sentences together."""
    document: int = 0
    state: str = ""
    """Empty, "confirmed" or "deleted"."""
    links: Sequence[tuple[int, int, bool]] = ()
    """Source position, target position and whether the link is sure. Positions count through a side's sentences."""
    links_checked: bool = False
    mended: bool = False
    """A person put these sentences together. A row with neither this nor a score was merely moved, by a gap."""
    recheck: bool = False
    """It holds links that a person checked, but has changed so that it is not checked as a whole."""
    traces: Mapping[str, Any] | None = None
    """The page's own notes, by which it closes a gap or restores a deleted row."""

    @property
    def sides(self) -> tuple[Sequence[Sentence], Sequence[Sentence]]:
        return self.source, self.target

    @property
    def paired(self) -> bool:
        return all(any(sentence.text.strip() for sentence in side) for side in self.sides)

    @property
    def probability(self) -> float:
        """Only a pair that a person confirmed has 1."""
        if self.state == CONFIRMED:
            return float(self.paired)
        if self.score is None:
            return GOOD_SCORE if self.mended and self.paired else 0.0
        return _HIGHEST_GUESS if _HIGHEST_GUESS < self.score <= 1 else self.score

    def has_score(self, aligned: bool) -> bool:
        """Whether an aligner, a person or a file has judged it. `aligned` is its review's."""
        stands_for_none = self.score == 1 or (not self.score and not self.paired)
        return aligned or self.state == CONFIRMED or not stands_for_none

    @property
    def chosen(self) -> bool:
        """Whether a person said that these sentences belong together."""
        return self.state == CONFIRMED or self.mended

    @property
    def good(self) -> bool:
        """Whether it is a pair that a person chose, or a translation that is probably right."""
        source, target = (" ".join(sentence.text for sentence in side) for side in self.sides)
        probable = self.probability >= GOOD_SCORE and not is_untranslated(source, target)
        return self.kept and self.paired and (self.chosen or probable)

    @property
    def edited(self) -> bool:
        return any(sentence.original is not None for side in self.sides for sentence in side)

    @property
    def has_checked_links(self) -> bool:
        """Whether any of its links are a person's, which no model may replace."""
        return self.links_checked or self.recheck

    @property
    def decided(self) -> bool:
        """Whether it holds any work of a person's. Aligning again leaves such a row as it is."""
        return bool(self.state) or self.mended or self.has_checked_links or self.edited

    @property
    def moved(self) -> bool:
        return self.score is None and not self.decided

    @property
    def kept(self) -> bool:
        """Whether it is neither deleted nor a gap with nothing beside it."""
        return self.state != DELETED and bool(self.source or self.target or self.score is not None)

    def numbers(self, side: int) -> tuple[int, ...]:
        numbers = (sentence.number for sentence in self.sides[side])
        return tuple(dict.fromkeys(number for number in numbers if number is not None))

    def words(self, side: int) -> list[str]:
        return [token for sentence in self.sides[side] for token in sentence.tokens or ()]

    def details(self, side: int | None = None) -> Details:
        """Return the unit's details, or those of one side."""
        if side is None:
            return combined(sentence.unit for sentence in (*self.source, *self.target))
        return combined(sentence.variant for sentence in self.sides[side])

    def bead(self) -> NumberedBead:
        return NumberedBead(self.numbers(0), self.numbers(1), self.probability)


@dataclass(frozen=True, repr=False)
class Review(Result[Row]):
    """The rows of a review page."""

    rows: Sequence[Row]
    documents: Sequence[tuple[str, str]] = (("", ""),)
    """The names of each document pair."""
    languages: tuple[str | None, str | None] = (None, None)
    tokenized: bool = False
    aligned: bool = False
    """Whether the scores are a sentence aligner's. Those of a bitext that came paired are not."""
    sittings: Sequence[str] = field(default=(), compare=False)
    """A name for each copy of a page that the corrections came from. A review continues those whose names it has."""

    noun = "row"

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def _item(self, index: int) -> Row:
        return self.rows[index]

    def _cells(self, item: Row) -> Sequence[str]:
        return [*(" ".join(sentence.text for sentence in side) for side in item.sides), item.state]

    @property
    def kept(self) -> Review:
        """The rows that were not deleted."""
        return replace(self, rows=[row for row in self.rows if row.kept])

    @property
    def good(self) -> Review:
        """The pairs that are confirmed, mended or probably right: what the page exports by default."""
        return replace(self, rows=[row for row in self.rows if row.good])

    @property
    def checked(self) -> Review:
        """The rows whose word links a person has checked. No others are gold."""
        return replace(self, rows=[row for row in self.kept if row.links_checked])

    def with_properties(self, properties: Mapping[str, str]) -> Review:
        """Return it with properties such as {"client": "Acme"} on every row, for TMX and XLIFF."""
        typed = typed_properties(properties)

        def marked(sentences: Sequence[Sentence]) -> list[Sentence]:
            return [sentence._replace(unit=sentence.unit.with_properties(typed)) for sentence in sentences]

        return replace(self, rows=[row._replace(source=marked(row.source), target=marked(row.target)) for row in self])

    def beads(self) -> Beads:
        """Return the sentence numbers of the rows that were not deleted."""
        rows = self.kept.rows
        if len({row.document for row in rows}) > 1:
            raise BitextkitError(
                "Sentence numbers describe one document pair, and this review has several. Export each one's beads "
                "from the page."
            )
        return with_whole_sentences([row.bead() for row in rows])


@dataclass(frozen=True, repr=False, eq=False)
class CorrectedBitext(Bitext):
    """An alignment that keeps a person's rows, and still knows what was decided in them."""

    corrections: Mapping[Hashable, Row] = field(default_factory=dict)
    """By `key_of`, which holds through any selection of the beads. A deleted row has a bead for each side."""
    sittings: Sequence[str] = ()

    def key_of(self, bead: Bead) -> Hashable:
        name = self.documents[bead.document].source.name
        return name, bead.source_indices, bead.target_indices, bead.source, bead.target

    def _formatted_sentences(self, side: int) -> Iterator[Sequence[Formatted]]:
        for bead, sentences in zip(self, super()._formatted_sentences(side), strict=True):
            row = correction_of(self, bead)
            yield [sentence.formatted for sentence in row.sides[side]] if row else sentences

    def _has_formatted_sentences(self) -> bool:
        sentences = (sentence for row in self.corrections.values() for side in row.sides for sentence in side)
        corrected = bool(self.documents) and any(sentence.formatting for sentence in sentences)
        return corrected or super()._has_formatted_sentences()

    def _numbered_beads(self) -> list[NumberedBead]:
        beads = super()._numbered_beads()
        for position, bead in enumerate(self):
            row = correction_of(self, bead)
            if row and row.kept:
                beads[position] = row.bead()
        return list(with_whole_sentences(beads))


def correction_of(bitext: Bitext, bead: Bead) -> Row | None:
    """Return the person's row that a bead came from, if it did."""
    return bitext.corrections.get(bitext.key_of(bead)) if isinstance(bitext, CorrectedBitext) else None
