import random

import numpy as np
import pytest
from hypothesis import given, strategies as st
from made_up import ragged, sentence_pairs, sides

import bitextkit as bk
from bitextkit.filtering.coverage import _worst_ends

PAIRS = sentence_pairs(1500, seed=11)


@pytest.mark.parametrize("given_links", [False, True])
def test_filtering_gives_each_fault_its_reason(cli, write, tmp_path, given_links):
    rng, rows = random.Random(0), [(*pair, "") for pair in PAIRS]
    foreign = ["".join(rng.choices("αβγδεζηθ", k=5)) for _ in range(40)]
    for n in [n for n, pair in enumerate(PAIRS) if pair[0].count(" ") > 9][:200]:
        words = PAIRS[n][1].split()
        faults = {
            "empty side": "",
            "untranslated": PAIRS[n][0],
            "wrong language": " ".join(rng.choices(foreign, k=len(words))),
            "partly translated": " ".join(words[: len(words) // 2]),
            "not a translation": PAIRS[n + 1][1],
        }
        rows[n] = PAIRS[n][0], faults[reason := rng.choice(list(faults))], reason
    files = list(map(write, "ab", sides(rows)))
    options = ["--links", write("links", cli("words", *files).lines)] * given_links
    scores = np.array(cli("score", *files, *options, "--kept", "kept.tsv", "--rejected", "why").lines, float)
    assert np.mean((scores >= 0.5) == [not row[2] for row in rows]) > 0.97
    assert [bead[:2] for bead in bk.read_bitext("kept.tsv")] == [
        row[:2] for row, score in zip(rows, scores, strict=True) if score >= 0.5
    ]
    rejected = [line.split("\t") for line in (tmp_path / "why").read_text("utf-8").splitlines()]
    assert [int(row[4]) - 1 for row in rejected] == np.flatnonzero(scores < 0.5).tolist()
    assert np.mean([reason == rows[int(line) - 1][2] for *_, reason, line in rejected]) > 0.8


@given(st.lists(st.lists(st.floats(-1, 1), max_size=5), max_size=4))
def test_worst_ends(rows):
    text, out = ragged(rows, np.float64), np.empty(len(rows))
    _worst_ends(text.offsets, text.values, out)
    assert np.allclose(out, [max(max(sum(row[:n]), sum(row[n:])) for n in range(len(row) + 1)) for row in rows])


@pytest.mark.parametrize(
    ("options", "message"), [("--kept x --rejected x", "different files"), ("--kept a", "also an input")]
)
def test_bad_options(cli, write, options, message):
    assert message in cli("score", *map(write, "ab", sides(PAIRS[:5])), *options.split()).error


@pytest.mark.parametrize("options", ["", "--method hmm", "--method anymalign --samples 500", "--links links"])
def test_a_pair_too_long_to_align_is_rejected_for_that(cli, write, options):
    pairs = [*PAIRS[:100], ("ab " * 5001, "аб " * 5001), *PAIRS[100:200]]
    write("links", [" ".join(f"{n}-{n}" for n in range(len(source.split()))) for source, _ in pairs])
    result = cli("score", *map(write, "ab", sides(pairs)), *options.split(), "--to", "tsv")
    verdicts = [line.split("\t")[2:] for line in result.lines]
    assert len(verdicts) == len(pairs) and "Line 101" in result.err
    assert [(float(score), line) for score, reason, line in verdicts if reason == "too long"] == [(0, "101")]


def test_a_model_of_the_other_direction_is_turned_round():
    turned = bk.train_words([pair[::-1] for pair in PAIRS[:1000]])
    pairs = [*PAIRS[1000:1040], (PAIRS[1041][0], PAIRS[1042][1])]
    verdicts = bk.score_pairs(pairs, model=turned)
    assert verdicts.rejected.lines.tolist() == [41]
