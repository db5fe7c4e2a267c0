"""Finding moved blocks: what an alignment leaves over is aligned again, until nothing more turns up."""

from collections.abc import Callable, Iterator

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints, offsets_of, ranges
from bitextkit.sentences.inputs.side import Sides
from bitextkit.sentences.lattice.path import Path
from bitextkit.sentences.lattice.spans import Spans

_SURE = 0.7
_SHORTEST_RUN = 2
_LEAST_EVIDENCE = 20.0  # For a block to have moved, its words must say so.
_MOST_ROUNDS = 200

Aligner = Callable[[Ints, Ints], tuple[Path, Floats]]
"""Aligns the chosen source and target sentences, and gives each bead's confidence."""


def _settled(path: Path, confidence: Floats) -> Spans:
    """Return the sure beads, less those in stretches whose words speak against them."""
    paired = Spans(path.spans, confidence).take(path.two_sided)
    nearby = np.convolve(np.append(np.tanh(path.evidence[path.two_sided] / 10), 0), np.ones(3))[1:-2]
    return paired.take((paired.scores >= _SURE) & (nearby > -0.2))


def _open_runs(free: Bools) -> Ints:
    edges = np.flatnonzero(np.diff(free, prepend=False, append=False)).reshape(-1, 2)
    edges = edges[edges[:, 1] - edges[:, 0] >= _SHORTEST_RUN]
    return ranges(edges[:, 0], edges[:, 1] - edges[:, 0])


def _in_sure_blocks(beads: Spans, evidence: Floats) -> Spans:
    """Keep the beads of each unbroken stretch whose words and scores vouch for it."""
    gaps = np.abs(beads.bounds[1:, ::2] - beads.bounds[:-1, 1::2]).max(axis=1)
    block = np.cumsum(np.append(0, gaps > 2))[: len(evidence)]
    sure = (np.bincount(block, evidence) >= _LEAST_EVIDENCE) & (np.bincount(block, beads.scores) >= 1.5)
    return beads.take(sure[block])


def further_blocks(sides: Sides, path: Path, confidence: Floats, align: Aligner) -> Iterator[Spans]:
    """Yield, round by round, the beads found among the sentences that are not settled yet."""
    settled = _settled(path, confidence)
    for _ in range(_MOST_ROUNDS):
        runs = [_open_runs(~settled.covered(n, len(side))) for n, side in enumerate(sides)]
        shared = np.intersect1d(sides[0].sections[runs[0]], sides[1].sections[runs[1]])
        if not len(shared):
            return
        source, target = (run[np.isin(side.sections[run], shared)] for side, run in zip(sides, runs, strict=True))
        again, scores = align(source, target)
        a, b, c, d = again.spans[again.two_sided].T
        bounds = np.stack([source[a], source[b - 1] + 1, target[c], target[d - 1] + 1], axis=1)
        found = _in_sure_blocks(Spans(bounds, scores[again.two_sided]), again.evidence[again.two_sided])
        if not len(found.scores):
            return
        yield found
        settled = settled.plus(found)


def crossing(path: Path, confidence: Floats, found: Spans) -> Spans:
    """Return the beads of `found` that cross the settled beads of the path."""
    settled = _settled(path, confidence).bounds
    return found.take(settled[:, 0].searchsorted(found.bounds[:, 0]) != settled[:, 2].searchsorted(found.bounds[:, 2]))


def rearranged(sides: Sides, paired: Spans, found: Spans) -> Spans:
    """Put the `found` beads in place of the `paired` ones that they overlap."""
    for n, side in enumerate(sides):
        taken = offsets_of(found.covered(n, len(side)))
        paired = paired.take(taken[paired.bounds[:, 2 * n]] == taken[paired.bounds[:, 2 * n + 1]])
    return paired.plus(found)
