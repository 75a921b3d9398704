"""One table, saved in many ways, must always read as the same table."""

import bz2
import gzip
import io
import lzma
import sys
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.metrics import silhouette_score

from clustergrade.inputs.arrays import limits
from clustergrade.inputs.arrays.labels import encode_labels
from clustergrade.inputs.features.select import choose_columns
from clustergrade.inputs.tables.label_source import labels_from
from clustergrade.inputs.tables.table import load_table

CASES = Path(__file__).parents[2] / "data" / "files"
ACCENTED = ["Café", "Größe", "Señor"]
FRAME = pd.DataFrame(
    {
        "spend": [1200.5, 85.25, 13400.0, -7.75, 990.1, 2500000.0],
        "visits": [3, 12, 1500, 7, 1, 40],
        "segment": ["a", "a", "NA", "NA", "b c", "b c"],
    }
)
NUMBERS = FRAME[["spend", "visits"]].to_numpy()
CSV = FRAME.to_csv(index=False)
HEADER, *ROWS = CSV.splitlines(keepends=True)
BODY = "".join(ROWS)


@pytest.fixture
def save(tmp_path):
    def write(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


def read(path, labels="segment", **options):
    table = load_table(path, text_columns=[labels], **options)
    coded = encode_labels(labels_from(table, labels), allow_missing=True)
    columns = choose_columns(table, label_columns=[labels], unlabelled=coded.missing)
    return columns.matrix, [coded.names[code] for code in coded.codes[columns.kept]]


def numbers(path, **options):
    return choose_columns(load_table(path, **options)).matrix.tolist()


def spelled(spend, visits=str, **options):
    frame = FRAME.assign(spend=FRAME.spend.map(spend), visits=FRAME.visits.map(visits))
    return frame.to_csv(index=False, **options)


def swapped(text, thousands="."):
    return text.translate(str.maketrans(",.", thousands + ","))


def written(method, **options):
    buffer = io.BytesIO()
    getattr(FRAME, method)(buffer, **options)
    return buffer.getvalue()


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("clean.csv", ACCENTED),
        ("excel_unicode.txt", ACCENTED),
        ("excel_western.csv", ACCENTED),
        ("pandas_index.csv", ACCENTED),
        ("title_and_blank_rows.csv", ACCENTED),
        ("totals_row.csv", ACCENTED),
        ("labels_like_missing.csv", ["NA", "EU", "None"]),
        ("labels_like_numbers.csv", ["1.1", "1.10", "1.2"]),
    ],
)
def test_the_saved_cases_score_alike(name, labels):
    matrix, found = read(CASES / name)
    assert matrix.shape == (12, 2)
    assert found == np.repeat(labels, 4).tolist()
    assert silhouette_score(matrix, found) == pytest.approx(0.7131537522, abs=1e-10)


