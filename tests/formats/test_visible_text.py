"""A document is read as its reader sees it. The texts are model-written."""

import contextlib
import warnings

import pytest
import xlsxwriter
from hypothesis import given, strategies as st
from made_up_files import docx, epub, odt, zipped

import bitextkit as bk


def run(text, properties=""):
    return f"<r><rPr>{properties}</rPr><t>{text}</t></r>"


def shape(*paragraphs, placeholder="body", hidden=0):
    texts = "".join(f"<p><r><t>{text}</t></r></p>" for text in paragraphs)
    return f'<sp><nvSpPr><cNvPr hidden="{hidden}"/><nvPr><ph type="{placeholder}"/></nvPr></nvSpPr>{texts}</sp>'


def slide(shapes, show=1):
    return f'<sld xmlns:r="urn:r" show="{show}"><cSld><spTree>{shapes}</spTree></cSld></sld>'


def relationships(**targets):
    rows = (f'<Relationship Id="{key}" Type="x/{kind}" Target="{part}"/>' for key, (kind, part) in targets.items())
    return f"<Relationships>{''.join(rows)}</Relationships>"


def srt(*texts):
    return "".join(
        f"{n}\n00:00:{5 * n:02},000 --> 00:00:{5 * n + 1:02},000\n{text}\n\n" for n, text in enumerate(texts, 1)
    )


def touching_cues(*texts):
    return "WEBVTT\n\n" + "".join(f"00:0{n}.000 --> 00:0{n + 1}.000\n{text}\n\n" for n, text in enumerate(texts))


