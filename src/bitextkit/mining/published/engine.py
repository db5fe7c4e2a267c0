"""From a survey method's settings to its recipe, and from the recipe's verdicts to pairs."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.core.extras import require
from bitextkit.core.matching import Candidates, one_to_one
from bitextkit.mining.corpus import Corpora
from bitextkit.mining.methods import Survey
from bitextkit.mining.prior import Given
from bitextkit.mining.published.classifiers import Verdicts
from bitextkit.mining.published.lexicon_based import lexacc, munteanu, stacc
from bitextkit.mining.published.lsi import bouamor
from bitextkit.mining.published.smith import smith
from bitextkit.mining.published.training_data import UNKNOWN, Task
from bitextkit.mining.published.translation_based import karimi, mahata, znlp

Recipe = Callable[[Task, Any], Verdicts]
_RECIPES: dict[str, Recipe] = {
    recipe.__name__: recipe for recipe in (munteanu, smith, stacc, lexacc, znlp, karimi, mahata, bouamor)
}


def _recipe(name: str) -> Recipe:
    if name in _RECIPES:
        return _RECIPES[name]
    require("torch", "torch")
    return getattr(import_module(f"bitextkit.mining.published.neural.{name}"), name)


def _for_these_piles(scores: Floats, sentences: int, hidden: int, hidden_right: int) -> Floats:
    """Move probabilities from the hidden text's share of translations towards the piles' own (Saerens et al. 2002).

    The hidden sentences count towards that share, or a weak judge would talk itself down to none.
    """
    hidden_share = hidden_right / hidden
    odds, share = scores / (1 - scores + 1e-12) * (1 - hidden_share) / hidden_share, hidden_share
    for _ in range(50):
        scores = odds * share / (odds * share + 1 - share)
        share = (scores.sum() + hidden_right) / (sentences + hidden)
    return scores


def survey(method: Survey, piles: Corpora, given: Given) -> tuple[Candidates, Floats]:
    recipe, task = _recipe(method.name), Task.of(piles, given)
    found, scores = recipe(task, method)
    pairs = Candidates(task.places[0][found.source], task.places[1][found.target])
    own = (np.minimum(*pairs) >= 0) & (piles[0].prints[pairs.source] != piles[1].prints[pairs.target])
    chosen = np.flatnonzero(own)[one_to_one(pairs.take(own), scores[own])]
    if hidden := int((task.answers != UNKNOWN).sum()):
        right = int(task.labelled(found)[1].sum())
        return pairs.take(chosen), _for_these_piles(scores[chosen], len(piles[0]), hidden, right)
    return pairs.take(chosen), scores[chosen]
