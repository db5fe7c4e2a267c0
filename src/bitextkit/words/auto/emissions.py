"""Emission ratios r = p(s | t) / p(s), by hierarchical Dirichlet back-off with leave-one-out counts.

    r_0 = 1
    r_l = (max(c_l(s, t) - held_out, 0) / p_l(s) + a_l * r_(l-1)) / (links_l(t) + a_l)

l runs over the levels of backoff.py, and a is 30, 40, 20, 14 and 12. c_l counts the links between the two words' forms,
links_l all links of a form, and p_l(s) is the form's frequency f_l over the number of all links. After the class level,
4000 * max(similarity - 0.4, 0)^2 is added for cognates. The target is emitted likewise.

NULL's ratio is 0.4 * (u + 0.001), where u is how often the word stays unlinked. It starts as 0.25, and at the levels of
class, long stem and word becomes (max(f_l - links_l, 0) + 4 * u) / (f_l + 4).

`held_out` is what the cell itself added to the counts. Leaving it out, as Wuebker, Mauser and Ney (2010) do for
phrases, stops rare words from collecting whatever is near them. The levels and constants are our own.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.kernel import kernel
from bitextkit.words.auto.backoff import CLASS, LEVELS, LONG_STEM, WORD

# For each level, how many links it takes to outweigh the levels before it.
_SMOOTHING = np.array([30, 40, 20, 14, 12], np.float32)
_NULL_WEIGHT = 0.4
_NULL_SMOOTHING = 4
_USUAL_UNLINKED_SHARE = 0.25
_CHANCE_SIMILARITY = np.float32(0.4)
_COGNATE_RATIO = np.float32(4000)
_LEAST_RATIO = np.float32(1e-9)
# Where the two halves of a row of `WordCounts.reciprocals` start.
_OF_SHARE = 0
_OF_LINKS = LEVELS


class WordCounts(NamedTuple):
    """What the counts say of each word in a list."""

    shares: Floats
    """The word's frequency, over the number of links."""
    reciprocals: Floats
    """Words by twice the levels: 1 / p_l, then 1 / (links_l + a_l). One row keeps a word in one cache line."""
    nulls: Floats
    """The emission ratio of NULL."""
    long_stem_frequencies: Floats

    @classmethod
    def of(cls, frequencies: Floats, linked: Floats, total: float) -> WordCounts:
        """Both arrays are words by levels: how often a form occurs, and how often it is linked."""
        shares = np.maximum(frequencies, 1) / np.float32(total)
        reciprocals = 1 / np.concatenate([shares, linked + _SMOOTHING], axis=1)
        unlinked = np.maximum(frequencies - linked, 0)
        unlinked_shares: Floats | float = _USUAL_UNLINKED_SHARE
        for level in (CLASS, LONG_STEM, WORD):
            smoothed = unlinked[:, level] + _NULL_SMOOTHING * unlinked_shares
            unlinked_shares = smoothed / (frequencies[:, level] + _NULL_SMOOTHING)
        nulls = _NULL_WEIGHT * np.add(unlinked_shares, 1e-3)
        return cls(shares[:, WORD].copy(), reciprocals, nulls, frequencies[:, LONG_STEM].copy())


class PairCounts(NamedTuple):
    """What is known of each word pair in a list."""

    counts: Floats
    """Pairs by levels: how often the two words' forms are linked."""
    similarity: Floats
    """Of their spelling, or as the user's dictionary vouches."""

    @property
    def of_words(self) -> Floats:
        return self.counts[:, WORD]


@kernel
def _fill_ratios(
    sources: Ints, targets: Ints, pairs: Ints, held_out: Floats, counts: Floats, similarity: Floats,
    source_reciprocals: Floats, target_reciprocals: Floats, ratios: Floats,
) -> None:  # fmt: skip
    for cell in range(len(held_out)):
        source, target = np.uint64(sources[cell]), np.uint64(targets[cell])
        pair = np.uint64(pairs[cell])
        of_source = of_target = np.float32(1)
        for level in range(LEVELS):
            count = max(counts[pair, level] - held_out[cell], np.float32(0))
            smoothing = _SMOOTHING[level]
            of_source = count * source_reciprocals[source, _OF_SHARE + level] + smoothing * of_source
            of_source *= target_reciprocals[target, _OF_LINKS + level]
            of_target = count * target_reciprocals[target, _OF_SHARE + level] + smoothing * of_target
            of_target *= source_reciprocals[source, _OF_LINKS + level]
            if level == CLASS:
                above_chance = max(similarity[pair] - _CHANCE_SIMILARITY, np.float32(0))
                of_source += _COGNATE_RATIO * above_chance * above_chance
                of_target += _COGNATE_RATIO * above_chance * above_chance
        ratios[0, cell], ratios[1, cell] = of_source + _LEAST_RATIO, of_target + _LEAST_RATIO


def emissions(
    words: tuple[Ints, Ints], pairs: Ints, held_out: Floats, known: PairCounts, sides: tuple[WordCounts, WordCounts]
) -> Floats:
    """Return two rows with a ratio for each cell: for emitting its source token, and its target token.

    Each cell has two `words`, and a row of `known` in `pairs`.
    """
    source, target = sides
    ratios = np.empty((2, len(held_out)), np.float32)
    _fill_ratios(*words, pairs, held_out, *known, source.reciprocals, target.reciprocals, ratios)
    return ratios
