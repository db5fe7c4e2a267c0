"""Merging the pieces' entries, a range of source phrases at a time."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Array, Floats, Ints, Ragged
from bitextkit.formats.tables.read_phrases import table_of
from bitextkit.phrases.cooccurrence import together_in
from bitextkit.phrases.external.extract import Piece, Repeated, extract_piece
from bitextkit.phrases.external.marginals import Totals, totals_of
from bitextkit.phrases.lexical_weights import WordTable
from bitextkit.phrases.ngrams import in_spelling_order
from bitextkit.phrases.pruning import significant
from bitextkit.phrases.shared_vocabulary import Renamed
from bitextkit.results.phrase_table import PhraseTable, ShardedPhrases
from bitextkit.sharding.map import cut_evenly, map_shards
from bitextkit.sharding.spill import Lazy

PIECE_TOKENS, RANGE_ENTRIES = 1_200_000, 600_000
_SAMPLES_IN_RANGE = 200

Key = tuple[int, ...]


class _Job(NamedTuple):
    pieces: Sequence[Lazy[Piece]]
    totals: Sequence[Lazy[Totals]]
    ends: Sequence[int]
    """Each side's token that closes a phrase."""
    longest: int
    sentences: int
    prune: bool | float


class _Merged(NamedTuple):
    texts: Sequence[Ragged]
    cells: Ragged
    counts: Ints
    totals: Ints
    weights: Floats


def _key(piece: Piece, end: int, entry: int) -> Key:
    start = int(piece.pairs.starts[entry, 0])
    return *piece.tokens[0][start : start + int(piece.pairs.lengths[entry, 0])].tolist(), end


def _ranges(pieces: Sequence[Lazy[Piece]], end: int) -> list[tuple[Key, Key]]:
    keys, step = list[Key](), RANGE_ENTRIES // _SAMPLES_IN_RANGE + 1
    for piece in (own() for own in pieces):
        keys += map(partial(_key, piece, end), range(0, len(piece.pairs.counts), step))
    return list(pairwise([(), *dict.fromkeys(sorted(keys)[_SAMPLES_IN_RANGE::_SAMPLES_IN_RANGE]), (2**32,)]))


def _gather(job: _Job, limits: tuple[Key, Key]) -> tuple[list[Ragged], list[Array]]:
    """Return the range's entries of all pieces: their phrases and cells, and their columns."""
    texts, columns = [], []
    for piece, totals in ((own(), more()) for own, more in zip(job.pieces, job.totals, strict=True)):
        entries, key = range(len(piece.pairs.counts)), partial(_key, piece, job.ends[0])
        rows = slice(*(bisect_left(entries, limit, key=key) for limit in limits))
        texts.append((piece.phrases(0, rows), piece.phrases(1, rows), piece.cells(rows)))
        own = piece.pairs.counts, piece.pairs.patterns, piece.pairs.weights, *totals[:3]
        columns.append([column[rows].copy() for column in own])
    return list(map(Ragged.join, zip(*texts, strict=True))), list(map(np.concatenate, zip(*columns, strict=True)))


def _groups(job: _Job, texts: Sequence[Ragged]) -> tuple[Ints, Ints]:
    """Return each entry's number among the distinct pairs, in the table's order; and each pair's among the sources."""
    keys = np.zeros((len(texts[0]), 2, job.longest + 1), ">u4")  # As bytes, these sort as the numbers do.
    for side, text in enumerate(texts):
        keys[:, side][np.arange(job.longest + 1) < text.lengths[:, None]] = text.values + 1
        keys[np.arange(len(text)), side, text.lengths] = job.ends[side] + 1
    halves = keys.view(f"S{4 * keys.shape[2]}").reshape(-1, 2)
    order = halves.view(f"S{8 * keys.shape[2]}").ravel().argsort(kind="stable")
    halves, fresh = halves[order], np.ones((len(order), 2), bool)
    fresh[1:] = halves[1:] != halves[:-1]
    pairs, opens = np.empty(len(order), np.int64), fresh[:, 0] | fresh[:, 1]
    pairs[order] = opens.cumsum() - 1
    return pairs, fresh[opens, 0].cumsum() - 1


