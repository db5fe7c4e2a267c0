"""From a bitext's tokens to their vectors, and from those to a similarity for each cell."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Array, Bools, Floats, Ints, Ragged, offsets_of
from bitextkit.core.kernel import inline, kernel
from bitextkit.results.tokens import TokenizedText
from bitextkit.text.normalize import matching_key
from bitextkit.text.preprocessing import Preprocessor
from bitextkit.text.vocabulary import number_rows
from bitextkit.vectors.encoder import Layer
from bitextkit.vectors.protocol import Encodes, encode_text_words, words_at_once

_HALF_SIGN = 0x8000
_HALF_EXPONENT_BIAS = np.float32(2.0**112)  # From a half's bias of 15 to a float's of 127.
_LEAST_SQUARED_NORM = np.float32(1e-24)
_ROWS_AT_ONCE = 4


class EmbeddedText(NamedTuple):
    """One side of some pairs. A token has some parts, after preprocessing, and a part has some subwords."""

    vectors: Floats
    """A row for each subword, or for each part."""
    tokens: Ints
    """For each row, its token. They are numbered through all the sentences."""
    offsets: Ints
    """Where each sentence's rows start."""

    def where(self, keep: Bools) -> EmbeddedText:
        if keep.all():
            return self
        return EmbeddedText(self.vectors[keep], self.tokens[keep], offsets_of(keep)[self.offsets])

    def among(self, tokens: Ints) -> EmbeddedText:
        """Keep the rows of these rising `tokens`, and count only those."""
        kept = self.where(np.isin(self.tokens, tokens))
        return kept._replace(tokens=tokens.searchsorted(kept.tokens))

    def section(self, start: int, stop: int, first_token: int) -> EmbeddedText:
        offsets = self.offsets[start : stop + 1]
        rows = slice(offsets[0], offsets[-1])
        return EmbeddedText(self.vectors[rows], self.tokens[rows] - first_token, offsets - offsets[0])


EmbeddedPairs = tuple[EmbeddedText, EmbeddedText]


def first_of_each(rising: Ints) -> Ints:
    """Return where each run of equal values starts."""
    return np.flatnonzero(np.diff(rising, prepend=-1))


class Cosines(NamedTuple):
    """Each pair's flat matrix, source by target."""

    of_rows: Ragged
    of_tokens: Ragged
    """Of the mean vectors of the tokens that have rows."""


class _CosineSide(NamedTuple):
    vectors: Array
    """Floats, or the bits of halves."""
    offsets: Ints
    groups: Ints
    """For each row, its token's place among those of its sentence that have rows."""
    group_counts: Ints
    widened: Floats
    """Scratch space for one sentence's vectors, like `scales` and `group_scales` for their reciprocal norms."""
    scales: Floats
    group_scales: Floats

    @classmethod
    def of(cls, text: EmbeddedText) -> _CosineSide:
        lengths = np.diff(text.offsets)
        groups_before = offsets_of(np.diff(text.tokens, prepend=-1) > 0)
        first_groups = groups_before[text.offsets]
        groups = groups_before[1:] - 1 - first_groups[:-1].repeat(lengths)
        vectors = text.vectors.view(np.uint16) if text.vectors.dtype == np.float16 else text.vectors
        room = lengths.max(initial=0) + _ROWS_AT_ONCE
        widened = np.zeros((room, vectors.shape[1]), np.float32)
        return cls(vectors, text.offsets, groups, np.diff(first_groups), widened, *np.empty((2, room), np.float32))


@inline
def _widen(side: _CosineSide, sentence: int) -> None:
    """Fill the scratch space with a sentence."""
    vectors, offsets, groups, group_counts, widened, scales, group_scales = side
    first = offsets[sentence]
    for group in range(group_counts[sentence]):
        group_scales[group] = _LEAST_SQUARED_NORM
    for row in range(offsets[sentence + 1] - first):
        if vectors.itemsize == 2:  # NumPy widens halves far more slowly.
            for column in range(widened.shape[1]):
                half = np.uint32(vectors[np.uint64(first + row), column])
                bits = np.uint32((half & _HALF_SIGN) << 16 | (half & _HALF_SIGN - 1) << 13)
                widened[row, column] = bits.view(np.float32) * _HALF_EXPONENT_BIAS
        else:
            for column in range(widened.shape[1]):
                widened[row, column] = vectors[np.uint64(first + row), column]
        # The squared norm of a sum is that of the products of all its terms.
        other = row
        while other >= 0 and groups[first + other] == groups[first + row]:
            product = np.float32(0)
            for column in range(widened.shape[1]):
                product += widened[row, column] * widened[np.uint64(other), column]
            if other == row:
                scales[row] = 1 / np.sqrt(product + _LEAST_SQUARED_NORM)
            group_scales[groups[first + row]] += product if other == row else 2 * product
            other -= 1
    for group in range(group_counts[sentence]):
        group_scales[group] = 1 / np.sqrt(max(group_scales[group], _LEAST_SQUARED_NORM))


