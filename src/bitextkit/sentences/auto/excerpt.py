"""Finding a translation of just a part of a document.

In the whole document, chance matches outnumber the part's own, and gaps are so cheap that the path scatters. So windows
of 1.3 times the part's sentences are cut from the longer side, and each is aligned alone:

    window = argmax of the sum of its beads' confidence, which is the expected number of right pairs

The windows tried are the two ends, where the whole alignment has its sure beads, and where a local alignment of lengths
(Smith and Waterman 1981) has its longest chain.
"""

from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Ints
from bitextkit.sentences.auto.result import Pass
from bitextkit.sentences.inputs.side import SOURCE, TARGET, Sides
from bitextkit.sentences.lattice.anchors import supported_chain
from bitextkit.sentences.lattice.length_anchors import length_anchors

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

    @property
    def expected_pairs(self) -> float:
        return float(self.last.confidence.sum())


def _middles(sides: Sides, longer: int, whole: Pass) -> Iterator[float]:
    """Yield where the part's middle may be: as the last alignment has it, and as the lengths suggest."""
    source, target = sides
    shorter = 1 - longer
    corners = np.array([(0, 0), (len(source), len(target))])
    usual_ratio = target.lengths.mean() / source.lengths.mean()
    chains = [supported_chain(sides, length_anchors(sides, corners, usual_ratio * ratio, _DOUBT)) for ratio in _RATIOS]
    by_lengths = max((chain.points for chain in chains), key=len)[1:-1]
    by_alignment = whole.path.points[1:][whole.confidence > 0.5]
    for points in (by_alignment, by_lengths):
        if len(points):
            yield float(np.median(points[:, longer] - points[:, shorter])) + len(sides[shorter]) / 2


def best_window(sides: Sides, whole: Pass, align: Callable[[Sides], Iterator[Pass]]) -> Window:
    """Return the whole lattice, unless a window of it holds more pairs than the `whole` alignment found."""
    source, target = sides
    everything = Window(np.zeros(2, np.int64), sides, whole)
    part_size, whole_size = sorted(map(len, sides))
    lopsided = whole_size > _LOPSIDED * part_size
    in_sections = source.sections[-1] > 0
    if not lopsided or in_sections or everything.expected_pairs >= _MOSTLY_FOUND * part_size:
        return everything
    longer = TARGET if len(target) > len(source) else SOURCE
    size = int(_ROOM * part_size)
    starts = [0, whole_size, *(int(middle - size / 2) for middle in _middles(sides, longer, whole))]
    # Each window gets a first pass, and only the best the later ones.
    attempts = []
    for start in np.unique(np.clip(starts, 0, whole_size - size)):
        cut = sides[longer].take(np.arange(start, start + size))
        origin, window = ((0, start), (source, cut)) if longer == TARGET else ((start, 0), (cut, target))
        window_passes = align(window)
        attempts.append((Window(np.array(origin), window, next(window_passes)), window_passes))
    best, later_passes = max(attempts, key=lambda attempt: attempt[0].expected_pairs)
    best = best._replace(last=deque(later_passes, maxlen=1).pop())
    return best if best.expected_pairs > everything.expected_pairs else everything
