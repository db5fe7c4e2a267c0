"""Nearest neighbours by cosine, in blocks, so that the whole matrix of similarities never exists.

CSLS (Conneau et al. 2018) marks down items that are near everything:

    csls(x, y) = 2 cos(x, y) - r(x) - r(y)

The radius r is a vector's mean cosine with its 10 nearest neighbours on the other side.
"""

from collections.abc import Callable

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.errors import neural
from bitextkit.core.kernel import kernel
from bitextkit.core.threads import parallel_map, thread_count
from bitextkit.vectors.backends.devices import gpu_library, memory_of

_CELLS_AT_ONCE = 500_000
_FEWEST_ROWS = 128
# A block of similarities on a device takes 512 MB.
_QUERIES_ON_DEVICE = 2048
_ITEMS_ON_DEVICE = 65_536
_CSLS_NEIGHBOURS = 10
_CLUSTERS_SEARCHED = 24
# Knuth's linear congruential generator, of whose 64 bits the highest are used.
_MULTIPLIER = np.uint64(6364136223846793005)
_INCREMENT = np.uint64(1442695040888963407)
_RANDOM_BITS = 24


def unit(vectors: Floats) -> Floats:
    """Scale each row to length 1. A row of zeros stays."""
    vectors = vectors.astype(np.float32, copy=False)
    squared_lengths = np.einsum("ij,ij->i", vectors, vectors)
    return vectors / np.sqrt(squared_lengths + np.float32(1e-30))[:, None]


@kernel
def _keep_highest(similarities: Floats, columns: Ints, highest: Floats) -> None:
    """Insert each row's values into its sorted row of `highest`, and their positions into `columns`."""
    last = highest.shape[1] - 1
    for row in range(len(similarities)):
        for column in range(similarities.shape[1]):
            value = similarities[row, column]
            if value > highest[row, last]:
                rank = last
                while rank and value > highest[row, rank - 1]:
                    highest[row, rank] = highest[row, rank - 1]
                    columns[row, rank] = columns[row, rank - 1]
                    rank -= 1
                highest[row, rank] = value
                columns[row, rank] = column


def _in_blocks(queries: Floats, items: Floats, work: Callable[[slice, Floats], None]) -> None:
    """Call `work` with each run of queries and their dot products with all items."""
    step = max(_CELLS_AT_ONCE // len(items), _FEWEST_ROWS)
    blocks = [slice(start, start + step) for start in range(0, len(queries), step)]
    list(parallel_map(lambda rows: work(rows, queries[rows] @ items.T), blocks))


def nearest(queries: Floats, items: Floats, count: int) -> tuple[Ints, Floats]:
    """Return the positions and dot products of each query's best `count` items, the best first."""
    shape = len(queries), min(count, len(items))
    positions = np.zeros(shape, np.int64)
    highest = np.full(shape, -np.inf, np.float32)
    _in_blocks(queries, items, lambda rows, block: _keep_highest(block, positions[rows], highest[rows]))
    return positions, highest


def nearest_on_device(queries: Floats, items: Floats, count: int, device: str) -> tuple[Ints, Floats]:
    """Like `nearest`, with torch, in float32. Only a block of each side and each query's best are on the device."""
    torch = gpu_library("torch")
    shape = len(queries), min(count, len(items))
    with memory_of(device):
        positions = torch.zeros(shape, dtype=torch.int64, device=device)
        highest = torch.full(shape, -np.inf, dtype=torch.float32, device=device)
        for first_item in range(0, len(items), _ITEMS_ON_DEVICE):
            item_block = torch.tensor(items[first_item : first_item + _ITEMS_ON_DEVICE], device=device).float()
            for first_query in range(0, len(queries), _QUERIES_ON_DEVICE):
                rows = slice(first_query, first_query + _QUERIES_ON_DEVICE)
                query_block = torch.tensor(queries[rows], device=device).float()
                best = (query_block @ item_block.T).topk(min(count, len(item_block)))
                merged = torch.cat([highest[rows], best.values], dim=1).topk(shape[1])
                candidates = torch.cat([positions[rows], best.indices + first_item], dim=1)
                highest[rows] = merged.values
                positions[rows] = candidates.gather(1, merged.indices)
        return positions.cpu().numpy(), highest.cpu().numpy()


def roughly_nearest(queries: Floats, items: Floats, count: int) -> tuple[Ints, Floats]:
    """Like `nearest`, but search only the nearest clusters of a Faiss index. A missing neighbour is -1."""
    faiss = neural("faiss")
    faiss.omp_set_num_threads(thread_count())
    clusters = int(2 * len(items) ** 0.5)
    index = faiss.index_factory(items.shape[1], f"IVF{clusters},SQ8", faiss.METRIC_INNER_PRODUCT)
    index.cp.min_points_per_centroid = 1
    index.cp.max_points_per_centroid = 50
    index.cp.spherical = True
    index.train(items)
    index.add(items)
    index.nprobe = _CLUSTERS_SEARCHED
    highest, positions = index.search(queries, count)
    return positions, highest


def csls_radius(queries: Floats, items: Floats) -> tuple[Floats, Floats]:
    """Return each query's radius among the items, and its highest dot product, which the same search gives."""
    _, highest = nearest(queries, items, _CSLS_NEIGHBOURS)
    return highest.mean(axis=1), highest.max(axis=1)


@kernel
def _best_with_dropout(similarities: Floats, penalties: Floats, keep: float, seeds: Ints, best: Ints) -> None:
    """A lot is drawn only for a column that would be the best so far, which is the same as drawing for all."""
    for row in range(len(similarities)):
        highest = np.float32(-np.inf)
        state = seeds[row]
        for column in range(len(penalties)):
            score = similarities[row, column] - penalties[column]
            if score > highest:
                state = state * _MULTIPLIER + _INCREMENT
                if state >> np.uint64(64 - _RANDOM_BITS) < keep * 2**_RANDOM_BITS:
                    highest = score
                    best[row] = column


def best_by_csls(queries: Floats, items: Floats, item_radii: Floats, keep: float = 1.0, seed: int = 0) -> Ints:
    """Return each query's best item by CSLS. A query sees each item with the probability `keep`."""
    best = np.zeros(len(queries), np.int64)
    penalties = item_radii / 2
    seeds = np.random.default_rng(seed).integers(0, 2**63, len(queries), np.uint64)
    _in_blocks(queries, items, lambda rows, block: _best_with_dropout(block, penalties, keep, seeds[rows], best[rows]))
    return best
