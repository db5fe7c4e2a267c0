"""One side's text in its smallest pieces, which lie between all the places where a sentence may end."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from bitextkit.core.arrays import Bools, Ints, Ragged, ranges
from bitextkit.core.threads import parallel_map
from bitextkit.sentences.boundaries.candidates import (
    NEW_KINDS,
    PAST_QUOTE,
    SURE,
    Spacing,
    inner_candidates,
    kind_of_break,
    spacing_of,
)
from bitextkit.sentences.boundaries.spelling import Spelling
from bitextkit.sentences.inputs.labels_and_times import END, START
from bitextkit.sentences.inputs.layout import Layout
from bitextkit.sentences.inputs.side import SOURCE, TARGET, Side, Structure, ending

# A sentence has between so many times the terms of its translation.
_FEWEST_TERMS = 0.7
_MOST_TERMS = 2.5
_ONE_MARK = 2  # A length is one more than the letters.


@dataclass(frozen=True)
class Pieces:
    """Position p lies after p pieces. A segmentation is the rising list of the positions that bound its sentences."""

    side: Side
    """With a row for each piece."""
    kinds: Ints
    """Of each position; see `candidates`."""
    offsets: Ints
    """Where each piece starts in the sentence that the rules gave."""
    spelling: Spelling | None
    """Only unmarked text needs it."""

    @property
    def unmarked(self) -> bool:
        """Whether the text leaves the ends of its sentences unmarked."""
        return self.spelling is not None

    @cached_property
    def by_rules(self) -> Bools:
        """Which positions the rules broke at."""
        return self.kinds < NEW_KINDS

    @cached_property
    def single_marks(self) -> Bools:
        """Which pieces are a single character, such as a quotation mark."""
        return np.asarray(self.side.lengths <= _ONE_MARK)

    def sentences(self, segmentation: Ints) -> Side:
        side = self.side
        if len(segmentation) == len(self.kinds):
            return side
        firsts, lasts = segmentation[:-1], segmentation[1:] - 1
        return replace(
            side,
            text=Ragged(side.text.values, side.text.offsets[segmentation]),
            lengths=side.lengths_between(segmentation) - (lasts - firsts),
            endings=side.endings[lasts],
            openings=side.openings[firsts],
            paragraph_ends=side.paragraph_ends[lasts],
            section_offsets=segmentation.searchsorted(side.section_offsets),
            barred=side.barred[segmentation],
            labels=side.labels[firsts],
            times=np.column_stack([side.times[firsts, START], side.times[lasts, END]]),
            vectors=side.vectors[firsts],
        )

    def first_segmentation(self, other: Pieces) -> Ints:
        """Return the rules' breaks. Unmarked text is instead cut evenly, into about as many sentences as the other."""
        if not self.unmarked:
            return np.flatnonzero(self.by_rules)
        other_count = other.by_rules.sum() - 1
        other_terms = len(other.side.text.values)
        ratio = np.clip(len(self.side.text.values) / other_terms, _FEWEST_TERMS, _MOST_TERMS)
        sure = np.flatnonzero(self.kinds == SURE)
        running_terms = self.side.text.offsets
        sizes = np.diff(running_terms[sure])
        counts = np.maximum(np.rint(sizes / (ratio * other_terms / other_count)), 1).astype(np.int64)
        within = ranges(np.zeros_like(counts), counts) * (sizes / counts).repeat(counts)
        evenly = running_terms.searchsorted(running_terms[sure[:-1]].repeat(counts) + within)
        return np.union1d(sure, evenly)


def _may_change(layout: Layout, side: int, judged_side: int) -> list[bool]:
    """Return, for each sentence of `side`, whether its pair's document on the `judged_side` may be split anew."""
    by_pair = np.array([pair[judged_side].may_be_resplit for pair in layout.pairs])
    return list(by_pair[layout.stripped[side].documents].tolist())


def candidates_in(layout: Layout, side: int, spacing: Spacing) -> tuple[list[str], Ints, Ints]:
    """Return each piece's text and offset, and the kind of each position."""
    sentences, continued = layout.sentences(side), layout.stripped[side].continued.tolist()
    texts: list[str] = []
    offsets: list[int] = []
    kinds = [SURE]
    before = ""
    for number, may_change in enumerate(_may_change(layout, side, side)):
        sentence = sentences[number]
        after = sentences[number + 1] if may_change and continued[number] else ""
        start = 0
        for stop, kind in inner_candidates(before, sentence, after, spacing) if may_change else ():
            texts.append(sentence[start:stop].rstrip())
            offsets.append(start)
            kinds.append(kind)
            start = stop
        texts.append(sentence[start:])
        offsets.append(start)
        kinds.append(kind_of_break(sentence, after, spacing) if after else SURE)
        before = sentence if after else ""
    return texts, np.array(offsets, np.int64), np.array(kinds)


def _of_pieces(structure: Structure, breaks: Ints) -> Structure:
    """`breaks` are the positions, in pieces, that bound the structure's sentences."""
    paragraph_ends = np.zeros(breaks[-1], bool)
    paragraph_ends[breaks[1:] - 1] = structure.paragraph_ends
    times = structure.times.repeat(np.diff(breaks), axis=0)
    return Structure(breaks[structure.section_offsets], breaks[structure.barriers], paragraph_ends, times)


def _carry_marks_on(endings: Ints, texts: Sequence[str], kinds: Ints) -> None:
    """A piece that is only a loose quotation mark ends with the mark of the piece before it."""
    for piece in np.flatnonzero((kinds[:-1] == PAST_QUOTE) | (kinds[1:] == PAST_QUOTE)).tolist():
        if piece and len(texts[piece]) == 1:
            endings[piece] = ending(texts[piece - 1] + texts[piece])


def _spacing(layout: Layout, side: int) -> Spacing:
    """Judge by the document pairs whose sentences may change on this side."""
    sentences, translation = (
        list(compress(layout.sentences(either), _may_change(layout, either, side))) for either in (side, 1 - side)
    )
    return spacing_of(sentences, translation)


def cut_into_pieces(layout: Layout, glosses: Sequence[str] = ()) -> tuple[Pieces, Pieces]:
    """`glosses` translate the source's sentences, which are then not cut."""
    spacings = [_spacing(layout, side) for side in (SOURCE, TARGET)]
    unmarked = [spacing is not Spacing.MARKS for spacing in spacings]
    structures, labels = layout.structures(unmarked)

    def pieces_of(side: int) -> Pieces:
        texts, offsets, kinds = candidates_in(layout, side, spacings[side])
        breaks = np.flatnonzero(kinds < NEW_KINDS)
        piece_labels = np.zeros(len(texts), np.int32)
        piece_labels[breaks[:-1]] = labels[side]
        piece_glosses = []
        if glosses and side == SOURCE:
            piece_glosses = [""] * len(texts)
            for first, gloss in zip(breaks.tolist(), glosses, strict=False):
                piece_glosses[first] = gloss
        rows = Side.of(texts, _of_pieces(structures[side], breaks), piece_labels, piece_glosses)
        kinds[rows.barred & (kinds < NEW_KINDS)] = SURE
        _carry_marks_on(rows.endings, texts, kinds)
        return Pieces(rows, kinds, offsets, Spelling.of(texts) if unmarked[side] else None)

    source, target = parallel_map(pieces_of, (SOURCE, TARGET))
    return source, target
