import json

import numpy as np
import pytest
from made_up import WORDS, sentence_pairs, sides
from scipy import stats

import bitextkit as bk
from bitextkit.lexicon.association import association

PAIRS = sentence_pairs(1500, seed=11)
GOLD = list(zip(*WORDS, strict=True))


@pytest.fixture
def corpus(write):
    return list(map(write, "ab", sides(PAIRS)))


def figures(cli, *arguments):
    return json.loads(cli(*arguments, "--json").out)


@pytest.mark.parametrize("method", ["auto", "ibm1", "anymalign", "dice", "mi", "llr"])
def test_each_method_makes_a_dictionary_with_examples(cli, write, corpus, method):
    rows = [line.split("\t") for line in cli("lexicon", *corpus, "--method", method, "--to", "full").lines]
    assert all(
        source in one.lower() and target in other.lower() and (one, other) in PAIRS
        for source, target, *_, one, other in rows[::20]
    )
    scores = figures(
        cli, "evaluate", "lexicon", write("found", map("\t".join, rows)), write("gold", map("\t".join, GOLD))
    )
    assert scores["precision_at_1"] > 0.9 and scores["coverage"] > 0.8


def test_k_vec_needs_no_alignment(cli, write):
    source, target = sides(PAIRS)
    files = write("a", source), write("b", [" ".join(target[n : n + 3]) for n in range(0, 1500, 3)])
    scores = bk.evaluate_lexicon(
        write("found", cli("lexicon", *files, "--method", "k-vec", "--pieces", 60).lines), GOLD
    )
    assert scores["precision_at_1"] > 0.5 and scores["judged_words"] > 100


def test_k_vec_takes_a_pair_of_any_length():
    source, target = map(" ".join, sides(PAIRS))
    assert bk.evaluate_lexicon(bk.build_lexicon([(source, target)], method="k-vec"), GOLD)["precision_at_1"] > 0.5


def test_confidence_grows_with_the_count():
    lexicon = bk.build_lexicon([*PAIRS, ("Qqq.", "Ъъъ.")])
    (once,), often = lexicon.translations("qqq"), lexicon.translations(WORDS[0][50])[0]
    assert (once.forward, once.backward, once.links) == (1, 1, 1) and 0 < once.confidence < 0.5 < often.confidence < 1
    assert not lexicon.above(0.5).translations("qqq")


def test_terms_and_hunaligns_format(cli, write):
    pairs = [
        (f"Hot dog {source}", f"Хотдог {target}") if n % 50 == 0 else (source, target)
        for n, (source, target) in enumerate(PAIRS)
    ]
    assert cli("lexicon", *map(write, "ab", sides(pairs)), "--terms", "--to", "hunalign", "-o", "dic").code == 0
    entries = bk.read_dictionary("dic")
    terms = [entry for entry in entries if " " in "".join(entry)]
    assert ("hot dog", "хотдог") in terms and len(terms) < 10 and set(GOLD[:100]) <= set(entries)


def test_lexicon_scores():
    gold = [("a", "x"), ("a", "y"), ("b", "z"), ("c", "c"), ("d", "w")]
    scores = bk.evaluate_lexicon([("A", "y"), ("b", "q"), ("b", "z"), ("c", "c"), ("e", "v")], gold)
    assert list(scores.values()) == [0.5, 1, 2 / 3, 2, 4]
    with pytest.warns(bk.BitextkitWarning, match="other way"):
        bk.evaluate_lexicon([("z", "b")], gold)
    assert bk.evaluate_lexicon([("z", "b")], gold, swapped=True)["precision_at_1"] == 1


def test_association_measures():
    counts = *np.array([[12.0], [20], [30]]), 400
    assert association("dice", *counts) == 0.48 and association("mi", *counts) == 3
    assert association("llr", *counts) == pytest.approx(
        stats.chi2_contingency([[12, 8], [18, 362]], False, "log-likelihood")[0]
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--to moses", "several files"),
        ("--method dice --to marian", "need word links"),
        ("--method llr --model a", "Leave out --model"),
    ],
)
def test_bad_options(cli, corpus, options, message):
    assert message in cli("lexicon", *corpus, *options.split()).error
