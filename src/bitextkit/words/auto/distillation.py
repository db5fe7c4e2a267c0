"""Letting the fast engine learn from an encoder's links for a sample of the corpus."""

from collections.abc import Collection

import numpy as np

from bitextkit.core.arrays import Ints
from bitextkit.results.bitext import Bitext
from bitextkit.text.vocabulary import encode, look_up, positions
from bitextkit.words.auto.engine import AutoEngine
from bitextkit.words.counts import WordPairs
from bitextkit.words.embedding import Embedder
from bitextkit.words.linking import link_words
from bitextkit.words.tokenized_corpus import Tokenized, tokenize_bitext, tokenize_sides

_WEIGHT = 4.0  # A taught link counts as this many of the engine's own.


def _most_telling(sides: Tokenized, size: int) -> Ints:
    """Choose the pairs with the most words that are rare, but do occur elsewhere."""
    worth = np.zeros(len(sides[0]))
    for text in map(encode, sides):
        gains = (text.frequencies - 1) / np.maximum(text.frequencies, 1) ** 2
        worth += np.bincount(text.ids.rows, gains[text.ids.values], len(worth)) / (text.ids.lengths + 5)
    return np.sort(np.argsort(-worth, kind="stable")[:size])


def taught_pairs(
    engine: AutoEngine, bitext: Bitext, embedder: Embedder, size: int, stop_words: Collection[str],
) -> WordPairs:  # fmt: skip
    """Return the word pairs that the encoder helps to link in `size` of the pairs, in the engine's numbers."""
    sample = bitext.select(_most_telling(tokenize_bitext(bitext), size))
    sides = tokenize_sides(sample.sources, sample.targets, sample.tokenized)
    links = link_words(engine, sides, stop_words, engine.threshold, embedder)
    linked = links.tokens()
    source, target = (
        look_up(text.words, positions(engine.words[n]))[text.ids.values[linked[n]]]
        for n, text in enumerate(map(encode, sides))
    )
    return WordPairs.merged(WordPairs(source, target, _WEIGHT * links.scores))
