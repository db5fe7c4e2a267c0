"""The HMM alignment model of Vogel, Ney and Tillmann (1996), by forward-backward over a sparse set of cells.

Each token e of the *emitted* side comes from a position on the *given* side, or from NULL, which keeps the last
position (Och and Ney 2003). From position k, with w the jump weights of e's class:

    to position j:  emission(e, j) * w(j - k) / (sum of w(j' - k) over all positions j')
    to NULL:        null(e)

The path starts at position 0, and ends with the weight of a jump past the last token. Only likely positions are kept
from token to token (a beam), so time is linear in length.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged
from bitextkit.core.kernel import kernel

REACH = 24
"""Jumps up to this far have their own probability; longer ones share a tail."""
_BEAM = 3e-4
_PRIOR_DECAY = 1.2
_PRIOR_JUMPS = 10  # How many jumps of the prior all classes together start from.
_CLASS_SMOOTHING = 25.0  # How many jumps of all classes together each class starts from.
_PRIOR_SHARE = 0.1
_EDGE = 4  # A tail is as far above the prior as this many jumps next to it are.
_MOST_CARRIED = 24  # Positions that NULL carries from one token to the next.
_END_CLASS = 0


class Jumps(NamedTuple):
    """For each class of emitted word, the weight of a jump of d positions, at column d + width // 2."""

    weights: Floats
    running_sums: Floats

    @classmethod
    def from_counts(cls, counts: Floats, longest: int) -> Jumps:
        """Smooth the counts of jumps from -REACH to REACH, for sentences of up to `longest` tokens.

        The prior is (1 + |d - 1|)^-1.2.
        """
        centre = max(longest, REACH) + 1
        near = slice(centre - REACH, centre + REACH + 1)
        prior = (1.0 + np.abs(np.arange(-centre, centre + 1) - 1)) ** -_PRIOR_DECAY
        near_prior = prior[near]
        overall = counts.sum(0) + _PRIOR_JUMPS * near_prior
        smoothed = counts + _CLASS_SMOOTHING * overall / overall.sum()
        shares = (1 - _PRIOR_SHARE) * smoothed / smoothed.sum(1, keepdims=True)
        shares += _PRIOR_SHARE * near_prior / near_prior.sum()
        weights = np.empty((len(counts), len(prior)), np.float32)
        weights[:, near] = shares
        for edge, tail in ((np.s_[:_EDGE], np.s_[: near.start]), (np.s_[-_EDGE:], np.s_[near.stop :])):
            weights[:, tail] = np.outer(shares[:, edge].sum(1) / near_prior[edge].sum(), prior[tail])
        return cls(weights, np.cumsum(weights, axis=1, dtype=np.float64))


def no_jump_counts(class_count: int) -> Floats:
    return np.zeros((class_count, 2 * REACH + 1), np.float64)


