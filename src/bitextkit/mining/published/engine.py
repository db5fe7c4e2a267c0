"""Running one of the survey's methods: from its settings to its recipe, and from its scored candidates to pairs."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.core.errors import require
from bitextkit.core.matching import Candidates, one_to_one
from bitextkit.lexical.evidence import Evidence
from bitextkit.mining import methods
from bitextkit.mining.corpus import Corpora, ScoredCandidates, are_copies
from bitextkit.mining.published.lexicon_based import lexacc, munteanu, stacc
from bitextkit.mining.published.lsi import bouamor
from bitextkit.mining.published.smith import smith
from bitextkit.mining.published.training_data import Task
from bitextkit.mining.published.translation_based import karimi, mahata, znlp

_EM_ITERATIONS = 50


def _gregoire(task: Task, method: methods.Gregoire) -> ScoredCandidates:
    require("torch", "torch")
    from bitextkit.mining.published.neural.gregoire import gregoire

    return gregoire(task, method)


def _leong(task: Task, method: methods.Leong) -> ScoredCandidates:
    require("torch", "torch")
    from bitextkit.mining.published.neural.leong import leong

    return leong(task, method)


def _chu(task: Task, method: methods.Chu) -> ScoredCandidates:
    require("torch", "torch")
    from bitextkit.mining.published.neural.chu import chu

    return chu(task, method)


RECIPES: dict[str, Callable[[Task, Any], ScoredCandidates]] = {
    methods.Munteanu.name: munteanu,
    methods.Smith.name: smith,
    methods.STACC.name: stacc,
    methods.LEXACC.name: lexacc,
    methods.ZNLP.name: znlp,
    methods.Karimi.name: karimi,
    methods.Mahata.name: mahata,
    methods.Bouamor.name: bouamor,
    methods.Gregoire.name: _gregoire,
    methods.Leong.name: _leong,
    methods.Chu.name: _chu,
}
"""A recipe's scores are probabilities for text as parallel as the hidden text; if there is none, its raw measure."""


def _adjust_for_prior_shift(scores: Floats, sentences: int, hidden: int, hidden_right: int) -> Floats:
    """Move probabilities from the hidden text's share of translations to the corpora's, by EM (Saerens et al. 2002).

    The hidden sentences count towards that share, or a weak classifier would talk itself down to none.
    """
    share = hidden_right / hidden
    likelihood_ratios = scores / (1 - scores + 1e-12) * (1 - share) / share
    for _ in range(_EM_ITERATIONS):
        scores = likelihood_ratios * share / (likelihood_ratios * share + 1 - share)
        share = (scores.sum() + hidden_right) / (sentences + hidden)
    return scores


def mine_by_recipe(method: methods.Survey, corpora: Corpora, evidence: Evidence) -> ScoredCandidates:
    """Return pairs that use each sentence once, the best first."""
    task = Task.of(corpora, evidence)
    candidates = RECIPES[method.name](task, method)
    pairs = Candidates(task.user_rows[0][candidates.pairs.source], task.user_rows[1][candidates.pairs.target])
    in_user_text = np.minimum(*pairs) >= 0
    eligible = ScoredCandidates(pairs, candidates.scores).take(in_user_text & ~are_copies(corpora, pairs))
    chosen = eligible.take(one_to_one(*eligible))
    hidden = int(task.hidden.sum())
    if not hidden:
        return chosen
    _, is_right = task.labels(candidates.pairs)
    scores = _adjust_for_prior_shift(chosen.scores, len(corpora[0]), hidden, int(is_right.sum()))
    return ScoredCandidates(chosen.pairs, scores)
