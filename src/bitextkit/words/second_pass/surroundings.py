"""The first pass's links as the second sees them: from each token, and from each cell.

    links(i) = sum over j of p(i, j)
    quadrant(i, j) = sum of p(i + a, j + b) * 0.6^(|a| + |b| - 2),  over the a and b of one pair of signs

A token's partner is the one of its highest p, and its rival partner the one of its second highest. Its anchors are the
partners of the nearest tokens before and after it that have a link of p > 0.5.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged
from bitextkit.core.kernel import kernel
from bitextkit.words.blocks import Block, Cells

LEAST_LINK = 0.05
"""Weaker links are left out of all that is here."""
NOWHERE = -1
_LEAST_ANCHOR = 0.5

_WINDOW_REACH = 3
_QUADRANT_REACH = 7
_DECAY = 0.6
_STEPS = range(-_WINDOW_REACH, _WINDOW_REACH + 1)
_WINDOW = [(down, right) for down in _STEPS for right in _STEPS if max(abs(down), abs(right)) < 3 or down * right == 0]
_WINDOW.remove((0, 0))
_QUADRANTS = [(-1, -1), (-1, 1), (1, -1), (1, 1)]
NAMES = (
    *(f"link_at_{down:+}_{right:+}" for down, right in _WINDOW),
    *(f"quadrant_{down:+}_{right:+}" for down, right in _QUADRANTS),
)


def window_column(down: int, right: int) -> int:
    return _WINDOW.index((down, right))


def _stencil() -> tuple[Ints, Floats]:
    """Return, for each step from a cell, the two columns that a link there adds to, and its weight in each."""
    width = 2 * _QUADRANT_REACH + 1
    columns = np.zeros((width, width, 2), np.uint8)
    weights = np.zeros((width, width, 2), np.float32)
    for row, column in np.ndindex(width, width):
        down, right = row - _QUADRANT_REACH, column - _QUADRANT_REACH
        if (down, right) in _WINDOW:
            columns[row, column, 0] = window_column(down, right)
            weights[row, column, 0] = 1
        if down and right:
            columns[row, column, 1] = len(_WINDOW) + _QUADRANTS.index((down // abs(down), right // abs(right)))
            weights[row, column, 1] = _DECAY ** (abs(down) + abs(right) - 2)
    return columns, weights


_STENCIL = _stencil()


@kernel
def _add_nearby_links(
    sources: Ints, targets: Ints, starts: Ints, stops: Ints, link_sources: Ints, link_targets: Ints,
    probabilities: Floats, columns: Ints, weights: Floats, out: Floats,
) -> None:  # fmt: skip
    """`starts` and `stops` bound, for each source token, the links of the rows within reach."""
    for cell in range(len(out)):
        i, j = sources[cell], targets[cell]
        for link in range(np.uint64(starts[i]), np.uint64(stops[i])):
            row = np.uint64(link_sources[link] - i + _QUADRANT_REACH)
            column = np.uint64(link_targets[link] - j + _QUADRANT_REACH)
            if column <= 2 * _QUADRANT_REACH:
                out[cell, columns[row, column, 0]] += weights[row, column, 0] * probabilities[link]
                out[cell, columns[row, column, 1]] += weights[row, column, 1] * probabilities[link]


class TokenLinks(NamedTuple):
    """How each token of one side of a block is linked. Tokens are numbered through the block."""

    starts: Ints
    """The first token of its sentence."""
    stops: Ints
    previous: Ints
    """The token before it in its sentence, or `NOWHERE`."""
    next: Ints
    links: Floats
    best: Floats
    partners: Ints
    second_best: Floats
    rival_partners: Ints
    anchors_before: Ints
    """At a sentence's start, the place before the other sentence."""
    anchors_after: Ints

    def rivals_of(self, others: Ints, tokens: Ints) -> Ints:
        """Return the best partner of each of these `tokens`, apart from the one in `others`."""
        partners = self.partners.take(tokens)
        return np.where(partners == others, self.rival_partners.take(tokens), partners)


def _strongest(size: int, tokens: Ints, partners: Ints, probabilities: Floats) -> tuple[Floats, Ints]:
    """Return each token's highest probability, and its partner there."""
    keys = np.zeros(size, np.int64)
    # Floats that are not negative sort as their bits do.
    np.maximum.at(keys, tokens, probabilities.view(np.int32).astype(np.int64) << 32 | partners + 1)
    return (keys >> 32).astype(np.int32).view(np.float32), keys.astype(np.int32) - 1


def _token_links(text: Ragged, other: Ragged, tokens: Ints, partners: Ints, probabilities: Floats) -> TokenLinks:
    size = len(text.values)
    numbers = np.arange(size, dtype=np.int32)

    def by_token(of_sentences: Ints) -> Ints:
        return of_sentences.astype(np.int32).repeat(text.lengths)

    starts = by_token(text.offsets[:-1])
    stops = by_token(text.offsets[1:])
    previous = np.where(numbers > starts, numbers - 1, NOWHERE)
    following = np.where(numbers + 1 < stops, numbers + 1, NOWHERE)
    best, best_partners = _strongest(size, tokens, partners, probabilities)
    others = np.flatnonzero(partners != best_partners.take(tokens))
    second_best, rival_partners = _strongest(size, tokens[others], partners[others], probabilities[others])
    is_anchor = best > _LEAST_ANCHOR
    before = np.maximum.accumulate(np.where(is_anchor, numbers, NOWHERE)).take(previous)
    after = np.minimum.accumulate(np.where(is_anchor, numbers, size)[::-1])[::-1].take(following)
    has_before = (before >= starts) & (before < numbers)
    has_after = (after > numbers) & (after < stops)
    anchors_before = np.where(has_before, best_partners.take(before), by_token(other.offsets[:-1] - 1))
    anchors_after = np.where(has_after, best_partners.take(after, mode="clip"), by_token(other.offsets[1:]))
    links = np.bincount(tokens, probabilities, size).astype(np.float32)
    return TokenLinks(
        starts, stops, previous, following, links, best, best_partners, second_best, rival_partners, anchors_before,
        anchors_after,
    )  # fmt: skip


class Surroundings:
    def __init__(self, block: Block, cells: Cells, probabilities: Floats) -> None:
        kept = np.flatnonzero(probabilities > LEAST_LINK)
        self.links = Cells(*(tokens.take(kept).astype(np.int32) for tokens in cells))
        self.probabilities = probabilities.take(kept)
        self.sides = [
            _token_links(block[side], block[1 - side], self.links[side], self.links[1 - side], self.probabilities)
            for side in (0, 1)
        ]
        rows = np.arange(len(block.source.values))
        row_starts = np.concatenate([[0], np.bincount(self.links.source, minlength=len(rows)).cumsum()])
        self._starts = row_starts.take(np.maximum(rows - _QUADRANT_REACH, self.sides[0].starts))
        self._stops = row_starts.take(np.minimum(rows + _QUADRANT_REACH + 1, self.sides[0].stops))

    def around(self, cells: Cells) -> Floats:
        """Return cells by the features of `NAMES`. The cells' tokens must be int32."""
        out = np.zeros((len(cells.source), len(NAMES)), np.float32)
        _add_nearby_links(*cells, self._starts, self._stops, *self.links, self.probabilities, *_STENCIL, out)
        return out
