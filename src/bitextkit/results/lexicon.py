"""A bilingual dictionary."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from bitextkit.core.arrays import Ints
from bitextkit.results.base import Selectable
from bitextkit.sharding.paged import items_at, paged

NULL = "NULL"
"""In a verbatim lexicon, the partner of an unlinked word."""


class Entry(NamedTuple):
    """A word or term, and one of its translations."""

    source: str
    target: str
    forward: float
    """The share of the source word's links that go to the target word."""
    backward: float
    """The share of the target word's links that go to the source word."""
    links: int
    confidence: float = 0.0
    """From 0 to 1, and low for rare words; or an association measure."""
    source_example: str = ""
    target_example: str = ""


@dataclass(frozen=True, repr=False)
class Lexicon(Selectable[Entry]):
    """Entries grouped by source word, with each word's best translation first."""

    entries: Sequence[Entry]

    noun = "word pair"

    def __len__(self) -> int:
        return len(self.entries)

    def _item(self, index: int) -> Entry:
        return self.entries[index]

    def __iter__(self) -> Iterator[Entry]:
        return iter(self.entries)

    def _take(self, rows: Ints) -> "Lexicon":
        return Lexicon(items_at(self.entries, rows))

    def _cells(self, item: Entry) -> Sequence[str]:
        return [item.source, item.target, f"{item.forward:.2f}", f"{item.backward:.2f}", str(item.links)]

    @cached_property
    def _by_source(self) -> dict[str, list[Entry]]:
        entries: dict[str, list[Entry]] = {}
        for entry in self.entries:
            entries.setdefault(entry.source, []).append(entry)
        return entries

    def translations(self, word: str) -> list[Entry]:
        """Return the entries of a source word, best first."""
        return list(self._by_source.get(word) or self._by_source.get(word.lower(), []))

    def above(self, confidence: float) -> "Lexicon":
        """Return the entries that have at least this confidence."""
        return Lexicon(paged(entry for entry in self.entries if entry.confidence >= confidence))
