"""Aligning with both passes: the second judges some cells again, and the others keep the first's probability.

With an encoder the first pass is the guided one, which sees what the second does not. The two then count alike:

    logit = (logit(p1) + logit(p2)) / 2
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.mlp import logits_of, outputs_of, sigmoid
from bitextkit.words.auto.engine import AutoEngine, FirstLinks, FirstPass
from bitextkit.words.blocks import Block, Cells
from bitextkit.words.embedding import EmbeddedPairs
from bitextkit.words.linking import BlockAligner, Linker
from bitextkit.words.protocol import Vocabularies
from bitextkit.words.second_pass.choice import Choice, choose
from bitextkit.words.second_pass.features import TOKEN_NAMES, DescribedCells, Describer, word_features
from bitextkit.words.second_pass.habits import HabitCounts, Habits
from bitextkit.words.second_pass.surroundings import NOWHERE

CELL_WEIGHTS_FILE = Path(__file__).with_name("cell_network.npz")
WORD_WEIGHTS_FILE = Path(__file__).with_name("word_network.npz")

_CELLS_AT_ONCE = 512  # Their features stay in the processor's cache on their way through the network.
_LEAST_ODDS = 0.003


def first_logits(first: FirstLinks, rows: Ints) -> Floats:
    probabilities = np.append(first.probabilities, np.float32(0)).take(rows)
    return np.log((probabilities + _LEAST_ODDS) / (1 + _LEAST_ODDS - probabilities))


def guided_logits(of_first: Floats, of_second: Floats) -> Floats:
    return (of_first + of_second) / 2


def with_revised(first: FirstLinks, cells: Cells, first_rows: Ints, probabilities: Floats) -> tuple[Cells, Floats]:
    """Return the first pass's cells and the judged ones, in order."""
    is_new = first_rows == NOWHERE
    revised = first.probabilities.copy()
    revised[first_rows[~is_new]] = probabilities[~is_new]
    sources, targets = (np.concatenate([old, new[is_new]]) for old, new in zip(first.cells, cells, strict=True))
    order = np.argsort(sources.astype(np.int64) << 16 | targets, kind="stable")
    return Cells(sources, targets).take(order), np.concatenate([revised, probabilities[is_new]]).take(order)


class Judge:
    """The second pass at work on the words of one text. Threads share it."""

    def __init__(self, first_pass: FirstPass, habits: Sequence[Habits]) -> None:
        self.first_pass = first_pass
        self._habits = habits
        self._word_vectors = [
            outputs_of(word_features(*side), WORD_WEIGHTS_FILE) for side in zip(first_pass.sides, habits, strict=True)
        ]

    def describer(self, block: Block, first: FirstLinks) -> Describer:
        return Describer(self.first_pass, self._habits, block, first)

    def inputs(self, describer: Describer, cells: DescribedCells) -> Iterator[Floats]:
        """Yield the network's inputs, in parts."""
        source, target = (len(side.words) for side in describer.sides)
        tokens = np.zeros((source + target + 1, len(TOKEN_NAMES) + self._word_vectors[0].shape[1]), np.float32)
        for rows, side, vectors in zip(
            (tokens[:source], tokens[source:-1]), describer.sides, self._word_vectors, strict=True
        ):
            rows[:, : len(TOKEN_NAMES)] = side.features
            rows[:, len(TOKEN_NAMES) :] = vectors.take(side.words, axis=0)
        for start in range(0, len(cells.tokens) or 1, _CELLS_AT_ONCE):
            part = slice(start, start + _CELLS_AT_ONCE)
            of_tokens = tokens.take(cells.tokens[part], axis=0)
            yield np.hstack([cells.features[part], of_tokens.reshape(-1, cells.tokens.shape[1] * tokens.shape[1])])

    def revise(self, block: Block, first: FirstLinks, choice: Choice, is_guided: bool = False) -> tuple[Cells, Floats]:
        describer = self.describer(block, first)
        cells, first_rows = choose(first, describer.linked, choice)
        logits = logits_of(self.inputs(describer, describer.describe(cells, first_rows)), CELL_WEIGHTS_FILE)
        if is_guided:
            logits = guided_logits(first_logits(first, first_rows), logits)
        return with_revised(first, cells, first_rows, sigmoid(logits))


class SecondPass(BlockAligner):
    def __init__(self, engine: AutoEngine, counts: Sequence[HabitCounts], choice: Choice) -> None:
        self._choice = choice
        self.engine = engine
        languages = engine.counts.languages
        self.habits = [Habits(counts[side], languages[side], counts[1 - side], languages[1 - side]) for side in (0, 1)]

    def judge(self, words: Vocabularies | None = None) -> Judge:
        return Judge(self.engine.first_pass(words), self.habits)

    def linker(self, words: Vocabularies) -> Linker:
        judge = self.judge(words)

        def link(block: Block, vectors: EmbeddedPairs | None = None) -> tuple[Cells, Floats]:
            return judge.revise(
                block, judge.first_pass.links(block, vectors), self._choice, is_guided=vectors is not None
            )

        return link
