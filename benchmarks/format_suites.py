"""Every reader and writer, on the usual size and on ten times as much."""

import sys
import time
from html import escape
from pathlib import Path

from measure import table

import bitextkit as bk
from bitextkit.formats.io.reading import read_lines

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from made_up_files import docx, epub, odt, pdf

BITEXTS = ("tsv", "joint", "lines", "csv", "xlsx", "jsonl", "tmx", "xliff", "xliff2", "po", "xces")


def _seconds(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return f"{time.perf_counter() - start:.2f}"


def _documents(lines):
    paragraphs = [escape(line) for line in lines]
    page = "".join(f"<p>{text}</p>" for text in paragraphs)
    times = [f"{n // 3600:02}:{n // 60 % 60:02}:{n % 60:02}" for n in range(len(lines) + 1)]
    plain = [line.encode("ascii", "ignore").decode().translate(dict.fromkeys(b"()\\"))[:100] for line in lines]
    texts = {
        "txt": "\n\n".join(lines),
        "md": "\n\n".join(lines),
        "html": page,
        "srt": "".join(f"{n + 1}\n{times[n]},000 --> {times[n + 1]},000\n{line}\n\n" for n, line in enumerate(lines)),
        "usfm": "".join(f"\\v {n + 1} {line}\n" for n, line in enumerate(lines)),
    }
    return {kind: text.encode() for kind, text in texts.items()} | {
        "docx": docx("".join(f"<p><r><t>{text}</t></r></p>" for text in paragraphs)),
        "odt": odt(page),
        "epub": epub(page),
        "pdf": pdf(*(plain[n : n + 50] for n in range(0, len(lines), 50))),
    }


def formats(options):
    sides = [read_lines(options.data / f"corpora/hansards-en-fr/train.{side}.gz") for side in ("src", "tgt")]
    path = options.scratch / "bitext"

    def bitext_costs(format, size):
        bitext = bk.Bitext.from_lines(*(lines[:size] for lines in sides))
        files = [f"{path}.src", f"{path}.tgt"] if format == "lines" else [path]
        return _seconds(bitext.write, path, format), _seconds(bk.read_bitext, *files, format=format)

    def document_costs(size):
        for kind, content in _documents(sides[0][:size]).items():
            (file := path.with_suffix(f".{kind}")).write_bytes(content)
            yield kind, _seconds(bk.read_document, file)

    # The first size only loads the libraries.
    rows = (
        [name, *[cell for size in (10, 10_000, 100_000) for cell in bitext_costs(name, size)][2:]] for name in BITEXTS
    )
    table("Bitexts", ["Format", "Write 10,000 pairs", "Read", "Write 100,000", "Read"], rows)
    _, small, large = (dict(document_costs(size)) for size in (10, 5000, 50_000))
    rows = [[kind, small[kind], large[kind]] for kind in small]
    table("Documents", ["Format", "5,000 paragraphs", "50,000"], rows)
