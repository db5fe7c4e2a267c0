"""The translation table and the EM loop that all the classic models share, for one direction."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.kernel import kernel
from bitextkit.words.classic.diagonal import Diagonal
from bitextkit.words.classic.fertility import Fertility
from bitextkit.words.classic.grid import Grid, PositionModel, Statistics
from bitextkit.words.classic.markov import Markov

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
    for name, earlier in first.items():
        second[name][: len(earlier)] += earlier
    return second


@dataclass
class Training:
    """One direction on its way through EM."""

    grids: Callable[[], Iterable[tuple[Grid, Ints]]]
    """Gives each block with the table slot of each cell."""
    given_of_pair: Ints
    given_words: int
    prior: Counts
    """Counts from the dictionary and from earlier training."""
    counts: Counts | None = None

    def step(self, stage: str) -> float:
        """Run one round, and return the log-likelihood of the corpus before it."""
        before = self.counts or self.prior
        model = Model(stage, before, self.given_of_pair, self.given_words)
        if not self.counts:
            # Every word pair starts out possible, and those known beforehand likelier.
            uniform = np.float32(1 / max(len(before.nulls), 1))
            model.translations[:-1] = model.translations[:-1] * (before.pairs > 0) + uniform
            model.nulls[:] = uniform
        pairs, nulls = self.prior.pairs.astype(np.float64), self.prior.nulls.astype(np.float64)
        statistics, log_likelihood = self.prior.stages.get(stage, {}), 0.0
        for grid, slots in self.grids():
            words = grid.emitted.values
            found = model.positions.expect(grid, model.translations.take(slots), model.nulls.take(words))
            _add(pairs, slots, found.cells)
            _add(nulls, words, found.nulls)
            statistics = _sum(statistics, found.statistics)
            log_likelihood += found.log_likelihood
        self.counts = Counts(pairs.astype(np.float32), nulls.astype(np.float32), {**before.stages, stage: statistics})
        return log_likelihood
