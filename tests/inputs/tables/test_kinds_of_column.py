"""Vectors, durations, periods and marked numbers read the same from every source."""

import datetime
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from clustergrade.inputs.features.select import choose_columns
from clustergrade.inputs.tables.table import load_table

VECTORS = np.random.default_rng(0).normal(size=(30, 20)).round(4)
DAYS = np.arange(30) ** 2 / 8 - 3


def csv(frame, folder, **options):
    frame.to_csv(folder / "table.csv", index=False, **options)
    return folder / "table.csv"


def parquet(frame, folder):
    frame.to_parquet(folder / "table.parquet")
    return folder / "table.parquet"


def polars_parquet(frame, folder):
    pl.from_pandas(frame).write_parquet(folder / "table.parquet")
    return folder / "table.parquet"


SOURCES = {
    "pandas": lambda frame, _: frame,
    "polars": lambda frame, _: pl.from_pandas(frame),
    "Arrow": lambda frame, _: pa.Table.from_pandas(frame),
    "Parquet": parquet,
    "Parquet from polars": polars_parquet,
    "CSV": csv,
}


def matrix(data, **options):
    return choose_columns(load_table(data), **options).matrix


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("cell", [np.array, list, np.ndarray.tolist, tuple])
@pytest.mark.parametrize("gap", [False, True])
def test_vectors_are_used(source, cell, gap, tmp_path):
    cells = [None if gap and not i else cell(row) for i, row in enumerate(VECTORS)]
    frame = pd.DataFrame({"city": ["Oslo", "Lima"] * 15, "embedding": cells})
    np.testing.assert_array_equal(matrix(SOURCES[source](frame, tmp_path)), VECTORS[int(gap) :])


@pytest.mark.parametrize(
    "form", ["{{{},{}}}", "tensor([{}, {}])", "array([{}, {}], dtype=float32)"]
)
def test_spellings_of_a_vector(form):
    cells = [form.format(*row) for row in VECTORS]
    table = load_table({"v": cells})
    np.testing.assert_array_equal(choose_columns(table).matrix, VECTORS[:, :2])
    assert table.columns_called("V") == ["v[0]", "v[1]"]
    names, columns = table.as_written()
    assert (names, columns[0].to_pylist()) == (["v"], cells)


@pytest.mark.parametrize(
    ("cell", "message"),
    [("[1.5]", "not 2 entries long"), ("[1.5 ... 2]", "saved with"), ("oops", "not a vector")],
)
def test_a_damaged_vector_is_refused(cell, message):
    with pytest.raises(ValueError, match=f"Row 30.*{message}"):
        matrix({"v": [str(row[:2].tolist()) for row in VECTORS] + [cell]})


def test_a_file_of_vectors_alone(tmp_path):
    path = csv(pd.DataFrame({"v": list(VECTORS[:, :3])}), tmp_path)
    np.testing.assert_array_equal(matrix(path), VECTORS[:, :3])


def test_vectors_of_flags():
    np.testing.assert_array_equal(matrix({"v": list(VECTORS > 0)}), VECTORS > 0)


def test_lists_of_things_and_labels_are_no_vectors():
    table = {"goods": [[1, 2], [3], [4, 5]], "tags": [["a"]] * 3, "cell": [(0, 1), (1, 1), (0, 1)]}
    assert load_table(table, text_columns=["cell"]).names == list(table)


@pytest.mark.parametrize("source", SOURCES)
def test_durations_count_in_days(source, tmp_path):
    frame = pd.DataFrame({"city": "Oslo", "away": pd.to_timedelta([*DAYS, None], unit="D")})
    np.testing.assert_allclose(matrix(SOURCES[source](frame, tmp_path)).ravel(), DAYS)


@pytest.mark.parametrize(
    "spell",
    [
        datetime.timedelta,
        lambda days: str(datetime.timedelta(days)),
        lambda days: pd.Timedelta(days=days).isoformat() if days > 0 else f"-PT{-24 * days:.0f}H",
        lambda days: f"{24 * days:.0f}:00:00",
        lambda days: f"{24 * days:.0f}h 0m",
    ],
)
def test_spellings_of_a_duration(spell):
    cells = pd.Series([spell(days) for days in DAYS], dtype=object)
    np.testing.assert_allclose(matrix({"away": cells}).ravel(), DAYS)


def test_a_time_of_day_is_a_duration_only_by_name():
    cells = ["06:00:00", "12:00:00", "18:00:00"]
    fields = load_table({"opens": cells, "call_duration": cells}).columns
    assert fields["opens"].kind == "date"
    assert fields["call_duration"].numbers.tolist() == [0.25, 0.5, 0.75]


@pytest.mark.parametrize("source", ["pandas", "Parquet", "CSV"])
@pytest.mark.parametrize("frequency", "MQWD")
def test_periods_are_dates(source, frequency, tmp_path):
    frame = pd.DataFrame({"x": DAYS, "p": pd.period_range("2020-01", periods=30, freq=frequency)})
    column = load_table(SOURCES[source](frame, tmp_path)).columns["p"]
    assert (column.kind, column.text()[0].as_py()) == ("date", str(frame.p[0]))


@pytest.mark.parametrize("form", ["Ł{}", "Ј{}", "Â£{}", "\ufffd{}", "?{}", "{} Ђ", "{}kg", "{} m²"])
def test_a_shared_mark_is_a_unit(form):
    cells = [form.format("1,250.5"), "-" + form.format(7), "n/a", form.format(12)]
    assert matrix({"x": cells}).ravel().tolist() == [1250.5, -7, 12]


def test_pounds_in_a_western_file(tmp_path):
    frame = pd.DataFrame({"n": DAYS, "spend": [f"£{days + 9:.3f}" for days in DAYS]})
    assert matrix(csv(frame, tmp_path, encoding="cp1252"))[:, 1].tolist() == list(DAYS + 9)


@pytest.mark.parametrize(
    "form", ["C{}", "store {}", "#{}", "{}.jpg", "{}@qq.com", "门店{}", "{}{}"]
)
def test_names_with_a_number_stay_text(form):
    cells = [form.format(i * 7, "ABC"[i % 3]) for i in range(30)]
    assert load_table({"x": cells}).columns["x"].numbers is None


def test_a_parquet_index_is_no_measurement(tmp_path):
    index = pd.Index(np.arange(30) ** 3, name="loyalty")
    path = parquet(
        pd.DataFrame({"x": DAYS, "tier": pd.Categorical(["a", "b"] * 15)}, index), tmp_path
    )
    table = load_table(path)
    assert table.index.equals(index)
    assert [column.kind for column in table.columns.values()] == ["number", "category"]
    assert "loyalty" in load_table(path, text_columns=["loyalty"]).names


@pytest.mark.parametrize("kind", [">f8", ">f4", ">i4", "longdouble"])
def test_big_endian_frames_and_records(kind, tmp_path):
    values = (VECTORS[:, :2] * 1000).astype(kind)
    np.save(tmp_path / "records.npy", values.view([("a", kind), ("b", kind)]).ravel())
    np.testing.assert_array_equal(matrix(pd.DataFrame(values, columns=["a", "b"])), values)
    np.testing.assert_array_equal(matrix(tmp_path / "records.npy"), values)


@pytest.mark.parametrize("source", SOURCES)
def test_a_table_pickles(source, tmp_path):
    table = load_table(SOURCES[source](pd.DataFrame({"x": DAYS, "y": -DAYS}), tmp_path))
    copy = pickle.loads(pickle.dumps(table))
    assert (copy.where(3), copy.as_written()) == (table.where(3), table.as_written())
