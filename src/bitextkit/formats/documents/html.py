"""HTML pages: their visible text, their markup and their date."""

import datetime
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from lxml import etree

from bitextkit.formats.documents.html_visibility import Visibility
from bitextkit.formats.documents.line_breaks import LINE_BREAK, cut_at_line_breaks
from bitextkit.formats.inputs import DocumentFile, read_plain_text
from bitextkit.results.document import Document

_BLOCKS = frozenset(
    """address article aside blockquote body button caption dd details dialog div dl dt fieldset figcaption figure
    footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p pre section summary table td textarea th
    title tr ul""".split()
)
_NOTE_MARK = re.compile(r"[\[(]?(\d{1,4}|[a-z]|[*†‡]+)?[\])]?")
_DATE_NAME = re.compile(r"published|\b(pub)?date\b(?!\.modified)", re.IGNORECASE)
# XHTML may write these empty, and to an HTML parser all that follows would be their content.
_SELF_CLOSED = re.compile(r"<(title|script|style|textarea|iframe|template)\b[^<>]*/>", re.IGNORECASE)


class _Collector:
    """A parser target. It builds no tree, so no depth of unclosed tags loses text."""

    def __init__(self, with_title: bool) -> None:
        self.blocks: list[list[str]] = [[]]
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
        if tag in _BLOCKS and self.blocks[-1]:
            self.blocks.append([])

    def _start_link(self, address: str) -> None:
        """Links that touch are a menu's items, which a style sheet sets apart."""
        if self.markup[-1:] == [("/a", 0)] and address != self._address and not self._open_tags["sup"]:
            last_character = "".join(self.blocks[-1][-1:])[-1:]
            self.blocks[-1].append("\n" if last_character.isalnum() else "")
        self._address = address

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if self._hidden_depth or self._hides(tag, attributes):
            self._hidden_depth += 1
        elif tag == "br":
            self.blocks[-1].append(LINE_BREAK)
        elif tag == "a":
            self._start_link(attributes.get("href", ""))
        else:
            self._end_block(tag)
        self._open_tags[tag] += 1
        self.markup.append((tag, 0))
        if tag == "time" or (tag == "meta" and _names_a_date(attributes)):
            self.dates.append(attributes.get("content") or attributes.get("datetime", ""))

    def end(self, tag: str) -> None:
        if self._hidden_depth:
            self._hidden_depth -= 1
        else:
            self._end_block(tag)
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
        if self._hidden_depth or self._is_note_mark(text):
            return
        self.blocks[-1].append(text)
        if self.markup:
            tag, length = self.markup[-1]
            self.markup[-1] = tag, length + len("".join(text.split()))

    def close(self) -> None:
        pass


def _names_a_date(attributes: dict[str, str]) -> bool:
    return any(_DATE_NAME.search(attributes.get(key, "")) for key in ("name", "property", "itemprop"))


def _date(texts: list[str]) -> datetime.date | None:
    for text in texts:
        with suppress(ValueError):
            return datetime.date.fromisoformat(text.strip()[:10])
    return None


class Page(NamedTuple):
    paragraphs: list[str]
    markup: list[tuple[str, int]]
    date: datetime.date | None


def read_page(text: str, presplit: bool, with_title: bool = True) -> Page:
    """Each block element is a paragraph. In `presplit` text, so is each line that `<br>` ends."""
    page = _Collector(with_title)
    if text.strip():
        parser = etree.HTMLParser(target=page, encoding="utf-8", huge_tree=True)
        etree.fromstring(_SELF_CLOSED.sub(r"<\1></\1>", text).encode(), parser)
    paragraphs = cut_at_line_breaks(map("".join, page.blocks), presplit)
    return Page(list(paragraphs), page.markup, _date(page.dates))


def read_html(file: DocumentFile) -> Document:
    if file.presplit and "</" not in file.text:  # The page's sentences, saved under its name.
        return read_plain_text(file)
    page = read_page(file.text, file.presplit)
    return replace(file.of_paragraphs(page.paragraphs), markup=page.markup, date=page.date)
