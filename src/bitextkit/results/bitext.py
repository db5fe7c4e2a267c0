"""Aligned sentences."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, repeat
from typing import Any, NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints, Ragged, offsets_of, ranges
from bitextkit.core.errors import BitextkitError
from bitextkit.results.annotations.details import Details, typed_properties
from bitextkit.results.annotations.inline_codes import Formatted, joined
from bitextkit.results.base import Selectable
from bitextkit.results.beads import Beads, NumberedBead, as_first_split
from bitextkit.results.document import DocumentPair
from bitextkit.results.places import documents_of, new_places, sizes_of, starts_of
from bitextkit.sharding.paged import Paged, Pager, in_pages, items_at, mapped, paged, rows_of, section, take

DOCUMENT_KEYS = ("source_document", "target_document")
"""What the names of a pair's documents are called, in `Bitext.metadata` and in tables."""
CODE_KEYS = ("source_codes", "target_codes")
DETAIL_KEYS = ("details", "source_details", "target_details")
SCORE_KEY = "score_origin"
"""Where it is empty, 1 stands for no score, and so does 0 on a pair with one side."""
GIVEN = "given"
NOT_GIVEN = "none"


class Bead(NamedTuple):
    """Some source sentences and the target sentences that translate them. One side may be empty."""

    source: str
    target: str
    score: float
    """The probability that the bead is right; 0 where a side is empty."""
    source_indices: range
    target_indices: range
    document: int
    """The position of its document pair in `Bitext.documents`."""
    source_document: str = ""
    """The name of the document that the source is from. Empty if it is not known."""
    target_document: str = ""


def runs_of_sentences(pairs: Sequence[DocumentPair], places: Ints, side: int) -> Iterator[Sequence[str]]:
    """Yield each bead's sentences on one side."""
    for page in in_pages(places):
        sizes = sizes_of(page, side)
        rows = Ragged(ranges(starts_of(page, side), sizes), offsets_of(sizes))
        firsts = np.flatnonzero(np.diff(documents_of(page), prepend=-1))
        bounds = rows.offsets[np.append(firsts, len(page))].tolist()
        sentences: list[str] = []
        for document, (start, stop) in zip(documents_of(page)[firsts].tolist(), pairwise(bounds), strict=True):
            sentences += take(pairs[document][side].sentences, rows.values[start:stop])
        yield from (sentences[start:stop] for start, stop in pairwise(rows.offsets.tolist()))


def _bead(source: str, target: str, score: float, place: Sequence[int], names: Sequence[str] = ()) -> Bead:
    document, source_start, source_stop, target_start, target_stop = place
    source_indices, target_indices = range(source_start, source_stop), range(target_start, target_stop)
    return Bead(source, target, score, source_indices, target_indices, document, *names)


def _common_language(first: str | None, second: str | None) -> str | None:
    if first and second and first != second:
        raise BitextkitError(f"One bitext has {first} where the other has {second}. Read both with the same languages.")
    return first or second


