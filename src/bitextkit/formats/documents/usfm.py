"""USFM Bibles, as verses and headings."""

import logging
import re

from bitextkit.core.errors import BitextkitError, counted
from bitextkit.formats.inputs import DocumentFile
from bitextkit.results.document import Document

_ABOUT = re.compile(r"\\(id|ide|usfm|sts|rem|h\d?|toca?\d?)(?![\w*-])[^\n\\]*")
_NOTE = re.compile(r"\\(f|fe|ef|x|ex|fig|rq|va|vp|ca)\s(?:(?!\\(?:\1|c|v)\s).)*?\\\1\*", re.DOTALL)
_HEADING = r"(?:i?mte?|ms|mr|i?s|sr|r|d|sp|qa|cl|cd|cp)\d?"
_UNIT = re.compile(rf"\\(c|v)\s+(\S+)|\\{_HEADING}(?![\w*-])([^\n]*)")
_MARKER = re.compile(r"\|[^\\|]*(?=\\\+?[\w-]*\*)|\\\+?[\w-]*\*|\\\+?[\w-]+ ?")


def _plain(text: str) -> str:
    return _MARKER.sub("", text).replace("~", "\u00a0").replace("//", " ")


def read_usfm(file: DocumentFile) -> Document:
    """Each verse is a paragraph with the label "chapter:verse", and each heading one without a label."""
    text = file.text.replace("\r\n", "\n").replace("\r", "\n")
    if "\\" not in text and text.strip():
        raise BitextkitError(f"{file.label} has no USFM markers such as \\v 1. If it is plain text, name it .txt.")
    text, notes = _NOTE.subn("", _ABOUT.sub("", text))
    if notes:
        logging.getLogger("bitextkit").info(
            f"{file.label}: {counted(notes, 'note')} and cross-references were left out."
        )
    opening, *parts = _UNIT.split(text)
    paragraphs = [_plain(opening)]
    labels = [""]
    chapter = "1"
    verse = ""
    for start in range(0, len(parts), _UNIT.groups + 1):
        marker, number, heading, body = parts[start : start + _UNIT.groups + 1]
        if marker == "c":
            chapter = number
            verse = ""
        elif marker == "v":
            verse = f"{chapter}:{number}"
        paragraphs += [_plain(heading or ""), _plain(body)]
        labels += ["", verse]
    return file.of_paragraphs(paragraphs, labels)
