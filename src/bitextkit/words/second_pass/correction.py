"""Learning a user's conventions from gold links, by a logistic regression that corrects the shipped logits.

    logit'(cell) = logit(cell) + share * w . x(cell)
    w minimises the cross-entropy on the gold cells + 0.75 |w|^2

x holds the templates of gold_features.py, both passes' logits and the second pass's inputs. With no evidence w is 0,
and nothing changes. `share` is the one of 0, 0.25 ... 1 that does best in three-fold cross-validation. A pair whose
gold lacks most of the links that the model is sure of is probably shifted, and is not learnt from.
The recipe is our own.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from bitextkit.core.arrays import Array, Bools, Floats, Ints, Ragged, offsets_of
from bitextkit.core.mlp import logits_of, sigmoid
from bitextkit.words.auto.engine import FirstLinks
from bitextkit.words.blocks import Block, Cells, positions_by_pair
from bitextkit.words.embedding import EmbeddedPairs, Embedder
from bitextkit.words.linking import AlignableText, BlockAligner, Linker
from bitextkit.words.protocol import Vocabularies
from bitextkit.words.second_pass.choice import CORRECTABLE_CELLS, choose
from bitextkit.words.second_pass.gold import Gold
from bitextkit.words.second_pass.gold_features import SLOT_BITS, Entries, Forms, entries
from bitextkit.words.second_pass.judge import CELL_WEIGHTS_FILE, SecondPass, first_logits, guided_logits, with_revised
from bitextkit.words.second_pass.surroundings import Surroundings
from bitextkit.words.tokenized_corpus import Tokenized

# A link that is only possible lies just under the threshold, since it is not worth a risk, and says less.
_LABEL_OF_GRADE = np.array([0, 0.35, 1])
_WEIGHT_OF_GRADE = np.array([1, 0.5, 1])
_LOGIT_SCALE = 0.3
_INPUT_SCALE = 0.2
_LEADING_COLUMNS = 3  # A constant and the two logits come before the second pass's inputs.
_STIFFNESS = 1.5
_ITERATIONS = 60
_FOLDS = 3
_SHARES = (1, 0.75, 0.5, 0.25, 0)
_ENOUGH_PAIRS = 500  # So many need no cross-validation.
_SURE_LOGIT = 2
_LEAST_AGREEMENT = 0.6
_FEWEST_CONTRADICTED = 3


class Weights(NamedTuple):
    slots: Ints
    of_slots: Floats
    of_columns: Floats

    def stored(self) -> dict[str, Array]:
        """A model file holds no negative number, so the signs go apart."""
        weights = np.append(self.of_slots, self.of_columns)
        return {"correction_slots": self.slots, "correction_sizes": abs(weights), "correction_signs": weights < 0}

    @classmethod
    def restore(cls, arrays: Mapping[str, Array]) -> Weights:
        slots = arrays["correction_slots"].astype(np.int32).ravel()
        sizes = arrays["correction_sizes"].astype(np.float32).ravel()
        weights = np.where(arrays["correction_signs"].reshape(len(sizes)), -sizes, sizes)
        with np.load(CELL_WEIGHTS_FILE) as network:
            columns = _LEADING_COLUMNS + len(network["feature_names"])
        if slots.max(initial=0) >> SLOT_BITS or len(weights) != len(slots) + columns:
            raise ValueError("the weights from gold do not fit their features")
        return cls(slots, weights[: len(slots)], weights[len(slots) :])


class _Judged(NamedTuple):
    """The cells of a block that gold can turn."""

    cells: Cells
    first_rows: Ints
    logits: Floats
    columns: Floats
    entries: Entries


def _columns(leading: Sequence[Floats], input_parts: Sequence[Floats]) -> Floats:
    """The inputs are large, so they are copied only once."""
    columns = np.empty((len(leading[0]), _LEADING_COLUMNS + input_parts[0].shape[1]), np.float32)
    columns[:, :_LEADING_COLUMNS] = np.column_stack(leading)
    starts = offsets_of(list(map(len, input_parts)))
    for start, part in zip(starts, input_parts, strict=False):
        np.multiply(part, _INPUT_SCALE, out=columns[start : start + len(part), _LEADING_COLUMNS:])
    return columns


class _Describer:
    def __init__(self, second_pass: SecondPass, words: Vocabularies, has_habits: bool) -> None:
        self._judge = second_pass.judge(words)
        self._forms = list(map(Forms.of, words))
        self._has_habits = has_habits

    def __call__(self, block: Block, vectors: EmbeddedPairs | None = None) -> tuple[FirstLinks, _Judged]:
        first = self._judge.first_pass.links(block, vectors)
        describer = self._judge.describer(block, first)
        cells, first_rows = choose(first, describer.linked, CORRECTABLE_CELLS)
        parts = list(self._judge.inputs(describer, describer.describe(cells, first_rows)))
        of_first = first_logits(first, first_rows)
        of_second = logits_of(parts, CELL_WEIGHTS_FILE)
        if not self._has_habits:
            logits = of_first
        elif vectors is None:
            logits = of_second
        else:
            logits = guided_logits(of_first, of_second)
        probabilities = sigmoid(logits)
        linked = Surroundings(block, *with_revised(first, cells, first_rows, probabilities))
        columns = _columns([np.ones_like(logits), _LOGIT_SCALE * of_first, _LOGIT_SCALE * of_second], parts)
        return first, _Judged(
            cells, first_rows, logits, columns, entries(self._forms, block, cells, probabilities, linked)
        )


class _Examples(NamedTuple):
    """Gold cells."""

    pairs: Ints
    grades: Ints
    """0 if wrong, 1 if possible, 2 if sure."""
    logits: Floats
    columns: Floats
    templates: Any
    """A sparse matrix of cells by the slots in use."""

    def where(self, keep: Bools) -> _Examples:
        return _Examples(*(field[np.flatnonzero(keep)] for field in self))

    def change(self, weights: Floats) -> Floats:
        of_slots, of_columns = np.split(weights, [self.templates.shape[1]])
        # Unlike BLAS, einsum adds up in one order on any number of cores.
        return self.templates @ of_slots + np.einsum("nc,c->n", self.columns, of_columns.astype(np.float32))

    def fit(self) -> Floats:
        from scipy.optimize import minimize  # It takes long to import, and aligning does not need it.

        labels = _LABEL_OF_GRADE[self.grades]
        importances = _WEIGHT_OF_GRADE[self.grades]

        def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
            logits = self.logits + self.change(weights)
            loss = (importances * (np.logaddexp(0, logits) - labels * logits)).sum()
            errors = importances * (sigmoid(logits) - labels)
            gradient = np.append(
                self.templates.T @ errors, np.einsum("nc,n->c", self.columns, errors.astype(np.float32))
            )
            return loss + _STIFFNESS * (weights**2).sum() / 2, gradient + _STIFFNESS * weights

        start = np.zeros(self.templates.shape[1] + self.columns.shape[1])
        options = {"maxiter": _ITERATIONS, "ftol": 1e-5}
        return np.asarray(minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options).x)

    def supported_share(self) -> float:
        pairs, ranks = np.unique(self.pairs, return_inverse=True)
        if len(pairs) < _FOLDS:
            return 0.5
        if len(pairs) >= _ENOUGH_PAIRS:
            return 1
        change = np.zeros(len(ranks))
        for fold in range(_FOLDS):
            is_held_out = ranks % _FOLDS == fold
            change[is_held_out] = self.where(is_held_out).change(self.where(~is_held_out).fit())
        labels = _LABEL_OF_GRADE[self.grades]
        return min(_SHARES, key=lambda share: ((sigmoid(self.logits + share * change) - labels) ** 2).sum())

    def doubtful_pairs(self) -> Ints:
        is_sure = self.logits > _SURE_LOGIT
        sure = np.bincount(self.pairs, is_sure)
        confirmed = np.bincount(self.pairs, is_sure & (self.grades > 0))
        return np.flatnonzero((confirmed < _LEAST_AGREEMENT * sure) & (sure - confirmed >= _FEWEST_CONTRADICTED))


class CorrectedPass(BlockAligner):
    """Both passes with the correction. A pair that is in the gold gets its gold links.

    Without `has_habits`, the second pass knows only the gold's own text, so the first pass's logits are corrected.
    """

    needs_small_blocks = True

    def __init__(self, second_pass: SecondPass, has_habits: bool, gold: Gold, weights: Weights | None) -> None:
        self._second_pass = second_pass
        self._has_habits = has_habits
        self._gold = gold
        self._weights = weights

    def _examples(self, stop_words: Collection[str], embedder: Embedder | None) -> tuple[_Examples, Ints]:
        """Return the gold's cells, and the slots that they use."""
        from scipy.sparse import csr_array

        text = AlignableText(self._gold.sides, stop_words)
        describe = _Describer(self._second_pass, text.words, self._has_habits)
        positions = []
        blocks: list[_Judged] = []
        for block, vectors in text.with_vectors(text.blocks(small=True), embedder):
            _, judged = describe(block, vectors)
            positions.append(positions_by_pair(block, judged.cells))
            blocks.append(judged)
        cells = text.in_all_tokens(Ragged.join(positions))
        grades_by_pair = [{(i, j): 1 + sure for i, j, sure in pair.links} for pair in self._gold.pairs]
        grades = [
            grades_by_pair[pair].get(tuple(cell), 0)
            for pair, cell in zip(cells.rows, cells.values.tolist(), strict=True)
        ]
        starts = offsets_of([len(judged.logits) for judged in blocks])
        rows = np.concatenate([start + judged.entries.cells for start, judged in zip(starts, blocks, strict=False)])
        slots, used = np.unique(np.concatenate([judged.entries.slots for judged in blocks]), return_inverse=True)
        values = np.concatenate([judged.entries.values for judged in blocks], dtype=np.float64)
        examples = _Examples(
            cells.rows,
            np.array(grades, int),
            np.concatenate([judged.logits for judged in blocks]),
            np.concatenate([judged.columns for judged in blocks]),
            csr_array((values, (rows, used)), (len(grades), len(slots))),
        )
        return examples, slots

    def fit(self, stop_words: Collection[str], embedder: Embedder | None) -> tuple[Weights, Ints]:
        """Return the weights, and the gold pairs that were too doubtful to learn from."""
        examples, slots = self._examples(stop_words, embedder)
        doubtful = examples.doubtful_pairs()
        examples = examples.where(~np.isin(examples.pairs, doubtful))
        weights = (examples.supported_share() * examples.fit()).astype(np.float32)
        return Weights(slots, weights[: len(slots)], weights[len(slots) :]), doubtful

    @cached_property
    def _table(self) -> Floats:
        assert self._weights
        table = np.zeros(1 << SLOT_BITS, np.float32)
        table[self._weights.slots] = self._weights.of_slots
        return table

    def linker(self, words: Vocabularies) -> Linker:
        assert self._weights
        describe = _Describer(self._second_pass, words, self._has_habits)
        table = self._table
        of_columns = self._weights.of_columns

        def link(block: Block, vectors: EmbeddedPairs | None = None) -> tuple[Cells, Floats]:
            first, judged = describe(block, vectors)
            cells, slots, values = judged.entries
            change = np.bincount(cells, table.take(slots) * values, len(judged.logits))
            logits = judged.logits + change + np.einsum("nc,c->n", judged.columns, of_columns)
            return with_revised(first, judged.cells, judged.first_rows, sigmoid(logits).astype(np.float32))

        return link

    def link(
        self, sides: Tokenized, stop_words: Collection[str], threshold: float, embedder: Embedder | None
    ) -> tuple[Ragged, Floats]:
        if self._weights is None:  # The model has been turned round since it learnt.
            self._weights, _ = self.fit(stop_words, embedder)
        return self._gold.restored_to(sides, *super().link(sides, stop_words, threshold, embedder))
