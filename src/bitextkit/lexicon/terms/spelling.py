"""Spans of tokens as a glossary prints them: in their usual case, with blanks only where the text has them."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from bitextkit.core.arrays import Ints, offsets_of
from bitextkit.lexicon.grouping import NONE, GroupCounts, best_in_groups, number_spans
from bitextkit.lexicon.terms.sides import AnalyzedSide
from bitextkit.lexicon.terms.spans import Occurrences
from bitextkit.results.tokens import find_spans

_UNTELLING_VOTE = 2**-20  # Of a sentence's first word or a heading, for its case.


class SpanSpellings:
    """Some spans, sorted by their words. Those that differ only in case have one spelling."""

    def __init__(self, side: AnalyzedSide, spans: Occurrences) -> None:
        self._side = side
        self._spans = spans
        self.of_span = number_spans(side.words, spans.starts, spans.stops)
        self._texts: dict[int, str] = {}
        cases = GroupCounts.of(
            self.of_span,
            number_spans(side.text.ids.values, spans.starts, spans.stops),
            np.where(side.shows_case[spans.starts], 1 / side.copies_of_sentence(spans.starts), _UNTELLING_VOTE),
        )
        merits = cases.counts[cases.row_of_item] + side.shows_case[spans.starts] * _UNTELLING_VOTE / 2
        self._model_span = best_in_groups(self.of_span, merits, int(self.of_span.max(initial=0)) + 1)

    @cached_property
    def _usual_forms(self) -> Ints:
        side = self._side
        forms = GroupCounts.of(side.words[side.shows_case], side.text.ids.values[side.shows_case])
        best = best_in_groups(forms.groups, forms.counts, len(side.headwords))
        return np.append(forms.values, NONE)[best]

    def letters(self) -> Ints:
        """Return each span's."""
        letters_before = offsets_of(self._side.letters[self._side.words])
        return letters_before[self._spans.stops] - letters_before[self._spans.starts]

    def text(self, spelling: int) -> str:
        if spelling not in self._texts:
            span = self._model_span[spelling]
            self._texts[spelling] = self._written(int(self._spans.starts[span]), int(self._spans.stops[span]))
        return self._texts[spelling]

    def _written(self, start: int, stop: int) -> str:
        """A span that never stands in the midst of a sentence gets the case that its words have elsewhere."""
        side = self._side
        forms = side.text.ids.values[start:stop]
        if not side.shows_case[start]:
            usual = self._usual_forms[side.words[start:stop]]
            forms = np.where(usual == NONE, forms, usual)
        words = [side.text.forms[form] for form in forms.tolist()]
        if len(words) == 1:
            return words[0]
        sentence = int(side.sentences[start])
        first = start - int(side.text.ids.offsets[sentence])
        text = side.text.sentences[sentence]
        places = find_spans(text, side.text.pieces(sentence)[: first + len(words)])[first:]
        gaps = [text[end:next_start] for (_, end), (next_start, _) in pairwise(places)]
        blanks = [" " if any(map(str.isspace, gap)) else "" for gap in gaps]
        return "".join(blank + word for blank, word in zip(["", *blanks], words, strict=True))
