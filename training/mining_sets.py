"""Seeded mining problems of many shapes, made from openly licensed text."""

import random
import string
from typing import NamedTuple

from bitextkit.formats.io.reading import read_lines

DEV_SETS = [
    "belopsem-oci-es",
    "made-bible-tgl-ceb",
    "made-bible-eng-mya",
    *(f"made-news-{code}-eng" for code in ("tgl", "urd", "mya")),
]
CORPORA = [
    "words/czenali-en-cs/dev", "words/kftt-ja-en/train", "words/helfi-grc-fi/train", "corpora/wiki-urd-eng/train",
    "corpora/talpco-eng-mya/train", "mining/made-bible-tgl-ceb/seed", "mining/made-bible-eng-mya/seed",
]  # fmt: skip
POOL = 1500  # The pairs of each corpus that are mined, and so encoded. The others are seed text.
CIPHER = str.maketrans(string.ascii_letters, "ukpwazbqemrvhtijcfdlynxsogUKPWAZBQEMRVHTIJCFDLYNXSOG")


class Line(NamedTuple):
    text: str
    key: object
    """The same for a sentence and its translation."""
    group: int = 0


class Problem(NamedTuple):
    name: str
    sides: tuple
    seed: tuple
    """Parallel text, as pairs."""
    ciphered: bool = False
    """Whether the target's spelling is hidden from the engine."""


def parallel_text(data, stem):
    files = [path for side in ("src", "tgt") for path in data.glob(f"{stem}.{side}*")]
    return tuple(zip(*map(read_lines, files), strict=True))


def dev_set(data, name):
    partners = dict(line.split("\t") for line in read_lines(data / "mining" / name / "dev.gold"))
    rows = [
        [line.split("\t", 1) for line in read_lines(data / "mining" / name / f"dev.{side}")] for side in ("src", "tgt")
    ]
    sides = (
        [Line(text, (1, partners[key]) if key in partners else (0, key)) for key, text in rows[0]],
        [Line(text, (1, key)) for key, text in rows[1]],
    )
    return Problem(name, sides, parallel_text(data, f"mining/{name}/seed"))


def _hidden(pairs, rng, share, document):
    """Keep a share of the pairs whole, and one side of each other pair."""
    sides = [], []
    lean = rng.choice([0.5, 0.5, 0.5, 0.2, 0.8])
    for number, pair in enumerate(pairs):
        for side in (0, 1) if rng.random() < share / (2 - share) else [rng.random() < lean]:
            sides[side].append(Line(pair[side], number, number // document))
    return sides


def _thinned(problem, rng, size, share):
    """Return a smaller problem with the given share of pairs."""
    lines = [{line.key: line for line in side} for side in problem.sides]
    whole = [key for key in lines[0] if key in lines[1]]
    chosen = rng.sample(whole, min(len(whole), round(size * share)))
    alone = [[key for key in lines[n] if key not in lines[1 - n]] for n in (0, 1)]
    keys = [chosen + rng.sample(side, min(len(side), size - len(chosen))) for side in alone]
    return problem._replace(sides=tuple([lines[n][key] for key in keys[n]] for n in (0, 1)))


def problems(data):
    rng = random.Random(0)
    for name in DEV_SETS:
        whole = dev_set(data, name)
        yield from {whole.seed: whole, (): whole._replace(seed=())}.values()
        yield _thinned(whole, rng, 3000, 0)
        yield _thinned(whole, rng, 2500, 0.02)
        # In news, a sentence's neighbours are easily taken for its translation.
        yield from (_thinned(whole, rng, 400, share) for share in (0.05, 0.1, 0.1) if "news" in name)
        for size in (3, 4, 6, 10, 20, 50, 150, 400) * (1 if whole.seed else 2):
            yield _thinned(whole, rng, size, rng.choice([0, 0.1, 0.3, 0.3, 0.6, 0.9]))._replace(
                seed=whole.seed[: rng.choice([0, 500])]
            )
    for stem in CORPORA:
        pairs = parallel_text(data, stem)
        pool = pairs[: min(POOL, len(pairs) * 2 // 3)]
        rest = pairs[len(pool) :]
        shapes = [(POOL, share, seed) for share in (0, 0.03, 0.1, 0.4) for seed in (0, 300, 5000)]
        shapes += [(POOL, 0.9, 0), (POOL // 2, 1, 300)]
        shapes += [
            (size, rng.choice([0, 0.2, 0.5, 0.9]), rng.choice([0, 300, 5000]))
            for size in (5, 8, 12, 20, 40, 100, 300) * 2
        ]
        for size, share, seed in shapes:
            start = rng.randrange(max(len(pool) - size, 1))
            document = rng.choice([POOL, POOL, POOL, 12, 60])
            sides = _hidden(pool[start : start + size], rng, share, document)
            if all(sides):
                yield Problem(stem, sides, rest[:seed], ciphered=rng.random() < 0.2)
