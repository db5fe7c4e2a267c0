"""Changes to where a document's sentences end, as a table that is small enough to come back from a shard.

A row has the columns below. An offset above 0 cuts the line there, and 0 joins the line to the one before it.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Ints, offsets_of
from bitextkit.results.document import Document, DocumentPair
from bitextkit.sentences.boundaries.candidates import meet_without_blank
from bitextkit.sentences.inputs.layout import Layout
from bitextkit.sharding.paged import paged
from bitextkit.text.scripts import joiner

DOCUMENT, SIDE, LINE, OFFSET = range(4)
NO_EDITS = np.empty((0, 4), np.int64)


class _Sentence(NamedTuple):
    """A row of a `Document`, whose columns have these names. It is None in those that the document lacks."""

    sentences: str
    spans: Any
    as_written: Any
    times: Any
    labels: Any
    origins: tuple[int, int]

    @property
    def written(self) -> str:
        return self.as_written or self.sentences


def _written_offsets(sentence: _Sentence) -> Sequence[int]:
    """Return where each character stands in the text that was split, counted from the sentence's start.

    Joining lines has only changed blanks and taken out hyphens.
    """
    if not sentence.as_written:
        return range(len(sentence.sentences))
    offsets = []
    position = 0
    for character in sentence.sentences:
        if not character.isspace():
            position = sentence.as_written.index(character, position) + 1
        offsets.append(position - 1)
    return offsets


def _cut(sentence: _Sentence, offsets: Sequence[int]) -> Iterator[_Sentence]:
    written_offsets = _written_offsets(sentence)
    for start, stop in pairwise([0, *offsets, len(sentence.sentences)]):
        text = sentence.sentences[start:stop].rstrip()
        piece = sentence._replace(sentences=text)
        if sentence.spans:
            first, end = written_offsets[start], written_offsets[start + len(text) - 1] + 1
            span = sentence.spans[0] + first, sentence.spans[0] + end
            piece = piece._replace(spans=span, as_written=sentence.as_written and sentence.as_written[first:end])
        yield piece


def _has_words(sentence: _Sentence) -> bool:
    return any(map(str.isalnum, sentence.sentences))


def _joined(first: _Sentence, second: _Sentence) -> _Sentence:
    between = second.spans[0] - first.spans[1] if first.spans else not meet_without_blank(first.sentences)
    blank = joiner(first.sentences, second.sentences) if between else ""
    joined = first._replace(sentences=first.sentences + blank + second.sentences)
    if first.spans:
        written = first.written + " " * between + second.written
        as_written = "" if written == joined.sentences else written
        joined = joined._replace(spans=(first.spans[0], second.spans[1]), as_written=as_written)
    if first.times:
        joined = joined._replace(times=(first.times[0], second.times[1]))
    # A quotation mark that changes sentences does not make one of two.
    with_words = [part for part in (first, second) if _has_words(part)] or [first, second]
    return joined._replace(origins=(with_words[0].origins[0], with_words[-1].origins[1]))


def _columns(document: Document) -> dict[str, Sequence[Any]]:
    """Return the columns of `_Sentence`, in its order."""
    nothing = [None] * len(document)
    return {
        "sentences": list(document.sentences),
        "spans": list(document.spans) or nothing,
        "as_written": list(document.spans and document.as_written) or [""] * len(document),
        "times": list(map(tuple, document.times)) or nothing,
        "labels": list(document.labels) or nothing,
        "origins": list(document.origins or pairwise(range(len(document) + 1))),
    }


def edits_at(layout: Layout, side: int, by_rules: Bools, offsets: Ints, positions: Ints) -> Ints:
    """Return the edits that make or remove breaks at these positions of a side's pieces; see `Pieces`."""
    sentences = np.cumsum(by_rules)[positions] - 1
    documents, lines = layout.stripped[side].documents[sentences], layout.stripped[side].line_numbers[sentences]
    return np.column_stack([documents, np.full_like(documents, side), lines, offsets[positions]])


def new_numbers(edits: Ints, lines: Ints) -> Ints:
    """Return the number that each of these lines has after one document's edits, which must not join it."""
    order = edits[:, LINE].argsort()
    gains = offsets_of(np.where(edits[order, OFFSET] > 0, 1, -1))
    return np.asarray(lines + gains[edits[order, LINE].searchsorted(lines)])


def old_numbers(edits: Ints, line_count: int, sentences: Ints) -> Ints:
    """Return the line with which each of these sentences started before one document's edits, or -1 for a new start."""
    lines = np.setdiff1d(np.arange(line_count + 1), edits[edits[:, OFFSET] == 0, LINE])
    numbers = np.full(line_count + len(edits) + 1, -1)
    numbers[new_numbers(edits, lines)] = lines
    return np.asarray(numbers[sentences])


def _edited(document: Document, edits: Iterable[Sequence[int]]) -> Document:
    """The `edits` are in order. Only the lines that they touch are taken apart."""
    old = _columns(document)
    new: dict[str, list[Any]] = {name: [] for name in old}
    paragraph_starts: list[int] = []
    copied = 0

    def copy_up_to(line: int) -> None:
        gain = len(new["sentences"]) - copied
        starts = document.paragraph_starts
        paragraph_starts.extend(start + gain for start in starts[len(paragraph_starts) : bisect_right(starts, line)])
        for name, column in new.items():
            column += old[name][copied:line]

    for line, of_line in groupby(edits, itemgetter(LINE)):
        copy_up_to(line)
        copied = line + 1
        offsets = [edit[OFFSET] for edit in of_line]
        sentence = _Sentence(*[column[line] for column in old.values()])
        pieces = list(_cut(sentence, list(filter(None, offsets))))
        if offsets[0] == 0:
            pieces[0] = _joined(_Sentence(*[column.pop() for column in new.values()]), pieces[0])
        for column, values in zip(new.values(), zip(*pieces, strict=True), strict=True):
            column += values
    copy_up_to(len(document))
    columns: dict[str, Any] = {name: paged(column) if any(column) else () for name, column in new.items()}
    return replace(document, **columns, paragraph_starts=paragraph_starts)


def by_document(edits: Ints) -> dict[tuple[int, int], Ints]:
    """Return the edits of each document pair's side that has some."""
    edits = edits[np.lexsort((edits[:, SIDE], edits[:, DOCUMENT]))]
    changes = np.flatnonzero(np.diff(edits[:, [DOCUMENT, SIDE]], axis=0).any(axis=1)) + 1
    return {(int(rows[0, DOCUMENT]), int(rows[0, SIDE])): rows for rows in np.split(edits, changes) if len(rows)}


def edited(pairs: Sequence[DocumentPair], edits: Ints) -> Sequence[DocumentPair]:
    """Return the documents with their new sentences. A piece has the times and label of the sentence it was part of."""
    if not len(edits):
        return pairs
    new_pairs = list(pairs)
    in_order = edits[np.lexsort(edits.T[::-1])].tolist()
    for (number, side), rows in groupby(in_order, itemgetter(DOCUMENT, SIDE)):
        documents = list(new_pairs[number])
        documents[side] = _edited(documents[side], rows)
        new_pairs[number] = DocumentPair(*documents)
    return new_pairs