WAYS = {
    "tabs": FRAME.to_csv(index=False, sep="\t"),
    "pipes": FRAME.to_csv(index=False, sep="|"),
    "spaces": FRAME.to_csv(index=False, sep=" "),
    "semicolons": FRAME.to_csv(index=False, sep=";"),
    "decimal commas": FRAME.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "decimal commas and tabs": FRAME.to_csv(index=False, sep="\t", decimal=","),
    "thousands": spelled("{:,.2f}".format, "{:,}".format),
    "German": spelled(lambda x: swapped(f"{x:,.2f} €"), lambda x: swapped(f"{x:,}"), sep=";"),
    "French": spelled(lambda x: swapped(f"{x:,.2f}", "\u202f"), sep=";"),
    "Swiss": spelled(lambda x: f"CHF {x:,.2f}".replace(",", "'"), sep=";"),
    "Indian": spelled(lambda x: f"₹{x:,.2f}".replace("2,500,000", "25,00,000")),
    "dollars": spelled(lambda x: f"{'-' * (x < 0)}${abs(x):,.2f}"),
    "accounting": spelled(lambda x: f" $ ({-x:,.2f})" if x < 0 else f" $ {x:,.2f} "),
    "trailing minus": spelled(lambda x: f"{abs(x)}{'-' * (x < 0)}"),
    "typographic minus": CSV.replace("-", "−"),
    "percent": spelled("{}%".format, "{} %".format),
    "a unit in every cell": spelled("{} kg".format),
    "plus signs": spelled("{:+}".format, "{:+}".format),
    "exponents": spelled("{:.8E}".format),
    "padded": CSV.replace(",", "  ,  "),
    "quoted after a space": FRAME.to_csv(index=False, quoting=1).replace(",", ", "),
    "old Mac line ends": CSV.replace("\n", "\r"),
    "doubled line ends": CSV.replace("\n", "\r\r\n"),
    "no last line end": CSV.rstrip(),
    "a saved index": FRAME.to_csv(),
    "an index saved twice": FRAME.reset_index(names="Unnamed: 0").to_csv(),
    "R's row names": HEADER + "".join(f'"{i + 1}",{row}' for i, row in enumerate(ROWS)),
    "trailing separators": CSV.replace("\n", ",\n"),
    "trailing separators below the header": HEADER + BODY.replace("\n", ",\n"),
    "an empty first column": "".join("," + row for row in [HEADER, *ROWS]),
    "a title": "Sales, by customer\n\n" + CSV,
    "a title that touches the header": "Sales 2024\n" + CSV,
    "export details": "Exported by,Ann\nRows,6\nYear,2024\n\n" + CSV,
    "export details that touch the header": "Exported by,Ann\nRows,6\n" + CSV,
    "comments": "# made by a script; version 2\n# on a Monday\n" + CSV,
    "a commented header": "# " + CSV,
    "Excel's separator line": "sep=;\n" + CSV.replace(",", ";"),
    "group names": "Amounts,,Result\n" + CSV,
    "units": HEADER + "EUR,count,\n" + BODY,
    "a footnote": CSV + "\nSource: the till\n",
    "a row count below": CSV + "(6 rows)",
    "a totals row": CSV + "2515668.1,1563,Total\n",
    "two files joined": HEADER + "".join(ROWS[:3]) + HEADER + "".join(ROWS[3:]),
    "blank rows": HEADER + "\n,,\n   \n".join(ROWS),
    "UTF-16": CSV.encode("utf-16"),
    "a byte-order mark": CSV.encode("utf-8-sig"),
    "gzip": gzip.compress(CSV.encode()),
    "bzip2": bz2.compress(CSV.encode()),
    "xz": lzma.compress(CSV.encode()),
    "zip": zipped(table=CSV),
    "Parquet": written("to_parquet"),
    "Parquet with an index": written("to_parquet", index=True),
    "Excel": written("to_excel"),
    "Excel, away from the corner": written("to_excel", index=False, startrow=3, startcol=2),
}


