"""Finding repeated pairs by 64-bit hashes, so that no text is held.

Among a million different pairs, two share a hash with a probability of 3 in 100 million.
"""

import re
import unicodedata
from collections.abc import Iterable
from hashlib import blake2b

import numpy as np

from bitextkit.core.arrays import Bools, Ints

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
# A question mark changes what is said, and so does a mark before a digit, as in -1.5.
_IDLE_MARKS = re.compile(r"[-.,;:!¡'\"‘’“”„«»‹›()\[\]‐–—•。、「」『』।॥။၊۔،؛\xad\u200b-\u200f\u2060\ufeff](?!\d)")


def _text_hash(text: str) -> bytes:
    key = _IDLE_MARKS.sub("", "".join(unicodedata.normalize("NFKC", text).casefold().split()))
    return blake2b(key.encode(errors="surrogatepass"), digest_size=8).digest()


def text_hashes(texts: Iterable[str]) -> Ints:
    """Return a hash for each text, which ignores case, blanks, most punctuation and differences of encoding."""
    return np.fromiter(map(_text_hash, texts), "S8").view(np.uint64)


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
