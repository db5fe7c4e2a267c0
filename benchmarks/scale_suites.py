"""Large corpora within a memory limit: time, peak memory and accuracy as they grow."""

import os
import random
import re
import subprocess
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from itertools import chain, cycle, islice
from multiprocessing import get_context
from threading import Event, Thread

from measure import BITEXTKIT, cost_cells, measure, ours, peer_folder, table, write_lines

import bitextkit as bk
from bitextkit.formats.io.reading import read_lines

LIMIT = "--memory", "1GB"
_COPY, _COMMON = 347_614, 5_000


def _respelt(lines, common, copy):
    """Give a third of the rarer words a spelling that no other copy has, stems and endings included."""
    rng, letters, spellings = random.Random(copy), "abcdefghijklmnopqrstuvwxyz", {}
    cipher = str.maketrans(letters, "".join(rng.sample(letters, len(letters))))

    def spelt(word):
        if word not in spellings:
            spellings[word] = word if word in common or rng.random() > 1 / 3 else word.translate(cipher)
        return spellings[word]

    return (" ".join(map(spelt, line.split())) for line in lines)


def hansards(options, pairs, growing=False):
    """Write the gold test pairs, and then the Hansards over and over. In `growing` copies the vocabulary is new."""
    files = []
    for side in ("src", "tgt"):
        files.append(path := options.scratch / f"hansards-{pairs}-{growing}.{side}")
        if not path.exists():
            test = read_lines(options.data / f"words/hansards-en-fr/test.{side}")
            lines = read_lines(options.data / f"corpora/hansards-en-fr/train.{side}.gz")
            common = dict(Counter(chain.from_iterable(map(str.split, lines))).most_common(_COMMON))
            later = chain.from_iterable(_respelt(lines, common, n) for n in range(99)) if growing else cycle(lines)
            write_lines(path, islice(chain(test, lines, later), pairs))
    return files


def _aer(options, links):
    gold = options.data / "words/hansards-en-fr/test.gold"
    with links.open() as stream:
        head = write_lines(options.scratch / "head", map(str.strip, islice(stream, len(read_lines(gold)))))
    return f"{100 * bk.evaluate_words(head, gold)['aer']:.1f}"


def words(options):
    def rows():
        links, model = options.scratch / "links", options.scratch / "model"
        sizes = [
            (10_000, False),
            (100_000, False),
            (3 * _COPY, False),
            (3 * _COPY, True),
            (9 * _COPY, False),
            (9 * _COPY, True),
        ]
        for pairs, growing in sizes:
            files = hansards(options, pairs, growing)
            cost = ours("words", *files, "--tokenized", "-o", links, "--save-model", model, *LIMIT)
            sizes = re.findall(r"[\d,]{2,}", repr(bk.load_model(model)))
            yield (
                f"{pairs:,}",
                "growing" if growing else "repeated",
                " + ".join(sizes),
                _aer(options, links),
                *cost_cells(cost),
            )

    table("`words --memory 1GB`", ["Pairs", "Vocabulary", "Words", "AER", "Seconds", "Peak MB"], rows())


def beside_eflomal(options):
    """Our short run is repeated, since the first after a pause is often slower."""
    if not options.peers:
        return
    files, outputs = (
        hansards(options, 3 * _COPY),
        ("-f", options.scratch / "forward", "-r", options.scratch / "reverse"),
    )
    costs = [ours("words", *files, "--tokenized", "-o", options.scratch / "links", *LIMIT) for _ in range(3)]
    peer = measure(peer_folder() / "eflomal-align", "--overwrite", "-s", files[0], "-t", files[1], *outputs)
    rows = [
        (f"`words --memory 1GB`, run {n}", *cost_cells(own), f"{peer.seconds / own.seconds:.1f}")
        for n, own in enumerate(costs, 1)
    ]
    table(
        "1,042,842 pairs",
        ["Aligner", "Seconds", "Peak MB", "eflomal's time over it"],
        [*rows, ("eflomal", *cost_cells(peer), "")],
    )


def commands(options):
    def rows():
        files, output = hansards(options, 3 * _COPY, growing=True), options.scratch / "output"
        third = hansards(options, _COPY)
        for command, given in [
            ("score --tokenized", files),
            ("lexicon --tokenized", files),
            ("phrases --tokenized", third),
            ("phrases --tokenized --prune", third),
            ("words --tokenized --method fast-align", third),
            ("sentences --presplit", files),
            ("run --presplit", files),
        ]:
            name, *more = command.split()
            cost = ours(name, *given, *more, *LIMIT, "-o", output.with_name(name))
            yield f"`{command}`", f"{3 * _COPY if given is files else _COPY:,}", *cost_cells(cost)
            if name != "run":
                output.with_name(name).unlink()

    table("Other commands with `--memory 1GB`", ["Command", "Pairs", "Seconds", "Peak MB"], rows())


def cluster(options):
    def rows():
        files, first = hansards(options, _COPY), None
        for more in ([], [*LIMIT], ["--cluster", "local"]):
            cost = ours("words", *files, "--tokenized", "-o", links := options.scratch / "links", *more)
            first = first or links.read_bytes()
            yield f"`{' '.join(['words', *more])}`", *cost_cells(cost), "yes" if links.read_bytes() == first else "no"

    table("347,614 pairs", ["Command", "Seconds", "Peak MB of one process", "Same bytes"], rows())


def shares(options):
    """What a cluster can spread, and what stays with the process that drives it."""
    files, folder, sizes, done = hansards(options, 3 * _COPY, growing=True), options.scratch / "shards", [0], Event()

    def watch_disk():
        while not done.wait(2):
            with suppress(OSError):
                sizes.append(sum(file.stat().st_size for file in folder.glob("*/*")))

    folder.mkdir(exist_ok=True)
    Thread(target=watch_disk, daemon=True).start()
    before = os.times()
    with (
        ProcessPoolExecutor(2, get_context("spawn")) as pool,
        bk.use_resources(memory="1GB", cluster=pool, scratch=folder),
    ):
        bitext = bk.read_bitext(*files, tokenized=True)
        bk.train_words(bitext).align_all(bitext).write(options.scratch / "links")
    done.set()
    spent = [now - then for now, then in zip(os.times(), before, strict=True)]
    row = [f"{figure:.1f}" for figure in (spent[0] + spent[1], spent[2] + spent[3], spent[4], max(sizes) / 1e9)]
    headings = ["CPU seconds, driver", "CPU seconds, workers", "Seconds", "Most scratch space, GB"]
    table("1,042,842 pairs on two worker processes", headings, [row])


def stream(options):
    import psutil

    def rows():
        files, model = hansards(options, 100_000), options.scratch / "model"
        ours("words", *files, "--tokenized", "--save-model", model)
        sides = (path.open(encoding="utf-8") for path in hansards(options, 9 * _COPY, growing=True))
        command = [*BITEXTKIT, "words", "-", "--tokenized", "--model", model, "-q"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, encoding="utf-8") as process:
            lines = (f"{source.strip()} ||| {target}" for source, target in zip(*sides, strict=True))
            start, done = time.perf_counter(), 0
            for total in (100_000, 1_000_000, 3_000_000):
                process.stdin.writelines(islice(lines, total - done))
                done, resident = total, psutil.Process(process.pid).memory_info().rss
                yield f"{total:,}", f"{time.perf_counter() - start:.0f}", f"{resident / 2**20:,.0f}"

    table("A saved model on stdin", ["Pairs so far", "Seconds", "MB"], rows())
