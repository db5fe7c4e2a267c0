"""The default sentence engine: align by lengths and cognates, learn from that, and align again."""

from __future__ import annotations

import json
import pathlib
from collections.abc import Iterator, Mapping
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.lexical.cognates import find_cognates
from bitextkit.lexical.model import LexicalModel
from bitextkit.lexical.prior import LexicalPrior
from bitextkit.sentences.auto.calibration import confidence
from bitextkit.sentences.auto.embedding_features import Meanings
from bitextkit.sentences.auto.features import Scorer, Weights
from bitextkit.sentences.auto.score_kernel import evidence_along
from bitextkit.sentences.auto.text_statistics import Habits
from bitextkit.sentences.auto.word_features import WordFeatures, learn_links, vocabularies_of
from bitextkit.sentences.inputs.side import Sides
from bitextkit.sentences.lattice.anchors import best_chain, find_seeds
from bitextkit.sentences.lattice.band import Band
from bitextkit.sentences.lattice.banded_search import align_once
from bitextkit.sentences.lattice.dynamic_programming import best_path, posteriors
from bitextkit.sentences.lattice.guides import Guide, first_guides, guide_after
from bitextkit.sentences.lattice.path import Path
from bitextkit.words.counts import WordPairs

WEIGHTS_FILE = pathlib.Path(__file__).with_name("weights.json")
MOST_PASSES = 6
# The share of points that may change in the last pass. A long text gives a good lexicon from a rougher pass.
_SETTLED, _SETTLED_IF_LONG, _LONG = 0.005, 0.08, 10_000
_HOPELESS = 0.2
_BEAD_COST, _DOUBT_COST = np.float32(0.55), np.float32(0.15)

AllWeights = Mapping[str, Weights]


@cache
def shipped_weights() -> dict[str, dict[str, float]]:
    return dict(json.loads(WEIGHTS_FILE.read_text("utf-8")))


class Pass(NamedTuple):
    """What one pass knew, and what it found."""

    lexicon: LexicalModel
    habits: Habits
    path: Path
    confidence: Floats


def _changed_share(before: Path, after: Path) -> float:
    width = [int(after.points[-1, 1]) + 1, 1]
    return 1 - float(np.isin(after.points @ width, before.points @ width).mean())


def _search(sides: Sides, lexicon: LexicalModel, scorer: Scorer, with_vectors: bool, band: Band) -> Path:
    words = WordFeatures.of(band, sides, lexicon)
    scores = scorer.scores(band, words, Meanings.of(band, sides) if with_vectors else None)
    probabilities, _, _ = posteriors(band, scores, scorer.weights["gap: continues"])
    # The path with the most right beads and the fewest wrong ones, rather than the likeliest path.
    # The last term keeps it from hiding a doubtful stretch in one large bead that cannot be right.
    gains = np.log(probabilities + np.float32(1e-12))
    gains *= _DOUBT_COST
    gains += probabilities - _BEAD_COST
    gains[scores == -np.inf] = -np.inf
    points, shapes = best_path(band, gains)
    return Path(points, probabilities[band.cells(points[1:]), shapes], evidence_along(words, points))


def _blend(weights: AllWeights, name: str, trust: float) -> Weights:
    """Go from the weights for no vectors to those for good ones, as far as the vectors deserve."""
    if not trust:
        return weights[name]
    aided = weights[f"{name}, with vectors"]
    return {feature: trust * value + (1 - trust) * weights[name].get(feature, 0) for feature, value in aided.items()}


def _pass(sides: Sides, lexicon: LexicalModel, habits: Habits, guide: Guide, weights: AllWeights, stage: str) -> Pass:
    trust = habits.vectors.trust
    search = partial(_search, sides, lexicon, Scorer(sides, habits, _blend(weights, stage, trust)), trust > 0)
    path = align_once(search, *guide, blind=stage == "first")
    return Pass(
        lexicon, habits, path, confidence(sides, path, habits.vectors, _blend(weights, f"{stage} confidence", trust))
    )


def passes(sides: Sides, given: LexicalPrior, weights: AllWeights) -> Iterator[Pass]:
    """Yield better and better alignments, until little changes. Neither side may be empty."""
    prior = given._replace(pairs=WordPairs.merged(find_cognates(sides), given.pairs))
    lexicon = LexicalModel.of(sides, prior)
    guides = first_guides(sides, lexicon.sure)
    attempts = [_pass(sides, lexicon, Habits.guess(sides, ratio), guide, weights, "first") for ratio, guide in guides]
    # The words are the fairer judge, as they know nothing of lengths; where they are silent, confidence decides.
    last = max(attempts, key=lambda found: found.path.evidence.sum() + found.confidence @ found.path.sizes.sum(1) / 2)
    yield last
    languages = vocabularies_of(sides)
    settled = _SETTLED_IF_LONG if len(sides[0]) > _LONG else _SETTLED
    for _ in range(MOST_PASSES - 1):
        lexicon = LexicalModel.of(sides, prior, learn_links(sides, languages, given.sure(), last.path, last.confidence))
        habits = last.habits.learn(sides, last.path, last.confidence)
        before, last = (
            last,
            _pass(
                sides, lexicon, habits, guide_after(sides, lexicon.sure, last.path, last.confidence), weights, "later"
            ),
        )
        yield last
        if _changed_share(before.path, last.path) < settled or last.confidence.max() < _HOPELESS:
            return


def align_part(sides: Sides, last: Pass, weights: AllWeights, source: Ints, target: Ints) -> tuple[Path, Floats]:
    """Align some of the sentences alone, with what the last pass knew."""
    part, lexicon = (sides[0].take(source), sides[1].take(target)), last.lexicon.take(sides, source, target)
    # The times of a moved block do not follow those around it.
    habits = last.habits._replace(source_times=np.full((len(source), 3), np.nan))
    found = _pass(part, lexicon, habits, best_chain(part, *find_seeds(part, lexicon.sure)), weights, "later")
    return found.path, found.confidence
