import contextlib
import csv
import io
import json
import subprocess
import sys
import warnings
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from made_up import sentence_pairs, sides
from made_up_files import zipped
from xlsxwriter import Workbook

import bitextkit as bk
from bitextkit.formats.bitexts.tsv import one_line

FORMATS = ["tsv", "joint", "lines", "csv", "xlsx", "jsonl", "tmx", "xliff", "xliff2", "po", "xces"]
PIECES = [*"añ😀 \t\n\r\u2028\x85\"'\\,;=-<&|", "_x0041_", "<r>a</r>", "]]>", "1", "&amp;", "\x0c", "\x02"]
TEXT = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)
PAIRS = [
    ("The clinic opens at eight, or so.", 'Bukas ang "klinika"; alas-otso.'),
    ("Bring your card, Niño, please.", "Dalhin ang kard, Niño."),
]


def texts(bitext):
    return [bead[:2] for bead in bitext]


@pytest.mark.filterwarnings("ignore::bitextkit.BitextkitWarning")
@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=40)
@given(st.lists(st.tuples(TEXT, TEXT), max_size=4))
def test_round_trips(tmp_path, format, pairs):
    pairs = [
        *PAIRS,
        *(pair for pair in pairs if "|||" not in "".join(pair) and (all(map(str.strip, pair)) or format != "tmx")),
    ]
    scores, path = np.linspace(0, 0.99, len(pairs)).round(4), tmp_path / "file"
    replace(bk.Bitext.from_lines(*sides(pairs)), scores=scores, source_language="en", target_language="fil-PH").write(
        path, format
    )
    again = bk.read_bitext(
        *([f"{path}.src", f"{path}.tgt"] if format == "lines" else [path]),
        format=format,
        encoding=None if format == "xlsx" else "utf-8",
    )
    is_xml = format in ("tmx", "xliff", "xliff2", "xces")
    kept = (
        one_line
        if format in FORMATS[:3]
        else (lambda text: text.replace("\x0c", " ").replace("\x02", ""))
        if is_xml
        else str
    )
    assert texts(again) == [tuple(map(kept, pair)) for pair in pairs]
    assert (again.scores == scores).all() or format in ("joint", "lines")
    assert (again.source_language, again.target_language) == ("en", "fil-PH") or format not in FORMATS[6:10]


@pytest.mark.parametrize("format", [name for name in FORMATS if name != "lines"])
@given(st.data())
def test_a_mangled_bitext_gives_a_result_or_our_error(tmp_path, mangled, format, data):
    bk.Bitext.from_lines(*sides(PAIRS)).write(path := tmp_path / "file", format)
    path.write_bytes(mangled(path.read_bytes(), data))
    with contextlib.suppress(bk.BitextkitError), warnings.catch_warnings(action="ignore"):
        assert all(isinstance(text, str) for pair in texts(bk.read_bitext(path, format=format)) for text in pair)


def saved(rows, kind):
    if kind == "xlsx":
        with Workbook(packed := io.BytesIO(), {"in_memory": True}) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
        return packed.getvalue()
    csv.writer(text := io.StringIO(), delimiter=kind).writerows(rows)
    return text.getvalue()


@pytest.mark.filterwarnings("ignore::bitextkit.BitextkitWarning")
@pytest.mark.parametrize("kind", [",", ";", "\t", "xlsx"])
@pytest.mark.parametrize(
    "rows",
    [
        PAIRS,
        [["English", "Waray-Samar"], *PAIRS],
        [["Health texts"], [], ["Source text", "Translation"], PAIRS[0], ["", ""], PAIRS[1]],
        [["Health texts", ""], [], *PAIRS],
        [["ID", "Target", "Source", "Notes"], *([n, *pair[::-1], "checked"] for n, pair in enumerate(PAIRS))],
        [["", n, *pair, ""] for n, pair in enumerate(PAIRS)],
    ],
    ids=range(6),
)
def test_tables_as_people_save_them(write, rows, kind):
    assert texts(bk.read_bitext(write("A.XLSX" if kind == "xlsx" else "A.CSV", saved(rows, kind)))) == PAIRS


