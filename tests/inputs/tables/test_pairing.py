"""Labels meet the right rows, or are refused."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import clustergrade as cg
from clustergrade.inputs.arrays.labels import encode_labels
from clustergrade.inputs.features.select import choose_columns
from clustergrade.inputs.tables.label_source import labels_from
from clustergrade.inputs.tables.table import load_table

ROWS = 60
RNG = np.random.default_rng(0)
Y = RNG.integers(0, 12, ROWS)
DATA = pd.DataFrame(RNG.normal(size=(ROWS, 2)), columns=["a", "b"])
NAMES = [f"AC{i:03}-1" for i in range(ROWS)]
IDS = 1000 + 7 * np.arange(ROWS)
DAYS = pd.date_range("2020-01-01", periods=ROWS)


def shuffled(frame):
    return frame.sample(frac=1, random_state=1)


def paired(data, labels):
    return [None if y is None else int(y) for y in labels_from(load_table(data), labels)]


@pytest.fixture
def saved(tmp_path):
    def save(frame, name="labels.csv", index=False, **options):
        frame.to_csv(tmp_path / name, index=index, **options)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"barcode": NAMES}, {"Barcode": NAMES}),
        ({"barcode": NAMES}, {"cell": NAMES}),
        ({"barcode": NAMES}, {"barcode": [name.lower() for name in NAMES]}),
        ({"customer_id": IDS}, {"CustomerID": IDS.astype(float)}),
        ({"customer_id": IDS}, {"id": IDS}),
        ({"loyalty": IDS}, {"loyalty": IDS}),
        ({"id": [f"{i:06}" for i in IDS]}, {"id": IDS}),
        ({"id": [str(2**64 + i) for i in range(ROWS)]},) * 2,
        ({"day": DAYS}, {"day": DAYS}),
        ({"user_id": np.arange(ROWS) // 3, "wave": np.arange(ROWS) % 3},) * 2,
    ],
)
def test_a_key_pairs_from_a_column_or_an_index(ours, theirs, saved):
    data, labels = DATA.assign(**ours), shuffled(pd.DataFrame({**theirs, "cluster": Y}))
    for rows in (data, data.set_index(list(ours)), saved(data, "rows.csv")):
        for given in (saved(labels), labels, labels.set_index(list(theirs)).cluster):
            assert paired(rows, given) == Y.tolist()


def test_unnamed_row_names_are_a_key(saved):
    data, labels = DATA.set_axis(NAMES), shuffled(pd.Series(Y, NAMES))
    for rows in (data, saved(data, "rows.csv", index=True), DATA.assign(cell=NAMES)):
        assert paired(rows, labels) == Y.tolist()
        assert paired(rows, saved(labels, index=True)) == Y.tolist()
        assert paired(rows, saved(labels, index=True, header=False)) == Y.tolist()


def test_a_foreign_or_empty_id_costs_only_its_row(saved):
    for ids in (NAMES, IDS.tolist()):
        labels = saved(shuffled(pd.DataFrame({"id": ["other", *ids[1:]], "cluster": Y})))
        assert paired(DATA.assign(id=ids), labels) == [None, *Y[1:]]
        assert paired(DATA.assign(id=[None, None, *ids[2:]]), labels) == [None, None, *Y[2:]]


def test_a_repeated_id(saved):
    data = DATA.assign(id=[NAMES[1], *NAMES[1:]])
    labels = pd.DataFrame({"id": data.id, "cluster": Y})
    assert paired(data, saved(labels)) == Y.tolist()
    assert paired(data, saved(shuffled(labels[1:]))) == [Y[1], *Y[1:]]
    with pytest.raises(ValueError, match="'AC001-1' is repeated"):
        paired(data, saved(shuffled(labels)))


def test_row_numbers_are_no_key(saved):
    rest = DATA.drop(index=1)
    fresh = pd.Series(Y[1:], name="cluster")
    for rows in (rest, saved(rest, "rows.csv", index=True)):
        assert paired(rows, fresh) == paired(rows, saved(fresh, index=True)) == Y[1:].tolist()
    assert paired(DATA.to_numpy(), pd.Series(Y, shuffled(DATA).index)) == Y.tolist()
    assert paired(shuffled(DATA), pd.Series(Y, shuffled(DATA).index)) == Y.tolist()


@pytest.mark.parametrize(
    ("data", "labels", "cause"),
    [
        (DATA, shuffled(pd.Series(Y)), "indexes differ"),
        (shuffled(DATA), pd.Series(Y), "indexes.* differ"),
        (DATA, shuffled(pd.Series(Y, 1 + np.arange(ROWS))), "indexes differ"),
        (DATA.assign(id=IDS), shuffled(pd.Series(Y, IDS)), "indexes differ"),
        (DATA, shuffled(DATA.assign(cluster=Y)).reset_index(drop=True), "another order"),
        (DATA.set_axis(NAMES), pd.Series(Y, [name[:-2] for name in NAMES]), "differ between"),
        (DATA.assign(id=IDS), pd.DataFrame({"id": -IDS, "cluster": Y}), "No value of 'id'"),
    ],
)
def test_what_speaks_against_position_is_named(data, labels, cause, saved):
    for given in (labels, saved(labels, index=True)):
        with pytest.raises(ValueError, match=cause):
            paired(data, given)


def test_score_functions_refuse_other_row_names():
    labels = shuffled(pd.Series(Y, ["other", *NAMES[1:]]))
    with pytest.raises(ValueError, match="indexes of X and the labels differ"):
        cg.silhouette_score(DATA.set_axis(NAMES), labels)


def test_the_note_names_no_folder(saved):
    table = load_table(DATA.assign(id=IDS))
    labels_from(table, saved(pd.DataFrame({"id": IDS, "cluster": Y})))
    assert table.notes == ["Labels from labels.csv were matched to rows by 'id'."]


@pytest.mark.parametrize("copy", [Y, Y + 1, (5 * Y) % 12, Y / 10, np.where(DATA.a > 1, np.nan, Y)])
def test_a_copy_of_the_labels_is_no_measurement(copy, saved):
    words = [f"type {y}" for y in Y]
    data = DATA.assign(res=copy)
    for rows, labels in ((data.assign(c=Y), "c"), (data, words), (data, saved(pd.Series(words)))):
        assert cg.grade(rows, labels).columns["used"] == ["a", "b"]


def test_a_toy_measurement_with_a_value_for_each_cluster_is_used():
    table = load_table({"x": [0, 0, 10, 10], "y": [0, 1, 0, 1], "same": [0, 0, 1, 1]})
    assert choose_columns(table, label_columns=[encode_labels([0, 0, 1, 1])]).used == ["x", "y"]


@pytest.mark.parametrize(
    ("labels", "gaps"),
    [("1 2 NA", 1), ("C1 C2 NA ?", 2), ("1.0 2.0 nan", 1), ("EU AS NA", 0), ("EU AS #N/A", 1)],
)
def test_spelled_gaps_among_labels(labels, gaps, saved):
    table = load_table(saved(pd.DataFrame({"x": 1, "c": labels.split()})))
    assert encode_labels(labels_from(table, "c"), allow_missing=True).missing.sum() == gaps


def test_the_noise_label_is_no_gap():
    assert encode_labels(["1", "2", "NA"], noise="NA").codes.tolist() == [0, 1, -1]


@pytest.mark.parametrize(
    "holding",
    [
        lambda big: [5, *big],
        lambda big: [[label] for label in (5, *big)],
        lambda big: np.array([5, *big], np.uint64),
        lambda big: pd.Series([None, *big], dtype="UInt64"),
        lambda big: pd.array([None, *big], dtype="UInt64"),
        lambda big: pl.Series([None, *big], dtype=pl.UInt64),
    ],
)
def test_huge_labels_stay_apart(holding):
    big = [2**63 + 1, 2**63 + 2]
    assert encode_labels(holding(big), allow_missing=True).names[-2:] == big


@pytest.mark.parametrize(
    ("labels", "noise", "names"),
    [
        ([-3, -2, -1, 0, 1], -1, [0, 1]),
        (["-3", "0", "1"], -1, ["0", "1"]),
        ([-3, -2, -1, 0, 1], None, [-3, -2, -1, 0, 1]),
        ([-4, -3, -2], -1, [-4, -3, -2]),
        ([-2, 0, 2], -1, [-2, 0, 2]),
    ],
)
def test_hdbscans_other_noise_labels(labels, noise, names):
    assert encode_labels(labels, noise).names == names
