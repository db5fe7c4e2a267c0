"""Dictionaries without word links, from how often two words stand in the same pair of sentences.

Of N pairs, n_s hold the source word, n_t the target word and n both. By chance, e = n_s n_t / N would.

    dice = 2 n / (n_s + n_t)
    mi   = log2(n / e), if the t-score (n - e) / sqrt(n) is at least 1.65     (Church and Hanks 1990)
    llr  = 2 sum of O log(O / E) over the cells of the 2 by 2 table, if n > e   (Dunning 1993)

K-vec (Fung and Church 1994) is mi over equal pieces of two unaligned texts; the paper also limits it to words of 3 to
10 occurrences.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import xlogy

from bitextkit.core.arrays import Array, Floats, Ragged, batches
from bitextkit.core.errors import BitextkitError
from bitextkit.core.sparse import matrix
from bitextkit.core.threads import parallel_map
from bitextkit.lexicon.entries import EntryColumns, SentenceSets, as_entries, example_costs
from bitextkit.lexicon.headwords import headwords, without_punctuation
from bitextkit.phrases.cooccurrence import cooccurrences
from bitextkit.results.lexicon import Lexicon
from bitextkit.results.tokens import TokenizedText
from bitextkit.text.sentences import DocumentLike, as_document
from bitextkit.text.tokens import tokenize_all

_TRANSLATIONS = 5
_LEAST_T_SCORE = 1.65
_WORK_AT_ONCE = 2_000_000


def association(measure: str, both: Floats, sources: Floats, targets: Floats, size: int) -> Floats:
    """Return the association of words, or 0 if there is none."""
    if measure == "dice":
        return 2 * both / (sources + targets)
    expected = sources * targets / size
    if measure == "mi":
        return np.log2(both / expected) * (both - expected >= _LEAST_T_SCORE * np.sqrt(both))
    cells = both, sources - both, targets - both, size - sources - targets + both, size
    margins = sources, targets, size - sources, size - targets
    return 2 * (sum(xlogy(n, n) for n in cells) - sum(xlogy(n, n) for n in margins)) * (both > expected)


def associated(texts: Sequence[TokenizedText], measure: str) -> Lexicon:
    """Return each source word's best few partners. The texts are of headwords."""
    source, target = texts
    sets = SentenceSets.of(without_punctuation(source), without_punctuation(target), example_costs(source, target))
    sentences_of_source = matrix(sets.source, len(source.forms)).T.tocsr()
    targets_of_sentence = matrix(sets.target, len(target.forms))

    def best_partners(batch: tuple[int, int]) -> tuple[Array, ...]:
        start, stop = batch
        meetings = (sentences_of_source[start:stop] @ targets_of_sentence).tocoo()
        sources, targets = meetings.row + start, meetings.col
        counts = meetings.data.astype(np.float64)
        frequencies = sets.source_frequencies[sources] * 1.0, sets.target_frequencies[targets] * 1.0
        scores = association(measure, counts, *frequencies, len(sets.order))
        ranked = np.lexsort((targets, -counts, -scores, sources))
        rank_within_source = np.arange(len(sources)) - sources.searchsorted(sources)
        kept = ranked[(rank_within_source < _TRANSLATIONS) & (scores[ranked] > 0)]
        return sources[kept], targets[kept], counts[kept], scores[kept]

    work = np.minimum(sentences_of_source @ sets.target.lengths, len(target.forms)).astype(np.int64)
    parts = parallel_map(best_partners, batches(work, _WORK_AT_ONCE))
    sources, targets, counts, scores = map(np.concatenate, zip(*parts, strict=True))
    columns = EntryColumns(
        source=sources,
        target=targets,
        forward=counts / sets.source_frequencies[sources],
        backward=counts / sets.target_frequencies[targets],
        links=counts.astype(np.int64),
        confidence=scores,
        examples=sets.order[cooccurrences(sets.source, sets.target, sources, targets).examples],
    )
    words = source.forms, target.forms
    sentences = source.sentences, target.sentences
    return Lexicon(as_entries(columns.ranked(scores, words), words, sentences))


def _in_pieces(text: TokenizedText, count: int) -> TokenizedText:
    offsets = np.linspace(0, len(text.ids.values), count + 1).astype(np.int64)
    return TokenizedText([""] * count, text.forms, Ragged(text.ids.values, offsets))


def associated_in_pieces(texts: Sequence[TokenizedText], pieces: int | None = None) -> Lexicon:
    """K-vec on texts of headwords."""
    shortest = min(len(text.ids.values) for text in texts)
    count = max(min(pieces or int(shortest**0.5), shortest), 1)
    return associated([_in_pieces(text, count) for text in texts], "mi")


def k_vec(source: DocumentLike, target: DocumentLike, *, pieces: int | None = None, tokenized: bool = False) -> Lexicon:
    """Make a dictionary from two texts that are not aligned. By default, `pieces` is the root of the length."""
    if pieces is not None and pieces < 2:
        raise BitextkitError(f"K-vec needs at least 2 pieces, not {pieces}.")
    texts = [headwords(tokenize_all(as_document(side).sentences, tokenized=tokenized)) for side in (source, target)]
    return associated_in_pieces(texts, pieces)