def test_headers_and_columns(cli, write):
    for first in (("English", "Ingles"), ("no", "si"), ("source", "source")):
        assert texts(bk.read_bitext(write("a.tsv", map("\t".join, [first, ("water", "tubig")]))))[0] == first
    assert len(bk.read_bitext(write("gaps.tsv", ["a\t", "", "b\tc"]))) == 3
    assert bk.read_bitext(write("ids.tsv", ["1\t2\t0.5"]))[0][:3] == ("1", "2", 0.5)
    table = write("a.tsv", ["en\tfil\tceb", "water\ttubig\ttubi"])
    assert (
        "--columns" in cli("convert", table).error
        and 'no column "ur"' in cli("convert", table, "--columns", "en", "ur").error
    )
    for options in ("--columns ceb 1", "--source-lang ceb --target-lang en"):
        result = cli("convert", table, *options.split(), "--to", "joint")
        assert result.lines == ["tubi ||| water"] and "taken for a heading" in result.err
    assert "line 2: a quotation mark" in cli("convert", write("a.csv", ["a,b", '"c,d', "e,f"])).error
    assert bk.read_dictionary(write("a.xlsx", saved([[12, "labindalawa"]], "xlsx"))) == [("12", "labindalawa")]


def test_formulas_stay_text(tmp_path):
    bitext = bk.Bitext.from_lines(["=1+1", " @a"], ["+b", "-c"])
    for name in ("a.csv", "a.xlsx"):
        bitext.write(tmp_path / name)
    assert [row[:2] for row in csv.reader(io.StringIO((tmp_path / "a.csv").read_text("utf-8-sig")))][1:] == [
        ["'=1+1", "'+b"],
        ["' @a", "'-c"],
    ]
    sheet = zipfile.ZipFile(tmp_path / "a.xlsx").read("xl/worksheets/sheet1.xml")
    assert b"<f>" not in sheet and sheet.count(b't="s"') == 7
    with pytest.raises(bk.BitextkitError, match="32,767"):
        bk.Bitext.from_lines(["a" * 40_000], ["b"]).write(tmp_path / "a.xlsx")


def test_a_sheet_with_a_far_cell_is_refused(cli, write):
    with Workbook(packed := io.BytesIO(), {"in_memory": True}) as book:
        book.add_worksheet().write(1_000_000, 16_000, "a")
    assert "far rows" in cli("convert", write("a.xlsx", packed.getvalue())).error


def test_other_tools_files(cli, write):
    tmx = """<?xml version="1.0" encoding="UTF-16"?><!DOCTYPE tmx SYSTEM "tmx14.dtd">
        <tmx><header srclang="EN-US"/><body>
        <tu><tuv lang="fil"><seg>B</seg></tuv>
        <tuv xml:lang="en-US"><seg>a<bpt i="1">&lt;b></bpt><hi>a</hi>a</seg></tuv></tu>
        <tu><tuv xml:lang="en-GB"><seg>c</seg></tuv>{}</tu></body></tmx>"""
    assert texts(bk.read_bitext(write("a.tmx", tmx.format("").encode("utf-16")))) == [("aaa", "B"), ("c", "")]
    three = write("a.tmx", tmx.format('<tuv xml:lang="ceb"><seg>D</seg></tuv>').encode("utf-16"))
    assert "fil, en-US, en-GB, ceb" in cli("convert", three).error
    assert texts(bk.read_bitext(three, source_language="ceb", target_language="en")) == [("", "aaa"), ("D", "c")]
    xliff = """<xliff><file source-language="en" target-language="fil"><body><trans-unit><source>a. b.</source>
        <seg-source><mrk mtype="seg" mid="1">a.</mrk> <mrk mtype="seg" mid="2">b<x/>.</mrk></seg-source><target>
        <mrk mtype="seg" mid="2">B.</mrk><mrk mtype="seg" mid="1"><g>A</g>.</mrk></target></trans-unit><trans-unit>
        <source>c</source><alt-trans><target>no</target></alt-trans></trans-unit></body></file></xliff>"""
    assert cli("convert", "-", "--to", "joint", stdin=xliff.encode()).lines == ["a. ||| A.", "b. ||| B.", "c ||| "]
    assert texts(bk.read_bitext(write("a.xlf", xliff), source_language="fil"))[0] == ("A.", "a.")
    po = [
        'msgid "a"',
        'msgid_plural "as"',
        'msgstr[0] "A"',
        'msgstr[1] "AS"',
        "",
        "#, fuzzy",
        'msgid "b"',
        'msgstr "X"',
    ]
    result = cli("convert", write("a.po", po), "--to", "joint")
    assert result.lines == ["a ||| A", "as ||| AS", "b ||| "] and "1 fuzzy" in result.err
    for record in ({"id": 1, "translation": {"en": "a", "ur": "A"}}, {"tgt": "A", "src": "a", "url": "x"}):
        assert texts(bk.read_bitext(write("corpus", [json.dumps(record)]))) == [("a", "A")]


