"""From documents to the lattice: which lines are sentences, and where beads must stop.

Blank lines and the markers `<p>` and `.EOA` are fillers. They are not aligned, but `bead_lines` puts each in a bead.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, compress, pairwise
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints, offsets_of
from bitextkit.core.threads import parallel_map
from bitextkit.results.document import Document, DocumentPair
from bitextkit.sentences.inputs.labels_and_times import after_captions, labels_in, shared_labels
from bitextkit.sentences.inputs.side import SOURCE, TARGET, Side, Sides, Structure

MARKERS = ("<p>", ".EOA")
_FILLERS = frozenset(["", *MARKERS])


def sentence_count(document: Document) -> int:
    return sum(line.strip() not in _FILLERS for line in document.sentences)


class _Markers(NamedTuple):
    documents: Ints
    positions: Ints
    """How many sentences come before each."""


class StrippedSide(NamedTuple):
    """All the documents of one side, end to end and without their fillers."""

    sentences: list[str]
    offsets: Ints
    """Where each document's sentences start."""
    documents: Ints
    """Each sentence's document."""
    line_numbers: Ints
    """Each sentence's line in its document."""
    line_offsets: Ints
    """Where each document's lines start, with the fillers."""
    paragraph_ends: Bools
    markers: dict[str, _Markers]

    @classmethod
    def of(cls, documents: Sequence[Document]) -> StrippedSide:
        texts = [document.sentences for document in documents]
        line_offsets = offsets_of(list(map(len, texts)))
        document_of_line = np.arange(len(documents)).repeat(np.diff(line_offsets))
        lines = list(map(str.strip, chain.from_iterable(texts)))
        is_filler = np.fromiter(map(_FILLERS.__contains__, lines), bool, len(lines))
        sentences_before = offsets_of(~is_filler)

        ends_paragraph = np.zeros(len(lines), bool)
        ends_paragraph[:-1] = is_filler[1:] & (np.diff(document_of_line) == 0)
        starts = zip(documents, line_offsets.tolist(), strict=False)
        last_lines = [start + line - 1 for document, start in starts for line in document.paragraph_starts if line]
        ends_paragraph[last_lines] = True

        fillers = np.flatnonzero(is_filler)
        filler_texts = np.array([lines[line] for line in fillers.tolist()], str)
        marker_lines = {marker: fillers[filler_texts == marker] for marker in MARKERS}
        kept = np.flatnonzero(~is_filler)
        return cls(
            sentences=list(compress(lines, (~is_filler).tolist())),
            offsets=sentences_before[line_offsets],
            documents=document_of_line[kept],
            line_numbers=kept - line_offsets[document_of_line[kept]],
            line_offsets=line_offsets,
            paragraph_ends=ends_paragraph[kept],
            markers={kind: _Markers(document_of_line[at], sentences_before[at]) for kind, at in marker_lines.items()},
        )

    @property
    def continued(self) -> Bools:
        """Which sentences the next one follows in the same paragraph."""
        return ~self.paragraph_ends & self._followed

    @property
    def _followed(self) -> Bools:
        return np.asarray(np.diff(self.documents, append=-1) == 0)

    def count_by_document(self, documents: Ints) -> Ints:
        return np.bincount(documents, minlength=len(self.offsets) - 1)

    def paragraph_breaks(self) -> Ints:
        """Return how many there are inside each document."""
        return self.count_by_document(self.documents[self.paragraph_ends & self._followed])

    def rows(self, document: int) -> slice:
        """Return where a document's sentences lie."""
        return slice(*self.offsets[document : document + 2].tolist())


