"""Names across scripts: the words, or runs of syllables, that sound like a word of the other language.

    similarity = 2 * LCS / (the two lengths), of the symbols that `sounds.Reading.comparable` gives
    imbalance = |log((f(run) + 0.5) / (k * f(name) + 0.5))|
    score = similarity - 0.5 / (the name's sounds) - 0.07 * imbalance + 0.02 * log(min(f(run), f(name)))
            - 0.08 * (the share of the run's occurrences with no blank before) - 0.1 * (the share with one inside)
            - the reading's doubt

LCS is the length of the longest common subsequence, f counts occurrences, and k is the ratio of the two sides' numbers
of sentences. Names and runs that score 0.76 are paired one to one, the best first. Only those are compared whose first
two consonants are of the same classes. A run is one word, except in scripts without blanks, such as Myanmar and Thai.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from bitextkit.core.arrays import Bools, Floats, Ints, Ragged
from bitextkit.core.matching import Candidates, one_to_one
from bitextkit.lexical.sounds import Reading, main_script, reading_of
from bitextkit.text.vocabulary import EncodedText, number, number_rows, positions

LEAST_SCORE = 0.76
_FEWEST_SOUNDS = 4
_LEAST_SIMILARITY = 0.7
_SHORTNESS_WEIGHT = 0.5  # Short names match by chance more often.
_NO_BLANK_BEFORE_COST = 0.08
_BLANK_INSIDE_COST = 0.1
_IMBALANCE_WEIGHT = 0.07
_FREQUENCY_WEIGHT = 0.02
_MOST_RUNS = 1_000_000  # A sample of so many is compared with the names, and then sought in the whole text.
_NAMES_AT_ONCE = 64
_NO_PIECE = ""  # Stands for a word of another script, or a mark.
_CONSONANT_CLASS = re.compile("[B-Z](?![A-Z])")
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)


class _Runs(NamedTuple):
    """The places where some pieces of words follow each other, from the start of a word on."""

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


class CountedWords(NamedTuple):
    words: Sequence[str]
    counts: Floats
    """A word with a count under 1 is passed over."""


class Namesakes(NamedTuple):
    """The places in a text that sound like a word of the other language, in order."""

    first_tokens: Ints
    last_tokens: Ints
    names: Ints
    scores: Floats


def _runs(pieces: Ragged, sentence_of_token: Ints, has_sound: Bools, lengths: range) -> _Runs:
    """`pieces` has a row for each token."""
    padding = (0, max(lengths))
    ids = np.pad(pieces.values, padding).astype(np.uint64)
    sentences = np.pad(np.where(has_sound[pieces.values], sentence_of_token[pieces.rows] + 1, 0), padding)
    tokens = np.flatnonzero(sentences[pieces.offsets[:-1]])
    hashes = np.zeros(len(tokens), np.uint64)
    parts = []
    for length in range(1, lengths.stop):
        starts = pieces.offsets[tokens]
        unbroken = sentences[starts + length - 1] == sentences[starts]
        tokens = tokens[unbroken]
        starts = starts[unbroken]
        hashes = (hashes[unbroken] + ids[starts + length - 1] + np.uint64(1)) * _HASH_FACTOR
        if length in lengths:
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


def _pair_up(names: _Sounds, runs: _Sounds, size_ratio: float, reading: Reading) -> tuple[Candidates, Floats]:
    pairs, similarities = _similar(reading.comparable(names.sounds), reading.comparable(runs.sounds))
    name_counts, run_counts = names.counts[pairs.source], runs.counts[pairs.target]
    imbalance = np.abs(np.log((run_counts + 0.5) / (size_ratio * name_counts + 0.5)))
    scores = similarities - names.costs[pairs.source] - runs.costs[pairs.target] - _IMBALANCE_WEIGHT * imbalance
    scores += _FREQUENCY_WEIGHT * np.log(np.minimum(run_counts, name_counts)) - reading.doubt
    good = np.flatnonzero(scores >= LEAST_SCORE)
    chosen = good[one_to_one(pairs.take(good), scores[good])]
    return pairs.take(chosen), scores[chosen]


def _names(spellings: Sequence[str], counts: Floats, reading: Reading) -> tuple[Ints, _Sounds]:
    """Return the words that occur, and are long enough to be known by their sound."""
    words = np.flatnonzero(counts >= 1)
    sounds = np.array(reading.name_sounds([spellings[word] for word in words.tolist()]), object)
    lengths = np.array(list(map(len, sounds)), int)
    kept = lengths >= _FEWEST_SOUNDS
    return words[kept], _Sounds(sounds[kept].tolist(), counts[words[kept]], _SHORTNESS_WEIGHT / lengths[kept])


def words_alike(names: CountedWords, others: CountedWords, size_ratio: float) -> tuple[Candidates, Floats]:
    """Pair `names` with whole words of another script, whose text is `size_ratio` times as long, and score them."""
    reading = reading_of(main_script(others.words))
    name_words, name_sounds = _names(*names, reading)
    words = np.flatnonzero(others.counts >= 1)
    pieces, pieces_of_word = number_rows([reading.pieces(others.words[word]) for word in words.tolist()])
    spoken = np.array(reading.piece_sounds(pieces), object)[pieces_of_word.values].tolist()
    sounds = ["".join(spoken[start:stop]) for start, stop in pairwise(pieces_of_word.offsets.tolist())]
    pairs, scores = _pair_up(
        name_sounds, _Sounds(sounds, others.counts[words], np.zeros(len(words))), size_ratio, reading
    )
    return Candidates(name_words[pairs.source], words[pairs.target]), scores


def _spacing_costs(first_tokens: Ints, last_tokens: Ints, follows_blank: Bools | None) -> Floats:
    """Scripts without blanks between words have them between phrases, and a name tends to open one."""
    if follows_blank is None:
        return _NO_BLANK_BEFORE_COST * (last_tokens > first_tokens)
    blanks_so_far = follows_blank.cumsum()
    has_blank_inside = blanks_so_far[last_tokens] > blanks_so_far[first_tokens]
    return _NO_BLANK_BEFORE_COST * ~follows_blank[first_tokens] + _BLANK_INSIDE_COST * has_blank_inside


def _run_sounds(runs: _Runs, chosen: Ints, pieces: Ragged, piece_sounds: Sequence[str]) -> list[str]:
    spoken = np.array(piece_sounds, object)[pieces.values].tolist()
    spans = zip(runs.starts[chosen].tolist(), runs.lengths[chosen].tolist(), strict=True)
    return ["".join(spoken[start : start + length]) for start, length in spans]


def find_namesakes(
    text: EncodedText, names: CountedWords, size_ratio: float, follows_blank: Bools | None = None
) -> Namesakes:
    """Find `names` in a text without blanks between words, which is `size_ratio` times as long as theirs.

    `follows_blank`, if it is known, is for each token.
    """
    reading = reading_of(main_script(text.words))
    name_words, name_sounds = _names(*names, reading)
    spellings, pieces_of_word = number_rows([reading.pieces(word) or [_NO_PIECE] for word in text.words])
    pieces = pieces_of_word.take(text.ids.values)
    runs = _runs(pieces, text.ids.rows, np.array(spellings, object) != _NO_PIECE, reading.run_lengths)
    last_tokens = pieces.rows[runs.starts + runs.lengths - 1]
    _, firsts, run_types, counts = np.unique(runs.hashes, return_index=True, return_inverse=True, return_counts=True)
    costs = np.bincount(run_types, _spacing_costs(runs.tokens, last_tokens, follows_blank)) / counts
    compared = np.unique(run_types[:: len(run_types) // _MOST_RUNS + 1])
    compared = compared[costs[compared] < _NO_BLANK_BEFORE_COST + _BLANK_INSIDE_COST / 2]
    sounds = _run_sounds(runs, firsts[compared], pieces, reading.piece_sounds(spellings))
    pairs, scores = _pair_up(name_sounds, _Sounds(sounds, counts[compared], costs[compared]), size_ratio, reading)
    pair_of_type = np.full(len(counts), -1)
    pair_of_type[compared[pairs.target]] = np.arange(len(scores))
    # The runs come by length, and of those that start at one token the longest wins.
    named = np.flatnonzero(pair_of_type[run_types] >= 0)[::-1]
    first_tokens, longest = np.unique(runs.tokens[named], return_index=True)
    chosen = pair_of_type[run_types[named[longest]]]
    return Namesakes(first_tokens, last_tokens[named[longest]], name_words[pairs.source[chosen]], scores[chosen])


def with_names(text: EncodedText, namesakes: Namesakes, other_words: Sequence[str]) -> EncodedText:
    """Write each name before the tokens that sound like it. New words come last."""
    word_ids = positions(text.words)
    names = number((other_words[word] for word in namesakes.names.tolist()), word_ids)
    values = np.insert(text.ids.values, namesakes.first_tokens, names)
    offsets = text.ids.offsets + namesakes.first_tokens.searchsorted(text.ids.offsets)
    return EncodedText(list(word_ids), Ragged(values, offsets))
