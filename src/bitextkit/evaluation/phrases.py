"""The statistics by which Luo and Lepage compare phrase tables."""

from typing import Any

import numpy as np

from bitextkit.evaluation.scores import Scores
from bitextkit.phrases.merging import entry_ranks
from bitextkit.results.phrase_table import PhraseTable


def _sizes(table: PhraseTable) -> dict[str, Any]:
    return {"entries": len(table), "one_to_one": len(table.one_to_one())}


def _entries_by_lengths(table: PhraseTable) -> dict[str, int]:
    """Count the entries under names like "2-1", for two source words and one target word."""
    lengths = [side.lengths for side in table.sides]
    grid = [int(side.max(initial=0)) + 1 for side in lengths]
    cells, counts = np.unique(np.ravel_multi_index(lengths, grid), return_counts=True)
    names = ["-".join(map(str, np.unravel_index(cell, grid))) for cell in cells]
    return dict(zip(names, counts.tolist(), strict=True))


def describe_phrases(table: PhraseTable, other: PhraseTable | None = None) -> Scores:
    """Give the number of entries, in all and by their phrases' lengths, and the overlap with an `other` table."""
    figures = _sizes(table)
    if other is not None:
        _, ranks = entry_ranks(PhraseTable.join([table, other]).sides)
        shared = np.isin(ranks[: len(table)], ranks[len(table) :])
        figures["other"] = _sizes(other)
        figures["overlap"] = _sizes(table.select(shared))
    return Scores(figures | {"lengths": _entries_by_lengths(table)})
