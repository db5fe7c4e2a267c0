"""The first step: one piece's phrase pairs, and its distinct phrases under hashes that all pieces share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Ints, Ragged, offsets_of, ranges
from bitextkit.phrases.extraction import PhrasePairs, extract_pairs, ngrams_of
from bitextkit.phrases.lexical_weights import WordTable
from bitextkit.phrases.ngrams import NGrams
from bitextkit.results.links import Links
from bitextkit.results.phrase_table import SOURCE, TARGET, Phrases
from bitextkit.sharding.spill import Lazy

_MIXER = np.uint64(0x9E3779B97F4A7C15)
EXTRACTIONS, SENTENCES = range(2)
"""The columns of a phrase's counts: how often it was extracted, and for pruning, how many sentences hold it."""


class DistinctPhrases(NamedTuple):
    """One side's phrases, in the order of their hashes."""

    hashes: Ints
    counts: Ints
    of_entry: Ints
    by_sentence: Ragged
    """Only for pruning."""


class ShardSection(NamedTuple):
    """Some sentence pairs of a shard."""

    shard: Lazy[Links]
    start: int
    stop: int


class ExtractedPiece(NamedTuple):
    pairs: PhrasePairs
    """An entry for each way in which a phrase pair is linked."""
    tokens: Sequence[Ints]
    links: Ragged
    distinct: dict[int, DistinctPhrases]
    """By side: the target's, and for pruning, the source's."""

    def phrases(self, side: int, rows: slice) -> Ragged:
        return Phrases((), self.tokens[side], self.pairs.starts[rows, side], self.pairs.lengths[rows, side]).rows()

    def cells(self, rows: slice) -> Ragged:
        """Return, for each entry, a row of two positions for each link."""
        starts = self.pairs.starts[rows]
        source_lengths = self.pairs.lengths[rows, SOURCE]
        source_tokens = ranges(starts[:, SOURCE], source_lengths)
        links = self.links.take(source_tokens)
        offsets = links.offsets[offsets_of(source_lengths)]
        tokens = np.stack([source_tokens.repeat(links.lengths), links.values], axis=1)
        positions = tokens - starts.repeat(np.diff(offsets), axis=0)
        return Ragged(positions.astype(np.int8), offsets)


def _hashes(ngrams: NGrams) -> Ints:
    """Return 64 bits for each phrase."""
    tokens = ngrams.text.values.astype(np.uint64) + np.uint64(1)
    running = np.zeros(len(tokens), np.uint64)
    hashes = np.empty(ngrams.size + 1, np.uint64)  # The last takes the writes of rank -1.
    for offset, ranks in enumerate(ngrams.ranks.T):
        running = (running ^ running >> np.uint64(29) ^ np.roll(tokens, -offset)) * _MIXER
        hashes[ranks] = running
    return hashes[:-1]


def _distinct_phrases(ngrams: NGrams, pairs: PhrasePairs, side: int, prune: bool) -> DistinctPhrases:
    ranks = ngrams.ranks_of(pairs.starts[:, side], pairs.lengths[:, side])
    counts = np.zeros((ngrams.size, 2), np.uint32)
    counts[:, EXTRACTIONS] = np.bincount(ranks, pairs.counts, ngrams.size)
    by_sentence = Ragged(ranks[:0], offsets_of([]))
    if prune:
        by_sentence, counts[:, SENTENCES] = ngrams.by_sentence()
    hashes = _hashes(ngrams)
    used = np.flatnonzero(counts[:, EXTRACTIONS] + counts[:, SENTENCES])
    order = used[hashes[used].argsort()]
    place_of_rank = np.empty(ngrams.size, np.int32)
    place_of_rank[order] = np.arange(len(order))
    return DistinctPhrases(hashes[order], counts[order], place_of_rank[ranks], by_sentence.mapped(place_of_rank))


def extract_piece(
    vocabularies: Sequence[Sequence[str]], word_table: WordTable, longest: int, prune: bool, piece: ShardSection
) -> ExtractedPiece:
    shard = piece.shard()
    source, target = (
        replace(text, forms=words, ids=text.ids.section(piece.start, piece.stop))
        for text, words in zip((shard.source, shard.target), vocabularies, strict=True)
    )
    links = Links(source, target, shard.cells.section(piece.start, piece.stop), np.empty(0))
    ngrams = ngrams_of(links, longest)
    pairs, token_links = extract_pairs(links, ngrams, word_table, by_pattern=True)
    sides = (SOURCE, TARGET) if prune else (TARGET,)
    distinct = {side: _distinct_phrases(ngrams[side], pairs, side, prune) for side in sides}
    # Ranks and totals mean nothing outside this piece.
    pairs = pairs._replace(target_ranks=pairs.target_ranks[:0], totals=pairs.totals[:0])
    return ExtractedPiece(pairs, [side.text.values for side in ngrams], token_links, distinct)