@kernel
def _forward_backward(
    emitted_offsets: Ints, given_offsets: Ints, classes: Ints, nulls: Floats, cell_offsets: Ints, cell_tokens: Ints,
    emissions: Floats, weights: Floats, running_sums: Floats, beam: np.float32,
    state_offsets: Ints, positions: Ints, forward: Floats, leaving: Floats, backward: Floats, by_position: Floats,
    posteriors: Floats, jump_counts: Floats, factors: Floats,
) -> None:  # fmt: skip
    """Fill the last three arrays, which are those of `HmmPosteriors`. The six before them are scratch space.

    Cells are grouped by emitted token. Positions count from 1, and 0 is the start. The states before
    step n of a pair are `state_offsets[n:n + 2]`, with their `positions`, `forward` probabilities and
    those divided by the weight of all jumps `leaving` them. `by_position` is zero before and after.
    """
    centre = weights.shape[1] // 2
    counted_reach = REACH if len(jump_counts) else -1
    for pair in range(len(emitted_offsets) - 1):
        first = emitted_offsets[pair]
        steps = emitted_offsets[pair + 1] - first
        origin = given_offsets[pair] - 1
        length = given_offsets[pair + 1] - given_offsets[pair]
        positions[0] = 0
        forward[0] = 1
        state_offsets[0] = 0
        state_offsets[1] = 1

        # The forward pass, scaled to add up to 1 at each step.
        for step in range(steps):
            token = first + step
            word_class = np.uint64(classes[token])
            null = nulls[token]
            begin = state_offsets[step]
            end = state_offsets[step + 1]
            for state in range(begin, end):
                here = np.uint64(centre - positions[state])
                reachable = running_sums[word_class, here + np.uint64(length)] - running_sums[word_class, here]
                leaving[state] = forward[state] / np.float32(reachable)
                by_position[positions[state]] = forward[state] * null
            total = null
            for cell in range(cell_offsets[token], cell_offsets[token + 1]):
                position = cell_tokens[cell] - origin
                inflow = np.float32(0)
                for state in range(begin, end):
                    inflow += leaving[state] * weights[word_class, np.uint64(centre + position - positions[state])]
                inflow *= emissions[cell]
                posteriors[cell] = inflow
                by_position[np.uint64(position)] += inflow
                total += inflow
            factors[token] = total
            # The next states are the positions within the beam: this token's cells, then those that NULL keeps.
            least = total * beam
            scale = np.float32(1) / total
            count = end
            for cell in range(cell_offsets[token], cell_offsets[token + 1]):
                place = np.uint64(cell_tokens[cell] - origin)
                positions[count] = place
                forward[count] = by_position[place] * scale
                count += np.uint64(by_position[place] > least)
                by_position[place] = 0
            full = count + np.uint64(_MOST_CARRIED)
            for state in range(begin, end):
                place = np.uint64(positions[state])
                positions[count] = place
                forward[count] = by_position[place] * scale
                count += np.uint64((by_position[place] > least) & (count < full))
                by_position[place] = 0
            state_offsets[step + 2] = count

        # The last jump goes to the end.
        total = np.float32(0)
        for state in range(state_offsets[steps], state_offsets[steps + 1]):
            total += forward[state] * weights[_END_CLASS, centre + length + 1 - positions[state]]
        factors[len(classes) + pair] = total

        # The backward pass, in which `by_position` holds the backward probabilities of the step after.
        for state in range(state_offsets[steps], state_offsets[steps + 1]):
            by_position[positions[state]] = weights[_END_CLASS, centre + length + 1 - positions[state]] / total
        for step in range(steps - 1, -1, -1):
            token = first + step
            word_class = np.uint64(classes[token])
            scale = np.float32(1) / factors[token]
            begin = state_offsets[step]
            end = state_offsets[step + 1]
            for state in range(begin, end):
                leaving[state] /= forward[state]
                backward[state - begin] = by_position[positions[state]] * nulls[token] * scale
            for cell in range(cell_offsets[token], cell_offsets[token + 1]):
                position = cell_tokens[cell] - origin
                onward = by_position[np.uint64(position)] * scale
                posteriors[cell] *= onward
                onward *= emissions[cell] * np.float32(posteriors[cell] > beam)  # A branch would be guessed wrong.
                for state in range(begin, end):
                    jump = position - positions[state]
                    flow = onward * leaving[state] * weights[word_class, np.uint64(centre + jump)]
                    backward[state - begin] += flow
                    if abs(jump) <= counted_reach:
                        jump_counts[word_class, np.uint64(jump + counted_reach)] += flow * forward[state]
            for state in range(end, state_offsets[step + 2]):
                by_position[positions[state]] = 0
            for state in range(begin, end):
                by_position[positions[state]] = backward[state - begin]
        by_position[0] = 0


class HmmPosteriors(NamedTuple):
    cells: Floats
    """Each cell's posterior."""
    jump_counts: Floats
    factors: Floats
    """Their product is the likelihood: one for each emitted token, then one for the end of each pair."""


def forward_backward(
    emitted: Ragged,
    given_offsets: Ints,
    nulls: Floats,
    cells: Ragged,
    emissions: Floats,
    jumps: Jumps,
    beam: float = _BEAM,
    count_jumps: bool = True,
) -> HmmPosteriors:
    """`emitted` holds each token's class. `cells` has a row of given tokens for each emitted token."""
    longest = jumps.weights.shape[1] // 2
    most_positions = min(int(given_offsets[-1]), longest) + 1
    most_steps = min(len(nulls), longest)
    most_states = len(emissions) + _MOST_CARRIED * most_steps + 2
    state_offsets = np.empty(most_steps + 2, np.uint64)
    positions = np.empty(most_states, np.uint16)
    forward = np.empty(most_states, np.float32)
    leaving = np.empty(most_states, np.float32)
    backward = np.empty(most_positions, np.float32)
    by_position = np.zeros(most_positions, np.float32)
    posteriors = HmmPosteriors(
        cells=np.empty(len(emissions), np.float32),
        jump_counts=no_jump_counts(len(jumps.weights) if count_jumps else 0),
        factors=np.empty(len(nulls) + len(emitted), np.float32),
    )
    _forward_backward(
        emitted.offsets, given_offsets, emitted.values, nulls, cells.offsets.view(np.uint64), cells.values,
        emissions, *jumps, np.float32(beam),
        state_offsets, positions, forward, leaving, backward, by_position,
        *posteriors,
    )  # fmt: skip
    return posteriors
