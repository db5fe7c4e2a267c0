"""Sentence splitting by the rules, beside pysbd and sentencex, and by the translation."""

import gzip
import json
import re
import time
import warnings
from dataclasses import replace
from itertools import accumulate, groupby
from operator import itemgetter
from statistics import mean

from measure import peer, table

import bitextkit as bk

PEERS = ("pysbd", "sentencex")
NTREX = {
    "am": "running-text/amh.gz",
    "ar": "running-text/arb.gz",
    "de": "running-text/deu.gz",
    "el": "running-text/ell.gz",
    "en": "retrieval/ntrex-fra-eng.tgt",
    "fil": "retrieval/ntrex-fil-eng.src",
    "fr": "retrieval/ntrex-fra-eng.src",
    "hi": "running-text/hin.gz",
    "hy": "running-text/hye.gz",
    "my": "retrieval/ntrex-mya-eng.src",
    "ru": "running-text/rus.gz",
    "ur": "retrieval/ntrex-urd-eng.src",
    "zh": "retrieval/ntrex-zho-eng.src",
}
# No rule was chosen on these.
UNSEEN_NTREX = {
    code: f"corpora/ntrex-more/{name}.gz"
    for code, name in {"id": "ind", "kk": "kaz", "mr": "mar", "nl": "nld", "pl": "pol", "sw": "swa"}.items()
}
LINES_IN_PARAGRAPH = 6
ENDS_IN_MARK = re.compile(r"[.?!;:…。？！؟۔।|။።፡։][\s\"'”“’‘»«」』)\]\u200b-\u200f]*$")
ENGLISH_END = re.compile(r"[.?!][\"”’']?$")
FINAL_STOP = re.compile(r"[.?!。？！؟။।።፡:]+(?=[\s\"”’»」)]*$)")


def _lines(path):
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [" ".join(line.split()) for line in data.decode("utf-8-sig").split("\n")[:-1]]


def _paragraphs(lines):
    """A line with no final mark, such as a headline, ends its paragraph."""
    paragraphs = [[]]
    for line in filter(None, lines):
        paragraphs[-1].append(line)
        if len(paragraphs[-1]) == LINES_IN_PARAGRAPH or not ENDS_IN_MARK.search(line):
            paragraphs.append([])
    return list(filter(None, paragraphs))


def articles(data, path, split):
    """Return news articles as paragraphs of lines. Every other article is for "dev", and the rest for "test"."""
    rows = zip(_lines(data / "retrieval/ntrex.docids"), _lines(data / path), strict=True)
    documents = [_paragraphs(line for _, line in article) for _, article in groupby(rows, lambda row: row[0])]
    return documents[split == "test" :: 2]


def running_text(documents, language):
    blank = "" if language == "zh" else " "
    return [list(map(blank.join, paragraphs)) for paragraphs in documents]


def ends(sentences):
    """Count in characters other than blanks, which splitters treat differently."""
    return set(accumulate(len("".join(sentence.split())) for sentence in sentences))


def boundary_f1(documents, split_documents):
    """The end of a paragraph is given, so it does not count."""
    right = total = 0
    for paragraphs, sentences in zip(documents, split_documents, strict=True):
        given = ends(map("".join, paragraphs))
        gold = ends(line for lines in paragraphs for line in lines) - given
        predicted = ends(sentences) - given
        right += len(gold & predicted)
        total += len(gold) + len(predicted)
    return 200 * right / total


def _ours(texts):
    start = time.process_time()
    sentences = [bk.split_sentences("\n\n".join(paragraphs)).sentences for paragraphs in texts]
    return {"sentences": sentences, "seconds": time.process_time() - start}


def _peer(options, package, language, texts):
    given, output = options.scratch / "paragraphs.json", options.scratch / "sentences.json"
    given.write_text(json.dumps(texts))
    peer("run_splitter.py", package, language, given, output)
    return json.loads(output.read_bytes())


