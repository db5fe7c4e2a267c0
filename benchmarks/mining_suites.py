"""Mining sentences and pairing documents."""

import random
import shutil
from collections import defaultdict

from measure import cost_cells, ours, table, write_lines
from word_suites import reliability

import bitextkit as bk
from bitextkit.formats.bitexts.bucc import read_scored_pairs
from bitextkit.formats.io.reading import read_lines
from bitextkit.mining.published.margin import MARGIN_THRESHOLD

SEEDED = ["belopsem-hsb-de", "made-bible-tgl-ceb", "made-bible-eng-mya"]
SETS = ["belopsem-oci-es", *SEEDED, *(f"made-news-{code}-eng" for code in ("tgl", "urd", "mya"))]
METHODS = "auto munteanu smith stacc lexacc znlp karimi mahata bouamor gregoire leong chu".split()
SIDES = ("src", "tgt")


def _mine(options, name, *arguments, seed=True, threshold=0.5, env=None):
    """Return F1 at the default threshold and at the best, and the cost."""
    folder, output = options.data / "mining" / name, options.scratch / "mined"
    seeds = [folder / f"seed.{side}.gz" for side in SIDES]
    cost = ours(
        "mine", folder / "test.src", folder / "test.tgt", "--from", "bucc", "--to", "bucc-scores", "--threshold", "0",
        "-o", output, *(("--parallel", *seeds) if seed and seeds[0].exists() else ()), *arguments, env=env,
    )  # fmt: skip
    rows = read_scored_pairs(output)
    default, best = (
        bk.evaluate_mining(part, folder / "test.gold") for part in ([row for row in rows if row[2] >= threshold], rows)
    )
    return f"{default['f1']:.3f} ({best.get('best', best)['f1']:.3f})", cost


def accuracy(options):
    scores, right = [], []

    def rows():
        for name in SETS:
            f1, cost = _mine(options, name)
            gold = {row[:2] for row in read_scored_pairs(options.data / "mining" / name / "test.gold")}
            for *pair, score in read_scored_pairs(options.scratch / "mined"):
                scores.append(score)
                right.append(tuple(pair) in gold)
            yield name, f1, *cost_cells(cost), _mine(options, name, seed=False)[0] if name in SEEDED else ""

    table(
        "Mining with no model: test F1 (at the best threshold)",
        ["Set", "auto", "Seconds", "Peak MB", "Without the seed text"],
        rows(),
    )
    table(
        "Mining: scores against test gold",
        ["Score", "Pairs", "Mean score", "Share right"],
        reliability(scores, right, 0.1),
    )


def with_encoder(options):
    """Times nothing, so that the vectors may come from a cache. The small Occitan set saves most of the encoding."""
    labse, cache = ("--encoder", "labse"), options.vector_cache

    def rows():
        for name in [f"{SETS[0]}-small", *SETS[1:]]:
            margin, _ = _mine(
                options, name, "--method", "margin", *labse, seed=False, threshold=MARGIN_THRESHOLD, env=cache
            )
            unseeded = _mine(options, name, *labse, seed=False, env=cache)[0] if name == "made-bible-eng-mya" else ""
            alone = "" if name in SETS else _mine(options, name)[0]
            yield name, _mine(options, name, *labse, env=cache)[0], unseeded, alone, margin

    table("Mining with LaBSE", ["Set", "auto with LaBSE", "Without the seed text", "Without LaBSE", "margin"], rows())


def methods(options):
    def rows():
        for method in [*METHODS, "bouamor --judge bleu"]:
            results = [_mine(options, name, "--method", *method.split()) for name in SEEDED[::2]]
            yield f"`{method}`", *(f1 for f1, _ in results)

    table("Mining methods: test F1 (at the best threshold)", ["Method", *SEEDED[::2]], rows())


def _corpus(options, name):
    return [read_lines(options.data / f"corpora/{name}/train.{side}.gz") for side in SIDES]