@kernel
def _fill_cosines(source: _CosineSide, target: _CosineSide, of_rows: Floats, of_tokens: Floats) -> None:
    """`of_tokens` starts as zeros. Four source rows share each load of a target row."""
    rows, columns = source.widened, target.widened
    start = 0
    tokens_start = 0
    for pair in range(len(source.offsets) - 1):
        top, left = source.offsets[pair], target.offsets[pair]
        height, width = source.offsets[pair + 1] - top, target.offsets[pair + 1] - left
        _widen(source, pair)
        _widen(target, pair)
        for first in range(0, height, _ROWS_AT_ONCE):
            for j in range(width):
                product0 = product1 = product2 = product3 = np.float32(0)
                for n in range(rows.shape[1]):
                    product0 += rows[np.uint64(first), n] * columns[j, n]
                    product1 += rows[np.uint64(first + 1), n] * columns[j, n]
                    product2 += rows[np.uint64(first + 2), n] * columns[j, n]
                    product3 += rows[np.uint64(first + 3), n] * columns[j, n]
                products = product0, product1, product2, product3
                column = target.groups[left + j]
                for i in range(first, min(first + _ROWS_AT_ONCE, height)):
                    product = products[i - first]
                    of_rows[start + i * width + j] = product * source.scales[i] * target.scales[j]
                    row = source.groups[top + i]
                    place = tokens_start + row * target.group_counts[pair] + column
                    of_tokens[place] += product * source.group_scales[row] * target.group_scales[column]
        start += height * width
        tokens_start += source.group_counts[pair] * target.group_counts[pair]


def cosines(pairs: EmbeddedPairs) -> Cosines:
    source, target = map(_CosineSide.of, pairs)
    offsets = offsets_of(np.diff(source.offsets) * np.diff(target.offsets))
    token_offsets = offsets_of(source.group_counts * target.group_counts)
    of_rows = np.empty(offsets[-1], np.float32)
    of_tokens = np.zeros(token_offsets[-1], np.float32)
    if len(of_rows):  # A side with no rows may have another width.
        _fill_cosines(source, target, of_rows, of_tokens)
    return Cosines(Ragged(of_rows, offsets), Ragged(of_tokens, token_offsets))


@dataclass(frozen=True)
class Embedder:
    encoders: tuple[Encodes, Encodes]
    """For the source and for the target; both give vectors in one space."""
    layer: Layer = None
    preprocessor: Preprocessor = field(default_factory=Preprocessor)

    @property
    def tokens_at_once(self) -> int:
        """Of both sides."""
        return words_at_once(self.encoders[0], self.layer)

    def _encoded(self, encoder: Encodes, forms: list[str], ids: Ragged, pooled: bool) -> EmbeddedText:
        if self.preprocessor == Preprocessor():  # Each token is one part.
            return EmbeddedText(*encode_text_words(encoder, forms, ids, self.layer, pooled=pooled))
        parts, parts_of_form = number_rows(list(map(self.preprocessor.parts, forms)))
        encoded = encode_text_words(encoder, parts, ids.expanded(parts_of_form), self.layer, pooled=pooled)
        token_of_part = np.arange(len(ids.values)).repeat(parts_of_form.lengths[ids.values])
        return EmbeddedText(encoded.vectors, token_of_part[encoded.words], encoded.offsets)

    def _side(
        self, encoder: Encodes, text: TokenizedText, pairs: Ints, stop_words: Collection[str], pooled: bool
    ) -> EmbeddedText:
        ids = text.ids.take(pairs)
        present, form_numbers = np.unique(ids.values, return_inverse=True)
        forms = [text.forms[form] for form in present.tolist()]
        embedded = self._encoded(encoder, forms, Ragged(form_numbers, ids.offsets), pooled)
        if not stop_words:
            return embedded
        # They are encoded, since the others' vectors depend on them.
        is_wanted = np.array([matching_key(form) not in stop_words for form in forms], bool)
        return embedded.where(is_wanted[form_numbers[embedded.tokens]])

    def embed(
        self, sides: tuple[TokenizedText, TokenizedText], pairs: Ints, stop_words: Collection[str] = (),
        pooled: bool = False,
    ) -> EmbeddedPairs:  # fmt: skip
        """Return a row for each subword of these pairs, or `pooled` for each part."""
        source, target = (
            self._side(encoder, text, pairs, stop_words, pooled)
            for encoder, text in zip(self.encoders, sides, strict=True)
        )
        return source, target
