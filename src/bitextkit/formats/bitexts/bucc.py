"""Lists of pairs of names: of documents, or of sentences in the BUCC format."""

from collections.abc import Iterator
from pathlib import Path

from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike
from bitextkit.formats.bitexts.tsv import read_tsv, row, split_cells
from bitextkit.formats.inputs import BitextFile
from bitextkit.formats.io.reading import label, read_lines
from bitextkit.results.bitext import Bitext
from bitextkit.results.document import Document, Pairing
from bitextkit.results.places import documents_of, spans_of
from bitextkit.text.languages import language_tag


def read_bucc(path: PathLike, *, language: str | None = None, encoding: str | None = None, name: str = "") -> Document:
    """Read `id<TAB>sentence` lines. The ids become the document's labels."""
    sentences = []
    first_lines: dict[str, int] = {}
    for number, (key, *cells) in enumerate(split_cells(read_lines(path, encoding)), 1):
        key = key.strip()
        if not key and not any(map(str.strip, cells)):
            continue
        if not key or not cells:
            raise BitextkitError(
                f"{label(path)}, line {number} is not an id, a tab and a sentence. For plain lines, use --presplit."
            )
        if first_lines.setdefault(key, number) != number:
            raise BitextkitError(
                f'{label(path)}, line {number}: line {first_lines[key]} has the id "{key}" too. Make the ids unique.'
            )
        sentences.append("\t".join(cells).rstrip("\t"))
    return Document(
        sentences, label(name or Path(path).name), label(path), language_tag(language), labels=list(first_lines)
    )


def read_scored_pairs(path: PathLike, encoding: str | None = None) -> list[tuple[str, str, float]]:
    """Read two tab-separated names on each line. A score may follow, and is 1 otherwise."""
    rows = (pair for part in read_tsv(BitextFile(path, encoding)) for pair in part.scored_texts())
    return [
        (source.strip(), target.strip(), score) for source, target, score in rows if source.strip() and target.strip()
    ]


def id_pairs(bitext: Bitext) -> Iterator[tuple[str, str, float]]:
    """A sentence's id is its label, or else its number from 1, after its document's name if there are several."""
    spans = zip(spans_of(bitext.places, 0).tolist(), spans_of(bitext.places, 1).tolist(), strict=True)
    for number, bounds, score in zip(documents_of(bitext.places).tolist(), spans, bitext.scores.tolist(), strict=True):
        ids = []
        for side, (start, stop) in enumerate(bounds):
            if stop - start != 1:
                raise BitextkitError("The BUCC format holds only pairs of single sentences. Use tsv or beads.")
            document = bitext.documents[number][side] if bitext.documents else Document(())
            prefix = f"{document.name}:" if len(bitext.documents) > 1 else ""
            ids.append(prefix + (document.labels[start] if document.labels else str(start + 1)))
        yield ids[0], ids[1], score


def bucc_lines(bitext: Bitext, scored: bool = False) -> Iterator[str]:
    for source, target, score in id_pairs(bitext):
        yield row([source, target, f"{score:.4f}"] if scored else [source, target])


def named_pairs(pairing: Pairing) -> Iterator[tuple[str, str, float]]:
    for (source, target), score in zip(pairing, pairing.scores or [1.0] * len(pairing), strict=True):
        yield source.path or source.name, target.path or target.name, score


def pairing_lines(pairing: Pairing) -> Iterator[str]:
    return (row([source, target, f"{score:.4f}"]) for source, target, score in named_pairs(pairing))
