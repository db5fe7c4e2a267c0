"""The default sentence engine: align by lengths and cognates, learn from that, and align again.

Each pass scores the beads of a band with a semi-Markov conditional random field (Sarawagi and Cohen 2004; see
`features`), and finds each bead's posterior p by forward-backward. It then decodes for minimum Bayes risk: Viterbi
finds, not the likeliest path, but the one with the most right beads and the fewest wrong ones,

    argmax over paths of the sum over its beads of (p - cost + 0.3 * log p),  cost = 0.75 for a pair and 0.55 for a gap

The last term keeps it from hiding a doubtful stretch in one large bead that cannot be right. `calibration` gives each
bead its confidence, by which the next pass's lexicon and statistics weigh it. This is self-training after Moore (2002).
"""

from __future__ import annotations

import json
import pathlib
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial

import numpy as np

from bitextkit.core.arrays import Ints
from bitextkit.core.threads import side_by_side
from bitextkit.lexical.cognates import find_cognates
from bitextkit.lexical.model import LexicalModel
from bitextkit.lexical.prior import LexicalPrior
from bitextkit.sentences.auto.calibration import bead_confidence
from bitextkit.sentences.auto.embedding_features import DotProducts
from bitextkit.sentences.auto.features import Scorer, Weights
from bitextkit.sentences.auto.result import Pass, Revision
from bitextkit.sentences.auto.score_kernel import evidence_along
from bitextkit.sentences.auto.text_statistics import TextStatistics
from bitextkit.sentences.auto.word_features import LinkLearner, WordFeatures
from bitextkit.sentences.inputs.labels_and_times import no_times
from bitextkit.sentences.inputs.side import SOURCE, TARGET, Sides
from bitextkit.sentences.lattice.anchors import best_chain, chain_after, first_chains
from bitextkit.sentences.lattice.band import SHAPES, Band
from bitextkit.sentences.lattice.banded_search import align_once
from bitextkit.sentences.lattice.candidate_anchors import Anchors, candidate_anchors
from bitextkit.sentences.lattice.dynamic_programming import forward_backward, viterbi
from bitextkit.sentences.lattice.path import Path
from bitextkit.words.counts import WordPairs

WEIGHTS_FILE = pathlib.Path(__file__).with_name("weights.json")
PROVENANCE = "provenance"
"""The key of the weights file that holds no weights, but says how they were made."""
MOST_PASSES = 6
# The share of points that may change in the last pass. A long text gives a good lexicon from a rougher pass.
_SETTLED = 0.005
_SETTLED_IF_LONG = 0.08
_LONG = 10_000  # Sentences.
_HOPELESS = 0.2
_BEAD_COSTS = np.where(SHAPES.all(axis=1), 0.75, 0.55).astype(np.float32)
_DOUBT_COST = np.float32(0.3)

AllWeights = Mapping[str, Weights]
"""Those of "first" and "later" passes and of their "confidence", some of them again ", with vectors"."""


def read_weights(path: pathlib.Path) -> dict[str, dict[str, float]]:
    return {name: table for name, table in json.loads(path.read_text("utf-8")).items() if name != PROVENANCE}


@cache
def shipped_weights() -> AllWeights:
    return read_weights(WEIGHTS_FILE)


def _decode(lexicon: LexicalModel, scorer: Scorer, band: Band) -> Path:
    """Return the band's path of minimum Bayes risk."""
    words = WordFeatures.of(band, scorer.sides, lexicon)
    scores = scorer.scores(band, words, DotProducts.of(band, scorer.sides) if scorer.statistics.encoder.trust else None)
    posteriors = forward_backward(band, scores, scorer.gap_bonus).posteriors
    utilities = np.log(posteriors + np.float32(1e-12))
    utilities *= _DOUBT_COST
    utilities += posteriors - _BEAD_COSTS
    utilities[scores == -np.inf] = -np.inf
    points, shapes = viterbi(band, utilities)
    return Path(points, posteriors[band.cells(points[1:]), shapes], evidence_along(words, points))


def _blend(weights: AllWeights, name: str, trust: float) -> Weights:
    """Go from the weights for no vectors to those for good ones, as far as the vectors deserve."""
    plain = weights[name]
    if not trust:
        return plain
    with_vectors = {**plain, **weights.get(f"{name}, with vectors", {})}
    return {feature: trust * with_vectors[feature] + (1 - trust) * plain.get(feature, 0) for feature in with_vectors}


