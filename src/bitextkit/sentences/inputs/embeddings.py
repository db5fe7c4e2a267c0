"""Sentence vectors: getting them, the anchors that they give, and how far they can be trusted."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints, offsets_of
from bitextkit.sentences.inputs.arguments import given_vectors
from bitextkit.sentences.inputs.layout import Layout
from bitextkit.sentences.inputs.side import Sides
from bitextkit.sentences.lattice.path import Path
from bitextkit.vectors.neighbours import nearest, unit
from bitextkit.vectors.protocol import EncoderLike, as_encoder, encode_texts

_USUAL_LEVEL = 0.6
_CENTRING = 10  # With this many sentences, half of their mean is taken off.
_MOST_QUERIES, _SEED_MARGIN = 2000, 0.15
_RIVALS = (-4, -3, -2, 2, 3, 4)


def centred(vectors: Floats) -> Floats:
    """Return unit vectors without what all share, which is mostly their language and their topic."""
    vectors = unit(vectors)
    return unit(vectors - vectors.sum(axis=0) / (len(vectors) + _CENTRING))


def sentence_vectors(layout: Layout, encoder: EncoderLike | None) -> tuple[Floats, Floats] | None:
    """Return both sides' vectors, from the `encoder` or from the documents, or None if neither has any."""
    if given := given_vectors(layout.pairs, encoder):
        starts = [offsets_of([len(pair[side]) for pair in layout.pairs]) for side in (0, 1)]
        rows = [
            [start + n for start, lines in zip(starts[side], layout.lines, strict=False) for n in lines[side].numbers]
            for side in (0, 1)
        ]
        return centred(given[0][rows[0]]), centred(given[1][rows[1]])
    if encoder is None:
        return None
    both = encode_texts(as_encoder(encoder), layout.sentences(0) + layout.sentences(1))
    return centred(both[: layout.corners[-1, 0]]), centred(both[layout.corners[-1, 0] :])


def vector_seeds(sides: Sides) -> tuple[Ints, Floats]:
    """Return the points after sentences and their nearest neighbours, where one stands out, and their weights."""
    points, weights = [np.empty((0, 2), np.int64)], [np.empty(0)]
    corners = np.stack([side.section_offsets for side in sides], axis=1)
    for (top, left), (bottom, right) in pairwise(corners):
        if sides[0].vectors.size and bottom > top and right - left > 2:
            rows = np.arange(top, bottom, (bottom - top) // _MOST_QUERIES + 1)  # A sample keeps the time linear.
            places, cosines = nearest(sides[0].vectors[rows], sides[1].vectors[left:right], 3)
            margins = (cosines[:, 0] - cosines[:, 1:].mean(axis=1)) / _SEED_MARGIN
            points.append(np.stack([rows, left + places[:, 0]], axis=1)[margins > 0.5] + 1)
            weights.append(margins[margins > 0.5].clip(max=2))
    return np.concatenate(points), np.concatenate(weights)


class Fit(NamedTuple):
    """How well the vectors suit these documents."""

    trust: float
    """From 0, if they cannot tell a translation from the sentences near it, to 1."""
    scale: float
    """The factor that brings the cosines of translations to their usual level."""

    @classmethod
    def learn(cls, sides: Sides, path: Path, confidence: Floats) -> Fit:
        if not sides[0].vectors.size:
            return cls(0.0, 1.0)
        single = np.flatnonzero((path.sizes == 1).all(axis=1))
        single = single[:: len(single) // _MOST_QUERIES + 1]
        (rows, columns), weights = path.points[single].T, confidence[single] ** 2
        own, *rivals = (
            np.einsum("ij,ij->i", sides[0].vectors[rows], sides[1].vectors.take(columns + step, axis=0, mode="wrap"))
            for step in (0, *(step for step in _RIVALS if step % len(sides[1])))
        )
        wins = np.mean(own > rivals, axis=0) if rivals else 1.0
        share, level = (
            (np.sum(values * weights) + 2 * usual) / (weights.sum() + 2)
            for values, usual in ((wins, 1), (own, _USUAL_LEVEL))
        )
        return cls(float(np.clip((share - 0.65) / 0.3, 0, 1)), _USUAL_LEVEL / max(float(level), _USUAL_LEVEL / 2))
