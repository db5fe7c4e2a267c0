"""Mining more than fits in memory: documents in groups, and two large piles block against block."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.matching import Candidates, one_to_one
from bitextkit.mining.prior import Known
from bitextkit.results.bitext import Bitext
from bitextkit.results.document import DocumentPair
from bitextkit.sentences.parts import cut_parts, in_whole
from bitextkit.sharding.map import cut_evenly, map_shards
from bitextkit.sharding.paged import byte_sizes
from bitextkit.sharding.resources import resources
from bitextkit.text.sentences import join_sentences
from bitextkit.words.model import train_words

LEAST_SHARD_BYTES = 8_000_000
_BESIDE_SHARD, _MEMORY_PER_BYTE = 500_000_000, 45
_SENTENCE_BYTES, _WITH_VECTOR_BYTES = 20, 250
_SURE, _MOST_LEARNT = 0.8, 30_000


class Mined(NamedTuple):
    places: Ints
    scores: Floats
    prints: Ints
    """Two columns: a hash of each side's words."""

    def take(self, rows: Ints) -> "Mined":
        return Mined(*(column[rows] for column in self))


Mining = Callable[[Known | None, Sequence[DocumentPair]], Mined]
"""Mines some document pairs. It may be given what other blocks have taught."""


def _mine_parts(
    mine: Mining, pairs: Sequence[DocumentPair], groups: Sequence[Ints], known: Known | None
) -> list[Mined]:
    shards = [cut_parts(pairs, group) for group in groups]
    found = (own() for own in map_shards(partial(mine, known), shards, "Mining"))
    return [
        Mined(in_whole(own.places, group), own.scores.copy(), own.prints.copy())
        for own, group in zip(found, groups, strict=True)
    ]


def _each_text_once(parts: Sequence[Mined]) -> Mined:
    found = Mined(*map(np.concatenate, zip(*parts, strict=True)))
    texts = Candidates(*(np.unique(column, return_inverse=True)[1] for column in found.prints.T))
    return found.take(one_to_one(texts, found.scores))


def _in_blocks(mine: Mining, pairs: Sequence[DocumentPair], number: int, sizes: Sequence[Ints], limit: int) -> Mined:
    """The first source block meets every target block in full. What is sure there teaches all the other meetings."""
    totals = [int(side.sum()) for side in sizes]
    rooms = [max(limit // 2, limit - totals[1 - side]) for side in (0, 1)]
    sources, targets = map(cut_evenly, sizes, rooms)
    meetings = [np.array([[number, *source, *target]]) for source, target in product(sources, targets)]
    first = _each_text_once(_mine_parts(mine, pairs, meetings[: len(targets)], None))
    sure = first.take(np.flatnonzero(first.scores >= _SURE)[:_MOST_LEARNT])
    found = Bitext.of_documents(pairs, sure.places, sure.scores, join_sentences)
    known = (train_words(found), len(found)) if found and len(sources) > 1 else None
    return _each_text_once([first, *_mine_parts(mine, pairs, meetings[len(targets) :], known)])


def mine_in_shards(mine: Mining, pairs: Sequence[DocumentPair], with_vectors: bool) -> Mined:
    """Return the pairs by document, the best first."""
    extra = _WITH_VECTOR_BYTES if with_vectors else _SENTENCE_BYTES
    sizes = [[byte_sizes(side.sentences) + extra for side in pair] for pair in pairs]
    totals, limit = np.array([source.sum() + target.sum() for source, target in sizes], np.int64), LEAST_SHARD_BYTES
    if totals.sum() > limit:
        limit = max((resources().memory - _BESIDE_SHARD) // _MEMORY_PER_BYTE, limit)
        resources().result_depends_on(min(limit, int(totals.sum())))
    wholes = np.array([(n, 0, len(source), 0, len(target)) for n, (source, target) in enumerate(pairs)], int).reshape(
        -1, 5
    )
    small = totals <= limit
    parts = _mine_parts(mine, pairs, [wholes[small][a:b] for a, b in cut_evenly(totals[small], limit)], None)
    parts += [_in_blocks(mine, pairs, number, sizes[number], limit) for number in np.flatnonzero(~small).tolist()]
    found = Mined(*map(np.concatenate, zip(*parts, strict=True)))
    if len(parts) > 1:
        found = found.take(np.argsort(-found.scores, kind="stable"))
    firsts = np.sort(np.unique(found.prints, axis=0, return_index=True)[1])
    return found.take(firsts[np.argsort(found.places[firsts, 0], kind="stable")])
