"""Aligning stretches of documents as if they were documents."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.results.document import DocumentPair
from bitextkit.results.places import documents_of, new_places, spans_of, starts_of
from bitextkit.sentences.boundaries.edits import DOCUMENT, LINE, SIDE, by_document, new_numbers


class Aligned(NamedTuple):
    """The beads of some document pairs."""

    places: Ints
    """They count the sentences that the documents have after the `edits`."""
    scores: Floats
    edits: Ints
    """See `boundaries.edits`."""


Aligner = Callable[[Sequence[DocumentPair]], Aligned]


def cut_parts(pairs: Sequence[DocumentPair], parts: Ints) -> list[DocumentPair]:
    """`parts` has rows like `Bitext.places`."""
    return [
        DocumentPair(pairs[document].source.part(top, bottom), pairs[document].target.part(left, right))
        for document, top, bottom, left, right in parts.tolist()
    ]


def in_whole(places: Ints, parts: Ints) -> Ints:
    """Turn places within the parts into places within the documents."""
    part_of_bead = parts[documents_of(places)]
    source_spans, target_spans = (spans_of(places, side) + starts_of(part_of_bead, side)[:, None] for side in (0, 1))
    return new_places(documents_of(part_of_bead), source_spans, target_spans).astype(places.dtype)


def aligned_in_whole(aligned: Aligned, parts: Ints) -> Aligned:
    """Turn an alignment of the parts into one of the documents."""
    edits = aligned.edits.copy()
    part_of_edit = parts[edits[:, DOCUMENT]]
    edits[:, DOCUMENT] = documents_of(part_of_edit)
    edits[:, LINE] += np.where(edits[:, SIDE], starts_of(part_of_edit, 1), starts_of(part_of_edit, 0))
    parts = parts.copy()
    # The edits of a document's earlier parts move its later ones.
    later_parts = parts[1:][np.diff(documents_of(parts)) == 0]
    in_several_parts = np.isin(edits[:, DOCUMENT], documents_of(later_parts))
    for (document, side), rows in by_document(edits[in_several_parts]).items():
        in_document = slice(*documents_of(parts).searchsorted([document, document + 1]))
        spans_of(parts, side)[in_document] = new_numbers(rows, spans_of(parts, side)[in_document])
    return Aligned(in_whole(aligned.places, parts), aligned.scores, edits)
