"""From a bitext's tokens to their vectors, and from those to a similarity for each cell."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Array, Bools, Floats, Ints, Ragged, offsets_of
from bitextkit.core.kernel import kernel
from bitextkit.results.tokens import TokenizedText
from bitextkit.text.normalize import matching_key
from bitextkit.text.preprocessing import Preprocessor
from bitextkit.text.vocabulary import number_rows
from bitextkit.vectors.encoder import Layer
from bitextkit.vectors.protocol import Encodes, encode_text_words, words_at_once

_HALF_SIGN = 0x8000
_HALF_EXPONENT_BIAS = np.float32(2.0**112)  # From a half's bias of 15 to a float's of 127.
_LEAST_SQUARED_NORM = np.float32(1e-24)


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


@kernel
def _fill_units(vectors: Array, groups: Ints, units: Floats) -> None:
    """Give each of the `units` the direction of the sum of a group of `vectors`, which are floats or halves' bits."""
    for unit in range(len(groups) - 1):
        for column in range(units.shape[1]):
            units[unit, column] = 0
        for row in range(np.uint64(groups[unit]), np.uint64(groups[unit + 1])):
            if vectors.itemsize == 2:  # NumPy widens halves ten times slower.
                for column in range(units.shape[1]):
                    half = np.uint32(vectors[row, column])
                    bits = np.uint32((half & _HALF_SIGN) << 16 | (half & _HALF_SIGN - 1) << 13)
                    units[unit, column] += bits.view(np.float32) * _HALF_EXPONENT_BIAS
            else:
                for column in range(units.shape[1]):
                    units[unit, column] += vectors[row, column]
        squares = np.float32(0)
        for column in range(units.shape[1]):
            squares += units[unit, column] * units[unit, column]
        scale = np.float32(1) / np.sqrt(squares + _LEAST_SQUARED_NORM)
        for column in range(units.shape[1]):
            units[unit, column] *= scale


class _Units:
    """Gives the unit vectors of one sentence after another, in the same memory, which so stays in the cache."""

    def __init__(self, text: EmbeddedText, by_token: bool) -> None:
        starts = first_of_each(text.tokens) if by_token else np.arange(len(text.tokens))
        self._groups = np.append(starts, len(text.tokens))
        offsets = starts.searchsorted(text.offsets)
        self._offsets = offsets.tolist()
        self.lengths = np.diff(offsets)
        is_half = text.vectors.dtype == np.float16
        self._vectors = text.vectors.view(np.uint16) if is_half else text.vectors
        self._units = np.empty((self.lengths.max(initial=0), text.vectors.shape[1]), np.float32)

    def of(self, sentence: int) -> Floats:
        groups = self._groups[self._offsets[sentence] : self._offsets[sentence + 1] + 1]
        _fill_units(self._vectors, groups, self._units)
        return self._units[: len(groups) - 1]


def cosines(pairs: EmbeddedPairs, by_token: bool = False) -> Ragged:
    """Return each pair's flat matrix of its source's rows by its target's, or of its tokens' mean vectors."""
    source, target = (_Units(text, by_token) for text in pairs)
    sizes = source.lengths * target.lengths
    matrices = Ragged(np.empty(sizes.sum(), np.float32), offsets_of(sizes))
    for pair in np.flatnonzero(sizes).tolist():
        rows = source.of(pair)
        np.matmul(rows, target.of(pair).T, out=matrices[pair].reshape(len(rows), -1))
    return matrices


@dataclass(frozen=True)
class Embedder:
    encoders: tuple[Encodes, Encodes]
    """For the source and for the target; both give vectors in one space."""
    layer: Layer = None
    preprocessor: Preprocessor = field(default_factory=Preprocessor)

    @property
    def tokens_at_once(self) -> int:
        """Of both sides."""
        return words_at_once(self.encoders[0])

    def _side(
        self, encoder: Encodes, text: TokenizedText, pairs: Ints, stop_words: Collection[str], pooled: bool
    ) -> EmbeddedText:
        all_ids = text.ids.take(pairs)
        present, form_numbers = np.unique(all_ids.values, return_inverse=True)
        forms = [text.forms[form] for form in present.tolist()]
        parts, parts_of_form = number_rows(list(map(self.preprocessor.parts, forms)))
        part_ids = Ragged(form_numbers, all_ids.offsets).expanded(parts_of_form)
        encoded = encode_text_words(encoder, parts, part_ids, self.layer, pooled=pooled)
        token_of_part = np.arange(len(form_numbers)).repeat(parts_of_form.lengths[form_numbers])
        embedded = EmbeddedText(encoded.vectors, token_of_part[encoded.words], encoded.offsets)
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
