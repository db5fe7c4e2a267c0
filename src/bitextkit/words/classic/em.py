"""The translation table and the EM loop that all the classic models share.

    p(emitted, alignment | given) = product over emitted tokens e of t(e | its partner), times the position model

The E-step is the position model's (ibm12.py, hmm.py, ibm3.py). The M-step sets t(e | g) = c(e, g) / (c(g) + unseen).
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.kernel import kernel
from bitextkit.core.pair_index import PairIndex
from bitextkit.core.progress import show_progress
from bitextkit.core.threads import parallel_map
from bitextkit.sharding.map import map_shards
from bitextkit.words.blocks import cut_blocks
from bitextkit.words.classic.grid import PositionModel, Statistics
from bitextkit.words.classic.hmm import Markov
from bitextkit.words.classic.ibm3 import Fertility
from bitextkit.words.classic.ibm12 import Diagonal
from bitextkit.words.classic.pair_table import TrainingPiece, grid_of, list_pairs
from bitextkit.words.counts import WordPairs, padded
from bitextkit.words.training_corpus import TrainingCorpus

FLOOR = np.float32(1e-9)
_DIRICHLET = 0.01
# Counts kept back for unseen words, so that rare ones do not collect their neighbours (Moore 2004).
_UNSEEN = {"ibm2": 30.0, "ibm3": 30.0, "hmm": 10.0}


@dataclass(frozen=True)
class DirectionCounts:
    """One direction's expected counts."""

    pairs: Floats
    """For each word pair of the table."""
    nulls: Floats
    """For each emitted word."""
    stages: dict[str, Statistics] = field(default_factory=dict)
    tempered: bool = True
    """False only for a stored model that learnt its positions by plain EM. It needs them so to repeat its links."""


@kernel
def _add(counts: Floats, slots: Ints, amounts: Floats) -> None:
    for cell in range(len(slots)):
        counts[np.uint64(slots[cell])] += amounts[cell]


def _exp_digamma(x: Floats) -> Floats:
    """Two steps of digamma's recurrence, then the start of its series."""
    shifted = x + 1.5
    return (shifted + 1 / (24 * shifted)) * np.exp(-1 / x - 1 / (x + 1))


def _normalise(counts: Floats, groups: Ints, stage: str) -> Floats:
    """Turn counts into probabilities within each group: by variational Bayes for fast_align, else plainly."""
    sparse_prior = stage == "fast-align"
    if sparse_prior:
        counts = counts + np.float32(_DIRICHLET)
    totals = np.bincount(groups, counts) + _UNSEEN.get(stage, 1e-20)
    if sparse_prior:
        counts = _exp_digamma(counts)
        totals = _exp_digamma(totals) + 1e-30
    return np.maximum(counts / totals.take(groups), FLOOR, dtype=np.float32)


class Parameters:
    """The parameters that some counts imply at one stage."""

    def __init__(self, stage: str, counts: DirectionCounts, given_of_pair: Ints, given_words: int) -> None:
        # A last entry serves what is unknown, -1.
        self.translations = np.append(_normalise(counts.pairs, given_of_pair, stage), FLOOR)
        self.nulls = np.append(_normalise(counts.nulls, np.zeros(len(counts.nulls), np.int32), stage), FLOOR)
        ibm2 = partial(Diagonal.ibm2, tempered=counts.tempered)
        makers: dict[str, Callable[[Statistics], PositionModel]] = {
            "ibm1": Diagonal.ibm1,
            "ibm2": ibm2,
            "fast-align": Diagonal.fast_align,
            "hmm": partial(Markov, tempered=counts.tempered),
            "ibm3": lambda counted: Fertility(
                counted, ibm2(counts.stages.get("ibm2", {})), given_words, counts.tempered
            ),
        }
        self.positions = makers[stage](counts.stages.get(stage, {}))


def _sum(first: Statistics, second: Statistics) -> Statistics:
    """Add statistics. Those by word may be longer in `second`, if the vocabulary has grown."""
    total = {name: values.copy() for name, values in second.items()}
    for name, earlier in first.items():
        total[name][: len(earlier)] += earlier
    return total


