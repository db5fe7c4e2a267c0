"""Cleaning aligned documents: which of their beads a careful person would leave out, and why.

    1. the rules that `score` goes by                                      (rules.py)
    2. documents that were paired by a guess, and share too little text
    3. repeats                                                             (repeats.py)
    4. the classifier, for the pairs that the sentence aligner doubts      (score.py)

The classifier's word model learns from those pairs and a sample of the others, and is thrown away. So it costs little,
and the run's own model never sees what it rejects.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Ints
from bitextkit.core.errors import collecting_warnings
from bitextkit.core.threads import side_by_side
from bitextkit.filtering.layout import without_list_markers
from bitextkit.filtering.repeats import is_repeat, pair_hashes, text_hashes
from bitextkit.filtering.rules import rule_faults
from bitextkit.filtering.score import score_pairs
from bitextkit.results.bitext import Bitext
from bitextkit.results.places import documents_of
from bitextkit.results.scored_pairs import (
    CODE_OR_CONTENTS,
    DELETED_IN_REVIEW,
    DOCUMENTS_DIFFER,
    KEPT,
    LOW_SCORE,
    NO_WORDS,
    REPEATED,
    UNTRANSLATED,
)
from bitextkit.sharding.map import map_shards
from bitextkit.sharding.paged import PAGE_ITEMS, Pager, byte_sizes, rows_of
from bitextkit.words.tokenized_corpus import cut_pairs, tokenize_sides

_LEAST_MATCHED_SHARE = 0.4
# Pairs that score between these two are doubted only if they are among the least sure, which bounds the time.
_DOUBTFUL_SCORE = 0.9
_SURE_SCORE = 0.99
_LEAST_SURE_SHARE = 0.06
_LEAST_PAIRS_TO_JUDGE = 200
_SAMPLE_SHARE = 0.04
_SMALLEST_SAMPLE = 2000  # With fewer, good pairs in a language like Myanmar are lost.
_LARGEST_SAMPLE = 5000
_LEAST_PROBABILITY = 0.4  # Lower than for `score`, since the sentence aligner has spoken for these pairs.


class _Findings(NamedTuple):
    reasons: Ints
    hashes: Ints


def _examine(tokenized: bool, sentences: tuple[Sequence[str], Sequence[str]]) -> _Findings:
    pairs = list(map(without_list_markers, *sentences))
    sources, targets = [source for source, _ in pairs], [target for _, target in pairs]
    return _Findings(
        *side_by_side(
            lambda: rule_faults(tokenize_sides(sources, targets, tokenized)),
            lambda: pair_hashes(text_hashes(sources), text_hashes(targets)),
        )
    )


def _in_wrong_documents(aligned: Bitext, reasons: Ints, hashes: Ints, guessed: Bools) -> Bools:
    """Mark the beads of guessed document pairs in which neither side is matched well.

    Copied text speaks for a pairing. Text that other document pairs have too, such as a site's menus, says nothing.
    """
    documents = documents_of(aligned.places)
    matched = np.isin(reasons, [KEPT, UNTRANSLATED])
    _, firsts, texts = np.unique(hashes, return_index=True, return_inverse=True)
    in_several_documents = np.bincount(texts, documents != documents[firsts][texts]) > 0
    telling = ~in_several_documents[texts] & ~np.isin(reasons, [NO_WORDS, CODE_OR_CONTENTS])
    wrong = guessed.copy()
    for sizes in byte_sizes(aligned.sources), byte_sizes(aligned.targets):
        total = np.bincount(documents, sizes * telling, len(guessed))
        wrong &= np.bincount(documents, sizes * (telling & matched), len(guessed)) < _LEAST_MATCHED_SHARE * total
    return wrong[documents]


def _judge_doubted(aligned: Bitext, reasons: Ints, protected: Bools, threshold: float) -> None:
    """Fill in the reasons of the doubted pairs that the classifier rejects."""
    kept = np.flatnonzero(reasons == KEPT)
    if len(kept) < _LEAST_PAIRS_TO_JUDGE:
        return
    scores = aligned.scores[kept]
    is_doubted = (scores < np.quantile(scores, _LEAST_SURE_SHARE).clip(_DOUBTFUL_SCORE, _SURE_SCORE)) & ~protected[kept]
    doubted, sure = kept[is_doubted], kept[~is_doubted]
    if not len(doubted) or not len(sure):
        return
    sample_size = min(int(np.clip(_SAMPLE_SHARE * len(kept), _SMALLEST_SAMPLE, _LARGEST_SAMPLE)), len(sure))
    sample = sure[np.linspace(0, len(sure) - 1, sample_size, dtype=int)]
    least = min(threshold, _LEAST_PROBABILITY)
    with collecting_warnings():  # They would be about a model that the user never sees.
        verdicts = score_pairs(
            aligned.select(doubted), parallel=aligned.select(sample), threshold=least, keep_repeats=True
        )
    reasons[doubted] = verdicts.reasons


def junk_reasons(aligned: Bitext, known: Ints, protected: Bools, threshold: float, guessed: Bools | None) -> Ints:
    """Return each bead's reason as a position in `REASONS`. A `protected` bead gets no new one.

    The `known` reasons stay, but a rule says more than a low score. `guessed` marks the document pairs that may not
    belong together. It is None for mined pairs, whose documents need not match and which a classifier has chosen.
    """
    _, shards = cut_pairs(aligned)
    parts = map_shards(partial(_examine, aligned.tokenized), shards, "Cleaning")
    findings = _Findings(*map(np.concatenate, zip(*(part() for part in parts), strict=True)))
    breaks_rule = (findings.reasons != KEPT) & np.isin(known, [KEPT, LOW_SCORE]) & ~protected
    reasons = np.where(breaks_rule, findings.reasons, known)
    if guessed is not None and guessed.any():
        in_wrong_documents = _in_wrong_documents(aligned, reasons, findings.hashes, guessed)
        reasons[in_wrong_documents & ~protected & (known != DELETED_IN_REVIEW)] = DOCUMENTS_DIFFER
    kept = np.flatnonzero(reasons == KEPT)
    reasons[kept[is_repeat(findings.hashes[kept], protected[kept])]] = REPEATED
    if guessed is not None:
        _judge_doubted(aligned, reasons, protected, threshold)
    return reasons


def without_markers(corpus: Bitext, verbatim: Bools) -> Bitext:
    """Take the bullets off the pairs that are items of a list, unless they must stay `verbatim`."""
    sources, targets = Pager[str](), Pager[str]()
    rows = zip(corpus.sources, corpus.targets, rows_of(verbatim), strict=True)
    pairs = ((source, target) if stays else without_list_markers(source, target) for source, target, stays in rows)
    while page := list(islice(pairs, PAGE_ITEMS)):
        sources.extend(source for source, _ in page)
        targets.extend(target for _, target in page)
    return replace(corpus, sources=sources.finish(), targets=targets.finish())
