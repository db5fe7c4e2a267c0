"""Each kernel against a plain, slow statement of what it computes."""

import itertools
import math
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, strategies as st
from made_up import ragged, sentence_pairs, sides

import bitextkit as bk
from bitextkit.core.pair_index import PairIndex, group_by
from bitextkit.text.normalize import skeletons
from bitextkit.text.string_similarity import similarity, spell
from bitextkit.text.vocabulary import encode
from bitextkit.words import hmm
from bitextkit.words.auto import features
from bitextkit.words.auto.backoff import Vocabulary
from bitextkit.words.auto.candidates import Associations, StemPairs
from bitextkit.words.auto.emissions import PairCounts, WordCounts, emissions as emission_ratios
from bitextkit.words.auto.engine import GUIDED_WEIGHTS_FILE, WEIGHTS_FILE
from bitextkit.words.auto.guidance import encoder_features
from bitextkit.words.auto.model1 import learn_associations
from bitextkit.words.auto.training_hashes import pair_hashes, word_hashes
from bitextkit.words.blocks import Block, Cells
from bitextkit.words.classic.em import Training
from bitextkit.words.classic.grid import Grid
from bitextkit.words.classic.hmm import NULL_SHARE, Markov
from bitextkit.words.classic.ibm3 import FERTILITIES, Fertility
from bitextkit.words.classic.ibm12 import DISTANCES, Diagonal
from bitextkit.words.classic.symmetrize import symmetrize
from bitextkit.words.counts import WordPairs
from bitextkit.words.memory.search import IndexSegment
from bitextkit.words.training_corpus import TrainingCorpus

SEEDS, SIZES = st.integers(0, 10**6), st.integers(1, 4)
STORED_PAIR = ("the woman brought bananas yesterday .", "nagdala ng saging ang babae kahapon .")


@given(st.lists(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), max_size=40), max_size=4))
def test_pair_index_and_grouping(batches):
    index, expected = PairIndex(), {}
    for batch in batches:
        first, second = np.array(batch, np.int32).reshape(-1, 2).T
        assert index.find(first, second).tolist() == [expected.get(pair, -1) for pair in batch]
        assert index.add(first, second).tolist() == [expected.setdefault(pair, len(expected)) for pair in batch]
        assert [group_by(first, 10)[key].tolist() for key in range(10)] == [
            np.flatnonzero(first == key).tolist() for key in range(10)
        ]


@given(*[st.text("abkse", min_size=1, max_size=9)] * 2)
def test_spelling(first, second):
    def common(a, b):
        if not a or not b:
            return 0
        return 1 + common(a[1:], b[1:]) if a[0] == b[0] else max(common(a[1:], b), common(a, b[1:]))

    def share(a, b, handicap):
        enough = (common(a, b) >= 3 or (a == b and not handicap)) and 4 * min(len(a), len(b)) > len(a + b)
        return 2 * common(a, b) / (len(a + b) + handicap) * enough

    zero = np.zeros(1, np.int32)
    expected = max(share(first, second, 0), share(*skeletons([first, second]), 1.5))
    assert similarity(spell([first]), spell([second]), zero, zero)[0] == pytest.approx(expected)


def diagonal_preference(height, width):
    return np.exp(-2 * np.abs((np.arange(height)[:, None] + 0.5) / height - (np.arange(width) + 0.5) / width))


def languages(height, width):
    return [
        Vocabulary([letter * 4 for letter in letters], np.ones(len(letters)))
        for letters in ("bdfgklmn"[:height], "prstaeio"[:width])
    ]


@given(SEEDS, st.integers(1, 8), st.integers(1, 8))
def test_candidates_are_the_best_of_each_row_and_column(seed, height, width):
    values = 2.0 ** -np.random.default_rng(seed).integers(0, 9, (height, width))
    stems = StemPairs(*np.indices((height, width), np.int32).reshape(2, -1), values.ravel())
    block, forms = (
        Block(ragged([range(height)]), ragged([range(width)])),
        tuple(side.backoff for side in languages(height, width)),
    )
    associations = Associations(height, [stems])
    cells, posteriors = associations.candidates(block, forms)
    scores = (values + 1e-4) * diagonal_preference(height, width)
    scores /= np.sqrt(np.outer(scores.sum(1), scores.sum(0)))

    def among_best(matrix, leeway):
        bar = np.maximum(np.sort(matrix, axis=1)[:, -4:][:, :1], matrix.max(1, keepdims=True) * 0.02)
        return matrix * leeway > bar

    chosen = np.zeros_like(scores, bool)
    chosen[cells] = True
    assert (chosen >= (among_best(scores, 0.98) | among_best(scores.T, 0.98).T)).all()
    assert (chosen <= (among_best(scores, 1.02) | among_best(scores.T, 1.02).T)).all()
    assert posteriors == pytest.approx(scores[cells], rel=0.02)
    least = float(np.median(posteriors))
    assert np.array_equal(
        associations.candidates(block, forms, least)[0], cells.take(np.flatnonzero(posteriors >= least))
    )


