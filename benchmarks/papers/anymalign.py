"""Anymalign against the IBM models, after Luo and Lepage: tables of single words, and translation by them over time."""

import time
from collections import defaultdict
from typing import NamedTuple

from corpora import as_tokenized, lowercase, read_corpus, sides, unseen
from curves import draw
from experiment import run

import bitextkit as bk

METRICS = ("bleu", "nist", "wer", "ter")
ROUNDS = (1, 5)
# Anymalign's time as a share of Model 3's. T1 to T3 are the paper's shares for French-English.
SHARES = {"T3": 600 / 19947, "an eighth": 1 / 8, "T2": 7200 / 19947, "T1": 1}


class Trial(NamedTuple):
    method: str
    setting: str
    seconds: float
    table: bk.PhraseTable


def french_first(corpus):
    return [pair[::-1] for pair in lowercase(corpus)]


def word_table(bitext, method):
    if isinstance(method, bk.Anymalign):
        return bk.sample_phrases([bitext.sources, bitext.targets], method, longest=1, tokenized=True)
    return bk.build_phrases(bitext, method=method, longest=1)


def timed(bitext, method, setting):
    start = time.perf_counter()
    table = word_table(bitext, method)
    return Trial(method.name, setting, time.perf_counter() - start, table)


def compare(experiment):
    training = french_first(read_corpus(experiment.data / "corpora/hansards-en-fr"))
    others = [
        pair for split in ("test.{}", "dev.{}") for pair in read_corpus(experiment.data / "words/hansards-en-fr", split)
    ]
    sources, references = sides(unseen(french_first(others), training))
    experiment.report("anymalign-data", ["Training pairs", "Test pairs"], [[f"{len(training):,}", f"{len(sources):,}"]])

    for method in (bk.IBM3(), bk.Anymalign(samples=100), bk.Auto()):  # So that no timing includes compiling.
        word_table(as_tokenized(training[:2000]), method)
    bitext = as_tokenized(training)
    trials = [
        timed(bitext, model(iterations=rounds), f"{rounds} × EM")
        for model in (bk.IBM1, bk.IBM2, bk.IBM3)
        for rounds in ROUNDS
    ]
    model_3 = trials[-1]
    trials += [timed(bitext, bk.Anymalign(seconds=share * model_3.seconds), name) for name, share in SHARES.items()]
    trials.append(timed(bitext, bk.Auto(), ""))

    rows, panels = [], {metric.upper(): defaultdict(list) for metric in METRICS}
    for trial in trials:
        gloss = bk.translate(sources, trial.table, word_for_word=True, tokenized=True)
        scores = bk.evaluate_translation(gloss, references, metrics=METRICS)
        overlap = bk.describe_phrases(trial.table, model_3.table)["overlap"]["entries"]
        costs = f"{trial.seconds:.0f}", f"{len(trial.table):,}", "-" if trial is model_3 else f"{overlap:,}"
        rows.append([f"`{trial.method}`", trial.setting, *(f"{scores[metric]:.2f}" for metric in METRICS), *costs])
        for metric in METRICS:
            panels[metric.upper()][trial.method].append((trial.seconds, scores[metric]))
    experiment.report("anymalign-tables", ["Method", "Setting", *panels, "Seconds", "Entries", "Overlap"], rows)
    experiment.images["anymalign.svg"] = draw(panels)


if __name__ == "__main__":
    run(__doc__, compare)
