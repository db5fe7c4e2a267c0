"""Link counts of word pairs, summed at each back-off level: the c_l, links_l and similarity of emissions.py.

    c_l(s, t) = sum of c(s', t') over the words s' and t' that have the same forms at level l as s and t
    similarity(s, t) = that of their spelling, but at least 0.9 for an entry of the user's dictionary,
                       and 0.7 for words with the long stems of one

The same counts, summed by four-letter stems and discounted to max(c - 0.5, c / 10), give the associations by which a
trained model finds candidates. A dictionary entry has an association of at least 0.05. The values are our own.
"""

from __future__ import annotations

from functools import partial

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.pair_index import PairIndex
from bitextkit.sharding.map import spread
from bitextkit.text.string_similarity import similarity
from bitextkit.words.auto.backoff import LEVELS, LONG_STEM, WORD, BackoffIds, BothBackoffIds, Vocabulary
from bitextkit.words.auto.candidates import StemPairs, association
from bitextkit.words.auto.emissions import PairCounts, WordCounts
from bitextkit.words.counts import WordPairs

_DICTIONARY_SIMILARITY = {LONG_STEM: 0.7, WORD: 0.9}
_DICTIONARY_ASSOCIATION = 0.05
_PAIRS_AT_ONCE = 30_000


def stem_pairs(
    source: Vocabulary, target: Vocabulary, linked: WordPairs, dictionary_pairs: WordPairs
) -> list[StemPairs]:
    """Return the associations that counted links and dictionary entries imply."""

    def by_stem(pairs: WordPairs) -> WordPairs:
        source_stems, target_stems = source.backoff.search_stems, target.backoff.search_stems
        return WordPairs(source_stems[pairs.source], target_stems[pairs.target], pairs.counts)

    stems = WordPairs.merged(by_stem(linked))
    counts = np.maximum(stems.counts - 0.5, stems.counts / 10)  # A single link may be an accident.
    associations = association(counts, source.search_frequencies[stems.source], target.search_frequencies[stems.target])
    entries = by_stem(dictionary_pairs)
    return [
        StemPairs(stems.source, stems.target, associations),
        StemPairs(entries.source, entries.target, np.minimum(entries.counts, 1) * _DICTIONARY_ASSOCIATION),
    ]


def _in_parts(count: int) -> list[slice]:
    return [slice(start, start + _PAIRS_AT_ONCE) for start in range(0, count or 1, _PAIRS_AT_ONCE)]


def _forms_at(level: int, backoff: BothBackoffIds, source: Ints, target: Ints) -> tuple[Ints, Ints]:
    return backoff[0].ids.take(source * LEVELS + level), backoff[1].ids.take(target * LEVELS + level)


class _FormPairs:
    """The link counts at one level."""

    def __init__(self, backoff: BothBackoffIds, linked: WordPairs, level: int) -> None:
        source_forms, target_forms = (side.ids[:, level].copy() for side in backoff)
        self.index = PairIndex()
        rows = [  # Adding in parts keeps the index small.
            self.index.add(source_forms.take(linked.source[part]), target_forms.take(linked.target[part]))
            for part in _in_parts(len(linked.counts))
        ]
        # The last sum is for the unknown pair, -1.
        self.sums = np.bincount(np.concatenate(rows), linked.counts, len(self.index) + 1).astype(np.float32)


class CountTable:
    def __init__(self, source: Vocabulary, target: Vocabulary, linked: WordPairs, dictionary_pairs: WordPairs) -> None:
        linked = linked._replace(counts=linked.counts.astype(np.float64, copy=False))
        self._total = max(float(linked.counts.sum()), 1.0)
        self._frequencies = source.form_frequencies, target.form_frequencies
        self._links_by_form = [
            language.sum_by_form(np.bincount(words, linked.counts, len(language.words)))
            for language, words in ((source, linked.source), (target, linked.target))
        ]
        backoff = source.backoff, target.backoff
        count_levels = spread if len(linked.counts) > _PAIRS_AT_ONCE else map
        self.levels = list(count_levels(partial(_FormPairs, backoff, linked), range(LEVELS)))
        self._dictionary = PairIndex()
        for level in _DICTIONARY_SIMILARITY:
            self._dictionary.add(*_forms_at(level, backoff, dictionary_pairs.source, dictionary_pairs.target))

    def word_counts(self, side: int, backoff: BackoffIds) -> WordCounts:
        frequencies = self._frequencies[side].take(backoff.ids)
        return WordCounts.of(frequencies, self._links_by_form[side].take(backoff.ids), self._total)

    def _similarity(self, backoff: BothBackoffIds, source: Ints, target: Ints) -> Floats:
        similarities = similarity(backoff[0].spellings, backoff[1].spellings, source, target)
        if len(self._dictionary):
            for level, least in _DICTIONARY_SIMILARITY.items():
                is_entry = self._dictionary.find(*_forms_at(level, backoff, source, target)) >= 0
                similarities[is_entry] = np.maximum(similarities[is_entry], least)
        return similarities

    def look_up(self, backoff: BothBackoffIds, source: Ints, target: Ints, depth: int = LEVELS) -> PairCounts:
        """Return what is known of any pairs of the words that `backoff` describes. Levels from `depth` on count 0."""
        source_forms = backoff[0].ids.take(source, axis=0).T.copy()
        target_forms = backoff[1].ids.take(target, axis=0).T.copy()
        counts = np.zeros((len(source), LEVELS), np.float32)
        for level, pairs in enumerate(self.levels[:depth]):
            counts[:, level] = pairs.sums.take(pairs.index.find(source_forms[level], target_forms[level]))
        return PairCounts(counts, self._similarity(backoff, source, target))

    def _look_up_part(self, backoff: BothBackoffIds, pairs: tuple[Ints, Ints]) -> PairCounts:
        return self.look_up(backoff, *pairs)

    def look_up_many(self, backoff: BothBackoffIds, source: Ints, target: Ints) -> PairCounts:
        """Like `look_up`, on all threads."""
        known = PairCounts(np.empty((len(source), LEVELS), np.float32), np.empty(len(source), np.float32))
        parts = _in_parts(len(source))
        answers = spread(partial(self._look_up_part, backoff), [(source[part], target[part]) for part in parts])
        for part, answer in zip(parts, answers, strict=True):
            known.counts[part] = answer.counts
            known.similarity[part] = answer.similarity
        return known


class CachedCountTable:
    """A table with the answers ready for its linked word pairs, which most look-ups are for."""

    def __init__(self, table: CountTable, backoff: BothBackoffIds, linked: WordPairs) -> None:
        self._table = table
        self._rows = table.levels[WORD].index
        # A spare last row is taken for any other pair, and then overwritten.
        self._answers = table.look_up_many(backoff, np.pad(linked.source, (0, 1)), np.pad(linked.target, (0, 1)))

    def look_up(self, backoff: BothBackoffIds, source: Ints, target: Ints) -> PairCounts:
        rows = self._rows.find(*_forms_at(WORD, backoff, source, target)).astype(np.intp)
        known = PairCounts(self._answers.counts.take(rows, axis=0), self._answers.similarity.take(rows))
        missed = np.flatnonzero(rows < 0)
        answer = self._table.look_up(backoff, source.take(missed), target.take(missed), depth=WORD)
        known.counts[missed] = answer.counts
        known.similarity[missed] = answer.similarity
        return known
