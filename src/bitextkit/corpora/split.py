"""Cutting dev and test sets out of a corpus, so that neither a document nor a text is in two parts."""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np

from bitextkit.core.arrays import Bools, Ints
from bitextkit.core.errors import BitextkitError, counted, warn
from bitextkit.results.bitext import Bitext

PARTS = ("train", "dev", "test")
TRAIN, DEV, TEST = range(3)
LEFT_OUT = -1
_LONGEST_STRETCH = 100
_STRETCHES_IN_A_SET = 10


def _groups(corpus: Bitext, by_name: bool, stretch: int) -> tuple[Ints, list[str]]:
    """Return the number of each pair's group, and the groups' names. A stretch of pairs stands in for a document."""
    numbers: dict[str, int] = {}
    names = (
        (by_name and (source or target)) or f"\0{row // stretch}"
        for row, (source, target) in enumerate(corpus.document_names())
    )
    groups = np.fromiter((numbers.setdefault(name, len(numbers)) for name in names), np.int32, len(corpus))
    return groups, list(numbers)


def _choose(free: Sequence[int], sizes: Sequence[int], wanted: int, spared: int) -> list[int]:
    """Return groups that have about `wanted` pairs, and leave at least `spared` groups."""
    most = len(free) - spared
    chosen: list[int] = []
    lacking = wanted
    for group in free:
        if sizes[group] <= lacking and len(chosen) < most:
            chosen.append(group)
            lacking -= sizes[group]
    if wanted and len(chosen) < most:
        smallest = min(set(free).difference(chosen), key=lambda group: (sizes[group], group))
        if not chosen or sizes[smallest] < 2 * lacking:
            chosen.append(smallest)
    return chosen


def _parts_of_groups(names: Sequence[str], sizes: Sequence[int], dev: int, test: int) -> Ints:
    """Groups are taken in the order of their names' hashes, which does not depend on the order of the inputs."""
    hashes = [blake2b(name.encode(errors="surrogatepass"), digest_size=8).digest() for name in names]
    order = sorted(range(len(names)), key=hashes.__getitem__)
    parts = np.full(len(names), TRAIN, np.int8)
    parts[_choose(order, sizes, test, spared=1 + bool(dev))] = TEST
    parts[_choose([group for group in order if parts[group] == TRAIN], sizes, dev, spared=1)] = DEV
    return parts


def shares_a_side(hashes: Sequence[Ints], others: Ints) -> Bools:
    """`hashes` are those of the sources and of the targets, and `others` those of any texts."""
    source_hashes, target_hashes = hashes
    return np.isin(source_hashes, others) | np.isin(target_hashes, others)


def _overlaps(hashes: Sequence[Ints], parts: Ints, part: int, other: int) -> Bools:
    return (parts == part) & shares_a_side(hashes, np.concatenate([side[parts == other] for side in hashes]))


def split_by_document(corpus: Bitext, hashes: Sequence[Ints], dev: int, test: int) -> Ints:
    """Return each pair's part. A held-out pair that shares a side with another part is `LEFT_OUT`."""
    if dev + test >= len(corpus):
        raise BitextkitError(
            f"There are {counted(len(corpus), 'pair')}, and dev and test would take {dev + test:,}. Ask for fewer."
        )
    stretch = min(max(min(filter(None, (dev, test)), default=0) // _STRETCHES_IN_A_SET, 1), _LONGEST_STRETCH)
    groups, names = _groups(corpus, True, stretch)
    if len(names) < 1 + bool(dev) + bool(test):
        warn(f"The corpus has only {counted(len(names), 'document')}, so it is cut into stretches of pairs instead.")
        groups, names = _groups(corpus, False, stretch)
    elif any(name.startswith("\0") for name in names):
        warn("Pairs that do not name their documents are cut into stretches. A run's TMX names them; its TSV does not.")
    parts = _parts_of_groups(names, np.bincount(groups).tolist(), dev, test)[groups]
    is_stretch = np.array([name.startswith("\0") for name in names])[groups]
    # A stretch need not stay whole, so its pairs can go to train, where they may in turn overlap others.
    while True:
        overlaps = [_overlaps(hashes, parts, *both) for both in ((DEV, TRAIN), (TEST, TRAIN), (DEV, TEST))]
        overlapping = np.any(overlaps, axis=0)
        if not overlapping.any():
            return parts
        parts[overlapping] = np.where(is_stretch[overlapping], TRAIN, LEFT_OUT)
