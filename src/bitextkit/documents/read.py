"""From the two paths that a user gives to documents, and to pairs of them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bitextkit.core.errors import BitextkitError, checked_keywords, listed, warn
from bitextkit.core.paths import PathLike, real_places
from bitextkit.documents.dates import with_dates
from bitextkit.documents.pairing import pair_documents
from bitextkit.documents.sidecar_files import with_sidecar_files
from bitextkit.formats.bitexts.bucc import read_scored_pairs
from bitextkit.formats.documents.read import read_documents
from bitextkit.results.bitext import BitextLike
from bitextkit.results.document import Document, DocumentPair, Pairing
from bitextkit.sharding.paged import paged
from bitextkit.text.dictionary import Dictionary
from bitextkit.vectors.protocol import EncoderLike
from bitextkit.words.model import WordModel


class _Sidecars(NamedTuple):
    """For each field of a `Document`, the file, folder or pattern of each side."""

    times: Sequence[PathLike] | None
    labels: Sequence[PathLike] | None
    vectors: Sequence[PathLike] | None
    translation: Sequence[PathLike | None]


def _read_sides(
    read: Callable[..., list[Document]],
    paths: Sequence[PathLike],
    globs: Sequence[str | None],
    languages: Sequence[str | None],
) -> list[list[Document]]:
    sides = [read(paths[side], glob=globs[side], language=languages[side]) for side in (0, 1)]
    if not Path(paths[0]).is_dir():
        return sides
    source_files, target_files = (set(real_places(document.path for document in side)) for side in sides)
    if both := source_files & target_files:
        raise BitextkitError(
            f"{Path(*min(both))} would be paired with itself. Give two folders, or choose each side's "
            'files with --source-glob and --target-glob; "./*.md" leaves out subfolders.'
        )
    return sides


def _completed(
    sides: list[list[Document]], origins: Sequence[PathLike], sidecars: _Sidecars, encoding: str | None
) -> list[list[Document]]:
    """Check that there is text, and add what the files beside the documents hold."""
    for documents in sides:
        if not any(sentence.strip() for document in documents for sentence in document.sentences):
            raise BitextkitError(
                f"There is no text in {listed([document.path for document in documents], 3)}. Check the path."
            )
    for what, both in sidecars._asdict().items():
        for side, given in enumerate(both or ()):
            if given:
                sides[side] = with_sidecar_files(sides[side], what, given, origins[side], encoding)
    return sides


@checked_keywords
def read_piles(
    source: PathLike,
    target: PathLike,
    *,
    presplit: bool = False,
    format: str = "text",
    source_glob: str | None = None,
    target_glob: str | None = None,
    source_language: str | None = None,
    target_language: str | None = None,
    encoding: str | None = None,
    on_error: Callable[[BitextkitError], None] | None = None,
    translation: PathLike | None = None,
    back_translation: PathLike | None = None,
    times: Sequence[PathLike] | None = None,
    labels: Sequence[PathLike] | None = None,
    vectors: Sequence[PathLike] | None = None,
) -> list[list[Document]]:
    """Read each side's documents, with the options of `read_pairs`, and do not pair them."""
    read = partial(read_documents, presplit=presplit, format=format, encoding=encoding, on_error=on_error)
    sides = _read_sides(read, (source, target), (source_glob, target_glob), (source_language, target_language))
    sidecars = _Sidecars(times, labels, vectors, (translation, back_translation))
    return _completed(sides, (source, target), sidecars, encoding)


def join_documents(documents: Sequence[Document]) -> Document:
    """Join all the sentences. Each is labelled with its document's name and its number or label there."""
    if len(documents) == 1:
        return documents[0]
    vectors = [document.vectors for document in documents if document.vectors is not None and len(document)]
    if len({np.shape(rows)[1] for rows in vectors}) > 1:
        raise BitextkitError("The documents' vectors differ in width. Use one encoder for all.")
    return Document(
        paged(sentence for document in documents for sentence in document.sentences),
        language=documents[0].language if documents else None,
        labels=paged(
            f"{document.name}:{label}"
            for document in documents
            for label in document.labels or range(1, len(document) + 1)
        ),
        translation=paged(text for document in documents for text in document.translation),
        vectors=np.concatenate(vectors) if vectors else None,
        set_aside=paged(entry for document in documents for entry in document.set_aside),
    )


@checked_keywords
def read_pairs(
    source: PathLike,
    target: PathLike,
    *,
    presplit: bool = False,
    format: str = "text",
    source_glob: str | None = None,
    target_glob: str | None = None,
    source_language: str | None = None,
    target_language: str | None = None,
    encoding: str | None = None,
    on_error: Callable[[BitextkitError], None] | None = None,
    translation: PathLike | None = None,
    back_translation: PathLike | None = None,
    times: Sequence[PathLike] | None = None,
    labels: Sequence[PathLike] | None = None,
    vectors: Sequence[PathLike] | None = None,
    by: str = "auto",
    pairs: PathLike | None = None,
    window: int | None = None,
    dates: Sequence[PathLike] | None = None,
    threshold: float = 0.5,
    dictionary: Dictionary = (),
    parallel: BitextLike | None = None,
    model: WordModel | None = None,
    encoder: EncoderLike | None = None,
    allow_none: bool = False,
) -> Pairing:
    """Read two files as one pair, or two folders as the pairs that `pair_documents` finds, with its options.

    For reading there are `presplit`, `format`, `source_glob`, `target_glob`, `source_language`, `target_language`,
    `encoding` and `on_error`. `pairs` names a file that lists the partners, and `dates` one for each side.
    `translation` (of the source), `back_translation`, and `times`, `labels` and `vectors` (for both sides) name files
    with a row for each sentence; for folders they name folders, or patterns such as "*.mt".
    """
    is_folder = Path(source).is_dir()
    if is_folder != Path(target).is_dir() and Path(source).exists() and Path(target).exists():
        raise BitextkitError(
            f"One of {source} and {target} is a folder and the other is not. Give two files or two folders."
        )
    if dates and window is None:
        raise BitextkitError("Dates are for a window. Add one, such as --window 3.")
    read = partial(read_documents, presplit=presplit, format=format, encoding=encoding, on_error=on_error)
    sides = _read_sides(read, (source, target), (source_glob, target_glob), (source_language, target_language))
    sidecars = _Sidecars(times, labels, vectors, (translation, back_translation))
    if dates:
        sides = [with_dates(documents, path, encoding) for documents, path in zip(sides, dates, strict=True)]
    names = None if pairs is None else [row[:2] for row in read_scored_pairs(pairs, encoding)]
    if is_folder:
        pairing = pair_documents(
            *sides,
            by=by,
            pairs=names,
            window=window,
            threshold=threshold,
            dictionary=dictionary,
            parallel=parallel,
            model=model,
            encoder=encoder,
        )
    else:
        pairing = Pairing([DocumentPair(sides[0][0], sides[1][0])])
    if pairing:
        sides = _completed(list(map(list, zip(*pairing, strict=True))), (source, target), sidecars, encoding)
        pairing = replace(pairing, pairs=list(map(DocumentPair, *sides)))
    elif not allow_none:
        raise BitextkitError(
            f"No file in {source} has a partner in {target} (for example {sides[0][0].name} and "
            f"{sides[1][0].name}). Give each translation the name of its original, or list them with --pairs."
        )
    if pairing.unpaired:
        warn(f"No partner was found for {listed([document.path for document in pairing.unpaired], 20)}.")
    return pairing
