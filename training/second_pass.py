"""Train the second pass of the default word engine, and write its two networks into the package.

    pip install -e ".[training,neural]"
    python training/second_pass.py DATA LINKS

It starts from nothing but the first pass, so run it again whenever that changes. The folder LINKS keeps the links that
LaBSE helps to make in NTREX (teacher_links.py); empty it then too. Each file of weights also gets the commit, the data
and the features' names. With `-o FOLDER` the package is left alone. What a saved model learnt from gold rests on these
networks' inputs, so new networks need a new version of the model file, under which that is fitted again.

The networks learn to give those links without an encoder, in corpora of several sizes and in both directions. An eighth
of each batch comes from the dev splits of three openly licensed gold sets (see NOTICE).
"""

import argparse
import re
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from link_classifier import LABEL_OF_GRADE, OPEN_SETS, WEIGHT_OF_GRADE
from networks import save
from teacher_links import TAUGHT_PAIRS, TRANSLATIONS, taught_languages

from bitextkit.core.threads import use_threads
from bitextkit.formats.alignments.read_links import read_gold_links
from bitextkit.formats.io.reading import read_lines
from bitextkit.text.tokens import tokenize_all
from bitextkit.text.vocabulary import encode
from bitextkit.words.auto.engine import AutoEngine
from bitextkit.words.blocks import SIDES, Block, cut_blocks, positions_by_pair
from bitextkit.words.counts import WordPairs
from bitextkit.words.second_pass.choice import POSSIBLE_CELLS, choose
from bitextkit.words.second_pass.engine import habits_in, sampled
from bitextkit.words.second_pass.features import ROLES, TOKEN_NAMES, WORD_NAMES, Describer, word_features
from bitextkit.words.second_pass.judge import CELL_WEIGHTS_FILE, WORD_WEIGHTS_FILE, SecondPass
from bitextkit.words.second_pass.surroundings import NOWHERE
from bitextkit.words.training_corpus import TrainingCorpus

NTREX_SIZES = (2000, 1000, 500, 150)
UNLABELLED_SIZES = (0, 2000, 20_000)
TINY_CORPUS = 160
WORD_HIDDEN = 32
WORD_OUTPUTS = 10
HIDDEN = (64, 32)
STEPS = 45_000
TAUGHT_IN_BATCH = 448
GOLD_IN_BATCH = 64
EASY = 0.02
EASY_WEIGHT = 4  # A cell that the first pass gets right to within `EASY` is drawn so much less often.
CORPUS_NOISE = 0.15  # Or the network would know the corpora by their statistics.


class Examples(NamedTuple):
    """Labelled cells. They refer to rows of tokens, and those to rows of words."""

    names: list[str]
    features: np.ndarray
    cell_tokens: np.ndarray
    labels: np.ndarray
    weights: np.ndarray
    tokens: np.ndarray
    token_words: np.ndarray
    words: np.ndarray


def joined(parts):
    token_starts = np.cumsum([0, *(len(part.tokens) for part in parts)], dtype=np.int32)
    word_starts = np.cumsum([0, *(len(part.words) for part in parts)], dtype=np.int32)
    renumbered = [
        part._replace(
            cell_tokens=np.where(part.cell_tokens == NOWHERE, NOWHERE, part.cell_tokens + token_start),
            token_words=part.token_words + word_start,
        )
        for part, token_start, word_start in zip(parts, token_starts, word_starts, strict=False)
    ]
    _, *columns = zip(*renumbered, strict=True)
    return Examples(parts[0].names, *map(np.concatenate, columns))


def examples(lines, answers):
    """Learn from the lines, and describe the first pairs. `answers` has for each the label and weight of its links."""
    source, target = (encode(tokenize_all(side, tokenized=True)) for side in lines)
    text = Block(source.ids, target.ids)
    engine = AutoEngine.train(TrainingCorpus.of(source, target), WordPairs.none())
    habits = SecondPass(engine, habits_in(engine, sampled(text))[0], POSSIBLE_CELLS).habits
    first_pass = engine.first_pass()
    words = np.vstack(list(map(word_features, first_pass.sides, habits)))
    remaining_answers = iter(answers)
    for block in cut_blocks(*(side.section(0, len(answers)) for side in text)):
        first = first_pass.links(block)
        describer = Describer(first_pass, habits, block, first)
        cells, first_rows = choose(first, describer.linked, POSSIBLE_CELLS)
        described = describer.describe(cells, first_rows)
        positions = positions_by_pair(block, cells)
        by_pair = zip(range(len(positions)), remaining_answers, strict=False)
        answered = [links.get(tuple(cell), (0, 1)) for pair, links in by_pair for cell in positions[pair].tolist()]
        labels, weights = np.array(answered, np.float32).T
        tokens = np.vstack([side.features for side in describer.sides])
        token_words = np.append(block.source.values, block.target.values + len(source.words))
        features = np.ascontiguousarray(described.features, np.float16)
        yield Examples(described.names, features, described.tokens, labels, weights, tokens, token_words, words)


def taught_examples(data, folder):
    for _, taught in taught_languages(data, folder):
        answers = [{} for _ in range(TAUGHT_PAIRS)]
        for pair, cell, score in zip(taught.links.rows, taught.links.values.tolist(), taught.scores, strict=True):
            answers[pair][tuple(cell)] = score, 1
        for size in NTREX_SIZES:
            yield from examples([side[:size] for side in taught.lines], answers[:size])


