import random
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from made_up import ragged, sentence_pairs

import bitextkit as bk
from bitextkit.words.auto.engine import FirstLinks
from bitextkit.words.blocks import Block, Cells
from bitextkit.words.linking import link_words
from bitextkit.words.second_pass import engine, features, judge, surroundings
from bitextkit.words.second_pass.choice import UNSURE_CELLS, choose
from bitextkit.words.second_pass.surroundings import NOWHERE, Surroundings
from bitextkit.words.tokenized_corpus import tokenize_bitext

STORED = Path(__file__).parents[1] / "stored"


def cells(links):
    return [links.scored_cells(pair) for pair in range(len(links))]


def first_pass_links(model, bitext, threshold):
    return link_words(model.engine, tokenize_bitext(bitext), (), threshold, None)


def untidy_pairs(count, seed=0):
    """Words are dropped, so that the first pass is unsure of some links."""
    chance = random.Random(seed)
    return [
        tuple(" ".join(word for word in side.split() if chance.random() > 0.15) or side for side in pair)
        for pair in sentence_pairs(count, seed)
    ]


def random_links(seed):
    """Return a block, its pair for each cell, and some cells' probabilities."""
    chance = random.Random(seed)
    sizes = [(chance.randint(1, 12), chance.randint(1, 12)) if chance.random() > 0.2 else (0, 0) for _ in range(4)]
    block = Block(*(ragged([[0] * size[side] for size in sizes]) for side in (0, 1)))
    pair_of = {
        cell: pair
        for pair in range(len(sizes))
        for cell in product(*(range(*text.offsets[pair : pair + 2]) for text in block))
    }
    links = {cell: np.float32(chance.random() ** 3) for cell in pair_of if chance.random() < 0.2}
    first = FirstLinks(
        Cells(*np.array(list(links), np.uint16).reshape(-1, 2).T.copy()),
        np.array(list(links.values()), np.float32),
        np.empty(0),
    )
    return block, pair_of, links, first


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers())
def test_surroundings_and_choice_equal_brute_force(seed):
    block, pair_of, links, first = random_links(seed)
    linked = Surroundings(block, first.cells, first.probabilities)
    counted = {cell: p for cell, p in links.items() if p > surroundings.LEAST_LINK}
    around = linked.around(Cells(*np.array(list(pair_of), np.int32).reshape(-1, 2).T.copy()))
    wanted = []
    for (i, j), row in zip(pair_of, around, strict=True):
        steps = {(a - i, b - j): p for (a, b), p in counted.items() if pair_of[a, b] == pair_of[i, j]}
        named = dict(zip(surroundings.NAMES, row, strict=True))
        for down, right in ((-1, 0), (2, -2), (0, 3)):
            assert named[f"link_at_{down:+}_{right:+}"] == steps.get((down, right), 0)
        quadrant = sum(p * 0.6 ** (b - a - 2) for (a, b), p in steps.items() if -7 <= a < 0 < b <= 7)
        assert named["quadrant_-1_+1"] == pytest.approx(quadrant, abs=1e-5)

        probability = links.get((i, j), 0)
        taken = sum(p * ((a == i) + (b == j)) for (a, b), p in counted.items())
        is_near = any(p > 0.3 and abs(a) <= 2 and abs(b) <= 2 for (a, b), p in steps.items())
        has_room = (is_near and taken < 1) or (probability > 0.02 and taken - 2 * probability < 1)
        if (has_room or probability > 0.1) and probability <= 0.9:
            wanted.append((i, j, list(links).index((i, j)) if (i, j) in links else NOWHERE))
    chosen, rows = choose(first, linked, UNSURE_CELLS)
    assert list(zip(*chosen, rows, strict=True)) == wanted

    source = linked.sides[0]
    for i, pair in enumerate(block.source.rows):
        ranked = sorted(((p, b) for (a, b), p in counted.items() if a == i), reverse=True) + [(0, NOWHERE)] * 2
        assert [(source.best[i], source.partners[i]), (source.second_best[i], source.rival_partners[i])] == ranked[:2]
        anchors = [a for a in range(*block.source.offsets[pair : pair + 2]) if source.best[a] > 0.5]
        before = [block.target.offsets[pair] - 1, *(source.partners[a] for a in anchors if a < i)]
        after = [*(source.partners[a] for a in anchors if a > i), block.target.offsets[pair + 1]]
        assert (source.anchors_before[i], source.anchors_after[i]) == (before[-1], after[0])


