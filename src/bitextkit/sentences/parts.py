"""Aligning stretches of documents as if they were documents."""

from collections.abc import Sequence

from bitextkit.core.arrays import Ints
from bitextkit.results.document import DocumentPair


def cut_parts(pairs: Sequence[DocumentPair], parts: Ints) -> list[DocumentPair]:
    """`parts` has rows like `Bitext.places`."""
    return [DocumentPair(pairs[n].source.part(a, b), pairs[n].target.part(c, d)) for n, a, b, c, d in parts.tolist()]


def in_whole(places: Ints, parts: Ints) -> Ints:
    """Turn places within the parts into places within the documents."""
    return (places * [0, 1, 1, 1, 1] + parts[places[:, 0]][:, [0, 1, 1, 3, 3]]).astype(places.dtype)
