"""The translation table and the EM loop that all the classic models share."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, cast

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
from bitextkit.words.classic.pair_table import Piece, grids, list_pairs
from bitextkit.words.counts import WordPairs
from bitextkit.words.training_corpus import Corpus

FLOOR = np.float32(1e-9)
_DIRICHLET = 0.01
# Counts kept back for unseen words, so that rare ones do not collect their neighbours (Moore 2004).
_UNSEEN = {"ibm2": 30.0, "ibm3": 30.0, "hmm": 10.0}


@dataclass(frozen=True)
class Counts:
    """One direction's expected counts."""

    pairs: Floats
    """For each word pair of the table."""
    nulls: Floats
    """For each emitted word."""
    stages: dict[str, Statistics] = field(default_factory=dict)


@kernel
def _add(counts: Floats, slots: Ints, amounts: Floats) -> None:
    for n in range(len(slots)):
        counts[np.uint64(slots[n])] += amounts[n]


def _exp_digamma(x: Floats) -> Floats:
    """Two steps of digamma's recurrence, then the start of its series."""
    shifted = x + 1.5
    return (shifted + 1 / (24 * shifted)) * np.exp(-1 / x - 1 / (x + 1))


def _normalise(counts: Floats, groups: Ints, stage: str) -> Floats:
    """Turn counts into probabilities within each group: by variational Bayes for fast_align, else plainly."""
    if sparse_prior := stage == "fast-align":
        counts = counts + np.float32(_DIRICHLET)
    totals = np.bincount(groups, counts) + _UNSEEN.get(stage, 1e-20)
    if sparse_prior:
        counts, totals = _exp_digamma(counts), _exp_digamma(totals) + 1e-30
    return np.maximum(counts / totals.take(groups), FLOOR, dtype=np.float32)


class Model:
    """The parameters that some counts imply at one stage."""

    def __init__(self, stage: str, counts: Counts, given_of_pair: Ints, given_words: int) -> None:
        # A last entry serves what is unknown, -1.
        self.translations = np.append(_normalise(counts.pairs, given_of_pair, stage), FLOOR)
        self.nulls = np.append(_normalise(counts.nulls, np.zeros(len(counts.nulls), np.int32), stage), FLOOR)
        makers: dict[str, Callable[[Statistics], PositionModel]] = {
            "ibm1": Diagonal.ibm1,
            "ibm2": Diagonal.ibm2,
            "fast-align": Diagonal.fast_align,
            "hmm": Markov,
            "ibm3": lambda counted: Fertility(counted, Diagonal.ibm2(counts.stages.get("ibm2", {})), given_words),
        }
        self.positions = makers[stage](counts.stages.get(stage, {}))


def _sum(first: Statistics, second: Statistics) -> Statistics:
    """Add statistics. Those by word may be longer in `second`, if the vocabulary has grown."""
    total = {name: values.copy() for name, values in second.items()}
    for name, earlier in first.items():
        total[name][: len(earlier)] += earlier
    return total


class _Expected(NamedTuple):
    pairs: Floats
    """For each of a piece's own word pairs."""
    nulls: Floats
    statistics: Statistics
    log_likelihood: float


def _expect(models: Mapping[int, Model], piece: Piece) -> list[_Expected]:
    blocks, slots, places = cut_blocks(*piece.text()), piece.listed().slots, piece.places()

    def direction(side: int) -> _Expected:
        model, statistics, log_likelihood = models[side], cast(Statistics, {}), 0.0
        translations = model.translations[places]
        pairs, nulls = np.zeros(len(translations)), np.zeros(len(model.nulls) - 1)
        for grid, own in grids(blocks, slots, side):
            found = model.positions.expect(grid, translations.take(own), model.nulls.take(grid.emitted.values))
            _add(pairs, own, found.cells)
            _add(nulls, grid.emitted.values, found.nulls)
            statistics, log_likelihood = _sum(statistics, found.statistics), log_likelihood + found.log_likelihood
        return _Expected(pairs.astype(np.float32), nulls, statistics, log_likelihood)

    return list(parallel_map(direction, list(models)))


class Training:
    """Both directions on their way through EM. Direction 0 emits the source."""

    def __init__(self, corpus: Corpus, prior: WordPairs, earlier: Sequence[Counts] = ()) -> None:
        """`prior` has a count for each direction, from the dictionary and from `earlier` training."""
        self.table, self._pieces = list_pairs(corpus, prior)
        self._sizes, self._priors, slots = list(map(len, corpus.words)), [], PairIndex().add(prior.source, prior.target)
        for side, size in enumerate(self._sizes):
            nulls = np.zeros(size, np.float32)
            if earlier:
                nulls[: len(earlier[side].nulls)] = earlier[side].nulls
            pairs = np.bincount(slots, prior.counts[:, side], len(self.table[0])).astype(np.float32)
            self._priors.append(Counts(pairs, nulls, earlier[side].stages if earlier else {}))
        self.counts = list(self._priors)

    def _model(self, stage: str, side: int) -> Model:
        before = self.counts[side]
        model = Model(stage, before, self.table[1 - side], self._sizes[1 - side])
        if before is self._priors[side]:
            # Every word pair starts out possible, and those known beforehand likelier.
            uniform = np.float32(1 / max(len(before.nulls), 1))
            model.translations[:-1] = model.translations[:-1] * (before.pairs > 0) + uniform
            model.nulls[:] = uniform
        return model

    def step(self, stage: str, sides: Sequence[int] = (0, 1)) -> list[float]:
        """Run one round, and return each direction's log-likelihood of the corpus before it."""
        models = dict(zip(sides, parallel_map(partial(self._model, stage), sides), strict=True))
        with show_progress(False):
            found = map_shards(partial(_expect, models), self._pieces, "Learning words")

        def add_up(number: int) -> float:
            side, log_likelihood = sides[number], 0.0
            prior = self._priors[side]
            pairs, nulls, statistics = np.append(prior.pairs, np.float32(0)), prior.nulls, prior.stages.get(stage, {})
            for piece, own in zip(self._pieces, (both()[number] for both in found), strict=True):
                pairs[piece.places()] += own.pairs
                nulls, statistics = nulls + own.nulls, _sum(statistics, own.statistics)
                log_likelihood += own.log_likelihood
            stages = {**self.counts[side].stages, stage: statistics}
            self.counts[side] = Counts(pairs[:-1], nulls.astype(np.float32), stages)
            return log_likelihood

        del models
        return list(parallel_map(add_up, range(len(sides))))
