"""The anchor chain, which leads the band past prefaces and omissions.

It is the heaviest rising chain of candidate anchors, found by sparse dynamic programming. A step of `down` source and
`across` target sentences costs

    min(0.4 * |down * slope - across| / sqrt(1 + min(down * slope, across)), 5)

The first chain comes from cognates, vectors and lengths. Later ones also have the last alignment's sure beads.
"""

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.kernel import kernel
from bitextkit.sentences.inputs.side import SOURCE, TARGET, Sides, section_corners
from bitextkit.sentences.lattice.candidate_anchors import Anchors, candidate_anchors
from bitextkit.sentences.lattice.length_anchors import length_anchors
from bitextkit.sentences.lattice.path import Path
from bitextkit.words.counts import WordPairs

_LOOK_BACK = 24
_BEND_COST = 0.4
_JUMP_COST = 5.0
_CORNER_WEIGHT = 2 * _JUMP_COST + 10  # More than any detour costs, and no anchor rules a corner out.
_ALONE = 15  # Sentences from the next anchor.
_HEAVY = 1.5  # An anchor of this weight may stand alone.
_SURE = 0.8
_DECISIVE = 50  # Anchors.


@kernel
def _heaviest_chain(
    points: Ints, weights: Floats, slope: float, totals: Floats, previous: Ints, tree: Ints, chain: Ints
) -> int:
    """Write the chain from the first of the sorted points to the last into the end of `chain`; return where it starts.

    `tree` is a Fenwick tree over target positions, of the point with the highest total.
    """
    for point in range(len(points)):
        i, j = points[point, SOURCE], points[point, TARGET]
        heaviest = 0
        node = j + 1
        while node:
            if totals[tree[node]] > totals[heaviest]:
                heaviest = tree[node]
            node &= node - 1
        best = heaviest
        best_total = totals[heaviest] - _JUMP_COST
        for back in range(min(point, _LOOK_BACK) + 1):
            before = point - back if back else heaviest
            down, across = (i - points[before, SOURCE]) * slope, j - points[before, TARGET]
            if across >= 0:
                total = totals[before] - _BEND_COST * abs(down - across) / np.sqrt(1 + min(down, across))
                if total > best_total:
                    best = before
                    best_total = total
        if point:
            totals[point] = best_total + weights[point]
            previous[point] = best
        node = j + 1
        while node < len(tree):
            if totals[point] > totals[tree[node]]:
                tree[node] = point
            node += node & -node

    start = len(chain) - 1
    point = len(points) - 1
    while point:
        chain[start] = point
        start -= 1
        point = previous[point]
    chain[start] = 0
    return start


def best_chain(sides: Sides, candidates: Anchors) -> Anchors:
    """Return a chain from the lattice's first point to its last. It passes each section's corner, with weight inf."""
    source, target = sides
    corners = section_corners(sides)
    width = len(target) + 1
    keys, numbers = np.unique(np.concatenate([corners, candidates.points]) @ [width, 1], return_inverse=True)
    corner_numbers, candidate_numbers = np.split(numbers, [len(corners)])
    points = np.stack(np.divmod(keys, width), axis=1)
    weights = np.bincount(candidate_numbers, candidates.weights, len(keys)).astype(np.float64)
    weights[corner_numbers] = _CORNER_WEIGHT

    slope = float(np.clip(len(target) / len(source), 0.75, 1.33))
    chain = np.empty(len(keys), np.int64)
    scratch = np.zeros(len(keys)), np.zeros(len(keys), np.int64), np.zeros(width + 1, np.int64)
    start = _heaviest_chain(points, weights, slope, *scratch, chain)
    weights[corner_numbers] = np.inf
    chosen = np.union1d(chain[start:], corner_numbers)
    return Anchors(points[chosen], weights[chosen])


def supported_chain(sides: Sides, candidates: Anchors) -> Anchors:
    """Return the best chain, less the anchors that stand alone. One chance match would pull the band off the path."""
    points, weights = best_chain(sides, candidates)
    short_steps = np.diff(points, axis=0).max(axis=1) <= _ALONE
    kept = np.ones(len(points), bool)
    kept[1:-1] = short_steps[:-1] | short_steps[1:] | (weights[1:-1] >= _HEAVY)
    return Anchors(points[kept], weights[kept])


def _length_ratios(sides: Sides, anchors: Ints) -> list[float]:
    """Guess how much longer the translation is. Totals mislead where one side lacks a part."""
    shorter, longer = np.sort(np.diff(anchors, axis=0), axis=1).T
    even_steps = (shorter > 0) & (longer <= 2 * shorter) & (longer <= 30)
    if even_steps.sum() >= 20:
        source, target = (sides[side].lengths_between(anchors[:, side])[even_steps].sum() for side in (SOURCE, TARGET))
        return [target / source]
    by_total = sides[TARGET].lengths.sum() / sides[SOURCE].lengths.sum()
    by_sentence = by_total * len(sides[SOURCE]) / len(sides[TARGET])
    disagreement = abs(np.log(by_total / by_sentence))
    if disagreement < 0.15:
        return [by_total]
    if disagreement > 1.2:
        return [by_sentence]
    return [by_total, by_sentence]


def first_chains(sides: Sides, sure: WordPairs) -> list[tuple[float, Anchors]]:
    """Return each plausible ratio of lengths with the chain that it leads to, the best supported first."""
    candidates = candidate_anchors(sides, sure)
    rough = supported_chain(sides, candidates).points
    guesses = [
        (ratio, supported_chain(sides, Anchors.join(candidates, length_anchors(sides, rough, ratio))))
        for ratio in _length_ratios(sides, rough)
    ]
    guesses.sort(key=lambda guess: -len(guess[1].points))
    sizes = [len(chain.points) for _, chain in guesses]
    return guesses[:1] if sizes[0] > sizes[-1] + _DECISIVE else guesses


def chain_after(sides: Sides, sure: WordPairs, path: Path, confidence: Floats) -> Anchors:
    """Return the chain for the pass that follows this path."""
    candidates = candidate_anchors(sides, sure)
    beads = np.flatnonzero(confidence > _SURE)
    starts = Anchors(path.points[beads], confidence[beads] / 4)
    stops = Anchors(path.points[beads + 1], confidence[beads] / 4)
    return supported_chain(sides, Anchors.join(candidates._replace(weights=candidates.weights / 2), starts, stops))
