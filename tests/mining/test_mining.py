import json
import random
import sys

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from made_up import WORDS, Oracle, sentence_pairs, sides

import bitextkit as bk

PAIRS, SEED = sentence_pairs(150, seed=1), sentence_pairs(700, seed=2)
SOURCE, TARGET = (
    random.Random(side).sample([pair[side] for pair in PAIRS + sentence_pairs(350, seed=3 + side)], 500)
    for side in (0, 1)
)
SURVEY = ["munteanu", "smith", "stacc", "lexacc", "znlp", "karimi", "mahata", "bouamor", bk.Bouamor(judge="bleu")]
NEURAL = ["gregoire", "leong", "chu"]


def f1(found):
    return bk.evaluate_mining(found, PAIRS)["f1"]


@pytest.mark.parametrize(
    "evidence",
    [
        {"parallel": SEED},
        {"dictionary": list(zip(*WORDS, strict=True))},
        {"encoder": Oracle()},
        {"parallel": SEED, "encoder": Oracle(False)},
    ],
    ids=["parallel", "dictionary", "encoder", "useless encoder"],
)
def test_each_kind_of_evidence_finds_the_pairs(evidence):
    one, three = (bk.mine(SOURCE, TARGET, threads=threads, **evidence) for threads in (1, 3))
    assert f1(one) > 0.9 and one[:] == three[:]
    assert (np.diff(one.scores) <= 0).all() and 0.5 <= one.scores.min() <= one.scores.max() <= 1
    assert all((SOURCE[bead.source_indices[0]], TARGET[bead.target_indices[0]]) == bead[:2] for bead in one)


def test_a_few_numbers_are_enough_to_learn_the_rest():
    def numbered(corpus, side):
        numbers = {pair[side]: f"{1000 + n} {2000 + n} " for n, pair in enumerate(PAIRS[:60])}
        return [numbers.get(text, "") + text for text in corpus]

    found = {bead[:2] for bead in bk.mine(numbered(SOURCE, 0), numbered(TARGET, 1))}
    assert len(found & set(PAIRS[60:])) > 60 and len(found) <= 160


@pytest.mark.parametrize("parallel", [None, SEED])
def test_unrelated_text_gives_next_to_nothing(parallel):
    assert (
        len(bk.mine(sides(sentence_pairs(1000, seed=8))[0], sides(sentence_pairs(1000, seed=9))[1], parallel=parallel))
        <= 10
    )


def test_copies_untranslated_text_and_repeated_lines_do_not_flood():
    edited = [text.replace(".", f" {WORDS[0][5]}.") for text in SOURCE[100:200]]
    found = bk.mine(
        SOURCE * 3 + ["12", "***"],
        [*TARGET, *map(str.upper, TARGET), *SOURCE[:100], *edited, "12", "***"],
        parallel=SEED,
    )
    assert f1(found) > 0.9 and len(found) == len({bead.source for bead in found})
    assert not {bead.target for bead in found} & {*SOURCE, *edited}


@pytest.mark.parametrize("method", SURVEY + NEURAL, ids=str)
def test_the_survey_methods_learn_from_seed_text(method):
    if method in NEURAL:
        pytest.importorskip("torch")
    assert f1(bk.mine(SOURCE, TARGET, method=method, parallel=SEED)) > (0.5 if method == "gregoire" else 0.8)


def test_margin_against_its_formula():
    oracle = Oracle()
    found = bk.mine(SOURCE, TARGET, method="margin", encoder=oracle)
    source, target = (
        vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        for vectors in map(np.array, map(oracle.encode, (SOURCE, TARGET)))
    )
    cosines = source @ target.T
    margins = 2 * cosines / (np.sort(cosines, 1)[:, -4:].mean(1)[:, None] + np.sort(cosines, 0)[-4:].mean(0))
    assert f1(found) > 0.7 and np.allclose(found.scores, margins[found.places[:, 1], found.places[:, 3]], atol=0.02)


@pytest.mark.parametrize("method", ["auto", "mahata", "karimi"])
def test_the_users_translation(cli, write, method):
    into = dict(zip(*WORDS, strict=True))
    translation = write("mt.txt", [" ".join(into[word] for word in text.lower().strip(".").split()) for text in SOURCE])
    options = "--presplit", "--method", method, "--translation", translation, "--threshold", "0.8"
    assert (
        f1([line.split("\t")[:2] for line in cli("mine", write("a", SOURCE), write("b", TARGET), *options).lines])
        > 0.85
    )