@pytest.mark.parametrize("way", WAYS)
def test_every_way_of_saving_gives_the_same_table(way, save):
    matrix, labels = read(save(WAYS[way]))
    np.testing.assert_array_equal(matrix, NUMBERS)
    assert labels == FRAME.segment.tolist()


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(WAYS["gzip"])))
    np.testing.assert_array_equal(read("-")[0], NUMBERS)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("1.5,2\n3.5,4\n5.5,7\n", [[1.5, 2], [3.5, 4], [5.5, 7]]),
        ("0,1\n3,4\n5,7\n", [[0, 1], [3, 4], [5, 7]]),
        ("1,2,3\n3,4,1\n5,7,2\n", [[1, 2, 3], [3, 4, 1], [5, 7, 2]]),
        ("1,5;2,5\n3,5;4,25\n", [[1.5, 2.5], [3.5, 4.25]]),
        ("  1.5e+00   2\n 13.5  -4\n", [[1.5, 2], [13.5, -4]]),
        ("# x y\n1.5 2\n13.5 -4\n", [[1.5, 2], [13.5, -4]]),
        ("a,1.5,2\nb,3.5,4\n", [[1.5, 2], [3.5, 4]]),
        ("NA,2\n3.5,4\n5.5,7\n", [[3.5, 4], [5.5, 7]]),
        ("Title\n1.5,2\n3.5,4\n", [[1.5, 2], [3.5, 4]]),
        ("0,1\n1.5,2.5\n3.5,4.5\n", [[1.5, 2.5], [3.5, 4.5]]),
        (",0,1\n0,5,2\n1,3,4\n", [[5, 2], [3, 4]]),
        ("land,2019,2020,2021\nA,1,5,2\nB,7,3,4\n", [[1, 5, 2], [7, 3, 4]]),
        ("land,2019,2020\nA,1.5,5\nB,7,3\nC,8,1\n", [[1.5, 5], [7, 3], [8, 1]]),
        ("land,2000,2005,2010\nA,1,5,2\nB,7,3,4\n", [[1, 5, 2], [7, 3, 4]]),
        (
            "400.5,402.4,404.3,406.3,408.2\n1.5,5,2,8,3\n7,3,4,1,9\n",
            [[1.5, 5, 2, 8, 3], [7, 3, 4, 1, 9]],
        ),
        (",0.1,0.25,0.5,1,5\nA,1,5,2,8,3\nB,7,3,4,1,9\n", [[1, 5, 2, 8, 3], [7, 3, 4, 1, 9]]),
        ("1.5,2.5,3.5,4.5,5.5\n2,4,6,8,10\n", [[1.5, 2.5, 3.5, 4.5, 5.5], [2, 4, 6, 8, 10]]),
        (
            ",2019,2020,2021,2022,2023\nA,1,2,5,8,9\nB,7,3,4,1,6\n",
            [[1, 2, 5, 8, 9], [7, 3, 4, 1, 6]],
        ),
        ("10,20,30,40,50\n7,3,4,1,9\n2,4,6,8,10\n", [[7, 3, 4, 1, 9], [2, 4, 6, 8, 10]]),
        ("name,2019,total\nA,1,5\nB,7,3\nC,2,2\n", [[1, 5], [7, 3], [2, 2]]),
        ("x\n1.5\n2\n7\n", [[1.5], [2], [7]]),
        ("x\n1,5\n2,25\n7,5\n", [[1.5], [2.25], [7.5]]),
        ("x\n1,5\n2\n7,5\n", [[1.5], [2], [7.5]]),
        ("x,y\n1,1\n1,2\n2,1\n4,4\n", [[1, 1], [1, 2], [2, 1], [4, 4]]),
        ("x,y,note\n1,5,a\n2,7\n4,4,b\n", [[1, 5], [2, 7], [4, 4]]),
        ('x,y\n"1,234",5\n950,7\n', [[1234, 5], [950, 7]]),
        ("x;y\n1.234;0,5\n950;7\n", [[1234, 0.5], [950, 7]]),
        ("x;y\n1.234;0.5\n950;7\n", [[1.234, 0.5], [950, 7]]),
        ("x,y\n9007199254740993,1\n9007199254740992,2\n", [[2**53 + 1, 1], [2**53, 2]]),
    ],
)
def test_headers_and_marks_are_told_from_data(content, expected, save):
    assert numbers(save(content)) == expected


def test_the_user_settles_what_the_file_cannot(save):
    path = save("x;y\n1.234;5\n950;7\n")
    with pytest.raises(ValueError, match=r"line 2, column 'x': '1.234'.*--decimal"):
        numbers(path)
    assert numbers(path, decimal=",") == [[1234, 5], [950, 7]]
    assert numbers(path, decimal=".") == [[1.234, 5], [950, 7]]
    assert numbers(save("5,9\n1,2\n3,4\n"), header=True) == [[1, 2], [3, 4]]
    assert numbers(save("0,1,2\n4,2,7\n3,4,1\n"), header=False)[0] == [0, 1, 2]
    assert read(save(CSV.replace("a\n", "ø\n").encode("cp850")), encoding="cp850")[1][0] == "ø"


@pytest.mark.parametrize("gap", ["", " ", "NA", "n/a", "NULL", "None", "-", "?", "#N/A", "\\N"])
def test_spellings_of_missing(gap, save):
    matrix, _ = read(save(CSV.replace("85.25", gap)))
    np.testing.assert_array_equal(matrix, np.delete(NUMBERS, 1, axis=0))


def test_labels_stay_as_spelled(save):
    path = save("x,segment\n1,0001\n2,1\n3,1.0\n4, Nine \n5,-1\n6,-1.0\n7,\n")
    coded = encode_labels(labels_from(load_table(path), "segment"), allow_missing=True)
    assert sorted(coded.names) == ["0001", "1", "1.0", "Nine"]
    assert coded.codes[4:].tolist() == [-1, -1, -1]
    assert coded.missing.tolist() == [False] * 6 + [True]


def test_labels_that_look_mistyped_are_pointed_out(save):
    table = load_table(save("x,segment\n1,Gold\n2,gold\n3,Iron\n"))
    labels_from(table, "segment")
    assert table.notes == ["Labels 'Gold' and 'gold' count as two clusters."]


def test_labels_of_a_second_file_that_look_mistyped_are_pointed_out(save):
    table = load_table(save("x,y\n1,5\n2,7\n3,1\n"))
    labels_from(table, str(save("segment\nGold\ngold.\nIron\n", "labels.csv")))
    assert table.notes == ["Labels 'Gold' and 'gold.' count as two clusters."]


