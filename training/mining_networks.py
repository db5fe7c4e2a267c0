"""Train the networks of the default mining engine, and write them into the package.

    pip install -e ".[training]"
    python training/mining_networks.py DATA
    python training/mining_networks.py DATA --encoder labse     # then those that also see vectors

The engine's lexicon depends on its own verdicts, so it runs with the shipped networks, and the new ones
learn from its first and last rounds. Vectors are also blurred, to stand for a language that the encoder hardly knows.
"""

import argparse
import warnings
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import torch
from mining_sets import CIPHER, DEV_SETS, dev_set, problems
from networks import fit, save
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

import bitextkit as bk
from bitextkit.core.matching import one_to_one
from bitextkit.mining.auto.engine import NETWORKS, Miner
from bitextkit.mining.auto.features import context_features
from bitextkit.mining.corpus import Corpus
from bitextkit.mining.prior import gather
from bitextkit.sentences.inputs.embeddings import centred

HIDDEN, CONTEXT_HIDDEN = (64, 32), (16,)
EPOCHS = 6


@cache
def seed_model(pairs, ciphered):
    return bk.train_words([(source, target.translate(CIPHER) if ciphered else target) for source, target in pairs])


def mined(problem, encoder, rng):
    """Return the rounds that count, each with which candidates are right, and the smaller pile's size."""
    piles, keys, blur = [], [], rng.choice([0, 0, 0, 0, 1, 2, 20]) if rng else 0
    for side, lines in enumerate(problem.sides):
        texts = [line.text.translate(CIPHER) if side and problem.ciphered else line.text for line in lines]
        pile = Corpus.of(texts, np.array([line.group for line in lines]))
        if not len(pile):
            return []
        if encoder:
            vectors = centred(encoder.encode([lines[n].text for n in pile.origins]))
            pile = replace(
                pile,
                vectors=centred(vectors + side * blur * centred(rng.normal(size=vectors.shape))) if blur else vectors,
            )
        piles.append(pile)
        keys.append(np.array([hash(lines[n].key) for n in pile.origins]))
    given = gather(piles, (), [seed_model(problem.seed, problem.ciphered)] if problem.seed else [])
    first, *later = Miner(tuple(piles), given).rounds()
    size = min(map(len, piles))
    return [(found, keys[0][found.pairs.source] == keys[1][found.pairs.target], size) for found in (first, *later[-1:])]


def train(runs, first, second):
    labels = np.concatenate([right for _, right, _ in runs])
    # Small problems would otherwise not count at all.
    weights = np.concatenate([np.full(len(right), np.clip((500 / size) ** 0.5, 0.7, 4)) for _, right, size in runs])
    network = fit(np.vstack([found.features for found, _, _ in runs]), labels, weights, HIDDEN, EPOCHS)
    rows = [
        context_features(found.pairs, network(torch.from_numpy(found.features)).numpy(), size)
        for found, _, size in runs
    ]
    save(network, first)
    save(fit(np.vstack(rows), labels, weights, CONTEXT_HIDDEN, EPOCHS, dropout=0), second)


def calibrate(data, encoder, path):
    """The made-up problems are harder than real ones, so scale the odds to fit the whole dev sets' chosen pairs."""
    logits, labels = [], []
    for found, right, _ in (mined(dev_set(data, name), encoder, None)[-1] for name in DEV_SETS):
        chosen = one_to_one(found.pairs, found.probabilities)
        chosen = chosen[found.probabilities[chosen] > 0.2]
        logits.append(logit(found.probabilities[chosen]))
        labels.append(right[chosen])
    line, arrays = (
        LogisticRegression().fit(np.concatenate(logits)[:, None], np.concatenate(labels)),
        dict(np.load(path)),
    )
    (scale,), shift, last = line.coef_[0], line.intercept_[0], len(CONTEXT_HIDDEN)
    arrays[f"weights{last}"] *= scale
    arrays[f"bias{last}"][:] = arrays[f"bias{last}"] * scale + shift
    np.savez(path, **arrays)
    print(f"The log-odds were scaled by {scale:.2f} and shifted by {shift:+.2f}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of gold data and corpora")
    parser.add_argument("--encoder", type=bk.Encoder, help="train the networks that also see this encoder's vectors")
    arguments, rng = parser.parse_args(), np.random.default_rng(0)
    warnings.simplefilter("ignore", bk.BitextkitWarning)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    runs = [run for problem in problems(arguments.data) for run in mined(problem, arguments.encoder, rng)]
    first, second = NETWORKS["by_vectors" if arguments.encoder else "by_words"]
    train(runs, first, second)
    calibrate(arguments.data, arguments.encoder, second)


if __name__ == "__main__":
    main()
