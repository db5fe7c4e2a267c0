"""Large corpora within a memory limit: time, peak memory and accuracy as they grow."""

import logging
import os
import random
import re
import subprocess
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from itertools import chain, count, cycle, islice
from multiprocessing import get_context
from operator import sub
from threading import Event, Thread
from typing import NamedTuple

from measure import BITEXTKIT, cost_cells, measure, ours, peer_folder, table, write_lines

import bitextkit as bk
from bitextkit.formats.io.reading import read_lines

LIMIT = "--memory", "1GB"
_COPY = 347_614
_MILLION = 3 * _COPY
_COMMON = 5_000
_ESTIMATED_PAIRS = 200_000_000


def _respelt(lines, common, copy):
    """Give a third of the rarer words a spelling that no other copy has, stems and endings included."""
    rng, letters, spellings = random.Random(copy), "abcdefghijklmnopqrstuvwxyz", {}
    cipher = str.maketrans(letters, "".join(rng.sample(letters, len(letters))))

    def spelt(word):
        if word not in spellings:
            spellings[word] = word if word in common or rng.random() > 1 / 3 else word.translate(cipher)
        return spellings[word]

    return (" ".join(map(spelt, line.split())) for line in lines)


def _growing_copies(lines):
    common = dict(Counter(chain.from_iterable(map(str.split, lines))).most_common(_COMMON))
    for copy in count():
        yield from _respelt(lines, common, copy)


def hansards(options, pairs, growing=False):
    """Write the gold test pairs, and then the Hansards over and over. In `growing` copies the vocabulary is new."""
    files = []
    for side in ("src", "tgt"):
        files.append(path := options.scratch / f"hansards-{pairs}-{growing}.{side}")
        if not path.exists():
            test = read_lines(options.data / f"words/hansards-en-fr/test.{side}")
            lines = read_lines(options.data / f"corpora/hansards-en-fr/train.{side}.gz")
            later = _growing_copies(lines) if growing else cycle(lines)
            write_lines(path, islice(chain(test, lines, later), pairs))
    return files


def _aer(options, links):
    gold = options.data / "words/hansards-en-fr/test.gold"
    with links.open() as stream:
        head = write_lines(options.scratch / "head", map(str.strip, islice(stream, len(read_lines(gold)))))
    return f"{100 * bk.evaluate_words(head, gold)['aer']:.1f}"


def words(options):
    def rows():
        model = options.scratch / "model"
        for pairs in (10_000, 100_000, _MILLION):
            files = hansards(options, pairs, growing=pairs > _COPY)
            links = options.scratch / f"links-{pairs}"
            cost = ours("words", *files, "--tokenized", "-o", links, "--save-model", model, *LIMIT)
            sizes = re.findall(r"[\d,]{2,}", repr(bk.load_model(model)))
            yield f"{pairs:,}", " + ".join(sizes), _aer(options, links), *cost_cells(cost)

    table("`words --memory 1GB`", ["Pairs", "Words", "AER", "Seconds", "Peak MB"], rows())


def beside_eflomal(options):
    if not options.peers:
        return
    files = hansards(options, _MILLION)
    outputs = "-f", options.scratch / "forward", "-r", options.scratch / "reverse"
    cost = ours("words", *files, "--tokenized", "-o", options.scratch / "links", *LIMIT)
    peer = measure(peer_folder() / "eflomal-align", "--overwrite", "-s", files[0], "-t", files[1], *outputs)
    rows = [("`words --memory 1GB`", *cost_cells(cost, cost)), ("eflomal", *cost_cells(peer, cost))]
    table(f"{_MILLION:,} pairs", ["Aligner", "Seconds", "Peak MB", "Time over ours"], rows)


def commands(options):
    def rows():
        for command, pairs in [
            ("score --tokenized", _COPY),
            ("lexicon --tokenized", _COPY),
            ("run --presplit", _COPY),
            ("phrases --tokenized --prune", 100_000),
            ("words --tokenized --method fast-align", 100_000),
        ]:
            name, *more = command.split()
            cost = ours(name, *hansards(options, pairs), *more, *LIMIT, "-o", options.scratch / f"large-{name}")
            yield f"`{command}`", f"{pairs:,}", *cost_cells(cost)

    table("Other commands with `--memory 1GB`", ["Command", "Pairs", "Seconds", "Peak MB"], rows())


class Shares(NamedTuple):
    driver: float
    workers: float
    """Both in CPU seconds."""
    seconds: float


