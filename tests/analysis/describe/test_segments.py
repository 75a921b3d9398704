"""Segments in the user's own terms."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from clustergrade.analysis.describe import profiles
from clustergrade.analysis.describe.segments import Description
from clustergrade.inputs.features.select import choose_columns
from clustergrade.inputs.tables.table import load_table


@pytest.fixture
def frame():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(
        {
            "age": rng.integers(18, 80, 500),
            "spend": rng.lognormal(5, 1, 500).round(2) * (rng.random(500) < 0.8),
            "height": rng.normal(170, 9, 500).round(1),
            "change": rng.normal(0, 1, 500),
        }
    )
    frame.loc[:2, "height"] = np.nan
    frame.loc[7, "change"] = 1e6
    return frame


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
    standing = (members.age.mean() - frame.age.mean()) / frame.age.std(ddof=0)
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
