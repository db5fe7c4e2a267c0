"""Sentence alignment: accuracy, speed and memory beside galechurch, Bleualign and hunalign."""

import random
import shutil
import warnings
from contextlib import chdir

from measure import cost_cells, measure, ours, peer, table, write_lines
from word_suites import reliability

import bitextkit as bk
from bitextkit.formats.io.reading import read_lines

SETS = (
    "textberg-de-fr mac-zh-en baf-fr-en parice-en-is transread-en-fr subtitles-en-de hunglish-hu-en 1984-ro-en".split()
)
CLASSICS = ["gale-church", "moore", "hunalign", "gargantua", "bleualign"]
CORPORA = ["bible-tgl-ceb", "bible-eng-mya", "umc005-urd-eng"]
GLOBS = ("--presplit", "--source-glob", "*.src", "--target-glob", "*.tgt")
TRANSLATION = ("--translation", "*.src-mt")


def _fresh(options, name="beads"):
    shutil.rmtree(options.scratch / name, ignore_errors=True)
    (options.scratch / name).mkdir()
    return options.scratch / name


def gold_folder(options, name):
    return options.data / "sentences" / name / "test"


def align_ours(options, folder, *arguments):
    return ours("sentences", folder, folder, *GLOBS, "--to", "beads", "-o", _fresh(options), *arguments)


def align_peer(options, name, folder, python=None):
    return peer("run_sentences.py", name, folder, _fresh(options), python=python)


def _hunalign(options, folder, *arguments):
    output = _fresh(options)
    sources = sorted(folder.resolve().glob("*.src"))
    jobs = [f"{path}\t{path.with_suffix('.tgt')}\t{output / path.stem}.ladder" for path in sources]
    files = write_lines(options.scratch / "empty.dic", []), write_lines(options.scratch / "jobs", jobs)
    program = options.hunalign.resolve()
    with chdir(options.scratch):  # It leaves a file where it is run.
        return measure(program, "-utf", *arguments, "-batch", *files)


def score_beads(options, folder, figure="f1"):
    """Score the beads that the last aligner wrote."""
    return f"{bk.evaluate_sentences(options.scratch / 'beads', folder)['strict'][figure]:.3f}"


def accuracy(options):
    aligners = {"auto": lambda folder: align_ours(options, folder)}
    aligners |= {name: lambda folder, name=name: align_ours(options, folder, "--method", name) for name in CLASSICS}
    if options.peers:
        aligners["galechurch package"] = lambda folder: align_peer(options, "galechurch", folder)
    if options.hunalign:
        aligners["hunalign -realign"] = lambda folder: _hunalign(options, folder, "-realign")

    def rows():
        for name in SETS:
            folder = gold_folder(options, name)
            yield name, *(align(folder) and score_beads(options, folder) for align in aligners.values())

    table("Sentences: strict test F1", ["Set", *aligners], rows())


def evidence(options):
    def with_more():
        for name, arguments, figure in [
            ("subtitles-en-de", ("--times", "*.src-time", "*.tgt-time"), "f1"),
            ("textberg-de-fr", TRANSLATION, "f1"),
            ("textberg-de-fr", ("--method", "bleualign", *TRANSLATION), "f1"),
            ("textberg-de-fr", ("--no-reordered",), "f1"),
            ("mac-zh-en", TRANSLATION, "f1"),
            ("news-si-en", (), "recall"),
            ("news-ta-en", (), "recall"),
        ]:
            align_ours(options, gold_folder(options, name), *arguments)
            shown = " ".join(argument for argument in arguments if "*" not in argument)
            yield (
                name,
                f"`{shown}`" if shown else "",
                f"{score_beads(options, gold_folder(options, name), figure)} ({figure})",
            )

    table("Sentences: more evidence, and comparable news", ["Set", "Options", "Strict score"], with_more())


def calibration(options):
    scores = []
    right = []
    for name in SETS:
        folder = gold_folder(options, name)
        align_ours(options, folder)
        for path in folder.glob("*.gold"):
            gold = {bead[:2] for bead in bk.read_beads(path)}
            for bead in bk.read_beads(options.scratch / "beads" / f"{path.stem}.beads"):
                scores.append(bead.score)
                right.append(bead[:2] in gold)
    table(
        "Sentences: bead scores against test gold, all sets",
        ["Score", "Beads", "Mean score", "Share right"],
        reliability(scores, right, 0),
    )


def _corpus(options, name):
    return [read_lines(options.data / "corpora" / name / f"train.{side}.gz") for side in ("src", "tgt")]


