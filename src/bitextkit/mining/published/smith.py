"""Smith, Quirk and Toutanova 2010: a first-order CRF, in which each source sentence takes a target or none.

A sentence's states are its retrieved candidates, not all targets. Links come from our word engine, and there
are no Wikipedia features. The jumps are learnt from documents made of the seed text, with gaps and moved blocks.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from sklearn.preprocessing import scale

from bitextkit.core.arrays import Bools, Floats, Ints
from bitextkit.core.kernel import inline, kernel
from bitextkit.mining.methods import Survey
from bitextkit.mining.published import features as measures
from bitextkit.mining.published.classifiers import Verdicts, check_examples
from bitextkit.mining.published.retrieval import by_lexicon
from bitextkit.mining.published.training_data import UNKNOWN, Task

JUMPS = 7


class Chain(NamedTuple):
    """Each sentence's states, in order. Its first is for no target, -1."""

    offsets: Ints
    targets: Ints
    opens: Bools
    """Whether a sentence is the first of its document."""


@inline
def _jump(before: int, after: int, opens: bool) -> int:
    """0 where either has no target; else the same target, the next, a little on, a little back, near or far."""
    step = after - before
    if opens or before < 0 or after < 0:
        return 0
    return 1 if step == 0 else 2 if step == 1 else 3 if 1 < step < 4 else 4 if -4 < step < 0 else 5 + (abs(step) > 10)


@kernel
def _forward_backward(
    chain: Chain, odds: Floats, jump_odds: Floats, alpha: Floats, beta: Floats, scales: Floats, counts: Floats
) -> None:
    offsets, targets, opens = chain
    for row in range(len(opens)):
        scales[row] = 0
        for state in range(offsets[row], offsets[row + 1]):
            total = 0.0 if row else jump_odds[0]
            for before in range(offsets[max(row - 1, 0)], offsets[row]):
                total += alpha[before] * jump_odds[_jump(targets[before], targets[state], opens[row])]
            alpha[state] = total * odds[state]
            scales[row] += alpha[state]
        for state in range(offsets[row], offsets[row + 1]):
            alpha[state], beta[state] = alpha[state] / scales[row], row == len(opens) - 1
    counts[0] += 1
    for row in range(len(opens) - 1, 0, -1):
        for before in range(offsets[row - 1], offsets[row]):
            for state in range(offsets[row], offsets[row + 1]):
                jump = _jump(targets[before], targets[state], opens[row])
                onward = jump_odds[jump] * odds[state] * beta[state] / scales[row]
                beta[before] += onward
                counts[jump] += alpha[before] * onward


def marginals(chain: Chain, scores: Floats, jumps: Floats) -> tuple[Floats, Floats, float]:
    """Return each state's probability, the expected count of each jump, and the logarithm of all paths' sum."""
    alpha, beta, scales, counts = (
        np.empty(len(scores)),
        np.empty(len(scores)),
        np.empty(len(chain.opens)),
        np.zeros(JUMPS),
    )
    _forward_backward(chain, np.exp(np.minimum(scores, 200)), np.exp(jumps), alpha, beta, scales, counts)
    return alpha * beta, counts, float(np.log(scales).sum())


def _fit(chain: Chain, features: Floats, right: Bools) -> Floats:
    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = features @ weights[JUMPS:]
        free, gold = (
            marginals(chain, own, weights[:JUMPS]) for own in (scores, np.where(right, scores.clip(-200), -np.inf))
        )
        gradient = np.append(free[1] - gold[1], (free[0] - gold[0]) @ features)
        return free[2] - gold[2] + weights @ weights / 2, gradient + weights

    return minimize(loss, np.zeros(JUMPS + features.shape[1]), jac=True, method="L-BFGS-B").x


def smith(task: Task, method: Survey) -> Verdicts:
    pairs, piles = by_lexicon(task, method.candidates), task.piles
    known, right = task.labelled(pairs)
    check_examples(right[known])
    spans = [piles[n].partners(piles[n])[pairs[n]] for n in (0, 1)]
    places = [(pairs[n] + 0.5 - span[:, 0]) / (span[:, 1] - span[:, 0]) for n, span in enumerate(spans)]
    columns = [
        *measures.Linked(task, pairs).features(),
        *measures.overlaps(task, pairs),
        *measures.lengths(task, pairs),
    ]
    if piles[0].groups[-1]:  # In one pile, the hidden text stands at the end.
        columns.append(np.abs(places[0] - places[1]))
    firsts = pairs.source.searchsorted(np.arange(len(piles[0])))
    features = np.insert(np.column_stack([scale(np.stack(columns, axis=1)), np.full(len(right), 5)]), firsts, 0, axis=0)
    targets, offsets = np.insert(pairs.target, firsts, -1), np.append(firsts, len(right)) + np.arange(len(firsts) + 1)
    right = np.insert(right, firsts, np.bincount(pairs.source, right, len(firsts)) == 0)
    chain, start = (
        Chain(offsets, targets, np.diff(piles[0].groups, prepend=-1) > 0),
        int((task.answers == UNKNOWN).sum()),
    )
    hidden = np.s_[offsets[start] :]
    weights = _fit(
        Chain(offsets[start:] - offsets[start], targets[hidden], chain.opens[start:]), features[hidden], right[hidden]
    )
    return Verdicts(pairs, marginals(chain, features @ weights[JUMPS:], weights[:JUMPS])[0][targets >= 0])
