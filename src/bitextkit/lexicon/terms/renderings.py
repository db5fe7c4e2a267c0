"""How each occurrence of a candidate was translated: the target span that its links cover."""

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Ints
from bitextkit.lexicon.grouping import NONE, GroupCounts, number_spans
from bitextkit.lexicon.terms.sides import AnalyzedSide
from bitextkit.lexicon.terms.spans import Occurrences, recurring_spans

_LONGEST_TRANSLATION = 8
_NO_TOKEN = np.iinfo(np.int32).max
_WIDENING_SHARE = 0.7
_WIDENINGS = 2
_LONGEST_STEP = 3  # Over two function words.
_SURE_LINK = 0.7


class _Reach(NamedTuple):
    """For each token or span, the first and the last token of the other side that it is linked to."""

    first: Ints
    last: Ints

    @classmethod
    def of_tokens(cls, side: AnalyzedSide, other: AnalyzedSide, links: Bools) -> "_Reach":
        reach = cls(np.full(len(side.words), _NO_TOKEN, np.int32), np.full(len(side.words), NONE, np.int32))
        tokens = side.linked_tokens[links]
        partners = other.linked_tokens[links].astype(np.int32)
        np.minimum.at(reach.first, tokens, partners)
        np.maximum.at(reach.last, tokens, partners)
        return reach

    def of_spans(self, starts: Ints, stops: Ints) -> "_Reach":
        reach = _Reach(self.first[starts], self.last[starts])
        for offset in range(1, int((stops - starts).max(initial=0))):
            tokens = np.minimum(starts + offset, stops - 1)
            np.minimum(reach.first, self.first[tokens], out=reach.first)
            np.maximum(reach.last, self.last[tokens], out=reach.last)
        return reach


class Renderings(NamedTuple):
    """The occurrences that have a translation, row by row."""

    source: Occurrences
    target: Occurrences
    """Two spans have the same number if their content words have the same lemmas."""
    target_counts: Ints
    """For each such number, how often the whole target has it."""

    def take(self, rows: Ints | Bools) -> "Renderings":
        return Renderings(self.source.take(rows), self.target.take(rows), self.target_counts)


def _widened(candidates: Ints, edges: Ints, step: int, target: AnalyzedSide, is_free: Bools) -> Ints:
    """Move each span's edge over the next content word, if that is unlinked and nearly always stands there.

    Links often miss half of a compound, as "base" in "base de données".
    """
    places = np.clip(target.content_before[edges] + step, 0, len(target.content_tokens) - 1)
    neighbours = target.content_tokens[places]
    is_near = (np.abs(neighbours - edges) <= _LONGEST_STEP) & (target.stretches[neighbours] == target.stretches[edges])
    rows = np.flatnonzero(is_near & (neighbours != edges) & is_free[neighbours])
    votes = 1 / target.copies_of_sentence(edges)
    kinds = GroupCounts.of(candidates, target.lemmas[edges], votes)
    beside = GroupCounts.of(kinds.row_of_item[rows], target.lemmas[neighbours[rows]], votes[rows])
    is_usual = beside.counts >= np.maximum(_WIDENING_SHARE * kinds.counts[beside.groups], 1.5)
    rows = rows[is_usual[beside.row_of_item]]
    edges = edges.copy()
    edges[rows] = neighbours[rows]
    return edges


def _numbered(target: AnalyzedSide, starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """Number the spans by their content words, and count each number in the whole text."""
    lemmas = target.lemmas[target.content_tokens]
    anywhere = np.ones(len(lemmas), bool)
    goes_on = np.diff(target.stretches[target.content_tokens], append=-1) == 0
    firsts = target.content_before[starts]
    ends = target.content_before[stops]
    recurring = recurring_spans(lemmas, anywhere, goes_on, anywhere, int((ends - firsts).max(initial=1)))
    numbers = number_spans(lemmas, np.concatenate([firsts, recurring.starts]), np.concatenate([ends, recurring.stops]))
    counts = np.bincount(numbers[len(starts) :], minlength=numbers.max(initial=0) + 1)
    return numbers[: len(starts)], np.maximum(counts, 1)


def find_renderings(occurrences: Occurrences, source: AnalyzedSide, target: AnalyzedSide) -> Renderings:
    """A translation has no punctuation, and none of its words but a particle is linked outside the occurrence."""
    of_content = source.is_content[source.linked_tokens] & target.is_content[target.linked_tokens]
    of_particle = source.is_particle[source.linked_tokens] | target.is_particle[target.linked_tokens]
    forward = _Reach.of_tokens(source, target, of_content)
    backward = _Reach.of_tokens(target, source, of_content | (~of_particle & (source.link_scores >= _SURE_LINK)))
    reach = forward.of_spans(occurrences.starts, occurrences.stops)
    rows = np.flatnonzero((reach.last != NONE) & (reach.last - reach.first < _LONGEST_TRANSLATION))
    back = backward.of_spans(reach.first[rows], reach.last[rows] + 1)
    stays_within = (back.first >= occurrences.starts[rows]) & (back.last < occurrences.stops[rows])
    is_unbroken = target.stretches[reach.first[rows]] == target.stretches[reach.last[rows]]
    rows = rows[stays_within & is_unbroken]

    occurrences = occurrences.take(rows)
    first = reach.first[rows]
    last = reach.last[rows]
    is_free = backward.last == NONE
    for _ in range(_WIDENINGS):
        first = _widened(occurrences.numbers, first, -1, target, is_free)
        last = _widened(occurrences.numbers, last, 1, target, is_free)
    numbers, counts = _numbered(target, first, last + 1)
    return Renderings(occurrences, Occurrences(first, last + 1, numbers), counts)
