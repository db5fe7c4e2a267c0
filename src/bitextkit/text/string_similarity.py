"""How alike two words are spelt, across scripts.

    similarity = the higher of 2 * LCS / (the two lengths + handicap), for the romanised words and their skeletons

LCS is the length of the longest common subsequence, and the handicap is 0 for words and 1.5 for consonant skeletons. It
is 0 unless the words are the same or share three letters, and the longer is under three times the shorter.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple
from zlib import crc32

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged, offsets_of
from bitextkit.core.kernel import inline, kernel
from bitextkit.text.normalize import romanized, skeletons, sound_key

_LONGEST = 63  # A word's positions must fit the bits of one integer.
_SLOTS = 4096
_ROMANISED, _SKELETON = range(2)  # The rows of a word.
TRIGRAMS = 2**18
_SKELETON_HANDICAP = 1.5  # Skeletons match by chance more often.


class Spellings(NamedTuple):
    """Two rows of letters for each word: romanised, then as a consonant skeleton."""

    letters: Ints
    offsets: Ints
    sounds: Ints
    """A hash that copies and close transliterations share."""


def spell(bare_keys: Sequence[str]) -> Spellings:
    romans = [romanized(key)[:_LONGEST] for key in bare_keys]
    consonants = skeletons(romans)
    rows = list(chain.from_iterable(zip(romans, consonants, strict=True)))
    letters = np.frombuffer("".join(rows).encode("utf-32-le"), np.uint32) % _SLOTS
    sounds = list(map(crc32, map(str.encode, map(sound_key, romans, consonants))))
    return Spellings(letters.astype(np.uint16), offsets_of(list(map(len, rows))), np.array(sounds, np.uint32))


def trigrams(spellings: Spellings) -> Ragged:
    """Return hashes below `TRIGRAMS` of the runs of three letters in each word of four or more, ends included."""
    romanised_rows = np.arange(_ROMANISED, len(spellings.offsets) - 1, 2)
    words = Ragged(spellings.letters.astype(np.int64), spellings.offsets).take(romanised_rows)
    rows = words.rows
    letters = words.values
    before, after = (np.roll(letters, step) * (np.roll(rows, step) == rows) for step in (1, -1))
    hashes = ((before * 131 + letters) * 131 + after) % (TRIGRAMS - 5)
    has_no_digit = np.bincount(rows, (letters >= ord("0")) & (letters <= ord("9")), len(words)) == 0
    return Ragged(hashes, words.offsets).where(((words.lengths > 3) & has_no_digit)[rows])


@inline
def _common_letters(masks: Ints, first: Ints, start: int, stop: int, second: Ints, begin: int, end: int) -> int:
    """Return the length of the longest common subsequence, by the bit-parallel method (Hyyrö 2004)."""
    for letter in range(start, stop):
        masks[first[letter]] |= 1 << (letter - start)
    unmatched = -1
    for letter in range(begin, end):
        matches = unmatched & masks[second[letter]]
        unmatched = (unmatched + matches) | (unmatched - matches)
    length = 0
    for letter in range(start, stop):
        masks[first[letter]] = 0
        length += ~unmatched >> (letter - start) & 1
    return length


@kernel
def _compare(
    source: Spellings, target: Spellings, source_words: Ints, target_words: Ints, masks: Ints, out: Floats
) -> None:
    for pair in range(len(out)):
        best = 0.0
        for row in range(2):
            source_row, target_row = 2 * source_words[pair] + row, 2 * target_words[pair] + row
            source_start, target_start = source.offsets[source_row], target.offsets[target_row]
            source_stop, target_stop = source.offsets[source_row + 1], target.offsets[target_row + 1]
            total = source_stop - source_start + target_stop - target_start
            shorter = min(source_stop - source_start, target_stop - target_start)
            if 4 * shorter > total and (shorter >= 3 or (2 * shorter == total and row == _ROMANISED)):
                common = _common_letters(
                    masks, source.letters, source_start, source_stop, target.letters, target_start, target_stop
                )
                if common >= 3 or 2 * common == total:
                    best = max(best, 2 * common / (total + _SKELETON_HANDICAP * (row == _SKELETON)))
        out[pair] = best


def similarity(source: Spellings, target: Spellings, source_words: Ints, target_words: Ints) -> Floats:
    """Return the share of letters that each pair of words has in common: 1 for copies, 0 for most pairs."""
    out = np.empty(len(source_words), np.float32)
    _compare(source, target, source_words, target_words, np.zeros(_SLOTS, np.int64), out)
    return out
