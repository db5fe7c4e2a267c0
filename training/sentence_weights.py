"""Fit the weights of the default sentence engine on dev splits, and write them into the package.

    pip install -e ".[training]"
    python training/sentence_weights.py DATA/sentences
    python training/sentence_weights.py DATA/sentences --encoder labse     # then those for use with vectors

The bead scores are a conditional random field; beads whose gold the lattice cannot express are left free. The
confidence models are logistic regressions on the engine's own output. The engine's lexicon depends on its own weights,
so aligning and fitting take turns. They start from the weights in the file, with 0 for a new feature. With --cold, or
if there is no such file, they start from no trained weights at all.
"""

import argparse
import json
import re
import subprocess
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sentence_variants import variants

from bitextkit.lexical.prior import LexicalPrior
from bitextkit.sentences.auto.calibration import confidence_features
from bitextkit.sentences.auto.embedding_features import DotProducts
from bitextkit.sentences.auto.engine import PROVENANCE, WEIGHTS_FILE, passes, read_weights
from bitextkit.sentences.auto.features import GAP_CONTINUES, Scorer
from bitextkit.sentences.auto.text_statistics import USUAL_SHAPES
from bitextkit.sentences.auto.word_features import WordFeatures
from bitextkit.sentences.inputs.side import SOURCE, TARGET
from bitextkit.sentences.lattice.band import SHAPES, Band
from bitextkit.sentences.lattice.dynamic_programming import forward_backward
from bitextkit.vectors.encoder import Encoder

# The news sets' gold is incomplete, so their one-sided beads would mislead.
SETS = ["textberg-de-fr", "mac-zh-en", "transread-en-fr", "hunglish-hu-en", "subtitles-en-de", "subtitles-en-es"]
# Chosen by leaving each set out in turn: a lighter penalty fits the dev sets better, and other languages worse.
PENALTY = 120.0
OTHER_PENALTIES = {
    r"shape: \d|gap: continues|heading|stray": 3.0,
    r"time|silen|cue|paragraph|label|bracket": 20.0,
    r"clause": 1000.0,  # At its full weight it joins too much in prose that is rich in commas.
}
WITH_VECTORS = ", with vectors"


def untrained_weights():
    """Return a plain generative model: the usual shapes, Student's t for lengths, and Model 1 for words."""
    shapes = zip(SHAPES.tolist(), np.log(USUAL_SHAPES).tolist(), strict=True)
    beads = {f"shape: {min(shape)}-{max(shape)}": log_probability for shape, log_probability in shapes}
    beads["length: differs"] = -2.5  # Four degrees of freedom.
    beads["words: all"] = 0.5  # The mean of the two directions.
    confidence = {"posterior": 1.0}
    return {"first": beads, "first confidence": confidence, "later": beads, "later confidence": confidence}


def agrees_with_gold(corpus, band):
    """Return cells by shapes: which beads contradict no known gold bead."""
    sizes = np.diff(corpus.points, axis=0)
    # For each side and position: the sentences before it whose gold is known, and whether the last of all is paired.
    known_before = [np.append(0, np.cumsum(corpus.known.repeat(side_sizes))) for side_sizes in sizes.T]
    paired = [np.append(False, (corpus.known & sizes.all(axis=1)).repeat(side_sizes)) for side_sizes in sizes.T]
    stops = band.points()

    def unknown(side, size):
        return known_before[side][stops[side]] == known_before[side].take(stops[side] - size, mode="wrap")

    allowed = np.zeros((band.size, len(SHAPES)), bool)
    for number, shape in enumerate(SHAPES):
        if shape.all():
            allowed[:, number] = unknown(SOURCE, shape[SOURCE]) & unknown(TARGET, shape[TARGET])
            gold = np.flatnonzero(corpus.known & (sizes == shape).all(axis=1))
            allowed[band.cells(corpus.points[gold + 1]), number] = True
        else:
            side = SOURCE if shape[SOURCE] else TARGET
            allowed[:, number] = ~paired[side][stops[side]]
    return allowed


