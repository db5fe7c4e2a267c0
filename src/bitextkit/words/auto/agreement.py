"""Both directions' HMMs over one block. A link needs both to agree (Liang, Taskar and Klein 2006)."""

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged
from bitextkit.core.kernel import kernel
from bitextkit.words.blocks import Block, Cells
from bitextkit.words.hmm import Jumps, Posteriors, posteriors


class Direction(NamedTuple):
    """What an HMM needs to emit one side: a class and a NULL ratio for each word, and jumps by class."""

    classes: Ints
    nulls: Floats
    jumps: Jumps


class Beliefs(NamedTuple):
    of_source: Floats
    """For each cell, the probability that its source token comes from its target token."""
    of_target: Floats
    jump_counts: tuple[Floats, Floats]


@kernel
def _regroup(
    sources: Ints,
    targets: Ints,
    ratios: Floats,
    by_source: Ints,
    by_target: Ints,
    places: Ints,
    given: Ints,
    moved: Floats,
) -> None:
    """Fill both sides' cell offsets, which start as zeros, and put the cells in the order of their targets."""
    for cell in range(len(sources)):
        by_source[sources[cell] + 1] += 1
        by_target[targets[cell] + 2] += 1
    for offsets in (by_source, by_target):
        for token in range(len(offsets) - 1):
            offsets[token + 1] += offsets[token]
    for cell in range(len(sources)):
        places[cell] = place = by_target[targets[cell] + 1]
        by_target[targets[cell] + 1] += 1
        given[place], moved[place] = sources[cell], ratios[cell]


def believe(
    block: Block, cells: Cells, emissions: Floats, directions: tuple[Direction, Direction], count_jumps: bool
) -> Beliefs:
    def emit(side: int, grouped: Ragged, ratios: Floats) -> Posteriors:
        text, (classes, nulls, jumps) = block[side], directions[side]
        return posteriors(
            text.mapped(classes), block[1 - side].offsets, nulls.take(text.values), grouped, ratios, jumps,
            count_jumps=count_jumps,
        )  # fmt: skip

    by_source, by_target = (
        np.zeros(len(block.source.values) + 1, np.int64),
        np.zeros(len(block.target.values) + 2, np.int64),
    )
    places, given, moved = (
        np.empty(len(cells.source), np.intp),
        np.empty_like(cells.source),
        np.empty_like(emissions[1]),
    )
    _regroup(*cells, emissions[1], by_source, by_target, places, given, moved)
    source, target = (
        emit(0, Ragged(cells.target, by_source), emissions[0]),
        emit(1, Ragged(given, by_target[:-1]), moved),
    )
    return Beliefs(source.cells, target.cells.take(places), (source.jump_counts, target.jump_counts))
