"""Which four-letter stems go together: EM for a symmetric Model 1 with a diagonal prior.

    c(s, t) = sum over the cells of stems s and t of scale_i * scale_j * diagonal_prior(i, j) * association(s, t)
    association(s, t) = (c(s, t) / sqrt((f(s) + 1) * (f(t) + 1)))^1.3

f is a stem's frequency, and the scales are 1 / sqrt(the sum of a row's or column's scores); see candidates.py. In the
first round every association is 1, and a cell's two scales make 10 / (J + 5). After Brown et al. (1993), but one table
serves both directions. In a cell's score, 0.0001 is added to the association, so that unseen pairs keep a chance.

Counts are gathered stem by stem through an inverted index, so that one row of the table sits in a dense array and the
full table never exists.
"""

from functools import partial

import numpy as np

from bitextkit.core.arrays import Array, Floats, Ints, Ragged, batches
from bitextkit.core.kernel import kernel, prefetch
from bitextkit.core.pair_index import group_by
from bitextkit.core.threads import parallel_map
from bitextkit.words.auto.backoff import BackoffIds, BothBackoffIds
from bitextkit.words.auto.candidates import Associations, StemPairs, association, diagonal_factors
from bitextkit.words.blocks import Block, cut_blocks

_LEAST_ASSOCIATION = 2e-4
_CELLS_AT_ONCE = 300_000
_FIRST_SLOTS_PER_ENTRY = 2  # The first round lists many pairs, and the weak ones that collide are no loss.
_TOKEN = np.dtype([("stem", np.uint32), ("factor", np.float32), ("scale", np.float32)])
_LOOK_AHEAD = 8
_TOKENS_PER_CACHE_LINE = 5
_LINES_AHEAD = 6
_START, _STOP = range(2)


@kernel
def _count_rows(
    offsets: Ints, sources: Array, spans: Ints, targets: Array, row: Floats, ends: Ints, stems: Ints, counts: Floats
) -> None:
    """For each source stem, list the target `stems` that it meets and the summed weights of the meetings.

    `offsets` divides the tokens of `sources` by stem; each has a span of `targets`. `row` is zero before and after.
    """
    count = np.uint64(0)
    for stem in range(len(offsets) - 1):
        for occurrence in range(offsets[stem], offsets[stem + 1]):
            # Fetching the next sentences early overlaps their cache misses.
            ahead = spans[min(occurrence + _LOOK_AHEAD, len(spans) - 1), _START]
            for line in range(_LINES_AHEAD):
                prefetch(targets, ahead + line * _TOKENS_PER_CACHE_LINE)
            factor = sources[occurrence].factor
            scale = sources[occurrence].scale
            for token in range(np.uint64(spans[occurrence, _START]), np.uint64(spans[occurrence, _STOP])):
                target = targets[token]
                stems[count] = target.stem
                count += np.uint64(row[target.stem] == 0)
                row[target.stem] += scale * target.scale * min(factor, target.factor) / max(factor, target.factor)
        for entry in range(ends[stem], np.int64(count)):
            counts[entry] = row[stems[entry]]
            row[stems[entry]] = 0
        ends[stem + 1] = count


def _tokens(text: Ragged, backoff: BackoffIds) -> Array:
    tokens = np.empty(len(text.values), _TOKEN)
    tokens["stem"] = backoff.search_stems.take(text.values)
    tokens["factor"] = diagonal_factors(text)
    tokens["scale"] = 1
    return tokens


class _StemCounter:
    def __init__(self, corpus: Block, backoff: BothBackoffIds, frequencies: tuple[Floats, Floats]) -> None:
        self._source_frequencies, self._target_frequencies = frequencies
        self._sources, self._targets = parallel_map(lambda side: _tokens(corpus[side], backoff[side]), (0, 1))
        self._pair_of_token = corpus.source.rows
        self._target_spans = np.stack([corpus.target.offsets[:-1], corpus.target.offsets[1:]], axis=1)
        stems = self._sources["stem"]
        widths = corpus.target.lengths.repeat(corpus.source.lengths)
        self._occurrences = group_by(stems, len(self._source_frequencies))
        self._cells_of_stem = np.bincount(stems, widths, len(self._occurrences)).astype(np.int64)
        self._sources["scale"] = 10 / (widths + np.float32(5))

    def set_scales(self, source: Floats, target: Floats) -> None:
        self._sources["scale"], self._targets["scale"] = source, target

    def _count(self, previous: Associations | None, run: tuple[int, int]) -> StemPairs:
        """Return the new associations of a run of source stems."""
        occurrences = self._occurrences.section(*run)
        sources = self._sources.take(occurrences.values)
        spans = self._target_spans.take(self._pair_of_token.take(occurrences.values), axis=0)
        row = np.zeros(len(self._target_frequencies), np.float32)
        room = int(np.minimum(self._cells_of_stem[slice(*run)], len(row)).sum()) + 1
        ends = np.zeros(len(occurrences) + 1, np.int64)
        target_stems = np.empty(room, np.int32)
        counts = np.empty(room, np.float32)
        _count_rows(occurrences.offsets, sources, spans, self._targets, row, ends, target_stems, counts)
        source_stems = np.arange(*run, dtype=np.int32).repeat(np.diff(ends))
        target_stems = target_stems[: len(source_stems)]
        counts = counts[: len(source_stems)]
        if previous is not None:
            counts *= previous.of(source_stems, target_stems)
        associations = association(
            counts, self._source_frequencies.take(source_stems), self._target_frequencies.take(target_stems)
        )
        kept = np.flatnonzero(associations > _LEAST_ASSOCIATION)
        return StemPairs(source_stems[kept], target_stems[kept], associations[kept])

    def count(self, previous: Associations | None, known: list[StemPairs]) -> Associations:
        runs = batches(self._cells_of_stem, _CELLS_AT_ONCE) or [(0, 0)]
        parts = [*known, *parallel_map(partial(self._count, previous), runs)]
        if previous is None:
            return Associations(len(self._occurrences), parts, _FIRST_SLOTS_PER_ENTRY)
        return Associations(len(self._occurrences), parts)


def learn_associations(
    corpus: Block, backoff: BothBackoffIds, frequencies: tuple[Floats, Floats], known: list[StemPairs], rounds: int
) -> Associations:
    """Learn from a corpus, on top of the `known` associations. `frequencies` are the stems'."""
    counter = _StemCounter(corpus, backoff, frequencies)
    associations = counter.count(None, known)
    blocks = cut_blocks(*corpus)
    for _ in range(rounds - 1):
        scales_by_block = parallel_map(partial(associations.scales, backoff=backoff), blocks)
        counter.set_scales(*map(np.concatenate, zip(*scales_by_block, strict=True)))
        associations = counter.count(associations, known)
    return associations