FOOTER = shape("Town hall", placeholder="ftr") + shape("7", placeholder="sldNum")
PPTX = {
    "ppt/presentation.xml": '<presentation xmlns:r="urn:r"><sldIdLst><sldId id="9" r:id="b"/><sldId id="8" r:id="c"/>'
    '<sldId id="7" r:id="a"/></sldIdLst></presentation>',
    "ppt/_rels/presentation.xml.rels": relationships(
        a=("slide", "slides/1.xml"), b=("slide", "/ppt/slides/2.xml"), c=("slide", "slides/3.xml")
    ),
    "ppt/slides/1.xml": slide(
        f'{FOOTER}<graphicFrame><tbl><tr><tc>{shape("Cell")}</tc><tc hMerge="1">{shape("No")}</tc></tr></tbl>'
        '</graphicFrame><graphicFrame><relIds r:dm="d"/></graphicFrame>'
    ),
    "ppt/slides/_rels/1.xml.rels": relationships(d=("diagramData", "../data.xml"), n=("notesSlide", "../notes.xml")),
    "ppt/data.xml": "<dataModel><pt><t><p><r><t>Step</t></r></p></t></pt></dataModel>",
    "ppt/notes.xml": slide(shape("No")),
    "ppt/slides/2.xml": slide(
        f"<grpSp>{shape('Boil it</t></r><br/><r><t>first.', 'Then drink.')}{shape('No', hidden=1)}</grpSp>"
        + shape("Water", placeholder="title")
        + FOOTER
    ),
    "ppt/slides/3.xml": slide(shape("No"), show=0),
}
# Each file's sentences are given between bars.
FILES = {
    "a.pptx": (zipped(PPTX), "Water|Boil it first.|Then drink.|Cell|Step|Town hall"),
    "hidden.docx": (
        docx(
            f"""<p>{run("The fee is ")}{run("no ", "<vanish/>")}{run("no ", '<rStyle w:val="Child"/>')}{run("ten.")}</p>
            <p><pPr><pStyle w:val="Secret"/></pPr>{run("No.")}{run("Shown ", '<vanish w:val="0"/>')}</p>
            <p><pPr><rPr><del/></rPr></pPr>{run("in one ")}</p><bookmarkEnd/><p>{run("sentence.")}
            <r><rPr><vanish/></rPr><footnoteReference w:id="1"/></r></p>
            <tbl><tr><tc><p><pPr><rPr><vanish/></rPr></pPr>{run("Cell")}</p></tc></tr>
            <tr><trPr><del/></trPr><tc><p>{run("No")}</p></tc></tr></tbl>""",
            styles='<style w:styleId="Secret"><rPr><vanish/></rPr></style>'
            '<style w:styleId="Child"><basedOn w:val="Secret"/></style>',
            footnotes=f'<footnote w:id="1"><p>{run("No.")}</p></footnote>',
        ),
        "The fee is ten.|Shown in one sentence.|Cell",
    ),
    "hidden.odt": (
        odt(
            """<style name="T" family="text"><text-properties display="none"/></style>
            <style name="P" family="paragraph"><text-properties display="none"/></style>
            <style name="Q" family="paragraph" parent-style-name="P"/><p style-name="Q">No <span>no</span> no.</p>
            <p>The fee <span style-name="T">no </span>is<line-break/>ten.<hidden-text is-hidden="true">No</hidden-text>
            </p><section display="none"><p>No.</p></section><p><hidden-paragraph is-hidden="true"/>No.</p>
            <section><p>Pay here.</p></section>"""
        ),
        "The fee is ten.|Pay here.",
    ),
    "hidden.html": (
        """<style>/* a */ .draft, p#old { display: none } .menu { display: none } li:hover .menu { display: block }
        @media print { .screen { display: none } }</style><body hidden><p hidden>No.<p>One<wbr hidden> two.
        <div style="DISPLAY: none"><div>No.</div>No.</div><noscript>No.</noscript><p class="a draft">No.<p id=old>No.
        <p class=menu>Menu<p class=screen>Screen<svg><title>No</title></svg><p hidden=until-found>Folded
        <p><a href=x>Home</a><a href=y>About</a><p>Ten m<sup>2</sup>.<a href="#n"><sup>[1]</sup></a> End.""",
        "One two.|Menu|Screen|Folded|Home About|Ten m2.|End.",
    ),
    "marks.epub": (
        epub(
            """<p>She walked <span epub:type="pagebreak"/>to the <span role="doc-pagebreak">7</span>market.<a
            epub:type="noteref" href="#n">1</a> It was closed.</p><aside epub:type="footnote">On Monday.</aside>"""
        ),
        "She walked to the market.|It was closed.|On Monday.",
    ),
    "breaks.html": (
        """<p>Move your cars<br>\nbefore noon.<p>Notice<br>The road is shut.<p>Dear Ana,<br>Thank you.
        <p>Bring<br>a) soap<p>12 Mabini Street<br>Cebu City<p>one<br><br>two
        <p>تمام رہائشی اپنی گاڑیاں دوپہر سے<br>پہلے ہٹا لیں۔""",
        "Move your cars before noon.|Notice|The road is shut.|Dear Ana,|Thank you.|Bring|a) soap|12 Mabini Street|"
        "Cebu City|one|two|تمام رہائشی اپنی گاڑیاں دوپہر سے پہلے ہٹا لیں۔",
    ),
    "site.md": (
        """## Care {#care}\n\n{{< note >}}\nCheck the {{< term text="seal" id="s" >}}.[^1]\n{{< /note >}}\n
:::tip[Spares]\nKeep one.\n:::\n\n!!! warning "Frost"\n    Drain [it]({{ site.url }}/a) **now**.\n\n    Then wait.
After\n\n<aside markdown="1">\n  <p markdown="1">\nFrom [the maker][m]\n  </p>\n</aside>\n\n> [!NOTE]\n> Oil it.
{: .big}\n\n{% comment %}\nNo.\n{% endcomment %}\nType `{{< note >}}` or {name}\n\n[^1]: Monthly.\n\n[m]: a.html""",
        "Care|Check the seal.|Spares|Keep one.|Frost|Drain it now.|Then wait.|After|From the maker|Oil it.|"
        "Type {{< note >}} or {name}|Monthly.",
    ),
    "yaml.md": (
        "---\n# No\ntitle: 'It''s here'\ndescription: >-\n  Two\n  lines.\nlayout: no\n---",
        "It's here|Two lines.",
    ),
    "toml.md": ('+++\r\ntitle = "Top"\r\ndraft = false\r\n+++\r\nText.', "Top|Text."),
    "rule.md": ("---\nText.\n\n---\nMore.", "Text.|More."),
    "a.srt": (
        srt(
            "1984",
            "If a < b and c > d, stop.",
            r"Save C:\new\home.",
            r"{\an8}<i>Go</i>\Nnow.",
            "At\n1:00:00.0 or 2:00:00.0",
        )
        + "6\n00:01:00 --> 00:01:02\nThe total is\n42",
        r"1984|If a < b and c > d, stop.|Save C:\new\home.|Go now.|At 1:00:00.0 or 2:00:00.0|The total is 42",
    ),
    "srt.txt": (srt("One.", "2").replace("\n", "\n\n"), "One.|2"),
    "a.vtt": (
        "WEBVTT\n\nfirst\n00:01.000 --> 00:03.000 align:start\n<v Ann>Hello <c.red>R&amp;D</c>.\n\nNOTE no\n\nsecond\n"
        "00:06.000 --> 00:08.000\n<ruby>漢<rt>かん</rt></ruby>字です。\n\n00:20.000 --> 00:21.000\n42",
        "Hello R&D.|漢字です。|42",
    ),
    "rolling.vtt": (
        touching_cues(" \nWe<00:00.500><c> plant</c>", "We plant\n ", "We plant\nbeans.", "beans.\nDig!", "Dig!\nDig!"),
        "We plant beans.|Dig!|Dig!",
    ),
    "repeated.vtt": (touching_cues("Run!", "Run!", "Now."), "Run!|Run!|Now."),
    "a.ass": (
        """[Script Info]\nScriptType: v4.00+\n\n[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:04.00,0:00:06.50,Default,,0,0,0,,{\\i1}Yes, now.{no}
Dialogue: 1,0:00:04.00,0:00:06.50,Default,,0,0,0,,{\\bord2}Yes, now.
Comment: 0,0:00:01.00,0:00:03.50,Default,,0,0,0,,No.
Dialogue: 0,0:00:01.00,0:00:03.50,Default,,0,0,0,,{\\p1}m 0 0 l 1 1
Dialogue: 0,0:00:01.00,0:00:03.50,Default,,0,0,0,,We leave\\Nat dawn.""",
        "We leave at dawn.|Yes, now.",
    ),
    "intro.usfm": (
        "\\id MAT\n\\rem no \\bd no\\bd*\n\\io1 Youth\n\\io1 travels\n\\ip A story",
        "Youth|travels|A story",
    ),
    "corpus.tex": ("A language has this code.", "A language has this code."),
    "corpus.en": ("[Applause] Thanks.", "[Applause] Thanks."),
    "corpus": ("{name} is here.", "{name} is here."),
}


