"""Training the default word engine: candidates from Model 1, then EM for two HMMs that learn to agree.

    count_0(i, j) = model1_posterior(i, j)                      (candidates.py)
    c(s, t) = sum of count(i, j) over the cells of words s and t    (M-step)
    count(i, j) = q_source(i, j) * q_target(i, j)                (E-step: agreement.py, with count(i, j) left out of c)
    w(d) = 0.9 * (n(d) + 25 * overall(d), normalised) + 0.1 * prior(d)   (M-step for a class's jump counts n: ../hmm.py)

After Liang, Taskar and Klein (2006). There are three rounds, or two in a large corpus, and as many of Model 1 before.

Each shard finds its own candidates. In each round it judges them by the counts of all shards, added in their order.
A very large corpus first runs Model 1 and one round on a sample, the warm-up. With its associations and jumps, one
round over the shards is enough, and that skips many pairs of common words (sampling.py).
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.pair_index import PairIndex
from bitextkit.core.progress import track
from bitextkit.core.threads import parallel_map
from bitextkit.sharding.map import map_shards
from bitextkit.sharding.spill import Lazy, Spillable
from bitextkit.sharding.system_memory import release
from bitextkit.words.auto.agreement import Direction, e_step
from bitextkit.words.auto.backoff import BothBackoffIds, Vocabulary
from bitextkit.words.auto.candidates import Associations, StemPairs
from bitextkit.words.auto.count_table import CountTable, stem_pairs
from bitextkit.words.auto.emissions import WordCounts, emissions
from bitextkit.words.auto.model1 import learn_associations
from bitextkit.words.auto.sampling import WeightedText, even_sample, thinned, unweighted
from bitextkit.words.blocks import Block, Cells
from bitextkit.words.counts import WordPairs, add_up_within_memory, warn_of_cut
from bitextkit.words.hmm import Jumps, no_jump_counts
from bitextkit.words.training_corpus import TrainingCorpus

_LEAST_POSTERIOR_SUM = 0.01  # A cell whose two posteriors add up to less is dropped.
RAREST_KEPT = 0.1
_PAIR_BYTES = 200
# These count the tokens of both sides.
_VERY_LARGE_CORPUS_TOKENS = 2_000_000
_WARM_UP_TOKENS = 660_000, 3_000_000
_WARM_UP_SHARE = 1 / 32


class _Schedule(NamedTuple):
    model1_rounds: int
    rounds: int
    least_model1_posterior: float
    rarest_shared: float
    """A shard's word pairs with a lower count stay out of the table, which would otherwise grow with every shard."""


_SMALL_CORPUS = _Schedule(model1_rounds=3, rounds=3, least_model1_posterior=0.012, rarest_shared=0.001)
_LARGE_CORPUS = _Schedule(model1_rounds=2, rounds=2, least_model1_posterior=0.03, rarest_shared=0.03)
_ONE_ROUND = _LARGE_CORPUS._replace(rounds=1)
_AFTER_WARM_UP = _ONE_ROUND._replace(model1_rounds=0, least_model1_posterior=0.015, rarest_shared=0.05)


@dataclass(slots=True)
class Counts:
    """All that the engine has learnt."""

    source: Vocabulary
    target: Vocabulary
    linked: WordPairs
    dictionary_pairs: WordPairs
    """The user's dictionary."""
    jumps: tuple[Floats, Floats]
    """Each side's jump counts by class."""

    @classmethod
    def none(cls, source: Vocabulary, target: Vocabulary) -> Counts:
        jumps = no_jump_counts(len(source.classes)), no_jump_counts(len(target.classes))
        return cls(source, target, WordPairs.none(), WordPairs.none(), jumps)

    @property
    def languages(self) -> tuple[Vocabulary, Vocabulary]:
        return self.source, self.target

    @property
    def backoff(self) -> BothBackoffIds:
        return self.source.backoff, self.target.backoff

    def turned_round(self) -> Counts:
        return Counts(
            self.target, self.source, self.linked.turned_round(), self.dictionary_pairs.turned_round(), self.jumps[::-1]
        )


class BlockCounts(NamedTuple):
    """The cells of a block that may still be links, with their expected counts."""

    cells: Cells
    pairs: Ints
    """Each cell's word pair among those of its shard."""
    counts: Floats

    def add_to(self, totals: Floats) -> None:
        np.add.at(totals, self.pairs, self.counts.astype(np.float64))


class ShardCounts(NamedTuple):
    """What a shard holds between rounds."""

    parts: Sequence[BlockCounts]
    pairs: WordPairs
    jumps: Sequence[Floats] = ()

    def compacted(self) -> ShardCounts:
        """Forget the word pairs that have no cell left."""
        used = np.zeros(len(self.pairs.counts), bool)
        for part in self.parts:
            used[part.pairs] = True
        new_numbers = used.cumsum(dtype=np.int32) - 1
        parts = [part._replace(pairs=new_numbers.take(part.pairs)) for part in self.parts]
        return ShardCounts(parts, self.pairs.take(np.flatnonzero(used)), self.jumps)


