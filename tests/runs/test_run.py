import json
import re
import shutil
from xml.etree import ElementTree

import pytest
from made_up import sentence_pairs, sides

import bitextkit as bk
from bitextkit.formats.io.reading import read_lines

FILES = """alignment.json corpus.tmx corpus.tsv glossary.tsv leftover.tsv lexicon.tsv links.jsonl report.html run.json
    words.model""".split()


def table(path):
    return [line.split("\t") for line in read_lines(path)]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def folders(examples, tmp_path):
    return [shutil.copytree(folder, tmp_path / folder.name) for folder in examples]


def test_the_main_job(cli, folders, tmp_path):
    result, out = cli("run", *folders, "-o", "out"), tmp_path / "out"
    assert (result.lines, sorted(contents(out))) == ([], FILES) and "market.txt" in result.err
    corpus, leftover = table(out / "corpus.tsv"), table(out / "leftover.tsv")
    assert len(corpus) == 45 and ["Do you need help?", "Kailangan ba ninyo ng tulong?"] in [row[:2] for row in corpus]
    assert [row[3] for row in leftover] == ["no translation found"] + ["document has no partner"] * 3
    for side, folder in enumerate(folders):
        words = [word for path in folder.iterdir() for word in path.read_text("utf-8").split()]
        assert sorted(word for row in corpus + leftover for word in row[side].split()) == sorted(words)
    assert [segment.text for segment in ElementTree.parse(out / "corpus.tmx").iter("seg")] == [
        text for row in corpus for text in row[:2]
    ]
    assert [json.loads(line)["source"] for line in read_lines(out / "links.jsonl")] == [row[0] for row in corpus]
    again = cli("words", out / "corpus.tsv", "--model", out / "words.model", "--to", "jsonl").lines
    for line, stored in zip(again, read_lines(out / "links.jsonl"), strict=True):
        assert json.loads(line).items() < json.loads(stored).items()
    best = dict(reversed([row[:2] for row in table(out / "lexicon.tsv")]))
    assert [best[word] for word in ("water", "school", "children")] == ["tubig", "paaralan", "bata"]
    assert "market.txt" in (out / "report.html").read_text("utf-8")


def test_a_second_run_gives_the_same_bytes_and_keeps_other_files(cli, folders, write, tmp_path):
    cli("run", *folders, "-o", "out", "--threads", 1)
    write("out/notes.txt", "mine"), write("english/.DS_Store", bytes(9)), write("english/~$clinic.txt", bytes(9))
    first = contents(tmp_path / "out")
    passed_over = re.compile(rb"<section><h2>Files passed over.*?~\$clinic.*?</section>\n", re.DOTALL)
    assert cli("run", *folders, "-o", "out", "--threads", 3).code == 0
    assert "also an input" in cli("run", *folders, "-o", "out", "--dictionary", "out/lexicon.tsv").error
    second = contents(tmp_path / "out")
    second["report.html"], listings = passed_over.subn(b"", second["report.html"])
    del first["run.json"], second["run.json"]  # It has the report's checksum.
    assert (second, listings) == (first, 1)


