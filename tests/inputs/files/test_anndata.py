import json
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.sparse import csr_matrix

import clustergrade as cg
from clustergrade.cli.main import cli

anndata = pytest.importorskip("anndata")
h5py = pytest.importorskip("h5py")
QUICK = {"k": 3, "algorithms": "kmeans", "by": "silhouette"}


@pytest.fixture
def cells():
    random, kind = np.random.default_rng(0), np.arange(90) % 3
    obs = {"kind": pd.Categorical(np.array(["B", "NK", "T"])[kind]), "coarse": kind > 0}
    return anndata.AnnData(
        csr_matrix(random.poisson(2, (90, 20)).astype(np.float32)),
        obs=pd.DataFrame(obs | {"count": 1 + kind}, [f"cell-{at}" for at in range(90)]),
        obsm={
            "X_pca": 9 * np.eye(5)[kind] + random.normal(size=(90, 5)),
            "X_other": 9 * np.eye(5)[4 - kind] + random.normal(size=(90, 5)),
        },
    )


@pytest.fixture(params=["object", "view", "file", "backed"])
def given(request, cells, tmp_path):
    cells.write_h5ad(path := tmp_path / "cells.h5ad")
    if request.param == "backed":
        return anndata.read_h5ad(path, backed="r")
    return {"object": cells, "view": cells[:90], "file": path}[request.param]


def test_labels_and_weights_are_columns_of_obs(given, cells):
    bare = cg.grade(cells.obsm["X_pca"], list(cells.obs["kind"]), weight=list(cells.obs["count"]))
    result = cg.grade(given, "kind", weight="count")
    assert result.scores == bare.scores
    assert result.points.index.equals(cells.obs_names)
    other = cg.grade(given, "kind", rep="X_other").scores["silhouette"]
    assert other == pytest.approx(cg.silhouette_score(cells.obsm["X_other"], cells.obs["kind"]))


def test_find_gives_what_the_array_gives_and_the_model_knows_its_matrix(cells, tmp_path):
    before = cells.copy()
    found = cg.find(cells, rep="X_other", **QUICK)
    assert found.labels.tolist() == cg.find(cells.obsm["X_other"], **QUICK).labels.tolist()
    found.save(tmp_path)
    assert cg.load_model(tmp_path / "model.json").predict(cells).equals(found.labels)
    assert "cell-89" in (tmp_path / "labels.csv").read_text()
    assert cells.obs.equals(before.obs)
    assert np.array_equal(cells.obsm["X_other"], before.obsm["X_other"])


def test_the_command_reads_no_more_than_it_needs(cells, tmp_path):
    cells.write_h5ad(path := tmp_path / "cells.h5ad")
    with h5py.File(path, "r+") as file:
        del file["X/data"]
    options = ["--labels", "coarse", "--labels", "kind", "--by", "silhouette", "--json"]
    result = CliRunner().invoke(cli, ["compare", str(path), "--rep", "X_other", *options])
    assert json.loads(result.stdout)["best"] == "kind"


@pytest.mark.parametrize("sparse", [True, False])
@pytest.mark.parametrize("saved", [True, False])
def test_raw_counts_are_taken_only_on_request(cells, tmp_path, sparse, saved):
    del cells.obsm["X_pca"]
    counts = cells.X.toarray()
    cells.X = cells.X if sparse else counts
    cells.write_h5ad(path := tmp_path / "cells.h5ad")
    with pytest.raises(ValueError, match=r"raw counts.*Normalise"):
        cg.grade(path if saved else cells, "kind")
    score = cg.grade(path if saved else cells, "kind", rep="X").scores["silhouette"]
    assert score == pytest.approx(cg.silhouette_score(counts, cells.obs["kind"]), abs=1e-6)


def test_slips_are_named(cells, tmp_path):
    with pytest.raises(ValueError, match="X_pca"):
        cg.grade(cells, "kind", rep="X_pcb")
    with pytest.raises(ValueError, match="'kind'"):
        cg.grade(cells, "kinds")
    with pytest.raises(ValueError, match="is for an AnnData"):
        cg.grade(np.eye(4), [0, 0, 1, 1], rep="X_pca")
    with pytest.raises(ValueError, match="obsm"):
        cg.silhouette_score(cells, cells.obs["kind"])
    cells.write_h5ad(path := tmp_path / "cells.h5ad")
    path.write_bytes(path.read_bytes()[:3000])
    with pytest.raises(ValueError, match="truncated"):
        cg.grade(path, "kind")


def test_without_the_extra_one_line_names_it(cells, tmp_path, monkeypatch):
    cells.write_h5ad(path := tmp_path / "cells.h5ad")
    monkeypatch.setitem(sys.modules, "anndata", None)
    result = CliRunner().invoke(cli, ["find", str(path)])
    assert result.exit_code == 2
    assert len(result.stderr.splitlines()) == 1
    assert "clustergrade[anndata]" in result.stderr
