"""Seeded mining problems of many shapes, made from openly licensed text.

No sentence is used that is an answer of any mining set's test split. The Bibles hold two such splits, and for their
languages no chapter is used that has a verse in one.
"""

import random
import re
import string
from collections import Counter, defaultdict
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
BIBLES = ["bible-eng-mya", "bible-tgl-ceb", "bible-eng-tgl"]
NEWS = ["running-text/*.gz", "corpora/ntrex-more/*.gz", "retrieval/ntrex-tha-eng.src", "retrieval/ntrex-zho-eng.src"]
# Encoding is dear, so a simulated encoder stands in for the real one on these, the Bibles and the further news.
UNENCODED = ["words/helfi-grc-fi/train", "mining/made-bible-tgl-ceb/seed"]
POOL = 1500  # The pairs of each corpus that are mined, and so encoded. The others are seed text.
CIPHER = str.maketrans(string.ascii_letters, "ukpwazbqemrvhtijcfdlynxsogUKPWAZBQEMRVHTIJCFDLYNXSOG")
# For each corpus, its large problems: the pairs that they are made of, the share that is parallel, and the seed pairs.
LARGE = {
    "bible-eng-mya": [(9000, 0.06, 3000), (10_000, 0.03, 1000), (10_000, 0.15, 300), (9000, 0, 3000), (6000, 0.9, 0)],
    "bible-tgl-ceb": [(12_000, 0.05, 0), (10_000, 0.02, 2000), (12_000, 0, 0)],
    "bible-eng-tgl": [(25_000, 0.04, 300), (20_000, 0.01, 3000), (14_000, 0.1, 0), (12_000, 0.5, 0), (20_000, 0.97, 0)],
    "words/kftt-ja-en/train": [(9000, 0.1, 1000), (7000, 0.9, 300)],
    "words/helfi-grc-fi/train": [(6500, 0.1, 300), (6800, 0.8, 0)],
}
# The same for the English-Myanmar seed text, which is encoded and hidden in the dev split: share and seed pairs.
LARGE_ENCODED = [(0.06, 4000), (0.06, 0), (0.03, 1000), (0.1, 300), (0.15, 4000), (0.12, 0), (0, 4000), (0.6, 0)]
DATA_NAMES = [
    *(f"mining/{name}/dev" for name in DEV_SETS), *CORPORA, *(f"corpora/{name}/train" for name in BIBLES), *NEWS
]  # fmt: skip
_LIKE_ANOTHER_VERSE = 0.4  # The share of its word trigrams that it has in common with it.
_STOCK_PHRASE = 20  # A trigram that so many verses have says nothing.


class Line(NamedTuple):
    text: str
    key: object
    """The same for a sentence and its translation."""
    group: int = 0
    meaning: str = ""
    """What a simulated encoder reads in its place. If it is empty, the real one encodes the text."""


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