def test_first_round_of_cooccurrence():
    rows = [([0, 1, 2], [0, 1]), ([2, 0], [2, 1, 0]), ([1], [1, 1])]
    counts = np.zeros((3, 3))
    for source, target in rows:
        np.add.at(
            counts, np.ix_(source, target), diagonal_preference(len(source), len(target)) * 10 / (len(target) + 5)
        )
    block, (first, second) = Block(*map(ragged, sides(rows))), languages(3, 3)
    frequencies = first.search_frequencies, second.search_frequencies
    found = learn_associations(block, (first.backoff, second.backoff), frequencies, [], rounds=1)
    assert found.of(*np.indices((3, 3), np.int32).reshape(2, -1)) == pytest.approx(
        (counts.ravel() / 2) ** 1.3 + 1e-4, rel=0.01
    )


@given(SEEDS)
def test_emissions_follow_their_formula(seed):
    rng = np.random.default_rng(seed)
    frequencies, links = (100 * rng.random((2, 2, 1, 5))).astype(np.float32) + 1
    counts = (9 * rng.random((1, 5))).astype(np.float32)
    held_out, alike = rng.random((2, 1)).astype(np.float32)
    words = [WordCounts.of(frequencies[side], links[side], 500) for side in (0, 1)]
    zero = np.zeros(1, np.int32)
    ratios = emission_ratios((zero, zero), zero, held_out, PairCounts(counts, alike), words)
    for side in (0, 1):
        ratio, unlinked = 1, 0.25
        for level, smoothing in enumerate([30, 40, 20, 14, 12]):
            frequency = frequencies[side, 0, level]
            count = max(counts[0, level] - held_out[0], 0)
            ratio = (count / (frequency / 500) + smoothing * ratio) / (links[1 - side, 0, level] + smoothing)
            ratio += 4000 * max(alike[0] - 0.4, 0) ** 2 * (level == 0)
            if level in (0, 3, 4):
                unlinked = (max(frequency - links[side, 0, level], 0) + 4 * unlinked) / (frequency + 4)
        assert (ratios[side, 0], words[side].nulls[0]) == pytest.approx((ratio, 0.4 * (unlinked + 0.001)), rel=1e-4)


def test_the_hash_of_a_pair_is_the_one_that_stored_models_hold():
    with np.load(Path(__file__).parents[1] / "stored/auto-1.model") as model:
        stored = model["trained_pairs"]
    source, target = (encode(bk.tokenize_all([side])) for side in STORED_PAIR)
    assert pair_hashes(Block(source.ids, target.ids), [word_hashes(source.words), word_hashes(target.words)]) in stored


def test_each_input_of_the_classifiers_has_a_name():
    for path, names in ((WEIGHTS_FILE, features.NAMES), (GUIDED_WEIGHTS_FILE, features.NAMES + encoder_features.NAMES)):
        with np.load(path) as network:
            assert len(network["weights0"]) == len(names) == len(set(names))


def marginals(probabilities, height, width):
    """Given a probability for each alignment, return rows by columns with NULL first."""
    out = np.zeros((height, width + 1))
    for alignment, probability in probabilities.items():
        out[np.arange(height), alignment] += probability
    return out / sum(probabilities.values())


def every_alignment(probability, height, width):
    return {alignment: probability(alignment) for alignment in itertools.product(range(width + 1), repeat=height)}


def hmm_probability(alignment, emissions, jumps, classes):
    weights, centre, width = jumps.weights.astype(float), jumps.weights.shape[1] // 2, emissions.shape[1] - 1
    probability, position = 1.0, 0
    for row, column in enumerate(alignment):
        probability *= emissions[row, column]
        if column:
            onward = weights[classes[row], centre + 1 - position :][:width]
            probability, position = probability * onward[column - 1] / onward.sum(), column
    return probability * weights[0, centre + width + 1 - position]


