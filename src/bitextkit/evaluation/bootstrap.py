"""Bootstrap resampling of counts (Koehn 2004). The seed is fixed, so the figures repeat."""

import numpy as np

from bitextkit.core.arrays import Array, Floats

SAMPLES = 1000


def resampled_totals(counts: Array) -> Floats:
    """Return the column totals of `SAMPLES` resamplings of the rows."""
    random = np.random.default_rng(0)
    size = len(counts)
    values = counts.astype(np.float64)
    times_drawn = (np.bincount(random.integers(size, size=size), minlength=size) for _ in range(SAMPLES))
    return np.array([weights @ values for weights in times_drawn])


def interval(values: Floats) -> list[float]:
    """Return the middle 95% of the values."""
    return list(np.percentile(values, [2.5, 97.5]).tolist())


def p_value(differences: Floats) -> float:
    """Return the two-sided chance of the observed difference's sign being an accident of the sample."""
    rarer = min(int((differences <= 0).sum()), int((differences >= 0).sum()))
    return min(1.0, 2 * (rarer + 1) / (len(differences) + 1))
