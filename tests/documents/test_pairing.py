import datetime
import json
import random
from dataclasses import replace

import pytest
from made_up import Oracle, sentence_pairs, sides

import bitextkit as bk

SOURCE, TARGET = sides(sentence_pairs(600, seed=4))
SEED = sentence_pairs(500, seed=5)
ORDER = random.Random(0).sample(range(3, 30), 27)
SOURCES = [bk.Document(SOURCE[20 * n : 20 * n + 20], f"s{n}") for n in range(27)]
TARGETS = [bk.Document(TARGET[20 * n : 20 * n + 20], f"t{n}") for n in ORDER]
RIGHT = [(f"s{n}", f"t{n}") for n in range(3, 27)]


def names(pairing):
    return [(source.name, target.name) for source, target in pairing]


def named(text):
    return [bk.Document(["Text."], name) for name in text.split()]


@pytest.mark.parametrize(
    ("sources", "targets"),
    [
        ("site/en/a.html site/en/b.html", "site/fil/a.html site/fil/b.html"),
        ("en_a.txt en_b.txt", "fil-PH_a.txt fil-PH_b.txt"),
        ("https://example.org/a https://example.org/b", "https://ur.example.org/a https://ur.example.org/b"),
        ("p.php?id=1&lang=en p.php?id=2&lang=en", "p.php?id=1&lang=my p.php?id=2&lang=my"),
        ("english/1.txt english/2.txt english/3.txt", "cebuano/1.txt cebuano/2.txt cebuano/3.txt"),
        ("41MATWEB.SFM 091SAWEB.SFM 66JUDWEB.SFM", "70-MATmya.usfm JUDSON091SA.SFM JUDMYA.SFM"),
    ],
)
def test_language_markers_anywhere_in_a_name(sources, targets):
    assert names(bk.pair_documents(named(sources), named(targets)[::-1], by="names")) == list(
        zip(sources.split(), targets.split(), strict=True)
    )


@pytest.mark.parametrize(
    ("source", "target"), [("a.txt", "b.txt"), ("report_2020.txt", "summary_2020.txt"), ("en/1.txt", "fil/2.txt")]
)
def test_other_differences_are_no_markers(source, target):
    assert not bk.pair_documents(named(source), named(target), by="names")


@pytest.mark.parametrize("options", [{"parallel": SEED}, {"encoder": Oracle()}, {"by": "structure"}, {}], ids=list)
def test_hidden_names(options):
    pairing = bk.pair_documents(SOURCES, TARGETS, **options)
    assert names(pairing) == RIGHT and min(pairing.scores) >= 0.5
    assert sorted(document.name for document in pairing.unpaired) == ["s0", "s1", "s2", "t27", "t28", "t29"]


@pytest.mark.parametrize("by", ["auto", "content"])
def test_a_shared_passage_is_no_translation(by):
    named_alike = [replace(document, name=document.name.replace("t", "s")) for document in TARGETS]
    sources = [*SOURCES[3:], bk.Document(SOURCE[:20], "lone"), bk.Document(SOURCE[40:60], "original")]
    targets = [
        *(document for document in named_alike if int(document.name[1:]) < 27),
        bk.Document([*TARGET[:3], *TARGET[20:37]], "quoting"),
        bk.Document(TARGET[40:60], "renamed"),
    ]
    pairing = bk.pair_documents(sources, targets, by=by, parallel=SEED)
    assert [document.name for document in pairing.unpaired] == ["lone", "quoting"]
    assert ("original", "renamed") in names(pairing)


def test_content_ignores_names_and_auto_trusts_them():
    renamed = [replace(document, name=f"s{n}") for n, document in enumerate(TARGETS)]
    assert [target.sentences for _, target in bk.pair_documents(SOURCES, renamed, by="content", parallel=SEED)] == [
        TARGET[20 * n : 20 * n + 20] for n in range(3, 27)
    ]
    assert all(source == target for source, target in names(bk.pair_documents(SOURCES, renamed)))