class TrainingLattice:
    """The beads of one corpus that matter under the current weights, with their features."""

    def __init__(self, corpus, last, weights, free):
        """Only the weights that are named in `free` may change."""
        margin = 3 if len(corpus.points) > 150 else 40
        band = Band.around(corpus.points, margin, slack=6)
        words = WordFeatures.of(band, corpus.sides, last.lexicon)
        dot_products = DotProducts.of(band, corpus.sides) if last.statistics.encoder.trust else None

        def scores_under(weights):
            return Scorer(corpus.sides, last.statistics, weights).scores(band, words, dot_products)

        scores = scores_under(weights)
        allowed = agrees_with_gold(corpus, band)
        gold_scores = np.where(allowed, scores, np.float32(-np.inf))
        likely = forward_backward(band, scores / 2, weights[GAP_CONTINUES] / 2).posteriors > 1e-5
        likely |= forward_backward(band, gold_scores, weights[GAP_CONTINUES]).posteriors > 1e-5
        self.band = band
        self.kept = np.flatnonzero(likely)
        self.allowed = allowed.ravel()[self.kept]
        # The score is linear, so a feature's value is the score under a weight of 1 for it alone.
        self.features = np.stack([scores_under({name: 1.0}).ravel()[self.kept] for name in free], axis=1)
        self.held_scores = scores.ravel()[self.kept] - self.features @ np.float32([weights[name] for name in free])
        self.weight = corpus.weight

    def _log_partition(self, kept_scores, vector, gap_feature):
        """Return log Z and then its gradient, the expected features."""
        scores = np.full((self.band.size, len(SHAPES)), -np.inf, np.float32)
        scores.ravel()[self.kept] = kept_scores
        marginals = forward_backward(self.band, scores, vector[gap_feature])
        expected = (marginals.posteriors.ravel()[self.kept] @ self.features).astype(np.float64)
        expected[gap_feature] = marginals.gap_bonuses
        return np.append(marginals.log_partition, expected)

    def loss(self, vector, gap_feature):
        """Return the negative log-likelihood of the paths that agree with the gold, and then its gradient."""
        scores = self.held_scores + self.features @ vector.astype(np.float32)
        all_paths = self._log_partition(scores, vector, gap_feature)
        gold_paths = self._log_partition(np.where(self.allowed, scores, -np.inf), vector, gap_feature)
        return self.weight * (all_paths - gold_paths)


def penalty_of(name):
    return next((penalty for kind, penalty in OTHER_PENALTIES.items() if re.search(kind, name)), PENALTY)