class _PieceCounts(NamedTuple):
    pairs: Floats
    """For each of a piece's word pairs."""
    nulls: Floats
    statistics: Statistics
    log_likelihood: float


def _e_step(directions: Mapping[int, Parameters], piece: TrainingPiece) -> list[_PieceCounts]:
    blocks = cut_blocks(*piece.text())
    slots_by_block = piece.pairs().slots
    places = piece.places()

    def count(side: int) -> _PieceCounts:
        parameters = directions[side]
        translations = parameters.translations[places]
        pairs = np.zeros(len(translations))
        nulls = np.zeros(len(parameters.nulls) - 1)
        statistics: Statistics = {}
        log_likelihood = 0.0
        for block, block_slots in zip(blocks, slots_by_block, strict=True):
            grid, slots = grid_of(block, block_slots, side)
            null_probabilities = parameters.nulls.take(grid.emitted.values)
            expected = parameters.positions.expect(grid, translations.take(slots), null_probabilities)
            _add(pairs, slots, expected.cells)
            _add(nulls, grid.emitted.values, expected.nulls)
            statistics = _sum(statistics, expected.statistics)
            log_likelihood += expected.log_likelihood
        return _PieceCounts(pairs.astype(np.float32), nulls, statistics, log_likelihood)

    return list(parallel_map(count, list(directions)))


class Training:
    """Both directions on their way through EM. Direction 0 emits the source."""

    def __init__(self, corpus: TrainingCorpus, prior: WordPairs, earlier: Sequence[DirectionCounts] = ()) -> None:
        """`prior` has a count for each direction, from the dictionary and from `earlier` training."""
        self.table, self._pieces = list_pairs(corpus, prior)
        self._word_counts = list(map(len, corpus.words))
        self._priors = []
        slots = PairIndex().add(prior.source, prior.target)
        for side, word_count in enumerate(self._word_counts):
            pairs = np.bincount(slots, prior.counts[:, side], len(self.table[0])).astype(np.float32)
            nulls = padded(earlier[side].nulls if earlier else np.zeros(0), word_count).astype(np.float32)
            self._priors.append(DirectionCounts(pairs, nulls, earlier[side].stages if earlier else {}))
        self.counts = list(self._priors)

    def _m_step(self, stage: str, side: int) -> Parameters:
        counts = self.counts[side]
        parameters = Parameters(stage, counts, self.table[1 - side], self._word_counts[1 - side])
        if counts is self._priors[side]:
            # Every word pair starts out possible, and those known beforehand likelier.
            uniform = np.float32(1 / max(len(counts.nulls), 1))
            parameters.translations[:-1] = parameters.translations[:-1] * (counts.pairs > 0) + uniform
            parameters.nulls[:] = uniform
        return parameters

    def step(self, stage: str, sides: Sequence[int] = (0, 1)) -> list[float]:
        """Run one round, and return each direction's log-likelihood of the corpus before it."""
        directions = dict(zip(sides, parallel_map(partial(self._m_step, stage), sides), strict=True))
        with show_progress(False):
            counts_by_piece = map_shards(partial(_e_step, directions), self._pieces, "Learning words")
        del directions

        def add_up(side: int) -> float:
            prior = self._priors[side]
            pairs = np.append(prior.pairs, np.float32(0))  # The last takes the pairs that the table has dropped.
            nulls = prior.nulls
            statistics = prior.stages.get(stage, {})
            log_likelihood = 0.0
            for piece, piece_counts in zip(self._pieces, counts_by_piece, strict=True):
                expected = piece_counts()[sides.index(side)]
                pairs[piece.places()] += expected.pairs
                nulls = nulls + expected.nulls
                statistics = _sum(statistics, expected.statistics)
                log_likelihood += expected.log_likelihood
            stages = {**self.counts[side].stages, stage: statistics}
            self.counts[side] = DirectionCounts(pairs[:-1], nulls.astype(np.float32), stages)
            return log_likelihood

        return list(parallel_map(add_up, sides))
