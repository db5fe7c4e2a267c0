"""A dictionary from a bitext."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bitextkit.core.arrays import Array
from bitextkit.core.errors import BitextkitError, check_choice
from bitextkit.core.pair_index import PairIndex
from bitextkit.core.threads import use_threads
from bitextkit.lexicon.entries import Entries, awkwardness, confidence, entries, shares, words_and_sentences
from bitextkit.lexicon.headwords import MARK, headwords, name_headwords
from bitextkit.lexicon.multiword_terms import find_terms
from bitextkit.phrases.cooccurrence import as_sets, together
from bitextkit.phrases.lexical_weights import WordTable
from bitextkit.phrases.shared_vocabulary import merge_pairs, renamed
from bitextkit.results.bitext import Bitext, BitextLike, as_bitext
from bitextkit.results.lexicon import NULL, Entry, Lexicon
from bitextkit.results.links import Links
from bitextkit.results.tokens import TokenizedText
from bitextkit.sharding.map import map_shards
from bitextkit.sharding.spill import Lazy
from bitextkit.words.anymalign.sampling import sample
from bitextkit.words.counts import WordPairs
from bitextkit.words.methods import ASSOCIATIONS, WORD_METHODS, Anymalign, WordMethod, word_method
from bitextkit.words.model import links_for
from bitextkit.words.tokenized_corpus import tokenize_bitext

_COST_OF_DOUBT = 40  # In tokens of an example's length.
_LEADING = 0.8  # A term with this share of the best single word's count goes before it.


def _count_links(shard: tuple[int, Lazy[Links]]) -> tuple[Array, ...]:
    """Return the word pairs, with their counts, summed scores, merits and best examples."""
    first, links = shard[0], shard[1]()
    texts, linked, index = (links.source, links.target), links.tokens(), PairIndex()
    source, target = (text.ids.values[tokens] for text, tokens in zip(texts, linked, strict=True))
    words = (source != MARK) & (target != MARK)
    ids, rows = index.add(source[words], target[words]), links.cells.rows[words].astype(np.int64)
    costs = awkwardness(texts)[rows] + (_COST_OF_DOUBT * (1 - links.scores[words])).astype(np.int64)
    examples = np.full(len(index), np.iinfo(np.int64).max)
    np.minimum.at(examples, ids, costs << 32 | rows + first)
    # Sure links of words that have no others count most.
    parts = [links.scores / (np.bincount(tokens, links.scores)[tokens] + 1e-9) for tokens in linked]
    sums = (np.bincount(ids, own[words]) * 1.0 for own in (links.scores, links.scores**3 * parts[0] * parts[1]))
    return index.first, index.second, np.bincount(ids), *sums, examples


def _from_links(bitext: Bitext, links: Links) -> Sequence[Entry]:
    corpus = renamed(links, name_headwords)
    parts = map_shards(_count_links, list(zip(corpus.firsts, corpus.shards, strict=False)), "Counting word pairs")
    index, (counts, sums, merits, examples) = merge_pairs((part() for part in parts), [np.add] * 3 + [np.minimum])
    pairs = WordPairs(index.first, index.second, counts)
    del index, parts
    frequencies = [own[side] for own, side in zip(corpus.frequencies, pairs, strict=False)]
    merits *= (counts / frequencies[1]) ** 0.2  # A target that serves many words counts a little less.
    scores, sentences = confidence(sums, *frequencies), (bitext.sources, bitext.targets)
    return entries(corpus.words, sentences, pairs, shares(pairs), scores, examples & 0xFFFFFFFF, merits)


def _from_samples(texts: Sequence[TokenizedText], method: Anymalign) -> Sequence[Entry]:
    if not np.minimum(texts[0].ids.lengths, texts[1].ids.lengths).any():
        return []
    _, counts, spans = sample([text.ids for text in texts], method, 1)
    pairs = WordPairs(texts[0].ids.values[spans[:, 0, 0]], texts[1].ids.values[spans[:, 1, 0]], counts * 1.0)
    order = np.argsort(-awkwardness(texts), kind="stable")
    source, target = (as_sets(text.ids.take(order), len(text.forms))[0] for text in texts)
    (lines, examples), both_ways = together(source, target, pairs.source, pairs.target), shares(pairs)
    scores = confidence(lines, lines / both_ways[0], lines / both_ways[1])
    return entries(*words_and_sentences(texts), pairs, both_ways, scores, order[examples], pairs.counts)


def _verbatim(links: Links) -> Lexicon:
    corpus = renamed(links)
    table, names = WordTable(corpus.shards), [[*side, NULL] for side in corpus.words]
    source, target = (
        np.argsort(sorted(range(len(side)), key=side.__getitem__))[own]
        for side, own in zip(names, table.words, strict=True)
    )
    order, columns = np.lexsort((target, -table.counts, source)), (*table.words, *table.given, table.counts)
    return Lexicon(Entries.of(names, [*(column[order] for column in columns), np.zeros(len(order))]))


def build_lexicon(
    bitext: BitextLike,
    links: Links | None = None,
    *,
    method: str | WordMethod = "auto",
    terms: bool = False,
    verbatim: bool = False,
    threads: int | None = None,
) -> Lexicon:
    """Count the linked words of a bitext, in lower case and without punctuation. Without `links`, align it first.

    The `method` is one for word links, or "anymalign", "dice", "mi", "llr" or "k-vec", which need none. `terms`
    adds phrases. A `verbatim` lexicon, as Moses and Marian need, has every token as written, and NULL for no link.
    """
    bitext = as_bitext(bitext)
    if isinstance(method, str):
        check_choice(method, [*WORD_METHODS, *ASSOCIATIONS], "method for a lexicon")
    sampled = method if method in ASSOCIATIONS else word_method(method)
    with use_threads(threads):
        if links is None and isinstance(sampled, str | Anymalign):
            if terms or verbatim:
                raise BitextkitError("Terms, and the tables for Moses and Marian, need word links. Use another method.")
            texts = list(map(headwords, tokenize_bitext(bitext)))
            if isinstance(sampled, Anymalign):
                return Lexicon(
                    _from_samples(
                        [replace(text, ids=text.ids.where(text.ids.values != MARK)) for text in texts], sampled
                    )
                )
            from bitextkit.lexicon.association import associated, associated_in_pieces  # SciPy is slow to import.

            return associated_in_pieces(texts) if sampled == "k-vec" else associated(texts, sampled)
        links = links_for(bitext, links, method)
        if verbatim:
            return _verbatim(links)
        found = _from_links(bitext, links)
        if terms and found:
            found, links = (
                list(found),
                Links(headwords(links.source), headwords(links.target), links.cells, links.scores),
            )
            best = {entry.source: entry.links for entry in found[::-1]}
            phrases = sorted(find_terms(links), key=lambda entry: -entry.links)
            leading = [entry for entry in phrases if entry.links >= _LEADING * best.get(entry.source, 0)]
            found = sorted(dict.fromkeys(leading + found + phrases), key=lambda entry: entry.source)
        return Lexicon(found)