def gold_examples(data):
    possible_answer, sure_answer = list(zip(LABEL_OF_GRADE, WEIGHT_OF_GRADE, strict=True))[1:]
    for folder in (data / "words" / name for name in OPEN_SETS):
        dev = [list(read_lines(folder / f"dev.{side}")) for side in ("src", "tgt")]
        unlabelled = [list(read_lines(folder / f"train.{side}.gz")) for side in ("src", "tgt")]
        answers = [
            dict.fromkeys(possible, possible_answer) | dict.fromkeys(sure, sure_answer)
            for sure, possible in read_gold_links(folder / "dev.gold")
        ]
        for size in UNLABELLED_SIZES:
            yield from examples([side + more[:size] for side, more in zip(dev, unlabelled, strict=True)], answers)
        yield from examples([side[:TINY_CORPUS] for side in dev], answers[:TINY_CORPUS])


def mirrored(name):
    """Return the name that a feature has if source and target change places."""
    side, _, rest = name.partition("_")
    if side in SIDES:
        return f"{SIDES[1 - SIDES.index(side)]}_{rest}"
    return re.sub(r"([+-]\d)_([+-]\d)$", r"\2_\1", name)


def perceptron(*widths):
    layers = []
    for inputs, outputs in pairwise(widths):
        layers += [torch.nn.Linear(inputs, outputs), torch.nn.ReLU()]
    return torch.nn.Sequential(*layers[:-1])


def fit(taught, gold, steps):
    """Return the word network and the cell network."""
    pool = joined(taught + gold)
    tokens = np.pad(pool.tokens, ((0, 1), (0, 0)))  # `NOWHERE` is a last row of zeros.
    token_words = np.pad(pool.token_words, (0, 1))
    is_easy = abs(pool.features[:, pool.names.index("probability")] - pool.labels) < EASY
    weights = torch.from_numpy(np.where(is_easy, EASY_WEIGHT * pool.weights, pool.weights))
    labels = torch.from_numpy(pool.labels)
    urn = np.arange(len(labels)).repeat(np.where(is_easy, 1, EASY_WEIGHT))
    taught_urn, gold_urn = np.split(urn, [urn.searchsorted(sum(len(part.labels) for part in taught))])
    mirror = [pool.names.index(mirrored(name)) for name in pool.names]
    of_corpus = [column for column, name in enumerate(pool.names) if "_corpus_" in name]

    word_network = perceptron(len(WORD_NAMES), WORD_HIDDEN, WORD_OUTPUTS)
    cell_network = perceptron(len(input_names(pool.names)), *HIDDEN, 1)
    parameters = [*word_network.parameters(), *cell_network.parameters()]
    optimizer = torch.optim.AdamW(parameters, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 5e-3, total_steps=steps, pct_start=0.1)
    random = np.random.default_rng(0)
    for step in range(steps):
        rows = np.append(random.choice(taught_urn, TAUGHT_IN_BATCH), random.choice(gold_urn, GOLD_IN_BATCH))
        features = torch.from_numpy(pool.features.take(rows, axis=0)).float()
        features[:, of_corpus] += CORPUS_NOISE * torch.randn(len(rows), len(of_corpus))
        cell_tokens = pool.cell_tokens.take(rows, axis=0)
        if step % 2:
            features = features[:, mirror]
            cell_tokens = np.roll(cell_tokens, len(ROLES), axis=1)
        word_vectors = word_network(torch.from_numpy(pool.words.take(token_words.take(cell_tokens), axis=0)))
        is_there = torch.from_numpy(cell_tokens != NOWHERE)[..., None]
        of_tokens = torch.cat([torch.from_numpy(tokens.take(cell_tokens, axis=0)), word_vectors * is_there], dim=2)
        logits = cell_network(torch.cat([features, of_tokens.flatten(1)], dim=1))[:, 0]
        optimizer.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(logits, labels[rows], weights[rows]).backward()
        optimizer.step()
        schedule.step()
    return word_network.requires_grad_(False), cell_network.requires_grad_(False)


def input_names(cell_names):
    token_names = [*TOKEN_NAMES, *(f"word_vector_{number}" for number in range(WORD_OUTPUTS))]
    return [*cell_names, *(f"{side}_{role}_{name}" for side in SIDES for role in ROLES for name in token_names)]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("links", type=Path, help="a folder for the teacher's links")
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("-o", "--output", type=Path, metavar="FOLDER", default=CELL_WEIGHTS_FILE.parent)
    arguments = parser.parse_args()
    arguments.links.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # Weights that decay to nothing would slow every step.
    torch.backends.mkldnn.enabled = False  # It is slower on layers this small.
    with use_threads(1):
        taught = list(taught_examples(arguments.data, arguments.links))
        gold = list(gold_examples(arguments.data))
    word_network, cell_network = fit(taught, gold, arguments.steps)
    data_names = [
        *(f"NTREX-128 eng-{language} (links by the first pass with LaBSE)" for language in TRANSLATIONS),
        *(f"{name}/{split}" for name in OPEN_SETS for split in ("dev", "train (unlabelled)")),
    ]
    save(word_network, arguments.output / WORD_WEIGHTS_FILE.name, data_names, WORD_NAMES)
    save(cell_network, arguments.output / CELL_WEIGHTS_FILE.name, data_names, input_names(taught[0].names))


if __name__ == "__main__":
    main()
