"""A dictionary's entries, from counts of word pairs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged
from bitextkit.lexicon.copies import goes_last
from bitextkit.phrases.cooccurrence import as_sets
from bitextkit.results.base import Result
from bitextkit.results.lexicon import Entry
from bitextkit.results.tokens import TokenizedText
from bitextkit.sharding.paged import take

_DOUBT = 1.5
_EXAMPLE_TOKENS = 10
_MOST_LISTED = 100_000


def confidence(counts: Floats, source_frequencies: Floats, target_frequencies: Floats) -> Floats:
    """Return how surely words translate each other, given how often they do and how often each occurs.

    With f and b the count's shares of the two frequencies, it is sqrt(sqrt(f b) max(f, b)) count / (count + 1.5).
    """
    forward, backward = (np.minimum(counts / side, 1) for side in (source_frequencies, target_frequencies))
    return np.sqrt(np.sqrt(forward * backward) * np.maximum(forward, backward)) * counts / (counts + _DOUBT)


def example_costs(source: TokenizedText, target: TokenizedText) -> Ints:
    """Return how poor an example each sentence pair makes: how far its lengths are from the ideal."""
    return np.abs(source.ids.lengths - _EXAMPLE_TOKENS) + np.abs(target.ids.lengths - _EXAMPLE_TOKENS)


def shares(words: Ints, counts: Floats) -> Floats:
    """Return each pair's share of the counts of its word on one side."""
    return counts / np.bincount(words, counts)[words]


class EntryColumns(NamedTuple):
    """The fields of `Entry`, with words and examples as numbers."""

    source: Ints
    target: Ints
    forward: Floats
    backward: Floats
    links: Ints
    confidence: Floats
    examples: Ints
    """Sentence numbers, which mean nothing where there are no sentences."""

    def take(self, rows: Ints | slice) -> "EntryColumns":
        return EntryColumns(*(column[rows] for column in self))

    def ranked(self, merits: Floats, words: Sequence[Sequence[str]]) -> "EntryColumns":
        """Sort by source word, and each one's entries by falling merit and confidence. Numbers and copies go last."""
        source_words, target_words = words
        order = np.lexsort((self.target, -self.confidence, -merits, self.source))
        best = order[np.diff(self.source[order], prepend=-1) != 0]
        is_last = np.zeros(len(source_words), bool)
        is_last[self.source[best]] = [
            goes_last(source_words[source], target_words[target])
            for source, target in zip(self.source[best].tolist(), self.target[best].tolist(), strict=True)
        ]
        return self.take(order[np.argsort(is_last[self.source[order]], kind="stable")])


@dataclass(frozen=True, repr=False, eq=False)
class _LazyEntries(Result[Entry]):
    columns: EntryColumns
    words: Sequence[Sequence[str]]
    sentences: Sequence[Sequence[str]]

    def __len__(self) -> int:
        return len(self.columns.source)

    def _entries(self, start: int, stop: int) -> Iterator[Entry]:
        part = self.columns.take(slice(start, stop))
        source_words, target_words = self.words
        sources = map(source_words.__getitem__, part.source.tolist())
        targets = map(target_words.__getitem__, part.target.tolist())
        figures = (column.tolist() for column in (part.forward, part.backward, part.links, part.confidence))
        examples = (take(side, part.examples) for side in self.sentences)
        return map(Entry, sources, targets, *figures, *examples)

    def _item(self, index: int) -> Entry:
        return next(self._entries(index, index + 1))

    def __iter__(self) -> Iterator[Entry]:
        starts = range(0, len(self), _MOST_LISTED)
        return chain.from_iterable(self._entries(start, start + _MOST_LISTED) for start in starts)


def as_entries(
    columns: EntryColumns, words: Sequence[Sequence[str]], sentences: Sequence[Sequence[str]] = ()
) -> Sequence[Entry]:
    """`words` and `sentences` are by side. Many entries stay in columns, since millions of tuples would not fit."""
    entries = _LazyEntries(columns, words, sentences)
    return entries if len(entries) > _MOST_LISTED else list(entries)


class SentenceSets(NamedTuple):
    """The distinct words of each sentence pair, with the best examples last, where `cooccurrences` looks for them."""

    order: Ints
    source: Ragged
    target: Ragged
    source_frequencies: Ints
    """In sentences."""
    target_frequencies: Ints

    @classmethod
    def of(cls, source: TokenizedText, target: TokenizedText, costs: Ints) -> "SentenceSets":
        order = np.argsort(-costs, kind="stable")
        source_sets, source_frequencies = as_sets(source.ids.take(order), len(source.forms))
        target_sets, target_frequencies = as_sets(target.ids.take(order), len(target.forms))
        return cls(order, source_sets, target_sets, source_frequencies, target_frequencies)
