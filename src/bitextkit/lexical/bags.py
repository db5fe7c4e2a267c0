"""Sentences as bags of terms, in which a term counts once however often it occurs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged
from bitextkit.core.kernel import kernel

_ABSENT_FREQUENCY = 1e-3


@kernel
def _binary_search(offsets: Ints, bags: Ints, sentences: Ints, terms: Ints, items: Ints) -> None:
    for n in range(len(items)):
        items[n] = offsets[sentences[n]]
        size = offsets[sentences[n] + 1] - items[n]
        while size > 1:
            half = size >> 1
            items[n] += half * (bags[items[n] + half] <= terms[n])
            size -= half


@dataclass(frozen=True)
class TermBags:
    words: Sequence[str]
    terms: Sequence[str]
    """The terms, by number."""
    terms_of_word: Ragged
    text: Ragged
    """Each sentence's terms, in order."""

    def __len__(self) -> int:
        return len(self.text)

    @cached_property
    def bags(self) -> Ragged:
        """Each sentence's distinct terms, sorted. An item is a position in its `values`."""
        text = self.text.sorted()
        new_term = np.diff(text.values, prepend=-1) != 0
        new_sentence = np.diff(text.rows, prepend=-1) != 0
        bags = text.where(new_term | new_sentence)
        return Ragged(bags.values.view(np.uint32), bags.offsets)

    def items_of(self, sentences: Ints, terms: Ints) -> Ints:
        """Return the item of each term in its sentence's bag, which must hold it."""
        items = np.empty(len(terms), np.int64)
        sentences = sentences.astype(np.int32, copy=False)
        terms = terms.astype(np.int32, copy=False)
        _binary_search(self.bags.offsets, self.bags.values, sentences, terms, items)
        return items

    @cached_property
    def frequencies(self) -> Floats:
        """In how many sentences each term occurs, and next to none for a term that does not."""
        return np.maximum(np.bincount(self.bags.values, minlength=len(self.terms)), _ABSENT_FREQUENCY)


BothBags = tuple[TermBags, TermBags]
