"""The probability that each pair of a bitext is a translation. The weights come from training/pair_classifier.py."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from bitextkit.core.bitext import Bitext, BitextLike, as_bitext
from bitextkit.core.errors import BitextkitError, check_probability
from bitextkit.core.links import Links
from bitextkit.core.threads import use_threads
from bitextkit.core.verdicts import Verdicts
from bitextkit.phrases.filtering.features import describe
from bitextkit.words.classifier import link_probabilities
from bitextkit.words.methods import Auto
from bitextkit.words.model import WordModel, links_for, train_words

WEIGHTS_FILE = Path(__file__).with_name("pair_classifier.npz")
LEAST_LINK = 0.1
_MOST_CONTEXT = 5000


def _beside(bitext: Bitext, parallel: BitextLike | None) -> Bitext:
    """Add some good pairs, which show what is usual."""
    if not parallel:
        return bitext
    good = as_bitext(parallel)
    good = good.select(np.flatnonzero(good.two_sided)[:_MOST_CONTEXT])
    both = Bitext.from_lines([*bitext.sources, *good.sources], [*bitext.targets, *good.targets])
    return replace(both, tokenized=bitext.tokenized)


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
            least = LEAST_LINK if isinstance(model.method, Auto) else None
            found = describe(model.align_all(_beside(bitext, parallel), threshold=least), model)
        else:
            found = describe(links_for(bitext, links))
    faults = [empty, found.copies[:size], found.strange[:size], found.partial[:size], np.ones(size, bool)]
    possible = ~(empty | (found.copies | found.hopeless)[:size])
    scores = (link_probabilities([found.features[:size]], WEIGHTS_FILE).astype(np.float64) * possible).round(4)
    reasons = (np.argmax(faults, axis=0) + 1) * (scores < threshold)
    return Verdicts(replace(bitext, scores=scores), reasons, np.arange(1, size + 1))
