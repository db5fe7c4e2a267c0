"""What an encoder adds to the default engine: more candidates, a prior for the HMMs, and features of links.

    z = (cosine - the pair's mean cosine) / (1 - that mean),  for every two subwords
    forward, backward = softmax(20 * z) over the row, and over the column; two tokens take their subwords' highest
    mutual = sqrt(forward * backward)
    trust = (sum of p^2 * mutual^2 + 0.5) / (sum of p^2 + 1),  over the pair's unaided link probabilities p
    prior = ((mutual + 0.05) / 0.15)^(2 * trust),  a factor for a cell's emissions

`mutual` is a soft form of the argmax of Jalili Sabet et al. (2020). Measuring from the pair's mean lets encoders of any
scale serve. Trust is a feature too, which is how a language that the encoder does not know gives itself away.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints, Ragged, offsets_of
from bitextkit.core.kernel import kernel
from bitextkit.words.blocks import SIDES, Block, Cells
from bitextkit.words.embedding import EmbeddedPairs, cosines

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


class _Layout(NamedTuple):
    """Where a block's cells lie in the channels. Each pair's matrix has a border of zeros."""

    row_places: Ints
    """For each source token, the place that it would have with the block's first target token."""
    strides: Ints
    """For each source token, how far the row below lies."""
    size: int

    @classmethod
    def of(cls, block: Block) -> _Layout:
        strides = block.target.lengths + 2
        starts = offsets_of((block.source.lengths + 2) * strides)
        pairs = block.source.rows
        rows = np.arange(1, len(pairs) + 1) - block.source.offsets[pairs]
        return cls(starts[pairs] + rows * strides[pairs] + 1 - block.target.offsets[pairs], strides[pairs], starts[-1])


def _above_average(matrices: Ragged) -> Ragged:
    sizes = matrices.lengths[matrices.lengths > 0]
    means = (np.add.reduceat(matrices.values, offsets_of(sizes)[:-1]) / sizes).astype(np.float32)
    values = (matrices.values - means.repeat(sizes)) / np.maximum(1 - means, 1e-3).repeat(sizes)
    return Ragged(values, matrices.offsets)


def _softmax_weights(matrices: Ragged) -> Floats:
    sizes = matrices.lengths[matrices.lengths > 0]
    highest = np.maximum.reduceat(matrices.values, offsets_of(sizes)[:-1]).repeat(sizes)
    return np.exp(_SHARPNESS * (matrices.values - highest).clip(-3))


@kernel
def _fill_channels(
    source_offsets: Ints, source_tokens: Ints, source_counts: Ints, target_offsets: Ints, target_tokens: Ints,
    target_counts: Ints, of_subwords: Floats, weights: Floats, pooled: Floats, row_places: Ints, column_sums: Floats,
    channels: Floats,
) -> None:  # fmt: skip
    """Fill the channels before `_UNAIDED`, which start as zeros, for the tokens that have subwords.

    The offsets, `tokens` and `column_sums` are by subword, and `counts` has each token's number of those. `of_subwords`
    and `weights` hold each pair's matrix of z and of exp(20 z), and `pooled` that of z for its tokens with subwords.
    """
    start = 0
    next_pooled = 0
    for pair in range(len(source_offsets) - 1):
        top, left = source_offsets[pair], target_offsets[pair]
        height, width = source_offsets[pair + 1] - top, target_offsets[pair + 1] - left
        for row in range(height):
            for column in range(width):
                column_sums[left + column] += weights[start + row * width + column]
        for row in range(height):
            i = source_tokens[top + row]
            is_first_row = row == 0 or source_tokens[top + row - 1] != i
            row_sum = np.float32(0)
            for column in range(width):
                row_sum += weights[start + column]
            for column in range(width):
                j = target_tokens[left + column]
                place = np.uint64(row_places[i] + j)
                if is_first_row and (column == 0 or target_tokens[left + column - 1] != j):
                    channels[place, _BEST_COSINE] = of_subwords[start + column]
                    channels[place, _POOLED_COSINE] = pooled[next_pooled]
                    next_pooled += 1
                forward = weights[start + column] / row_sum
                backward = weights[start + column] / column_sums[left + column]
                channels[place, _FORWARD] = max(channels[place, _FORWARD], forward)
                channels[place, _BACKWARD] = max(channels[place, _BACKWARD], backward)
                channels[place, _BEST_COSINE] = max(channels[place, _BEST_COSINE], of_subwords[start + column])
                subword_pairs = source_counts[i] * target_counts[j]
                channels[place, _MUTUAL_SUM] += np.sqrt(np.float64(forward) * backward / subword_pairs)
            start += width


