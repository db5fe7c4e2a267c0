"""The paragraphs of a PDF, what was set aside, and the reasons to refuse one."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

import playa
from playa.exceptions import PDFEncryptionError

from bitextkit.core.errors import BitextkitError, counted, listed, warn
from bitextkit.core.paths import PathLike
from bitextkit.formats.documents.pdf.columns import find_columns, in_reading_order
from bitextkit.formats.documents.pdf.content.drawing import read_drawing
from bitextkit.formats.documents.pdf.content.fonts import UNKNOWN, Typeface
from bitextkit.formats.documents.pdf.content.tags import read_tags
from bitextkit.formats.documents.pdf.furniture import CONTENTS, find_furniture
from bitextkit.formats.documents.pdf.lines import Line, page_lines, without_marks
from bitextkit.formats.documents.pdf.marks import cut_item_marks, with_notes_in_place
from bitextkit.formats.documents.pdf.paragraphs import Paragraph, at_sentence_ends, find_paragraphs, usual_leading
from bitextkit.formats.inputs import DocumentFile
from bitextkit.formats.io.reading import label, read_bytes
from bitextkit.results.document import Document, SetAside
from bitextkit.text.splitting.line_ends import LineJoiner

CODE = "code"

_UNMAPPED = re.compile(f"[{UNKNOWN}\ue000-\uf8ff\U000f0000-\U0010ffff]")
# These vowels are drawn before their consonant and typed after it.
_LEADING_VOWELS = "िিেৈਿિେெேைെേൈෙេែៃ"
_LEADER = re.compile(r"(?: ?[.·…_]){3,} ?")
_PROMPT = re.compile(r"\$ [a-z./][\w./-]+ .*(?:--?[a-z]|/\w)")
_MOST_ODD = 0.05
_SAMPLED_LETTERS = 200_000
_REMEDY = "Use the document that it was made from, or run OCR on it."

# Without a handler, Python would print playa's remarks on flaws that it has worked around.
logging.getLogger("playa").addHandler(logging.NullHandler())


class PdfText(NamedTuple):
    paragraphs: list[str]
    set_aside: list[SetAside]


def _read_pages(content: bytes, name: str) -> list[list[Line]]:
    if b"%PDF-" not in content[:1024]:
        raise BitextkitError(f"{name} cannot be opened as a PDF: it is some other kind of file. Check its name.")
    damaged = BitextkitError(f"{name} cannot be opened as a PDF: it is damaged or cut short. Get another copy.")
    typefaces: dict[Any, Typeface] = {}
    pages = []
    damaged_pages = []
    pictures = []
    try:
        document = playa.Document(content)
        tags = read_tags(document)
        for number, page in enumerate(document.pages, 1):
            drawing = read_drawing(page, typefaces)
            pages.append(page_lines(drawing, number, tags.get(page.pageid, {})))
            if drawing.is_damaged:
                damaged_pages.append(number)
            elif drawing.has_picture and not pages[-1]:
                pictures.append(number)
    except PDFEncryptionError:
        raise BitextkitError(f"{name} cannot be opened without its password. Save a copy that has none.") from None
    except MemoryError:
        raise
    except Exception as error:  # playa meets a broken object with whatever error its use gives.
        raise damaged from error
    is_cut_short = b"%%EOF" not in content.rstrip(b"\0 \r\n")[-1024:]
    if not pages or (not any(pages) and (damaged_pages or is_cut_short)):
        raise damaged
    if damaged_pages:
        warn(f"{name} is damaged on page {listed(damaged_pages)}, so text may be missing there. Get another copy.")
    elif is_cut_short:
        warn(f"{name} seems to be cut short, so text may be missing. Get another copy.")
    if pictures and any(pages):
        warn(f"{name} has no text on page {listed(pictures)}. If those are scans, run OCR on them.")
    return pages


def _is_in_drawing_order(text: str) -> bool:
    # Zawgyi types Myanmar's vowel first too, but it can be converted. It is told by the sign that it has for the asat.
    vowels = _LEADING_VOWELS + ("\u1031" if text.count("\u103a") > text.count("\u1039") else "")
    misplaced = sum(text.count(f" {vowel}") for vowel in vowels)
    return misplaced > max(2, _MOST_ODD * sum(map(text.count, vowels)))


def _check_text(pages: list[list[Line]], name: str) -> None:
    text = " ".join(without_marks(line.text) for lines in pages for line in lines)
    if not text:
        raise BitextkitError(f"{name} has no text layer ({counted(len(pages), 'page')}). Run OCR on it first.")
    if len(_UNMAPPED.findall(text)) > _MOST_ODD * len(text):
        raise BitextkitError(f"The text layer of {name} is garbled: its fonts do not name their letters. {_REMEDY}")
    if _is_in_drawing_order(text):
        raise BitextkitError(
            f"The text layer of {name} is garbled: its letters are in the order of drawing, not of reading. {_REMEDY}"
        )
    sample = _LEADER.sub("", text[:: len(text) // _SAMPLED_LETTERS + 1]).replace(" ", "")
    letters = sum(count for letter, count in Counter(sample).items() if unicodedata.category(letter)[0] in "LMN")
    if letters < 0.25 * len(sample):
        raise BitextkitError(f"The text layer of {name} is garbled: it has signs in place of letters. {_REMEDY}")
    if unknown := [number for number, lines in enumerate(pages, 1) if any(UNKNOWN in line.text for line in lines)]:
        warn(f"{name} does not name some of its letters on page {listed(unknown)}. They are read as {UNKNOWN}.")


def _body_size(pages: list[list[Line]]) -> float:
    widths: Counter[float] = Counter()
    for lines in pages:
        for line in lines:
            widths[round(line.size, 1)] += len(line.text)
    return widths.most_common(1)[0][0]


def _mark_code(pages: list[list[Line]]) -> None:
    """Leave `is_monospaced` only on lines that may be code: a typewriter's letters are also used for prose."""
    lines = [line for page in pages for line in page]
    monospaced = sum(len(line.text) for line in lines if line.is_monospaced)
    is_typescript = monospaced > 0.8 * sum(len(line.text) for line in lines)
    for is_monospaced, group in groupby(lines, key=lambda line: line.is_monospaced):
        passage = list(group)
        if is_monospaced and (is_typescript or _is_prose(" ".join(line.text for line in passage))):
            for line in passage:
                line.is_monospaced = False
    for line in lines:
        line.is_monospaced |= bool(_PROMPT.match(line.text))


