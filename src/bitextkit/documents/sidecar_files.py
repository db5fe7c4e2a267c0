"""Files that go with a document line by line: its times, labels, vectors or machine translation."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike
from bitextkit.formats.documents.read import list_files
from bitextkit.formats.documents.subtitles.read import read_times
from bitextkit.formats.io.reading import read_lines, stem
from bitextkit.formats.tables.vectors import read_vectors
from bitextkit.results.document import Document

_READERS: dict[str, Callable[[PathLike, str | None], Sequence[Any]]] = {
    "times": read_times,
    "labels": read_lines,
    "translation": read_lines,
}


def _sidecar_paths(documents: Sequence[Document], given: PathLike, origin: PathLike) -> list[PathLike]:
    """Return each document's file: in folders, the one with the same stem."""
    if not Path(origin).is_dir():
        return [given]
    is_pattern = not Path(given).is_dir()
    folder = origin if is_pattern else given
    # An unreadable subfolder matters only if a document's file is in it, and that is named below.
    readable = list_files(folder, str(given) if is_pattern else None, on_error=lambda error: None)
    by_stem = {stem(file.relative_to(folder)): file for file in readable}
    for document in documents:
        if stem(document.name) not in by_stem:
            raise BitextkitError(f"{given} has no file for {document.path}. Give each document one with the same stem.")
    return [by_stem[stem(document.name)] for document in documents]


def with_sidecar_files(
    documents: Sequence[Document], field: str, given: PathLike, origin: PathLike, encoding: str | None
) -> list[Document]:
    """Give each of the documents, which were read from `origin`, a `field` of `Document`.

    `given` is a file for a file. For a folder it is another folder, or a pattern for files in `origin`.
    """
    completed = []
    for document, file in zip(documents, _sidecar_paths(documents, given, origin), strict=True):
        rows = read_vectors(file, len(document)) if field == "vectors" else _READERS[field](file, encoding)
        if not len(rows) and document:
            raise BitextkitError(f"{file} is empty. It needs a line for each sentence of {document.path}.")
        changes: dict[str, Any] = {field: rows}
        completed.append(replace(document, **changes))
    return completed
