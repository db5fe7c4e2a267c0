"""The statistics by which Luo and Lepage compare phrase tables."""

from typing import Any

import numpy as np

from bitextkit.evaluation.scores import Scores
from bitextkit.phrases.merging import entry_ranks
from bitextkit.results.phrase_table import PhraseTable


def describe_phrases(table: PhraseTable, other: PhraseTable | None = None) -> Scores:
    """Give the number of entries, in all and by their phrases' lengths, and the overlap with an `other` table."""
    lengths = [side.lengths for side in table.sides]
    sizes = [int(side.max(initial=0)) + 1 for side in lengths]
    shapes, counts = np.unique(np.ravel_multi_index(lengths, sizes), return_counts=True)
    names = ["-".join(map(str, np.unravel_index(shape, sizes))) for shape in shapes]
    figures: dict[str, Any] = {"entries": len(table), "one_to_one": len(table.one_to_one())}
    if other is not None:
        ranks = entry_ranks(PhraseTable.join([table, other]).sides)[1]
        shared = np.isin(ranks[: len(table)], ranks[len(table) :])
        figures["other"] = {"entries": len(other), "one_to_one": len(other.one_to_one())}
        figures["overlap"] = {"entries": int(shared.sum()), "one_to_one": len(table.select(shared).one_to_one())}
    return Scores(figures | {"lengths": dict(zip(names, counts.tolist(), strict=True))})
