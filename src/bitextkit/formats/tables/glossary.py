"""A glossary as a table: TSV, CSV or XLSX."""

from collections.abc import Iterator

from bitextkit.formats.bitexts.tsv import row
from bitextkit.formats.tables.sheets import Row, plain_cell, table_as_csv, table_as_xlsx
from bitextkit.results.lexicon import Glossary, Term

_COLUMNS = {
    "source": 32,
    "target": 32,
    "score": 0,
    "count": 0,
    "inconsistent": 40,
    "variants": 25,
    "source example": 70,
    "target example": 70,
}


def _cells(term: Term) -> Row:
    usual = term.translations[0]
    return [
        term.source,
        usual.target,
        term.score,
        term.occurrences,
        term.inconsistency,
        "; ".join(term.variants),
        usual.source_example,
        usual.target_example,
    ]


def tsv_lines(glossary: Glossary) -> Iterator[str]:
    return (row(map(plain_cell, _cells(term))) for term in glossary)


def csv_lines(glossary: Glossary) -> Iterator[str]:
    return table_as_csv(_COLUMNS, map(_cells, glossary))


def xlsx_bytes(glossary: Glossary) -> Iterator[memoryview]:
    return table_as_xlsx(_COLUMNS, map(_cells, glossary), len(glossary), glossary.noun)
