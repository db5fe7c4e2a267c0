"""Train the classifier of `bitextkit score` from nothing, on openly licensed text with seeded noise.

    pip install -e ".[training]"
    python training/pair_classifier.py DATA

It learns from the default engine's links, with their scores and without, and from fast-align's. The weights go into the
package, with the commit, the corpora and the features' names.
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
from bitextkit.results.bitext import as_bitext
from bitextkit.words.linking import link_words
from bitextkit.words.tokenized_corpus import tokenize_bitext

CORPORA = """words/kftt-ja-en/train words/helfi-grc-fi/train words/czenali-en-cs/dev corpora/wiki-urd-eng/train
    corpora/talpco-eng-mya/train mining/made-bible-tgl-ceb/seed retrieval/ntrex-fra-eng retrieval/ntrex-zho-eng
    retrieval/ntrex-tha-eng retrieval/tatoeba-deu-eng retrieval/flores-war-tgl retrieval/ntrex-mya-eng
    retrieval/ntrex-urd-eng retrieval/flores-mya-eng""".split()
HIDDEN = (64, 32)
EPOCHS = 6
MOST_PAIRS = 8000
# Corpora that are scored by themselves: the number of pairs, and the share that is spoilt.
NOISY_CORPORA = [
    (8000, 0.1), (8000, 0.3), (8000, 0.5), (3000, 0.2), (1000, 0.05), (500, 1), (400, 0.3), (150, 0.3), (60, 0.2),
]  # fmt: skip
# Batches that are scored by a model of other text.
BATCH_SIZES = (1, 2, 4, 4, 8, 8, 20, 50, 150) * 3
HELD_OUT = 400
KINDS_OF_NOISE = 7


def truncated(text, rng):
    """Return the start or the end of a text, cut between words if it has blanks."""
    has_blanks = text.count(" ") > len(text) / 15
    pieces = text.split(" ") if has_blanks else text
    size = max(round(len(pieces) * rng.uniform(0.25, 0.6)), 1)
    kept = pieces[:size] if rng.random() < 0.6 else pieces[-size:]
    return " ".join(kept) if has_blanks else kept


def dialect(text, percent):
    """Respell a part of the vocabulary, which makes a related language."""
    return " ".join(
        word.translate(CIPHER)[::-1] if zlib.crc32(word.lower().encode()) % 100 < percent else word
        for word in text.split(" ")
    )


def spoilt(pairs, corpora, share, rng):
    """Return the pairs with noise, and which are still right. Foreign lines come from one of the `corpora`."""
    foreign_lines = [source for source, _ in rng.choice(corpora)]
    kinds = rng.sample(range(KINDS_OF_NOISE), rng.choice([1, 3, KINDS_OF_NOISE, KINDS_OF_NOISE]))
    respelt_percent = rng.choice([40, 60, 80, 100])
    usual_side = rng.randrange(2)
    noisy = []
    for number, pair in enumerate(pairs):
        row = list(pair)
        if rng.random() < share:
            side = usual_side ^ (rng.random() < 0.2)
            text = row[side]
            neighbour = pairs[(number + rng.choice([-1, 1, 1, 2])) % len(pairs)][side]
            versions = [
                neighbour,
                rng.choice(pairs)[side],
                truncated(text, rng),
                f"{text} {neighbour}" if 2 * len(neighbour) > len(text) else neighbour,
                row[1 - side],
                rng.choice(foreign_lines),
                dialect(text, respelt_percent),
            ]
            row[side] = versions[rng.choice(kinds)]
        noisy.append(tuple(row))
    return noisy, np.array([row == pair for row, pair in zip(noisy, pairs, strict=True)])


def first_pass_links(model, bitext):
    """Return the links that `score` sees when it aligns by itself."""
    return link_words(model.engine, tokenize_bitext(bitext), model.stop_words, LEAST_LINK, None)


def corpus_examples(pairs, corpora, rng):
    for size, share in NOISY_CORPORA:
        start = rng.randrange(max(len(pairs) - size, 1))
        noisy, labels = spoilt(pairs[start : start + size], corpora, share, rng)
        bitext = bk.Bitext.from_lines(*zip(*noisy, strict=True))
        model = bk.train_words(bitext)
        yield pair_features(first_pass_links(model, bitext), model), labels
        if rng.random() < 0.5:
            yield pair_features(model.align_all(bitext)), labels
        else:
            classic = bk.train_words(bitext, method="fast-align")
            yield pair_features(classic.align_all(bitext), classic), labels


def batch_examples(pairs, corpora, rng):
    """A few new pairs, some of single words, and a small or a large model that has learnt from others."""
    for training_size in (300, len(pairs) - HELD_OUT):
        model = bk.train_words(pairs[HELD_OUT : HELD_OUT + training_size])
        lexicon = bk.build_lexicon(pairs, model.align_all(pairs)).above(0.5)
        words = [(entry.source, entry.target) for entry in lexicon]
        for size in BATCH_SIZES:
            start = rng.randrange(HELD_OUT - 10 - size)
            with_neighbours = pairs[start : start + size + 3]
            batch = [rng.choice(words) if words and rng.random() < 0.2 else pair for pair in with_neighbours]
            noisy, labels = spoilt(batch, corpora, 0.35, rng)
            yield pair_features(first_pass_links(model, as_bitext(noisy[:size])), model), labels[:size]


def examples(data, stems):
    """Yield the features of some pairs, and which of them are translations."""
    rng = random.Random(0)
    corpora = [list(parallel_text(data, stem)[:MOST_PAIRS]) for stem in stems]
    for corpus in corpora:
        pairs = [pair for pair in corpus if all(map(str.strip, pair))]
        yield from corpus_examples(pairs, corpora, rng)
        yield from batch_examples(pairs, corpora, rng)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of gold data and corpora")
    parser.add_argument("--corpora", nargs="+", default=CORPORA, metavar="STEM", help="in DATA, without .src and .tgt")
    parser.add_argument("-o", "--output", type=Path, default=WEIGHTS_FILE, help="default: the package's weights")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", bk.BitextkitWarning)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    groups, labels = zip(*examples(arguments.data, arguments.corpora), strict=True)
    # The pairs of a small group count more, or the large groups would decide everything.
    weights = np.concatenate([np.full(len(group), np.clip((1000 / len(group)) ** 0.3, 0.7, 4)) for group in labels])
    features = np.vstack([group.features for group in groups])
    network = fit(features, np.concatenate(labels), weights, HIDDEN, EPOCHS, dropout=0.03)
    save(network, arguments.output, arguments.corpora, groups[0].names)


if __name__ == "__main__":
    main()
