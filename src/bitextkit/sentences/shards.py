"""Aligning many documents, or very long ones, a shard at a time. Each shard learns from its own text."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from bitextkit.core.arrays import Floats, Ints, offsets_of
from bitextkit.core.errors import collecting_warnings, warn
from bitextkit.core.progress import show_progress
from bitextkit.results.document import DocumentPair
from bitextkit.sentences.parts import cut_parts, in_whole
from bitextkit.sharding.map import cut_evenly, map_shards
from bitextkit.sharding.paged import byte_sizes

Aligner = Callable[[Sequence[DocumentPair]], tuple[Ints, Floats]]
"""Gives the places and scores of some document pairs' beads."""

SHARD_BYTES = 24_000_000
PROBE = 1_000  # Sentences.
_SENTENCE_BYTES = 40
_SURE, _RUN = 0.9, 9


def _sure_point(places: Ints, scores: Floats) -> Ints | None:
    """Return the middle of a run of sure beads, if much of the probe was found."""
    if (scores >= _SURE).sum() < max(PROBE // 5, _RUN):
        return None
    runs = np.flatnonzero(np.lib.stride_tricks.sliding_window_view(scores, _RUN).min(axis=1) >= _SURE)
    return places[runs[len(runs) // 2] + _RUN // 2, 1::2] if len(runs) else None


def _find_cut(align: Aligner, pair: DocumentPair, last: Ints, source: int, reach: int) -> Ints | None:
    """Align a probe around a `source` sentence with ever more of the target, around where it should be."""
    sizes = np.array(list(map(len, pair)))
    expected = int(last[1] + (source - last[0]) * (sizes - last)[1] / (sizes - last)[0])
    length = width = PROBE
    while True:
        middles, halves = np.array([source, expected]), np.array([length // 2, width])
        starts, stops = np.maximum(middles - halves, last), np.minimum(middles + halves, sizes)
        part = np.array([[0, starts[0], stops[0], starts[1], stops[1]]])
        if (point := _sure_point(*align(cut_parts([pair], part)))) is not None:
            return point + starts
        if width >= reach:
            return None
        length, width = 2 * length, min(4 * width, reach)


def _cuts(align: Aligner, long: tuple[DocumentPair, list[int]]) -> list[Ints]:
    """Return points that the alignment surely passes, near the given source sentences."""
    pair, sources = long
    points, reach = [np.zeros(2, np.int64)], len(pair.target) // (len(sources) + 1)
    with show_progress(False), collecting_warnings():
        for source in sources:
            if source > points[-1][0] and (point := _find_cut(align, pair, points[-1], source, reach)) is not None:
                points.append(point)
    if len(points) <= len(sources):
        warn(f"{pair.source.path or 'The source'} could not be cut at every place tried, so it takes more memory.")
    return points[1:]


def _parts(pairs: Sequence[DocumentPair], probe: Aligner) -> tuple[Ints, Ints]:
    """Return each pair as a part, or a long one as several; and the parts' sizes."""
    sizes = [[offsets_of(byte_sizes(side.sentences) + _SENTENCE_BYTES) for side in pair] for pair in pairs]
    wanted = {}
    for number, (source, target) in enumerate(sizes):
        if (count := -(-int(source[-1] + target[-1]) // SHARD_BYTES)) > 1 and min(len(source), len(target)) > 2 * PROBE:
            wanted[number] = source.searchsorted(source[-1] * np.arange(1, count) / count).tolist()
    long = [(pairs[number], sources) for number, sources in wanted.items()]
    cuts = dict(zip(wanted, map_shards(partial(_cuts, probe), long, "Cutting long documents"), strict=True))
    rows = [
        (number, a, b, c, d, own[0][b] - own[0][a] + own[1][d] - own[1][c])
        for number, (pair, own) in enumerate(zip(pairs, sizes, strict=True))
        for (a, c), (b, d) in pairwise([(0, 0), *(cuts[number]() if number in cuts else ()), tuple(map(len, pair))])
    ]
    table = np.array(rows, np.int64).reshape(-1, 6)
    return table[:, :5], table[:, 5]


def align_in_shards(pairs: Sequence[DocumentPair], align: Aligner, probe: Aligner) -> tuple[Ints, Floats]:
    """`probe` finds the places at which a long pair is cut."""
    parts, sizes = _parts(pairs, probe)
    groups = [parts[start:stop] for start, stop in cut_evenly(sizes, SHARD_BYTES)]
    found = map_shards(align, [cut_parts(pairs, group) for group in groups], "Aligning sentences")
    places = [in_whole(own()[0], group) for own, group in zip(found, groups, strict=True)]
    return np.concatenate(places), np.concatenate([own()[1] for own in found])
