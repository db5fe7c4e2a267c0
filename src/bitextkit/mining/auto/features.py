"""What the default engine's networks see of a candidate. All of it reads the same from either side."""

from collections.abc import Sequence

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.core.matching import Candidates, rivals
from bitextkit.mining.auto.lexical_features import EXPECTED, FOUND, RATIO
from bitextkit.mining.corpus import Corpora

_NO_RIVAL = -1.0


def _squashed(values: Floats) -> Floats:
    return np.arcsinh(values).astype(np.float32, copy=False)


def length_gaps(piles: Corpora, pairs: Candidates, ratio: float) -> Floats:
    """Return how far the lengths differ, in about standard deviations. `ratio` is the usual one, as a logarithm."""
    source, target = piles[0].lengths[pairs.source], piles[1].lengths[pairs.target]
    words = (piles[0].text.ids.lengths[pairs.source] + piles[1].text.ids.lengths[pairs.target]) / 2
    return np.abs(np.log(target / source) - ratio) / np.sqrt(0.015 + 0.4 / (words + 1))


def rough_scores(piles: Corpora, pairs: Candidates, evidence: Sequence[Floats], gaps: Floats) -> Floats:
    words = piles[0].text.ids.lengths[pairs.source] + piles[1].text.ids.lengths[pairs.target]
    return ((evidence[0][:, RATIO] + evidence[1][:, RATIO] - 5 * np.log1p(gaps**2 / 3)) / np.sqrt(words + 5)).astype(
        np.float32
    )


def standing(pairs: Candidates, scores: Floats, floor: float = _NO_RIVAL) -> list[Floats]:
    """Return, for each side, the lead over the best rival and over the mean of the best four."""
    found = [rivals(side, scores, 4, floor) for side in pairs]
    return [np.stack([scores - others[:, 0], scores - others.mean(axis=1)], axis=1) for others in found]


def _either_way(first: Floats, second: Floats) -> list[Floats]:
    return [np.minimum(first, second), np.maximum(first, second)]


def word_features(
    piles: Corpora, pairs: Candidates, evidence: Sequence[Floats], gaps: Floats, rough: Floats, leads: Sequence[Floats]
) -> Floats:
    """`evidence[0]` explains the targets."""
    sides, makeups = [], []
    for n, (pile, rows) in enumerate(zip(piles, pairs, strict=True)):
        said, words = evidence[1 - n], pile.text.ids.lengths[rows, None].astype(np.float32)
        choices = np.diff(pile.partners(piles[1 - n]))[rows]
        shares = [said[:, [FOUND]] / (said[:, [EXPECTED]] + 1), said * (3 / (words + 2))]
        sides.append(
            np.hstack([said / 4, *shares, leads[n], np.log(words) - 3, np.log(choices) / 3 - 2], dtype=np.float32)
        )
        makeups.append(
            pile.makeup[rows] / np.sqrt((pile.makeup.mean(axis=0) + 0.3) / (piles[1 - n].makeup.mean(axis=0) + 0.3))
        )
    differences = np.abs(makeups[0] - makeups[1]) / np.sqrt(makeups[0] + makeups[1] + 1)
    same_end = piles[0].endings[pairs.source] // 2 == piles[1].endings[pairs.target] // 2
    return np.hstack(
        [*map(_squashed, _either_way(*sides)), differences, _squashed(np.stack([gaps, rough, same_end], axis=1))],
        dtype=np.float32,
    )


def vector_features(cosines: Floats, leads: Sequence[Floats], trust: float, sure: Floats) -> Floats:
    """A pair is also measured against those that are `sure` by their words, or that lead clearly by their vectors."""
    values = np.hstack([cosines[:, None] - 0.4, *_either_way(*leads)], dtype=np.float32) * 6
    weights = (values[:, 1].clip(0, 2) ** 2 + 0.1) * (np.minimum(sure, 2) + values[:, 1].clip(0, 2) ** 2 / 2)
    usual = (weights @ values + 1) / (weights.sum() + 1)
    shortfalls = (values - usual)[:, [0, 2]]
    return np.hstack([values, shortfalls, np.full((len(values), 1), 2 * trust - 1)], dtype=np.float32)


def context_features(pairs: Candidates, logits: Floats, sentences: int) -> Floats:
    """Return the network's verdict, the rivals' verdicts, and how much of the text is parallel, and how plainly."""
    others = [rivals(side, logits, 1, -8) for side in pairs]
    leading = logits > np.maximum(*others)[:, 0]
    shares = [np.log(((leading & (logits > least)).sum() + 0.5) / (sentences + 10)) + 3 for least in (0, 3)]
    likely = logits[leading & (logits > 0)].clip(max=10)
    overall = [*shares, (likely.sum() + 3) / (len(likely) + 1) - 3, np.log(sentences) - 6]
    return np.hstack([logits[:, None], *_either_way(*others), np.tile(overall, (len(logits), 1))], dtype=np.float32) / 3
