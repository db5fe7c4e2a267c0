"""Smith, Quirk and Toutanova 2010: a first-order CRF, in which each source sentence takes a target or none.

A sentence's states are its retrieved candidates, not all targets. Links come from our word engine, and there
are no Wikipedia features. The jumps are learnt from documents made of the seed text, with gaps and moved blocks.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from sklearn.preprocessing import scale

from bitextkit.core.arrays import Bools, Floats, Ints
from bitextkit.core.kernel import inline, kernel
from bitextkit.core.matching import Candidates
from bitextkit.mining.corpus import Corpus, ScoredCandidates
from bitextkit.mining.methods import Survey
from bitextkit.mining.published.classifiers import check_examples
from bitextkit.mining.published.features import CandidateLinks, lengths, overlaps
from bitextkit.mining.published.retrieval import retrieve_by_lexicon
from bitextkit.mining.published.training_data import Task

JUMPS = 7
_NO_JUMP, _SAME, _NEXT, _A_LITTLE_ON, _A_LITTLE_BACK, _NEAR, _FAR = range(JUMPS)
_LARGEST_SCORE = 200  # Its exponential must fit a double.
_BIAS = 5  # A constant feature this large is hardly held back by the penalty.


class Chain(NamedTuple):
    """Each source sentence's states, in order. Its first is for no target, -1."""

    offsets: Ints
    targets: Ints
    opens_document: Bools

    def from_sentence(self, start: int) -> Chain:
        first_state = self.offsets[start]
        return Chain(self.offsets[start:] - first_state, self.targets[first_state:], self.opens_document[start:])


class Marginals(NamedTuple):
    states: Floats
    """Each state's probability."""
    jumps: Floats
    """The expected count of each kind of jump."""
    log_partition: float


@inline
def _jump(before: int, after: int, opens_document: bool) -> int:
    if opens_document or before < 0 or after < 0:
        return _NO_JUMP
    step = after - before
    if step == 0:
        return _SAME
    if step == 1:
        return _NEXT
    if abs(step) < 4:
        return _A_LITTLE_ON if step > 0 else _A_LITTLE_BACK
    return _FAR if abs(step) > 10 else _NEAR


@kernel
def _forward_backward(
    chain: Chain, odds: Floats, jump_odds: Floats, alpha: Floats, beta: Floats, scales: Floats, jump_counts: Floats
) -> None:
    offsets, targets, opens_document = chain
    sentences = len(opens_document)
    for row in range(sentences):
        scales[row] = 0
        for state in range(offsets[row], offsets[row + 1]):
            total = 0.0 if row else jump_odds[_NO_JUMP]
            for before in range(offsets[max(row - 1, 0)], offsets[row]):
                total += alpha[before] * jump_odds[_jump(targets[before], targets[state], opens_document[row])]
            alpha[state] = total * odds[state]
            scales[row] += alpha[state]
        for state in range(offsets[row], offsets[row + 1]):
            alpha[state] /= scales[row]
            beta[state] = row == sentences - 1
    jump_counts[_NO_JUMP] += 1
    for row in range(sentences - 1, 0, -1):
        for before in range(offsets[row - 1], offsets[row]):
            for state in range(offsets[row], offsets[row + 1]):
                jump = _jump(targets[before], targets[state], opens_document[row])
                onward = jump_odds[jump] * odds[state] * beta[state] / scales[row]
                beta[before] += onward
                jump_counts[jump] += alpha[before] * onward


def marginals(chain: Chain, scores: Floats, jump_scores: Floats) -> Marginals:
    alpha, beta = np.empty((2, len(scores)))
    scales = np.empty(len(chain.opens_document))
    jump_counts = np.zeros(JUMPS)
    odds = np.exp(np.minimum(scores, _LARGEST_SCORE))
    _forward_backward(chain, odds, np.exp(jump_scores), alpha, beta, scales, jump_counts)
    return Marginals(alpha * beta, jump_counts, float(np.log(scales).sum()))


def _fit(chain: Chain, features: Floats, is_right: Bools) -> Floats:
    """Return the jumps' weights and then the features', by maximum likelihood with an L2 penalty."""

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        scores = features @ weights[JUMPS:]
        free = marginals(chain, scores, weights[:JUMPS])
        gold = marginals(chain, np.where(is_right, scores.clip(-_LARGEST_SCORE), -np.inf), weights[:JUMPS])
        gradient = np.append(free.jumps - gold.jumps, (free.states - gold.states) @ features)
        return free.log_partition - gold.log_partition + weights @ weights / 2, gradient + weights

    return minimize(loss_and_gradient, np.zeros(JUMPS + features.shape[1]), jac=True, method="L-BFGS-B").x


def _positions_in_documents(corpus: Corpus, rows: Ints) -> Floats:
    starts, stops = corpus.allowed_in(corpus)[rows].T
    return (rows + 0.5 - starts) / (stops - starts)


def _features(task: Task, pairs: Candidates) -> Floats:
    columns = [*CandidateLinks(task, pairs).features(), *overlaps(task, pairs), *lengths(task, pairs)]
    if task.corpora[0].has_groups:  # Else the hidden text stands at the end, and positions would give it away.
        source, target = map(_positions_in_documents, task.corpora, pairs)
        columns.append(np.abs(source - target))
    return np.column_stack([scale(np.stack(columns, axis=1)), np.full(len(pairs.source), _BIAS)])


def smith(task: Task, method: Survey) -> ScoredCandidates:
    pairs = retrieve_by_lexicon(task, method.candidates)
    is_labelled, is_right = task.labels(pairs)
    check_examples(is_right[is_labelled])
    # The state for no target goes before each sentence's candidates.
    sentences = len(task.corpora[0])
    firsts = pairs.source.searchsorted(np.arange(sentences))
    features = np.insert(_features(task, pairs), firsts, 0, axis=0)
    is_right_state = np.insert(is_right, firsts, np.bincount(pairs.source, is_right, sentences) == 0)
    chain = Chain(
        offsets=np.append(firsts, len(pairs.source)) + np.arange(sentences + 1),
        targets=np.insert(pairs.target, firsts, -1),
        opens_document=np.diff(task.corpora[0].groups, prepend=-1) > 0,
    )
    first_hidden = int((~task.hidden).sum())
    hidden_states = slice(chain.offsets[first_hidden], None)
    weights = _fit(chain.from_sentence(first_hidden), features[hidden_states], is_right_state[hidden_states])
    probabilities = marginals(chain, features @ weights[JUMPS:], weights[:JUMPS]).states
    return ScoredCandidates(pairs, probabilities[chain.targets >= 0])
