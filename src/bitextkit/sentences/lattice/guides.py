"""Guides for the band: the first from cognates and lengths, later ones from the last alignment too."""

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.sentences.inputs.side import Sides
from bitextkit.sentences.lattice.anchors import best_chain, find_seeds, supported
from bitextkit.sentences.lattice.length_anchors import rhythm_seeds
from bitextkit.sentences.lattice.path import Path
from bitextkit.words.counts import WordPairs

_SURE = 0.8
_DECISIVE = 50  # Seeds.

Guide = tuple[Ints, Floats]
"""Points from the lattice's first to its last, and how sure each is."""


def _length_ratios(sides: Sides, guide: Ints) -> list[float]:
    """Guess how much longer the translation is. Totals mislead where one side lacks a part."""
    steps = np.diff(guide, axis=0)
    close = (steps.min(1) > 0) & (steps.max(1) <= 2 * steps.min(1)) & (steps.max(1) <= 30)
    if close.sum() >= 20:
        source, target = (np.diff(side.running_lengths[guide[:, n]])[close].sum() for n, side in enumerate(sides))
        return [target / source]
    by_total = sides[1].lengths.sum() / sides[0].lengths.sum()
    by_sentence = by_total * len(sides[0]) / len(sides[1])
    apart = abs(np.log(by_total / by_sentence))
    return [by_total] if apart < 0.15 else [by_sentence] if apart > 1.2 else [by_total, by_sentence]


def first_guides(sides: Sides, sure: WordPairs) -> list[tuple[float, Guide]]:
    """Return each plausible ratio of lengths with the guide that it leads to, the best supported first."""
    seeds = find_seeds(sides, sure)
    anchors, _ = supported(*best_chain(sides, *seeds))
    found = []
    for ratio in _length_ratios(sides, anchors):
        points, weights = map(np.concatenate, zip(seeds, rhythm_seeds(sides, anchors, ratio), strict=True))
        found.append((ratio, supported(*best_chain(sides, points, weights))))
    found.sort(key=lambda guess: -len(guess[1][0]))
    return found[:1] if len(found[0][1][0]) > len(found[-1][1][0]) + _DECISIVE else found


def guide_after(sides: Sides, sure: WordPairs, path: Path, confidence: Floats) -> Guide:
    seeds, strengths = find_seeds(sides, sure)
    beads = np.flatnonzero(confidence > _SURE)
    points = np.concatenate([seeds, path.points[beads], path.points[beads + 1]])
    return supported(*best_chain(sides, points, np.concatenate([strengths / 2, *[confidence[beads] / 4] * 2])))
