"""Train the networks of the default miner from nothing, and write them into the package.

    pip install -e ".[training]"
    python training/mining_networks.py DATA
    python training/mining_networks.py DATA --encoder labse     # then those that also see vectors

The miner's lexicon depends on its classifier, so the networks are made in generations. The first learns from mining
with a plain rule on the margins, and each later one from mining with the generation before: from the first and last
rounds of each problem. Vectors are also blurred, to stand for a language that the encoder hardly knows.
"""

import argparse
import shutil
import tempfile
import warnings
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from mining_sets import CIPHER, CORPORA, DEV_SETS, dev_set, problems
from networks import fit, save
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

import bitextkit as bk
from bitextkit.core.matching import one_to_one
from bitextkit.lexical.evidence import Evidence
from bitextkit.mining.auto.classifier import StackedNetworks
from bitextkit.mining.auto.engine import Miner, Round
from bitextkit.mining.auto.features import CONTEXT_FEATURES, VECTOR_FEATURES, WORD_FEATURES, context_features
from bitextkit.mining.auto.prior import prior_of
from bitextkit.mining.corpus import Corpus
from bitextkit.sentences.inputs.embeddings import centred

HIDDEN = (64, 32)
CONTEXT_HIDDEN = (16,)
EPOCHS = 6
GENERATIONS = 3
BLURS = [0, 0, 0, 0, 1, 2, 20]


class LabelledRound(NamedTuple):
    round: Round
    is_right: np.ndarray
    sentences: int
    """Of the smaller corpus."""


def by_margin_alone(pairs, features, sentences):
    """The classifier of the cold start: a pair is likely if it leads clearly from both sides."""
    return expit(6 * features[:, WORD_FEATURES.index("lower_margin")].astype(np.float64) - 4)


@cache
def seed_model(pairs, ciphered):
    return bk.train_words([(source, target.translate(CIPHER) if ciphered else target) for source, target in pairs])


def labelled_rounds(problem, classifier, encoder, rng=None):
    """Mine a problem, and return its first and last rounds. With `rng`, the target's vectors may be blurred."""
    blur = rng.choice(BLURS) if rng else 0
    corpora = []
    keys = []
    for side, lines in enumerate(problem.sides):
        texts = [line.text.translate(CIPHER) if side and problem.ciphered else line.text for line in lines]
        corpus = Corpus.of(texts, np.array([line.group for line in lines]))
        if not len(corpus):
            return []
        if encoder:
            vectors = centred(encoder.encode([lines[n].text for n in corpus.origins]))
            if side and blur:
                vectors = centred(vectors + blur * centred(rng.normal(size=vectors.shape)))
            corpus = corpus.with_vectors(vectors)
        corpora.append(corpus)
        keys.append(np.array([hash(lines[n].key) for n in corpus.origins]))
    evidence = Evidence(model=seed_model(problem.seed, problem.ciphered) if problem.seed else None)
    first, *later = Miner(tuple(corpora), prior_of(corpora, evidence), classifier).rounds()
    labelled = []
    for mined in (first, *later[-1:]):
        pairs = mined.candidates.pairs
        labelled.append(LabelledRound(mined, keys[0][pairs.source] == keys[1][pairs.target], min(map(len, corpora))))
    return labelled


def train(examples, networks, data_names, feature_names):
    labels = np.concatenate([example.is_right for example in examples])
    # Small problems would otherwise not count at all.
    problem_weights = [np.clip((500 / example.sentences) ** 0.5, 0.7, 4) for example in examples]
    weights = np.repeat(problem_weights, [len(example.is_right) for example in examples])
    first = fit(np.vstack([example.round.features for example in examples]), labels, weights, HIDDEN, EPOCHS)
    contexts = []
    for mined, _, sentences in examples:
        logits = first(torch.from_numpy(mined.features)).numpy()
        contexts.append(context_features(mined.candidates.pairs, logits, sentences))
    in_context = fit(np.vstack(contexts), labels, weights, CONTEXT_HIDDEN, EPOCHS, dropout=0)
    save(first, networks.first, data_names, feature_names)
    save(in_context, networks.in_context, data_names, CONTEXT_FEATURES)


def calibrate(dev_sets, networks, encoder):
    """The made-up problems are harder than real ones, so scale the odds to fit the whole dev sets' chosen pairs."""
    logits = []
    labels = []
    for problem in dev_sets:
        mined, is_right, _ = labelled_rounds(problem, networks.probabilities, encoder)[-1]
        pairs, probabilities = mined.candidates
        chosen = one_to_one(pairs, probabilities)
        chosen = chosen[probabilities[chosen] > 0.2]
        logits.append(logit(probabilities[chosen].clip(max=1 - 1e-12)))
        labels.append(is_right[chosen])
    line = LogisticRegression().fit(np.concatenate(logits)[:, None], np.concatenate(labels))
    scale = line.coef_.item()
    shift = line.intercept_.item()
    arrays = dict(np.load(networks.in_context))
    last = len(CONTEXT_HIDDEN)
    arrays[f"weights{last}"] *= scale
    arrays[f"bias{last}"][:] = arrays[f"bias{last}"] * scale + shift
    np.savez(networks.in_context, **arrays)
    print(f"The log-odds were scaled by {scale:.2f} and shifted by {shift:+.2f}.")


def build(training_problems, dev_sets, encoder, output, generations=GENERATIONS):
    """Write the last generation to the paths of `output`."""
    rng = np.random.default_rng(0)
    feature_names = WORD_FEATURES + VECTOR_FEATURES if encoder else WORD_FEATURES
    data_names = [*(f"mining/{name}/dev" for name in DEV_SETS), *CORPORA]
    classifier = by_margin_alone
    with tempfile.TemporaryDirectory() as scratch:
        for _ in range(generations):
            examples = []
            for problem in training_problems:
                examples += labelled_rounds(problem, classifier, encoder, rng)
            # A network is read once for each path, so each generation needs a new folder.
            networks = StackedNetworks.of(bool(encoder), Path(tempfile.mkdtemp(dir=scratch)))
            train(examples, networks, data_names, feature_names)
            classifier = networks.probabilities
        calibrate(dev_sets, networks, encoder)
        for made, path in zip(networks, output, strict=True):
            shutil.copyfile(made, path)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of gold data and corpora")
    parser.add_argument("--encoder", type=bk.Encoder, help="train the networks that also see this encoder's vectors")
    parser.add_argument("--output", type=Path, help="a folder to write to, in place of the package")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", bk.BitextkitWarning)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    output = StackedNetworks.of(bool(arguments.encoder))
    if arguments.output:
        arguments.output.mkdir(parents=True, exist_ok=True)
        output = StackedNetworks.of(bool(arguments.encoder), arguments.output)
    dev_sets = [dev_set(arguments.data, name) for name in DEV_SETS]
    build(list(problems(arguments.data)), dev_sets, arguments.encoder, output)


if __name__ == "__main__":
    main()
