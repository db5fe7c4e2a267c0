"""Each kernel against a plain, slow statement of what it computes."""

import itertools
from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given, strategies as st
from made_up import ragged, sentence_pairs, sides

import bitextkit as bk
from bitextkit.lexical.prior import LexicalPrior
from bitextkit.sentences.auto.engine import passes, shipped_weights
from bitextkit.sentences.auto.features import Scorer
from bitextkit.sentences.auto.text_statistics import SHORT
from bitextkit.sentences.auto.word_features import WordFeatures
from bitextkit.sentences.classic.ngram_overlap import NgramOverlap
from bitextkit.sentences.inputs.layout import Layout
from bitextkit.sentences.lattice.anchors import best_chain
from bitextkit.sentences.lattice.band import SHAPES, Band
from bitextkit.sentences.lattice.candidate_anchors import Anchors
from bitextkit.sentences.lattice.dynamic_programming import forward_backward, viterbi

SEEDS = st.integers(0, 10**6)


def chains_of_points(longest, most):
    steps = st.lists(st.tuples(st.integers(0, longest), st.integers(0, longest)).filter(any), min_size=1, max_size=most)
    return steps.map(lambda steps: np.cumsum([(2, 3), *steps], axis=0))


def points_of(band):
    rows, columns = band.points()
    return {point: cell for cell, point in enumerate(zip((rows + band.top).tolist(), columns.tolist(), strict=True))}


def beads_of(band):
    points = points_of(band)
    return [
        (i, j, cell, shape, a, b)
        for (i, j), cell in points.items()
        for shape, (a, b) in enumerate(SHAPES.tolist())
        if (i - a, j - b) in points
    ]


@given(chains_of_points(90, 4), st.integers(0, 3), st.integers(0, 9))
def test_a_band_holds_its_chain_and_a_path(chain, margin, slack):
    band = Band.around(chain, margin, slack)
    assert set(map(tuple, chain.tolist())) <= points_of(band).keys()
    assert (
        (np.diff(band.first) >= 0).all() and (np.diff(band.stop) >= 0).all() and (band.first[1:] < band.stop[:-1]).all()
    )


@given(chains_of_points(2, 3), SEEDS)
def test_search(chain, seed):
    band, rng, bonus = Band.around(chain, 0, 1), np.random.default_rng(seed), 1.5
    scores, paths = np.full((band.size, len(SHAPES)), -np.inf, np.float32), defaultdict(list)
    paths[tuple(chain[0])] = [()]
    for i, j, cell, shape, a, b in beads_of(band):
        scores[cell, shape] = rng.normal()
        paths[i, j] += [(*path, (cell, shape)) for path in paths[i - a, j - b]]
    whole = paths[tuple(chain[-1])]
    plain = np.array([sum(scores[bead] for bead in path) for path in whole])
    bonuses = np.array([sum(a[1] < 2 and b[1] < 2 for a, b in itertools.pairwise(path)) for path in whole])
    weights, expected = np.exp(plain + bonus * bonuses), np.zeros(scores.shape)
    for path, weight in zip(whole, weights, strict=True):
        expected[tuple(zip(*path, strict=True))] += weight / weights.sum()
    posteriors, log_sum, expected_bonuses = forward_backward(band, scores, bonus)
    assert posteriors == pytest.approx(expected, abs=1e-4)
    assert (log_sum, expected_bonuses) == pytest.approx(
        (np.log(weights.sum()), weights @ bonuses / weights.sum()), abs=1e-4
    )
    points, shapes = viterbi(band, scores)
    assert tuple(zip(band.cells(points[1:]), shapes, strict=True)) == whole[plain.argmax()]


@pytest.fixture(scope="module")
def trained():
    both = Layout([bk.DocumentPair(*map(bk.Document, sides(sentence_pairs(60))))]).sides()
    return both, list(passes(both, LexicalPrior.none(both), shipped_weights()))[-1]


def slow_evidence(explainer, given_side, run, explained, sentence):
    def row(rows, n):
        span = slice(*rows.offsets[n : n + 2])
        return np.bincount(rows.terms[span], rows.amounts[span], len(explained.terms))

    ratios = sum(
        np.maximum(
            sum(row(explainer.translations, unit) for unit in given_side.bags[n]) - row(explainer.held_out, n), 0
        )
        for n in run
    )
    floors = explainer.unexplained[slice(*explained.bags.offsets[sentence : sentence + 2])]
    return np.log(floors + ratios[explained.bags[sentence]] / (sum(len(given_side.bags[n]) for n in run) + 1)).sum()


