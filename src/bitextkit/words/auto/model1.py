"""A first guess at which stems go together: a symmetric Model 1 with a diagonal prior.

Counts are gathered stem by stem through an inverted index, so that one row of the table sits in a
dense array and the full table never exists.
"""

from functools import partial

import numpy as np

from bitextkit.core.arrays import Array, Floats, Ints, Ragged, batches
from bitextkit.core.kernel import kernel
from bitextkit.core.pair_index import group_by
from bitextkit.core.threads import parallel_map
from bitextkit.words.auto.backoff import Forms
from bitextkit.words.auto.candidates import Associations, StemPairs, slant_of, strength
from bitextkit.words.blocks import Block

_WEAKEST = 2e-4
_CELLS_AT_ONCE = 1_000_000
_TOKEN = np.dtype([("stem", np.uint32), ("slant", np.float32), ("scale", np.float32)])
_LOOK_AHEAD = 16


@kernel
def _count_rows(
    offsets: Ints, occurrences: Array, spans: Ints, targets: Array, row: Floats, ends: Ints, stems: Ints, counts: Floats
) -> float:
    """For each source stem, list the target `stems` that it meets and the summed weights of the meetings.

    `offsets` divides the `occurrences` by stem; each has a span of `targets`. `row` is zero before and after.
    """
    count, touched = np.uint64(0), 0
    for stem in range(len(offsets) - 1):
        for n in range(offsets[stem], offsets[stem + 1]):
            if n % _LOOK_AHEAD == 0:
                # Reading the next sentences together overlaps their cache misses.
                for ahead in range(n, min(n + _LOOK_AHEAD, len(spans))):
                    for token in range(spans[ahead, 0], spans[ahead, 1], 5):
                        touched += targets[np.uint64(token)].stem
            slant, scale = occurrences[n].slant, occurrences[n].scale
            for token in range(np.uint64(spans[n, 0]), np.uint64(spans[n, 1])):
                other = targets[token]
                stems[count] = other.stem
                count += np.uint64(row[other.stem] == 0)
                row[other.stem] += scale * other.scale * min(slant, other.slant) / max(slant, other.slant)
        for n in range(ends[stem], np.int64(count)):
            counts[n] = row[stems[n]]
            row[stems[n]] = 0
        ends[stem + 1] = count
    return touched  # Only so that the compiler keeps the early reads.


def _tokens(text: Ragged, forms: Forms) -> Array:
    tokens = np.empty(len(text.values), _TOKEN)
    tokens["stem"], tokens["slant"], tokens["scale"] = forms.search_stems.take(text.values), slant_of(text), 1
    return tokens


class _Counter:
    def __init__(self, corpus: Block, forms: tuple[Forms, Forms], frequencies: tuple[Floats, Floats]) -> None:
        self._frequencies = frequencies
        self.tokens = list(parallel_map(lambda side: _tokens(corpus[side], forms[side]), (0, 1)))
        self._pair_of_token = corpus.source.rows
        self._target_spans = np.stack([corpus.target.offsets[:-1], corpus.target.offsets[1:]], axis=1)
        stems, widths = self.tokens[0]["stem"], corpus.target.lengths.repeat(corpus.source.lengths)
        self._occurrences = group_by(stems, len(frequencies[0]))
        self._cells_of_stem = np.bincount(stems, widths, len(self._occurrences)).astype(np.int64)
        self.tokens[0]["scale"] = 10 / (widths + np.float32(5))

    def _count(self, previous: Associations | None, run: tuple[int, int]) -> StemPairs:
        occurrences, width = self._occurrences.section(*run), len(self._frequencies[1])
        spans = self._target_spans.take(self._pair_of_token.take(occurrences.values), axis=0)
        room = int(np.minimum(self._cells_of_stem[slice(*run)], width).sum()) + 1
        ends, met, counts = (
            np.zeros(len(occurrences) + 1, np.int64),
            np.empty(room, np.int32),
            np.empty(room, np.float32),
        )
        sources, row = self.tokens[0].take(occurrences.values), np.zeros(width, np.float32)
        _count_rows(occurrences.offsets, sources, spans, self.tokens[1], row, ends, met, counts)
        stems, met, counts = np.arange(*run, dtype=np.int32).repeat(np.diff(ends)), met[: ends[-1]], counts[: ends[-1]]
        if previous is not None:
            counts *= previous.of(stems, met)
        strengths = strength(counts, self._frequencies[0].take(stems), self._frequencies[1].take(met))
        keep = np.flatnonzero(strengths > _WEAKEST)
        return StemPairs(stems[keep], met[keep], strengths[keep])

    def count(self, previous: Associations | None, known: list[StemPairs]) -> Associations:
        runs = batches(self._cells_of_stem, _CELLS_AT_ONCE) or [(0, 0)]
        return Associations(len(self._occurrences), [*known, *parallel_map(partial(self._count, previous), runs)])


def learn_associations(
    corpus: Block, blocks: list[Block], forms: tuple[Forms, Forms], frequencies: tuple[Floats, Floats],
    known: list[StemPairs], trusted: bool, rounds: int,
) -> Associations:  # fmt: skip
    """Learn from a corpus and its `blocks`, on top of the `known` associations. `frequencies` are the stems'.

    If the known ones are `trusted`, they stand in for the first round.
    """
    counter = _Counter(corpus, forms, frequencies)
    associations = Associations(len(frequencies[0]), known) if trusted else counter.count(None, known)
    for _ in range(rounds - 1):
        scales = parallel_map(partial(associations.scales, forms=forms), blocks)
        for tokens, parts in zip(counter.tokens, zip(*scales, strict=True), strict=True):
            tokens["scale"] = np.concatenate(parts)
        associations = counter.count(associations, known)
    return associations
