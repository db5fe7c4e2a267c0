"""The classic models' tempered positions, and stored models from plain EM."""

from pathlib import Path

import numpy as np
import pytest
from made_up import sentence_pairs

import bitextkit as bk
from bitextkit.words.classic.ibm3 import FERTILITIES, Fertility
from bitextkit.words.classic.ibm12 import DISTANCES, Diagonal

STORED = Path(__file__).parents[1] / "stored"
PAIR = "the child bought eggs again .", "bumili ng itlog ang bata ulit ."
STORED_LINKS = {
    "ibm3-1": [(0, 3, 1.0), (1, 4, 1.0), (2, 0, 1.0), (3, 2, 1.0), (4, 5, 1.0), (5, 1, 1.0), (5, 6, 0.5)],
    "hmm-1": [(0, 3, 0.4526), (1, 4, 1.0), (2, 0, 0.9521), (3, 2, 0.9958), (4, 5, 0.9981), (5, 6, 0.6453)],
    "ibm3-2": [
        (0, 3, 0.5851),
        (1, 0, 0.3186),
        (1, 1, 0.4336),
        (2, 2, 0.764),
        (3, 4, 0.7715),
        (4, 5, 0.8431),
        (5, 6, 1.0),
    ],
}
COUNTED = {
    "links": 1000 * np.exp(-8 * np.abs(DISTANCES)),
    "exposures": np.full(len(DISTANCES), 1000.0),
    "unlinked": np.zeros(1),
    "fertilities": np.ones((1, FERTILITIES)),
}


def scored_links(model):
    return [(link.source.position, link.target.position, link.score) for link in model.align(*PAIR)]


@pytest.mark.parametrize("name", STORED_LINKS)
def test_stored_models_repeat_their_links_even_when_saved_again(name, tmp_path):
    model = bk.load_model(STORED / f"{name}.model")
    model.save(tmp_path / "again")
    for opened in (model, bk.load_model(tmp_path / "again")):
        assert np.array(scored_links(opened)) == pytest.approx(np.array(STORED_LINKS[name]), abs=2e-4)


@pytest.mark.parametrize("name", ["ibm3-1", "hmm-1"])
def test_a_stored_model_is_tempered_once_it_learns_more(name):
    model = bk.load_model(STORED / f"{name}.model")
    assert "tempered" not in model.counted.stored()
    assert "tempered" in model.learn(sentence_pairs(20)).counted.stored()


def test_null_keeps_its_share_when_no_token_was_left_unlinked():
    model2 = Diagonal.ibm2(COUNTED)
    assert model2.null_share > 0.1
    assert Fertility(COUNTED, model2, 1).insertion > 0.01


def test_the_diagonal_is_flatter_than_its_counts():
    assert Diagonal.ibm2(COUNTED).weights ** 2 == pytest.approx(Diagonal.ibm2(COUNTED, tempered=False).weights, 1e-5)
