"""A bilingual dictionary, and a glossary of a subject's terms."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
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


class Translation(NamedTuple):
    """One way in which a term was translated, with its inflected forms counted together."""

    target: str
    occurrences: int
    """How often it translates the term."""
    target_occurrences: int
    """How often the target text has it at all."""
    source_example: str
    target_example: str


class Term(NamedTuple):
    source: str
    score: float
    """From 0 to 1. It ranks the terms, and is no probability."""
    occurrences: int
    """Of all its forms, whether a translation was found for them or not."""
    translations: tuple[Translation, ...]
    """The commonest first. There are several only if the term was translated inconsistently."""
    variants: tuple[str, ...] = ()
    """Its other inflected forms."""

    @property
    def target(self) -> str:
        return self.translations[0].target

    @property
    def inconsistent(self) -> bool:
        return len(self.translations) > 1

    @property
    def inconsistency(self) -> str:
        """The translations with their counts, or "" if there is only one."""
        counted = (f"{translation.target} ({translation.occurrences})" for translation in self.translations)
        return "; ".join(counted) if self.inconsistent else ""


@dataclass(frozen=True, repr=False)
class Glossary(Selectable[Term]):
    """Terms, the most telling first."""

    terms: Sequence[Term] = ()
    source_language: str | None = None
    target_language: str | None = None

    noun = "term"

    def __len__(self) -> int:
        return len(self.terms)

    def _item(self, index: int) -> Term:
        return self.terms[index]

    def _take(self, rows: Ints) -> "Glossary":
        return replace(self, terms=[self.terms[row] for row in rows.tolist()])

    def _cells(self, item: Term) -> Sequence[str]:
        return [item.source, item.inconsistency or item.target, f"{item.score:.2f}", str(item.occurrences)]

    @property
    def inconsistent(self) -> "Glossary":
        """The terms that were translated in more than one way."""
        return self.select(lambda term: term.inconsistent)
