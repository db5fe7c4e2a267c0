"""Mapping two languages' word vectors into one space, by VecMap (Artetxe, Labaka and Agirre 2018).

To suit a CPU, the stochastic self-learning works on 4,000 words a side and waits 10 rounds for a gain, where
the paper takes 20,000 and 50. A few plain rounds on 20,000 words follow.
"""

import logging
from collections.abc import Sequence
from itertools import count

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.errors import BitextkitError, check_choice
from bitextkit.text.dictionary import Dictionary, entries_of
from bitextkit.vectors.neighbours import best_by_csls, crowding, unit
from bitextkit.vectors.static import WordVectors

_FIRST_WORDS, _LAST_WORDS = 4000, 20_000
_FIRST_KEPT, _PATIENCE, _LEAST_GAIN = 0.1, 10, 1e-4
_LAST_ROUNDS = 2

Rows = tuple[Ints, Ints]
"""A dictionary, as rows of the two sides' matrices."""


def _normalized(vectors: WordVectors) -> WordVectors:
    """Unit length, then centred, then unit length again. Zeros stay zeros."""
    mean = unit(vectors.encode(vectors.words[:_LAST_WORDS])).mean(axis=0)

    def encode(words: Sequence[str]) -> Floats:
        rows = unit(vectors.encode(words))
        return unit(rows - mean * rows.any(axis=1, keepdims=True))

    return WordVectors(vectors.words, encode)


def _rotation(source: Floats, target: Floats) -> Floats:
    """Return the rotation that takes the rows of `source` nearest to those of `target`."""
    left, _, right = np.linalg.svd(source.T @ target)
    return left @ right


def _induce(source: Floats, target: Floats, kept: float = 1.0, seed: int = 0) -> tuple[Rows, float]:
    """Pair each word of either side with its nearest on the other. Also return their mean similarity."""
    (source_best, source_crowd), (target_best, target_crowd) = crowding(source, target), crowding(target, source)
    forward = best_by_csls(source, target, target_crowd, kept, 2 * seed)
    backward = best_by_csls(target, source, source_crowd, kept, 2 * seed + 1)
    rows = np.append(np.arange(len(source)), backward), np.append(forward, np.arange(len(target)))
    return rows, float(source_best.mean() + target_best.mean()) / 2


def _profiles(vectors: Floats) -> Floats:
    """A word's sorted similarities to the words of its own language look like its translation's."""
    left, spread, _ = np.linalg.svd(vectors, full_matrices=False)
    rows = unit(np.sort((left * spread) @ left.T, axis=1))
    return unit(rows - rows.mean(axis=0))


def _self_learn(source: Floats, target: Floats, rotation: Floats, kept: float) -> Floats:
    """Induce a dictionary and rotate by it in turn. Each time that the gains stop, fewer candidates are hidden."""
    best, waited = -np.inf, 0
    for seed in count():
        rows, similarity = _induce(source @ rotation, target, kept, seed)
        rotation = _rotation(source[rows[0]], target[rows[1]])
        best, waited = (similarity, 0) if similarity > best + _LEAST_GAIN else (best, waited + 1)
        if waited >= (_PATIENCE if kept < 1 else 2):
            if kept == 1:
                break
            kept, waited = min(2 * kept, 1), 0
    return rotation


def _final_maps(source: Floats, target: Floats) -> list[Floats]:
    """Whiten, rotate, weigh each axis by how well the two sides agree on it, and undo the whitening."""
    roots = []
    for rows in (source, target):
        spread, axes = np.linalg.eigh((rows.T @ rows).astype(np.float64))
        roots.append((axes * np.sqrt(spread.clip(spread[-1] * 1e-6 + 1e-12))) @ axes.T)
    whiteners = list(map(np.linalg.inv, roots))
    left, agreement, right = np.linalg.svd(whiteners[0] @ (source.T @ target) @ whiteners[1])
    return [
        ((whitener @ turn * np.sqrt(agreement)) @ turn.T @ root @ turn).astype(np.float32)
        for whitener, turn, root in zip(whiteners, (left, right.T), roots, strict=True)
    ]


def _seed_rotation(sides: Sequence[WordVectors], seeds: Sequence[Sequence[str]], what: str) -> Floats:
    source, target = (side.encode([pair[n] for pair in seeds]) for n, side in enumerate(sides))
    if not (source.any(axis=1) & target.any(axis=1)).any():
        raise BitextkitError(f"The vectors hold no {what}. Check the order of the files, or give another dictionary.")
    return _rotation(source, target)


def map_vectors(
    source: WordVectors, target: WordVectors, *, dictionary: Dictionary = (), start: str = "unsupervised"
) -> tuple[WordVectors, WordVectors]:
    """Return both sides' vectors in one space.

    Self-learning starts from the `dictionary` if there is one. Otherwise `start` is "unsupervised", which
    needs vectors from much text, or "identical", for the words that both sides spell alike.
    """
    check_choice(start, ("unsupervised", "identical"), "start for a mapping")
    sides = _normalized(source), _normalized(target)
    first, second = (side.encode(side.words[:_LAST_WORDS]) for side in sides)
    if first.shape[1] != second.shape[1]:
        raise BitextkitError(
            f"The vectors have {first.shape[1]} and {second.shape[1]} dimensions. They must have as many."
        )
    logging.getLogger("bitextkit").info("Mapping the vectors into one space.")
    if entries := entries_of(dictionary):
        rotation = _seed_rotation(sides, entries, "word pair of the dictionary")
    elif start == "identical":
        shared = sorted(set(source.words) & set(target.words))
        rotation = _seed_rotation(sides, [(word, word) for word in shared], "word that both sides spell alike")
    else:
        size = min(len(first), len(second), _FIRST_WORDS)
        rows, _ = _induce(_profiles(first[:size]), _profiles(second[:size]))
        rotation = _rotation(first[rows[0]], second[rows[1]])
    rotation = _self_learn(first[:_FIRST_WORDS], second[:_FIRST_WORDS], rotation, 1.0 if entries else _FIRST_KEPT)
    for _ in range(_LAST_ROUNDS):
        rows, _ = _induce(first @ rotation, second)
        rotation = _rotation(first[rows[0]], second[rows[1]])
    maps = _final_maps(first[rows[0]], second[rows[1]])
    return _turned(sides[0], maps[0]), _turned(sides[1], maps[1])


def _turned(vectors: WordVectors, matrix: Floats) -> WordVectors:
    return WordVectors(vectors.words, lambda words: unit(vectors.encode(words) @ matrix))


def nearest_words(words: Sequence[str], source: WordVectors, target: WordVectors) -> list[str]:
    """Return each source word's translation by CSLS, among the target's first 20,000 words; "" for an unknown word."""
    queries, (others, items) = (
        unit(source.encode(words)),
        (unit(side.encode(side.words[:_LAST_WORDS])) for side in (source, target)),
    )
    best = best_by_csls(queries, items, crowding(items, others)[1])
    return [target.words[place] if row.any() else "" for place, row in zip(best.tolist(), queries, strict=True)]
