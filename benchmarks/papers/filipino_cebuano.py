"""Filipino-Cebuano, after Fernandez and Adlaon: Argmax, Itermax and Match by domain, length, BPE, layer and vectors."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import fmean

from corpora import as_tokenized, lowercase, sides, tokenize, unseen
from experiment import run
from gold import GoldSet, link_lines, percent, read_gold_set, read_labels, score_by_domain
from philippine_chain import report_chain, tagalog_cebuano_texts
from suites import with_mean

import bitextkit as bk

SIMALIGN = (bk.Match, bk.Argmax, bk.Itermax)
NAMES = [f"`{kind.name}`" for kind in SIMALIGN]
MERGES = 35_000
TEST_PAIRS, LAYER_PAIRS, TRAINING_PAIRS = 100, 25, 33_000
LONGEST = {"1 to 10": 10, "11 to 20": 20, "21 to 30": 30, "Over 30": float("inf")}
MODEL_LABELLED = ("Bible", "FLORES")
# The public sets that stand in for the paper's domains.
DOMAINS = {"Open": "czenali-en-cs", "Bible": "helfi-grc-fi", "Wikipedia": "kftt-ja-en", "News": "wpt-ro-en"}
STATIC_SET = "hansards-en-fr"


def tagalog_cebuano(data):
    texts, rows = tagalog_cebuano_texts(data), read_labels("tagalog-cebuano.tsv")
    test = lowercase(tokenize([texts[row["text"]][int(row["line"])] for row in rows]))
    for row, pair in zip(rows, test, strict=True):
        if row["tokens"] != " ".join(str(len(line.split())) for line in pair):
            raise SystemExit(f"Line {row['line']} of the {row['text']} text has other tokens than were labelled.")
    training = lowercase(tokenize([pair for corpus in texts.values() for pair in corpus]))
    return GoldSet(test, [row["links"] for row in rows], [row["text"] for row in rows], unseen(training, test))


def first_pairs(gold_set, most):
    return GoldSet(gold_set.test[:most], gold_set.gold[:most], gold_set.domains[:most], gold_set.training)


def aligned(gold_set, learning=True, **settings):
    """Return a line of links for each test pair."""
    test, more = as_tokenized(gold_set.test), as_tokenized(gold_set.training[:TRAINING_PAIRS]) if learning else None
    return link_lines(bk.train_words(test, parallel=more, **settings).align_all(test))


def by_encoder(gold_set, kind, encoder, **settings):
    return aligned(gold_set, "bpe" in settings, method=kind(level="word", **settings), encoder=encoder)


def scores(scratch, gold_sets, lines, domains=None):
    """Score a list of lines for each set."""
    gold = [line for gold_set in gold_sets for line in gold_set.gold]
    domains = domains or [domain for gold_set in gold_sets for domain in gold_set.domains]
    return score_by_domain(scratch, [line for own in lines for line in own], gold, domains)


def mean_aer(figures):
    """Return the mean over the public sets, and that over the model-labelled ones."""
    public = [own["aer"] for name, own in figures.items() if name not in MODEL_LABELLED]
    return percent(fmean(public)), percent(fmean(figures[name]["aer"] for name in MODEL_LABELLED))


def report_domains(experiment, figures):
    def rows():
        for domain, name in DOMAINS.items():
            for method in (*NAMES, "`auto`"):
                both = [figures[system][name] for system in (method, f"{method}, BPE") if system in figures]
                cells = [f"{own[rate]:.3f}" for own in both for rate in ("precision", "recall", "f1", "aer")]
                yield f"{domain}: {name}", method, *cells, *[""] * (8 - len(cells))

    headings = ["Domain", "Method", "P", "R", "F1", "AER", "P, BPE", "R, BPE", "F1, BPE", "AER, BPE"]
    experiment.report("filipino-domains", headings, rows())


def report_sets(experiment, figures):
    def errors(name):
        return [100 * own[name]["aer"] for own in figures.values()]

    public = [[name, *errors(name)] for name in figures["`auto`"] if name not in MODEL_LABELLED]
    labelled = [[title(name), *(f"{aer:.1f}" for aer in errors(name))] for name in MODEL_LABELLED]
    experiment.report("filipino-sets", ["Set", *figures], [*with_mean(public), *labelled])


def report_lengths(experiment, public, lines):
    labels = [
        next(label for label, most in LONGEST.items() if len(source.split()) <= most)
        for gold_set in public
        for source, _ in gold_set.test
    ]
    figures = [scores(experiment.scratch, public, own[: len(public)], labels) for own in lines.values()]
    rows = [[label, labels.count(label), *(percent(own[label]["aer"]) for own in figures)] for label in LONGEST]
    experiment.report("filipino-lengths", ["Source tokens", "Pairs", *lines], rows)


def report_layers(experiment, gold_sets):
    def row(layer):
        encoder = bk.Encoder("mbert")  # A new one, since each keeps a network for every layer that it was asked for.
        lines = ([by_encoder(own, kind, encoder, layer=layer) for own in gold_sets] for kind in SIMALIGN)
        public, labelled = zip(*(mean_aer(scores(experiment.scratch, gold_sets, own)) for own in lines), strict=True)
        return layer, *public, *labelled

    default = mean_aer(scores(experiment.scratch, gold_sets, map(aligned, gold_sets)))
    rows = [*map(row, [*range(13), "all"]), ["None: `auto`", default[0], "", "", default[1], "", ""]]
    experiment.report("filipino-layers", ["Layer", *NAMES, *(f"{name}, model-labelled" for name in NAMES)], rows)


def static_vectors(gold_set):
    """Train fastText on each side, and map the two without supervision."""
    texts = ([line.split() for line in lines] for lines in sides(gold_set.test + gold_set.training[:TRAINING_PAIRS]))
    with ThreadPoolExecutor(2) as pool:
        return bk.map_vectors(*pool.map(bk.train_word_vectors, texts))


def report_static(experiment, gold_sets, figures):
    def rows():
        for gold_set in gold_sets:
            vectors = static_vectors(gold_set)
            lines = (aligned(gold_set, False, method=kind(mapping="none"), vectors=vectors) for kind in SIMALIGN)
            static = [scores(experiment.scratch, [gold_set], [own]) for own in lines]
            for name in static[0]:
                systems = *static, *(figures[method] for method in (*NAMES, "`auto`"))
                yield title(name), *(percent(own[name]["aer"]) for own in systems)

    headings = ["Set", *(f"{name}, {kind}" for kind in ("static", "mBERT") for name in NAMES), "`auto`"]
    experiment.report("filipino-static", headings, rows())


def title(name):
    return f"Tagalog-Cebuano {name}, model-labelled" if name in MODEL_LABELLED else name


def error_rates(experiment):
    folders = [path.parent for path in sorted(experiment.data.glob("words/*/test.gold"))]
    public = {folder.name: read_gold_set(folder, TEST_PAIRS) for folder in folders}
    labelled, mbert = tagalog_cebuano(experiment.data), bk.Encoder("mbert")
    gold_sets = [*public.values(), labelled]
    systems = {f"`{kind.name}`": partial(by_encoder, kind=kind, encoder=mbert) for kind in SIMALIGN}
    systems |= {f"{name}, BPE": partial(system, bpe=MERGES) for name, system in systems.items()}
    systems |= {"`auto`": aligned, "`auto`, mBERT": partial(aligned, encoder=mbert)}
    lines = {name: list(map(system, gold_sets)) for name, system in systems.items()}
    figures = {name: scores(experiment.scratch, gold_sets, own) for name, own in lines.items()}

    report_domains(experiment, figures)
    report_sets(experiment, figures)
    report_lengths(experiment, list(public.values()), lines)
    report_layers(experiment, [*(first_pairs(own, LAYER_PAIRS) for own in public.values()), labelled])
    report_static(experiment, [public[STATIC_SET], labelled], figures)


if __name__ == "__main__":
    run(__doc__, error_rates, report_chain)
