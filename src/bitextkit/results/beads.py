"""A sentence alignment without its text."""

from collections.abc import Hashable, Iterable, Sequence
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


def groups_that_share(keys_of_items: Iterable[Iterable[Hashable]]) -> list[list[int]]:
    """Return the items' positions, in groups that are joined by shared keys. Groups and positions are in order."""
    leaders: list[int] = []
    first_holders: dict[Hashable, int] = {}

    def leader_of(item: int) -> int:
        while leaders[item] != item:
            leaders[item] = leaders[leaders[item]]
            item = leaders[item]
        return item

    for item, keys in enumerate(keys_of_items):
        leaders.append(item)
        for key in keys:
            leaders[leader_of(item)] = leader_of(first_holders.setdefault(key, item))
    groups: dict[int, list[int]] = {}
    for item in range(len(leaders)):
        groups.setdefault(leader_of(item), []).append(item)
    return list(groups.values())


def with_whole_sentences(beads: Sequence[NumberedBead]) -> Beads:
    """Join the beads that hold pieces of one sentence. They score as the least sure pair among them."""
    keys = ([(side, number) for side in (0, 1) for number in bead.numbers(side)] for bead in beads)
    joined = []
    for group in groups_that_share(keys):
        parts = [beads[position] for position in group]
        source, target = (tuple(sorted({n for part in parts for n in part.numbers(side)})) for side in (0, 1))
        pairs = [part for part in parts if part.source and part.target]
        if source or target:
            joined.append(NumberedBead(source, target, min(part.score or 0.0 for part in pairs or parts)))
    return Beads(joined)


def as_first_split(beads: Sequence[NumberedBead], pair: DocumentPair) -> Beads:
    """Number the sentences as they were before an aligner split them anew, which is as "bitextkit split" does."""
    if not pair.source.origins and not pair.target.origins:
        return Beads(beads)
    origins = [list(document.origins) for document in pair]

    def numbers(bead: NumberedBead, side: int) -> tuple[int, ...]:
        if not origins[side]:
            return bead.numbers(side)
        return tuple(sorted({origin for number in bead.numbers(side) for origin in range(*origins[side][number])}))

    return with_whole_sentences([NumberedBead(numbers(bead, 0), numbers(bead, 1), bead.score) for bead in beads])


def check_numbers(beads: Beads, pair: DocumentPair) -> None:
    for side, document in enumerate(pair):
        highest = max((number for bead in beads for number in bead.numbers(side)), default=-1)
        if highest >= len(document):
            raise BitextkitError(
                f"The beads name sentence {highest:,}, but {document.path or 'the document'} has only "
                f"{len(document):,}, counted from 0. Check the files and their order."
            )
