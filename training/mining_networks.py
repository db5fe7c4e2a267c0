"""Train the networks of the default miner, and write them into the package.

    pip install -e ".[training]"
    python training/mining_networks.py DATA
    python training/mining_networks.py DATA --encoder labse     # then those that also see vectors

The miner's lexicon depends on its classifier, so the networks are made in generations. Each learns from mining with the
one before: from the first and last rounds of each problem, and of what is left of it. The first starts from the
package's networks, or with --from-nothing from a plain rule on the margins, as it must when the features have changed.
Vectors are also blurred, to stand for a language that the encoder half knows or hardly knows.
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
from mining_sets import CIPHER, DATA_NAMES, problems
from networks import fit, save
from scipy.special import expit

import bitextkit as bk
from bitextkit.core.sparse import matrix
from bitextkit.lexical.evidence import Evidence
from bitextkit.mining.auto.classifier import StackedNetworks, shipped_classifier
from bitextkit.mining.auto.engine import Round, Search
from bitextkit.mining.auto.features import CONTEXT_FEATURES, VECTOR_FEATURES, WORD_FEATURES, context_features
from bitextkit.mining.auto.prior import prior_of
from bitextkit.mining.auto.remainder import rest_of, rounds_of
from bitextkit.mining.corpus import Corpus, with_shared_names
from bitextkit.sentences.inputs.embeddings import centred
from bitextkit.text.vocabulary import number_rows

HIDDEN = (64, 32)
CONTEXT_HIDDEN = (32,)
EPOCHS = 6
MOST_RIGHT = 3000  # A round with more right pairs is sampled, so that it does not outweigh the others.
# How much of other sentences' vectors is mixed into the target's, and into what share of them.
BLURS = [(0, 0)] * 5 + [(1, 1), (2, 1), (20, 1), (2, 0.5), (4, 0.3), (4, 0.7)]
SIMULATED_DIMENSIONS = 96


class LabelledRound(NamedTuple):
    round: Round
    is_right: np.ndarray


def by_margin_alone(pairs, features, pile):
    """The classifier of the cold start: a pair is likely if it leads clearly from both sides."""
    return expit(6 * features[:, WORD_FEATURES.index("lower_margin")].astype(np.float64) - 4)


@cache
def seed_model(pairs, ciphered):
    return bk.train_words([(source, target.translate(CIPHER) if ciphered else target) for source, target in pairs])


def simulated_vectors(sides, rng):
    """Add up random vectors for the words of each line's meaning, of which each line loses a different share."""
    words, rows = number_rows([line.meaning.lower().split() for lines in sides for line in lines])
    rarities = np.log1p(len(rows) / np.bincount(rows.values)) ** 0.5
    word_vectors = rng.normal(size=(len(words), SIMULATED_DIMENSIONS)) * rarities[:, None]
    is_kept = rng.random(len(rows.values)) < rng.beta(6, 2.5, len(rows))[rows.rows]
    return np.split(matrix(rows.where(is_kept), len(words)) @ word_vectors, [len(sides[0])])


def blurred(vectors, rng):
    amount, share = BLURS[rng.integers(len(BLURS))]
    others = centred(sum(rng.permutation(vectors) for _ in range(8)) + rng.normal(0, 0.01, vectors.shape))
    return centred(vectors + amount * others * (rng.random((len(vectors), 1)) < share))


def corpora_of(problem, encoder, rng):
    """The target's vectors may be blurred. A side may be left with no sentence, and then none is made."""
    corpora = []
    for side, lines in enumerate(problem.sides):
        texts = [line.text.translate(CIPHER) if side and problem.ciphered else line.text for line in lines]
        corpora.append(Corpus.of(texts, np.array([line.group for line in lines])))
    if not all(map(len, corpora)):
        return None
    if encoder:
        sides = [[lines[n] for n in corpus.origins] for lines, corpus in zip(problem.sides, corpora, strict=True)]
        if sides[0][0].meaning:
            source, target = map(centred, simulated_vectors(sides, rng))
        else:
            source, target = (centred(encoder.encode([line.text for line in lines])) for lines in sides)
        corpora = corpora[0].with_vectors(source), corpora[1].with_vectors(blurred(target, rng))
    return with_shared_names(corpora)


