"""Training the default word engine: candidates from Model 1, then two HMMs that learn to agree."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.index import PairIndex
from bitextkit.core.progress import track
from bitextkit.core.threads import parallel_map
from bitextkit.words.agreement import Direction, believe
from bitextkit.words.cells import Block, Cells
from bitextkit.words.cooccurrence import learn_associations
from bitextkit.words.emissions import PairCounts, WordCounts, emissions
from bitextkit.words.forms import Language
from bitextkit.words.hmm import Jumps, no_jump_counts
from bitextkit.words.table import Table, stem_pairs
from bitextkit.words.word_pairs import WordPairs

_PRUNED = 0.01  # A cell whose two posteriors add up to less is dropped.
_RAREST_KEPT = 0.1


@dataclass
class Counts:
    """All that the engine has learnt."""

    source: Language
    target: Language
    linked: WordPairs
    listed: WordPairs
    """The user's dictionary."""
    jumps: tuple[Floats, Floats]
    """Each side's jump counts by class."""

    @classmethod
    def none(cls, source: Language, target: Language) -> Counts:
        jumps = no_jump_counts(len(source.classes)), no_jump_counts(len(target.classes))
        return cls(source, target, WordPairs.none(), WordPairs.none(), jumps)


@dataclass
class Part:
    """A block with the cells that are still believed in."""

    block: Block
    cells: Cells
    pairs: Ints
    """Each cell's word pair in the table."""
    counts: Floats


class _Round(NamedTuple):
    pairs: PairCounts
    words: tuple[WordCounts, WordCounts]
    directions: tuple[Direction, Direction]


def _update(known: _Round, part: Part) -> tuple[Floats, Floats]:
    ratios = emissions(part.cells.words(part.block), part.pairs, part.counts, known.pairs, known.words)
    of_source, of_target, jump_counts = believe(part.block, part.cells, ratios, known.directions, count_jumps=True)
    keep = np.flatnonzero(of_source + of_target > _PRUNED)
    part.cells, part.pairs, part.counts = (
        part.cells.take(keep),
        part.pairs.take(keep),
        (of_source * of_target).take(keep),
    )
    return jump_counts


def _first_guess(blocks: list[Block], start: Counts, rounds: int, least: float) -> tuple[list[Part], PairIndex]:
    source, target = start.source, start.target
    associations = learn_associations(
        blocks, source, target, stem_pairs(source, target, start.linked, start.listed), rounds
    )
    index = PairIndex()
    index.add(start.linked.source, start.linked.target)

    def candidates(block: Block) -> tuple[Cells, Floats]:
        cells, guesses = associations.candidates(block, (source.forms, target.forms), least)
        return Cells(cells.source.copy(), cells.target.copy()), guesses.copy()  # Frees the room to spare.

    found = parallel_map(candidates, blocks)
    guesses = track(zip(blocks, found, strict=True), "Finding candidate words", len(blocks))
    return [Part(block, cells, index.add(*cells.words(block)), guess) for block, (cells, guess) in guesses], index


def _summed(parts: list[Part], start: Counts, pair_count: int) -> Floats:
    counts = np.zeros(pair_count)
    counts[: len(start.linked.counts)] = start.linked.counts
    for part in parts:
        np.add.at(counts, part.pairs, part.counts.astype(np.float64))
    return counts


def train(blocks: list[Block], start: Counts, large: bool) -> tuple[Counts, list[Part]]:
    """Return `start` plus what the blocks teach, and the blocks' own links.

    The languages of `start` must already hold the blocks' words. A `large` corpus needs fewer rounds and
    fewer candidates.
    """
    source, target = start.source, start.target
    forms = source.forms, target.forms
    rounds, least_guess = (2, 0.03) if large else (3, 0.012)
    parts, index = _first_guess(blocks, start, rounds, least_guess)
    pairs = WordPairs(index.first, index.second, _summed(parts, start, len(index)))
    del index
    table = Table(source, target, pairs, start.listed, searchable=False)
    likeness, jump_counts, counts = table.own_likeness(), start.jumps, pairs.counts
    longest = max(int(side.lengths.max(initial=0)) for block in blocks for side in block)
    for number in range(rounds):
        if number:
            table.fill(counts)
        words = table.word_counts(0, source.forms), table.word_counts(1, target.forms)
        first, second = (
            Direction(forms[side].classes.copy(), words[side].nulls, Jumps.from_counts(jump_counts[side], longest))
            for side in (0, 1)
        )
        update = partial(_update, _Round(PairCounts(table.own_counts(), likeness), words, (first, second)))
        jump_counts = start.jumps
        for new in track(parallel_map(update, parts), f"Learning words, round {number + 1} of {rounds}", len(parts)):
            jump_counts = jump_counts[0] + new[0], jump_counts[1] + new[1]
        del update  # Its counts are as large as the table.
        counts = _summed(parts, start, len(counts))
    kept = np.flatnonzero(counts >= _RAREST_KEPT)
    linked = WordPairs(pairs.source[kept], pairs.target[kept], counts[kept].astype(np.float32))
    return Counts(source, target, linked, start.listed, jump_counts), parts
