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

_SUBCORPORA_AT_ONCE = 4096
_MOST_LINES = 100_000
_SAMPLES_A_LINE = 5
_FEWEST_SAMPLES = 50_000
_ENDLESS = 2**60
_GROUP_COLUMNS = 3
_FIRST_TOKEN, _END, _TOKEN_COUNT = range(_GROUP_COLUMNS)
_START, _LENGTH = range(2)  # Of a span.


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
        keys = keys[order]
        firsts = np.flatnonzero(np.diff(keys, prepend=keys[:1] - np.uint64(1)))
        return cls(keys[firsts], np.add.reduceat(counts[order], firsts), spans.take(order[firsts], axis=0))


class _AllLanguages(NamedTuple):
    tokens: Ints
    """All languages, one after the other, with no word in common."""
    offsets: Ints
    """Languages by lines."""
    longest: int


class _SamplingScratch(NamedTuple):
    signatures: Ints
    """For each word, a hash of the lines that hold it."""
    stamps: Ints
    """For each word, the last draw of a line that holds it."""
    slots: Ints
    """A hash table of one line's signatures."""
    used: Ints
    """The slots that are taken."""
    groups: Ints
    """Slots by languages by (first token, end, number of tokens)."""


@inline
def _mixed(value: np.uint64) -> np.uint64:
    """The finaliser of SplitMix64."""
    value = (value ^ value >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ value >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return value ^ value >> np.uint64(31)


@kernel
def _group(corpus: _AllLanguages, line: int, scratch: _SamplingScratch) -> int:
    """Group a line's tokens by signature, and return how many groups the first language has."""
    signatures, _, slots, used, groups = scratch
    mask = np.uint64(len(slots) - 1)
    count = 0
    for language in range(len(corpus.offsets)):
        for token in range(corpus.offsets[language, line], corpus.offsets[language, line + 1]):
            signature = signatures[corpus.tokens[token]] | np.uint64(1 << 63)
            slot = signature & mask
            while slots[slot] and slots[slot] != signature:
                slot = (slot + np.uint64(1)) & mask
            if not slots[slot]:
                if language:
                    continue
                slots[slot] = signature
                used[count] = slot
                count += 1
            if not groups[slot, language, _TOKEN_COUNT]:
                groups[slot, language, _FIRST_TOKEN] = token
            groups[slot, language, _END] = token + 1
            groups[slot, language, _TOKEN_COUNT] += 1
    return count


@inline
def _phrase(
    corpus: _AllLanguages, line: int, language: int, scratch: _SamplingScratch, slot: int, rest: int
) -> tuple[int, int]:
    """Return the start and length of a group, or of the `rest` of its line; the length is 0 if that is no phrase."""
    start = scratch.groups[slot, language, _FIRST_TOKEN]
    stop = scratch.groups[slot, language, _END]
    size = scratch.groups[slot, language, _TOKEN_COUNT]
    if rest and size:
        signature = scratch.signatures[corpus.tokens[start]]
        start = corpus.offsets[language, line]
        stop = corpus.offsets[language, line + 1]
        size = stop - start - size
        while 0 < size <= corpus.longest and scratch.signatures[corpus.tokens[start]] == signature:
            start += 1
        while 0 < size <= corpus.longest and scratch.signatures[corpus.tokens[stop - 1]] == signature:
            stop -= 1
    return start, size * (size <= corpus.longest and stop - start == size)


@kernel
def _collect(
    corpus: _AllLanguages, line: int, scratch: _SamplingScratch, entry_count: int, keys: Ints, spans: Ints
) -> int:
    """Add a line's entries after the first `entry_count`, as far as there is room, and return the new count."""
    for slot in scratch.used[: _group(corpus, line, scratch)]:
        for rest in range(2):
            key = np.uint64(0)
            whole = True
            row = min(entry_count, len(keys) - 1)
            for language in range(len(corpus.offsets)):
                start, size = _phrase(corpus, line, language, scratch, slot, rest)
                if not size:
                    whole = False
                    break
                spans[row, language, _START] = start - corpus.offsets[language, 0]
                spans[row, language, _LENGTH] = size
                for word in corpus.tokens[start : start + size]:
                    key = _mixed(key + np.uint64(word + 1))
            keys[row] = key
            entry_count += whole
        scratch.slots[slot] = 0
        for language in range(len(corpus.offsets)):
            scratch.groups[slot, language, _TOKEN_COUNT] = 0
    return entry_count


@kernel
def _sample(
    corpus: _AllLanguages, sizes: Ints, randoms: Floats, lines: Ints, scratch: _SamplingScratch, keys: Ints, spans: Ints
) -> int:
    """Fill in the entries of subcorpora of these sizes, as far as there is room, and return how many there are."""
    drawn = entry_count = 0
    for size in sizes:
        for taken in range(size):  # The first steps of a Fisher-Yates shuffle.
            draw = drawn + taken
            other = taken + int(randoms[draw] * (len(lines) - taken))
            lines[taken], lines[other] = lines[other], lines[taken]
            line = lines[taken]
            mark = _mixed(np.uint64(taken + 1))
            for language in range(len(corpus.offsets)):
                for word in corpus.tokens[corpus.offsets[language, line] : corpus.offsets[language, line + 1]]:
                    stamp = scratch.stamps[word]
                    if stamp != draw:
                        scratch.signatures[word] = mark + (scratch.signatures[word] if stamp >= drawn else np.uint64(0))
                        scratch.stamps[word] = draw
        for line in lines[:size]:
            entry_count = _collect(corpus, line, scratch, entry_count, keys, spans)
        drawn += size
    return entry_count


class Sampler:
    def __init__(self, texts: Sequence[Ragged], longest: int) -> None:
        """Lines with an empty side take no part, and there must be others."""
        words = offsets_of([text.values.max() + 1 for text in texts])
        starts = offsets_of([len(text.values) for text in texts])
        tokens = np.concatenate(
            [text.values + first for text, first in zip(texts, words, strict=False)], dtype=np.int32
        )
        offsets = np.array([text.offsets + first for text, first in zip(texts, starts, strict=False)])
        self._corpus = _AllLanguages(tokens.view(np.uint32), offsets, longest)
        self._words = int(words[-1])
        self._slots = 4 << int(texts[0].lengths.max()).bit_length()
        self.lines = np.flatnonzero(np.all([text.lengths for text in texts], axis=0)).astype(np.int32)
        # Small subcorpora are likeliest, so that each size covers about as many lines.
        sizes = np.arange(1, min(len(self.lines), _MOST_LINES) + 1)
        self._odds = np.cumsum(-1 / (sizes * np.log1p(-sizes / (len(self.lines) + 1))))

    def entries(self, sizes: Ints, randoms: Floats) -> Samples:
        """Each line is drawn with one of the random numbers."""
        room = 0
        entry_count = 2 * len(randoms)
        languages = len(self._corpus.offsets)
        while entry_count >= room:
            room = entry_count + 1
            keys = np.empty(room, np.uint64)
            spans = np.empty((room, languages, 2), np.int32)
            scratch = _SamplingScratch(
                signatures=np.zeros(self._words, np.uint64),
                stamps=np.full(self._words, -1, np.int32),
                slots=np.zeros(self._slots, np.uint64),
                used=np.empty(self._slots, np.uint32),
                groups=np.zeros((self._slots, languages, _GROUP_COLUMNS), np.int64),
            )
            entry_count = _sample(self._corpus, sizes, randoms, self.lines.copy(), scratch, keys, spans)
        return Samples.merged([Samples(keys[:entry_count], np.ones(entry_count, np.uint32), spans[:entry_count])])

    def draw(self, count: int, *seeds: int) -> Samples:
        rng = np.random.default_rng(seeds)
        sizes = self._odds.searchsorted(rng.random(count) * self._odds[-1]) + 1
        return self.entries(sizes, rng.random(sizes.sum()))


def sample(texts: Sequence[Ragged], method: Anymalign, longest: int, earlier: int = 0) -> Samples:
    """Sample until the method's limit or Ctrl-C. A run that goes on from `earlier` counts draws other subcorpora."""
    sampler = Sampler(texts, longest)
    usual_samples = max(_SAMPLES_A_LINE * len(sampler.lines), _FEWEST_SAMPLES)
    wanted = method.samples or (_ENDLESS if method.seconds else usual_samples)
    firsts = range(0, wanted, _SUBCORPORA_AT_ONCE)
    parts = [sampler.draw(0, 0)]
    done = 0
    deadline = time.monotonic() + (method.seconds or np.inf)  # The empty draw has loaded the kernels.

    def draw(first: int) -> Samples:
        return sampler.draw(min(_SUBCORPORA_AT_ONCE, wanted - first), method.seed, earlier, first)

    try:
        for part in track(parallel_map(draw, firsts), "Sampling", len(firsts) if wanted < _ENDLESS else None):
            # One statement, so that Ctrl-C finds the two in step.
            parts, done = [*parts, part], min(done + _SUBCORPORA_AT_ONCE, wanted)
            if sum(len(samples.keys) for samples in parts) > 3 * len(parts[0].keys):
                parts = [Samples.merged(parts)]
            if time.monotonic() > deadline:
                break
    except KeyboardInterrupt:
        pass
    if done < wanted:
        logging.getLogger("bitextkit").info(f"Sampling stopped. --samples {done} gives the same result again.")
    return Samples.merged(parts)
