"""Between documents and the lattice: which lines are sentences, and where beads must stop.

Blank lines and the markers `<p>` and `.EOA` are not aligned, but every one of them ends up in a bead.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints
from bitextkit.core.bitext import Bitext
from bitextkit.core.document import Document, DocumentPair
from bitextkit.sentences.sides import Side, Sides
from bitextkit.text.sentences import join_sentences

_MARKERS = ("<p>", ".EOA")
_FILLERS = frozenset(["", *_MARKERS])


class _Lines(NamedTuple):
    """One document's sentences."""

    numbers: list[int]
    sentences: list[str]
    paragraph_ends: Bools
    markers: dict[str, list[int]]
    """For each kind of marker, how many sentences come before each one."""

    @classmethod
    def of(cls, document: Document) -> _Lines:
        lines = [line.strip() for line in document.sentences]
        numbers = [number for number, line in enumerate(lines) if line not in _FILLERS]
        starts = np.zeros(len(lines) + 1, bool)
        starts[list(document.paragraph_starts)] = True
        markers: dict[str, list[int]] = {marker: [] for marker in _MARKERS}
        fillers = [number for number, line in enumerate(lines) if line in _FILLERS] if len(numbers) < len(lines) else []
        for skipped, number in enumerate(fillers):
            starts[number] = True
            markers.get(lines[number], []).append(number - skipped)
        return cls(numbers, [lines[number] for number in numbers], starts[1:][numbers], markers)


def _paragraphs_compare(source: _Lines, target: _Lines) -> bool:
    """Paragraphs say nothing if one side has far more, or has one for every sentence."""
    counts = [int(side.paragraph_ends[:-1].sum()) for side in (source, target)]
    by_line = any(count >= 0.97 * (len(side.numbers) - 1) for count, side in zip(counts, (source, target), strict=True))
    return not by_line and max(counts) <= 2 * min(counts)


class Layout:
    """Document pairs laid end to end. Markers that both sides have equally often divide a pair into sections."""

    def __init__(self, pairs: Sequence[DocumentPair]) -> None:
        self.pairs = pairs
        self.lines = [(_Lines.of(pair.source), _Lines.of(pair.target)) for pair in pairs]
        self.corners = np.cumsum([(0, 0), *((len(a.numbers), len(b.numbers)) for a, b in self.lines)], axis=0)
        """The point at which each pair starts, and then the last point."""

    def sides(self) -> Sides:
        return self._side(0), self._side(1)

    def _side(self, side: int) -> Side:
        sentences: list[str] = []
        paragraph_ends, cuts, barriers = [], [0], []
        for both in self.lines:
            lines, start = both[side], len(sentences)
            sentences += lines.sentences
            paragraph_ends.append(lines.paragraph_ends & _paragraphs_compare(*both))
            shared = [
                marker for marker in _MARKERS[::-1] if 0 < len(both[0].markers[marker]) == len(both[1].markers[marker])
            ]
            cuts += [start + place for marker in shared[:1] for place in lines.markers[marker]] + [len(sentences)]
            barriers += [start + place for places in lines.markers.values() for place in places]
        return Side.of(sentences, np.concatenate(paragraph_ends), np.diff(cuts).tolist(), barriers)

    def _rows(
        self, number: int, beads: list[list[int]], scores: list[float]
    ) -> Iterator[tuple[int, int, int, int, float]]:
        """Turn one pair's beads, counted in sentences, into ranges of lines, with beads for the lines between."""
        texts = self.pairs[number].source.sentences, self.pairs[number].target.sentences
        numbers = [[*lines.numbers, len(text)] for lines, text in zip(self.lines[number], texts, strict=True)]
        i = j = 0
        closing = [len(numbers[0]) - 1, len(numbers[0]) - 1, len(numbers[1]) - 1, len(numbers[1]) - 1]
        for (a, b, c, d), score in zip([*beads, closing], [*scores, 0.0], strict=True):
            for source, target in zip_longest(texts[0][i : numbers[0][a]], texts[1][j : numbers[1][c]]):
                alike = source is not None and target is not None and source.strip() == target.strip()
                for down, across in [(1, 1)] if alike else [(source is not None, 0), (0, target is not None)]:
                    if down or across:
                        yield i, i + down, j, j + across, 0.0
                        i, j = i + down, j + across
            if a < b or c < d:
                source_stop, target_stop = numbers[0][b - 1] + 1 if a < b else i, numbers[1][d - 1] + 1 if c < d else j
                yield i, source_stop, j, target_stop, score
                i, j = source_stop, target_stop

    def bitext(self, points: Ints, scores: Floats) -> Bitext:
        """Return the beads of a path that passes every corner."""
        bounds = points.sum(1).searchsorted(self.corners.sum(1))
        rows = []
        for number, corner in enumerate(self.corners[:-1]):
            own = points[bounds[number] : bounds[number + 1] + 1] - corner
            beads = np.stack([own[:-1, 0], own[1:, 0], own[:-1, 1], own[1:, 1]], axis=1).tolist()
            rows += [
                (number, *row)
                for row in self._rows(number, beads, scores[bounds[number] : bounds[number + 1]].tolist())
            ]
        table = np.array(rows).reshape(-1, 6)
        return Bitext.of_documents(self.pairs, table[:, :5].astype(np.int32), table[:, 5].round(4), join_sentences)
