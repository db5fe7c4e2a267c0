"""From a bitext's tokens to their vectors, and from those to a similarity for each cell."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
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


class Embedded(NamedTuple):
    """One side of a pair. A token has some parts, after preprocessing, and a part has some subwords."""

    vectors: Floats
    """For each subword."""
    parts: Ints
    tokens: Ints

    def units(self) -> Floats:
        return unit(self.vectors)

    def pooled(self) -> tuple[Floats, Ints]:
        """Return the direction of each part's mean vector, and the part's token."""
        starts = first_of_each(self.parts)
        return unit(np.add.reduceat(self.vectors.astype(np.float32), starts)), self.tokens[starts]


def first_of_each(rising: Ints) -> Ints:
    return np.flatnonzero(np.diff(rising, prepend=-1))


@dataclass(frozen=True)
class Embedder:
    encoders: tuple[Encodes, Encodes]
    """For the source and for the target; both give vectors in one space."""
    layer: Layer = None
    preprocessor: Preprocessor = field(default_factory=Preprocessor)

    def _side(self, text: TokenizedText, side: int, pairs: range, stop_words: Collection[str]) -> Iterator[Embedded]:
        sentences = [text.pieces(pair) for pair in pairs]
        parts = [list(map(self.preprocessor.parts, tokens)) for tokens in sentences]
        found = encode_words(self.encoders[side], [[part for own in row for part in own] for row in parts], self.layer)
        for tokens, row, (vectors, part_of) in zip(sentences, parts, found, strict=True):
            owners = offsets_of(list(map(len, row))).searchsorted(part_of, "right") - 1
            # Stop words are encoded, since the others' vectors depend on them.
            kept = (
                np.array([matching_key(token) not in stop_words for token in tokens], bool)[owners]
                if stop_words
                else np.s_[:]
            )
            yield Embedded(vectors[kept], part_of[kept], owners[kept])

    def embed(
        self, sides: tuple[TokenizedText, TokenizedText], pairs: range, stop_words: Collection[str]
    ) -> list[tuple[Embedded, Embedded]]:
        return list(zip(*(self._side(text, side, pairs, stop_words) for side, text in enumerate(sides)), strict=True))


def runs_of(sides: tuple[TokenizedText, TokenizedText]) -> list[range]:
    """Cut the pairs into runs whose vectors fit in memory."""
    return [range(*run) for run in batches(sides[0].ids.lengths + sides[1].ids.lengths, TOKENS_AT_ONCE)]
