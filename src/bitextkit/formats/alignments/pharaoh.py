"""Pharaoh links: a line of `source-target` positions for each sentence pair, counted from 0."""

from collections.abc import Iterator

import numpy as np

from bitextkit.core.arrays import Ragged
from bitextkit.core.threads import parallel_map
from bitextkit.results.links import Links

_PAIRS_AT_ONCE = 10_000
_ENDINGS = ("-", " ", "\n")  # Of a source position, a target position, and a line's last one.


def _formatted(cells: Ragged) -> memoryview:
    """Each position is looked up as a field of fixed width, and then the padding is dropped."""
    position_count = int(cells.values.max(initial=0)) + 1
    spellings = [f"{position}{ending}" for ending in _ENDINGS for position in range(position_count)]
    table = np.array([*spellings, "\n"], np.bytes_)
    fields = cells.values.astype(np.int32)
    fields[:, 1] += position_count
    has_links = cells.lengths > 0
    fields[cells.offsets[1:][has_links] - 1, 1] += position_count
    with_empty_lines = np.insert(fields.ravel(), 2 * cells.offsets[1:][~has_links], len(spellings))
    return memoryview(table.take(with_empty_lines).tobytes().translate(None, b"\0"))


def pharaoh_lines(links: Links) -> Iterator[memoryview]:
    runs = [links.cells.section(first, first + _PAIRS_AT_ONCE) for first in range(0, len(links), _PAIRS_AT_ONCE)]
    return parallel_map(_formatted, runs)