@dataclass(frozen=True, repr=False, eq=False)
class Bitext(Selectable[Bead]):
    """A sequence of beads, stored by column."""

    sources: Sequence[str]
    targets: Sequence[str]
    scores: Floats
    places: Ints
    """A row for each bead, which the functions of `results.places` read."""
    documents: Sequence[DocumentPair] = ()
    source_language: str | None = None
    target_language: str | None = None
    tokenized: bool = False
    """Whether the text is already cut into tokens, by ASCII blanks and tabs."""
    first_line: int = 1
    """The line of its file that holds the first pair; later than 1 under a header."""
    metadata: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """What a file said about its pairs: by name, a column with a text for each pair, empty where it said nothing.

    A name that starts with "source_" or "target_" belongs to that side. `document_names`, `formatted`, `details` and
    `given_scores` read the columns that bitextkit keeps here.
    """

    noun = "bead"

    @classmethod
    def from_lines(cls, sources: Sequence[str], targets: Sequence[str], *, tokenized: bool = False) -> Bitext:
        """Pair line N of `sources` with line N of `targets`."""
        if isinstance(sources, str) or isinstance(targets, str):
            raise BitextkitError("Each side of a bitext is a list of strings, not one string.")
        if len(sources) != len(targets):
            raise BitextkitError(
                f"The source has {len(sources):,} lines but the target has {len(targets):,}. "
                "A bitext needs one pair per line; use align_sentences first."
            )
        lines = np.arange(len(sources), dtype=np.int32)
        spans = np.column_stack([lines, lines + 1])
        places = new_places(np.zeros_like(lines), spans, spans)
        sources, targets = (side if isinstance(side, Paged) else tuple(side) for side in (sources, targets))
        return cls(sources, targets, mapped(np.ones(len(sources))), mapped(places), tokenized=tokenized)

    @classmethod
    def from_parts(cls, parts: Iterable[Bitext]) -> Bitext:
        """Join runs of lines, holding one at a time."""
        sources, targets = Pager[str](), Pager[str]()
        scores = [np.empty(0)]
        columns: dict[str, Pager[str]] = {}
        for part in parts:
            metadata = part._metadata_with_documents()
            for key in metadata:
                if key not in columns:
                    columns[key] = Pager[str]()
                    columns[key].extend(repeat("", sum(map(len, scores))))
            for key, column in columns.items():
                column.extend(metadata.get(key) or repeat("", len(part)))
            sources.extend(part.sources)
            targets.extend(part.targets)
            scores.append(part.scores)
        return replace(
            cls.from_lines(sources.finish(), targets.finish()),
            scores=mapped(np.concatenate(scores)),
            metadata={key: column.finish() for key, column in columns.items()},
        )

    @classmethod
    def of_documents(
        cls, pairs: Sequence[DocumentPair], places: Ints, scores: Floats, join: Callable[[Sequence[str]], str]
    ) -> Bitext:
        """Return the beads at `places`, whose sentences `join` makes one text of."""
        sources, targets = (paged(map(join, runs_of_sentences(pairs, places, side))) for side in (0, 1))
        languages = (pairs[0].source.language, pairs[0].target.language) if pairs else (None, None)
        return cls(sources, targets, scores, places, pairs, *languages)

    def __len__(self) -> int:
        return len(self.sources)

    def _item(self, index: int) -> Bead:
        place = self.places[index].tolist()
        if self.documents:
            names = [document.name for document in self.documents[documents_of(self.places)[index]]]
        else:
            names = [self.metadata[key][index] if key in self.metadata else "" for key in DOCUMENT_KEYS]
        return _bead(self.sources[index], self.targets[index], float(self.scores[index]), place, names)

    def __iter__(self) -> Iterator[Bead]:
        return map(_bead, self.sources, self.targets, rows_of(self.scores), rows_of(self.places), self.document_names())

    def document_names(self) -> Iterator[tuple[str, str]]:
        """Yield the names of each pair's source document and target document. An unknown name is empty."""
        if self.documents:
            names = [(source.name, target.name) for source, target in self.documents]
            return map(names.__getitem__, rows_of(documents_of(self.places)))
        sources, targets = (self.metadata.get(key) or repeat("", len(self)) for key in DOCUMENT_KEYS)
        return zip(sources, targets, strict=True)

    def _metadata_with_documents(self) -> Mapping[str, Sequence[str]]:
        if not self.documents:
            return self.metadata
        columns = {key: paged(names[side] for names in self.document_names()) for side, key in enumerate(DOCUMENT_KEYS)}
        if self._has_formatted_sentences():
            columns |= {key: paged(map(Formatted.stored, self.formatted(side))) for side, key in enumerate(CODE_KEYS)}
        if any(any(pair.source.details) for pair in self.documents):
            columns[DETAIL_KEYS[0]] = paged(self.stored_details())
        columns[SCORE_KEY] = self.metadata.get(SCORE_KEY) or paged(repeat(GIVEN, len(self)))
        return {**self.metadata, **columns}

    @property
    def has_formatting(self) -> bool:
        """Whether any pair may have inline codes."""
        return any(key in self.metadata for key in CODE_KEYS) or self._has_formatted_sentences()

    def _has_formatted_sentences(self) -> bool:
        return any(document.inline_codes for pair in self.documents for document in pair)

    def _formatted_sentences(self, side: int) -> Iterator[Sequence[Formatted]]:
        runs = runs_of_sentences(self.documents, self.places, side)
        numbers, starts = rows_of(documents_of(self.places)), rows_of(starts_of(self.places, side))
        for number, start, texts in zip(numbers, starts, runs, strict=True):
            document = self.documents[number][side]
            yield [document.formatted(line, text) for line, text in enumerate(texts, start)]

    def formatted(self, side: int) -> Iterator[Formatted]:
        """Yield each source (0) or target (1) with its formatting, links and placeholders."""
        texts = self.targets if side else self.sources
        if CODE_KEYS[side] not in self.metadata:
            if self._has_formatted_sentences():
                return map(joined, self._formatted_sentences(side), texts)
            return map(Formatted, texts)
        pairs = zip(self.metadata[CODE_KEYS[side]], texts, strict=True)
        return (Formatted.from_stored(stored).fitted_to(text) if stored else Formatted(text) for stored, text in pairs)

    def stored_details(self, side: int | None = None) -> Iterable[str]:
        key = DETAIL_KEYS[0 if side is None else 1 + side]
        if key in self.metadata:
            return self.metadata[key]
        if side is None and self.documents:
            of_documents = [source.details.stored() for source, _ in self.documents]
            return map(of_documents.__getitem__, rows_of(documents_of(self.places)))
        return repeat("", len(self))

    def details(self, side: int | None = None) -> Iterator[Details]:
        """Yield each pair's id, dates, authors, properties and notes; or those of its source (0) or target (1)."""
        return map(Details.from_stored, self.stored_details(side))

    def with_properties(self, properties: Mapping[str, str]) -> Bitext:
        """Return it with properties such as {"client": "Acme"} on every pair, for TMX and XLIFF."""
        typed = typed_properties(properties)
        if not typed:
            return self
        column = paged(details.with_properties(typed).stored() for details in self.details())
        return replace(self, metadata={**self.metadata, DETAIL_KEYS[0]: column})

    def given_scores(self) -> Iterator[float | None]:
        """Yield each score, or None where no aligner, person or file gave one."""
        origins = self.metadata.get(SCORE_KEY) or repeat(GIVEN if self.documents else "", len(self))
        for (source, target, score), origin in zip(self.scored_texts(), origins, strict=True):
            if score in (0, 1):
                two_sided = bool(source.strip() and target.strip())
                is_given = origin == GIVEN and two_sided if score else origin == GIVEN or two_sided
            else:
                is_given = origin != NOT_GIVEN
            yield score if is_given else None

    def scored_texts(self) -> Iterator[tuple[str, str, float]]:
        """Yield each pair's source, target and score, which is quicker than making beads."""
        return zip(self.sources, self.targets, rows_of(self.scores), strict=True)

    def _cells(self, item: Bead) -> Sequence[str]:
        return [item.source, item.target, f"{item.score:.2f}"]

    @property
    def two_sided(self) -> Bools:
        """Which beads have text on both sides."""
        sides = zip(self.sources, self.targets, strict=True)
        return np.fromiter((bool(source.strip() and target.strip()) for source, target in sides), bool, len(self))

    def above(self, score: float) -> Bitext:
        """Return the two-sided beads that score at least `score`."""
        return self.select(self.two_sided & (self.scores >= score))

    def _take(self, rows: Ints) -> Bitext:
        return replace(
            self,
            sources=items_at(self.sources, rows),
            targets=items_at(self.targets, rows),
            scores=self.scores[rows],
            places=self.places[rows],
            first_line=1,
            metadata={key: items_at(column, rows) for key, column in self.metadata.items()},
        )

    def _followed_by(self, other: BitextLike) -> Bitext:
        """Beads keep their places if both bitexts have documents. Otherwise they become lines."""
        more = as_bitext(other)
        source_language = _common_language(self.source_language, more.source_language)
        target_language = _common_language(self.target_language, more.target_language)
        if self.tokenized != more.tokenized:
            raise BitextkitError("One of the bitexts is tokenised and the other is not. Read both in the same way.")
        whole = Bitext.from_parts([self, more])
        if self.documents and more.documents:
            same_documents = more.documents is self.documents
            later_places = more.places.copy()
            documents_of(later_places)[:] += 0 if same_documents else len(self.documents)
            documents = self.documents if same_documents else [*self.documents, *more.documents]
            whole = replace(whole, places=np.vstack([self.places, later_places]), documents=documents)
        return replace(
            whole, source_language=source_language, target_language=target_language, tokenized=self.tokenized
        )

    def _numbered_beads(self) -> list[NumberedBead]:
        blank = [""] * len(self)
        beads = map(_bead, blank, blank, self.scores.tolist(), self.places.tolist())
        return [NumberedBead(tuple(bead.source_indices), tuple(bead.target_indices), bead.score) for bead in beads]

    def beads(self) -> Beads:
        """Return the beads as numbers alone, of the sentences that the aligner was given.

        Beads that hold pieces of one such sentence become one.
        """
        if documents_of(self.places).any():
            raise BitextkitError("Sentence numbers describe one document pair. Use by_document, or write to a folder.")
        beads = self._numbered_beads()
        return as_first_split(beads, self.documents[0]) if self.documents else Beads(beads)

    def by_document(self) -> list[Bitext]:
        """Return one bitext for each document pair, with its beads in the order that they have here."""
        if not self.documents and any(key in self.metadata for key in DOCUMENT_KEYS):
            rows: dict[tuple[str, str], list[int]] = {}
            for row, names in enumerate(self.document_names()):
                rows.setdefault(names, []).append(row)
            return list(map(self.select, rows.values()))
        documents = documents_of(self.places)
        if (np.diff(documents) < 0).any():
            return self.select(np.argsort(documents, kind="stable")).by_document()
        bounds = documents.searchsorted(np.arange(len(self.documents) + 1))
        places = self.places.astype(np.int64)
        documents_of(places)[:] = 0
        return [
            replace(
                self,
                sources=section(self.sources, start, stop),
                targets=section(self.targets, start, stop),
                scores=self.scores[start:stop],
                places=places[start:stop],
                documents=[pair],
                metadata={key: section(column, start, stop) for key, column in self.metadata.items()},
            )
            for pair, (start, stop) in zip(self.documents, pairwise(bounds), strict=True)
        ]


