"""Reading documents: one file, or all those in a folder."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from bitextkit.core.document import Document
from bitextkit.core.errors import BitextkitError, check_choice
from bitextkit.core.progress import track
from bitextkit.core.result import PathLike
from bitextkit.formats.files import extension, label, read_lines, read_text
from bitextkit.formats.pairs import read_bucc
from bitextkit.formats.subtitles import parse_subtitles
from bitextkit.text.languages import language_tag
from bitextkit.text.sentences import split_sentences

# Read as plain text, these would fill the corpus with markup.
_NOT_PLAIN = frozenset("doc docx epub odt pdf rtf tmx xlf xliff xls xlsx xml".split())
_HTML = ("html", "htm", "xhtml")
_OPENS_AS_HTML = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html[\s>])", re.IGNORECASE)
_LITTER = frozenset(["thumbs.db", "desktop.ini", "__macosx"])


def read_document(
    path: PathLike, *, presplit: bool = False, language: str | None = None, encoding: str | None = None, name: str = ""
) -> Document:
    """Read plain text, HTML or subtitles, and split them into sentences. With `presplit`, each line of text is one."""
    if extension(path) in _NOT_PLAIN and not presplit:
        raise BitextkitError(f"{label(path)} is not plain text. Save it as a .txt file first.")
    name, shown = label(name or Path(path).name), label(path)
    if extension(path) in ("srt", "vtt"):
        return replace(parse_subtitles(read_text(path, encoding), shown, language), name=name)
    if presplit:
        return Document(read_lines(path, encoding), name, shown, language_tag(language))
    text = read_text(path, encoding)
    if extension(path) in _HTML or _OPENS_AS_HTML.match(text):
        from bitextkit.formats.html import parse_html

        return replace(parse_html(text, shown, language), name=name)
    return split_sentences(text, language=language, name=name, path=shown)


def _is_litter(relative: Path) -> bool:
    return any(part.startswith((".", "~$")) or part.endswith("~") or part.lower() in _LITTER for part in relative.parts)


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
        return [read(path)]
    documents, errors = [], []
    for file in track(list_files(path, glob), f"Reading {path}"):
        try:
            documents.append(read(file, name=file.relative_to(path).as_posix()))
        except BitextkitError as error:
            if not on_error:
                raise
            errors.append(error)
            on_error(error)
    if not documents:
        raise errors[0]
    return documents