def test_bead_scores(trained):
    (source, target), last = trained
    band = Band.around(np.array([[3, 2], [9, 9], [10, 13], [16, 15], [35, 36]]), 1, 1)
    weights = {"words: all": 1.0, "length: differs": -2.0, "shape: 1-2": 0.7}
    scores = Scorer((source, target), last.statistics, weights).scores(
        band, WordFeatures.of(band, (source, target), last.lexicon)
    )
    expected = np.full(scores.shape, -np.inf)
    for i, j, cell, shape, a, b in beads_of(band):
        expected[cell, shape] = 0
        if a and b:
            words = sum(
                slow_evidence(last.lexicon.ratios[0], source, range(i - a, i), target, n) for n in range(j - b, j)
            )
            words += sum(
                slow_evidence(last.lexicon.ratios[1], target, range(j - b, j), source, n) for n in range(i - a, i)
            )
            x, y = [source.lengths[i - a : i].sum(), target.lengths[j - b : j].sum()] / last.statistics.mean_lengths
            square = (x - y) ** 2 / (last.statistics.variance * ((x + y) / 2 + SHORT))
            expected[cell, shape] = words - 2 * np.log1p(square / 4) + 0.7 * (a + b == 3)
    assert expected.max() > 10 and scores == pytest.approx(expected, abs=0.03)


def test_borders_that_meet_a_clause():
    def term_places(side, start, stop):
        """Return the run's number of terms, and how many come before each border inside it."""
        *borders, size = side.text.lengths[start:stop].cumsum()
        return size, np.array(borders)

    def slow_clauses(side, run, other, other_run):
        size, borders = term_places(side, *run)
        other_size, _ = term_places(other, *other_run)
        commas = np.flatnonzero(other.text.values == other.terms.index(",")) - other.text.offsets[other_run[0]]
        places = (borders * (other_size / (size + 1)) + 1e-6).astype(int)
        stops = (other.text.offsets - 1).clip(0) - other.text.offsets[other_run[0]]
        distances = [(np.abs(commas - place).min(), np.abs(stops - place).min()) for place in places]
        return sum(max(1 - 4 * comma / other_size, 0) ** 2 for comma, stop in distances if comma < stop)

    rng = np.random.default_rng(0)
    texts = [["a " * rng.integers(1, 9) + ", b" + " b" * rng.integers(1, 9) + " ." for _ in range(60)] for _ in "st"]
    source, target = both = Layout([bk.DocumentPair(*map(bk.Document, texts))]).sides()
    last = next(passes(both, LexicalPrior.none(both), shipped_weights()))
    band = Band.around(np.array([[0, 0], [9, 9], [10, 13], [16, 15]]), 1, 1)
    scorer = Scorer(both, last.statistics, {"inside: meets a clause": 1.0})
    scores = scorer.scores(band, WordFeatures.of(band, both, last.lexicon))
    found, expected = [], []
    for i, j, cell, shape, a, b in beads_of(band):
        if a and b:
            found.append(scores[cell, shape])
            expected.append(
                slow_clauses(source, (i - a, i), target, (j - b, j))
                + slow_clauses(target, (j - b, j), source, (i - a, i))
            )
    assert max(expected) > 1
    assert found == pytest.approx(expected, abs=1e-4)


@given(st.sets(st.tuples(st.integers(1, 59), st.integers(1, 59)), max_size=7), SEEDS)
def test_best_chain(trained, points, seed):
    weights = dict(zip(sorted(points), 5 * np.random.default_rng(seed).random(len(points)), strict=True))

    def total(chain):
        steps = np.diff([(0, 0), *chain, (60, 60)], axis=0)
        if steps.min() < 0:
            return -np.inf
        return (
            sum(map(weights.get, chain)) - np.minimum(0.4 * np.ptp(steps, axis=1) / np.sqrt(1 + steps.min(1)), 5).sum()
        )

    candidates = Anchors(np.array(list(weights), int).reshape(-1, 2), np.array(list(weights.values())))
    best = best_chain(trained[0], candidates).points
    chains = (chain for size in range(8) for chain in itertools.combinations(weights, size))
    assert total(list(map(tuple, best[1:-1].tolist()))) == pytest.approx(max(map(total, chains)))


@given(*[st.lists(st.lists(st.integers(0, 3), max_size=6), min_size=1, max_size=4)] * 2, st.booleans())
def test_shared_ngrams(source, target, bigrams):
    def grams(row):
        return Counter(itertools.pairwise(row) if bigrams else row)

    pairs = Band.of(0, np.zeros(len(source), int), np.full(len(source), len(target)))
    assert NgramOverlap(ragged(source), ragged(target), bigrams).shared(pairs).tolist() == [
        (grams(a) & grams(b)).total() for a in source for b in target
    ]
