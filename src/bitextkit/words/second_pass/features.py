"""What the second pass sees of a cell.

    p2(i, j) = sigmoid(MLP(the cell's features, and those of eight tokens))
    a token's features = word_MLP(its word's habits), how it is linked, how firmly it goes with its neighbours

The eight tokens are, on each side, the cell's token, its two neighbours, and its rival: the token that has the best
other link with the cell's partner. The features are our own, and training/second_pass.py fits the two networks.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.words.auto import features as first_features
from bitextkit.words.auto.backoff import CLASS, LONG_STEM, SHORT_STEM, SUFFIX, WORD
from bitextkit.words.auto.engine import FirstLinks, FirstPass, SideWords
from bitextkit.words.blocks import SIDES, Block, Cells
from bitextkit.words.second_pass import habits, surroundings
from bitextkit.words.second_pass.habits import DIRECTIONS, Habits, step_column
from bitextkit.words.second_pass.surroundings import NOWHERE, Surroundings

_COUNT_LEVELS = {"class": CLASS, "suffix": SUFFIX, "short_stem": SHORT_STEM, "long_stem": LONG_STEM, "word": WORD}
_CORPUS_HABITS = ("best_link", "in_order_with_next")
WORD_NAMES = (*first_features.WORD_NAMES, *habits.NAMES)
TOKEN_NAMES = (
    "is_there", "links", "best_link",
    *(f"{measure}_{way}" for way in DIRECTIONS for measure in ("own_share_with", "their_share_with", "cohesion_with")),
)  # fmt: skip
ROLES = ("token", "previous", "next", "rival")


class DescribedSide(NamedTuple):
    """The tokens of one side of a block."""

    words: Ints
    """As the block numbers them."""
    classes: Ints
    features: Floats
    """Tokens by `TOKEN_NAMES`."""


class DescribedCells(NamedTuple):
    names: list[str]
    features: Floats
    """Cells by `names`."""
    tokens: Ints
    """Cells by the `ROLES` of the source and then of the target. Tokens are numbered through both sides."""


def word_features(words: SideWords, word_habits: Habits) -> Floats:
    """Return words by `WORD_NAMES`."""
    classes = words.facts.backoff.classes.take(words.rows)
    of_words = word_habits.of_words(words.positions, classes)
    return np.hstack([words.facts.features.take(words.rows, axis=0), 2 * of_words])


def _nearness(name: str, jumps: Ints, present: Floats | float = 1) -> dict[str, Floats]:
    steps = jumps.astype(np.float32)
    return {
        f"nearness_to_{name}": present * 2 / (2 + abs(steps)),
        f"jump_from_{name}": present * 2 * steps / (1 + steps * steps),
    }


def _sums_between(running_sums: Floats, one: Ints, other: Ints) -> Floats:
    """Add up the tokens that lie between two places. `running_sums` starts with 0."""
    start = np.minimum(one, other) + 1
    return running_sums.take(np.maximum(np.maximum(one, other), start), mode="clip") - running_sums.take(
        start, mode="clip"
    )


def _running(values: Floats) -> Floats:
    return np.concatenate([[0], values.cumsum(dtype=np.float64)])


class Describer:
    """Describes the cells of one block."""

    def __init__(self, first_pass: FirstPass, word_habits: Sequence[Habits], block: Block, first: FirstLinks) -> None:
        self._first_pass = first_pass
        self._habits = word_habits
        self._block = block
        self._first = first
        self.linked = Surroundings(block, first.cells, first.probabilities)
        self.sides = self._describe_tokens(0), self._describe_tokens(1)

    def _describe_tokens(self, side: int) -> DescribedSide:
        words = self._first_pass.sides[side]
        tokens = self.linked.sides[side]
        text = self._block[side].values
        positions = words.positions.take(text)
        has_previous = tokens.previous != NOWHERE
        has_next = tokens.next != NOWHERE
        with_next = [
            has_next * values for values in self._habits[side].cohesion(positions, positions.take(tokens.next))
        ]
        own_share, their_share, cohesion = (has_previous * values.take(tokens.previous) for values in with_next)
        columns = [
            np.ones_like(tokens.best),
            np.minimum(tokens.links, 3),
            tokens.best,
            their_share,
            own_share,
            cohesion,
        ]
        classes = words.facts.backoff.classes.take(words.rows.take(text))
        return DescribedSide(text, classes, np.stack(columns + with_next, axis=1))

    def _view(self, side: int, cells: Cells, probabilities: Floats, around: Floats) -> tuple[dict[str, Floats], Ints]:
        """Return the cells' features as one side sees them, and the tokens of `ROLES`."""
        tokens, partners = cells[side], cells[1 - side]
        ours, theirs = self.linked.sides[side], self.linked.sides[1 - side]
        words = self._first_pass.sides[side]
        is_best = theirs.partners.take(partners) == tokens
        rivals = theirs.rivals_of(tokens, partners)
        has_rival = rivals != NOWHERE
        rivals_or_self = np.where(has_rival, rivals, tokens)
        before = ours.anchors_before.take(tokens)
        after = ours.anchors_after.take(tokens)
        running_links = _running(np.minimum(ours.links, 1))
        running_marks = _running(words.facts.backoff.punctuation.take(words.rows.take(self._block[side].values)))
        running_free = _running(np.maximum(1 - theirs.links, 0))
        starts, stops = ours.starts.take(tokens), ours.stops.take(tokens)
        lengths = (stops - starts).astype(np.float32)
        view = {
            "other_links": np.minimum(ours.links.take(tokens) - probabilities, 2),
            "rival_link": np.where(is_best, theirs.second_best.take(partners), theirs.best.take(partners)),
            **_nearness("anchor_before", partners - before),
            **_nearness("anchor_after", partners - after),
            **_nearness("rival", tokens - rivals_or_self, has_rival.astype(np.float32)),
            "links_before_rival": np.minimum(_sums_between(running_links, tokens, rivals_or_self) / 2, 2),
            "break_before_rival": np.minimum(_sums_between(running_marks, tokens, rivals_or_self), 1),
            "free_between_anchors": np.minimum(_sums_between(running_free, before, after) / 3, 2),
            "is_between_anchors": (before < partners) & (partners < after),
            "linked_share": (running_links.take(stops) - running_links.take(starts)) / lengths,
            "log_length": np.log(np.minimum(lengths, 100)) / 3,
            "place": (tokens - starts + 0.5) / lengths,
        }
        side_habits = self._habits[side]
        places = self.sides[side].classes.take(tokens) * side_habits.attached.shape[2] + self.sides[
            1 - side
        ].classes.take(partners)
        for number, (way, step) in enumerate(DIRECTIONS.items()):
            here = around[:, step_column(side, step, 0)] + around[:, step_column(side, 2 * step, 0)]
            elsewhere = np.maximum(side_habits.attached[number].take(places) - here, 0)
            view[f"attached_{way}"] = np.log(
                (elsewhere + 1) / (side_habits.attached_by_chance[number].take(places) + 1)
            )
        for name in _CORPUS_HABITS:
            view[f"corpus_{name}"] = 2 * side_habits.means[habits.NAMES.index(name)]
        return view, np.stack([tokens, ours.previous.take(tokens), ours.next.take(tokens), rivals], axis=1)

    def describe(self, cells: Cells, first_rows: Ints) -> DescribedCells:
        """`first_rows` holds each cell's row among the first pass's, or `NOWHERE`."""
        probabilities = np.append(self._first.probabilities, np.float32(0)).take(first_rows)
        evidence = np.pad(self._first.evidence, ((0, 1), (0, 0))).take(first_rows, axis=0)
        first_evidence = dict(zip(first_features.CELL_NAMES, evidence.T, strict=True))
        pairs, held_out, ratios = self._first_pass.word_evidence(self._block, cells)
        around = self.linked.around(cells)
        columns = {
            "probability": probabilities,
            "logit": np.log((probabilities + 0.003) / (1.003 - probabilities)) / 3,
            "similarity": pairs.similarity,
            "root_model1_posterior": first_evidence["root_model1_posterior"],
        }
        for name, level in _COUNT_LEVELS.items():
            columns[f"log_{name}_count"] = np.log(np.maximum(pairs.counts[:, level] - held_out, 0) + 1) / 3
        roles = []
        for side, name in enumerate(SIDES):
            view, tokens = self._view(side, cells, probabilities, around)
            view["posterior"] = first_evidence[f"{name}_posterior"]
            view["root_posterior"] = np.sqrt(view["posterior"])
            view["log_ratio"] = np.log(ratios[side] + 0.1) / 4
            columns |= {f"{name}_{feature}": values for feature, values in view.items()}
            roles.append(tokens)
        columns["off_diagonal"] = abs(columns["source_place"] - columns["target_place"])
        columns |= dict(zip(surroundings.NAMES, around.T, strict=True))
        table = np.empty((len(columns), len(probabilities)), np.float32)
        for row, values in zip(table, columns.values(), strict=True):
            row[:] = values
        # The source's tokens come first, then the target's, and `NOWHERE` is a last row of zeros.
        roles[1] = np.where(roles[1] == NOWHERE, NOWHERE, roles[1] + len(self._block.source.values))
        return DescribedCells(list(columns), table.T, np.hstack(roles))
