"""Between documents and the lattice: which lines are sentences, and where beads must stop.

Blank lines and the markers `<p>` and `.EOA` are not aligned, but every one of them ends up in a bead.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints
from bitextkit.results.document import Document, DocumentPair
from bitextkit.sentences.inputs.labels_and_times import after_captions, label_in, shared_labels
from bitextkit.sentences.inputs.side import Marks, Side, Sides
from bitextkit.sentences.lattice.spans import Spans

MARKERS = ("<p>", ".EOA")
_FILLERS = frozenset(["", *MARKERS])


def sentence_count(document: Document) -> int:
    return sum(line.strip() not in _FILLERS for line in document.sentences)


class _Lines(NamedTuple):
    """One document's sentences."""

    numbers: list[int]
    sentences: list[str]
    paragraph_ends: Bools
    labels: list[str]
    times: Floats
    markers: dict[str, list[int]]
    """For each kind of marker, how many sentences come before each one."""

    @classmethod
    def of(cls, document: Document) -> _Lines:
        lines = [line.strip() for line in document.sentences]
        numbers = [number for number, line in enumerate(lines) if line not in _FILLERS]
        starts = np.zeros(len(lines) + 1, bool)
        starts[list(document.paragraph_starts)] = True
        markers: dict[str, list[int]] = {marker: [] for marker in MARKERS}
        fillers = [number for number, line in enumerate(lines) if line in _FILLERS] if len(numbers) < len(lines) else []
        for skipped, number in enumerate(fillers):
            starts[number] = True
            markers.get(lines[number], []).append(number - skipped)
        sentences = [lines[number] for number in numbers]
        given = [document.labels[number].strip() for number in numbers] if document.labels else []
        # A label that every sentence carries speaks only where it changes.
        labels = [label * (label != before) for before, label in pairwise(["", *given])] or list(
            map(label_in, sentences)
        )
        times = np.array(document.times, float)[numbers] if len(document.times) else np.full((len(numbers), 2), np.nan)
        return cls(numbers, sentences, starts[1:][numbers], labels, times, markers)


def _paragraphs_compare(source: _Lines, target: _Lines) -> bool:
    """Paragraphs say nothing if one side has far more, or has one for every sentence."""
    counts = [int(side.paragraph_ends[:-1].sum()) for side in (source, target)]
    by_line = any(count >= 0.97 * (len(side.numbers) - 1) for count, side in zip(counts, (source, target), strict=True))
    return not by_line and max(counts) <= 2 * min(counts)


