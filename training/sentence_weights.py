"""Fit the weights of the default sentence engine on dev splits, and write them into the package.

    pip install -e ".[training]"
    python training/sentence_weights.py DATA/sentences
    python training/sentence_weights.py DATA/sentences --encoder labse     # then those for use with vectors

The bead scores are a conditional random field; beads whose gold the lattice cannot express are left
free. The engine's lexicon depends on its own weights, so aligning and fitting take turns, starting
from the shipped weights. The confidence models are logistic regressions on the engine's own output.
"""

import argparse
import json
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sentence_variants import variants

from bitextkit.lexical.prior import LexicalPrior
from bitextkit.sentences.auto import calibration as confidence
from bitextkit.sentences.auto.embedding_features import Meanings
from bitextkit.sentences.auto.engine import WEIGHTS_FILE, passes, shipped_weights
from bitextkit.sentences.auto.features import Scorer
from bitextkit.sentences.auto.word_features import WordFeatures
from bitextkit.sentences.lattice.band import SHAPES, Band
from bitextkit.sentences.lattice.dynamic_programming import posteriors
from bitextkit.vectors.encoder import Encoder

# The news sets' gold is incomplete, so their one-sided beads would mislead.
SETS = ["textberg-de-fr", "mac-zh-en", "transread-en-fr", "hunglish-hu-en", "subtitles-en-de", "subtitles-en-es"]
GAP = "gap: continues"
# Chosen by leaving each set out in turn: a lighter penalty fits the dev sets better, and other languages worse.
PENALTY = 120.0
LIGHTER = {r"shape: \d|gap: continues": 3.0, r"time|silen|cue|paragraph|label": 20.0}


def agrees_with_gold(corpus, band):
    """Return cells by shapes: which beads contradict no known gold bead."""
    sizes = np.diff(corpus.points, axis=0)
    owners = [np.repeat(np.arange(len(sizes)), sizes[:, side]) for side in (0, 1)]
    bound = [np.append(0, np.cumsum(corpus.known[owner])) for owner in owners]
    paired = [np.append(False, (corpus.known & sizes.all(1))[owner]) for owner in owners]
    i, j = band.points()
    allowed = np.zeros((band.size, len(SHAPES)), bool)
    for shape, (a, b) in enumerate(SHAPES):
        if a and b:
            allowed[:, shape] = (
                (bound[0][i] == bound[0][i - a]) & (bound[1][j] == bound[1][j - b])
                if min(i[-1] - a, j[-1] - b) >= 0
                else False
            )
            gold = np.flatnonzero(corpus.known & (sizes == (a, b)).all(1))
            allowed[band.cells(corpus.points[gold + 1]), shape] = True
        else:
            allowed[:, shape] = ~paired[0][i] if a else ~paired[1][j]
    return allowed


class Lattice:
    """The beads of one corpus that matter under the current weights, with their features."""

    def __init__(self, corpus, state, weights):
        self.band = band = Band.around(corpus.points, 3 if len(corpus.points) > 150 else 40, 6)
        words = WordFeatures.of(band, corpus.sides, state.lexicon)
        meanings = Meanings.of(band, corpus.sides) if state.habits.vectors.trust else None

        def scores(weights):
            return Scorer(corpus.sides, state.habits, weights).scores(band, words, meanings)

        current, allowed = scores(weights), agrees_with_gold(corpus, band)
        likely = posteriors(band, current / 2, weights[GAP] / 2)[0] > 1e-5
        likely |= posteriors(band, np.where(allowed, current, np.float32(-np.inf)), weights[GAP])[0] > 1e-5
        self.kept = np.flatnonzero(likely)
        self.allowed = allowed.ravel()[self.kept]
        units = (defaultdict(float, {name: 1.0}) for name in weights)
        self.features = np.stack([scores(unit).ravel()[self.kept] for unit in units], axis=1)
        self.weight = corpus.weight

    def loss(self, vector, gap):
        values, results = self.features @ vector.astype(np.float32), []
        for kept in (values, np.where(self.allowed, values, -np.inf)):
            scores = np.full((self.band.size, len(SHAPES)), -np.inf, np.float32)
            scores.ravel()[self.kept] = kept
            beads, log_sum, bonuses = posteriors(self.band, scores, vector[gap])
            expected = (beads.ravel()[self.kept] @ self.features).astype(np.float64)
            expected[gap] = bonuses
            results.append(np.append(log_sum, expected))
        return self.weight * (results[0] - results[1])


