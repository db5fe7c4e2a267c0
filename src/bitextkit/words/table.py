"""Link counts of word pairs, summed at each level of their forms."""

from __future__ import annotations

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.index import PairIndex
from bitextkit.core.threads import parallel_map
from bitextkit.words.candidates import StemPairs, strength
from bitextkit.words.emissions import PairCounts, WordCounts
from bitextkit.words.forms import LEVELS, LONG_STEM, Forms, Language
from bitextkit.words.spelling import similarity
from bitextkit.words.word_pairs import WordPairs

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


class Table:
    def __init__(
        self, source: Language, target: Language, pairs: WordPairs, listed: WordPairs, searchable: bool = True
    ) -> None:
        """`pairs` are the linked word pairs and `listed` those of the user's dictionary.

        Only `look_up` needs the table to be `searchable`, which takes much memory.
        """
        self._languages, self._words = (source, target), (pairs.source, pairs.target)

        # All levels' forms are numbered in one sequence, so one index serves. Adding in parts keeps it small.
        self._index, self._slots = PairIndex(), list[Ints]()
        for level in range(LEVELS if searchable else LEVELS - 1):
            first, second = source.forms.ids[:, level].copy(), target.forms.ids[:, level].copy()
            parts = ((first.take(pairs.source[part]), second.take(pairs.target[part])) for part in self._parts())
            self._slots.append(np.concatenate([self._index.add(*part) for part in parts]))
        if not searchable:
            self._slots.append(np.arange(len(pairs.counts), dtype=np.int32) + len(self._index))
        self._listed = PairIndex()
        for level in _LISTED_LIKENESS:
            self._listed.add(source.forms.ids[listed.source, level], target.forms.ids[listed.target, level])
        self.fill(pairs.counts)

    def _parts(self) -> list[slice]:
        return [slice(n, n + _PAIRS_AT_ONCE) for n in range(0, len(self._words[0]) or 1, _PAIRS_AT_ONCE)]

    def fill(self, counts: Floats) -> None:
        """Give the word pairs new counts."""
        counts = counts.astype(np.float64, copy=False)
        self._total = max(float(counts.sum()), 1.0)
        # A last 0 stands for the unknown pair, -1.
        self._sums = np.zeros(int(self._slots[-1].max(initial=0)) + 2, np.float32)
        for slots in self._slots:
            sums = np.bincount(slots, counts)
            self._sums[: len(sums)] += sums
        self._linked = [
            language.sum_by_form(np.bincount(words, counts, len(language.words)))
            for language, words in zip(self._languages, self._words, strict=True)
        ]

    def word_counts(self, side: int, forms: Forms) -> WordCounts:
        frequencies = self._languages[side].form_frequencies.take(forms.ids)
        return WordCounts.of(frequencies, self._linked[side].take(forms.ids), self._total)

    def _likeness(self, forms: tuple[Forms, Forms], source: Ints, target: Ints) -> Floats:
        likeness = similarity(forms[0].spellings, forms[1].spellings, source, target)
        if len(self._listed):
            for level, value in _LISTED_LIKENESS.items():
                found = self._listed.find(forms[0].ids[source, level], forms[1].ids[target, level]) >= 0
                likeness[found] = np.maximum(likeness[found], value)
        return likeness

    def own_likeness(self) -> Floats:
        """Return the likeness of each of the table's word pairs."""
        forms, (source, target) = (self._languages[0].forms, self._languages[1].forms), self._words
        return np.concatenate(
            [*parallel_map(lambda part: self._likeness(forms, source[part], target[part]), self._parts())]
        )

    def own_counts(self) -> Floats:
        """Return the table's word pairs by levels."""
        counts = np.empty((len(self._words[0]), LEVELS), np.float32)
        for level, slots in enumerate(self._slots):
            counts[:, level] = self._sums.take(slots)
        return counts

    def look_up(self, forms: tuple[Forms, Forms], source: Ints, target: Ints) -> PairCounts:
        """Return what is known of any pairs of the words that `forms` describes."""
        counts = self._index.gather(self._sums, forms[0].ids, source, forms[1].ids, target)
        return PairCounts(counts, self._likeness(forms, source, target))
