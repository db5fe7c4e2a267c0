"""HTML pages: their visible text, their markup and their date."""

import datetime
import re
from contextlib import suppress
from dataclasses import replace
from html import escape
from typing import NamedTuple

from lxml import etree

from bitextkit.formats.documents.formatting import LINK, MOST_NESTED, ParagraphBuilder, Span, Spans
from bitextkit.formats.documents.html_visibility import Visibility
from bitextkit.formats.inputs import DocumentFile, read_plain_text
from bitextkit.results.annotations.document_codes import visible_length
from bitextkit.results.annotations.inline_codes import Formatted
from bitextkit.results.document import Document

_BLOCKS = frozenset(
    """address article aside blockquote body button caption dd details dialog div dl dt fieldset figcaption figure
    footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p pre section summary table td textarea th
    title tr ul""".split()
)
_OTHER_SPANS = "abbr bdi bdo big cite code dfn ins kbd mark q samp small span sub sup tt var".split()
_SPAN_KINDS = {
    "a": LINK, "b": "bold", "strong": "bold", "i": "italic", "em": "italic", "u": "ulined", "s": "strike",
    "strike": "strike", "del": "strike", "font": "font", **{tag: f"x-{tag}" for tag in _OTHER_SPANS},
}  # fmt: skip
_PLACEHOLDER_KINDS = {"img": "image", "input": "x-input"}
_CONTEXTS = frozenset(["a", "pre", "style", "sup", "svg"])
"""The elements that change the meaning of what lies in them."""
_LONGEST_ATTRIBUTE = 2000  # A longer one is a whole picture.
_NOTE_MARK = re.compile(r"[\[(]?(\d{1,4}|[a-z]|[*†‡]+)?[\])]?")
_DATE_NAME = re.compile(r"published|\b(pub)?date\b(?!\.modified)", re.IGNORECASE)
# XHTML may write these empty, and to an HTML parser all that follows would be their content.
_SELF_CLOSED = re.compile(r"<(title|script|style|textarea|iframe|template)\b[^<>]*/>", re.IGNORECASE)


def _start_tag(tag: str, attributes: dict[str, str], ending: str = ">") -> str:
    written = (f' {name}="{escape(value)}"' for name, value in attributes.items() if len(value) <= _LONGEST_ATTRIBUTE)
    return f"<{tag}{''.join(written)}{ending}"


class _Element(NamedTuple):
    """What follows from a tag and its attributes, which a page repeats many times."""

    is_hidden: bool
    span: tuple[str, str, str] | None
    """The fields of its `Span`, if it is one and says something."""
    date: str | None


