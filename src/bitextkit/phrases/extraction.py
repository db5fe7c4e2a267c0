"""The phrase pairs that are consistent with word links, scored as in Moses (Koehn, Och and Marcu 2003).

A source span s and a target span t are consistent if a link joins them and no link leaves them. With c counting the
extracted pairs, and a the commonest links of a pair:

    p(t | s)   = c(s, t) / c(s)
    lex(t | s) = product over j of the mean of w(t_j | s_i) over the links (i, j) in a, or of w(t_j | NULL)

and the same the other way round. w is in lexical_weights.py. Nothing is smoothed.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Array, Floats, Ints, Ragged
from bitextkit.core.kernel import inline, kernel, prefetch
from bitextkit.core.pair_index import group_by
from bitextkit.core.progress import track
from bitextkit.core.threads import parallel_map
from bitextkit.phrases.lexical_weights import WordTable
from bitextkit.phrases.ngrams import NGrams
from bitextkit.results.links import Links
from bitextkit.results.phrase_table import SOURCE, TARGET, Phrases, PhraseTable
from bitextkit.sharding.spill import Spillable

_POSITIONS_AT_ONCE = 10_000
_USUAL_PAIRS_AT_POSITION = 16
_AHEAD = 4
_INT32_MAX = 2**31 - 1
_LEAST_WEIGHT = 1e-37  # What 32 bits hold.

# The columns of an occurrence of a phrase pair. Its pattern is a hash of its links.
_SOURCE_START, _SOURCE_LENGTH, _TARGET_START, _TARGET_LENGTH, _PATTERN = range(5)
# The columns of a tally of one pair's patterns.
_TALLY_PATTERN, _TALLY_COUNT, _TALLY_EXAMPLE = range(3)
# The columns of `_LinkedText.reach`.
_FIRST, _LAST = range(2)


class _LinkedText(NamedTuple):
    """Tokens are numbered as in `NGrams.text`."""

    source_ranks: Ints
    target_ranks: Ints
    link_offsets: Ints
    link_targets: Ints
    """A row of target tokens for each source token."""
    reach: Ints
    """The first and last source token of each target token, or `_INT32_MAX` and -1."""
    source_weights: Floats
    target_weights: Floats


class PhrasePairs(NamedTuple):
    """Distinct pairs. `starts`, `lengths`, `totals` and `weights` are pairs by sides."""

    target_ranks: Ints
    starts: Ints
    lengths: Ints
    counts: Ints
    totals: Ints
    weights: Floats
    patterns: Ints
    """A hash of each one's links, if those are kept apart."""


@inline
def _fetch_ahead(text: _LinkedText, starts: Ints, n: int) -> None:
    """The starts lie all over the corpus, and each look-up gives the place of the next."""
    if n + 3 * _AHEAD < len(starts):
        prefetch(text.link_offsets, starts[n + 3 * _AHEAD])
        later = starts[n + 2 * _AHEAD]
        prefetch(text.link_targets, text.link_offsets[later])
        prefetch(text.source_ranks, later)
        prefetch(text.source_ranks, later + 1)
        prefetch(text.link_offsets, later + 7)
        link = text.link_offsets[starts[n + _AHEAD]]
        if link < len(text.link_targets):
            for row in range(-2, 6, 2):
                prefetch(text.target_ranks, text.link_targets[link] + row)
            prefetch(text.reach, text.link_targets[link] - 2)
            prefetch(text.reach, text.link_targets[link] + 6)


@inline
def _hash_links(text: _LinkedText, start: int, stop: int, low: int) -> int:
    """Hash the links of some source tokens, relative to `start` and to the target token `low`."""
    pattern = 0
    for token in range(start, stop):
        for link in range(text.link_offsets[token], text.link_offsets[token + 1]):
            pattern = (pattern * 1_000_003 + (token - start) * 257 + text.link_targets[link] - low + 1) & _INT32_MAX
    return pattern


@kernel
def _find_occurrences(text: _LinkedText, starts: Ints, keys: Ints, occurrences: Ints) -> int:
    """Fill in the pairs that start at these tokens, as far as there is room, and return how many there are.

    A key holds the ranks of both phrases, so keys sort as the table does.
    """
    size = 0
    longest = text.source_ranks.shape[1]
    reach = text.reach
    for n in range(len(starts)):
        _fetch_ahead(text, starts, n)
        start = starts[n]
        low = _INT32_MAX  # The span's links go to the target tokens from `low` to `high`.
        high = -1
        for stop in range(start + 1, start + longest + 1):
            for link in range(text.link_offsets[stop - 1], text.link_offsets[stop]):
                low = min(low, text.link_targets[link])
                high = max(high, text.link_targets[link])
            source_rank = np.int64(text.source_ranks[start, stop - start - 1])
            if source_rank < 0 or high - low >= longest:
                break
            consistent = high >= 0
            for token in range(low, high + 1):
                consistent &= reach[token, _FIRST] >= start and reach[token, _LAST] < stop
            if not consistent:
                continue
            pattern = _hash_links(text, start, stop, low)
            # The target phrase may take in unlinked tokens at both ends.
            for first in range(low, high - longest, -1):
                if first < low and reach[first, _LAST] >= 0:
                    break
                for last in range(high, first + longest):
                    if last > high and reach[last, _LAST] >= 0:
                        break
                    if size < len(keys):
                        keys[size] = source_rank << 32 | text.target_ranks[first, last - first]
                        occurrences[size, _SOURCE_START] = start
                        occurrences[size, _SOURCE_LENGTH] = stop - start
                        occurrences[size, _TARGET_START] = first
                        occurrences[size, _TARGET_LENGTH] = last - first + 1
                        occurrences[size, _PATTERN] = (pattern * 31 + low - first) & _INT32_MAX
                    size += 1
    return size