@kernel
def _summarise(
    source_offsets: Ints, target_offsets: Ints, row_places: Ints, channels: Floats, sources: Floats, targets: Floats,
    pairs: Floats, proposed: Ints,
) -> int:  # fmt: skip
    """Fill in the features of `pairs`, and those of tokens that come from the channels, whose highest start as -inf.

    List the cells that the encoder or the unaided engine propose, and return their number.
    """
    count = 0
    for pair in range(len(pairs)):
        sure_sum = sure_mutual_sum = sure_cosine_sum = mutual_sum = 0.0
        for i in range(source_offsets[pair], source_offsets[pair + 1]):
            for j in range(target_offsets[pair], target_offsets[pair + 1]):
                place, row, column = np.uint64(row_places[i] + j), np.uint64(i), np.uint64(j)
                for channel in range(_CHANNELS):
                    sources[row, channel] = max(sources[row, channel], channels[place, channel])
                    targets[column, channel] = max(targets[column, channel], channels[place, channel])
                sources[row, _UNAIDED_SUM] += channels[place, _UNAIDED]
                targets[column, _UNAIDED_SUM] += channels[place, _UNAIDED]
                sure = channels[place, _UNAIDED] * channels[place, _UNAIDED]
                mutual_squared = np.float64(channels[place, _FORWARD]) * channels[place, _BACKWARD]
                sure_sum += sure
                sure_mutual_sum += sure * mutual_squared
                sure_cosine_sum += sure * channels[place, _POOLED_COSINE]
                mutual_sum += mutual_squared
                if mutual_squared > _LEAST_CANDIDATE**2 or sure > _LEAST_CANDIDATE**2:
                    proposed[count] = i << 16 | j
                    count += 1
        shorter = min(source_offsets[pair + 1] - source_offsets[pair], target_offsets[pair + 1] - target_offsets[pair])
        pair_features = (  # As in `_PAIR_NAMES`.
            (sure_mutual_sum + 0.5) / (sure_sum + 1),
            sure_cosine_sum / (sure_sum + 0.5),
            mutual_sum / shorter,
            sure_sum / shorter,
            1 / np.sqrt(shorter),
        )
        for feature in range(len(pair_features)):
            pairs[pair, feature] = pair_features[feature]
    return count


def _mutual(channels: Floats) -> Floats:
    return np.sqrt(channels[:, _FORWARD] * channels[:, _BACKWARD])


