"""From documents to the lattice: which lines are sentences, and where beads must stop.

Blank lines and the markers `<p>` and `.EOA` are fillers. They are not aligned, but `bead_lines` puts each in a bead.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints
from bitextkit.results.document import Document, DocumentPair
from bitextkit.sentences.inputs.labels_and_times import after_captions, label_in, shared_labels
from bitextkit.sentences.inputs.side import SOURCE, TARGET, Side, Sides, Structure

MARKERS = ("<p>", ".EOA")
_FILLERS = frozenset(["", *MARKERS])


def sentence_count(document: Document) -> int:
    return sum(line.strip() not in _FILLERS for line in document.sentences)


def _labels(document: Document, line_numbers: Sequence[int], sentences: Sequence[str]) -> list[str]:
    if not document.labels:
        return list(map(label_in, sentences))
    given = [document.labels[number].strip() for number in line_numbers]
    # A label that every sentence carries speaks only where it changes.
    return ["" if label == before else label for before, label in pairwise(["", *given])]


class StrippedDocument(NamedTuple):
    """A document without its fillers."""

    line_numbers: list[int]
    sentences: list[str]
    paragraph_ends: Bools
    labels: list[str]
    times: Floats
    markers: dict[str, list[int]]
    """For each kind of marker, how many sentences come before each one."""

    @classmethod
    def of(cls, document: Document) -> StrippedDocument:
        lines = [line.strip() for line in document.sentences]
        line_numbers = [number for number, line in enumerate(lines) if line not in _FILLERS]
        fillers = [number for number, line in enumerate(lines) if line in _FILLERS]
        sentences = [lines[number] for number in line_numbers]
        opens_paragraph = np.zeros(len(lines) + 1, bool)
        opens_paragraph[[*document.paragraph_starts, *fillers]] = True
        paragraph_ends = opens_paragraph[1:][line_numbers]
        markers: dict[str, list[int]] = {marker: [] for marker in MARKERS}
        for fillers_before, number in enumerate(fillers):
            if lines[number] in markers:
                markers[lines[number]].append(number - fillers_before)
        if len(document.times):
            times = np.array(document.times, float)[line_numbers]
        else:
            times = np.full((len(sentences), 2), np.nan)
        return cls(line_numbers, sentences, paragraph_ends, _labels(document, line_numbers, sentences), times, markers)

    def continued(self) -> Bools:
        """Return which sentences the next one follows in the same paragraph."""
        return ~self.paragraph_ends & (np.arange(len(self.sentences), 0, -1) > 1)


def _paragraphs_compare(both: Sequence[StrippedDocument], unmarked: Sequence[bool]) -> bool:
    """Paragraphs say nothing if one side has far more, or has one for every sentence."""
    counts = []
    for document, is_unmarked in zip(both, unmarked, strict=True):
        counts.append(int(document.paragraph_ends[:-1].sum()))
        if counts[-1] >= 0.97 * (len(document.sentences) - 1) and not is_unmarked:
            return False
    return max(counts) <= 2 * min(counts)


def _section_marker(source: StrippedDocument, target: StrippedDocument) -> str | None:
    """Return the marker that both sides have equally often, and `.EOA` rather than `<p>`."""
    shared = [marker for marker in MARKERS if 0 < len(source.markers[marker]) == len(target.markers[marker])]
    return shared[-1] if shared else None


class Layout:
    """Document pairs laid end to end. Markers that both sides have equally often divide a pair into sections."""

    def __init__(self, pairs: Sequence[DocumentPair]) -> None:
        self.pairs = [DocumentPair(pair.source.loaded(), pair.target.loaded()) for pair in pairs]
        self.documents = [(StrippedDocument.of(pair.source), StrippedDocument.of(pair.target)) for pair in self.pairs]
        sizes = [(len(source.sentences), len(target.sentences)) for source, target in self.documents]
        self.corners = np.cumsum([(0, 0), *sizes], axis=0)
        """The point at which each pair starts, and then the last point."""

    def sentences(self, side: int) -> list[str]:
        return [sentence for both in self.documents for sentence in both[side].sentences]

    def sides(self, glosses: Sequence[str] = (), vectors: tuple[Floats, Floats] | None = None) -> Sides:
        """`glosses` translate the source's sentences."""
        structures, labels = self.structures()
        source = Side.of(self.sentences(SOURCE), structures[SOURCE], labels[SOURCE], glosses)
        target = Side.of(self.sentences(TARGET), structures[TARGET], labels[TARGET])
        if vectors:
            return replace(source, vectors=vectors[SOURCE]), replace(target, vectors=vectors[TARGET])
        return source, target

    def structures(self, unmarked: Sequence[bool] = (False, False)) -> tuple[list[Structure], list[Ints]]:
        """Return each side's structure and labels. The sentences of an `unmarked` side are still to be found."""
        structures = [self._structure(side, unmarked) for side in (SOURCE, TARGET)]
        label_texts = [[label for both in self.documents for label in both[side].labels] for side in (SOURCE, TARGET)]
        return structures, shared_labels(label_texts, [structure.section_offsets for structure in structures])

    def _structure(self, side: int, unmarked: Sequence[bool]) -> Structure:
        section_offsets = [0]
        barriers = []
        paragraph_ends = []
        for both, start in zip(self.documents, self.corners[:-1, side].tolist(), strict=True):
            document = both[side]
            if marker := _section_marker(*both):
                section_offsets += [start + position for position in document.markers[marker]]
            section_offsets.append(start + len(document.sentences))
            for positions in (*document.markers.values(), after_captions(document.sentences, document.times)):
                barriers += [start + position for position in positions]
            paragraph_ends.append(document.paragraph_ends & _paragraphs_compare(both, unmarked))
        times = np.concatenate([both[side].times for both in self.documents])
        return Structure(np.array(section_offsets), np.array(barriers, np.int64), np.concatenate(paragraph_ends), times)

    def translations(self) -> list[str]:
        """Return the given translation of each source sentence, or nothing if no document has any."""
        by_document = [pair.source.translation for pair in self.pairs]
        if not any(by_document):
            return []
        return [
            translation[number] if translation else ""
            for translation, (source, _) in zip(by_document, self.documents, strict=True)
            for number in source.line_numbers
        ]
