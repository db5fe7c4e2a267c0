"""How alike two words are spelt, across scripts."""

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
    return Spellings(
        letters.astype(np.uint16),
        offsets_of(list(map(len, rows))),
        np.array(sounds, np.uint32),
    )


def trigrams(spellings: Spellings) -> Ragged:
    """Return hashes below `TRIGRAMS` of the runs of three letters in each word of four or more, ends included."""
    words = Ragged(spellings.letters.astype(np.int64), spellings.offsets).take(
        np.arange(0, len(spellings.offsets) - 1, 2)
    )
    rows, letters = words.rows, words.values
    before, after = (np.roll(letters, step) * (np.roll(rows, step) == rows) for step in (1, -1))
    hashes = ((before * 131 + letters) * 131 + after) % (TRIGRAMS - 5)
    is_word = np.bincount(rows, (letters >= ord("0")) & (letters <= ord("9")), len(words)) == 0
    return Ragged(hashes, words.offsets).where(((words.lengths > 3) & is_word)[rows])


@inline
def _common_letters(masks: Ints, first: Ints, start: int, stop: int, second: Ints, begin: int, end: int) -> int:
    """Return the length of the longest common subsequence, by the bit-parallel method (Hyyrö 2004)."""
    for n in range(start, stop):
        masks[first[n]] |= 1 << (n - start)
    unmatched = -1
    for n in range(begin, end):
        matches = unmatched & masks[second[n]]
        unmatched = (unmatched + matches) | (unmatched - matches)
    length = 0
    for n in range(start, stop):
        masks[first[n]] = 0
        length += ~unmatched >> (n - start) & 1
    return length


@kernel
def _compare(source: Spellings, target: Spellings, firsts: Ints, seconds: Ints, masks: Ints, out: Floats) -> None:
    source_letters, source_offsets, _ = source
    target_letters, target_offsets, _ = target
    for pair in range(len(out)):
        first, second = firsts[pair], seconds[pair]
        best = 0.0
        for row in range(2):
            start, stop = source_offsets[2 * first + row], source_offsets[2 * first + row + 1]
            begin, end = target_offsets[2 * second + row], target_offsets[2 * second + row + 1]
            total = stop - start + end - begin
            shorter = min(stop - start, end - begin)
            if 4 * shorter > total and (shorter >= 3 or (2 * shorter == total and not row)):
                common = _common_letters(masks, source_letters, start, stop, target_letters, begin, end)
                if common >= 3 or 2 * common == total:
                    best = max(best, 2 * common / (total + _SKELETON_HANDICAP * row))
        out[pair] = best


def similarity(source: Spellings, target: Spellings, source_words: Ints, target_words: Ints) -> Floats:
    """Return the share of letters that each pair of words has in common: 1 for copies, 0 for most pairs."""
    out = np.empty(len(source_words), np.float32)
    _compare(source, target, source_words, target_words, np.zeros(_SLOTS, np.int64), out)
    return out
