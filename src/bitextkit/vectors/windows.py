"""Cutting sentences into the windows that an encoder can take, and joining what it makes of them."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged, offsets_of, ranges
from bitextkit.vectors.checkpoint import MARKS


class TextWindow(NamedTuple):
    """Subwords that are encoded together, from `start` on. It speaks for those from `first` up to `stop`."""

    start: int
    first: int
    stop: int


def windows(length: int, size: int) -> list[TextWindow]:
    """Cover a text with windows that overlap by a quarter or more, and meet in the middle of each overlap."""
    if length <= size:
        return [TextWindow(0, 0, length)]
    longest_step = max(size * 3 // 4, 1)
    steps = math.ceil((length - size) / longest_step)
    starts = [(length - size) * step // steps for step in range(steps + 1)]
    middles = [(previous + size + start) // 2 for previous, start in pairwise(starts)]
    return list(map(TextWindow, starts, [0, *middles], [*middles, length]))


class WindowedText:
    def __init__(self, sentences: Ragged, longest_input: int, marks: tuple[int, int]) -> None:
        """The `sentences` are rows of subword ids."""
        size = longest_input - MARKS
        lengths = sentences.lengths
        self._long_sentences = np.flatnonzero(lengths > size).tolist()
        covers = {sentence: windows(int(lengths[sentence]), size) for sentence in self._long_sentences}
        counts = np.ones(len(sentences), np.int64)
        counts[list(covers)] = list(map(len, covers.values()))
        self._window_offsets = offsets_of(counts)
        bounds = np.zeros((counts.sum(), len(TextWindow._fields)), np.int64)
        bounds[:, -1] = lengths.repeat(counts)
        for sentence, cover in covers.items():
            bounds[self._windows_of(sentence)] = cover
        starts, firsts, stops = bounds.T
        self._skipped = firsts - starts
        self._spoken_for = stops - firsts

        sizes = np.minimum(lengths, size).repeat(counts)
        offsets = offsets_of(sizes + MARKS)
        ids = np.empty(offsets[-1], np.int64)
        ids[offsets[:-1]], ids[offsets[1:] - 1] = marks
        subwords = ranges(sentences.offsets[:-1].repeat(counts) + starts, sizes)
        ids[ranges(offsets[:-1] + 1, sizes)] = sentences.values[subwords]
        self.inputs = Ragged(ids, offsets)
        """Each window, between the marks."""

    def _windows_of(self, sentence: int) -> slice:
        return slice(*self._window_offsets[sentence : sentence + 2])

    def subword_positions(self) -> Ints:
        """Return where in `inputs.values` each subword of the sentences is spoken for."""
        return ranges(self.inputs.offsets[:-1] + 1 + self._skipped, self._spoken_for)

    def joined(self, vectors: Floats, pooling: str) -> Floats:
        """Return a vector for each sentence, given one for each window."""
        joined = vectors[self._window_offsets[:-1]]
        for sentence in self._long_sentences:
            rows = self._windows_of(sentence)
            if pooling == "max":
                joined[sentence] = vectors[rows].max(axis=0)
            else:
                joined[sentence] = np.average(vectors[rows], axis=0, weights=self._spoken_for[rows] + 1)
        return joined
