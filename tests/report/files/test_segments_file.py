"""segments.csv and segments.xlsx."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from samples import blobs, shop

import clustergrade as cg
from clustergrade.report.files.segments_file import as_csv, as_xlsx

QUICK = {"k": 3, "algorithms": ["kmeans"], "by": "silhouette"}


def parts(workbook):
    with zipfile.ZipFile(io.BytesIO(workbook)) as archive:
        return "".join(archive.read(name).decode() for name in archive.namelist())


def test_a_row_for_each_segment_with_its_figures_and_indices():
    frame = shop()
    found = cg.find(frame, use=["visits", "spend"], **QUICK)
    written = pd.read_csv(io.BytesIO(as_csv(found._report)), index_col="segment")
    spend = frame.spend.groupby(found.labels)
    assert written["name"].tolist() == found.segments["name"].tolist()
    assert written["median spend"].tolist() == pytest.approx(spend.median().tolist())
    assert np.allclose(written["share of total spend"], spend.sum() / frame.spend.sum())
    assert np.allclose(
        written["index of mean spend"], 100 * spend.mean() / frame.spend.mean(), atol=0.05
    )
    assert written["share town: Oslo"].tolist() == [1, 0, 0]
    assert written["index of share town: Oslo"].tolist() == [200, 0, 0]


def test_the_files_keep_text_as_text_hold_no_secrets_and_repeat():
    y = blobs()[1]
    frame = shop().rename(columns={"spend": "=1+1"})
    frame["kind"] = np.array(["=SUM(A1)", "{=A1}", "-2+3"])[y]
    frame["illness"] = np.array(["asthma", "gout", "lupus"])[y]
    frame["served"] = np.array(["a@secret.org", "b@secret.org", "c@secret.org"])[y]
    frame.iloc[:9, frame.columns.get_loc("town")] = "Smallville"
    report = cg.find(frame, skip="illness", **QUICK)._report
    text, workbook = as_csv(report).decode(), as_xlsx(report)
    inside = parts(workbook)
    assert [s for s in ("lupus", "secret.org", "Smallville") if s in text + inside] == []
    assert "<t>=SUM(A1)</t>" in inside
    assert "</f>" not in inside
    assert "1980-01-01T00:00:00Z" in inside
    assert as_xlsx(report) == workbook


def test_sums_do_not_give_away_a_lone_row():
    frame = pd.DataFrame(blobs((60, 40, 1))[0], columns=["a", "b"]) + 10
    found = cg.find(frame, raw=True, **QUICK)
    written = pd.read_csv(io.BytesIO(as_csv(found._report)))
    assert written["median a"].isna().tolist() == [False, False, True]
    assert not written.columns.str.contains("mean|total").any()
