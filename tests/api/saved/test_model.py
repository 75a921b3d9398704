"""model.json, assign and find's like, as a user meets them from one month to the next."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.cluster import Birch
from sklearn.datasets import make_moons

import clustergrade as cg
from clustergrade.cli.main import cli

QUICK = {"algorithms": ["kmeans"], "by": "silhouette"}
SAVED = Path(__file__).parents[2] / "data" / "models"


def month(rows=600, seed=0, shares=(0.5, 0.3, 0.2)):
    random = np.random.default_rng(seed)
    kind = random.choice(3, rows, p=shares)
    plan = np.where(random.random(rows) < 0.95, kind, random.integers(0, 3, rows))
    table = {
        "customer_id": [f"C{row:05}" for row in range(rows)],
        "spend": random.lognormal(3 + 1.5 * kind, 0.3).round(2),
        "age": random.normal(30 + 15 * kind, 3).round(1),
        "plan": np.array(["basic", "family", "business"])[plan],
        "online": random.random(rows) < np.where(kind == 1, 0.05, 0.95),
    }
    return pd.DataFrame(table).assign(age=lambda t: t.age.mask(random.random(rows) < 0.02))


@pytest.fixture(scope="module")
def found():
    return cg.find(month(), k=3, use="spend,age,plan,online", **QUICK)


def reloaded(result, folder):
    result.model.save(folder / "model.json")
    return cg.load_model(folder / "model.json")


def test_a_saved_model_repeats_find_in_any_order_and_dialect(found, tmp_path):
    month().iloc[:, ::-1].to_csv(tmp_path / "x.csv", sep=";", decimal=",", index=False)
    assert reloaded(found, tmp_path).predict(tmp_path / "x.csv").tolist() == found.labels.tolist()
    assert "C0" not in (tmp_path / "model.json").read_text()


@pytest.mark.parametrize("algorithm", ["gmm", "ward", "leiden", Birch(n_clusters=4)], ids=str)
def test_every_kind_of_winner_is_repeated_without_its_rows(algorithm, tmp_path):
    X = np.random.default_rng(0).normal(size=(400, 7))
    result = cg.find(X, k=range(3, 7), algorithms=[algorithm], by="silhouette", raw=True)
    assert np.mean(reloaded(result, tmp_path).predict(X) == result.labels) >= 0.99
    stored = json.loads((tmp_path / "model.json").read_text())
    centres = np.array([each["centre"] for each in stored["prototypes"]])
    centres = centres * stored["frame"]["unit"] + stored["frame"]["origin"]
    assert np.linalg.norm(centres[:, None] - X, axis=2).min() > 0.1


def test_a_shape_carries_over_to_new_rows():
    (X, _), (new, truth) = (make_moons(400, noise=0.05, random_state=seed) for seed in (0, 1))
    labels = cg.find(X, k=2, algorithms=["single"], by="silhouette").predict(new)
    assert max(np.mean(labels == truth), np.mean(labels == 1 - truth)) > 0.99


def test_rows_unlike_any_seen_get_no_segment(found):
    odd = month(3).assign(
        spend=[np.nan, -1e9, 20], age=[np.nan, 30, 30], plan=[None, *["basic"] * 2]
    )
    assert found.predict(odd.assign(online=[None, True, True])).tolist() == [-1, -1, 0]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[:900], "cut short"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "version 2.*newer"),
        (lambda text: text.replace('"centre":[', '"centre":[1,', 1), "damaged"),
        (lambda text: text.replace('"reach"', '"r"'), "damaged.*reach"),
        (lambda text: "a,b\n1,2\n", "not a model"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(found, tmp_path, spoil, cause):
    found.model.save(path := tmp_path / "model.json")
    path.write_text(spoil(path.read_text()))
    with pytest.raises(ValueError, match=cause):
        cg.load_model(path)


def test_a_missing_column_is_named_and_other_files_are_not_replaced(found, tmp_path):
    with pytest.raises(ValueError, match=r"missing.*'age'"):
        found.predict(month().drop(columns="age"))
    (tmp_path / "mine").write_text("mine")
    with pytest.raises(ValueError, match="overwritten"):
        found.model.save(tmp_path / "mine")


@pytest.mark.parametrize("rows", [1, 20, 600, 30_000])
def test_a_fresh_draw_is_no_drift(found, rows):
    assert cg.assign(found.model, month(rows, seed=rows)).findings == []


@pytest.mark.parametrize(
    ("new", "kind", "named"),
    [
        (month(seed=1, shares=(0.2, 0.3, 0.5)), "share", "Segment"),
        (month(seed=1).eval("age = age + 5"), "shift", "age"),
        (month(seed=1).replace("business", "gold"), "new_category", "plan"),
        (month(seed=1).eval("spend = spend * 100"), "unplaced", "-1"),
    ],
    ids=["share", "shift", "new_category", "unplaced"],
)
def test_drift_is_named(found, new, kind, named):
    first = cg.assign(found.model, new).findings[0]
    assert first.kind == kind and named in first.message


def test_like_keeps_numbers_and_names_when_sizes_change(found, tmp_path):
    new = month(seed=2, shares=(0.2, 0.3, 0.5))
    again, expected = cg.find(new, like=found.model, by="silhouette"), found.predict(new)
    assert np.mean(again.labels == expected) > 0.98
    assert again.segments["name"].to_dict() == again.model.names == found.model.names
    assert pd.read_csv(again.save(tmp_path)[1])["segment"].tolist() == again.labels.tolist()
    assert again.predict(new).tolist() == again.labels.tolist()


def test_the_command_shows_who_moved_where(found, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found.save("april")
    may = month(650, seed=3).iloc[:99:-1]
    may.to_csv("may.csv", index=False)
    line = "assign april/model.json may.csv --previous april/labels.csv -o may --json"
    printed = json.loads(CliRunner().invoke(cli, line.split(), catch_exceptions=False).stdout)
    labels = found.predict(may)
    assert pd.read_csv("may/labels.csv")["segment"].tolist() == labels.tolist()
    assert printed["findings"] == [] and sum(printed["moves"]["(new)"].values()) == 50
    assert printed["moves"]["0"]["1"] == ((found.labels == 0) & (labels == 1)).sum()
    assert "april" not in Path("may/report.html").read_text("utf-8")


@pytest.mark.parametrize("algorithm", ["kmeans", "gmm", "ward"])
def test_files_of_version_1_still_give_their_segments(algorithm):
    """These files stand for those that users have saved. Never write them anew."""
    rows = pd.read_csv(SAVED / "rows.csv")
    model = cg.load_model(SAVED / f"version_1_{algorithm}.json")
    assert model.predict(SAVED / "rows.csv").tolist() == rows[algorithm].tolist()
