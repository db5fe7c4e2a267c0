"""A sentence alignment without its text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bitextkit.core.result import Result


class NumberedBead(NamedTuple):
    source: tuple[int, ...]
    target: tuple[int, ...]
    score: float | None = None


@dataclass(frozen=True, repr=False)
class Beads(Result[NumberedBead]):
    """The beads of one document pair. In gold data they may cross or skip sentences."""

    beads: Sequence[NumberedBead]

    noun = "bead"

    def __len__(self) -> int:
        return len(self.beads)

    def _item(self, index: int) -> NumberedBead:
        return self.beads[index]

    def _cells(self, item: NumberedBead) -> Sequence[str]:
        return [str(list(item.source)), str(list(item.target))]
