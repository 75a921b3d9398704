"""A result is a value: it outlives its input, and pickles without it."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from samples import blobs, shop
from scipy import sparse
from sklearn.cluster import AgglomerativeClustering

import clustergrade as cg
from clustergrade.analysis.describe import plot_data
from clustergrade.api import source

QUICK = {"k": 3, "algorithms": ["kmeans"]}
VERBS = {
    "grade": cg.grade,
    "compare": lambda data, labels: cg.compare(data, {"mine": labels}),
    "find": lambda data, labels: cg.find(data, raw=True, **QUICK),
}


def shown(result):
    drawn = result._report.plot_data
    return repr(result), result.to_dict(), drawn.view.points.tolist(), drawn.segments


@pytest.mark.parametrize("verb", VERBS.values(), ids=VERBS)
@pytest.mark.parametrize(
    "wrap",
    [np.asarray, lambda X: pd.DataFrame(X, columns=["a", "b"], copy=False), sparse.csr_array],
)
def test_a_result_does_not_follow_its_input(verb, wrap):
    X, y = blobs()
    y = y.astype(np.int32)
    data = wrap(X)
    kept, changed = verb(wrap(X.copy()), y.copy()), verb(data, y)
    (data.data if sparse.issparse(data) else X)[:] = 7
    y[:] = 0
    assert shown(changed) == shown(kept)


@pytest.mark.parametrize("verb", VERBS.values(), ids=VERBS)
def test_a_pickle_holds_no_input_and_shows_the_same(verb):
    X, y = blobs((700, 500, 300), columns=150)
    result = verb(X, y)
    stored = pickle.dumps(result)
    assert len(stored) < X.nbytes / 3
    assert shown(pickle.loads(stored)) == shown(result)


def test_a_pickle_from_a_file_reports_predicts_and_saves(tmp_path):
    shop().assign(note="private").to_csv(tmp_path / "shop.csv", index=False)
    own = AgglomerativeClustering(
        3, linkage="single", metric=lambda X: np.abs(X - X[:, None]).sum(2)
    )
    found = cg.find(tmp_path / "shop.csv", k=3, algorithms=[own], skip="note")
    stored = pickle.dumps(found)
    again = pickle.loads(stored)
    assert b"private" not in stored
    assert again.predict(shop()).tolist() == found.labels.tolist()
    report, labels, *_ = again.save(tmp_path)
    assert report.read_text("utf-8").startswith(found.to_html().rpartition("<!--")[0])
    assert pd.read_csv(labels).set_index("row")["segment"].tolist() == found.labels.tolist()
    with pytest.raises(ValueError, match="pickled"):
        again.pick(k=2)


@pytest.mark.parametrize("columns", [1, 8])
@pytest.mark.parametrize("copied", [True, False])
def test_pick_and_save_after_the_file_is_rewritten(tmp_path, monkeypatch, copied, columns):
    monkeypatch.setattr(source, "_COPIED_CELLS", 10**6 * copied)
    X, _ = blobs((200, 150, 100), columns=8)
    np.save(path := tmp_path / "x.npy", X)
    found = cg.find(path, raw=True, **QUICK)
    two = found.pick(k=2)
    np.save(path, -X[:, :columns])
    assert found.predict(X).tolist() == found.labels.tolist()
    if copied:
        assert shown(found.pick(k=2)) == shown(two)
        np.testing.assert_allclose(pd.read_csv(found.save(tmp_path)[1])["column 7"], X[:, 7])
    else:
        for call in (lambda: found.pick(k=2), lambda: found.save(tmp_path)):
            with pytest.raises(ValueError, match="has changed"):
                call()


def test_grade_keeps_a_bounded_sample_and_exact_uses_every_row(monkeypatch):
    monkeypatch.setattr(plot_data, "KEPT_CELLS", 20_000)
    X, y = blobs((5000, 3000, 6), columns=40)
    exact = cg.grade(X, y, exact=True)._report.plot_data
    assert exact.segments[0].medians["column 0"] == np.median(X[:5000, 0])
    tracemalloc.start()
    result = cg.grade(X, y)
    held = tracemalloc.take_snapshot().filter_traces([tracemalloc.Filter(True, "*/row_blocks.py")])
    tracemalloc.stop()
    assert 0 < sum(trace.size for trace in held.traces) < X.nbytes / 3
    drawn = result._report.plot_data
    assert (drawn.description.sampled, exact.description.sampled) == (True, False)
    assert drawn.segments[2].medians == exact.segments[2].medians
    assert drawn.segments[0].medians == pytest.approx(exact.segments[0].medians, abs=0.25)
    other = cg.grade(X, y, random_state=1)._report.plot_data
    assert other.segments[0].medians != drawn.segments[0].medians
    assert other.view.points.tolist() != drawn.view.points.tolist()


def test_to_html_replaces_only_an_unchanged_report(tmp_path):
    result, path = cg.grade(*blobs()), tmp_path / "page.html"
    path.touch()
    result.to_html(path)
    result.to_html(path)
    assert path.read_text("utf-8") == result.to_html()
    path.write_text("mine")
    with pytest.raises(ValueError, match="overwritten"):
        result.to_html(path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["mine"]
