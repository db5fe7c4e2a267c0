"""The paragraphs of an EPUB, in its reading order."""

import posixpath
from urllib.parse import unquote

from bitextkit.core.errors import BitextkitError
from bitextkit.formats.documents.html import read_page
from bitextkit.formats.inputs import DocumentFile
from bitextkit.formats.io.decoding import decoded
from bitextkit.formats.io.xml import parse
from bitextkit.formats.io.zip_files import Package
from bitextkit.results.document import Document

_ENCRYPTION = "META-INF/encryption.xml"


def read_epub(file: DocumentFile) -> Document:
    package = Package(file.path, "EPUB")

    def attributes(member: str, tag: str) -> list[dict[str, str]]:
        return [dict(element.attrib) for element in parse(package.read(member), package.name).iter(f"{{*}}{tag}")]

    index = next((root.get("full-path", "") for root in attributes("META-INF/container.xml", "rootfile")), "")
    items = {item.get("id"): item for item in attributes(index, "item")}
    locks = attributes(_ENCRYPTION, "CipherReference") if _ENCRYPTION in package.members else []
    locked = {unquote(lock.get("URI", "")) for lock in locks}
    paragraphs = []
    for reference in attributes(index, "itemref"):
        item = items.get(reference.get("idref"), {})
        if not _is_markup(item):  # A picture may be a page, with a page of text to fall back on.
            item = items.get(item.get("fallback"), item)
        if not _is_markup(item):
            continue
        chapter = posixpath.normpath(posixpath.join(posixpath.dirname(index), unquote(item.get("href", ""))))
        if chapter in locked:
            raise BitextkitError(f"{package.name} is copy-protected, so its text cannot be read. Use an open copy.")
        text = "".join(decoded([package.read(chapter)], f"{package.name} ({chapter})", None))
        paragraphs += read_page(text, with_title=False).paragraphs
    return file.of_formatted(paragraphs)


def _is_markup(item: dict[str, str]) -> bool:
    media_type = item.get("media-type", "text/html")
    return "xml" in media_type or media_type.startswith("text/")
