"""Names across scripts: the runs of Myanmar syllables that sound like a name of the other language.

    similarity = 2 * LCS / (the two lengths), of the sounds that `sounds.comparable` gives
    imbalance = |log((f(run) + 0.5) / (k * f(name) + 0.5))|
    score = similarity - 0.5 / (the name's sounds) - 0.07 * imbalance + 0.02 * log(min(f(run), f(name)))
            - 0.08 * (the share of the run's occurrences with no blank before) - 0.1 * (the share with one inside)

LCS is the length of the longest common subsequence, f counts occurrences, and k is the ratio of the two sides' numbers
of sentences. Names and runs that score 0.76 are paired one to one, the best first. Only those are compared whose first
two consonants are of the same classes. A word breaker cuts an unknown name into pieces, so `cognates`, which compares
words, cannot find it until it is written into the text as a word.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from bitextkit.core.arrays import Bools, Floats, Ints, Ragged
from bitextkit.core.matching import Candidates, one_to_one
from bitextkit.lexical.sounds import SYLLABLE, comparable, name_sound, syllable_sound
from bitextkit.text.vocabulary import EncodedText, number, number_rows, positions

_RUN_LENGTHS = range(2, 6)  # Syllables.
_FEWEST_SOUNDS = 4
_LEAST_SCORE = 0.76
_LEAST_SIMILARITY = 0.7
_SHORTNESS_WEIGHT = 0.5  # Short names match by chance more often.
_NO_BLANK_BEFORE_COST = 0.08
_BLANK_INSIDE_COST = 0.1
_IMBALANCE_WEIGHT = 0.07
_FREQUENCY_WEIGHT = 0.02
_MOST_RUNS = 1_000_000  # A sample of so many is compared with the names, and then sought in the whole text.
_NAMES_AT_ONCE = 64
_NO_SYLLABLE = ""  # Stands for a word of another script, or a mark.
_CONSONANT_CLASS = re.compile("[B-Z]")
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)


class _Runs(NamedTuple):
    """The places where some syllables follow each other, from the start of a word on."""

    starts: Ints
    lengths: Ints
    tokens: Ints
    hashes: Ints


class _Sounds(NamedTuple):
    """Distinct names, or distinct runs."""

    sounds: Sequence[str]
    counts: Ints
    costs: Floats
    """What each takes off the score of its pairs."""


def _runs(syllables: Ragged, sentence_of_token: Ints, is_syllable: Bools) -> _Runs:
    """`syllables` has a row for each token."""
    padding = (0, max(_RUN_LENGTHS))
    ids = np.pad(syllables.values, padding).astype(np.uint64)
    sentences = np.pad(np.where(is_syllable[syllables.values], sentence_of_token[syllables.rows] + 1, 0), padding)
    tokens = np.flatnonzero(sentences[syllables.offsets[:-1]])
    hashes = np.zeros(len(tokens), np.uint64)
    parts = []
    for length in range(1, _RUN_LENGTHS.stop):
        starts = syllables.offsets[tokens]
        unbroken = sentences[starts + length - 1] == sentences[starts]
        tokens = tokens[unbroken]
        starts = starts[unbroken]
        hashes = (hashes[unbroken] + ids[starts + length - 1] + np.uint64(1)) * _HASH_FACTOR
        if length in _RUN_LENGTHS:
            parts.append(_Runs(starts, np.full(len(tokens), length, np.int8), tokens, hashes))
    return _Runs(*map(np.concatenate, zip(*parts, strict=True)))


def _by_first_consonants(sounds: Sequence[str]) -> dict[str, list[int]]:
    blocks = defaultdict(list)
    for position, sound in enumerate(sounds):
        blocks["".join(_CONSONANT_CLASS.findall(sound)[:2])].append(position)
    return blocks


def _similar(names: Sequence[str], runs: Sequence[str]) -> tuple[Candidates, Floats]:
    runs_by_consonants = _by_first_consonants(runs)
    parts = [(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))]
    for consonants, name_ids in _by_first_consonants(names).items():
        run_ids = runs_by_consonants[consonants]
        choices = [runs[run] for run in run_ids]
        for start in range(0, len(name_ids) if run_ids else 0, _NAMES_AT_ONCE):
            batch = name_ids[start : start + _NAMES_AT_ONCE]
            similarities = cdist([names[name] for name in batch], choices, scorer=Indel.normalized_similarity)
            rows, columns = np.nonzero(similarities >= _LEAST_SIMILARITY)
            parts.append((np.take(batch, rows), np.take(run_ids, columns), similarities[rows, columns]))
    name_of_pair, run_of_pair, similarity_of_pair = map(np.concatenate, zip(*parts, strict=True))
    return Candidates(name_of_pair, run_of_pair), similarity_of_pair


def _pair_up(names: _Sounds, runs: _Sounds, size_ratio: float) -> Candidates:
    pairs, similarities = _similar(list(map(comparable, names.sounds)), list(map(comparable, runs.sounds)))
    name_counts, run_counts = names.counts[pairs.source], runs.counts[pairs.target]
    imbalance = np.abs(np.log((run_counts + 0.5) / (size_ratio * name_counts + 0.5)))
    scores = similarities - names.costs[pairs.source] - runs.costs[pairs.target] - _IMBALANCE_WEIGHT * imbalance
    scores += _FREQUENCY_WEIGHT * np.log(np.minimum(run_counts, name_counts))
    good = scores >= _LEAST_SCORE
    pairs = pairs.take(good)
    return pairs.take(one_to_one(pairs, scores[good]))


def _names(text: EncodedText, is_name: Bools) -> tuple[Ints, _Sounds]:
    """Return the words that are long enough to be known by their sound."""
    words = np.flatnonzero(is_name)
    sounds = np.array([name_sound(text.words[word]) for word in words.tolist()], object)
    lengths = np.array(list(map(len, sounds)), int)
    counts = text.frequencies[words]
    kept = (lengths >= _FEWEST_SOUNDS) & (counts > 0)
    return words[kept], _Sounds(sounds[kept].tolist(), counts[kept], _SHORTNESS_WEIGHT / lengths[kept])


def _spacing_costs(runs: _Runs, syllables: Ragged, follows_blank: Bools) -> Floats:
    """Myanmar has blanks between phrases, and a name tends to open one."""
    blanks_so_far = follows_blank.cumsum()
    last_tokens = syllables.rows[runs.starts + runs.lengths - 1]
    has_blank_inside = blanks_so_far[last_tokens] > blanks_so_far[runs.tokens]
    return _NO_BLANK_BEFORE_COST * ~follows_blank[runs.tokens] + _BLANK_INSIDE_COST * has_blank_inside


def _run_sounds(runs: _Runs, chosen: Ints, syllables: Ragged, spellings: Sequence[str]) -> list[str]:
    sounds = np.array([spelling and syllable_sound(spelling) for spelling in spellings], object)
    spoken = sounds[syllables.values].tolist()
    spans = zip(runs.starts[chosen].tolist(), runs.lengths[chosen].tolist(), strict=True)
    return ["".join(spoken[start : start + length]) for start, length in spans]


def _with_words_before(text: EncodedText, tokens: Ints, new_words: Sequence[str]) -> EncodedText:
    """`tokens` must rise."""
    word_ids = positions(text.words)
    values = np.insert(text.ids.values, tokens, number(new_words, word_ids))
    offsets = text.ids.offsets + tokens.searchsorted(text.ids.offsets)
    return EncodedText(list(word_ids), Ragged(values, offsets))


def with_names(text: EncodedText, follows_blank: Bools, other: EncodedText, is_name: Bools) -> EncodedText:
    """Write each name of the `other` text before the Myanmar syllables that sound like it. New words come last.

    `follows_blank` is for each token of `text`, and `is_name` for each word of `other`.
    """
    name_words, names = _names(other, is_name)
    spellings, syllables_of_word = number_rows([SYLLABLE.findall(word) or [_NO_SYLLABLE] for word in text.words])
    syllables = syllables_of_word.take(text.ids.values)
    runs = _runs(syllables, text.ids.rows, np.array(spellings) != _NO_SYLLABLE)
    _, firsts, run_types, counts = np.unique(runs.hashes, return_index=True, return_inverse=True, return_counts=True)
    costs = np.bincount(run_types, _spacing_costs(runs, syllables, follows_blank)) / counts
    compared = np.unique(run_types[:: len(run_types) // _MOST_RUNS + 1])
    compared = compared[costs[compared] < _NO_BLANK_BEFORE_COST + _BLANK_INSIDE_COST / 2]
    distinct = _Sounds(_run_sounds(runs, firsts[compared], syllables, spellings), counts[compared], costs[compared])
    pairs = _pair_up(names, distinct, len(text.ids) / len(other.ids))
    name_of_type = np.full(len(counts), -1)
    name_of_type[compared[pairs.target]] = name_words[pairs.source]
    name_of_run = name_of_type[run_types]
    # The runs come by length, and of those that start at one token the longest wins.
    named = np.flatnonzero(name_of_run >= 0)[::-1]
    tokens, longest = np.unique(runs.tokens[named], return_index=True)
    return _with_words_before(text, tokens, [other.words[word] for word in name_of_run[named[longest]].tolist()])
