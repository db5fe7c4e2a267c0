"""The cells of an XLSX workbook, as a spreadsheet shows them."""

import io
import posixpath
import re
from typing import Any, NamedTuple

from python_calamine import CalamineWorkbook, SheetVisibleEnum

from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike
from bitextkit.formats.io import xml
from bitextkit.formats.io.number_formats import BUILT_IN, formatted, plainly
from bitextkit.formats.io.zip_files import Package

_MOST_CELLS = 50_000_000
_FAR_COLUMN = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]{2,7})\d')
_ROW_NUMBER = re.compile(rb' r="[A-Z]*(\d+)"')
_STYLED_CELL = re.compile(rb'<(?:\w+:)?c(?=[^>]* r="([A-Z]{1,3})(\d{1,7})")[^>]* s="(\d{1,9})"')


class Sheet(NamedTuple):
    name: str
    rows: list[list[str]]


def _column_number(letters: bytes) -> int:
    """A is 1, and AA is 27."""
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _check_size(package: Package) -> None:
    """The library makes room for every cell up to the furthest."""
    for name in package.members:
        if "worksheets/" in name and name.endswith(".xml"):
            sheet = package.read(name)
            width = max(map(_column_number, set(_FAR_COLUMN.findall(sheet))), default=26)
            height = max(map(float, _ROW_NUMBER.findall(sheet)), default=1)
            if width * height > _MOST_CELLS:
                raise BitextkitError(
                    f"{package.name} spans over {_MOST_CELLS:,} cells. Delete its far rows and columns."
                )
        elif name.endswith((".xml", ".rels")):
            package.reserve(name)


def _elements(package: Package, member: str, tag: str) -> list[xml.Element]:
    if member not in package.members:
        return []
    return list(xml.parse(package.read(member, alone=True), package.name).iter(f"{{*}}{tag}"))


def _codes_by_style(package: Package) -> dict[int, str]:
    """Return the number format of each cell style that has one. The library does not tell."""
    codes = {str(number): code for number, code in BUILT_IN.items()}
    for element in _elements(package, "xl/styles.xml", "numFmt"):
        codes[element.get("numFmtId")] = element.get("formatCode", "")
    styles = (style for group in _elements(package, "xl/styles.xml", "cellXfs") for style in group)
    return {number: code for number, style in enumerate(styles) if (code := codes.get(style.get("numFmtId")))}


def _sheet_xml(package: Package, name: str) -> bytes:
    relations = _elements(package, "xl/_rels/workbook.xml.rels", "Relationship")
    targets = {relation.get("Id"): relation.get("Target", "") for relation in relations}
    for sheet in _elements(package, "xl/workbook.xml", "sheet"):
        member = posixpath.join("xl", targets.get(xml.attribute(sheet, "id"), "")).lstrip("/")
        if sheet.get("name") == name and member in package.members:
            return package.read(member, alone=True)
    return b""


def _shown(package: Package, name: str, values: list[list[Any]], codes: dict[int, str]) -> list[list[str]]:
    rows = [[cell if isinstance(cell, str) else plainly(cell) for cell in row] for row in values]
    if not codes or rows == values:
        return rows
    for cell in _STYLED_CELL.finditer(_sheet_xml(package, name)):
        if code := codes.get(int(cell[3])):
            row = int(cell[2]) - 1
            column = _column_number(cell[1]) - 1
            if 0 <= row < len(rows) and column < len(rows[row]) and not isinstance(values[row][column], str):
                rows[row][column] = formatted(values[row][column], code)
    return rows


def read_sheets(path: PathLike) -> list[Sheet]:
    """Return the sheets that are not hidden and hold anything. A cell whose formula failed is empty."""
    package = Package(path, "XLSX")
    _check_size(package)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(package.data))
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        values = {sheet.name: sheet.to_python(skip_empty_area=False) for sheet in sheets if sheet.height}
    except (KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException:  # A panic in the library is no Exception.
        raise package.broken from None
    codes = _codes_by_style(package)
    return [Sheet(name, _shown(package, name, rows, codes)) for name, rows in values.items()]
