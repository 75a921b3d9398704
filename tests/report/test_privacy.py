"""What the report and the JSON tell other people, and what they do not."""

import json

import numpy as np
import pandas as pd
import pytest
from samples import blobs, shop
from sklearn.cluster import AgglomerativeClustering, KMeans

import clustergrade as cg
from clustergrade.inputs.text.privacy import is_personal

QUICK = {"k": 3, "algorithms": ["kmeans"]}


def handed_on(result):
    return result.to_html() + json.dumps(result.to_dict()) + result.to_text(everything=True)


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("x", ["ann@example.org", "none"]),
        ("x", ["+44 20 7946 0018"]),
        ("x", ["(555) 010-0199"]),
        ("x", ["/home/ann/scan.png"]),
        ("x", ["Ann Lee", "O'Neil, B.", "Émile van Dijk"]),
        ("store_manager", ["ann", "bo"]),
        ("LastName", ["Lee", "Wu"]),
        ("created_by", ["alee", "bwu"]),
    ],
)
def test_personal_columns(column, values):
    assert is_personal(column, values)


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("city", ["New York", "San Diego", "Los Angeles"]),
        ("product_name", ["Tea", "Jam"]),
        ("customer type", ["new", "old"]),
        ("has_phone", ["Yes", "No"]),
        ("income", ["20000-39999", "$40,000 - $59,999"]),
        ("season", ["2019-2020", "2021-03-01"]),
    ],
)
def test_ordinary_columns(column, values):
    assert not is_personal(column, values)


@pytest.mark.parametrize(
    "verb",
    [
        lambda path: cg.find(path, skip="illness", **QUICK),
        lambda path: cg.grade(path, "kind", skip="illness"),
        lambda path: cg.compare(path, ["kind"], skip="illness", use=["visits", "spend"]),
    ],
)
def test_no_verb_hands_on_a_secret(tmp_path, verb):
    frame, y = shop(), blobs()[1]
    frame["illness"] = np.array(["asthma", "gout", "lupus"])[y]
    frame["served"] = np.array(["a@secret.org", "b@secret.org", "c@secret.org"])[y]
    frame.iloc[:9, frame.columns.get_loc("town")] = "Smallville"
    (path := tmp_path / "acme" / "shop.csv").parent.mkdir()
    path.write_text(f"Exported with key QX7731\n{frame.to_csv(index=False)}")
    text = handed_on(verb(path))
    assert [s for s in ("lupus", "secret.org", "Smallville", "QX7731", "acme") if s in text] == []
    assert "town: Oslo" in text
    assert "town: (rare values)" in text


def test_a_tiny_segment_shows_no_values():
    X, y = blobs((60, 40, 1))
    frame = pd.DataFrame(X, columns=["a", "b"]).assign(town=["Oslo", "Lima"] * 50 + ["Oslo"])
    frame.loc[100, "a"] = 987.5
    found = cg.find(frame, raw=True, **QUICK)
    assert "987.5" not in handed_on(found) + handed_on(cg.grade(frame, y))
    assert found.to_dict()["segments"][2]["breakdown"] == {"town": {}}
    assert found.segments.loc[2, "median a"] == 987.5


def test_an_estimator_gives_away_no_folder_and_no_rows(tmp_path):
    X, _ = blobs()
    X[0, 0] = 1.23456
    cached = AgglomerativeClustering(3, memory=str(tmp_path / "acme" / "cache"))
    text = handed_on(
        cg.find(X, k=3, raw=True, algorithms=[cached, KMeans(3, init=X[[0, 70, 110]])])
    )
    assert "acme" not in text
    assert "1.23456" not in text


def test_labelings_in_files_of_one_name_stay_apart(tmp_path):
    paths = [tmp_path / folder / "groups.csv" for folder in ("acme1", "acme2")]
    for path, column in zip(paths, ("town", "kind"), strict=True):
        path.parent.mkdir()
        shop()[[column]].to_csv(path, index=False)
    result = cg.compare(shop()[["visits", "spend"]], {path: path for path in paths})
    assert (result.best, result.to_dict()["best"]) == (paths[1], "groups.csv (2)")
    assert "acme" not in handed_on(result)