@contextmanager
def _watching_size(folder):
    """Give a list that gains the size of the folder's shards every two seconds."""
    sizes = [0]
    done = Event()

    def watch():
        while not done.wait(2):
            with suppress(OSError):
                sizes.append(sum(file.stat().st_size for file in folder.glob("*/*")))

    Thread(target=watch, daemon=True).start()
    try:
        yield sizes
    finally:
        done.set()


def _from_python(files, folder, links):
    before = os.times()
    with (
        ProcessPoolExecutor(2, get_context("spawn")) as pool,
        bk.use_resources(memory="1GB", cluster=pool, scratch=folder),
    ):
        bitext = bk.read_bitext(*files, tokenized=True)
        bk.train_words(bitext).align_all(bitext).write(links)
    user, system, workers_user, workers_system, seconds = map(sub, os.times(), before)
    return Shares(user + system, workers_user + workers_system, seconds)


def _from_command(files, folder, links):
    """The scheduler and the workers are running already, and are no children of the command."""
    from distributed import Client, LocalCluster

    closed = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    workers = {"n_workers": 2, "threads_per_worker": 1, "memory_limit": 0, "silence_logs": logging.CRITICAL}
    with LocalCluster(**workers, **closed) as cluster, Client(cluster) as client:
        on_cluster = "--cluster", cluster.scheduler_address, "--scratch", folder
        cost = ours("words", *files, "--tokenized", "-o", links, *on_cluster, *LIMIT)
        return Shares(cost.cpu_seconds, sum(client.run(time.process_time).values()), cost.seconds)


def _estimate(shares, scratch_bytes):
    factor = _ESTIMATED_PAIRS / _MILLION
    worker_seconds = factor * shares.workers
    rows = [
        ("On two workers", f"{factor * shares.seconds / 3600:.1f} hours"),
        ("Work that a cluster can share", f"{worker_seconds / 3600:.1f} CPU hours"),
        ("That work on 64 workers", f"{worker_seconds / 64 / 60:.1f} minutes"),
        ("Work that stays with the driver", f"{factor * shares.driver / 60:.1f} minutes"),
        ("Workers past which the driver takes longer than they do", f"{shares.workers / shares.driver:.0f}"),
        ("Scratch space", f"{factor * scratch_bytes / 1e9:,.0f} GB"),
    ]
    table(f"The first row, scaled to {_ESTIMATED_PAIRS:,} pairs and **not measured**", ["What", "Estimate"], rows)


def shares(options):
    """What a cluster can spread, and what stays with the process that drives it."""
    files = hansards(options, _MILLION, growing=True)
    folder = options.scratch / "shards"
    folder.mkdir(exist_ok=True)
    links = options.scratch / "links"
    local_links = options.scratch / f"links-{_MILLION}"
    if not local_links.exists():  # The suite `words` leaves them.
        ours("words", *files, "--tokenized", "-o", local_links, *LIMIT)

    def row(name, spent):
        is_same = links.read_bytes() == local_links.read_bytes()
        return name, *(f"{seconds:.1f}" for seconds in spent), "yes" if is_same else "no"

    with _watching_size(folder) as sizes:
        from_python = _from_python(files, folder, links)
    rows = [row("Python, with a process pool", from_python)]
    rows.append(row("`words --cluster`, with Dask", _from_command(files, folder, links)))
    headings = ["Driver", "CPU seconds, driver", "CPU seconds, workers", "Seconds", "The bytes of a local run"]
    table(f"{_MILLION:,} pairs on two worker processes", headings, rows)
    _estimate(from_python, max(sizes))


def stream(options):
    import psutil

    def rows():
        model = options.scratch / "model"
        ours("words", *hansards(options, 100_000), "--tokenized", "--save-model", model)
        sides = (path.open(encoding="utf-8") for path in hansards(options, _MILLION, growing=True))
        command = [*BITEXTKIT, "words", "-", "--tokenized", "--model", model, "-q"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, encoding="utf-8") as process:
            lines = (f"{source.strip()} ||| {target}" for source, target in zip(*sides, strict=True))
            start, done = time.perf_counter(), 0
            for total in (100_000, 500_000, 1_000_000):
                process.stdin.writelines(islice(lines, total - done))
                done, resident = total, psutil.Process(process.pid).memory_info().rss
                yield f"{total:,}", f"{time.perf_counter() - start:.0f}", f"{resident / 2**20:,.0f}"

    table("A saved model on stdin", ["Pairs so far", "Seconds", "MB"], rows())
