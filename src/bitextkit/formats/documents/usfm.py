"""USFM Bibles, as verses and headings."""

import logging
import re

from bitextkit.core.errors import BitextkitError, counted

_ABOUT = re.compile(r"\\(id|ide|usfm|sts|rem|h\d?|toca?\d?)(?![\w*-])[^\n\\]*")
_NOTE = re.compile(r"\\(f|fe|ef|x|ex|fig|rq|va|vp|ca)\s(?:(?!\\(?:\1|c|v)\s).)*?\\\1\*", re.DOTALL)
_HEADING = r"(?:i?mte?|ms|mr|i?s|sr|r|d|sp|qa|cl|cd|cp)\d?"
_UNIT = re.compile(rf"\\(c|v)\s+(\S+)|\\{_HEADING}(?![\w*-])([^\n]*)")
_MARKER = re.compile(r"\|[^\\|]*(?=\\\+?[\w-]*\*)|\\\+?[\w-]*\*|\\\+?[\w-]+ ?")


def _plain(text: str) -> str:
    return _MARKER.sub("", text).replace("~", "\u00a0").replace("//", " ")


def parse_usfm(text: str, name: str) -> tuple[list[str], list[str]]:
    """Return the paragraphs, and for each its "chapter:verse" or nothing."""
    if "\\" not in text and text.strip():
        raise BitextkitError(f"{name} has no USFM markers such as \\v 1. If it is plain text, name it .txt.")
    text, notes = _NOTE.subn("", _ABOUT.sub("", text.replace("\r\n", "\n").replace("\r", "\n")))
    if notes:
        logging.getLogger("bitextkit").info(f"{name}: {counted(notes, 'note')} and cross-references were left out.")
    first, *parts = _UNIT.split(text)
    paragraphs, labels, chapter, verse = [_plain(first)], [""], "1", ""
    for kind, number, heading, body in zip(*[iter(parts)] * 4, strict=True):
        if kind:
            chapter, verse = (number, "") if kind == "c" else (chapter, f"{chapter}:{number}")
        paragraphs += [_plain(heading or ""), _plain(body)]
        labels += ["", verse]
    return paragraphs, labels
