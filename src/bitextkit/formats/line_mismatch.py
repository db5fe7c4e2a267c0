"""Finding where two files that should match line by line stop doing so."""

from collections.abc import Sequence

import numpy as np

from bitextkit.core.arrays import Floats

_FEWEST = 8
_HIGHEST_COST = 4
_BORDER = 0.85  # Matching lines cost about 0.3 each, and unrelated ones 1.4.


def _log_lengths(lines: Sequence[str]) -> Floats:
    lengths: Floats = np.log1p(np.fromiter(map(len, lines), float, len(lines)))
    return lengths


def find_slip(first: Sequence[str], second: Sequence[str]) -> int | None:
    """Return the line from which the lengths match only with the extra lines skipped, if there is such a line."""
    shorter, longer = map(_log_lengths, sorted((first, second), key=len))
    if len(shorter) < _FEWEST or not np.ptp(shorter) or not np.ptp(longer):
        return None
    shorter, longer = ((side - side.mean()) / side.std() for side in (shorter, longer))
    # What each line costs if it lies before the slip, and if it lies after it.
    before = np.minimum((shorter - longer[: len(shorter)]) ** 2, _HIGHEST_COST)
    after = np.minimum((shorter - longer[-len(shorter) :]) ** 2, _HIGHEST_COST)
    costs = np.append(0, np.cumsum(before)) + np.append(np.cumsum(after[::-1])[::-1], 0)
    line = int(costs.argmin())
    # With several slips, the lines between the first and the last match neither way.
    first_slip = int(np.append(0, np.cumsum(before - _BORDER)).argmin())
    if costs[line] < _BORDER * len(shorter) and line < first_slip + _FEWEST:
        return line + 1
    return first_slip + 1 if first_slip >= _FEWEST and before[:first_slip].mean() < 0.8 * _BORDER else None
