"""A translation of the source, by a pruned phrase table from a first alignment."""

import numpy as np

from bitextkit.core.arrays import Ints, Ragged
from bitextkit.core.progress import show_progress
from bitextkit.phrases.extraction import extract, ngrams_of
from bitextkit.phrases.monotone_decoder import translated
from bitextkit.phrases.pruning import pruned
from bitextkit.results.tokens import TokenizedText
from bitextkit.sentences.classic.model1 import gloss, training_text
from bitextkit.sentences.inputs.side import Sides
from bitextkit.text.vocabulary import look_up, positions
from bitextkit.words.auto.engine import AutoEngine
from bitextkit.words.counts import WordPairs
from bitextkit.words.linking import link_words
from bitextkit.words.training_corpus import Corpus

_LONGEST = 4


def own_translation(sides: Sides, pairs: Ints, known: WordPairs) -> Ragged:
    """Return the source in the target's units. Those that the table lacks are looked up in `known`, or copied."""
    texts, fallback = training_text(sides, pairs), gloss(sides, known)
    if not len(texts[0].ids):
        return fallback
    source, target = (TokenizedText([""] * len(text.ids), text.words, text.ids) for text in texts)
    with show_progress(False):
        engine = AutoEngine.train(Corpus.of(*texts), known)
        links = link_words(engine, (source, target), (), engine.threshold, None)
        table = pruned(extract(links, grams := ngrams_of(links, _LONGEST)), grams, None)
    words, targets = (look_up(own.words, positions(side.units)) for own, side in zip(table.sides, sides, strict=True))
    found = translated(sides[0].text, table, words, len(targets) + np.arange(len(fallback.values)), _LONGEST)
    return found.mapped(np.append(targets, fallback.values))
