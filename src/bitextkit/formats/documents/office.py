"""The paragraphs of DOCX and ODT files, with tracked changes accepted. A note follows its paragraph."""

import re
from collections.abc import Iterator, Mapping

from bitextkit.formats.inputs import DocumentFile
from bitextkit.formats.io.xml import Element, attribute, local_name, parse
from bitextkit.formats.io.zip_files import Package
from bitextkit.results.document import Document

_PARAGRAPHS = ("p", "h")
_BREAKS = frozenset("br cr line-break".split())
_SIGNS = {"tab": " ", "ptab": " ", "s": " ", "noBreakHyphen": "-"}
_UNSEEN = frozenset(
    "del moveFrom Fallback rt pPr tracked-changes annotation note-citation ruby-text binary-data title desc".split()
)
_MARGINS = re.compile(r"(.*/)?(header|footer)\d*\.xml")


class _Reader:
    def __init__(self, in_runs: bool, notes: Mapping[tuple[str, str], Element]) -> None:
        """`in_runs`: whether only `t` elements hold text, as in DOCX."""
        self._in_runs = in_runs
        self._notes = dict(notes)

    def _inline(self, element: Element, pieces: list[str], later: list[Element]) -> None:
        if not self._in_runs or local_name(element) == "t":
            pieces.append(element.text or "")
        for child in element:
            name = local_name(child)
            if name in _BREAKS or name in _SIGNS:
                pieces.append(_SIGNS.get(name, "\u2029"))
            elif name in _PARAGRAPHS:  # In a text box or a note.
                later.append(child)
            elif name.endswith("noteReference"):
                later += self._notes.pop((name.removesuffix("Reference"), attribute(child, "id")), ())
            elif name not in _UNSEEN:
                self._inline(child, pieces, later)
            pieces.append("" if self._in_runs else child.tail or "")

    def paragraphs(self, root: Element) -> Iterator[str]:
        waiting = [root]
        while waiting:
            element = waiting.pop()
            pieces: list[str] = []
            later: list[Element] = []
            if local_name(element) in _PARAGRAPHS:
                self._inline(element, pieces, later)
                yield from "".join(pieces).split("\u2029")
            elif local_name(element) not in _UNSEEN:
                later += element
            waiting += later[::-1]


def read_docx(file: DocumentFile) -> Document:
    """Headers and footers come last, each text once."""
    package = Package(file.path, "DOCX")
    relations = parse(package.read("_rels/.rels"), package.name) if "_rels/.rels" in package.members else ()
    parts = (
        relation.get("Target", "") for relation in relations if relation.get("Type", "").endswith("/officeDocument")
    )
    body = parse(package.read(next(parts, "word/document.xml").lstrip("/")), package.name)
    if local_name(body) != "document":
        raise package.broken
    notes = {
        (local_name(note), attribute(note, "id")): note
        for name in package.members
        if name.endswith(("/footnotes.xml", "/endnotes.xml")) and "glossary" not in name
        for note in parse(package.read(name), package.name)
    }
    reader = _Reader(True, notes)
    margins = (parse(package.read(name), package.name) for name in sorted(package.members) if _MARGINS.fullmatch(name))
    paragraphs = list(reader.paragraphs(body))
    paragraphs += dict.fromkeys(text for root in margins for text in reader.paragraphs(root))
    return file.of_paragraphs(file.in_unicode(paragraphs))


def read_odt(file: DocumentFile) -> Document:
    package = Package(file.path, "ODT")
    manifest = "META-INF/manifest.xml"
    if manifest in package.members and b"encryption-data" in package.read(manifest):
        raise package.broken
    reader = _Reader(False, {})
    paragraphs = list(reader.paragraphs(parse(package.read("content.xml"), package.name)))
    if "styles.xml" in package.members:  # Headers and footers.
        paragraphs += dict.fromkeys(reader.paragraphs(parse(package.read("styles.xml"), package.name)))
    return file.of_paragraphs(file.in_unicode(paragraphs))
