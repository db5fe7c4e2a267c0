"""Sentences as the units that a lexicon is made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged
from bitextkit.core.kernel import kernel


@kernel
def _find(offsets: Ints, bags: Ints, sentences: Ints, units: Ints, places: Ints) -> None:
    for n in range(len(places)):
        places[n] = offsets[sentences[n]]
        size = offsets[sentences[n] + 1] - places[n]
        while size > 1:
            half = size >> 1
            places[n] += half * (bags[places[n] + half] <= units[n])
            size -= half


@dataclass(frozen=True)
class TermBags:
    words: Sequence[str]
    units: Sequence[str]
    units_of_word: Ragged
    text: Ragged
    """Each sentence's units."""

    def __len__(self) -> int:
        return len(self.text)

    @cached_property
    def bags(self) -> Ragged:
        """Each sentence's distinct units, sorted."""
        text = self.text.sorted()
        bags = text.where((np.diff(text.values, prepend=-1) != 0) | (np.diff(text.rows, prepend=-1) != 0))
        return Ragged(bags.values.view(np.uint32), bags.offsets)

    def items_of(self, sentences: Ints, units: Ints) -> Ints:
        """Return the places in `bags` of some sentences' units."""
        places = np.empty(len(units), np.int64)
        _find(
            self.bags.offsets,
            self.bags.values,
            sentences.astype(np.int32, copy=False),
            units.astype(np.int32, copy=False),
            places,
        )
        return places

    @cached_property
    def frequencies(self) -> Floats:
        """In how many sentences each unit occurs, and next to none for a unit that does not."""
        return np.maximum(np.bincount(self.bags.values, minlength=len(self.units)), 1e-3)


BothBags = tuple[TermBags, TermBags]
