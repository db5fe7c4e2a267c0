"""Documents, and pairs of documents that translate each other."""

import datetime
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.core.errors import BitextkitError, counted
from bitextkit.results.annotations.details import NO_DETAILS, Details, typed_properties
from bitextkit.results.annotations.document_codes import codes_by_sentence, document_codes, visible_length
from bitextkit.results.annotations.inline_codes import Formatted, InlineCode
from bitextkit.results.base import Result
from bitextkit.sharding.paged import Paged, Pager, section

_COLUMNS = ("sentences", "spans", "times", "labels", "translation", "as_written", "origins")


class SetAside(NamedTuple):
    """Text that a file shows but that is none of its sentences, such as a running head."""

    text: str
    reason: str


@dataclass(frozen=True, repr=False)
class Document(Result[str]):
    """A sequence of sentences."""

    sentences: Sequence[str]
    name: str = ""
    """The path within the folder that was read; documents are paired by it."""
    path: str = ""
    language: str | None = None
    paragraph_starts: Sequence[int] = ()
    """The sentences that open a paragraph. Empty where paragraphs are not known."""
    spans: Sequence[tuple[int, int]] = ()
    """Each sentence's code-point offsets in the text that was split."""
    times: Sequence[tuple[float, float]] = ()
    """When each sentence starts and ends, in seconds."""
    labels: Sequence[str] = ()
    """Each sentence's speaker, verse or article, named alike in both languages."""
    translation: Sequence[str] = ()
    """A machine translation of each sentence into the other language."""
    vectors: Floats | None = field(default=None, compare=False)
    """A row for each sentence, from a multilingual encoder."""
    markup: Sequence[tuple[str, int]] = ()
    """A page's tags, each with the length of the text after it."""
    date: datetime.date | None = None
    set_aside: Sequence[SetAside] = ()
    """What the reader kept out of the sentences, in the order of the file."""
    from_running_text: bool = field(default=False, compare=False)
    """Whether rules found the sentences, so that an aligner may know better."""
    as_written: Sequence[str] = field(default=(), compare=False)
    """The text at a sentence's span, where joining its lines has moved its characters; otherwise ""."""
    origins: Sequence[tuple[int, int]] = field(default=(), compare=False)
    """If an aligner has split the text anew: for each sentence, the start and stop of those it had been part of."""
    inline_codes: Sequence[InlineCode] = field(default=(), compare=False)
    """The whole text's formatting, links and placeholders. `formatted` gives a sentence's."""
    formatted_length: int = field(default=0, compare=False)
    """How many characters besides blanks the text has that the codes are for."""
    details: Details = field(default=NO_DETAILS, compare=False)
    """What a translation memory is to say about each of its units."""

    noun = "sentence"

    def __post_init__(self) -> None:
        for what in ("times", "labels", "translation"):
            count = len(getattr(self, what))
            if count and count != len(self.sentences):
                raise BitextkitError(
                    f"{self.path or 'The document'} has {counted(len(self), 'sentence')} but there are {count:,} "
                    f'lines of {what}. Give one for each sentence, as "bitextkit split" or --presplit cuts them.'
                )
        if self.vectors is not None and (
            np.ndim(self.vectors) != 2 or len(self.vectors) != len(self) or not np.isfinite(self.vectors).all()
        ):
            raise BitextkitError(
                f"{self.path or 'The document'} has {counted(len(self), 'sentence')} but its vectors have the shape "
                f"{np.shape(self.vectors)}. Give a row of finite numbers for each sentence."
            )

    def __len__(self) -> int:
        return len(self.sentences)

    def __iter__(self) -> Iterator[str]:
        return iter(self.sentences)

    def _item(self, index: int) -> str:
        return self.sentences[index]

    @property
    def may_be_resplit(self) -> bool:
        """A translation or a vector is of a whole sentence, so those that have one stay as they are."""
        return self.from_running_text and not self.translation and self.vectors is None

    def with_formatting(self, pieces: Sequence[Formatted]) -> "Document":
        """Return it with the codes of these `pieces`, which are its text cut up in any way."""
        if not any(piece.codes for piece in pieces):
            return self
        codes, length = document_codes(pieces)
        return replace(self, inline_codes=codes, formatted_length=length)

    @cached_property
    def _codes_by_sentence(self) -> Mapping[int, Sequence[InlineCode]]:
        sentences = list(self.sentences)
        if sum(map(visible_length, sentences)) != self.formatted_length:  # Other sentences were put in their place.
            return {}
        return codes_by_sentence(list(self.inline_codes), sentences)

    def formatted(self, number: int, text: str | None = None) -> Formatted:
        """Return a sentence with its inline codes. Giving its `text` saves looking that up."""
        codes = self._codes_by_sentence.get(number, ()) if self.inline_codes else ()
        return Formatted(self.sentences[number] if text is None else text, codes)

    def loaded(self) -> "Document":
        """Return it with its text in memory, for quick access in any order."""
        on_disk = [name for name in _COLUMNS if isinstance(getattr(self, name), Paged)]
        columns: dict[str, Any] = {name: list(getattr(self, name)) for name in on_disk}
        return replace(self, **columns) if columns else self

    def part(self, start: int, stop: int) -> "Document":
        """Return some neighbouring sentences to align, without codes. What was set aside stays with the first part."""
        if (start, stop) == (0, len(self)):
            return self
        columns: dict[str, Any] = {name: section(getattr(self, name), start, stop) for name in _COLUMNS}
        starts = self.paragraph_starts[
            bisect_left(self.paragraph_starts, start) : bisect_left(self.paragraph_starts, stop)
        ]
        return replace(
            self,
            **columns,
            paragraph_starts=[number - start for number in starts],
            vectors=None if self.vectors is None else self.vectors[start:stop],
            set_aside=() if start else self.set_aside,
            inline_codes=(),
        )


