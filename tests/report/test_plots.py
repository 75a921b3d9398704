import itertools
import pickle

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from samples import blobs, hostile, shop
from scipy import sparse
from scipy.spatial.distance import cdist, pdist

import clustergrade as cg
from clustergrade.analysis.describe import map_2d
from clustergrade.analysis.geometry import subsample
from clustergrade.indices.registry import INDICES
from clustergrade.report.plots.catalogue import catalogue
from clustergrade.report.plots.style import WIDTH_INCHES


def drawn(result, kind, **keywords):
    height = catalogue(result._report)[kind].height
    figure = Figure((WIDTH_INCHES, height), layout="constrained")
    ax = figure.add_subplot()
    assert result.plot(kind, ax=ax, **keywords) is ax
    FigureCanvasAgg(figure).draw()
    return ax


@pytest.fixture(scope="module")
def found():
    return cg.find(shop(), algorithms=["kmeans", "ward"])


def test_the_silhouette_plot_draws_every_row_best_first():
    result = cg.grade(*blobs(apart=2.5))
    ax = drawn(result, "silhouette")
    for band, (_, rows) in zip(ax.patches, result.points.groupby("cluster"), strict=True):
        assert band.get_data().values.tolist() == sorted(rows["silhouette"], reverse=True)
    assert ax.get_xlim()[0] < result.points["silhouette"].min() < 0


def test_overlap_is_the_share_of_doubtful_rows_by_neighbour():
    result = cg.grade(*blobs(apart=2.5))
    cells = drawn(result, "overlap").collections[0].get_array().reshape(3, 3)
    for own, other in itertools.permutations(range(3), 2):
        rows = result.points.query(f"cluster == {own}")
        leaning = (rows["silhouette"] < 0.1) & (rows["neighbour"] == other)
        assert cells[own, other] == pytest.approx(leaning.mean())
    assert cells.max() > 0


def test_the_map_states_its_variance_and_rings_the_doubtful_rows():
    values, labels = blobs(columns=5, apart=3)
    result = cg.grade(values, labels)
    ax = drawn(result, "map")
    spreads = np.linalg.eigvalsh(np.cov(values.T))
    assert f"{spreads[-2:].sum() / spreads.sum():.0%} of the variance" in ax.get_title("left")
    ringed = sum(np.count_nonzero(marks.get_linewidths()) for marks in ax.collections[1:])
    assert ringed == (result.points["silhouette"] < 0.1).sum() > 0


@pytest.mark.parametrize("form", ["dense", "sparse", "precomputed", "far and tiny"])
def test_a_flat_cloud_keeps_its_distances_on_the_map(form):
    flat, labels = blobs()
    values = flat @ np.linalg.qr(np.random.default_rng(0).normal(size=(6, 2)))[0].T
    data = {
        "dense": values,
        "sparse": sparse.csr_array(values),
        "precomputed": cdist(values, values),
        "far and tiny": (values + 1e6) * 1e-170,
    }[form]
    metric = "precomputed" if form == "precomputed" else "euclidean"
    view = cg.grade(data, labels, metric=metric)._report.plot_data.projection
    # The rows come in an order of their own, and the axes in any unit.
    drawn, given = (np.sort(pdist(each)) for each in (view.points, flat))
    np.testing.assert_allclose(drawn * given[-1] / drawn[-1], given, atol=1e-6)
    assert view.variance == 1


@pytest.mark.parametrize("columns", [2, 4])
def test_a_sampled_map_loses_no_small_cluster(monkeypatch, columns):
    monkeypatch.setattr(subsample, "MOST_ROWS", 100)
    monkeypatch.setattr(map_2d, "MAP_ROWS", 20)
    view = cg.grade(*blobs([500, 2, 8], columns=columns))._report.plot_data.projection
    assert len(view.codes) < 35
    assert np.bincount(view.codes)[1] == 2
    assert np.bincount(view.codes)[2] >= 5


