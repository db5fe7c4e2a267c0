"""SimAlign's ways from a matrix of similarities to links (Jalili Sabet et al. 2020). All return rows and columns."""

import numpy as np

from bitextkit.core.arrays import Floats, Ints

_HALF_LINKED = np.float32(0.9)  # The discount for a cell with one of its words already linked.


def argmax(similarities: Floats) -> tuple[Ints, Ints]:
    """The cells that are the best of both their row and their column."""
    columns = similarities.argmax(axis=1)
    (rows,) = (similarities.argmax(axis=0)[columns] == np.arange(len(columns))).nonzero()
    return rows, columns[rows]


def itermax(similarities: Floats) -> tuple[Ints, Ints]:
    """Argmax, and argmax again for the words left over. Like SimAlign's code, only if both sides have three words."""
    rows, columns = argmax(similarities)
    if min(similarities.shape) <= max(2, len(rows)):
        return rows, columns
    discounted = similarities.copy()
    discounted[rows] *= _HALF_LINKED
    discounted[:, columns] *= _HALF_LINKED
    discounted[rows[:, None], columns] = -1
    more_rows, more_columns = argmax(discounted)
    return np.concatenate([rows, more_rows]), np.concatenate([columns, more_columns])


def match(similarities: Floats) -> tuple[Ints, Ints]:
    """The one-to-one links with the highest sum."""
    from scipy.optimize import linear_sum_assignment  # Slow to import, and only this needs it.

    return linear_sum_assignment(similarities, maximize=True)


def distorted(similarities: Floats, strength: float) -> Floats:
    """Mark cells down by their squared distance from the diagonal."""
    if not strength or min(similarities.shape) < 2:
        return similarities
    rows, columns = (np.linspace(0, 1, size, dtype=np.float32) for size in similarities.shape)
    return similarities * (1 - strength * (rows[:, None] - columns) ** 2)


def entropies(similarities: Floats, rows: Ints, columns: Ints) -> Floats:
    """Return how undecided each link's more decided word is: from 0, to 1 if all its partners are alike."""
    by_side = []
    for matrix, chosen in ((similarities, rows), (similarities.T, columns)):
        shares = matrix[chosen].astype(np.float64) + 1e-12
        shares /= shares.sum(axis=1, keepdims=True)
        by_side.append(-(shares * np.log(shares)).sum(axis=1) / np.log(max(matrix.shape[1], 2)))
    return np.minimum(*by_side)
