"""Gold documents, and seeded variants of them that look like the documents people really have."""

import random
import re
import string
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bitextkit.formats.bitexts.read import read_beads
from bitextkit.formats.documents.subtitles import read_times
from bitextkit.formats.io.reading import read_lines
from bitextkit.results.document import Document, DocumentPair
from bitextkit.sentences.inputs.embeddings import sentence_vectors
from bitextkit.sentences.inputs.layout import Layout
from bitextkit.sentences.lattice.band import SHAPES


class Block(NamedTuple):
    """A gold bead, or a stretch whose gold the lattice cannot express (`known` is false)."""

    source: list
    target: list
    known: bool = True


class Line(NamedTuple):
    text: str
    time: tuple | None
    vector: np.ndarray | None
    """Of the text as it was read, whatever a variant does to it."""


def read_side(path, encoder):
    texts, times = read_lines(path), path.with_name(f"{path.name}-time")
    nothing = [None] * len(texts)
    vectors = encoder.encode(texts) if encoder else nothing
    return list(map(Line, texts, read_times(times) if times.exists() else nothing, vectors))


def read_blocks(source_path, encoder):
    source, target = read_side(source_path, encoder), read_side(source_path.with_suffix(".tgt"), encoder)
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


def with_strangers(blocks, rng):
    """Replace the middle of the text by two passages that do not translate each other."""
    size = min(rng.randint(5, 30), len(blocks) // 6)
    start = len(blocks) // 2 - size
    first, second = blocks[start : start + size], blocks[start + size : start + 2 * size]
    return [*blocks[:start], *unrelated(first, second), *blocks[start + 2 * size :]]


def without_cognates(blocks):
    cipher = str.maketrans(string.ascii_letters, "qwertyuiopasdfghjklzxcvbnmQWERTYUIOPASDFGHJKLZXCVBNM")
    return [
        block._replace(target=[s._replace(text=s.text.translate(cipher)) for s in block.target]) for block in blocks
    ]


def without_punctuation(blocks):
    def bare(line):
        return line._replace(text=" ".join(re.findall(r"\w+", line.text)).capitalize() + ".")

    return [Block(list(map(bare, source)), list(map(bare, target)), known) for source, target, known in blocks]


def scrambled(blocks, rng, count):
    """Return unrelated text of any length, made of the commonest words in random order."""
    sides = []
    for side in (0, 1):
        lines = [line for block in blocks for line in block[side]]
        words, counts = zip(
            *Counter(word for line in lines for word in line.text.split()).most_common(500), strict=True
        )
        texts = (" ".join(rng.choices(words, counts, k=int(rng.lognormvariate(2.5, 0.6)) + 2)) for _ in range(count))
        sides.append([rng.choice(lines)._replace(text=text) for text in texts])
    return unrelated(*([Block(*sides)],) * 2)


def with_labels(blocks, rng):
    """Open some beads with a verse number or a speaker, now and then on one side only."""
    speakers = ["ANA:", "BERTO:", "CARLOS:", "DALISAY:"] if rng.random() < 0.5 else None
    out = []
    for number, block in enumerate(blocks):
        label, labelled = rng.choice(speakers) if speakers else number % 60 + 1, rng.random() < 0.5
        sides = [
            [side[0]._replace(text=f"{label} {side[0].text}"), *side[1:]]
            if side and labelled and rng.random() < 0.95
            else side
            for side in block[:2]
        ]
        out.append(Block(*sides, block.known))
    return out


def retimed(blocks, rng, error):
    """Give the target another subtitler's times: each cue is off by about `error` seconds."""
    times = sorted({moment for block in blocks for line in block.target for moment in line.time})
    moved = dict(zip(times, sorted(moment + rng.gauss(0, error) * rng.expovariate(1) for moment in times), strict=True))
    return [
        block._replace(target=[line._replace(time=tuple(map(moved.get, line.time))) for line in block.target])
        for block in blocks
    ]


def excerpts(documents, rng, count):
    for _ in range(count):
        blocks, size = rng.choice(documents), rng.choice([5, 10, 20, 40, 80])
        start = rng.randrange(max(len(blocks) - size, 1))
        yield blocks[start : start + size]


class Corpus(NamedTuple):
    sides: tuple
    points: np.ndarray
    known: np.ndarray
    weight: float
    """How much it counts in fitting the bead scores."""


def corpus(documents, rng=None, timed=False, weight=1.0):
    """Return None if a side is empty.

    With `rng`, paragraphs start at some borders between beads, and at a few places on one side only.
    """
    pairs = []
    for blocks in documents:
        shared, sides = [bool(rng) and rng.random() < 0.3 for _ in blocks], []
        for side in (0, 1):
            lines = [
                (line, opens and not n)
                for block, opens in zip(blocks, shared, strict=True)
                for n, line in enumerate(block[side])
            ]
            starts = [n for n, (_, opens) in enumerate(lines) if opens or (rng and rng.random() < 0.03)]
            times = [line.time for line, _ in lines] if timed else ()
            vectors = np.array([line.vector for line, _ in lines]) if lines and lines[0][0].vector is not None else None
            sides.append(
                Document([line.text for line, _ in lines], paragraph_starts=starts, times=times, vectors=vectors)
            )
        pairs.append(DocumentPair(*sides))
    blocks = [block for document in documents for block in document]
    points = np.cumsum([(0, 0), *((len(block.source), len(block.target)) for block in blocks)], axis=0)
    if not points[-1].all():
        return None
    # Unrelated pairs are there for the confidence model; they would teach the bead scores that gaps are free.
    related = any(block.source and block.target for block in blocks)
    layout = Layout(pairs)
    return Corpus(
        layout.sides(vectors=sentence_vectors(layout, None)),
        points,
        np.array([block.known for block in blocks]),
        weight if related else 0.01,
    )


def variants(folder, seed, encoder=None):
    """Yield corpora made from the gold documents in `folder`, the unchanged one first."""
    rng = random.Random(f"{seed} {folder.parent.name}")
    documents = [read_blocks(path, encoder) for path in sorted(folder.glob("*.src"))]
    yield corpus(documents, weight=4)
    yield corpus([[Block(b.target, b.source, b.known) for b in with_omissions(blocks, rng)] for blocks in documents])
    yield corpus([without_cognates(blocks) for blocks in documents], rng)
    yield corpus([with_strangers(blocks, rng) for blocks in documents])
    yield corpus([with_labels(without_cognates(blocks), rng) for blocks in excerpts(documents, rng, 8)])
    if any(folder.glob("*-time")):
        yield corpus(documents, timed=True, weight=4)
        for error in (0.2, 0.4, 0.8):
            yield corpus([retimed(without_cognates(blocks), rng, error) for blocks in documents], timed=True, weight=2)
    strangers = [unrelated(a, b) for a, b in pairwise(excerpts(documents, rng, 3))]
    yield corpus([*(blocks[: len(blocks) // 2] for blocks in documents), *strangers])
    for number, blocks in enumerate(excerpts(documents, rng, 16)):
        if any(block.source and block.target for block in blocks):
            yield corpus([without_cognates(blocks) if number % 2 else blocks], rng if number % 3 == 0 else None)
    for number, blocks in enumerate(excerpts(documents, rng, 6)):
        start = number % 3 * len(blocks) // 3
        stop = start + len(blocks) // 4 + 1
        part = [*only(blocks[:start], number % 2), *blocks[start:stop], *only(blocks[stop:], number % 2)]
        if any(block.source and block.target for block in part):
            yield corpus([without_cognates(part) if number < 3 else part])
    blocks = max(documents, key=len)
    for number, size in enumerate([12, 25, 50, 100, len(blocks) // 2 - 1, len(blocks) // 2 - 2]):
        start = rng.randrange(len(blocks) - 2 * size)
        pair = unrelated(blocks[start + size : start + 2 * size], blocks[start : start + size])
        yield corpus([without_cognates(pair) if number % 2 else pair])
    # Without its punctuation and short lines, text has little to tell sentences apart, and chance pairs look best.
    plain = [
        block
        for block in blocks
        if block.source and block.target and all(len(line.text) > 15 for line in block.source + block.target)
    ]
    for size in (40, 150):
        pair = unrelated(*(rng.sample(plain, min(size, len(plain))) for _ in "st"))
        yield corpus([without_cognates(without_punctuation(pair))])
        yield corpus([without_cognates(without_punctuation(plain[:size]))])
    # Much text of few words is where a wrong alignment can best teach itself a lexicon.
    if all(" " in line.text for line in plain[0].source + plain[0].target):
        yield corpus([without_cognates(without_punctuation(scrambled(plain, rng, 700)))])
