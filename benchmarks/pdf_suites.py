"""How many sentences come whole out of a PDF, beside poppler's pdftotext, and what reading costs."""

import re
import shutil
import subprocess
import sys
import textwrap
import time
import unicodedata
from pathlib import Path

import playa
from measure import table
from printed_pdfs import Book, blocks_of, print_with_chromium, print_with_libreoffice

import bitextkit as bk
from bitextkit.formats.io.reading import read_lines

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from made_up_pdfs import column, drawn, show

# The sentences, the font and the number of columns.
PRINTED = {
    "Filipino": ("retrieval/ntrex-fil-eng.src", "Noto Sans", 3),
    "Russian": ("running-text/rus.gz", "Noto Serif", 2),
    "Arabic": ("running-text/arb.gz", "Noto Naskh Arabic", 3),
    "Urdu": ("retrieval/ntrex-urd-eng.src", "Noto Nastaliq Urdu", 2),
    "Hindi": ("running-text/hin.gz", "Noto Serif Devanagari", 1),
    "Myanmar": ("retrieval/ntrex-mya-eng.src", "Noto Sans Myanmar", 2),
    "Thai": ("retrieval/ntrex-tha-eng.src", "Noto Sans Thai", 1),
    "Chinese": ("retrieval/ntrex-zho-eng.src", "Noto Sans CJK SC", 3),
}
_SHORTEST = 50  # Bytes of a sentence that counts.
_SPACED_SCRIPT = "[\u0600-\u0dff]"


def _spelling(sentence):
    """Keep letters, marks, digits and hyphens, and the blanks between Arabic or Indic letters."""
    text = unicodedata.normalize("NFKC", sentence).lower().replace("‐", "-").replace("_", "")
    text = re.sub(f"(?<={_SPACED_SCRIPT}) +(?={_SPACED_SCRIPT})", "_", text)
    return "".join(letter for letter in text if letter in "-_" or unicodedata.category(letter)[0] in "LMN")


def _share_whole(sentences, paragraphs):
    wanted = set(map(_spelling, bk.split_sentences("\n\n".join(paragraphs))))
    wanted = {spelling for spelling in wanted if len(spelling.encode()) >= _SHORTEST}
    return len(wanted.intersection(map(_spelling, sentences))) / len(wanted)


def _pdftotext(path, paragraphs, options):
    if not options.peers:
        return "-"
    text = subprocess.run(["pdftotext", path, "-"], check=True, capture_output=True, encoding="utf-8").stdout
    return f"{_share_whole(bk.split_sentences(text), paragraphs):.3f}"


def accuracy(options):
    def rows():
        for path in sorted((options.data / "documents/pdf").glob("*.pdf")):
            paragraphs = read_lines(path.with_suffix(".txt.gz"))
            ours = _share_whole(bk.read_document(path), paragraphs)
            yield path.stem, f"{ours:.3f}", _pdftotext(path, paragraphs, options)

    table("PDF: sentences that come out whole", ["Book", "bitextkit", "pdftotext"], rows())


def printed(options):
    from playwright.sync_api import sync_playwright

    path = options.scratch / "printed.pdf"

    def rows(page):
        for language, (sentences, font, columns) in PRINTED.items():
            blocks = blocks_of(list(read_lines(options.data / sentences))[1500:1700])
            book = Book(blocks, font, columns, is_right_to_left=language in ("Arabic", "Urdu"))
            for program in ("Chromium", "LibreOffice"):
                shares = []
                for tagged in (True, False):
                    if program == "Chromium":
                        print_with_chromium(book, path, tagged, page)
                    else:
                        print_with_libreoffice(book, path, tagged)
                    shares.append(f"{_share_whole(bk.read_document(path), book.paragraphs):.3f}")
                yield language, columns, program, *shares, _pdftotext(path, book.paragraphs, options)

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        table("PDF: printed books", ["Language", "Columns", "Program", "Tagged", "Untagged", "pdftotext"], rows(page))


def _cost_cells(path):
    start = time.process_time()
    bk.read_document(path)
    seconds = time.process_time() - start
    with playa.open(path) as document:
        pages = len(document.pages)
    return f"{pages:,}", f"{1000 * seconds / pages:.1f}"


def speed(options):
    books = sorted((options.data / "documents/pdf").glob("*.pdf"))
    bk.read_document(books[0])  # Loads the libraries.
    rows = [[path.stem, *_cost_cells(path)] for path in books]
    text = " ".join(read_lines(options.data / "corpora/hansards-en-fr/train.src.gz")[:100_000])
    lines = [line for start in range(0, len(text), 900) for line in (*textwrap.wrap(text[start : start + 900], 95), "")]
    for count in (200, 2000):
        pages = [
            show(f"Debates {page + 1}", 50, 40) + column(lines[50 * page : 50 * page + 50]) for page in range(count)
        ]
        path = options.scratch / "long.pdf"
        path.write_bytes(drawn(*pages))
        rows.append(["made of Hansards", *_cost_cells(path)])
    table("PDF: time to read and split", ["Book", "Pages", "CPU ms a page"], rows)
