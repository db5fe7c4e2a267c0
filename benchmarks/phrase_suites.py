"""Dictionaries, phrase tables, filtering and projection, beside eflomal, NLTK and Anymalign 2.5."""

import random
import shlex
import time
import warnings

import numpy as np
from measure import cost_cells, measure, ours, peer_folder, table, write_lines
from nltk.translate.phrase_based import phrase_extraction
from sklearn.metrics import roc_auc_score

import bitextkit as bk
from bitextkit.formats.alignments.read_links import read_gold_links
from bitextkit.formats.io.reading import read_lines
from bitextkit.projection.span_search import LEAST_LINK

SIDES = ("src", "tgt")
# Each corpus's dictionaries, and whether they have the target first.
GOLD = {
    "bible-eng-tgl": {"wiktionary-tgl-eng": True, "muse-eng-tgl": False},
    "bible-eng-mya": {"wiktionary-mya-eng": True},
    "umc005-urd-eng": {"wiktionary-urd-eng": False, "mturk-urd-eng": False},
}
FAULTS = ("shifted", "half", "copy", "wrong language")


def _corpus(options, name):
    return [read_lines(options.data / f"corpora/{name}/train.{side}.gz") for side in SIDES]


def _tokenized(options, sides):
    texts = [bk.tokenize_all([line.lower() for line in lines]) for lines in sides]
    lines = ([" ".join(text.pieces(n)) for n in range(len(text))] for text in texts)
    return [write_lines(options.scratch / side, text) for side, text in zip(SIDES, lines, strict=True)]


def _eflomal(options, files):
    """Return the files of both directions' links, and of their scores."""
    outputs = [options.scratch / f"eflomal {n}" for n in range(4)]
    paths = zip(("-s", "-t", "-f", "-r", "-F", "-R"), (*files, *outputs), strict=True)
    measure(peer_folder() / "eflomal-align", "--overwrite", *(item for pair in paths for item in pair))
    return outputs


def _gold(options, names):
    rows = (
        (pair, swapped)
        for name, swapped in names.items()
        for pair in bk.read_dictionary(options.data / f"dictionaries/{name}.tsv")
    )
    return [pair[::-1] if swapped else pair for pair, swapped in rows]


def lexicon(options):
    def entries(files, *arguments):
        ours("lexicon", *files, "--tokenized", "-o", options.scratch / "lexicon", *arguments)
        return bk.read_dictionary(options.scratch / "lexicon")

    def rows():
        for name, names in GOLD.items():
            files, gold = _tokenized(options, _corpus(options, name)), _gold(options, names)
            lists = [entries(files)]
            if options.peers:
                directions = list(map(read_gold_links, _eflomal(options, files)[:2]))
                for join in (set.intersection, set.union):
                    links = (
                        " ".join(f"{i}-{j}" for i, j in join(a.sure, b.sure)) for a, b in zip(*directions, strict=True)
                    )
                    lists.append(entries(files, "--links", write_lines(options.scratch / "links", links)))
            common = set.intersection(*({source for source, _ in pairs} for pairs in lists))
            lists += [entries(files, "--method", method) for method in others]
            scores = [bk.evaluate_lexicon(pairs, [pair for pair in gold if pair[0] in common]) for pairs in lists]
            words = scores[0]["judged_words"]
            yield (
                name,
                f"{words:,}",
                *(f"{100 * score['precision_at_1'] * score['judged_words'] / words:.1f}" for score in scores),
            )

    others = ("anymalign", "llr", "dice", "mi", "k-vec")
    names = ["auto", *["eflomal, intersection", "eflomal, union"] * options.peers, *others]
    table("Dictionaries: precision at 1, in percent, on the same source words", ["Corpus", "Words", *names], rows())


