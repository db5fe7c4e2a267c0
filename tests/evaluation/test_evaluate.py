import json
import random

import pytest
from hypothesis import given, settings, strategies as st
from sacrebleu import TER

import bitextkit as bk
from bitextkit.evaluation.ter import translation_edit_rate

RNG = random.Random(0)
GOLD = [[(i, RNG.randrange(9)) for i in range(7)] for _ in range(40)]
PREDICTED = [[link if RNG.random() < 0.8 else (link[0], 11) for link in row] for row in GOLD]


def pharaoh(rows, layout=lambda i, j: f"{i}-{j}"):
    return [" ".join(layout(*link) for link in row) for row in rows]


def figures(result):
    return json.loads("\n".join(result.lines))


def test_word_scores(cli, write):
    files = write("predicted", ["0-0 1-1 2-2", "0-1"]), write("gold", ["0-0 1?1 2-3 3-3", "0p0"])
    scores = figures(cli("evaluate", "words", *files, "--json"))
    assert [scores[name] for name in ("precision", "recall", "f1", "aer")] == pytest.approx(
        [2 / 4, 1 / 3, 0.4, 1 - 3 / 7]
    )
    assert "aer 0.5714" in " ".join(cli("evaluate", "words", *files).out.split())


@pytest.mark.parametrize(
    ("gold", "warning"),
    [
        (pharaoh(GOLD, lambda i, j: f"{i + 1}-{j + 1}"), "counting from 1"),
        (pharaoh(GOLD, lambda i, j: f"{j}-{i}"), "target-source"),
        (pharaoh(GOLD, lambda i, j: f"{j + 1}-{i + 1}"), "target-source"),
        ([f"{n:04} {i + 1} {j + 1} S" for n, row in enumerate(GOLD, 1) for i, j in [*row, (-1, 3)]], ""),
        ([f"{n} {i + 1} {j + 1}" for n, row in enumerate(GOLD, 501) for i, j in row], ""),
    ],
)
def test_gold_conventions(cli, write, gold, warning):
    predicted = write("predicted", pharaoh(PREDICTED))
    result = cli("evaluate", "words", predicted, write("gold", gold))
    assert result.lines == cli("evaluate", "words", predicted, write("plain", pharaoh(GOLD))).lines
    assert warning in result.err and bool(warning) == bool(result.err)


def test_a_named_convention_is_not_second_guessed(cli, write):
    files = write("predicted", pharaoh(GOLD)), write("gold", pharaoh(GOLD, lambda i, j: f"{j}-{i}"))
    assert figures(cli("evaluate", "words", *files, "--gold-order", "source-target", "--json"))["aer"] > 0.5


def test_domains_intervals_and_the_paired_test(cli, write):
    files = write("predicted", pharaoh(GOLD[:20] + PREDICTED[20:])), write("gold", pharaoh(GOLD))
    options = (
        "--domains",
        write("domains", ["law"] * 20 + ["news"] * 20),
        "--compare",
        write("other", pharaoh(PREDICTED)),
    )
    scores = figures(cli("evaluate", "words", *files, *options, "--json"))
    assert (scores["domains"]["law"]["aer"], scores["domains"]["news"]["aer"]) == pytest.approx((0, 2 * scores["aer"]))
    low, high = scores["intervals"]["aer"]
    assert scores["aer"] - 0.07 < low < scores["aer"] < high < scores["aer"] + 0.07
    assert scores["compared"]["aer_difference"] < 0 and scores["compared"]["p_value"] < 0.01
    assert bk.evaluate_words(*files, compare=files[0])["compared"]["p_value"] == 1


def test_word_errors(cli, write):
    gold = write("gold", ["0-0", "1-1"])
    assert "have 3 lines but" in cli("evaluate", "words", write("predicted", ["0-0"] * 3), gold).error
    assert 'line 2: "1:1" is not a link' in cli("evaluate", "words", write("predicted", ["0-0", "1:1"]), gold).error


def test_sentence_scores_pool_documents(cli, write):
    write("ours/a.beads", ["[0]:[0]:0.9", "[1]:[1]:0.5", "[2]:[]:0", "[]:[2]:0"]), write("ours/b.beads", ["[0]:[0]"])
    (
        write("gold/a.gold", ["[0]:[0]", "[1, 2]:[1]", "[]:[2]"]),
        write("gold/b.gold", ["0 0", "1 1"]),
        write("gold/a.src", "text"),
    )
    scores = figures(cli("evaluate", "sentences", "ours", "gold", "--json"))
    assert (scores["strict"]["precision"], scores["strict"]["recall"]) == pytest.approx((3 / 5, 2 / 3))
    assert (scores["lax"]["precision"], scores["lax"]["recall"]) == pytest.approx((4 / 5, 1))
    write("gold/c.gold", ["[0]:[0]"])
    assert "one side only: c" in cli("evaluate", "sentences", "ours", "gold").error


def test_coverage_needs_no_gold(cli, write):
    documents = "--documents", write("a", ["One two.", "Three."]), write("b", ["Isa dalawa."])
    expected = {
        "units": 1,
        "source": {"tokens": 5, "tokens_kept": 3, "share_kept": 0.6},
        "target": {"tokens": 3, "tokens_kept": 3, "share_kept": 1},
    }
    rows = ["One two.\tIsa dalawa.\t0.9", "Three.\t\t0"]
    for arguments in [
        (write("all.tsv", rows),),
        (write("kept.tsv", rows[:1]), *documents),
        (write("beads", ["[0]:[0]"]), *documents),
    ]:
        assert figures(cli("evaluate", "sentences", *arguments, "--json")) == {"coverage": expected}
    assert figures(cli("evaluate", "sentences", "kept.tsv", "beads", *documents, "--json"))["strict"]["f1"] == 1


@settings(max_examples=12)
@given(st.integers(0, 10**6))
def test_ter_is_sacrebleus(seed):
    rng = random.Random(seed)
    lines = [[" ".join(rng.choices("abcdefgHh", k=rng.choice([0, 1, 7, 20, 70]))) for _ in "12"] for _ in "123"]
    assert translation_edit_rate(lines[0], lines[1:]) == pytest.approx(TER().corpus_score(lines[0], lines[1:]).score)


@given(st.lists(st.sampled_from("abcdef"), max_size=14), st.randoms(use_true_random=False))
def test_ter_shifts_runs_as_sacrebleu_does(words, rng):
    start, middle, stop = sorted(rng.choices(range(len(words) + 1), k=3))
    moved = [*words[:start], *words[middle:stop], *words[start:middle], *words[stop:], *rng.choices("ag", k=2)]
    translation, reference = " ".join(moved), " ".join(words)
    assert translation_edit_rate([translation], [[reference]]) == TER().sentence_score(translation, [reference]).score
