"""The probability that a bead is right.

A posterior only says that no other path nearby is better, which also holds in unrelated text. So a
logistic model adds how the bead's words, its neighbours and its whole section fare.
"""

from collections.abc import Mapping

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.sentences.auto.embedding_features import bead_cosines
from bitextkit.sentences.inputs.embeddings import Fit
from bitextkit.sentences.inputs.side import Sides
from bitextkit.sentences.lattice.path import Path

_NEIGHBOURS = 8
_STRETCH = 60


def _sections(sides: Sides, path: Path) -> Ints:
    last = np.maximum(path.points[1:] - 1, 0)
    return np.where(path.sizes[:, 0] > 0, sides[0].sections[last[:, 0]], sides[1].sections[last[:, 1]])


def features(sides: Sides, path: Path, fit: Fit) -> dict[str, Floats]:
    """Return each feature's value for the two-sided beads."""
    paired = path.two_sided
    sections, posteriors = (
        _sections(sides, path)[paired],
        path.posteriors[paired].astype(np.float64).clip(1e-3, 1 - 1e-3),
    )
    words, beads = np.tanh(path.evidence[paired] / 10), np.arange(len(sections))
    first, stop = sections.searchsorted(sections, "left"), sections.searchsorted(sections, "right")
    near = np.maximum(beads - _NEIGHBOURS, first), np.minimum(beads + _NEIGHBOURS + 1, stop)

    def mean(values: Floats, start: Ints, end: Ints, prior: float) -> Floats:
        sums = np.append(0, np.cumsum(values))
        return np.asarray((sums[end] - sums[start] + 2 * prior) / (end - start + 2))

    # The more text there is to learn from, the more the words of a true bead must say.
    expected = np.clip(np.log((len(beads) + 1) / 15) / 4, 0, 1)
    found = {"bias": np.ones(len(beads)), "posterior": np.log(posteriors / (1 - posteriors)), "words": words}
    for where, (start, end) in (("nearby", near), ("in section", (first, stop))):
        sure, said = mean(posteriors, start, end, 0.8), mean(words, start, end, 0.2)
        found |= {
            f"posteriors {where}": sure,
            f"posteriors {where}, low": np.minimum(sure - 0.65, 0),
            f"words {where}": said,
            f"words {where}, against": np.minimum(said, 0),
            f"words {where}, too quiet": np.minimum(said - 0.45, 0) * expected,
        }
    if fit.trust:
        alike = fit.scale * bead_cosines(sides, path)
        found |= {"vectors": alike, "vectors, low": np.minimum(alike - 0.35, 0)}
        for where, (start, end) in (("nearby", near), ("in section", (first, stop))):
            around = mean(alike, start, end, 0.45)
            found |= {f"vectors {where}": around, f"vectors {where}, low": np.minimum(around - 0.4, 0)}
    # A few doubtful beads may be right, but a long stretch of them is no translation.
    start, end = np.maximum(beads - _STRETCH, first), np.minimum(beads + _STRETCH + 1, stop)
    doubt = np.minimum(mean(posteriors, start, end, 0.8) - 0.68, 0) * np.sqrt(end - start)
    return found | {"long doubt": doubt, "long doubt, words quiet": doubt * (mean(words, start, end, 0.2) < 0.25)}


def confidence(sides: Sides, path: Path, fit: Fit, weights: Mapping[str, float]) -> Floats:
    """Return a probability for each bead, and 0 for the one-sided ones."""
    logits = sum(weights[name] * values for name, values in features(sides, path, fit).items())
    out = np.zeros(len(path.posteriors))
    out[path.two_sided] = (1 + np.tanh(logits / 2)) / 2
    return out
