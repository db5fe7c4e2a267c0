"""A new feature takes features.py and the training script, and the weights can be made from nothing."""

import json
import random
import sys
from pathlib import Path

import numpy as np
import pytest
from made_up import sentence_pairs, sides

import bitextkit as bk
from bitextkit.lexical.prior import LexicalPrior
from bitextkit.sentences.auto import features
from bitextkit.sentences.auto.engine import PROVENANCE, passes, read_weights, shipped_weights
from bitextkit.sentences.inputs.layout import Layout

PAIRS = sentence_pairs(120)


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "training")
    import sentence_weights

    return sentence_weights


def word_counts_differ(both, beads):
    source, target = beads.sums(*(side.text.offsets for side in both))
    return np.abs(source - target)


def test_every_feature_has_a_shipped_weight_and_no_weight_is_left_over():
    both = Layout([bk.DocumentPair(*map(bk.Document, sides(PAIRS)))]).sides()
    statistics = next(passes(both, LexicalPrior.none(both), shipped_weights())).statistics
    with_vectors = statistics._replace(encoder=statistics.encoder._replace(trust=1.0))
    for name, state in (("first", statistics), ("later", statistics), ("later, with vectors", with_vectors)):
        assert features.Scorer(both, state, {}).weights.keys() == shipped_weights()[name].keys()


def test_an_untrained_feature_changes_nothing(monkeypatch):
    before = bk.align_sentences(*sides(PAIRS))
    monkeypatch.setitem(features.BEAD_FEATURES, "new", word_counts_differ)
    assert bk.align_sentences(*sides(PAIRS))[:] == before[:]


def test_a_cold_start_fits_a_new_feature_and_records_how(script, monkeypatch, tmp_path):
    from sentence_variants import Block, Line, corpus, with_omissions

    blocks = [Block([Line(source, None, None)], [Line(target, None, None)]) for source, target in PAIRS]
    corpora = [corpus([with_omissions(blocks[start : start + 40], random.Random(start))]) for start in (0, 40, 80)]
    path = tmp_path / "weights.json"
    monkeypatch.setitem(features.BEAD_FEATURES, "new", word_counts_differ)
    monkeypatch.setattr(script, "variants", lambda *_, **__: corpora)
    monkeypatch.setattr(sys, "argv", ["", "data", "--sets", "made-up", "--turns", "1", "--weights", str(path)])
    script.main()

    weights = read_weights(path)
    assert weights["first"]["new"] < 0
    assert weights["later"].keys() == {*shipped_weights()["later"], "new"}
    assert script.f1(script.align(corpora, weights)["later"]) > 0.95
    provenance = json.loads(path.read_text())[PROVENANCE]
    assert provenance.keys() == weights.keys()
    assert (provenance["later"]["data"], provenance["later"]["cold start"]) == (["made-up/dev"], True)
