"""Both directions' HMMs over one block. A link needs both to agree (Liang, Taskar and Klein 2006)."""

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged, offsets_of
from bitextkit.core.index import group_by
from bitextkit.words.cells import Block, Cells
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


def _emit(emitted: Ragged, given: Ragged, cells: Ragged, ratios: Floats, direction: Direction) -> Posteriors:
    nulls = direction.nulls.take(emitted.values)
    return posteriors(emitted.mapped(direction.classes), given.offsets, nulls, cells, ratios, direction.jumps)


def believe(block: Block, cells: Cells, emissions: Floats, directions: tuple[Direction, Direction]) -> Beliefs:
    source, target = block
    by_source = Ragged(cells.target, offsets_of(np.bincount(cells.source, minlength=len(source.values))))
    of_source, source_jumps, _ = _emit(source, target, by_source, emissions[0], directions[0])
    order = group_by(cells.target, len(target.values))
    grouped, target_jumps, _ = _emit(
        target, source, order.mapped(cells.source), emissions[1].take(order.values), directions[1]
    )
    of_target = np.empty_like(grouped)
    of_target[order.values] = grouped
    return Beliefs(of_source, of_target, (source_jumps, target_jumps))
