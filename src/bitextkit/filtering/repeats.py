"""Finding repeated pairs by 64-bit hashes, so that no text is held.

Among a million different pairs, two share a hash with a probability of 3 in 100 million.
"""

import unicodedata
from collections.abc import Iterable
from functools import cache, partial
from itertools import islice

import numpy as np

from bitextkit.core.arrays import Bools, Ints, code_points
from bitextkit.core.kernel import kernel

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_TEXTS_AT_ONCE = 2_000
# A question mark changes what is said, and so does a mark before a digit, as in -1.5.
_IDLE_MARKS = frozenset("-.,;:!¡'\"‘’“”„«»‹›()[]‐–—•。、「」『』।॥။၊۔،؛\xad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff")
_OTHER, _BLANK, _IDLE, _DIGIT = range(4)
_PAGE = 256  # Code points.


def _kind(character: str) -> int:
    if character in _IDLE_MARKS:
        return _IDLE
    return _BLANK if character.isspace() else _DIGIT if character.isdecimal() else _OTHER


@cache
def _kinds_of_page(page: int) -> Ints:
    return np.array([_kind(chr(code)) for code in range(page * _PAGE, (page + 1) * _PAGE)], np.uint8)


def _kinds(codes: Ints) -> Ints:
    """Return a table by code point that covers these."""
    pages = np.flatnonzero(np.bincount(codes[codes >= _PAGE] // _PAGE))
    kinds = np.zeros((pages.max(initial=0) + 1, _PAGE), np.uint8)
    for page in [0, *pages.tolist()]:
        kinds[page] = _kinds_of_page(page)
    return kinds.ravel()


@kernel
def _hash(codes: Ints, offsets: Ints, kinds: Ints, hashes: Ints) -> None:
    for text in range(len(hashes)):
        value = _MULTIPLIER
        next_kind = _OTHER
        for place in range(offsets[text + 1] - 1, offsets[text] - 1, -1):
            kind = kinds[codes[place]]
            if kind == _BLANK:
                continue
            if kind != _IDLE or next_kind == _DIGIT:
                value = (value ^ np.uint64(codes[place])) * _MULTIPLIER
                value ^= value >> np.uint64(29)
            next_kind = kind
        hashes[text] = value


def text_hashes(texts: Iterable[str]) -> Ints:
    """Return a hash for each text, which ignores case, blanks, most punctuation and differences of encoding."""
    folded = map(str.casefold, map(partial(unicodedata.normalize, "NFKC"), texts))
    parts = [np.empty(0, np.uint64)]
    while some := list(islice(folded, _TEXTS_AT_ONCE)):
        text = code_points(some)
        parts.append(np.empty(len(some), np.uint64))
        _hash(text.values, text.offsets, _kinds(text.values), parts[-1])
    return np.concatenate(parts)


def pair_hashes(source_hashes: Ints, target_hashes: Ints) -> Ints:
    return source_hashes * _MULTIPLIER + target_hashes


def is_repeat(hashes: Ints, preferred: Bools | None = None) -> Bools:
    """Mark all but the first of equal hashes. One that is `preferred` is never marked, and counts as the first."""
    repeats = np.ones(len(hashes), bool)
    _, firsts = np.unique(hashes, return_index=True)
    repeats[firsts] = False
    if preferred is not None:
        repeats |= np.isin(hashes, hashes[preferred])
        repeats &= ~preferred
    return repeats