class _Collector:
    """A parser target. It builds no tree, so no depth of unclosed tags loses text."""

    def __init__(self, with_title: bool) -> None:
        self.blocks: list[Formatted] = []
        self._block = ParagraphBuilder()
        self._spans: Spans = ()
        self._outer_spans: list[Spans] = []
        """For each open element that may be a span, those around it."""
        self.markup: list[tuple[str, int]] = []
        self.dates: list[str] = []
        self._with_title = with_title
        self._visibility = Visibility()
        self._elements: dict[tuple[object, ...], _Element] = {}
        self._style_sheet: list[str] = []
        self._open_tags = dict.fromkeys(_CONTEXTS, 0)
        self._hidden_depth = 0
        """How many open elements are hidden, or lie in one that is."""
        self._address = ""
        """Of the last link."""

    def _element(self, tag: str, attributes: dict[str, str]) -> _Element:
        says_nothing = (tag == "span" and not attributes) or (tag == "a" and "href" not in attributes)
        span = None
        if tag in _SPAN_KINDS and not says_nothing:
            span = _SPAN_KINDS[tag], _start_tag(tag, attributes), f"</{tag}>"
        date = None
        if tag == "time" or (tag == "meta" and _names_a_date(attributes)):
            date = attributes.get("content") or attributes.get("datetime", "")
        is_hidden = not self._with_title if tag == "title" else self._visibility.hides(tag, attributes)
        return _Element(is_hidden, span, date)

    def _end_block(self) -> None:
        if self._block.pieces or self._block.codes:
            self.blocks.append(self._block.finish())

    def _start_link(self, address: str) -> None:
        """Links that touch are a menu's items, which a style sheet sets apart."""
        if self.markup[-1:] == [("/a", 0)] and address != self._address and not self._open_tags["sup"]:
            last_character = "".join(self._block.pieces[-1:])[-1:]
            self._block.add_text("\n" if last_character.isalnum() else "", self._spans)
        self._address = address

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        key = (tag, *attributes.items()) if attributes else (tag,)
        if (element := self._elements.get(key)) is None:
            element = self._elements[key] = self._element(tag, attributes)
        is_hidden, span, date = element
        # In a drawing, a title is a tooltip.
        if self._hidden_depth or is_hidden or (tag == "title" and self._open_tags["svg"] > 0):
            self._hidden_depth += 1
        elif tag in _BLOCKS:
            self._end_block()
        elif tag == "a":
            self._start_link(attributes.get("href", ""))
        elif tag == "br":
            self._block.add_line_break(self._spans)
        elif tag in _PLACEHOLDER_KINDS:
            self._block.add_placeholder(_PLACEHOLDER_KINDS[tag], _start_tag(tag, attributes, "/>"), self._spans)
        if tag in _SPAN_KINDS:
            self._outer_spans.append(self._spans)
            if span and len(self._spans) < MOST_NESTED and not (tag == "code" and self._open_tags["pre"]):
                self._spans += (Span._make((*span, len(self.markup))),)
        if tag in _CONTEXTS:
            self._open_tags[tag] += 1
        self.markup.append((tag, 0))
        if date is not None:
            self.dates.append(date)

    def end(self, tag: str) -> None:
        if self._hidden_depth:
            self._hidden_depth -= 1
        elif tag in _BLOCKS:
            self._end_block()
        if tag in _SPAN_KINDS and self._outer_spans:
            self._spans = self._outer_spans.pop()
        self.markup.append((f"/{tag}", 0))
        if tag in _CONTEXTS:
            self._open_tags[tag] -= 1
            if tag == "style":
                self._add_style_sheet()

    def _add_style_sheet(self) -> None:
        self._visibility.add_style_sheet("".join(self._style_sheet))
        self._style_sheet.clear()
        self._elements.clear()

    def _add_note_mark(self, text: str) -> None:
        if text.strip("[]()"):
            around = tuple(span for span in self._spans if span.kind not in (LINK, "x-sup", "x-span"))
            mark = f'<sup><a href="{escape(self._address)}">{escape(text)}</a></sup>'
            self._block.add_placeholder("fnote", mark, around)

    def data(self, text: str) -> None:
        if self._hidden_depth:
            if self._hidden_depth == 1 and self._open_tags["style"]:
                self._style_sheet.append(text)
        elif self._open_tags["sup"] and self._open_tags["a"] and "#" in self._address and _NOTE_MARK.fullmatch(text):
            self._add_note_mark(text)
        else:
            self._block.add_text(text, self._spans)
            if self.markup and not text.isspace():
                tag, length = self.markup[-1]
                self.markup[-1] = tag, length + visible_length(text)

    def close(self) -> None:
        self._end_block()


def _names_a_date(attributes: dict[str, str]) -> bool:
    return any(_DATE_NAME.search(attributes.get(key, "")) for key in ("name", "property", "itemprop"))


def _date(texts: list[str]) -> datetime.date | None:
    for text in texts:
        with suppress(ValueError):
            return datetime.date.fromisoformat(text.strip()[:10])
    return None


class Page(NamedTuple):
    paragraphs: list[Formatted]
    markup: list[tuple[str, int]]
    date: datetime.date | None


def read_page(text: str, with_title: bool = True) -> Page:
    """Each block element is a paragraph."""
    page = _Collector(with_title)
    if text.strip():
        parser = etree.HTMLParser(target=page, encoding="utf-8", huge_tree=True)
        etree.fromstring(_SELF_CLOSED.sub(r"<\1></\1>", text).encode(), parser)
    return Page(page.blocks, page.markup, _date(page.dates))


def read_html(file: DocumentFile) -> Document:
    if file.presplit and "</" not in file.text:  # The page's sentences, saved under its name.
        return read_plain_text(file)
    page = read_page(file.text)
    return replace(file.of_formatted(page.paragraphs, from_text=True), markup=page.markup, date=page.date)
