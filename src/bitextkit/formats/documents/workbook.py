"""A workbook that holds one language."""

from itertools import zip_longest

from bitextkit.core.errors import BitextkitError
from bitextkit.formats.headings import Role, find_header, read_header
from bitextkit.formats.inputs import DocumentFile
from bitextkit.formats.io.xlsx import Sheet, read_sheets
from bitextkit.results.document import Document


def _texts(sheet: Sheet, name: str) -> list[str]:
    start, header = find_header(sheet.rows, by_line=False)
    rows = sheet.rows[start:] if header else sheet.rows
    columns = [
        cells
        for cells, heading in zip_longest(zip(*rows, strict=True), read_header(header))
        if cells and any(map(str.isalpha, "".join(cells))) and not (heading and heading.role is Role.ASIDE)
    ]
    if columns[1:]:
        raise BitextkitError(
            f"{name} has {len(columns)} columns of text in the sheet {sheet.name}, and a document has one. If it holds "
            'both languages, take it apart with "bitextkit convert --to lines". Otherwise save one column by itself.'
        )
    return [cell for cells in columns for cell in cells]


def read_workbook(file: DocumentFile) -> Document:
    """Each cell of a sheet's one column of text is a paragraph."""
    paragraphs = [text for sheet in read_sheets(file.path) for text in _texts(sheet, file.label)]
    return file.of_paragraphs(file.in_unicode(paragraphs))
