"""Reading documents: one file, or all those in a folder."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bitextkit.core.errors import BitextkitError, check_choice
from bitextkit.core.paths import PathLike
from bitextkit.core.progress import track
from bitextkit.formats import registry
from bitextkit.formats.bitexts.bucc import read_bucc
from bitextkit.formats.documents.foreign_markup import refuse_foreign_markup
from bitextkit.formats.inputs import DocumentFile
from bitextkit.formats.io.reading import extension, label
from bitextkit.formats.registry import Format
from bitextkit.results.document import Document, paged_documents
from bitextkit.text.languages import language_tag

OnError = Callable[[BitextkitError], None]
_LITTER = frozenset(["thumbs.db", "desktop.ini", "__macosx"])


def _format_of(file: DocumentFile) -> Format:
    ending = extension(file.path)
    plain = registry.readers("Document")["text"]
    named = registry.by_extension(ending, "Document")
    if named and named is not plain:
        return named
    if ending in registry.FOREIGN_DOCUMENTS or (ending == "xml" and not file.presplit):
        raise BitextkitError(f"{file.label} is in a format that cannot be read. Save it as DOCX, ODT or text first.")
    of_pairs = registry.by_extension(ending, "Bitext")
    if of_pairs and not of_pairs.by_line and ending not in ("csv", "xml"):
        raise BitextkitError(f'{file.label} holds both languages. Take it apart with "bitextkit convert --to lines".')
    sniffed = None if file.presplit else registry.by_content(file.text.lstrip()[:1000].split("\n"), "Document")
    if not sniffed:
        refuse_foreign_markup(file)
    return sniffed or plain


def read_document(
    path: PathLike, *, presplit: bool = False, language: str | None = None, encoding: str | None = None, name: str = ""
) -> Document:
    """Read text, Markdown, HTML, DOCX, ODT, PPTX, XLSX, EPUB, PDF, subtitles or USFM, and split it into sentences.

    With `presplit`, each line of a text file is one, or each paragraph of a file that has markup.
    """
    file = DocumentFile(path, label(name or Path(path).name), language_tag(language), encoding, presplit)
    reader = _format_of(file).reader
    assert reader
    document: Document = reader(file)
    return document


def _is_litter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.endswith("~") or name.lower() in _LITTER


class _Tree(NamedTuple):
    folders: list[Path]
    files: list[Path]
    passed_over: list[Path]
    errors: list[BitextkitError]


def _walk(root: Path) -> _Tree:
    """Links are followed last, and not to a folder that has been read or that holds the root."""
    tree = _Tree([], [], [], [])
    visited = set(root.resolve().parents)
    waiting = deque([root])
    while waiting:
        folder = waiting.pop()
        if folder.resolve() in visited:
            tree.passed_over.append(folder)
            continue
        visited.add(folder.resolve())
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            message = f"Cannot read the folder {label(folder)}: {error.strerror}. Check its permissions."
            tree.errors.append(BitextkitError(message))
            continue
        tree.folders.append(folder)
        for entry in entries:
            path = folder / entry.name
            if _is_litter(entry.name):
                tree.passed_over.append(path)
            elif entry.is_file(follow_symlinks=False):  # The listing says so, without asking the disk.
                tree.files.append(path)
            elif os.path.isdir(path):  # noqa: PTH112
                (waiting.appendleft if entry.is_symlink() else waiting.append)(path)
            elif os.path.isfile(path) or not os.path.exists(path):  # noqa: PTH110, PTH113
                tree.files.append(path)  # If it cannot be reached, its reader says why.
            else:  # Reading a named pipe would wait for ever.
                tree.passed_over.append(path)
    return tree


def passed_over(folder: PathLike) -> list[str]:
    """Return the files and folders that `list_files` always leaves out."""
    return [label(path.relative_to(folder)) for path in sorted(_walk(Path(folder)).passed_over)]


def list_files(folder: PathLike, glob: str | None = None, on_error: OnError | None = None) -> list[Path]:
    """Return the files below `folder` in a fixed order, without hidden files, backups, lock files and pipes.

    A `glob` matches in any subfolder, unless it starts with "./". A subfolder that cannot be read is an error, which
    `on_error` takes if it is given.
    """
    tree = _walk(Path(folder))
    files = tree.files
    if glob:
        folders = tree.folders[:1] if glob.startswith(("./", f".{os.sep}")) else tree.folders
        try:
            files = list({path for subfolder in folders for path in subfolder.glob(glob)}.intersection(files))
        except (ValueError, NotImplementedError):
            raise BitextkitError(
                f'"{glob}" is not a pattern for files inside a folder. Use one like "*.txt".'
            ) from None
    for error in tree.errors:
        if not on_error or not files:
            raise error
        on_error(error)
    if not files:
        raise BitextkitError(f"{folder} has no files{f' that match {glob}' if glob else ''}. Check the path.")
    return sorted(files, key=lambda file: file.parts)


def read_documents(
    path: PathLike,
    *,
    glob: str | None = None,
    presplit: bool = False,
    format: str = "text",
    language: str | None = None,
    encoding: str | None = None,
    on_error: OnError | None = None,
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
    depth = len(Path(path).parts)

    def readable() -> Iterator[Document]:
        for file in track(list_files(path, glob, on_error), f"Reading {path}"):
            try:
                yield read(file, name="/".join(file.parts[depth:]))
            except BitextkitError as error:
                if not on_error:
                    raise
                errors.append(error)
                on_error(error)

    documents = paged_documents(readable())
    if not documents:
        raise errors[0]
    return documents