@given(SEEDS, SIZES, SIZES)
def test_sparse_hmm(seed, height, width):
    rng = np.random.default_rng(seed)
    emissions = (rng.random((height, width + 1)) + 0.01).astype(np.float32)
    emissions[:, 1:] *= rng.random((height, width)) < 0.7
    jumps, classes = hmm.Jumps.from_counts(100 * rng.random((2, 2 * hmm.REACH + 1)), 9), rng.integers(0, 2, height)
    cells = ragged([np.flatnonzero(row) for row in emissions[:, 1:]], np.uint16)
    present = emissions[:, 1:] > 0
    found = hmm.forward_backward(
        ragged([classes]), np.array([0, width]), emissions[:, 0].copy(), cells, emissions[:, 1:][present], jumps, 0
    )
    paths = every_alignment(lambda alignment: hmm_probability(alignment, emissions, jumps, classes), height, width)
    assert found.cells == pytest.approx(marginals(paths, height, width)[:, 1:][present], abs=1e-5)
    assert found.factors.prod() == pytest.approx(sum(paths.values()), rel=1e-4)
    expected = np.zeros_like(found.jump_counts)
    for alignment, probability in paths.items():
        rows = np.flatnonzero(alignment)
        np.add.at(
            expected,
            (classes[rows], hmm.REACH + np.diff(np.array(alignment)[rows], prepend=0)),
            probability / sum(paths.values()),
        )
    assert found.jump_counts == pytest.approx(expected, abs=1e-5)


def expect(model, table):
    """Run an E-step on one pair. Return its result, and its posteriors with NULL first."""
    grid = Grid.of(ragged([range(len(table))]), ragged([range(table.shape[1] - 1)]))
    found = model.expect(grid, table[:, 1:].ravel(), table[:, 0].copy())
    return found, np.column_stack([found.nulls, found.cells.reshape(len(table), -1)])


def steps(height, width):
    distances = np.arange(1, width + 1) / width - np.arange(1, height + 1)[:, None] / height
    return np.abs(distances[..., None] - DISTANCES).argmin(-1)


def random_table(rng, height, width):
    return (rng.random((height, width + 1)) ** 3 + 0.001).astype(np.float32)


@given(SEEDS, SIZES, SIZES)
@pytest.mark.parametrize("name", ["ibm1", "ibm2", "fast_align", "hmm"])
def test_classic_e_steps(name, seed, height, width):
    rng = np.random.default_rng(seed)
    table = random_table(rng, height, width)
    if name == "hmm":
        model = Markov({"jumps": rng.random(2 * hmm.REACH + 1)}, beam=0)
        emissions = table * np.append(NULL_SHARE, np.full(width, 1 - NULL_SHARE))
        paths = every_alignment(
            lambda alignment: hmm_probability(alignment, emissions, model.jumps, [0] * height), height, width
        )
    else:
        counted = {
            "links": rng.random(len(DISTANCES)),
            "exposures": rng.random(len(DISTANCES)),
            "unlinked": np.array([9.0]),
        }
        model = getattr(Diagonal, name)(counted)
        null, weights = model.null_share or 1 / (width + 1), model.weights[steps(height, width)]
        joint = table * np.column_stack([np.full(height, null), (1 - null) * weights / weights.sum(1, keepdims=True)])
        paths = every_alignment(lambda alignment: joint[np.arange(height), alignment].prod(), height, width)
    found, posteriors = expect(model, table)
    assert posteriors == pytest.approx(marginals(paths, height, width), abs=1e-4)
    assert found.log_likelihood == pytest.approx(math.log(sum(paths.values())), abs=1e-3)


