"""A sentence alignment without its text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bitextkit.core.arrays import Ints
from bitextkit.core.errors import BitextkitError
from bitextkit.results.base import Selectable
from bitextkit.results.document import DocumentPair
from bitextkit.sharding.paged import take


class NumberedBead(NamedTuple):
    """A bead as the numbers of its sentences, from 0."""

    source: tuple[int, ...]
    target: tuple[int, ...]
    score: float | None = None

    def numbers(self, side: int) -> tuple[int, ...]:
        return self.target if side else self.source


@dataclass(frozen=True, repr=False)
class Beads(Selectable[NumberedBead]):
    """The beads of one document pair. In gold data they may cross or skip sentences."""

    beads: Sequence[NumberedBead]

    noun = "bead"

    def __len__(self) -> int:
        return len(self.beads)

    def _item(self, index: int) -> NumberedBead:
        return self.beads[index]

    def _take(self, rows: Ints) -> "Beads":
        return Beads(take(self.beads, rows))

    def _cells(self, item: NumberedBead) -> Sequence[str]:
        return [str(list(item.source)), str(list(item.target))]


def check_numbers(beads: Beads, pair: DocumentPair) -> None:
    for side, document in enumerate(pair):
        highest = max((number for bead in beads for number in bead.numbers(side)), default=-1)
        if highest >= len(document):
            raise BitextkitError(
                f"The beads name sentence {highest:,}, but {document.path or 'the document'} has only "
                f"{len(document):,}, counted from 0. Check the files and their order."
            )
