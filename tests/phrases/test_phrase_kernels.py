import math
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import assume, example, given, strategies as st
from made_up import ragged
from scipy import stats

import bitextkit as bk
from bitextkit.formats.tables.write_phrases import anymalign_blocks, moses_blocks
from bitextkit.phrases.monotone_decoder import _UNKNOWN_SCORE, _viterbi
from bitextkit.phrases.pruning import significance
from bitextkit.words.anymalign.sampling import Sampler

# Words that sort on both sides of the separator, and before and after a blank.
SENTENCE = st.lists(st.sampled_from(["a", "a\x01", "ab", "é", "|||", "~"]), max_size=6)


@st.composite
def linked_pairs(draw):
    pairs = draw(st.lists(st.tuples(SENTENCE, SENTENCE), min_size=1, max_size=6))
    cells = [list(product(range(len(source)), range(len(target)))) for source, target in pairs]
    assume(any(cells))
    links = [sorted(draw(st.sets(st.sampled_from(own), max_size=5))) if own else [] for own in cells]
    return [(*pair, own) for pair, own in zip(pairs, links, strict=True)] * draw(st.integers(1, 2))


def table_of(rows, **options):
    sides = [bk.tokenize_all([" ".join(row[n]) for row in rows], tokenized=True) for n in (0, 1)]
    links = bk.Links.from_rows(*sides, [[(*link, 1) for link in row[2]] for row in rows])
    return bk.build_phrases(bk.Bitext.from_lines(*(side.sentences for side in sides)), links, **options)


def spans(words, longest):
    return [range(a, b) for a in range(len(words)) for b in range(a + 1, min(a + longest, len(words)) + 1)]


def text(words, span):
    return " ".join(words[n] for n in span)


def written(table):
    return b"".join(moses_blocks(table)).decode().split("\n")[:-1]


def lexical_weight(rows, entry, given):
    counts = Counter()
    for source, target, links in rows:
        counts.update((source[i], target[j]) for i, j in links)
        counts.update((word, None) for i, word in enumerate(source) if all(link[0] != i for link in links))
        counts.update((None, word) for j, word in enumerate(target) if all(link[1] != j for link in links))
    words, weight = [phrase.split(" ") for phrase in entry.phrases], 1
    for n, word in enumerate(words[1 - given]):
        partners = [words[given][link[given]] for link in entry.links if link[1 - given] == n] or [None]
        totals = [sum(count for pair, count in counts.items() if pair[given] == other) for other in partners]
        weight *= np.mean(np.divide([counts[(other, word)[:: 1 - 2 * given]] for other in partners], totals))
    return weight


