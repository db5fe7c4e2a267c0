"""What the link classifier sees of a cell: its evidence, its surroundings and its two tokens.

    p(link i-j) = sigmoid(MLP(x)),  x = the features in NAMES, scaled to lie near 0 to 1

With q = (q_source + q_target) / 2, a cell is judged if q > 0.03. So is one that would attach a loose token (whose
q_source * q_target adds up to under 0.6) to its neighbour's link of q > 0.4, since an HMM rarely gives a word two
partners. The features are our own, and training/link_classifier.py fits the multilayer perceptron (MLP).
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints, Ragged
from bitextkit.core.kernel import inline, kernel
from bitextkit.words.auto.agreement import Posteriors
from bitextkit.words.auto.backoff import BackoffIds
from bitextkit.words.auto.emissions import WordCounts
from bitextkit.words.blocks import SIDES, Block, Cells

_LEAST_JUDGED = 0.03
_STRONG = 0.4
_LOOSE = 0.6
_LEAST_ANCHOR = 0.6
_CELLS_AT_ONCE = 1024  # Their features stay in the processor's cache on their way through the network.

CELL_NAMES = (
    "source_posterior", "target_posterior", "log_source_ratio", "log_target_ratio", "similarity", "log_count",
    "root_model1_posterior", "log_source_posterior", "log_target_posterior", "distance_from_diagonal",
)  # fmt: skip
_WINDOW_REACH = 2
_WINDOW_STEPS = range(-_WINDOW_REACH, _WINDOW_REACH + 1)
_WINDOW_NAMES = tuple(f"posterior_at_{down:+}_{right:+}" for down in _WINDOW_STEPS for right in _WINDOW_STEPS)
WORD_NAMES = ("log_share", "stem_rarity", "null_ratio", "is_punctuation", "log_length")
_TOKEN_NAMES = (*WORD_NAMES, "emitted_sum", "given_sum", "agreed_sum", "best_posterior")
_ANCHOR_NAMES = ("link_before", "link_after", "best_link")
_SIDE_NAMES = (
    *(f"{token}_{name}" for token in ("previous", "token", "next") for name in _TOKEN_NAMES),
    *(f"{measure}_{anchor}" for anchor in _ANCHOR_NAMES for measure in ("nearness_to", "jump_from")),
    "is_first",
    "is_last",
)
NAMES = (*CELL_NAMES, *_WINDOW_NAMES, *(f"{side}_{name}" for side in SIDES for name in _SIDE_NAMES))
CELL_FEATURES = len(CELL_NAMES)

# Kernels need the layout as plain numbers.
_WORD_FEATURES = len(WORD_NAMES)
_TOKEN_FEATURES = len(_TOKEN_NAMES)
_SIDE_FEATURES = len(_SIDE_NAMES)
_WINDOW_WIDTH = len(_WINDOW_STEPS)
_WINDOW_START = CELL_FEATURES
_SOURCE_START = _WINDOW_START + len(_WINDOW_NAMES)
_TARGET_START = _SOURCE_START + _SIDE_FEATURES
_EMITTED_SUM, _GIVEN_SUM, _AGREED_SUM, _BEST_POSTERIOR = range(_WORD_FEATURES, _TOKEN_FEATURES)
_ANCHORS = len(_ANCHOR_NAMES)
_LINK_BEFORE, _LINK_AFTER, _BEST_LINK = range(_ANCHORS)
_NOWHERE = -1
_SOURCE, _TARGET = range(2)

# The rows of the judged cells' evidence. The first two are `_SOURCE` and `_TARGET`, for the posteriors.
_EVIDENCE_ROWS = 9
_SIMILARITY, _MODEL1, _SOURCE_RATIO, _TARGET_RATIO, _COUNT, _LOG_SOURCE, _LOG_TARGET = range(2, _EVIDENCE_ROWS)
# The rows from `_SOURCE_RATIO` on become log(value + shift).
_LOG_SHIFTS = np.array([[1], [1], [1], [0.003], [0.003]], np.float32)


class CellEvidence(NamedTuple):
    """What is known of each cell, apart from the HMMs."""

    ratios: Floats
    """The two rows of `emissions`."""
    similarity: Floats
    counts: Floats
    model1_posteriors: Floats
    favoured: Bools
    """Whether to judge it whatever the HMMs say."""


@inline
def _insert(targets: Ints, start: int, stop: int, target: np.int64) -> int:
    """Add a token to the sorted set `targets[start:stop]`, and return its new end."""
    at = stop
    while at > start and targets[at - 1] > target:
        at -= 1
    if at > start and targets[at - 1] == target:
        return stop
    for place in range(stop, at, -1):
        targets[place] = targets[place - 1]
    targets[at] = target
    return stop + 1


@kernel
def _choose(
    source_offsets: Ints, target_offsets: Ints, sources: Ints, targets: Ints, of_source: Floats, of_target: Floats,
    ratios: Floats, similarity: Floats, counts: Floats, model1_posteriors: Floats, favoured: Bools,
    agreed_sums: Floats, judged: Ints, evidence: Floats,
) -> int:  # fmt: skip
    """List the cells to be `judged` with their `evidence`, and return their number.

    A cell that is judged only for a neighbour's link has zeros for evidence.
    """
    for cell in range(len(sources)):
        agreed_sums[_SOURCE, sources[cell]] += of_source[cell] * of_target[cell]
        agreed_sums[_TARGET, targets[cell]] += of_source[cell] * of_target[cell]
    judged_targets = judged[_TARGET]
    count = 0
    this_row = 0  # Like `row_above` and `row_below`, where that source token's candidates start.
    for pair in range(len(source_offsets) - 1):
        bottom = source_offsets[pair + 1]
        left = target_offsets[pair]
        right = target_offsets[pair + 1]
        row_above = this_row
        for i in range(source_offsets[pair], bottom):
            start = count
            # The row's likely cells, and the loose targets beside its strong ones.
            cell = this_row
            while cell < len(sources) and sources[cell] == i:
                posterior = (of_source[cell] + of_target[cell]) / 2
                j = np.int64(targets[cell])
                if posterior > _STRONG and j > left and agreed_sums[_TARGET, j - 1] < _LOOSE:
                    count = _insert(judged_targets, start, count, j - 1)
                if posterior > _LEAST_JUDGED or favoured[cell]:
                    count = _insert(judged_targets, start, count, j)
                if posterior > _STRONG and j + 1 < right and agreed_sums[_TARGET, j + 1] < _LOOSE:
                    count = _insert(judged_targets, start, count, j + 1)
                cell += 1
            row_below = cell
            # For a loose source token, the partners of its neighbours.
            cell = row_above
            while agreed_sums[_SOURCE, i] < _LOOSE and cell < len(sources) and sources[cell] < min(i + 2, bottom):
                if (of_source[cell] + of_target[cell]) / 2 > _STRONG:
                    count = _insert(judged_targets, start, count, np.int64(targets[cell]))
                cell += 1
            cell = this_row
            for at in range(start, count):
                while cell < row_below - 1 and targets[cell] < judged_targets[at]:
                    cell += 1
                judged[_SOURCE, at] = i
                for row in range(_EVIDENCE_ROWS):
                    evidence[row, at] = 0
                is_candidate = cell < row_below and targets[cell] == judged_targets[at]
                if is_candidate and ((of_source[cell] + of_target[cell]) / 2 > _LEAST_JUDGED or favoured[cell]):
                    evidence[_SOURCE, at] = evidence[_LOG_SOURCE, at] = of_source[cell]
                    evidence[_TARGET, at] = evidence[_LOG_TARGET, at] = of_target[cell]
                    evidence[_SIMILARITY, at] = similarity[cell]
                    evidence[_MODEL1, at] = model1_posteriors[cell]
                    evidence[_SOURCE_RATIO, at] = ratios[_SOURCE, cell]
                    evidence[_TARGET_RATIO, at] = ratios[_TARGET, cell]
                    evidence[_COUNT, at] = counts[cell]
            row_above = this_row
            this_row = row_below
    return count


@kernel
def _summarise_tokens(
    offsets: Ints, other_offsets: Ints, words: Ints, of_words: Floats, judged: Ints, evidence: Floats, count: int,
    side: int, tokens: Floats, anchors: Ints,
) -> None:  # fmt: skip
    """Fill in the features of one side's `tokens`, and their `anchors`.

    Those are the partners of the nearest linked tokens before and after a token, and its best partner.
    """
    for token in range(len(words)):
        anchors[token, _BEST_LINK] = _NOWHERE
        for feature in range(_TOKEN_FEATURES):
            tokens[token, feature] = of_words[words[token], feature] if feature < _WORD_FEATURES else 0
    for cell in range(count):
        token = judged[side, cell]
        emitted = evidence[side, cell]
        given = evidence[1 - side, cell]
        tokens[token, _EMITTED_SUM] += emitted
        tokens[token, _GIVEN_SUM] += given
        tokens[token, _AGREED_SUM] += emitted * given
        if (emitted + given) / 2 > tokens[token, _BEST_POSTERIOR]:
            tokens[token, _BEST_POSTERIOR] = (emitted + given) / 2
            anchors[token, _BEST_LINK] = judged[1 - side, cell]
    for pair in range(len(offsets) - 1):
        start = offsets[pair]
        stop = offsets[pair + 1]
        before = other_offsets[pair] - 1
        after = other_offsets[pair + 1]
        for token in range(start, stop):
            mirrored = start + stop - 1 - token
            anchors[token, _LINK_BEFORE] = before
            anchors[mirrored, _LINK_AFTER] = after
            if tokens[token, _BEST_POSTERIOR] > _LEAST_ANCHOR:
                before = anchors[token, _BEST_LINK]
            if tokens[mirrored, _BEST_POSTERIOR] > _LEAST_ANCHOR:
                after = anchors[mirrored, _BEST_LINK]


@inline
def _describe_side(
    tokens: Floats, anchors: Ints, token: np.int64, start: int, stop: int, partner: np.int64, out: Floats, cell: int,
    first_column: int,
) -> None:  # fmt: skip
    """Write the features of `_SIDE_NAMES` for a token in the sentence from `start` to `stop`."""
    for step in range(3):
        neighbour = token + step - 1
        if start <= neighbour < stop:
            for feature in range(_TOKEN_FEATURES):
                column = np.uint64(first_column + step * _TOKEN_FEATURES + feature)
                out[cell, column] = tokens[np.uint64(neighbour), feature]
    for anchor in range(_ANCHORS):
        if anchor == _BEST_LINK and anchors[token, anchor] == _NOWHERE:
            break
        jump = partner - anchors[token, anchor]
        nearness_column = first_column + 3 * _TOKEN_FEATURES + 2 * anchor
        out[cell, nearness_column] = np.float32(2) / np.float32(2 + abs(jump))
        out[cell, nearness_column + 1] = np.float32(jump) / np.float32(1 + jump * jump)
    out[cell, first_column + _SIDE_FEATURES - 2] = token == start
    out[cell, first_column + _SIDE_FEATURES - 1] = token == stop - 1


@kernel
def _describe_cells(
    source_offsets: Ints, target_offsets: Ints, sources: Ints, targets: Ints, evidence: Floats, first: int,
    source_tokens: Floats, source_anchors: Ints, target_tokens: Floats, target_anchors: Ints, out: Floats,
) -> None:  # fmt: skip
    """Fill `out`, which starts as zeros, for the cells from `first` on."""
    pair = 0
    window_start = first
    while window_start and sources[window_start - 1] + _WINDOW_REACH >= sources[first]:
        window_start -= 1
    for cell in range(len(out)):
        at = first + cell
        i, j = np.int64(sources[at]), np.int64(targets[at])
        while source_offsets[pair + 1] <= i:
            pair += 1
        top, left = source_offsets[pair], target_offsets[pair]
        bottom, right = source_offsets[pair + 1], target_offsets[pair + 1]
        cell_features = (  # As in `CELL_NAMES`.
            evidence[_SOURCE, at],
            evidence[_TARGET, at],
            np.float32(evidence[_SOURCE_RATIO, at] / 4),
            np.float32(evidence[_TARGET_RATIO, at] / 4),
            evidence[_SIMILARITY, at],
            np.float32(evidence[_COUNT, at] / 3),
            np.sqrt(evidence[_MODEL1, at]),
            np.float32(evidence[_LOG_SOURCE, at] / 3),
            np.float32(evidence[_LOG_TARGET, at] / 3),
            np.float32(abs((i - top + 0.5) / (bottom - top) - (j - left + 0.5) / (right - left))),
        )
        for column in range(_WINDOW_START):
            out[cell, column] = cell_features[column]
        while sources[window_start] < max(top, i - _WINDOW_REACH):
            window_start += 1
        for other in range(window_start, len(sources)):
            if sources[other] >= min(bottom, i + _WINDOW_REACH + 1):
                break
            if abs(targets[other] - j) <= _WINDOW_REACH:
                place = _WINDOW_WIDTH * (sources[other] - i + _WINDOW_REACH) + targets[other] - j + _WINDOW_REACH
                posterior = (evidence[_SOURCE, other] + evidence[_TARGET, other]) * np.float32(0.5)
                out[cell, _WINDOW_START + place] = posterior
        _describe_side(source_tokens, source_anchors, i, top, bottom, j, out, cell, _SOURCE_START)
        _describe_side(target_tokens, target_anchors, j, left, right, i, out, cell, _TARGET_START)


def word_features(words: Sequence[str], backoff: BackoffIds, counts: WordCounts) -> Floats:
    """Return words by the features of `WORD_NAMES`."""
    columns = [
        np.log(counts.shares + np.float32(1e-4)) / 3 + 2,
        1 / np.sqrt(counts.long_stem_frequencies + 1),
        counts.nulls * 2.5,
        backoff.punctuation,
        np.log(np.array(list(map(len, words)), np.float32)) / 2,
    ]
    return np.array(columns).T.copy()


def describe(
    block: Block, cells: Cells, posteriors: Posteriors, known: CellEvidence, of_words: Sequence[Floats]
) -> tuple[Cells, Iterator[Floats]]:
    """Return the cells worth judging, and their features in parts. `of_words` holds each side's `word_features`."""
    offsets = block.source.offsets, block.target.offsets
    token_count = len(block.source.values) + len(block.target.values)
    # The posteriors allow 1.25 strong cells a token, with four neighbours each.
    room = len(cells.source) + 5 * token_count
    chosen = np.empty((2, room), np.uint16)
    evidence = np.empty((_EVIDENCE_ROWS, room), np.float32)
    agreed_sums = np.zeros((2, token_count), np.float32)
    count = _choose(*offsets, *cells, posteriors.of_source, posteriors.of_target, *known, agreed_sums, chosen, evidence)
    logarithms = evidence[_SOURCE_RATIO:, :count]
    np.log(logarithms + _LOG_SHIFTS, out=logarithms)
    judged = Cells(*chosen[:, :count])

    def summarise(side: int, text: Ragged) -> tuple[Floats, Ints]:
        tokens = np.empty((len(text.values), _TOKEN_FEATURES), np.float32)
        anchors = np.empty((len(text.values), _ANCHORS), np.int32)
        _summarise_tokens(
            text.offsets, offsets[1 - side], text.values, of_words[side], chosen, evidence, count, side, tokens, anchors
        )
        return tokens, anchors

    source, target = summarise(_SOURCE, block.source), summarise(_TARGET, block.target)

    def part(first: int) -> Floats:
        out = np.zeros((min(count - first, _CELLS_AT_ONCE), len(NAMES)), np.float32)
        _describe_cells(*offsets, *judged, evidence, first, *source, *target, out)
        return out

    return judged, map(part, range(0, count, _CELLS_AT_ONCE))
