"""Dictionaries without word links, from how often two words stand in the same pair of sentences.

The measures are Dice's coefficient, mutual information (Church and Hanks 1990) and the log-likelihood ratio
(Dunning 1993). K-vec (Fung and Church 1994) is mutual information over equal pieces of two unaligned texts;
the paper also limits it to words of 3 to 10 occurrences.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import xlogy

from bitextkit.core.arrays import Floats, Ragged, batches
from bitextkit.core.errors import BitextkitError
from bitextkit.core.sparse import matrix
from bitextkit.core.threads import parallel_map
from bitextkit.lexicon.entries import awkwardness, entries, words_and_sentences
from bitextkit.lexicon.headwords import headwords
from bitextkit.phrases.cooccurrence import as_sets, together
from bitextkit.results.lexicon import Lexicon
from bitextkit.results.tokens import TokenizedText
from bitextkit.text.sentences import DocumentLike, as_document
from bitextkit.text.tokens import tokenize_all
from bitextkit.words.counts import WordPairs

_TRANSLATIONS = 5
_LEAST_T_SCORE = 1.65
_WORK_AT_ONCE = 2_000_000


def measure(name: str, both: Floats, sources: Floats, targets: Floats, size: int) -> Floats:
    """Return the association of words, or 0 if there is none. Mutual information needs a significant t-score."""
    expected = sources * targets / size
    if name == "dice":
        return 2 * both / (sources + targets)
    if name == "mi":
        return np.log2(both / expected) * (both - expected >= _LEAST_T_SCORE * np.sqrt(both))
    cells = both, sources - both, targets - both, size - sources - targets + both, size
    margins = sources, targets, size - sources, size - targets
    return 2 * (sum(xlogy(n, n) for n in cells) - sum(xlogy(n, n) for n in margins)) * (both > expected)


def associated(texts: Sequence[TokenizedText], name: str) -> Lexicon:
    """Return each source word's best few partners. The texts are of headwords."""
    order = np.argsort(-awkwardness(texts), kind="stable")
    rows = [text.ids.take(order) for text in texts]
    (source, sources), (target, targets) = (
        as_sets(own.where(own.values > 0), len(text.forms)) for own, text in zip(rows, texts, strict=True)
    )
    by_word, by_line = matrix(source, len(sources)).T.tocsr(), matrix(target, len(targets))

    def best(run: tuple[int, int]) -> tuple[Floats, ...]:
        both = (by_word[run[0] : run[1]] @ by_line).tocoo()
        first, second, counts = both.row + run[0], both.col, both.data.astype(np.float64)
        scores = measure(name, counts, sources[first] * 1.0, targets[second] * 1.0, len(order))
        ranked = np.lexsort((second, -counts, -scores, first))
        kept = ranked[(np.arange(len(first)) - first.searchsorted(first) < _TRANSLATIONS) & (scores[ranked] > 0)]
        return first[kept], second[kept], counts[kept], scores[kept]

    runs = batches(np.minimum(by_word @ target.lengths, len(targets)).astype(np.int64), _WORK_AT_ONCE)
    first, second, counts, scores = map(np.concatenate, zip(*parallel_map(best, runs), strict=True))
    examples, both_ways = (
        order[together(source, target, first, second)[1]],
        [counts / sources[first], counts / targets[second]],
    )
    return Lexicon(
        entries(*words_and_sentences(texts), WordPairs(first, second, counts), both_ways, scores, examples, scores)
    )


def k_vec(source: DocumentLike, target: DocumentLike, *, pieces: int | None = None, tokenized: bool = False) -> Lexicon:
    """Make a dictionary from two texts that are not aligned. By default, `pieces` is the root of the length."""
    if pieces is not None and pieces < 2:
        raise BitextkitError(f"K-vec needs at least 2 pieces, not {pieces}.")
    texts = [headwords(tokenize_all(as_document(side).sentences, tokenized=tokenized)) for side in (source, target)]
    return associated_in_pieces(texts, pieces)


def associated_in_pieces(texts: Sequence[TokenizedText], pieces: int | None = None) -> Lexicon:
    """K-vec on texts of headwords."""
    shortest = min(len(text.ids.values) for text in texts)
    count = max(min(pieces or int(shortest**0.5), shortest), 1)
    cut = [Ragged(text.ids.values, np.linspace(0, len(text.ids.values), count + 1).astype(np.int64)) for text in texts]
    return associated(
        [TokenizedText([""] * count, text.forms, own) for text, own in zip(texts, cut, strict=True)], "mi"
    )
