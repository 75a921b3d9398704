"""Headers of several rows, workbooks of several sheets, and what is noted about them."""

import datetime
import pickle
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from clustergrade.inputs.features.select import choose_columns
from clustergrade.inputs.tables.table import load_table

ROWS = np.arange(30)
SHOP = pd.DataFrame(
    {"spend": ROWS**2 + 0.5, "visits": ROWS * 7 % 11, "segment": ["low", "mid", "top"] * 10}
)
NUMBERS = SHOP[["spend", "visits"]].to_numpy()
BODY = SHOP.to_csv(index=False, header=False)
KEYS = ",".join(['"{""ImportId"":""QID""}"'] * 3)


@pytest.fixture
def load(tmp_path):
    def read(text, **options):
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return load_table(tmp_path / "table.csv", **options)

    return read


@pytest.fixture
def book(tmp_path):
    def write(change=None, **sheets):
        path = tmp_path / "book.xlsx"
        with pd.ExcelWriter(path, engine="openpyxl") as writer:
            for name, frame in sheets.items():
                frame.to_excel(writer, sheet_name=name, index=False)
            if change:
                change(writer.book)
        return path

    return write


@pytest.mark.parametrize(
    ("head", "names"),
    [
        ("Q1,Q2,segment\nSpend?,Visits?,Group\n", ["Q1", "Q2", "segment"]),
        (f"Q1,Q2,segment\nSpend,Visits,Group\n{KEYS}\n", ["Q1", "Q2", "segment"]),
        ("Rate us,,segment\nprice,speed,\n", ["price", "speed", "segment"]),
        ("Sales,Sales,segment\n2023,2024,\n", ["Sales", "Sales (2)", "segment"]),
        ("Exported by,Ann,today\nx,x,segment\n", ["x", "x (2)", "segment"]),
        ("x,x,x\n", ["x", "x (2)", "x (3)"]),
    ],
)
def test_headers(head, names, load):
    table = load(head + BODY)
    assert (table.names, table.rows) == (names, 30)
    np.testing.assert_array_equal(choose_columns(table).matrix, NUMBERS)


def test_pandas_header_of_two_levels_and_an_index_name(load):
    levels = pd.MultiIndex.from_tuples([("sum", "spend"), ("sum", "visits"), ("segment", "")])
    table = load(SHOP.set_axis(levels, axis=1).rename_axis("customer").to_csv())
    assert (table.names[-1], table.rows) == ("segment", 30)
    np.testing.assert_array_equal(choose_columns(table).matrix, NUMBERS)


def test_the_label_column_goes_by_any_row_of_the_header(load):
    table = load("Rate us,,segment\nprice,speed,Response\n" + BODY, text_columns=["segment"])
    assert table.names == ["price", "speed", "segment"]


def test_a_repeated_name_stands_for_all_its_columns(load):
    assert load("x,x,segment\n" + BODY).columns_called("x") == ["x", "x (2)"]


@pytest.mark.parametrize("gap", ["#SPILL!", "#¡VALOR!", "#ЗНАЧ!", "#N/D", ":", ": c", ".a", "£ -"])
def test_spellings_of_a_gap(gap, load):
    table = load("spend,visits,segment\n" + BODY.replace("\n9.5", f"\n{gap}"))
    np.testing.assert_array_equal(choose_columns(table).matrix, np.delete(NUMBERS, 3, axis=0))


def test_notes_quote_nothing_from_the_file(load):
    table = load('Key SECRET\nx,y\nSECRET,SECRET\n"4,321",1\n"5,432",7\n"6,543",4\n\nBy: SECRET\n')
    notes = table.notes + choose_columns(table).notes
    assert len(notes) == 4
    assert not [note for note in notes if "SECRET" in note or "321" in note]


def test_points_between_semicolons_are_not_guessed(load):
    with pytest.raises(ValueError, match="--decimal"):
        choose_columns(load("income;age\n45.000;31\n52.500;44\n"))


def test_a_table_pickles_without_its_file(load):
    table = load(SHOP.to_csv(index=False))
    saved = pickle.dumps(table)
    table.paths[0].unlink()
    assert pickle.loads(saved).columns["spend"].text()[1].as_py() == "1.5"


def test_a_styled_cell_far_away_is_empty(book):
    def style(sheets):
        sheets["Data"]["XFD1048576"].font = openpyxl.styles.Font(bold=True)

    assert load_table(book(style, Data=SHOP)).rows == 30


@pytest.mark.parametrize(
    "names", [list(SHOP)[::-1], ["Row Labels", "Sum of visits", "Sum of spend"]]
)
def test_a_pivot_is_passed_over(names, book):
    pivot = SHOP.groupby("segment")[["visits", "spend"]].sum().reset_index()
    assert load_table(book(Pivot=pivot.set_axis(names, axis=1), Data=SHOP)).rows == 30


def test_a_short_first_sheet_is_not_guessed(book):
    path = book(Rates=pd.DataFrame({"tax": [1.5, 2.5, 7], "fee": [3, 1, 2]}), Data=SHOP)
    with pytest.raises(ValueError, match=r"'Rates'.*'Data'.*--sheet"):
        load_table(path)
    assert load_table(path, text_columns=["segment"]).rows == 30


@pytest.mark.parametrize(
    ("code", "first", "shown"),
    [("00000", 501, "00501"), ("00000", 10501, "10501"), (r"000\-000", 501, "000-501")],
)
def test_numbers_formatted_as_codes_are_no_measurements(code, first, shown, book):
    def style(sheets):
        for cell in sheets["Data"]["D"][1:]:
            cell.number_format = code

    table = load_table(book(style, Data=SHOP.assign(branch=first + ROWS**3 % 997)))
    assert table.columns["branch"].text()[0].as_py() == shown
    assert choose_columns(table).used == ["spend", "visits"]


def test_durations_in_a_workbook(book):
    def fill(sheets):
        for hours, cell in enumerate(sheets["Data"]["A"][1:]):
            cell.value = datetime.timedelta(hours=hours / 2)

    table = load_table(book(fill, Data=SHOP))
    np.testing.assert_allclose(table.columns["spend"].numbers, ROWS / 48)


def test_a_question_over_the_only_column_of_numbers(load):
    body = SHOP[["spend", "segment"]].to_csv(index=False, header=False)
    table = load("Q1,Q2\nWhat you spend,Your group\n" + body)
    assert choose_columns(table).matrix.ravel().tolist() == SHOP.spend.tolist()
    with pytest.raises(ValueError, match="'tbc' is not a number"):
        choose_columns(load("Q1,Q2\ntbc,low\n" + body))


def test_merged_cells_and_codes_in_open_document(tmp_path):
    def cell(text, more=""):
        kind = f'"float" office:value="{float(text)}"' if text[0].isdigit() else '"string"'
        return (
            f"<table:table-cell office:value-type={kind} {more}>"
            f"<text:p>{text}</text:p></table:table-cell>"
        )

    rows = [
        cell("segment") + cell("branch") + cell("x"),
        cell("low", 'table:number-rows-spanned="2"') + cell("00501") + cell("1.5"),
        "<table:covered-table-cell/>" + cell("10501") + cell("2.5"),
        cell("top") + cell("00007") + cell("9.5"),
    ]
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "book.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Data">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    table = load_table(tmp_path / "book.ods")
    assert table.columns["segment"].text().to_pylist() == ["low", "low", "top"]
    columns = choose_columns(table)
    assert (columns.used, columns.matrix.tolist()) == (["x"], [[1.5], [2.5], [9.5]])