def large(options):
    hansards, bible = _corpus(options, "hansards-en-fr"), _corpus(options, "bible-eng-mya")
    english, french = hansards
    half, output = len(english) // 2, options.scratch / "mined.tsv"
    verses = random.Random(0).sample(list(zip(*bible, strict=True)), 5000)

    def rows():
        for name, corpus, sides, is_parallel in [
            ("Hansards: unrelated halves, 20,000 of each", hansards, (english[:20_000], french[half:][:20_000]), False),
            ("Hansards: the first 100,000 pairs", hansards, (english[:100_000], french[:100_000]), True),
            ("English-Myanmar Bible: 5,000 verses", bible, list(zip(*verses, strict=True)), True),
        ]:
            files = [
                write_lines(options.scratch / side, random.Random(side).sample(lines, len(lines)))
                for side, lines in zip(SIDES, sides, strict=True)
            ]
            cost = ours("mine", *files, "--presplit", "-o", output)
            mined = read_scored_pairs(output)
            scores = bk.evaluate_mining(mined, zip(*corpus, strict=True))
            recall = f"{bk.evaluate_mining(mined, zip(*sides, strict=True))['recall']:.3f}" if is_parallel else ""
            yield name, f"{scores['predicted']:,}", f"{scores['precision']:.3f}", recall, *cost_cells(cost)

    table(
        "Mining shuffled corpora from nothing",
        ["Corpora", "Pairs", "Share that the corpus has", "Share of the distinct pairs found", "Seconds", "Peak MB"],
        rows(),
    )


def _hidden(options, sides, suffix=".txt", leave_out=True):
    """Write two dicts of documents under meaningless names, each less a twentieth. Return the folders and the gold."""
    rng, names, folders = random.Random(0), [], [options.scratch / f"{side} documents" for side in SIDES]
    for folder, documents in zip(folders, sides, strict=True):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        keys = rng.sample(sorted(documents), len(documents) - leave_out * len(documents) // 20)
        names.append(
            {key: write_lines(folder / f"{number}{suffix}", documents[key]) for number, key in enumerate(keys)}
        )
    return folders, [(names[0][key], names[1][key]) for key in names[0] if key in names[1]]


def _pair(options, folders, gold, *arguments):
    cost = ours("pair", *folders, "-o", options.scratch / "pairs.tsv", *arguments)
    return f"{bk.evaluate_pairs(options.scratch / 'pairs.tsv', gold)['f1']:.3f}", cost


def _collections(options):
    handbook = options.data / "documents/debian-handbook"
    for code in ("de-DE", "zh-CN"):
        pages = [{path.name: read_lines(path) for path in (handbook / side).iterdir()} for side in ("en-US", code)]
        yield f"debian-handbook, {code}", _hidden(options, pages, ".html", leave_out=False), ()
    for code in ("fil", "urd", "mya"):
        articles = defaultdict(list), defaultdict(list)
        for side, documents in zip(SIDES, articles, strict=True):
            lines = read_lines(options.data / f"retrieval/ntrex-{code}-eng.{side}")
            for key, line in zip(read_lines(options.data / "retrieval/ntrex.docids"), lines, strict=True):
                documents[key].append(line)
        yield f"NTREX articles, {code}", _hidden(options, articles), ("--presplit",)
    for name in ("news-si-en", "news-ta-en"):
        folder = options.data / "sentences" / name / "test"
        yield (
            name,
            _hidden(options, [{path.stem: read_lines(path) for path in folder.glob(f"*.{side}")} for side in SIDES]),
            ("--presplit",),
        )


def pairing(options):
    def rows():
        for name, (folders, gold), arguments in _collections(options):
            results = [_pair(options, folders, gold, "--by", way, *arguments) for way in ("content", "structure")]
            yield name, f"{len(gold):,}", *(cell for f1, cost in results for cell in (f1, cost_cells(cost)[0]))

    table(
        "Pairing with hidden names: F1",
        ["Documents", "Pairs", "By content", "Seconds", "By structure", "Seconds"],
        rows(),
    )


def many_documents(options):
    sides = _corpus(options, "hansards-en-fr")

    def rows():
        for count in (5000, 57_000):
            folders, gold = _hidden(options, [{n: lines[6 * n : 6 * n + 6] for n in range(count)} for lines in sides])
            f1, cost = _pair(options, folders, gold, "--by", "content", "--presplit")
            yield f"{count - count // 20:,}", f1, *cost_cells(cost)

    table(
        "Pairing Hansards passages of six sentences by content",
        ["Documents a side", "F1", "Seconds", "Peak MB"],
        rows(),
    )
