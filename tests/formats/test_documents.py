import contextlib
import gzip
import subprocess
import sys
import warnings
import zipfile

import pytest
from hypothesis import given, strategies as st
from made_up_files import docx, epub, odt, pdf

import bitextkit as bk

DOCUMENTS = {
    "a.DOCX": (
        docx(
            """<p><pPr><tabs><tab/></tabs></pPr><r><t>Mag</t><noBreakHyphen/></r><ins><r><t>aral</t><tab/></r></ins>
            <del><r><delText>no</delText></r></del><moveFrom><r><t>no</t></r></moveFrom><r><instrText>PAGE</instrText>
            <t>ka.</t><footnoteReference w:id="2"/><t> Oo.</t></r></p><tbl><tr><tc><sdt><p><r><t>Cell</t><br/>
            <t>Line</t>
            <AlternateContent><Choice><p><r><t>Box</t></r></p></Choice><Fallback><p><r><t>Box</t></r></p></Fallback>
            </AlternateContent></r></p></sdt></tc></tr></tbl>""",
            footnotes='<footnote w:id="2"><p><r><t>Note.</t></r></p></footnote>',
            header1="<p><r><t>Head</t></r></p>",
        ),
        ["Mag-aral ka.", "Oo.", "Note.", "Cell", "Line", "Box", "Head"],
    ),
    "a.odt": (
        odt(
            """<tracked-changes><p>no</p></tracked-changes><h>Title</h><p>Mag-<span>aral</span><s/>ka.<note>
            <note-citation>1</note-citation><note-body><p>Note.</p></note-body></note> Oo.<annotation><p>no</p>
            </annotation></p><table><table-cell><p>Cell</p></table-cell></table>"""
        ),
        ["Title", "Mag-aral ka.", "Oo.", "Note.", "Cell"],
    ),
    "a.epub": (epub("<h1>Niño</h1><p>One&nbsp;two.</p>", "<p>End.</p>"), ["Niño", "One\u00a0two.", "End."]),
    "a.pdf": (
        pdf(
            ["Notice", "The clinic opens at eight, and all of the", "1"],
            ["children may come. Bring a card.", "", "Bye"],
        ),
        ["Notice", "The clinic opens at eight, and all of the children may come.", "Bring a card.", "Bye"],
    ),
    "a.md": (
        b"---\ntitle: Top\nlayout: x\n---\n# Head\n"
        b"See **this**\n[link](http://x). Now.\n\n- a\n- b\n\n| c | d |\n|-|-|\n",
        ["Top", "Head", "See this link.", "Now.", "a", "b", "c", "d"],
    ),
    "a.usfm": (
        rb"""\id GEN x
\h Genesis
\c 1
\s1 Start
\p \v 1 In the \w beginning|strong="H1"\w*\f + \ft a note\f* was
\q1 \nd Light\nd*. Yes. \v 2-3 End""",
        ["Start", "In the beginning was Light.", "Yes.", "End"],
    ),
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_each_format(write, name):
    content, sentences = DOCUMENTS[name]
    document = bk.read_document(write(name, content))
    assert list(document) == sentences == list(bk.read_document(write(f"{name}.gz", gzip.compress(content))))
    assert 2 < len(document.paragraph_starts) < len(document) + (name == "a.epub")
    assert list(document.labels) == (["", "1:1", "1:1", "1:2-3"] if "usfm" in name else [])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.pdf", pdf([], []), "no text layer (2 pages)"),
        ("a.pdf", pdf(['!"#$ %&* +,-./ #$%']), "garbled"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + bytes(600), "password"),
        ("a.docx", docx("<p>")[:-30], "damaged"),
        ("a.odt", odt("<p>a & b</p>"), "line 1"),
        ("a.doc", b"x", "Save it as DOCX"),
        ("a.tmx", b"x", "both languages"),
    ],
    ids=range(7),
)
def test_unreadable_documents(cli, write, name, content, message):
    assert message in cli("split", write(name, content)).error


