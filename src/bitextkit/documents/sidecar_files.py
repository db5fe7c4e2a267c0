"""Files that go with a document line by line: its times, labels, vectors or machine translation."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike
from bitextkit.formats.documents.read import list_files
from bitextkit.formats.documents.subtitles import read_times
from bitextkit.formats.io.reading import read_lines, stem
from bitextkit.formats.tables.vectors import read_vectors
from bitextkit.results.document import Document

_READERS: dict[str, Callable[[PathLike, str | None], Sequence[Any]]] = {
    "times": read_times,
    "labels": read_lines,
    "translation": read_lines,
}


def _files(documents: Sequence[Document], given: PathLike, folder: PathLike) -> list[PathLike]:
    if not Path(folder).is_dir():
        return [given]
    root, glob = (given, None) if Path(given).is_dir() else (folder, str(given))
    # An unreadable subfolder matters only if a document's file is in it, and that is named below.
    readable = list_files(root, glob, on_error=lambda error: None)
    files = {stem(file.relative_to(root)): file for file in readable}
    for document in documents:
        if stem(document.name) not in files:
            raise BitextkitError(f"{given} has no file for {document.path}. Give each document one with the same stem.")
    return [files[stem(document.name)] for document in documents]


def with_sidecar_files(
    documents: Sequence[Document], what: str, given: PathLike, origin: PathLike, encoding: str | None
) -> list[Document]:
    """Give each of the documents, which were read from `origin`, its `what`.

    `given` is a file for a file. For a folder it is another folder, or a pattern for files in `origin`.
    """
    completed = []
    for document, file in zip(documents, _files(documents, given, origin), strict=True):
        lines = read_vectors(file, len(document)) if what == "vectors" else _READERS[what](file, encoding)
        if not len(lines) and document:
            raise BitextkitError(f"{file} is empty. It needs a line for each sentence of {document.path}.")
        fields: dict[str, Any] = {what: lines}
        completed.append(replace(document, **fields))
    return completed
