"""How likely each pair of a bitext is a translation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from bitextkit.core.arrays import Floats, Ints
from bitextkit.results.base import Selectable
from bitextkit.results.bitext import Bitext
from bitextkit.sharding.paged import rows_of

# Why a pair is left out. Only a run gives the last three.
REASONS = (
    "",
    "empty side",
    "too long",
    "no words",
    "code or contents",
    "untranslated",
    "wrong language",
    "numbers differ",
    "partly translated",
    "not a translation",
    "repeated",
    "low score",
    "documents do not match",
    "deleted in review",
)
(
    KEPT,
    EMPTY_SIDE,
    TOO_LONG,
    NO_WORDS,
    CODE_OR_CONTENTS,
    UNTRANSLATED,
    WRONG_LANGUAGE,
    NUMBERS_DIFFER,
    PARTLY_TRANSLATED,
    NOT_A_TRANSLATION,
    REPEATED,
    LOW_SCORE,
    DOCUMENTS_DIFFER,
    DELETED_IN_REVIEW,
) = range(len(REASONS))


class Verdict(NamedTuple):
    """One pair, with the probability that it is a translation."""

    source: str
    target: str
    score: float
    reason: str
    """Why it is rejected, or nothing."""
    line: int
    """Its place in the bitext, from 1."""


@dataclass(frozen=True, repr=False, eq=False)
class Verdicts(Selectable[Verdict]):
    """A score for each pair of a bitext, and a reason for each that is rejected."""

    bitext: Bitext
    """With the new scores."""
    reasons: Ints
    """Positions in `REASONS`."""
    lines: Ints

    noun = "scored pair"

    def __len__(self) -> int:
        return len(self.bitext)

    def _item(self, index: int) -> Verdict:
        texts = self.bitext.sources[index], self.bitext.targets[index]
        return Verdict(*texts, float(self.scores[index]), REASONS[self.reasons[index]], int(self.lines[index]))

    def _take(self, rows: Ints) -> Self:
        return replace(self, bitext=self.bitext.select(rows), reasons=self.reasons[rows], lines=self.lines[rows])

    def __iter__(self) -> Iterator[Verdict]:
        bitext = self.bitext
        reasons = map(REASONS.__getitem__, rows_of(self.reasons))
        return map(Verdict, bitext.sources, bitext.targets, rows_of(self.scores), reasons, rows_of(self.lines))

    def _cells(self, item: Verdict) -> Sequence[str]:
        return [item.source, item.target, f"{item.score:.2f}", item.reason]

    @property
    def scores(self) -> Floats:
        return self.bitext.scores

    @property
    def kept(self) -> Bitext:
        """The pairs that reach the threshold, each once."""
        return self.bitext.select(self.reasons == KEPT)

    @property
    def rejected(self) -> Verdicts:
        """The others, with their reasons and lines."""
        return self.select(self.reasons != KEPT)
