"""Terms of several words: phrase pairs that recur, and whose outer words are seldom found elsewhere.

    cohesion = c(pair) / sqrt(n(first word) n(last word))

A pair is a term if it was extracted three times, has a quarter of each phrase's count, and on both sides has a cohesion
of 0.1, no punctuation, and no function word at an end. An end may be unlinked only if the cohesion is over 0.5.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from bitextkit.core.arrays import Bools, Ints, offsets_of
from bitextkit.lexicon.entries import confidence
from bitextkit.lexicon.headwords import headwords
from bitextkit.phrases.extraction import extract, ngrams_of
from bitextkit.phrases.long_pairs import without_skipped_pairs
from bitextkit.results.lexicon import Entry
from bitextkit.results.links import Links
from bitextkit.results.phrase_table import SOURCE, TARGET, Phrases, PhraseTable
from bitextkit.text.scripts import joiner

_LONGEST = 4
_LEAST_COUNT = 3
_LEAST_SHARE = 0.25
_LEAST_COHESION, _LEAST_COHESION_UNLINKED = 0.1, 0.5
_FUNCTION_WORDS = 40  # The commonest words are taken for those, up to a twentieth of the vocabulary.
_LEADING = 0.8  # A term with this share of the best single word's count goes before it.


def _term_like(side: Phrases, counts: Ints, is_linked: Bools) -> Bools:
    frequencies = np.bincount(side.tokens)
    function_words = np.argsort(-frequencies, kind="stable")[: min(_FUNCTION_WORDS, len(frequencies) // 20)]
    marks_before = offsets_of(np.array([not word for word in side.words])[side.tokens])
    stops = side.starts + side.lengths
    ends = np.stack([side.starts, stops - 1])
    cohesion = counts / np.sqrt(frequencies[side.tokens[ends]].prod(axis=0))
    has_content_ends = ~np.isin(side.tokens[ends], function_words).any(axis=0)
    has_no_marks = marks_before[stops] == marks_before[side.starts]
    holds_together = (cohesion >= _LEAST_COHESION) & is_linked[ends].all(axis=0) | (cohesion > _LEAST_COHESION_UNLINKED)
    return has_content_ends & has_no_marks & holds_together


def _select_terms(table: PhraseTable) -> PhraseTable:
    has_several_words = np.maximum(table.sides[SOURCE].lengths, table.sides[TARGET].lengths) > 1
    recurs = (table.counts >= _LEAST_COUNT) & (table.probabilities.min(axis=1) >= _LEAST_SHARE)
    table = table.select(has_several_words & recurs)
    source, target = table.sides
    linked_sources = table.links.lengths > 0
    linked_targets = np.bincount(table.links.values, minlength=len(target.tokens)) > 0
    return table.select(
        _term_like(source, table.counts, linked_sources) & _term_like(target, table.counts, linked_targets)
    )


def _as_written(phrase: str) -> str:
    """Scripts without blanks get none."""
    return reduce(lambda before, word: before + joiner(before, word) + word, phrase.split(" "))


def _find_terms(links: Links) -> list[Entry]:
    links = without_skipped_pairs(links)
    links = Links(headwords(links.source), headwords(links.target), links.cells, links.scores)
    ngrams = ngrams_of(links, _LONGEST)
    table = _select_terms(extract(links, ngrams))
    scores = confidence(table.counts, *table.totals.T).tolist()
    examples = (ngrams[SOURCE].text.offsets.searchsorted(table.sides[SOURCE].starts, "right") - 1).tolist()
    return [
        Entry(
            source=_as_written(term.source),
            target=_as_written(term.target),
            forward=term.probabilities[SOURCE],
            backward=term.probabilities[TARGET],
            links=term.occurrences,
            confidence=score,
            source_example=links.source.sentences[example],
            target_example=links.target.sentences[example],
        )
        for term, score, example in zip(table, scores, examples, strict=True)
    ]


def with_terms(word_entries: Sequence[Entry], links: Links) -> list[Entry]:
    """Add the terms to a dictionary of single words."""
    words = list(word_entries)
    best_count = {entry.source: entry.links for entry in reversed(words)}
    terms = sorted(_find_terms(links), key=lambda term: -term.links)
    leading = [term for term in terms if term.links >= _LEADING * best_count.get(term.source, 0)]
    return sorted(dict.fromkeys(leading + words + terms), key=lambda entry: entry.source)
