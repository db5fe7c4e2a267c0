"""Train the network of `bitextkit score` on openly licensed text with seeded noise, and write it into the package.

    pip install -e ".[training]"
    python training/pair_classifier.py DATA

It learns from the default engine's links, with their scores and without, and from fast-align's.
"""

import argparse
import random
import warnings
import zlib
from pathlib import Path

import numpy as np
import torch
from mining_sets import CIPHER, parallel_text
from networks import fit, save

import bitextkit as bk
from bitextkit.filtering.features import pair_features
from bitextkit.filtering.score import LEAST_LINK, WEIGHTS_FILE

CORPORA = """words/kftt-ja-en/train words/helfi-grc-fi/train words/czenali-en-cs/dev corpora/wiki-urd-eng/train
    corpora/talpco-eng-mya/train mining/made-bible-tgl-ceb/seed retrieval/ntrex-fra-eng retrieval/ntrex-zho-eng
    retrieval/ntrex-tha-eng retrieval/tatoeba-deu-eng retrieval/flores-war-tgl retrieval/ntrex-mya-eng
    retrieval/ntrex-urd-eng retrieval/flores-mya-eng""".split()
HIDDEN, EPOCHS = (64, 32), 6


def part(text, rng):
    pieces, glue = (text.split(" "), " ") if text.count(" ") > len(text) / 15 else (text, "")
    size = max(round(len(pieces) * rng.uniform(0.25, 0.6)), 1)
    return glue.join(pieces[:size] if rng.random() < 0.6 else pieces[-size:])


def dialect(text, share):
    """Respell a share of the vocabulary, which makes a related language."""
    return " ".join(
        word.translate(CIPHER)[::-1] if zlib.crc32(word.lower().encode()) % 100 < share else word
        for word in text.split(" ")
    )


def spoilt(pairs, strangers, share, rng):
    """Return the pairs with noise, and which are still right."""
    kinds, distance = rng.sample(range(7), rng.choice([1, 3, 7, 7])), rng.choice([40, 60, 80, 100])
    rows, usual_side = [list(pair) for pair in pairs], rng.randrange(2)
    for n, row in enumerate(rows):
        if rng.random() < share:
            side, near = usual_side ^ (rng.random() < 0.2), pairs[(n + rng.choice([-1, 1, 1, 2])) % len(pairs)]
            joined = f"{row[side]} {near[side]}" if 2 * len(near[side]) > len(row[side]) else near[side]
            options = [
                near[side],
                rng.choice(pairs)[side],
                part(row[side], rng),
                joined,
                row[1 - side],
                rng.choice(strangers),
                dialect(row[side], distance),
            ]
            row[side] = options[rng.choice(kinds)]
    return [tuple(row) for row in rows], np.array([tuple(row) == pair for row, pair in zip(rows, pairs, strict=True)])


def examples(data):
    rng, texts = random.Random(0), [list(parallel_text(data, stem)[:8000]) for stem in CORPORA]
    for pairs in texts:
        pairs = [pair for pair in pairs if all(map(str.strip, pair))]
        for size, share in [
            (8000, 0.1),
            (8000, 0.3),
            (8000, 0.5),
            (3000, 0.2),
            (1000, 0.05),
            (500, 1),
            (400, 0.3),
            (150, 0.3),
            (60, 0.2),
        ]:
            start = rng.randrange(max(len(pairs) - size, 1))
            rows, right = spoilt(pairs[start : start + size], [pair[0] for pair in rng.choice(texts)], share, rng)
            bitext = bk.Bitext.from_lines(*zip(*rows, strict=True))
            model = bk.train_words(bitext)
            yield pair_features(model.align_all(bitext, threshold=LEAST_LINK), model).features, right
            other = model if rng.random() < 0.5 else bk.train_words(bitext, method="fast-align")
            yield pair_features(other.align_all(bitext), None if other is model else other).features, right
        # A few new pairs, some of single words, and a model that has learnt from others.
        for known in (300, len(pairs) - 400):
            model = bk.train_words(pairs[400 : 400 + known])
            words = [entry[:2] for entry in bk.build_lexicon(pairs, model.align_all(pairs)).above(0.5)]
            for size in (1, 2, 4, 4, 8, 8, 20, 50, 150) * 3:
                start = rng.randrange(390 - size)
                new = [
                    rng.choice(words) if words and rng.random() < 0.2 else pair
                    for pair in pairs[start : start + size + 3]
                ]
                rows, right = spoilt(new, [pair[0] for pair in rng.choice(texts)], 0.35, rng)
                yield pair_features(model.align_all(rows[:size], threshold=LEAST_LINK), model).features, right[:size]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of gold data and corpora")
    warnings.simplefilter("ignore", bk.BitextkitWarning)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    features, labels = zip(*examples(parser.parse_args().data), strict=True)
    weights = np.concatenate([np.full(len(own), np.clip((1000 / len(own)) ** 0.3, 0.7, 4)) for own in labels])
    save(fit(np.vstack(features), np.concatenate(labels), weights, HIDDEN, EPOCHS, dropout=0.03), WEIGHTS_FILE)


if __name__ == "__main__":
    main()
