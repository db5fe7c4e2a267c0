"""What the correction from gold sees of a cell: who its words are, crossed with the links around it.

    slot(template, a, b) = the top 22 bits of (((template + 1) * K + a) * K + b) * K,  modulo 2^64

a and b are the CRC-32 of words or parts of words, and K is 2^64 over the golden ratio. Model files hold weights by
slot, so the formula and the order of the templates must not change. The templates are our own.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.words.auto.training_hashes import word_hashes
from bitextkit.words.blocks import Block, Cells
from bitextkit.words.second_pass.habits import step_column
from bitextkit.words.second_pass.surroundings import NOWHERE, Surroundings

SLOT_BITS = 22
_MIXER = 0x9E3779B97F4A7C15
_LEAST_VALUE = 0.03
_REACH = 3


class Forms(NamedTuple):
    """Hashes for each word or token. A last 0 stands for `NOWHERE`."""

    word: Ints
    stem: Ints
    ending: Ints
    last_letter: Ints

    @classmethod
    def of(cls, words: Sequence[str]) -> Forms:
        parts = slice(None), slice(4), slice(-2, None), slice(-1, None)
        return cls(*(word_hashes([*(word[part] for word in words), ""]) for part in parts))

    def take(self, rows: Ints) -> Forms:
        return Forms(*(hashes.take(rows) for hashes in self))


class Entries(NamedTuple):
    """The cells that have a template, each with its slot and value."""

    cells: Ints
    slots: Ints
    values: Floats


_Template = tuple[Floats, *tuple[Ints, ...]]
"""A value for each cell, and the one or two hashes that choose its slot."""


def _side_templates(
    side: int, forms: Sequence[Forms], cells: Cells, probabilities: Floats, linked: Surroundings, around: Floats
) -> Iterator[_Template]:
    tokens, partners = cells[side], cells[1 - side]
    ours, theirs = linked.sides[side], linked.sides[1 - side]
    token, partner = forms[side].take(tokens), forms[1 - side].take(partners)
    is_free = 1 - (ours.links.take(tokens) - probabilities).clip(0, 1)
    partner_is_taken = (theirs.links.take(partners) - probabilities).clip(0, 1)
    half = np.full_like(probabilities, 0.5)
    for values in (half, probabilities, 1 - is_free, partner_is_taken / 2):
        yield values, token.word
    yield half, token.ending
    yield half, token.word, partner.ending
    yield half, token.word, partner.last_letter
    yield 0.7 * partner_is_taken, token.word, forms[side].word.take(theirs.rivals_of(tokens, partners))
    for direction, steps in ((-1, ours.previous), (1, ours.next)):
        yield half, token.word, forms[side].word.take(steps.take(tokens))
        neighbours = tokens
        shared = [around[:, step_column(side, direction * distance, 0)] for distance in range(1, _REACH + 1)]
        yield np.max(shared, axis=0) * is_free, token.word
        for is_shared in shared:  # How far the neighbour at each distance is linked to the same partner.
            neighbours = steps.take(neighbours)
            yield is_shared, token.word
            yield is_shared * is_free, token.word
            yield 0.7 * is_shared, token.ending
            yield 0.7 * is_shared, forms[side].word.take(neighbours)
            yield 0.5 * is_shared, partner.word
            yield 0.5 * is_shared, token.word, partner.ending


def entries(
    of_words: Sequence[Forms], block: Block, cells: Cells, probabilities: Floats, linked: Surroundings
) -> Entries:
    """The `cells` have these `probabilities`, and `linked` holds those of all the block's cells."""
    forms = [side.take(np.append(text.values, NOWHERE)) for side, text in zip(of_words, block, strict=True)]
    source, target = forms[0].take(cells.source), forms[1].take(cells.target)
    around = linked.around(cells)
    templates: list[_Template] = [
        (np.ones_like(probabilities), source.word, target.word),
        (np.full_like(probabilities, 0.7), source.stem, target.stem),
        *_side_templates(0, forms, cells, probabilities, linked, around),
        *_side_templates(1, forms, cells, probabilities, linked, around),
    ]
    by_template = []
    for number, (values, *hashes) in enumerate(templates, 1):
        rows = np.flatnonzero(values > _LEAST_VALUE)
        keys: Ints = np.full(len(rows), number * _MIXER % 2**64, np.uint64)
        for part in hashes:
            keys = (keys + part.take(rows)) * np.uint64(_MIXER)
        by_template.append((rows, (keys >> np.uint64(64 - SLOT_BITS)).astype(np.int32), values.take(rows)))
    return Entries(*map(np.concatenate, zip(*by_template, strict=True)))
