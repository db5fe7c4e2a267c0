"""Guides for the band: the first from cognates and lengths, later ones from the last alignment too."""

from collections.abc import Iterator

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.sentences.anchors import best_chain, find_seeds, supported
from bitextkit.sentences.path import Path
from bitextkit.sentences.rhythm import rhythm_seeds
from bitextkit.sentences.sides import Sides
from bitextkit.words.word_pairs import WordPairs

_SURE = 0.8
_DECISIVE = 50  # Seeds.
_EXCERPT_RATIOS = 1.18 ** np.arange(-3, 4)
_EXCERPT_DOUBT = 0.7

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


def excerpt_guides(sides: Sides) -> Iterator[tuple[float, Guide]]:
    """Yield ratios and guides for a translation of just a part, where chance matches mislead the first guides.

    The part may be the start, the end, or wherever its lengths fit at one of several ratios.
    """
    corners = np.stack([side.section_offsets for side in sides], axis=1)
    shorter = np.diff(corners, axis=0).min(axis=1, keepdims=True)
    for starts in (corners[:-1], corners[1:] - shorter):
        source, target = (
            (side.running_lengths[starts[:, n] + shorter[:, 0]] - side.running_lengths[starts[:, n]]).sum()
            for n, side in enumerate(sides)
        )
        guide = np.unique(np.concatenate([corners, starts, starts + shorter]), axis=0)
        yield (target + 1) / (source + 1), (guide, np.zeros(len(guide)))
    usual = sides[1].lengths.mean() / sides[0].lengths.mean()
    found = [
        (ratio, supported(*best_chain(sides, *rhythm_seeds(sides, corners, ratio, doubt=_EXCERPT_DOUBT))))
        for ratio in usual * _EXCERPT_RATIOS
    ]
    yield max(found, key=lambda guess: len(guess[1][0]))


def guide_after(sides: Sides, sure: WordPairs, path: Path, confidence: Floats) -> Guide:
    seeds, strengths = find_seeds(sides, sure)
    beads = np.flatnonzero(confidence > _SURE)
    points = np.concatenate([seeds, path.points[beads], path.points[beads + 1]])
    return supported(*best_chain(sides, points, np.concatenate([strengths / 2, *[confidence[beads] / 4] * 2])))
