"""Any table as CSV or XLSX. Text stays text when a spreadsheet opens it."""

import datetime
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from bitextkit.core.errors import BitextkitError

Row = Sequence[str | float]
Columns = Mapping[str, int]
"""Each column's heading, and the width of its text in characters; 0 for a column of numbers."""

FORMULA = re.compile(r"(?='*(?:\s*[=+\-@]|[\t\r]))")
"""An apostrophe keeps a spreadsheet from running a cell. Text that has one there gets another, to read back."""

_MOST_ROWS = 1_048_575
_LONGEST_CELL = 32_767


def plain_cell(value: str | float) -> str:
    return f"{value:.4f}" if isinstance(value, float) else str(value)


def _csv_cell(value: str | float) -> str:
    if not isinstance(value, str):
        return plain_cell(value)
    return '"' + "'" * bool(FORMULA.match(value)) + value.replace('"', '""') + '"'


def table_as_csv(columns: Columns, rows: Iterable[Row]) -> Iterator[str]:
    yield f"\ufeff{','.join(columns)}\r"  # Excel needs the mark to see UTF-8.
    for row in rows:
        yield f"{','.join(map(_csv_cell, row))}\r"


def table_as_xlsx(columns: Columns, rows: Iterable[Row], row_count: int, noun: str) -> Iterator[memoryview]:
    """The `noun` says in messages what a row is."""
    from xlsxwriter import Workbook

    if row_count > _MOST_ROWS:
        raise BitextkitError(f"A sheet holds {_MOST_ROWS:,} {noun}s, and there are {row_count:,}. Write CSV or TSV.")
    packed = io.BytesIO()
    book = Workbook(packed, {"in_memory": True})
    book.set_properties({"created": datetime.datetime(2000, 1, 1)})  # So that equal text gives equal bytes.
    sheet = book.add_worksheet()
    as_text = book.add_format({"num_format": "@", "text_wrap": True, "valign": "top"})
    for column, width in enumerate(columns.values()):
        if width:
            sheet.set_column(column, column, width, as_text)
    sheet.write_row(0, 0, list(columns), book.add_format({"bold": True}))
    sheet.freeze_panes(1, 0)
    for number, row in enumerate(rows, 1):
        for column, value in enumerate(row):
            if not isinstance(value, str):
                sheet.write_number(number, column, round(value, 4))
            elif len(value) > _LONGEST_CELL:
                raise BitextkitError(
                    f"{noun.title()} {number} is longer than a cell's {_LONGEST_CELL:,} characters. Write CSV or TSV."
                )
            elif value.startswith("<r>") and value.endswith("</r>"):  # The library would take this for its own markup.
                sheet.write_rich_string(number, column, value[:1], value[1:2], value[2:])
            elif value:
                sheet.write_string(number, column, str(value))
    book.close()
    yield packed.getbuffer()
