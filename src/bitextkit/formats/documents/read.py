"""Reading documents: one file, or all those in a folder."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from bitextkit.core.errors import BitextkitError, check_choice
from bitextkit.core.paths import PathLike
from bitextkit.core.progress import track
from bitextkit.formats.bitexts.bucc import read_bucc
from bitextkit.formats.bitexts.read import WHOLE_FILES, named_format
from bitextkit.formats.documents.subtitles import parse_subtitles
from bitextkit.formats.documents.usfm import parse_usfm
from bitextkit.formats.io.reading import extension, label, read_paged_lines, read_text
from bitextkit.results.document import Document, paged_documents
from bitextkit.text.languages import language_tag
from bitextkit.text.paragraphs import unwrap
from bitextkit.text.sentences import split_sentences
from bitextkit.text.zawgyi import in_unicode

# Read as plain text, these would fill the corpus with markup.
_OLD = frozenset("doc rtf xls ppt pptx pages".split())
_PACKAGED = ("docx", "odt", "epub")
_HTML, _MARKDOWN, _USFM = ("html", "htm", "xhtml"), ("md", "markdown"), ("usfm", "sfm")
_BLANKS = re.compile(r"[ \t\n\r\f\u2029]+")
_OPENS_AS_HTML = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html[\s>])", re.IGNORECASE)
_LITTER = frozenset(["thumbs.db", "desktop.ini", "__macosx"])


def _of_paragraphs(paragraphs: Sequence[str], labels: Sequence[str], plain: Document, presplit: bool) -> Document:
    """`plain` has the name, the path and the language."""
    texts = [_BLANKS.sub(" ", unwrap(paragraph.strip())) for paragraph in paragraphs]
    labels, texts = [own for own, text in zip(labels, texts, strict=False) if text], list(filter(None, texts))
    if presplit:
        return replace(plain, sentences=texts, labels=labels)
    document = split_sentences("\n\n".join(texts), language=plain.language, name=plain.name, path=plain.path)
    sizes = np.diff([*document.paragraph_starts, len(document)]).tolist()
    return replace(
        document, spans=(), labels=[own for own, size in zip(labels, sizes, strict=False) for _ in range(size)]
    )


def _packaged(path: PathLike, kind: str) -> list[str]:
    from bitextkit.formats.documents import epub, office

    return {"docx": office.docx_paragraphs, "odt": office.odt_paragraphs, "epub": epub.epub_paragraphs}[kind](path)


def _pdf_lines(path: PathLike) -> list[str]:
    from bitextkit.formats.documents.pdf import pdf_text

    return pdf_text(path).split("\n")


def _of_text(text: str, kind: str, plain: Document, presplit: bool) -> Document:
    if kind in ("srt", "vtt"):
        return replace(parse_subtitles(text, plain.path, plain.language), name=plain.name)
    if kind in _USFM or text.startswith("\\id "):
        return _of_paragraphs(*parse_usfm(text, plain.path), plain, presplit)
    if kind in _MARKDOWN:
        from bitextkit.formats.documents.markdown import markdown_paragraphs

        return _of_paragraphs(markdown_paragraphs(text), (), plain, presplit)
    if kind in _HTML or _OPENS_AS_HTML.match(text):
        from bitextkit.formats.documents.html import read_page

        page = read_page(text)
        return replace(_of_paragraphs(page.paragraphs, (), plain, presplit), markup=page.markup, date=page.date)
    return split_sentences(text, language=plain.language, name=plain.name, path=plain.path)


def read_document(
    path: PathLike, *, presplit: bool = False, language: str | None = None, encoding: str | None = None, name: str = ""
) -> Document:
    """Read text, Markdown, HTML, DOCX, ODT, EPUB, PDF, subtitles or USFM, and split it into sentences.

    With `presplit`, each line of a text file is one, or each paragraph of a DOCX, ODT or EPUB file.
    """
    kind, plain = extension(path), Document((), label(name or Path(path).name), label(path), language_tag(language))
    if kind in (*_PACKAGED, "pdf"):
        texts = _pdf_lines(path) if kind == "pdf" else _packaged(path, kind)
        texts = texts if encoding else in_unicode(texts, plain.path)
        if kind == "pdf" and not presplit:
            return replace(_of_text("\n".join(texts), "txt", plain, presplit), spans=())
        return _of_paragraphs(texts, (), plain, presplit)
    if presplit and kind not in ("srt", "vtt"):
        return replace(plain, sentences=read_paged_lines(path, encoding))
    if kind in _OLD or kind == "xml":
        raise BitextkitError(f"{plain.path} is in a format that cannot be read. Save it as DOCX, ODT or text first.")
    if named_format(path) in WHOLE_FILES and kind != "csv":
        raise BitextkitError(f'{plain.path} holds both languages. Take it apart with "bitextkit convert --to lines".')
    return _of_text(read_text(path, encoding), kind, plain, presplit)


def _is_litter(relative: Path) -> bool:
    return any(part.startswith((".", "~$")) or part.endswith("~") or part.lower() in _LITTER for part in relative.parts)


def passed_over(folder: PathLike) -> list[str]:
    """Return the files and folders that `list_files` always leaves out."""
    found = (path.relative_to(folder) for path in sorted(Path(folder).rglob("*")))
    return [label(own) for own in found if _is_litter(own) and not _is_litter(own.parent)]


def list_files(folder: PathLike, glob: str | None = None) -> list[Path]:
    """Return the files below `folder` in a fixed order, without hidden files, backups and lock files."""
    root = Path(folder)
    try:
        found = sorted(
            path for path in root.rglob(glob or "*") if not path.is_dir() and not _is_litter(path.relative_to(root))
        )
    except (ValueError, NotImplementedError):
        raise BitextkitError(f'"{glob}" is not a pattern for files inside a folder. Use one like "*.txt".') from None
    if not found:
        raise BitextkitError(f"{folder} has no files{f' that match {glob}' if glob else ''}. Check the path.")
    return found


def read_documents(
    path: PathLike,
    *,
    glob: str | None = None,
    presplit: bool = False,
    format: str = "text",
    language: str | None = None,
    encoding: str | None = None,
    on_error: Callable[[BitextkitError], None] | None = None,
) -> list[Document]:
    """Read every file in a folder and its subfolders, or those that match `glob`. A file stands for itself.

    The `format` "bucc" is an id, a tab and a sentence on each line. With `on_error`, a file in the folder that
    cannot be read is reported to it and passed over.
    """
    check_choice(format, ("text", "bucc"), "format for documents")
    reader = read_bucc if format == "bucc" else partial(read_document, presplit=presplit)
    read = partial(reader, language=language_tag(language), encoding=encoding)
    if not Path(path).is_dir():
        return paged_documents([read(path)])
    errors = []

    def readable() -> Iterator[Document]:
        for file in track(list_files(path, glob), f"Reading {path}"):
            try:
                yield read(file, name=file.relative_to(path).as_posix())
            except BitextkitError as error:
                if not on_error:
                    raise
                errors.append(error)
                on_error(error)

    if not (documents := paged_documents(readable())):
        raise errors[0]
    return documents
