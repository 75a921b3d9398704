"""Which tables keep their relative scale."""

import numpy as np
import pytest
from sklearn import datasets
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from clustergrade import find
from clustergrade.analysis.preprocessing.pipeline import prepare
from clustergrade.analysis.preprocessing.shared_unit import shared_unit
from clustergrade.inputs.features.select import choose_columns
from clustergrade.inputs.tables.table import load_table

RNG = np.random.default_rng(0)
DIGITS, WINE = datasets.load_digits().data, datasets.load_wine().data
COMPONENTS = PCA(30, svd_solver="full").fit_transform(DIGITS)
MARKERS = np.arcsinh(RNG.lognormal(3 * (RNG.random((800, 13)) < np.linspace(0, 0.5, 13))) / 5)
SHARED = {
    "pixels": (DIGITS, "one range"),
    "bytes": (DIGITS.astype(np.uint8) * 15, "one range"),
    "components": (COMPONENTS, "principal components"),
    "two components": (COMPONENTS[:, :2].astype(np.float32), "principal components"),
    "steep components": (PCA(5).fit_transform(WINE), "principal components"),
    "some rows of components": (COMPONENTS[:300], "like size"),
    "embeddings": (normalize(RNG.normal(1, 1, (99, 8))).astype(np.float16), "length 1"),
    "markers": (MARKERS, "like size"),
}
SEPARATE = {
    "wine": WINE,
    "centred wine": WINE - WINE.mean(axis=0),
    "iris": datasets.load_iris().data,
    "breast cancer": datasets.load_breast_cancer().data,
    "independent about zero": RNG.normal(size=(500, 4)) * [1, 10, 100, 1000],
    "markers and an income": np.column_stack([MARKERS, RNG.normal(5e4, 1e4, 800)]),
    "one wild row": np.vstack([WINE, np.full(13, 999_999)]),
    "rows of no data": np.vstack([WINE, np.full((9, 13), -3.4e38)]),
    "a gap in every row": np.where(np.arange(178)[:, None] % 13 == np.arange(13), np.nan, WINE),
    "one column": MARKERS[:, :1],
}


def prepared(data):
    return prepare(choose_columns(load_table(data), fill=True))


@pytest.mark.parametrize("name", SHARED)
def test_a_shared_unit_is_seen_in_any_order(name):
    data, sign = SHARED[name]
    assert sign in shared_unit(data)
    assert shared_unit(data[::-1, ::-1]) == shared_unit(data)


@pytest.mark.parametrize("name", SEPARATE)
def test_other_tables_have_none(name):
    assert shared_unit(SEPARATE[name]) is None


def test_nothing_is_copied_and_the_notes_say_why():
    preparation = prepared(MARKERS)
    assert preparation.values is MARKERS
    assert preparation.shared_unit in preparation.notes[-1]
    assert set(preparation.treatments.values()) == {"as given, in a shared unit"}


def test_only_gaps_change():
    data = MARKERS.copy()
    data[:2, 3] = np.nan
    preparation = prepared(data)
    known = ~np.isnan(data)
    np.testing.assert_array_equal(preparation.values[known], data[known])
    assert np.isfinite(preparation.values).all()
    assert preparation.treatments["column 3"].startswith("2 gaps filled, as given")


def test_predict_fills_a_gap_that_the_fitted_rows_did_not_have():
    data = (RNG.normal(100, 5, (120, 12)) + 60 * (np.arange(120) % 2)[:, None]).astype(np.uint8)
    result, new = find(data, k=2, algorithms=["kmeans"]), data[:6].astype(float)
    new[0, 0] = np.nan
    np.testing.assert_array_equal(result.predict(new), result.labels[:6])
