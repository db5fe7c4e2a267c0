"""One pass over the documents: cut the guide into pieces, and search a band around each."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.threads import parallel_map
from bitextkit.sentences.band import Band
from bitextkit.sentences.lexicon import Lexicon
from bitextkit.sentences.path import Path
from bitextkit.sentences.scores import Scorer, Words, evidence_along
from bitextkit.sentences.search import best_path, posteriors
from bitextkit.sentences.sides import Sides

_MARGIN, _SLACK = 2, 8
_BEAD_COST = np.float32(0.55)
_PIECE = 1000  # Sentences on both sides together.
_LONGEST_STEP = 6000
_MOST_CELLS = 1_200_000
_WIDENING = 3


def _with_waypoints(guide: Ints, weights: Floats) -> tuple[Ints, Floats]:
    """Put points on the line through any step that is too long to search in one piece."""
    parts = np.diff(guide, axis=0).min(axis=1) * 2 // _LONGEST_STEP + 1
    for step in np.flatnonzero(parts > 1)[::-1]:
        line = np.linspace(guide[step], guide[step + 1], parts[step] + 1)[1:-1].astype(np.int64)
        guide, weights = np.insert(guide, step + 1, line, axis=0), np.insert(weights, step + 1, np.zeros(len(line)))
    return guide, weights


def cut_guide(guide: Ints, weights: Floats) -> list[Ints]:
    """Cut at the surest points, since the path is forced through the cuts."""
    guide, weights = _with_waypoints(guide, weights)
    progress, cuts = guide.sum(axis=1), [0]
    while cuts[-1] < len(guide) - 1:
        start, stop = progress.searchsorted(progress[cuts[-1]] + np.array([_PIECE, 2 * _PIECE]))
        cuts.append(len(guide) - 1 if stop == len(guide) else start + int(weights[start : stop + 1].argmax()))
    return [guide[start : stop + 1] for start, stop in pairwise(cuts)]


def _search(band: Band, sides: Sides, lexicon: Lexicon, scorer: Scorer) -> Path:
    words = Words.of(band, sides, lexicon)
    scores = scorer.scores(band, words)
    probabilities, _, _ = posteriors(band, scores, scorer.weights["gap: continues"])
    # The path with the most right beads and the fewest wrong ones, rather than the likeliest path.
    gains = probabilities - _BEAD_COST
    gains[scores == -np.inf] = -np.inf
    points, shapes = best_path(band, gains)
    return Path(points, probabilities[band.cells(points[1:]), shapes], evidence_along(words, points))


def _is_cramped(band: Band, path: Path) -> bool:
    """Whether the path runs along the band's edge, or is lost where the band has room."""
    rows, columns = path.points[:, 0] - band.top, path.points[:, 1]
    at_edge = ((columns == band.first[rows]) & (columns > band.first[0])) | (
        (columns == band.stop[rows] - 1) & (columns < band.stop[-1] - 1)
    )
    return bool(
        (at_edge[1:] & path.two_sided).any() or path.posteriors[path.two_sided].sum() < 0.25 * (len(band.first) - 1)
    )


def _search_piece(search: Callable[[Band], Path], guide: Ints) -> Path:
    margin, slack = _MARGIN, _SLACK
    band = Band.around(guide, margin, slack)
    path = search(band)
    while _is_cramped(band, path):
        margin, slack = min(2 * margin, 8), slack * _WIDENING
        wider = Band.around(guide, margin, slack)
        if not band.size < wider.size <= _MOST_CELLS:
            break
        band, path = wider, search(wider)
    return path


def align_once(sides: Sides, lexicon: Lexicon, scorer: Scorer, pieces: list[Ints]) -> Path:
    search = partial(_search, sides=sides, lexicon=lexicon, scorer=scorer)
    return Path.join(list(parallel_map(partial(_search_piece, search), pieces)))
