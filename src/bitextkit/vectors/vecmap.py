"""Mapping two languages' word vectors into one space, by VecMap (Artetxe, Labaka and Agirre 2018).

To suit a CPU, the stochastic self-learning works on 4,000 words a side and waits 10 rounds for a gain, where
the paper takes 20,000 and 50. A few plain rounds on 20,000 words follow.
"""

import logging
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.errors import BitextkitError, check_choice
from bitextkit.text.dictionary import Dictionary, entries_of
from bitextkit.vectors.neighbours import best_by_csls, csls_radius, unit
from bitextkit.vectors.static import WordVectors

_SELF_LEARNING_WORDS = 4000
_FINAL_WORDS = 20_000
_FINAL_ROUNDS = 2
_FIRST_KEEP_PROBABILITY = 0.1
_PATIENCE = 10
_PATIENCE_WITHOUT_DROPOUT = 2
_LEAST_GAIN = 1e-4


class _InducedDictionary(NamedTuple):
    source_rows: Ints
    target_rows: Ints
    objective: float
    """The mean cosine of a word with its nearest on the other side."""

    def vectors(self, source: Floats, target: Floats) -> tuple[Floats, Floats]:
        """Return a row on each side for each of its pairs."""
        return source[self.source_rows], target[self.target_rows]


def _commonest(vectors: WordVectors) -> Floats:
    return vectors.encode(vectors.words[:_FINAL_WORDS])


def _normalized(vectors: WordVectors) -> WordVectors:
    """Unit length, then centred, then unit length again. Zeros stay zeros."""
    mean = unit(_commonest(vectors)).mean(axis=0)

    def encode(words: Sequence[str]) -> Floats:
        rows = unit(vectors.encode(words))
        return unit(rows - mean * rows.any(axis=1, keepdims=True))

    return WordVectors(vectors.words, encode)


def _procrustes(source: Floats, target: Floats) -> Floats:
    """Return the rotation that takes the rows of `source` nearest to those of `target`."""
    left, _, right = np.linalg.svd(source.T @ target)
    return left @ right


def _induce(source: Floats, target: Floats, keep: float = 1.0, seed: int = 0) -> _InducedDictionary:
    """Pair each word of either side with its nearest on the other, by CSLS."""
    source_radii, source_highest = csls_radius(source, target)
    target_radii, target_highest = csls_radius(target, source)
    forward = best_by_csls(source, target, target_radii, keep, 2 * seed)
    backward = best_by_csls(target, source, source_radii, keep, 2 * seed + 1)
    return _InducedDictionary(
        source_rows=np.append(np.arange(len(source)), backward),
        target_rows=np.append(forward, np.arange(len(target))),
        objective=float(source_highest.mean() + target_highest.mean()) / 2,
    )


def _similarity_profiles(vectors: Floats) -> Floats:
    """A word's sorted similarities to the words of its own language look like its translation's."""
    left, singular_values, _ = np.linalg.svd(vectors, full_matrices=False)
    similarities = (left * singular_values) @ left.T
    profiles = unit(np.sort(similarities, axis=1))
    return unit(profiles - profiles.mean(axis=0))


def _unsupervised_rotation(source: Floats, target: Floats) -> Floats:
    size = min(len(source), len(target), _SELF_LEARNING_WORDS)
    induced = _induce(_similarity_profiles(source[:size]), _similarity_profiles(target[:size]))
    return _procrustes(*induced.vectors(source, target))


def _seed_rotation(source: WordVectors, target: WordVectors, seeds: Sequence[tuple[str, str]], what: str) -> Floats:
    source_rows = source.encode([word for word, _ in seeds])
    target_rows = target.encode([word for _, word in seeds])
    if not (source_rows.any(axis=1) & target_rows.any(axis=1)).any():
        raise BitextkitError(f"The vectors hold no {what}. Check the order of the files, or give another dictionary.")
    return _procrustes(source_rows, target_rows)


