"""Printing sentences as a small book with headings, tables, lists and notes, by Chromium and by LibreOffice."""

import random
import subprocess
from html import escape
from typing import NamedTuple

_STOPS = ".۔।။。።"
_NAMESPACES = {"office": "office", "text": "text", "style": "style", "table": "table", "fo": "xsl-fo-compatible"}


class Book(NamedTuple):
    blocks: list
    """Each is a kind and its texts."""
    font: str
    columns: int
    is_right_to_left: bool

    @property
    def paragraphs(self):
        return [text for _, texts in self.blocks for text in texts]


def blocks_of(sentences):
    """Headings, cells and items lose their full stop, so that only the layout tells where they end."""
    generator = random.Random(1)
    waiting = sentences[::-1]
    blocks = []

    def take(count):
        return [waiting.pop() for _ in range(count)]

    while len(waiting) > 6:
        kind = generator.choice(["paragraph"] * 7 + ["heading", "table", "list", "note", "note"])
        if kind == "paragraph":
            blocks.append((kind, [" ".join(take(generator.randint(1, 5)))]))
        elif kind == "note":
            blocks.append((kind, take(2)))
        else:
            count = {"heading": 1, "table": 4, "list": 3}[kind]
            blocks.append((kind, [text.rstrip(_STOPS) for text in take(count)]))
    return blocks


def _filled(book, templates):
    return "".join(templates[kind].format(*map(escape, texts)) for kind, texts in book.blocks)


def print_with_chromium(book, path, tagged, page):
    """`page` is Playwright's."""
    templates = {
        "paragraph": "<p>{}</p>",
        "heading": "<h3>{}</h3>",
        "table": "<table border=1 cellpadding=3><tr><td>{}<td>{}<tr><td>{}<td>{}</table>",
        "list": "<ul><li>{}<li>{}<li>{}</ul>",
        "note": "<p>{}<sup>1</sup></p><p><small><sup>1</sup> {}</small></p>",
    }
    style = f"font: 14px '{book.font}'; columns: {book.columns}; text-align: justify"
    direction = "rtl" if book.is_right_to_left else "ltr"
    page.set_content(f'<!doctype html><div dir={direction} style="{style}">{_filled(book, templates)}</div>')
    margins = dict.fromkeys(["top", "bottom", "left", "right"], "2cm")
    page.pdf(path=path, tagged=tagged, display_header_footer=True, margin=margins)


def _flat_odt(book):
    paragraph = '<text:p text:style-name="Body">{}</text:p>'
    cell = f'<table:table-cell table:style-name="Cell">{paragraph}</table:table-cell>'
    note = '<text:note text:note-class="footnote"><text:note-body><text:p text:style-name="Note">{}</text:p>'
    templates = {
        "paragraph": paragraph,
        "heading": '<text:h text:style-name="Title">{}</text:h>',
        "table": '<table:table table:style-name="Table"><table:table-column table:number-columns-repeated="2"/>'
        + f"<table:table-row>{cell * 2}</table:table-row>" * 2
        + "</table:table>",
        "list": f"<text:list>{f'<text:list-item>{paragraph}</text:list-item>' * 3}</text:list>",
        "note": paragraph.format(f"{{}}{note}</text:note-body></text:note>"),
    }
    direction = f'style:writing-mode="{"rl-tb" if book.is_right_to_left else "lr-tb"}"'
    styles = "".join(
        f'<style:style style:name="{name}" style:family="paragraph"><style:paragraph-properties {direction} '
        f'fo:margin-bottom="0.2cm" fo:text-align="{"end" if book.is_right_to_left else "start"}"/>'
        f'<style:text-properties fo:font-family="{book.font}" style:font-family-complex="{book.font}" '
        f'style:font-family-asian="{book.font}" fo:font-size="{size}pt" style:font-size-complex="{size}pt" '
        f'style:font-size-asian="{size}pt"/></style:style>'
        for name, size in (("Body", 11), ("Title", 14), ("Note", 9))
    )
    namespaces = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for prefix, name in _NAMESPACES.items()
    )
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<office:document {namespaces} office:version="1.2" office:mimetype="application/vnd.oasis.opendocument.text">
<office:styles>{styles}</office:styles>
<office:automatic-styles>
<style:style style:name="Table" style:family="table"><style:table-properties table:align="margins"/></style:style>
<style:style style:name="Cell" style:family="table-cell">
<style:table-cell-properties fo:padding="0.1cm" fo:border="0.5pt solid #000000"/></style:style>
<style:page-layout style:name="Page">
<style:page-layout-properties fo:page-width="21cm" fo:page-height="29.7cm" fo:margin="2cm" {direction}>
<style:columns fo:column-count="{book.columns}" fo:column-gap="0.6cm"/></style:page-layout-properties>
<style:header-style><style:header-footer-properties fo:margin-bottom="0.4cm"/></style:header-style>
</style:page-layout></office:automatic-styles>
<office:master-styles><style:master-page style:name="Standard" style:page-layout-name="Page">
<style:header><text:p>News digest, page <text:page-number/></text:p></style:header></style:master-page>
</office:master-styles>
<office:body><office:text>{_filled(book, templates)}</office:text></office:body></office:document>"""


def print_with_libreoffice(book, path, tagged):
    source = path.with_suffix(".fodt")
    source.write_text(_flat_odt(book), "utf-8")
    target = f'pdf:writer_pdf_Export:{{"UseTaggedPDF":{{"type":"boolean","value":"{str(tagged).lower()}"}}}}'
    profile = f"-env:UserInstallation={(path.parent / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", target, "--outdir", path.parent, source]
    subprocess.run(command, check=True, capture_output=True)
