"""find under metrics that have no centres."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score

import clustergrade as cg

QUICK = {"k": 3, "algorithms": "average", "by": "silhouette"}


def family(metric, rows, seed=0, groups=3):
    """The groups are the same for every seed; the rows are not."""
    fixed, random = np.random.default_rng(99), np.random.default_rng(seed)
    labels = np.arange(rows) % groups
    if metric == "jaccard":
        scaffolds = fixed.random((groups, 256)) < 0.15
        return random.random((rows, 256)) < np.where(scaffolds[labels], 0.8, 0.03), labels
    if metric == "haversine":
        places = np.array([[-17, 180], [60, 10], [35, 139]])[labels] + random.normal(
            0, 2, (rows, 2)
        )
        return pd.DataFrame({"lon": (places[:, 1] + 180) % 360 - 180, "lat": places[:, 0]}), labels
    means = fixed.lognormal(2, 1, (groups, 30))[labels]
    return random.poisson(means * random.gamma(10, 0.1, means.shape)), labels


@pytest.mark.parametrize("metric", ["jaccard", "braycurtis", "haversine"])
def test_groups_are_found_and_the_saved_model_places_new_rows(metric, tmp_path):
    (rows, labels), (new, truth) = family(metric, 150), family(metric, 150, seed=1)
    found = cg.find(rows, metric=metric)
    assert (found.verdict, adjusted_rand_score(labels, found.labels)) == ("clear", 1)
    found.model.save(tmp_path / "model.json")
    placed = np.asarray(cg.load_model(tmp_path / "model.json").predict(new))
    assert np.mean(placed == np.asarray(found.labels)[truth]) > 0.97
    assert cg.find(family(metric, 150, groups=1)[0], metric=metric).verdict == "none"


@pytest.mark.parametrize(
    ("metric", "params"),
    [
        *((name, None) for name in ("correlation", "seuclidean", "manhattan", "jensenshannon")),
        ("minkowski", {"p": 3, "w": np.arange(1, 31)}),
        ("minkowski", {"p": np.inf}),
        ("mahalanobis", {"VI": np.eye(30)}),
        ("nan_euclidean", None),
        ("hamming", None),
        (lambda a, b: np.abs(a - b).sum(), None),
    ],
)
def test_a_row_is_placed_alike_alone_and_among_others(metric, params, tmp_path):
    rows = family("jaccard" if metric == "hamming" else "counts", 45)[0]
    found = cg.find(rows, metric=metric, metric_params=params, **QUICK)
    found.model.save(tmp_path / "model.json")
    model = cg.load_model(tmp_path / "model.json")
    assert model.predict(rows).tolist() == found.labels.tolist()
    assert model.predict(rows[7:8])[0] == found.labels[7]


def test_what_cannot_be_measured_or_is_unlike_any_seen_is_not_placed():
    rows, _ = family("jaccard", 60)
    found = cg.find(csr_array(rows), metric="jaccard", **QUICK)
    assert found.predict(csr_array([rows[0], rows[0][::-1]])).tolist() == [found.labels[0], -1]
    found = cg.find(family("haversine", 60)[0], metric="haversine", **QUICK)
    new = pd.DataFrame({"lat": [-17, -17, -17, None, 95], "lon": [181, -179, 0, 0, 0]})
    assert found.predict(new).tolist() == [found.labels[0]] * 2 + [-1] * 3


def test_precomputed_distances_give_everything_but_a_model(tmp_path):
    rows, labels = family("counts", 90)
    linkage = AgglomerativeClustering(3, metric="precomputed", linkage="average")
    found = cg.find(cdist(rows, rows, "braycurtis"), algorithms=linkage, metric="precomputed")
    assert adjusted_rand_score(labels, found.labels) == 1
    assert found.segments["stability"].min() == 1
    assert {path.name for path in found.save(tmp_path)} == {*cg.Recommendation.FILES} - {
        "model.json"
    }
    with pytest.raises(ValueError, match="no model of precomputed"):
        found.predict(rows)


def test_an_algorithm_that_needs_centres_says_so():
    with pytest.raises(ValueError, match=r"need centres.*leiden"):
        cg.find(np.eye(6), algorithms="kmeans", metric="jaccard")