def _scorer(sides: Sides, statistics: TextStatistics, weights: AllWeights, stage: str) -> Scorer:
    return Scorer(sides, statistics, _blend(weights, stage, statistics.encoder.trust))


def _run_pass(scorer: Scorer, lexicon: LexicalModel, chain: Anchors, weights: AllWeights, stage: str) -> Pass:
    sides = scorer.sides
    statistics = scorer.statistics
    trust = statistics.encoder.trust
    path = align_once(partial(_decode, lexicon, scorer), chain, blind=stage == "first")
    confidence = bead_confidence(sides, path, statistics.encoder, _blend(weights, f"{stage} confidence", trust))
    return Pass(sides, lexicon, statistics, path, confidence)


def _fill_caches(sides: Sides) -> list[object]:
    """Compute what the sides keep for all passes. It is array work, which a second core can do meanwhile."""
    return [(side.edges, side.repeated, side.words_and_marks, side.clause_distances) for side in sides]


def _first_pass(sides: Sides, prior: LexicalPrior, weights: AllWeights) -> Pass:
    """Try each plausible ratio of lengths."""
    lexicon = LexicalModel.of(sides, prior)
    attempts = []
    for ratio, chain in first_chains(sides, lexicon.sure):
        scorer = _scorer(sides, TextStatistics.guess(sides, ratio), weights, "first")
        attempts.append(_run_pass(scorer, lexicon, chain, weights, "first"))
    return max(attempts, key=lambda attempt: attempt.merit)


def _changed_share(before: Path, after: Path) -> float:
    strides = [int(after.points[-1, TARGET]) + 1, 1]
    return 1 - float(np.isin(after.points @ strides, before.points @ strides).mean())


def passes(
    sides: Sides, given: LexicalPrior, weights: AllWeights, revise: Callable[[Pass], Revision] = Revision.none
) -> Iterator[Pass]:
    """Yield better and better alignments, until little changes. Neither side may be empty.

    Between two passes, `revise` may cut the same terms into other sentences.
    """
    cognates, _ = side_by_side(partial(find_cognates, sides), partial(_fill_caches, sides))
    prior = given._replace(pairs=WordPairs.merged(cognates, given.pairs))
    last = _first_pass(sides, prior, weights)
    yield last
    learner = LinkLearner(sides, given.sure())
    settled = _SETTLED_IF_LONG if len(sides[SOURCE]) > _LONG else _SETTLED

    def next_lexicon(revision: Revision) -> tuple[LexicalModel, Anchors]:
        sides, path, confidence, _ = revision
        lexicon = LexicalModel.of(sides, prior, learner.links(sides, path, confidence))
        return lexicon, chain_after(sides, lexicon.sure, path, confidence)

    def next_scorer(revision: Revision, before: TextStatistics) -> Scorer:
        sides, path, confidence, _ = revision
        return _scorer(sides, before.learn(sides, path, confidence), weights, "later")

    for _ in range(MOST_PASSES - 1):
        revision = revise(last)
        jobs = partial(next_lexicon, revision), partial(next_scorer, revision, last.statistics)
        (lexicon, chain), scorer = side_by_side(*jobs)
        last = _run_pass(scorer, lexicon, chain, weights, "later")
        yield last
        changed = _changed_share(revision.path, last.path) + revision.changes / len(revision.path.points)
        if changed < settled or last.confidence.max() < _HOPELESS:
            return


def align_part(last: Pass, weights: AllWeights, source_rows: Ints, target_rows: Ints) -> Pass:
    """Align some of the sentences alone, with what the last pass knew."""
    sides = last.sides
    part = sides[SOURCE].take(source_rows), sides[TARGET].take(target_rows)
    lexicon = last.lexicon.take(sides, source_rows, target_rows)
    # The times of a moved block do not follow those around it.
    statistics = last.statistics._replace(source_times=no_times(len(source_rows)))
    chain = best_chain(part, candidate_anchors(part, lexicon.sure))
    return _run_pass(_scorer(part, statistics, weights, "later"), lexicon, chain, weights, "later")
