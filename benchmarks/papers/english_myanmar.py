"""English-Myanmar, after Khaing and Soe: Models 1 to 3, with and without a dictionary and an alignment memory."""

import tempfile
from pathlib import Path
from typing import NamedTuple

from corpora import as_tokenized, letters, lowercase, read_corpus, spread, tokenize
from experiment import run
from gold import GoldSet, link_lines, percent, precisions_at_1, read_gold_set, read_labels, score_by_domain, sure_links

import bitextkit as bk

METHODS = ("ibm1", "ibm2", "ibm3", "auto")
KINDS = {"similar": "Like a stored pair", "listed": "Dictionary words", "unknown": "An unknown word"}
EXAMPLE_AIDS = ("none", "both")
# The entries that the paper's second example relies on.
PAPER_ENTRIES = [("birds", "ငှက်များ"), ("sing", "သီချင်းဆိုသည်"), ("sing", "တွန်ကျူးသည်"), ("sweetly", "သာသာယာယာ")]
VERSES, HANSARDS_PAIRS = 10_000, 10_000


class Outcome(NamedTuple):
    method: str
    aid: str
    links: bk.Links
    inferred: list
    """The word pairs that the memory recorded as new."""


def with_memory(scratch, links, stored, dictionary):
    """Revise the links by a new memory that holds the `stored` set as corrections."""
    with tempfile.TemporaryDirectory() as folder, bk.AlignmentMemory(Path(folder, "memory.db")) as memory:
        memory.correct(sure_links(scratch, stored))
        return memory.align(links, dictionary=dictionary), memory.inferred()


def outcomes(scratch, training, test, stored, dictionary):
    """Align the test pairs, which the models have not seen, by each method and with each aid."""
    for method in METHODS:
        for entries, alone, remembering in (((), "none", "memory"), (dictionary, "dictionary", "both")):
            links = bk.train_words(training, method=method, dictionary=entries).align_all(as_tokenized(test))
            yield Outcome(method, alone, links, [])
            yield Outcome(method, remembering, *with_memory(scratch, links, stored, entries))


def labelled(kinds):
    rows = [row for row in read_labels("english-myanmar.tsv") if row["kind"] in kinds]
    test = [(row["source"], row["target"]) for row in rows]
    return GoldSet(test, [row["links"] for row in rows], [row["kind"] for row in rows], [])


def myanmar_corpus(data):
    """Return TALPCo and a sample of the Bible, without any English sentence of the labelled pairs."""
    verses, everyday = (read_corpus(data / "corpora" / name) for name in ("bible-eng-mya", "talpco-eng-mya"))
    tested = {letters(source) for source, _ in labelled({"stored", *KINDS}).test}
    return [pair for pair in everyday + spread(verses, VERSES) if letters(pair[0]) not in tested]


def wiktionary(data):
    return [pair[::-1] for pair in bk.read_dictionary(data / "dictionaries/wiktionary-mya-eng.tsv")]


def linked_words(alignment):
    partners = {}
    for link in alignment:
        partners.setdefault(link.source.position, []).append(link.target.text)
    return ", ".join(f"{alignment.source[n].text} = {' '.join(words)}" for n, words in partners.items())


def example_rows(found, tested):
    """The first pair of each kind is the paper's."""
    for first in map(tested.domains.index, KINDS):
        for outcome in found:
            if outcome.method in ("ibm3", "auto") and outcome.aid in EXAMPLE_AIDS:
                yield tested.test[first][0], f"`{outcome.method}`", outcome.aid, linked_words(outcome.links[first])


def three_kinds(experiment):
    tested, training = labelled(KINDS), myanmar_corpus(experiment.data)
    dictionary = wiktionary(experiment.data) + PAPER_ENTRIES
    found = list(outcomes(experiment.scratch, training, tested.test, labelled({"stored"}), dictionary))
    known = {word for pair in lowercase(tokenize(training + dictionary)) for word in pair[0].split()}
    unknown = {
        (link.source.text, link.target.text)
        for pair in sure_links(experiment.scratch, tested)
        for link in pair
        if link.source.text.lower() not in known
    }
    new_words = {word for word, _ in unknown}

    def row(outcome):
        scores = score_by_domain(experiment.scratch, link_lines(outcome.links), tested.gold, tested.domains)
        saved = {entry[:2] for entry in outcome.inferred if entry[0] in new_words}
        counts = f"{len(saved & unknown)} of {len(saved)}" if outcome.inferred else ""
        return f"`{outcome.method}`", outcome.aid, *(percent(scores[kind]["aer"]) for kind in KINDS), counts

    kinds = [f"{name} ({tested.domains.count(kind)} pairs)" for kind, name in KINDS.items()]
    experiment.report("myanmar-kinds", ["Method", "Aid", *kinds, "Right among the saved entries"], map(row, found))
    experiment.report("myanmar-examples", ["Sentence", "Method", "Aid", "Links"], example_rows(found, tested))


def held_out_words(experiment):
    """Give the models half of Wiktionary's English words, and judge their lexicons by the other half."""
    corpus, entries = myanmar_corpus(experiment.data), wiktionary(experiment.data)
    asked = set(sorted({english for english, _ in entries})[::2])
    answers = {myanmar for english, myanmar in entries if english in asked}
    given = [(english, myanmar) for english, myanmar in entries if english not in asked and myanmar not in answers]
    lexicons = [
        bk.build_lexicon(corpus, bk.train_words(corpus, method=method, dictionary=dictionary).align_all(corpus))
        for method in METHODS
        for dictionary in ((), given)
    ]
    words, precisions = precisions_at_1(lexicons, [entry for entry in entries if entry[0] in asked])
    rows = [[f"`{method}`", f"{words:,}", *precisions[2 * n : 2 * n + 2]] for n, method in enumerate(METHODS)]
    experiment.report("myanmar-lexicon", ["Method", "Words", "Without a dictionary", "With it"], rows)


def public_gold(experiment):
    folder = experiment.data / "words/hansards-en-fr"
    tested, stored = read_gold_set(folder), read_gold_set(folder, split="dev")
    dictionary = bk.read_dictionary(experiment.data / "dictionaries/freedict-eng-fra.tsv")
    training, errors = as_tokenized(tested.training[:HANSARDS_PAIRS]), {method: {} for method in METHODS}
    for outcome in outcomes(experiment.scratch, training, tested.test, stored, dictionary):
        scores = score_by_domain(experiment.scratch, link_lines(outcome.links), tested.gold, tested.domains)
        errors[outcome.method][outcome.aid] = percent(scores[folder.name]["aer"])
    rows = [[f"`{method}`", *own.values()] for method, own in errors.items()]
    experiment.report("myanmar-stand-in", ["Method", *map(str.capitalize, errors["auto"])], rows)


if __name__ == "__main__":
    run(__doc__, three_kinds, held_out_words, public_gold)
