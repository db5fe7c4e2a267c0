"""Finding where two files that should match line by line stop doing so."""

from collections.abc import Sequence

import numpy as np

_FEWEST = 8
_BORDER = 0.85  # Matching lines cost about 0.3 each, and unrelated ones 1.4.


def find_slip(first: Sequence[str], second: Sequence[str]) -> int | None:
    """Return the line from which the lengths match only with the extra lines skipped, if there is such a line."""
    shorter, longer = (
        np.log1p(np.fromiter(map(len, side), float, len(side))) for side in sorted((first, second), key=len)
    )
    if len(shorter) < _FEWEST or not np.ptp(shorter) or not np.ptp(longer):
        return None
    shorter, longer = ((side - side.mean()) / side.std() for side in (shorter, longer))
    before, after = (np.minimum((shorter - own) ** 2, 4) for own in (longer[: len(shorter)], longer[-len(shorter) :]))
    costs = np.append(0, np.cumsum(before)) + np.append(np.cumsum(after[::-1])[::-1], 0)
    line = int(costs.argmin())
    # With several slips, the lines between the first and the last match neither way.
    first_slip = int(np.append(0, np.cumsum(before - _BORDER)).argmin())
    if costs[line] < _BORDER * len(shorter) and line < first_slip + _FEWEST:
        return line + 1
    return first_slip + 1 if first_slip >= _FEWEST and before[:first_slip].mean() < 0.8 * _BORDER else None
