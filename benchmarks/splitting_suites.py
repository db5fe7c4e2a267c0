"""Sentence splitting without a translation, beside pysbd and sentencex."""

import gzip
import json
import re
import time
from itertools import accumulate, groupby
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