def _commonest(pairs: Ints, patterns: Ints, counts: Ints) -> Ints:
    """Return, for each pair, an entry with the links that it has most often."""
    ways, examples, way_of = np.unique(pairs << 32 | patterns, return_index=True, return_inverse=True)
    merits = np.bincount(way_of, counts).astype(np.int64) << 32 | ways & 0xFFFFFFFF
    np.maximum.at(best := np.zeros(pairs.max(initial=-1) + 1, np.int64), ways >> 32, merits)
    return examples[merits == best[ways >> 32]]


def _meetings(repeated: Repeated, distinct: Sequence[tuple[Ints, Ints]]) -> Ints:
    """Return how many of a piece's sentences hold both phrases of each pair. Each side is as `np.unique` gives it."""
    counts, numbers = np.zeros(len(distinct[0][1]), np.int32), []
    for known, (hashes, of_pair) in zip(repeated.hashes, distinct, strict=True):
        places = known.searchsorted(hashes).clip(max=len(known) - 1)
        numbers.append(np.where(known[places] == hashes, places, -1)[of_pair] if len(known) else counts - 1)
    if (present := np.minimum(*numbers) >= 0).any():
        sources, own = np.unique(numbers[0][present], return_inverse=True)
        sentences = repeated.sentences.take(sources)
        counts[present] = together_in(sentences, repeated.targets, len(repeated.hashes[1]), own, numbers[1][present])[0]
    return counts


def _passing(job: _Job, frequencies: Ints, hashes: Ints) -> Ints:
    # A phrase of one sentence meets its partner there, so only the others need to be searched.
    both, searched = np.ones(len(hashes), np.int32), (frequencies > 1).all(axis=1)
    distinct = [np.unique(column, return_inverse=True) for column in hashes[searched].T]
    both[searched] = sum(_meetings(own, distinct) for totals in job.totals if (own := totals().repeated))
    source, target = frequencies.T.astype(np.int32, order="C")
    return np.flatnonzero(significant(both, source, target, job.sentences, None if job.prune is True else job.prune))


def _merge(job: _Job, limits: tuple[Key, Key]) -> _Merged:
    (*texts, cells), (counts, patterns, weights, targets, frequencies, hashes) = _gather(job, limits)
    pairs, sources = _groups(job, texts)
    rows, counts = _commonest(pairs, patterns, counts), np.bincount(pairs, counts).astype(np.uint32)
    totals = np.stack([np.bincount(sources, counts).astype(np.uint32)[sources], targets[rows]], axis=1)
    if job.prune:
        kept = _passing(job, frequencies[rows], hashes[rows])
        rows, counts, totals = rows[kept], counts[kept], totals[kept]
    return _Merged([text.take(rows) for text in texts], cells.take(rows), counts, totals, weights[rows])


def _table(words: Sequence[Sequence[str]], merged: Lazy[_Merged]) -> PhraseTable:
    texts, cells, counts, totals, weights = merged()
    return table_of(words, texts, cells, counts, totals, np.divide(counts[:, None], totals, dtype=np.float32), weights)


def extract_in_pieces(corpus: Renamed, longest: int, prune: bool | float) -> PhraseTable:
    """Return the same table as `extract` and `pruned` would."""
    runs = []
    for shard in corpus.shards:
        links = shard()
        runs += [(shard, *run) for run in cut_evenly(links.source.ids.lengths + links.target.ids.lengths, PIECE_TOKENS)]
    extract = partial(extract_piece, corpus.words, WordTable(corpus.shards), longest, bool(prune))
    pieces = map_shards(extract, runs, "Extracting phrases")
    del extract
    words, ends = zip(*((names, int(ids[-1])) for names, ids in map(in_spelling_order, corpus.words)), strict=True)
    job = _Job(pieces, totals_of(pieces), ends, longest, corpus.firsts[-1], prune)
    merged = map_shards(partial(_merge, job), _ranges(pieces, ends[0]), "Merging phrases")
    return ShardedPhrases([partial(_table, words, own) for own in merged], [len(own().counts) for own in merged])
