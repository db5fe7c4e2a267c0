"""Collecting a paragraph's text together with its formatting, links and placeholders."""

from collections.abc import Sequence
from html import escape
from itertools import accumulate
from typing import NamedTuple

from bitextkit.formats.documents.line_breaks import LINE_BREAK
from bitextkit.results.annotations.inline_codes import BREAK, END, PLACEHOLDER, START, Formatted, InlineCode

MOST_NESTED = 20


class Span(NamedTuple):
    """A kind of formatting, with the markup that starts and ends it. Office formats get that of HTML."""

    kind: str
    opening: str
    closing: str
    serial: int = 0
    """Tells apart neighbours that look the same but are not one."""


Spans = tuple[Span, ...]
BOLD = Span("bold", "<b>", "</b>")
ITALIC = Span("italic", "<i>", "</i>")
UNDERLINED = Span("ulined", "<u>", "</u>")
STRUCK = Span("strike", "<s>", "</s>")
SUPERSCRIPT = Span("x-sup", "<sup>", "</sup>")
SUBSCRIPT = Span("x-sub", "<sub>", "</sub>")
LINK = "link"


def link_to(address: str) -> Span:
    return Span(LINK, f'<a href="{escape(address)}">', "</a>")


def with_settings(spans: Spans, settings: dict[Span, bool]) -> Spans:
    """Switch kinds of formatting on and off. A link is underlined anyway."""
    switched = [span for span, is_on in (dict.fromkeys(spans, True) | settings).items() if is_on]
    in_link = any(span.kind == LINK for span in switched)
    return tuple(span for span in switched if not (in_link and span == UNDERLINED))


class ParagraphBuilder:
    """Runs that look the same become one span, however an editor has cut them up."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.codes: list[InlineCode] = []
        """Their offsets count pieces."""
        self._open: Spans = ()

    def _switch_to(self, spans: Spans) -> None:
        staying = next((depth for depth, span in enumerate(self._open) if span not in spans), len(self._open))
        kept = self._open[:staying]
        opened = tuple(span for span in spans if span not in kept)
        offset = len(self.pieces)
        self.codes += [InlineCode(offset, END, span.kind, span.closing) for span in reversed(self._open[staying:])]
        self.codes += [InlineCode(offset, START, span.kind, span.opening) for span in opened]
        self._open = kept + opened

    def add_text(self, text: str, spans: Spans) -> None:
        if spans != self._open and text.strip():
            self._switch_to(spans)
        self.pieces.append(text)

    def add_placeholder(self, kind: str, markup: str, spans: Spans) -> None:
        self._switch_to(spans)
        self.codes.append(InlineCode(len(self.pieces), PLACEHOLDER, kind, markup))

    def add_line_break(self, spans: Spans) -> None:
        self._switch_to(tuple(span for span in self._open if span in spans))
        self.codes.append(InlineCode(len(self.pieces), BREAK, "lb", "<br/>"))
        self.pieces.append(LINE_BREAK)

    def finish(self) -> Formatted:
        """Return the paragraph, and begin the next."""
        codes: Sequence[InlineCode] = ()
        if self.codes:
            self._switch_to(())
            offsets = list(accumulate(map(len, self.pieces), initial=0))
            codes = [code.at(offsets[code.offset]) for code in self.codes]
            self.codes.clear()
        text = "".join(self.pieces)
        self.pieces.clear()
        return Formatted(text, codes)
