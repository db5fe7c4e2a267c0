"""Files that can be read wrongly in silence. Each is read rightly, or refused by its cause."""

import io
import os

import pytest
from made_up_files import zipped
from xlsxwriter import Workbook

import bitextkit as bk
from bitextkit.formats import registry
from bitextkit.formats.documents.read import list_files

pytestmark = pytest.mark.filterwarnings("ignore::bitextkit.BitextkitWarning")


def tmx(*units):
    variants = ("".join(f'<tuv xml:lang="{c}"><seg>{text}</seg></tuv>' for c, text in unit) for unit in units)
    return f'<tmx><header srclang="en"/><body><tu>{"</tu><tu>".join(variants)}</tu></body></tmx>'


def xliff(target, state="", languages=("en", "fil")):
    file = '<file source-language="{}" target-language="{}">'.format(*languages)
    return f"<xliff>{file}<trans-unit><source>a</source><target {state}>{target}</target></trans-unit></file></xliff>"


CHINESE = tmx([("en", "a"), ("zh-CN", "书")], [("en", "b"), ("zh-TW", "書")])
TURKISH = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=ISO-8859-9\\n"\nmsgid "a"\nmsgstr "Işık"'


def read(path, languages):
    source, target = languages.split() or (None, None)
    return [bead[:2] for bead in bk.read_bitext(path, source_language=source, target_language=target)]


@pytest.mark.parametrize(
    ("name", "content", "languages", "pairs"),
    [
        ("a.csv", "en,id,ms\na,b,c", "en id", [("a", "b")]),
        ("a.csv", "en,id\nwater,air", "", [("water", "air")]),
        ("a.csv", "Tagalog,English\ntubig,water", "en fil", [("water", "tubig")]),
        ("a.jsonl", '{"source":"news","en":"a","tl":"b"}', "en tl", [("a", "b")]),
        ("a.jsonl", '{"source":"a","target":"b"}\n{"src":"c","tgt":"d"}', "", [("a", "b"), ("c", "d")]),
        ("a.jsonl", '{"source":["a","b"],"target":["c"]}', "", [("a b", "c")]),
        ("a.txt", 'a\tb\n"c, d"\t"e, f"', "", [("a", "b"), ("c, d", "e, f")]),
        ("a.tsv", '"a"\t"b"\t1.0000', "", [('"a"', '"b"')]),
        ("a.tmx", CHINESE, "en zh-Hant", [("a", ""), ("b", "書")]),
        ("a.tmx", tmx([("en", 'a<ph type="lb"/>b'), ("fil", "c\x02&#x1;d")]), "", [("a b", "cd")]),
        ("a.xlf", xliff("b", languages=("zh-CN", "zh-TW")), "zh-TW zh-CN", [("b", "a")]),
        ("a.xlf", xliff('<mrk mtype="x-sdl-deleted">b</mrk>c<x ctype="lb"/>d'), "", [("a", "c d")]),
        ("a.xlf", xliff("a", 'state="needs-translation"'), "", [("a", "")]),
        ("a.po", TURKISH.encode("iso8859-9"), "", [("a", "Işık")]),
        ("a.po", '#note\nmsgid "tea"\nmsgstr\n"th\\303\\251"', "", [("tea", "thé")]),
        ("a.po", 'msgid "a"\n\nmsgid "b"\nmsgstr "c"', "", [("a", ""), ("b", "c")]),
        ("a.tsv", "\tb\t1.0000", "", [("", "b")]),
    ],
    ids=range(17),
)
def test_read_rightly(write, name, content, languages, pairs):
    assert read(write(name, content), languages) == pairs


@pytest.mark.parametrize(
    ("name", "content", "languages", "cause"),
    [
        ("a.csv", "en,fr\na,b", "en de", "and not de"),
        ("a.xlf", xliff("b"), "en de", "and not de"),
        ("a.tmx", CHINESE, "", "en, zh-CN, zh-TW"),
        ("a.csv", "source,target\nYes, I will.,Oo.", "", "line 2 has 3 columns"),
        ("a.tsv", "source\ttarget\tscore\na\tb\t0.1\nc\td\tn/a", "", "line 3: the score"),
        ("a.jsonl", '{"source":"a","target":"b"}\n{"source":{"a":1},"target":"d"}', "", "line 2 has no text"),
        ("a.csv", "target,score\nb,0.5", "", "only one column of text"),
    ],
    ids=range(7),
)
def test_refused(write, name, content, languages, cause):
    with pytest.raises(bk.BitextkitError, match=cause):
        read(write(name, content), languages)


def test_opus_is_turned_round_past_a_dangling_link(write):
    for code, text in (("pt_BR", "Bom dia."), ("en", "Hello.")):
        write(f"C_{code}.zip", zipped({f"C/raw/{code}/d.xml": f'<d><s id="1">{text}</s></d>'}))
    group = '<linkGrp fromDoc="pt_BR/d.xml" toDoc="en/d.xml"><link xtargets="1;1"/><link xtargets="2;"/></linkGrp>'
    assert read(write("a.xml", f"<cesAlign>{group}</cesAlign>"), "en pt") == [("Hello.", "Bom dia.")]


def test_cells_as_they_are_shown(write):
    cells = [(0.5, "0%"), (7, "000"), (1234.5, '"$"#,##0.00'), (45352, "d mmmm yyyy")]
    with Workbook(packed := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for row, (value, code) in enumerate(cells):
            sheet.write_row(row, 0, [value, "text"], book.add_format({"num_format": code}))
    shown = [source for source, _ in read(write("a.xlsx", packed.getvalue()), "")]
    assert shown == ["50%", "007", "$1,234.50", "1 March 2024"]


def test_lines_are_counted_with_the_header(write):
    assert bk.read_bitext(write("a.tsv", ["source\ttarget", "a\tb"])).first_line == 2


def test_years_and_costs_are_no_scores(write):
    assert bk.read_bitext(write("a.tsv", "a\tb\t2019"))[0].score == 1
    good, bad = bk.read_beads(write("a.beads", ["[0]:[0]:0.050000", "[1]:[1]:0.900000"]))
    assert good.score > bad.score


@pytest.mark.parametrize("line", ["{0}\t{1}\t{2}", "{1}\tn\t{2}", "{1},{2}"])
def test_dictionary_columns(write, line):
    entries = [("ice cream", "sorbetes"), ("hot water", "tubig")]
    assert bk.read_dictionary(write("d", [line.format(n, *entry) for n, entry in enumerate(entries)])) == entries


def test_names_that_promise_otherwise(cli, write):
    corpus = write("a.tsv", ["a\tb"])
    assert "feather" in cli("convert", corpus, "-o", "a.feather").error
    assert "files of pairs" in cli("convert", corpus, write("b.tsv", ["c\td"])).error


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_links_loops_and_pipes(write, tmp_path):
    files = [write("en/a.txt", "a"), tmp_path / "en/more/b.txt"]
    (tmp_path / "en/more").symlink_to(write("real/b.txt", "b").parent)
    (tmp_path / "real/loop").symlink_to(tmp_path / "en")
    os.mkfifo(tmp_path / "en/pipe")
    assert list_files(tmp_path / "en") == list_files(tmp_path / "en", "*.txt") == files


def test_every_row_of_the_format_table_loads():
    for format in registry.FORMATS:
        for function in (format.reader, format.writer, format.sniffer):
            assert not isinstance(function, registry.Lazy) or callable(function.load())