@pytest.mark.parametrize("options", [{"parallel": SEED}, {"by": "structure"}], ids=list)
def test_a_window_of_dates(options):
    def dated(documents, delay):
        return [
            replace(document, date=datetime.date(2026, 1, 1) + datetime.timedelta(delay(int(document.name[1:]))))
            for document in documents
        ]

    sources, targets = dated(SOURCES, lambda n: n), dated(TARGETS, lambda n: n + (2 if n % 2 else 3))
    assert names(bk.pair_documents(sources, targets, window=2, **options)) == RIGHT[::2]
    with pytest.raises(bk.BitextkitError, match="needs a date for t"):
        bk.pair_documents(sources, TARGETS, window=2, **options)


def test_a_list_of_titles_paths_and_urls():
    sources, targets = (
        named("Sea_turtle.txt Rice.txt Fish.txt"),
        named("wiki/Pawikan.html wiki/Niño.html wiki/Isda.html"),
    )
    rows = [
        ("Sea turtle", "wiki/Pawikan.html"),
        ("https://en.example.org/wiki/Rice", "https://tl.example.org/wiki/Ni%C3%B1o"),
        ("Absent", "wiki/Isda"),
    ]
    assert names(bk.pair_documents(sources, targets, pairs=rows)) == [
        ("Sea_turtle.txt", "wiki/Pawikan.html"),
        ("Rice.txt", "wiki/Niño.html"),
    ]
    with pytest.warns(bk.BitextkitWarning, match="only one partner"):
        assert len(bk.pair_documents(sources, targets, pairs=[*rows, ("Fish", "wiki/Pawikan")])) == 2


def page(sentences):
    return "<html><body>" + "".join(
        f"<p>{text}</p>" if n % 3 else f"<h2>{text}</h2>" for n, text in enumerate(sentences)
    )


def test_the_commands(cli, write, tmp_path):
    for folder, documents in (("a", SOURCES), ("b", TARGETS)):
        for document in documents:
            write(f"{folder}/2026-03-01 {document.name}.html", page(document.sentences))
    gold = write("gold.tsv", [f"a/2026-03-01 {source}.html\tb/2026-03-01 {target}.html" for source, target in RIGHT])
    result = cli(
        "pair",
        tmp_path / "a",
        tmp_path / "b",
        "--by",
        "structure",
        "--window",
        "0",
        "-o",
        "pairs.tsv",
        "--unpaired",
        "alone.txt",
    )
    assert result.code == 0 and "t29.html" in result.err and len((tmp_path / "alone.txt").read_text().splitlines()) == 6
    assert json.loads(cli("evaluate", "pairs", "pairs.tsv", gold, "--json").out)["f1"] == 1
    assert cli("run", "a", "b", "--pairs", "pairs.tsv", "-o", "out").code == 0
    assert len(bk.read_bitext(tmp_path / "out/corpus.tsv")) > 470
    dates = write("dates.tsv", [f"2026-03-01 t{n}\t2020-01-01" for n in range(10)])
    assert len(cli("pair", "a", "b", "--by", "structure", "--window", "0", "--dates", dates, dates).lines) == 17
    assert "is also an input" in cli("pair", "a", "b", "--pairs", "pairs.tsv", "-o", "pairs.tsv").error


def test_html(write):
    text = (
        """<!DOCTYPE html><title>Balita</title><meta property="article:published_time" content="2026-05-04T10:00">
        <style>p { color: red }</style><script>if (a < b) { c() }</script><!-- hidden -->
        <p>Mag-<b>aral</b>\n ka &amp; magbasa. Oo.<ul><li>una<li>ikalawa</ul>"""
        + "<div>x" * 400
        + "<p>Wakas"
    )
    document = bk.read_document(write("page.php", text))
    assert list(document) == ["Balita", "Mag-aral ka & magbasa.", "Oo.", "una", "ikalawa", *"x" * 400, "Wakas"]
    assert document.date == datetime.date(2026, 5, 4) and ("b", 4) in document.markup
    assert [list(bk.read_document(write("empty.html", text))) for text in ("", "<!-- -->", "plain")] == [
        [],
        [],
        ["plain"],
    ]