def _self_learn(source: Floats, target: Floats, rotation: Floats, keep: float) -> Floats:
    """Induce a dictionary and rotate by it in turn. Each time that the gains stop, fewer candidates are dropped."""
    best_objective = -np.inf
    rounds_without_gain = 0
    for seed in count():
        induced = _induce(source @ rotation, target, keep, seed)
        rotation = _procrustes(*induced.vectors(source, target))
        if induced.objective > best_objective + _LEAST_GAIN:
            best_objective = induced.objective
            rounds_without_gain = 0
        else:
            rounds_without_gain += 1
        if keep == 1 and rounds_without_gain >= _PATIENCE_WITHOUT_DROPOUT:
            break
        if rounds_without_gain >= _PATIENCE:
            keep = min(2 * keep, 1)
            rounds_without_gain = 0
    return rotation


def _covariance_root(rows: Floats) -> Floats:
    """Its inverse whitens the rows."""
    variances, axes = np.linalg.eigh((rows.T @ rows).astype(np.float64))
    least_variance = variances.max() * 1e-6 + 1e-12
    return (axes * np.sqrt(variances.clip(least_variance))) @ axes.T


def _final_maps(source: Floats, target: Floats) -> tuple[Floats, Floats]:
    """Whiten, rotate, weigh each axis by how well the two sides agree on it, and undo the whitening."""
    source_root, target_root = _covariance_root(source), _covariance_root(target)
    source_whitener, target_whitener = np.linalg.inv(source_root), np.linalg.inv(target_root)
    left, correlations, right = np.linalg.svd(source_whitener @ (source.T @ target) @ target_whitener)

    def final_map(whitener: Floats, rotation: Floats, root: Floats) -> Floats:
        reweighted = whitener @ rotation * np.sqrt(correlations)
        return (reweighted @ rotation.T @ root @ rotation).astype(np.float32)

    return final_map(source_whitener, left, source_root), final_map(target_whitener, right.T, target_root)


def _mapped(vectors: WordVectors, matrix: Floats) -> WordVectors:
    return WordVectors(vectors.words, lambda words: unit(vectors.encode(words) @ matrix))


def map_vectors(
    source: WordVectors, target: WordVectors, *, dictionary: Dictionary = (), start: str = "unsupervised"
) -> tuple[WordVectors, WordVectors]:
    """Return both sides' vectors in one space.

    Self-learning starts from the `dictionary` if there is one. Otherwise `start` is "unsupervised", which
    needs vectors from much text, or "identical", for the words that both sides spell alike.
    """
    check_choice(start, ("unsupervised", "identical"), "start for a mapping")
    source, target = _normalized(source), _normalized(target)
    source_matrix, target_matrix = _commonest(source), _commonest(target)
    if source_matrix.shape[1] != target_matrix.shape[1]:
        raise BitextkitError(
            f"The vectors have {source_matrix.shape[1]} and {target_matrix.shape[1]} dimensions. "
            "They must have as many."
        )
    logging.getLogger("bitextkit").info("Mapping the vectors into one space.")
    entries = entries_of(dictionary)
    if entries:
        rotation = _seed_rotation(source, target, entries, "word pair of the dictionary")
    elif start == "identical":
        identical = [(word, word) for word in sorted(set(source.words) & set(target.words))]
        rotation = _seed_rotation(source, target, identical, "word that both sides spell alike")
    else:
        rotation = _unsupervised_rotation(source_matrix, target_matrix)
    keep = 1.0 if entries else _FIRST_KEEP_PROBABILITY
    rotation = _self_learn(source_matrix[:_SELF_LEARNING_WORDS], target_matrix[:_SELF_LEARNING_WORDS], rotation, keep)
    for _ in range(_FINAL_ROUNDS):
        paired = _induce(source_matrix @ rotation, target_matrix).vectors(source_matrix, target_matrix)
        rotation = _procrustes(*paired)
    source_map, target_map = _final_maps(*paired)
    return _mapped(source, source_map), _mapped(target, target_map)


def nearest_words(words: Sequence[str], source: WordVectors, target: WordVectors) -> list[str]:
    """Return each source word's translation by CSLS, among the target's first 20,000 words; "" for an unknown word."""
    queries = unit(source.encode(words))
    candidates = unit(_commonest(target))
    radii, _ = csls_radius(candidates, unit(_commonest(source)))
    best = best_by_csls(queries, candidates, radii)
    return [target.words[row] if query.any() else "" for row, query in zip(best.tolist(), queries, strict=True)]
