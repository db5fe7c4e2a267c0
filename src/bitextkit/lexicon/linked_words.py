"""Dictionaries from word links, by relative frequency (Koehn, Och and Marcu 2003).

A source word's translations are ranked by a merit that favours sure links of tokens that have no others:

    merit(s, t) = (c(s, t) / n(t))^0.2 * sum over the links of s and t of p^3 (p / P_source) (p / P_target)

p is a link's score, P the sum of the scores of its token's links, c counts links and n occurrences. The first factor
makes a target that serves many words count a little less. Pairs that were left untranslated count next to nothing.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from bitextkit.core.arrays import Array, Ints
from bitextkit.core.pair_index import PairIndex
from bitextkit.lexicon.copies import copied_words, untranslated_pairs
from bitextkit.lexicon.entries import EntryColumns, as_entries, confidence, example_costs, shares
from bitextkit.lexicon.headwords import PUNCTUATION, name_headwords
from bitextkit.phrases.lexical_weights import WordTable
from bitextkit.phrases.shared_vocabulary import share_vocabulary
from bitextkit.results.bitext import Bitext
from bitextkit.results.lexicon import NULL, Entry
from bitextkit.results.links import Links
from bitextkit.sharding.map import map_shards
from bitextkit.sharding.spill import Lazy
from bitextkit.words.counts import PairTotals

_COST_OF_DOUBT = 40  # In tokens of an example's length.
_MERIT_IF_UNTRANSLATED = 2**-10


def _count_links(copies: Ints, numbered_shard: tuple[int, Lazy[Links]]) -> tuple[Array, ...]:
    """Return the word pairs, with their counts, summed scores, merits and best examples.

    An example is its cost and its sentence number in one integer, so that the least is the best.
    """
    first_pair, load = numbered_shard
    links = load()
    source_tokens, target_tokens = links.tokens()
    source, target = links.source.ids.values[source_tokens], links.target.ids.values[target_tokens]
    of_words = (source != PUNCTUATION) & (target != PUNCTUATION)
    index = PairIndex()
    pairs = index.add(source[of_words], target[of_words])
    scores = links.scores[of_words]

    sentences = links.cells.rows[of_words].astype(np.int64)
    costs = example_costs(links.source, links.target)[sentences] + (_COST_OF_DOUBT * (1 - scores)).astype(np.int64)
    examples = np.full(len(index), np.iinfo(np.int64).max)
    np.minimum.at(examples, pairs, costs << 32 | sentences + first_pair)

    source_shares, target_shares = (
        links.scores / (np.bincount(tokens, links.scores)[tokens] + 1e-9) for tokens in (source_tokens, target_tokens)
    )
    merits = (links.scores**3 * source_shares * target_shares)[of_words]
    is_untranslated = untranslated_pairs(sentences, copies[source[of_words]] == target[of_words], len(links))
    merits[is_untranslated[sentences]] *= _MERIT_IF_UNTRANSLATED
    score_sums, merit_sums = (np.bincount(pairs, values).astype(np.float64) for values in (scores, merits))
    return index.first, index.second, np.bincount(pairs), score_sums, merit_sums, examples


def headword_entries(bitext: Bitext, links: Links) -> Sequence[Entry]:
    corpus = share_vocabulary(links, name_headwords)
    totals = PairTotals([np.add, np.add, np.add, np.minimum])
    numbered_shards = list(zip(corpus.first_pairs, corpus.shards, strict=False))
    count_links = partial(_count_links, copied_words(*corpus.words))
    for part in map_shards(count_links, numbered_shards, "Counting word pairs"):
        totals.add(*part())
    source, target = totals.index.first, totals.index.second
    counts, score_sums, merits, examples = totals.columns
    del totals, part
    source_frequencies, target_frequencies = corpus.frequencies
    merits *= (counts / target_frequencies[target]) ** 0.2
    columns = EntryColumns(
        source=source,
        target=target,
        forward=shares(source, counts),
        backward=shares(target, counts),
        links=counts,
        confidence=confidence(score_sums, source_frequencies[source], target_frequencies[target]),
        examples=examples & 0xFFFFFFFF,
    )
    return as_entries(columns.ranked(merits, corpus.words), corpus.words, (bitext.sources, bitext.targets))


def _alphabetical_ranks(words: Sequence[str]) -> Ints:
    return np.argsort(sorted(range(len(words)), key=words.__getitem__))


def verbatim_entries(links: Links) -> Sequence[Entry]:
    """Return Moses's word table: every token as it is written, and NULL for no link."""
    corpus = share_vocabulary(links)
    table = WordTable(corpus.shards)
    source_words, target_words = ([*words, NULL] for words in corpus.words)  # The table's NULL is -1.
    source, target = table.words
    source_ranks, target_ranks = _alphabetical_ranks(source_words)[source], _alphabetical_ranks(target_words)[target]
    order = np.lexsort((target_ranks, -table.counts, source_ranks))
    forward, backward = table.probabilities
    no_examples = np.zeros(len(order), np.int8)
    columns = EntryColumns(source, target, forward, backward, table.counts, np.zeros(len(order)), no_examples)
    return as_entries(columns.take(order), (source_words, target_words))
