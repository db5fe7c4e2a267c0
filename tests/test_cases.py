import json
import socket
from xml.etree import ElementTree

import pytest

import bitextkit as bk

CONTENT_LINKS = {"1-4", "2-0", "3-2", "4-5"}
WORD_METHODS = ["auto", "ibm1", "ibm2", "ibm3", "hmm", "fast-align"]
LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def lines(path):
    return path.read_bytes().decode().split("\n")[:-1]


def without_scores(beads):
    return [line.rpartition(":")[0] for line in beads]


def assert_content_links(pairs, links):
    checked = [
        set(found.split())
        for pair, found in zip(pairs, links, strict=True)
        if len(pair.partition("|||")[0].split()) == 6
    ]
    assert len(checked) >= 10
    for found in checked:
        assert {link for link in found if link[0] in "1234" and link[2] in "0245"} == CONTENT_LINKS


@pytest.mark.parametrize("options", [[], ["--tokenized"]])
def test_empty_side(cli, cases, write, options):
    corpus = cases / "empty-side/corpus.txt"
    result = cli("words", corpus, *options)
    assert len(result.lines) == 220
    assert [number for number, line in enumerate(result.lines, 1) if not line] == [5, 10, 15]
    assert result.err.count("warning") == 1 and "lines 5, 10, 15" in result.err
    assert_content_links(lines(corpus), result.lines)
    whole = write("whole.txt", [line for number, line in enumerate(lines(corpus), 1) if number not in (5, 10, 15)])
    scored = [
        [json.loads(line)["links"] for line in cli("words", file, "--to", "jsonl", *options).lines]
        for file in (corpus, whole)
    ]
    assert list(filter(None, scored[0])) == scored[1]


def test_odd_whitespace(cli, cases):
    corpus = cases / "odd-whitespace/corpus.txt"
    rows = [json.loads(line) for line in cli("words", corpus, "--tokenized", "--to", "jsonl").lines]
    assert len(rows) == corpus.read_bytes().count(b"\n")
    assert rows[-4]["source_tokens"][3] == "10\u00a0000"
    assert {(1, 5), (2, 0), (4, 3)} <= {(i, j) for i, j, _ in rows[-4]["links"]}
    assert rows[-2]["target_tokens"][-1] == "."
    for row, line in zip(rows, lines(corpus), strict=True):
        assert [line[start:end] for start, end in row["source_spans"]] == row["source_tokens"]
        assert [row["target"][start:end] for start, end in row["target_spans"]] == row["target_tokens"]
        assert all(i < len(row["source_tokens"]) and j < len(row["target_tokens"]) for i, j, _ in row["links"])


def test_tight_separator(cli, cases, write):
    corpus = cases / "tight-separator/corpus.txt"
    assert "line 12 is ambiguous" in cli("words", corpus).error
    mended = [line for number, line in enumerate(lines(corpus), 1) if number != 12]
    links = cli("words", write("mended.txt", mended), "--tokenized").lines
    assert links[2] == "0-0"
    assert_content_links(mended, links)


def test_text_output(cli, cases):
    folder = cases / "text-output"
    files = folder / "fil.txt", folder / "ceb.txt", "--presplit"
    rows = [line.split("\t") for line in cli("sentences", *files).lines]
    assert [len(row) for row in rows] == [3] * 7
    assert rows[3][0] == "Malakas ang ulan kagabi. Kaya walang pasok ngayon."
    assert without_scores(cli("sentences", *files, "--to", "beads").lines) == lines(folder / "gold.txt")
    assert [line.rpartition("\t")[0] for line in cli("sentences", *files, "--to", "ladder").lines] == lines(
        folder / "gold.ladder"
    )
    assert cli("convert", folder / "gold.txt", "--to", "ladder").lines == lines(folder / "gold.ladder")
    assert cli("convert", folder / "gold.ladder", "--to", "beads").lines == lines(folder / "gold.txt")


