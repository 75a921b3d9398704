"""Profiles against all rows, and what a later run may add to a report."""

from dataclasses import replace

import numpy as np
import pytest
from samples import shop

import clustergrade as cg
from clustergrade.report import as_frames, as_text
from clustergrade.report.formatting import TextTable
from clustergrade.report.profile_tables import profile_tables


@pytest.fixture(scope="module")
def frame():
    return shop().assign(spend=lambda each: each.spend * np.repeat([1, 2, 20], [60, 40, 20]))


@pytest.fixture(scope="module")
def report(frame):
    choice = {"k": 3, "algorithms": ["kmeans"], "by": "silhouette", "use": ["visits", "spend"]}
    return cg.find(frame, **choice)._report


def test_the_frame_has_all_rows_beside_each_segment(frame, report):
    figures, indices = as_frames.profile(report), as_frames.profile(report, indices=True)
    assert figures.columns.tolist() == ["All", 0, 1, 2]
    assert figures.loc[("spend", "median"), "All"] == pytest.approx(frame.spend.median())
    assert figures.loc[("town", "Oslo"), :].tolist() == [0.5, 1, 0, 0]
    assert indices.loc[("town", "Oslo"), :].tolist() == [100, 200, 0, 0]


def test_a_small_segment_with_most_of_a_total_is_pointed_out(frame, report):
    share = frame.spend[100:].sum() / frame.spend.sum()
    said = f"Segment 2 has 17% of the rows and {share:.0%} of the total of spend."
    assert said in as_text.render(report)
    rows, spend = profile_tables(report, range(3))["Shares of the totals"].rows
    assert rows == ["Rows", "100%", "50%", "33%", "17%"]
    assert spend[-1] == f"{share:.0%} ({600 * share:.0f})"


def test_kept_names_and_moves_are_shown(report):
    moves = TextTable(["Was in", "Now in 0"], "lr", [["Regulars", "4,321"]])
    later = replace(report, kept_names={1: "Old friends"}, moves=moves)
    assert later.names == [report.names[0], "Old friends", report.names[2]]
    for shown in (as_text.render(later), cg.Grade(later)._repr_html_()):
        assert all(text in shown for text in ("Old friends", "Who moved where", "4,321"))
