"""Workbooks become CSV and back, with text as text."""

import csv
import io
from datetime import datetime
from zipfile import ZipFile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from semalign_core.errors import SemAlignError
from semalign_core.formats import output, workbook
from semalign_core.formats.table import write_csv


def saved(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def rows(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def test_text_stays_text_and_a_column_of_numbers_is_numbers():
    given = [["id", "text", "score"], ["007", "=1+1", "0.5"], ["8", "https://a.example", "2"], ["9", "<r>a</r>", ""]]
    sheet = openpyxl.load_workbook(io.BytesIO(workbook.from_text(write_csv(given)))).active
    assert [[cell.value for cell in row] for row in sheet][1:] == [
        ["007", "=1+1", 0.5],
        ["8", "https://a.example", 2],
        ["9", "<r>a</r>", None],
    ]
    assert {cell.data_type for cell in sheet["B"]} == {"s"} and not any(cell.hyperlink for cell in sheet["B"])


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.text("=+-@' ,;\"\n\t\r\x0b<&.01e水", max_size=6), min_size=2, max_size=2), max_size=5))
def test_any_table_comes_back(cells):
    text = write_csv([["a", "b"], *cells, ["1", "1.10"]])
    assert workbook.to_text(workbook.from_text(text)) == text


def test_cells_are_read_as_they_are_shown():
    data = saved(one=[["a", "b", "c", "d"], [3.0, datetime(2020, 1, 2), True, 0.1 + 0.2], [], [None, "x"]])
    assert rows(workbook.to_text(data))[1:] == [["3", "2020-01-02", "TRUE", "0.3"], [""] * 4, ["", "x", "", ""]]


def test_sheets_with_one_header_are_one_table_and_notes_are_passed_over():
    train, test, other = [["a", "b"], ["1", "2"]], [["a", "b"], ["3", "4"]], [["c", "d"], ["5", "6"]]
    data = saved(notes=[["Read me"], ["first"]], train=train, hidden=other, test=test)
    assert rows(workbook.to_text(data)) == [*train, test[1]]
    with pytest.raises(SemAlignError, match=r"several tables \(train, other\)"):
        workbook.to_text(saved(train=train, other=other))


def test_what_cannot_be_read_or_written_is_refused_by_name():
    with ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("content.xml", "")
    causes = {
        file.getvalue(): "OpenDocument",
        b"\xd0\xcf\x11\xe0": "Excel 97",
        b"PAR1\x15": "Parquet",
        saved(one=[["a"]])[:-40]: "damaged",
        saved(one=[[None] * 300 + ["far"]]): "200 columns",
    }
    for data, cause in causes.items():
        with pytest.raises(SemAlignError, match=cause):
            workbook.to_text(data)
    with pytest.raises(SemAlignError, match="32,767 characters"):
        workbook.from_text("a,b\n1," + "x" * 40_000)


def test_an_output_replaces_a_plain_workbook_but_not_its_formulas_or_other_sheets(tmp_path):
    path = tmp_path / "gold.xlsx"
    for text in ("a,b\n=1+1,<f>\n", "a,b\n3,4\n"):
        output.write_file(path, [text])
    assert rows(workbook.to_text(path.read_bytes()))[1] == ["3", "4"]
    for data in (saved(one=[["a", "=1+1"]]), saved(one=[["a", "b"]], notes=[["mine"]])):
        path.write_bytes(data)
        with pytest.raises(SemAlignError, match="other sheets, formulas"):
            output.write_file(path, ["a,b\n"])
        assert path.read_bytes() == data
