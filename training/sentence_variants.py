"""Gold documents, and seeded variants of them that look like the documents people really have."""

import random
import re
import string
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bitextkit.formats.bitexts.read import read_beads
from bitextkit.formats.documents.subtitles.read import read_times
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
    texts = read_lines(path)
    times = path.with_name(f"{path.name}-time")
    nothing = [None] * len(texts)
    vectors = encoder.encode(texts) if encoder else nothing
    return list(map(Line, texts, read_times(times) if times.exists() else nothing, vectors))


def read_blocks(source_path, encoder):
    source, target = read_side(source_path, encoder), read_side(source_path.with_suffix(".tgt"), encoder)
    gold = read_beads(source_path.with_suffix(".gold"))
    beads = {(bead.source, bead.target) for bead in gold}
    unpaired_sources = {number for bead in gold if not bead.target for number in bead.source}
    unpaired_targets = {number for bead in gold if not bead.source for number in bead.target}
    cuts = [*_cuts(sorted(filter(all, beads))), (len(source), len(target))]
    blocks = []
    for (top, left), (bottom, right) in pairwise(cuts):
        sources, targets = tuple(range(top, bottom)), tuple(range(left, right))
        if unpaired_sources.issuperset(sources) and unpaired_targets.issuperset(targets):
            blocks += [Block([line], []) for line in source[top:bottom]]
            blocks += [Block([], [line]) for line in target[left:right]]
        else:
            known = (sources, targets) in beads and [len(sources), len(targets)] in SHAPES.tolist()
            blocks.append(Block(source[top:bottom], target[left:right], known))
    return blocks


def _cuts(beads):
    """Return the points that none of the sorted two-sided beads crosses."""
    cuts = [(0, 0)]
    source_reach = target_reach = 0
    lowest_to_come = np.minimum.accumulate([min(targets) for _, targets in beads][::-1])[::-1]
    for (sources, targets), lowest_target in zip(beads, lowest_to_come.tolist(), strict=True):
        if min(sources) >= source_reach and lowest_target >= target_reach:
            cuts += [(source_reach, target_reach), (min(sources), lowest_target)]
        source_reach, target_reach = max(source_reach, max(sources) + 1), max(target_reach, max(targets) + 1)
    return [*cuts, (source_reach, target_reach)]


def only(blocks, side):
    """Return one side's lines, each unpaired."""
    return [Block([], [line]) if side else Block([line], []) for block in blocks for line in block[side]]


def unrelated(first, second):
    """Interleave one passage's source with another's target."""
    sides = only(first, 0), only(second, 1)
    placed = [(n / len(side), block) for side in sides for n, block in enumerate(side)]
    return [block for _, block in sorted(placed, key=lambda item: item[0])]


def turned_round(blocks):
    return [Block(block.target, block.source, block.known) for block in blocks]


def with_omissions(blocks, rng):
    out = []
    start = 0
    while start < len(blocks):
        kept = rng.randint(15, 120)
        lost = rng.choice([1, 1, 1, 2, 3, 6, 20])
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
        block._replace(target=[line._replace(text=line.text.translate(cipher)) for line in block.target])
        for block in blocks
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
        commonest = Counter(word for line in lines for word in line.text.split()).most_common(500)
        words, counts = zip(*commonest, strict=True)
        texts = (" ".join(rng.choices(words, counts, k=int(rng.lognormvariate(2.5, 0.6)) + 2)) for _ in range(count))
        sides.append([rng.choice(lines)._replace(text=text) for text in texts])
    whole = [Block(*sides)]
    return unrelated(whole, whole)


def with_labels(blocks, rng):
    """Open some beads with a verse number or a speaker, now and then on one side only."""
    speakers = ["ANA:", "BERTO:", "CARLOS:", "DALISAY:"] if rng.random() < 0.5 else None
    out = []
    for number, block in enumerate(blocks):
        label = rng.choice(speakers) if speakers else number % 60 + 1
        labelled = rng.random() < 0.5
        sides = [
            [side[0]._replace(text=f"{label} {side[0].text}"), *side[1:]]
            if side and labelled and rng.random() < 0.95
            else side
            for side in block[:2]
        ]
        out.append(Block(*sides, block.known))
    return out