class _Model1Start(NamedTuple):
    backoff: BothBackoffIds
    outside_frequencies: Sequence[Floats]
    """Of each side's words, outside this corpus."""
    known: list[StemPairs]
    schedule: _Schedule

    def associations(self, text: Block) -> Associations:
        def stem_frequencies(side: int) -> Floats:
            outside = self.outside_frequencies[side]
            frequencies = outside + np.bincount(text[side].values, minlength=len(outside))
            return np.bincount(self.backoff[side].search_stems, frequencies).astype(np.float32)

        if not self.schedule.model1_rounds:
            return Associations(self.backoff[0].search_stems.max() + 1, self.known)
        frequencies = stem_frequencies(0), stem_frequencies(1)
        return learn_associations(text, self.backoff, frequencies, self.known, self.schedule.model1_rounds)


def _find_candidates(start: _Model1Start, shard: Lazy[WeightedText]) -> ShardCounts:
    weighted = shard()
    associations = start.associations(weighted.text)
    blocks = weighted.blocks()

    def candidates(block: WeightedText) -> tuple[Cells, tuple[Ints, Ints], Floats]:
        cells, posteriors = associations.candidates(block.text, start.backoff, start.schedule.least_model1_posterior)
        cells = Cells(cells.source.copy(), cells.target.copy())  # Frees the room to spare.
        return cells, cells.words(block.text), posteriors * block.of_tokens(cells.source)

    index = PairIndex()
    by_block = track(parallel_map(candidates, blocks), "Finding candidate words", len(blocks))
    parts = [BlockCounts(cells, index.add(*words), counts) for cells, words, counts in by_block]
    totals = np.zeros(len(index))
    for part in parts:
        part.add_to(totals)
    return ShardCounts(parts, WordPairs(index.first, index.second, totals.astype(np.float32)))


class _RoundParameters(NamedTuple):
    label: str
    table: CountTable
    backoff: BothBackoffIds
    words: tuple[WordCounts, WordCounts]
    jumps: tuple[Floats, Floats]
    rarest_shared: float
    keep_cells: bool

    @classmethod
    def of(cls, counts: Counts, label: str, rarest_shared: float, keep_cells: bool) -> _RoundParameters:
        """The M-step."""
        table = CountTable(counts.source, counts.target, counts.linked, counts.dictionary_pairs)
        words = table.word_counts(0, counts.source.backoff), table.word_counts(1, counts.target.backoff)
        return cls(label, table, counts.backoff, words, counts.jumps, rarest_shared, keep_cells)

    def direction(self, side: int, longest: int) -> Direction:
        classes = self.backoff[side].classes.copy()
        return Direction(classes, self.words[side].nulls, Jumps.from_counts(self.jumps[side], longest))


def _shard_e_step(parameters: _RoundParameters, shard: tuple[Lazy[WeightedText], Lazy[ShardCounts]]) -> ShardCounts:
    load_text, load_counts = shard
    weighted = load_text()
    before = load_counts()
    pair_counts = parameters.table.look_up_many(parameters.backoff, before.pairs.source, before.pairs.target)
    in_table = (before.pairs.counts >= parameters.rarest_shared) & (pair_counts.of_words > 0)
    longest = max(int(side.lengths.max(initial=0)) for side in weighted.text)
    directions = parameters.direction(0, longest), parameters.direction(1, longest)
    blocks = weighted.blocks()

    def block_e_step(number: int) -> tuple[BlockCounts, tuple[Floats, Floats]]:
        block = blocks[number].text
        cells, pairs, counts = before.parts[number]
        held_out = counts * in_table.take(pairs)
        ratios = emissions(cells.words(block), pairs, held_out, pair_counts, parameters.words)
        of_source, of_target, jump_counts = e_step(block, cells, ratios, directions, count_jumps=True)
        kept = np.flatnonzero(of_source + of_target > _LEAST_POSTERIOR_SUM)
        cells = cells.take(kept)
        counts = (of_source * of_target).take(kept) * blocks[number].of_tokens(cells.source)
        return BlockCounts(cells, pairs.take(kept), counts), jump_counts

    parts = []
    totals = np.zeros(len(before.pairs.counts))
    jumps = list(map(np.zeros_like, parameters.jumps))
    for part, block_jumps in track(parallel_map(block_e_step, range(len(blocks))), parameters.label, len(blocks)):
        part.add_to(totals)
        jumps = list(map(np.add, jumps, block_jumps))
        if parameters.keep_cells:
            parts.append(part)
    pairs = before.pairs._replace(counts=totals.astype(np.float32))
    if parameters.keep_cells:
        return ShardCounts(parts, pairs, jumps).compacted()
    return ShardCounts([], pairs.at_least(parameters.rarest_shared), jumps)