def accuracy(options):
    peers = PEERS if options.peers else ()

    def rows():
        all_scores = []
        all_seconds = []
        for language, path in (NTREX | UNSEEN_NTREX).items():
            documents = articles(options.data, path, "test")
            texts = running_text(documents, language)
            results = [_ours(texts), *(_peer(options, package, language, texts) for package in peers)]
            all_scores.append([boundary_f1(documents, result["sentences"]) for result in results])
            all_seconds.append([result["seconds"] for result in results])
            yield [language + " (unseen)" * (language in UNSEEN_NTREX), *(f"{score:.1f}" for score in all_scores[-1])]
        yield ["Mean", *(f"{mean(scores):.1f}" for scores in zip(*all_scores, strict=True))]
        yield ["CPU seconds in all", *(f"{sum(seconds):.2f}" for seconds in zip(*all_seconds, strict=True))]

    table("Sentence ends in running text: F1", ["Language", "bitextkit", *peers], rows())


def _paragraphs_of_pairs(rows):
    """Join up to six pairs of lines. One without a final mark ends its paragraph, as a headline does."""
    paragraphs = [[]]
    for english, other, other_is_marked in rows:
        if not ENDS_IN_MARK.search(english):
            paragraphs += [[(english, other)], []]
            continue
        paragraphs[-1].append((english, other))
        if len(paragraphs[-1]) == LINES_IN_PARAGRAPH or not other_is_marked:
            paragraphs.append([])
    return list(filter(None, paragraphs))


def _parallel_articles(data, path, unmarked):
    """Return NTREX's articles as paragraphs of pairs of lines."""
    names, english, other = (_lines(data / file) for file in ("retrieval/ntrex.docids", NTREX["en"], path))
    marked = [unmarked or bool(ENDS_IN_MARK.search(line)) for line in other]
    if unmarked:
        other = [FINAL_STOP.sub("", line) for line in other]
    rows = zip(names, english, other, marked, strict=True)
    return [_paragraphs_of_pairs(row[1:] for row in article) for _, article in groupby(rows, itemgetter(0))]


def _split_side(paragraphs, side, blank):
    return bk.split_sentences("\n\n".join(blank.join(pair[side] for pair in pairs) for pairs in paragraphs))


def _bare(pair):
    return tuple("".join(text.replace("\u200b", "").split()) for text in pair)


def _share_and_seconds(documents, wanted, resplit):
    documents = [[replace(document, from_running_text=resplit) for document in pair] for pair in documents]
    start = time.process_time()
    with warnings.catch_warnings(action="ignore", category=bk.BitextkitWarning):
        bitext = bk.align_sentences(documents)
    seconds = time.process_time() - start
    kept = {_bare(bead[:2]) for bead in bitext.above(0.5)}
    return f"{sum(_bare(pair) in kept for pair in wanted) / len(wanted):.3f}", f"{seconds:.1f}"


def pairs_from_running_text(options):
    """Count, in every other article, the pairs whose English is one whole sentence."""
    cases = [(code, path, False) for code, path in (NTREX | UNSEEN_NTREX).items() if code != "en"]
    cases += [("th", "retrieval/ntrex-tha-eng.src", True)]
    without_stops = ("zh", "my", "ru", "hi", "am", "ar", "kk", "mr")
    cases += [(f"{code}, stops removed", (NTREX | UNSEEN_NTREX)[code], True) for code in without_stops]
    cases += [("zh, neither stops nor blanks", NTREX["zh"], True)]

    def rows():
        for number, (name, path, unmarked) in enumerate(cases):
            news = _parallel_articles(options.data, path, unmarked)
            blank = "" if name in ("zh", "zh, neither stops nor blanks") else " "
            documents = [(_split_side(article, 0, " "), _split_side(article, 1, blank)) for article in news]
            pairs = (pair for article in news[1::2] for paragraph in article for pair in paragraph)
            wanted = [pair for pair in pairs if ENGLISH_END.search(pair[0]) and len(bk.split_sentences(pair[0])) == 1]
            # Neither timed call is to pay for loading kernels, or for tokens that the other then finds cached.
            bk.tokenize_all([sentence for pair in documents for document in pair for sentence in document])
            if number == 0:
                _share_and_seconds(documents, wanted, resplit=True)
            shares, seconds = zip(*(_share_and_seconds(documents, wanted, how) for how in (True, False)), strict=True)
            yield name, *shares, *seconds

    header = ["Language", "Default", "The rules' sentences", "CPU seconds, default", "CPU seconds, the rules'"]
    table("Exact pairs from running text", header, rows())