def labelled_rounds(problem, classifier, encoder, rng):
    """Mine a problem, and return the first and last rounds of each search."""
    corpora = corpora_of(problem, encoder, rng)
    evidence = Evidence(model=seed_model(problem.seed, problem.ciphered) if problem.seed else None)
    search = corpora and Search.of(corpora, prior_of(corpora, evidence))
    numbers = {}
    keys = [np.array([numbers.setdefault(line.key, len(numbers)) for line in lines]) for lines in problem.sides]
    labelled = []
    while search:
        first, *later = rounds_of(search, classifier)
        for mined in (first, *later[-1:]):
            source, target = (keys[n][search.corpora[n].origins[mined.candidates.pairs[n]]] for n in (0, 1))
            labelled.append(LabelledRound(mined, source == target))
        search = rest_of(search, mined.candidates)
    return labelled


def train(examples, networks, data_names, feature_names):
    rng = np.random.default_rng(0)
    samples = [rng.random(len(is_right)) < MOST_RIGHT / (is_right.sum() + 1) for _, is_right in examples]

    def sampled(arrays):
        return np.concatenate([rows[sample] for rows, sample in zip(arrays, samples, strict=True)])

    labels = sampled(is_right for _, is_right in examples)
    # Small problems would otherwise not count at all.
    problem_weights = [np.clip((500 / mined.pile.sentences) ** 0.5, 0.7, 4) for mined, _ in examples]
    weights = np.repeat(problem_weights, [sample.sum() for sample in samples])
    first = fit(sampled(mined.features for mined, _ in examples), labels, weights, HIDDEN, EPOCHS)

    def context_of(mined):
        logits = first(torch.from_numpy(mined.features)).numpy()
        return context_features(mined.candidates.pairs, logits, mined.features, mined.pile)

    contexts = sampled(context_of(mined) for mined, _ in examples)
    in_context = fit(contexts, labels, weights, CONTEXT_HIDDEN, EPOCHS, dropout=0)
    save(first, networks.first, data_names, feature_names)
    save(in_context, networks.in_context, data_names, CONTEXT_FEATURES)


def build(training_problems, encoder, output, classifier, generations):
    """Write the last generation to the paths of `output`."""
    rng = np.random.default_rng(0)
    feature_names = WORD_FEATURES + VECTOR_FEATURES if encoder else WORD_FEATURES
    with tempfile.TemporaryDirectory() as scratch:
        for _ in range(generations):
            examples = []
            for problem in training_problems:
                examples += labelled_rounds(problem, classifier, encoder, rng)
            # A network is read once for each path, so each generation needs a new folder.
            networks = StackedNetworks.of(bool(encoder), Path(tempfile.mkdtemp(dir=scratch)))
            train(examples, networks, DATA_NAMES, feature_names)
            classifier = networks.probabilities
        for made, path in zip(networks, output, strict=True):
            shutil.copyfile(made, path)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of gold data and corpora")
    parser.add_argument("--encoder", type=bk.Encoder, help="train the networks that also see this encoder's vectors")
    parser.add_argument("--output", type=Path, help="a folder to write to, in place of the package")
    parser.add_argument("--from-nothing", action="store_true", help="train three generations without the old networks")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", bk.BitextkitWarning)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    output = StackedNetworks.of(bool(arguments.encoder))
    if arguments.output:
        arguments.output.mkdir(parents=True, exist_ok=True)
        output = StackedNetworks.of(bool(arguments.encoder), arguments.output)
    classifier, generations = (by_margin_alone, 3) if arguments.from_nothing else (shipped_classifier, 1)
    build(list(problems(arguments.data)), arguments.encoder, output, classifier, generations)


if __name__ == "__main__":
    main()
