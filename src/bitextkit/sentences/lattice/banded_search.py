"""One pass over the documents: cut the anchor chain into pieces, and search a band around each."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np

from bitextkit.core.arrays import Ints
from bitextkit.core.threads import parallel_map
from bitextkit.sentences.inputs.side import SOURCE, TARGET
from bitextkit.sentences.lattice.band import Band
from bitextkit.sentences.lattice.candidate_anchors import Anchors
from bitextkit.sentences.lattice.path import Path

_PIECE = 1000  # Sentences on both sides together.
_LONGEST_STEP = 4000
# A band may have this many cells, and so many more for each sentence of its longer side.
_MOST_CELLS = 40_000
_MOST_WIDTH = 120
_WIDEST_MARGIN = 8
_LOST = 0.3  # With less than this share of the sentences paired, the band may have missed the translation.
_WIDENING = 3


def _with_waypoints(chain: Anchors) -> Anchors:
    """Put points on the line through any step that is too long to search in one piece."""
    points, weights = chain
    pieces = np.diff(points, axis=0).min(axis=1) * 2 // _LONGEST_STEP + 1
    for step in np.flatnonzero(pieces > 1)[::-1]:
        line = np.linspace(points[step], points[step + 1], pieces[step] + 1)[1:-1].astype(np.int64)
        points = np.insert(points, step + 1, line, axis=0)
        weights = np.insert(weights, step + 1, np.zeros(len(line)))
    return Anchors(points, weights)


def cut_chain(chain: Anchors) -> list[Ints]:
    """Cut at the surest points, since the path is forced through the cuts."""
    points, weights = _with_waypoints(chain)
    progress = points.sum(axis=1)
    last = len(points) - 1
    cuts = [0]
    while cuts[-1] < last:
        start, stop = progress.searchsorted(progress[cuts[-1]] + np.array([_PIECE, 2 * _PIECE]))
        cuts.append(last if stop > last else start + int(weights[start : stop + 1].argmax()))
    return [points[start : stop + 1] for start, stop in pairwise(cuts)]


def _runs_along_edge(band: Band, path: Path) -> bool:
    rows, columns = path.points[:, SOURCE] - band.top, path.points[:, TARGET]
    at_first = (columns == band.first[rows]) & (columns > band.first[0])
    at_last = (columns == band.stop[rows] - 1) & (columns < band.stop[-1] - 1)
    return bool(((at_first | at_last)[1:] & path.two_sided).any())


def _search_piece(search: Callable[[Band], Path], margin: int, blind: bool, anchors: Ints) -> Path:
    slack = 4 * margin
    sizes = anchors[-1] - anchors[0]
    band = Band.around(anchors, margin, slack)
    while True:
        path = search(band)
        lost = blind and path.posteriors[path.two_sided].sum() < _LOST * sizes.min()
        if not lost and not _runs_along_edge(band, path):
            return path
        margin = min(2 * margin, _WIDEST_MARGIN)
        slack *= _WIDENING
        wider = Band.around(anchors, margin, slack)
        if not band.size < wider.size <= _MOST_CELLS + _MOST_WIDTH * sizes.max():
            return path
        band = wider


def align_once(search: Callable[[Band], Path], chain: Anchors, margin: int = 2, blind: bool = True) -> Path:
    """Search within `margin` of the chain's points, and further where the path touches the band's edge.

    A `blind` chain had no lexicon to go by, so the band also widens where little is found.
    """
    return Path.join(list(parallel_map(partial(_search_piece, search, margin, blind), cut_chain(chain))))
