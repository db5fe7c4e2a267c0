"""Long pairs, wrong arguments, and adding a method."""

import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, strategies as st
from made_up import Oracle, sentence_pairs

import bitextkit as bk
from bitextkit.words.blocks import Cells
from bitextkit.words.counts import PairTotals
from bitextkit.words.linking import BlockEngine
from bitextkit.words.methods import WORD_METHODS, WordMethod, option

PAIRS = sentence_pairs(40)
LONG = ("long " * 5001, "mahaba")


def cells(links):
    return [links.scored_cells(pair) for pair in range(len(links))]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"encoder": Oracle()},
        {"method": "hmm"},
        {"method": "argmax", "encoder": Oracle()},
        {"method": bk.Anymalign(samples=500)},
    ],
)
def test_a_long_pair_gets_no_links_and_changes_no_others(options):
    bitext = bk.Bitext.from_lines(*zip(*PAIRS, LONG, strict=True))
    with pytest.warns(bk.BitextkitWarning, match="Line 41 is too long.*limit is 5,000") as caught:
        links = bk.train_words(bitext, **options).align_all(bitext)
    assert len(caught) == 1 and len(links[40].source) == 5001
    assert cells(links) == [*cells(bk.train_words(PAIRS, **options).align_all(PAIRS)), []]


def test_a_long_pair_is_named_alone_in_a_stream_and_with_given_links(write):
    model = bk.train_words(PAIRS)
    with pytest.warns(bk.BitextkitWarning, match="too long"):
        assert not model.align(*LONG).links
    with pytest.warns(bk.BitextkitWarning, match="Lines 41, 42 are too long"):
        assert list(map(len, model.align_stream([PAIRS, [LONG, LONG[::-1]], PAIRS]))) == [40, 2, 40]
    with pytest.warns(bk.BitextkitWarning, match="Line 1 is too long"):
        links = bk.read_links(write("links", ["39999-0", "0-0"]), [("a " * 40_000, "b"), ("a", "b")])
    assert cells(links) == [[], [(0, 0, 1)]]


def test_lists_of_tokens():
    model = bk.train_words(PAIRS)
    source, target = PAIRS[0]
    alignment = model.align(source.split(), target.split())
    assert [token.text for token in alignment.source] == source.split()
    assert alignment == model.align(source, target, tokenized=True) == model.align_all(PAIRS[:1], tokenized=True)[0]
    for wrong in (["two words"], [""], [3], None, "a string"):
        with pytest.raises(bk.BitextkitError, match="token"):
            model.align(wrong, ["a"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": bk.HMM}, r"as in HMM\(\)"),
        ({"method": bk.Moore()}, "is not a word alignment method"),
        ({"method": None}, "is not a word alignment method"),
        ({"stop_words": "the"}, "as a list"),
    ],
)
def test_arguments_of_a_wrong_type_are_refused(options, message):
    with pytest.raises(bk.BitextkitError, match=message):
        bk.train_words(PAIRS, **options)


@pytest.mark.parametrize("command", ["lexicon", "phrases"])
@pytest.mark.parametrize(
    "given", ["--threshold 0.9", "--threshold 0", "--symmetrize union", "--precision int8", "--seed 0"]
)
def test_options_for_aligning_are_refused_with_links(cli, write, command, given):
    result = cli(command, write("corpus", ["a\tb"]), "--links", write("links", ["0-0"]), *given.split())
    assert given.split()[0] in result.error


class ShiftEngine(BlockEngine):
    threshold = 0.0

    @classmethod
    def fit(cls, method, data):
        engine = cls()
        engine.shift = method.shift
        return engine

    def linker(self, words):
        def link(block):
            cells = Cells(block.source.offsets[:-1], block.target.offsets[:-1] + self.shift)
            return cells, np.ones(len(block.source))

        return link


@dataclass(frozen=True)
class Shift(WordMethod):
    shift: int = option(0, "where the first word goes", "N")

    name = "shift"
    engine = "shift_engine:ShiftEngine"


def test_a_new_method_is_an_engine_and_a_row(cli, write, monkeypatch):
    monkeypatch.setitem(sys.modules, "shift_engine", sys.modules[__name__])
    monkeypatch.setitem(WORD_METHODS, "shift", Shift)
    corpus = write("corpus", ["a b\tx y z", "c\tu v w"])
    assert cli("words", corpus, "--method", "shift", "--shift", 2).lines == ["0-2", "0-2"]
    assert "--shift is for shift" in cli("words", corpus, "--shift", 2).error
    assert "learns no word model" in cli("words", corpus, "--method", "shift", "--save-model", "model").error
    with pytest.raises(bk.BitextkitError, match="no use for an encoder"):
        bk.train_words(PAIRS, method="shift", encoder=Oracle())


def test_help_lists_the_settings_without_numpy():
    command = [sys.executable, "-X", "importtime", "-m", "bitextkit", "words", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--symmetrize HOW" in done.stdout and "argparse" in done.stderr and "numpy" not in done.stderr


@given(st.lists(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3), st.integers(1, 9))), min_size=1, max_size=4))
def test_pair_totals(parts):
    totals = PairTotals([np.add, np.minimum])
    expected = {}
    for part in parts:
        source, target, values = np.array(part, np.int32).reshape(-1, 3).T
        totals.add(source, target, values, values)
        for *pair, value in part:
            expected.setdefault(tuple(pair), []).append(value)
    assert list(zip(totals.index.first, totals.index.second, *totals.columns, strict=True)) == [
        (*pair, sum(values), min(values)) for pair, values in expected.items()
    ]
