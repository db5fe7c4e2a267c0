"""Which cells the second pass judges.

    taken(i, j) = links(i) + links(j) - 2 p(i, j)

A cell is judged if the first pass is unsure of it. So is one whose two tokens are hardly taken by other links, if the
first pass gave it a chance or it lies within two steps of a link: most errors are links that were missed.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints, offsets_of
from bitextkit.core.kernel import kernel
from bitextkit.words.auto.engine import FirstLinks
from bitextkit.words.blocks import Cells
from bitextkit.words.second_pass.surroundings import NOWHERE, Surroundings

_LEAST_CHANCE = 0.02
_STRONG = 0.3
_REACH = 2
_UNMARKED = -2


class Choice(NamedTuple):
    lowest_unsure: float
    highest_unsure: float
    most_taken: float


MOST_UNSURE_CELLS = Choice(lowest_unsure=0.14, highest_unsure=0.8, most_taken=0.7)
UNSURE_CELLS = Choice(lowest_unsure=0.1, highest_unsure=0.9, most_taken=1.0)
"""For a corpus so small that starting the program takes most of the time."""
POSSIBLE_CELLS = Choice(lowest_unsure=_LEAST_CHANCE, highest_unsure=1.0, most_taken=1.4)
"""The network is trained on these."""
CORRECTABLE_CELLS = POSSIBLE_CELLS._replace(most_taken=2.3)
"""All that a user's conventions could turn."""


@kernel
def _mark_cells(
    row_starts: Ints, first_targets: Ints, probabilities: Floats, starts: Ints, stops: Ints, source_links: Floats,
    target_starts: Ints, target_stops: Ints, target_links: Floats, choice: tuple[float, ...], marks: Ints,
    out: Ints,
) -> int:  # fmt: skip
    """Fill the three rows of `out` with source token, target token and first-pass row, and return their length."""
    lowest_unsure, highest_unsure, most_taken = choice
    count = 0
    for i in range(len(starts)):
        left = len(marks)
        right = 0
        if source_links[i] < most_taken:
            for link in range(row_starts[max(i - _REACH, starts[i])], row_starts[min(i + _REACH + 1, stops[i])]):
                if probabilities[link] > _STRONG:
                    partner = np.int64(first_targets[link])
                    start = max(partner - _REACH, target_starts[partner])
                    for j in range(start, min(partner + _REACH + 1, target_stops[partner])):
                        if source_links[i] + target_links[j] < most_taken:
                            marks[j] = NOWHERE
                            left = min(left, j)
                            right = max(right, j + 1)
        for row in range(row_starts[i], row_starts[i + 1]):
            j = int(np.int64(first_targets[row]))
            probability = probabilities[row]
            has_room = source_links[i] + target_links[j] - 2 * probability < most_taken
            is_open = probability > lowest_unsure or marks[j] == NOWHERE or (has_room and probability > _LEAST_CHANCE)
            marks[j] = _UNMARKED
            if is_open and probability <= highest_unsure:
                marks[j] = row
                left = min(left, j)
                right = max(right, j + 1)
        for j in range(left, right):
            if marks[j] != _UNMARKED:
                out[0, count] = i
                out[1, count] = j
                out[2, count] = marks[j]
                marks[j] = _UNMARKED
                count += 1
    return count


def choose(first: FirstLinks, linked: Surroundings, choice: Choice) -> tuple[Cells, Ints]:
    """Return the cells to judge, and the row of each among the first pass's cells, or `NOWHERE`."""
    source, target = linked.sides
    row_starts = offsets_of(np.bincount(first.cells.source, minlength=len(source.links)))
    marks = np.full(len(target.links), _UNMARKED, np.int32)
    room = len(first.probabilities) + (2 * _REACH + 1) ** 2 * np.count_nonzero(first.probabilities > _STRONG)
    out = np.empty((3, room), np.int32)
    count = _mark_cells(
        row_starts, first.cells.target, first.probabilities, source.starts, source.stops, source.links,
        target.starts, target.stops, target.links, tuple(choice), marks, out,
    )  # fmt: skip
    sources, targets, rows = out[:, :count]
    return Cells(sources, targets), rows
