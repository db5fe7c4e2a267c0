"""The formatting of documents lies beside their sentences, however those are cut."""

from dataclasses import replace
from html import escape
from itertools import pairwise

import pytest
from hypothesis import given, strategies as st
from made_up_files import zipped
from tagged import inline

import bitextkit as bk
from bitextkit.formats.documents.html import read_page
from bitextkit.results.annotations.inline_codes import END, START, Formatted, InlineCode, joined, partners_of


def sentences(path, **options):
    document = bk.read_document(path, **options)
    return [inline(document.formatted(number)) for number in range(len(document))]


@pytest.mark.parametrize(
    ("page", "right"),
    [
        ("<p>A <b> red\n valve </b> here.", ["A <b>red valve</b> here."]),
        (
            "<p>Go <i>now. Stay <b>there</b>. Or</i> not.",
            ["Go <i>now.</i>", "<i>Stay <b>there</b>.</i>", "<i>Or</i> not."],
        ),
        (
            '<a href="?a&amp;b"><p>One.</p><p>Two.</p></a>',
            ['<a href="?a&amp;b">One.</a>', '<a href="?a&amp;b">Two.</a>'],
        ),
        ("<p><code>a</code> <code>b</code><b></b><span>c</span>", ["<code>a</code> <code>b</code>c"]),
        (
            '<p>Press <img src="k"> now <a href="x"><img></a><p>Next.',
            ['Press <img src="k"/>now<a href="x"><img/></a>', "Next."],
        ),
        ("<p>It runs<br>on here.<br>Not this.", ["It runs<br/> on here.", "Not this."]),
        ('<p>So.<sup><a href="#n">1</a></sup> Yes<b hidden>no</b>.', ['So.<sup><a href="#n">1</a></sup>', "Yes."]),
        ("<p>他来了。<b>她走了。</b>好。", ["他来了。", "<b>她走了。</b>", "好。"]),
        ("<p><img src=a></p><pre><code>x</code></pre>", ["x"]),
    ],
)
def test_html(write, page, right):
    assert sentences(write("a.html", page)) == right


def test_markdown_and_epub(write):
    text = "---\ntitle: A b\n---\nSee **this** and [`that`](u)."
    assert sentences(write("a.md", text)) == ["A b", 'See <strong>this</strong> and <a href="u"><code>that</code></a>.']
    book = {
        "META-INF/container.xml": '<c><rootfile full-path="i"/></c>',
        "i": '<p><item id="a" href="a"/><item id="b" href="b"/><itemref idref="a"/><itemref idref="b"/></p>',
        "a": "<p>Plain.</p>",
        "b": "<p>Not <em>so</em>.</p>",
    }
    assert sentences(write("a.epub", zipped(book))) == ["Plain.", "Not <em>so</em>."]


def run(text, properties=""):
    return f"<r><rPr>{properties}</rPr><t>{text}</t></r>"


def field(kind):
    return f'<r><fldChar fldCharType="{kind}"/></r>'


@pytest.mark.parametrize(
    ("paragraph", "right"),
    [
        (run("A ") + run("re", "<b/>") + run("d", "<b/><lang/>") + run(" ") + run("x", "<b/>"), "A <b>red x</b>"),
        (run("a", '<b val="0"/><u val="none"/><bCs/>') + run("2", '<vertAlign val="subscript"/>'), "a<sub>2</sub>"),
        (run("a ", '<rStyle val="Loud"/>') + run("b", '<rStyle val="Loud"/><b val="0"/>'), "<b><i>a</i></b> <i>b</i>"),
        (run("یہ ") + run("کتاب", "<bCs/><rtl/>"), "یہ <b>کتاب</b>"),
        (f'<hyperlink r:id="1">{run("a", "<u/>")}</hyperlink>', '<a href="https://example.org/a//b?c&amp;d">a</a>'),
        (
            field("begin") + '<r><instrText> HYPERLINK "u" </instrText></r>' + field("separate") + run("a")
            + field("end") + run(" b"),
            '<a href="u">a</a> b',
        ),
        (run("a") + '<r><footnoteReference id="9"/></r>' + run("x", "<b/><vanish/>") + run(" b"), "a<footnote/> b"),
    ],
)  # fmt: skip
def test_word(write, paragraph, right):
    parts = {
        "word/document.xml": f'<document xmlns:r="r"><body><p>{paragraph}</p></body></document>',
        "word/styles.xml": '<styles><style styleId="Strong"><rPr><b/></rPr></style>'
        '<style styleId="Loud"><basedOn val="Strong"/><rPr><i/></rPr></style></styles>',
        "word/_rels/document.xml.rels": '<R><R Id="1" TargetMode="External" Target="https://example.org/a//b?c&amp;d"/></R>',
    }
    assert sentences(write("a.docx", zipped(parts))) == [right]


