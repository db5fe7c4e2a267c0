import json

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


def test_anymaligns_columns_may_end_in_a_tab(write):
    (entry,) = bk.read_phrases(write("table", ["red house\tpulang bahay\t-\t0.5 1\t3\t"]))
    assert entry == (["red house", "pulang bahay"], [0.5, 1], [1, 1], 3, [])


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
