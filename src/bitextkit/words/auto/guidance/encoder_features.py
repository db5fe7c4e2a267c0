"""What an encoder adds to the default engine: more candidates, a prior for the HMMs, and features of links.

    z = (cosine - the pair's mean cosine) / (1 - that mean),  for every two subwords
    forward, backward = softmax(20 * z) over the row, and over the column; two tokens take their subwords' highest
    mutual = sqrt(forward * backward)
    trust = (sum of p^2 * mutual^2 + 0.5) / (sum of p^2 + 1),  over the pair's unaided link probabilities p
    prior = ((mutual + 0.05) / 0.15)^(2 * trust),  a factor for a cell's emissions

`mutual` is a soft form of the argmax of Jalili Sabet et al. (2020). Measuring from the pair's mean lets encoders of any
scale serve. Trust is a feature too, which is how a language that the encoder does not know gives itself away.
"""

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints, offsets_of
from bitextkit.words.blocks import SIDES, Block, Cells
from bitextkit.words.embedding import EmbeddedPairs, EmbeddedSentence, first_of_each

_SHARPNESS = np.float32(20)
_LEAST_CANDIDATE = 0.02
_LEAST_JUDGED = 0.1
_PRIOR_FLOOR = 0.05
_NEUTRAL_PRIOR = 0.15

# Each cell has a value in each channel: three of its best subwords, z of its tokens' mean vectors, `mutual` summed
# over its subwords, and p.
_CHANNEL_NAMES = ("forward", "backward", "best_cosine", "pooled_cosine", "mutual_sum", "unaided")
_CHANNELS = len(_CHANNEL_NAMES)
_FORWARD, _BACKWARD, _BEST_COSINE, _POOLED_COSINE, _MUTUAL_SUM, _UNAIDED = range(_CHANNELS)
_LOG_CHANNELS = [_FORWARD, _BACKWARD, _UNAIDED]
_COSINES = slice(_BEST_COSINE, _POOLED_COSINE + 1)
_OF_NEIGHBOURS = slice(_POOLED_COSINE, None)
_AROUND = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]
_TOKEN_NAMES = (*(f"highest_{name}" for name in _CHANNEL_NAMES), "unaided_sum", "log_subwords")
_UNAIDED_SUM, _LOG_SUBWORDS = range(_CHANNELS, len(_TOKEN_NAMES))
_PAIR_NAMES = ("trust", "cosine_of_sure_links", "mutual_per_token", "sure_per_token", "shortness")
_TRUST = _PAIR_NAMES.index("trust")
_SIDE_NAMES = (
    *_TOKEN_NAMES,
    *(f"{name}_below_highest" for name in _CHANNEL_NAMES[_COSINES]),
    *(f"{token}_{name}" for token in ("previous", "next") for name in _TOKEN_NAMES[_OF_NEIGHBOURS]),
)
NAMES = (
    *_CHANNEL_NAMES,
    *(f"log_{_CHANNEL_NAMES[channel]}" for channel in _LOG_CHANNELS),
    *_PAIR_NAMES,
    *(f"{name}_at_{down:+}_{right:+}" for down, right in _AROUND for name in _CHANNEL_NAMES[_OF_NEIGHBOURS]),
    *(f"{side}_{name}" for side in SIDES for name in _SIDE_NAMES),
)


def _above_average(cosines: Floats) -> Floats:
    mean = cosines.mean()
    return (cosines - mean) / max(1 - mean, 1e-3)


def _encoder_channels(source: EmbeddedSentence, target: EmbeddedSentence) -> Floats:
    """Return the channels before `_UNAIDED`, for the tokens that have subwords."""
    cosines = _above_average(source.units() @ target.units().T)
    rows, columns = first_of_each(source.tokens), first_of_each(target.tokens)
    weights = np.exp(_SHARPNESS * (cosines - cosines.max()).clip(-3))
    forward = weights / weights.sum(axis=1, keepdims=True)
    backward = weights / weights.sum(axis=0)
    highest = np.maximum.reduceat(np.maximum.reduceat(np.stack([forward, backward, cosines]), rows, 1), columns, 2)
    mutual_sums = np.add.reduceat(np.add.reduceat(np.sqrt(forward * backward), rows), columns, 1)
    subword_pairs = np.outer(np.diff(rows, append=len(cosines)), np.diff(columns, append=cosines.shape[1]))
    source_means, _ = source.pooled()
    target_means, _ = target.pooled()
    pooled = _above_average(source_means @ target_means.T)
    return np.concatenate([highest, [pooled, mutual_sums / np.sqrt(subword_pairs)]], dtype=np.float32)


def _pair_features(grid: Floats) -> list[float]:
    """Return those of `_PAIR_NAMES`."""
    sure = grid[_UNAIDED] ** 2
    mutual_squared = grid[_FORWARD] * grid[_BACKWARD]
    shorter = min(grid.shape[1:])
    return [
        ((sure * mutual_squared).sum() + 0.5) / (sure.sum() + 1),
        (sure * grid[_POOLED_COSINE]).sum() / (sure.sum() + 0.5),
        mutual_squared.sum() / shorter,
        sure.sum() / shorter,
        shorter**-0.5,
    ]


def _mutual(channels: Floats) -> Floats:
    return np.sqrt(channels[_FORWARD] * channels[_BACKWARD])


