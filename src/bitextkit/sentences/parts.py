"""Aligning stretches of documents as if they were documents."""

from collections.abc import Sequence

from bitextkit.core.arrays import Ints
from bitextkit.results.document import DocumentPair
from bitextkit.results.places import documents_of, new_places, spans_of, starts_of


def cut_parts(pairs: Sequence[DocumentPair], parts: Ints) -> list[DocumentPair]:
    """`parts` has rows like `Bitext.places`."""
    rows = zip(documents_of(parts).tolist(), spans_of(parts, 0).tolist(), spans_of(parts, 1).tolist(), strict=True)
    return [
        DocumentPair(pairs[document].source.part(*source_span), pairs[document].target.part(*target_span))
        for document, source_span, target_span in rows
    ]


def in_whole(places: Ints, parts: Ints) -> Ints:
    """Turn places within the parts into places within the documents."""
    part_of_bead = parts[documents_of(places)]
    source_spans, target_spans = (spans_of(places, side) + starts_of(part_of_bead, side)[:, None] for side in (0, 1))
    return new_places(documents_of(part_of_bead), source_spans, target_spans).astype(places.dtype)