def _hidden(pairs, rng, share, document, encoded, lean=0.5):
    """Keep a share of the pairs whole, and one side of each other pair: the target with a chance of `lean`."""
    sides = [], []
    for number, pair in enumerate(pairs):
        for side in (0, 1) if rng.random() < share / (2 - share) else [rng.random() < lean]:
            sides[side].append(Line(pair[side], number, number // document, "" if encoded else pair[0]))
    return sides


def _thinned(problem, rng, size, share):
    """Return a smaller problem with the given share of pairs."""
    lines = [{line.key: line for line in side} for side in problem.sides]
    whole = [key for key in lines[0] if key in lines[1]]
    chosen = rng.sample(whole, min(len(whole), round(size * share)))
    alone = [[key for key in lines[n] if key not in lines[1 - n]] for n in (0, 1)]
    keys = [chosen + rng.sample(side, min(len(side), size - len(chosen))) for side in alone]
    return problem._replace(sides=tuple([lines[n][key] for key in keys[n]] for n in (0, 1)))


def _verses_outside(data, bible, splits):
    """Return the pairs of the chapters that have no verse in these splits of the Bible's mining set."""
    pairs = parallel_text(data, f"corpora/{bible}/train")
    chapters = [verse.rpartition(".")[0] for verse in read_lines(data / "corpora" / bible / "ids.gz")]
    paths = [path for split in splits for path in data.glob(f"mining/made-{bible}/{split}.[st]*")]
    held_out = {line.split("\t", 1)[1] for path in paths for line in read_lines(path)}
    barred = {chapter for chapter, pair in zip(chapters, pairs, strict=True) if held_out.intersection(pair)}
    return [pair for chapter, pair in zip(chapters, pairs, strict=True) if chapter not in barred]


def _distinct(pairs):
    """Leave out each pair whose source is much like an earlier one, as its target would translate both."""
    holders = defaultdict(list)
    for number, pair in enumerate(pairs):
        words = re.findall(r"\w+", pair[0].lower())
        trigrams = set(zip(words, words[1:], words[2:], strict=False))
        shared = Counter(earlier for trigram in trigrams for earlier in holders[trigram][:_STOCK_PHRASE])
        if max(shared.values(), default=0) < _LIKE_ANOTHER_VERSE * len(trigrams):
            yield pair
        for trigram in trigrams:
            holders[trigram].append(number)


def _large_problems(data, rng):
    for name, shapes in LARGE.items():
        pairs = list(_distinct(_verses_outside(data, name, ["test"]) if name in BIBLES else parallel_text(data, name)))
        for size, share, seed in shapes:
            start = rng.randrange(len(pairs))
            turned = pairs[start:] + pairs[:start]
            mined = turned[seed : seed + size]
            yield Problem(name, _hidden(mined, rng, share, size, encoded=False), tuple(turned[:seed]))
    dev = dev_set(data, "made-bible-eng-mya")
    in_piles = set(dev.seed)
    spare = tuple(pair for pair in _verses_outside(data, "bible-eng-mya", ["dev", "test"]) if pair not in in_piles)
    for share, seed in LARGE_ENCODED:
        base = dev if share else _thinned(dev, rng, 2000, 0)
        source, target = map(list.__add__, base.sides, _hidden(dev.seed, rng, share, len(dev.seed), encoded=True))
        yield Problem(dev.name, (source, target), tuple(rng.sample(spare, min(seed, len(spare)))))


def _news_problems(data, rng, answers):
    """NTREX in further languages, whose only evidence is names, numbers and loanwords."""
    english = read_lines(data / "retrieval/ntrex-fra-eng.tgt")
    for path in sorted(path for pattern in NEWS for path in data.glob(pattern)):
        pairs = list(filter(answers.isdisjoint, zip(english, read_lines(path), strict=True)))
        for size, share in [(1000, 0), (1800, 0.05), (1800, 0.1), (900, 0.1), (600, 0.3)]:
            start = rng.randrange(max(len(pairs) - size, 1))
            yield Problem(path.name, _hidden(pairs[start : start + size], rng, share, size, encoded=False), ())


def _reshuffled_news(data, rng):
    """The sentences that a news set's test split leaves, with other pairs hidden among them than in its dev split."""
    for code, ntrex_code in {"tgl": "fil", "urd": "urd", "mya": "mya"}.items():
        paths = data.glob(f"mining/made-news-{code}-eng/test.[st]*")
        held_out = {line.split("\t", 1)[1] for path in paths for line in read_lines(path)}
        stems = f"retrieval/ntrex-{ntrex_code}-eng", f"retrieval/flores-{code}-eng"
        pairs = [pair[::-1] for stem in stems for pair in parallel_text(data, stem) if held_out.isdisjoint(pair)]
        for share in (0, 0.05, 0.1, 0.1, 0.1, 0.15, 0.15, 0.2, 0.3):
            yield Problem(f"news-{code}", _hidden(pairs, rng, share, len(pairs), encoded=False), ())


def _scattered_verses(data, rng):
    """Piles of a middling size, to be mined from nothing. Verses from all over a Bible have few close rivals."""
    for name in ("bible-tgl-ceb", "bible-eng-tgl"):
        pairs = list(_distinct(_verses_outside(data, name, ["test"])))
        for size, share in [
            (1200, 0.06),
            (2000, 0.1),
            (2500, 0.06),
            (3000, 0),
            (4000, 0.03),
            (4000, 0.06),
            (7000, 0.06),
        ]:
            yield Problem(name, _hidden(rng.sample(pairs, size), rng, share, size, encoded=False), ())


def _clauses(pairs):
    """Cut the verses whose two sides have clauses of like lengths. Each text comes once."""
    seen = set()
    for pair in pairs:
        sides = [re.split(r"(?<=[,;:.?!]) ", text) for text in pair]
        clauses = list(zip(*sides, strict=True)) if len(sides[0]) == len(sides[1]) else []
        if all(0.55 < len(target) / (len(source) + 1) < 1.9 for source, target in clauses):
            for clause in clauses:
                keys = {(side, *re.findall(r"\w+", text.lower())) for side, text in enumerate(clause)}
                if seen.isdisjoint(keys):
                    yield clause
                seen |= keys


def _short_and_repetitive(data, rng):
    """Among many short sentences, a shared word or a set phrase is often chance."""
    for name in ("bible-tgl-ceb", "bible-eng-tgl"):
        pairs = list(_clauses(_verses_outside(data, name, ["test"])))
        for share in (0, 0.03, 0.4, 0.97):
            yield Problem(name, _hidden(pairs, rng, share, len(pairs), encoded=False), ())


def _all_problems(data, answers):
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
            lean = rng.choice([0.5, 0.5, 0.5, 0.2, 0.8])
            sides = _hidden(pool[start : start + size], rng, share, document, stem not in UNENCODED, lean)
            if all(sides):
                yield Problem(stem, sides, rest[:seed], ciphered=rng.random() < 0.2)
    yield from _large_problems(data, rng)
    yield from _news_problems(data, rng, answers)
    yield from _reshuffled_news(data, rng)
    yield from _scattered_verses(data, rng)
    yield from _short_and_repetitive(data, rng)


def _test_answers(data):
    answers = set()
    for folder in (gold.parent for gold in data.glob("mining/*/test.gold")):
        keys = zip(*(line.split("\t") for line in read_lines(folder / "test.gold")), strict=True)
        for side, side_keys in zip(("src", "tgt"), keys, strict=True):
            texts = dict(line.split("\t", 1) for line in read_lines(folder / f"test.{side}"))
            answers.update(texts[key] for key in side_keys)
    return answers


def problems(data):
    answers = _test_answers(data)
    for problem in _all_problems(data, answers):
        sides = tuple([line for line in side if line.text not in answers] for side in problem.sides)
        if all(sides):
            yield problem._replace(sides=sides, seed=tuple(filter(answers.isdisjoint, problem.seed)))
