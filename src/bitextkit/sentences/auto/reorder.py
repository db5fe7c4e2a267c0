"""Finding moved blocks: what an alignment leaves over is aligned again, until nothing more turns up.

This is a greedy search, after no paper. A block is a stretch of new beads with at most two sentences between one and
the next. It is kept if

    sum of its words' log-likelihood ratios >= min(3 * log(places), 20)  and  sum of its confidence >= 1.5

where `places` is the product of the numbers of sentences that its section has left over: the fewer, the less room there
is for chance. A short text has too few words for that, so there each way to swap two parts is tried as a whole.
"""

from collections.abc import Callable, Iterator

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints, offsets_of, ranges
from bitextkit.sentences.auto.result import Pass
from bitextkit.sentences.inputs.side import SOURCE, TARGET, Sides
from bitextkit.sentences.lattice.path import Spans

_SURE = 0.7
_LEAST_SUPPORT = -0.2  # Of the words of a sure bead and its two neighbours.
_SHORTEST_RUN = 2
_WIDEST_GAP = 2
_LEAST_EVIDENCE = 20.0  # For a block to have moved, its words must say so.
_EVIDENCE_PER_CHOICE = 3.0
_LEAST_PAIRS = 1.5
_PROBABLE = 0.5
_MOST_ROUNDS = 200
_SHORT_TEXT = 24  # Sentences.
_MOSTLY_FOUND = 0.85
_FOUND_IF_SWAPPED = 0.7
_LEAST_GAIN = 4.0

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


def _left_over(sides: Sides, settled: Spans, open_sections: Bools) -> tuple[Ints, Ints]:
    """Return each side's runs of other sentences, in those of the open sections where both sides have some."""
    source, target = (_in_long_runs(~settled.covered(side, len(sides[side]))) for side in (SOURCE, TARGET))
    source_sections, target_sections = sides[SOURCE].sections[source], sides[TARGET].sections[target]
    for sections in (source_sections, target_sections):
        open_sections = open_sections & (np.bincount(sections, minlength=len(open_sections)) > 0)
    return source[open_sections[source_sections]], target[open_sections[target_sections]]


def _in_sure_blocks(beads: Spans, evidence: Floats, needed: Floats) -> Spans:
    """Keep the beads of each unbroken stretch whose words and scores vouch for it. Each says what is `needed`."""
    gaps = np.abs(beads.starts[1:] - beads.stops[:-1]).max(axis=1)
    blocks = np.cumsum(np.append(0, gaps > _WIDEST_GAP))[: len(evidence)]
    vouched_for = np.bincount(blocks, evidence)[blocks] >= needed
    return beads.take(vouched_for & (np.bincount(blocks, beads.scores)[blocks] >= _LEAST_PAIRS))


def _needed_evidence(left_over: Pass) -> Floats:
    """Return, for each two-sided bead, what the words of its block must come to."""
    source, target = left_over.sides
    places = np.diff(source.section_offsets) * np.diff(target.section_offsets)
    sections = source.sections[left_over.paired.starts[:, SOURCE]]
    return np.asarray(np.minimum(_EVIDENCE_PER_CHOICE * np.log(places[sections]), _LEAST_EVIDENCE))


def _crosses(settled: Spans, further: Spans) -> Bools:
    """`settled` must keep the order of both sides."""
    by_source, by_target = (settled.starts[:, side].searchsorted(further.starts[:, side]) for side in (SOURCE, TARGET))
    return np.asarray(by_source != by_target)


def _overlaps(sides: Sides, beads: Spans, others: Spans) -> Bools:
    """Return which of the `beads` share a sentence with the `others`."""
    overlaps = np.zeros(len(beads.scores), bool)
    for side in (SOURCE, TARGET):
        taken_before = offsets_of(others.covered(side, len(sides[side])))
        overlaps |= taken_before[beads.starts[:, side]] < taken_before[beads.stops[:, side]]
    return overlaps


def further_blocks(last: Pass, align: PartAligner) -> Iterator[Spans]:
    """Yield, round by round, the beads found among the sentences that are not settled yet."""
    settled = _settled(last)
    source = last.sides[SOURCE]
    open_sections = np.ones(len(source.section_offsets) - 1, bool)
    for _ in range(_MOST_ROUNDS):
        source_rows, target_rows = _left_over(last.sides, settled, open_sections)
        if not len(source_rows):
            return
        again = align(source_rows, target_rows)
        beads = again.paired.in_whole(source_rows, target_rows)
        beads = _in_sure_blocks(beads, again.path.evidence[again.path.two_sided], _needed_evidence(again))
        if not len(beads.scores):
            return
        yield beads
        settled = settled.plus(beads)
        # Where nothing was found, the next round would only do the same again.
        open_sections = np.bincount(source.sections[beads.starts[:, SOURCE]], minlength=len(open_sections)) > 0


def count_crossing(last: Pass, further: Spans) -> int:
    """Return how many of the `further` beads cross the settled beads of a pass."""
    return int(_crosses(_settled(last), further).sum())


def rearranged(last: Pass, further: Spans) -> Spans:
    """Put the `further` beads in place of those of the pass that they overlap.

    One that has not moved is only a second opinion, with less context, so it yields to a probable bead.
    """
    paired = last.paired
    probable = paired.take(paired.scores >= _PROBABLE)
    untouched = probable.take(~_overlaps(last.sides, probable, further))
    further = further.take(_crosses(untouched, further) | ~_overlaps(last.sides, further, probable))
    return paired.take(~_overlaps(last.sides, paired, further)).plus(further)


def with_parts_swapped(last: Pass, align: Callable[[Sides], Iterator[Pass]]) -> Spans | None:
    """Return the two-sided beads of a short text whose translation has its second part first, if it has."""
    source, target = last.sides
    smaller = min(len(source), len(target))
    is_short = _SHORTEST_RUN * 2 <= len(target) <= _SHORT_TEXT and len(source) <= _SHORT_TEXT
    if not is_short or len(source.section_offsets) > 2 or last.confidence.sum() >= _MOSTLY_FOUND * smaller:
        return None
    orders = [np.roll(np.arange(len(target)), -cut) for cut in range(_SHORTEST_RUN, len(target) - _SHORTEST_RUN + 1)]
    attempts = [(next(align((source, target.take(order)))), order) for order in orders]
    best, order = max(attempts, key=lambda attempt: attempt[0].merit)
    unmoved = next(align(last.sides))
    if best.merit < unmoved.merit + _LEAST_GAIN or best.path.evidence.sum() <= unmoved.path.evidence.sum():
        return None
    return (
        best.paired.in_whole(np.arange(len(source)), order)
        if best.confidence.sum() >= _FOUND_IF_SWAPPED * smaller
        else None
    )