def _summed(start: Counts, shards: Sequence[Lazy[ShardCounts]], rarest_shared: float) -> tuple[Counts, bool]:
    """Return `start` plus the shards' counts, and whether the table was cut down."""
    jumps = start.jumps

    def word_pairs() -> Iterator[WordPairs]:
        """Add up the jumps on the way, so that each shard is loaded once."""
        nonlocal jumps
        yield start.linked
        for load in shards:
            shard = load()
            if shard.jumps:
                jumps = jumps[0] + shard.jumps[0], jumps[1] + shard.jumps[1]
            shared = shard.pairs.at_least(rarest_shared)
            del shard
            yield shared

    word_count = len(start.source.words) + len(start.target.words)
    linked, was_cut = add_up_within_memory(word_pairs(), word_count, _PAIR_BYTES, attrgetter("counts"))
    return replace(start, linked=linked, jumps=jumps), was_cut


def _run_em(
    texts: Sequence[Lazy[WeightedText]], start: Counts, guide: Counts, schedule: _Schedule,
    outside_frequencies: Sequence[Floats],
) -> list[Lazy[ShardCounts]]:  # fmt: skip
    """Return what each text adds to `start`. The first associations and jumps are those of the `guide`."""

    def release_freed() -> None:
        """The table is the peak of memory, and one thread cannot reuse what another has freed."""
        if len(texts) > 1:
            release()

    known = stem_pairs(guide.source, guide.target, guide.linked, guide.dictionary_pairs)
    model1_start = _Model1Start(start.backoff, outside_frequencies, known, schedule)
    release_freed()
    shards = map_shards(
        partial(_find_candidates, model1_start), texts, "Finding candidate words", light=not schedule.model1_rounds
    )
    for number in range(1, schedule.rounds + 1):
        label = f"Learning words, round {number} of {schedule.rounds}"
        counts, _ = _summed(start if number > 1 else replace(start, jumps=guide.jumps), shards, schedule.rarest_shared)
        release_freed()
        keep_cells = number < schedule.rounds or len(texts) == 1
        parameters = _RoundParameters.of(counts, label, schedule.rarest_shared, keep_cells)
        del counts
        release_freed()
        shards = map_shards(partial(_shard_e_step, parameters), list(zip(texts, shards, strict=True)), label)
        del parameters  # Two tables would not fit.
    return shards


def _learnt(start: Counts, shards: Sequence[Lazy[ShardCounts]], schedule: _Schedule) -> Counts:
    counts, was_cut = _summed(start, shards, schedule.rarest_shared)
    if was_cut:
        warn_of_cut(len(counts.linked.counts))
    return replace(counts, linked=counts.linked.at_least(RAREST_KEPT).as_float32())


def _outside_frequencies(corpus: TrainingCorpus, start: Counts) -> list[Floats]:
    sides = zip(start.languages, corpus.frequencies, strict=True)
    return [(language.frequencies - inside).clip(0) for language, inside in sides]


def _warm_up(corpus: TrainingCorpus, start: Counts) -> Counts | None:
    """Return `start` plus what a sample of a very large corpus teaches, with the sample's frequencies."""
    tokens = sum(side.sum() for side in corpus.frequencies)
    if tokens < _VERY_LARGE_CORPUS_TOKENS:
        return None
    sample = even_sample(corpus.shards, np.clip(_WARM_UP_SHARE * tokens, *_WARM_UP_TOKENS) / tokens)
    outside_frequencies = _outside_frequencies(corpus, start)
    source, target = (
        language.with_frequencies(outside + np.bincount(side.values, minlength=len(outside)))
        for language, outside, side in zip(start.languages, outside_frequencies, sample, strict=True)
    )
    start = replace(start, source=source, target=target)
    shards = _run_em([partial(unweighted, Spillable(sample))], start, start, _ONE_ROUND, outside_frequencies)
    return _learnt(start, shards, _ONE_ROUND)


def learn_counts(corpus: TrainingCorpus, start: Counts, large: bool) -> Counts:
    """Return `start` plus what the corpus teaches.

    The languages of `start` must already count the corpus's words. A `large` corpus needs fewer rounds and fewer
    candidates.
    """
    texts: Sequence[Lazy[WeightedText]] = [partial(unweighted, shard) for shard in corpus.shards]
    schedule = _LARGE_CORPUS if large else _SMALL_CORPUS
    if guide := _warm_up(corpus, start):
        texts = thinned(corpus.shards, corpus.frequencies)
        schedule = _AFTER_WARM_UP
    shards = _run_em(texts, start, guide or start, schedule, _outside_frequencies(corpus, start))
    return _learnt(start, shards, schedule)


def learn_links(corpus: TrainingCorpus, start: Counts, large: bool, rough: bool = False) -> Sequence[BlockCounts]:
    """Like `learn_counts` for a corpus of one shard, but return the last round's links, for each of its blocks.

    For `rough` links, one round is enough.
    """
    (text,) = corpus.shards
    schedule = _ONE_ROUND if rough else _LARGE_CORPUS if large else _SMALL_CORPUS
    if guide := _warm_up(corpus, start):
        schedule = _AFTER_WARM_UP
    texts = [partial(unweighted, text)]
    (links,) = _run_em(texts, start, guide or start, schedule, _outside_frequencies(corpus, start))
    return links().parts
