"""Tokens, and many sentences' tokens stored as numbers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Ints, Ragged, code_points, offsets_of
from bitextkit.results.base import Selectable
from bitextkit.sharding.paged import items_at, paged


class Token(NamedTuple):
    """A word or a punctuation mark of a sentence."""

    text: str
    position: int
    """Its place among the tokens of its sentence."""
    span: tuple[int, int]
    """Code-point offsets in the sentence, end exclusive."""


def joined_words(lists: Sequence[Sequence[str]]) -> tuple[list[str], list[Ints]]:
    """Return the distinct words of several lists, and where each list's stand among them."""
    ids: dict[str, int] = {}
    numbers = [np.array([ids.setdefault(word, len(ids)) for word in words], np.int32) for words in lists]
    return list(ids), numbers


def find_spans(text: str, pieces: Iterable[str]) -> list[tuple[int, int]]:
    """Return the offsets of `pieces`, which cover `text` in order but for blanks and invisibles."""
    spans = []
    end = 0
    for piece in pieces:
        start = text.index(piece, end)
        end = start + len(piece)
        spans.append((start, end))
    return spans


@dataclass(frozen=True, repr=False, eq=False)
class TokenizedText(Selectable[list[Token]]):
    """A list of tokens for each sentence."""

    sentences: Sequence[str]
    forms: Sequence[str]
    """Each distinct token, as the user wrote it."""
    ids: Ragged
    """A row of positions in `forms` for each sentence."""

    noun = "sentence"

    @classmethod
    def join(cls, parts: Sequence["TokenizedText"]) -> "TokenizedText":
        if len(parts) == 1:
            return parts[0]
        forms, numbers = joined_words([part.forms for part in parts])
        rows = Ragged.join([part.ids.mapped(new_ids) for part, new_ids in zip(parts, numbers, strict=True)])
        return cls(paged(chain.from_iterable(part.sentences for part in parts)), forms, rows)

    def __len__(self) -> int:
        return len(self.sentences)

    def pieces(self, sentence: int) -> list[str]:
        forms = self.forms
        return [forms[form] for form in self.ids[sentence].tolist()]

    @cached_property
    def _form_characters(self) -> tuple[Ints, Bools]:
        """Each form's length, and for each code point whether any form has it."""
        forms = code_points(self.forms)
        return forms.lengths, np.bincount(forms.values, minlength=forms.values.max(initial=0) + 2) > 0

    def spans(self, start: int, stop: int) -> Ragged:
        """Return the (start, stop) offsets of each token of some sentences.

        As a rule, the characters between tokens are in no token at all, so that counting the others finds them.
        """
        form_lengths, is_in_a_form = self._form_characters
        sentences = self.sentences[start:stop]
        ids = self.ids.section(start, stop)
        text = code_points(sentences)
        places = np.flatnonzero(is_in_a_form.take(text.values, mode="clip"))
        firsts = places.searchsorted(text.offsets)
        lengths = form_lengths.take(ids.values)
        characters_before = offsets_of(lengths)
        counts = characters_before[ids.offsets]
        spans = np.empty((len(lengths), 2), np.int32)
        first_characters = characters_before[:-1] + (firsts - counts)[:-1].repeat(ids.lengths)
        spans[:, 0] = places.take(first_characters) - text.offsets[:-1].repeat(ids.lengths)
        spans[:, 1] = spans[:, 0] + lengths
        result = Ragged(spans, ids.offsets)
        for row in np.flatnonzero((np.diff(firsts) != np.diff(counts)) & (ids.lengths > 0)).tolist():
            result[row][:] = find_spans(sentences[row], self.pieces(start + row))
        return result

    def _item(self, index: int) -> list[Token]:
        pieces = self.pieces(index)
        return list(map(Token, pieces, range(len(pieces)), find_spans(self.sentences[index], pieces)))

    def _take(self, rows: Ints) -> "TokenizedText":
        return TokenizedText(items_at(self.sentences, rows), self.forms, self.ids.take(rows))

    def _cells(self, item: list[Token]) -> Sequence[str]:
        return [token.text for token in item]
