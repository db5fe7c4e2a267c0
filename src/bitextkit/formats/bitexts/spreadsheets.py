"""CSV and XLSX. What we write stays text when a spreadsheet opens it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from bitextkit.core.errors import BitextkitError, listed, warn
from bitextkit.formats.bitexts.columns import Table
from bitextkit.formats.headings import find_header
from bitextkit.formats.inputs import BitextFile
from bitextkit.formats.io.reading import read_text
from bitextkit.formats.tables.sheets import FORMULA, table_as_csv, table_as_xlsx
from bitextkit.results.bitext import Bitext

_COLUMNS = {"source": 70, "target": 70, "score": 0}
_DECLARED = re.compile(r'"?sep=([^\r\n"])"?\r?\n')


def _separator(text: str) -> str:
    """Choose the one that cuts most rows into the same number of cells, of two or more."""

    def evenness(separator: str) -> tuple[int, bool]:
        rows = list(islice(csv.reader(io.StringIO(text[:100_000], newline=""), delimiter=separator), 200))
        # In prose, a blank follows a comma or a semicolon.
        tight = sum(cell[:1] == " " for row in rows for cell in row[1:]) < len(rows) / 2
        return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0), tight

    return max("\t;,", key=evenness)


def read_csv(file: BitextFile) -> Iterator[Bitext]:
    text = read_text(file.path, file.encoding)
    csv.field_size_limit(max(csv.field_size_limit(), min(len(text), 2**31 - 1)))
    declared = _DECLARED.match(text)
    text = text[declared.end() :] if declared else text
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=declared[1] if declared else _separator(text),
        strict=True,
        skipinitialspace=True,
    )
    rows = []
    line = 0
    try:
        for row in reader:
            rows.append([cell[1:] if cell[:1] == "'" and FORMULA.match(cell) else cell for cell in row])
            line = reader.line_num
    except csv.Error:
        raise BitextkitError(
            f"{file.label}, line {line + 1 + bool(declared)}: a quotation mark opens a cell but does not end it. "
            "Save the file from a spreadsheet, or if its quotation marks are text, as TSV."
        ) from None
    yield Table(file).read(rows)


def csv_lines(bitext: Bitext) -> Iterator[str]:
    return table_as_csv(_COLUMNS, bitext.scored_texts())


def read_xlsx(file: BitextFile) -> Iterator[Bitext]:
    """Read the first sheet that has pairs, and those after it with the same header."""
    from bitextkit.formats.io.xlsx import read_sheets

    sheets = read_sheets(file.path)
    tables = [sheet for sheet in sheets if any(sum(map(bool, row)) > 1 for row in sheet.rows)] or sheets[:1]
    rows: list[list[str]] = []
    names: list[str] = []
    first_header: list[str] = []
    for sheet in tables:
        start, header = find_header(sheet.rows, False, file.languages, file.columns or ())
        if not names:
            first_header = list(header)
            rows += sheet.rows
        elif header and list(header) == first_header:
            rows += sheet.rows[start:]
        else:
            continue
        names.append(sheet.name)
    if others := [sheet.name for sheet in sheets if sheet.name not in names]:
        warn(
            f"Only the sheet {listed(names)} of {file.label} was read, not {listed(others)}. "
            "Sheets are joined if they have the same header."
        )
    yield file.in_unicode(Table(file).read(rows))


def xlsx_bytes(bitext: Bitext) -> Iterator[memoryview]:
    return table_as_xlsx(_COLUMNS, bitext.scored_texts(), len(bitext), "pair")
