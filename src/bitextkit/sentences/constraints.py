"""Keeping the rows that a person has decided, and aligning what lies between them."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Ints, offsets_of
from bitextkit.core.errors import warn
from bitextkit.formats.alignments.review_rows import side_text
from bitextkit.results.beads import groups_that_share
from bitextkit.results.bitext import Bitext
from bitextkit.results.document import DocumentPair
from bitextkit.results.places import documents_of, sizes_of, spans_of, starts_of, stops_of
from bitextkit.results.review import GOOD_SCORE, CorrectedBitext, Row, Sentence
from bitextkit.sentences.boundaries.edits import by_document, edited, new_numbers
from bitextkit.sentences.corrections import Fixed, Placed, cut_to_fit, describe_unplaced, lines_of, place_given
from bitextkit.sentences.inputs.layout import MARKERS
from bitextkit.sentences.parts import Aligned, Aligner, aligned_in_whole, cut_parts
from bitextkit.sharding.paged import paged
from bitextkit.text.sentences import join_sentences


def _span(rows: Sequence[Row], side: int) -> range:
    numbers = [number for row in rows for number in row.numbers(side)]
    return range(min(numbers, default=0), max(numbers, default=-1) + 1)


class _Block(NamedTuple):
    """A decided row, or several that hold the pieces of a sentence. A side without sentences spans nothing."""

    rows: list[Row]
    source: range
    target: range

    @property
    def is_anchor(self) -> bool:
        """Whether it pairs neighbouring sentences that translate each other, so that the alignment passes through."""
        sizes = [len({number for row in self.rows for number in row.numbers(side)}) for side in (0, 1)]
        if not all(sizes) or sizes != [len(self.source), len(self.target)]:
            return False
        return any(row.kept and row.probability >= GOOD_SCORE for row in self.rows)


def _blocks(rows: Sequence[Row]) -> list[_Block]:
    """Group one document pair's rows. One that was wholly typed stays behind the row before it."""
    keys: list[set[tuple[int, int, int]]] = []
    for row in rows:
        keys.append(lines_of(row) or (keys[-1] if keys else set()))
    groups = ([rows[position] for position in group] for group in groups_that_share(keys))
    return [_Block(group, _span(group, 0), _span(group, 1)) for group in groups]


def _longest_chain(blocks: Sequence[_Block]) -> list[_Block]:
    """Return as many anchors as stand in the same order on both sides, by patience sorting."""
    anchors = sorted((block for block in blocks if block.is_anchor), key=lambda block: block.source.start)
    target_stops: list[int] = []  # For each length, the earliest stop of a chain that long.
    last_anchors: list[int] = []
    predecessors: list[int] = []
    for number, anchor in enumerate(anchors):
        length = bisect_right(target_stops, anchor.target.start)
        target_stops[length : length + 1] = [anchor.target.stop]
        last_anchors[length : length + 1] = [number]
        predecessors.append(last_anchors[length - 1] if length else -1)
    chain = last_anchors[-1:]
    while chain and predecessors[chain[-1]] >= 0:
        chain.append(predecessors[chain[-1]])
    return [anchors[number] for number in reversed(chain)]


class _Divided(NamedTuple):
    pair: DocumentPair
    """As it is aligned."""
    parts: list[tuple[int, int, int, int, int]]
    """Places."""
    anchored: list[bool]
    """Which of the parts are anchors."""


