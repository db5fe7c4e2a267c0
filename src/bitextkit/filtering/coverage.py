"""How well the words of one side are linked, beside how well they usually are.

A token's coverage is the score of its best link. What is expected of it comes from its word's other occurrences:

    expected = (sum of their coverage + 2 usual) / (their number + 2)

where usual is the mean over all tokens. Rare words weigh more, by log(1 + (N + 300) / (30 n)) for n of N tokens.
"""

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged
from bitextkit.core.kernel import kernel
from bitextkit.filtering.wrong_language import row_sums
from bitextkit.text.vocabulary import EncodedText

_PRIOR_COVERAGE, _PRIOR_TOKENS = 0.6, 50
_SURE_LINK = 0.8


@kernel
def _worst_ends(offsets: Ints, shortfalls: Floats, out: Floats) -> None:
    """Fill in each row's largest sum over a start or an end."""
    for row in range(len(out)):
        total = lowest = highest = 0.0
        for value in shortfalls[offsets[row] : offsets[row + 1]]:
            total += value
            lowest = min(lowest, total)
            highest = max(highest, total)
        out[row] = max(highest, total - lowest)


def coverage_features(side: EncodedText, coverage: Floats) -> dict[str, Floats]:
    text = side.ids
    frequencies = side.frequencies[text.values]
    usual = (coverage.sum() + _PRIOR_TOKENS * _PRIOR_COVERAGE) / (len(coverage) + _PRIOR_TOKENS)
    coverage_elsewhere = np.bincount(text.values, coverage)[text.values] - coverage
    expected = ((coverage_elsewhere + 2 * usual) / (frequencies + 1)).clip(0.02, 0.98)
    weights = np.log1p((len(coverage) + 300) / (30 * frequencies))
    surprisals = -np.log1p(-expected) * (1 - coverage)  # Words that are nearly always linked are missed most.
    uncovered_ends = np.empty(len(text))
    _worst_ends(text.offsets, (expected * 0.7 - coverage) * np.sqrt(weights), uncovered_ends)
    lengths = text.lengths + 1.0
    total_weights = row_sums(text, weights) + 1
    covered_weights = row_sums(text, coverage * weights)
    return {
        "relative_coverage": (covered_weights + 0.5) / (row_sums(text, expected * weights) + 1),
        "coverage": row_sums(text, coverage) / lengths,
        "weighted_coverage": covered_weights / total_weights,
        "sure_coverage": row_sums(text, (coverage > _SURE_LINK) * weights) / total_weights,
        "covered_weight": np.log1p(covered_weights) / 2,
        "surprisal": row_sums(text, surprisals) / lengths,
        "uncovered_end": uncovered_ends / np.sqrt(lengths),
        "length": np.log(lengths) - 3,
        "usual_coverage": np.full(len(text), usual),
    }


def support_features(text: Ragged, predictability: Floats, support: Floats) -> dict[str, Floats]:
    """A word that has a usual partner is missed if no link of it is borne out. See link_support.py."""
    missed = row_sums(text, predictability**2 * (1 - support))
    return {
        "missed_share": 2 * missed / (row_sums(text, predictability**2) + 0.2),
        "missed": np.log1p(missed),
        "support": row_sums(text, support) / (text.lengths + 0.5),
    }
