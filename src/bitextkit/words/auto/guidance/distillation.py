"""Distillation: the fast engine learns from the links that an encoder helps to make in a sample of the corpus.

    worth(pair) = sum over both sides of (sum over its words w of (f(w) - 1) / f(w)^2) / (its length + 5)
    c(s, t) += 4 * p(link),  for each link in the pairs of highest worth

f is a word's frequency. The engine is then trained again, with those counts as if more text held them. The recipe
is our own.
"""

from collections.abc import Collection

import numpy as np

from bitextkit.core.arrays import Ints
from bitextkit.results.bitext import Bitext
from bitextkit.text.vocabulary import encode, look_up, positions
from bitextkit.words.counts import WordPairs
from bitextkit.words.embedding import Embedder
from bitextkit.words.linking import link_words
from bitextkit.words.protocol import CountingEngine
from bitextkit.words.tokenized_corpus import Tokenized, tokenize_bitext, tokenize_sides

_WEIGHT = 4.0  # How many of the engine's links a distilled one counts as.


def _most_telling(sides: Tokenized, size: int) -> Ints:
    """Choose the pairs with the most words that are rare, but do occur elsewhere."""
    worth = np.zeros(len(sides[0]))
    for text in map(encode, sides):
        gains = (text.frequencies - 1) / np.maximum(text.frequencies, 1) ** 2
        worth += np.bincount(text.ids.rows, gains[text.ids.values], len(worth)) / (text.ids.lengths + 5)
    return np.sort(np.argsort(-worth, kind="stable")[:size])


def distilled_pairs(
    engine: CountingEngine, bitext: Bitext, embedder: Embedder, size: int, stop_words: Collection[str],
) -> WordPairs:  # fmt: skip
    """Return the word pairs that the encoder helps to link in `size` of the pairs, in the engine's numbers."""
    sample = bitext.select(_most_telling(tokenize_bitext(bitext), size))
    sides = tokenize_sides(sample.sources, sample.targets, sample.tokenized)
    links = link_words(engine, sides, stop_words, engine.threshold, embedder)
    source, target = (
        look_up(text.words, positions(words))[text.ids.values[tokens]]
        for text, words, tokens in zip(map(encode, sides), engine.words, links.tokens(), strict=True)
    )
    return WordPairs.merged(WordPairs(source, target, _WEIGHT * links.scores))
