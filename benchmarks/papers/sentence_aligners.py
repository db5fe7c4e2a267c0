"""Five sentence aligners and ours: how much text each keeps, and how well its corpus translates."""

import random
from typing import NamedTuple

from corpora import lowercase, read_corpus, sides, spread, tokenize, unseen
from experiment import run
from suites import SENTENCE_CLASSICS, disturbed

import bitextkit as bk

METRICS = ("bleu", "meteor", "ter")
TEST_PAIRS, LONGEST_TESTED = 600, 30
LONGEST_TRAINED = 100
DOCUMENT_LINES, HELD_OUT_EVERY = 100, 15


class Task(NamedTuple):
    documents: list
    """Pairs of lists of sentences."""
    gold: list[bk.Beads]
    test: list[tuple[str, str]]


def urdu_english(experiment):
    """UMC005 is aligned already, so it is cut into documents, whose lines are merged and deleted at random."""
    corpus, rng = read_corpus(experiment.data / "corpora/umc005-urd-eng"), random.Random(0)
    parts = [corpus[start : start + DOCUMENT_LINES] for start in range(0, len(corpus), DOCUMENT_LINES)]
    held_out = [pair for part in parts[::HELD_OUT_EVERY] for pair in part]
    del parts[::HELD_OUT_EVERY]
    documents, gold = zip(*(disturbed(part, rng) for part in parts), strict=True)
    test = unseen(held_out, [pair for part in parts for pair in part])
    compare(experiment, "urdu-english", Task(documents, gold, test))


def french_english(experiment):
    paths = sorted((experiment.data / "sentences/baf-fr-en/test").glob("*.gold"))
    documents = [
        [bk.read_document(path.with_suffix(side), presplit=True).sentences for side in (".src", ".tgt")]
        for path in paths
    ]
    news = read_corpus(experiment.data / "retrieval", "ntrex-fra-eng.{}")
    test = unseen(news, [sentences for pair in documents for sentences in pair])
    compare(experiment, "french-english", Task(documents, list(map(bk.read_beads, paths)), test))


def gold_corpus(task):
    pairs = [
        [" ".join(sentences[n] for n in numbers) for sentences, numbers in zip(documents, bead[:2], strict=True)]
        for documents, beads in zip(task.documents, task.gold, strict=True)
        for bead in beads
    ]
    return bk.Bitext.from_lines(*sides(pairs))


def within(corpus, longest):
    """Return the pairs that have 1 to `longest` words on each side."""
    return [pair for pair in corpus if all(0 < len(line.split()) <= longest for line in pair)]


def compare(experiment, name, task):
    sources, references = sides(lowercase(spread(within(tokenize(task.test), LONGEST_TESTED), TEST_PAIRS)))

    def row(label, bitext, f1):
        coverage, corpus = bk.evaluate_coverage(bitext), zip(bitext.sources, bitext.targets, strict=True)
        table = bk.build_phrases(lowercase(within(corpus, LONGEST_TRAINED)))
        scores = bk.evaluate_translation(bk.translate(sources, table, tokenized=True), references, metrics=METRICS)
        shares = (f"{100 * coverage[side]['share_kept']:.1f}" for side in ("source", "target"))
        return label, f"{coverage['units']:,}", *shares, *(f"{scores[metric]:.2f}" for metric in METRICS), f1

    def rows():
        for method in (*sorted(SENTENCE_CLASSICS), "auto"):
            bitext = bk.align_sentences(task.documents, method=method)
            yield row(f"`{method}`", bitext, f"{bk.evaluate_sentences(bitext, task.gold)['strict']['f1']:.3f}")
        yield row("The gold beads", gold_corpus(task), "")

    languages = name.title().split("-")
    sizes = [len(task.documents), *(sum(map(len, side)) for side in sides(task.documents)), len(sources)]
    headings = ["Documents", *(f"{language} sentences" for language in languages), "Test pairs"]
    experiment.report(f"{name}-data", headings, [[f"{size:,}" for size in sizes]])
    headings = ["Aligner", "Units", *(f"{language} %" for language in languages), *map(str.upper, METRICS), "Strict F1"]
    experiment.report(f"{name}-aligners", headings, rows())


if __name__ == "__main__":
    run(__doc__, urdu_english, french_english)
