"""What the link classifier sees of a cell: its own evidence, its surroundings and its two tokens."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Array, Bools, Floats, Ints
from bitextkit.core.kernel import inline, kernel
from bitextkit.words.auto.agreement import Beliefs
from bitextkit.words.auto.backoff import Forms
from bitextkit.words.auto.emissions import WordCounts
from bitextkit.words.blocks import Block, Cells

_BELIEVED = 0.03
_STRONG = 0.4
_LOOSE = 0.6
_CELL_FEATURES = 10
_WORD_FEATURES = 5
_TOKEN_FEATURES = _WORD_FEATURES + 4
_WINDOW = 25
_NOWHERE = -1
_SIDE = 3 * _TOKEN_FEATURES + 8
FEATURES = _CELL_FEATURES + _WINDOW + 2 * _SIDE
_LOG_SHIFTS = np.array([[1], [1], [1], [0.003], [0.003]], np.float32)
_CELLS_AT_ONCE = 1024  # Their features stay in the processor's cache on their way through the network.


class Evidence(NamedTuple):
    """What is known of each cell, apart from the HMMs."""

    ratios: Floats
    """The two rows of `emissions`."""
    likeness: Floats
    counts: Floats
    guesses: Floats
    favoured: Bools
    """Whether to judge it even if neither HMM believes in it."""


@inline
def _insert(targets: Ints, start: int, stop: int, target: np.int64) -> int:
    """Add a token to the sorted set `targets[start:stop]`, and return its new end."""
    at = stop
    while at > start and targets[at - 1] > target:
        at -= 1
    if at > start and targets[at - 1] == target:
        return stop
    for n in range(stop, at, -1):
        targets[n] = targets[n - 1]
    targets[at] = target
    return stop + 1


@kernel
def _choose(
    source_offsets: Ints, target_offsets: Ints, sources: Ints, targets: Ints, of_source: Floats, of_target: Floats,
    ratios: Floats, likeness: Floats, counts: Floats, guesses: Floats, favoured: Bools, linked: Floats,
    judged: Ints, own: Floats,
) -> int:  # fmt: skip
    """List the cells worth judging, with their `own` evidence, and return their number.

    Besides those that an HMM believes in, these are the cells that would attach a loose word to a
    link of its neighbour: the HMMs rarely give a word two partners. They have no evidence of their own.
    """
    for cell in range(len(sources)):
        linked[0, sources[cell]] += of_source[cell] * of_target[cell]
        linked[1, targets[cell]] += of_source[cell] * of_target[cell]
    count = above = here = 0
    chosen = judged[1]
    for pair in range(len(source_offsets) - 1):
        top, bottom = source_offsets[pair], source_offsets[pair + 1]
        left, right = target_offsets[pair], target_offsets[pair + 1]
        above = here
        for i in range(top, bottom):
            start, below = count, here
            while below < len(sources) and sources[below] == i:
                mean, j = (of_source[below] + of_target[below]) / 2, np.int64(targets[below])
                if mean > _STRONG and j > left and linked[1, j - 1] < _LOOSE:
                    count = _insert(chosen, start, count, j - 1)
                if mean > _BELIEVED or favoured[below]:
                    count = _insert(chosen, start, count, j)
                if mean > _STRONG and j + 1 < right and linked[1, j + 1] < _LOOSE:
                    count = _insert(chosen, start, count, j + 1)
                below += 1
            cell = above
            while linked[0, i] < _LOOSE and cell < len(sources) and sources[cell] < min(i + 2, bottom):
                if (of_source[cell] + of_target[cell]) / 2 > _STRONG:
                    count = _insert(chosen, start, count, np.int64(targets[cell]))
                cell += 1
            cell = here
            for n in range(start, count):
                while cell < below - 1 and targets[cell] < chosen[n]:
                    cell += 1
                judged[0, n] = i
                for feature in range(_CELL_FEATURES - 1):
                    own[feature, n] = 0
                known = cell < below and targets[cell] == chosen[n]
                if known and ((of_source[cell] + of_target[cell]) / 2 > _BELIEVED or favoured[cell]):
                    own[0, n], own[1, n], own[2, n], own[3, n] = (
                        of_source[cell],
                        of_target[cell],
                        likeness[cell],
                        guesses[cell],
                    )
                    own[4, n], own[5, n], own[6, n] = ratios[0, cell], ratios[1, cell], counts[cell]
                    own[7, n], own[8, n] = of_source[cell], of_target[cell]
            above, here = here, below
    return count


@kernel
def _summarise(
    offsets: Ints, other_offsets: Ints, words: Ints, known: Floats, judged: Ints, own: Floats, count: int, side: int,
    out: Floats, anchors: Ints,
) -> None:  # fmt: skip
    """Fill in one side's token features. A token's `anchors` are the partners of the linked tokens before
    and after it, and its own best partner."""
    for token in range(len(words)):
        anchors[token, 2] = _NOWHERE
        for n in range(_TOKEN_FEATURES):
            out[token, n] = known[words[token], n] if n < _WORD_FEATURES else 0
    for cell in range(count):
        token, emitted, given = judged[side, cell], own[side, cell], own[1 - side, cell]
        out[token, _WORD_FEATURES] += emitted
        out[token, _WORD_FEATURES + 1] += given
        out[token, _WORD_FEATURES + 2] += emitted * given
        if (emitted + given) / 2 > out[token, _WORD_FEATURES + 3]:
            out[token, _WORD_FEATURES + 3], anchors[token, 2] = (emitted + given) / 2, judged[1 - side, cell]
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
    source_offsets: Ints, target_offsets: Ints, sources: Ints, targets: Ints, own: Floats, first: int,
    source_tokens: Floats, source_anchors: Ints, target_tokens: Floats, target_anchors: Ints, out: Floats,
) -> None:  # fmt: skip
    """Fill `out`, which starts as zeros, for the cells from `first` on."""
    pair, near = 0, first
    while near and sources[near - 1] + 2 >= sources[first]:
        near -= 1
    for cell in range(len(out)):
        at = first + cell
        i, j = np.int64(sources[at]), np.int64(targets[at])
        while source_offsets[pair + 1] <= i:
            pair += 1
        top, bottom, left, right = (
            source_offsets[pair],
            source_offsets[pair + 1],
            target_offsets[pair],
            target_offsets[pair + 1],
        )
        out[cell, 0], out[cell, 1], out[cell, 2], out[cell, 3] = own[0, at], own[1, at], own[4, at] / 4, own[5, at] / 4
        out[cell, 4], out[cell, 5], out[cell, 6] = own[2, at], own[6, at] / 3, np.sqrt(own[3, at])
        out[cell, 7], out[cell, 8] = own[7, at] / 3, own[8, at] / 3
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
        np.log(counts.shares + np.float32(1e-4)) / 3 + 2,
        1 / np.sqrt(counts.long_stem_frequencies + 1),
        counts.nulls * 2.5,
        forms.punctuation,
        np.log(np.array(list(map(len, words)), np.float32)) / 2,
    ]
    return np.array(columns).T.copy()


def describe(
    block: Block, cells: Cells, beliefs: Beliefs, evidence: Evidence, words: Sequence[Floats]
) -> tuple[Cells, Iterator[Floats]]:
    """Return the cells worth judging, and their features in parts. `words` holds each side's `word_features`."""
    offsets, tokens = (block.source.offsets, block.target.offsets), len(block.source.values) + len(block.target.values)
    room = len(cells.source) + 5 * tokens  # The posteriors allow 1.25 strong cells a token, with four neighbours each.
    listed, own = np.empty((2, room), np.uint16), np.empty((_CELL_FEATURES - 1, room), np.float32)
    count = _choose(*offsets, *cells, *beliefs[:2], *evidence, np.zeros((2, tokens), np.float32), listed, own)
    np.log(own[4:, :count] + _LOG_SHIFTS, out=own[4:, :count])
    sides: list[Array] = []
    for side, text in enumerate(block):
        sides += [np.empty((len(text.values), _TOKEN_FEATURES), np.float32), np.empty((len(text.values), 3), np.int32)]
        _summarise(text.offsets, offsets[1 - side], text.values, words[side], listed, own, count, side, *sides[-2:])
    judged = Cells(listed[0, :count], listed[1, :count])

    def part(first: int) -> Floats:
        out = np.zeros((min(count - first, _CELLS_AT_ONCE), FEATURES), np.float32)
        _describe(*offsets, *judged, own, first, sides[0], sides[1], sides[2], sides[3], out)
        return out

    return judged, map(part, range(0, count, _CELLS_AT_ONCE))
