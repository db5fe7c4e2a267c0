import pytest
import xlsxwriter

import bitextkit as bk


def workbook(path, *columns):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, cells in enumerate(columns):
            sheet.write_column(0, number, cells)
    return path


def test_a_workbook_of_pairs_without_a_header_is_no_document(examples, tmp_path):
    english, filipino = (list(bk.read_document(folder / "library.txt"))[:14] for folder in examples)
    with pytest.raises(bk.BitextkitError, match="holds both languages"):
        bk.read_document(workbook(tmp_path / "pairs.xlsx", english, filipino))
    assert len(bk.read_document(workbook(tmp_path / "english.xlsx", english, sorted(english)))) == 28


def test_a_quoted_tab_does_not_make_a_false_entry(write):
    with pytest.raises(bk.BitextkitError, match="line 2"):
        bk.read_dictionary(write("a.tsv", ["water\ttubig", '"ice\tcream"\tsorbetes']))
    assert bk.read_dictionary(write("b.tsv", ['"\t"', "water\ttubig"]))[1] == ("water", "tubig")