class EncoderFeatures:
    """Channels of values for every cell of a block. Each pair's matrix has a border of zeros."""

    def __init__(self, block: Block, pairs: EmbeddedPairs, unaided: Cells, probabilities: Floats) -> None:
        """The pairs' tokens count as the block's do. The engine gave the `unaided` cells those `probabilities`."""
        heights, widths = block.source.lengths, block.target.lengths
        starts = offsets_of((heights + 2) * (widths + 2))
        self._pair_of = block.source.rows
        self._positions = [np.arange(len(text.values)) - text.offsets[text.rows] for text in block]
        self._strides = (widths + 2)[self._pair_of]
        self._row_starts = starts[self._pair_of] + (self._positions[0] + 1) * self._strides + 1
        self._channels = np.zeros((_CHANNELS, starts[-1]), np.float32)
        self._channels[_UNAIDED, self._places(unaided)] = probabilities
        # Each side has a row of zeros at either end.
        self._tokens = [np.zeros((len(text.values) + 2, len(_TOKEN_NAMES)), np.float32) for text in block]
        self._pairs = np.zeros((len(pairs), len(_PAIR_NAMES)), np.float32)
        proposed = [np.empty(0, np.int64)]
        for pair in np.flatnonzero(heights).tolist():
            bordered = self._channels[:, starts[pair] : starts[pair + 1]].reshape(_CHANNELS, heights[pair] + 2, -1)
            grid = bordered[:, 1:-1, 1:-1]
            top, left = block.source.offsets[pair], block.target.offsets[pair]
            self._fill(grid, pairs[pair], (top, left))
            self._pairs[pair] = _pair_features(grid)
            rows, columns = np.nonzero(np.maximum(_mutual(grid), grid[_UNAIDED]) > _LEAST_CANDIDATE)
            proposed.append((rows + top) << 16 | columns + left)
        self._proposed = np.concatenate(proposed)

    def _fill(
        self, grid: Floats, pair: tuple[EmbeddedSentence, EmbeddedSentence], first_tokens: tuple[int, int]
    ) -> None:
        """Fill in one pair's channels, and the features of its tokens."""
        if all(len(side.tokens) for side in pair):
            rows, columns = (side.tokens[first_of_each(side.tokens)] for side in pair)
            grid[:_UNAIDED, rows[:, None], columns] = _encoder_channels(*pair)
        for side, first in enumerate(first_tokens):
            tokens = self._tokens[side][1 + first : 1 + first + grid.shape[1 + side]]
            tokens[:, :_CHANNELS] = grid.max(axis=2 - side).T
            tokens[:, _UNAIDED_SUM] = grid[_UNAIDED].sum(axis=1 - side)
            tokens[:, _LOG_SUBWORDS] = np.log1p(np.bincount(pair[side].tokens, minlength=len(tokens))) / 2

    def _places(self, cells: Cells) -> Ints:
        return self._row_starts[cells.source] + self._positions[1][cells.target]

    def widen(self, cells: Cells, model1_posteriors: Floats) -> tuple[Cells, Floats]:
        """Add the cells that the encoder or the unaided engine propose, with a Model 1 posterior of 0."""
        candidates = cells.source.astype(np.int64) << 16 | cells.target
        keys, places = np.unique(np.append(candidates, self._proposed), return_index=True)
        widened = Cells((keys >> 16).astype(np.uint16), keys.astype(np.uint16))
        return widened, np.append(model1_posteriors, np.float32(0)).take(places, mode="clip")

    def prior(self, cells: Cells) -> Floats:
        """Return a factor for each cell's emissions. It fades where the encoder disagrees with the engine."""
        mutual = _mutual(self._channels[:, self._places(cells)])
        trust = self._pairs[self._pair_of[cells.source], _TRUST]
        return ((mutual + _PRIOR_FLOOR) / _NEUTRAL_PRIOR) ** (2 * trust)

    def favoured(self, cells: Cells) -> Bools:
        """Return which cells deserve judging, whatever the HMMs say."""
        channels = self._channels[:, self._places(cells)]
        return np.maximum(_mutual(channels), channels[_UNAIDED]) > _LEAST_JUDGED

    def features(self, cells: Cells) -> Floats:
        """Return cells by the features of `NAMES`."""
        places = self._places(cells)
        strides = self._strides[cells.source]
        channels = self._channels[:, places].T
        columns = [channels, np.log(channels[:, _LOG_CHANNELS] + 1e-3) / 4, self._pairs[self._pair_of[cells.source]]]
        columns += [self._channels[_OF_NEIGHBOURS, places + down * strides + right].T for down, right in _AROUND]
        for tokens, positions, cell_tokens in zip(self._tokens, self._positions, cells, strict=True):
            rows = cell_tokens.astype(np.int64) + 1
            has_previous = np.append(positions, 0)[:, None] > 0
            columns += [
                tokens[rows],
                2 * (channels[:, _COSINES] - tokens[rows, _COSINES]),
                tokens[rows - 1, _OF_NEIGHBOURS] * has_previous[rows - 1],
                tokens[rows + 1, _OF_NEIGHBOURS] * has_previous[rows],
            ]
        return np.concatenate(columns, axis=1, dtype=np.float32)
