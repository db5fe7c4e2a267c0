"""Every command and its Python call, with every method, on a small input and on one ten times as large."""

import json
import random
import re
import shlex
import sys
from contextlib import chdir

from measure import cost_cells, measure, ours, table, write_lines

import bitextkit as bk
from bitextkit.formats.io.reading import read_lines

_SMALL, _WITH_MODEL = 1_000, 50
_FEWEST_SEEDS, _MOST_SEEDS = 200, 2_000
_PAIRS, _SIDES = 'bk.read_bitext("a", "b")', 'bk.read_pairs("a", "b", presplit=True)'
_PILES = 'bk.read_pairs("a", "shuffled", presplit=True)'
_LINKED = f'(b := {_PAIRS}), bk.read_links("links", b)'
_LINKS = f'bk.read_links("links", {_PAIRS})'
_SEED = 'parallel=bk.read_bitext("seed.a", "seed.b")'
_TIMER = """
import os, sys, time, warnings
import bitextkit as bk
from bitextkit.formats.io.reading import read_lines
warnings.simplefilter("ignore")
for folder in sys.argv[2:]:
    os.chdir(folder)
    start = time.perf_counter()
    result = eval(sys.argv[1])
    result.write("out") if hasattr(result, "write") else list(result or ())
    open("seconds", "w").write(str(time.perf_counter() - start))
"""


def _words(options, arguments):
    return f"words a b {options}".strip(), f"bk.train_words(b := {_PAIRS}, {arguments}).align_all(b)"


def _sentences(options, arguments):
    return f"sentences a b --presplit {options}".strip(), f"bk.align_sentences({_SIDES}, {arguments})"


def _mine(options, arguments):
    return f"mine a shuffled --presplit {options}".strip(), f"bk.mine({_PILES}, {arguments})"


def _by_method(job, methods, options="", arguments=""):
    return [job(f"--method {name} {options}", f"method={name!r}, {arguments}") for name in methods.split()]


JOBS = [
    ("run A B", 'bk.run("A", "B", "folder").corpus'),
    (
        "run a shuffled --presplit --comparable",
        'bk.run("a", "shuffled", "mined", presplit=True, comparable=True).corpus',
    ),
    ("split a", 'bk.read_document("a")'),
    ("split a --words", 'bk.tokenize_all(bk.read_document("a").sentences)'),
    ("split a --bpe 1000", 'bk.preprocess(bk.read_document("a").sentences, bpe=1000)'),
    *((f"pair A B --by {way}", f'bk.read_pairs("A", "B", by={way!r})') for way in ("names", "content", "structure")),
    _sentences("", ""),
    _sentences("--no-reordered", "reordered=False"),
    _sentences("--fixed fixed", 'fixed=bk.read_beads("fixed")'),
    *_by_method(_sentences, "gale-church moore hunalign gargantua bleualign"),
    _mine("", ""),
    *_by_method(_mine, "munteanu smith stacc lexacc znlp karimi mahata bouamor", "--parallel seed.a seed.b", _SEED),
    _words("", ""),
    ("words a b --model model", f'bk.load_model("model").align_all({_PAIRS})'),
    _words("--gold gold.a gold.b gold", 'gold=(bk.read_bitext("gold.a", "gold.b"), "gold")'),
    ("words a b --store new", f'bk.AlignmentMemory("new").align(bk.train_words(b := {_PAIRS}).align_all(b))'),
    *_by_method(_words, "ibm1 ibm2 ibm3 hmm fast-align anymalign"),
    *(
        (f"words a b --model model --to {to}", f'bk.load_model("model").align_all({_PAIRS}).write("out", {to!r})')
        for to in ("jsonl", "text", "giza", "naacl")
    ),
    ("lexicon a b --links links", f"bk.build_lexicon({_LINKED})"),
    ("lexicon a b --links links --terms", f"bk.build_lexicon({_LINKED}, terms=True)"),
    ("lexicon a b --links links --to moses", f'bk.build_lexicon({_LINKED}, verbatim=True).write("out", "moses")'),
    *(
        (f"lexicon a b --method {name}", f"bk.build_lexicon({_PAIRS}, method={name!r})")
        for name in ("anymalign", "dice", "mi", "llr", "k-vec")
    ),
    ("phrases a b --links links", f"bk.build_phrases({_LINKED})"),
    ("phrases a b --links links --prune", f"bk.build_phrases({_LINKED}, prune=True)"),
    ("phrases a b --links links --to anymalign", f'bk.build_phrases({_LINKED}).write("out", "anymalign")'),
    ("phrases a b --method anymalign", 'bk.sample_phrases([read_lines("a"), read_lines("b")])'),
    ("table stats table", 'bk.describe_phrases(bk.read_phrases("table"))'),
    ("table merge table table", 'bk.merge_phrases([bk.read_phrases("table"), bk.read_phrases("table")])'),
    ("table one-to-one table", 'bk.read_phrases("table").one_to_one()'),
    ("translate a --table table", 'bk.translate(read_lines("a"), bk.read_phrases("table"))'),
    ("terms a b --links links", f"bk.extract_terms({_LINKED})"),
    ("merge c.tsv c.tmx", 'bk.merge_bitexts(["c.tsv", "c.tmx"]).corpus'),
    ("score a b", f"bk.score_pairs({_PAIRS})"),
    ("project spans spans --links links", f'bk.project_spans(k := {_LINKS}, [[{{"start": 0, "end": 9}}]] * len(k))'),
    (
        "project labels a b --bio bio --links links",
        f'bk.project_labels({_LINKS}, [x.split() for x in read_lines("bio")])',
    ),
    ("project tags tagged b --links links", f'bk.project_tags({_LINKS}, read_lines("tagged"))'),
    ("evaluate words links links", 'bk.evaluate_words("links", "links")'),
    ("evaluate sentences beads beads", 'bk.evaluate_sentences("beads", "beads")'),
    ("evaluate mining c.tsv c.tsv", 'bk.evaluate_mining("c.tsv", "c.tsv")'),
    ("evaluate pairs pairs pairs", 'bk.evaluate_pairs("pairs", "pairs")'),
    ("evaluate lexicon lexicon lexicon", 'bk.evaluate_lexicon("lexicon", "lexicon")'),
    (
        "evaluate translation gloss b --metrics bleu,chrf,nist,wer",
        'bk.evaluate_translation(read_lines("gloss"), read_lines("b"), metrics=["bleu", "chrf", "nist", "wer"])',
    ),
    ("review a b --links links", f'bk.review({_PAIRS}, links="links")'),
    ("plot a b --links links", f"bk.plot_words({_LINKS}[0])"),
    ("plot beads --to png", 'bk.plot_path(bk.read_beads("beads")).write("out", "png")'),
    ("memory correct new a b --links links", f'bk.AlignmentMemory("new").correct({_LINKS})'),
    *((f"convert c.tsv --to {to}", f'bk.read_bitext("c.tsv").write("out", {to!r})') for to in ("tmx", "parquet")),
]
SLOW_JOBS = [
    _words("--encoder labse", 'encoder="labse"'),
    *_by_method(_words, "argmax itermax match", "--encoder mbert", 'encoder="mbert"'),
    _words("--method argmax --train-vectors", 'method="argmax", vectors="train"'),
    _sentences("--encoder labse", 'encoder="labse"'),
    *_by_method(_sentences, "vecalign", "--encoder labse", 'encoder="labse"'),
    _mine("--encoder labse", 'encoder="labse"'),
    *_by_method(_mine, "margin", "--encoder labse", 'encoder="labse"'),
    *_by_method(_mine, "gregoire leong chu", "--parallel seed.a seed.b", _SEED),
    ("evaluate translation gloss b", 'bk.evaluate_translation(read_lines("gloss"), read_lines("b"))'),
]