def _divide(number: int, pair: DocumentPair, blocks: Sequence[_Block]) -> _Divided:
    """Cut a pair at its chain of anchors, which are parts too, to be learnt from.

    The lines of other blocks become markers, which no bead crosses; each side has its own kind, so that they are not
    matched with each other.
    """
    chain = _longest_chain(blocks)
    documents = []
    for side, document in enumerate(pair):
        decided = {line for block in blocks for row in block.rows for line in row.numbers(side)}
        hidden = decided.difference(*(anchor.target if side else anchor.source for anchor in chain))
        if hidden:
            lines = [MARKERS[side] if line in hidden else text for line, text in enumerate(document.sentences)]
            document = replace(document, sentences=lines)
        documents.append(document)
    corners = [(0, 0)]
    for anchor in chain:
        corners += [(anchor.source.start, anchor.target.start), (anchor.source.stop, anchor.target.stop)]
    corners.append((len(pair.source), len(pair.target)))
    parts = [
        (number, source_start, source_stop, target_start, target_stop)
        for (source_start, target_start), (source_stop, target_stop) in pairwise(corners)
        if source_start < source_stop or target_start < target_stop
    ]
    anchor_starts = set(corners[1:-1:2])
    anchored = [(source_start, target_start) in anchor_starts for _, source_start, _, target_start, _ in parts]
    return _Divided(DocumentPair(*documents), parts, anchored)


def _align_parts(divided: Sequence[_Divided], align: Aligner) -> Aligned:
    parts = np.array([part for pair in divided for part in pair.parts], np.int32).reshape(-1, 5)
    documents = cut_parts([pair.pair for pair in divided], parts)
    for number in np.flatnonzero([anchored for pair in divided for anchored in pair.anchored]):
        documents[number] = DocumentPair(*(replace(side, from_running_text=False) for side in documents[number]))
    return aligned_in_whole(align(documents), parts)


def _renumbered(rows: Sequence[Row], edits: Ints, pairs: Sequence[DocumentPair]) -> list[Row]:
    """Give the decided rows the numbers that their sentences have once those between them are split anew."""
    numbers = {
        (document, side): new_numbers(rows, np.arange(len(pairs[document][side])))
        for (document, side), rows in by_document(edits).items()
    }

    def sentences(row: Row, side: int) -> Sequence[Sentence]:
        new = numbers.get((row.document, side))
        if new is None:
            return row.sides[side]
        return [old if old.number is None else old._replace(number=int(new[old.number])) for old in row.sides[side]]

    return [row._replace(source=sentences(row, 0), target=sentences(row, 1)) for row in rows]


def _free_beads(aligned: Aligned, rows: Sequence[Row], pairs: Sequence[DocumentPair]) -> tuple[Ints, list[float]]:
    """Return the places and scores of what is in no decided row. An empty side has 0, 0."""
    places = aligned.places
    for side in (0, 1):
        offsets = offsets_of([len(pair[side]) for pair in pairs])
        taken = np.zeros(offsets[-1] + 1, bool)
        taken[[offsets[row.document] + line for row in rows for line in row.numbers(side)]] = True
        first_lines = offsets[documents_of(places)] + starts_of(places, side)
        spans_of(places, side)[taken[first_lines] | (sizes_of(places, side) == 0)] = 0
    free = (sizes_of(places, 0) > 0) | (sizes_of(places, 1) > 0)
    return places[free], aligned.scores[free].tolist()


def _blocks_by_document(rows: Iterable[Row], pair_count: int) -> list[list[_Block]]:
    rows_of_pairs: list[list[Row]] = [[] for _ in range(pair_count)]
    for row in rows:
        rows_of_pairs[row.document].append(row)
    return list(map(_blocks, rows_of_pairs))


def _put_in_order(places: Ints) -> Ints:
    """Return the order of one pair's beads, and write into `places` where each empty side stands, which has 0, 0."""
    has_source, has_target = (stops_of(places, side) > 0 for side in (0, 1))
    paired = places[has_source & has_target]
    paired = paired[starts_of(paired, 1).argsort()]
    source_starts = np.append(starts_of(paired, 0), stops_of(places, 0).max(initial=0))
    following = source_starts[starts_of(paired, 1).searchsorted(starts_of(places, 1))]
    spans_of(places, 0)[~has_source] = following[~has_source, None]
    order = np.lexsort((starts_of(places, 1), stops_of(places, 0), starts_of(places, 0)))
    reached = np.maximum.accumulate(stops_of(places, 1)[order])
    lacks_target = ~has_target[order]
    spans_of(places, 1)[order[lacks_target]] = reached[lacks_target, None]
    return order


