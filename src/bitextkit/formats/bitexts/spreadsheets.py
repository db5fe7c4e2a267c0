"""CSV and XLSX. What we write stays text when a spreadsheet opens it."""

import csv
import datetime
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from bitextkit.core.errors import BitextkitError, listed, warn
from bitextkit.core.paths import PathLike
from bitextkit.formats.io.reading import label, read_text
from bitextkit.formats.io.zip_files import Package
from bitextkit.results.bitext import Bitext

_HEADER = ("source", "target", "score")
# An apostrophe keeps a spreadsheet from running a cell. Text that has one there gets another, so that it reads back.
_FORMULA = re.compile(r"(?='*(?:\s*[=+\-@]|[\t\r]))")
_DECLARED = re.compile(r'"?sep=([^\r\n"])"?\r?\n')
_FAR_COLUMN, _ROW = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]{2,})\d'), re.compile(rb' r="[A-Z]*(\d+)"')
_MOST_CELLS, _MOST_ROWS, _LONGEST_CELL = 50_000_000, 1_048_575, 32_767


def _separator(text: str) -> str:
    """Choose the one that cuts most rows into the same number of cells, of two or more."""

    def evenness(separator: str) -> tuple[int, bool]:
        rows = list(islice(csv.reader(io.StringIO(text[:100_000], newline=""), delimiter=separator), 200))
        # In prose, a blank follows a comma or a semicolon.
        tight = sum(cell[:1] == " " for row in rows for cell in row[1:]) < len(rows) / 2
        return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0), tight

    return max("\t;,", key=evenness)


def csv_rows(path: PathLike, encoding: str | None) -> list[list[str]]:
    text = read_text(path, encoding)
    csv.field_size_limit(max(csv.field_size_limit(), min(len(text), 2**31 - 1)))
    declared, rows, line = _DECLARED.match(text), [], 0
    text = text[declared.end() :] if declared else text
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=declared[1] if declared else _separator(text),
        strict=True,
        skipinitialspace=True,
    )
    try:
        for row in reader:
            rows.append([cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in row])
            line = reader.line_num
    except csv.Error:
        raise BitextkitError(
            f"{label(path)}, line {line + 1 + bool(declared)}: a quotation mark opens a cell but does not end it. "
            "Save the file from a spreadsheet, or if its quotation marks are text, as TSV."
        ) from None
    return rows


def csv_lines(bitext: Bitext) -> Iterator[str]:
    def cell(text: str) -> str:
        return '"' + "'" * bool(_FORMULA.match(text)) + text.replace('"', '""') + '"'

    yield f"\ufeff{','.join(_HEADER)}\r"  # Excel needs the mark to see UTF-8.
    for source, target, score in bitext.scored_texts():
        yield f"{cell(source)},{cell(target)},{score:.4f}\r"


def _shown(value: object) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def _check_size(package: Package) -> None:
    """The library makes room for every cell up to the furthest."""
    for name in package.members:
        if "worksheets/" in name and name.endswith(".xml"):
            sheet = package.read(name)
            width = max((26 ** len(letters) for letters in _FAR_COLUMN.findall(sheet)), default=26)
            if width * max((float(number) for number in _ROW.findall(sheet)), default=1) > _MOST_CELLS:
                raise BitextkitError(
                    f"{package.name} spans over {_MOST_CELLS:,} cells. Delete its far rows and columns."
                )
        elif name.endswith((".xml", ".rels")):
            package.reserve(name)


def xlsx_rows(path: PathLike) -> list[list[str]]:
    """Read the first sheet that holds anything."""
    from python_calamine import CalamineWorkbook

    _check_size(package := Package(path, "XLSX"))
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(package.data))
        every = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
        sheets = [sheet for sheet in every if sheet.height]
        rows = sheets[0].to_python(skip_empty_area=False) if sheets else []
    except (KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException:  # A panic in the library is no Exception.
        raise package.broken from None
    if sheets[1:]:
        names = [sheet.name for sheet in sheets]
        warn(f"Only the sheet {names[0]} of {package.name} was read, not {listed(names[1:])}.")
    return [[cell if isinstance(cell, str) else _shown(cell) for cell in row] for row in rows]


def xlsx_bytes(bitext: Bitext) -> Iterator[memoryview]:
    from xlsxwriter import Workbook

    if len(bitext) > _MOST_ROWS:
        raise BitextkitError(f"A sheet holds {_MOST_ROWS:,} pairs, and there are {len(bitext):,}. Write CSV or TSV.")
    book = Workbook(packed := io.BytesIO(), {"in_memory": True})
    book.set_properties({"created": datetime.datetime(2000, 1, 1)})  # So that equal text gives equal bytes.
    sheet = book.add_worksheet()
    sheet.set_column(0, 1, 70, book.add_format({"num_format": "@", "text_wrap": True, "valign": "top"}))
    sheet.write_row(0, 0, _HEADER, book.add_format({"bold": True}))
    sheet.freeze_panes(1, 0)
    for row, (*texts, score) in enumerate(bitext.scored_texts(), 1):
        for column, text in enumerate(map(str, texts)):
            if len(text) > _LONGEST_CELL:
                raise BitextkitError(
                    f"Pair {row} is longer than a cell's {_LONGEST_CELL:,} characters. Write CSV or TSV."
                )
            if text.startswith("<r>") and text.endswith("</r>"):  # The library would take this for its own markup.
                sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
            elif text:
                sheet.write_string(row, column, text)
        sheet.write_number(row, 2, round(score, 4))
    book.close()
    yield packed.getbuffer()
