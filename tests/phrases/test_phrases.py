import json
import random

import numpy as np
import pytest
from made_up import WORDS, sentence_pairs, sides

import bitextkit as bk
from bitextkit.formats.io import reading as files
from bitextkit.words.anymalign.sampling import Sampler

PAIRS, NEW = sentence_pairs(1500, seed=11), sentence_pairs(60, seed=12)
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


@pytest.mark.parametrize(
    "options", ["", "--prune", "--method anymalign", "--method anymalign --extract", "--method hmm --to anymalign"]
)
def test_each_table_translates(cli, write, corpus, options):
    one, three = (cli("phrases", *corpus, *options.split(), "--threads", threads).lines for threads in (1, 3))
    assert one == three
    source, target = map(write, ("new.a", "new.b"), sides(NEW))
    for way in ([], ["--word-for-word"]):
        found = write("found", cli("translate", source, "--table", write("table", one), *way).lines)
        assert figures(cli, "evaluate", "translation", found, target, "--lowercase", "--metrics", "bleu")["bleu"] > 85


def test_translating_with_a_dictionary():
    entries = [("red", "pula"), ("red", "mapula"), ("house", "bahay"), ("Red Cross", "Krus na Pula")]
    assert bk.translate(["RED house, red cross", "", "red", "cross"], entries) == [
        "pula bahay , Krus na Pula",
        "",
        "pula",
        "cross",
    ]
    assert bk.translate(["red cross"], entries, word_for_word=True) == ["pula cross"]
    assert bk.translate(["x"], []) == ["x"] and bk.translate([], entries) == []


def test_anymalign_in_three_languages_goes_on_and_merges(cli, write, corpus):
    command = (
        "phrases",
        *corpus,
        write("c", map(str.upper, sides(PAIRS)[0])),
        "--method",
        "anymalign",
        "--samples",
        20_000,
    )
    for name, options in {"first": [], "second": ["--seed", 1], "longer": ["--continue", "first"]}.items():
        assert cli(*command, *options, "-o", name).code == 0
    assert cli("table", "merge", "first", "second", "-o", "merged").code == 0
    first, second, longer, merged = map(bk.read_phrases, ("first", "second", "longer", "merged"))
    assert merged.counts.sum() == first.counts.sum() + second.counts.sum()
    assert len(first) < min(len(longer), len(merged)) and longer.counts.sum() == pytest.approx(
        2 * first.counts.sum(), 0.1
    )
    best = max(first.one_to_one(), key=lambda entry: entry.occurrences * (entry.source != "."))
    assert best.phrases[:2] in map(list, GOLD) and best.phrases[2] == best.source.upper() and min(best.weights) > 0.5
    stats = figures(cli, "table", "stats", "first", "merged")
    assert stats["overlap"]["entries"] == stats["entries"] == sum(stats["lengths"].values()) == len(first)
    assert stats["one_to_one"] == stats["lengths"]["1-1-1"] == len(cli("table", "one-to-one", "first").lines)


def test_anymalign_is_anytime(cli, corpus, monkeypatch):
    command, draw = ("phrases", *corpus, "--method", "anymalign"), Sampler.draw
    timed = cli(*command, "--seconds", 0.05)
    assert cli(*command, "--samples", timed.err.split("--samples ")[1].split()[0]).lines == timed.lines

    def interrupted(self, count, *seeds):
        if seeds[-1] >= 8192:
            raise KeyboardInterrupt
        return draw(self, count, *seeds)

    monkeypatch.setattr(Sampler, "draw", interrupted)
    assert cli(*command, "--seconds", 1000).lines == cli(*command, "--samples", 8192).lines


def test_anymalign_links_words(cli, corpus):
    links = [link.split("-") for line in cli("words", *corpus, "--method", "anymalign").lines for link in line.split()]
    assert len(links) > 18_000 and np.mean([i == j for i, j in links]) > 0.97


def test_a_table_is_read_in_blocks_however_it_was_saved(write, monkeypatch):
    table = bk.build_phrases(PAIRS[:20])
    table.write(path := write("table", ""))
    monkeypatch.setattr(files, "_BLOCK", 1001)
    again = bk.read_phrases(write("saved", path.read_text("utf-8").replace("\n", "\r\n\r\n").encode("utf-16")))
    assert [(entry.phrases, entry.links) for entry in again] == [(entry.phrases, entry.links) for entry in table]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("a ||| b", "not probabilities"),
        ("a ||| b ||| -1.2 0 0 0", "not probabilities"),
        (" ||| b ||| 1 1 1 1", "phrase is missing"),
        ("a ||| b ||| 1 1 1 1 ||| 0-1", "link does not fit"),
        ("a ||| b ||| 1 1 1 1 ||| 0-0 ||| 1 1 x", "count is wrong"),
    ],
)
def test_a_bad_table_names_its_line(cli, write, line, message):
    error = cli("table", "stats", write("table", ["a ||| b ||| 1 1 1 1 2.718", "", line])).error
    assert "line 3" in error and message in error


@pytest.mark.parametrize("command", ["lexicon", "phrases", "score", "project tags"])
def test_links_that_do_not_fit(cli, write, command):
    files = write("a", ["x", "y z"]), write("b", ["x", "y"])
    assert "line 2: the link 1-1" in cli(*command.split(), *files, "--links", write("links", ["0-0", "1-1"])).error
    assert cli(*command.split(), *files, "--links", write("links", ["", ""])).code == 0


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("phrases a b --longest 0", "1 to 20"),
        ("phrases a b a", "--method anymalign"),
        ("phrases a b --method anymalign --prune", "--extract"),
        ("phrases a b --seconds 3", "--method anymalign"),
        ("words a b --method anymalign --save-model m", "no word model"),
        ("lexicon a b --to moses", "several files"),
        ("lexicon a b --method dice --to marian", "need word links"),
        ("lexicon a b --method llr --model a", "Leave out --model"),
        ("score a b --kept x --rejected x", "different files"),
        ("score a b --kept a", "also an input"),
        ("evaluate translation a b --metrics comet", "Choose from"),
    ],
)
def test_bad_options(cli, corpus, command, message):
    assert message in cli(*command.split()).error


def test_translation_scores():
    reference = ["the cat sat on the mat .", "a dog barked"]
    same, other = (bk.evaluate_translation(found, reference) for found in (reference, ["the cat sat on a mat .", ""]))
    assert [round(same[name]) for name in ("bleu", "chrf", "ter", "wer")] == [100, 100, 0, 0] and same["meteor"] > 98
    assert other["wer"] == other["ter"] == 40 and all(
        0 < other[name] < same[name] for name in ("bleu", "nist", "meteor")
    )
    assert bk.evaluate_translation(["", ""], reference)["nist"] == 0
    assert (
        0
        < bk.evaluate_translation(["我们今天在学校学习中文和历史。"], ["我们今天在学校学习中文和数学。"])["bleu"]
        < 100
    )
    with pytest.raises(bk.BitextkitError, match="1 line but a reference has 2"):
        bk.evaluate_translation(["a"], reference)


@pytest.mark.parametrize("given_links", [False, True])
def test_filtering_gives_each_fault_its_reason(cli, write, tmp_path, given_links):
    rng, rows = random.Random(0), [(*pair, "") for pair in PAIRS]
    foreign = ["".join(rng.choices("αβγδεζηθ", k=5)) for _ in range(40)]
    for n in [n for n, pair in enumerate(PAIRS) if pair[0].count(" ") > 9][:200]:
        words = PAIRS[n][1].split()
        faults = {
            "empty side": "",
            "copy": PAIRS[n][0],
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
