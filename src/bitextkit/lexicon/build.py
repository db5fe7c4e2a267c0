"""A dictionary from a bitext, by any method."""

from collections.abc import Iterator, Sequence

import numpy as np

from bitextkit.core.errors import BitextkitError, check_choice
from bitextkit.core.threads import use_threads
from bitextkit.lexicon.copies import goes_last
from bitextkit.lexicon.entries import EntryColumns, SentenceSets, as_entries, confidence, example_costs, shares
from bitextkit.lexicon.glossary import LEAST_PHRASE_COUNT, find_terms
from bitextkit.lexicon.headwords import headwords, without_punctuation
from bitextkit.lexicon.linked_words import headword_entries, verbatim_entries
from bitextkit.phrases.cooccurrence import cooccurrences
from bitextkit.results.bitext import Bitext, BitextLike, as_bitext
from bitextkit.results.lexicon import Entry, Lexicon, Term
from bitextkit.results.links import Links
from bitextkit.results.tokens import TokenizedText
from bitextkit.text.tokens import tokenize_all
from bitextkit.words.anymalign.sampling import sample
from bitextkit.words.methods import ASSOCIATIONS, WORD_METHODS, Anymalign, WordMethod, word_method
from bitextkit.words.model import links_for
from bitextkit.words.tokenized_corpus import tokenize_bitext

_LEADING = 0.8  # A term with this share of the best single word's count goes before it.


def _sampled_entries(source: TokenizedText, target: TokenizedText, method: Anymalign) -> Sequence[Entry]:
    """Return Anymalign's entries of single words. Their confidence goes by the lines that hold both words."""
    if not np.minimum(source.ids.lengths, target.ids.lengths).any():
        return []
    samples = sample([source.ids, target.ids], method, 1)
    (source_tokens, target_tokens), _ = samples.spans.T
    sources, targets = source.ids.values[source_tokens], target.ids.values[target_tokens]
    counts = samples.counts.astype(np.float64)
    forward, backward = shares(sources, counts), shares(targets, counts)
    sets = SentenceSets.of(source, target, example_costs(source, target))
    lines, examples = cooccurrences(sets.source, sets.target, sources, targets)
    columns = EntryColumns(
        source=sources,
        target=targets,
        forward=forward,
        backward=backward,
        links=samples.counts.astype(np.int64),
        confidence=confidence(lines, lines / forward, lines / backward),
        examples=sets.order[examples],
    )
    words = source.forms, target.forms
    return as_entries(columns.ranked(counts, words), words, (source.sentences, target.sentences))


def _without_links(bitext: Bitext, method: str | Anymalign) -> Lexicon:
    if isinstance(method, Anymalign):
        source, target = (without_punctuation(headwords(text)) for text in tokenize_bitext(bitext))
        return Lexicon(_sampled_entries(source, target, method))
    from bitextkit.lexicon.association import associated, associated_in_pieces  # SciPy is slow to import.

    if method == "k-vec":  # It takes no notice of pairs, so none is too long.
        sides = bitext.sources, bitext.targets
        return associated_in_pieces([headwords(tokenize_all(side, tokenized=bitext.tokenized)) for side in sides])
    return associated(list(map(headwords, tokenize_bitext(bitext))), method)


def _term_entries(term: Term) -> Iterator[Entry]:
    for target, count, target_count, *examples in term.translations:
        if count >= LEAST_PHRASE_COUNT:
            sureness = float(confidence(*np.array([count, term.occurrences, target_count])))
            forward, backward = count / term.occurrences, count / target_count
            yield Entry(term.source.lower(), target.lower(), forward, backward, count, sureness, *examples)


def _with_terms(word_entries: Sequence[Entry], links: Links) -> list[Entry]:
    """Add the glossary's phrases to a dictionary of single words."""
    words = list(word_entries)
    best_count = {entry.source: entry.links for entry in reversed(words)}
    listed = {(entry.source, entry.target) for entry in words}
    phrases = (entry for term in find_terms(links, phrases_only=True) for entry in _term_entries(term))
    terms = [entry for entry in phrases if (entry.source, entry.target) not in listed]
    leading = [term for term in terms if term.links >= _LEADING * best_count.get(term.source, 0)]
    entries = list(dict.fromkeys(leading + words + terms))
    is_last = {entry.source: goes_last(entry.source, entry.target) for entry in reversed(entries)}
    return sorted(entries, key=lambda entry: (is_last[entry.source], entry.source))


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
    resolved = method if method in ASSOCIATIONS else word_method(method)
    with use_threads(threads):
        if links is None and isinstance(resolved, str | Anymalign):
            if terms or verbatim:
                raise BitextkitError("Terms, and the tables for Moses and Marian, need word links. Use another method.")
            return _without_links(bitext, resolved)
        links = links_for(bitext, links, method)
        if verbatim:
            return Lexicon(verbatim_entries(links))
        entries = headword_entries(bitext, links)
        return Lexicon(_with_terms(entries, links) if terms and entries else entries)
