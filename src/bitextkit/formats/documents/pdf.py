"""The text layer of a PDF."""

import re
import unicodedata
from dataclasses import replace

import pypdfium2

from bitextkit.core.errors import BitextkitError, counted, listed, warn
from bitextkit.core.paths import PathLike
from bitextkit.formats.inputs import DocumentFile
from bitextkit.formats.io.reading import label, read_bytes
from bitextkit.results.document import Document
from bitextkit.text.scripts import MYANMAR

# Without a map from its glyphs, a font gives control codes, private characters or question marks.
_UNMAPPED = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd\U000f0000-\U0010ffff]")
_SHAPED = re.compile(f"[{MYANMAR}\u0900-\u0dff\u1780-\u17ff]")
_PAGE_NUMBER = re.compile(r"\A\s*\d{1,4}\s*\n|\n\s*\d{1,4}\s*\Z")
_MOST_ODD = 0.05


def _is_garbled(text: str) -> bool:
    words = text.split()
    marks_first = sum(unicodedata.category(word[0])[0] == "M" for word in words)
    letters = sum(character.isalnum() or unicodedata.category(character)[0] == "M" for character in text)
    size = sum(map(len, words))
    return (
        len(_UNMAPPED.findall(text)) > _MOST_ODD * size or marks_first > _MOST_ODD * len(words) or letters < 0.25 * size
    )


def pdf_text(path: PathLike) -> str:
    """Page numbers come last, since they would interrupt sentences."""
    name = label(path)
    try:
        with pypdfium2.PdfDocument(read_bytes(path)) as document:
            pages = [
                page.get_textpage().get_text_range().replace("\r\n", "\n").replace("\ufffe", "") for page in document
            ]
    except pypdfium2.PdfiumError as error:
        raise BitextkitError(
            f"{name} cannot be opened as a PDF: {error} Save a copy without a password, or as text."
        ) from None
    if not any(map(str.strip, pages)):
        raise BitextkitError(f"{name} has no text layer ({counted(len(pages), 'page')}). Run OCR on it first.")
    text = "\n".join(pages)
    if _is_garbled(text):
        raise BitextkitError(
            f"The text layer of {name} is garbled. Use the document that it was made from, or run OCR on it."
        )
    if empty := [number for number, page in enumerate(pages, 1) if not page.strip()]:
        warn(f"{name} has no text on page {listed(empty)}. If those are scans, run OCR on them.")
    if _SHAPED.search(text):
        warn(f"PDFs often jumble the letters of this script. Check the text of {name}, or use its original.")
    numbers = [number.strip() for page in pages for number in _PAGE_NUMBER.findall(page)]
    return "\n\n".join(["\n".join(_PAGE_NUMBER.sub("", page).strip() for page in pages), *numbers])


def read_pdf(file: DocumentFile) -> Document:
    lines = file.in_unicode(pdf_text(file.path).split("\n"))
    if file.presplit:
        return file.of_paragraphs(lines)
    return replace(file.of_running_text("\n".join(lines)), spans=())