class EncoderFeatures:
    """Channels of values for every cell of a block."""

    def __init__(self, block: Block, pairs: EmbeddedPairs, unaided: Cells, probabilities: Floats) -> None:
        """The pairs' tokens count as the block's do. The engine gave the `unaided` cells those `probabilities`."""
        self._layout = _Layout.of(block)
        self._pair_of = block.source.rows
        self._positions = [np.arange(len(text.values)) - text.offsets[text.rows] for text in block]
        subword_counts = [
            np.bincount(embedded.tokens, minlength=len(text.values))
            for embedded, text in zip(pairs, block, strict=True)
        ]
        self._channels = self._encoder_channels(pairs, subword_counts)
        self._channels[self._places(unaided), _UNAIDED] = probabilities
        # Each side has a row of zeros at either end.
        self._tokens = [np.zeros((len(text.values) + 2, len(_TOKEN_NAMES)), np.float32) for text in block]
        for tokens, counts in zip(self._tokens, subword_counts, strict=True):
            tokens[1:-1, :_CHANNELS] = -np.inf
            tokens[1:-1, _LOG_SUBWORDS] = np.log1p(counts) / 2
        self._pairs = np.empty((len(block.source), len(_PAIR_NAMES)), np.float32)
        proposed = np.empty(self._layout.size, np.int64)
        count = _summarise(
            block.source.offsets, block.target.offsets, self._layout.row_places, self._channels, self._tokens[0][1:],
            self._tokens[1][1:], self._pairs, proposed,
        )  # fmt: skip
        self._proposed = proposed[:count]

    def _encoder_channels(self, pairs: EmbeddedPairs, subword_counts: Sequence[Ints]) -> Floats:
        source, target = pairs
        of_subwords, pooled = map(_above_average, cosines(pairs))
        channels = np.zeros((self._layout.size, _CHANNELS), np.float32)
        _fill_channels(
            source.offsets, source.tokens, subword_counts[0], target.offsets, target.tokens, subword_counts[1],
            of_subwords.values, _softmax_weights(of_subwords), pooled.values, self._layout.row_places,
            np.zeros(len(target.tokens), np.float32), channels,
        )  # fmt: skip
        return channels

    def _places(self, cells: Cells) -> Ints:
        return self._layout.row_places.take(cells.source) + cells.target

    def widen(self, cells: Cells, model1_posteriors: Floats) -> tuple[Cells, Floats]:
        """Add the cells that the encoder or the unaided engine propose, with a Model 1 posterior of 0."""
        candidates = cells.source.astype(np.int64) << 16 | cells.target
        keys, places = np.unique(np.append(candidates, self._proposed), return_index=True)
        widened = Cells((keys >> 16).astype(np.uint16), keys.astype(np.uint16))
        return widened, np.append(model1_posteriors, np.float32(0)).take(places, mode="clip")

    def prior(self, cells: Cells) -> Floats:
        """Return a factor for each cell's emissions. It fades where the encoder disagrees with the engine."""
        mutual = _mutual(self._channels.take(self._places(cells), axis=0))
        trust = self._pairs[self._pair_of[cells.source], _TRUST]
        return ((mutual + _PRIOR_FLOOR) / _NEUTRAL_PRIOR) ** (2 * trust)

    def favoured(self, cells: Cells) -> Bools:
        """Return which cells deserve judging, whatever the HMMs say."""
        channels = self._channels.take(self._places(cells), axis=0)
        return np.maximum(_mutual(channels), channels[:, _UNAIDED]) > _LEAST_JUDGED

    def features(self, cells: Cells) -> Floats:
        """Return cells by the features of `NAMES`."""
        places = self._places(cells)
        strides = self._layout.strides[cells.source]
        channels = self._channels.take(places, axis=0)
        columns = [channels, np.log(channels[:, _LOG_CHANNELS] + 1e-3) / 4, self._pairs[self._pair_of[cells.source]]]
        for down, right in _AROUND:
            columns.append(self._channels.take(places + down * strides + right, axis=0)[:, _OF_NEIGHBOURS])
        for tokens, positions, cell_tokens in zip(self._tokens, self._positions, cells, strict=True):
            rows = cell_tokens.astype(np.int64) + 1
            has_previous = np.append(positions, 0)[:, None] > 0
            of_tokens = tokens.take(rows, axis=0)
            columns += [
                of_tokens,
                2 * (channels[:, _COSINES] - of_tokens[:, _COSINES]),
                tokens.take(rows - 1, axis=0)[:, _OF_NEIGHBOURS] * has_previous[rows - 1],
                tokens.take(rows + 1, axis=0)[:, _OF_NEIGHBOURS] * has_previous[rows],
            ]
        return np.concatenate(columns, axis=1, dtype=np.float32)
