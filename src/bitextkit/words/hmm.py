"""The HMM alignment model of Vogel, Ney and Tillmann (1996), over a sparse set of cells.

Each token of the *emitted* side comes from a position on the *given* side, or from NULL, which keeps
the last position. Only likely positions are kept from token to token, so time is linear in length.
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
_PRIOR_SHARE = 0.1
_CLASS_SMOOTHING = 25.0  # How many jumps of all classes together each class starts from.
_MOST_CARRIED = 24


class Jumps(NamedTuple):
    """For each class of emitted word, the weight of a jump of d positions, at column d + width // 2."""

    weights: Floats
    running_sums: Floats

    @classmethod
    def from_counts(cls, counts: Floats, longest: int) -> Jumps:
        """Smooth the counts of jumps from -REACH to REACH, for sentences of up to `longest` tokens."""
        longest = max(longest, REACH) + 1
        prior = (1.0 + np.abs(np.arange(-longest, longest + 1) - 1)) ** -_PRIOR_DECAY
        near = prior[longest - REACH : longest + REACH + 1]
        overall = counts.sum(0) + 10 * near
        shares = counts + _CLASS_SMOOTHING * overall / overall.sum()
        shares = (1 - _PRIOR_SHARE) * shares / shares.sum(1, keepdims=True) + _PRIOR_SHARE * near / near.sum()
        weights = np.empty((len(counts), len(prior)), np.float32)
        weights[:, longest - REACH : longest + REACH + 1] = shares
        for edge, tail in ((np.s_[:4], np.s_[: longest - REACH]), (np.s_[-4:], np.s_[longest + REACH + 1 :])):
            weights[:, tail] = np.outer(shares[:, edge].sum(1) / near[edge].sum(), prior[tail])
        return cls(weights, np.cumsum(weights, axis=1, dtype=np.float64))


def no_jump_counts(class_count: int) -> Floats:
    return np.zeros((class_count, 2 * REACH + 1), np.float64)


