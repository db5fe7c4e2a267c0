"""Walking the XML of an office document. Each format says what is hidden, what holds text, and where its notes are."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from bitextkit.formats.documents.formatting import ParagraphBuilder, Span, Spans
from bitextkit.formats.io.xml import Element, local_name
from bitextkit.results.annotations.inline_codes import Formatted

_PARAGRAPHS = ("p", "h")
_LINE_BREAKS = ("br", "cr", "line-break")
_CHARACTERS = {"tab": " ", "ptab": " ", "s": " ", "noBreakHyphen": "-"}
IMAGE = ("image", "<img/>")
FOOTNOTE = ("fnote", "<footnote/>")
ENDNOTE = ("enote", "<endnote/>")


class Walker:
    """As it stands it reads Office Open XML, where only `t` elements hold text."""

    formatting_elements: Collection[str] = ()
    """The names of those that `spans_in` is asked about."""
    placeholders: Mapping[str, tuple[str, str]] = {}
    """The kind and markup of the elements that stand in a sentence and are no text, by name."""

    def spans_in(self, element: Element, outer: Spans) -> Spans:
        """Return the formatting of the element's text, given that around it."""
        return outer

    def is_hidden(self, element: Element) -> bool:
        """Whether a reader sees nothing of the element."""
        return local_name(element) in ("pPr", "Fallback")  # Tab stops, and a second copy for older programs.

    def text_in(self, element: Element) -> str:
        return (element.text or "") if local_name(element) == "t" else ""

    def text_after(self, element: Element) -> str:
        return ""

    def note_at(self, element: Element) -> Iterable[Element]:
        """Return the content of the note that the element refers to, if it does."""
        return ()

    def joins_next(self, paragraph: Element) -> bool:
        """Whether the paragraph's end is deleted or hidden."""
        return False

    def _collect(self, element: Element, spans: Spans, paragraph: ParagraphBuilder, asides: list[Element]) -> None:
        """Add the text in an element to its `paragraph`, and its notes and text boxes to `asides`."""
        if text := self.text_in(element):
            paragraph.add_text(text, spans)
        for child in element:
            name = local_name(child)
            if self.is_hidden(child):
                pass
            elif name in _CHARACTERS:
                paragraph.add_text(_CHARACTERS[name], spans)
            elif name in _LINE_BREAKS:
                paragraph.add_line_break(spans)
            elif name in _PARAGRAPHS:
                asides.append(child)
            else:
                if name in self.placeholders:
                    paragraph.add_placeholder(*self.placeholders[name], spans)
                asides += self.note_at(child)
                inner = self.spans_in(child, spans) if name in self.formatting_elements else spans
                self._collect(child, inner, paragraph, asides)
            if text := self.text_after(child):
                paragraph.add_text(text, spans)

    def paragraphs(self, root: Element) -> Iterator[Formatted]:
        """Yield each paragraph, and after it those of its notes and text boxes."""
        waiting = [root]
        paragraph = ParagraphBuilder()
        asides: list[Element] = []
        while waiting:
            element = waiting.pop()
            if self.is_hidden(element):
                continue
            if local_name(element) not in _PARAGRAPHS:
                waiting += reversed(element)
                continue
            self._collect(element, (), paragraph, asides)
            if not self.joins_next(element):
                yield paragraph.finish()
                waiting += reversed(asides)
                asides.clear()


class Style(NamedTuple):
    parent: str
    hidden: bool | None
    """None where the style leaves that to its parent."""
    settings: Mapping[Span, bool] = {}
    """The formatting that it switches on or off."""


def _lineage(name: str, styles: Mapping[str, Style]) -> Iterator[Style]:
    """Yield a style and its ancestors."""
    visited = set()
    while name in styles and name not in visited:
        visited.add(name)
        yield styles[name]
        name = styles[name].parent


def style_hides(name: str, styles: Mapping[str, Style]) -> bool | None:
    """Return what the style or its nearest ancestor says of hiding text, or None if none of them does."""
    return next((style.hidden for style in _lineage(name, styles) if style.hidden is not None), None)


def style_settings(name: str, styles: Mapping[str, Style]) -> dict[Span, bool]:
    ancestors_first = reversed(list(_lineage(name, styles)))
    return {span: is_on for style in ancestors_first for span, is_on in style.settings.items()}


def each_once(paragraphs: Iterable[Formatted]) -> Iterable[Formatted]:
    return {paragraph.text: paragraph for paragraph in paragraphs}.values()
