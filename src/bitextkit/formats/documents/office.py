"""The paragraphs of DOCX and ODT files, with tracked changes accepted. A note follows its paragraph."""

import re
from collections.abc import Iterator, Mapping

from bitextkit.core.paths import PathLike
from bitextkit.formats.io.xml import Element, local_name, parse
from bitextkit.formats.io.zip_files import Package

_PARAGRAPHS = ("p", "h")
_BREAKS = frozenset("br cr line-break".split())
_SIGNS = {"tab": " ", "ptab": " ", "s": " ", "noBreakHyphen": "-"}
_UNSEEN = frozenset(
    "del moveFrom Fallback rt pPr tracked-changes annotation note-citation ruby-text binary-data title desc".split()
)
_MARGINS = re.compile(r"(.*/)?(header|footer)\d*\.xml")


def _attribute(element: Element, name: str) -> str:
    return next((value for key, value in element.items() if key.rpartition("}")[2] == name), "")


class _Reader:
    def __init__(self, in_runs: bool, notes: Mapping[tuple[str, str], Element]) -> None:
        """`in_runs`: whether only `t` elements hold text, as in DOCX."""
        self._in_runs, self._notes = in_runs, dict(notes)

    def _inline(self, element: Element, pieces: list[str], later: list[Element]) -> None:
        if not self._in_runs or local_name(element) == "t":
            pieces.append(element.text or "")
        for child in element:
            if (name := local_name(child)) in _BREAKS or name in _SIGNS:
                pieces.append(_SIGNS.get(name, "\u2029"))
            elif name in _PARAGRAPHS:  # In a text box or a note.
                later.append(child)
            elif name.endswith("noteReference"):
                later += self._notes.pop((name.removesuffix("Reference"), _attribute(child, "id")), ())
            elif name not in _UNSEEN:
                self._inline(child, pieces, later)
            pieces.append("" if self._in_runs else child.tail or "")

    def paragraphs(self, root: Element) -> Iterator[str]:
        waiting = [root]
        while waiting:
            element, pieces, later = waiting.pop(), list[str](), list[Element]()
            if local_name(element) in _PARAGRAPHS:
                self._inline(element, pieces, later)
                yield from "".join(pieces).split("\u2029")
            elif local_name(element) not in _UNSEEN:
                later += element
            waiting += later[::-1]


def docx_paragraphs(path: PathLike) -> list[str]:
    """Headers and footers come last, each text once."""
    package = Package(path, "DOCX")
    relations = parse(package.read("_rels/.rels"), package.name) if "_rels/.rels" in package.members else ()
    parts = (
        relation.get("Target", "") for relation in relations if relation.get("Type", "").endswith("/officeDocument")
    )
    body = parse(package.read(next(parts, "word/document.xml").lstrip("/")), package.name)
    if local_name(body) != "document":
        raise package.broken
    notes = {
        (local_name(note), _attribute(note, "id")): note
        for name in package.members
        if name.endswith(("/footnotes.xml", "/endnotes.xml")) and "glossary" not in name
        for note in parse(package.read(name), package.name)
    }
    reader = _Reader(True, notes)
    margins = (parse(package.read(name), package.name) for name in sorted(package.members) if _MARGINS.fullmatch(name))
    return [*reader.paragraphs(body), *dict.fromkeys(text for root in margins for text in reader.paragraphs(root))]


def odt_paragraphs(path: PathLike) -> list[str]:
    package, reader = Package(path, "ODT"), _Reader(False, {})
    if b"encryption-data" in (package.read(name) if (name := "META-INF/manifest.xml") in package.members else b""):
        raise package.broken
    body = reader.paragraphs(parse(package.read("content.xml"), package.name))
    margins = (
        reader.paragraphs(parse(package.read("styles.xml"), package.name)) if "styles.xml" in package.members else ()
    )
    return [*body, *dict.fromkeys(margins)]
