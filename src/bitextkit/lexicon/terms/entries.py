"""A glossary's entries for the chosen candidates: headword, variants, translations and examples."""

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints
from bitextkit.lexicon.grouping import GroupCounts, best_in_groups
from bitextkit.lexicon.terms.candidates import TermCandidates
from bitextkit.lexicon.terms.consistency import Rendering, distinct_translations
from bitextkit.lexicon.terms.renderings import Renderings
from bitextkit.lexicon.terms.sides import AnalyzedSide
from bitextkit.lexicon.terms.spans import Occurrences
from bitextkit.lexicon.terms.spelling import SpanSpellings
from bitextkit.results.lexicon import Term, Translation

_EXAMPLE_TOKENS = 15
_SURE_LINK = 0.7
_DECISIVE = 1 << 20


def _best_spellings(groups: Ints, spellings: Ints, votes: Floats, costs: Floats | float = 0) -> Ints:
    """Return each group's spelling with the most votes, given each span's. A cost divides them by e to its power."""
    tally = GroupCounts.of(groups, spellings, votes)
    merits = np.log(tally.counts - 0.9)[tally.row_of_item] - costs
    return spellings[best_in_groups(groups, merits, int(groups.max()) + 1)]


def _is_surely_linked(side: AnalyzedSide, spans: Occurrences) -> Bools:
    is_sure = np.bincount(side.linked_tokens[side.link_scores >= _SURE_LINK], minlength=len(side.words)) > 0
    return is_sure[spans.starts] & is_sure[spans.lasts]


def _credible_pairs(pairs: GroupCounts, renderings: Renderings, sides: tuple[AnalyzedSide, AnalyzedSide]) -> Bools:
    """A translation must have sure links in two different sentences; for a term of several words, one will do."""
    source, target = sides
    spans = renderings.source
    is_sure = _is_surely_linked(source, spans) & _is_surely_linked(target, renderings.target)
    votes = is_sure * (1 / source.copies_of_sentence(spans.starts) + (spans.lasts > spans.starts))
    return np.bincount(pairs.row_of_item, votes) > 1 + 1e-9


class _Entries:
    """A pair is a candidate with one of its renderings."""

    def __init__(self, candidates: TermCandidates, sides: tuple[AnalyzedSide, AnalyzedSide]) -> None:
        self._source, self._target = sides
        self._occurrences, self._renderings, is_usual = candidates
        rendered, rendering, _ = self._renderings
        all_spans = Occurrences(*map(np.concatenate, zip(rendered, self._occurrences, strict=True)))
        self._source_spellings = SpanSpellings(self._source, all_spans)
        self._target_spellings = SpanSpellings(self._target, rendering)
        of_rendered, self._spelling_of_occurrence = np.split(self._source_spellings.of_span, [len(is_usual)])

        # A plain form is preferred: each further letter of an ending takes nearly three times the count.
        usual = np.flatnonzero(is_usual)
        letters = self._source_spellings.letters()[usual]
        self._headwords = _best_spellings(rendered.numbers[usual], of_rendered[usual], np.ones(len(usual)), letters)

        # A translation is given in the form that goes with the headword: singular with singular.
        self._pairs = GroupCounts.of(rendered.numbers, rendering.numbers)
        pairs = self._pairs.row_of_item
        has_headword = of_rendered == self._headwords[rendered.numbers]
        self._pair_spellings = _best_spellings(pairs, self._target_spellings.of_span, 1 + _DECISIVE * has_headword)

        is_as_given = has_headword.astype(int) + (self._target_spellings.of_span == self._pair_spellings[pairs])
        lengths = self._source.text.ids.lengths[self._source.sentences[rendered.starts]]
        merits = _DECISIVE * is_as_given - np.abs(lengths - _EXAMPLE_TOKENS)
        self._examples = rendering.take(best_in_groups(pairs, merits, len(self._pairs.counts)))

    def headwords(self) -> list[str]:
        return list(map(self._source_spellings.text, self._headwords.tolist()))

    def variants(self) -> list[list[str]]:
        variants: list[list[str]] = [[] for _ in self._headwords]
        forms = GroupCounts.of(self._occurrences.numbers, self._spelling_of_occurrence)
        rows = np.argsort(-forms.counts, kind="stable")
        rows = rows[forms.values[rows] != self._headwords[forms.groups[rows]]]
        for term, spelling in zip(forms.groups[rows].tolist(), forms.values[rows].tolist(), strict=True):
            variants[term].append(self._source_spellings.text(spelling))
        return variants

    def translations(self) -> list[list[Translation]]:
        renderings: list[list[Rendering]] = [[] for _ in self._headwords]
        is_credible = _credible_pairs(self._pairs, self._renderings, (self._source, self._target))
        for pair in np.argsort(-self._pairs.counts, kind="stable").tolist():
            count = int(self._pairs.counts[pair])
            rendering = Rendering(pair, count, bool(is_credible[pair]), self._content_words(pair))
            renderings[self._pairs.groups[pair]].append(rendering)
        return [list(map(self._translation, distinct_translations(of_term))) for of_term in renderings]

    def _content_words(self, pair: int) -> list[str]:
        target = self._target
        tokens = slice(self._examples.starts[pair], self._examples.stops[pair])
        return [target.headwords[word] for word in target.words[tokens][target.is_content[tokens]].tolist()]

    def _translation(self, rendering: Rendering) -> Translation:
        sentence = int(self._target.sentences[self._examples.starts[rendering.pair]])
        in_target = int(self._renderings.target_counts[self._pairs.values[rendering.pair]])
        return Translation(
            target=self._target_spellings.text(int(self._pair_spellings[rendering.pair])),
            occurrences=rendering.occurrences,
            target_occurrences=max(in_target, rendering.occurrences),
            source_example=self._source.text.sentences[sentence],
            target_example=self._target.text.sentences[sentence],
        )


def glossary_entries(
    candidates: TermCandidates, scores: Floats, sides: tuple[AnalyzedSide, AnalyzedSide]
) -> list[Term]:
    entries = _Entries(candidates, sides)
    translations = map(tuple, entries.translations())
    variants = map(tuple, entries.variants())
    return list(map(Term, entries.headwords(), scores.tolist(), candidates.counts.tolist(), translations, variants))