class _Entry(NamedTuple):
    """A bead of the result."""

    place: Sequence[int]
    score: float
    row: Row | None = None
    texts: tuple[str, str] | None = None


def _entries_of(block: _Block, place: Sequence[int]) -> Iterator[_Entry]:
    """A deleted row gives a bead for each side: its sentences translate neither each other nor any others."""
    document, _, source_stop, _, target_stop = place
    for row in block.rows:
        if row.kept:
            shown = [row]
        else:
            shown = [side for side in (row._replace(target=[]), row._replace(source=[])) if any(side.sides)]
        for part in shown:
            source = _span([part], 0) or range(source_stop, source_stop)
            target = _span([part], 1) or range(target_stop, target_stop)
            texts = side_text(part.source), side_text(part.target)
            score = row.probability if row.kept else 0.0
            yield _Entry((document, source.start, source.stop, target.start, target.stop), score, row, texts)


def _in_order(document: int, blocks: Sequence[_Block], places: Ints, scores: Sequence[float]) -> Iterator[_Entry]:
    """Yield one pair's beads: those of its blocks, among the free ones."""
    fixed = [
        (document, block.source.start, block.source.stop, block.target.start, block.target.stop) for block in blocks
    ]
    places = np.vstack([np.array(fixed, np.int32).reshape(-1, 5), places])
    order = _put_in_order(places)
    for position, place in zip(order.tolist(), places[order].tolist(), strict=True):
        if position < len(blocks):
            yield from _entries_of(blocks[position], place)
        else:
            yield _Entry(place, scores[position - len(blocks)])


def _as_bitext(entries: Sequence[_Entry], pairs: Sequence[DocumentPair], sittings: Sequence[str]) -> CorrectedBitext:
    places = np.array([entry.place for entry in entries], np.int32).reshape(-1, 5)
    plain = Bitext.of_documents(pairs, places, np.array([entry.score for entry in entries]), join_sentences)
    sources, targets = (
        paged(entry.texts[side] if entry.texts else text for entry, text in zip(entries, texts, strict=True))
        for side, texts in enumerate((plain.sources, plain.targets))
    )
    languages = plain.source_language, plain.target_language
    bitext = CorrectedBitext(sources, targets, plain.scores, places, pairs, *languages, sittings=sittings)
    corrections = {bitext.key_of(bitext[position]): entry.row for position, entry in enumerate(entries) if entry.row}
    return replace(bitext, corrections=corrections)


def align_around(fixed: Fixed, pairs: Sequence[DocumentPair], align: Aligner) -> Bitext:
    """Return the `fixed` rows as a person left them, and what `align` makes of the sentences between them."""
    if isinstance(fixed, Placed):
        placed = fixed
    else:
        pairs = cut_to_fit(fixed, pairs)
        placed = place_given(fixed, pairs)
        if placed.unplaced:
            warn(describe_unplaced(placed.unplaced))
    blocks = _blocks_by_document(placed.rows, len(pairs))
    aligned = _align_parts([_divide(number, pair, blocks[number]) for number, pair in enumerate(pairs)], align)
    rows = _renumbered(placed.rows, aligned.edits, pairs)
    pairs = edited(pairs, aligned.edits)
    blocks = _blocks_by_document(rows, len(pairs))
    places, scores = _free_beads(aligned, rows, pairs)
    bounds = documents_of(places).searchsorted(np.arange(len(pairs) + 1)).tolist()
    entries: list[_Entry] = []
    for number, (start, stop) in enumerate(pairwise(bounds)):
        entries += _in_order(number, blocks[number], places[start:stop], scores[start:stop])
    return _as_bitext(entries, pairs, placed.sittings)
