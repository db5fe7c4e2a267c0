"""What one side shows of each candidate, in the places where it has its commonest translation."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bitextkit.core.arrays import Array, Floats, Ints
from bitextkit.lexicon.grouping import GroupCounts, group_means, smoothed
from bitextkit.lexicon.terms.linked_text import BREAK, USUAL_SPREAD
from bitextkit.lexicon.terms.sides import AnalyzedSide
from bitextkit.lexicon.terms.spans import Occurrences

_FIGURE_OR_CODE = re.compile(r"\d|[/\\_=@$<>|]")
_LONG_WORD = 12


@dataclass(frozen=True)
class SpanFeatures:
    """Each feature has a value for each candidate."""

    side: AnalyzedSide
    spans: Occurrences
    candidates: Ints
    """For each span."""

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.candidates)

    @cached_property
    def ends(self) -> Ints:
        """The spans' first tokens, and their last."""
        return np.stack([self.spans.starts, self.spans.lasts])

    def mean(self, span_values: Array) -> Floats:
        return np.bincount(self.candidates, span_values) / self.counts

    def of_end_lemmas(self, lemma_values: Array) -> Array:
        return lemma_values[self.side.lemmas[self.ends]]

    def _neighbours(self, token_values: Array) -> tuple[Array, Array]:
        return self.side.before(token_values)[self.spans.starts], self.side.after(token_values)[self.spans.lasts]

    @cached_property
    def content_words(self) -> Floats:
        return self.mean(self.side.content_before[self.spans.stops] - self.side.content_before[self.spans.starts])

    def function_words(self) -> Floats:
        return self.mean(self.spans.stops - self.spans.starts) - self.content_words

    def nested_counts(self, across_function_word: bool = False) -> Ints:
        """Return how often the commonest content word stands on one side of it, if that is more than once."""
        side = self.side
        content = side.lemmas * side.is_content
        neighbours = self._neighbours(content)
        if across_function_word:
            is_function = ~side.is_content & (side.words != BREAK)
            left = (side.before(content + is_function * side.before(content)))[self.spans.starts]
            right = (side.after(content + is_function * side.after(content)))[self.spans.lasts]
            neighbours = left, right
        most = np.zeros(len(self.counts), np.int64)
        for lemmas in neighbours:
            longer = GroupCounts.of(self.candidates[lemmas != BREAK], lemmas[lemmas != BREAK])
            np.maximum.at(most, longer.groups, longer.counts)
        return np.where(most > 1, most, 0)

    def beside_figures(self) -> Floats:
        """Months, "Article" and the parts of a path stand there."""
        is_figure = self.side.of_forms(_FIGURE_OR_CODE.match) & (self.side.words == BREAK)
        return self.mean(np.logical_or(*self._neighbours(is_figure)))

    def leading_in(self) -> Floats:
        """Return how often it opens a longer sentence and is set off from the rest, as "However," is."""
        side = self.side
        is_set_off = side.opens_sentence[self.spans.starts] & ~side.goes_on[self.spans.lasts]
        tokens_left = side.text.ids.offsets[side.sentences[self.spans.starts] + 1] - self.spans.stops
        return self.mean(is_set_off & (tokens_left > 3))

    def closing(self) -> Floats:
        """Return how readily the last word closes a phrase anywhere in the text, as nouns do."""
        side = self.side
        size = len(side.headwords)
        lemmas = side.lemmas[side.follows_word]
        shares = group_means(lemmas, side.after(side.words)[side.follows_word] == BREAK, size)
        shares = smoothed(shares, np.bincount(lemmas, minlength=size), usual=0.15, doubt=2)
        return np.sqrt(self.mean(shares[side.lemmas[self.spans.lasts]]))

    def company(self, closing: Floats) -> list[Floats]:
        """Return how readily the other candidates close phrases that have the same words on their left, and right.

        So the text itself shows that "the" goes with nouns, and "shall" does not.
        """
        verdicts = []
        for lemmas in self._neighbours(self.side.lemmas):
            meetings = GroupCounts.of(self.candidates, lemmas)
            weights = meetings.counts / np.sqrt(self.counts[meetings.groups])
            votes = weights * (closing - closing.mean())[meetings.groups]
            other_votes = np.bincount(meetings.values, votes)[meetings.values] - votes
            other_weights = np.bincount(meetings.values, weights)[meetings.values] - weights
            of_neighbours = other_votes / (other_weights + 5)
            verdicts.append(np.bincount(meetings.groups, meetings.counts * of_neighbours) / (self.counts + 1))
        return verdicts

    def capitalized(self) -> Floats:
        usually = self.side.capitalized_shares[self.side.words[self.spans.starts]]
        here = (self.side.has_capital & self.side.shows_case)[self.spans.lasts]
        return self.mean(usually + here) / 2

    def spread(self) -> Floats:
        """Return that of the end word which keeps more to its passages."""
        return self.mean(self.of_end_lemmas(self.side.spread(self.side.lemmas, doubt=3)).min(axis=0)) - USUAL_SPREAD

    def word_length(self) -> Floats:
        return self.mean(np.log(np.clip(self.of_end_lemmas(self.side.letters), 1, _LONG_WORD)).mean(axis=0))

    def weak_ends(self) -> Floats:
        """Return how near an end comes to being a function word."""
        return np.maximum(self.mean(self.side.function_odds[self.side.words[self.ends]].max(axis=0)) + 1.5, 0)

    @cached_property
    def end_frequencies(self) -> list[Floats]:
        return list(map(self.mean, self.of_end_lemmas(np.bincount(self.side.lemmas))))