def test_a_terminal_escape_does_not_make_a_file_binary(save):
    assert read(save("x,segment\n1,\x1b[31ma\x1b[0m\n2,b\n"))[1] == ["\x1b[31ma\x1b[0m", "b"]


REFUSALS = {
    "extra field": ((CASES / "error_extra_field.csv").read_bytes(), "Line 9 has 4 fields"),
    "stray word": (
        (CASES / "error_text_in_number_column.csv").read_bytes(),
        "line 6, column 'spend': 'see note' is not a number",
    ),
    "stray word in the first row": (CSV.replace("1200.5", "tbc"), "line 2, column 'spend'"),
    "stray word in the last row": (CSV.replace("2500000.0", "tbc"), "line 7, column 'spend'"),
    "stray word after blank and long rows": (
        'Title\n\nx,segment\n1,"a\nb"\n,\n\n2,c\n<3,c\n4,c\n5,c\n',
        "line 9, column 'x': '<3'",
    ),
    "stray word in Excel": (None, "row 3 of sheet 'Sheet1', column 'spend'"),
    "infinity": (CSV.replace("85.25", "inf"), "line 3, column 'spend': 'inf' is not a finite"),
    "two currencies": (spelled("${}".format).replace("$85", "€85"), "line 3.*not in the unit"),
    "percent among fractions": (CSV.replace("85.25", "85%"), "line 3.*not in the unit"),
    "two decimal marks": (WAYS["semicolons"].replace("85.25", "85,25"), "line 3.*'85,25'"),
    "empty": ("", "is empty"),
    "blank": ("\n \n", "is empty"),
    "header only": (HEADER, "no rows"),
    "binary": (np.random.default_rng(0).bytes(4000), "is binary"),
    "web page": ("<!DOCTYPE html>\n<html>Sign in</html>", "HTML"),
    "cut in a row": (CSV[:-9], "truncated.*line 7"),
    "cut in quotes": (CSV + '1,2,"a', "Line 8 opens a quote"),
    "stray quote": (CSV.replace("12,a", '12,"a'), "Line 3 opens a quote"),
    "cut gzip": (WAYS["gzip"][:-20], "truncated"),
    "cut workbook": (WAYS["Excel"][:2000], "truncated"),
    "cut Parquet": (WAYS["Parquet"][:-50], "truncated"),
    "two files in a zip": (zipped(a=CSV, b=CSV), "holds 2 files"),
    "too wide": ("1," * 200_000 + "1\n", "limit is 100,000"),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_bad_files_are_refused_with_the_cause(case, save):
    content, message = REFUSALS[case]
    path = save(content or "", "table.xlsx")
    if content is None:
        FRAME.assign(spend=[1, "tbc", 3, 4, 5, 6]).to_excel(path, index=False)
    with pytest.raises(ValueError, match=message):
        read(path)


def test_missing_files_and_folders(tmp_path):
    with pytest.raises(ValueError, match=r"nothing\.csv.*No such file"):
        load_table(tmp_path / "nothing.csv")
    with pytest.raises(ValueError, match="directory"):
        load_table(tmp_path)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: zipped(table=data)])
def test_a_table_too_large_for_memory_is_refused(pack, save, monkeypatch):
    monkeypatch.setattr(limits, "free_memory", lambda: 10**6)
    with pytest.raises(ValueError, match="GB is free"):
        load_table(save(pack(b"1,2\n" * 100_000)))


def test_npy_is_mapped_whatever_memory_is_free(tmp_path, save, monkeypatch):
    np.save(tmp_path / "x.npy", NUMBERS)
    monkeypatch.setattr(limits, "free_memory", lambda: 1)
    matrix = choose_columns(load_table(tmp_path / "x.npy")).matrix
    assert isinstance(matrix, np.memmap)
    np.testing.assert_array_equal(matrix, NUMBERS)
    with pytest.raises(ValueError, match="truncated"):
        load_table(save((tmp_path / "x.npy").read_bytes()[:-8], "cut.npy"))


def test_sheets(tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"Read me": ["Figures follow"]}).to_excel(
            book, sheet_name="Cover", index=False
        )
        FRAME.to_excel(book, sheet_name="Sales", index=False)
        FRAME.head(4).to_excel(book, sheet_name="Trial", index=False)
    assert load_table(path).notes == ["Read sheet 'Sales'; --sheet can pick 'Cover' and 'Trial'."]
    assert load_table(path, sheet="trial").rows == load_table(path, sheet="3").rows == 4
    with pytest.raises(ValueError, match="Did you mean 'Sales'"):
        load_table(path, sheet="Sails")