@kernel
def _forward_backward(
    emitted_offsets: Ints,
    given_offsets: Ints,
    classes: Ints,
    nulls: Floats,
    cell_offsets: Ints,
    cell_tokens: Ints,
    emissions: Floats,
    weights: Floats,
    running_sums: Floats,
    beam: np.float32,
    state_offsets: Ints,
    positions: Ints,
    forward: Floats,
    leaving: Floats,
    backward: Floats,
    dense: Floats,
    posteriors: Floats,
    jump_counts: Floats,
    factors: Floats,
) -> None:
    """Fill the last three arrays, which are those of `Posteriors`.

    Cells are grouped by emitted token. Positions count from 1, and 0 is the start. The states before
    step n of a pair are `state_offsets[n:n + 2]`, with their `positions`, `forward` probabilities and
    those divided by the weight of all jumps `leaving` them. `dense` is zero before and after.
    """
    centre, reach = weights.shape[1] // 2, REACH if len(jump_counts) else -1
    for pair in range(len(emitted_offsets) - 1):
        first, steps = emitted_offsets[pair], emitted_offsets[pair + 1] - emitted_offsets[pair]
        origin, length = given_offsets[pair] - 1, given_offsets[pair + 1] - given_offsets[pair]
        positions[0], forward[0], state_offsets[0], state_offsets[1] = 0, 1, 0, 1
        for step in range(steps):
            token = first + step
            kind, null = np.uint64(classes[token]), nulls[token]
            begin, end = state_offsets[step], state_offsets[step + 1]
            for state in range(begin, end):
                here = np.uint64(centre - positions[state])
                reachable = running_sums[kind, here + np.uint64(length)] - running_sums[kind, here]
                leaving[state] = forward[state] / np.float32(reachable)
                dense[positions[state]] = forward[state] * null
            total = null
            for cell in range(cell_offsets[token], cell_offsets[token + 1]):
                position = cell_tokens[cell] - origin
                inflow = np.float32(0)
                for state in range(begin, end):
                    inflow += leaving[state] * weights[kind, np.uint64(centre + position - positions[state])]
                inflow *= emissions[cell]
                posteriors[cell] = inflow
                dense[np.uint64(position)] += inflow
                total += inflow
            factors[token] = total
            least, scale, count = total * beam, np.float32(1) / total, end
            for cell in range(cell_offsets[token], cell_offsets[token + 1]):
                place = np.uint64(cell_tokens[cell] - origin)
                positions[count], forward[count] = place, dense[place] * scale
                count += np.uint64(dense[place] > least)
                dense[place] = 0
            full = count + np.uint64(_MOST_CARRIED)
            for state in range(begin, end):
                place = np.uint64(positions[state])
                positions[count], forward[count] = place, dense[place] * scale
                count += np.uint64((dense[place] > least) & (count < full))
                dense[place] = 0
            state_offsets[step + 2] = count

        # From here `dense` holds backward probabilities by position. The last jump goes to the end.
        total = np.float32(0)
        for state in range(state_offsets[steps], state_offsets[steps + 1]):
            total += forward[state] * weights[0, centre + length + 1 - positions[state]]
        factors[len(classes) + pair] = total
        for state in range(state_offsets[steps], state_offsets[steps + 1]):
            dense[positions[state]] = weights[0, centre + length + 1 - positions[state]] / total
        for step in range(steps - 1, -1, -1):
            token = first + step
            kind, scale = np.uint64(classes[token]), np.float32(1) / factors[token]
            begin, end = state_offsets[step], state_offsets[step + 1]
            for state in range(begin, end):
                leaving[state] /= forward[state]
            for state in range(begin, end):
                backward[state - begin] = dense[positions[state]] * nulls[token] * scale
            for cell in range(cell_offsets[token], cell_offsets[token + 1]):
                position = cell_tokens[cell] - origin
                onward = dense[np.uint64(position)] * scale
                posteriors[cell] *= onward
                if posteriors[cell] > beam:
                    onward *= emissions[cell]
                    for state in range(begin, end):
                        jump = position - positions[state]
                        flow = onward * leaving[state] * weights[kind, np.uint64(centre + jump)]
                        backward[state - begin] += flow
                        if abs(jump) <= reach:
                            jump_counts[kind, np.uint64(jump + reach)] += flow * forward[state]
            for state in range(end, state_offsets[step + 2]):
                dense[positions[state]] = 0
            for state in range(begin, end):
                dense[positions[state]] = backward[state - begin]
        dense[0] = 0


class Posteriors(NamedTuple):
    cells: Floats
    jump_counts: Floats
    factors: Floats
    """Their product is the likelihood: one for each emitted token, then one for the end of each pair."""


def posteriors(
    emitted: Ragged,
    given_offsets: Ints,
    nulls: Floats,
    cells: Ragged,
    emissions: Floats,
    jumps: Jumps,
    beam: float = _BEAM,
    count_jumps: bool = True,
) -> Posteriors:
    """`emitted` holds each token's class. `cells` has a row of given tokens for each emitted token."""
    length = min(int(given_offsets[-1]), jumps.weights.shape[1] // 2)
    steps = min(len(nulls), jumps.weights.shape[1] // 2)
    room = len(emissions) + _MOST_CARRIED * steps + 2
    factors = np.empty(len(nulls) + len(emitted), np.float32)
    found = Posteriors(np.empty(len(emissions), np.float32), no_jump_counts(len(jumps.weights) * count_jumps), factors)
    _forward_backward(
        emitted.offsets, given_offsets, emitted.values, nulls, cells.offsets.view(np.uint64), cells.values,
        emissions, *jumps,
        np.float32(beam), np.empty(steps + 2, np.uint64), np.empty(room, np.uint16), np.empty(room, np.float32),
        np.empty(room, np.float32), np.empty(length + 1, np.float32), np.zeros(length + 1, np.float32), *found,
    )  # fmt: skip
    return found