def fit_field(results, start, only=""):
    """Return the bead weights for these pairs of a corpus and a pass over it. Those that match `only` may change."""
    names = sorted({name for corpus, last in results for name in Scorer(corpus.sides, last.statistics, {}).weights})
    start = {name: start.get(name, 0.0) for name in names}
    names = [name for name in names if re.search(only, name) or name == GAP_CONTINUES]
    lattices = [TrainingLattice(corpus, last, start, names) for corpus, last in results]
    gap_feature = names.index(GAP_CONTINUES)
    penalties = np.array(list(map(penalty_of, names)))
    # Scaling by each feature's size makes the problem well conditioned.
    mean_squares = np.mean([(lattice.features**2).mean(axis=0) for lattice in lattices], axis=0)
    scale = 1 / (0.3 + np.sqrt(mean_squares))

    def loss(scaled):
        vector = scaled * scale
        total = sum(lattice.loss(vector, gap_feature) for lattice in lattices)
        value = total[0] + penalties * vector @ vector / 2
        gradient = total[1:] + penalties * vector
        return value, gradient * scale

    scaled_start = np.array([start[name] for name in names]) / scale
    bounds = [(None, None) if re.search(only, name) else (at, at) for name, at in zip(names, scaled_start, strict=True)]
    options = {"maxiter": 50, "maxcor": 40, "ftol": 1e-6}
    optimum = minimize(loss, scaled_start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return start | dict(zip(names, (optimum.x * scale).round(4).tolist(), strict=True))


def bead_tuples(points, chosen):
    return list(map(tuple, np.hstack([points[:-1], points[1:]])[chosen].tolist()))


def correctness(corpus, path):
    """Return, for each two-sided bead, whether it is right, and whether the gold can tell."""
    gold = set(bead_tuples(corpus.points, corpus.known))
    right = np.array([bead in gold for bead in bead_tuples(path.points, path.two_sided)], bool)
    known_sources = np.repeat(corpus.known, np.diff(corpus.points[:, SOURCE]))
    return right, known_sources[path.points[:-1, SOURCE][path.two_sided]]


def fit_confidence(results):
    rows = []
    labels = []
    for corpus, last in results:
        features = confidence_features(corpus.sides, last.path, last.statistics.encoder)
        right, known = correctness(corpus, last.path)
        rows.append(np.stack(list(features.values()), axis=1)[known])
        labels.append(right[known])
    rows = np.vstack(rows)
    labels = np.concatenate(labels)

    def loss(vector):
        logits = rows @ vector
        value = (np.logaddexp(0, logits) - labels * logits).sum() + vector @ vector / 2
        gradient = (expit(logits) - labels) @ rows + vector
        return value, gradient

    optimum = minimize(loss, np.zeros(rows.shape[1]), jac=True)
    return dict(zip(features, optimum.x.round(4).tolist(), strict=True))


def f1(results):
    right = sum(correctness(corpus, last.path)[0].sum() for corpus, last in results)
    predicted = sum(last.path.two_sided.sum() for _, last in results)
    gold = sum((np.diff(corpus.points, axis=0) > 0).all(axis=1).sum() for corpus, _ in results)
    return 2 * right / (predicted + gold)


def align(corpora, weights):
    """Return, for each stage that is to be fitted, the pairs of a corpus and that stage's pass over it."""
    first = []
    later = []
    for corpus in corpora:
        all_passes = list(passes(corpus.sides, LexicalPrior.none(corpus.sides), weights))
        first.append((corpus, all_passes[0]))
        later.append((corpus, all_passes[-1]))
    if corpora[0].sides[SOURCE].vectors.size:  # The first pass does not weigh them.
        trusted = [(corpus, last) for corpus, last in later if last.statistics.encoder.trust > 0.5]
        return {f"later{WITH_VECTORS}": trusted}
    return {"first": first, "later": later}


def train(corpora, weights, turns, only=""):
    """Return the tables of weights that these corpora can fit: those for vectors if they have any, else the others."""
    fitted = {}
    for turn in range(turns if only else turns + 1):  # The last turn only fits the confidence.
        for stage, results in align(corpora, weights | fitted).items():
            print(f"turn {turn}, {stage} pass: F1 of two-sided beads {f1(results):.4f}", flush=True)
            if turn < turns:
                start = (weights | fitted).get(stage, weights["later"])
                fitted[stage] = fit_field(results, start, only)
            if not only:
                fitted[re.sub(r"^\w+", r"\g<0> confidence", stage)] = fit_confidence(results)
    return fitted


def current_commit():
    """Return None outside a checkout. The name ends in "-dirty" if there are changes."""
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    return subprocess.run(command, cwd=Path(__file__).parent, capture_output=True, text=True).stdout.strip() or None


def write_weights(path, fitted, provenance):
    """The two kinds of run may go side by side, so each writes only its own tables. Those name their features."""
    stored = json.loads(path.read_text("utf-8")) if path.exists() else {}
    all_provenance = stored.pop(PROVENANCE, {}) | dict.fromkeys(fitted, provenance)
    path.write_text(json.dumps(stored | fitted | {PROVENANCE: all_provenance}, indent=2) + "\n", "utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of sentence alignment sets")
    parser.add_argument("--sets", nargs="+", default=SETS, help="the sets whose dev splits to learn from")
    parser.add_argument("--turns", type=int, default=2, choices=range(1, 10))
    parser.add_argument("--encoder", help="fit the weights for use with vectors, on this encoder's")
    parser.add_argument("--weights", type=Path, default=WEIGHTS_FILE, help="the file to start from and to write")
    parser.add_argument("--cold", action="store_true", help="do not start from the weights that are to be fitted")
    parser.add_argument("--only", default="", metavar="PATTERN", help="fit just the bead features whose names match")
    arguments = parser.parse_args()

    weights = read_weights(arguments.weights) if arguments.weights.exists() else {}
    if arguments.encoder and not weights:
        parser.error("The weights for use with vectors start from the others. Run without --encoder first.")
    if arguments.encoder:
        cold = arguments.cold or f"later{WITH_VECTORS}" not in weights
        weights = {name: table for name, table in weights.items() if not (cold and name.endswith(WITH_VECTORS))}
    else:
        cold = arguments.cold or not weights
        weights = untrained_weights() if cold else weights
    provenance = {
        "commit": current_commit(),
        "data": [f"{name}/dev" for name in arguments.sets],
        "encoder": arguments.encoder,
        "cold start": cold,
        "turns": arguments.turns,
        "only": arguments.only or None,
    }
    encoder = Encoder(arguments.encoder) if arguments.encoder else None
    folders = [arguments.data / name / "dev" for name in arguments.sets]
    corpora = [corpus for folder in folders for corpus in variants(folder, seed=0, encoder=encoder) if corpus]
    write_weights(arguments.weights, train(corpora, weights, arguments.turns, arguments.only), provenance)


if __name__ == "__main__":
    main()
