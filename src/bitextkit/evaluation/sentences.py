"""Strict and lax scores of a sentence alignment, counted as Vecalign's scorer counts them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple, cast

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


class _Aligned(NamedTuple):
    """The beads of some documents."""

    beads: Sequence[Beads]
    namings: Sequence[Sequence[str]] = ()
    """Each gives every document a name of its own. The most usual comes first."""


def _matches(beads: _BeadSet, among: _BeadSet) -> tuple[int, int, int]:
    """Return how many beads there are, how many are `among` the others, and how many overlap one on both sides."""
    partners = defaultdict[int, set[int]](set)
    for source, target in among:
        for sentence in source:
            partners[sentence].update(target)
    equal = len(beads & among)
    overlapping = sum(
        any(not partners[sentence].isdisjoint(target) for sentence in source) for source, target in beads - among
    )
    return len(beads), equal, equal + overlapping


def _bead_set(beads: Beads) -> _BeadSet:
    return {(bead.source, bead.target) for bead in beads if bead.source or bead.target}


def _two_sided(beads: _BeadSet) -> _BeadSet:
    return {(source, target) for source, target in beads if source and target}


def _files_by_stem(folder: Path, extensions: Sequence[str]) -> dict[str, Path]:
    """Take the files with the first of the `extensions` that the folder has, or else all."""
    files = list_files(folder)
    present = set(map(extension, files))
    wanted = next((name for name in extensions if name in present), None)
    return {stem(file.relative_to(folder)): file for file in files if wanted in (None, extension(file))}


def _namings(bitext: Bitext) -> Iterator[list[str]]:
    """Yield what files of beads for a.en.txt and its translation may be named for: a.en, a.en.txt or a."""
    sources = [pair.source.name for pair in bitext.documents]
    targets = [pair.target.name for pair in bitext.documents]
    for names in (sources, targets):
        if names and all(names):
            stems = list(map(stem, names))
            counts = Counter(stems)
            yield [short if counts[short] == 1 else name for short, name in zip(stems, names, strict=True)]
            yield list(map(stem, stems))


def _read(alignments: Alignments, extensions: Sequence[str]) -> _Aligned:
    if isinstance(alignments, Bitext):
        beads = [part.beads() for part in alignments.by_document() or [alignments]]
        return _Aligned(beads, [names for names in _namings(alignments) if len(set(names)) == len(names)])
    if isinstance(alignments, Beads):
        return _Aligned([alignments])
    if isinstance(alignments, Sequence) and not isinstance(alignments, str):
        return _Aligned(cast(Sequence[Beads], alignments))
    if not Path(alignments).is_dir():
        return _Aligned([read_beads(alignments)])
    files = _files_by_stem(Path(alignments), extensions)
    numbers = list(map(str, range(len(files))))
    stems = numbers if files.keys() == set(numbers) else list(files)  # File 10 is the eleventh of a list.
    return _Aligned([read_beads(files[name]) for name in stems], [stems])


def _paired_documents(predicted: _Aligned, gold: _Aligned) -> list[tuple[Beads, Beads]]:
    """Match by name, or by position where a side has no names or there is one document."""
    for predicted_names, gold_names in product(predicted.namings, gold.namings):
        if set(predicted_names) == set(gold_names):
            by_name = dict(zip(predicted_names, predicted.beads, strict=True))
            return [(by_name[name], beads) for name, beads in zip(gold_names, gold.beads, strict=True)]
    both_named = predicted.namings and gold.namings
    if len(predicted.beads) == len(gold.beads) and (len(gold.beads) == 1 or not both_named):
        return list(zip(predicted.beads, gold.beads, strict=True))
    problem = f"There are {len(predicted.beads):,} predicted documents and {len(gold.beads):,} gold ones"
    if both_named:
        unmatched = set(predicted.namings[0]) ^ set(gold.namings[0])
        problem += f", and these are on one side only: {listed(sorted(unmatched), 5)}"
    raise BitextkitError(f"{problem}. Give the same documents.")


def evaluate_sentences(predicted: Alignments, gold: Alignments) -> Scores:
    """Score beads against gold beads. Each may be a result, a list of beads for each document, a file or a folder.

    A folder's files and a bitext's documents match by stem, and a list by position.
    Strict: a bead equals a gold bead. Lax: it shares a source and a target sentence with one. Precision
    counts one-sided beads and recall does not; counts are pooled over documents.
    """
    documents = _paired_documents(
        _read(predicted, ("beads", "ladder", "gold")), _read(gold, ("gold", "beads", "ladder"))
    )
    if not any(gold_beads for _, gold_beads in documents):
        raise BitextkitError("The gold alignment holds no beads. Check the path.")
    precision_counts = np.zeros(3, np.int64)
    recall_counts = np.zeros(3, np.int64)
    for pair in documents:
        predicted_beads, gold_beads = map(_bead_set, pair)
        precision_counts += _matches(predicted_beads, gold_beads)
        recall_counts += _matches(_two_sided(gold_beads), _two_sided(predicted_beads))
    predicted_total, *predicted_right = precision_counts.tolist()
    gold_total, *gold_right = recall_counts.tolist()
    figures = {}
    for name, right, recalled in zip(("strict", "lax"), predicted_right, gold_right, strict=True):
        precision = ratio(right, predicted_total)
        recall = ratio(recalled, gold_total)
        figures[name] = {"precision": float(precision), "recall": float(recall), "f1": float(f1(precision, recall))}
    return Scores({**figures, "documents": len(documents)})
