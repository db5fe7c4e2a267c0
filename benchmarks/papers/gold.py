"""Test sets of word links, and scoring against gold links and dictionaries."""

import csv
from pathlib import Path
from typing import NamedTuple

from corpora import as_tokenized, lowercase, read_corpus
from suites import write_lines

import bitextkit as bk


class GoldSet(NamedTuple):
    test: list[tuple[str, str]]
    gold: list[str]
    """A line of links for each test pair."""
    domains: list[str]
    """A label for each test pair."""
    training: list[tuple[str, str]]


def read_gold_set(folder, most=None, split="test"):
    """Return the first `most` pairs of a public set, in lower case, labelled with its name."""
    test = lowercase(read_corpus(folder, split + ".{}"))[:most]
    gold = (folder / f"{split}.gold").read_text("utf-8").splitlines()[:most]
    return GoldSet(test, gold, [folder.name] * len(test), lowercase(read_corpus(folder)))


def read_labels(name):
    """Return the rows of a file of model-labelled links."""
    with (Path(__file__).parent / "labels" / name).open(encoding="utf-8") as lines:
        return list(csv.DictReader(lines, delimiter="\t"))


def sure_links(scratch, gold_set):
    lines = (" ".join(link for link in line.split() if "-" in link) for line in gold_set.gold)
    return bk.read_links(write_lines(scratch / "sure", lines), as_tokenized(gold_set.test))


def link_lines(links):
    return [" ".join(f"{link.source.position}-{link.target.position}" for link in pair) for pair in links]


def score_by_domain(scratch, lines, gold, domains):
    """Return precision, recall, F1 and AER for each label in `domains`."""
    files = write_lines(scratch / "predicted", lines), write_lines(scratch / "gold", gold)
    return bk.evaluate_words(*files, domains=domains, gold_base=0, gold_swapped=False)["domains"]


def precisions_at_1(lexicons, gold):
    """Return the number of source words that all lists have, and each lexicon's precision on them in percent."""
    common = set.intersection(*({entry.source for entry in lexicon} for lexicon in lexicons))
    scores = [bk.evaluate_lexicon(lexicon, [pair for pair in gold if pair[0] in common]) for lexicon in lexicons]
    return scores[0]["judged_words"], [percent(own["precision_at_1"]) for own in scores]


def percent(rate):
    return f"{100 * rate:.1f}"
