"""Anymalign's sampling (Lardilleux and Lepage 2009).

In a small random subcorpus, words that occur in just the same lines translate each other, and so does the rest
of each such line. Only unbroken phrases that have words in every language are counted.
"""

from __future__ import annotations

import logging
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged, offsets_of
from bitextkit.core.kernel import inline, kernel
from bitextkit.core.progress import track
from bitextkit.core.threads import parallel_map
from bitextkit.words.methods import Anymalign

_SUBCORPORA_AT_ONCE, _LARGEST = 4096, 100_000
_SAMPLES_A_LINE, _FEWEST_SAMPLES = 5, 50_000
_ENDLESS = 2**60


class Samples(NamedTuple):
    keys: Ints
    """A hash of each entry's phrases."""
    counts: Ints
    spans: Ints
    """Entries by languages by (start, length), in each language's text."""

    @classmethod
    def merged(cls, parts: Sequence[Samples]) -> Samples:
        keys, counts, spans = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(keys)
        firsts = np.flatnonzero(np.diff(keys := keys[order], prepend=keys[:1] - np.uint64(1)))
        return cls(keys[firsts], np.add.reduceat(counts[order], firsts), spans.take(order[firsts], axis=0))


class _Corpus(NamedTuple):
    tokens: Ints
    """All languages, one after the other, with no word in common."""
    offsets: Ints
    """Languages by lines."""
    longest: int


class _Scratch(NamedTuple):
    signatures: Ints
    """For each word, a hash of the lines that hold it."""
    stamps: Ints
    slots: Ints
    """A hash table of one line's signatures."""
    used: Ints
    groups: Ints
    """Slots by languages by (first token, end, number of tokens)."""


