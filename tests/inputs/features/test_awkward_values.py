"""Rows and columns that a metric or the scaling cannot take as they are."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from clustergrade.analysis.preprocessing.pipeline import prepare
from clustergrade.inputs.features.new_rows import new_matrix
from clustergrade.inputs.features.select import choose_columns
from clustergrade.inputs.tables.table import load_table

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
RNG = np.random.default_rng(0)
X = RNG.normal(10, 2, (200, 3))
FRAME = pd.DataFrame(X, columns=list("abc"))
SHARES = RNG.dirichlet([2] * 40, 200)


def choose(data, **options):
    return choose_columns(load_table(data), **options)


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array, pd.DataFrame, "dask"])
@pytest.mark.parametrize(("metric", "rows"), [("cosine", [4]), ("correlation", [4, 9])])
def test_rows_without_a_direction_are_set_aside(kind, metric, rows):
    kind = pytest.importorskip("dask.array").from_array if kind == "dask" else kind
    values = X.copy()
    values[4], values[9] = 0, 3
    columns = choose(kind(values), metric=metric, unlabelled=np.arange(200) == 0)
    assert np.flatnonzero(~columns.kept).tolist() == [0, *rows]
    assert columns.matrix.shape[0] == 199 - len(rows)


def test_haversine_gets_radians_with_the_latitude_first():
    places = pd.DataFrame({"pickup_lng": X[:, 0] + 100, "fare": X[:, 1], "pickup_lat": X[:, 2]})
    degrees = places[["pickup_lat", "pickup_lng"]].to_numpy()
    for data in (places, degrees, np.radians(places)):
        np.testing.assert_allclose(choose(data, metric="haversine").matrix, np.radians(degrees))
    assert "converted to radians" in choose(places, metric="haversine").notes[0]
    with pytest.raises(ValueError, match="as the latitude"):
        choose(degrees[:, ::-1], metric="haversine")


def test_distances_as_columns_are_pointed_out():
    assert "precomputed" in choose(cdist(X, X), unlabelled=np.arange(200) == 3).notes[1]
    assert not any("precomputed" in note for note in choose(SHARES[:40]).notes)


@pytest.mark.parametrize(
    "total",
    [
        SHARES.cumsum(axis=1)[:, -1],
        SHARES.cumsum(axis=1)[:, -1] * 1e7,
        SHARES.cumsum(axis=1)[:, -1] - 1,
        SHARES.astype("f4").cumsum(axis=1)[:, -1],
        SHARES.astype("f4").cumsum(axis=1)[:, -1].astype(str).astype(float),
    ],
)
def test_a_column_that_varies_by_rounding_is_constant(total):
    assert choose(FRAME.assign(t=total)).skipped == {"t": "constant"}
    assert choose(np.c_[X, total], fill=True).skipped == {"column 3": "constant"}
    assert not prepare(choose(FRAME.assign(t=total), use="t", fill=True)).values.any()


@pytest.mark.parametrize("values", [X[:, 0] * 1e-16, 1.7e9 + X[:, 0] / 100, 1e15 + X[:, 0].round()])
def test_small_real_differences_are_not_rounding(values):
    assert choose(FRAME.assign(t=values)).skipped == {}


def test_rows_are_called_identical_only_when_they_are():
    with pytest.raises(ValueError, match="All rows are identical"):
        choose({"x": [1, 1, 1], "c": list("abb")}, label_columns=["c"])
    for other in (list("abb"), [2, None, 2], [0.3, 0.1 + 0.2, 0.3]):
        with pytest.raises(ValueError, match=r"^No column"):
            choose({"x": [1, 1, 1], "y": other})


@pytest.mark.parametrize("marker", [-3.4e38, 9.97e36, 1e20, 1e300, -np.finfo(float).max])
@pytest.mark.parametrize("rows", [[7], range(20)])
def test_a_no_data_value_is_prepared_as_a_gap(marker, rows):
    marked, gappy = FRAME.copy(), FRAME.copy()
    marked.loc[rows, "a"], gappy.loc[rows, "a"] = marker, np.nan
    values = [prepare(choose(data, fill=True)).values for data in (marked, gappy)]
    np.testing.assert_array_equal(*values)


def test_huge_integers_beside_floats_keep_their_differences():
    small = RNG.integers(0, 50, 200)
    frame = FRAME.assign(n=2**62 + small)
    matrix = choose(frame).matrix
    assert matrix.dtype == np.float64
    assert np.diff(matrix[:, 3]).tolist() == np.diff(small).tolist()
    columns = choose(frame, fill=True)
    preparation, rows = prepare(columns), new_matrix(load_table(frame[:5]), columns.schema, True)
    np.testing.assert_array_equal(preparation.transform.apply(rows), preparation.values[:5])


@pytest.mark.parametrize("use", [None, ["a", "b"]])
def test_a_skipped_column_describes_nothing(use):
    frame = FRAME.assign(diagnosis=["gout", "flu"] * 100, city=["Oslo", "Lima"] * 100)
    descriptive = choose(frame, use=use, skip="diagnosis").descriptive
    assert "city" in descriptive
    assert "diagnosis" not in descriptive
