"""One table of several languages, from bitexts that share their source documents."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from bitextkit.formats.bitexts.tmx import unit_lines
from bitextkit.formats.bitexts.tsv import row
from bitextkit.formats.io.writing import write_lines
from bitextkit.formats.units.unit import Unit, Variant, variants_of
from bitextkit.results.bitext import Bitext

_NONE: Variant = ("", "", None, (), "")


def _units_of_document(parts: dict[int, Bitext], languages: int) -> Iterator[Unit]:
    """Beads agree if they have the same source text. One that agrees with no other has a unit to itself."""
    units: dict[tuple[str, int], list[Variant]] = {}
    starts = {}
    details = {}
    for column, part in parts.items():
        occurrences = defaultdict[str, int](int)
        beads = zip(part, variants_of(part, 0), part.formatted(1), part.stored_details(), strict=True)
        for bead, source, target, unit_details in beads:
            key = bead.source, occurrences[bead.source]
            occurrences[bead.source] += 1
            if key not in units:
                units[key] = [source, *[_NONE] * (languages - 1)]
                starts[key] = bead.source_indices.start
                details[key] = unit_details
            units[key][column] = bead.target, bead.target_document, bead.score, target.codes, ""
    return ((None, units[key], details[key]) for key in sorted(units, key=starts.__getitem__))


def joined_units(corpora: Sequence[Bitext]) -> Iterator[Unit]:
    """Each has the source's variant and then each corpus's, which is empty where it has none."""
    by_name = defaultdict[str, dict[int, Bitext]](dict)
    for column, corpus in enumerate(corpora, 1):
        for part in corpus.by_document():
            by_name[part.documents[0].source.name][column] = part
    for name in sorted(by_name):
        yield from _units_of_document(by_name[name], 1 + len(corpora))


def write_joined(folder: Path, languages: Sequence[str], corpora: Sequence[Bitext]) -> tuple[int, int]:
    """Return the number of rows, and of those that have every language."""
    complete = []

    def table() -> Iterator[str]:
        yield row(languages)
        for _, variants, _ in joined_units(corpora):
            complete.append(_NONE not in variants)
            yield row(text for text, *_ in variants)

    write_lines(folder / "corpus.tsv", table())
    write_lines(folder / "corpus.tmx", unit_lines(languages, joined_units(corpora)))
    return len(complete), sum(complete)