def test_an_opus_download(cli, write):
    links = '<!DOCTYPE cesAlign PUBLIC "-//CES//DTD XML cesAlign//EN" ""><cesAlign>'
    links += '<linkGrp fromDoc="{}" toDoc="tl/a.xml.gz">'
    links += '<link xtargets="1 2;s1"/><link xtargets=";s1"/></linkGrp></cesAlign>'
    write("Books_en.zip", zipped({"Books/xml/en/a.xml": '<d><s id="1"><w>a</w> <w>.</w></s><s id="2">\n b </s></d>'}))
    write("tl/a.xml", '<d><s id="s1">A</s></d>')
    assert texts(bk.read_bitext(write("en-tl.xml", links.format("en/a.xml.gz")))) == [("a . b", "A"), ("", "A")]
    assert "outside its own folder" in cli("convert", write("en-tl.xml", links.format("../a.xml"))).error


@pytest.mark.parametrize("missing", [[0], [120], [120, 200, 201], [299]])
def test_the_line_of_a_slip(cli, write, missing):
    source, target = sides(sentence_pairs(300))
    error = cli("words", write("a", source), write("b", np.delete(target, missing).tolist())).error
    assert abs(int(error.split("about line ")[1].partition(".")[0]) - missing[0] - 1) <= 3
    assert "seem to slip" not in cli("words", "a", write("b", sides(sentence_pairs(299, 1))[1])).error


def test_no_file_of_several_replaces_an_input_or_appears_alone(cli, write, tmp_path):
    assert "also an input" in cli("convert", write("a.src", "a\n"), write("b", "b\n"), "--to", "lines", "-o", "a").error
    with pytest.raises(UnicodeError):
        bk.Bitext.from_lines(["new"], ["\ud800"]).write(tmp_path / "a", "lines")
    assert (tmp_path / "a.src").read_text() == "a\n" and len(list(tmp_path.iterdir())) == 2


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux")
def test_a_full_disk_and_a_closed_pipe(write, tmp_path):
    write("in.tsv", map("\t".join, sentence_pairs(5000)))
    write("out.tmx", "old")

    def shell(line):
        done = subprocess.run(
            ["sh", "-c", line.format(f'"{sys.executable}" -m bitextkit convert in.tsv')],
            cwd=tmp_path,
            capture_output=True,
            check=False,
        )
        return done.returncode, done.stderr.decode()

    assert shell("ulimit -f 64; {} -o out.tmx") == (
        1,
        "error: Cannot write out.tmx: File too large. Nothing was changed there.\n",
    )
    assert (tmp_path / "out.tmx").read_text() == "old" and len(list(tmp_path.iterdir())) == 2
    assert shell("{} > /dev/full") == (1, "error: The output failed: No space left on device.\n")
    assert shell("{} | head -1") == (0, "")
