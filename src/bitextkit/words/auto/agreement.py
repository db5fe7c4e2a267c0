"""The E-step: forward-backward in both directions over one block. A link counts as far as the two agree.

    q_source(i, j) = p(source token i comes from target token j),  by the HMM that emits the source
    q_target(i, j) = p(target token j comes from source token i),  by the HMM that emits the target
    count(i, j) = q_source(i, j) * q_target(i, j)

After Liang, Taskar and Klein (2006), "Alignment by agreement". The HMM itself is in ../hmm.py.
"""

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged
from bitextkit.core.kernel import kernel
from bitextkit.words.blocks import Block, Cells
from bitextkit.words.hmm import HmmPosteriors, Jumps, forward_backward


class Direction(NamedTuple):
    """What an HMM needs to emit one side: a class and a NULL ratio for each word, and jumps by class."""

    classes: Ints
    nulls: Floats
    jumps: Jumps


class Posteriors(NamedTuple):
    of_source: Floats
    """For each cell, the probability that its source token comes from its target token."""
    of_target: Floats
    jump_counts: tuple[Floats, Floats]


@kernel
def _group_by_token(
    sources: Ints, targets: Ints, target_ratios: Floats, source_offsets: Ints, target_offsets: Ints, places: Ints,
    sorted_sources: Ints, sorted_ratios: Floats,
) -> None:  # fmt: skip
    """Fill both sides' cell offsets, which start as zeros, and put the cells in the order of their targets.

    It is a counting sort, for which `target_offsets` has a spare last entry. `places` says where each cell went.
    """
    for cell in range(len(sources)):
        source_offsets[sources[cell] + 1] += 1
        target_offsets[targets[cell] + 2] += 1
    for offsets in (source_offsets, target_offsets):
        for token in range(len(offsets) - 1):
            offsets[token + 1] += offsets[token]
    for cell in range(len(sources)):
        place = target_offsets[targets[cell] + 1]
        target_offsets[targets[cell] + 1] += 1
        places[cell] = place
        sorted_sources[place] = sources[cell]
        sorted_ratios[place] = target_ratios[cell]


def e_step(
    block: Block, cells: Cells, emissions: Floats, directions: tuple[Direction, Direction], count_jumps: bool
) -> Posteriors:
    """`emissions` has a row of ratios for each direction."""

    def emit(side: int, cells_by_token: Ragged, ratios: Floats) -> HmmPosteriors:
        text = block[side]
        classes, nulls, jumps = directions[side]
        return forward_backward(
            text.mapped(classes), block[1 - side].offsets, nulls.take(text.values), cells_by_token, ratios, jumps,
            count_jumps=count_jumps,
        )  # fmt: skip

    source_ratios, target_ratios = emissions
    source_offsets = np.zeros(len(block.source.values) + 1, np.int64)
    target_offsets = np.zeros(len(block.target.values) + 2, np.int64)
    places = np.empty(len(cells.source), np.intp)
    sorted_sources = np.empty_like(cells.source)
    sorted_ratios = np.empty_like(target_ratios)
    _group_by_token(*cells, target_ratios, source_offsets, target_offsets, places, sorted_sources, sorted_ratios)
    source = emit(0, Ragged(cells.target, source_offsets), source_ratios)
    target = emit(1, Ragged(sorted_sources, target_offsets[:-1]), sorted_ratios)
    return Posteriors(source.cells, target.cells.take(places), (source.jump_counts, target.jump_counts))