class Layout:
    """Document pairs laid end to end. Markers that both sides have equally often divide a pair into sections."""

    def __init__(self, pairs: Sequence[DocumentPair]) -> None:
        self.pairs = pairs = [DocumentPair(*(side.loaded() for side in pair)) for pair in pairs]
        self.lines = [(_Lines.of(pair.source), _Lines.of(pair.target)) for pair in pairs]
        self.corners = np.cumsum([(0, 0), *((len(a.numbers), len(b.numbers)) for a, b in self.lines)], axis=0)
        """The point at which each pair starts, and then the last point."""

    def sentences(self, side: int) -> list[str]:
        return [sentence for both in self.lines for sentence in both[side].sentences]

    def sides(self, glosses: Sequence[str] = (), vectors: tuple[Floats, Floats] | None = None) -> Sides:
        """`glosses` translate the source's sentences."""
        marks = [self._marks(side) for side in (0, 1)]
        labels = shared_labels(
            [[label for both in self.lines for label in both[side].labels] for side in (0, 1)],
            [side.section_offsets for side in marks],
        )
        source, target = (Side.of(self.sentences(n), marks[n], labels[n], () if n else glosses) for n in (0, 1))
        return (
            (replace(source, vectors=vectors[0]), replace(target, vectors=vectors[1])) if vectors else (source, target)
        )

    def _marks(self, side: int) -> Marks:
        paragraph_ends, cuts, barriers = [], [0], []
        for both, start in zip(self.lines, self.corners[:, side].tolist(), strict=False):
            lines = both[side]
            paragraph_ends.append(lines.paragraph_ends & _paragraphs_compare(*both))
            shared = [marker for marker in MARKERS if 0 < len(both[0].markers[marker]) == len(both[1].markers[marker])]
            cuts += [start + place for marker in shared[-1:] for place in lines.markers[marker]]
            cuts.append(start + len(lines.numbers))
            barriers += [start + place for places in lines.markers.values() for place in places]
            barriers += [start + place for place in after_captions(lines.sentences, lines.times)]
        times = np.concatenate([both[side].times for both in self.lines])
        return Marks(np.array(cuts), np.array(barriers, np.int64), np.concatenate(paragraph_ends), times)

    def translations(self) -> list[str]:
        """Return the given translation of each source sentence, or nothing if no document has any."""
        texts = [pair.source.translation for pair in self.pairs]
        rows = zip(texts, self.lines, strict=True) if any(texts) else ()
        return [text[number] if text else "" for text, (lines, _) in rows for number in lines.numbers]

    def _rows(
        self, number: int, beads: list[list[int]], scores: list[float]
    ) -> Iterator[tuple[int, int, int, int, float]]:
        """Turn one pair's beads, counted in sentences, into ranges of lines, with beads for the lines between."""
        texts = self.pairs[number].source.sentences, self.pairs[number].target.sentences
        # Position p lies between the lines `numbers[p]` and `numbers[p + 1]`.
        numbers = [[-1, *lines.numbers, len(text)] for lines, text in zip(self.lines[number], texts, strict=True)]
        filled = [{inside for bead in beads for inside in range(bead[n] + 1, bead[n + 1])} for n in (0, 2)]

        def gap(side: int, position: int, due: bool) -> range:
            start, stop = numbers[side][position] + 1, numbers[side][position + 1]
            if position in filled[side]:
                return range(stop, stop)
            if not due:
                return range(start, start)
            filled[side].add(position)
            return range(start, stop)

        closing = [len(numbers[0]) - 2] * 2 + [len(numbers[1]) - 2] * 2
        for (a, b, c, d), score in zip([*beads, closing], [*scores, 0.0], strict=True):
            # Lines before a sentence wait for it, unless the other side has some at this point to pair them with.
            both = all(
                numbers[side][at] + 1 < numbers[side][at + 1] and at not in filled[side]
                for side, at in ((0, a), (1, c))
            )
            last = a == b and c == d
            source, target = gap(0, a, a < b or both or last), gap(1, c, c < d or both or last)
            if source or target:
                yield from _filler_rows(texts, source, target)
            if not last:
                i, j = source.stop, target.stop
                yield i, numbers[0][b] + 1 if a < b else i, j, numbers[1][d] + 1 if c < d else j, score

    def placed(self, beads: Spans) -> tuple[Ints, Floats]:
        """Return the places and scores of the beads, which must hold every sentence once, in the documents' order."""
        a, b, c, _ = beads.bounds.T
        owners = (
            np.where(a < b, self.corners[:, 0].searchsorted(a, "right"), self.corners[:, 1].searchsorted(c, "right"))
            - 1
        )
        bounds, scores = (beads.bounds - self.corners[owners].repeat(2, axis=1)).tolist(), beads.scores.tolist()
        rows = []
        for number, (start, stop) in enumerate(pairwise(owners.searchsorted(np.arange(len(self.corners))).tolist())):
            rows += [(number, *row) for row in self._rows(number, bounds[start:stop], scores[start:stop])]
        table = np.array(rows).reshape(-1, 6)
        return table[:, :5].astype(np.int32), table[:, 5].round(4)


def _filler_rows(
    texts: Sequence[Sequence[str]], source: range, target: range
) -> Iterator[tuple[int, int, int, int, float]]:
    """Pair the blank lines and markers that are alike, and give each other one a bead of its own."""
    i, j = source.start, target.start
    while i < source.stop or j < target.stop:
        alike = i < source.stop and j < target.stop and texts[0][i].strip() == texts[1][j].strip()
        down = alike or j == target.stop or (i < source.stop and not texts[0][i].strip())
        across = alike or not down
        yield i, i + down, j, j + across, 0.0
        i, j = i + down, j + across
