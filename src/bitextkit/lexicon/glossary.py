"""A glossary from a bitext."""

import numpy as np

from bitextkit.core.arrays import ranges
from bitextkit.core.errors import BitextkitError, checked_keywords
from bitextkit.core.threads import use_threads
from bitextkit.lexicon.terms.candidates import TermCandidates
from bitextkit.lexicon.terms.entries import glossary_entries
from bitextkit.lexicon.terms.ranking import score_candidates
from bitextkit.lexicon.terms.sides import analyze
from bitextkit.results.bitext import Bitext, BitextLike, as_bitext
from bitextkit.results.lexicon import Glossary, Term
from bitextkit.results.links import Links
from bitextkit.results.tokens import TokenizedText
from bitextkit.text.tokens import tokenize_all
from bitextkit.words.model import links_for, train_words

LEAST_PHRASE_COUNT = 3
_LEAST_SCORE = 0.1
_LISTED = 1000
_SAMPLE_PAIRS = 50_000
_SAMPLE_STRETCHES = 100


def check_limit(limit: int | None) -> None:
    if limit is not None and (not isinstance(limit, int | np.integer) or limit < 1):
        raise BitextkitError(f"The limit is a number of terms, 1 or more, and not {limit!r}.")


def find_terms(
    links: Links, limit: int | None = None, general: TokenizedText | None = None, *, phrases_only: bool = False
) -> list[Term]:
    """Return the best terms, in order. A phrase has several tokens on a side, and occurs three times."""
    sides = analyze(links)
    if not all(side.is_content.any() for side in sides):
        return []
    candidates = TermCandidates.of(*sides)
    if not len(candidates.is_usual):
        return []
    scores = score_candidates(candidates, sides, general)
    is_wanted = scores >= _LEAST_SCORE
    if phrases_only:
        is_wanted &= candidates.is_phrase() & (candidates.counts >= LEAST_PHRASE_COUNT)
    wanted = np.flatnonzero(is_wanted)
    chosen = wanted[np.argsort(-scores[wanted], kind="stable")[:limit]]
    if not len(chosen):
        return []
    return glossary_entries(candidates.select(chosen, len(scores)), scores[chosen], sides)


@checked_keywords
def extract_terms(
    bitext: BitextLike,
    links: Links | None = None,
    *,
    parallel: BitextLike | None = None,
    limit: int | None = _LISTED,
    threads: int | None = None,
) -> Glossary:
    """Return the subject's terms of one to five words with their translations, the most telling first.

    Without `links`, the bitext is aligned first. `parallel` is general text in the same languages: aligning learns
    from it, and words that are common there rank lower. At most `limit` terms are returned, or all with None.
    """
    check_limit(limit)
    bitext = as_bitext(bitext)
    general = None if parallel is None else as_bitext(parallel) or None
    with use_threads(threads):
        if links is None:
            links = train_words(bitext, parallel=general).align_all(bitext)
        general_source = tokenize_all(general.sources, tokenized=general.tokenized) if general else None
        terms = find_terms(links_for(bitext, links), limit, general_source)
    return Glossary(terms, bitext.source_language, bitext.target_language)


def sampled_glossary(bitext: Bitext, links: Links) -> Glossary:
    """Return the glossary at a bounded cost: that of 50,000 pairs, in stretches from all over a larger corpus."""
    if len(links) > _SAMPLE_PAIRS:
        length = _SAMPLE_PAIRS // _SAMPLE_STRETCHES
        starts = np.linspace(0, len(links) - length, _SAMPLE_STRETCHES).astype(np.int64)
        links = links.select(ranges(starts, np.full(_SAMPLE_STRETCHES, length)))
    return Glossary(find_terms(links, _LISTED), bitext.source_language, bitext.target_language)