@pytest.mark.parametrize("name", FILES)
def test_what_is_read(write, name):
    content, sentences = FILES[name]
    assert list(bk.read_document(write(name, content))) == sentences.split("|")


@pytest.mark.parametrize("name", ["a.pptx", "site.md", "a.srt", "a.vtt", "a.ass", "hidden.html"])
@given(st.data())
def test_a_mangled_file_gives_a_result_or_our_error(write, mangled, name, data):
    content, _ = FILES[name]
    path = write(name, mangled(content if isinstance(content, bytes) else content.encode(), data))
    with contextlib.suppress(bk.BitextkitError), warnings.catch_warnings(action="ignore"):
        assert all(sentence.strip() for sentence in bk.read_document(path))


def test_presplit_keeps_every_manual_break(write):
    assert list(bk.read_document(write("a.html", "<p>one<br>two</p>"), presplit=True)) == ["one", "two"]


def test_verses_keep_their_labels_past_headings_and_sidebars(write):
    text = r"\id PSA \c 1 \s Title \p \v 1 One\q2 more. \c 2 \d \v 1 Song. \esb \cat No\cat* \p Aside. \esbe \p Rest."
    document = bk.read_document(write("a.usfm", text))
    assert list(document) == ["Title", "One more.", "Song.", "Aside.", "Rest."]
    assert list(document.labels) == ["", "1:1", "2:1", "", "2:1"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.tex", r"\section{Care} Oil it.", "is LaTeX"),
        ("a.txt", "% Draft\n\\documentclass{book}", "is LaTeX"),
        ("a.rst", "Care\n====\n\nOil it.", "is reStructuredText"),
        ("a.json", '{"care": "Oil it."}', "is JSON"),
        ("a.en", '[\n{"care": "Oil it."}]', "is JSON"),
        ("a.yml", "en:\n  care: Oil it.", "is YAML"),
        ("a.src", r"{\rtf1 Oil it.}", "is RTF"),
        ("a.srt", srt("One.") + "2\n00:00:0x,000 --> 00:00:09,000\nTwo.", "line 6: write this timing"),
    ],
)
def test_refused_by_its_cause(cli, write, name, content, cause):
    assert cause in cli("split", write(name, content)).error


def workbook(path, rows, first_column=0, hide=lambda sheet: None):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        hide(sheet)
        for number, row in enumerate(rows):
            sheet.write_row(number, first_column, row, book.add_format({"num_format": "0.00"}))
    return path


def test_a_workbook_of_one_language_is_read_row_by_row(tmp_path):
    def hide(sheet):
        sheet.set_row(1, options={"hidden": True})
        sheet.set_column(3, 3, options={"hidden": True})

    rows = [[1, "Who?", "All who\nlive here.", "No"], [2, "No", "No"], [3, "When?", "Today."]]
    with pytest.warns(bk.BitextkitWarning, match="hides 4 cells"):
        document = bk.read_document(workbook(tmp_path / "a.xlsx", rows, hide=hide))
    assert list(document) == ["Who?", "All who live here.", "When?", "Today."]
    with pytest.raises(bk.BitextkitError, match="holds both languages"):
        bk.read_document(workbook(tmp_path / "b.xlsx", [["English", "Filipino"], ["Water", "Tubig"]]))


@pytest.mark.filterwarnings("ignore:.*taken for a heading")
def test_cells_in_column_aa(tmp_path):
    path = workbook(tmp_path / "a.xlsx", [["source", "target"], ["Water", "Tubig"], ["2.50", 2.5]], first_column=25)
    assert [(pair.source, pair.target) for pair in bk.read_bitext(path)] == [("Water", "Tubig"), ("2.50", "2.50")]
    assert list(bk.read_document(workbook(tmp_path / "b.xlsx", [["Far away."]], first_column=26))) == ["Far away."]


def test_hunaligns_empty_dictionary_is_no_dictionary(cli, write):
    command = ["sentences", write("a", ["One."]), write("b", ["Eins."]), "--presplit", "--to", "ladder"]
    result = cli(*command, "--dictionary", write("null.dic", b""))
    assert result.code == 0 and result.out == cli(*command).out and result.out.startswith("0\t0")