def test_open_document(write):
    content = """<d><style family="text" name="T1"><text-properties font-weight="bold"/></style>
    <style family="text" name="T2"><text-properties font-weight="normal" text-position="super 58%"/></style>
    <p>A <span style-name="T1">m<span style-name="T2">2</span> b</span> <a href="u">c</a><note>
    <p>Note.</p></note></p></d>"""
    right = ['A <b>m</b><sup>2</sup> <b>b</b> <a href="u">c</a><footnote/>', "Note."]
    assert sentences(write("a.odt", zipped({"content.xml": content}))) == right


@pytest.mark.filterwarnings("ignore:.*Zawgyi")
def test_codes_follow_a_conversion_from_zawgyi(write):
    zawgyi = "ေက်ာင္းသားမ်ား ေက်ာင္းသို႔ သြားၾကသည္။ ျမန္မာႏိုင္ငံ "
    paragraph = run(zawgyi * 2) + run("ေက်ာင္း", "<b/>") + run(" " + zawgyi)
    text = " ".join(
        sentences(write("a.docx", zipped({"word/document.xml": f"<document><p>{paragraph}</p></document>"})))
    )
    assert " <b>ကျောင်း</b> " in text


def test_other_sentences_do_not_inherit_the_codes(write):
    document = bk.read_document(write("a.html", "<p>A <b>b</b>."))
    assert replace(document, sentences=["Something else."]).formatted(0).codes == ()


def letters_with_spans(pieces):
    letters = []
    for text, codes in pieces:
        spans = [(codes[start], codes[end]) for start, end in partners_of(codes).items() if start < end]
        assert 2 * len(spans) == len(codes)
        for offset, letter in enumerate(text):
            if not letter.isspace():
                letters.append((letter, {start.kind for start, end in spans if start.offset <= offset < end.offset}))
    return letters


@given(st.lists(st.tuples(st.text("a<😀 \n", max_size=4), st.sets(st.sampled_from("bi")))), st.data())
def test_each_letter_keeps_its_formatting_however_the_text_is_cut(runs, data):
    page = ""
    for text, tags in runs:
        page += "".join(f"<{tag}>" for tag in sorted(tags)) + escape(text)
        page += "".join(f"</{tag}>" for tag in sorted(tags, reverse=True))
    kinds = {"b": "bold", "i": "italic"}
    right = [(letter, {kinds[tag] for tag in tags}) for text, tags in runs for letter in "".join(text.split())]
    whole = " ".join("".join(text for text, _ in runs).split())
    cuts = sorted(data.draw(st.lists(st.integers(0, len(whole)))))
    texts = [whole[start:stop].strip() for start, stop in pairwise([0, *cuts, len(whole)])]
    document = bk.Document(texts).with_formatting(read_page(f"<p>{page}</p>").paragraphs)
    pieces = list(map(document.formatted, range(len(texts))))
    assert letters_with_spans(pieces) == right
    assert letters_with_spans([joined(pieces, " ".join(filter(None, texts)))]) == right


@pytest.mark.parametrize(
    ("edited", "right"),
    [
        ("Shut the red valve.", "Shut the [red valve]."),
        ("Now shut the big red valves, please.", "Now shut the big [red valves, please]."),
        ("• Shut the valve.", "• Shut the [valve]."),
        ("• Shut.", "• Shut."),
    ],
)
def test_codes_follow_an_edit(edited, right):
    formatted = Formatted("• Shut the red valve.", [InlineCode(11, START, "", "["), InlineCode(20, END, "", "]")])
    assert inline(formatted.fitted_to(edited)) == right