def with_headings(blocks, rng, rate):
    """Give one side headings, made of a few words of the sentence that follows. Some are on the other side too."""
    side = rng.randrange(2)
    out = []
    for number, block in enumerate(blocks):
        if block.source and block.target and (number == 0 or rng.random() < rate):
            share = rng.uniform(0.1, 0.5)
            headings = [[_heading(lines[0], share)] for lines in block[:2]]
            if rng.random() < 0.85:
                headings[1 - side] = []
            out.append(Block(*headings))
        out.append(block)
    return out


def _heading(line, share):
    words = re.findall(r"\w+" if " " in line.text else r"\w", line.text) or ["A"]
    kept = words[: 1 + int(share * len(words))][:8]
    return line._replace(text=(" " if " " in line.text else "").join(kept).title())


def with_strays(blocks, rng):
    """Put captions, asides and the noise of OCR between beads, on either side. Other such lines are true text."""
    lines = [[line for block in blocks for line in block[side]] for side in (0, 1)]
    out = []
    for block in blocks:
        side = rng.randrange(2)
        luck = rng.random()
        if luck < 0.04 and lines[side]:
            strays = [_stray(rng.choice(lines[side]), rng) for _ in range(rng.choice([1, 1, 1, 2, 3]))]
            out += only([Block(strays, strays)], side)
        elif luck < 0.07 and len(block.source) == len(block.target) == 1:
            block = block._replace(**{Block._fields[side]: _broken(block[side][0], rng)})
        out.append(block)
    return out


def _stray(line, rng):
    heading = _heading(line, rng.uniform(0.1, 0.5)).text
    noise = " ".join(rng.choices("*^-_.,:;!/ifmrt", k=rng.randint(1, 5)))
    return line._replace(text=rng.choice([heading, heading, heading, f"{heading}.", f"({heading})", noise]))


def _broken(line, rng):
    """Return a sentence as two lines, of which one looks like a heading, an aside or noise."""
    words = line.text.split()
    if len(words) < 6:
        return [line]
    size = rng.randint(1, len(words) // 3)
    head, after_head, before_tail, tail = map(" ".join, (words[:size], words[size:], words[:-size], words[-size:]))
    with_heading = head, after_head[0].upper() + after_head[1:]
    texts = rng.choice([with_heading, with_heading, (f"{before_tail}.", f"({tail})"), (line.text, "...")])
    return [line._replace(text=text) for text in texts]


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
        blocks = rng.choice(documents)
        size = rng.choice([5, 10, 20, 40, 80])
        start = rng.randrange(max(len(blocks) - size, 1))
        yield blocks[start : start + size]


class GoldCorpus(NamedTuple):
    sides: tuple
    points: np.ndarray
    """Between the blocks."""
    known: np.ndarray
    weight: float
    """How much it counts in fitting the bead scores."""


def corpus(documents, rng=None, timed=False, weight=1.0):
    """Return None if a side is empty.

    With `rng`, paragraphs start at some borders between beads, and at a few places on one side only.
    """
    pairs = []
    for blocks in documents:
        shared = [bool(rng) and rng.random() < 0.3 for _ in blocks]
        sides = []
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
    return GoldCorpus(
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
    yield corpus([turned_round(with_omissions(blocks, rng)) for blocks in documents])
    yield corpus([without_cognates(blocks) for blocks in documents], rng)
    yield corpus([with_strangers(blocks, rng) for blocks in documents])
    yield corpus([with_labels(without_cognates(blocks), rng) for blocks in excerpts(documents, rng, 8)])
    if any(folder.glob("*-time")):
        yield corpus(documents, timed=True, weight=4)
        for error in (0.2, 0.4, 0.8):
            yield corpus([retimed(without_cognates(blocks), rng, error) for blocks in documents], timed=True, weight=2)
    strangers = [unrelated(first, second) for first, second in pairwise(excerpts(documents, rng, 3))]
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
        pair = unrelated(*(rng.sample(plain, min(size, len(plain))) for _ in range(2)))
        yield corpus([without_cognates(without_punctuation(pair))])
        yield corpus([without_cognates(without_punctuation(plain[:size]))])
    # Much text of few words is where a wrong alignment can best teach itself a lexicon.
    if all(" " in line.text for line in plain[0].source + plain[0].target):
        yield corpus([without_cognates(without_punctuation(scrambled(plain, rng, 700)))])
    yield corpus([with_headings(blocks, rng, 0.05) for blocks in excerpts(documents, rng, 8)])
    for number, blocks in enumerate(excerpts(documents, rng, 6)):
        yield corpus([with_headings(blocks, rng, 0.03)], rng if number % 2 else None)
    yield corpus([with_strays(blocks, rng) for blocks in documents])
