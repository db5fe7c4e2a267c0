"""Finding a translation of just a part of a document.

In the whole document, chance matches outnumber the part's own, and gaps are so cheap that the path
scatters. So the likeliest places are cut out, and each is aligned alone.
"""

from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Ints
from bitextkit.sentences.auto.engine import Pass
from bitextkit.sentences.inputs.side import Sides
from bitextkit.sentences.lattice.anchors import best_chain, supported
from bitextkit.sentences.lattice.length_anchors import rhythm_seeds

_LOPSIDED = 2
_MOSTLY_FOUND = 0.9
_ROOM = 1.3  # The part may have this many more sentences than its translation.
_RATIOS = 1.18 ** np.arange(-3, 4)
_DOUBT = 0.7


class Window(NamedTuple):
    origin: Ints
    """Its first point in the whole lattice."""
    sides: Sides
    last: Pass


def _middles(sides: Sides, longer: int, whole: Pass) -> Iterator[float]:
    """Yield where the part's middle may be: as the last alignment has it, and as the lengths suggest."""
    corners, usual = (
        np.array([(0, 0), (len(sides[0]), len(sides[1]))]),
        sides[1].lengths.mean() / sides[0].lengths.mean(),
    )
    chains = [
        supported(*best_chain(sides, *rhythm_seeds(sides, corners, usual * ratio, _DOUBT)))[0] for ratio in _RATIOS
    ]
    for points in (whole.path.points[1:][whole.confidence > 0.5], max(chains, key=len)[1:-1]):
        if len(points):
            yield float(np.median(points[:, longer] - points[:, 1 - longer])) + len(sides[1 - longer]) / 2


def best_window(sides: Sides, whole: Pass, align: Callable[[Sides], Iterator[Pass]]) -> Window:
    """Return the whole lattice, unless a window of it holds more pairs than the `whole` alignment found."""
    everything, longer = Window(np.zeros(2, np.int64), sides, whole), int(len(sides[1]) > len(sides[0]))
    part, length = sorted(map(len, sides))
    if length <= _LOPSIDED * part or whole.confidence.sum() >= _MOSTLY_FOUND * part or sides[0].sections[-1]:
        return everything
    size, attempts = int(_ROOM * part), []
    starts = [0, length, *(int(middle - size / 2) for middle in _middles(sides, longer, whole))]
    for start in np.unique(np.clip(starts, 0, length - size)):
        cut = sides[longer].take(np.arange(start, start + size))
        window = (sides[0], cut) if longer else (cut, sides[1])
        later = align(window)
        attempts.append((Window(np.roll([start, 0], longer), window, next(later)), later))
    best, later = max(attempts, key=lambda attempt: attempt[0].last.confidence.sum())
    best = best._replace(last=deque(later, maxlen=1).pop())
    return max(everything, best, key=lambda found: found.last.confidence.sum())
