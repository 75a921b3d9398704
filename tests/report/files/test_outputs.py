"""labels.csv, and writing files without ever losing one."""

import csv
import errno
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from clustergrade.inputs.tables.table import load_table
from clustergrade.report.files.atomic_write import write_outputs
from clustergrade.report.files.labels_file import write_labels


def labels_file(data, kept=None, **options):
    table, stream = load_table(data), io.BytesIO()
    kept = np.ones(table.rows, dtype=bool) if kept is None else np.array(kept)
    segments = np.arange(kept.sum()) % 2
    write_labels(stream, table, kept, segments, segments / 3 - 0.1, 1 - segments, **options)
    return stream.getvalue()


def cells(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_every_row_keeps_its_place_and_its_text(tmp_path):
    path = tmp_path / "in.csv"
    path.write_text('id;x;note\n0001;1,50 €;"a ""b""\nc"\n0002;NA; x\n0003;-2,25 €;\n', "utf-8")
    content = labels_file(path, kept=[True, False, True])
    assert content.startswith(b"\xef\xbb\xbf")
    assert cells(content) == [
        ["id", "x", "note", "segment", "silhouette", "next_best_segment"],
        ["0001", "1,50 €", 'a "b"\nc', "0", "-0.1", "1"],
        ["0002", "NA", " x", "", "", ""],
        ["0003", "-2,25 €", "", "1", "0.2333", "0"],
    ]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-1+1", "-A1", "@SUM(A1)", " =1", "\t=1", "\r=1"])
def test_formulas_stay_text(text):
    header, row, _ = cells(labels_file({text: [text, "b"], "x": [1, 2]}))
    assert header[0][0] == row[0][0] == "'"
    assert row[0].replace("'", "") == text


@pytest.mark.parametrize("text", ["-1", "-1.5e-3", "+2", "-$5.00", "-3,5 %", "-", "a=b", "<b>"])
def test_harmless_cells_are_untouched(text):
    assert cells(labels_file({"note": [text, "b"], "x": [1, 2]}))[1][0] == text


def test_a_formula_after_a_semicolon_stays_text():
    assert cells(labels_file({"note": ["a;=1+1", "b"], "x": [1, 2]}))[1][0] == "a;'=1+1"


@pytest.mark.parametrize("start", ["x;", 'x;"', 'x;"" ', "x\t", "x\n", 'x\r\n"', "x;;"])
@pytest.mark.parametrize("formula", ["=1+1", "+1+1", "-A1", "@SUM(A1)"])
def test_no_separator_uncovers_a_formula(start, formula):
    text = labels_file({"x": [1, 2], "note": [start + formula, "b"]}).decode()
    for separator in ",;\t":
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
        assert not [c for row in rows for c in row if c.lstrip('" ').startswith(formula)]


def test_added_columns_never_take_the_name_of_an_input_column():
    frame = pd.DataFrame({"x": [1.5, 2], "segment": ["a", "b"]}, pd.Index(["p", "q"], name="who"))
    header, first, _ = cells(labels_file(frame, estimated=True))
    assert header[:5] == ["who", "x", "segment", "found_segment", "found_silhouette_estimated"]
    assert first[:4] == ["p", "1.5", "a", "0"]


def test_an_array_gets_row_numbers():
    content = labels_file(np.array([[1.5, np.nan], [3, 4]]))
    assert content.startswith(b"row,column 0,column 1,segment,")
    assert cells(content)[1][:4] == ["0", "1.5", "", "0"]


@pytest.mark.parametrize("link", [None, Path.symlink_to, Path.hardlink_to])
def test_an_input_is_never_overwritten(tmp_path, link):
    source = target = tmp_path / "labels.csv"
    source.write_text("mine")
    if link:
        link(target := tmp_path / "other.csv", source)
    with pytest.raises(ValueError, match="is an input"):
        write_outputs(tmp_path / "report.html", b"new", {target.name: b"new"}, [source])
    assert source.read_text() == "mine"
    assert not (tmp_path / "report.html").exists()


@pytest.mark.parametrize(
    ("trouble", "raised"),
    [(OSError(errno.ENOSPC, "No space left"), ValueError), (KeyboardInterrupt, KeyboardInterrupt)],
)
def test_a_failed_run_leaves_earlier_outputs_whole(tmp_path, trouble, raised):
    def fail(stream):
        stream.write(b"half")
        raise trouble

    report = tmp_path / "out" / "report.html"
    earlier = {p: p.read_bytes() for p in write_outputs(report, b"old", {"labels.csv": b"old"})}
    with pytest.raises(raised):
        write_outputs(report, b"new", {"labels.csv": fail})
    assert {p: p.read_bytes() for p in report.parent.iterdir()} == earlier


@pytest.mark.parametrize("first_run", [True, False])
def test_a_locked_file_undoes_the_moves_before_it(tmp_path, monkeypatch, first_run):
    def replace(draft, target, real=Path.replace):
        if target.name == "c.xlsx":
            raise PermissionError(errno.EACCES, "It is open in another program")
        return real(draft, target)

    report, names = tmp_path / "report.html", ["b.csv", "c.xlsx"]
    paths = [] if first_run else write_outputs(report, b"old", dict.fromkeys(names, b"old"))
    earlier = {p: p.read_bytes() for p in paths}
    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(ValueError, match=r"c\.xlsx: It is open"):
        write_outputs(report, b"new", dict.fromkeys(names, b"new"))
    assert {p: p.read_bytes() for p in tmp_path.iterdir()} == earlier


@pytest.mark.parametrize("name", ["report.html", "model.json"])
@pytest.mark.parametrize("edit", [lambda old: b"x" + old, lambda old: old + b"x", lambda _: b"x"])
def test_only_our_own_unchanged_files_are_replaced(tmp_path, name, edit):
    report, changed = tmp_path / "report.html", tmp_path / name
    write_outputs(report, b"1", {"model.json": b"1"})
    write_outputs(report, b"2", {})  # another verb, which leaves the second file in place
    write_outputs(report, b"3", {"model.json": b"3"})
    changed.write_bytes(edit(changed.read_bytes()))
    earlier = {p: p.read_bytes() for p in tmp_path.iterdir()}
    with pytest.raises(ValueError, match=f"{name}.* would be overwritten"):
        write_outputs(report, b"4", {"model.json": b"4"})
    assert {p: p.read_bytes() for p in tmp_path.iterdir()} == earlier


def test_a_file_that_appears_while_we_write_is_kept(tmp_path):
    theirs = tmp_path / "labels.csv"
    with pytest.raises(ValueError, match="would be overwritten"):
        write_outputs(tmp_path / "a.html", b"", {theirs.name: lambda _: theirs.write_text("mine")})
    assert [p.read_text() for p in tmp_path.iterdir()] == ["mine"]


def test_places_that_cannot_be_written(tmp_path):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(ValueError, match="is a file, not a folder"):
        write_outputs(tmp_path / "file" / "report.html", b"", {})
    with pytest.raises(ValueError, match="is a folder"):
        write_outputs(tmp_path, b"", {})
