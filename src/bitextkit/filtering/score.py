"""The probability that each pair of a bitext is a translation.

    P(translation) = sigmoid(MLP(features)),  or 0 for a pair that breaks a rule of rules.py

Classifying pairs by their word alignment follows Munteanu and Marcu (2005). The features are in features.py, and the
weights come from training/pair_classifier.py.
"""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.errors import BitextkitError, check_probability
from bitextkit.core.mlp import probabilities_of
from bitextkit.core.threads import use_threads
from bitextkit.filtering.features import pair_features
from bitextkit.filtering.repeats import is_repeat, pair_hashes, text_hashes
from bitextkit.filtering.rules import rule_faults
from bitextkit.phrases.long_pairs import without_skipped_pairs
from bitextkit.results.bitext import Bitext, BitextLike, as_bitext
from bitextkit.results.links import Links
from bitextkit.results.scored_pairs import (
    EMPTY_SIDE,
    KEPT,
    NOT_A_TRANSLATION,
    PARTLY_TRANSLATED,
    REPEATED,
    WRONG_LANGUAGE,
    Verdicts,
)
from bitextkit.results.tokens import TokenizedText
from bitextkit.sharding.map import map_shards
from bitextkit.sharding.spill import Lazy
from bitextkit.words.linking import link_words
from bitextkit.words.methods import Auto
from bitextkit.words.model import WordModel, links_for, train_words
from bitextkit.words.tokenized_corpus import Shard, Tokenized, join_elisions, shards_in_tokens, tokenize_sides

WEIGHTS_FILE = Path(__file__).with_name("pair_classifier.npz")
LEAST_LINK = 0.1
_MOST_GOOD_PAIRS = 5000


def _classify(links: Links, model: WordModel | None, size: int) -> tuple[Floats, Ints]:
    """Return the first `size` pairs' scores, and the reason that each would be rejected for if it has text."""
    broken_rules = rule_faults((links.source, links.target))
    pairs = pair_features(without_skipped_pairs(links), model)
    probabilities = probabilities_of([pairs.features[:size]], WEIGHTS_FILE).astype(np.float64)
    faults = [broken_rules != KEPT, pairs.wrong_language, pairs.partial]
    reasons = np.select(faults, [broken_rules, WRONG_LANGUAGE, PARTLY_TRANSLATED], NOT_A_TRANSLATION).astype(np.int8)
    return (probabilities * (broken_rules[:size] == KEPT)).round(4), reasons[:size]


def _by_links(shard: Lazy[Links]) -> tuple[Floats, Ints]:
    links = shard()
    return _classify(links, None, len(links))


def _by_model(model: WordModel, good_pairs: Tokenized | None, shard: Shard) -> tuple[Floats, Ints]:
    """The `good_pairs` are aligned with each shard, to show what is usual."""
    source, target = shard() if good_pairs is None else map(TokenizedText.join, zip(shard(), good_pairs, strict=True))
    threshold = LEAST_LINK if isinstance(model.method, Auto) else model.engine.threshold
    links = link_words(model.engine, (source, target), model.stop_words, threshold, model.embedder)
    return _classify(links, model, shard.size)


def _good_pairs(parallel: Bitext, tokenized: bool) -> Tokenized:
    good = parallel.select(np.flatnonzero(parallel.two_sided)[:_MOST_GOOD_PAIRS])
    return tokenize_sides(good.sources, good.targets, tokenized)


def score_pairs(
    bitext: BitextLike,
    links: Links | None = None,
    *,
    model: WordModel | None = None,
    parallel: BitextLike | None = None,
    threshold: float = 0.5,
    keep_repeats: bool = False,
    threads: int | None = None,
) -> Verdicts:
    """Give each pair the probability that it is a translation, and each under the `threshold` a reason.

    It goes by the given `links`, or by those of the `model`, or else learns from the bitext itself. A few pairs
    need a model or more `parallel` text. A repeated pair keeps its score, but is rejected unless `keep_repeats`.
    """
    check_probability(threshold, "threshold")
    bitext = as_bitext(bitext)
    parallel = None if parallel is None else as_bitext(parallel) or None
    if links is not None and (model or parallel):
        raise BitextkitError("With links, nothing is aligned. Leave out the model and the parallel text.")
    lines = np.arange(len(bitext)) + bitext.first_line
    has_empty_side = ~bitext.two_sided
    if has_empty_side.all():
        return Verdicts(replace(bitext, scores=np.zeros(len(bitext))), np.full(len(bitext), EMPTY_SIDE), lines)
    with use_threads(threads):
        if links is None:
            model = model.facing(bitext.sources, bitext.targets) if model else train_words(bitext, parallel=parallel)
            good_pairs = _good_pairs(parallel, bitext.tokenized) if parallel else None
            if good_pairs and model.joins_elisions and not bitext.tokenized:
                good_pairs = join_elisions(good_pairs)
            shards = shards_in_tokens(bitext, model.joins_elisions)
            parts = map_shards(partial(_by_model, model, good_pairs), shards, "Scoring pairs")
        else:
            parts = map_shards(_by_links, links_for(bitext, links).shards(), "Scoring pairs")
    scores, reasons = map(np.concatenate, zip(*(part() for part in parts), strict=True))
    scores[has_empty_side] = 0
    reasons[has_empty_side] = EMPTY_SIDE
    reasons[scores >= threshold] = KEPT
    if not keep_repeats:
        kept = np.flatnonzero(reasons == KEPT)
        hashes = pair_hashes(text_hashes(bitext.sources), text_hashes(bitext.targets))
        reasons[kept[is_repeat(hashes[kept])]] = REPEATED
    return Verdicts(replace(bitext, scores=scores), reasons, lines)
