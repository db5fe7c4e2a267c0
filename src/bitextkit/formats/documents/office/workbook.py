"""A workbook that holds one language."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bitextkit.core.errors import BitextkitError, counted, warn
from bitextkit.formats.documents.line_breaks import LINE_BREAK
from bitextkit.formats.documents.office.parts import is_true, main_part, read_part, relation_id, relations
from bitextkit.formats.headings import SIDES, Role, find_header, read_header
from bitextkit.formats.inputs import DocumentFile
from bitextkit.formats.io.xlsx import Sheet, read_sheets
from bitextkit.formats.io.xml import elements, local_name
from bitextkit.formats.io.zip_files import Package
from bitextkit.results.annotations.inline_codes import Formatted
from bitextkit.results.document import Document

_HIDDEN = re.compile(rb"""\shidden=["'](1|true)""")
_TELLING_ROWS = 8
_TELLING_CORRELATION = 0.8


class _Hidden(NamedTuple):
    """Counted from 0."""

    rows: set[int]
    columns: list[range]

    def has(self, row: int, column: int) -> bool:
        return row in self.rows or any(column in span for span in self.columns)


def _hidden_in(package: Package, part: str) -> _Hidden:
    hidden = _Hidden(set(), [])
    xml = package.read(part) if part in package.members else b""
    row_number = 0
    for element in elements([xml], package.name, ("row", "col")) if _HIDDEN.search(xml) else ():
        if local_name(element) == "row":
            row_number = int(element.get("r", row_number + 1))
            if is_true(element.get("hidden")):
                hidden.rows.add(row_number - 1)
        elif is_true(element.get("hidden")):
            hidden.columns.append(range(int(element.get("min", 1)) - 1, int(element.get("max", 0))))
    return hidden


def _shown_sheets(file: DocumentFile) -> Iterator[Sheet]:
    """Yield the sheets with their hidden cells emptied. A filter hides rows too, so a warning counts them."""
    sheets = read_sheets(file.path)
    package = Package(file.path, "XLSX")
    workbook = main_part(package, "xl/workbook.xml")
    related = relations(package, workbook)
    ids = {sheet.get("name"): relation_id(sheet) for sheet in read_part(package, workbook).iter("{*}sheet")}
    for sheet in sheets:
        try:
            hidden = _hidden_in(package, related[ids[sheet.name]].part)
        except (KeyError, ValueError):
            raise package.broken from None
        left_out = 0
        for row, cells in enumerate(sheet.rows if any(hidden) else ()):
            for column, cell in enumerate(cells):
                if cell and hidden.has(row, column):
                    cells[column] = ""
                    left_out += 1
        if left_out:
            warn(
                f"{file.label}: the sheet {sheet.name} hides {counted(left_out, 'cell')}. Show them to have them read."
            )
        yield sheet


def _lengths_agree(rows: list[list[str]], columns: list[int]) -> bool:
    """Two columns whose lengths rise and fall together are a text and its translation (Gale and Church 1993)."""
    lengths = np.array([[len(row[column]) for column in columns] for row in rows if all(row[n] for n in columns)])
    if len(columns) != 2 or len(lengths) < _TELLING_ROWS or not lengths.std(axis=0).all():
        return False
    return bool(np.corrcoef(*lengths.T)[0, 1] > _TELLING_CORRELATION)


def _texts(sheet: Sheet, name: str) -> list[str]:
    start, header = find_header(sheet.rows, by_line=False)
    titles = [cell for row in sheet.rows[: start - 1] for cell in row] if header else []
    rows = sheet.rows[start:] if header else sheet.rows
    headings = read_header(header or [""] * max(map(len, rows), default=0))
    columns = [
        column
        for column, heading in enumerate(headings)
        if heading.role is not Role.ASIDE and any(letter.isalpha() for row in rows for letter in row[column])
    ]
    sides = [header[column] for column in columns if headings[column].language or headings[column].role in SIDES]
    if not header and _lengths_agree(rows, columns):
        sides = [str(column + 1) for column in columns]
    if sides[1:]:
        raise BitextkitError(
            f"{name} holds both languages: the sheet {sheet.name} has the columns {sides[0]} and {sides[1]}. Take it "
            'apart with "bitextkit convert --to lines".'
        )
    return titles + [row[column] for row in rows for column in columns]


def read_workbook(file: DocumentFile) -> Document:
    """Each cell of the columns that hold text is a paragraph, row by row."""
    cells = (cell for sheet in _shown_sheets(file) for cell in _texts(sheet, file.label))
    return file.of_formatted([Formatted(cell if file.presplit else cell.replace("\n", LINE_BREAK)) for cell in cells])