@pytest.mark.parametrize("codes", [("fil", "ceb"), ("tl", "ceb"), ("qaa", "x-bisaya"), ()])
def test_language_not_listed(cli, cases, codes, monkeypatch):
    monkeypatch.delattr(socket, "socket")
    folder = cases / "language-not-listed"
    arguments = [
        folder / "fil.txt",
        folder / "ceb.txt",
        *(["--source-lang", codes[0], "--target-lang", codes[1]] if codes else []),
    ]
    assert [len(cli("split", file).lines) for file in arguments[:2]] == [8, 7]
    assert without_scores(cli("sentences", *arguments, "--to", "beads").lines) == lines(folder / "gold.txt")
    root = ElementTree.fromstring(cli("sentences", *arguments, "--to", "tmx").out)
    expected = list(codes or ("und-x-source", "und-x-target"))
    assert [variant.get(LANG) for variant in root.iter("tuv")] == expected * 7
    assert root.find("header").get("srclang") == expected[0]


def test_burmese_split(cli, cases):
    folder = cases / "burmese-split"
    result = cli("split", folder / "my.txt")
    assert (result.lines, result.err) == (lines(folder / "expected.txt"), "")
    assert without_scores(cli("sentences", folder / "en.txt", folder / "my.txt", "--to", "beads").lines) == [
        f"[{n}]:[{n}]" for n in range(4)
    ]
    tokens = " ".join(cli("split", folder / "my.txt", "--words").lines).split()
    assert len(tokens) > 20 and not any("\u102b" <= token[0] <= "\u103e" for token in tokens)
    assert "Zawgyi" in cli("split", folder / "zawgyi.txt").err


def test_new_pairs(cli, cases):
    folder = cases / "new-pairs"
    assert cli("words", folder / "train.txt", "--save-model", "model").lines
    assert_content_links(lines(folder / "new.txt"), cli("words", folder / "new.txt", "--model", "model").lines)
    assert {"0-5", "2-2"} <= set(cli("words", folder / "unseen-words.txt", "--model", "model").lines[0].split())
    assert "Cannot read nowhere" in cli("words", folder / "new.txt", "--model", "nowhere").error


@pytest.mark.parametrize("method", WORD_METHODS)
def test_saved_model_same(cli, cases, tmp_path, method):
    arguments = "words", cases / "saved-model-same/corpus.txt", "--to", "jsonl"
    trained = cli(*arguments, "--method", method, "--save-model", "one", "--threads", 1).lines
    assert cli(*arguments, "--method", method, "--save-model", "two", "--threads", 2).lines == trained
    assert (tmp_path / "one").read_bytes() == (tmp_path / "two").read_bytes()
    assert cli(*arguments, "--model", "one").lines == trained
    model = bk.load_model(tmp_path / "one")
    for row in map(json.loads, trained):
        assert [[a.position, b.position, score] for a, b, score in model.align(row["source"], row["target"])] == row[
            "links"
        ]


@pytest.mark.parametrize("method", WORD_METHODS)
def test_long_pair(cli, cases, method):
    last = cli("words", cases / "long-pair/corpus.txt", "--tokenized", "--method", method).lines[220]
    assert max(int(link.partition("-")[0]) for link in last.split()) > 1100


def test_link_scores(cases):
    model = bk.train_words(bk.read_bitext(cases / "link-scores/train.txt"))
    true, false, *_ = model.align_all(bk.read_bitext(cases / "link-scores/pairs.txt"), threshold=0)
    assert all(0 <= link.score <= 1 for link in [*true, *false]) and len({link.score for link in true}) > 3
    (right,) = [link.score for link in true if (link.source.text, link.target.text) == ("child", "bata")]
    assert right > max((link.score for link in false if link.source.text == "child"), default=0)


def test_user_dictionary(cli, cases):
    folder = cases / "user-dictionary"
    arguments = "sentences", folder / "en.txt", folder / "ur.txt", "--presplit", "--to", "beads", "--dictionary"
    for name in ("dict.tsv", "dict.dic"):
        result = cli(*arguments, folder / name)
        assert without_scores(result.lines) == ["[0]:[0]", "[1]:[]", "[2]:[1]", "[3]:[2]"]
        assert "7 entries read, 6 found" in result.err and "warning" not in result.err
    assert "columns look reversed" in cli(*arguments, folder / "dict-swapped.tsv").err


