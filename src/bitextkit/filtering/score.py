"""The probability that each pair of a bitext is a translation. The weights come from training/pair_classifier.py."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.errors import BitextkitError, check_probability
from bitextkit.core.mlp import probabilities_of
from bitextkit.core.threads import use_threads
from bitextkit.filtering.features import Described, describe
from bitextkit.results.bitext import Bitext, BitextLike, as_bitext
from bitextkit.results.links import Links
from bitextkit.results.scored_pairs import Verdicts
from bitextkit.results.tokens import TokenizedText
from bitextkit.sharding.map import map_shards
from bitextkit.sharding.spill import Lazy
from bitextkit.words.linking import link_words
from bitextkit.words.methods import Auto
from bitextkit.words.model import WordModel, links_for, train_words
from bitextkit.words.tokenized_corpus import Shard, Tokenized, shards_of, tokenize_sides

WEIGHTS_FILE = Path(__file__).with_name("pair_classifier.npz")
LEAST_LINK = 0.1
_MOST_CONTEXT = 5000


def _judged(found: Described, size: int) -> tuple[Floats, Ints]:
    """Return the first pairs' scores, and the reason that each would be rejected for if it has text."""
    faults = [found.copies[:size], found.strange[:size], found.partial[:size], np.ones(size, bool)]
    scores = probabilities_of([found.features[:size]], WEIGHTS_FILE).astype(np.float64)
    return (scores * ~(found.copies | found.hopeless)[:size]).round(4), np.argmax(faults, axis=0).astype(np.int8) + 2


def _by_links(shard: Lazy[Links]) -> tuple[Floats, Ints]:
    return _judged(describe(links := shard()), len(links))


def _by_model(model: WordModel, good: Tokenized | None, shard: Shard) -> tuple[Floats, Ints]:
    """The `good` pairs show what is usual."""
    source, target = shard() if good is None else map(TokenizedText.join, zip(shard(), good, strict=True))
    least = LEAST_LINK if isinstance(model.method, Auto) else model.engine.threshold
    links = link_words(model.engine, (source, target), model.stop_words, least, model.embedder)
    return _judged(describe(links, model), shard.size)


def _good_pairs(parallel: Bitext, tokenized: bool) -> Tokenized:
    good = parallel.select(np.flatnonzero(parallel.two_sided)[:_MOST_CONTEXT])
    return tokenize_sides(good.sources, good.targets, tokenized)


def score_pairs(
    bitext: BitextLike,
    links: Links | None = None,
    *,
    model: WordModel | None = None,
    parallel: BitextLike | None = None,
    threshold: float = 0.5,
    threads: int | None = None,
) -> Verdicts:
    """Give each pair the probability that it is a translation, and each under the `threshold` a reason.

    It goes by the given `links`, or by those of the `model`, or else learns from the bitext itself. A few pairs
    need a model or more `parallel` text.
    """
    check_probability(threshold, "threshold")
    bitext, parallel = as_bitext(bitext), as_bitext(parallel) if parallel else None
    if links is not None and (model or parallel):
        raise BitextkitError("With links, nothing is aligned. Leave out the model and the parallel text.")
    size, empty = len(bitext), ~bitext.two_sided
    if empty.all():
        return Verdicts(replace(bitext, scores=np.zeros(size)), np.ones(size, np.int64), np.arange(1, size + 1))
    with use_threads(threads):
        if links is None:
            model = model or train_words(bitext, parallel=parallel)
            judge = partial(_by_model, model, _good_pairs(parallel, bitext.tokenized) if parallel else None)
            parts = map_shards(judge, shards_of(bitext), "Scoring pairs")
        else:
            parts = map_shards(_by_links, links_for(bitext, links).shards(), "Scoring pairs")
    scores, reasons = map(np.concatenate, zip(*(part() for part in parts), strict=True))
    scores[empty], reasons[empty] = 0, 1
    return Verdicts(replace(bitext, scores=scores), reasons * (scores < threshold), np.arange(1, size + 1))
