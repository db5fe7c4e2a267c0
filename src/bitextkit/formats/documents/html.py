"""HTML pages: their visible text, their markup and their date."""

import datetime
import re
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from lxml import etree

from bitextkit.formats.inputs import DocumentFile, read_plain_text
from bitextkit.results.document import Document

_BLOCKS = frozenset(
    """address article aside blockquote body br button caption dd details dialog div dl dt fieldset figcaption figure
    footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p pre section summary table td textarea th
    title tr ul""".split()
)
_UNSEEN = frozenset("script style template rt rp".split())
_DATE_NAME = re.compile(r"published|\b(pub)?date\b(?!\.modified)", re.IGNORECASE)
# XHTML may write these empty, and to an HTML parser all that follows would be their content.
_SELF_CLOSED = re.compile(r"<(title|script|style|textarea|iframe|template)\b[^<>]*/>", re.IGNORECASE)


class _Collector:
    """A parser target. It builds no tree, so no depth of unclosed tags loses text."""

    def __init__(self, unseen: frozenset[str]) -> None:
        self.blocks: list[list[str]] = [[]]
        self.markup: list[tuple[str, int]] = []
        self.dates: list[str] = []
        self._unseen_tags = unseen
        self._unseen_depth = 0

    def _mark(self, tag: str, name: str, step: int) -> None:
        self._unseen_depth = max(self._unseen_depth + step * (tag in self._unseen_tags), 0)
        self.markup.append((name, 0))
        if tag in _BLOCKS and self.blocks[-1]:
            self.blocks.append([])

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._mark(tag, tag, 1)
        names = " ".join(attributes.get(key, "") for key in ("name", "property", "itemprop"))
        if tag == "time" or (tag == "meta" and _DATE_NAME.search(names)):
            self.dates.append(attributes.get("content") or attributes.get("datetime", ""))

    def end(self, tag: str) -> None:
        self._mark(tag, f"/{tag}", -1)

    def data(self, text: str) -> None:
        if not self._unseen_depth:
            self.blocks[-1].append(text)
            if self.markup:
                tag, length = self.markup[-1]
                self.markup[-1] = tag, length + len("".join(text.split()))

    def close(self) -> None:
        pass


def _date(texts: list[str]) -> datetime.date | None:
    for text in texts:
        with suppress(ValueError):
            return datetime.date.fromisoformat(text.strip()[:10])
    return None


class Page(NamedTuple):
    paragraphs: list[str]
    markup: list[tuple[str, int]]
    date: datetime.date | None


def read_page(text: str, with_title: bool = True) -> Page:
    """Each block element is a paragraph."""
    page = _Collector(_UNSEEN if with_title else _UNSEEN | {"title"})
    if text.strip():
        parser = etree.HTMLParser(target=page, encoding="utf-8", huge_tree=True)
        etree.fromstring(_SELF_CLOSED.sub(r"<\1></\1>", text).encode(), parser)
    return Page(["".join(block) for block in page.blocks], page.markup, _date(page.dates))


def read_html(file: DocumentFile) -> Document:
    if file.presplit and "</" not in file.text:  # The page's sentences, saved under its name.
        return read_plain_text(file)
    page = read_page(file.text)
    return replace(file.of_paragraphs(page.paragraphs), markup=page.markup, date=page.date)
