"""The whole command: start-up, the first run's compilation, `run` on books and on many files, and `merge`."""

import statistics
import textwrap
from itertools import groupby

from measure import HERE, cost_cells, ours, table, write_lines

from bitextkit.formats.io.reading import read_lines

EXAMPLES = [HERE.parent / "examples" / side for side in ("english", "filipino")]


def start_up(options):
    page = [folder / "typhoon.txt" for folder in EXAMPLES]

    def median(*arguments):
        return f"{statistics.median(ours(*arguments).seconds for _ in range(5)):.2f}"

    cold = ours("run", *page, "-o", options.scratch / "out", env={"NUMBA_CACHE_DIR": str(options.scratch / "cache")})
    rows = [
        ["`--help`", median("--help")],
        ["`sentences` on a one-page pair", median("sentences", *page)],
        ["`run` on a one-page pair", median("run", *page, "-o", options.scratch / "out")],
        ["The first `run`, which compiles", f"{cold.seconds:.1f}"],
    ]
    table("Start-up", ["Command", "Seconds"], rows)


def write_books(corpus, folder):
    """Write a Bible as running text: a file a book, a paragraph a chapter, the source hard-wrapped."""
    verses = [verse.split(".") for verse in read_lines(corpus / "ids.gz")]
    for side in ("src", "tgt"):
        (folder / side).mkdir(parents=True, exist_ok=True)
        rows = zip(verses, read_lines(corpus / f"train.{side}.gz"), strict=True)
        for book, of_book in groupby(rows, lambda row: row[0][0]):
            chapters = [" ".join(text for _, text in chapter) for _, chapter in groupby(of_book, lambda row: row[0][1])]
            write_lines(
                folder / side / f"{book}.txt",
                (f"{textwrap.fill(text) if side == 'src' else text}\n" for text in chapters),
            )
    return folder / "src", folder / "tgt"


def books(options):
    def rows():
        for name in ("bible-tgl-ceb", "bible-eng-mya"):
            output = options.scratch / name / "out"
            cost = ours("run", *write_books(options.data / "corpora" / name, output.parent), "-o", output)
            yield (
                name,
                *(f"{len(read_lines(output / file)):,}" for file in ("corpus.tsv", "leftover.tsv")),
                *cost_cells(cost),
            )

    table("`run` on a Bible as running text", ["Corpus", "Pairs kept", "Rows left over", "Seconds", "Peak MB"], rows())


def many_files(options):
    """The same lines as one file a side, and in files of five lines."""
    corpus = options.data / "corpora" / "hansards-en-fr"
    folder = options.scratch / "many-files"
    for side in ("src", "tgt"):
        (folder / side).mkdir(parents=True)
        lines = read_lines(corpus / f"train.{side}.gz")[:100_000]
        write_lines(folder / f"{side}.txt", lines)
        for start in range(0, len(lines), 5):
            write_lines(folder / side / f"{start:06}.txt", lines[start : start + 5])

    def rows():
        for files, ending in (1, ".txt"), (20_000, ""):
            sides = folder / f"src{ending}", folder / f"tgt{ending}"
            cost = ours("run", *sides, "--presplit", "-o", folder / f"out-{files}")
            yield f"{files:,}", *cost_cells(cost), f"{cost.cpu_seconds / cost.seconds:.2f}"

    table("`run --presplit` on 100,000 lines", ["Files a side", "Seconds", "Peak MB", "Cores busy"], rows())


def merge(options):
    """Copies of a corpus, each with a number of its own in every sentence; the last repeats the first."""
    corpus = options.data / "corpora" / "bible-tgl-ceb"
    pairs = list(zip(*(read_lines(corpus / f"train.{side}.gz") for side in ("src", "tgt")), strict=True))

    def rows():
        for copies in (4, 40):
            lines = (f"{source} {copy % (copies - 1)}\t{target}" for copy in range(copies) for source, target in pairs)
            path = write_lines(options.scratch / "copies.tsv", lines)
            cost = ours("merge", path, "--memory", "800MB", "-o", options.scratch / "merged.tsv")
            yield f"{copies * len(pairs):,}", f"{path.stat().st_size / 1e6:,.0f}", *cost_cells(cost)

    table("`merge --memory 800MB`", ["Pairs", "MB of text", "Seconds", "Peak MB"], rows())
