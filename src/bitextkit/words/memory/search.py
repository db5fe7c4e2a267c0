"""Finding the stored pair that shares most words with a new one.

The match of two sentences is the number of words that they share, over the length of the longer. A
sentence that matches at 0.7 must hold one of the query's rarest 30% of words, so only those are looked up.
"""

from __future__ import annotations

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged
from bitextkit.core.kernel import inline, kernel
from bitextkit.core.pair_index import group_by
from bitextkit.words.blocks import Block

_TENTHS = 7


@inline
def _match(offsets: Ints, words: Ints, row: int, other_offsets: Ints, other_words: Ints, other_row: int) -> float:
    """Return the match of two sorted rows, or 0 if it is too low."""
    here, end, there, other_end = offsets[row], offsets[row + 1], other_offsets[other_row], other_offsets[other_row + 1]
    longer, shared = max(end - here, other_end - there), 0
    while 10 * (shared + min(end - here, other_end - there)) >= _TENTHS * longer:
        if here == end or there == other_end:
            return shared / longer
        word, other = words[here], other_words[there]
        shared += word == other
        here += word <= other
        there += word >= other
    return 0.0


@kernel
def _search(
    queries: tuple[Ints, Ints, Ints, Ints], stored: tuple[Ints, Ints, Ints, Ints], rarest: Ints,
    posting_offsets: Ints, postings: Ints,
    bonuses: Floats, visited: Ints, best: Ints, merits: Floats,
) -> None:  # fmt: skip
    """Texts are (source offsets, source words, target offsets, target words). `rarest` orders each query's source."""
    for query in range(len(best)):
        start, length = queries[0][query], queries[0][query + 1] - queries[0][query]
        for word in rarest[start : start + min(length, length - (_TENTHS * length + 9) // 10 + 1)]:
            for pair in postings[posting_offsets[word] : posting_offsets[word + 1]]:
                if visited[pair] == query:
                    continue
                visited[pair] = query
                source = _match(queries[0], queries[1], query, stored[0], stored[1], pair)
                target = _match(queries[2], queries[3], query, stored[2], stored[3], pair) if source else 0.0
                # Of two that match equally, the later one wins.
                merit = source + target + bonuses[pair] + 1e-12 * pair
                if target and merit >= merits[query]:
                    best[query], merits[query] = pair, merit


class Shelf:
    """Some stored pairs, with an inverted index of their source words."""

    def __init__(self, ids: Ints, texts: Block) -> None:
        """The rows of `texts` must be sorted."""
        self.ids, self.texts = ids, texts
        # The last word is in no pair, and stands for all later ones.
        self._postings = group_by(texts.source.values, int(texts.source.values.max(initial=0)) + 2).mapped(
            texts.source.rows
        )
        self._frequencies = self._postings.lengths

    def joined(self, later: Shelf) -> Shelf:
        return Shelf(
            np.concatenate([self.ids, later.ids]), Block(*map(Ragged.join, zip(self.texts, later.texts, strict=True)))
        )

    def search(self, queries: Block, preferred: Ints) -> tuple[Ints, Floats]:
        """Return the id of each query's best match or -1, and its merit. `preferred` ids beat all others."""
        words = np.minimum(queries.source.values, len(self._postings) - 1)
        rarest = words[np.lexsort((self._frequencies[words], queries.source.rows))]
        best, merits = np.full(len(queries.source), -1), np.zeros(len(queries.source))
        texts = [(a.offsets, a.values, b.offsets, b.values) for a, b in (queries, self.texts)]
        bonuses, visited = np.isin(self.ids, preferred) * 2.0, np.full(len(self.ids), -1, np.int32)
        _search(
            texts[0], texts[1], rarest, self._postings.offsets, self._postings.values, bonuses, visited, best, merits
        )
        return np.where(best < 0, -1, self.ids[best]), merits