@given(SEEDS, SIZES, SIZES)
def test_model_three_counts_the_neighbours_of_a_summit(seed, height, width):
    rng = np.random.default_rng(seed)
    table = random_table(rng, height, width)
    counted = {name: 9 * rng.random(len(DISTANCES)) for name in ("links", "exposures")}
    model = Fertility(
        counted | {"unlinked": np.array([200.0]), "fertilities": 50 * rng.random((width, FERTILITIES))},
        Diagonal.ibm1({}),
        width,
    )
    distortions = model.distortions[steps(height, width)]
    joint = table * np.column_stack([np.ones(height), distortions / distortions.sum(0)])

    def probability(alignment):
        inserted, *fertilities = np.bincount(alignment, minlength=width + 1).tolist()
        null = (
            math.comb(height - inserted, inserted)
            * model.insertion**inserted
            * (1 - model.insertion) ** (height - 2 * inserted)
        )
        words = math.prod(
            math.factorial(count) * model.fertilities[word, count] for word, count in enumerate(fertilities)
        )
        return null * words * joint[np.arange(height), alignment].prod()

    def is_neighbour(first, second):
        changed = [(a, b) for a, b in zip(first, second, strict=True) if a != b]
        return len(changed) < 2 or (len(changed) == 2 and changed[0] == changed[1][::-1])

    paths = every_alignment(probability, height, width)
    found, posteriors = expect(model, table)
    around = ({other: p for other, p in paths.items() if is_neighbour(summit, other)} for summit in paths)
    summits = [
        near for summit, near in zip(paths, around, strict=True) if 0 < paths[summit] >= max(near.values()) * (1 - 1e-5)
    ]
    near = min(summits, key=lambda near: np.abs(marginals(near, height, width) - posteriors).max())
    assert posteriors == pytest.approx(marginals(near, height, width), abs=1e-4)
    assert found.log_likelihood == pytest.approx(math.log(sum(near.values())), abs=1e-3)
    fertilities = np.zeros((width, FERTILITIES))
    for alignment, p in near.items():
        fertilities[np.arange(width), np.bincount(alignment, minlength=width + 1)[1:]] += p / sum(near.values())
    assert found.statistics["fertilities"] == pytest.approx(fertilities, abs=1e-4)


@pytest.mark.parametrize("method", [bk.IBM1, bk.IBM2, bk.IBM3, bk.HMM, bk.FastAlign])
def test_likelihood_rises(method):
    texts = [encode(bk.tokenize_all(side)) for side in sides(sentence_pairs(150))]
    training = Training(TrainingCorpus.of(*texts), WordPairs.none()._replace(counts=np.zeros((0, 2))))
    for stage in method.stages:
        rounds = [training.step(stage) for _ in range(4)]
    for likelihoods in map(list, zip(*rounds, strict=True)):
        assert likelihoods == sorted(set(likelihoods))


def atools(forward, reverse, how):
    links, union = forward & reverse, sorted(forward | reverse)

    def unlinked(i, j):
        return all(i != a for a, _ in links) + all(j != b for _, b in links)

    size = None
    while how.startswith("grow") and size != len(links):
        size = len(links)
        for i, j in union:
            if unlinked(i, j) and any(max(abs(i - a), abs(j - b)) == 1 for a, b in links):
                links.add((i, j))
    for link in [*sorted(forward), *sorted(reverse)] if "final" in how else []:
        if unlinked(*link) >= 1 + how.endswith("and"):
            links.add(link)
    return {"forward": forward, "reverse": reverse, "union": set(union)}.get(how, links)


LINKS = st.sets(st.tuples(st.integers(0, 4), st.integers(0, 4)), max_size=9)


@given(st.lists(st.tuples(LINKS, LINKS), min_size=1, max_size=3))
@pytest.mark.parametrize(
    "how", ["forward", "reverse", "intersection", "union", "grow-diag", "grow-diag-final", "grow-diag-final-and"]
)
def test_symmetrization(how, pairs):
    def through_block(rows):
        return [(5 * n + i, 5 * n + j) for n, links in enumerate(rows) for i, j in sorted(links)]

    text = ragged([range(5)] * len(pairs))
    directions = [Cells(*np.array(through_block(rows), np.uint16).reshape(-1, 2).T) for rows in sides(pairs)]
    found = symmetrize(Block(text, text), *directions, how)
    assert list(zip(*found, strict=True)) == through_block(atools(*pair, how) for pair in pairs)


@given(SEEDS)
def test_memory_search(seed):
    rng = np.random.default_rng(seed)
    stored, queries = (
        [[rng.integers(0, 4, rng.integers(1, 8)).tolist() for _ in "st"] for _ in range(count)] for count in (150, 20)
    )

    def merit(query, pair):
        shares = [(Counter(a) & Counter(b)).total() / max(len(a), len(b)) for a, b in zip(query, pair, strict=True)]
        return sum(shares) * (min(shares) >= 0.7)

    def block(pairs):
        return Block(*(ragged(side).sorted() for side in sides(pairs)))

    found, _ = IndexSegment(np.arange(150), block(stored)).search(block(queries))
    assert [merit(query, stored[n]) if n >= 0 else 0 for query, n in zip(queries, found, strict=True)] == pytest.approx(
        [max(merit(query, pair) for pair in stored) for query in queries]
    )
