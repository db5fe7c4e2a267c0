"""Aligning many documents, or very long ones, a shard at a time. Each shard learns from its own text."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from bitextkit.core.arrays import Ints, offsets_of
from bitextkit.core.errors import collecting_warnings, warn
from bitextkit.core.progress import show_progress
from bitextkit.results.document import Document, DocumentPair
from bitextkit.results.places import documents_of, starts_of
from bitextkit.sentences.boundaries.edits import DOCUMENT, SIDE, old_numbers
from bitextkit.sentences.inputs.side import SOURCE, TARGET
from bitextkit.sentences.parts import Aligned, Aligner, aligned_in_whole, cut_parts
from bitextkit.sharding.map import cut_evenly, map_shards
from bitextkit.sharding.paged import Paged, byte_sizes

SHARD_BYTES = 24_000_000
PROBE = 1_000  # Sentences.
_SENTENCE_BYTES = 40
_SURE = 0.9
_SURE_RUN = 9  # Beads.


def _sure_point(aligned: Aligned, probe: DocumentPair) -> Ints | None:
    """Return the middle of a run of sure beads, if much of the probe was found."""
    places, scores, edits = aligned
    if (scores >= _SURE).sum() < max(PROBE // 5, _SURE_RUN):
        return None
    weakest = np.lib.stride_tricks.sliding_window_view(scores, _SURE_RUN).min(axis=1)
    beads = np.flatnonzero(weakest >= _SURE) + _SURE_RUN // 2
    lines = [
        old_numbers(edits[edits[:, SIDE] == side], len(probe[side]), starts_of(places, side)[beads])
        for side in (SOURCE, TARGET)
    ]
    points = np.column_stack(lines)
    points = points[(points >= 0).all(axis=1)]
    return points[len(points) // 2] if len(points) else None


def _find_cut(
    probes: Sequence[Aligner], pair: DocumentPair, last_cut: Ints, source: int, most_reach: int
) -> Ints | None:
    """Align a probe around a `source` sentence with ever more of the target, around where it should be."""
    sizes = np.array(list(map(len, pair)))
    remaining = sizes - last_cut
    target = int(last_cut[TARGET] + (source - last_cut[SOURCE]) * remaining[TARGET] / remaining[SOURCE])
    middle = np.array([source, target])
    source_size = target_reach = PROBE
    while True:
        reach = np.array([source_size // 2, target_reach])
        start = np.maximum(middle - reach, last_cut)
        stop = np.minimum(middle + reach, sizes)
        probe = DocumentPair(*(pair[side].part(int(start[side]), int(stop[side])) for side in (SOURCE, TARGET)))
        for align in probes:
            point = _sure_point(align([probe]), probe)
            if point is not None:
                return point + start
        if target_reach >= most_reach:
            return None
        source_size *= 2
        target_reach = min(4 * target_reach, most_reach)


def _find_cuts(probes: Sequence[Aligner], long_pair: tuple[DocumentPair, list[int]]) -> list[Ints]:
    """Return points that the alignment of a pair surely passes, near the given source sentences."""
    pair, sources = long_pair
    most_reach = len(pair.target) // (len(sources) + 1)
    cuts = [np.zeros(2, np.int64)]
    with show_progress(False), collecting_warnings():
        for source in sources:
            cut = _find_cut(probes, pair, cuts[-1], source, most_reach) if source > cuts[-1][SOURCE] else None
            if cut is not None:
                cuts.append(cut)
    if len(cuts) <= len(sources):
        warn(f"{pair.source.path or 'The source'} could not be cut at every place tried, so it takes more memory.")
    return cuts[1:]


def _running_bytes(document: Document) -> Ints:
    return offsets_of(byte_sizes(document.sentences) + _SENTENCE_BYTES)


def _total_bytes(document: Document) -> int:
    sentences = document.sentences
    if isinstance(sentences, Paged):
        return int(_running_bytes(document)[-1])
    return len("".join(sentences).encode(errors="surrogatepass")) + _SENTENCE_BYTES * len(sentences)


def _where_to_cut(pair: DocumentPair, size: int) -> list[int]:
    """Return the source sentences that would divide a pair of this size into shards."""
    shard_count = -(-size // SHARD_BYTES)
    source_bytes = _running_bytes(pair.source)
    return list(source_bytes.searchsorted(source_bytes[-1] * np.arange(1, shard_count) / shard_count).tolist())


def _parts(pairs: Sequence[DocumentPair], probes: Sequence[Aligner]) -> tuple[Ints, Ints]:
    """Return each pair as a part, or a long one as several; and the parts' sizes."""
    pair_sizes = [_total_bytes(source) + _total_bytes(target) for source, target in pairs]
    long_pairs = {
        number: (pair, _where_to_cut(pair, size))
        for number, (pair, size) in enumerate(zip(pairs, pair_sizes, strict=True))
        if size > SHARD_BYTES and min(map(len, pair)) >= 2 * PROBE
    }
    loaders = map_shards(partial(_find_cuts, probes), list(long_pairs.values()), "Cutting long documents")
    cuts = {number: load() for number, load in zip(long_pairs, loaders, strict=True)}
    parts = []
    sizes = []
    for number, pair in enumerate(pairs):
        if number not in cuts:
            parts.append((number, 0, len(pair.source), 0, len(pair.target)))
            sizes.append(pair_sizes[number])
            continue
        source_bytes, target_bytes = map(_running_bytes, pair)
        points: list[list[int]] = np.vstack([(0, 0), *cuts[number], tuple(map(len, pair))]).tolist()
        for (top, left), (bottom, right) in pairwise(points):
            parts.append((number, top, bottom, left, right))
            sizes.append(source_bytes[bottom] - source_bytes[top] + target_bytes[right] - target_bytes[left])
    return np.array(parts, np.int64).reshape(-1, 5), np.array(sizes, np.int64)


def align_in_shards(
    pairs: Sequence[DocumentPair], align: Aligner, probes: Sequence[Aligner], in_pairs: bool
) -> Aligned:
    """The `probes` are tried in turn, to find where a long pair can be cut. See `map_shards` for `in_pairs`."""
    parts, sizes = _parts(pairs, probes)
    shards = [parts[start:stop] for start, stop in cut_evenly(sizes, SHARD_BYTES)]
    loaders = map_shards(align, [cut_parts(pairs, shard) for shard in shards], "Aligning sentences", in_pairs=in_pairs)
    by_shard = [load() for load in loaders]
    for aligned, first_part in zip(by_shard, offsets_of(list(map(len, shards))).tolist(), strict=False):
        documents_of(aligned.places)[:] += first_part
        aligned.edits[:, DOCUMENT] += first_part
    return aligned_in_whole(Aligned(*map(np.concatenate, zip(*by_shard, strict=True))), parts)
