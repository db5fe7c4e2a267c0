"""Seeded text in two invented languages, whose right alignment is known."""

import random

import numpy as np

from bitextkit.core.arrays import Ragged, offsets_of

LATIN, CYRILLIC = "abdefgiklmnoprstu", "абвгдежзиклмнопрсту"


def vocabulary(letters, size=600):
    rng, words = random.Random(letters), {}
    while len(words) < size:
        word = "".join(rng.choices(letters, k=rng.randint(2, 8)))
        words.setdefault(word[:4], word)
    return list(words.values())


WORDS = vocabulary(LATIN), vocabulary(CYRILLIC)


def sentence_pairs(count, seed=0):
    """Word n of a source sentence translates word n of its target. The languages share no spelling."""
    rng, weights = random.Random(seed), [1 / (rank + 3) for rank in range(len(WORDS[0]))]
    rows = [rng.choices(range(len(weights)), weights, k=int(rng.lognormvariate(2.3, 0.55)) + 2) for _ in range(count)]
    return [tuple(" ".join(words[n] for n in row).capitalize() + "." for words in WORDS) for row in rows]


def sides(pairs):
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs]


def ragged(rows, dtype=np.int32):
    return Ragged(np.array([value for row in rows for value in row], dtype), offsets_of(list(map(len, rows))))


class Oracle:
    """An encoder that knows both languages: a word and its translation get nearly one vector, a text their sum."""

    def __init__(self, knows_target=True):
        rng = np.random.default_rng(0)
        meanings, others = rng.normal(size=(2, len(WORDS[0]), 64))
        target = meanings + 0.4 * others if knows_target else others
        self.vectors = dict(zip(WORDS[0] + WORDS[1], np.vstack([meanings, target]), strict=True))
        self.seen = []

    def encode(self, texts):
        self.seen += texts
        return [
            sum((self.vectors.get(word.strip("."), 0.1) for word in text.lower().split()), np.zeros(64))
            for text in texts
        ]


TINY_SHARDS = {
    "sharding.paged.PAGE_ITEMS": 130,
    "formats.io.reading._BLOCK": 30_000,
    "words.tokenized_corpus.SHARD_BYTES": 45_000,
    "words.training_corpus._FEWEST_TOKENS": 100,
    "words.classic.pair_table._CELLS": 50_000,
    "lexicon.entries._MOST_LISTED": 70,
    "phrases.external.merge.PIECE_TOKENS": 4_000,
    "phrases.external.merge.RANGE_ENTRIES": 9_000,
    "sentences.shards.SHARD_BYTES": 250_000,
    "sentences.shards.PROBE": 150,
    "mining.shards.LEAST_SHARD_BYTES": 70_000,
    "runs.chain._WORTH_RESUMING": 10,
}
