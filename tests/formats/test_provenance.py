"""Each pair knows its documents, whichever way it was stored; and the formats for training toolkits."""

import json
import sys
from dataclasses import replace
from xml.etree import ElementTree

import pytest

import bitextkit as bk

NAMES = [("pump.md", "pumpe <1> & co.md"), ("pump.md", "pumpe <1> & co.md"), ("fan.md", "fan.md"), ("", "")]
PAIRS = [("Stop it.", "Halt."), ("Start it.", "Los."), ("The fan.", "Der Lüfter."), ("Yes.", "Ja.")]


@pytest.fixture
def named():
    rows = [
        {"source": source, "target": target, "score": 0.75, "source_document": names[0], "target_document": names[1]}
        for (source, target), names in zip(PAIRS, NAMES, strict=True)
    ]
    return bk.read_bitext(rows, source_language="en", target_language="de")


def names_in(bitext):
    return [(bead.source_document, bead.target_document) for bead in bitext]


@pytest.mark.parametrize("name", ["a.tmx", "a.jsonl", "a.json", "a.parquet", "a.parquet.gz"])
def test_names_are_read_back(named, name, tmp_path):
    named.write(tmp_path / name)
    back = bk.read_bitext(tmp_path / name)
    assert list(back.scored_texts()) == [(*pair, 0.75) for pair in PAIRS]
    assert names_in(back) == NAMES


@pytest.mark.parametrize("name", ["a.tmx", "a.json", "a.parquet"])
def test_names_turn_round_with_their_sides(named, name, tmp_path):
    named.write(tmp_path / name)
    back = bk.read_bitext(tmp_path / name, source_language="de")
    assert (back[0].source, back[0].source_document, back[0].target_document) == ("Halt.", *NAMES[0][::-1])


def test_names_follow_selections_and_sums(named):
    assert names_in(named[[2, 0]]) == [NAMES[2], NAMES[0]]
    assert names_in(bk.Bitext.from_lines(["a"], ["b"]) + named[2:] + [("c", "d")]) == [("", ""), *NAMES[2:], ("", "")]
    assert [names_in(part) for part in named.by_document()] == [NAMES[:2], NAMES[2:3], NAMES[3:]]


def test_aligned_documents_give_their_names(named):
    aligned = bk.align_sentences(bk.Document(["One."], "a.txt"), bk.Document(["Eins."], "b.txt"), method="gale-church")
    assert aligned[0].target_document == "b.txt"
    assert names_in(aligned + named[:1]) == [("a.txt", "b.txt"), NAMES[0]]


def test_a_tmx_unit_has_the_name_where_translation_tools_look(named, tmp_path):
    named.write(tmp_path / "a.tmx")
    units = ElementTree.parse(tmp_path / "a.tmx").iter("tu")
    assert [unit.findtext("prop[@type='x-document']") for unit in units] == ["pump.md", "pump.md", "fan.md", None]


def test_a_column_of_a_table_names_both_documents(write):
    table = bk.read_bitext(write("a.csv", ["doc_id,source,target", "news-1,Yes.,Ja."]))
    assert [(bead.source, bead.source_document, bead.target_document) for bead in table] == [
        ("Yes.", "news-1", "news-1")
    ]


def test_a_long_tmx_comes_in_parts(named, tmp_path, monkeypatch):
    monkeypatch.setattr("bitextkit.formats.bitexts.tmx._UNITS_AT_ONCE", 3)
    named.write(tmp_path / "a.tmx")
    assert list(map(len, bk.read_stream(tmp_path / "a.tmx"))) == [3, 1]
    whole = bk.read_bitext(tmp_path / "a.tmx")
    assert (names_in(whole), whole.target_language) == (NAMES, "de")


def test_parquet_is_a_translation_set(named, tmp_path, monkeypatch):
    from pyarrow import parquet

    monkeypatch.setattr("bitextkit.formats.bitexts.parquet._GROUP_ROWS", 3)
    named.write(tmp_path / "a.parquet")
    table = parquet.read_table(tmp_path / "a.parquet")
    assert table["translation"].to_pylist() == [{"en": source, "de": target} for source, target in PAIRS]
    features = json.loads(table.schema.metadata[b"huggingface"])["info"]["features"]
    assert features["translation"] == {"languages": ["en", "de"], "_type": "Translation"}
    assert names_in(bk.read_bitext(tmp_path / "a.parquet")) == NAMES


def test_parquet_without_languages_or_pairs(named, tmp_path):
    for bitext in (replace(named, source_language=None, target_language=None), named[:0]):
        bitext.write(tmp_path / "a.parquet")
        assert list(bk.read_bitext(tmp_path / "a.parquet").scored_texts()) == list(bitext.scored_texts())


def test_parquet_that_cannot_be_read(cli, write, monkeypatch):
    write("a.parquet", "Yes.\tJa.\n")
    assert "cannot be read as Parquet" in cli("convert", "a.parquet").error
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "bitextkit[parquet]" in cli("convert", "a.parquet").error


def test_line_files_are_named_by_language(named, cli, tmp_path):
    named.write(tmp_path / "a.tmx")
    assert cli("convert", "a.tmx", "--to", "moses", "-o", "a").code == 0
    assert [(tmp_path / f"a.{code}").read_text().splitlines()[0] for code in ("en", "de")] == ["Stop it.", "Halt."]
    assert "--source-lang" in cli("convert", "a.en", "a.de", "--to", "moses", "-o", "b").error


@pytest.mark.parametrize("languages", [(), ("--source-lang", "en", "--target-lang", "de")])
def test_line_files_do_not_replace_the_input(cli, write, languages):
    files = write("a.en", ["One. Two."]), write("a.de", ["Eins. Zwei."])
    assert "also an input" in cli("sentences", *files, *languages, "--to", "moses", "-o", "a").error
