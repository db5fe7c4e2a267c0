"""HTML pages: their visible text, their markup and their date."""

import datetime
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from html import escape
from typing import NamedTuple

from lxml import etree

from bitextkit.formats.documents.formatting import LINK, MOST_NESTED, ParagraphBuilder, Span, Spans
from bitextkit.formats.documents.html_visibility import Visibility
from bitextkit.formats.inputs import DocumentFile, read_plain_text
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
_LONGEST_ATTRIBUTE = 2000  # A longer one is a whole picture.
_NOTE_MARK = re.compile(r"[\[(]?(\d{1,4}|[a-z]|[*†‡]+)?[\])]?")
_DATE_NAME = re.compile(r"published|\b(pub)?date\b(?!\.modified)", re.IGNORECASE)
# XHTML may write these empty, and to an HTML parser all that follows would be their content.
_SELF_CLOSED = re.compile(r"<(title|script|style|textarea|iframe|template)\b[^<>]*/>", re.IGNORECASE)


def _start_tag(tag: str, attributes: dict[str, str], ending: str = ">") -> str:
    written = (f' {name}="{escape(value)}"' for name, value in attributes.items() if len(value) <= _LONGEST_ATTRIBUTE)
    return f"<{tag}{''.join(written)}{ending}"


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
        self._style_sheet: list[str] = []
        self._open_tags: Counter[str] = Counter()
        self._hidden_depth = 0
        """How many open elements are hidden, or lie in one that is."""
        self._address = ""
        """Of the last link."""

    def _hides(self, tag: str, attributes: dict[str, str]) -> bool:
        if tag == "title":  # In a drawing it is a tooltip.
            return not self._with_title or self._open_tags["svg"] > 0
        return self._visibility.hides(tag, attributes)

    def _end_block(self, tag: str) -> None:
        if tag in _BLOCKS and (self._block.pieces or self._block.codes):
            self.blocks.append(self._block.finish())

    def _start_span(self, tag: str, attributes: dict[str, str]) -> None:
        self._outer_spans.append(self._spans)
        says_nothing = (tag == "span" and not attributes) or (tag == "a" and "href" not in attributes)
        is_listing = tag == "code" and self._open_tags["pre"]
        if not says_nothing and not is_listing and len(self._spans) < MOST_NESTED:
            self._spans += (Span(_SPAN_KINDS[tag], _start_tag(tag, attributes), f"</{tag}>", len(self.markup)),)

    def _start_link(self, address: str) -> None:
        """Links that touch are a menu's items, which a style sheet sets apart."""
        if self.markup[-1:] == [("/a", 0)] and address != self._address and not self._open_tags["sup"]:
            last_character = "".join(self._block.pieces[-1:])[-1:]
            self._block.pieces.append("\n" if last_character.isalnum() else "")
        self._address = address

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if self._hidden_depth or self._hides(tag, attributes):
            self._hidden_depth += 1
        elif tag == "br":
            self._block.add_line_break(self._spans)
        elif tag in _PLACEHOLDER_KINDS:
            self._block.add_placeholder(_PLACEHOLDER_KINDS[tag], _start_tag(tag, attributes, "/>"), self._spans)
        elif tag == "a":
            self._start_link(attributes.get("href", ""))
        else:
            self._end_block(tag)
        if tag in _SPAN_KINDS:
            self._start_span(tag, attributes)
        self._open_tags[tag] += 1
        self.markup.append((tag, 0))
        if tag == "time" or (tag == "meta" and _names_a_date(attributes)):
            self.dates.append(attributes.get("content") or attributes.get("datetime", ""))

    def end(self, tag: str) -> None:
        if self._hidden_depth:
            self._hidden_depth -= 1
        else:
            self._end_block(tag)
        if tag in _SPAN_KINDS and self._outer_spans:
            self._spans = self._outer_spans.pop()
        self._open_tags[tag] -= 1
        self.markup.append((f"/{tag}", 0))
        if tag == "style":
            self._visibility.add_style_sheet("".join(self._style_sheet))
            self._style_sheet.clear()

    def _is_note_mark(self, text: str) -> bool:
        raised_link = self._open_tags["sup"] and self._open_tags["a"] and "#" in self._address
        return bool(raised_link and _NOTE_MARK.fullmatch(text))

    def data(self, text: str) -> None:
        if self._open_tags["style"] and self._hidden_depth == 1:
            self._style_sheet.append(text)
        if self._hidden_depth:
            return
        if self._is_note_mark(text):
            if text.strip("[]()"):
                around = tuple(span for span in self._spans if span.kind not in (LINK, "x-sup", "x-span"))
                mark = f'<sup><a href="{escape(self._address)}">{escape(text)}</a></sup>'
                self._block.add_placeholder("fnote", mark, around)
            return
        self._block.add_text(text, self._spans)
        if self.markup:
            tag, length = self.markup[-1]
            self.markup[-1] = tag, length + len("".join(text.split()))

    def close(self) -> None:
        self._end_block("body")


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