@kernel
def _count_pairs(
    order: Ints, keys: Ints, occurrences: Ints, by_pattern: bool, tally: Ints, examples: Ints, counts: Ints
) -> int:
    """Count each run of equal keys, and choose an example with its commonest links. Return the number of pairs.

    With `by_pattern`, each way of linking makes a pair. `tally` is scratch.
    """
    size = n = 0
    while n < len(order):
        run_start = n
        patterns = best_merit = 0
        while n < len(order) and keys[order[n]] == keys[order[run_start]]:
            pattern = occurrences[order[n], _PATTERN]
            row = 0
            while row < patterns and tally[row, _TALLY_PATTERN] != pattern:
                row += 1
            if row == patterns:
                tally[row, _TALLY_PATTERN] = pattern
                tally[row, _TALLY_COUNT] = 0
                tally[row, _TALLY_EXAMPLE] = order[n]
                patterns += 1
            tally[row, _TALLY_COUNT] += 1
            merit = np.int64(tally[row, _TALLY_COUNT]) << 32 | pattern  # The hash breaks ties, in any order of pairs.
            if merit > best_merit:
                best_merit = merit
                examples[size] = order[n]
            n += 1
        if by_pattern:
            for row in range(patterns):
                examples[size] = tally[row, _TALLY_EXAMPLE]
                counts[size] = tally[row, _TALLY_COUNT]
                size += 1
        else:
            counts[size] = n - run_start
            size += 1
    return size


@inline
def _lexical_weight(token_weights: Floats, start: int, length: int) -> float:
    product = 1.0
    for token in range(start, start + length):
        product *= token_weights[np.uint64(token)]
    return max(product, _LEAST_WEIGHT)


@kernel
def _score_pairs(text: _LinkedText, examples: Ints, keys: Ints, occurrences: Ints, out: PhrasePairs) -> None:
    """Fill in each pair's spans and weights from its example, and the totals of the source phrases."""
    first_of_source = source_total = 0
    for n in range(len(examples)):
        ahead = occurrences[examples[min(n + 4 * _AHEAD, len(examples) - 1)]]
        prefetch(text.source_weights, ahead[_SOURCE_START])
        prefetch(text.target_weights, ahead[_TARGET_START])
        example = occurrences[examples[n]]
        out.target_ranks[n] = keys[examples[n]] & _INT32_MAX
        out.starts[n, SOURCE], out.starts[n, TARGET] = example[_SOURCE_START], example[_TARGET_START]
        out.lengths[n, SOURCE], out.lengths[n, TARGET] = example[_SOURCE_LENGTH], example[_TARGET_LENGTH]
        out.weights[n, SOURCE] = _lexical_weight(text.target_weights, example[_TARGET_START], example[_TARGET_LENGTH])
        out.weights[n, TARGET] = _lexical_weight(text.source_weights, example[_SOURCE_START], example[_SOURCE_LENGTH])
        source_total += out.counts[n]
        if n + 1 == len(examples) or keys[examples[n + 1]] >> 32 != keys[examples[n]] >> 32:
            for pair in range(first_of_source, n + 1):
                out.totals[pair, SOURCE] = source_total
            first_of_source = n + 1
            source_total = 0


@kernel
def _total_targets(pairs: PhrasePairs, sums: Ints) -> None:
    for n in range(len(pairs.target_ranks)):
        sums[pairs.target_ranks[n]] += pairs.counts[n]
    for n in range(len(pairs.target_ranks)):
        pairs.totals[n, TARGET] = sums[pairs.target_ranks[n]]


def _pairs_starting_at(text: _LinkedText, by_pattern: bool, starts: Ints) -> PhrasePairs:
    """Return the distinct pairs in order, without the targets' totals."""
    room = 0
    needed = max(_USUAL_PAIRS_AT_POSITION * len(starts), 1)
    while needed > room:
        room = needed
        keys = np.empty(room, np.int64)
        occurrences = np.empty((room, _PATTERN + 1), np.int32)
        needed = _find_occurrences(text, starts, keys, occurrences)
    examples = np.empty(needed, np.int32)
    counts = np.empty(needed, np.uint32)
    tally = np.empty((needed, _TALLY_EXAMPLE + 1), np.int32)
    size = _count_pairs(np.argsort(keys[:needed]), keys, occurrences, by_pattern, tally, examples, counts)
    examples = examples[:size]
    pairs = PhrasePairs(
        target_ranks=np.empty(size, np.int32),
        starts=np.empty((size, 2), np.int32),
        lengths=np.empty((size, 2), np.uint8),
        counts=counts[:size].copy(),
        totals=np.empty((size, 2), np.uint32),
        weights=np.empty((size, 2), np.float32),
        patterns=occurrences[examples, _PATTERN] if by_pattern else np.empty(0, np.int32),
    )
    _score_pairs(text, examples, keys, occurrences, pairs)
    return pairs


