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

from bitextkit.core.arrays import Bools, Floats, Ints, offsets_of
from bitextkit.core.kernel import kernel
from bitextkit.words.auto.agreement import Posteriors
from bitextkit.words.auto.backoff import BackoffIds
from bitextkit.words.auto.emissions import WordCounts
from bitextkit.words.blocks import SIDES, Block, Cells

_LEAST_JUDGED = 0.03
_STRONG = 0.4
_LOOSE = 0.6
_LEAST_ANCHOR = 0.6
_CELLS_AT_ONCE = 2048  # Their features stay in the processor's cache; with fewer, threads wait for the GIL.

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
# A token's row of places holds its anchors, and then the bounds of its sentence.
_PLACES = _ANCHORS + 2
_START, _STOP = range(_ANCHORS, _PLACES)
_NOWHERE = -1
_SOURCE, _TARGET = range(2)

# The rows of the judged cells' evidence. The first two are `_SOURCE` and `_TARGET`, for the posteriors.
_EVIDENCE_ROWS = 9
_SIMILARITY, _MODEL1, _SOURCE_RATIO, _TARGET_RATIO, _COUNT, _LOG_SOURCE, _LOG_TARGET = range(2, _EVIDENCE_ROWS)
# The rows from `_SOURCE_RATIO` on become log(value + shift).
_LOG_SHIFTS = np.array([[1], [1], [1], [0.003], [0.003]], np.float32)

# The bits of a proposal hold a source token, a target token, and the number of the candidate there or `_NO_CANDIDATE`.
_SOURCE_SHIFT, _TARGET_SHIFT = 46, 30
_NO_CANDIDATE = (1 << _TARGET_SHIFT) - 1


class CellEvidence(NamedTuple):
    """What is known of each cell, apart from the HMMs."""

    ratios: Floats
    """The two rows of `emissions`."""
    similarity: Floats
    counts: Floats
    model1_posteriors: Floats
    favoured: Bools
    """Whether to judge it whatever the HMMs say."""


@kernel
def _propose(
    source_offsets: Ints, target_offsets: Ints, sources: Ints, targets: Ints, of_source: Floats, of_target: Floats,
    favoured: Bools, agreed_sums: Floats, proposals: Ints,
) -> int:  # fmt: skip
    """List the cells to be judged, in no order and some more than once, and return their number.

    Each is written, and then kept or not by the count, since a branch would be guessed wrong too often.
    """
    for cell in range(len(sources)):
        agreed = of_source[cell] * of_target[cell]
        agreed_sums[_SOURCE, sources[cell]] += agreed
        agreed_sums[_TARGET, targets[cell]] += agreed
    count = np.uint64(0)
    pair = 0
    for cell in range(len(sources)):
        i, j = np.int64(sources[cell]), np.int64(targets[cell])
        while source_offsets[pair + 1] <= i:
            pair += 1
        posterior = (of_source[cell] + of_target[cell]) / 2
        proposals[count] = i << _SOURCE_SHIFT | j << _TARGET_SHIFT | cell
        count += np.uint64((posterior > _LEAST_JUDGED) | favoured[cell])
        for step in range(-1, 2, 2):
            is_inside = (source_offsets[pair] <= i + step) & (i + step < source_offsets[pair + 1])
            proposals[count] = i + step << _SOURCE_SHIFT | j << _TARGET_SHIFT | _NO_CANDIDATE
            count += np.uint64((posterior > _STRONG) & is_inside & (agreed_sums[_SOURCE, i + step] < _LOOSE))
            is_inside = (target_offsets[pair] <= j + step) & (j + step < target_offsets[pair + 1])
            proposals[count] = i << _SOURCE_SHIFT | j + step << _TARGET_SHIFT | _NO_CANDIDATE
            count += np.uint64((posterior > _STRONG) & is_inside & (agreed_sums[_TARGET, j + step] < _LOOSE))
    return int(count)