def phrases(options):
    files = [options.data / f"corpora/hansards-en-fr/train.{side}.gz" for side in SIDES]
    links = options.scratch / "links"
    output = options.scratch / "table"
    sides = _corpus(options, "hansards-en-fr")
    ours("words", *files, "--tokenized", "--threshold", 0.2, "-o", links)
    for arguments in ([], ["--prune"]):
        ours("phrases", *_tokenized(options, [lines[:50] for lines in sides]), *arguments)

    def rows():
        given = ("--links", links)
        for name, arguments in {
            "`phrases --links`": given,
            "`phrases`": (),
            "`phrases --links --prune`": (*given, "--prune"),
        }.items():
            cost = ours("phrases", *files, "--tokenized", "-o", output, *arguments)
            with output.open("rb") as lines:
                yield (
                    name,
                    f"{sum(1 for _ in lines):,}",
                    *cost_cells(cost),
                    f"{1e6 * cost.seconds / len(sides[0]):.0f}",
                    "",
                )
        sample = [(sides[0][n], sides[1][n], pair.sure) for n, pair in enumerate(read_gold_links(links)) if n % 50 == 0]
        start = time.perf_counter()
        for source, target, pair in sample:
            phrase_extraction(source, target, list(pair), 7)
        theirs = (time.perf_counter() - start) / len(sample)
        bitext = bk.Bitext.from_lines(*sides, tokenized=True)
        given_links = bk.read_links(links, bitext)
        start = time.perf_counter()
        entries = len(bk.build_phrases(bitext, given_links))
        seconds = time.perf_counter() - start
        yield (
            "`build_phrases`, in memory",
            f"{entries:,}",
            f"{seconds:.1f}",
            "",
            f"{1e6 * seconds / len(bitext):.0f}",
            "1.0",
        )
        yield (
            "NLTK's `phrase_extraction`, on a fiftieth",
            "",
            "",
            "",
            f"{1e6 * theirs:.0f}",
            f"{theirs * len(bitext) / seconds:.1f}",
        )

    headings = ["Job", "Entries", "Seconds", "Peak MB", "Microseconds a pair", "Time over ours"]
    table(f"Phrases from {len(sides[0]):,} Hansards pairs", headings, rows())


def anymalign(options):
    sides = [[line.lower() for line in lines] for lines in _corpus(options, "hansards-en-fr")]
    output = options.scratch / "table"
    files = [write_lines(options.scratch / side, lines[:100_000]) for side, lines in zip(SIDES, sides, strict=True)]
    source, target = (lines[-30_000::30] for lines in sides)
    gold = _gold(options, {"muse-eng-fra": False})
    ours("phrases", *files, "--method", "anymalign", "--samples", 1)

    def judged(name, cost):
        phrase_table = bk.read_phrases(output)
        words = sorted(phrase_table.one_to_one(), key=lambda entry: -entry.occurrences)
        scores = bk.evaluate_lexicon([entry.phrases for entry in words], gold)
        glosses = (bk.translate(source, phrase_table, word_for_word=way, tokenized=True) for way in (True, False))
        bleu = (f"{bk.evaluate_translation(lines, target, metrics=['bleu'])['bleu']:.1f}" for lines in glosses)
        return (
            name,
            *cost_cells(cost),
            f"{len(phrase_table):,}",
            f"{scores['precision_at_1'] * scores['judged_words']:,.0f}",
            *bleu,
        )

    def rows():
        if options.anymalign:
            command = f"{options.anymalign} -q -w -t 180 {shlex.join(map(str, files))} > {shlex.quote(str(output))}"
            yield judged("Anymalign 2.5, `-w -t 180`", measure("sh", "-c", command))
        for arguments in (
            "--method anymalign --seconds 1",
            "--method anymalign --seconds 7",
            "--method anymalign --extract",
            "",
            "--prune",
        ):
            yield judged(
                f"`phrases {arguments}".strip() + "`",
                ours("phrases", *files, "--tokenized", "-o", output, *arguments.split()),
            )

    headings = [
        "Table",
        "Seconds",
        "Peak MB",
        "Entries",
        "Words translated right",
        "BLEU, word for word",
        "BLEU, by phrases",
    ]
    table("Tables from 100,000 Hansards pairs, tried on 1,000 others", headings, rows())


