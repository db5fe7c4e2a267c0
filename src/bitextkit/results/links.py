"""Aligned words."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged, offsets_of
from bitextkit.results.base import Result, Selectable
from bitextkit.results.tokens import Token, TokenizedText
from bitextkit.sharding.sharded_result import InShards
from bitextkit.sharding.spill import Lazy, Spillable


class Link(NamedTuple):
    """A source token and a target token that translate each other."""

    source: Token
    target: Token
    score: float
    """The probability that the two tokens translate each other."""


@dataclass(frozen=True, repr=False)
class Alignment(Result[Link]):
    """The links of one sentence pair, in the order of the source."""

    source: Sequence[Token]
    target: Sequence[Token]
    links: Sequence[Link]

    noun = "link"

    def __len__(self) -> int:
        return len(self.links)

    def _item(self, index: int) -> Link:
        return self.links[index]

    def _cells(self, item: Link) -> Sequence[str]:
        source, target, score = item
        return [f"{source.position}-{target.position}", source.text, target.text, f"{score:.2f}"]


@dataclass(frozen=True, repr=False, eq=False)
class Links(Selectable[Alignment]):
    """An alignment for each pair of a bitext."""

    source: TokenizedText
    target: TokenizedText
    cells: Ragged
    """For each pair, a (source position, target position) row for each link."""
    scores: Floats

    noun = "sentence pair"

    @classmethod
    def from_rows(
        cls, source: TokenizedText, target: TokenizedText, rows: Sequence[Sequence[tuple[int, int, float]]]
    ) -> Self:
        """Each row lists (source position, target position, score) for one pair."""
        table = np.fromiter(chain.from_iterable(chain.from_iterable(rows)), np.float64).reshape(-1, 3)
        positions, scores = np.hsplit(table, [2])
        cells = Ragged(positions.astype(np.int32), offsets_of(list(map(len, rows))))
        return cls(source, target, cells, scores.flatten())

    @staticmethod
    def join(parts: Sequence["Links"]) -> "Links":
        source = TokenizedText.join([part.source for part in parts])
        target = TokenizedText.join([part.target for part in parts])
        cells = Ragged.join([part.cells for part in parts])
        scores = np.concatenate([part.scores for part in parts])
        return Links(source, target, cells, scores)

    @staticmethod
    def of_shards(shards: Sequence[Lazy["Links"]], sizes: Sequence[int]) -> "Links":
        return shards[0]() if len(shards) == 1 else ShardedLinks(shards, sizes)

    def shards(self) -> Sequence[Lazy["Links"]]:
        """Return its pairs in runs, each of which fits in memory."""
        return [Spillable(self)]

    def __len__(self) -> int:
        return len(self.cells)

    def tokens(self) -> list[Ints]:
        """Return each side's token of each link, numbered through all sentences."""
        sides = zip((self.source, self.target), self.cells.values.T, strict=False)
        return [text.ids.offsets[:-1].repeat(self.cells.lengths) + positions for text, positions in sides]

    def scored_cells(self, pair: int) -> list[tuple[int, int, float]]:
        """Return (source position, target position, score) for each link of a pair."""
        start, stop = self.cells.offsets[pair : pair + 2].tolist()
        columns = self.cells.values[start:stop].T.tolist()
        return list(zip(*columns, self.scores[start:stop].tolist(), strict=True))

    def _item(self, index: int) -> Alignment:
        source, target = self.source[index], self.target[index]
        links = [Link(source[i], target[j], score) for i, j, score in self.scored_cells(index)]
        return Alignment(source, target, links)

    def _take(self, rows: Ints) -> "Links":
        scores = Ragged(self.scores, self.cells.offsets).take(rows)
        return Links(self.source[rows], self.target[rows], self.cells.take(rows), scores.values)

    def _followed_by(self, other: object) -> "Links":
        return Links.join([self, other]) if isinstance(other, Links) else super()._followed_by(other)

    def _cells(self, item: Alignment) -> Sequence[str]:
        return ["  ".join(f"{link.source.text}={link.target.text}" for link in item)]


class ShardedLinks(InShards, Links):
    """The links of a corpus that is too large to hold at once."""
