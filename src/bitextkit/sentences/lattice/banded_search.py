"""One pass over the documents: cut the guide into pieces, and search a band around each."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.threads import parallel_map
from bitextkit.sentences.lattice.band import Band
from bitextkit.sentences.lattice.path import Path

_PIECE = 1000  # Sentences on both sides together.
_LONGEST_STEP = 4000
_MOST_CELLS, _MOST_WIDTH = 40_000, 120
_LOST = 0.3
_WIDENING = 3


def _with_waypoints(guide: Ints, weights: Floats) -> tuple[Ints, Floats]:
    """Put points on the line through any step that is too long to search in one piece."""
    parts = np.diff(guide, axis=0).min(axis=1) * 2 // _LONGEST_STEP + 1
    for step in np.flatnonzero(parts > 1)[::-1]:
        line = np.linspace(guide[step], guide[step + 1], parts[step] + 1)[1:-1].astype(np.int64)
        guide, weights = np.insert(guide, step + 1, line, axis=0), np.insert(weights, step + 1, np.zeros(len(line)))
    return guide, weights


def _cut_guide(guide: Ints, weights: Floats) -> list[Ints]:
    """Cut at the surest points, since the path is forced through the cuts."""
    guide, weights = _with_waypoints(guide, weights)
    progress, cuts = guide.sum(axis=1), [0]
    while cuts[-1] < len(guide) - 1:
        start, stop = progress.searchsorted(progress[cuts[-1]] + np.array([_PIECE, 2 * _PIECE]))
        cuts.append(len(guide) - 1 if stop == len(guide) else start + int(weights[start : stop + 1].argmax()))
    return [guide[start : stop + 1] for start, stop in pairwise(cuts)]


def _runs_along_edge(band: Band, path: Path) -> bool:
    rows, columns = path.points[:, 0] - band.top, path.points[:, 1]
    at_first = (columns == band.first[rows]) & (columns > band.first[0])
    at_last = (columns == band.stop[rows] - 1) & (columns < band.stop[-1] - 1)
    return bool(((at_first | at_last)[1:] & path.two_sided).any())


def _search_piece(search: Callable[[Band], Path], margin: int, blind: bool, guide: Ints) -> Path:
    slack, size = 4 * margin, guide[-1] - guide[0]
    band = Band.around(guide, margin, slack)
    path = search(band)
    while True:
        lost = blind and path.posteriors[path.two_sided].sum() < _LOST * size.min()
        if not lost and not _runs_along_edge(band, path):
            return path
        margin, slack = min(2 * margin, 8), slack * _WIDENING
        wider = Band.around(guide, margin, slack)
        if not band.size < wider.size <= _MOST_CELLS + _MOST_WIDTH * size.max():
            return path
        band, path = wider, search(wider)


def align_once(
    search: Callable[[Band], Path], guide: Ints, weights: Floats, margin: int = 2, blind: bool = True
) -> Path:
    """Search within `margin` of the guide's points, and further where the path touches the band's edge.

    A `blind` guide had no lexicon to go by, so the band also widens where little is found.
    """
    return Path.join(list(parallel_map(partial(_search_piece, search, margin, blind), _cut_guide(guide, weights))))
