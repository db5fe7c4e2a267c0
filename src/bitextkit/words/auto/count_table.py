"""Link counts of word pairs, summed at each level of their forms."""

from __future__ import annotations

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.pair_index import PairIndex
from bitextkit.core.threads import parallel_map
from bitextkit.text.string_similarity import similarity
from bitextkit.words.auto.backoff import LEVELS, LONG_STEM, Forms, Language
from bitextkit.words.auto.candidates import StemPairs, strength
from bitextkit.words.auto.emissions import PairCounts, WordCounts
from bitextkit.words.counts import WordPairs

# What an entry of the user's dictionary counts for, on the scale of spelling and of association.
_LISTED_LIKENESS = {LONG_STEM: 0.7, LEVELS - 1: 0.9}
_LISTED_STRENGTH = 0.05
_PAIRS_AT_ONCE = 50_000


def stem_pairs(source: Language, target: Language, linked: WordPairs, listed: WordPairs) -> list[StemPairs]:
    """Return the associations that counted links and dictionary entries imply."""
    first, second = source.forms.search_stems, target.forms.search_stems
    stems = WordPairs.merged(WordPairs(first[linked.source], second[linked.target], linked.counts))
    counts = np.maximum(stems.counts - 0.5, stems.counts / 10)  # A single link may be an accident.
    strengths = strength(counts, source.search_frequencies[stems.source], target.search_frequencies[stems.target])
    return [
        StemPairs(stems.source, stems.target, strengths),
        StemPairs(first[listed.source], second[listed.target], np.minimum(listed.counts, 1) * _LISTED_STRENGTH),
    ]


def _in_parts(count: int) -> list[slice]:
    return [slice(n, n + _PAIRS_AT_ONCE) for n in range(0, count or 1, _PAIRS_AT_ONCE)]


class Table:
    def __init__(self, source: Language, target: Language, pairs: WordPairs, listed: WordPairs) -> None:
        """`pairs` are the linked word pairs and `listed` those of the user's dictionary."""
        counts, languages = pairs.counts.astype(np.float64, copy=False), (source, target)
        self._total = max(float(counts.sum()), 1.0)
        self._frequencies = [language.form_frequencies for language in languages]
        self._linked = [
            language.sum_by_form(np.bincount(words, counts, len(language.words)))
            for language, words in zip(languages, pairs, strict=False)
        ]
        # All levels' forms are numbered in one sequence, so one index serves. Adding in parts keeps it small.
        self._index, sums = PairIndex(), []
        for level in range(LEVELS):
            first, second, before = (
                source.forms.ids[:, level].copy(),
                target.forms.ids[:, level].copy(),
                len(self._index),
            )
            parts = (
                (first.take(pairs.source[part]), second.take(pairs.target[part])) for part in _in_parts(len(counts))
            )
            slots = np.concatenate([self._index.add(*part) for part in parts])
            sums.append(np.bincount(slots - before, counts).astype(np.float32))
        self._sums = np.concatenate([*sums, np.zeros(1, np.float32)])  # The last stands for the unknown pair, -1.
        self._listed = PairIndex()
        for level in _LISTED_LIKENESS:
            self._listed.add(source.forms.ids[listed.source, level], target.forms.ids[listed.target, level])

    def word_counts(self, side: int, forms: Forms) -> WordCounts:
        frequencies = self._frequencies[side].take(forms.ids)
        return WordCounts.of(frequencies, self._linked[side].take(forms.ids), self._total)

    def _likeness(self, forms: tuple[Forms, Forms], source: Ints, target: Ints) -> Floats:
        likeness = similarity(forms[0].spellings, forms[1].spellings, source, target)
        if len(self._listed):
            for level, value in _LISTED_LIKENESS.items():
                found = self._listed.find(forms[0].ids[source, level], forms[1].ids[target, level]) >= 0
                likeness[found] = np.maximum(likeness[found], value)
        return likeness

    def look_up(self, forms: tuple[Forms, Forms], source: Ints, target: Ints) -> PairCounts:
        """Return what is known of any pairs of the words that `forms` describes."""
        counts = self._index.gather(self._sums, forms[0].ids, source, forms[1].ids, target)
        return PairCounts(counts, self._likeness(forms, source, target))

    def look_up_many(self, forms: tuple[Forms, Forms], source: Ints, target: Ints) -> PairCounts:
        found, parts = (
            PairCounts(np.empty((len(source), LEVELS), np.float32), np.empty(len(source), np.float32)),
            _in_parts(len(source)),
        )
        for part, own in zip(
            parts, parallel_map(lambda rows: self.look_up(forms, source[rows], target[rows]), parts), strict=True
        ):
            found.counts[part], found.likeness[part] = own
        return found


class ReadyTable:
    """A table with the answers ready for its own word pairs, which most look-ups are for."""

    def __init__(self, table: Table, forms: tuple[Forms, Forms], pairs: WordPairs) -> None:
        self._table, self._rows = table, PairIndex()
        self._rows.add(forms[0].ids[pairs.source, -1], forms[1].ids[pairs.target, -1])
        # A spare last row is taken for any other pair, and then overwritten.
        self._answers = table.look_up_many(forms, np.pad(pairs.source, (0, 1)), np.pad(pairs.target, (0, 1)))

    def look_up(self, forms: tuple[Forms, Forms], source: Ints, target: Ints) -> PairCounts:
        rows = self._rows.find(forms[0].ids[source, -1], forms[1].ids[target, -1]).astype(np.intp)
        found, rest = PairCounts(*(own.take(rows, axis=0) for own in self._answers)), np.flatnonzero(rows < 0)
        found.counts[rest], found.likeness[rest] = self._table.look_up(forms, source.take(rest), target.take(rest))
        return found
