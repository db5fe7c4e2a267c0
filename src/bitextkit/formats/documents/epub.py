"""The paragraphs of an EPUB, in its reading order."""

import posixpath
from urllib.parse import unquote

from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike
from bitextkit.formats.documents.html import read_page
from bitextkit.formats.io.reading import decoded
from bitextkit.formats.io.xml import parse
from bitextkit.formats.io.zip_files import Package


def epub_paragraphs(path: PathLike) -> list[str]:
    package, paragraphs = Package(path, "EPUB"), []

    def attributes(member: str, tag: str) -> list[dict[str, str]]:
        return [dict(element.attrib) for element in parse(package.read(member), package.name).iter(f"{{*}}{tag}")]

    index = next((root.get("full-path", "") for root in attributes("META-INF/container.xml", "rootfile")), "")
    files = {item.get("id"): unquote(item.get("href", "")) for item in attributes(index, "item")}
    locks = attributes(name, "CipherReference") if (name := "META-INF/encryption.xml") in package.members else []
    for item in attributes(index, "itemref"):
        chapter = posixpath.normpath(posixpath.join(posixpath.dirname(index), files.get(item.get("idref"), "")))
        if any(unquote(lock.get("URI", "")) == chapter for lock in locks):
            raise BitextkitError(f"{package.name} is copy-protected, so its text cannot be read. Use an open copy.")
        text = "".join(decoded([package.read(chapter)], f"{package.name} ({chapter})", None))
        paragraphs += read_page(text, with_title=False).paragraphs
    return paragraphs