def _prepare(options, size):
    """Write every input into a folder of its own: the last verses of the English and Tagalog Bible."""
    sides = [read_lines(options.data / f"corpora/bible-eng-tgl/train.{side}.gz") for side in ("src", "tgt")]
    (folder := options.scratch / f"inputs-{size}").mkdir(exist_ok=True)
    with chdir(folder):
        source, target = (lines[-size:] for lines in sides)
        for name, lines, everything in zip("ab", (source, target), sides, strict=True):
            write_lines(folder / name, lines)
            write_lines(folder / f"seed.{name}", everything[: min(max(2 * size, _FEWEST_SEEDS), _MOST_SEEDS)])
            (folder / name.upper()).mkdir(exist_ok=True)
            for start in range(0, size, 25):
                write_lines(folder / name.upper() / f"{start}.txt", lines[start : start + 25])
        write_lines(folder / "shuffled", random.Random(0).sample(target, size))
        model = bk.train_words(bitext := bk.Bitext.from_lines(source, target))
        model.save("model")
        links, table = model.align_all(bitext), bk.build_phrases(bitext, longest=3)
        results = {"links": links, "c.tsv": bitext, "table": table, "lexicon": bk.build_lexicon(bitext, links)}
        for name, result in (results | {"beads": bitext.beads(), "fixed": bk.Beads(bitext.beads()[::10])}).items():
            result.write(name)
        bitext.write("c.tmx")
        for name, lines in {"gold.a": source, "gold.b": target, "gold": read_lines("links")}.items():
            write_lines(folder / name, lines[:40])
        span = [{"start": 0, "end": 9}]
        write_lines(folder / "spans", (json.dumps({"source": a, "target": b, "spans": span}) for a, b, *_ in bitext))
        write_lines(
            folder / "bio", (" ".join("B-X" if token.text.istitle() else "O" for token in row) for row in links.source)
        )
        tagged = (
            [f"<b>{word}</b>" if word.istitle() and word.isalpha() else word for word in line.split(" ")]
            for line in source
        )
        write_lines(folder / "tagged", map(" ".join, tagged))
        write_lines(folder / "pairs", (f"A/{n}.txt\tB/{n}.txt" for n in range(size)))
        write_lines(folder / "gloss", bk.translate(source, table))
    return folder


def _table(options, jobs, small):
    def timed(folder, run):
        with chdir(folder):
            (folder / "new").unlink(missing_ok=True)
            return run()

    def rows():
        warm, *folders = (_prepare(options, size) for size in (min(small - 1, 200), small, 10 * small))
        for command, call in jobs:
            if re.search(options.only, command):
                output = (
                    [] if command.startswith("memory") else ["-o", "folder" if command.startswith("run") else "out"]
                )
                for folder in (warm, *folders):
                    (folder / "new").unlink(missing_ok=True)
                # The first, untimed call loads the libraries, as a program does once.
                measure(sys.executable, "-c", _TIMER, call, warm, *folders)
                calls = [f"{float((folder / 'seconds').read_text()):.2f}" for folder in folders]
                first, second = (timed(folder, lambda: ours(*shlex.split(command), *output)) for folder in folders)  # noqa: B023
                yield f"`{command}`", cost_cells(first)[0], *cost_cells(second), *calls

    sizes = f"{small:,}", f"{10 * small:,}"
    headings = ["Command", f"Seconds, {sizes[0]} lines", sizes[1], "Peak MB", f"In Python, {sizes[0]}", sizes[1]]
    table("Every interface", headings, rows())


def interfaces(options):
    _table(options, JOBS, _SMALL)


def slow_interfaces(options):
    _table(options, SLOW_JOBS, _WITH_MODEL)
