"""A model serves text in either direction, and says when it does not know the text."""

import warnings
from itertools import pairwise
from pathlib import Path

import pytest
from made_up import WORDS, sentence_pairs, sides

import bitextkit as bk

METHODS = ["auto", "ibm1", "ibm2", "ibm3", "hmm", "fast-align"]
# With the target's words back to front, the diagonal alone gives no right links.
PAIRS = [(source, " ".join(target.rstrip(".").split()[::-1])) for source, target in sentence_pairs(400)]
REVERSED = [pair[::-1] for pair in PAIRS]
FOREIGN = [("qqa qqb qqc qqd qqe qqf qqg qqh", "xxa xxb xxc xxd xxe xxf xxg xxh")]


def scores(links, mirrored=False):
    return {
        (pair, *((j, i) if mirrored else (i, j))): score
        for pair in range(len(links))
        for i, j, score in links.scored_cells(pair)
    }


@pytest.mark.parametrize("method", METHODS)
def test_reversed_text_gets_the_mirrored_links(tmp_path, method):
    bk.train_words(PAIRS, method=method).save(tmp_path / "model")
    model = bk.load_model(tmp_path / "model")
    expected = scores(model.align_all(PAIRS), mirrored=True)
    links = model.align_all(REVERSED)
    assert len(scores(links).keys() ^ expected.keys()) < 0.04 * len(expected)
    assert [link[:2] for link in model.align(*REVERSED[3])] == [link[:2] for link in links[3]]
    model.facing(*sides(REVERSED)).save(tmp_path / "turned")
    assert scores(bk.load_model(tmp_path / "turned").align_all(REVERSED)) == scores(links)
    assert model.facing(*sides(PAIRS)) is model


@pytest.mark.parametrize("method", ["auto", "hmm"])
def test_learning_reversed_text_mixes_no_languages(method):
    source, target = bk.train_words(PAIRS[:200], method=method).learn(REVERSED[200:]).counted.words
    assert set(source) <= set(WORDS[1]) and set(target) <= {*WORDS[0], "."}


def test_reversed_parallel_text_is_turned_round():
    right, turned = (bk.train_words(PAIRS[:200], parallel=more[200:]) for more in (PAIRS, REVERSED))
    assert scores(turned.align_all(PAIRS)) == scores(right.align_all(PAIRS))


def test_a_turned_model_still_leaves_its_training_pairs_out():
    pairs = [*PAIRS, (f"{WORDS[0][0]} qqq {WORDS[0][1]}", f"{WORDS[1][1]} {WORDS[1][0]} жжж")]
    model = bk.train_words(pairs)
    expected = scores(model.align_all(pairs[-1:], threshold=0), mirrored=True)
    assert scores(model.align_all([pairs[-1][::-1]], threshold=0)) == pytest.approx(expected, abs=0.1)


def test_a_stream_keeps_its_direction_through_a_line_that_does_not_tell():
    model = bk.train_words(PAIRS, method="ibm1", dictionary=[("1", "2"), ("2", "3"), ("3", "1")])
    *_, numbers = model.align_stream([REVERSED[:1], [("1 2 3", "1 2 3")]])
    assert set(scores(numbers)) == {(0, 1, 0), (0, 2, 1), (0, 0, 2)}


def test_a_dictionary_runs_the_way_of_the_text(cli, write):
    bk.train_words(PAIRS, method="ibm1").save(model := write("model", b""))
    corpus = write("corpus", [f"{WORDS[1][0]} жжж ззз\t{WORDS[0][0]} qqq xxx"])
    entries = write("entries", ["жжж\txxx", "ззз\tqqq"])
    assert cli("words", corpus, "--model", model, "--dictionary", entries).lines == ["0-0 1-2 2-1"]


@pytest.mark.parametrize("name", ["auto", "ibm3", "hmm"])
def test_models_of_format_1_turn_round(name):
    model = bk.load_model(Path(__file__).parents[1] / f"stored/{name}-1.model")
    alignment = model.align("bumili ng itlog ang bata ulit .", "the child bought eggs again .")
    linked = {(link.source.text, link.target.text) for link in alignment}
    assert {("bata", "child"), ("bumili", "bought"), ("itlog", "eggs")} <= linked


def test_a_model_of_one_language_stays_put():
    pairs = [(first[0], second[0]) for first, second in pairwise(PAIRS)]
    model = bk.train_words(pairs, method="ibm1")
    assert all(model.facing([source], [target]) is model for source, target in pairs)


def test_unknown_text_is_named_once():
    model = bk.train_words(PAIRS)
    with pytest.warns(bk.BitextkitWarning, match="hardly any words of the source and target text") as caught:
        list(model.align_stream([FOREIGN] * 3))
    assert len(caught) == 1
    with pytest.warns(bk.BitextkitWarning, match="of the target text"):
        model.align(" ".join(WORDS[1][:9]), FOREIGN[0][1])
    with warnings.catch_warnings(action="error"):
        model.align_all(REVERSED)
        model.learn(FOREIGN)