def fit_field(lattices, weights):
    gap = list(weights).index(GAP)
    penalties = np.array(
        [next((LIGHTER[kind] for kind in LIGHTER if re.search(kind, name)), PENALTY) for name in weights]
    )

    def loss(vector):
        total = sum(lattice.loss(vector, gap) for lattice in lattices)
        return total[0] + penalties * vector @ vector / 2, total[1:] + penalties * vector

    # Scaling by each feature's size makes the problem well conditioned.
    scale = 1 / (0.3 + np.sqrt(np.mean([(lattice.features**2).mean(0) for lattice in lattices], axis=0)))

    def scaled(vector):
        value, gradient = loss(vector * scale)
        return value, gradient * scale

    start = np.array(list(weights.values())) / scale
    found = minimize(scaled, start, jac=True, method="L-BFGS-B", options={"maxiter": 50, "maxcor": 40})
    return dict(zip(weights, (found.x * scale).round(4).tolist(), strict=True))


def bead_set(points, chosen):
    return set(map(tuple, np.hstack([points[:-1], points[1:]])[chosen].tolist()))


def correctness(corpus, path):
    """Return, for each two-sided bead, whether it is right, and whether the gold can tell."""
    gold = bead_set(corpus.points, corpus.known)
    beads = np.hstack([path.points[:-1], path.points[1:]])[path.two_sided]
    known = np.repeat(corpus.known, np.diff(corpus.points[:, 0]))
    return np.array([tuple(bead) in gold for bead in beads.tolist()], bool), known[beads[:, 0]]


def fit_confidence(states):
    rows, labels = [], []
    for corpus, state in states:
        features = confidence.features(corpus.sides, state.path, state.habits.vectors)
        right, told = correctness(corpus, state.path)
        rows.append(np.stack(list(features.values()), axis=1)[told])
        labels.append(right[told])
    x, y = np.vstack(rows), np.concatenate(labels)

    def loss(vector):
        logits = x @ vector
        return (np.logaddexp(0, logits) - y * logits).sum() + vector @ vector / 2, (expit(logits) - y) @ x + vector

    found = minimize(loss, np.zeros(x.shape[1]), jac=True)
    return dict(zip(features, found.x.round(4).tolist(), strict=True))


def align(corpora, weights):
    runs = [(corpus, list(passes(corpus.sides, LexicalPrior.none(corpus.sides), weights))) for corpus in corpora]
    stages = {"first": [(corpus, run[0]) for corpus, run in runs], "later": [(corpus, run[-1]) for corpus, run in runs]}
    if corpora[0].sides[0].vectors.size:  # The first pass does not weigh them.
        stages = {
            "later, with vectors": [
                (corpus, state) for corpus, state in stages["later"] if state.habits.vectors.trust > 0.5
            ]
        }
    for stage, states in stages.items():
        weights[re.sub(r"^\w+", r"\g<0> confidence", stage)] = fit_confidence(states)
        right = sum(correctness(corpus, state.path)[0].sum() for corpus, state in states)
        found = sum(state.path.two_sided.sum() for _, state in states)
        gold = sum((np.diff(corpus.points, axis=0) > 0).all(1).sum() for corpus, _ in states)
        print(f"{stage} pass: F1 of two-sided beads {2 * right / (found + gold):.4f}", flush=True)
    return stages


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of sentence alignment sets")
    parser.add_argument("--turns", type=int, default=2)
    parser.add_argument("--encoder", type=Encoder, help="fit the weights for use with vectors, on this encoder's")
    arguments = parser.parse_args()
    corpora = [
        corpus for name in SETS for corpus in variants(arguments.data / name / "dev", 0, arguments.encoder) if corpus
    ]
    weights = shipped_weights()
    for _ in range(arguments.turns):
        for stage, states in align(corpora, weights).items():
            weights[stage] = fit_field([Lattice(*state, weights[stage]) for state in states], weights[stage])
    align(corpora, weights)
    # The two kinds of run may go side by side, so each writes only its own weights.
    fitted = {name: values for name, values in weights.items() if ("vectors" in name) == bool(arguments.encoder)}
    WEIGHTS_FILE.write_text(json.dumps(json.loads(WEIGHTS_FILE.read_text()) | fitted, indent=2) + "\n")


if __name__ == "__main__":
    main()
