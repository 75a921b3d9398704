"""Tables of words, flags and gaps, and the space in which labels are judged."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, silhouette_score

import clustergrade as cg

QUICK = {"algorithms": ["kmeans"], "by": "silhouette"}
GROUP = np.arange(240) % 3


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def words(rng, agreeing):
    codes = np.where(rng.random((240, 6)) < agreeing, GROUP[:, None], rng.integers(0, 3, (240, 6)))
    return pd.DataFrame(np.array(["red", "green", "blue"])[codes], columns=list("abcdef"))


def test_words_form_segments(rng):
    found = cg.find(words(rng, 0.9), k=3, **QUICK)
    assert adjusted_rand_score(GROUP, found.labels) > 0.95
    assert found.verdict != "none"


@pytest.mark.parametrize("metric", ["euclidean", "hamming", "gower"])
def test_independent_categories_are_no_groups(rng, metric):
    table = words(rng, 0)
    assert cg.grade(table, pd.factorize(table.a)[0], metric=metric).verdict == "none"


def test_gower_follows_its_definition(rng):
    table = words(rng, 0.7)[["a"]].assign(x=rng.normal(GROUP), y=rng.normal(size=240))
    table.loc[:20, "x"] = np.nan
    a, x, y = (table[name].to_numpy() for name in table)
    steps = [abs(v[:, None] - v) / (np.nanmax(v) - np.nanmin(v)) for v in (x, y)]
    distances = np.nanmean([a[:, None] != a, *steps], axis=0)
    expected = silhouette_score(distances, GROUP, metric="precomputed")
    assert cg.grade(table, GROUP, metric="gower").scores["silhouette"] == pytest.approx(expected)


def test_gaps_are_filled_from_like_rows(rng):
    rows = rng.normal(size=(240, 4)) + 8 * GROUP[:, None]
    found = cg.find(np.where(rng.random(rows.shape) < 0.2, np.nan, rows), k=3, **QUICK)
    assert adjusted_rand_score(GROUP, found.labels) > 0.97


def test_labels_are_judged_where_they_fit_and_scored_as_given(rng):
    table = pd.DataFrame(
        {"age": rng.normal(25 + 20 * GROUP, 2), "income": rng.normal(5e4, 9e3, 240)}
    )
    graded = cg.grade(table, GROUP)
    assert (graded.judged_on, graded.verdict) == ("prepared", "clear")
    assert graded.scores["silhouette"] == pytest.approx(silhouette_score(table, GROUP))
    assert cg.grade(table, GROUP, prepare=True).scores["silhouette"] > 0.2
    assert cg.grade(table, table.income > 5e4).judged_on == "given"


def test_weights_are_aligned_and_never_clustered_on(rng):
    table = pd.DataFrame({"x": rng.normal(5 * GROUP), "w": rng.integers(0, 20, 240)})
    graded = cg.grade(table, GROUP, weight=table.w[::-1])
    assert graded.columns["skipped"] == {"w": "weights"}
    assert graded.set_aside == {"no weight": (table.w == 0).sum()}
    repeated = silhouette_score(table.x.repeat(table.w).to_frame(), GROUP.repeat(table.w))
    assert graded.scores["silhouette"] == pytest.approx(repeated)
    with pytest.raises(ValueError, match="not negative"):
        cg.grade(table, GROUP, weight="x")


def test_order_lines_are_pointed_out(rng):
    table = pd.DataFrame({"CustomerID": np.arange(240) // 4, "amount": rng.normal(9 * GROUP)})
    assert cg.grade(table, GROUP).findings[0].evidence["customers"] == 60
    assert not cg.grade(table.assign(CustomerID=range(240)), GROUP).findings


def test_the_cells_of_independent_flags_are_no_groups(rng):
    flags = rng.integers(0, 2, (300, 3))
    assert cg.grade(pd.DataFrame(flags, columns=list("abc")), flags @ [1, 2, 4]).verdict == "none"
