"""Training the default word engine: candidates from Model 1, then two HMMs that learn to agree.

Each shard finds its own candidates. In each round it judges them by the counts of all shards, added in their order.
Only the pilots, a tenth of a large corpus, take all rounds. The others start from what those learnt, and join the last.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.pair_index import PairIndex
from bitextkit.core.progress import track
from bitextkit.core.threads import parallel_map
from bitextkit.sharding.map import map_shards
from bitextkit.sharding.spill import Lazy
from bitextkit.words.auto.agreement import Direction, believe
from bitextkit.words.auto.backoff import Forms, Language
from bitextkit.words.auto.candidates import StemPairs
from bitextkit.words.auto.count_table import Table, stem_pairs
from bitextkit.words.auto.emissions import WordCounts, emissions
from bitextkit.words.auto.model1 import learn_associations
from bitextkit.words.blocks import Block, Cells, cut_blocks
from bitextkit.words.counts import WordPairs, add_up_within_memory, warn_of_cut
from bitextkit.words.hmm import Jumps, no_jump_counts
from bitextkit.words.training_corpus import Corpus

_PRUNED = 0.01  # A cell whose two posteriors add up to less is dropped.
# A shard's word pairs with less than this stay out of the table, which would otherwise grow with every shard.
_RAREST_SHARED, _RAREST_SHARED_IF_SMALL = 0.03, 0.001
_RAREST_KEPT = 0.1
_PAIR_BYTES = 200
_FEWEST_PILOTS, _SHARDS_PER_PILOT = 2, 10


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


class Part(NamedTuple):
    """The cells of a block that are still believed in."""

    cells: Cells
    pairs: Ints
    """Each cell's word pair among those of its shard."""
    counts: Floats


class Believed(NamedTuple):
    """What a shard holds between rounds."""

    parts: Sequence[Part]
    pairs: WordPairs
    jumps: Sequence[Floats] = ()

    @classmethod
    def of(cls, parts: Sequence[Part], source: Ints, target: Ints, jumps: Sequence[Floats] = ()) -> Believed:
        """Add up the cells, and forget the word pairs that have none left."""
        counts, used = np.zeros(len(source)), np.zeros(len(source), bool)
        for part in parts:
            np.add.at(counts, part.pairs, part.counts.astype(np.float64))
            used[part.pairs] = True
        pairs = WordPairs(source, target, counts.astype(np.float32))
        if used.all():
            return cls(parts, pairs, jumps)
        numbers = used.cumsum(dtype=np.int32) - 1
        parts = [part._replace(pairs=numbers.take(part.pairs)) for part in parts]
        return cls(parts, pairs.take(np.flatnonzero(used)), jumps)

    def shared(self, least: float) -> WordPairs:
        return self.pairs.take(np.flatnonzero(self.pairs.counts >= least))


class _Start(NamedTuple):
    forms: tuple[Forms, Forms]
    frequencies: Sequence[Floats]
    """Of each side's words, outside this corpus."""
    known: list[StemPairs]
    trusted: bool
    rounds: int
    least: float


def _first_guess(start: _Start, text: Lazy[Block]) -> Believed:
    shard, index = text(), PairIndex()
    blocks = cut_blocks(*shard)
    source, target = (
        np.bincount(forms.search_stems, outside + np.bincount(own.values, minlength=len(outside))).astype(np.float32)
        for forms, outside, own in zip(start.forms, start.frequencies, shard, strict=True)
    )
    associations = learn_associations(
        shard, blocks, start.forms, (source, target), start.known, start.trusted, start.rounds
    )

    def candidates(block: Block) -> tuple[Cells, Floats]:
        cells, guesses = associations.candidates(block, start.forms, start.least)
        return Cells(cells.source.copy(), cells.target.copy()), guesses.copy()  # Frees the room to spare.

    found = track(zip(blocks, parallel_map(candidates, blocks), strict=True), "Finding candidate words", len(blocks))
    parts = [Part(cells, index.add(*cells.words(block)), guesses) for block, (cells, guesses) in found]
    return Believed.of(parts, index.first, index.second)


class _Round(NamedTuple):
    label: str
    table: Table
    forms: tuple[Forms, Forms]
    words: tuple[WordCounts, WordCounts]
    jumps: tuple[Floats, Floats]
    least: float
    keep_cells: bool


