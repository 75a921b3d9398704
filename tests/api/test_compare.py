import numpy as np
import pytest
from samples import blobs, shop
from sklearn import metrics
from sklearn.cluster import DBSCAN, KMeans

import clustergrade as cg


def test_labels_and_estimators_are_ranked_together():
    values, labels = blobs()
    model = KMeans(2, n_init=1, random_state=0)
    result = cg.compare(values, {"two": model, 3: labels + 5, "nothing": DBSCAN(eps=1e-9)})
    assert result.best == 3
    assert result.table.index.tolist() == [3, "two", "nothing"]
    assert result.grade.clusters.index.tolist() == [5, 6, 7]
    assert not hasattr(model, "labels_")
    two = model.fit_predict(values)
    assert result.table.loc["two", "silhouette"] == pytest.approx(
        metrics.silhouette_score(values, two)
    )
    assert result.agreement.loc[3, "two"] == pytest.approx(metrics.adjusted_rand_score(labels, two))
    assert np.isnan(result.table.loc["nothing", "silhouette"])
    assert f"nothing: {result.table.loc['nothing', 'reason'][:20]}" in repr(result)


def test_label_columns_are_no_features_and_all_are_scored_on_the_same_rows():
    frame = shop().assign(guess=np.arange(120) % 2.0)
    frame.loc["c3", "guess"] = np.nan
    result = cg.compare(frame, ["guess", "kind"]).to_dict()
    assert (result["best"], result["rows"]) == ("kind", 119)
    assert result["columns"]["used"] == ["visits", "spend"]
    assert [each["name"] for each in result["candidates"]] == ["kind", "guess"]


def test_an_estimator_that_wins_is_graded():
    values, _ = blobs()
    result = cg.compare(values, {"dbscan": DBSCAN(eps=2), "two": KMeans(2, random_state=0)})
    assert result.best == "dbscan"
    assert sorted(result.grade.clusters["size"]) == [20, 40, 60]


@pytest.mark.parametrize(
    ("labelings", "message"),
    [({}, "no labelings"), (["kind", "kind"], "'kind' is given twice"), ([0] * 120, "a dict")],
)
def test_bad_labelings_are_refused(labelings, message):
    with pytest.raises(ValueError, match=message):
        cg.compare(shop(), labelings)


def test_estimators_get_a_stability_and_every_cluster_says_how_well_it_is_kept():
    labels = np.arange(120) // 40
    rows = 12 * np.eye(3)[labels] + np.random.default_rng(0).normal(size=(120, 3))
    entries = {
        "fine": np.array(list("abc"))[labels],
        "coarse": labels > 0,
        "right": KMeans(3, n_init=3),
        "split": KMeans(9, n_init=1),
    }
    result = cg.compare(rows, entries, by="silhouette")
    stability = result.table["stability"]
    assert stability["right"] == 1 and stability["split"] < 0.8 and np.isnan(stability["fine"])
    del entries["right"], entries["split"]
    result = cg.compare(rows, entries, by="silhouette")
    assert result.clusters.loc["fine", "kept"].to_dict() == {"a": 1, "b": 0.5, "c": 0.5}
    assert result.table["kept"].to_dict() == {"fine": 2 / 3, "coarse": 0.75}