def _joined(parts: Iterable[PhrasePairs], room: int) -> PhrasePairs:
    """The columns grow in place, since a second copy would take gigabytes. Unused `room` is never touched."""
    columns: list[Array] = []
    sizes = [0] * len(PhrasePairs._fields)
    for part in parts:
        columns = columns or [np.empty((room, *column.shape[1:]), column.dtype) for column in part]
        for field, (column, more) in enumerate(zip(columns, part, strict=True)):
            start = sizes[field]
            sizes[field] += len(more)
            if sizes[field] > len(column):
                column.resize((sizes[field], *column.shape[1:]), refcheck=False)
            column[start : sizes[field]] = more
    for column, size in zip(columns, sizes, strict=True):
        column.resize((size, *column.shape[1:]), refcheck=False)
    return PhrasePairs(*columns)


def ngrams_of(links: Links, longest: int) -> list[NGrams]:
    return list(parallel_map(lambda side: NGrams.of(side.forms, side.ids, longest), [links.source, links.target]))


def _index_links(links: Links, ngrams: Sequence[NGrams]) -> list[Array]:
    """Return `link_offsets`, `link_targets` and `reach`."""
    source, target = (tokens + links.cells.rows for tokens in links.tokens())  # Each sentence has an end token.
    by_source = group_by(source, len(ngrams[SOURCE].text.values)).mapped(target.astype(np.int32))
    target_text = ngrams[TARGET].text
    reach = np.tile(np.array([_INT32_MAX, -1], np.int32), (len(target_text.values), 1))
    np.minimum.at(reach[:, _FIRST], target, source.astype(np.int32))
    np.maximum.at(reach[:, _LAST], target, source.astype(np.int32))
    reach[target_text.offsets[1:] - 1] = 0  # No phrase grows past its sentence's end.
    return [by_source.offsets, by_source.values, reach]


def _token_weights(links: Links, word_table: WordTable | None) -> list[Array]:
    """Return each side's weights, with 1 for the end tokens."""
    word_table = word_table or WordTable([Spillable(links)])
    return [
        np.insert(weights.astype(np.float32), side.ids.offsets[1:], 1)
        for weights, side in zip(word_table.token_weights(links), (links.source, links.target), strict=True)
    ]


def _linked_text(links: Links, ngrams: Sequence[NGrams], word_table: WordTable | None) -> _LinkedText:
    jobs = [partial(_index_links, links, ngrams), partial(_token_weights, links, word_table)]
    link_index, weights = parallel_map(lambda job: job(), jobs)
    return _LinkedText(ngrams[SOURCE].ranks, ngrams[TARGET].ranks, *link_index, *weights)


def extract_pairs(
    links: Links, ngrams: Sequence[NGrams], word_table: WordTable | None = None, by_pattern: bool = False
) -> tuple[PhrasePairs, Ragged]:
    """Return the pairs in order, and each source token's links.

    The weights come from the `word_table` of a larger corpus, if given. With `by_pattern`, other links make another
    pair.
    """
    text = _linked_text(links, ngrams, word_table)
    starts = ngrams[SOURCE].order
    # All the phrases that start with one word fall into one batch.
    first_words = ngrams[SOURCE].text.values[starts]
    cuts = np.unique(first_words.searchsorted(first_words[::_POSITIONS_AT_ONCE]))[1:]
    batches = np.split(starts, cuts)
    parts = parallel_map(partial(_pairs_starting_at, text, by_pattern), batches)
    pairs = _joined(track(parts, "Extracting phrases", len(batches)), room=4 * len(starts))
    return pairs, Ragged(text.link_targets, text.link_offsets)


def extract(links: Links, ngrams: Sequence[NGrams]) -> PhraseTable:
    pairs, token_links = extract_pairs(links, ngrams)
    _total_targets(pairs, np.zeros(ngrams[TARGET].size, np.uint32))
    pairs = pairs._replace(target_ranks=np.empty(0, np.int32))  # Makes room for the probabilities.
    sides = [
        Phrases(grams.words, grams.text.values, pairs.starts[:, side], pairs.lengths[:, side])
        for side, grams in enumerate(ngrams)
    ]
    probabilities = np.divide(pairs.counts[:, None], pairs.totals, dtype=np.float32)
    return PhraseTable(sides, pairs.counts, pairs.totals, probabilities, pairs.weights, token_links)