def paged_documents(documents: Iterable[Document]) -> list[Document]:
    """Return the documents with their text in shared pages, which can wait on disk. A few stay as they are."""
    pagers = {name: Pager[Any]() for name in (*_COLUMNS, "markup", "set_aside", "inline_codes")}
    sizes = dict.fromkeys(pagers, 0)
    names = [field.name for field in fields(Document)]
    parted = []
    for document in documents:
        values = {name: getattr(document, name) for name in names}
        spans = {}
        for name, pager in pagers.items():
            if size := len(values[name]):
                pager.extend(values[name])
                spans[name] = sizes[name], sizes[name] + size
                sizes[name] += size
            values[name] = ()
        parted.append((values, spans))
    columns = {name: pager.finish() for name, pager in pagers.items()}
    for values, spans in parted:
        values.update({name: section(columns[name], *span) for name, span in spans.items()})
    return [Document(**values) for values, _ in parted]


class DocumentPair(NamedTuple):
    """A document and its translation."""

    source: Document
    target: Document


@dataclass(frozen=True, repr=False)
class Pairing(Result[DocumentPair]):
    """A sequence of document pairs, with the documents that found no partner beside it."""

    pairs: Sequence[DocumentPair]
    unpaired_source: Sequence[Document] = ()
    unpaired_target: Sequence[Document] = ()
    scores: Sequence[float] = ()
    """From 0 to 1, for each pair; 1 for those that names decided."""

    noun = "document pair"

    @property
    def unpaired(self) -> list[Document]:
        return [*self.unpaired_source, *self.unpaired_target]

    @property
    def paths(self) -> list[str]:
        """The files that all the documents were read from."""
        return [document.path for documents in (*self.pairs, self.unpaired) for document in documents]

    def with_properties(self, properties: Mapping[str, str]) -> "Pairing":
        """Return it with properties such as {"client": "Acme"} for all that is aligned from its documents."""
        typed = typed_properties(properties)
        if not typed:
            return self

        def marked(documents: Iterable[Document]) -> list[Document]:
            return [replace(document, details=document.details.with_properties(typed)) for document in documents]

        pairs = [DocumentPair(*marked(pair)) for pair in self.pairs]
        return Pairing(pairs, marked(self.unpaired_source), marked(self.unpaired_target), self.scores)

    def __len__(self) -> int:
        return len(self.pairs)

    def _item(self, index: int) -> DocumentPair:
        return self.pairs[index]

    def _cells(self, item: DocumentPair) -> Sequence[str]:
        return [item.source.name, item.target.name]
