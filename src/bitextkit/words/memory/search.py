"""Finding the stored pair that is most like a new one.

A pair with the same tokens comes first, and then one with the same words in the same order. Failing those, the
overlap of two sentences is the number of words that they share, over the length of the longer. A sentence that
overlaps by 0.7 must hold one of the query's rarest 30% of words, so only those are looked up (prefix filtering).
A pair may hold l'eau as one token or as two, so all are compared with their elided words cut off.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged
from bitextkit.core.kernel import inline, kernel
from bitextkit.core.pair_index import group_by
from bitextkit.text.splitting.elision import cut_elisions, with_elisions_cut
from bitextkit.text.vocabulary import encode
from bitextkit.words.blocks import Block
from bitextkit.words.tokenized_corpus import Tokenized, tokenize_sides

_LEAST_TENTHS = 7


class _SortedRows(NamedTuple):
    """Sentences as sorted word numbers, in a form that kernels take."""

    offsets: Ints
    words: Ints


@inline
def _overlap(first: _SortedRows, first_row: int, second: _SortedRows, second_row: int) -> float:
    """Return 0 for an overlap that is too low."""
    here = first.offsets[first_row]
    end = first.offsets[first_row + 1]
    there = second.offsets[second_row]
    other_end = second.offsets[second_row + 1]
    longer = max(end - here, other_end - there)
    shared = 0
    while 10 * (shared + min(end - here, other_end - there)) >= _LEAST_TENTHS * longer:
        if here == end or there == other_end:
            return shared / longer
        word = first.words[here]
        other = second.words[there]
        shared += word == other
        here += word <= other
        there += word >= other
    return 0.0


@kernel
def _search(
    query_sources: _SortedRows, query_targets: _SortedRows, sources: _SortedRows, targets: _SortedRows,
    rarest_first: Ints, posting_offsets: Ints, postings: Ints, last_query: Ints, best: Ints, merits: Floats,
) -> None:  # fmt: skip
    """Fill in each query's `best` pair and its merit. `rarest_first` orders the words of each query's source."""
    for query in range(len(best)):
        start = query_sources.offsets[query]
        length = query_sources.offsets[query + 1] - start
        fewest_shared = (_LEAST_TENTHS * length + 9) // 10
        for word in rarest_first[start : start + min(length, length - fewest_shared + 1)]:
            for pair in postings[posting_offsets[word] : posting_offsets[word + 1]]:
                if last_query[pair] == query:
                    continue
                last_query[pair] = query
                source = _overlap(query_sources, query, sources, pair)
                target = _overlap(query_targets, query, targets, pair) if source else 0.0
                merit = source + target + 1e-12 * pair  # Of two that match equally, the later one wins.
                if target and merit >= merits[query]:
                    best[query] = pair
                    merits[query] = merit


class IndexSegment:
    """Some stored pairs, with an inverted index of their source words."""

    def __init__(self, ids: Ints, texts: Block) -> None:
        """The rows of `texts` must be sorted."""
        self.ids = ids
        self.texts = texts
        word_count = int(texts.source.values.max(initial=0)) + 2  # The last is in no pair, and stands for later ones.
        self._postings = group_by(texts.source.values, word_count).mapped(texts.source.rows)

    def joined(self, later: IndexSegment) -> IndexSegment:
        texts = Block(*map(Ragged.join, zip(self.texts, later.texts, strict=True)))
        return IndexSegment(np.concatenate([self.ids, later.ids]), texts)

    def search(self, queries: Block) -> tuple[Ints, Floats]:
        """Return the id of each query's best match or -1, and its merit."""
        postings = self._postings
        words = np.minimum(queries.source.values, len(postings) - 1)
        rarest_first = words[np.lexsort((postings.lengths[words], queries.source.rows))]
        query_sources, query_targets = (_SortedRows(text.offsets, text.values) for text in queries)
        sources, targets = (_SortedRows(text.offsets, text.values) for text in self.texts)
        last_query = np.full(len(self.ids), -1, np.int32)
        best = np.full(len(queries.source), -1)
        merits = np.zeros(len(queries.source))
        _search(
            query_sources, query_targets, sources, targets, rarest_first, postings.offsets, postings.values,
            last_query, best, merits,
        )  # fmt: skip
        return np.where(best < 0, -1, self.ids[best]), merits


def _token_key(source: Sequence[str], target: Sequence[str]) -> tuple[str, str]:
    return " ".join(cut_elisions(source)), " ".join(cut_elisions(target))


def _word_key(texts: Block, pair: int) -> tuple[bytes, bytes]:
    return texts.source[pair].tobytes(), texts.target[pair].tobytes()


def _sorted(texts: Block) -> Block:
    return Block(texts.source.sorted(), texts.target.sorted())


class PairSearch:
    """An index of stored pairs that grows."""

    def __init__(self) -> None:
        self._ids: set[int] = set()
        self._word_ids: tuple[dict[str, int], dict[str, int]] = ({}, {})
        self._by_tokens: dict[tuple[str, str], int] = {}
        self._by_words: dict[tuple[bytes, bytes], int] = {}
        self._segments: list[IndexSegment] = []

    def __contains__(self, pair_id: int) -> bool:
        return pair_id in self._ids

    def _numbered(self, sides: Tokenized) -> Block:
        texts = (encode(with_elisions_cut(side)) for side in sides)
        return Block(*(text.renumbered(ids) for text, ids in zip(texts, self._word_ids, strict=True)))

    def add(self, pairs: Mapping[int, tuple[Sequence[str], Sequence[str]]]) -> None:
        """`pairs` has the source and target tokens for each id."""
        if not pairs:
            return
        token_keys = [_token_key(source, target) for source, target in pairs.values()]
        sources, targets = zip(*token_keys, strict=True)
        texts = self._numbered(tokenize_sides(sources, targets, tokenized=True))
        self._ids.update(pairs)
        self._by_tokens.update(zip(token_keys, pairs, strict=True))
        self._by_words.update((_word_key(texts, row), pair_id) for row, pair_id in enumerate(pairs))
        segments = self._segments
        segments.append(IndexSegment(np.array(list(pairs)), _sorted(texts)))
        # Segments of like size merge, so that there are few and adding a pair stays cheap.
        while len(segments) > 1 and len(segments[-2].ids) <= 4 * len(segments[-1].ids):
            segments[-2:] = [segments[-2].joined(segments[-1])]

    def best_matches(self, sides: Tokenized) -> list[int | None]:
        """Return the id of each pair's best match, if it has one."""
        source, target = sides
        matches: list[int | None] = [None] * len(source)
        if not self._segments:
            return matches
        texts = self._numbered(sides)
        queries = _sorted(texts)
        best = np.full(len(source), -1)
        best_merits = np.zeros(len(source))
        for segment in self._segments:
            ids, merits = segment.search(queries)
            merits = merits.round(6)
            best = np.where(merits >= best_merits, ids, best)
            best_merits = np.maximum(best_merits, merits)
        for pair in np.flatnonzero(best >= 0).tolist():
            same_words = self._by_words.get(_word_key(texts, pair), int(best[pair]))
            matches[pair] = self._by_tokens.get(_token_key(source.pieces(pair), target.pieces(pair)), same_words)
        return matches
