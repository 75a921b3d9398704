"""What ``find`` does to columns."""

import json

import numpy as np
import pandas as pd
import pytest
from samples import untidy
from scipy import sparse

from clustergrade.analysis.preprocessing.pipeline import Transform, prepare
from clustergrade.analysis.preprocessing.scaler import Scaling
from clustergrade.inputs.features.new_rows import new_matrix
from clustergrade.inputs.features.select import choose_columns
from clustergrade.inputs.tables.table import load_table


def prepared(data, raw=False, metric="euclidean"):
    columns = choose_columns(load_table(data), fill=not raw, metric=metric)
    return prepare(columns, raw=raw, metric=metric)


def by_name(preparation):
    return pd.DataFrame(preparation.values, columns=preparation.names)


def standardised(values):
    return (values - np.mean(values)) / np.std(values)


@pytest.fixture
def frame():
    return untidy()


def test_each_step_follows_its_formula(frame):
    before = frame.copy()
    preparation = prepared(frame)
    values = by_name(preparation)
    logged = np.log1p(frame.spend / frame.spend[frame.spend > 0].median())
    np.testing.assert_allclose(values.height[3:], standardised(frame.height[3:]), atol=1e-8)
    for name, expected in {"age": frame.age, "spend": logged}.items():
        np.testing.assert_allclose(values[name], standardised(expected), atol=1e-8)
    assert 4 < values.change.max() < 6
    assert values.change.drop(7).std() > 0.9
    assert preparation.treatments == {
        "age": "standardised",
        "spend": "logged, standardised",
        "height": "3 gaps filled, standardised",
        "change": "1 outlier capped, standardised",
    }
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize("factor", [1000, 1 / 2.54, 1e-200, 1e200])
def test_units_and_column_order_change_no_bit(frame, factor):
    changed = (frame * [factor, factor, 1, factor]).iloc[:, [2, 0, 3, 1]]
    expected = prepared(frame).values[:, [2, 0, 3, 1]]
    np.testing.assert_array_equal(prepared(changed).values, expected)
    np.testing.assert_array_equal(prepared(changed.to_numpy()).values, expected)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize(("rows", "width", "units"), [(3000, 800, 4), (70_000, 5, 4), (900, 30, 0)])
def test_the_order_of_rows_and_columns_changes_no_bit(rows, width, units, metric):
    rng = np.random.default_rng(0)
    data = rng.lognormal(0, rng.uniform(0.1, 0.6, width), (rows, width))
    data *= np.logspace(0, units, width)
    data[rng.random(data.shape) < 0.001] = np.nan
    order = np.ix_(rng.permutation(rows), rng.permutation(width))
    first, second = (prepared(x, metric=metric) for x in (data, np.asfortranarray(data[order])))
    assert first.values[order].tobytes() == second.values.tobytes()


def test_the_order_of_sparse_columns_changes_no_bit():
    data = sparse.random_array((200, 60), density=0.5, rng=0, format="csr")
    first, second = (prepared(x, metric="cosine").values.toarray() for x in (data, data[:, ::-1]))
    np.testing.assert_array_equal(first[:, ::-1], second)


def test_what_is_fitted_survives_json(frame):
    preparation = prepared(frame)
    saved = json.dumps([part.tolist() for part in preparation.transform.scaling])
    transform = Transform("float64", Scaling(*map(np.array, json.loads(saved))))
    np.testing.assert_array_equal(transform.apply(frame[3:].to_numpy()), preparation.values[3:])


def test_a_small_far_group_is_not_capped():
    values = np.random.default_rng(0).normal(size=(1000, 1)) - 50 * (np.arange(1000) < 20)[:, None]
    np.testing.assert_allclose(prepared(values).values, standardised(values), atol=1e-8)


def test_large_integers_are_centred_before_they_become_floats():
    small = np.array([[0, 3], [1, 1], [5, 2], [9, 9]])
    np.testing.assert_array_equal(prepared(small + 2**60).values, prepared(small).values)


def test_new_rows_get_the_same_treatment(frame):
    columns = choose_columns(load_table(frame.assign(city="Oslo")), fill=True)
    preparation = prepare(columns)

    def apply(rows):
        return preparation.transform.apply(new_matrix(load_table(rows), columns.schema, True))

    for rows in (frame.iloc[:9, ::-1], frame[:9].to_numpy()):
        np.testing.assert_array_equal(apply(rows), preparation.values[:9])
    np.testing.assert_array_equal(apply(frame[:1]), preparation.values[:1])
    blank = apply([{"age": 30, "spend": 5, "height": None, "change": 0}])
    assert abs(blank[0, preparation.names.index("height")]) < 2
    with pytest.raises(ValueError, match="no column called 'age'"):
        apply(frame.drop(columns="age"))
    with pytest.raises(ValueError, match="have 2 columns"):
        apply(np.ones((3, 2)))


def test_raw_copies_nothing_and_cosine_scales_rows():
    array = np.array([[3, 4], [0, 2], [5, 12]], dtype=np.float32)
    assert prepared(array, raw=True).values is array
    assert prepared(array).values.dtype == np.float32
    unit = [[0.6, 0.8], [0, 1], [5 / 13, 12 / 13]]
    np.testing.assert_allclose(prepared(array * 1e30, metric="cosine").values, unit, rtol=1e-6)
    rows = prepared(sparse.csr_array(array), metric="cosine").values
    np.testing.assert_allclose(rows.toarray(), unit, rtol=1e-6)


def test_a_dask_array_is_prepared_like_any_other(frame):
    array = frame.to_numpy()
    lazy = pytest.importorskip("dask.array").from_array(array, chunks=(100, 2))
    np.testing.assert_array_equal(prepared(lazy).values, prepared(array).values)