BitextLike = Bitext | Iterable[Sequence[Any]] | Iterable[Mapping[str, Any]]
"""A bitext; beads; pairs of strings or of token lists; or a table, such as dicts, a DataFrame or a `datasets` set."""


def joined_tokens(tokens: object) -> str:
    """Return a list of tokens as a line of tokenised text."""
    if isinstance(tokens, str) or not isinstance(tokens, Iterable):
        raise BitextkitError("Give the source and the target as two strings, or as two lists of tokens.")
    tokens = list(tokens)
    for token in tokens:
        if not isinstance(token, str) or len(token.encode(errors="replace").split()) != 1:
            raise BitextkitError(f"{token!r} is not a token. Each must be a string that is not empty and has no blank.")
    return " ".join(tokens)


def _sides_of(pair: object, number: int, kind: type) -> tuple[Any, Any]:
    sides = pair.tolist() if isinstance(pair, np.ndarray) else pair
    match sides:
        case Bead(source=source, target=target) | [source, target] if all(
            isinstance(side, str) == (kind is str) for side in (source, target)
        ):
            return source, target
    raise BitextkitError(
        f"Item {number} is not a (source, target) pair of {'strings' if kind is str else 'token lists'}. "
        "For two lists use Bitext.from_lines; for files use read_bitext."
    )


