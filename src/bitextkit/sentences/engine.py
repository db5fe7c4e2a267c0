"""The default sentence engine: align by lengths and cognates, learn from that, and align again."""

from __future__ import annotations

import json
import pathlib
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.sentences.anchors import best_chain, find_seeds
from bitextkit.sentences.cognates import find_cognates
from bitextkit.sentences.confidence import confidence
from bitextkit.sentences.habits import Habits
from bitextkit.sentences.learning import learn_links
from bitextkit.sentences.lexicon import Lexicon
from bitextkit.sentences.passes import align_once, cut_guide
from bitextkit.sentences.path import Path
from bitextkit.sentences.scores import Scorer, Weights
from bitextkit.sentences.sides import Sides
from bitextkit.words.forms import Language
from bitextkit.words.word_pairs import WordPairs

WEIGHTS_FILE = pathlib.Path(__file__).with_name("weights.json")
MOST_PASSES = 6
_SETTLED = 0.04  # The share of points that may still change in the last pass.
_SURE = 0.8


@cache
def shipped_weights() -> dict[str, dict[str, float]]:
    return dict(json.loads(WEIGHTS_FILE.read_text("utf-8")))


class Pass(NamedTuple):
    """What one pass knew, and what it found."""

    lexicon: Lexicon
    habits: Habits
    path: Path
    confidence: Floats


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


def _changed_share(before: Path, after: Path) -> float:
    width = [int(after.points[-1, 1]) + 1, 1]
    return 1 - float(np.isin(after.points @ width, before.points @ width).mean())


def passes(sides: Sides, listed: WordPairs, weights: Mapping[str, Weights]) -> Iterator[Pass]:
    """Yield better and better alignments, until little changes. Neither side may be empty."""
    prior = WordPairs.merged(find_cognates(sides), listed)

    def run(lexicon: Lexicon, habits: Habits, guide: tuple[Ints, Floats], stage: str) -> Pass:
        path = align_once(sides, lexicon, Scorer(sides, habits, weights[stage]), cut_guide(*guide))
        return Pass(lexicon, habits, path, confidence(sides, path, weights[f"{stage} confidence"]))

    lexicon = Lexicon.of(sides, prior)
    guide = best_chain(sides, *find_seeds(sides, lexicon.sure))
    attempts = [run(lexicon, Habits.guess(sides, ratio), guide, "first") for ratio in _length_ratios(sides, guide[0])]
    last = max(attempts, key=lambda attempt: attempt.confidence @ attempt.path.sizes.sum(1))
    yield last
    languages = [Language(side.units, np.bincount(side.text.values, minlength=len(side.units)) * 1.0) for side in sides]
    for _ in range(MOST_PASSES - 1):
        lexicon = Lexicon.of(sides, prior, learn_links(sides, languages, listed, last.path, last.confidence))
        seeds, strengths = find_seeds(sides, lexicon.sure)
        sure = np.flatnonzero(last.confidence > _SURE)
        points = np.concatenate([seeds, last.path.points[sure], last.path.points[sure + 1]])
        guide = best_chain(sides, points, np.concatenate([strengths / 2, *[last.confidence[sure] / 4] * 2]))
        before, last = last, run(lexicon, last.habits.learn(sides, last.path, last.confidence), guide, "later")
        yield last
        if _changed_share(before.path, last.path) < _SETTLED:
            return
