"""The whole chain on Tagalog-Cebuano running text, for filipino_cebuano.py."""

import gzip
from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import accumulate
from pathlib import Path

from corpora import letters, read_corpus, sides, spread
from gold import percent, precisions_at_1
from suites import write_books, write_lines

import bitextkit as bk

LEXICON_PAIRS = 400


def tagalog_cebuano_texts(data):
    return {
        "Bible": read_corpus(data / "corpora/bible-tgl-ceb"),
        "FLORES": read_corpus(data / "retrieval", "flores-tgl-ceb.{}"),
    }


def write_bible(experiment, corpus):
    """Return the two sides' paths, and the lines of each document by its name."""
    folder, books = experiment.data / "corpora/bible-tgl-ceb", defaultdict(list)
    with gzip.open(folder / "ids.gz", "rt") as verses:
        for verse, pair in zip(verses, corpus, strict=True):
            books[verse.split(".")[0]].append(pair)
    return write_books(folder, experiment.scratch / "bible"), books


def write_flores(experiment, corpus):
    paths = [experiment.scratch / side / "flores.txt" for side in ("tagalog", "cebuano")]
    for path, lines in zip(paths, sides(corpus), strict=True):
        path.parent.mkdir()
        write_lines(path, [" ".join(lines)])
    return paths, {"flores": corpus}


def line_spans(sentences, lines):
    """Return the first and last line that each sentence reaches into, given that both cut up the same text."""
    sentence_ends, line_ends = (list(accumulate(len(letters(part)) for part in parts)) for parts in (sentences, lines))
    if sentence_ends[-1] != line_ends[-1]:
        raise SystemExit(f"The sentences have {sentence_ends[-1]:,} letters, but the text has {line_ends[-1]:,}.")
    bounds = zip([0, *sentence_ends], sentence_ends, strict=False)
    return [(bisect_right(line_ends, start), bisect_left(line_ends, end)) for start, end in bounds]


def share_in_same_lines(corpus, documents):
    """Return the share of pairs whose two sides start in the same original line, and end in the same."""
    right = 0
    for part in corpus.by_document():
        pair = part.documents[0]
        lines = sides(documents[Path(pair.source.path).stem])
        source, target = line_spans(pair.source.sentences, lines[0]), line_spans(pair.target.sentences, lines[1])
        right += sum(
            source[bead.source_indices[0]][0] == target[bead.target_indices[0]][0]
            and source[bead.source_indices[-1]][1] == target[bead.target_indices[-1]][1]
            for bead in part
        )
    return right / len(corpus)


def sample_lexicons(corpus):
    """Return a lexicon by each method, from the same sample of the corpus."""
    sample, mbert = spread(list(zip(corpus.sources, corpus.targets, strict=True)), LEXICON_PAIRS), bk.Encoder("mbert")
    methods = (kind(level="word", lowercase=True, letters_only=True) for kind in (bk.Match, bk.Argmax, bk.Itermax))
    models = [*(bk.train_words(sample, method=method, encoder=mbert) for method in methods), bk.train_words(sample)]
    return {f"`{model.method.name}`": bk.build_lexicon(sample, model.align_all(sample)) for model in models}


def report_chain(experiment):
    gold = bk.read_dictionary(experiment.data / "dictionaries/pivot-tgl-ceb.tsv")
    texts, chain_rows, lexicon_rows = tagalog_cebuano_texts(experiment.data), [], []
    for name, write in {"Bible": write_bible, "FLORES": write_flores}.items():
        paths, documents = write(experiment, texts[name])
        done = bk.run(*paths, experiment.scratch / f"{name} out")
        coverage = bk.evaluate_coverage(done.corpus)
        shares = [coverage[side]["share_kept"] for side in ("source", "target")]
        shares.append(share_in_same_lines(done.corpus, documents))
        sizes = len(texts[name]), len(done.corpus), len(done.lexicon)
        chain_rows.append([name, *(f"{size:,}" for size in sizes), *map(percent, shares)])
        lexicons = sample_lexicons(done.corpus) | {"`run`, all pairs": done.lexicon}
        words, precisions = precisions_at_1(lexicons.values(), gold)
        lexicon_rows.append([name, f"{words:,}", *precisions])
    headings = ["Text", "Lines", "Pairs kept", "Lexicon entries", "Tagalog %", "Cebuano %", "In the same lines, %"]
    experiment.report("filipino-chain", headings, chain_rows)
    experiment.report("filipino-lexicons", ["Text", "Words", *lexicons], lexicon_rows)
