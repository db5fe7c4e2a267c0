"""Train the link classifier of the default word engine, and write its weights into the package.

    pip install -e ".[training]"
    python training/link_classifier.py DATA/words
    python training/link_classifier.py DATA/words --guided     # then the one that an encoder guides

It starts from nothing; only the guided classifier needs the package's other one, whose links are among its features.
The file also gets the commit, the data and the features' names. With `-o FILE` the package is left alone.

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
from typing import NamedTuple

import numpy as np
import torch
from networks import fit, save

from bitextkit.formats.alignments.read_links import read_gold_links
from bitextkit.formats.io.reading import read_lines
from bitextkit.text.tokens import tokenize_all
from bitextkit.text.vocabulary import encode
from bitextkit.vectors.encoder import Encoder
from bitextkit.words.auto import features
from bitextkit.words.auto.engine import GUIDED_WEIGHTS_FILE, WEIGHTS_FILE, AutoEngine
from bitextkit.words.auto.guidance import encoder_features
from bitextkit.words.blocks import cut_blocks, positions_by_pair
from bitextkit.words.counts import WordPairs
from bitextkit.words.embedding import Embedder
from bitextkit.words.linking import EmbeddedBlocks
from bitextkit.words.training_corpus import TrainingCorpus


class Condition(NamedTuple):
    training_pairs: int
    gold_pairs_included: bool
    encoder: str | None = None
    target_in_cipher: bool = False


class Examples(NamedTuple):
    features: np.ndarray
    grades: np.ndarray
    """For each possible link: 0 if wrong, 1 if possible, 2 if sure."""
    sure_count: int


OPEN_SETS = ["czenali-en-cs", "helfi-grc-fi", "kftt-ja-en"]
CONDITIONS = [
    Condition(0, True),
    Condition(700, True),
    Condition(3000, True),
    Condition(20_000, True),
    Condition(2000, False),
    Condition(20_000, False),
]
GUIDED_CONDITIONS = [
    Condition(0, True, "labse"),
    Condition(700, True, "mbert"),
    Condition(3000, True, "labse", target_in_cipher=True),
    Condition(20_000, True, "labse"),
    Condition(2000, False, "labse"),
    Condition(20_000, False, "mbert"),
    Condition(20_000, True, "mbert", target_in_cipher=True),
]
CIPHER = str.maketrans(string.ascii_letters, "ukpwazbqemrvhtijcfdlynxsogUKPWAZBQEMRVHTIJCFDLYNXSOG")
HIDDEN = (64, 32)
EPOCHS = 14
# A possible link is neither right nor wrong, and says less than a sure one.
LABEL_OF_GRADE = (0, 0.65, 1)
WEIGHT_OF_GRADE = (1, 0.5, 1)


@cache
def embedder(name):
    return Embedder((Encoder(name),) * 2)


def examples(folder, flipped, condition):
    """Align a set's dev split, from its target to its source if `flipped`, and grade the possible links."""
    sides = ["tgt", "src"] if flipped else ["src", "tgt"]
    dev_lines = [list(read_lines(folder / f"dev.{side}")) for side in sides]
    corpus = []
    for side, gold_lines in zip(sides, dev_lines, strict=True):
        lines = list(read_lines(folder / f"train.{side}.gz")[: condition.training_pairs])
        if condition.gold_pairs_included:
            lines = gold_lines + lines
        corpus.append(encode(tokenize_all(lines, tokenized=True)))
    texts = [tokenize_all(lines, tokenized=True) for lines in dev_lines]
    source, target = map(encode, texts)
    if condition.target_in_cipher:  # Only the encoder sees the cipher.
        side = sides.index("tgt")
        texts[side] = replace(texts[side], forms=[form.translate(CIPHER) for form in texts[side].forms])
    first_pass = AutoEngine.train(TrainingCorpus.of(*corpus), WordPairs.none()).first_pass((source.words, target.words))
    blocks = cut_blocks(source.ids, target.ids)
    if condition.encoder:
        blocks_with_vectors = EmbeddedBlocks(blocks, texts, embedder(condition.encoder))
    else:
        blocks_with_vectors = ((block, None) for block in blocks)
    gold = read_gold_links(folder / "dev.gold")
    remaining_gold = iter(gold)
    feature_parts = []
    grades = []
    for block, vectors in blocks_with_vectors:
        cells, parts = first_pass.describe(block, vectors)
        feature_parts += parts
        positions = positions_by_pair(block, cells)
        for pair in range(len(positions)):
            sure, possible = next(remaining_gold)
            links = [(j, i) if flipped else (i, j) for i, j in positions[pair].tolist()]
            grades += [(link in sure) + (link in possible) for link in links]
    return Examples(np.vstack(feature_parts), np.array(grades), sum(len(sure) for sure, _ in gold))


def error_rate(graded, chosen):
    """The AER of the `chosen` links."""
    return 1 - graded.grades[chosen].sum() / (chosen.sum() + graded.sure_count)


def report(network, data, encoder):
    thresholds = (0.3, 0.35, 0.4, 0.45, 0.5)
    print("Dev AER at thresholds", *thresholds)
    for gold in sorted(data.glob("*/dev.gold")):
        if gold.parent.name not in OPEN_SETS and gold.stat().st_size:
            graded = examples(gold.parent, False, Condition(20_000, True, encoder))
            scores = network(torch.from_numpy(graded.features)).sigmoid().numpy()
            rates = [error_rate(graded, scores > threshold) for threshold in thresholds]
            print(f"{gold.parent.name:16}", *(f"{100 * rate:5.1f}" for rate in rates))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of word alignment sets")
    parser.add_argument("--guided", action="store_true", help="train the classifier that also sees an encoder")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="an .npz file (default: the package's)")
    arguments = parser.parse_args()
    guided = arguments.guided
    torch.manual_seed(0)
    torch.set_num_threads(1)
    runs = [
        examples(arguments.data / name, flipped, condition)
        for name in OPEN_SETS
        for condition in (GUIDED_CONDITIONS if guided else CONDITIONS)
        for flipped in (False, True)
    ]
    grades = np.concatenate([run.grades for run in runs])
    labels = np.take(LABEL_OF_GRADE, grades)
    weights = np.take(WEIGHT_OF_GRADE, grades)
    network = fit(np.vstack([run.features for run in runs]), labels, weights, HIDDEN, EPOCHS)
    path = arguments.output or (GUIDED_WEIGHTS_FILE if guided else WEIGHTS_FILE)
    data_names = [f"{name}/{split}" for name in OPEN_SETS for split in ("dev", "train (unlabelled)")]
    save(network, path, data_names, features.NAMES + encoder_features.NAMES if guided else features.NAMES)
    report(network, arguments.data, "labse" if guided else None)


if __name__ == "__main__":
    main()
