"""From the lattice back to the documents: beads as ranges of lines, with beads for the blank lines and markers."""

from collections.abc import Iterator, Sequence

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.results.places import documents_of, new_places
from bitextkit.sentences.boundaries.edits import DOCUMENT, OFFSET, SIDE, edited
from bitextkit.sentences.inputs.layout import Layout
from bitextkit.sentences.inputs.side import SOURCE, TARGET
from bitextkit.sentences.lattice.path import Spans

_LineBead = tuple[int, int, int, int, float]
"""Source start, source stop, target start, target stop and score."""


class _Fillers:
    """Hands out one document's blank lines and markers, each once. Position p lies after p sentences."""

    def __init__(self, line_count: int, sentence_lines: Sequence[int], starts: list[int], stops: list[int]) -> None:
        """`starts` and `stops` are those of the beads, which hold the fillers inside them."""
        self._bounds = [-1, *sentence_lines, line_count]
        self._taken = {inside for start, stop in zip(starts, stops, strict=True) for inside in range(start + 1, stop)}

    def line_at(self, position: int) -> int:
        """Return the line that follows the sentence before a position."""
        return self._bounds[position] + 1

    def waiting_at(self, position: int) -> bool:
        return self.line_at(position) < self._bounds[position + 1] and position not in self._taken

    def take(self, position: int, due: bool) -> range:
        """Return the lines at a position, if they are `due` and not taken. The range stops at the next line to give."""
        start = self.line_at(position)
        stop = self._bounds[position + 1]
        if position in self._taken:
            return range(stop, stop)
        if not due:
            return range(start, start)
        self._taken.add(position)
        return range(start, stop)


def _filler_beads(
    source_lines: Sequence[str], target_lines: Sequence[str], source: range, target: range
) -> Iterator[_LineBead]:
    """Pair the blank lines and markers that are alike, and give each other one a bead of its own."""
    i, j = source.start, target.start
    while i < source.stop or j < target.stop:
        source_left, target_left = i < source.stop, j < target.stop
        alike = source_left and target_left and source_lines[i].strip() == target_lines[j].strip()
        down = alike or not target_left or (source_left and not source_lines[i].strip())
        across = alike or not down
        yield i, i + down, j, j + across, 0.0
        i, j = i + down, j + across


def _line_beads(layout: Layout, document: int, beads: Spans) -> Iterator[_LineBead]:
    """`beads` counts the sentences of one document pair."""
    lines = [side.sentences for side in layout.pairs[document]]
    sentence_lines = [side.line_numbers[side.rows(document)].tolist() for side in layout.stripped]
    starts = beads.starts.T.tolist()
    stops = beads.stops.T.tolist()
    source, target = map(_Fillers, map(len, lines), sentence_lines, starts, stops)
    rows = zip(*starts, *stops, beads.scores.tolist(), strict=True)
    for source_start, target_start, source_stop, target_stop, score in rows:
        has_source, has_target = source_start < source_stop, target_start < target_stop
        # Lines before a sentence wait for it, unless the other side has some at this point to pair them with.
        on_both_sides = source.waiting_at(source_start) and target.waiting_at(target_start)
        source_fillers = source.take(source_start, has_source or on_both_sides)
        target_fillers = target.take(target_start, has_target or on_both_sides)
        if source_fillers or target_fillers:
            yield from _filler_beads(lines[SOURCE], lines[TARGET], source_fillers, target_fillers)
        source_end = source.line_at(source_stop) if has_source else source_fillers.stop
        target_end = target.line_at(target_stop) if has_target else target_fillers.stop
        yield source_fillers.stop, source_end, target_fillers.stop, target_end, score
    source_fillers = source.take(len(sentence_lines[SOURCE]), due=True)
    target_fillers = target.take(len(sentence_lines[TARGET]), due=True)
    yield from _filler_beads(lines[SOURCE], lines[TARGET], source_fillers, target_fillers)


def _in_documents(corners: Ints, beads: Spans) -> tuple[Ints, Spans]:
    """Return each bead's document pair, and the beads as that pair counts its sentences."""
    by_source, by_target = (
        corners[:, side].searchsorted(beads.starts[:, side], "right") - 1 for side in (SOURCE, TARGET)
    )
    documents = np.where(beads.starts[:, SOURCE] < beads.stops[:, SOURCE], by_source, by_target)
    return documents, beads.shifted(-corners[documents])


def _corners_after(corners: Ints, edits: Ints) -> Ints:
    gains = np.zeros_like(corners)
    np.add.at(gains, (edits[:, DOCUMENT] + 1, edits[:, SIDE]), np.where(edits[:, OFFSET] > 0, 1, -1))
    return np.asarray(corners + gains.cumsum(axis=0))


def place_beads(layout: Layout, edits: Ints, beads: Spans) -> tuple[Ints, Floats]:
    """Return the places and scores of the beads, which must hold every sentence once, in the documents' order.

    They count the sentences that the layout has after the `edits`.
    """
    documents, beads = _in_documents(_corners_after(layout.corners, edits), beads)
    source_fillers, target_fillers = (np.diff(side.line_offsets - side.offsets) for side in layout.stripped)
    has_fillers = source_fillers + target_fillers > 0
    if has_fillers.any() and len(edits):
        layout = Layout(edited(layout.pairs, edits))
    bead_offsets = documents.searchsorted(np.arange(len(layout.corners))).tolist()
    rows = []
    for document in np.flatnonzero(has_fillers).tolist():
        in_document = beads.take(slice(*bead_offsets[document : document + 2]))
        rows += [(document, *bead) for bead in _line_beads(layout, document, in_document)]
    with_fillers = np.array(rows).reshape(-1, 6)

    # In the other documents, sentences and lines are the same.
    plain = ~has_fillers[documents]
    spans = np.stack([beads.starts[plain], beads.stops[plain]], axis=2)
    plain_places = new_places(documents[plain], spans[:, SOURCE], spans[:, TARGET])
    places = np.vstack([plain_places, with_fillers[:, :-1]]).astype(np.int32)
    scores = np.append(beads.scores[plain], with_fillers[:, -1]).round(4)
    order = documents_of(places).argsort(kind="stable")
    return places[order], scores[order]
