"""When documents were published, for pairing only those that are close in time (Munteanu and Marcu 2005)."""

import datetime
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Ints
from bitextkit.core.errors import BitextkitError, listed
from bitextkit.core.paths import PathLike
from bitextkit.documents.by_name import finder
from bitextkit.formats.bitexts.bucc import read_scored_pairs
from bitextkit.formats.io.reading import label
from bitextkit.results.document import Document

_IN_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_./]?)(\d\d)\2(\d\d)")


class DatedDocuments(NamedTuple):
    """One side's documents to pair."""

    documents: Sequence[Document]
    days: Ints
    """In rising order. Only documents whose days differ by at most `window` can be paired."""
    window: int


def with_dates(documents: Sequence[Document], path: PathLike, encoding: str | None) -> list[Document]:
    """The file has a document's name, a tab and a date on each line."""
    find = finder(documents)
    dated = list(documents)
    for name, text, _ in read_scored_pairs(path, encoding):
        if (number := find(name)) is not None:
            try:
                dated[number] = replace(dated[number], date=datetime.date.fromisoformat(text[:10]))
            except ValueError:
                raise BitextkitError(
                    f'{label(path)}: the date of {name} is "{text}". Write it as 2026-12-31.'
                ) from None
    return dated


def _day(document: Document) -> int:
    if document.date:
        return document.date.toordinal()
    for year, _, month, day in _IN_NAME.findall(document.name):
        with suppress(ValueError):
            return datetime.date(int(year), int(month), int(day)).toordinal()
    return 0


def days(documents: Sequence[Document]) -> Ints:
    """Return each document's day: its own date, else one in its name."""
    ordinals = list(map(_day, documents))
    undated = [document.path or document.name for document, day in zip(documents, ordinals, strict=True) if not day]
    if undated:
        raise BitextkitError(
            f"A window of dates needs a date for {listed(undated, 3)}. Put it in the name, as in 2026-12-31, or list "
            "the dates with --dates SRC TGT."
        )
    return np.array(ordinals, np.int64)