@pytest.mark.parametrize("method", ["auto", "smith", "bouamor"])
def test_pairs_stay_within_their_documents(method):
    source, target = sides(PAIRS)
    documents = [(source[n : n + 10], [*target[n : n + 5], *target[n + 15 : n + 20]]) for n in range(0, 150, 10)]
    found = bk.mine(documents, method=method, parallel=SEED)
    assert bk.evaluate_mining(found, [pair for n, pair in enumerate(PAIRS) if n % 10 < 5])["f1"] > 0.9
    assert [len(part) for part in found.by_document()] == np.bincount(found.places[:, 0]).tolist()


LINES = st.lists(st.sampled_from(["", "...", "1 2 3", "a", *SOURCE[:3], *PAIRS[0], *PAIRS[1]]), max_size=6)


@settings(max_examples=40)
@given(st.lists(st.tuples(LINES, LINES), max_size=3), st.sampled_from(["auto", "margin", "none"]))
def test_any_input_uses_each_sentence_at_most_once(documents, method):
    found = bk.mine(documents, threshold=0, **({} if method == "none" else {"method": method, "encoder": Oracle()}))
    for side in (1, 3):
        assert (
            len({(row[0], row[side]) for row in found.places.tolist()})
            == len(found)
            == len({bead[:2] for bead in found})
        )


def test_bucc_in_and_out_and_its_scores(cli, write):
    files = [
        write(name, [f"{name}-{n}\t{text}" for n, text in enumerate(corpus)])
        for name, corpus in (("s", SOURCE), ("t", TARGET))
    ]
    gold = write("gold", [f"s-{SOURCE.index(source)}\tt-{TARGET.index(target)}" for source, target in PAIRS])
    command = "mine", *files, "--from", "bucc", "--parallel", *map(write, "ab", sides(SEED))
    found = cli(*command, "--to", "bucc").lines
    assert {line.count("\t") for line in found} == {1}
    assert json.loads(cli("evaluate", "mining", write("found", found), gold, "--json").out)["f1"] > 0.9
    cli(*command, "--to", "bucc-scores", "--threshold", "0", "-o", "scored")
    scores = json.loads(cli("evaluate", "mining", "scored", gold, "--json").out)
    assert scores["best"]["f1"] > 0.9 > scores["f1"]
    assert "line 2 is not an id" in cli("mine", write("bad", ["1\ta", "b"]), files[1], "--from", "bucc").error
    assert 'line 1 has the id "1"' in cli("mine", write("bad", ["1\ta", "1\tb"]), files[1], "--from", "bucc").error


def test_the_best_threshold():
    scores = bk.evaluate_mining(
        [("a", "x", 0.9), ("b", "y", 0.8), ("c", "w", 0.8), ("d", "v", 0.1), ("a", "x", 0.2)], ["ax", "by", "cz"]
    )
    assert (scores["precision"], scores["recall"], scores["predicted"]) == (0.5, pytest.approx(2 / 3), 4)
    assert scores["best"] == pytest.approx({"threshold": 0.8, "precision": 2 / 3, "recall": 2 / 3, "f1": 2 / 3})
    with pytest.warns(bk.BitextkitWarning, match="both give ids"):
        assert bk.evaluate_mining(["xy"], ["ab"])["f1"] == 0


def test_folders_as_corpora_and_run_comparable(cli, write, tmp_path):
    source, target = sides(PAIRS)
    for n in range(0, 150, 30):
        write(f"a/{n}.txt", source[n : n + 30])
        write(f"b/{n}.txt", [*target[n : n + 20][::-1], *target[n + 50 : n + 60]])
    options = "a", "b", "--presplit", "--parallel", *map(write, ("seed.a", "seed.b"), sides(SEED))
    assert "0.txt:1\t0.txt:20" in (joined := cli("mine", *options, "--to", "bucc").lines) and len(joined) > 130
    assert 95 <= len(cli("mine", *options, "--paired").lines) <= 102
    assert cli("run", *options, "--comparable", "-o", "out").code == 0
    kept, left = (
        [line.split("\t") for line in (tmp_path / "out" / name).read_text("utf-8").splitlines()]
        for name in ("corpus.tsv", "leftover.tsv")
    )
    assert 95 <= len(kept) <= 102 and sorted(row[0] for row in kept + left if row[0]) == sorted(source)
    assert sum(bool(row[1]) for row in kept + left) == 140


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--method margin", "--encoder labse"),
        ("--method munteanu", "--parallel"),
        ("--method bouamor --parallel few few", "at least 100 seed pairs"),
        ("--method stacc --translation b", "no use"),
        ("--method chu", 'pip install "bitextkit[torch]"'),
        ("--threshold 2", "between 0 and 1"),
        ("--to ladder", "no order"),
    ],
)
def test_bad_options(cli, write, monkeypatch, options, message):
    write("few", SOURCE[:50])
    if "chu" in options:
        monkeypatch.setitem(sys.modules, "torch", None)
    assert message in cli("mine", *map(write, "ab", sides(PAIRS)), "--presplit", *options.split()).error
