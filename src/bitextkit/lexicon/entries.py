"""A dictionary's entries, from counts of word pairs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from bitextkit.core.arrays import Array, Floats, Ints
from bitextkit.results.base import Result
from bitextkit.results.lexicon import Entry
from bitextkit.results.tokens import TokenizedText
from bitextkit.sharding.paged import take
from bitextkit.words.counts import WordPairs

_DOUBT = 1.5
_EXAMPLE_TOKENS = 10
_MOST_LISTED = 100_000


def confidence(counts: Floats, sources: Floats, targets: Floats) -> Floats:
    """Return how surely words translate each other, given how often they do and how often each occurs."""
    forward, backward = (np.minimum(counts / side, 1) for side in (sources, targets))
    return np.sqrt(np.sqrt(forward * backward) * np.maximum(forward, backward)) * counts / (counts + _DOUBT)


def awkwardness(texts: Sequence[TokenizedText]) -> Ints:
    """Return how poor an example each sentence pair makes."""
    return np.abs(texts[0].ids.lengths - _EXAMPLE_TOKENS) + np.abs(texts[1].ids.lengths - _EXAMPLE_TOKENS)


def words_and_sentences(texts: Sequence[TokenizedText]) -> tuple[list[Sequence[str]], list[Sequence[str]]]:
    return [text.forms for text in texts], [text.sentences for text in texts]


def shares(pairs: WordPairs) -> list[Floats]:
    return [pairs.counts / np.bincount(side, pairs.counts)[side] for side in (pairs.source, pairs.target)]


@dataclass(frozen=True, repr=False, eq=False)
class Entries(Result[Entry]):
    """Entries by column, since millions of tuples would not fit."""

    words: Sequence[Sequence[str]]
    columns: Sequence[Array]
    """The two words' numbers, an entry's four figures, and the example's line if there are `sentences`."""
    sentences: Sequence[Sequence[str]] = ()

    @classmethod
    def of(cls, *fields: Any) -> Sequence[Entry]:
        made = cls(*fields)
        return made if len(made) > _MOST_LISTED else list(made)

    def __len__(self) -> int:
        return len(self.columns[0])

    def _made(self, rows: slice) -> Iterator[Entry]:
        source, target, *figures = (column[rows].tolist() for column in self.columns[:6])
        words = map(self.words[0].__getitem__, source), map(self.words[1].__getitem__, target)
        return map(Entry, *words, *figures, *(take(side, self.columns[6][rows]) for side in self.sentences))

    def _item(self, index: int) -> Entry:
        return next(self._made(slice(index, index + 1)))

    def __iter__(self) -> Iterator[Entry]:
        return chain.from_iterable(self._made(slice(n, n + _MOST_LISTED)) for n in range(0, len(self), _MOST_LISTED))


def entries(
    words: Sequence[Sequence[str]],
    sentences: Sequence[Sequence[str]],
    pairs: WordPairs,
    both_ways: Sequence[Floats],
    scores: Floats,
    examples: Ints,
    by: Floats,
) -> Sequence[Entry]:
    """Return the entries by source word, and each one's by falling `by`. `examples` are sentence numbers."""
    order = np.lexsort((pairs.target, -scores, -by, pairs.source))
    columns = [column[order] for column in (*pairs[:2], *both_ways, pairs.counts.astype(np.int64), scores, examples)]
    return Entries.of(words, columns, sentences)