@inline
def _mixed(value: np.uint64) -> np.uint64:
    value = (value ^ value >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ value >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return value ^ value >> np.uint64(31)


@kernel
def _group(corpus: _Corpus, line: int, scratch: _Scratch) -> int:
    """Group a line's tokens by signature, and return how many groups the first language has."""
    signatures, _, slots, used, groups = scratch
    mask, count = np.uint64(len(slots) - 1), 0
    for language in range(len(corpus.offsets)):
        for token in range(corpus.offsets[language, line], corpus.offsets[language, line + 1]):
            signature = signatures[corpus.tokens[token]] | np.uint64(1 << 63)
            slot = signature & mask
            while slots[slot] and slots[slot] != signature:
                slot = (slot + np.uint64(1)) & mask
            if not slots[slot]:
                if language:
                    continue
                slots[slot], used[count], count = signature, slot, count + 1
            if not groups[slot, language, 2]:
                groups[slot, language, 0] = token
            groups[slot, language, 1] = token + 1
            groups[slot, language, 2] += 1
    return count


@inline
def _phrase(corpus: _Corpus, line: int, language: int, scratch: _Scratch, slot: int, rest: int) -> tuple[int, int]:
    """Return the start and length of a group, or of the `rest` of its line; the length is 0 if that is no phrase."""
    start, stop, size = (
        scratch.groups[slot, language, 0],
        scratch.groups[slot, language, 1],
        scratch.groups[slot, language, 2],
    )
    if rest and size:
        own = scratch.signatures[corpus.tokens[start]]
        start, stop = corpus.offsets[language, line], corpus.offsets[language, line + 1]
        size = stop - start - size
        while 0 < size <= corpus.longest and scratch.signatures[corpus.tokens[start]] == own:
            start += 1
        while 0 < size <= corpus.longest and scratch.signatures[corpus.tokens[stop - 1]] == own:
            stop -= 1
    return start, size * (size <= corpus.longest and stop - start == size)


@kernel
def _collect(corpus: _Corpus, line: int, scratch: _Scratch, found: int, keys: Ints, spans: Ints) -> int:
    for slot in scratch.used[: _group(corpus, line, scratch)]:
        for rest in range(2):
            key, whole, row = np.uint64(0), True, min(found, len(keys) - 1)
            for language in range(len(corpus.offsets)):
                start, size = _phrase(corpus, line, language, scratch, slot, rest)
                if not size:
                    whole = False
                    break
                spans[row, language, 0], spans[row, language, 1] = start - corpus.offsets[language, 0], size
                for word in corpus.tokens[start : start + size]:
                    key = _mixed(key + np.uint64(word + 1))
            keys[row], found = key, found + whole
        scratch.slots[slot] = 0
        for language in range(len(corpus.offsets)):
            scratch.groups[slot, language, 2] = 0
    return found


@kernel
def _sample(
    corpus: _Corpus, sizes: Ints, randoms: Floats, lines: Ints, scratch: _Scratch, keys: Ints, spans: Ints
) -> int:
    """Fill in the entries of subcorpora of these sizes, as far as there is room, and return how many there are."""
    drawn = found = 0
    for size in sizes:
        for n in range(size):
            other = n + int(randoms[drawn + n] * (len(lines) - n))
            lines[n], lines[other], mark = lines[other], lines[n], _mixed(np.uint64(n + 1))
            for language in range(len(corpus.offsets)):
                for word in corpus.tokens[corpus.offsets[language, lines[n]] : corpus.offsets[language, lines[n] + 1]]:
                    stamp = scratch.stamps[word]
                    if stamp != drawn + n:
                        scratch.signatures[word] = mark + (scratch.signatures[word] if stamp >= drawn else np.uint64(0))
                        scratch.stamps[word] = drawn + n
        for line in lines[:size]:
            found = _collect(corpus, line, scratch, found, keys, spans)
        drawn += size
    return found


class Sampler:
    def __init__(self, texts: Sequence[Ragged], longest: int) -> None:
        """Lines with an empty side take no part, and there must be others."""
        words, starts = (
            offsets_of([text.values.max() + 1 for text in texts]),
            offsets_of([len(text.values) for text in texts]),
        )
        tokens = np.concatenate(
            [text.values + first for text, first in zip(texts, words, strict=False)], dtype=np.int32
        )
        offsets = np.array([text.offsets + first for text, first in zip(texts, starts, strict=False)])
        self._corpus, self._words = _Corpus(tokens.view(np.uint32), offsets, longest), int(words[-1])
        self._slots = 4 << int(texts[0].lengths.max()).bit_length()
        self.lines = np.flatnonzero(np.all([text.lengths for text in texts], axis=0)).astype(np.int32)
        # Small subcorpora are likeliest, so that each size covers about as many lines.
        sizes = np.arange(1, min(len(self.lines), _LARGEST) + 1)
        self._odds = np.cumsum(-1 / (sizes * np.log1p(-sizes / (len(self.lines) + 1))))

    def entries(self, sizes: Ints, randoms: Floats) -> Samples:
        """Each line is drawn with one of the random numbers."""
        room, found, languages = 0, 2 * len(randoms), len(self._corpus.offsets)
        while found >= room:
            room = found + 1
            keys, spans = np.empty(room, np.uint64), np.empty((room, languages, 2), np.int32)
            scratch = _Scratch(
                np.zeros(self._words, np.uint64), np.full(self._words, -1, np.int32), np.zeros(self._slots, np.uint64),
                np.empty(self._slots, np.uint32), np.zeros((self._slots, languages, 3), np.int64),
            )  # fmt: skip
            found = _sample(self._corpus, sizes, randoms, self.lines.copy(), scratch, keys, spans)
        return Samples.merged([Samples(keys[:found], np.ones(found, np.uint32), spans[:found])])

    def draw(self, count: int, *seeds: int) -> Samples:
        rng = np.random.default_rng(seeds)
        sizes = self._odds.searchsorted(rng.random(count) * self._odds[-1]) + 1
        return self.entries(sizes, rng.random(sizes.sum()))


def sample(texts: Sequence[Ragged], method: Anymalign, longest: int, earlier: int = 0) -> Samples:
    """Sample until the method's limit or Ctrl-C. A run that goes on from `earlier` counts draws other subcorpora."""
    sampler = Sampler(texts, longest)
    wanted = method.samples or (
        _ENDLESS if method.seconds else max(_SAMPLES_A_LINE * len(sampler.lines), _FEWEST_SAMPLES)
    )
    firsts, parts, done = range(0, wanted, _SUBCORPORA_AT_ONCE), [sampler.draw(0, 0)], 0
    deadline = time.monotonic() + (method.seconds or np.inf)  # The empty draw has loaded the kernels.

    def draw(first: int) -> Samples:
        return sampler.draw(min(_SUBCORPORA_AT_ONCE, wanted - first), method.seed, earlier, first)

    try:
        for part in track(parallel_map(draw, firsts), "Sampling", len(firsts) if wanted < _ENDLESS else None):
            parts, done = [*parts, part], min(done + _SUBCORPORA_AT_ONCE, wanted)
            if sum(len(own.keys) for own in parts) > 3 * len(parts[0].keys):
                parts = [Samples.merged(parts)]
            if time.monotonic() > deadline:
                break
    except KeyboardInterrupt:
        pass
    if done < wanted:
        logging.getLogger("bitextkit").info(f"Sampling stopped. --samples {done} gives the same result again.")
    return Samples.merged(parts)
