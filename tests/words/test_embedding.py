"""What the word engines make of an encoder's vectors, against plain NumPy."""

import numpy as np
import pytest
from hypothesis import given, strategies as st
from made_up import ragged

from bitextkit.core.arrays import offsets_of
from bitextkit.words.auto.guidance.encoder_features import NAMES, EncoderFeatures
from bitextkit.words.blocks import Block, Cells
from bitextkit.words.embedding import EmbeddedText, cosines

# For each pair and side, how many subwords each token has.
SUBWORDS = st.lists(st.tuples(*[st.lists(st.integers(0, 3), min_size=1, max_size=4)] * 2), min_size=1, max_size=3)


def embedded(subwords, dtype):
    rng = np.random.default_rng(0)
    texts = []
    for sentences in zip(*subwords, strict=True):
        counts = np.concatenate(sentences)
        vectors = rng.normal(size=(counts.sum(), 19)).astype(dtype)
        texts.append(
            EmbeddedText(vectors, np.arange(len(counts)).repeat(counts), offsets_of(list(map(sum, sentences))))
        )
    return tuple(texts)


def vectors_by_token(text, pair):
    rows = slice(*text.offsets[pair : pair + 2])
    return {
        token: text.vectors[rows][text.tokens[rows] == token].astype(float) for token in np.unique(text.tokens[rows])
    }


def plain_cosines(source, target):
    source, target = (np.reshape([row / np.linalg.norm(row) for row in side], (-1, 19)) for side in (source, target))
    return source @ target.T


@given(SUBWORDS, st.sampled_from([np.float16, np.float32]))
def test_cosines(subwords, dtype):
    texts = embedded(subwords, dtype)
    of_rows, of_tokens = cosines(texts)
    for pair in range(len(subwords)):
        sides = [vectors_by_token(text, pair).values() for text in texts]
        rows = ([row for token in side for row in token] for side in sides)
        means = ([token.mean(axis=0) for token in side] for side in sides)
        assert of_rows[pair] == pytest.approx(plain_cosines(*rows).ravel(), abs=1e-5)
        assert of_tokens[pair] == pytest.approx(plain_cosines(*means).ravel(), abs=1e-5)


def plain_channels(source, target):
    """Return forward, backward, best cosine and mutual sum for each two tokens that have subwords."""
    matrix = plain_cosines(*(np.vstack(list(side.values())) for side in (source, target)))
    z = (matrix - matrix.mean()) / (1 - matrix.mean())
    weights = np.exp(20 * (z - z.max()).clip(-3))
    forward, backward = weights / weights.sum(1, keepdims=True), weights / weights.sum(0)
    rows, columns = (np.repeat(list(side), list(map(len, side.values()))) for side in (source, target))
    channels = {}
    for i in source:
        for j in target:
            part = np.ix_(rows == i, columns == j)
            mutual = np.sqrt(forward * backward)[part]
            channels[i, j] = forward[part].max(), backward[part].max(), z[part].max(), mutual.sum() / mutual.size**0.5
    return channels


@given(SUBWORDS)
def test_the_encoders_features_follow_their_formulas(subwords):
    texts = embedded(subwords, np.float16)
    block = Block(*(ragged(side) for side in zip(*subwords, strict=True)))
    pair_of, rows, columns = np.transpose(
        [
            (pair, i, j)
            for pair in range(len(subwords))
            for i in range(*block.source.offsets[pair : pair + 2])
            for j in range(*block.target.offsets[pair : pair + 2])
        ]
    )
    cells = Cells(rows.astype(np.uint16), columns.astype(np.uint16))
    unaided = np.random.default_rng(1).random(len(rows), np.float32)
    features = dict(zip(NAMES, EncoderFeatures(block, texts, cells, unaided).features(cells).T, strict=True))
    channels = {}
    for pair in range(len(subwords)):
        sides = [vectors_by_token(text, pair) for text in texts]
        channels |= plain_channels(*sides) if all(sides) else {}
    expected = np.transpose([channels.get(cell, (0, 0, 0, 0)) for cell in zip(rows, columns, strict=True)])
    for name, values in zip(("forward", "backward", "best_cosine", "mutual_sum"), expected, strict=True):
        assert features[name] == pytest.approx(values, abs=1e-4)
        assert features[f"source_highest_{name}"] == pytest.approx([values[rows == i].max() for i in rows], abs=1e-4)
    trusted = np.bincount(pair_of, unaided**2 * expected[0] * expected[1])
    assert features["trust"] == pytest.approx(((trusted + 0.5) / (np.bincount(pair_of, unaided**2) + 1))[pair_of], 1e-3)