def noisy(sides, foreign_lines):
    """Spoil the target of a twentieth of the pairs in each of four ways. Return the sides, and each pair's fault."""
    sources, targets = sides
    faults = random.Random(1).choices(["", *FAULTS], [16, 1, 1, 1, 1], k=len(sources))
    spoilt = []
    for n, (fault, text) in enumerate(zip(faults, targets, strict=True)):
        middle = len(text) // 2
        half = text[: text.rfind(" ", 0, middle + 3)] if " " in text[:middle] else text[: middle + 1]
        versions = {
            "": text,
            "shifted": targets[n - 1],
            "half": half,
            "copy": sources[n],
            "wrong language": foreign_lines[n],
        }
        spoilt.append(versions[fault])
    return [sources, spoilt], np.array(faults)


def _verses(options, name, ids):
    """Return the same verses in another Bible's target language."""
    verses = dict(zip(read_lines(options.data / f"corpora/{name}/ids.gz"), _corpus(options, name)[1], strict=True))
    return [verses.get(key, "amen") for key in read_lines(options.data / f"corpora/{ids}/ids.gz")]


def filtering(options):
    foreign_lines = {
        "bible-eng-tgl": _verses(options, "bible-tgl-ceb", "bible-eng-tgl"),
        "bible-eng-mya": _verses(options, "bible-eng-tgl", "bible-eng-mya"),
        "umc005-urd-eng": _corpus(options, "hansards-en-fr")[1],
    }

    def areas(scores, faults):
        parts = [np.isin(faults, ["", *kinds]) for kinds in (FAULTS, *zip(FAULTS))]
        return [f"{roc_auc_score(faults[part] == '', scores[part]):.3f}" for part in parts]

    def rows():
        for name, others in foreign_lines.items():
            sides, faults = noisy(_corpus(options, name), others)
            files = _tokenized(options, sides)
            ours("score", *files, "--tokenized", "-o", options.scratch / "scores")
            scores = np.loadtxt(options.scratch / "scores")
            kept = (f"{100 * np.mean(scores[part] >= 0.5):.1f}" for part in (faults == "", faults != ""))
            yield name, "bitextkit", *areas(scores, faults), *kept
            if options.peers:
                costs = sum(np.loadtxt(path).clip(max=1e9) for path in _eflomal(options, files)[2:])
                yield name, "eflomal", *areas(-np.nan_to_num(costs, nan=1e9), faults), "", ""

    table(
        "Filtering: area under the curve",
        ["Corpus", "Score", "All", *map(str.capitalize, FAULTS), "Good kept, %", "Bad kept, %"],
        rows(),
    )


def projection(options, split="test"):
    """The spans are all runs of one to three words whose sure gold links stay within one run of the target."""

    def right(folder):
        bitext = bk.read_bitext(*(folder / f"{split}.{side}" for side in SIDES), tokenized=True)
        parallel = bk.read_bitext(*(folder / f"train.{side}.gz" for side in SIDES), tokenized=True)
        links = bk.train_words(bitext, parallel=parallel).align_all(bitext, threshold=LEAST_LINK)
        spans = []
        expected = []
        for pair, gold in zip(links, read_gold_links(folder / f"{split}.gold"), strict=True):
            spans.append([])
            for first in range(0, len(pair.source) - 2, 3):
                run = range(first, first + 1 + first // 3 % 3)
                inner = [(i, j) for i, j in gold.sure if i in run]
                low = min((j for _, j in inner), default=0)
                high = max((j for _, j in inner), default=0)
                if {run[0], run[-1]} <= dict(inner).keys() and all(i in run for i, j in gold.sure if low <= j <= high):
                    spans[-1].append({"start": pair.source[first].span[0], "end": pair.source[run[-1]].span[1]})
                    expected.append({"start": pair.target[low].span[0], "end": pair.target[high].span[1]})
        with warnings.catch_warnings(action="ignore", category=bk.BitextkitWarning):
            projected = [span or {} for line in bk.project_spans(links, spans) for span in line]
        hits = [span.items() >= gold.items() for span, gold in zip(projected, expected, strict=True)]
        return f"{len(hits):,}", f"{100 * np.mean(hits):.1f}"

    names = ("czenali-en-cs", "helfi-grc-fi", "kftt-ja-en", "wpt-ro-en", "xlwa-en-es", "xlwa-en-hu")
    table(
        "Projection",
        ["Set", "Spans", "Exactly right, %"],
        ([name, *right(options.data / "words" / name)] for name in names),
    )