@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
def test_the_map_of_wide_data_keeps_apart_what_two_axes_mix(metric):
    labels = np.repeat(np.arange(15), 10)
    values = np.eye(30)[labels] + np.random.default_rng(0).normal(0, 0.1, (150, 30))
    values[1] = values[0]
    result = pickle.loads(pickle.dumps(cg.grade(values, labels, metric=metric)))
    ax, data = drawn(result, "map"), result._report.plot_data
    assert "not sizes or distances" in ax.get_title("left")
    assert [text.get_text() for text in ax.texts] == [str(code) for code in range(15)]
    flat, laid_out = (cg.silhouette_score(v.points, v.codes) for v in (data.view, data.projection))
    assert flat < 0.3 < 0.6 < laid_out
    assert len(np.unique(data.projection.points, axis=0)) == 149


def test_the_tree_joins_blocks_by_the_rows_that_they_share():
    values, fine = blobs()
    stray = np.where(np.arange(120) < 10, -1, np.arange(120) % 4)
    result = cg.compare(values, {"stray": stray, "fine": fine, "coarse": fine > 0})
    ax = drawn(result, "tree")
    titles = [label.get_text().split()[0] for label in ax.get_xticklabels()]
    assert titles == ["coarse", "fine", "stray"]
    coarse, middle, mixed = ax.containers
    row = coarse[0].get_height() / 60
    assert [block.get_height() / row for block in middle] == pytest.approx([60, 40, 20])
    assert mixed[-1].get_height() / row == pytest.approx(10)  # noise
    ribbons = [path.vertices[:-1, 1] for path in ax.collections[0].get_paths()]
    assert [(ys[-1] - ys[0]) / row for ys in ribbons] == pytest.approx([60, 40, 20])
    assert [ys[15] for ys in ribbons] == pytest.approx([block.get_y() for block in middle])
    assert sum(middle[0].get_facecolor()) < sum(mixed[0].get_facecolor())  # sound is dark


def test_the_tree_of_a_search_has_a_column_for_each_level(found):
    titles = [label.get_text() for label in drawn(found, "tree").get_xticklabels()]
    assert titles == [f"k={k}" for k in found.levels["k"]]
    assert "tree" not in catalogue(found.grade._report)


def test_every_index_is_drawn_against_k_with_the_baseline(found):
    assert len(drawn(found, "k").child_axes) == len(INDICES)
    ax = drawn(found, "k", index="silhouette")
    swept = found.candidates.query("algorithm == 'kmeans'").sort_values("k")
    np.testing.assert_allclose(ax.lines[0].get_xydata(), swept[["k", "silhouette"]].astype(float))
    assert "no groups" in [text.get_text() for text in ax.get_legend().get_texts()]


def test_each_algorithm_is_shown_by_its_best(found):
    best = found.candidates.drop_duplicates("algorithm")["silhouette"]
    bars = drawn(found, "candidates", index="silhouette").patches
    assert [bar.get_width() for bar in bars] == best.tolist()


@pytest.mark.parametrize("sizes", [[20, 20], [900] + [3] * 49, [3] * 70], ids=len)
@pytest.mark.parametrize("kind", ["silhouette", "overlap", "profiles"])
def test_labels_are_legible_and_do_not_collide(sizes, kind):
    ax = drawn(cg.grade(*blobs(sizes, apart=3)), kind)
    labels = ax.get_yticklabels()
    assert min(label.get_fontsize() for label in labels) >= 7
    boxes = [label.get_window_extent().shrunk(1, 0.75) for label in labels]
    assert not any(one.overlaps(other) for one, other in itertools.pairwise(boxes))
    assert ("of 70 clusters shown" in ax.get_title("left")) == (len(sizes) == 70)


def test_users_text_is_never_typeset_as_mathematics():
    frame = hostile()
    labels = frame.pop(frame.columns[-1])
    result = cg.compare(frame.iloc[:, 1:3], {"$\\broken{$": labels, "_other": labels == "=1+1"})
    for kind in catalogue(result._report):
        texts = [text for text in drawn(result, kind).findobj(Text) if "$" in text.get_text()]
        assert texts
        assert not any(text.get_parse_math() or "\x1b" in text.get_text() for text in texts)


def test_a_wrong_kind_or_index_names_the_right_ones(found):
    with pytest.raises(ValueError, match="silhouette, map, overlap, profiles"):
        found.grade.plot("k")
    with pytest.raises(ValueError, match="davies_bouldin"):
        found.plot("k", index="davies")
