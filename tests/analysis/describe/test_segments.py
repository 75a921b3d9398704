"""Segments in the user's own terms."""

import numpy as np
import pandas as pd
import pytest
from samples import untidy
from scipy import sparse

from clustergrade.analysis.describe import profiles
from clustergrade.analysis.describe.segments import Description
from clustergrade.analysis.describe.traits import Trait, names
from clustergrade.inputs.features.select import choose_columns
from clustergrade.inputs.tables.table import load_table


@pytest.fixture
def frame():
    return untidy()


def test_segments_are_described_in_the_original_units(frame):
    codes = np.where(frame.age > 60, 1, 0)
    codes[:5] = -1
    frame["city"] = np.where(np.arange(500) % 4 == 0, "Oslo", "Lima")
    frame["joined"] = np.where(frame.age > 60, "31-12-2012", "2014-01-31")
    frame["kids"] = np.arange(500) % 3
    frame.loc[9:11, "height"] = np.nan
    table = load_table(frame)
    columns = choose_columns(table, fill=True)
    young, old = Description(table, columns, codes).segments
    members = frame[codes == 1]
    assert old.size == len(members)
    assert old.medians == pytest.approx(members[columns.used].median().to_dict())
    assert young.medians == pytest.approx(frame[codes == 0][columns.used].median().to_dict())
    assert [trait[:4] for trait in old.traits] == [
        ("age", "high", members.age.median(), frame.age.median())
    ]
    age = frame.age.clip(*frame.age.quantile([0.05, 0.95]))
    standing = (age[codes == 1].mean() - age.mean()) / age.std(ddof=0)
    contrast = (age[codes == 1].mean() - age[codes != 1].mean()) / age.std(ddof=0)
    assert old.traits[0].standing == pytest.approx(contrast, 0.01)
    assert old.standing["age"] == pytest.approx(standing, 0.01)
    assert old.breakdown["city"] == pytest.approx(dict(members.city.value_counts(normalize=True)))
    assert old.breakdown["joined"] == {"2012": 1.0}
    assert set(old.breakdown["kids"]) == {"0", "1", "2"}


def test_wide_sparse_data_is_described_by_its_liveliest_columns():
    codes = np.arange(40) % 2
    rows = sparse.csr_array((np.ones(40), (np.arange(40), codes * 700)), shape=(40, 1000))
    table = load_table(rows)
    _, second = Description(table, choose_columns(table), codes).segments
    assert {trait[:2] for trait in second.traits} == {("column 0", "low"), ("column 700", "high")}


def test_medians_do_not_depend_on_how_columns_are_banded(frame, monkeypatch):
    table, codes = load_table(frame), np.arange(500) % 3
    columns = choose_columns(table, fill=True)
    whole = Description(table, columns, codes).segments
    monkeypatch.setattr(profiles, "_BAND_CELLS", 500)
    assert Description(table, columns, codes).segments == whole


def described(frame, codes, weights=None, **choice):
    table = load_table(frame)
    return Description(table, choose_columns(table, fill=True, **choice), codes, weights=weights)


def test_the_largest_segment_has_traits(frame):
    codes = (np.arange(500) >= 480).astype(int)
    large, _ = described(frame.assign(height=frame.height + 60 * codes), codes).segments
    assert large.traits[0][:2] == ("height", "low")


def test_numbers_that_were_not_clustered_on_are_profiled_unless_skipped(frame):
    codes = np.where(np.arange(500) < 20, -1, frame.age > 60)
    frame["phone"] = frame.height * 1000
    found = described(frame, codes, use=["age"], skip=["height"])
    old = found.segments[1]
    assert found.columns == ["age", "spend", "change"]
    assert old.means["spend"] == pytest.approx(frame.spend[codes == 1].mean())
    assert found.everyone.means["spend"] == pytest.approx(frame.spend.mean())
    # Ages do not add up, and nor do shares of a total with negative parts.
    assert old.totals == pytest.approx({"spend": frame.spend[codes == 1].sum() / frame.spend.sum()})


@pytest.mark.parametrize("unit", [1, 0.1])
def test_weights_count_as_repeated_rows(frame, unit):
    frame["city"] = np.where(frame.spend > 100, "Oslo", "Lima")
    codes, counts = np.array(frame.age > 60, int), np.arange(500) % 4 + 1
    weighted = described(frame, codes, counts * unit)
    repeated = described(frame.loc[frame.index.repeat(counts)], codes.repeat(counts))
    pairs = [weighted.everyone, *weighted.segments], [repeated.everyone, *repeated.segments]
    for ours, theirs in zip(*pairs, strict=True):
        for figure in ("share", "medians", "means", "totals"):
            assert getattr(ours, figure) == pytest.approx(getattr(theirs, figure))
        assert ours.breakdown["city"] == pytest.approx(theirs.breakdown["city"])


def test_a_heavy_row_is_still_a_rare_value(frame):
    frame["city"] = ["Smallville"] + ["Oslo"] * 499
    found = described(frame, np.arange(500) % 2, np.r_[50.0, np.ones(499)])
    assert set(found.everyone.breakdown["city"]) == {"Oslo", "(rare values)"}


def test_names_differ_and_can_be_overruled():
    def high(column, median=2.0):
        return Trait(column, "high", median, 1.0, 1.0)

    alike = [[high("a"), high("b"), high("c")], [high("b"), high("a"), high("d")], [], []]
    assert names(alike, {}) == [
        "high a, high b, high c",
        "high b, high a, high d",
        "near the average",
        "near the average (2)",
    ]
    assert names([[high("a", 9)], [high("a")]], {}) == ["highest a", "high a"]
    assert names([[high("a (kg)")], [high("b")]], {}) == ["high a", "high b"]
    assert names([[high("a (kg)")], [high("a (m)")]], {}) == ["high a (kg)", "high a (m)"]
    assert names([[high("a")], []], {1: "high a"}) == ["high a (2)", "high a"]


def test_categories_that_form_segments_are_told_by_their_shares():
    row = np.arange(300)
    codes = row // 200
    scale = np.array(["Never", "Rarely", "Sometimes", "Often", "Always"])
    frame = pd.DataFrame(
        {
            "contract": np.where((codes == 1) | (row < 20), ["Monthly", "monthly"] * 150, "Yearly"),
            "member": 1 - codes,
            "copy": np.where(codes, "out", "in"),
            "visits": scale[np.where(codes, 3 + row % 2, row % 3)],
        }
    ).assign(visits=lambda each: each.visits.mask(row == 0, "Often"))
    found = described(frame, codes, use=list(frame))
    assert [(t.column, t.value, t.share, t.overall) for t in found.segments[1].traits] == [
        ("member", "0", 1, pytest.approx(1 / 3)),
        ("visits", "Often or higher", 1, pytest.approx(101 / 300)),
        ("contract", "Monthly", 1, 0.4),
    ]
    assert list(found.everyone.breakdown["visits"]) == scale.tolist()
    assert "contract" not in found.everyone.medians
    assert found.everyone.means == {}
