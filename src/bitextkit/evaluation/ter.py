"""Translation edit rate (Snover et al. 2006).

    TER = (shifts + insertions + deletions + substitutions) / the references' mean length

A shift moves a run of words. The search is greedy: it makes the shift that lowers the edit distance most, until
none does. Its limits and its order for ties are those of Tercom as sacrebleu has them, so the scores are the same.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Ints
from bitextkit.core.kernel import inline, kernel

_BEAM = 25
_LONGEST_SHIFT = 10
_FARTHEST_SHIFT = 50
_MOST_CANDIDATES = 1000
_OUTSIDE_BEAM = 2**30


class _Workspace(NamedTuple):
    """The arrays for one translation and one reference."""

    reference: Ints
    beam: int
    distances: Ints
    """Levenshtein's table, with a row for each start of the translation and a column for each of the reference."""
    word_errors: Bools
    reference_errors: Bools
    slots: Ints
    """For each number of the reference's first words, how many of the translation's they are aligned with."""
    candidate: Ints


@kernel
def _edit_distance(words: Ints, work: _Workspace) -> int:
    """Fill the cells within the beam of the table's diagonal, and the rest of its last row."""
    columns = len(work.reference) + 1
    slope = len(work.reference) / len(words)
    for row in range(1, len(words) + 1):
        above = work.distances[row - 1]
        here = work.distances[row]
        diagonal = int(row * slope)
        stop = columns if row == len(words) else min(diagonal + work.beam, columns)
        for column in range(max(diagonal - work.beam, 0), stop):
            distance = above[column] + 1
            if column:
                paired = above[column - 1] + (words[row - 1] != work.reference[column - 1])
                distance = min(distance, paired, here[column - 1] + 1)
            here[column] = distance
    return work.distances[len(words), columns - 1]


@inline
def _trace_back(words: Ints, work: _Workspace) -> None:
    """Set the errors and the slots from the table. A tie goes to pairing two words, and then to a deletion."""
    row = len(words)
    column = len(work.reference)
    while row or column:
        distance = work.distances[row, column]
        differ = row > 0 and column > 0 and words[row - 1] != work.reference[column - 1]
        paired = row > 0 and column > 0 and distance == work.distances[row - 1, column - 1] + differ
        deleted = not paired and row > 0 and distance == work.distances[row - 1, column] + 1
        if not deleted:
            work.slots[column] = row
            column -= 1
            work.reference_errors[column] = differ or not paired
        if paired or deleted:
            row -= 1
            work.word_errors[row] = differ or not paired


@kernel
def _shift(words: Ints, start: int, length: int, slot: int, shifted: Ints) -> None:
    """Write the words with one run moved to a `slot`. As in Tercom, a slot within the run moves it to the right."""
    new_start = slot - length if slot > start + length else min(slot, len(words) - length)
    for position in range(len(words)):
        if new_start <= position < new_start + length:
            shifted[position] = words[start + position - new_start]
        else:
            rank = position if position < new_start else position - length  # Among the words that stay.
            shifted[position] = words[rank if rank < start else rank + length]


@kernel
def _best_shift(words: Ints, work: _Workspace, candidates_left: int) -> tuple[int, int, int, int, int]:
    """Return the best shift's gain, start, length and slot, and how many candidates may still be tried.

    A candidate is a run that the reference has too, with an error in both places, moved to about where the
    reference has it. Of equal gains, the longest run wins, then the first, then the first slot.
    """
    distance = _edit_distance(words, work)
    _trace_back(words, work)
    best_gain = best_start = best_length = best_slot = 0
    for start in range(len(words)):
        for match in range(max(start - _FARTHEST_SHIFT, 0), min(start + _FARTHEST_SHIFT + 1, len(work.reference))):
            word_error = reference_error = False
            for length in range(1, min(_LONGEST_SHIFT, len(words) - start, len(work.reference) - match) + 1):
                if words[start + length - 1] != work.reference[match + length - 1]:
                    break
                word_error |= work.word_errors[start + length - 1]
                reference_error |= work.reference_errors[match + length - 1]
                in_place = start < work.slots[match + 1] <= start + length
                if in_place or not word_error or not reference_error:
                    continue
                for boundary in range(match, match + length + 1):
                    slot = work.slots[boundary]
                    if boundary > match and slot == work.slots[boundary - 1]:
                        continue
                    _shift(words, start, length, slot, work.candidate)
                    gain = distance - _edit_distance(work.candidate, work)
                    candidates_left -= 1
                    if (gain, length, -start, -slot) > (best_gain, best_length, -best_start, -best_slot):
                        best_gain = gain
                        best_start = start
                        best_length = length
                        best_slot = slot
                if candidates_left <= 0:
                    return 0, 0, 0, 0, 0  # A search that is cut short makes no shift.
    return best_gain, best_start, best_length, best_slot, candidates_left


def _workspace(length: int, reference: Ints) -> _Workspace:
    half_slope = len(reference) / length / 2
    beam = _BEAM + math.ceil(half_slope) if half_slope > _BEAM else _BEAM  # Neighbouring rows must overlap.
    distances = np.full((length + 1, len(reference) + 1), _OUTSIDE_BEAM, np.int32)
    distances[0] = np.arange(len(reference) + 1)
    return _Workspace(
        reference,
        beam,
        distances,
        word_errors=np.empty(length, bool),
        reference_errors=np.empty(len(reference), bool),
        slots=np.zeros(len(reference) + 1, np.int64),
        candidate=np.empty(length, np.int64),
    )


def _edits(translation: Sequence[str], reference: Sequence[str]) -> int:
    if not translation or not reference:
        return len(translation) + len(reference)
    ids = {word: number for number, word in enumerate([*translation, *reference])}
    words = np.array([ids[word] for word in translation], np.int64)
    work = _workspace(len(words), np.array([ids[word] for word in reference], np.int64))
    shifts = 0
    candidates_left = _MOST_CANDIDATES
    while True:
        gain, start, length, slot, candidates_left = _best_shift(words, work, candidates_left)
        if gain <= 0:
            return shifts + _edit_distance(words, work)
        _shift(words.copy(), start, length, slot, words)
        shifts += 1


def translation_edit_rate(translations: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """In percent, and without regard to case. Each line counts its edits to the nearest reference."""
    edits = 0
    length = 0.0
    for texts in zip(translations, *references, strict=True):
        words, *alternatives = (text.lower().split() for text in texts)
        edits += min(_edits(words, reference) for reference in alternatives)
        length += sum(map(len, alternatives)) / len(alternatives)
    return 100 * (edits / length if length else float(edits > 0))
