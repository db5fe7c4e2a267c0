"""A table of phrases that translate each other, in two or more languages."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints, Ragged, offsets_of, ranges
from bitextkit.core.errors import BitextkitError
from bitextkit.results.base import Result
from bitextkit.results.tokens import joined_words
from bitextkit.sharding.sharded_result import InShards


class Phrases(NamedTuple):
    """One language's phrase of each entry, as a span of some text."""

    words: Sequence[str]
    tokens: Ints
    starts: Ints
    lengths: Ints

    @classmethod
    def of(cls, words: Sequence[str], rows: Ragged) -> Phrases:
        return cls(words, rows.values, rows.offsets[:-1], rows.lengths)

    @classmethod
    def join(cls, parts: Sequence[Phrases]) -> Phrases:
        words, numbers = joined_words([part.words for part in parts])
        firsts = offsets_of([len(part.tokens) for part in parts])
        tokens = np.concatenate([own[part.tokens] for part, own in zip(parts, numbers, strict=True)])
        starts = np.concatenate([part.starts + first for part, first in zip(parts, firsts, strict=False)])
        return cls(words, tokens, starts, np.concatenate([part.lengths for part in parts]))

    def take(self, entries: Ints | Bools | slice) -> Phrases:
        return self._replace(starts=self.starts[entries], lengths=self.lengths[entries])

    def rows(self) -> Ragged:
        return Ragged(self.tokens[ranges(self.starts, self.lengths)], offsets_of(self.lengths))

    def text(self, entry: int) -> str:
        start = int(self.starts[entry])
        return " ".join([self.words[word] for word in self.tokens[start : start + int(self.lengths[entry])].tolist()])


class PhraseEntry(NamedTuple):
    phrases: Sequence[str]
    probabilities: Sequence[float]
    """For each language, the probability of the other phrases, given its own."""
    weights: Sequence[float]
    """The same, judged word by word."""
    occurrences: int
    links: Sequence[tuple[int, int]]

    @property
    def source(self) -> str:
        return self.phrases[0]

    @property
    def target(self) -> str:
        return self.phrases[1]


@dataclass(frozen=True, repr=False, eq=False)
class PhraseTable(Result[PhraseEntry]):
    """Stored by column. `totals`, `probabilities` and `weights` are entries by languages."""

    sides: Sequence[Phrases]
    counts: Ints
    totals: Ints
    """The count of each phrase, with any partner."""
    probabilities: Floats
    weights: Floats
    links: Ragged
    """For each token of the first language's text, the tokens of the second's that it is linked to."""

    noun = "phrase pair"

    @staticmethod
    def join(parts: Sequence[PhraseTable]) -> PhraseTable:
        """Put the entries end to end, as they are."""
        if len({len(part.sides) for part in parts}) != 1:
            raise BitextkitError("The tables must have the same languages, in the same order.")
        sides = [Phrases.join(own) for own in zip(*(part.sides for part in parts), strict=True)]
        firsts = offsets_of([len(part.sides[1].tokens) for part in parts])
        links = [Ragged(own.links.values + first, own.links.offsets) for own, first in zip(parts, firsts, strict=False)]
        rows = ((part.counts, part.totals, part.probabilities, part.weights) for part in parts)
        counts, totals, probabilities, weights = map(np.concatenate, zip(*rows, strict=True))
        return PhraseTable(sides, counts, totals, probabilities, weights, Ragged.join(links))

    def __len__(self) -> int:
        return len(self.counts)

    def _item(self, index: int) -> PhraseEntry:
        start, first = (int(side.starts[index]) for side in self.sides[:2])
        links = [(i, j - first) for i in range(self.sides[0].lengths[index]) for j in self.links[start + i].tolist()]
        scores = self.probabilities[index].tolist(), self.weights[index].tolist()
        return PhraseEntry([side.text(index) for side in self.sides], *scores, int(self.counts[index]), links)

    def _cells(self, item: PhraseEntry) -> Sequence[str]:
        return [*item.phrases, *(f"{share:.2f}" for share in item.probabilities), str(item.occurrences)]

    def select(self, chosen: Ints | Bools) -> PhraseTable:
        """Return the entries that a mask or a list of positions chooses, with their scores as they are."""
        columns = self.counts[chosen], self.totals[chosen], self.probabilities[chosen], self.weights[chosen]
        return PhraseTable([side.take(chosen) for side in self.sides], *columns, self.links)

    def one_to_one(self) -> PhraseTable:
        """Return the entries of single words."""
        return self.select(np.all([side.lengths == 1 for side in self.sides], axis=0))


class ShardedPhrases(InShards, PhraseTable):
    pass


def no_links(side: Phrases) -> Ragged:
    return Ragged(np.empty(0, np.int32), np.zeros(len(side.tokens) + 1, np.int64))
