import bz2
import gzip
import lzma

import pytest
from hypothesis import given, strategies as st

import bitextkit as bk
from bitextkit.formats.io.reading import read_lines
from bitextkit.formats.io.writing import write_lines

LINES = ["Si Niño ay “bata” pa.", "Kumain siya ng piña sa Parañaque.", ""]
CLEAN = "".join(f"{line}\n" for line in LINES)
SRT = """1
00:00:01,000 --> 00:00:02,000
<i>Where are</i>

2
00:00:02,100 --> 00:00:03,500
you going? Tom &amp; I
are {late}.

3
00:00:09,000 --> 00:00:10,000
- Home
- Me too
"""


@pytest.mark.filterwarnings("ignore::bitextkit.BitextkitWarning")
@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        *(module.compress(CLEAN.encode()) for module in (gzip, bz2, lzma)),
    ],
    ids=range(8),
)
def test_files_as_people_save_them(write, saved):
    assert read_lines(write("file", saved)) == LINES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(CLEAN.encode())[:-9], "cut short"),
        (b"PK\x03\x04" + bytes(200), "not a text file"),
        ("é\n".encode() * 10**5 + b"\x92", "line 100001"),
    ],
    ids=range(3),
)
def test_unreadable_files(cli, write, content, message):
    assert message in cli("split", write("file.txt", content)).error


def test_named_encoding_and_stdin(cli):
    assert cli("split", "-", "--encoding", "cp850", stdin="Niño.".encode("cp850")).lines == ["Niño."]
    assert cli("split", "-", stdin=gzip.compress(b"One. Two.")).lines == ["One.", "Two."]
    assert "not a known encoding" in cli("split", "-", "--encoding", "klingon", stdin=b"a").error


def test_a_failed_write_leaves_the_old_file(write, tmp_path):
    def lines():
        yield "new"
        raise KeyboardInterrupt

    path = write("out.txt", "old")
    with pytest.raises(KeyboardInterrupt):
        write_lines(path, lines())
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_output_is_compressed_as_its_name_says(tmp_path):
    bk.Bitext.from_lines(['"a', "=1\t2\u2028"], ["b", "c"]).write(tmp_path / "out.tsv.gz")
    assert gzip.decompress((tmp_path / "out.tsv.gz").read_bytes()) == b'"a\tb\t1.0000\n=1 2 \tc\t1.0000\n'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\tb\nc\n", "line 2 has no tab"),
        ("a\tb\tc\n", "line 1 has 3 columns"),
        ("a ||| b\nc d\n", "line 2 has no |||"),
        ("", "nothing to learn"),
    ],
)
def test_bad_bitexts(cli, write, content, message):
    assert message in cli("words", write("corpus", content)).error


@pytest.mark.parametrize(
    ("saved", "source"),
    [
        ('"Go," I said.\tTara.', '"Go," I said.'),
        ('"Go."\tTara.', '"Go."'),
        ('"""Go,"" I said."\tTara.', '"Go," I said.'),
        ('"Go."\t"Tara."', "Go."),
    ],
)
def test_quotes_in_tsv(write, saved, source):
    assert bk.read_bitext(write("corpus.tsv", [saved]))[0][:2] == (source, "Tara.")


def test_unequal_files_give_both_counts(cli, write):
    assert "has 3 lines but b has 2" in cli("words", write("a", "x\ny\nz\n"), write("b", "x\ny\n").name).error


@given(
    st.lists(
        st.tuples(st.integers(0, 3), st.integers(0, 3), st.floats(-5, 5)).filter(lambda row: row[0] + row[1]),
        min_size=1,
    )
)
def test_beads_and_ladders_round_trip(tmp_path, rows):
    beads, i, j = [], 0, 0
    for a, b, score in rows:
        beads.append(bk.NumberedBead(tuple(range(i, i + a)), tuple(range(j, j + b)), score))
        i, j = i + a, j + b
    for format in ("beads", "ladder"):
        bk.Beads(beads).write(tmp_path / "file", format)
        assert list(bk.read_beads(tmp_path / "file")) == beads


def test_a_ladder_refuses_crossing_beads(cli, write):
    assert "Bead 1" in cli("convert", write("gold", "[0]:[1]\n[1]:[0]\n"), "--to", "ladder").error


def test_beads_to_text_and_back(cli, write):
    documents = "--documents", write("a", ["Yes.", "Yes.", "No.", "Go."]), write("b", ["Oo.", "Oo, hindi.", "Tayo na."])
    beads = ["[0]:[0]:0.9000", "[1, 2]:[1]:0.5000", "[3]:[]:0.0000", "[]:[2]:0.0000"]
    rows = cli("convert", write("beads", beads), *documents, "--to", "tsv").lines
    assert rows[1] == "Yes. No.\tOo, hindi.\t0.5000"
    assert cli("convert", write("rows.tsv", rows), *documents, "--to", "beads").lines == beads
    assert "line 1" in cli("convert", write("rows.tsv", ["Ye\tOo."]), *documents, "--to", "beads").error
    assert "--documents" in cli("convert", "beads", "--to", "tsv").error


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.srt", SRT), ("a.SRT", SRT.replace("\n", "\r\n")), ("a.vtt", "WEBVTT\n\nNOTE hi\n\n" + SRT.replace(",", "."))],
)
def test_subtitles(write, name, text):
    document = bk.read_document(write(name, text))
    assert list(document) == ["Where are you going?", "Tom & I are {late}.", "- Home", "- Me too"]
    assert document.times == [(1, 3.5), (2.1, 3.5), (9, 10), (9, 10)]


def test_link_formats(cli, write, tmp_path):
    bitext = bk.Bitext.from_lines(["red house", ""], ["ang pulang bahay", "wala"])
    with pytest.warns(bk.BitextkitWarning):
        links = bk.read_links(write("links", ["1-2 0-1", ""]), bitext)

    def written(format):
        links.write(tmp_path / "out", format)
        return read_lines(tmp_path / "out")

    assert written("pharaoh") == ["0-1 1-2", ""]
    assert written("text") == ["red[0]=pulang[1]  house[1]=bahay[2]", ""]
    assert written("naacl") == ["1 1 2 S 1.0000", "1 2 3 S 1.0000"]
    assert bk.read_links(tmp_path / "out", bitext)[:] == links[:]
    header = "# Sentence pair (1) source length 2 target length 3 alignment score : 1"
    assert written("giza")[:3] == [header, "ang pulang bahay ", "NULL ({ 1 }) red ({ 2 }) house ({ 3 }) "]


@given(st.text(st.sampled_from("0123456789[]:,-?p \t\n|@.Sa>"), max_size=40))
@pytest.mark.parametrize("read", [bk.read_beads, bk.read_bitext, bk.read_dictionary, bk.read_document, bk.load_model])
def test_readers_give_a_result_or_our_error(write, read, text):
    try:
        assert len(read(write("file.srt", text))) >= 0
    except bk.BitextkitError as error:
        assert "file.srt" in str(error)
