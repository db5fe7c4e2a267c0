"""Points that the path should pass near, wherever in the documents they lie.

Each source sentence names the target sentence that shares most of its rare words. The best chain of
such seeds, and of the last alignment's sure beads, guides the band past prefaces and omissions.
"""

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.kernel import kernel
from bitextkit.core.pair_index import group_by
from bitextkit.sentences.inputs.embeddings import vector_seeds
from bitextkit.sentences.inputs.side import Sides
from bitextkit.words.counts import WordPairs

_COMMONEST = 40  # A word in more sentences of a section makes no seeds.
_LOOK_BACK = 24
_JUMP_COST = 5.0
_ALONE = 15
_SEED_SCALE = 8.0  # A seed this far above its rival weighs 1.


@kernel
def _find_seeds(
    offsets: Ints, units: Ints, sections: Ints, translation_offsets: Ints, translations: Ints, posting_offsets: Ints,
    postings: Ints, target_sections: Ints, cursors: Ints, scores: Floats, stamps: Ints, best: Ints, margins: Floats,
) -> None:  # fmt: skip
    """`postings` lists each target unit's sentences, and `cursors` moves through them section by section."""
    for sentence in range(len(sections)):
        start, stop = target_sections[sections[sentence]], target_sections[sections[sentence] + 1]
        first = second = 0.0
        for item in range(offsets[sentence], offsets[sentence + 1]):
            for n in range(translation_offsets[units[item]], translation_offsets[units[item] + 1]):
                unit = translations[n]
                while cursors[unit] < posting_offsets[unit + 1] and postings[cursors[unit]] < start:
                    cursors[unit] += 1
                begin = end = cursors[unit]
                if begin + _COMMONEST < posting_offsets[unit + 1] and postings[begin + _COMMONEST] < stop:
                    continue
                while end < posting_offsets[unit + 1] and postings[end] < stop:
                    end += 1
                rarity = np.log((stop - start) / max(end - begin, 1))
                for other in postings[begin:end]:
                    if stamps[other] < offsets[sentence]:
                        scores[other] = 0
                    if stamps[other] != item:  # Several translations of one word count once.
                        stamps[other] = item
                        scores[other] += rarity
                    if other == best[sentence]:
                        first = scores[other]
                    elif scores[other] > first:
                        first, second, best[sentence] = scores[other], first, other
                    else:
                        second = max(second, scores[other])
        margins[sentence] = first - 0.7 * second


def find_seeds(sides: Sides, sure: WordPairs) -> tuple[Ints, Floats]:
    """Return the points after each source sentence and its likeliest partner by words or vectors, with weights."""
    source, target = sides
    translations = group_by(sure.source, len(source.units)).mapped(sure.target)
    postings = group_by(target.bags.values, len(target.units)).mapped(target.bags.rows)
    best, margins = np.full(len(source), -1), np.zeros(len(source))
    _find_seeds(
        source.bags.offsets, source.bags.values, source.sections, translations.offsets, translations.values,
        postings.offsets, postings.values, target.section_offsets, postings.offsets.copy(), np.zeros(len(target)),
        np.full(len(target), -1), best, margins,
    )  # fmt: skip
    found = np.flatnonzero(margins > 1)
    by_words = np.stack([found, best[found]], axis=1) + 1, np.minimum(margins[found] / _SEED_SCALE, 2)
    points, weights = map(np.concatenate, zip(by_words, vector_seeds(sides), strict=True))
    return points, weights


@kernel
def _chain(points: Ints, weights: Floats, slope: float, totals: Floats, previous: Ints, tree: Ints, chain: Ints) -> int:
    """Find the heaviest rising chain from the first point to the last; bends cost up to `_JUMP_COST`.

    `tree` is a Fenwick tree over target positions, of the point with the highest total.
    """
    for point in range(len(points)):
        i, j = points[point, 0], points[point, 1]
        best, node = 0, j + 1
        while node:
            if totals[tree[node]] > totals[best]:
                best = tree[node]
            node &= node - 1
        total, heaviest = totals[best] - _JUMP_COST, best
        for back in range(min(point, _LOOK_BACK) + 1):
            before = point - back if back else heaviest
            down, across = (i - points[before, 0]) * slope, j - points[before, 1]
            if across >= 0:
                reached = totals[before] - 0.4 * abs(down - across) / np.sqrt(1 + min(down, across))
                if reached > total:
                    total, best = reached, before
        if point:
            totals[point], previous[point] = total + weights[point], best
        node = j + 1
        while node < len(tree):
            if totals[point] > totals[tree[node]]:
                tree[node] = point
            node += node & -node
    count, point = len(chain) - 1, len(points) - 1
    while point:
        chain[count], count, point = point, count - 1, previous[point]
    chain[count] = 0
    return count


def best_chain(sides: Sides, points: Ints, weights: Floats) -> tuple[Ints, Floats]:
    """Return the chain's points and weights. It passes every border between sections, with weight inf."""
    corners = np.stack([side.section_offsets for side in sides], axis=1)
    width = len(sides[1]) + 1
    keys, places = np.unique(np.concatenate([corners, points]) @ [width, 1], return_inverse=True)
    summed = np.bincount(places[len(corners) :], weights, len(keys)).astype(np.float64)
    summed[places[: len(corners)]] = 2 * _JUMP_COST + 10  # More than any detour costs, and no seed rules one out.
    points, chain = np.stack(np.divmod(keys, width), axis=1), np.empty(len(keys), np.int64)
    slope = float(np.clip(len(sides[1]) / len(sides[0]), 0.75, 1.33))
    start = _chain(
        points, summed, slope, np.zeros(len(keys)), np.zeros(len(keys), np.int64), np.zeros(width + 1, np.int64), chain
    )
    summed[places[: len(corners)]] = np.inf
    chosen = np.union1d(chain[start:], places[: len(corners)])
    return points[chosen], summed[chosen]


def supported(guide: Ints, weights: Floats) -> tuple[Ints, Floats]:
    """Drop the seeds that stand alone. One chance match would pull the band off the path."""
    close = np.diff(guide, axis=0).max(axis=1) <= _ALONE
    kept = np.append(True, close[:-1] | close[1:] | (weights[1:-1] >= 1.5))
    return guide[np.append(kept, True)], weights[np.append(kept, True)]
