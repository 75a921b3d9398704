import json
import pickle

import numpy as np
import pandas as pd
import pytest
from samples import SIX, blobs, shop

import clustergrade as cg


@pytest.fixture(scope="module")
def found():
    return cg.find(shop())


def test_the_six_customers_are_two_groups():
    result = cg.find(SIX, k=range(2, 8))
    assert result.k == 2
    assert result.labels.tolist() == [0, 0, 0, 1, 1, 1]


def test_labels_keep_the_index_and_go_by_size(found):
    assert (found.verdict, found.k) == ("clear", 3)
    assert found.labels.index.equals(shop().index)
    assert found.labels.tolist() == blobs()[1].tolist()
    assert found.grade.points["cluster"].tolist() == found.labels.tolist()


def test_segments_are_in_the_original_units(found):
    medians = shop().groupby(found.labels)["spend"].median()
    assert found.segments["size"].tolist() == [60, 40, 20]
    np.testing.assert_allclose(found.segments["median spend"], medians)
    assert "high spend" in found.segments.loc[2, "traits"]
    assert found.breakdown["town"]["Oslo"].tolist() == [1, 0, 0]
    assert found.columns["used"] == ["visits", "spend"]
    assert set(found.columns["skipped"]) == {"kind", "town"}


def test_the_first_candidate_is_the_winner_and_every_other_has_a_reason(found):
    first = found.candidates.iloc[0]
    assert (first["algorithm"], first["k"]) == (found.algorithm, 3)
    assert first["silhouette"] == pytest.approx(found.grade.scores["silhouette"])
    assert found.candidates["reason"].iloc[1:].notna().all()


def test_pick_gives_a_new_result_and_says_how_to_repeat_it(found):
    two = found.pick(k=2)
    assert (two.k, two.labels.nunique(), len(two.segments), found.k) == (2, 2, 2, 3)
    assert "clustergrade.find(data).pick(k=2)" in two.to_html()


def test_predict_prepares_new_rows_in_any_column_order(found):
    new = shop().iloc[[119, 0, 70]][["spend", "visits"]]
    assert found.predict(new).to_dict() == {"c119": 2, "c0": 0, "c70": 1}


def test_a_row_without_values_is_labelled_noise():
    frame = shop()[["visits", "spend"]]
    frame.iloc[4] = np.nan
    result = cg.find(frame, k=3, algorithms=["kmeans"])
    assert result.labels[result.labels == -1].index.tolist() == ["c4"]


def test_json_is_strict_and_has_the_promised_keys(found):
    result = json.loads(json.dumps(found.to_dict(), allow_nan=False))
    assert (result["verdict"], result["k"], result["rows"]) == ("clear", 3, 120)
    assert [(each["cluster"], each["size"]) for each in result["clusters"]] == [
        (0, 60),
        (1, 40),
        (2, 20),
    ]
    assert result["scores"] == found.grade.scores
    assert len(result["candidates"]) == len(found.candidates)


def test_save_writes_the_report_and_the_labels(found, tmp_path):
    paths = found.save(tmp_path / "new")
    assert [path.name for path in paths] == [
        "report.html",
        "labels.csv",
        "segments.csv",
        "segments.xlsx",
        "model.json",
    ]
    assert pd.read_csv(paths[1])["segment"].tolist() == found.labels.tolist()


def test_a_pickled_result_still_predicts(found):
    copy = pickle.loads(pickle.dumps(found))
    assert copy.predict(shop()).tolist() == found.labels.tolist()


def test_the_report_never_replaces_the_input(tmp_path):
    path = tmp_path / "six.csv"
    path.write_bytes(SIX.read_bytes())
    with pytest.raises(ValueError, match="input"):
        cg.find(path, k=2).to_html(path)
    assert path.read_bytes() == SIX.read_bytes()
