"""Hashes by which a model knows the sentence pairs that it learnt from, so that it can leave them out.

    m(token) = (crc32(word) | (position + 1) << 32) * K
    h(sentence) = sum over its tokens of (m ^ m >> 31) * K
    h(pair) = h(source) * K + h(target)

All is modulo 2^64, and K is 2^64 over the golden ratio. Model files hold the hashes, so the formula must not change.
"""

from collections.abc import Sequence
from zlib import crc32

import numpy as np

from bitextkit.core.arrays import Bools, Ints
from bitextkit.core.kernel import kernel
from bitextkit.words.blocks import Block

_MIXER = np.uint64(0x9E3779B97F4A7C15)


def word_hashes(words: Sequence[str]) -> Ints:
    return np.fromiter(map(crc32, map(str.encode, words)), np.uint64, len(words))


@kernel
def _mix_in(offsets: Ints, words: Ints, hashes: Ints, totals: Ints) -> None:
    for pair in range(len(totals)):
        totals[pair] *= _MIXER
        for token in range(offsets[pair], offsets[pair + 1]):
            mixed = (hashes[words[token]] | np.uint64(token - offsets[pair] + 1) << np.uint64(32)) * _MIXER
            totals[pair] += (mixed ^ mixed >> np.uint64(31)) * _MIXER


def pair_hashes(block: Block, of_words: Sequence[Ints]) -> Ints:
    """Return 64 bits for each sentence pair, given each side's `word_hashes`."""
    totals = np.zeros(len(block.source), np.uint64)
    for text, hashes in zip(block, of_words, strict=True):
        _mix_in(text.offsets, text.values, hashes, totals)
    return totals


def _among(hashes: Ints, known: Ints) -> Bools:
    if not len(known):
        return np.zeros(len(hashes), bool)
    return np.equal(known.take(known.searchsorted(hashes), mode="clip"), hashes)


def recognized(block: Block, of_words: Sequence[Ints], known: Ints) -> Bools:
    """Return, for each source token, whether its pair is among the sorted hashes `known`.

    A model that has been turned round holds hashes of pairs the other way round, so both ways are tried.
    """
    hashes = np.zeros((2, len(block.source)), np.uint64)
    for text, word_hash, totals in zip(block, of_words, hashes, strict=True):
        _mix_in(text.offsets, text.values, word_hash, totals)
    forward, backward = hashes * _MIXER + hashes[::-1]
    is_known = _among(forward, known)
    if not is_known.all():
        is_known |= _among(backward, known)
    return is_known.repeat(block.source.lengths)
