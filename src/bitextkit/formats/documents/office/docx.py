"""Word documents, with tracked changes accepted and without hidden text."""

import re
from collections.abc import Iterable

from bitextkit.formats.documents.formatting import Spans
from bitextkit.formats.documents.office.paragraphs import (
    ENDNOTE,
    FOOTNOTE,
    IMAGE,
    Style,
    Walker,
    each_once,
    style_hides,
)
from bitextkit.formats.documents.office.parts import is_true, main_part, read_part, relations
from bitextkit.formats.documents.office.word_formatting import SIGNS, WordFormatting, run_settings
from bitextkit.formats.inputs import DocumentFile
from bitextkit.formats.io.xml import Element, attribute, child, local_name
from bitextkit.formats.io.zip_files import Package
from bitextkit.results.document import Document

_REMOVED = ("del", "moveFrom")
# Besides those: readings above the text, properties, and a second copy for older programs.
_UNSEEN = frozenset([*_REMOVED, "rt", "rPr", "pPr", "Fallback"])
_HEADERS_AND_FOOTERS = re.compile(r"(.*/)?(header|footer)\d*\.xml")
_NOTES = re.compile(r"(?!.*glossary).*/(foot|end)notes\.xml")
_STYLES = re.compile(r"(?!.*glossary).*/styles\d*\.xml")


def _below(element: Element | None, *path: str) -> Element | None:
    for name in path:
        if element is not None:
            element = child(element, name)
    return element


def _setting(element: Element | None, *path: str) -> str:
    setting = _below(element, *path)
    return "" if setting is None else attribute(setting, "val")


def _vanishes(run_properties: Element | None) -> bool | None:
    """Return None where the properties leave that to a style."""
    vanish = _below(run_properties, "vanish")
    return None if vanish is None else is_true(attribute(vanish, "val") or "true")


def _parts(package: Package, pattern: re.Pattern[str]) -> dict[str, Element]:
    return {name: read_part(package, name) for name in sorted(package.members) if pattern.fullmatch(name)}


def _style(element: Element) -> Style:
    run_properties = child(element, "rPr")
    return Style(_setting(element, "basedOn"), _vanishes(run_properties), run_settings(run_properties, {}))


class _WordWalker(Walker):
    def __init__(self, package: Package, walked: dict[str, Element]) -> None:
        """`walked` has the roots of the parts that will be, by name."""
        note_parts = _parts(package, _NOTES)
        parts = walked | note_parts
        self._notes = {
            (local_name(note), attribute(note, "id")): note for notes in note_parts.values() for note in notes
        }
        self._styles = {
            attribute(style, "styleId"): _style(style)
            for styles in _parts(package, _STYLES).values()
            for style in styles.iterchildren("{*}style")
        }
        self.placeholders = {"footnoteReference": FOOTNOTE, "endnoteReference": ENDNOTE, "inline": IMAGE}
        if any(next(root.iter(*SIGNS), None) is not None for root in parts.values()):
            self.formatting_elements = ("r", "hyperlink", "fldSimple")
        self._formatting = WordFormatting(
            self._styles, {root: relations(package, name) for name, root in parts.items()}
        )
        self._styles_hide = any(style.hidden for style in self._styles.values())
        self._may_hide = self._styles_hide or any(root.find(".//{*}vanish") is not None for root in parts.values())

    def spans_in(self, element: Element, outer: Spans) -> Spans:
        return self._formatting.spans_in(element, outer)

    def _hides(self, run_properties: Element | None, paragraph: Element | None) -> bool:
        """A run's own setting outranks its character style, and that the paragraph's style."""
        hidden = _vanishes(run_properties)
        if hidden is None and self._styles_hide:
            hidden = style_hides(_setting(run_properties, "rStyle"), self._styles)
            if hidden is None:
                hidden = style_hides(_setting(paragraph, "pPr", "pStyle"), self._styles)
        return bool(hidden)

    def is_hidden(self, element: Element) -> bool:
        name = local_name(element)
        if name == "r":
            return self._may_hide and self._hides(child(element, "rPr"), next(element.iterancestors("{*}p"), None))
        if name == "tr":
            return _below(element, "trPr", "del") is not None
        if name in ("anchor", "inline"):  # A drawing, such as a text box.
            return any(is_true(drawing.get("hidden")) for drawing in element.iterchildren("{*}docPr"))
        return name in _UNSEEN

    def note_at(self, element: Element) -> Iterable[Element]:
        name = local_name(element)
        if not name.endswith("noteReference"):
            return ()
        return list(self._notes.pop((name.removesuffix("Reference"), attribute(element, "id")), ()))

    def joins_next(self, paragraph: Element) -> bool:
        mark = _below(paragraph, "pPr", "rPr")
        removed = mark is not None and any(local_name(change) in _REMOVED for change in mark)
        if not removed and not (self._may_hide and self._hides(mark, paragraph)):
            return False
        following = paragraph.getnext()
        while following is not None and local_name(following).endswith(("Start", "End")):  # Of a bookmark or a move.
            following = following.getnext()
        return following is not None and local_name(following) == "p"


def read_docx(file: DocumentFile) -> Document:
    """Headers and footers come last, each text once."""
    package = Package(file.path, "DOCX")
    body_name = main_part(package, "word/document.xml")
    body = read_part(package, body_name)
    if local_name(body) != "document":
        raise package.broken
    margins = _parts(package, _HEADERS_AND_FOOTERS)
    walker = _WordWalker(package, {body_name: body, **margins})
    paragraphs = list(walker.paragraphs(body))
    paragraphs += each_once(paragraph for margin in margins.values() for paragraph in walker.paragraphs(margin))
    return file.of_formatted(paragraphs)
