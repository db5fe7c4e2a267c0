"""A table of phrases that translate each other, in two or more languages."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints, Ragged, offsets_of, ranges
from bitextkit.core.errors import BitextkitError
from bitextkit.results.base import Selectable
from bitextkit.results.moses_escapes import escape, is_escaped, unescape
from bitextkit.results.tokens import joined_words
from bitextkit.sharding.sharded_result import InShards

SOURCE, TARGET = 0, 1
"""The first two languages, as positions in a table's sides and columns."""


class Phrases(NamedTuple):
    """One language's phrase of each entry, as a span of some text."""

    words: Sequence[str]
    tokens: Ints
    starts: Ints
    lengths: Ints
    escaped: bool = False
    """Whether the words had Moses's escapes in their file. They get them back when they are written."""

    @classmethod
    def of(cls, words: Sequence[str], rows: Ragged) -> Phrases:
        return cls(words, rows.values, rows.offsets[:-1], rows.lengths)

    @classmethod
    def join(cls, parts: Sequence[Phrases]) -> Phrases:
        escaped = any(part.escaped for part in parts)
        if escaped:
            parts = [part.unescaped() if not part.escaped and part._has_escapes() else part for part in parts]
        words, numbers = joined_words([part.words for part in parts])
        first_tokens = offsets_of([len(part.tokens) for part in parts])[:-1]
        tokens = np.concatenate([new_ids[part.tokens] for part, new_ids in zip(parts, numbers, strict=True)])
        starts = np.concatenate([part.starts + first for part, first in zip(parts, first_tokens, strict=True)])
        return cls(words, tokens, starts, np.concatenate([part.lengths for part in parts]), escaped)

    def _has_escapes(self) -> bool:
        return is_escaped(self.words[word] for word in np.flatnonzero(np.bincount(self.tokens)).tolist())

    def unescaped(self) -> Phrases:
        return self._replace(words=list(map(unescape, self.words)), escaped=True)

    def as_written(self) -> Phrases:
        return self._replace(words=list(map(escape, self.words)), escaped=False) if self.escaped else self

    def take(self, entries: Ints | Bools | slice) -> Phrases:
        return self._replace(starts=self.starts[entries], lengths=self.lengths[entries])

    def rows(self) -> Ragged:
        return Ragged(self.tokens[ranges(self.starts, self.lengths)], offsets_of(self.lengths))

    def text(self, entry: int) -> str:
        start = int(self.starts[entry])
        tokens = self.tokens[start : start + int(self.lengths[entry])]
        return " ".join([self.words[word] for word in tokens.tolist()])


class PhraseEntry(NamedTuple):
    """Phrases that translate each other, one in each language."""

    phrases: Sequence[str]
    probabilities: Sequence[float]
    """For each language, the probability of the other phrases, given its own."""
    weights: Sequence[float]
    """The same, judged word by word."""
    occurrences: int
    links: Sequence[tuple[int, int]]

    @property
    def source(self) -> str:
        return self.phrases[SOURCE]

    @property
    def target(self) -> str:
        return self.phrases[TARGET]


@dataclass(frozen=True, repr=False, eq=False)
class PhraseTable(Selectable[PhraseEntry]):
    """Phrase pairs and their scores, stored by column.

    `totals`, `probabilities` and `weights` are entries by languages.
    """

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
    def from_rows(
        vocabularies: Sequence[Sequence[str]], texts: Sequence[Ragged], cells: Ragged,
        counts: Ints, totals: Ints, probabilities: Floats, weights: Floats,
    ) -> PhraseTable:  # fmt: skip
        """Each entry has a row of each text, and of `cells` with two positions for each link."""
        sides = list(map(Phrases.of, vocabularies, texts))
        source, target = (sides[side].starts[cells.rows] + cells.values[:, side] for side in (SOURCE, TARGET))
        from bitextkit.core.pair_index import group_by  # Writing any other result should not load numba.

        links = group_by(source, len(sides[SOURCE].tokens)).mapped(target.astype(np.int32))
        return PhraseTable(sides, counts, totals, probabilities, weights, links)

    @staticmethod
    def join(parts: Sequence[PhraseTable]) -> PhraseTable:
        """Put the entries end to end, as they are."""
        if len({len(part.sides) for part in parts}) != 1:
            raise BitextkitError("The tables must have the same languages, in the same order.")
        sides = [Phrases.join(language) for language in zip(*(part.sides for part in parts), strict=True)]
        first_targets = offsets_of([len(part.sides[TARGET].tokens) for part in parts])[:-1]
        links = [
            Ragged(part.links.values + first, part.links.offsets)
            for part, first in zip(parts, first_targets, strict=True)
        ]
        return PhraseTable(
            sides=sides,
            counts=np.concatenate([part.counts for part in parts]),
            totals=np.concatenate([part.totals for part in parts]),
            probabilities=np.concatenate([part.probabilities for part in parts]),
            weights=np.concatenate([part.weights for part in parts]),
            links=Ragged.join(links),
        )

    def __len__(self) -> int:
        return len(self.counts)

    def _item(self, index: int) -> PhraseEntry:
        source_start, target_start = (int(self.sides[side].starts[index]) for side in (SOURCE, TARGET))
        links = [
            (position, token - target_start)
            for position in range(self.sides[SOURCE].lengths[index])
            for token in self.links[source_start + position].tolist()
        ]
        return PhraseEntry(
            phrases=[side.text(index) for side in self.sides],
            probabilities=self.probabilities[index].tolist(),
            weights=self.weights[index].tolist(),
            occurrences=int(self.counts[index]),
            links=links,
        )

    def _cells(self, item: PhraseEntry) -> Sequence[str]:
        return [*item.phrases, *(f"{share:.2f}" for share in item.probabilities), str(item.occurrences)]

    def _take(self, rows: Ints) -> PhraseTable:
        """The entries keep their scores."""
        columns = self.counts[rows], self.totals[rows], self.probabilities[rows], self.weights[rows]
        return PhraseTable([side.take(rows) for side in self.sides], *columns, self.links)

    def one_to_one(self) -> PhraseTable:
        """Return the entries of single words."""
        return self.select(np.all([side.lengths == 1 for side in self.sides], axis=0))


class ShardedPhrases(InShards, PhraseTable):
    """A table whose entries stay on disk, a range of source phrases in each shard."""


def no_links(side: Phrases) -> Ragged:
    return Ragged(np.empty(0, np.int32), np.zeros(len(side.tokens) + 1, np.int64))
