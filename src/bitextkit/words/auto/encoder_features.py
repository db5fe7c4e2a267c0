"""What an encoder adds to the default engine: more candidates, a prior for the HMMs, and features of links.

Similarities are measured from the pair's own average, so that encoders of any scale serve. How well they
agree with the engine's unaided links is a feature too, which is how an unknown language gives itself away.
"""

from collections.abc import Sequence

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints, offsets_of
from bitextkit.words.blocks import Block, Cells
from bitextkit.words.embedding import Embedded, first_of_each

_FORWARD, _BACKWARD, _BEST, _POOLED, _SHARE, _UNAIDED = range(6)
_SHARPNESS = np.float32(20)
_LEAST_CANDIDATE, _LEAST_JUDGED = 0.02, 0.1
_PRIOR_FLOOR, _PRIOR_POWER = 0.05, 1.0
_AROUND = [(row, column) for row in (-1, 0, 1) for column in (-1, 0, 1) if row or column]


def _above_average(cosines: Floats) -> Floats:
    mean = cosines.mean()
    return (cosines - mean) / max(1 - mean, 1e-3)


def _maps(source: Embedded, target: Embedded) -> Floats:
    """Return the encoder's channels for the tokens that have subwords."""
    cosines, (rows, columns) = (
        _above_average(source.units() @ target.units().T),
        map(first_of_each, (source.tokens, target.tokens)),
    )
    weights = np.exp(_SHARPNESS * (cosines - cosines.max()).clip(-3))
    forward, backward = weights / weights.sum(axis=1, keepdims=True), weights / weights.sum(axis=0)
    highest = np.maximum.reduceat(np.maximum.reduceat(np.stack([forward, backward, cosines]), rows, 1), columns, 2)
    summed = np.add.reduceat(np.add.reduceat(np.sqrt(forward * backward), rows), columns, 1)
    sizes = np.outer(np.diff(rows, append=len(cosines)), np.diff(columns, append=cosines.shape[1]))
    pooled = _above_average(source.pooled()[0] @ target.pooled()[0].T)
    return np.concatenate([highest, [pooled, summed / np.sqrt(sizes)]], dtype=np.float32)


class Guidance:
    """Channels of values for every cell of a block. Each pair's matrix has a border of zeros."""

    def __init__(
        self, block: Block, pairs: Sequence[tuple[Embedded, Embedded]], unaided: Cells, probabilities: Floats
    ) -> None:
        """The pairs' tokens count as the block's do. The engine gave the `unaided` cells those `probabilities`."""
        heights, widths = block.source.lengths, block.target.lengths
        starts, self._pair_of = offsets_of((heights + 2) * (widths + 2)), block.source.rows
        self._positions = [np.arange(len(text.values)) - text.offsets[text.rows] for text in block]
        self._strides = (widths + 2)[self._pair_of]
        self._row_starts = starts[self._pair_of] + (self._positions[0] + 1) * self._strides + 1
        self._values = np.zeros((_UNAIDED + 1, starts[-1]), np.float32)
        self._values[_UNAIDED, self._places(unaided)] = probabilities
        # For each token, with a row of zeros at either end: each channel's best, its links' sum, and its subwords.
        self._tokens = [np.zeros((len(text.values) + 2, _UNAIDED + 3), np.float32) for text in block]
        self._pairs = np.zeros((len(pairs), 5), np.float32)
        found = [np.empty(0, np.int64)]
        for number in np.flatnonzero(heights).tolist():
            grid = self._values[:, starts[number] : starts[number + 1]].reshape(_UNAIDED + 1, heights[number] + 2, -1)
            firsts = block.source.offsets[number], block.target.offsets[number]
            rows, columns = self._fill(grid[:, 1:-1, 1:-1], pairs[number], number, firsts)
            found.append((rows + firsts[0]) << 16 | columns + firsts[1])
        self._proposed = np.concatenate(found)

    def _fill(
        self, grid: Floats, pair: tuple[Embedded, Embedded], number: int, firsts: tuple[int, int]
    ) -> tuple[Ints, ...]:
        """Fill in all that is known of one pair, and return the cells to propose."""
        if len(pair[0].tokens) and len(pair[1].tokens):
            rows, columns = (side.tokens[first_of_each(side.tokens)] for side in pair)
            grid[:_UNAIDED, rows[:, None], columns] = _maps(*pair)
        for side, first in enumerate(firsts):
            tokens = self._tokens[side][1 + first : 1 + first + grid.shape[1 + side]]
            tokens[:, :-2], tokens[:, -2] = grid.max(axis=2 - side).T, grid[_UNAIDED].sum(axis=1 - side)
            tokens[:, -1] = np.log1p(np.bincount(pair[side].tokens, minlength=len(tokens))) / 2
        sure, mutual = grid[_UNAIDED] ** 2, grid[_FORWARD] * grid[_BACKWARD]
        shorter = min(grid.shape[1:])
        self._pairs[number] = (
            ((sure * mutual).sum() + 0.5) / (sure.sum() + 1), (sure * grid[_POOLED]).sum() / (sure.sum() + 0.5),
            mutual.sum() / shorter, sure.sum() / shorter, shorter**-0.5,
        )  # fmt: skip
        return np.nonzero(np.maximum(np.sqrt(mutual), grid[_UNAIDED]) > _LEAST_CANDIDATE)

    def _places(self, cells: Cells) -> Ints:
        return self._row_starts[cells.source] + self._positions[1][cells.target]

    def widen(self, cells: Cells, guesses: Floats) -> tuple[Cells, Floats]:
        """Add the cells that the encoder or the unaided engine believe in, with a guess of 0."""
        keys, places = np.unique(
            np.append(cells.source.astype(np.int64) << 16 | cells.target, self._proposed), return_index=True
        )
        return Cells((keys >> 16).astype(np.uint16), keys.astype(np.uint16)), np.append(guesses, np.float32(0)).take(
            places, mode="clip"
        )

    def _strengths(self, cells: Cells) -> Floats:
        values = self._values[:, self._places(cells)]
        return np.sqrt(values[_FORWARD] * values[_BACKWARD])

    def prior(self, cells: Cells) -> Floats:
        """Return a factor for each cell's emissions. It fades where the encoder disagrees with the engine."""
        trust = self._pairs[self._pair_of[cells.source], 0]
        return ((self._strengths(cells) + _PRIOR_FLOOR) / 0.15) ** (_PRIOR_POWER * 2 * trust)

    def favoured(self, cells: Cells) -> Bools:
        """Return which cells deserve judging, whatever the HMMs say."""
        return np.maximum(self._strengths(cells), self._values[_UNAIDED, self._places(cells)]) > _LEAST_JUDGED

    def features(self, cells: Cells) -> Floats:
        places, strides = self._places(cells), self._strides[cells.source]
        own = self._values[:, places].T
        columns = [
            own,
            np.log(own[:, [_FORWARD, _BACKWARD, _UNAIDED]] + 1e-3) / 4,
            self._pairs[self._pair_of[cells.source]],
        ]
        columns += [self._values[_POOLED:, places + row * strides + column].T for row, column in _AROUND]
        for tokens, positions, chosen in zip(self._tokens, self._positions, cells, strict=True):
            at, inside = chosen.astype(np.int64) + 1, np.append(positions, 0)[:, None] > 0
            columns += [tokens[at], 2 * (own[:, _BEST:_SHARE] - tokens[at, _BEST:_SHARE])]
            columns += [tokens[at - 1, _POOLED:] * inside[at - 1], tokens[at + 1, _POOLED:] * inside[at]]
        return np.concatenate(columns, axis=1, dtype=np.float32)
