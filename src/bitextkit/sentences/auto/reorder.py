"""Finding moved blocks: what an alignment leaves over is aligned again, until nothing more turns up.

This is a greedy search, after no paper. A block is a stretch of new beads with at most two sentences between one and
the next. It is kept if

    sum of its words' log-likelihood ratios >= 20  and  sum of its confidence >= 1.5
"""

from collections.abc import Callable, Iterator

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints, offsets_of, ranges
from bitextkit.sentences.auto.engine import Pass
from bitextkit.sentences.inputs.side import SOURCE, TARGET, Sides
from bitextkit.sentences.lattice.path import Spans

_SURE = 0.7
_LEAST_SUPPORT = -0.2  # Of the words of a sure bead and its two neighbours.
_SHORTEST_RUN = 2
_WIDEST_GAP = 2
_LEAST_EVIDENCE = 20.0  # For a block to have moved, its words must say so.
_LEAST_PAIRS = 1.5
_MOST_ROUNDS = 200

PartAligner = Callable[[Ints, Ints], Pass]
"""Aligns the chosen source and target sentences."""


def _settled(last: Pass) -> Spans:
    """Return the sure beads, less those in stretches whose words speak against them."""
    paired = last.paired
    support = last.path.word_support[last.path.two_sided]
    support_nearby = np.convolve(np.append(support, 0), np.ones(3))[1:-2]  # The 0 allows for no beads.
    return paired.take((paired.scores >= _SURE) & (support_nearby > _LEAST_SUPPORT))


def _in_long_runs(unsettled: Bools) -> Ints:
    starts, stops = np.flatnonzero(np.diff(unsettled, prepend=False, append=False)).reshape(-1, 2).T
    sizes = stops - starts
    long = sizes >= _SHORTEST_RUN
    return ranges(starts[long], sizes[long])


def _left_over(sides: Sides, settled: Spans) -> tuple[Ints, Ints]:
    """Return each side's runs of other sentences, in the sections where both sides have some."""
    source, target = (_in_long_runs(~settled.covered(side, len(sides[side]))) for side in (SOURCE, TARGET))
    source_sections, target_sections = sides[SOURCE].sections[source], sides[TARGET].sections[target]
    return source[np.isin(source_sections, target_sections)], target[np.isin(target_sections, source_sections)]


def _in_whole(beads: Spans, source_rows: Ints, target_rows: Ints) -> Spans:
    """Number the two-sided beads of some sentences as the whole sides do."""

    def renumbered(pairs: Ints) -> Ints:
        return np.stack([source_rows[pairs[:, SOURCE]], target_rows[pairs[:, TARGET]]], axis=1)

    return Spans(renumbered(beads.starts), renumbered(beads.stops - 1) + 1, beads.scores)


def _in_sure_blocks(beads: Spans, evidence: Floats) -> Spans:
    """Keep the beads of each unbroken stretch whose words and scores vouch for it."""
    gaps = np.abs(beads.starts[1:] - beads.stops[:-1]).max(axis=1)
    blocks = np.cumsum(np.append(0, gaps > _WIDEST_GAP))[: len(evidence)]
    sure = (np.bincount(blocks, evidence) >= _LEAST_EVIDENCE) & (np.bincount(blocks, beads.scores) >= _LEAST_PAIRS)
    return beads.take(sure[blocks])


def further_blocks(sides: Sides, last: Pass, align: PartAligner) -> Iterator[Spans]:
    """Yield, round by round, the beads found among the sentences that are not settled yet."""
    settled = _settled(last)
    for _ in range(_MOST_ROUNDS):
        source_rows, target_rows = _left_over(sides, settled)
        if not len(source_rows):
            return
        again = align(source_rows, target_rows)
        beads = _in_whole(again.paired, source_rows, target_rows)
        beads = _in_sure_blocks(beads, again.path.evidence[again.path.two_sided])
        if not len(beads.scores):
            return
        yield beads
        settled = settled.plus(beads)


def count_crossing(last: Pass, further: Spans) -> int:
    """Return how many of the `further` beads cross the settled beads of a pass."""
    settled = _settled(last)
    by_source, by_target = (settled.starts[:, side].searchsorted(further.starts[:, side]) for side in (SOURCE, TARGET))
    return int((by_source != by_target).sum())


def rearranged(sides: Sides, paired: Spans, further: Spans) -> Spans:
    """Put the `further` beads in place of the `paired` ones that they overlap."""
    for side in (SOURCE, TARGET):
        taken_before = offsets_of(further.covered(side, len(sides[side])))
        paired = paired.take(taken_before[paired.starts[:, side]] == taken_before[paired.stops[:, side]])
    return paired.plus(further)
