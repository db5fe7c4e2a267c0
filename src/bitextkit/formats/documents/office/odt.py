"""OpenDocument text, with tracked changes accepted and without hidden text."""

from collections import defaultdict
from collections.abc import Iterable

from bitextkit.formats.documents import formatting
from bitextkit.formats.documents.formatting import Span, Spans, link_to, with_settings
from bitextkit.formats.documents.office.paragraphs import (
    FOOTNOTE,
    IMAGE,
    Style,
    Walker,
    each_once,
    style_hides,
    style_settings,
)
from bitextkit.formats.inputs import DocumentFile
from bitextkit.formats.io.xml import Element, attribute, child, local_name, parse
from bitextkit.formats.io.zip_files import Package
from bitextkit.results.document import Document

_MANIFEST = "META-INF/manifest.xml"
_UNSEEN = frozenset("tracked-changes annotation note-citation ruby-text binary-data title desc script".split())
_STYLE_FAMILIES = {"p": "paragraph", "h": "paragraph", "span": "text", "a": "text"}
_MAY_BE_SWITCHED_OFF = ("section", "header", "footer", "hidden-text")
_SWITCHES = {
    "font-weight": formatting.BOLD,
    "font-style": formatting.ITALIC,
    "text-underline-style": formatting.UNDERLINED,
    "text-line-through-style": formatting.STRUCK,
}
_OFF = ("normal", "none", "100", "200", "300", "400", "500")


def _settings(properties: Element) -> dict[Span, bool]:
    """Asian and complex scripts have a weight and a slant of their own."""
    settings = {}
    for name, span in _SWITCHES.items():
        values = [value for script in ("", "-asian", "-complex") if (value := attribute(properties, name + script))]
        if values:
            settings[span] = any(value not in _OFF for value in values)
    if position := attribute(properties, "text-position"):
        settings[formatting.SUBSCRIPT] = position.startswith(("sub", "-"))
        settings[formatting.SUPERSCRIPT] = not position.startswith(("sub", "-", "0"))
    return settings


def _style(element: Element) -> Style:
    properties = child(element, "text-properties")
    display = "" if properties is None else attribute(properties, "display")
    settings = {} if properties is None else _settings(properties)
    return Style(attribute(element, "parent-style-name"), display == "none" if display else None, settings)


def _is_switched_off(element: Element) -> bool:
    return attribute(element, "display") in ("none", "false") or attribute(element, "is-hidden") == "true"


class _OpenDocumentWalker(Walker):
    def __init__(self, roots: Iterable[Element]) -> None:
        """`roots` hold the styles. Of two with one name, the later counts."""
        self._styles: dict[str, dict[str, Style]] = defaultdict(dict)
        for root in roots:
            for style in root.iter("{*}style"):
                self._styles[attribute(style, "family")][attribute(style, "name")] = _style(style)
        self._styles_hide = any(style.hidden for family in self._styles.values() for style in family.values())
        self.formatting_elements = ("span", "a")
        self.placeholders = {"note": FOOTNOTE, "image": IMAGE}

    def spans_in(self, element: Element, outer: Spans) -> Spans:
        if local_name(element) == "a":
            return (*outer, link_to(attribute(element, "href")))
        return with_settings(outer, style_settings(attribute(element, "style-name"), self._styles["text"]))

    def _has_hidden_style(self, element: Element) -> bool:
        """The innermost style that says anything decides, so a span may show in a hidden paragraph."""
        for holder in (element, *element.iterancestors()) if self._styles_hide else ():
            styles = self._styles[_STYLE_FAMILIES.get(local_name(holder), "")]
            hidden = style_hides(attribute(holder, "style-name"), styles)
            if hidden is not None:
                return hidden
        return False

    def is_hidden(self, element: Element) -> bool:
        name = local_name(element)
        if name in ("p", "h"):
            return any(map(_is_switched_off, element.iterfind(".//{*}hidden-paragraph")))
        if name.startswith(_MAY_BE_SWITCHED_OFF):
            return _is_switched_off(element)
        return name in _UNSEEN or (name in ("note", "line-break") and self._has_hidden_style(element))

    def text_in(self, element: Element) -> str:
        return element.text if element.text and not self._has_hidden_style(element) else ""

    def text_after(self, element: Element) -> str:
        return element.tail if element.tail and not self._has_hidden_style(element.getparent()) else ""


def read_odt(file: DocumentFile) -> Document:
    """Headers and footers, which lie among the styles, come last, each text once."""
    package = Package(file.path, "ODT")
    if _MANIFEST in package.members and b"encryption-data" in package.read(_MANIFEST):
        raise package.broken
    content = parse(package.read("content.xml"), package.name)
    styles = [parse(package.read("styles.xml"), package.name)] if "styles.xml" in package.members else []
    paragraphs = list(_OpenDocumentWalker([*styles, content]).paragraphs(content))
    for root in styles:
        paragraphs += each_once(_OpenDocumentWalker(styles).paragraphs(root))
    return file.of_formatted(paragraphs)