def test_a_workbook_mixes_its_own_numbers_with_typed_text(tmp_path):
    cells = {"own": [1.234, 2.345], "typed": ["1.234", "950"], "proof": ["0,5", "7"]}
    pd.DataFrame(cells).to_excel(tmp_path / "book.xlsx", index=False)
    assert numbers(tmp_path / "book.xlsx") == [[1.234, 1234, 0.5], [2.345, 950, 7]]


def test_merged_labels_and_a_far_cell(tmp_path):
    path = tmp_path / "book.xlsx"
    FRAME.to_excel(path, index=False)
    book = openpyxl.load_workbook(path)
    book.active.merge_cells("C2:C3")
    book.save(path)
    assert read(path)[1] == FRAME.segment.tolist()
    book.active["XFD1048576"] = 1
    book.save(path)
    with pytest.raises(ValueError, match="reaches to cell XFD1048576"):
        load_table(path)


def test_a_parquet_column_of_vectors_is_many_columns(tmp_path):
    pd.DataFrame({"id": range(6), "vector": list(NUMBERS)}).to_parquet(tmp_path / "v.parquet")
    assert numbers(tmp_path / "v.parquet") == NUMBERS.tolist()


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("0\n0\n1\n1\n2\n2\n", "001122"),
        ("0\n0\n0\n1\n1\n2\n2\n", "001122"),
        ("cluster\n0\n0\n1\n1\n2\n2\n", "001122"),
        ("a\na\nb\nb\nc\nc\n", "aabbcc"),
        ("kind\na\na\nb\nb\nc\nc\n", "aabbcc"),
        (",0\n0,a\n1,a\n2,b\n3,b\n4,c\n5,c\n", "aabbcc"),
        ("id,cluster\n16,c\n15,c\n14,b\n13,b\n12,a\n11,a\n", "aabbcc"),
        ("segment,found_segment,found_next_best_segment\n" + "x,a,b\n" * 6, "aaaaaa"),
        ("id,cluster\n12,a\n13,b\n99,c\n", [None, "a", "b", None, None, None]),
    ],
)
def test_labels_from_a_second_file(content, expected, save):
    table = load_table(save(FRAME.assign(id=range(11, 17)).to_csv(index=False)))
    path = save(content, "labels.csv")
    assert list(labels_from(table, str(path))) == list(expected)
    assert path in table.paths


def test_second_files_that_do_not_fit(save, tmp_path):
    table = load_table(save(CSV))
    for content in ("cluster\na\na\nb\nb\nc\n", "0\n0\n1\n1\n2\n", "kind\n0\n0\n1\n1\n2\n"):
        with pytest.raises(ValueError, match="5 labels, but the data has 6 rows"):
            labels_from(table, save(content, "short.csv"))
    both = save("first,second\n" + "a,b\n" * 6, "both.csv")
    with pytest.raises(ValueError, match=r"both\.csv:COLUMN"):
        labels_from(table, both)
    assert list(labels_from(table, f"{both}:second")) == ["b"] * 6
    np.save(tmp_path / "labels.npy", [0, 0, 1, 1, -1, 2])
    assert list(labels_from(table, tmp_path / "labels.npy")) == [0, 0, 1, 1, -1, 2]
    with pytest.raises(ValueError, match="Did you mean 'segment'"):
        labels_from(table, "segmnet")


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("quoting", [0, 1])
@pytest.mark.parametrize(("sep", "decimal"), [",.", ";.", ";,", "\t,", "\t.", "|."])
def test_wide_files(sep, decimal, quoting, header, save):
    values = np.random.default_rng(0).normal(0, 30, (7, 400)).round(2)
    frame = pd.DataFrame(values).add_prefix("gene ")
    text = frame.to_csv(index=False, sep=sep, decimal=decimal, quoting=quoting, header=header)
    assert numbers(save(text)) == values.tolist()


def test_an_excel_97_workbook_with_a_title_and_a_merged_label():
    table = load_table(CASES / "excel_97.xls")
    assert labels_from(table, "segment").tolist() == ["Café", "Café", "Bar"]
    assert choose_columns(table).matrix.tolist() == [[1.5, 3], [2.25, 7], [9.5, 4]]
    assert table.where(0) == "row 4 of sheet 'Data'"
