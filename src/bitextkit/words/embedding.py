"""From a bitext's tokens to their vectors, and from those to a similarity for each cell."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints, batches, offsets_of
from bitextkit.results.tokens import TokenizedText
from bitextkit.text.normalize import matching_key
from bitextkit.text.preprocessing import Preprocessor
from bitextkit.vectors.encoder import Layer
from bitextkit.vectors.neighbours import unit
from bitextkit.vectors.protocol import Encodes, encode_words

TOKENS_AT_ONCE = 12_000


class EmbeddedSentence(NamedTuple):
    """One side of a pair. A token has some parts, after preprocessing, and a part has some subwords."""

    vectors: Floats
    """For each subword."""
    parts: Ints
    """For each subword, its part."""
    tokens: Ints
    """For each subword, its token's position."""

    def among(self, positions: Ints) -> EmbeddedSentence:
        """Count tokens among those at these positions only."""
        return self._replace(tokens=positions.searchsorted(self.tokens))

    def units(self) -> Floats:
        return unit(self.vectors)

    def pooled(self) -> tuple[Floats, Ints]:
        """Return the direction of each part's mean vector, and the part's token."""
        starts = first_of_each(self.parts)
        return unit(np.add.reduceat(self.vectors.astype(np.float32), starts)), self.tokens[starts]


EmbeddedPairs = Sequence[tuple[EmbeddedSentence, EmbeddedSentence]]


def first_of_each(rising: Ints) -> Ints:
    """Return where each run of equal values starts."""
    return np.flatnonzero(np.diff(rising, prepend=-1))


@dataclass(frozen=True)
class Embedder:
    encoders: tuple[Encodes, Encodes]
    """For the source and for the target; both give vectors in one space."""
    layer: Layer = None
    preprocessor: Preprocessor = field(default_factory=Preprocessor)

    def _side(
        self, text: TokenizedText, side: int, pairs: range, stop_words: Collection[str]
    ) -> Iterator[EmbeddedSentence]:
        sentences = [text.pieces(pair) for pair in pairs]
        parts_by_token = [list(map(self.preprocessor.parts, tokens)) for tokens in sentences]
        flat_parts = [list(chain.from_iterable(sentence)) for sentence in parts_by_token]
        encoded = encode_words(self.encoders[side], flat_parts, self.layer)
        for tokens, parts, (vectors, part_of) in zip(sentences, parts_by_token, encoded, strict=True):
            token_of = offsets_of(list(map(len, parts))).searchsorted(part_of, "right") - 1
            kept: Ints | slice = slice(None)
            if stop_words:  # They are encoded, since the others' vectors depend on them.
                kept = np.array([matching_key(token) not in stop_words for token in tokens], bool)[token_of]
            yield EmbeddedSentence(vectors[kept], part_of[kept], token_of[kept])

    def embed(
        self, sides: tuple[TokenizedText, TokenizedText], pairs: range, stop_words: Collection[str]
    ) -> list[tuple[EmbeddedSentence, EmbeddedSentence]]:
        source, target = (self._side(text, side, pairs, stop_words) for side, text in enumerate(sides))
        return list(zip(source, target, strict=True))


def runs_of(sides: tuple[TokenizedText, TokenizedText]) -> list[range]:
    """Cut the pairs into runs whose vectors fit in memory."""
    return [range(*run) for run in batches(sides[0].ids.lengths + sides[1].ids.lengths, TOKENS_AT_ONCE)]
