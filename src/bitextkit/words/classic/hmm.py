"""The HMM of Vogel, Ney and Tillmann (1996), with the NULL states of Och and Ney (2003).

It runs on the default engine's kernel with one word class, and skips cells and paths that are very unlikely.
The jump weights are tempered (see grid.py).
"""

import numpy as np

from bitextkit.core.arrays import Floats, Ragged
from bitextkit.words.blocks import MAX_TOKENS
from bitextkit.words.classic.grid import TEMPER, Expectation, Grid, Statistics
from bitextkit.words.hmm import REACH, Jumps, forward_backward, no_jump_counts

NULL_SHARE = 0.2
_BEAM = 3e-4
_UNTEMPERED_BEAM = 1e-4  # Sharp jumps can outweigh a far less likely translation.


def _tempered(jumps: Jumps) -> Jumps:
    """Far jumps keep their weights: a long pair has so many that, tempered, they would outweigh the near ones."""
    weights = jumps.weights.copy()
    centre = weights.shape[1] // 2
    weights[:, centre - REACH : centre + REACH + 1] **= TEMPER
    return Jumps(weights, np.cumsum(weights, axis=1, dtype=np.float64))


class Markov:
    def __init__(self, counted: Statistics, tempered: bool = True, beam: float = _BEAM) -> None:
        no_counts = no_jump_counts(1)
        self.jumps = Jumps.from_counts(counted.get("jumps", no_counts).reshape(no_counts.shape), MAX_TOKENS)
        if tempered:
            self.jumps = _tempered(self.jumps)
        self._beam = beam if tempered else min(beam, _UNTEMPERED_BEAM)

    def expect(self, grid: Grid, translations: Floats, nulls: Floats) -> Expectation:
        least = np.maximum.reduceat(translations, grid.rows[:-1]) * np.float32(self._beam)
        kept = np.flatnonzero(translations >= least.repeat(np.diff(grid.rows)))
        offsets = kept.searchsorted(grid.rows)
        given = (kept + (grid.first_given - grid.rows[:-1]).repeat(np.diff(offsets))).astype(np.uint16)
        one_class = Ragged(np.zeros(len(nulls), np.int32), grid.emitted.offsets)
        posteriors = forward_backward(
            one_class, grid.given.offsets, nulls * np.float32(NULL_SHARE), Ragged(given, offsets),
            translations.take(kept) * np.float32(1 - NULL_SHARE), self.jumps, self._beam,
        )  # fmt: skip
        cells = np.zeros_like(translations)
        cells[kept] = posteriors.cells
        unlinked = np.maximum(1 - np.add.reduceat(posteriors.cells, offsets[:-1]), 0)
        log_likelihood = float(np.log(posteriors.factors).sum(dtype=np.float64))
        return Expectation(cells, unlinked, {"jumps": posteriors.jump_counts}, log_likelihood)
