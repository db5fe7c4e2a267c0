"""Glossaries: how many of the first entries are terms, where known terms stand, and the time."""

import re
import shutil

from measure import cost_cells, ours, table, write_lines

from bitextkit.formats.io.reading import read_lines

TUNING_DOCUMENTS = ("01", "02", "04", "05", "06", "07")
GENERAL_PAIRS = 20_000
TIMED_PAIRS = 100_000
KNOWN_TERMS = {
    "developers-reference, English to French": (
        ("pdf/developers-reference.en.pdf", "pdf/developers-reference.fr.pdf"),
        ("source package", "bug tracking system", "changelog entry"),
    ),
    "Handbook, German to English": (
        ("debian-handbook/de-DE", "debian-handbook/en-US"),
        ("quellpaket", "dateisystem", "konfigurationsdatei"),
    ),
    "Handbook, Chinese to English": (
        ("debian-handbook/zh-CN", "debian-handbook/en-US"),
        ("软件包", "文件系统", "虚拟机"),
    ),
}


def _comparable(term):
    """ACTER's lists are in lower case, and some have blanks around an apostrophe."""
    return re.sub(r"\s*['’]\s*", "'", term.lower())


def _corpus(options, source, target):
    output = options.scratch / "terms run"
    shutil.rmtree(output, ignore_errors=True)
    ours("run", source, target, "-o", output)
    return output / "corpus.tsv"


def _glossary(options, *arguments):
    output = options.scratch / "glossary.tsv"
    ours("terms", *arguments, "-o", output)
    return [line.split("\t") for line in read_lines(output)]


def _hansards(options, pairs):
    folder = options.data / "corpora/hansards-en-fr"
    return [
        write_lines(options.scratch / f"hansards.{side}", read_lines(folder / f"train.{side}.gz")[:pairs])
        for side in ("src", "tgt")
    ]


def _acter_part(options, folder, is_wanted):
    """Return the two folders of the documents whose names are wanted."""
    copies = []
    for language in ("en", "fr"):
        copy = options.scratch / f"acter {language}"
        shutil.rmtree(copy, ignore_errors=True)
        copy.mkdir()
        for path in (folder / language).iterdir():
            if is_wanted(path.stem):
                shutil.copy(path, copy)
        copies.append(copy)
    return copies


def accuracy(options):
    folder = options.data / "terms/acter-en-fr"
    source_gold, target_gold = (
        {_comparable(line.split("\t")[0]) for line in read_lines(folder / f"{language}.gold.tsv")}
        for language in ("en", "fr")
    )
    general = _hansards(options, GENERAL_PAIRS)
    parts = {
        "All twelve": lambda _: True,
        "The six that were tuned on": lambda name: name in TUNING_DOCUMENTS,
        "The other six": lambda name: name not in TUNING_DOCUMENTS,
    }

    def precisions(*arguments):
        glossary = _glossary(options, *arguments)
        is_right = [_comparable(row[0]) in source_gold and _comparable(row[1]) in target_gold for row in glossary]
        return [f"{sum(is_right[:first]) / first:.2f}" for first in (100, 300)]

    def rows():
        for name, is_wanted in parts.items():
            corpus = _corpus(options, *_acter_part(options, folder, is_wanted))
            yield [name, *precisions(corpus), *precisions(corpus, "--parallel", *general)]

    table("Terms", ["Documents", "First 100", "First 300", "100, with general text", "300, with general text"], rows())


def known_terms(options):
    def rows():
        for name, (paths, terms) in KNOWN_TERMS.items():
            glossary = _glossary(options, _corpus(options, *(options.data / "documents" / path for path in paths)))
            for term in terms:
                places = (
                    (rank, target, count)
                    for rank, (source, target, _, count, _, variants, *_) in enumerate(glossary, 1)
                    if term in [source.lower(), *variants.lower().split("; ")]
                )
                yield [name, term, *next(places, ("not listed", "", ""))]

    table("Known terms", ["Documents", "Term", "Rank", "Translation", "Count"], rows())


def speed(options):
    files = _hansards(options, TIMED_PAIRS)
    costs = {command: ours(command, *files) for command in ("words", "terms")}
    rows = ([f"`{command}`", *cost_cells(cost, costs["words"])] for command, cost in costs.items())
    table("Time", ["Command", "Seconds", "Peak MB", "Time over `words`"], rows)
