"""The third step: merging the pieces' entries, a range of source phrases at a time."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged
from bitextkit.phrases.cooccurrence import indexed_cooccurrences
from bitextkit.phrases.external.extract import ExtractedPiece, ShardSection, extract_piece
from bitextkit.phrases.external.marginals import PieceMarginals, RecurringIndex, marginals_of
from bitextkit.phrases.lexical_weights import WordTable
from bitextkit.phrases.ngrams import SortedVocabulary
from bitextkit.phrases.pruning import significant
from bitextkit.phrases.shared_vocabulary import SharedVocabulary
from bitextkit.results.phrase_table import SOURCE, TARGET, PhraseTable, ShardedPhrases
from bitextkit.sharding.map import cut_evenly, map_shards
from bitextkit.sharding.spill import Lazy

PIECE_TOKENS, RANGE_ENTRIES = 1_200_000, 600_000
_SAMPLES_IN_RANGE = 200

SortKey = tuple[int, ...]
"""A source phrase's words, and the end token."""
_BEFORE_ALL: SortKey = ()
_AFTER_ALL: SortKey = (2**32,)


class _MergeJob(NamedTuple):
    pieces: Sequence[Lazy[ExtractedPiece]]
    marginals: Sequence[Lazy[PieceMarginals]]
    ends: Sequence[int]
    """Each side's token that closes a phrase."""
    longest: int
    sentence_count: int
    prune: bool | float


class _Unmerged(NamedTuple):
    """The entries that the pieces have in one range, end to end."""

    source: Ragged
    target: Ragged
    cells: Ragged
    counts: Ints
    patterns: Ints
    weights: Floats
    target_totals: Ints
    frequencies: Ints
    hashes: Ints


class _MergedRange(NamedTuple):
    texts: Sequence[Ragged]
    cells: Ragged
    counts: Ints
    totals: Ints
    weights: Floats


def _sort_key(piece: ExtractedPiece, end: int, entry: int) -> SortKey:
    start = int(piece.pairs.starts[entry, SOURCE])
    length = int(piece.pairs.lengths[entry, SOURCE])
    return *piece.tokens[SOURCE][start : start + length].tolist(), end


def _source_ranges(pieces: Sequence[Lazy[ExtractedPiece]], end: int) -> list[tuple[SortKey, SortKey]]:
    """Cut the source phrases into ranges of about `RANGE_ENTRIES`, going by a sample."""
    sample: list[SortKey] = []
    step = RANGE_ENTRIES // _SAMPLES_IN_RANGE + 1
    for load in pieces:
        piece = load()
        sample += [_sort_key(piece, end, entry) for entry in range(0, len(piece.pairs.counts), step)]
    cuts = dict.fromkeys(sorted(sample)[_SAMPLES_IN_RANGE::_SAMPLES_IN_RANGE])
    return list(pairwise([_BEFORE_ALL, *cuts, _AFTER_ALL]))


def _gather(job: _MergeJob, limits: tuple[SortKey, SortKey]) -> _Unmerged:
    texts = []
    columns = []
    for load_piece, load_marginals in zip(job.pieces, job.marginals, strict=True):
        piece = load_piece()
        pairs = piece.pairs
        key = partial(_sort_key, piece, job.ends[SOURCE])
        start, stop = (bisect_left(range(len(pairs.counts)), limit, key=key) for limit in limits)
        rows = slice(start, stop)
        texts.append((piece.phrases(SOURCE, rows), piece.phrases(TARGET, rows), piece.cells(rows)))
        target_totals, frequencies, hashes, _ = load_marginals()
        whole_columns = pairs.counts, pairs.patterns, pairs.weights, target_totals, frequencies, hashes
        columns.append([column[rows].copy() for column in whole_columns])
    source, target, cells = map(Ragged.join, zip(*texts, strict=True))
    return _Unmerged(source, target, cells, *map(np.concatenate, zip(*columns, strict=True)))


def _number_pairs(job: _MergeJob, texts: Sequence[Ragged]) -> tuple[Ints, Ints]:
    """Return each entry's number among the distinct pairs, in the table's order; and each pair's among the sources."""
    width = job.longest + 1
    keys = np.zeros((len(texts[SOURCE]), 2, width), ">u4")  # As bytes, these sort as the numbers do.
    for side, text in enumerate(texts):
        keys[:, side][np.arange(width) < text.lengths[:, None]] = text.values + 1
        keys[np.arange(len(text)), side, text.lengths] = job.ends[side] + 1
    phrases = keys.view(f"S{4 * width}").reshape(-1, 2)
    order = phrases.view(f"S{8 * width}").ravel().argsort(kind="stable")
    phrases = phrases[order]
    changes = np.ones((len(order), 2), bool)
    changes[1:] = phrases[1:] != phrases[:-1]
    opens_pair = changes[:, SOURCE] | changes[:, TARGET]
    pair_of_entry = np.empty(len(order), np.int64)
    pair_of_entry[order] = opens_pair.cumsum() - 1
    return pair_of_entry, changes[opens_pair, SOURCE].cumsum() - 1


