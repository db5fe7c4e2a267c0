"""Collecting a paragraph's text together with its formatting, links and placeholders."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from bitextkit.formats.documents.line_breaks import LINE_BREAK
from bitextkit.results.annotations.inline_codes import BREAK, END, PLACEHOLDER, START, Formatted, InlineCode, code_of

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
        self._length = 0
        self._open: Spans = ()

    def _switch_to(self, spans: Spans) -> None:
        kept = self._open
        for depth, span in enumerate(kept):
            if span not in spans:
                for closed in reversed(kept[depth:]):
                    self.codes.append(code_of((self._length, END, closed.kind, closed.closing, "")))
                kept = kept[:depth]
                break
        self._open = kept
        for span in spans:
            if span not in kept:
                self.codes.append(code_of((self._length, START, span.kind, span.opening, "")))
                self._open += (span,)

    def add_text(self, text: str, spans: Spans) -> None:
        if spans != self._open and text.strip():
            self._switch_to(spans)
        self.pieces.append(text)
        self._length += len(text)

    def add_placeholder(self, kind: str, markup: str, spans: Spans) -> None:
        self._switch_to(spans)
        self.codes.append(InlineCode(self._length, PLACEHOLDER, kind, markup))

    def add_line_break(self, spans: Spans) -> None:
        self._switch_to(tuple(span for span in self._open if span in spans))
        self.codes.append(InlineCode(self._length, BREAK, "lb", "<br/>"))
        self.add_text(LINE_BREAK, self._open)

    def finish(self) -> Formatted:
        """Return the paragraph, and begin the next."""
        codes: Sequence[InlineCode] = ()
        if self.codes:
            self._switch_to(())
            codes = self.codes
            self.codes = []
        text = "".join(self.pieces)
        self.pieces.clear()
        self._length = 0
        return Formatted(text, codes)