def test_the_weights_were_fitted_on_these_features():
    second_pass = bk.train_words(untidy_pairs(50)).engine.with_all_passes()
    words = second_pass.judge()
    block = Block(ragged([[0, 1]]), ragged([[0, 1]]))
    first = words.first_pass.links(block)
    describer = words.describer(block, first)
    names = describer.describe(*choose(first, describer.linked, UNSURE_CELLS)).names
    with np.load(judge.CELL_WEIGHTS_FILE) as cell_network, np.load(judge.WORD_WEIGHTS_FILE) as word_network:
        of_first_token = [f"source_token_{name}" for name in features.TOKEN_NAMES]
        assert cell_network["feature_names"].tolist()[: len(names) + len(of_first_token)] == names + of_first_token
        assert word_network["feature_names"].tolist() == list(features.WORD_NAMES)


@pytest.mark.parametrize("small_corpus_tokens", [10**6, 2000], ids=["fed back", "sampled"])
def test_a_saved_model_repeats_the_second_pass_for_a_corpus_and_for_one_pair(
    monkeypatch, tmp_path, small_corpus_tokens
):
    monkeypatch.setattr(engine, "_SMALL_CORPUS_TOKENS", small_corpus_tokens)
    bitext = bk.Bitext.from_lines(*zip(*untidy_pairs(300), strict=True))
    model = bk.train_words(bitext).learn(untidy_pairs(200, seed=1))
    links = cells(model.align_all(bitext, threshold=0.1))
    assert links != cells(first_pass_links(model, bitext, 0.1))
    model.save(tmp_path / "model")
    loaded = bk.load_model(tmp_path / "model")
    assert cells(loaded.align_all(bitext, threshold=0.1)) == links
    new_pairs = [(f"{source} unheard", f"невидано {target}") for source, target in untidy_pairs(20, seed=2)]
    for pair, together in zip(new_pairs, cells(loaded.align_all(new_pairs)), strict=True):
        assert np.allclose(loaded.align_all([pair]).scored_cells(0), together, atol=2e-4)


def test_a_large_corpus_and_a_version_1_model_get_the_first_pass_alone(monkeypatch):
    bitext = bk.Bitext.from_lines(*zip(*untidy_pairs(300), strict=True))
    old = bk.load_model(STORED / "auto-1.model").learn(bitext)
    monkeypatch.setattr("bitextkit.words.auto.engine._LARGE_CORPUS_TOKENS", 1000)
    for model in (old, bk.train_words(bitext)):
        assert cells(model.align_all(bitext)) == cells(first_pass_links(model, bitext, 0.4))


def test_the_engines_that_use_only_the_first_pass_do_not_pay_for_the_second(monkeypatch):
    monkeypatch.setattr(engine, "_learn", lambda *_: pytest.fail("the second pass learnt"))
    pairs = sentence_pairs(120)
    sources, targets = map(list, zip(*pairs[:40], strict=True))
    assert len(bk.score_pairs(pairs).kept) > 100
    assert len(bk.align_sentences(sources, targets, parallel=pairs[40:])) == 40
    assert len(bk.mine(sources, targets[::-1], parallel=pairs[40:])) > 30


def test_a_stored_model_keeps_its_second_pass():
    model = bk.load_model(STORED / "auto-2-second-pass.model")
    bitext = bk.Bitext.from_lines(*zip(*untidy_pairs(20), strict=True))
    assert model.engine.second_counts.fed_back
    assert cells(model.align_all(bitext, threshold=0.1)) != cells(first_pass_links(model, bitext, 0.1))


def test_the_second_pass_lowers_the_error_rate_on_real_text(data):
    folder = data / "words/xlwa-en-hu"
    dev = bk.read_bitext(folder / "dev.src", folder / "dev.tgt", tokenized=True)
    model = bk.train_words(
        dev, parallel=bk.read_bitext(folder / "train.src.gz", folder / "train.tgt.gz", tokenized=True)
    )
    first, both = (
        bk.evaluate_words(links, folder / "dev.gold", gold_base=0, gold_swapped=False)["aer"]
        for links in (first_pass_links(model, dev, 0.4), model.align_all(dev))
    )
    assert both < first - 0.02