def test_an_interrupted_run_changes_nothing(cli, folders, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    cli("run", *folders, "-o", "out")
    before = contents(tmp_path / "out")
    monkeypatch.setattr("bitextkit.runs.chain.report_lines", interrupt)
    assert [cli("run", *folders, "-o", name, "--threshold", 0.99).code for name in ("out", "new")] == [130, 130]
    assert contents(tmp_path / "out") == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["english", "filipino", "out"]


def test_an_unreadable_file_is_reported_and_the_rest_finished(cli, folders, write, tmp_path):
    write("english/scan.pdf", b"%PDF")
    assert "scan.pdf cannot be opened" in cli("run", *folders, "-o", "out").error
    assert len(table(tmp_path / "out/corpus.tsv")) == 45 and "scan.pdf" in (tmp_path / "out/report.html").read_text(
        "utf-8"
    )


def test_text_is_never_markup(cli, write, tmp_path):
    (
        write("a/a&b.txt", "See <script>alert(1)</script> & more."),
        write("b/a&b.txt", "Tingnan <script>alert(1)</script> & iba."),
    )
    cli("run", "a", "b", "-o", "out")
    report = (tmp_path / "out/report.html").read_text("utf-8")
    assert "<script" not in report and "&lt;script&gt;" in report and "a&amp;b.txt" in report
    assert "<script>" in bk.read_bitext(tmp_path / "out/corpus.tsv")[0].source
    assert "<script" not in bk.read_bitext(tmp_path / "out/corpus.tsv")._repr_html_()


def test_untranslated_text_is_left_over(cli, write, tmp_path):
    source, target = sides(sentence_pairs(200))
    target[100] = source[100] = "This long sentence was left in the first language by the translator."
    cli("run", write("a.txt", source), write("b.txt", target), "--presplit", "-o", "out")
    assert [row[3] for row in table(tmp_path / "out/leftover.tsv")] == ["untranslated"]


def test_unrelated_text_gives_an_empty_corpus_and_no_stale_model(cli, folders, write, tmp_path):
    cli("run", *folders, "-o", "out")
    result = cli(
        "run",
        write("a.txt", sides(sentence_pairs(200))[0]),
        write("b.txt", sides(sentence_pairs(200, 1))[1]),
        *("-o", "out", "--threshold", 0.9),
    )
    assert "corpus is empty" in result.err and sorted(contents(tmp_path / "out")) == FILES[:-1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("english nowhere -o out", "Cannot read nowhere"),
        ("english filipino/clinic.txt -o out", "two files or two folders"),
        ("english english -o out", "paired with itself"),
        ("english other -o out", "has a partner in other"),
        ("english/clinic.txt other/empty.txt -o out", "no text in other/empty.txt"),
        ("english filipino -o english/out", "outside"),
        ("english filipino -o other/empty.txt/out", "is a file"),
        ("english filipino -o out --threshold 7", "between 0 and 1"),
        ("english filipino -o out --threads 0", "at least 1"),
        ("english filipino -o out --source-glob *.doc", "no files that match"),
    ],
)
def test_bad_input(cli, folders, write, tmp_path, arguments, message):
    write("other/empty.txt", " \n")
    assert message in cli("run", *arguments.split()).error
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("sources", "targets", "pairs"),
    [
        ("a.txt b.TXT.gz c.txt", "B.md a.txt", [("a.txt", "a.txt"), ("b.TXT.gz", "B.md")]),
        ("x/1.en y/1.en", "y/1.fil x/1.fil", [("x/1.en", "x/1.fil"), ("y/1.en", "y/1.fil")]),
        ("a_en.txt b_en.txt", "a.fil.txt b.fil.txt", [("a_en.txt", "a.fil.txt"), ("b_en.txt", "b.fil.txt")]),
        ("a.txt a.md", "a.text", []),
        ("ch_one.txt ch_two.txt", "ch_isa.txt ch_apa.txt", []),
    ],
)
def test_pairing_by_name(sources, targets, pairs):
    pairing = bk.pair_documents(
        *([bk.Document(["Text."], name) for name in names.split()] for names in (sources, targets))
    )
    assert [(source.name, target.name) for source, target in pairing] == pairs
    assert len(pairing) + len(pairing.unpaired_source) == len(sources.split())


def test_beads_for_folders(cli, write, tmp_path):
    for name, pairs in (("a", sentence_pairs(5)), ("sub/b", sentence_pairs(3, 1))):
        write(f"in/{name}.src", sides(pairs)[0]), write(f"in/{name}.tgt", sides(pairs)[1])
    arguments = (
        "sentences",
        "in",
        "in",
        "--presplit",
        "--source-glob",
        "*.src",
        "--target-glob",
        "*.tgt",
        "--to",
        "beads",
    )
    assert cli(*arguments, "-o", "beads").lines == []
    assert [len(bk.read_beads(tmp_path / f"beads/{name}.beads")) for name in ("a", "sub/b")] == [5, 3]
    assert "Name a folder" in cli(*arguments).error
