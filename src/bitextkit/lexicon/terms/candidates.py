"""The runs of words that could be terms."""

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Ints
from bitextkit.lexicon.grouping import NONE, GroupCounts, best_in_groups, group_means
from bitextkit.lexicon.terms.renderings import Renderings, find_renderings
from bitextkit.lexicon.terms.sides import AnalyzedSide
from bitextkit.lexicon.terms.spans import LEAST_COUNT, Occurrences, recurring_spans

_LONGEST_TERM = 5


class TermCandidates(NamedTuple):
    """The spans that were translated in the same way more than once, numbered without gaps."""

    occurrences: Occurrences
    renderings: Renderings
    is_usual: Bools
    """For each rendering, whether it is its candidate's commonest."""

    @classmethod
    def of(cls, source: AnalyzedSide, target: AnalyzedSide) -> "TermCandidates":
        may_start = source.is_content & ~source.before(source.bound_to_next)
        may_end = source.is_content & ~source.bound_to_next
        spans = recurring_spans(source.lemmas, may_start, source.goes_on, may_end, _LONGEST_TERM)
        renderings = find_renderings(spans, source, target)
        pairs = GroupCounts.of(renderings.source.numbers, renderings.target.numbers)
        recurring = np.flatnonzero(pairs.counts >= LEAST_COUNT)
        span_count = int(spans.numbers.max(initial=0)) + 1
        best = best_in_groups(pairs.groups[recurring], pairs.counts[recurring], span_count)
        is_candidate = best != NONE
        is_usual = np.isin(pairs.row_of_item, recurring[best[is_candidate]], kind="table")
        return cls(spans, renderings, is_usual).select(np.flatnonzero(is_candidate), span_count)

    def select(self, chosen: Ints, count: int) -> "TermCandidates":
        """Keep these of `count` candidates, and number them in this order."""
        new_numbers = np.full(count, NONE, np.int32)
        new_numbers[chosen] = np.arange(len(chosen))
        occurrences = self.occurrences._replace(numbers=new_numbers[self.occurrences.numbers])
        source = self.renderings.source._replace(numbers=new_numbers[self.renderings.source.numbers])
        kept = source.numbers != NONE
        return TermCandidates(
            occurrences.take(occurrences.numbers != NONE),
            self.renderings._replace(source=source).take(kept),
            self.is_usual[kept],
        )

    @property
    def counts(self) -> Ints:
        """How often each occurs, with a translation or without."""
        return np.bincount(self.occurrences.numbers)

    def is_phrase(self) -> Bools:
        """Return whether each has several tokens, or its commonest translation mostly has."""
        source, target, _ = self.renderings.take(self.is_usual)
        is_long = (source.lasts > source.starts) | (target.lasts > target.starts)
        return group_means(source.numbers, is_long, len(self.counts)) > 0.5
