"""What the link classifier sees of a cell: its own evidence, its surroundings and its two tokens."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from bitextkit.core.arrays import Array, Floats, Ints
from bitextkit.core.kernel import inline, kernel
from bitextkit.words.agreement import Beliefs
from bitextkit.words.cells import Block, Cells
from bitextkit.words.emissions import WordCounts
from bitextkit.words.forms import Forms

_BELIEVED = 0.03
_STRONG = 0.4
_LOOSE = 0.6
_CELL_FEATURES = 10
_WORD_FEATURES = 5
_TOKEN_FEATURES = _WORD_FEATURES + 4
_WINDOW = 25
_NOWHERE = -1
_LAST = np.array([np.iinfo(np.int64).max])
_SIDE = 3 * _TOKEN_FEATURES + 8
FEATURES = _CELL_FEATURES + _WINDOW + 2 * _SIDE


def _doubtful_cells(block: Block, cells: Cells, of_source: Floats, of_target: Floats) -> tuple[Cells, Ints]:
    """Return the cells worth judging, and each one's place in `cells` or -1.

    Besides those that an HMM believes in, these are the cells that would attach a loose word to a
    link of its neighbour: the HMMs rarely give a word two partners.
    """
    mean = (of_source + of_target) / 2
    # Sorting (source token, target token, place + 1) puts a cell's known place last.
    keys = cells.source.astype(np.int64) << 47 | cells.target.astype(np.int64) << 31
    believed, strong = (mean > _BELIEVED).nonzero()[0], (mean > _STRONG).nonzero()[0]
    found = [keys.take(believed) | believed + 1, _LAST]
    for text, tokens, step in zip(block, cells, (1 << 47, 1 << 31), strict=True):
        loose = np.bincount(tokens, of_source * of_target, len(text.values) + 1) < _LOOSE
        opens = np.zeros(len(loose), bool)
        opens[text.offsets] = True
        here = tokens.take(strong).astype(np.int64)
        found.append(keys.take(strong[loose.take(here - 1) & ~opens.take(here)]) - step)
        found.append(keys.take(strong[loose.take(here + 1) & ~opens.take(here + 1)]) + step)
    packed = np.sort(np.concatenate(found))
    packed = packed[:-1][packed[:-1] >> 31 != packed[1:] >> 31]
    return Cells((packed >> 47).astype(np.uint16), (packed >> 31).astype(np.uint16)), (packed & 0x7FFFFFFF) - 1


@kernel
def _summarise(
    tokens: Ints,
    others: Ints,
    emitted: Floats,
    given: Floats,
    offsets: Ints,
    other_offsets: Ints,
    out: Floats,
    anchors: Ints,
) -> None:
    """Add each token's sums to `out`. Its `anchors` are the partners of the linked tokens before and
    after it, and its own best partner."""
    for cell in range(len(tokens)):
        token, mean = tokens[cell], (emitted[cell] + given[cell]) * np.float32(0.5)
        out[token, _WORD_FEATURES] += emitted[cell]
        out[token, _WORD_FEATURES + 1] += given[cell]
        out[token, _WORD_FEATURES + 2] += emitted[cell] * given[cell]
        if mean > out[token, _WORD_FEATURES + 3]:
            out[token, _WORD_FEATURES + 3], anchors[token, 2] = mean, others[cell]
    for pair in range(len(offsets) - 1):
        start, stop = offsets[pair], offsets[pair + 1]
        before, after = other_offsets[pair] - 1, other_offsets[pair + 1]
        for token in range(start, stop):
            mirrored = start + stop - 1 - token
            anchors[token, 0], anchors[mirrored, 1] = before, after
            if out[token, _WORD_FEATURES + 3] > 0.6:
                before = anchors[token, 2]
            if out[mirrored, _WORD_FEATURES + 3] > 0.6:
                after = anchors[mirrored, 2]


@inline
def _describe_token(
    tokens: Floats,
    anchors: Ints,
    token: np.int64,
    start: int,
    stop: int,
    other: np.int64,
    out: Floats,
    cell: int,
    at: int,
) -> None:
    for step in range(3):
        if start <= token + step - 1 < stop:
            for n in range(_TOKEN_FEATURES):
                out[cell, np.uint64(at + step * _TOKEN_FEATURES + n)] = tokens[np.uint64(token + step - 1), n]
    for n in range(3):
        if n == 2 and anchors[token, n] == _NOWHERE:
            break
        jump = other - anchors[token, n]
        out[cell, at + 3 * _TOKEN_FEATURES + 2 * n] = np.float32(2) / np.float32(2 + abs(jump))
        out[cell, at + 3 * _TOKEN_FEATURES + 2 * n + 1] = np.float32(jump) / np.float32(1 + jump * jump)
    out[cell, at + _SIDE - 2] = token == start
    out[cell, at + _SIDE - 1] = token == stop - 1


@kernel
def _describe(
    source_offsets: Ints, target_offsets: Ints, sources: Ints, targets: Ints, own: Floats,
    source_tokens: Floats, source_anchors: Ints, target_tokens: Floats, target_anchors: Ints, out: Floats,
) -> None:  # fmt: skip
    pair = near = 0
    for cell in range(len(sources)):
        i, j = np.int64(sources[cell]), np.int64(targets[cell])
        while source_offsets[pair + 1] <= i:
            pair += 1
        top, bottom, left, right = (
            source_offsets[pair],
            source_offsets[pair + 1],
            target_offsets[pair],
            target_offsets[pair + 1],
        )
        for n in range(_CELL_FEATURES - 1):
            out[cell, n] = own[n, cell]
        out[cell, _CELL_FEATURES - 1] = abs((i - top + 0.5) / (bottom - top) - (j - left + 0.5) / (right - left))
        while sources[near] < max(top, i - 2):
            near += 1
        for other in range(near, len(sources)):
            if sources[other] >= min(bottom, i + 3):
                break
            if abs(targets[other] - j) <= 2:
                place = 5 * (sources[other] - i + 2) + targets[other] - j + 2
                out[cell, _CELL_FEATURES + place] = (own[0, other] + own[1, other]) * np.float32(0.5)
        _describe_token(source_tokens, source_anchors, i, top, bottom, j, out, cell, _CELL_FEATURES + _WINDOW)
        _describe_token(target_tokens, target_anchors, j, left, right, i, out, cell, _CELL_FEATURES + _WINDOW + _SIDE)


def word_features(words: Sequence[str], forms: Forms, counts: WordCounts) -> Floats:
    """Return words by features. Like the cells', they are scaled to lie near 0 to 1."""
    columns = [
        np.log(counts.shares[:, -1] + np.float32(1e-4)) / 3 + 2,
        1 / np.sqrt(counts.long_stem_frequencies + 1),
        counts.nulls * 2.5,
        forms.punctuation,
        np.log(np.array(list(map(len, words)), np.float32)) / 2,
    ]
    return np.array(columns).T.copy()