def _is_prose(text: str) -> bool:
    words = text.split()
    plain_words = sum(word.strip(".,;:!?“”\"'()").replace("-", "").isalpha() and word[0] != "-" for word in words)
    return len(words) > 5 and plain_words > 0.9 * len(words) and text[0].isupper() and text[-1] in '.!?”"'


def _texts(paragraph: Paragraph) -> list[str]:
    texts = ((without_marks(line.text).strip(), line.ends_in_blank) for line in paragraph)
    return [text + " " if ends_in_blank else text for text, ends_in_blank in texts if text]


def _furniture_entries(lines: list[Line], furniture: dict[Line, str]) -> Iterator[SetAside]:
    """An entry of the contents is one row, with its page number."""
    rows = groupby((line for line in lines if line in furniture), lambda line: (furniture[line], round(line.baseline)))
    for (reason, _), row in rows:
        texts = [without_marks(line.text) for line in row]
        for text in [_LEADER.sub(" … ", " ".join(texts)).strip()] if reason == CONTENTS else texts:
            yield SetAside(text, reason)


def pdf_text(path: PathLike, presplit: bool = False) -> PdfText:
    """Return the paragraphs in reading order. Running heads, page numbers, contents and code are set aside.

    With `presplit`, a line that ends a sentence also ends its paragraph.
    """
    name = label(path)
    pages = _read_pages(read_bytes(path), name)
    _check_text(pages, name)
    body_size = _body_size(pages)
    leading = usual_leading(pages, body_size)
    furniture = find_furniture(pages, leading * body_size, body_size)
    if len(furniture) == sum(map(len, pages)):
        furniture = {}
    set_aside = [(lines[0].page, entry) for lines in pages for entry in _furniture_entries(lines, furniture)]
    pages = [in_reading_order([line for line in lines if line not in furniture]) for lines in pages]
    _mark_code(pages)
    for lines in pages:
        find_columns(lines)
    prose = []
    for paragraph in find_paragraphs([line for lines in pages for line in lines], leading, body_size):
        if all(line.is_monospaced for line in paragraph):
            set_aside += [(line.page, SetAside(without_marks(line.text), CODE)) for line in paragraph]
        else:
            prose.append(paragraph)
    prose = with_notes_in_place(prose, body_size, set_aside)
    cut_item_marks(prose, body_size, set_aside)
    if presplit:
        prose = [part for paragraph in prose for part in at_sentence_ends(paragraph)]
    texts = list(map(_texts, prose))
    joiner = LineJoiner(texts)
    set_aside.sort(key=lambda entry: entry[0])
    return PdfText([joiner.join(lines) for lines in texts if lines], [entry for _, entry in set_aside])


def read_pdf(file: DocumentFile) -> Document:
    paragraphs, set_aside = pdf_text(file.path, file.presplit)
    return replace(file.of_paragraphs(file.in_unicode(paragraphs)), set_aside=set_aside)