def _update(known: _Round, shard: tuple[Lazy[Block], Lazy[Believed]]) -> Believed:
    text, before = shard[0](), shard[1]()
    counts = known.table.look_up_many(known.forms, before.pairs.source, before.pairs.target)
    in_table = (before.pairs.counts >= known.least) & (counts.counts[:, -1] > 0)
    longest = max(int(side.lengths.max(initial=0)) for side in text)
    first, second = (
        Direction(
            known.forms[side].classes.copy(), known.words[side].nulls, Jumps.from_counts(known.jumps[side], longest)
        )
        for side in (0, 1)
    )

    def update(both: tuple[Block, Part]) -> tuple[Part, tuple[Floats, Floats]]:
        block, (cells, pairs, own) = both
        ratios = emissions(cells.words(block), pairs, own * in_table.take(pairs), counts, known.words)
        of_source, of_target, jump_counts = believe(block, cells, ratios, (first, second), count_jumps=True)
        keep = np.flatnonzero(of_source + of_target > _PRUNED)
        return Part(cells.take(keep), pairs.take(keep), (of_source * of_target).take(keep)), jump_counts

    parts, jumps, blocks = [], list(map(np.zeros_like, known.jumps)), cut_blocks(*text)
    for part, new in track(
        parallel_map(update, list(zip(blocks, before.parts, strict=True))), known.label, len(blocks)
    ):
        parts.append(part)
        jumps = list(map(np.add, jumps, new))
    believed = Believed.of(parts, before.pairs.source, before.pairs.target, jumps)
    return believed if known.keep_cells else believed._replace(parts=[])


def _summed(start: Counts, shards: Sequence[Lazy[Believed]], least: float) -> tuple[Counts, bool]:
    """Return `start` plus the shards' counts, and whether the table was cut down."""
    jumps = list(start.jumps)

    def shared(shard: Believed) -> WordPairs:
        jumps[:] = map(np.add, jumps, shard.jumps) if shard.jumps else jumps
        return shard.shared(least)

    parts = chain([start.linked], (shared(shard()) for shard in shards))
    linked, cut = add_up_within_memory(
        parts, len(start.source.words) + len(start.target.words), _PAIR_BYTES, lambda own: own.counts
    )
    return replace(start, linked=linked, jumps=(jumps[0], jumps[1])), cut


def _pilots_first(shards: Sequence[Lazy[Block]]) -> tuple[list[Lazy[Block]], int]:
    """Return the shards, led by some from all over the corpus, and the number of those."""
    count = max(_FEWEST_PILOTS, len(shards) // _SHARDS_PER_PILOT)
    pilots = {(2 * n + 1) * len(shards) // (2 * count) for n in range(count)}
    return [shards[n] for n in sorted(range(len(shards)), key=lambda n: n not in pilots)], len(pilots)


def train(corpus: Corpus, start: Counts, large: bool) -> tuple[Counts, Lazy[Believed]]:
    """Return `start` plus what the corpus teaches, and the links of a corpus that is one shard.

    The languages of `start` must already count the corpus's words. A `large` corpus needs fewer rounds and
    fewer candidates.
    """
    source, target = start.source, start.target
    forms, (texts, pilots) = (source.forms, target.forms), _pilots_first(corpus.shards)
    rounds, least_guess, least = (2, 0.03, _RAREST_SHARED) if large else (3, 0.012, _RAREST_SHARED_IF_SMALL)
    outside = [(side.frequencies - own).clip(0) for side, own in zip((source, target), corpus.frequencies, strict=True)]

    def guess(texts: Sequence[Lazy[Block]], linked: WordPairs, trusted: bool) -> list[Lazy[Believed]]:
        given = _Start(forms, outside, stem_pairs(source, target, linked, start.listed), trusted, rounds, least_guess)
        return map_shards(partial(_first_guess, given), texts, "Finding candidate words")

    shards = guess(texts[:pilots], start.linked, trusted=False)
    for number in range(1, rounds + 1):
        if number == rounds and pilots < len(texts):
            shards += guess(texts[pilots:], _summed(start, shards, least)[0].linked, trusted=True)
        counts, label = _summed(start, shards, least)[0], f"Learning words, round {number} of {rounds}"
        table = Table(source, target, counts.linked, start.listed)
        words = table.word_counts(0, source.forms), table.word_counts(1, target.forms)
        update = partial(
            _update, _Round(label, table, forms, words, counts.jumps, least, number < rounds or len(texts) == 1)
        )
        del counts, table
        shards = map_shards(update, list(zip(texts, shards, strict=False)), label)
        del update  # Two tables would not fit.
    counts, cut = _summed(start, shards, least)
    if cut:
        warn_of_cut(len(counts.linked.counts))
    linked = counts.linked.take(np.flatnonzero(counts.linked.counts >= _RAREST_KEPT))
    return replace(counts, linked=linked._replace(counts=linked.counts.astype(np.float32))), shards[0]
