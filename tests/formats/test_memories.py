"""Codes and details from one memory format to another, and as other programs read them."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from lxml import etree
from tagged import TMX, canonical_body, inline_pairs
from translate.storage import tmx, xliff, xliff2

import bitextkit as bk

MEMORIES = {"tmx": "tmx14.dtd", "xliff": "xliff-core-1.2-strict.xsd", "xliff2": "xliff-core-2.0.xsd"}
EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def memory(write):
    return bk.read_bitext(write("given.tmx", TMX))


@pytest.fixture(scope="module")
def library():
    pairs = bk.read_pairs(
        EXAMPLES / "library.en.docx", EXAMPLES / "library.fil.docx", source_language="en", target_language="fil"
    )
    return bk.align_sentences(pairs, method="gale-church").with_properties({"client": "Town & <hall>"})


def test_a_unit_comes_through_whole(cli, cases):
    given = cases / "tmx-roundtrip/in.tmx"
    unit = etree.fromstring(cli("convert", given, "--to", "tmx").out.encode()).find("body/tu")
    assert dict(unit.attrib) == {"tuid": "A7", "creationdate": "20240101T101010Z", "creationid": "maria"}
    assert [(each.get("type"), each.text) for each in unit.iter("prop", "note")] == [
        ("x-client", "Acme"),
        (None, "approved"),
    ]
    segments = [etree.tostring(each).replace(b' i="1" x="1"', b' i="1"') for each in unit.iter("seg")]
    assert segments == list(map(etree.tostring, etree.parse(given).iter("seg")))


@pytest.mark.parametrize("format", [*MEMORIES, "review"])
def test_each_format_gives_the_same_memory_back(memory, format, tmp_path):
    memory.write(tmp_path / "direct.tmx")
    memory.write(tmp_path / "between", format)
    bk.read_bitext(tmp_path / "between").write(tmp_path / "back.tmx")
    body = canonical_body(tmp_path / "direct.tmx")
    assert canonical_body(tmp_path / "back.tmx") == body
    assert re.findall('x-score">([^<]*)', body) == ["0.7500"]
    assert all(
        kept in body for kept in ('usagecount="3"', "20250202T020202Z", "formal", "x-tone", '"Att::Sub field">b')
    )


def test_codes_match_across_a_change_of_order(memory, tmp_path):
    memory.write(tmp_path / "a.tmx")
    source, target, *_ = etree.parse(tmp_path / "a.tmx").iter("seg")
    assert [[code.get("x") for code in side.iter("bpt", "ph")] for side in (source, target)] == [
        list("1234"),
        list("2314"),
    ]
    assert memory.sources[0] == "😀 Shut it. Then wait. Go."


def test_codes_and_details_turn_round_and_merge(memory, write, tmp_path):
    turned = bk.read_bitext(tmp_path / "given.tmx", source_language="de")
    assert inline_pairs(turned) == [pair[::-1] for pair in inline_pairs(memory)]
    assert list(turned.details(0)) == list(memory.details(1))
    merged = bk.merge_bitexts([write("a.tsv", ["Yes.\tJa."]), tmp_path / "given.tmx"]).corpus
    assert inline_pairs(merged) == [("Yes.", "Ja."), *inline_pairs(memory)[:2]]
    assert list(merged.details())[1:] == list(memory.details())[:2]
    assert list(merged.given_scores()) == [None, None, 0.75]


@pytest.mark.filterwarnings("ignore:.*unfinished")
def test_another_tools_xliff(write, cli):
    given = """<xliff><file original="a.docx" source-language="en" target-language="de"><header><tag id="5">
    <bpt>&lt;cf&gt;</bpt><ept>&lt;/cf&gt;</ept></tag></header><body><trans-unit id="u" resname="menu">
    <source>A <g id="5">b</g><x id="6"/></source><target><x id="6"/><g id="5">B</g> a</target>
    <note from="Ann">Short</note><alt-trans><target>c</target><note>Old</note></alt-trans></trans-unit>
    <trans-unit id="v"><source>c</source><target state="new">c</target><note>score 1.0000</note></trans-unit>
    <trans-unit id="w"><source>d</source></trans-unit></body></file></xliff>"""
    read = bk.read_bitext(write("a.xlf", given))
    assert inline_pairs(read)[0] == ("A <cf>b</cf>", "<cf>B</cf> a")
    assert next(read.details()) == ((("tuid", "u"), ("resname", "menu")), (), (("Ann", "Short"),))
    assert (read[0].source_document, read.scores.tolist()) == ("a.docx", [1, 0, 0])
    assert '<target><x id="2"/><bpt id="1">' in cli("convert", "a.xlf", "--to", "xliff").out
    assert not any("score" in cli("convert", "a.xlf", "--to", format).out for format in (*MEMORIES, "po"))


def test_properties_replace_their_namesakes(memory, cli):
    assert cli("convert", "given.tmx", "--property", "client=B=<c>", "--property", "project=", "-o", "a.xlf").code == 0
    for details in bk.read_bitext("a.xlf").details():
        assert [pair for pair in details.properties if pair[0][0] == "x"] == [("x-client", "B=<c>"), ("x-project", "")]
    assert "cannot hold" in cli("convert", "given.tmx", "--property", "a=b").error
    assert "NAME=VALUE" in cli("convert", "given.tmx", "--property", "a", "--to", "tmx").error
    assert "another name" in cli("convert", "given.tmx", "--property", "score=1", "--to", "tmx").error


@pytest.mark.parametrize("format", MEMORIES)
def test_the_files_are_valid(memory, library, format, tmp_path):
    """BITEXTKIT_SCHEMAS is a folder with the files that `MEMORIES` names, and xml.xsd."""
    folder = Path(os.environ.get("BITEXTKIT_SCHEMAS", tmp_path))
    path = folder / MEMORIES[format]
    if not path.exists():
        pytest.skip("no schemas")
    if format == "tmx":
        schema = etree.DTD(path)
    else:
        root = etree.parse(path)
        root.find("{*}import").set("schemaLocation", (folder / "xml.xsd").as_uri())
        schema = etree.XMLSchema(root)
    for bitext in (memory, library, bk.Bitext.from_lines(["a"], ["b"])):
        bitext.write(tmp_path / "a", format)
        schema.assertValid(etree.parse(tmp_path / "a"))


@pytest.mark.parametrize(
    ("format", "store"), [("tmx", tmx.tmxfile), ("xliff", xliff.xlifffile), ("xliff2", xliff2.Xliff2File)]
)
def test_translate_toolkit_reads_the_units(library, format, store, tmp_path):
    library.write(tmp_path / "a", format)
    units = store.parsestring((tmp_path / "a").read_bytes()).units
    read = [tuple(re.sub("<[^>]*>", "", text) for text in (unit.source, unit.target)) for unit in units]
    assert read == list(zip(library.sources, library.targets, strict=True))


@pytest.mark.omegat
def test_omegat_translates_a_page_with_its_tags(write, tmp_path):
    if not shutil.which("omegat"):
        pytest.skip("no OmegaT")
    page = "<html><body><p>{}</p></body></html>"
    target = "Das <i>Ventil</i> jetzt <b>schließen</b>, bitte."
    pages = (
        write("project/source/a.html", page.format("Please <b>close</b> the <i>valve</i> now.")),
        write("de.html", page.format(target)),
    )
    for folder in ("target", "tm/auto", "glossary", "dictionary", "omegat"):
        (tmp_path / "project" / folder).mkdir(parents=True)
    pairs = bk.read_pairs(*pages, source_language="en", target_language="de")
    bk.align_sentences(pairs, method="gale-church").write(tmp_path / "project/tm/auto/a.tmx")
    folders = "".join(
        f"<{name}_dir>__DEFAULT__</{name}_dir>" for name in ("source", "target", "tm", "glossary", "dictionary")
    )
    settings = f"{folders}<source_lang>en</source_lang><target_lang>de</target_lang><sentence_seg>true</sentence_seg>"
    write("project/omegat.project", f'<omegat><project version="1.0">{settings}</project></omegat>')
    shows_tags = "<ext_tmx_show_level2>true</ext_tmx_show_level2>"
    preferences = ["<omegat>", '<preference version="1.0">', shows_tags, "</preference>", "</omegat>"]
    write("settings/omegat.prefs", ['<?xml version="1.0" encoding="UTF-8" ?>', *preferences])
    command = ["omegat", tmp_path / "project", "--mode=console-translate", f"--config-dir={tmp_path / 'settings'}"]
    subprocess.run(command, check=True, capture_output=True, timeout=120)
    assert target in (tmp_path / "project/target/a.html").read_text("utf-8")
