"""Cleaning: the junk that stays in a run's corpus, the true pairs that it costs, and its time."""

import random
import re
import shutil
from collections import Counter
from itertools import groupby

from chain_suites import write_books
from measure import ours, table, write_lines

from bitextkit.formats.io.reading import read_lines

DOCUMENTS = {
    "maint-guide, German": ("pdf/maint-guide.en.pdf", "pdf/maint-guide.de.pdf"),
    "maint-guide, Japanese": ("pdf/maint-guide.en.pdf", "pdf/maint-guide.ja.pdf"),
    "developers-reference, French": ("pdf/developers-reference.en.pdf", "pdf/developers-reference.fr.pdf"),
    "Handbook, German": ("debian-handbook/en-US", "debian-handbook/de-DE"),
    "Handbook, Chinese": ("debian-handbook/en-US", "debian-handbook/zh-CN"),
}
GUIDE_LANGUAGES = {"sw": "Swahili", "bn": "Bengali", "ja": "Japanese"}
TRUE_PAIRS = """ntrex-fil-eng ntrex-mya-eng ntrex-urd-eng ntrex-zho-eng ntrex-tha-eng ntrex-fra-eng flores-ceb-eng
    flores-mya-eng flores-urd-eng flores-tgl-ceb flores-ilo-tgl flores-war-tgl""".split()
REAL_LETTERS = 40
REPLACED_SHARE = 0.06
SPARE_LINES = 300


def _corpus(options, *arguments):
    output = options.scratch / "cleaned"
    shutil.rmtree(output, ignore_errors=True)
    ours("run", *arguments, "-o", output)
    return [tuple(line.split("\t")[:2]) for line in read_lines(output / "corpus.tsv")]


def _is_plain_junk(source, target):
    """This sees only the plainest junk, and shares no code with the product."""
    source_words, target_words = (re.findall(r"[^\W\d_]+", text.lower()) for text in (source, target))
    if not source_words or not target_words or source_words == target_words:
        return True
    overlap = len({*source_words} & {*target_words}) / len({*source_words, *target_words})
    is_near_copy = len(source_words) >= 6 and overlap >= 0.85
    return bool(is_near_copy or re.search(r"(\. ?){6}", source + target) or re.match(r"[•▪◦*–-]\s", source))


def _junk_cells(pairs):
    clean = [pair for pair in Counter(pairs) if not _is_plain_junk(*pair)]
    real = sum(sum(map(str.isalpha, source)) >= REAL_LETTERS for source, _ in clean)
    return f"{100 * (1 - len(clean) / len(pairs)):.1f}", f"{real:,}"


def junk(options):
    folder = options.data / "documents"
    inputs = {name: [folder / path for path in paths] for name, paths in DOCUMENTS.items()}
    site = folder / "opensource-guide/site"
    english = shutil.copytree(site, options.scratch / "guides", ignore=shutil.ignore_patterns(*GUIDE_LANGUAGES))
    inputs |= {f"Open Source Guides, {name}": [english, site / code] for code, name in GUIDE_LANGUAGES.items()}
    rows = (
        [name, *_junk_cells(_corpus(options, *paths, "--keep-all")), *_junk_cells(_corpus(options, *paths))]
        for name, paths in inputs.items()
    )
    table("Junk", ["Documents", "Junk with `--keep-all`, %", "Real pairs", "Junk, %", "Real pairs"], rows)


def _sides(options, name):
    return [list(read_lines(options.data / f"retrieval/{name}.{side}")) for side in ("src", "tgt")]


def _as_documents(options, name, sides):
    """NTREX has its articles. FLORES is one document."""
    is_ntrex = name.startswith("ntrex")
    articles = read_lines(options.data / "retrieval/ntrex.docids") if is_ntrex else [""] * len(sides[0])
    folders = [options.scratch / side for side in ("source", "target")]
    for folder, lines in zip(folders, sides, strict=True):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for number, (_, rows) in enumerate(groupby(zip(articles, lines, strict=False), lambda row: row[0])):
            write_lines(folder / f"{number}.txt", (line for _, line in rows))
    return *folders, "--presplit"


def true_pairs(options):
    def rows():
        for name in TRUE_PAIRS:
            sides = _sides(options, name)
            true = set(zip(*sides, strict=True))
            inputs = _as_documents(options, name, sides)
            before, after = (len(true & set(_corpus(options, *inputs, *flags))) for flags in (["--keep-all"], []))
            yield name, f"{len(true):,}", f"{before:,}", f"{after:,}", f"{100 * (before - after) / len(true):.2f}"

    table("True pairs", ["Set", "Different pairs", "Found with `--keep-all`", "Found", "Lost, %"], rows())


def replaced(options):
    """Some sentences give way to unrelated ones of about their length, from the end of the set."""

    def rows():
        for name in TRUE_PAIRS[:4]:
            rng = random.Random(1)
            sources, targets = _sides(options, name)
            spare = sources[-SPARE_LINES:]
            sources, targets = sources[:-SPARE_LINES], targets[:-SPARE_LINES]
            numbers = rng.sample(range(len(sources)), round(REPLACED_SHARE * len(sources)))
            for number in numbers:
                length = len(sources[number])
                sources[number] = min(rng.sample(spare, 4), key=lambda line, length=length: abs(len(line) - length))
            wrong = {(sources[number], targets[number]) for number in numbers}
            inputs = _as_documents(options, name, [sources, targets])
            yield (
                name,
                len(wrong),
                *(len(wrong & set(_corpus(options, *inputs, *flags))) for flags in (["--keep-all"], [])),
            )

    table("Replaced sentences", ["Set", "Replaced", "In the corpus with `--keep-all`", "In the corpus"], rows())


def speed(options):
    handbook = [options.data / "documents" / path for path in DOCUMENTS["Handbook, German"]]
    bible = write_books(options.data / "corpora/bible-tgl-ceb", options.scratch / "bible")

    def rows():
        for name, inputs in {"Handbook, German": handbook, "bible-tgl-ceb": bible}.items():
            command = "run", *inputs, "-o", options.scratch / name
            # They take turns, since the machine's speed drifts.
            turns = [(ours(*command, "--keep-all").seconds, ours(*command).seconds) for _ in range(5)]
            before, after = map(min, zip(*turns, strict=True))
            yield name, f"{before:.1f}", f"{after:.1f}", f"{100 * (after / before - 1):+z.0f}"

    table("Time", ["Documents", "Seconds with `--keep-all`", "Seconds", "Change, %"], rows())