@kernel
def _list_judged(
    proposals: Ints, of_source: Floats, of_target: Floats, ratios: Floats, similarity: Floats, counts: Floats,
    model1_posteriors: Floats, judged: Ints, evidence: Floats,
) -> int:  # fmt: skip
    """List the distinct cells of the sorted `proposals` with their `evidence`, and return their number.

    A cell that is judged only for a neighbour's link has zeros for evidence.
    """
    count = np.uint64(0)
    previous = -1
    for proposal in proposals:
        judged[_SOURCE, count] = proposal >> _SOURCE_SHIFT
        judged[_TARGET, count] = np.uint16(proposal >> _TARGET_SHIFT)
        is_candidate = proposal & _NO_CANDIDATE != _NO_CANDIDATE
        cell = np.uint64((proposal & _NO_CANDIDATE) * is_candidate)
        weight = np.float32(is_candidate)
        evidence[_SOURCE, count] = evidence[_LOG_SOURCE, count] = weight * of_source[cell]
        evidence[_TARGET, count] = evidence[_LOG_TARGET, count] = weight * of_target[cell]
        evidence[_SIMILARITY, count] = weight * similarity[cell]
        evidence[_MODEL1, count] = weight * model1_posteriors[cell]
        evidence[_SOURCE_RATIO, count] = weight * ratios[_SOURCE, cell]
        evidence[_TARGET_RATIO, count] = weight * ratios[_TARGET, cell]
        evidence[_COUNT, count] = weight * counts[cell]
        count += np.uint64(proposal >> _TARGET_SHIFT != previous)
        previous = proposal >> _TARGET_SHIFT
    return int(count)


@kernel
def _summarise_tokens(
    words: Ints, of_words: Floats, offsets: Ints, other_offsets: Ints, judged: Ints, partners: Ints, emitted: Floats,
    given: Floats, tokens: Floats, places: Ints,
) -> None:  # fmt: skip
    """Fill in one side's `tokens`, which start as zeros, and their `places`, which start as `_NOWHERE`.

    The anchors are the partners of the nearest linked tokens before and after a token, and its best partner.
    """
    for row in range(len(words)):
        for feature in range(_WORD_FEATURES):
            tokens[row, feature] = of_words[np.uint64(words[row]), feature]
    for cell in range(len(judged)):
        token = judged[cell]
        tokens[token, _EMITTED_SUM] += emitted[cell]
        tokens[token, _GIVEN_SUM] += given[cell]
        tokens[token, _AGREED_SUM] += emitted[cell] * given[cell]
        posterior = (emitted[cell] + given[cell]) * np.float32(0.5)
        is_best = posterior > tokens[token, _BEST_POSTERIOR]
        places[token, _BEST_LINK] += is_best * (partners[cell] - places[token, _BEST_LINK])
        tokens[token, _BEST_POSTERIOR] = max(posterior, tokens[token, _BEST_POSTERIOR])
    for pair in range(len(offsets) - 1):
        start, stop = offsets[pair], offsets[pair + 1]
        before = other_offsets[pair] - 1
        after = other_offsets[pair + 1]
        for step in range(stop - start):
            token, mirrored = np.uint64(start + step), np.uint64(stop - 1 - step)
            places[token, _START] = start
            places[token, _STOP] = stop
            places[token, _LINK_BEFORE] = before
            places[mirrored, _LINK_AFTER] = after
            before += (tokens[token, _BEST_POSTERIOR] > _LEAST_ANCHOR) * (places[token, _BEST_LINK] - before)
            after += (tokens[mirrored, _BEST_POSTERIOR] > _LEAST_ANCHOR) * (places[mirrored, _BEST_LINK] - after)


@kernel
def _describe_side(judged: Ints, partners: Ints, tokens: Floats, places: Ints, first_column: int, out: Floats) -> None:
    """Write each cell's features of `_SIDE_NAMES`. `tokens` is flat, and `out` starts as zeros."""
    for cell in range(len(out)):
        token = judged[cell]
        is_first = token == places[token, _START]
        is_last = token == places[token, _STOP] - 1
        origin = (token - 1) * _TOKEN_FEATURES
        for feature in range(is_first * _TOKEN_FEATURES, (3 - is_last) * _TOKEN_FEATURES):
            out[cell, np.uint64(first_column + feature)] = tokens[np.uint64(origin + feature)]
        for anchor in range(_ANCHORS):
            is_there = np.float32((anchor != _BEST_LINK) | (places[token, anchor] != _NOWHERE))
            jump = np.float32(partners[cell] - places[token, anchor])
            column = first_column + 3 * _TOKEN_FEATURES + 2 * anchor
            out[cell, np.uint64(column)] = is_there * np.float32(2) / (np.float32(2) + abs(jump))
            out[cell, np.uint64(column + 1)] = is_there * jump / (np.float32(1) + jump * jump)
        out[cell, np.uint64(first_column + _SIDE_FEATURES - 2)] = is_first
        out[cell, np.uint64(first_column + _SIDE_FEATURES - 1)] = is_last