class Layout:
    """Document pairs laid end to end. Markers that both sides have equally often divide a pair into sections."""

    def __init__(self, pairs: Sequence[DocumentPair]) -> None:
        self.pairs = [DocumentPair(pair.source.loaded(), pair.target.loaded()) for pair in pairs]
        self.stripped = [StrippedSide.of([pair[side] for pair in self.pairs]) for side in (SOURCE, TARGET)]
        self.corners = np.column_stack([side.offsets for side in self.stripped])
        """The point at which each pair starts, and then the last point."""

    @property
    def may_be_resplit(self) -> bool:
        return any(document.may_be_resplit for pair in self.pairs for document in pair)

    def sentences(self, side: int) -> list[str]:
        return self.stripped[side].sentences

    def sides(self, glosses: Sequence[str] = (), vectors: tuple[Floats, Floats] | None = None) -> Sides:
        """`glosses` translate the source's sentences."""
        structures, labels = self.structures()

        def side_of(side: int) -> Side:
            rows = Side.of(self.sentences(side), structures[side], labels[side], glosses if side == SOURCE else ())
            return replace(rows, vectors=vectors[side]) if vectors else rows

        source, target = parallel_map(side_of, (SOURCE, TARGET))
        return source, target

    def structures(self, unmarked: Sequence[bool] = (False, False)) -> tuple[list[Structure], list[Ints]]:
        """Return each side's structure and labels. The sentences of an `unmarked` side are still to be found."""
        paragraphs_compare = self._paragraphs_compare(unmarked)
        structures = [self._structure(side, paragraphs_compare) for side in (SOURCE, TARGET)]
        label_texts = [self._labels(side) for side in (SOURCE, TARGET)]
        return structures, shared_labels(label_texts, [structure.section_offsets for structure in structures])

    def _paragraphs_compare(self, unmarked: Sequence[bool]) -> Bools:
        """In a pair, paragraphs say nothing if one side has far more, or has one for every sentence."""
        counts = np.array([side.paragraph_breaks() for side in self.stripped])
        for_every_sentence = counts >= 0.97 * (np.diff(self.corners, axis=0).T - 1)
        for_every_sentence[np.array(unmarked)] = False
        return np.asarray(~for_every_sentence.any(axis=0) & (counts.max(axis=0) <= 2 * counts.min(axis=0)))

    def _section_offsets(self, side: int) -> Ints:
        """A pair is divided at the marker that both sides have equally often, and at `.EOA` rather than `<p>`."""
        offsets = [self.stripped[side].offsets]
        undivided = np.ones(len(self.pairs), bool)
        for marker in reversed(MARKERS):
            source, target = (both.count_by_document(both.markers[marker].documents) for both in self.stripped)
            divides = undivided & (source == target) & (source > 0)
            documents, positions = self.stripped[side].markers[marker]
            offsets.append(positions[divides[documents]])
            undivided &= ~divides
        return np.sort(np.concatenate(offsets))

    def _structure(self, side: int, paragraphs_compare: Bools) -> Structure:
        stripped = self.stripped[side]
        barriers = [markers.positions for markers in stripped.markers.values()]
        times = np.full((len(stripped.sentences), 2), np.nan)
        for number, pair in enumerate(self.pairs):
            if len(pair[side].times):
                rows = stripped.rows(number)
                times[rows] = np.array(pair[side].times, float)[stripped.line_numbers[rows]]
                barriers.append(rows.start + np.array(after_captions(stripped.sentences[rows], times[rows]), np.int64))
        paragraph_ends = stripped.paragraph_ends & paragraphs_compare[stripped.documents]
        return Structure(self._section_offsets(side), np.concatenate(barriers), paragraph_ends, times)

    def _labels(self, side: int) -> list[str]:
        stripped = self.stripped[side]
        labels = labels_in(stripped.sentences)
        for number, pair in enumerate(self.pairs):
            if pair[side].labels:
                rows = stripped.rows(number)
                given = [pair[side].labels[line].strip() for line in stripped.line_numbers[rows].tolist()]
                # A label that every sentence carries speaks only where it changes.
                labels[rows] = ["" if label == before else label for before, label in pairwise(["", *given])]
        return labels

    def translations(self) -> list[str]:
        """Return the given translation of each source sentence, or nothing if no document has any."""
        by_document = [pair.source.translation for pair in self.pairs]
        if not any(by_document):
            return []
        source = self.stripped[SOURCE]
        places = zip(source.documents.tolist(), source.line_numbers.tolist(), strict=True)
        return [by_document[document][line] if by_document[document] else "" for document, line in places]