def describe(
    block: Block, cells: Cells, beliefs: Beliefs, evidence: Sequence[Floats], words: Sequence[Floats]
) -> tuple[Cells, Floats]:
    """Return the cells worth judging, and their features.

    `evidence` holds, for each of `cells`: the source's and the target's emission, the likeness of
    spelling, the count and the first guess. `words` holds each side's `word_features`.
    """
    judged, places = _doubtful_cells(block, cells, beliefs.of_source, beliefs.of_target)
    own = np.zeros((_CELL_FEATURES - 1, len(cells.source) + 1), np.float32)
    own[:7, :-1] = [beliefs.of_source, beliefs.of_target, *evidence]
    own = own.take(places, axis=1)
    own[7:] = np.log(own[:2] + np.float32(0.003)) / 3
    own[2:4] = np.log1p(own[2:4]) / 4
    own[5], own[6] = np.log1p(own[5]) / 3, np.sqrt(own[6])
    sides: list[Array] = []
    for side, other in ((0, 1), (1, 0)):
        tokens = np.zeros((len(block[side].values), _TOKEN_FEATURES), np.float32)
        tokens[:, :_WORD_FEATURES] = words[side].take(block[side].values, axis=0)
        anchors = np.full((len(tokens), 3), _NOWHERE, np.int32)
        _summarise(
            judged[side],
            judged[other],
            own[side],
            own[other],
            block[side].offsets,
            block[other].offsets,
            tokens,
            anchors,
        )
        sides += [tokens, anchors]
    out = np.zeros((len(places), FEATURES), np.float32)
    _describe(block.source.offsets, block.target.offsets, *judged, own, sides[0], sides[1], sides[2], sides[3], out)
    return judged, out
