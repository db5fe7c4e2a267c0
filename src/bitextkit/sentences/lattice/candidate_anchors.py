"""Candidate anchors from words and from vectors: points that the path may pass, wherever in the documents they lie.

Each source sentence names the target sentence that shares most of its rare terms, weighed by their inverse document
frequency, and its nearest neighbour by vectors. A candidate weighs more the further it is ahead of the runners-up.
"""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.kernel import kernel
from bitextkit.core.pair_index import group_by
from bitextkit.core.threads import parallel_map
from bitextkit.sentences.inputs.side import Sides, section_corners
from bitextkit.vectors.neighbours import nearest
from bitextkit.words.counts import WordPairs

_COMMONEST = 40  # A term in more sentences of a section makes no anchors.
_RUNNER_UP_SHARE = 0.7
# A candidate that is this far ahead weighs 1.
_WORD_MARGIN = 8.0
_COSINE_MARGIN = 0.15
_HEAVIEST = 2
_MOST_QUERIES = 2000
_SENTENCES_AT_ONCE = 6000


class Anchors(NamedTuple):
    points: Ints
    weights: Floats
    """How sure each is."""

    @classmethod
    def join(cls, *parts: Anchors) -> Anchors:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @classmethod
    def after(cls, sources: Ints, targets: Ints, weights: Floats) -> Anchors:
        """Return the points after these pairs of sentences."""
        return cls(np.stack([sources, targets], axis=1) + 1, weights)


@kernel
def _best_partners(
    offsets: Ints, terms: Ints, sections: Ints, translation_offsets: Ints, translations: Ints, posting_offsets: Ints,
    postings: Ints, target_sections: Ints, cursors: Ints, scores: Floats, stamps: Ints, partners: Ints, margins: Floats,
) -> None:  # fmt: skip
    """Fill `partners` and `margins`.

    `postings` lists each target term's sentences, and `cursors` moves through them section by section. `stamps` holds
    the source item that last added to each target sentence's score.
    """
    for sentence in range(len(sections)):
        section_start = target_sections[sections[sentence]]
        section_stop = target_sections[sections[sentence] + 1]
        best = runner_up = 0.0
        for item in range(offsets[sentence], offsets[sentence + 1]):
            for n in range(translation_offsets[terms[item]], translation_offsets[terms[item] + 1]):
                term = translations[n]
                while cursors[term] < posting_offsets[term + 1] and postings[cursors[term]] < section_start:
                    cursors[term] += 1
                start = stop = cursors[term]
                if start + _COMMONEST < posting_offsets[term + 1] and postings[start + _COMMONEST] < section_stop:
                    continue
                while stop < posting_offsets[term + 1] and postings[stop] < section_stop:
                    stop += 1
                idf = np.log((section_stop - section_start) / max(stop - start, 1))
                for target in postings[start:stop]:
                    if stamps[target] < offsets[sentence]:
                        scores[target] = 0
                    if stamps[target] != item:  # Several translations of one word count once.
                        stamps[target] = item
                        scores[target] += idf
                    if target == partners[sentence]:
                        best = scores[target]
                    elif scores[target] > best:
                        runner_up = best
                        best = scores[target]
                        partners[sentence] = target
                    else:
                        runner_up = max(runner_up, scores[target])
        margins[sentence] = best - _RUNNER_UP_SHARE * runner_up


def _by_words(sides: Sides, sure: WordPairs) -> Anchors:
    source, target = sides
    translations = group_by(sure.source, len(source.terms)).mapped(sure.target)
    postings = group_by(target.bags.values, len(target.terms)).mapped(target.bags.rows)
    partners = np.full(len(source), -1)
    margins = np.zeros(len(source))
    bags, sections, target_sections = source.bags, source.sections, target.section_offsets

    def find_partners(start: int) -> None:
        rows = slice(start, start + _SENTENCES_AT_ONCE)
        scratch = postings.offsets.copy(), np.zeros(len(target)), np.full(len(target), -1)
        _best_partners(
            bags.offsets[start:], bags.values, sections[rows], translations.offsets, translations.values,
            postings.offsets, postings.values, target_sections, *scratch, partners[rows], margins[rows],
        )  # fmt: skip

    list(parallel_map(find_partners, range(0, len(source), _SENTENCES_AT_ONCE)))
    clear = np.flatnonzero(margins > 1)
    return Anchors.after(clear, partners[clear], np.minimum(margins[clear] / _WORD_MARGIN, _HEAVIEST))


def _by_vectors(sides: Sides) -> list[Anchors]:
    """Return those of each section."""
    source, target = sides
    by_section = []
    for (top, left), (bottom, right) in pairwise(section_corners(sides)):
        if bottom > top and right - left > 2:
            queries = np.arange(top, bottom, (bottom - top) // _MOST_QUERIES + 1)  # A sample keeps the time linear.
            neighbours, cosines = nearest(source.vectors[queries], target.vectors[left:right], 3)
            margins = (cosines[:, 0] - cosines[:, 1:].mean(axis=1)) / _COSINE_MARGIN
            clear = margins > 0.5
            weights = margins[clear].clip(max=_HEAVIEST)
            by_section.append(Anchors.after(queries[clear], left + neighbours[clear, 0], weights))
    return by_section


def candidate_anchors(sides: Sides, sure: WordPairs) -> Anchors:
    """Return the points after source sentences and their likeliest partners, by the `sure` pairs or by vectors."""
    by_vectors = _by_vectors(sides) if sides[0].vectors.size else []
    return Anchors.join(_by_words(sides, sure), *by_vectors)
