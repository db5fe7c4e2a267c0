"""Sentence vectors, from an encoder or from the documents."""

from bitextkit.core.arrays import Floats, Ints
from bitextkit.sentences.inputs.arguments import given_vectors
from bitextkit.sentences.inputs.layout import Layout
from bitextkit.sentences.inputs.side import SOURCE, TARGET
from bitextkit.vectors.neighbours import unit
from bitextkit.vectors.protocol import EncoderLike, as_encoder, encode_texts

_CENTRING = 10  # With this many sentences, half of their mean is taken off.


def centred(vectors: Floats) -> Floats:
    """Return unit vectors without what all share, which is mostly their language and their topic."""
    vectors = unit(vectors)
    return unit(vectors - vectors.sum(axis=0) / (len(vectors) + _CENTRING))


def _sentence_lines(layout: Layout, side: int) -> Ints:
    """Return the line of each of a side's sentences, counted through all its documents."""
    stripped = layout.stripped[side]
    return stripped.line_offsets[stripped.documents] + stripped.line_numbers


def sentence_vectors(layout: Layout, encoder: EncoderLike | None) -> tuple[Floats, Floats] | None:
    """Return both sides' vectors, from the `encoder` or from the documents, or None if neither has any."""
    by_line = given_vectors(layout.pairs, encoder)
    if by_line:
        source, target = (by_line[side][_sentence_lines(layout, side)] for side in (SOURCE, TARGET))
        return centred(source), centred(target)
    if encoder is None:
        return None
    sources = layout.sentences(SOURCE)
    vectors = encode_texts(as_encoder(encoder), sources + layout.sentences(TARGET))
    return centred(vectors[: len(sources)]), centred(vectors[len(sources) :])
