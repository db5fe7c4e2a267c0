"""USFM Bibles, as verses and headings."""

import logging
import re

from bitextkit.core.errors import BitextkitError, counted
from bitextkit.formats.inputs import DocumentFile
from bitextkit.results.document import Document

_HEADINGS = r"i?mte?|ms|mr|i?s|sr|r|d|sp|sd|qa|cl|cd|cp|i(?:p[iqrc]?|m[iq]?|q|b|li|ot?|ex|e)"
_PARAGRAPHS = r"p[ormcih]?|pm[ocr]|mi?|nb|cls|b|q[rcmd]?|l[hfi]|lim|lit|tr"
_UNIT = re.compile(
    rf"""\\(?: c\s+(?P<chapter>[^\s\\]+) | v\s+(?P<verse>[^\s\\]+) | (?P<sidebar>esbe?)
             | (?P<heading>{_HEADINGS})\d? | (?:{_PARAGRAPHS})\d? )(?![\w*-])""",
    re.VERBOSE,
)
# Files that were written without line ends have these up to the next unit.
_METADATA = re.compile(
    r"\\(?:id|ide|usfm|sts|rem|restore|periph|h\d?|toca?\d?)(?![\w*-])"
    rf"(?:(?!\\(?:c|v|{_HEADINGS}|{_PARAGRAPHS})\d?\s)[^\n])*"
)
_NOTE = re.compile(r"\\(f|fe|ef|x|ex|fig|rq)\s(?:(?!\\(?:\1|c|v)\s).)*?\\\1\*", re.DOTALL)
_LABEL = re.compile(r"\\(va|vp|ca|cat|fm)\s[^\\]*\\\1\*")
_CELL = re.compile(r"\\t[hc][rc]?\d(-\d)?")
_MARKER = re.compile(r"\|[^\\|]*(?=\\\+?[\w-]*\*)|\\\+?[\w-]*\*|\\\+?[\w-]+ ?")


def _plain(text: str) -> str:
    return _MARKER.sub("", _CELL.sub(" ", text)).replace("~", "\u00a0").replace("//", " ")


def _labelled_paragraphs(text: str) -> tuple[list[str], list[str]]:
    """A verse stays one paragraph over lines of poetry, and goes on after a heading or a sidebar."""
    units = list(_UNIT.finditer(text))
    starts = [*(unit.start() for unit in units), len(text)]
    paragraphs = [[text[: starts[0]]]]
    labels = [""]
    chapter = "1"
    verse = ""
    in_sidebar = False
    for unit, stop in zip(units, starts[1:], strict=True):
        if unit["chapter"]:
            chapter = unit["chapter"]
            verse = ""
        elif unit["verse"]:
            verse = f"{chapter}:{unit['verse']}"
        if unit["chapter"] or unit["verse"] or unit["sidebar"]:
            in_sidebar = unit["sidebar"] == "esb"
        label = "" if unit["heading"] or in_sidebar else verse
        if not label or label != labels[-1]:
            paragraphs.append([])
            labels.append(label)
        paragraphs[-1].append(text[unit.end() : stop])
    return [_plain(" ".join(pieces)) for pieces in paragraphs], labels


def read_usfm(file: DocumentFile) -> Document:
    """Each verse is a paragraph with the label "chapter:verse", and each other paragraph has no label."""
    text = file.text.replace("\r\n", "\n").replace("\r", "\n")
    if "\\" not in text and text.strip():
        raise BitextkitError(f"{file.label} has no USFM markers such as \\v 1. If it is plain text, name it .txt.")
    text, notes = _NOTE.subn("", _LABEL.sub("", _METADATA.sub("", text)))
    if notes:
        logging.getLogger("bitextkit").info(
            f"{file.label}: {counted(notes, 'note')} and cross-references were left out."
        )
    paragraphs, labels = _labelled_paragraphs(text)
    return file.of_paragraphs(paragraphs, labels)
