"""Where beads lie: a row for each, of document, source start, source stop, target start and target stop.

A `side` is 0 for the source and 1 for the target. All but `sizes_of` and `new_places` return views, which may be set.
"""

import numpy as np

from bitextkit.core.arrays import Ints


def new_places(documents: Ints, source_spans: Ints, target_spans: Ints) -> Ints:
    """The spans have rows of start and stop."""
    return np.column_stack([documents, source_spans, target_spans])


def documents_of(places: Ints) -> Ints:
    return places[:, 0]


def spans_of(places: Ints, side: int) -> Ints:
    """Return rows of start and stop."""
    return places[:, 1 + 2 * side : 3 + 2 * side]


def starts_of(places: Ints, side: int) -> Ints:
    return places[:, 1 + 2 * side]


def stops_of(places: Ints, side: int) -> Ints:
    return places[:, 2 + 2 * side]


def sizes_of(places: Ints, side: int) -> Ints:
    """Return each bead's number of sentences."""
    return stops_of(places, side) - starts_of(places, side)
