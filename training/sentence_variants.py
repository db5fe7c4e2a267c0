"""Gold documents, and seeded variants of them that look like the documents people really have."""

import random
import string
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bitextkit.formats.files import read_lines
from bitextkit.formats.readers import read_beads
from bitextkit.sentences.band import SHAPES
from bitextkit.sentences.sides import Side


class Block(NamedTuple):
    """A gold bead, or a stretch whose gold the lattice cannot express (`known` is false)."""

    source: list
    target: list
    known: bool = True


def read_blocks(source_path):
    source, target = (
        [line.strip() or "." for line in read_lines(source_path.with_suffix(s))] for s in (".src", ".tgt")
    )
    gold = read_beads(source_path.with_suffix(".gold"))
    beads = {(bead.source, bead.target) for bead in gold}
    nulls = [{n for bead in gold if not bead[1 - side] for n in bead[side]} for side in (0, 1)]
    paired = sorted((a, b) for a, b in beads if a and b)
    # The alignment can be cut wherever no bead crosses.
    cuts, reach = [(0, 0)], (0, 0)
    lowest = np.minimum.accumulate([min(b) for _, b in paired][::-1])[::-1]
    for (a, b), low in zip(paired, lowest.tolist(), strict=True):
        if min(a) >= reach[0] and low >= reach[1]:
            cuts += [reach, (min(a), low)]
        reach = max(reach[0], max(a) + 1), max(reach[1], max(b) + 1)
    blocks = []
    for (i, j), (k, m) in pairwise([*cuts, reach, (len(source), len(target))]):
        a, b = tuple(range(i, k)), tuple(range(j, m))
        if nulls[0].issuperset(a) and nulls[1].issuperset(b):
            blocks += [Block([source[n]], []) for n in a] + [Block([], [target[n]]) for n in b]
        else:
            blocks.append(Block(source[i:k], target[j:m], (a, b) in beads and [k - i, m - j] in SHAPES.tolist()))
    return blocks


def only(blocks, side):
    return [Block([s], []) if side == 0 else Block([], [s]) for block in blocks for s in block[side]]


def unrelated(first, second):
    """Interleave one passage's source with another's target."""
    sides = only(first, 0), only(second, 1)
    placed = [(n / len(side), block) for side in sides for n, block in enumerate(side)]
    return [block for _, block in sorted(placed, key=lambda item: item[0])]


def with_omissions(blocks, rng):
    out, start = [], 0
    while start < len(blocks):
        kept, lost = rng.randint(15, 120), rng.choice([1, 1, 1, 2, 3, 6, 20])
        passage = blocks[start + kept : start + kept + lost]
        out += blocks[start : start + kept] + only(passage, rng.randrange(2))
        start += kept + lost
    return out


def without_cognates(blocks):
    cipher = str.maketrans(string.ascii_letters, "qwertyuiopasdfghjklzxcvbnmQWERTYUIOPASDFGHJKLZXCVBNM")
    return [block._replace(target=[s.translate(cipher) for s in block.target]) for block in blocks]


def excerpts(documents, rng, count):
    for _ in range(count):
        blocks, size = rng.choice(documents), rng.choice([5, 10, 20, 40, 80])
        start = rng.randrange(max(len(blocks) - size, 1))
        yield blocks[start : start + size]


class Corpus(NamedTuple):
    sides: tuple
    points: np.ndarray
    known: np.ndarray
    related: bool


def corpus(documents, rng=None):
    """With `rng`, paragraphs end at some borders between beads, and at a few places on one side only."""
    blocks = [block for document in documents for block in document]
    points = np.cumsum([(0, 0), *((len(block.source), len(block.target)) for block in blocks)], axis=0)
    shared = np.array([bool(rng) and rng.random() < 0.3 for _ in blocks])
    sides = []
    for side in (0, 1):
        sentences = [sentence for block in blocks for sentence in block[side]]
        ends = np.array([bool(rng) and rng.random() < 0.03 for _ in sentences], bool)
        ends[points[1:, side][shared] - 1] = True
        sides.append(Side.of(sentences, ends, [sum(len(block[side]) for block in document) for document in documents]))
    related = any(block.source and block.target for block in blocks)
    return Corpus(tuple(sides), points, np.array([block.known for block in blocks]), related)


def variants(folder, seed):
    """Yield corpora made from the gold documents in `folder`, the unchanged one first."""
    rng = random.Random(f"{seed} {folder.parent.name}")
    documents = [read_blocks(path) for path in sorted(folder.glob("*.src"))]
    yield corpus(documents)
    yield corpus([[Block(b.target, b.source, b.known) for b in with_omissions(blocks, rng)] for blocks in documents])
    yield corpus([without_cognates(blocks) for blocks in documents], rng)
    strangers = [unrelated(a, b) for a, b in pairwise(excerpts(documents, rng, 3))]
    yield corpus([*(blocks[: len(blocks) // 2] for blocks in documents), *strangers])
    for number, blocks in enumerate(excerpts(documents, rng, 16)):
        if any(block.source and block.target for block in blocks):
            yield corpus([without_cognates(blocks) if number % 2 else blocks], rng if number % 3 == 0 else None)
    blocks = max(documents, key=len)
    for number, size in enumerate([12, 25, 50, 100]):
        start = rng.randrange(len(blocks) - 2 * size)
        pair = unrelated(blocks[start + size : start + 2 * size], blocks[start : start + size])
        yield corpus([without_cognates(pair) if number % 2 else pair])