def rows_in(table: Any) -> list[Any]:
    """Return the rows of anything that holds some. Those of a data frame are dicts."""
    if hasattr(table, "to_dicts"):  # Polars.
        return list(table.to_dicts())
    if hasattr(table, "to_pylist"):  # Arrow.
        return list(table.to_pylist())
    if hasattr(table, "notna"):  # pandas.
        return list(table.astype(object).where(table.notna(), None).to_dict("records"))
    return list(table) if isinstance(table, Iterable) else [table]


def as_bitext(pairs: BitextLike) -> Bitext:
    if isinstance(pairs, Bitext):
        return pairs
    rows = rows_in(pairs)
    match rows:
        case [Mapping(), *_]:
            from bitextkit.formats.bitexts.read import read_bitext  # An upward import; see pyproject.toml.

            return read_bitext(rows)
        case [[list() | tuple(), list() | tuple()], *_]:
            sides = [_sides_of(pair, number, list) for number, pair in enumerate(rows)]
            sources, targets = (list(map(joined_tokens, side)) for side in zip(*sides, strict=True))
            return Bitext.from_lines(sources, targets, tokenized=True)
    texts = [_sides_of(pair, number, str) for number, pair in enumerate(rows)]
    return Bitext.from_lines([source for source, _ in texts], [target for _, target in texts])