@given(linked_pairs(), st.integers(1, 7))
def test_extraction_against_all_spans(rows, longest):
    found = defaultdict(Counter)
    for source, target, links in rows:
        for a, b in product(spans(source, longest), spans(target, longest)):
            if all((i in a) == (j in b) for i, j in links) and (
                inner := [(i - a[0], j - b[0]) for i, j in links if i in a]
            ):
                found[text(source, a), text(target, b)][tuple(inner)] += 1
    table = table_of(rows, longest=longest)
    assert sorted((*entry.phrases, entry.occurrences) for entry in table) == sorted(
        (*pair, own.total()) for pair, own in found.items()
    )
    for entry in table[:: len(table) // 8 + 1]:
        own = found[entry.source, entry.target]
        assert own[tuple(entry.links)] == max(own.values())
        for n in (0, 1):
            total = sum(other.total() for pair, other in found.items() if pair[n] == entry.phrases[n])
            assert entry.probabilities[n] == pytest.approx(own.total() / total)
            assert entry.weights[n] == pytest.approx(lexical_weight(rows, entry, n), rel=1e-5)
    lines = written(table)
    assert lines == sorted(lines, key=str.encode) and all(line.count("|") == 18 for line in lines)


@given(linked_pairs(), st.sampled_from([True, 0.5]))
def test_pruning_against_fishers_test(rows, prune):
    held = [[{text(row[n], span) for span in spans(row[n], 3)} for row in rows] for n in (0, 1)]

    def significant(entry):
        source, target = (
            np.array([phrase in own for own in side]) for phrase, side in zip(entry.phrases, held, strict=True)
        )
        chance = stats.hypergeom.sf((source & target).sum() - 1, len(rows), source.sum(), target.sum())
        return -math.log(chance) > (math.log(len(rows)) + 0.001 if prune is True else prune)

    assert table_of(rows, longest=3, prune=prune)[:] == list(filter(significant, table_of(rows, longest=3)))


@pytest.mark.parametrize("counts", [(1, 1, 1), (900, 5000, 60_000), (3, 90_000, 90_000), (30_000, 90_000, 90_000)])
def test_significance_in_a_large_corpus(counts):
    expected = -stats.hypergeom.logsf(counts[0] - 1, 300_000, *counts[1:])
    assert significance(*np.array(counts, np.int32)[:, None], 300_000)[0] == pytest.approx(expected, rel=1e-4, abs=1e-3)


@given(st.floats(0, 1, width=32, allow_subnormal=False), st.integers(0, 2**32 - 1))
@example(np.float32(1e-4), 10)
@example(np.float32(1e-5), 100)
@example(np.float32(0.09999999), 9)
def test_numbers_are_written_as_by_printf(share, count):
    table = replace(table_of([("a", "b", [(0, 0)])]), weights=np.full((1, 2), share), counts=np.array([count]))
    assert written(table) == [f"a ||| b ||| 1 {share:g} 1 {share:g} ||| 0-0 ||| 1 1 {count} ||| |||"]


@given(linked_pairs(), st.sampled_from(["moses", "anymalign"]))
def test_tables_are_read_back_and_merge(tmp_path_factory, rows, format):
    table, path = table_of(rows), tmp_path_factory.mktemp("table") / "table.gz"
    assume(table)
    table.write(path, format)
    again = bk.read_phrases(path, encoding="utf-8")
    doubled = bk.merge_phrases([again, table])
    for one, other, both in zip(table, again, doubled, strict=True):
        assert (
            (one.phrases, one.occurrences) == (other.phrases, other.occurrences) == (both.phrases, both.occurrences / 2)
        )
        assert one.links == other.links == both.links or format == "anymalign"
        assert np.allclose([one[1:3]] * 2, [other[1:3], both[1:3]], 1e-4, 0)
    assert (again.totals == table.totals).all()


@given(st.integers(2, 3), st.integers(1, 5), st.integers(1, 4), st.integers(0, 999))
def test_a_subcorpus_against_its_definition(languages, size, longest, seed):
    rng = np.random.default_rng(seed)
    sides = [[rng.integers(7, size=rng.integers(1, 6)).tolist() for _ in range(size)] for _ in range(languages)]
    expected = Counter()
    for line in range(size):
        profiles = [
            [frozenset(n for n, row in enumerate(side) if word in row) for word in side[line]] for side in sides
        ]
        for profile, inside in product(set.intersection(*map(set, profiles)), (True, False)):
            places = [[n for n, own in enumerate(side) if (own == profile) == inside] for side in profiles]
            if all(0 < len(own) <= longest and own[-1] - own[0] < len(own) for own in places):
                expected[tuple(tuple(side[line][n] for n in own) for side, own in zip(sides, places, strict=True))] += 2
    texts = list(map(ragged, sides))
    _, counts, found = Sampler(texts, longest).entries(np.array([size, size]), rng.random(2 * size))
    phrases = [tuple(tuple(own.values[a : a + n]) for own, (a, n) in zip(texts, row, strict=True)) for row in found]
    assert dict(zip(phrases, counts.tolist(), strict=True)) == expected


@given(st.integers(1, 7), st.integers(0, 999))
def test_the_best_cover_against_all_cuts(size, seed):
    rng = np.random.default_rng(seed)
    merits = np.where(rng.random((size, 3)) < 0.7, -5 * rng.random((size, 3)), -np.inf).astype(np.float32)
    steps = np.empty(size, np.int64)
    _viterbi(merits, np.zeros(size + 1), steps)

    def merit(start, length):
        return max(merits[start, length - 1], _UNKNOWN_SCORE if length == 1 else -np.inf)

    def best(start):
        return max((merit(start, n) + best(start + n) for n in range(1, min(3, size - start) + 1)), default=0)

    assert steps.sum() == size and sum(merit(n, steps[n]) for n in np.flatnonzero(steps)) == pytest.approx(
        best(0), abs=1e-4
    )


def test_anymaligns_columns_are_spelt_as_python_would():
    lines = [["a b|c", "b|c d", "a d"] * 3, ["x y", "y z", "x z"] * 3, ["é f", "f g", "é g"] * 3]
    table = bk.sample_phrases(lines, bk.Anymalign(samples=200), tokenized=True)
    right = [
        [*entry.phrases, *(" ".join(f"{n:.6g}" for n in own) for own in (entry.weights, entry.probabilities))]
        for entry in table
    ]
    rows = [line.split("\t") for line in b"".join(anymalign_blocks(table)).decode().splitlines()]
    assert len(rows) > 2 and rows == [[*row, str(count)] for row, count in zip(right, table.counts, strict=True)]
