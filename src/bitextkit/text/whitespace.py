"""Numbering the runs of text between ASCII blanks, without making a string for each of them."""

from collections.abc import Sequence

import numpy as np

from bitextkit.core.arrays import Ints, Ragged
from bitextkit.core.errors import BitextkitError
from bitextkit.core.kernel import kernel
from bitextkit.core.pair_index import PairIndex
from bitextkit.core.threads import parallel_map
from bitextkit.sharding.paged import packed, section

_SENTENCES_AT_ONCE = 2000
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_BLANK = ord(" ")
_TAB = ord("\t")
_START, _STOP = range(2)


@kernel
def _find_runs(text: Ints, bounds: Ints, offsets: Ints, spans: Ints, hashes: Ints) -> None:
    """Fill in the byte span and a 64-bit hash of each run, and where each sentence's runs start."""
    count = 0
    for sentence in range(len(bounds) - 1):
        start = bounds[sentence]
        stop = bounds[sentence + 1]
        value = _MULTIPLIER
        for n in range(start, stop + 1):
            if n < stop and text[n] != _BLANK and text[n] != _TAB:
                value = (value ^ value >> np.uint64(29) ^ text[n]) * _MULTIPLIER
                continue
            if n > start:
                spans[count, _START] = start
                spans[count, _STOP] = n
                hashes[count] = value
                count += 1
            start = n + 1
            value = _MULTIPLIER
        offsets[sentence + 1] = count


def check_encodable(texts: Sequence[str]) -> None:
    try:
        list(map(str.encode, texts))
    except UnicodeEncodeError as error:
        raise BitextkitError(f"{error.object[:60]!r} holds a lone surrogate; decode the text properly.") from None


def _scan(sentences: Sequence[str]) -> tuple[bytes, Ints, Ints, Ints]:
    text, bounds = packed(sentences)
    room = len(text) // 2 + len(sentences)
    offsets = np.zeros(len(sentences) + 1, np.int64)
    spans = np.empty((room, 2), np.int64)
    hashes = np.empty(room, np.uint64)
    _find_runs(np.frombuffer(text, np.uint8), bounds, offsets, spans, hashes)
    return text, spans, hashes[: offsets[-1]].view(np.int32).reshape(-1, 2).T.copy(), offsets


def number_runs(sentences: Sequence[str]) -> tuple[list[str], Ragged]:
    """Return the distinct runs, and a row of positions among them for each sentence."""
    starts = range(0, len(sentences) or 1, _SENTENCES_AT_ONCE)
    batches = [section(sentences, start, start + _SENTENCES_AT_ONCE) for start in starts]
    index = PairIndex()
    runs: list[str] = []
    parts = []
    for text, spans, hashes, offsets in parallel_map(_scan, batches):
        ids = index.add(*hashes)
        new = np.flatnonzero(ids >= len(runs))
        occurrence = np.empty(len(index) - len(runs), np.int64)
        occurrence[ids[new] - len(runs)] = new
        runs += [text[start:stop].decode("utf-8", "surrogatepass") for start, stop in spans[occurrence].tolist()]
        parts.append(Ragged(ids, offsets))
    check_encodable(runs)
    return runs, Ragged.join(parts)