def test_tmx_characters(cli, cases):
    files = [cases / "tmx-characters" / name for name in ("en.txt", "fil.txt")]
    result = cli("convert", *files, "--to", "tmx", "--source-lang", "en", "--target-lang", "fil")
    segments = [segment.text for segment in ElementTree.fromstring(result.out).iter("seg")]
    assert segments[::2] == [line.replace("\x0b", " ").replace("\x02", "") for line in lines(files[0])]
    assert len(segments) == 6 and result.err.count("warning") == 1


def test_embedding_file(cli, cases):
    folder = cases / "embedding-file"
    assert bk.read_vectors(folder / "vectors.npy", 4).shape == (4, 8)
    assert (bk.read_vectors(folder / "vectors.npy", 4) == bk.read_vectors(folder / "vectors.f32", 4)).all()

    def align(name):
        texts = folder / "lines.txt", folder / "lines.txt"
        return cli(
            "sentences", *texts, "--presplit", "--to", "beads", "--vectors", folder / "vectors.npy", folder / name
        )

    found = align("vectors.f32")
    assert without_scores(found.lines) == [f"[{n}]:[{n}]" for n in range(4)] and "warning" not in found.err
    assert "vectors.txt holds numbers as text" in align("vectors.txt").error
    assert "short.npy has 3 vectors but there are 4 sentences" in align("short.npy").error


def test_nothing_to_mine(cli, cases):
    source, target, unrelated = (cases / "nothing-to-mine" / f"{name}.txt" for name in ("fil", "ceb", "ceb-none"))
    assert cli("mine", source, target, "--presplit", "--to", "bucc").lines == ["2\t3"]
    ranked = cli("mine", source, target, "--presplit", "--threshold", "0").lines
    assert ranked[0].startswith("Dumating si Dr. Reyes") and sum("Reyes" in line for line in ranked) == 1
    assert cli("mine", source, unrelated, "--presplit").lines == []


def given_links(folder):
    return folder / "corpus.en", folder / "corpus.fil", "--tokenized", "--links", folder / "links.txt"


def test_lexicon(cli, cases, tmp_path):
    folder = cases / "lexicon"
    assert cli("lexicon", *given_links(folder), "--to", "moses", "-o", "lex").code == 0
    for name in ("f2e", "e2f"):
        assert sorted(lines(tmp_path / f"lex.{name}")) == lines(folder / f"expected.{name}")
    shortlist = cli("lexicon", *given_links(folder), "--to", "marian").lines
    assert sorted(shortlist) == [line for line in lines(folder / "expected.f2e") if "NULL" not in line]


def test_phrase_table(cli, cases):
    folder = cases / "phrase-table"
    assert cli("phrases", *given_links(folder)).lines == [f"{line} ||| |||" for line in lines(folder / "expected.txt")]
    assert len(cli("phrases", *given_links(folder), "--longest", 1).lines) == 4


@pytest.mark.parametrize("saved", [True, False])
def test_pair_scores(cli, cases, write, saved):
    folder = cases / "link-scores"
    cli("words", folder / "train.txt", "--save-model", "model")
    sides = zip(*(line.split(" ||| ") for line in lines(folder / "train.txt")), strict=True)
    options = ("--model", "model") if saved else ("--parallel", *map(write, "ab", sides))
    scores = list(map(float, cli("score", folder / "pairs.txt", *options).lines))
    assert 1 >= min(scores[::2]) > max(0.9, *scores[1::2]) and 0 <= scores[1] < 0.1


def test_span_projection(cli, cases, write):
    folder = cases / "span-projection"
    cli("words", folder / "train.txt", "--save-model", "model")
    rows = list(map(json.loads, cli("project", "spans", folder / "spans.jsonl", "--model", "model").lines))
    assert len(rows) == 3 and all(row["target_spans"] == row["expected"] for row in rows)
    source, target, expected = lines(folder / "tags.tsv")[0].split("\t")
    assert cli("project", "tags", write("a", [source]), write("b", [target]), "--model", "model").lines == [expected]


@pytest.mark.parametrize(("kind", "expected"), [("docx", "expected"), ("html", "expected"), ("srt", "expected-srt")])
def test_documents_in(cli, cases, kind, expected):
    folder = cases / "documents-in"
    rows = [line.split("\t") for line in cli("sentences", folder / f"en.{kind}", folder / f"fil.{kind}").lines]
    assert ["\t".join(row[:2]) for row in rows if all(row)] == lines(folder / f"{expected}.tsv")