def _disturbed(pairs, rng):
    """Return both sides and the gold, with 5% of lines merged with the next on each side and 2% deleted."""
    sides = [], []
    gold = []
    remaining = iter(pairs)
    for pair in remaining:
        side = rng.randrange(2)
        luck = rng.random()
        bead = [[line] for line in pair]
        if luck < 0.1 and (following := next(remaining, None)):
            bead = [[line, more] for line, more in zip(pair, following, strict=True)]
            bead[side] = [" ".join(bead[side])]
        elif luck > 0.96:
            bead[side] = []
        numbers = [tuple(range(len(lines), len(lines) + len(new))) for lines, new in zip(sides, bead, strict=True)]
        gold.append(bk.NumberedBead(*numbers))
        for lines, new in zip(sides, bead, strict=True):
            lines += new
    return sides, bk.Beads(gold)


def _scenarios(size=3000):
    """Line numbers for the source and the target."""
    text = list(range(4500, 4500 + size))
    other = list(range(8000, 8000 + size))
    moved = [line for block in (0, 3, 1, 4, 2) for line in text[block * size // 5 : (block + 1) * size // 5]]
    return {
        "A preface on one side": (other[: size // 5] + text, text),
        "A fifth left out": (text, text[: size // 2] + text[size * 7 // 10 :]),
        "Only the last tenth": (text, text[-size // 10 :]),
        "Moved fifths": (text, moved),
        "Unrelated": (text, other),
    }


def low_resource(options):
    corpora = [_corpus(options, name) for name in CORPORA]

    def disturbed(source, target):
        sides, gold = _disturbed(zip(source, target, strict=True), random.Random(0))
        scores = bk.evaluate_sentences(bk.align_sentences(*sides), gold)["strict"]
        return f"{scores['recall']:.3f}, {scores['precision']:.3f}"

    def scenario(sides, source, target):
        with warnings.catch_warnings(action="ignore", category=bk.BitextkitWarning):
            kept = bk.align_sentences([sides[0][n] for n in source], [sides[1][n] for n in target]).above(0.5)
        right = sum(
            [source[n] for n in bead.source_indices] == [target[n] for n in bead.target_indices] for bead in kept
        )
        shared = len(set(source) & set(target))
        return f"{right / shared:.3f}, {right / max(len(kept), 1):.3f}" if shared else f"{len(kept)} pairs kept"

    rows = [["Whole, with seeded merges and deletions", *(disturbed(*sides) for sides in corpora)]]
    rows += [[name, *(scenario(sides, *lines) for sides in corpora)] for name, lines in _scenarios().items()]
    table("Sentences: recall and precision in low-resource text", ["Documents", *CORPORA], rows)


def _joined(options, sides, name):
    folder = _fresh(options, name)
    for suffix, lines in zip(("src", "tgt", "src-mt"), sides, strict=False):
        write_lines(folder / f"all.{suffix}", lines)
    return folder


def _all_lines(folder, suffixes):
    return [[line for path in sorted(folder.glob(f"*.{suffix}")) for line in read_lines(path)] for suffix in suffixes]


def speed(options):
    baf = gold_folder(options, "baf-fr-en")
    mac = gold_folder(options, "mac-zh-en")
    joined = _joined(options, _all_lines(baf, ("src", "tgt")), "joined")
    translated = _joined(options, _all_lines(mac, ("src", "tgt", "src-mt")), "translated")
    hansards = _corpus(options, "hansards-en-fr")

    def rows():
        documents = "baf-fr-en, 11 documents"
        reference = align_ours(options, baf)
        yield documents, "auto", *cost_cells(reference, reference)
        if options.peers:
            package = align_peer(options, "galechurch", baf)
            yield documents, "galechurch package", *cost_cells(package, reference)
        for arguments in [(), ("-realign",)] if options.hunalign else []:
            cost = _hunalign(options, baf, *arguments)
            yield documents, " ".join(["hunalign", *arguments]), *cost_cells(cost, reference)
        costs = {}
        for method in CLASSICS[::-1]:
            costs[method] = align_ours(options, baf, "--method", method)
            yield documents, f"our `{method}`", *cost_cells(costs[method], reference)
        if options.peers:
            ratio = package.seconds / costs["gale-church"].seconds
            yield documents, "galechurch package over gale-church", "", "", f"{ratio:.1f}"
        yield "baf-fr-en as one document", "auto", *cost_cells(align_ours(options, joined), reference)
        reference = align_ours(options, translated, "--method", "bleualign", *TRANSLATION)
        yield "mac-zh-en as one document", "bleualign", *cost_cells(reference, reference)
        if options.peers:
            yield (
                "mac-zh-en as one document",
                "Bleualign package",
                *cost_cells(align_peer(options, "bleualign", translated), reference),
            )
        for size in (10_000, 100_000):
            sides, _ = _disturbed(zip(hansards[0][: size * 11 // 10], hansards[1], strict=False), random.Random(0))
            yield (
                f"Hansards, {len(sides[0]):,} sentences",
                "auto",
                *cost_cells(align_ours(options, _joined(options, sides, "large"))),
                "",
            )

    table("Sentences: cost", ["Input", "Aligner", "Seconds", "Peak MB", "Time over ours"], rows())