@kernel
def _describe_cells(
    sources: Ints, targets: Ints, row_starts: Ints, evidence: Floats, first: int, source_places: Ints,
    target_places: Ints, out: Floats,
) -> None:  # fmt: skip
    """Write the features of `CELL_NAMES` and `_WINDOW_NAMES` for the cells from `first` on. `out` starts as zeros."""
    for cell in range(len(out)):
        at = np.uint64(first + cell)
        i, j = sources[at], targets[at]
        top, bottom = np.int64(source_places[i, _START]), np.int64(source_places[i, _STOP])
        left, right = target_places[j, _START], target_places[j, _STOP]
        window_start = row_starts[max(top, i - _WINDOW_REACH)]
        window_stop = row_starts[min(bottom, i + _WINDOW_REACH + 1)]
        for other in range(np.uint64(window_start), np.uint64(window_stop)):
            row = np.int64(sources[other]) - i + _WINDOW_REACH
            column = np.int64(targets[other]) - j + _WINDOW_REACH
            # A cell outside the window is written to the first column, which is set after it.
            place = (_WINDOW_START + _WINDOW_WIDTH * row + column) * ((column >= 0) & (column < _WINDOW_WIDTH))
            out[cell, np.uint64(place)] = (evidence[_SOURCE, other] + evidence[_TARGET, other]) * np.float32(0.5)
        cell_features = (  # As in `CELL_NAMES`.
            evidence[_SOURCE, at],
            evidence[_TARGET, at],
            evidence[_SOURCE_RATIO, at] / np.float32(4),
            evidence[_TARGET_RATIO, at] / np.float32(4),
            evidence[_SIMILARITY, at],
            evidence[_COUNT, at] / np.float32(3),
            np.sqrt(evidence[_MODEL1, at]),
            evidence[_LOG_SOURCE, at] / np.float32(3),
            evidence[_LOG_TARGET, at] / np.float32(3),
            np.float32(abs((i - top + 0.5) / (bottom - top) - (j - left + 0.5) / (right - left))),
        )
        for feature in range(CELL_FEATURES):
            out[cell, feature] = cell_features[feature]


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


def _choose(block: Block, cells: Cells, posteriors: Posteriors, known: CellEvidence) -> tuple[Cells, Floats]:
    """Return the cells worth judging, and their rows of evidence."""
    token_count = len(block.source.values) + len(block.target.values)
    both_posteriors = posteriors.of_source, posteriors.of_target
    agreed_sums = np.zeros((2, token_count), np.float32)
    # The posteriors allow 1.25 strong cells a token, with four neighbours each.
    proposals = np.empty(len(cells.source) + 5 * token_count + 1, np.int64)
    offsets = block.source.offsets, block.target.offsets
    proposals = proposals[: _propose(*offsets, *cells, *both_posteriors, known.favoured, agreed_sums, proposals)]
    proposals.sort()
    judged = np.empty((2, len(proposals) + 1), np.uint16)
    evidence = np.empty((_EVIDENCE_ROWS, len(proposals) + 1), np.float32)
    count = _list_judged(
        proposals, *both_posteriors, known.ratios, known.similarity, known.counts, known.model1_posteriors, judged,
        evidence,
    )  # fmt: skip
    logarithms = evidence[_SOURCE_RATIO:, :count]
    logarithms += _LOG_SHIFTS
    np.log(logarithms, out=logarithms)
    return Cells(judged[_SOURCE, :count], judged[_TARGET, :count]), evidence


def describe(
    block: Block, cells: Cells, posteriors: Posteriors, known: CellEvidence, of_words: Sequence[Floats]
) -> tuple[Cells, Iterator[Floats]]:
    """Return the cells worth judging, and their features in parts. `of_words` holds each side's `word_features`."""
    judged, evidence = _choose(block, cells, posteriors, known)
    count = len(judged.source)

    def summarise(side: int) -> tuple[Floats, Ints]:
        text = block[side]
        tokens = np.zeros((len(text.values), _TOKEN_FEATURES), np.float32)
        places = np.full((len(text.values), _PLACES), _NOWHERE, np.int32)
        _summarise_tokens(
            text.values, of_words[side], text.offsets, block[1 - side].offsets, judged[side], judged[1 - side],
            evidence[side], evidence[1 - side], tokens, places,
        )  # fmt: skip
        return tokens.ravel(), places

    source_tokens, source_places = summarise(_SOURCE)
    target_tokens, target_places = summarise(_TARGET)
    row_starts = offsets_of(np.bincount(judged.source, minlength=len(source_places)))

    def part(first: int) -> Floats:
        out = np.zeros((min(count - first, _CELLS_AT_ONCE), len(NAMES)), np.float32)
        sources, targets = judged.source[first:], judged.target[first:]
        _describe_cells(*judged, row_starts, evidence, first, source_places, target_places, out)
        _describe_side(sources, targets, source_tokens, source_places, _SOURCE_START, out)
        _describe_side(targets, sources, target_tokens, target_places, _TARGET_START, out)
        return out

    return judged, map(part, range(0, count, _CELLS_AT_ONCE))