@pytest.mark.parametrize("name", DOCUMENTS)
@given(st.data())
def test_a_mangled_document_gives_a_result_or_our_error(write, mangled, name, data):
    with contextlib.suppress(bk.BitextkitError), warnings.catch_warnings(action="ignore"):
        assert all(sentence.strip() for sentence in bk.read_document(write(name, mangled(DOCUMENTS[name][0], data))))


@pytest.mark.parametrize("command", ["sentences", "mine", "pair"])
def test_one_unreadable_file_does_not_stop_a_folder(cli, write, command):
    for side, text in (
        ("a", "Dumating si Dr. Reyes sa Cebu noong 2019."),
        ("b", "Miabot si Dr. Reyes sa Cebu niadtong 2019."),
    ):
        write(f"{side}/one.DOCX", docx(f"<p><r><t>{text}</t></r></p>"))
        write(f"{side}/~$one.docx", b"lock")
    write("a/two.docx", b"broken")
    result = cli(command, "a", "b", *["--threshold", 0] * (command == "mine"))
    assert (result.code, result.out.count("\n")) == (1, 1) and "two.docx" in result.err and "~$" not in result.err


def test_zawgyi_is_converted_line_by_line(cli, write, cases):
    zawgyi, unicode = ((cases / "burmese-split" / name).read_text("utf-8").strip() for name in ("zawgyi.txt", "my.txt"))
    result = cli("split", write("a", [zawgyi, unicode]), "--presplit")
    assert "Zawgyi" in result.err and result.lines[0] != zawgyi and result.out.endswith(f"{unicode}\n")
    again = cli("split", write("b", result.out), "--presplit")
    assert (again.out, again.err) == (result.out, "")
    assert cli("split", write("c.docx", docx(f"<p><r><t>{zawgyi}</t></r></p>")), "--presplit").lines == result.lines[:1]
    assert cli("split", "a", "--presplit", "--encoding", "utf-8").lines[0] == zawgyi


def test_stray_myanmar_letters_are_not_taken_for_zawgyi(cli, write):
    lines = ["They bought five plots. ၏", "A background in public lifန", "It cannot be stressed enough. ၏"]
    result = cli("split", write("a", lines), "--presplit")
    assert (result.lines, result.err) == (lines, "")


def bomb(path, member):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open(member, "w") as stream,
    ):
        stream.writelines([bytes(1 << 20)] * 1025)


ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
TMX = '<tmx><body><tu><tuv lang="en"><seg>{}</seg></tuv></tu></body></tmx>'
PAST_LIMITS = {
    "split a.docx": (lambda path: bomb(path, "word/document.xml"), "unpacks to over 1 GB"),
    "split a.txt.gz": (lambda path: path.write_bytes(gzip.compress(b"a b " * 2**22) * 500), "times its size"),
    "split a.odt": (lambda path: path.write_bytes(odt("<p>" * 100_000)), "nested over 256"),
    "convert a.tmx": (
        lambda path: path.write_text(f'<!DOCTYPE tmx [<!ENTITY e0 "a">{ENTITIES}]>' + TMX.format("&e12;")),
        "ntit",
    ),
    "convert b.tmx": (
        lambda path: path.write_text('<!DOCTYPE tmx [<!ENTITY e SYSTEM "secret">]>' + TMX.format("&e;")),
        "never expanded",
    ),
    "words a.tsv": (lambda path: path.write_text("a " * 10**6 + "\t" + "b " * 10**6), "the limit is 5,000"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
@pytest.mark.parametrize("command", PAST_LIMITS)
def test_input_past_a_limit_is_refused_under_a_cap(tmp_path, write, command):
    make, message = PAST_LIMITS[command]
    make(tmp_path / command.split()[1])
    write("secret", "SECRET")
    capped = f'ulimit -d 900000 && ulimit -t 30 && exec "{sys.executable}" -m bitextkit {command} --threads 1'
    done = subprocess.run(["sh", "-c", capped], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (1, "") and message in done.stderr and "SECRET" not in done.stderr
