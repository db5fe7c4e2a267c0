"""Nearest neighbours by cosine, in blocks, so that the whole matrix of similarities never exists."""

from collections.abc import Callable

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.extras import neural
from bitextkit.core.kernel import kernel
from bitextkit.core.threads import parallel_map, thread_count

_CELLS_AT_ONCE, _FEWEST_ROWS = 500_000, 128
_CSLS_NEIGHBOURS = 10
_CLUSTERS_SEARCHED = 24


def unit(vectors: Floats) -> Floats:
    """Scale each row to length 1. A row of zeros stays."""
    vectors = vectors.astype(np.float32, copy=False)
    return vectors / np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + np.float32(1e-30))[:, None]


@kernel
def _keep_highest(similarities: Floats, places: Ints, highest: Floats) -> None:
    last = highest.shape[1] - 1
    for row in range(len(similarities)):
        for column in range(similarities.shape[1]):
            value, rank = similarities[row, column], last
            if value > highest[row, last]:
                while rank and value > highest[row, rank - 1]:
                    highest[row, rank], places[row, rank] = highest[row, rank - 1], places[row, rank - 1]
                    rank -= 1
                highest[row, rank], places[row, rank] = value, column


def _in_blocks(queries: Floats, items: Floats, work: Callable[[slice, Floats], None]) -> None:
    step = max(_CELLS_AT_ONCE // len(items), _FEWEST_ROWS)
    blocks = [slice(start, start + step) for start in range(0, len(queries), step)]
    list(parallel_map(lambda rows: work(rows, queries[rows] @ items.T), blocks))


def nearest(queries: Floats, items: Floats, count: int) -> tuple[Ints, Floats]:
    """Return the positions and dot products of each query's best `count` items, the best first."""
    shape = len(queries), min(count, len(items))
    places, highest = np.zeros(shape, np.int64), np.full(shape, -np.inf, np.float32)
    _in_blocks(queries, items, lambda rows, block: _keep_highest(block, places[rows], highest[rows]))
    return places, highest


def roughly_nearest(queries: Floats, items: Floats, count: int) -> tuple[Ints, Floats]:
    """Like `nearest`, but search only the nearest clusters of a Faiss index. A missing neighbour is -1."""
    faiss, clusters = neural("faiss"), int(2 * len(items) ** 0.5)
    faiss.omp_set_num_threads(thread_count())
    index = faiss.index_factory(items.shape[1], f"IVF{clusters},SQ8", faiss.METRIC_INNER_PRODUCT)
    index.cp.min_points_per_centroid, index.cp.max_points_per_centroid, index.cp.spherical = 1, 50, True
    index.train(items)
    index.add(items)
    index.nprobe = _CLUSTERS_SEARCHED
    highest, places = index.search(queries, count)
    return places, highest


def crowding(queries: Floats, items: Floats) -> tuple[Floats, Floats]:
    """Return each query's highest dot product, and the mean of its highest few, which CSLS takes off."""
    highest = nearest(queries, items, _CSLS_NEIGHBOURS)[1]
    return highest[:, 0], highest.mean(axis=1)


@kernel
def _best_left(similarities: Floats, handicaps: Floats, kept: float, states: Ints, best: Ints) -> None:
    for row in range(len(similarities)):
        most, state = np.float32(-np.inf), states[row]
        for column in range(len(handicaps)):
            if similarities[row, column] - handicaps[column] > most:
                state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
                if state >> np.uint64(40) < kept * 2**24:
                    most, best[row] = similarities[row, column] - handicaps[column], column


def best_by_csls(queries: Floats, items: Floats, crowded: Floats, kept: float = 1.0, seed: int = 0) -> Ints:
    """Return each query's best item, with items that are near everything marked down (Conneau et al. 2018).

    `crowded` is the items' mean from `crowding`. Each query sees a random share `kept` of the items.
    """
    best, handicaps = np.zeros(len(queries), np.int64), crowded / 2
    states = np.random.default_rng(seed).integers(0, 2**63, len(queries), np.uint64)
    _in_blocks(queries, items, lambda rows, block: _best_left(block, handicaps, kept, states[rows], best[rows]))
    return best
