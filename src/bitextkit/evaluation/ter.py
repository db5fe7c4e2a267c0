"""TER by sacrebleu's own search for shifts. Only the edit distances, which take the time, are ours."""

from collections.abc import Sequence

import numpy as np
from sacrebleu.metrics import lib_ter

from bitextkit.core.arrays import Ints
from bitextkit.core.kernel import kernel

_FAR = 2**30


@kernel
def _banded_distance(words: Ints, reference: Ints, slope: float, beam: int, rows: Ints) -> int:
    """Levenshtein's distance within `beam` cells of the diagonal. It fills the table `rows`."""
    width = len(reference) + 1
    for column in range(width):
        rows[0, column] = column
    for row in range(1, len(words) + 1):
        above, here, middle = rows[row - 1], rows[row], int(row * slope)
        for column in range(width):
            here[column] = _FAR
        for column in range(max(middle - beam, 0), min(middle + beam, width) if row < len(words) else width):
            here[column] = above[column] + 1
            if column:
                kept = above[column - 1] + (words[row - 1] != reference[column - 1])
                here[column] = min(here[column], kept, here[column - 1] + 1)
    return rows[len(words), width - 1]


def _operations(words: Sequence[int], reference: Sequence[int], rows: Ints) -> str:
    """Walk the table back, in sacrebleu's letters and with its order for ties."""
    steps, i, j = [], len(words), len(reference)
    while i or j:
        differ = bool(i and j) and words[i - 1] != reference[j - 1]
        if i and j and rows[i, j] == rows[i - 1, j - 1] + differ:
            steps.append("s" if differ else " ")
        else:
            steps.append("d" if i and rows[i, j] == rows[i - 1, j] + 1 else "i")
        i, j = i - (steps[-1] != "i"), j - (steps[-1] != "d")
    return "".join(reversed(steps))


def _edits(translation: Sequence[str], reference: Sequence[str]) -> int:
    if not translation or not reference:
        return len(translation) + len(reference)
    ids: dict[str, int] = {}
    words, right = ([ids.setdefault(word, len(ids)) for word in side] for side in (translation, reference))
    slope, beam = len(right) / len(words), lib_ter._BEAM_WIDTH
    beam += int(np.ceil(slope / 2)) * (slope / 2 > beam)
    target, rows = np.array(right), np.empty((len(words) + 1, len(right) + 1), np.int32)

    def distance(tried: list[int]) -> tuple[int, str]:
        """The search reads the edit operations only of the words as they stand."""
        found = _banded_distance(np.array(tried), target, slope, beam, rows)
        return found, _operations(tried, right, rows) if tried is words else ""

    shifts = tried = 0
    while True:
        gain, shifted, tried = lib_ter._shift(words, right, distance, tried)
        if gain <= 0 or tried >= lib_ter._MAX_SHIFT_CANDIDATES:
            return shifts + distance(list(words))[0]
        words, shifts = shifted, shifts + 1


def translation_edit_rate(translations: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """In percent, and without regard to case."""
    edits = size = 0.0
    for line in zip(translations, *references, strict=True):
        words, *right = (text.lower().split() for text in line)
        edits, size = edits + min(_edits(words, own) for own in right), size + sum(map(len, right)) / len(right)
    return 100 * (edits / size if size else float(edits > 0))
