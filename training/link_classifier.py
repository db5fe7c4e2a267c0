"""Train the link classifier of the default word engine, and write its weights into the package.

    pip install -e ".[training]"
    python training/link_classifier.py DATA/words
    python training/link_classifier.py DATA/words --guided     # then the one that an encoder guides

It learns only from the dev splits of three openly licensed gold sets (see NOTICE). The engine is run
on corpora of several sizes, in both directions, with and without the gold pairs in its training text,
so that the classifier meets what it will meet in use. The other sets' dev splits show how it transfers.
The guided classifier sees two encoders, and text in a cipher, which stands for a language that they do not know.
"""

import argparse
import string
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import torch
from networks import fit, save

from bitextkit.formats.alignments.read_links import read_gold_links
from bitextkit.formats.io.reading import read_lines
from bitextkit.text.tokens import tokenize_all
from bitextkit.text.vocabulary import encode
from bitextkit.vectors.encoder import Encoder
from bitextkit.words.auto.engine import GUIDED_WEIGHTS_FILE, WEIGHTS_FILE, AutoEngine
from bitextkit.words.blocks import cut_blocks, positions_by_pair
from bitextkit.words.counts import WordPairs
from bitextkit.words.embedding import Embedder
from bitextkit.words.linking import embedded_blocks
from bitextkit.words.training_corpus import Corpus

OPEN_SETS = ["czenali-en-cs", "helfi-grc-fi", "kftt-ja-en"]
# Pairs of training text, and whether the gold pairs are added to it.
CONDITIONS = [(0, True), (700, True), (3000, True), (20_000, True), (2000, False), (20_000, False)]
# The same, and then the encoder and whether the set's target is in cipher.
GUIDED_CONDITIONS = [
    (0, True, "labse"), (700, True, "mbert"), (3000, True, "labse", True), (20_000, True, "labse"),
    (2000, False, "labse"), (20_000, False, "mbert"), (20_000, True, "mbert", True),
]  # fmt: skip
CIPHER = str.maketrans(string.ascii_letters, "ukpwazbqemrvhtijcfdlynxsogUKPWAZBQEMRVHTIJCFDLYNXSOG")
HIDDEN = (64, 32)
EPOCHS = 14
# A possible link is neither right nor wrong, and says less than a sure one.
POSSIBLE_LABEL, POSSIBLE_WEIGHT = 0.65, 0.5


@cache
def embedder(name):
    return Embedder((Encoder(name),) * 2)


def examples(folder, flipped, extra_pairs, included, encoder=None, ciphered=False):
    """Return each possible link's features and its grade (0 wrong, 1 possible, 2 sure), and the sure total."""
    sides = ["tgt", "src"] if flipped else ["src", "tgt"]
    dev = [read_lines(folder / f"dev.{side}") for side in sides]
    extra = [read_lines(folder / f"train.{side}.gz")[:extra_pairs] for side in sides]
    corpus = [encode(tokenize_all(a * included + b, tokenized=True)) for a, b in zip(dev, extra, strict=True)]
    texts = [tokenize_all(lines, tokenized=True) for lines in dev]
    source, target = map(encode, texts)
    if ciphered:
        texts[not flipped] = replace(
            texts[not flipped], forms=[form.translate(CIPHER) for form in texts[not flipped].forms]
        )
    describe = AutoEngine.train(Corpus.of(*corpus), WordPairs.none()).describer((source.words, target.words))
    gold = read_gold_links(folder / "dev.gold")
    remaining, features, grades = iter(gold), [], []
    blocks = cut_blocks(source.ids, target.ids)
    for block, vectors in (
        embedded_blocks(blocks, texts, embedder(encoder)) if encoder else ((block, None) for block in blocks)
    ):
        cells, described = describe(block, vectors)
        features += described
        positions = positions_by_pair(block, cells)
        for row, (sure, possible) in zip(range(len(positions)), remaining, strict=False):
            links = [(j, i) if flipped else (i, j) for i, j in positions[row].tolist()]
            grades += [(link in sure) + (link in possible) for link in links]
    return np.vstack(features), np.array(grades), sum(len(sure) for sure, _ in gold)


def report(network, data, encoder):
    thresholds = (0.3, 0.35, 0.4, 0.45, 0.5)
    print("Dev AER at thresholds", *thresholds)
    for gold in sorted(data.glob("*/dev.gold")):
        if gold.parent.name not in OPEN_SETS and gold.stat().st_size:
            features, grades, sure = examples(gold.parent, False, 20_000, True, encoder)
            scores = network(torch.from_numpy(features)).sigmoid().numpy()
            rates = [1 - grades[scores > t].sum() / ((scores > t).sum() + sure) for t in thresholds]
            print(f"{gold.parent.name:16}", *(f"{100 * rate:5.1f}" for rate in rates))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of word alignment sets")
    parser.add_argument("--guided", action="store_true", help="train the classifier that also sees an encoder")
    arguments = parser.parse_args()
    data, guided = arguments.data, arguments.guided
    torch.manual_seed(0)
    torch.set_num_threads(1)
    runs = [
        examples(data / name, flipped, *condition)
        for name in OPEN_SETS
        for condition in (GUIDED_CONDITIONS if guided else CONDITIONS)
        for flipped in (False, True)
    ]
    features = torch.from_numpy(np.vstack([run[0] for run in runs]))
    grades = torch.from_numpy(np.concatenate([run[1] for run in runs]))
    labels, weights = torch.tensor([0, POSSIBLE_LABEL, 1])[grades], torch.tensor([1, POSSIBLE_WEIGHT, 1])[grades]
    network = fit(features, labels, weights, HIDDEN, EPOCHS)
    report(network, data, "labse" if guided else None)
    save(network, GUIDED_WEIGHTS_FILE if guided else WEIGHTS_FILE)


if __name__ == "__main__":
    main()