def _commonest(pair_of_entry: Ints, patterns: Ints, counts: Ints) -> Ints:
    """Return, for each pair, an entry with the links that it has most often. The pattern breaks ties."""
    keys, examples, groups = np.unique(pair_of_entry << 32 | patterns, return_index=True, return_inverse=True)
    pairs = keys >> 32
    merits = np.bincount(groups, counts).astype(np.int64) << 32 | keys & 0xFFFFFFFF
    best_merits = np.zeros(pair_of_entry.max(initial=-1) + 1, np.int64)
    np.maximum.at(best_merits, pairs, merits)
    return examples[merits == best_merits[pairs]]


def _find_sorted(known: Ints, hashes: Ints) -> Ints:
    """Return each hash's place among the `known` ones, or -1."""
    if not len(known):
        return np.full(len(hashes), -1)
    places = known.searchsorted(hashes).clip(max=len(known) - 1)
    return np.where(known[places] == hashes, places, -1)


def _meetings(index: RecurringIndex, sides: Sequence[tuple[Ints, Ints]]) -> Ints:
    """Return how many of a piece's sentences hold both phrases of each pair.

    Each side has its distinct hashes, and each pair's place among them.
    """
    sources, targets = (
        _find_sorted(known, hashes)[of_pair] for known, (hashes, of_pair) in zip(index.hashes, sides, strict=True)
    )
    counts = np.zeros(len(sources), np.int32)
    present = np.minimum(sources, targets) >= 0
    if present.any():
        distinct_sources, source_of_pair = np.unique(sources[present], return_inverse=True)
        postings = index.postings.take(distinct_sources)
        counts[present] = indexed_cooccurrences(
            postings, index.target_sets, len(index.hashes[TARGET]), source_of_pair, targets[present]
        ).counts
    return counts


def _significant_pairs(job: _MergeJob, frequencies: Ints, hashes: Ints) -> Ints:
    # A phrase of one sentence meets its partner there, so only the others need to be searched.
    both = np.ones(len(hashes), np.int32)
    searched = (frequencies > 1).all(axis=1)
    sides = [np.unique(column, return_inverse=True) for column in hashes[searched].T]
    indexes = (load().recurring for load in job.marginals)
    both[searched] = sum(_meetings(index, sides) for index in indexes if index)
    sources, targets = frequencies.T.astype(np.int32, order="C")
    threshold = None if job.prune is True else job.prune
    return np.flatnonzero(significant(both, sources, targets, job.sentence_count, threshold))


def _merge_range(job: _MergeJob, limits: tuple[SortKey, SortKey]) -> _MergedRange:
    entries = _gather(job, limits)
    texts = entries.source, entries.target
    pair_of_entry, source_of_pair = _number_pairs(job, texts)
    examples = _commonest(pair_of_entry, entries.patterns, entries.counts)
    counts = np.bincount(pair_of_entry, entries.counts).astype(np.uint32)
    source_totals = np.bincount(source_of_pair, counts).astype(np.uint32)[source_of_pair]
    totals = np.stack([source_totals, entries.target_totals[examples]], axis=1)
    if job.prune:
        kept = _significant_pairs(job, entries.frequencies[examples], entries.hashes[examples])
        examples = examples[kept]
        counts = counts[kept]
        totals = totals[kept]
    phrases = [text.take(examples) for text in texts]
    return _MergedRange(phrases, entries.cells.take(examples), counts, totals, entries.weights[examples])


def _as_table(vocabularies: Sequence[Sequence[str]], merged: Lazy[_MergedRange]) -> PhraseTable:
    texts, cells, counts, totals, weights = merged()
    probabilities = np.divide(counts[:, None], totals, dtype=np.float32)
    return PhraseTable.from_rows(vocabularies, texts, cells, counts, totals, probabilities, weights)


def _cut_into_pieces(corpus: SharedVocabulary) -> list[ShardSection]:
    pieces = []
    for shard in corpus.shards:
        links = shard()
        sizes = links.source.ids.lengths + links.target.ids.lengths
        pieces += [ShardSection(shard, start, stop) for start, stop in cut_evenly(sizes, PIECE_TOKENS)]
    return pieces


def extract_in_pieces(corpus: SharedVocabulary, longest: int, prune: bool | float) -> PhraseTable:
    """Return the same table as `extract` and `pruned` would."""
    extract = partial(extract_piece, corpus.words, WordTable(corpus.shards), longest, bool(prune))
    pieces = map_shards(extract, _cut_into_pieces(corpus), "Extracting phrases")
    del extract  # It holds the word table.
    vocabularies = list(map(SortedVocabulary.of, corpus.words))
    words = [vocabulary.words for vocabulary in vocabularies]
    ends = [vocabulary.end for vocabulary in vocabularies]
    job = _MergeJob(pieces, marginals_of(pieces), ends, longest, corpus.first_pairs[-1], prune)
    parts = map_shards(partial(_merge_range, job), _source_ranges(pieces, ends[SOURCE]), "Merging phrases")
    return ShardedPhrases([partial(_as_table, words, part) for part in parts], [len(part().counts) for part in parts])
