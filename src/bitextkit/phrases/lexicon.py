"""A dictionary from a bitext."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bitextkit.core.bitext import BitextLike, as_bitext
from bitextkit.core.errors import BitextkitError, check_choice
from bitextkit.core.index import PairIndex
from bitextkit.core.lexicon import Entry, Lexicon
from bitextkit.core.links import Links
from bitextkit.core.threads import use_threads
from bitextkit.core.tokens import TokenizedText
from bitextkit.phrases.entries import awkwardness, confidence, entries, shares
from bitextkit.phrases.headwords import MARK, headwords
from bitextkit.phrases.terms import find_terms
from bitextkit.phrases.together import as_sets, together
from bitextkit.phrases.word_table import word_table
from bitextkit.words.corpus import tokenize_bitext
from bitextkit.words.methods import ASSOCIATIONS, WORD_METHODS, Anymalign, WordMethod, word_method
from bitextkit.words.model import links_for
from bitextkit.words.sampling import sample
from bitextkit.words.word_pairs import WordPairs

_COST_OF_DOUBT = 40  # In tokens of an example's length.
_LEADING = 0.8  # A term with this share of the best single word's count goes before it.


def _from_links(links: Links) -> list[Entry]:
    texts, linked, index = (links.source, links.target), links.tokens(), PairIndex()
    source, target = (text.ids.values[tokens] for text, tokens in zip(texts, linked, strict=True))
    words = (source != MARK) & (target != MARK)
    ids, rows = index.add(source[words], target[words]), links.cells.rows[words]
    pairs = WordPairs(index.first, index.second, np.bincount(ids))
    costs = awkwardness(texts)[rows] + (_COST_OF_DOUBT * (1 - links.scores[words])).astype(np.int64)
    examples = np.full(len(index), np.iinfo(np.int64).max)
    np.minimum.at(examples, ids, costs << 32 | rows)
    frequencies = [np.bincount(text.ids.values)[side] for text, side in zip(texts, pairs, strict=False)]
    scores = confidence(np.bincount(ids, links.scores[words]), *frequencies)
    # Sure links of words that have no others count most, and a target that serves many words counts a little less.
    parts = [links.scores / (np.bincount(tokens, links.scores)[tokens] + 1e-9) for tokens in linked]
    merits = np.bincount(ids, (links.scores**3 * parts[0] * parts[1])[words]) * (pairs.counts / frequencies[1]) ** 0.2
    return entries(texts, pairs, shares(pairs), scores, examples & 0xFFFFFFFF, merits)


def _from_samples(texts: Sequence[TokenizedText], method: Anymalign) -> list[Entry]:
    if not np.minimum(texts[0].ids.lengths, texts[1].ids.lengths).any():
        return []
    _, counts, spans = sample([text.ids for text in texts], method, 1)
    pairs = WordPairs(texts[0].ids.values[spans[:, 0, 0]], texts[1].ids.values[spans[:, 1, 0]], counts * 1.0)
    order = np.argsort(-awkwardness(texts), kind="stable")
    source, target = (as_sets(text.ids.take(order), len(text.forms))[0] for text in texts)
    (lines, examples), both_ways = together(source, target, pairs.source, pairs.target), shares(pairs)
    scores = confidence(lines, lines / both_ways[0], lines / both_ways[1])
    return entries(texts, pairs, both_ways, scores, order[examples], pairs.counts)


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
            from bitextkit.phrases.association import associated, associated_in_pieces  # SciPy is slow to import.

            return associated_in_pieces(texts) if sampled == "k-vec" else associated(texts, sampled)
        links = links_for(bitext, links, method)
        if verbatim:
            return word_table(links)
        links = replace(links, source=headwords(links.source), target=headwords(links.target))
        found = _from_links(links)
        if terms and found:
            best = {entry.source: entry.links for entry in found[::-1]}
            phrases = sorted(find_terms(links), key=lambda entry: -entry.links)
            leading = [entry for entry in phrases if entry.links >= _LEADING * best.get(entry.source, 0)]
            found = sorted(dict.fromkeys(leading + found + phrases), key=lambda entry: entry.source)
        return Lexicon(found)
