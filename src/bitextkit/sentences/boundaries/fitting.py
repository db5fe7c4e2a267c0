"""Cutting documents where an earlier alignment had cut them, so that its pairs are runs of whole sentences again."""

from collections.abc import Iterable, Sequence

import numpy as np

from bitextkit.core.arrays import Ints
from bitextkit.results.document import DocumentPair
from bitextkit.sentences.boundaries.candidates import NEW_KINDS, Spacing, mostly_unmarked
from bitextkit.sentences.boundaries.edits import NO_EDITS, edits_at
from bitextkit.sentences.boundaries.pieces import candidates_in
from bitextkit.sentences.finder import MOST_MISSED, Finder
from bitextkit.sentences.inputs.layout import Layout


def _all_found(sentences: Iterable[str], texts: Iterable[str]) -> bool:
    finder = Finder(sentences)
    return all(finder.find(text) is not None for text in texts)


def cuts_to_fit(pairs: Sequence[DocumentPair], side: int, texts: Sequence[str], needed: Sequence[bool]) -> Ints:
    """Return the edits that cut one side at both ends of each `needed` text, where the aligner could have.

    The `texts` are in the documents' order, and the others tell repeated ones apart.
    """
    if not any(pair[side].may_be_resplit for pair in pairs):
        return NO_EDITS
    layout = Layout(pairs)
    sentences = layout.sentences(side)
    if _all_found(sentences, (text for text, is_needed in zip(texts, needed, strict=True) if is_needed)):
        return NO_EDITS
    spacing = Spacing.WORDS if mostly_unmarked(texts) or mostly_unmarked(sentences) else Spacing.MARKS
    pieces, offsets, kinds = candidates_in(layout, side, spacing)
    finder = Finder(pieces)
    ends = []
    missed = 0
    for text, is_needed in zip(texts, needed, strict=True):
        if is_needed or missed < MOST_MISSED:
            run = finder.find(text, anywhere=is_needed)
            missed += run is None
            if run is not None and is_needed:
                ends += [run.start, run.stop]
    by_rules = kinds < NEW_KINDS
    positions = np.unique(np.array(ends, np.int64))
    return edits_at(layout, side, by_rules, offsets, positions[~by_rules[positions]])
