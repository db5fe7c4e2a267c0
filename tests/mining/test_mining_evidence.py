import pytest
from made_up import sentence_pairs, sides

import bitextkit as bk
from bitextkit.mining.methods import MINING_METHODS, Survey
from bitextkit.mining.published.engine import RECIPES

PAIRS, SEED = sentence_pairs(120, seed=1), sentence_pairs(500, seed=2)
SOURCE, TARGET = sides(PAIRS)


@pytest.fixture(scope="module")
def backwards():
    return bk.train_words([(target, source) for source, target in SEED])


@pytest.mark.parametrize("method", ["auto", "stacc"])
def test_mining_turns_a_model_round(backwards, method):
    mined = bk.mine(SOURCE, TARGET[::-1], method=method, model=backwards, threshold=0.1)
    assert bk.evaluate_mining(mined, PAIRS)["f1"] > 0.9


def test_pairing_turns_a_model_round_and_keeps_1_for_names(backwards):
    sources, targets = ([side[n : n + 2] for n in range(0, 120, 2)] for side in (SOURCE, TARGET))
    pairing = bk.pair_documents(sources, targets[::-1], by="content", model=backwards)
    assert sum(int(source.name) + int(target.name) == 59 for source, target in pairing) > 54
    assert bk.pair_documents([SOURCE], [[text + text for text in SOURCE]], by="structure").scores == [0.9999]


def test_every_survey_method_has_a_recipe():
    assert set(RECIPES) == {name for name, method in MINING_METHODS.items() if issubclass(method, Survey)}


@pytest.mark.parametrize("read", [bk.read_pairs, bk.read_piles])
def test_a_wrong_option_names_the_public_function(read):
    with pytest.raises(TypeError, match=f"{read.__name__}.*source_lang"):
        read("a", "b", source_lang="en")
