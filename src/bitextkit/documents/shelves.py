"""One side's documents to pair."""

from collections.abc import Sequence
from typing import NamedTuple

from bitextkit.core.arrays import Ints
from bitextkit.results.document import Document


class Shelf(NamedTuple):
    documents: Sequence[Document]
    days: Ints
    """In rising order. Only documents whose days differ by at most `window` can be paired."""
    window: int


Shelves = tuple[Shelf, Shelf]
