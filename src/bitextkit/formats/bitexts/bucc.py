"""Lists of pairs of names: of documents, or of sentences in the BUCC format."""

from collections.abc import Iterator
from pathlib import Path

from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike
from bitextkit.formats.bitexts.columns import Table, Wanted
from bitextkit.formats.bitexts.tsv import row, split_cells
from bitextkit.formats.io.reading import label, read_lines
from bitextkit.results.bitext import Bitext
from bitextkit.results.document import Document, Pairing
from bitextkit.text.languages import language_tag


def read_bucc(path: PathLike, *, language: str | None = None, encoding: str | None = None, name: str = "") -> Document:
    """Read `id<TAB>sentence` lines. The ids become the document's labels."""
    ids, sentences, first_lines = [], [], dict[str, int]()
    for number, (key, *cells) in enumerate(split_cells(read_lines(path, encoding)), 1):
        if not (key := key.strip()) and not any(map(str.strip, cells)):
            continue
        if not key or not cells:
            raise BitextkitError(
                f"{label(path)}, line {number} is not an id, a tab and a sentence. For plain lines, use --presplit."
            )
        if first_lines.setdefault(key, number) != number:
            raise BitextkitError(
                f'{label(path)}, line {number}: line {first_lines[key]} has the id "{key}" too. Make the ids unique.'
            )
        ids.append(key)
        sentences.append("\t".join(cells).rstrip("\t"))
    return Document(sentences, label(name or Path(path).name), label(path), language_tag(language), labels=ids)


def read_scored_pairs(path: PathLike, encoding: str | None = None) -> list[tuple[str, str, float]]:
    """Read two tab-separated names on each line. A score may follow, and is 1 otherwise."""
    table = Table(label(path), Wanted(), by_line=True).read(list(split_cells(read_lines(path, encoding))))
    rows = zip(table.sources, table.targets, table.scores.tolist(), strict=True)
    return [
        (source.strip(), target.strip(), score) for source, target, score in rows if source.strip() and target.strip()
    ]


def id_pairs(bitext: Bitext) -> Iterator[tuple[str, str, float]]:
    """A sentence's id is its label, or else its number from 1, after its document's name if there are several."""
    for number, *bounds, score in zip(*bitext.places.T.tolist(), bitext.scores.tolist(), strict=True):
        ids = []
        for side, (start, stop) in enumerate((bounds[:2], bounds[2:])):
            if stop - start != 1:
                raise BitextkitError("The BUCC format holds only pairs of single sentences. Use tsv or beads.")
            document = bitext.documents[number][side] if bitext.documents else Document(())
            prefix = f"{document.name}:" if len(bitext.documents) > 1 else ""
            ids.append(prefix + (document.labels[start] if document.labels else str(start + 1)))
        yield ids[0], ids[1], score


def bucc_lines(bitext: Bitext, scored: bool = False) -> Iterator[str]:
    return (row([source, target, f"{score:.4f}"][: 2 + scored]) for source, target, score in id_pairs(bitext))


def named_pairs(pairing: Pairing) -> Iterator[tuple[str, str, float]]:
    for (source, target), score in zip(pairing, pairing.scores or [1.0] * len(pairing), strict=True):
        yield source.path or source.name, target.path or target.name, score


def pairing_lines(pairing: Pairing) -> Iterator[str]:
    return (row([source, target, f"{score:.4f}"]) for source, target, score in named_pairs(pairing))
