import itertools

import numpy as np
import pytest
from hypothesis import given, strategies as st
from made_up import ragged, sentence_pairs, sides
from scipy import sparse

import bitextkit as bk
from bitextkit.core.matching import Candidates, one_to_one, runners_up_of
from bitextkit.lexical.bags import TermBags
from bitextkit.lexical.evidence import Evidence
from bitextkit.lexical.model import LexicalModel
from bitextkit.mining.auto.lexical_features import FIRST_VIEW_LOG_RATIO, LOG_RATIO, TermText, explain
from bitextkit.mining.auto.prior import prior_of
from bitextkit.mining.corpus import VIEWS, Corpus
from bitextkit.mining.inverted_index import everything, search
from bitextkit.mining.published.smith import JUMPS, Chain, marginals
from bitextkit.vectors.neighbours import nearest, roughly_nearest, unit

SEEDS = st.integers(0, 999)


@given(st.integers(1, 12), st.integers(1, 12), st.integers(1, 4), SEEDS)
def test_the_index_against_all_pairs(height, width, count, seed):
    rng = np.random.default_rng(seed)
    queries, items = (rng.random((size, 9), np.float32) * (rng.random((size, 9)) < 0.4) for size in (height, width))
    allowed, sizes = np.sort(rng.integers(width + 1, size=(height, 2))), (rng.random(height), rng.random(width))
    found = search(sparse.csr_array(queries), sparse.csr_array(items), count, allowed, sizes=sizes)
    products = queries @ items.T / (1 + (sizes[0][:, None] - sizes[1]) ** 2)
    for query, (first, stop) in enumerate(allowed):
        best = sorted(
            (item for item in range(first, stop) if products[query, item]), key=lambda item: -products[query, item]
        )
        assert found.items[found.queries == query].tolist() == best[:count]
    assert np.allclose(found.scores, products[found.queries, found.items])


def test_the_index_spends_its_budget_on_rare_terms():
    items = np.zeros((500, 2), np.float32)
    items[:, 0], items[400, 1] = 1, 0.5
    found = search(
        sparse.csr_array(np.ones((1, 2), np.float32)), sparse.csr_array(items), 500, everything(1, 500), budget=10
    )
    assert 400 in found.items and len(found.items) <= 21


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), unique=True), SEEDS)
def test_rivals_and_one_to_one(cells, seed):
    pairs, scores = (
        Candidates(*np.array(cells, np.int64).reshape(-1, 2).T),
        np.random.default_rng(seed).random(len(cells), np.float32),
    )
    for n, found in enumerate(runners_up_of(pairs.source, scores, 2, -1).tolist()):
        others = [score for m, score in enumerate(scores.tolist()) if m != n and cells[m][0] == cells[n][0]]
        assert found == sorted([*others, -1, -1], reverse=True)[:2]
    chosen = []
    for n in np.argsort(-scores):
        chosen += [n] * all(cells[n][0] != cells[m][0] and cells[n][1] != cells[m][1] for m in chosen)
    assert one_to_one(pairs, scores).tolist() == chosen


@given(st.lists(st.lists(st.integers(0, 9), max_size=12), max_size=6))
def test_places_in_bags(rows):
    side = TermBags([], [""] * 10, ragged([]), ragged(rows))
    places = side.items_of(side.text.rows, side.text.values)
    assert (side.bags.values[places] == side.text.values).all() and (side.bags.rows[places] == side.text.rows).all()


def test_word_evidence_against_its_formula():
    corpora = tuple(map(Corpus.of, sides(sentence_pairs(12))))
    units = tuple(corpus.bags for corpus in corpora)
    explainer = LexicalModel.of(
        units, prior_of(corpora, Evidence(model=bk.train_words(sentence_pairs(200, seed=1))))
    ).ratios[0]
    rows, table = explainer.translations, np.zeros([len(side.terms) for side in units])
    table[np.arange(len(table)).repeat(np.diff(rows.offsets)), rows.terms] = rows.amounts
    source, target = np.divmod(np.random.default_rng(0).permutation(144), 12)
    found = explain(*map(TermText.of, corpora), explainer, source, target)
    for i, j, row in zip(source, target, found, strict=True):
        tokens = units[1].text[j]
        ratios = (table[units[0].bags[i]].sum(axis=0)[tokens] / (len(units[0].text[i]) + 2 * VIEWS)).reshape(-1, VIEWS)
        floors = explainer.unexplained[units[1].items_of(np.full(len(tokens), j), tokens)].reshape(-1, VIEWS)
        assert row[LOG_RATIO] == pytest.approx(
            np.log(floors.min(1) + ratios.mean(1) + ratios.max(1) / 4).sum(), abs=1e-3
        )
        assert row[FIRST_VIEW_LOG_RATIO:] == pytest.approx(np.log(floors + ratios).sum(0), abs=1e-3)
    assert found[source == target, LOG_RATIO].min() > np.median(found[:, LOG_RATIO])


@given(st.lists(st.lists(st.integers(0, 14), max_size=2, unique=True), min_size=1, max_size=4), SEEDS)
def test_the_field_against_enumeration(rows, seed):
    rng, states = np.random.default_rng(seed), ragged([[-1, *row] for row in rows], np.int64)
    opens, scores, jumps = (
        np.append(True, rng.random(len(rows) - 1) < 0.2),
        rng.normal(size=len(states.values)),
        rng.normal(size=JUMPS),
    )

    def kind(before, after, opening):
        step = after - before
        near = {0: 1, 1: 2, 2: 3, 3: 3, -1: 4, -2: 4, -3: 4}
        return 0 if opening or min(before, after) < 0 else near.get(step, 5 + (abs(step) > 10))

    shares, counts = np.zeros(len(scores)), np.zeros(JUMPS)
    for path in map(list, itertools.product(*itertools.starmap(range, itertools.pairwise(states.offsets)))):
        kinds = list(map(kind, [-1, *states.values[path]], states.values[path], opens))
        shares[path] += (weight := np.exp(scores[path].sum() + jumps[kinds].sum()))
        counts += weight * np.bincount(kinds, minlength=JUMPS)
    total, found = (
        shares[: states.offsets[1]].sum(),
        marginals(Chain(states.offsets, states.values, opens), scores, jumps),
    )
    assert (
        np.allclose(found[0], shares / total)
        and np.allclose(found[1], counts / total)
        and np.isclose(found[2], np.log(total))
    )


def test_the_approximate_search_finds_clear_neighbours():
    rng = np.random.default_rng(0)
    items = unit(rng.normal(size=(3000, 24)))
    queries = unit(items[:300] + 0.1 * rng.normal(size=(300, 24)))
    assert (roughly_nearest(queries, items, 4)[0][:, 0] == nearest(queries, items, 4)[0][:, 0]).mean() > 0.97
