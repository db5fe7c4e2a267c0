"""Aligning only what is new to a run. The beads of all other documents stay as they are."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from bitextkit.formats.alignments.review_rows import names_of
from bitextkit.results.bitext import Bitext
from bitextkit.results.document import Pairing
from bitextkit.results.places import documents_of
from bitextkit.results.review import CorrectedBitext, Row
from bitextkit.runs.adding.documents import Combined
from bitextkit.runs.adding.earlier import EarlierRun
from bitextkit.sentences.corrections import Placed


def _by_document(rows: Iterable[Row]) -> dict[int, set[str]]:
    described = defaultdict[int, set[str]](set)
    for row in rows:
        described[row.document].add(
            repr(row._replace(source=list(row.source), target=list(row.target), links=[*row.links]))
        )
    return described


def _corrected_anew(earlier: EarlierRun, corrections: Placed | None) -> set[int]:
    before = _by_document(earlier.aligned.corrections.values())
    now = _by_document(corrections or ())
    return {number for number in before.keys() | now.keys() if before.get(number) != now.get(number)}


def align_additions(
    earlier: EarlierRun,
    combined: Combined,
    corrections: Placed | None,
    align: Callable[[Pairing, Placed | None], Bitext],
) -> Bitext:
    """Return the beads of all documents. Those that are fresh or have new corrections go through `align`."""
    pairs = list(combined.pairing.pairs)
    numbers = sorted(combined.fresh | _corrected_anew(earlier, corrections))
    parts: list[Bitext] = [earlier.aligned.select(~np.isin(documents_of(earlier.aligned.places), numbers))]
    if numbers:
        chosen = [pairs[number] for number in numbers]
        positions = {number: position for position, number in enumerate(numbers)}
        rows = [
            row._replace(document=positions[row.document]) for row in corrections or () if row.document in positions
        ]
        aligned = align(Pairing(chosen), Placed(rows, names_of(chosen)) if rows else None)
        for number, pair in zip(numbers, aligned.documents, strict=True):  # The aligner may cut sentences anew.
            pairs[number] = pair
        places = aligned.places.astype(np.int32)
        documents_of(places)[:] = np.array(numbers)[documents_of(places)]
        parts.append(replace(aligned, places=places))
    lines = Bitext.from_parts(replace(part, documents=()) for part in parts)
    places = np.concatenate([part.places for part in parts])
    rows_by_key = {
        key: row for part in parts if isinstance(part, CorrectedBitext) for key, row in part.corrections.items()
    }
    source, target = pairs[0]
    whole = CorrectedBitext(
        lines.sources, lines.targets, lines.scores, places, pairs, source.language, target.language,
        corrections=rows_by_key, sittings=corrections.sittings if corrections is not None else earlier.aligned.sittings,
    )  # fmt: skip
    return whole.select(np.argsort(documents_of(places), kind="stable"))
