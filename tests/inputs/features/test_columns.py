"""Which columns and rows form the clusters."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn import datasets

from clustergrade.inputs.arrays.labels import encode_labels
from clustergrade.inputs.features.select import choose_columns
from clustergrade.inputs.tables.table import load_table

ROWS = 400
MEASURES = ["age", "income", "visits", "paid", "Year_Birth", "price index", "NO"]


def choose(data, **options):
    return choose_columns(load_table(data), **options)


@pytest.fixture
def customers():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "CustomerID": rng.permutation(10**6)[:ROWS],
            "counter": np.arange(ROWS) + 101,
            "scattered": rng.permutation(3 * ROWS)[:ROWS],
            "InvoiceNo": rng.integers(5000, 5100, ROWS),
            "zip_code": rng.integers(10_000, 99_999, ROWS),
            "branch": [f"{n:03}" for n in rng.integers(0, 40, ROWS)],
            "ticket text": [f"A/{n}" if n % 4 == 0 else str(n) for n in rng.integers(0, 999, ROWS)],
            "city": rng.choice(["Oslo", "Lima"], ROWS),
            "joined": pd.date_range("2020-01-01", periods=ROWS),
            "order_date": 20200101 + rng.integers(0, 28, ROWS),
            "signup": 45_000 + 300 * rng.random(ROWS).round(2),
            "month": rng.integers(1, 13, ROWS),
            "year": rng.integers(2007, 2010, ROWS),
            "area": rng.integers(1, 6, ROWS),
            "complained": (np.arange(ROWS) == 7).astype(int),
            "member": rng.random(ROWS) < 0.5,
            "tier": pd.Categorical(rng.integers(0, 20, ROWS)),
            "cluster": rng.integers(-1, 12, ROWS),
            "fee": 3,
            "nothing": np.nan,
            "rare": np.where(rng.random(ROWS) < 0.9, np.nan, rng.normal(size=ROWS)),
            "age": rng.integers(18, 80, ROWS),
            "income": rng.permutation(10**6)[:ROWS],
            "visits": rng.poisson(1.2, ROWS),
            "paid": np.sort(rng.permutation(10**5)[:ROWS]),
            "Year_Birth": rng.integers(1940, 2000, ROWS),
            "price index": rng.normal(100, 5, ROWS),
            "NO": rng.lognormal(size=ROWS),
        }
    )


def test_only_measurements_are_used(customers):
    columns = choose(customers)
    assert columns.used == MEASURES
    assert list(columns.skipped) == [name for name in customers if name not in MEASURES]
    reasons = {"scattered": "identifier", "fee": "constant", "nothing": "empty", "joined": "date"}
    assert reasons.items() <= columns.skipped.items()
    assert {"city", "year", "member"} <= set(columns.descriptive)
    np.testing.assert_array_equal(columns.matrix, customers[MEASURES])


@pytest.mark.parametrize("factor", [1000, 0.01, 2.54])
def test_the_choice_is_free_of_units(customers, factor):
    for name in [*MEASURES, "year", "area", "complained"]:
        customers[name] = customers[name] * factor
    assert choose(customers).used == MEASURES


def test_a_file_and_a_polars_frame_give_the_same_choice(customers, tmp_path):
    customers = customers.drop(columns="tier")
    customers.to_csv(tmp_path / "c.csv")
    assert choose(tmp_path / "c.csv").used == choose(pl.from_pandas(customers)).used == MEASURES


@pytest.mark.parametrize(
    ("name", "skipped"),
    [("iris", []), ("wine", []), ("breast_cancer", []), ("diabetes", ["sex"]), ("linnerud", [])],
)
def test_bundled_tables(name, skipped):
    assert list(choose(getattr(datasets, f"load_{name}")(as_frame=True).data).skipped) == skipped


def test_pixels_and_questionnaires_are_not_codes():
    digits = datasets.load_digits(as_frame=True).data
    assert set(choose(digits).skipped.values()) == {"constant"}
    rng = np.random.default_rng(0)
    survey = pd.DataFrame(rng.integers(1, 6, (200, 5)), columns=list("abcde"))
    survey = survey.assign(age=rng.integers(18, 80, 200), sex=rng.integers(0, 2, 200))
    assert list(choose(survey).skipped) == ["sex"]


def test_codes_serve_when_nothing_else_is_left(customers):
    assert choose(customers[["counter", "city", "year", "area"]]).used == ["city", "year", "area"]
    with pytest.raises(ValueError, match=r"No column of numbers.*CustomerID \(identifier\)"):
        choose(customers[["CustomerID"]])


@pytest.mark.parametrize(
    "table",
    [
        {"x": [1, 1, 2, 8, 9, 8], "y": [1, 2, 1, 8, 8, 9]},
        {"x": [1, 2, 3, 4, 5, 6], "y": [0, 0, 0, 1, 1, 1]},
    ],
)
def test_tiny_tables_keep_their_columns(table):
    assert choose(table).used == choose(table, fill=True).used == ["x", "y"]


def test_the_user_overrules(customers):
    assert choose(customers, use="year,AGE").used == ["year", "age"]
    assert choose(customers, skip=["age", -1]).skipped.keys() >= {"age", MEASURES[-1]}
    assert choose(customers, use=["age", "year"], label_columns=["year"]).used == ["age"]
    assert "age" not in choose(customers, label_columns=[encode_labels(customers["age"])]).used
    with pytest.raises(ValueError, match="Did you mean 'income'"):
        choose(customers, skip="incme")
    assert choose(customers, use="city").categorical == ["city"]
    with pytest.raises(ValueError, match="'note' holds neither numbers nor a category"):
        choose({"note": list("abcd")}, use="note")


def test_a_slip_is_an_error_unless_its_column_is_skipped():
    table = {"x": ["1", "2", "two", "4"], "y": [1.5, 2, 3, 4]}
    with pytest.raises(ValueError, match="Row 2, column 'x': 'two'"):
        choose(table)
    assert choose(table, skip="x").used == ["y"]


def test_rows_are_set_aside_and_counted():
    table = {"x": [1, None, 3, None, 5, 7], "y": [1.5, 2, 3, None, 4, 9]}
    graded = choose(table, unlabelled=np.arange(6) == 4)
    assert graded.set_aside == {"no label": 1, "missing values": 2}
    assert graded.matrix.tolist() == [[1, 1.5], [3, 3], [7, 9]]
    assert choose(table, fill=True).set_aside == {"no values": 1}
    assert choose(table, metric="nan_euclidean").kept.sum() == 5


def test_sums_and_copies_are_pointed_out():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.lognormal(3, 1, (200, 4)).round(2), columns=list("abcd"))
    assert choose(frame).notes == []
    copy, total = choose(frame.assign(t=frame.a + frame.b + frame.c, e=frame.d * 2.54)).notes
    assert copy.startswith("'e' is a copy of 'd'")
    assert total.startswith("'t' is the sum of 'a', 'b' and 'c'")
    far_groups = rng.normal(size=(200, 2)) + 1e4 * (np.arange(200) % 2)[:, None]
    assert choose(far_groups).notes == []


def test_arrays_pass_through_whole_and_uncopied():
    array = np.column_stack([np.arange(60.0), np.zeros(60), np.arange(60) % 2, np.sin(range(60))])
    assert choose(array).matrix is array
    assert choose(pd.DataFrame(array)).matrix.shape == array.shape
    assert choose(array, fill=True).used == ["column 3"]
    assert choose(array[1:], fill=True, metric="cosine").matrix.base is array
    rows = sparse.csr_array(array)
    assert np.shares_memory(choose(rows, fill=True).matrix.data, rows.data)
    dask_array = pytest.importorskip("dask.array").from_array(array)
    assert choose(dask_array).matrix is dask_array


def test_tensors_stay_tensors():
    tensor = pytest.importorskip("torch").rand(50, 3)
    assert choose(tensor, fill=True).matrix.data_ptr() == tensor.data_ptr()


def test_gaps_and_infinities_in_arrays():
    array = np.array([[1, 2], [np.nan, 3], [4, 6], [5, 1]])
    assert choose(array).matrix.tolist() == [[1, 2], [4, 6], [5, 1]]
    assert choose(sparse.csr_array(array)).matrix.shape == (3, 2)
    array[2, 1] = np.inf
    with pytest.raises(ValueError, match=r"Row 2, column 'column 1'.*not a finite"):
        choose(array)


def test_large_integers_stay_exact():
    large = np.array([0, 1, 5, 7]) + 2**60
    assert choose({"a": large, "b": [1, 2, 3, 5]}).matrix[:, 0].tolist() == large.tolist()
    nullable = pd.array([*large[:3], None], dtype="Int64")
    assert choose({"a": nullable}).matrix.ravel().tolist() == large[:3].tolist()


def test_a_precomputed_matrix_loses_rows_and_columns_together():
    distances = np.abs(np.subtract.outer(*[np.array([0, 1, 3, 7])] * 2))
    frame = pd.DataFrame(distances, columns=["id", "b", "c", "d"])
    for data in (distances, frame):
        columns = choose(data, metric="precomputed", unlabelled=np.arange(4) == 1)
        assert columns.matrix.tolist() == [[0, 3, 7], [3, 0, 4], [7, 4, 0]]


def test_other_labelings_are_never_features():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(0, 12, (300, 4)), columns=["n", "mine", "kmeans12", "gmm_a"])
    assert choose(frame, label_columns=[encode_labels(frame.mine)]).used == ["n"]


def test_steps_of_a_scale_are_categories_and_not_slips():
    table = {
        "children": ["0", "1", "2", "3+"] * 5,
        "employed": ["1 year", "2 years", "3 years", "10+ years"] * 5,
        "x": np.sin(range(20)),
    }
    assert choose(table).skipped == {"children": "text", "employed": "text"}


def test_flags_are_the_data_in_baskets_and_under_metrics_for_flags():
    rng = np.random.default_rng(0)
    names = [a + b for a in "abcdefgh" for b in "stuvw"]
    baskets = pd.DataFrame(rng.integers(0, 2, (100, 40)), columns=names).assign(n=rng.random(100))
    assert choose(baskets).skipped == {}
    assert choose(baskets.iloc[:, -2:]).used == ["n"]
    assert choose(baskets.iloc[:, -2:], metric="hamming").skipped == {}


def test_steady_growth_is_no_identifier_but_a_counter_with_lost_rows_is():
    rng = np.random.default_rng(0)
    table = {
        "population": np.cumsum(rng.integers(100, 200, 300)),
        "n": np.cumsum(rng.choice([1, 1, 1, 1, 2], 300)),
    }
    assert choose(table).skipped == {"n": "identifier"}


def test_a_counter_that_starts_again_is_an_identifier_only_by_its_name():
    cycle = np.arange(200) % 50
    assert choose(pd.DataFrame({"index": cycle, "x": cycle, "y": cycle**1.5})).used == ["x", "y"]
