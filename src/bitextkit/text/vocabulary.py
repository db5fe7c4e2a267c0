"""Text as numbers, one for each matching key."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, repeat

import numpy as np

from bitextkit.core.arrays import Ints, Ragged, offsets_of
from bitextkit.results.tokens import TokenizedText
from bitextkit.text.normalize import matching_key


def number(keys: Iterable[str], ids: dict[str, int]) -> Ints:
    """Return each key's number in `ids`, adding those that are new."""
    next_numbers = iter(ids.__len__, -1)  # Asked anew for each key, with no loop in Python.
    return np.fromiter(map(ids.setdefault, keys, next_numbers), np.int32)


def number_rows(rows: Sequence[Sequence[str]]) -> tuple[list[str], Ragged]:
    """Return the distinct strings, and the rows as positions among them."""
    ids: dict[str, int] = {}
    numbers = number(chain.from_iterable(rows), ids)
    return list(ids), Ragged(numbers, offsets_of(list(map(len, rows))))


def positions(keys: Sequence[str]) -> dict[str, int]:
    return dict(zip(keys, range(len(keys)), strict=True))


def look_up(keys: Iterable[str], ids: dict[str, int]) -> Ints:
    """Return each key's number in `ids`, or -1."""
    return np.fromiter(map(ids.get, keys, repeat(-1)), np.int32)


@dataclass(frozen=True)
class EncodedText:
    words: Sequence[str]
    """The distinct matching keys."""
    ids: Ragged
    """A row of positions in `words` for each sentence."""

    @property
    def frequencies(self) -> Ints:
        return np.bincount(self.ids.values, minlength=len(self.words))

    def compacted(self) -> EncodedText:
        """Keep only the words that occur, numbered in the order in which they first do."""
        token_count = len(self.ids.values)
        first_places = np.full(len(self.words), token_count)
        np.minimum.at(first_places, self.ids.values, np.arange(token_count))
        order = self.ids.values[np.sort(first_places[first_places < token_count])]
        new_ids = np.zeros(len(self.words), np.int32)
        new_ids[order] = np.arange(len(order))
        return EncodedText([self.words[word] for word in order.tolist()], self.ids.mapped(new_ids))

    def renumbered(self, ids: dict[str, int]) -> Ragged:
        """Return the text in the numbers of `ids`, adding the words that are new."""
        was_empty = not ids
        numbers = number(self.words, ids)
        return self.ids if was_empty else self.ids.mapped(numbers)


class KeyedForms(list[str]):
    """Forms that remember their matching keys, for text that is encoded more than once."""

    def __init__(self, forms: Sequence[str]) -> None:
        super().__init__(forms)
        ids: dict[str, int] = {}
        word_of_form = number(map(matching_key, forms), ids)
        self.keyed = list(ids), word_of_form


def encode(text: TokenizedText) -> EncodedText:
    words, word_of_form = (text.forms if isinstance(text.forms, KeyedForms) else KeyedForms(text.forms)).keyed
    return EncodedText(words, text.ids.mapped(word_of_form))
