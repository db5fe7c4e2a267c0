"""Mining more than fits in memory: documents in groups, and two large corpora block against block."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.matching import Candidates, one_to_one
from bitextkit.results.bitext import Bitext
from bitextkit.results.document import DocumentPair
from bitextkit.results.places import documents_of
from bitextkit.sentences.parts import cut_parts, in_whole
from bitextkit.sharding.map import cut_evenly, map_shards
from bitextkit.sharding.paged import byte_sizes
from bitextkit.sharding.resources import resources
from bitextkit.text.sentences import join_sentences
from bitextkit.words.model import WordModel, train_words

LEAST_SHARD_BYTES = 8_000_000
_BESIDE_SHARD = 500_000_000  # Bytes of memory.
_MEMORY_PER_BYTE = 45
_SENTENCE_BYTES = 20  # What a sentence counts for beyond its text.
_WITH_VECTOR_BYTES = 250
_SURE = 0.8
_MOST_LEARNT = 30_000
_PLACE_COLUMNS = 5


class Mined(NamedTuple):
    places: Ints
    scores: Floats
    hashes: Ints
    """A column for each side, with the hash of its words."""

    @classmethod
    def none(cls) -> Mined:
        return cls(np.empty((0, _PLACE_COLUMNS), np.int32), np.empty(0), np.empty((0, 2), np.int64))

    @classmethod
    def join(cls, parts: Sequence[Mined]) -> Mined:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, rows: Ints) -> Mined:
        return Mined(*(column[rows] for column in self))


class EarlierBlocks(NamedTuple):
    """What the first block of a large corpus has taught."""

    model: WordModel
    pair_count: int


ShardMiner = Callable[[EarlierBlocks | None, Sequence[DocumentPair]], Mined]


def _mine_shards(
    mine: ShardMiner, pairs: Sequence[DocumentPair], shards: Sequence[Ints], earlier: EarlierBlocks | None
) -> list[Mined]:
    """Each shard has the places of its parts of the documents."""
    results = map_shards(partial(mine, earlier), [cut_parts(pairs, shard) for shard in shards], "Mining")
    parts = []
    for load, shard in zip(results, shards, strict=True):
        mined = load()
        parts.append(Mined(in_whole(mined.places, shard), mined.scores.copy(), mined.hashes.copy()))
    return parts


def _each_text_once(parts: Sequence[Mined]) -> Mined:
    mined = Mined.join(parts)
    texts = Candidates(*(np.unique(hashes, return_inverse=True)[1] for hashes in mined.hashes.T))
    return mined.take(one_to_one(texts, mined.scores))


def _mine_in_blocks(
    mine: ShardMiner, pairs: Sequence[DocumentPair], document: int, sizes: Sequence[Ints], limit: int
) -> Mined:
    """The first source block meets every target block in full. What is sure there teaches all the other meetings."""
    block_bytes = [max(limit // 2, limit - int(sizes[1 - side].sum())) for side in (0, 1)]
    sources, targets = map(cut_evenly, sizes, block_bytes)
    meetings = [np.array([[document, *source, *target]]) for source, target in product(sources, targets)]
    first = _each_text_once(_mine_shards(mine, pairs, meetings[: len(targets)], None))
    sure = first.take(np.flatnonzero(first.scores >= _SURE)[:_MOST_LEARNT])
    bitext = Bitext.of_documents(pairs, sure.places, sure.scores, join_sentences)
    earlier = EarlierBlocks(train_words(bitext), len(bitext)) if bitext and len(sources) > 1 else None
    return _each_text_once([first, *_mine_shards(mine, pairs, meetings[len(targets) :], earlier)])


def _shard_bytes(total: int) -> int:
    if total <= LEAST_SHARD_BYTES:
        return LEAST_SHARD_BYTES
    limit = max((resources().memory - _BESIDE_SHARD) // _MEMORY_PER_BYTE, LEAST_SHARD_BYTES)
    resources().result_depends_on(min(limit, total))
    return limit


def mine_in_shards(mine: ShardMiner, pairs: Sequence[DocumentPair], with_vectors: bool) -> Mined:
    """Return each pair of texts once, by document, the best first."""
    overhead = _WITH_VECTOR_BYTES if with_vectors else _SENTENCE_BYTES
    sizes = [[byte_sizes(document.sentences) + overhead for document in pair] for pair in pairs]
    totals = np.array([source.sum() + target.sum() for source, target in sizes], np.int64)
    limit = _shard_bytes(int(totals.sum()))
    fits = totals <= limit
    wholes = [(document, 0, len(source), 0, len(target)) for document, (source, target) in enumerate(pairs)]
    small = np.array(wholes, int).reshape(-1, _PLACE_COLUMNS)[fits]
    parts = _mine_shards(mine, pairs, [small[start:stop] for start, stop in cut_evenly(totals[fits], limit)], None)
    for document in np.flatnonzero(~fits).tolist():
        parts.append(_mine_in_blocks(mine, pairs, document, sizes[document], limit))
    mined = Mined.join(parts)
    if len(parts) > 1:
        mined = mined.take(np.argsort(-mined.scores, kind="stable"))
    _, firsts = np.unique(mined.hashes, axis=0, return_index=True)
    mined = mined.take(np.sort(firsts))
    return mined.take(np.argsort(documents_of(mined.places), kind="stable"))
