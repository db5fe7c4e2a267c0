"""Candidate pairs: joining them, comparing each with its rivals, and choosing one to one."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints
from bitextkit.core.kernel import kernel


class SearchHits(NamedTuple):
    """Pairs of a query and an item, each query's best first."""

    queries: Ints
    items: Ints
    scores: Floats


class Candidates(NamedTuple):
    source: Ints
    target: Ints

    @classmethod
    def union(cls, *lists: tuple[Ints, Ints]) -> Candidates:
        """Return each pair once, in order."""
        keys = np.sort(np.concatenate([source.astype(np.int64) << 32 | target for source, target in lists]))
        keys = keys[np.diff(keys, prepend=-1) > 0]
        return cls(keys >> 32, keys & 0xFFFFFFFF)

    @classmethod
    def both_ways(cls, *searches: SearchHits) -> Candidates:
        """Join the hits for the sources and for the targets, which come in turn."""
        return cls.union(
            *((side.items, side.queries) if n % 2 else (side.queries, side.items) for n, side in enumerate(searches))
        )

    def take(self, chosen: Ints | Bools | slice) -> Candidates:
        return Candidates(self.source[chosen], self.target[chosen])


@kernel
def _keep_highest(owners: Ints, scores: Floats, highest: Floats) -> None:
    for n in range(len(owners)):
        score = scores[n]
        for rank in range(highest.shape[1]):
            held = highest[owners[n], rank]
            highest[owners[n], rank] = max(held, score)
            score = min(held, score)


def runners_up_of(owners: Ints, scores: Floats, count: int, floor: float) -> Floats:
    """Return, for each candidate, the `count` highest scores of its sentence's other candidates, or `floor`."""
    highest = np.full((owners.max(initial=0) + 1, count + 1), floor, np.float32)
    scores = scores.astype(np.float32, copy=False)
    _keep_highest(owners, scores, highest)
    best = highest.take(owners, axis=0)
    return np.where(best[:, :-1] > scores[:, None], best[:, :-1], best[:, 1:])


@kernel
def _choose(order: Ints, sources: Ints, targets: Ints, source_taken: Bools, target_taken: Bools, chosen: Bools) -> None:
    for n in order:
        if not source_taken[sources[n]] and not target_taken[targets[n]]:
            chosen[n] = source_taken[sources[n]] = target_taken[targets[n]] = True


def one_to_one(pairs: Candidates, scores: Floats) -> Ints:
    """Competitive linking: return the positions of the best pairs, the best first, using each sentence once."""
    order = np.argsort(-scores, kind="stable")
    chosen = np.zeros(len(scores), bool)
    source_taken, target_taken = (np.zeros(side.max(initial=0) + 1, bool) for side in pairs)
    _choose(order, pairs.source, pairs.target, source_taken, target_taken, chosen)
    return order[chosen[order]]
