"""Strict and lax scores of a sentence alignment, counted as Vecalign's scorer counts them."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np

from bitextkit.core.errors import BitextkitError, listed
from bitextkit.core.paths import PathLike
from bitextkit.evaluation.scores import Scores, f1, ratio
from bitextkit.formats.bitexts.read import read_beads
from bitextkit.formats.documents.read import list_files
from bitextkit.formats.io.reading import extension, stem
from bitextkit.results.beads import Beads
from bitextkit.results.bitext import Bitext

Alignments = Bitext | Beads | Sequence[Beads] | PathLike
_BeadSet = set[tuple[tuple[int, ...], tuple[int, ...]]]


def _found(beads: _BeadSet, among: _BeadSet) -> tuple[int, int, int]:
    """Return how many beads there are, how many are `among` the others, and how many overlap one on both sides."""
    partners = defaultdict[int, set[int]](set)
    for source, target in among:
        for sentence in source:
            partners[sentence].update(target)
    near = sum(any(not partners[n].isdisjoint(target) for n in source) for source, target in beads - among)
    return len(beads), len(beads & among), len(beads & among) + near


def _counts(predicted: Beads, gold: Beads) -> tuple[int, ...]:
    ours, theirs = (
        {(bead.source, bead.target) for bead in beads if bead.source or bead.target} for beads in (predicted, gold)
    )
    return *_found(ours, theirs), *_found(set(filter(all, theirs)), set(filter(all, ours)))


def _files_by_stem(folder: Path, extensions: Sequence[str]) -> dict[str, Path]:
    files = list_files(folder)
    chosen = next(
        (found for wanted in extensions if (found := [file for file in files if extension(file) == wanted])), files
    )
    return {stem(file.relative_to(folder)): file for file in chosen}


def _documents(alignments: Alignments, extensions: Sequence[str]) -> dict[str, Beads]:
    if isinstance(alignments, Bitext):
        alignments = [part.beads() for part in alignments.by_document() or [alignments]]
    if isinstance(alignments, Beads):
        return {"0": alignments}
    if isinstance(alignments, Sequence) and not isinstance(alignments, str):
        return {str(number): beads for number, beads in enumerate(cast(Sequence[Beads], alignments))}
    if not Path(alignments).is_dir():
        return {"0": read_beads(alignments)}
    return {name: read_beads(file) for name, file in _files_by_stem(Path(alignments), extensions).items()}


def evaluate_sentences(predicted: Alignments, gold: Alignments) -> Scores:
    """Score beads against gold beads. Each may be a result, a file, or a folder of files that match by stem.

    Strict: a bead equals a gold bead. Lax: it shares a source and a target sentence with one. Precision
    counts one-sided beads and recall does not; counts are pooled over documents.
    """
    ours, theirs = _documents(predicted, ("beads", "ladder", "gold")), _documents(gold, ("gold", "beads", "ladder"))
    by_position = any("0" in side and all(map(str.isdigit, side)) for side in (ours, theirs)) and len(ours) == len(
        theirs
    )
    if ours.keys() == theirs.keys():
        ours = {name: ours[name] for name in theirs}
    elif not by_position:
        raise BitextkitError(
            f"There are {len(ours):,} predicted documents and {len(theirs):,} gold ones, and these are on one "
            "side only: "
            f"{listed(sorted(ours.keys() ^ theirs.keys()), 5)}. Give the same documents."
        )
    if not any(theirs.values()):
        raise BitextkitError("The gold alignment holds no beads. Check the path.")
    totals = np.sum(list(map(_counts, ours.values(), theirs.values())), axis=0)
    figures: dict[str, Any] = {}
    for column, name in ((1, "strict"), (2, "lax")):
        precision, recall = ratio(totals[column], totals[0]), ratio(totals[3 + column], totals[3])
        figures[name] = {"precision": float(precision), "recall": float(recall), "f1": float(f1(precision, recall))}
    return Scores(figures | {"documents": len(theirs)})
