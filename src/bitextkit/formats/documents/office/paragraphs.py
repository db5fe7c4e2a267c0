"""Walking the XML of an office document. Each format says what is hidden, what holds text, and where its notes are."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from bitextkit.formats.documents.line_breaks import LINE_BREAK, cut_at_line_breaks
from bitextkit.formats.inputs import DocumentFile
from bitextkit.formats.io.xml import Element, local_name
from bitextkit.results.document import Document

_PARAGRAPHS = ("p", "h")
_CHARACTERS = {
    "br": LINE_BREAK,
    "cr": LINE_BREAK,
    "line-break": LINE_BREAK,
    "tab": " ",
    "ptab": " ",
    "s": " ",
    "noBreakHyphen": "-",
}


class Walker:
    """As it stands it reads Office Open XML, where only `t` elements hold text."""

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

    def _collect(self, element: Element, pieces: list[str], asides: list[Element]) -> None:
        """Add the text in a paragraph's element to `pieces`, and its notes and text boxes to `asides`."""
        pieces.append(self.text_in(element))
        for child in element:
            name = local_name(child)
            if self.is_hidden(child):
                pass
            elif name in _CHARACTERS:
                pieces.append(_CHARACTERS[name])
            elif name in _PARAGRAPHS:
                asides.append(child)
            else:
                asides += self.note_at(child)
                self._collect(child, pieces, asides)
            pieces.append(self.text_after(child))

    def paragraphs(self, root: Element) -> Iterator[str]:
        """Yield each paragraph, and after it those of its notes and text boxes."""
        waiting = [root]
        pieces: list[str] = []
        asides: list[Element] = []
        while waiting:
            element = waiting.pop()
            if self.is_hidden(element):
                continue
            if local_name(element) not in _PARAGRAPHS:
                waiting += reversed(element)
                continue
            self._collect(element, pieces, asides)
            if not self.joins_next(element):
                yield "".join(pieces)
                waiting += reversed(asides)
                pieces.clear()
                asides.clear()


class Style(NamedTuple):
    parent: str
    hidden: bool | None
    """None where the style leaves that to its parent."""


def style_hides(name: str, styles: Mapping[str, Style]) -> bool | None:
    """Return what the style or its nearest ancestor says of hiding text, or None if none of them does."""
    visited = set()
    while name in styles and name not in visited:
        visited.add(name)
        if styles[name].hidden is not None:
            return styles[name].hidden
        name = styles[name].parent
    return None


def office_document(file: DocumentFile, paragraphs: Iterable[str]) -> Document:
    return file.of_paragraphs(file.in_unicode(list(cut_at_line_breaks(paragraphs, file.presplit))))
