import re
from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from rich.cells import cell_len
from samples import HOSTILE, blobs, hostile, shop

import clustergrade as cg
from clustergrade.analysis.findings.finding import Kind
from clustergrade.indices.registry import INDICES, Index
from clustergrade.indices.scoresheet import Score
from clustergrade.report.wording import FINDING_TITLES


@pytest.fixture(scope="module")
def found():
    return cg.find(shop())


def flat(text):
    return " ".join(text.split())


def test_find_fits_one_screen_with_the_verdict_first(found):
    lines = repr(found).splitlines()
    assert lines[0].startswith("Clear groups: 3 segments")
    assert len(lines) <= 32
    assert max(map(cell_len, lines)) <= 80
    assert "Used 2 columns: visits and spend" in flat(repr(found))
    assert "kind and town (text)" in flat(repr(found))


def test_data_without_groups_is_said_first():
    cloud = np.random.default_rng(0).uniform(size=(300, 2))
    found = cg.find(cloud, algorithms=["kmeans"])
    lines = repr(found).splitlines()
    assert lines[0] == "No natural groups."
    [heading] = [line for line in lines[:7] if line.startswith("Slicing")]
    assert all(f"k={k}" in heading for k in found.levels.k)
    assert f"k={found.k} (chosen)" in heading
    [stability] = [line.split()[1:] for line in lines if line.startswith("Stability")]
    assert stability == [f"{each:.2f}" for each in found.levels.stability]


def test_each_segment_is_named_and_set_against_all_rows(found):
    frame, printed = shop(), flat(repr(found))
    assert all(name in printed for name in found.segments["name"])
    assert f"({frame.visits[:60].median():.4g} vs {frame.visits.median():.4g})" in printed
    assert "also 100% have kind: rare (vs 50%)" in printed


def test_everything_lists_each_candidate_with_its_reason(found):
    printed = flat(found.to_text(everything=True))
    for name, reason in found.candidates["reason"].iloc[1:].items():
        assert f"{name}: {reason}" in printed


def test_the_few_best_are_not_copies_of_the_winner(found):
    names = [name for name in found.candidates.index if f"\n{name} " in repr(found)]
    assert found.runner_up in names
    assert found.candidates.loc[names, "k"].nunique() > 1


def test_a_finding_never_contradicts_or_repeats_the_verdict():
    cloud = np.random.default_rng(0).uniform(size=(300, 2))
    halves = cloud[:, 0] > 0.5
    assert repr(cg.grade(cloud, halves)).startswith("No sign of real groups.")
    sliced = cg.compare(cloud, {"halves": halves})
    [doubt] = [each for each in sliced.findings if each.kind == "no_structure"]
    assert sliced.verdict == "none"
    assert doubt.message not in flat(repr(sliced))
    values, labels = blobs()
    sound = cg.compare(values, {"right": labels})
    assert (sound.verdict, sound.findings) == ("clear", [])


def test_every_kind_of_finding_has_a_title():
    assert set(get_args(Kind)) <= set(FINDING_TITLES)


def test_one_sweep_is_printed_whole():
    result = cg.find(shop(), k=range(2, 11), algorithms=["kmeans"], by="silhouette")
    assert all(f"{score:.3f}" in repr(result) for score in result.candidates["silhouette"])
    assert "agree" in repr(result)


def test_colour_adds_nothing_but_colour(found):
    from rich.text import Text

    coloured = found.to_text(colour=True)
    assert "\x1b[" in coloured
    assert flat(Text.from_ansi(coloured).plain) == flat(repr(found))


def test_users_text_stays_text():
    frame = hostile()
    labels = frame.columns[-1]
    for result in (cg.grade(frame, labels), cg.find(frame, k=5, algorithms=["kmeans"])):
        printed = result.to_text(everything=True, width=400)
        assert "\x1b" not in printed
        assert all(name.replace("\x1b", "\\x1b") in printed for name in HOSTILE)


def test_long_and_wide_names_never_push_a_figure_out():
    values, labels = blobs()
    mixed = np.where(np.arange(120) % 7, labels, -1)
    result = cg.compare(values * 1e6, {"顧客" * 30: labels, "x" * 90: mixed, "y" * 90: labels > 0})
    assert max(map(cell_len, repr(result).splitlines())) <= 80
    for column in ("silhouette", "davies_bouldin", "dunn", "dbcv"):
        assert all(f"{score:.3f}" in repr(result) for score in result.table[column])


def test_many_clusters_are_cut_to_the_largest():
    values, labels = blobs([4] * 39 + [30])
    result = cg.grade(values, labels)
    assert "\n39 " in repr(result)
    assert "--all lists 30 smaller clusters" in repr(result)
    assert "\n38 " in result.to_text(everything=True)


def test_estimates_are_marked_and_a_score_left_out_has_its_reason():
    report = cg.grade(*blobs())._report
    scores = report.scores | {
        "silhouette": Score(0.51234, 0.00081, None),
        "dunn": Score(None, None, "It would take hours"),
    }
    result = cg.Grade(replace(report, scores=scores, estimated=True))
    for shown in (flat(repr(result)), result.to_html()):
        assert "0.5123 ±0.0009" in shown
        assert f"~{report.clusters[0].silhouette:.3f}" in shown
        assert "Left out: Dunn. It would take hours." in shown
    assert result.points["estimated"].all()
    assert result.margins == result.to_dict()["margins"] == {"silhouette": 0.00081}


def test_a_new_index_needs_only_its_registry_entry(monkeypatch):
    novel = Index("novel", "Novelty", lambda each: 1 / len(each.counts), 1, "0 to 1", "Fewer.")
    monkeypatch.setitem(INDICES, "novel", novel)
    values, labels = blobs()
    result = cg.grade(values, labels)
    assert "Novelty 0.3333" in flat(repr(result))
    assert "Novelty" in result.to_html()
    assert result.to_dict()["scores"]["novel"] == 1 / 3
    assert cg.compare(values, {"three": labels, "two": labels > 0}, by="novel").best == "two"


def test_figures_that_do_not_fit_a_line_go_on_in_a_second_table():
    values, labels = blobs()
    result = cg.compare(values, {"three": labels, "two": labels > 0})
    wide, narrow = (result.to_text(width=width) for width in (160, 50))
    assert (wide.count("Candidate"), narrow.count("Candidate") > 1) == (1, True)
    assert "Kept" in narrow
    assert set(re.findall(r"\d\.\d+", wide)) == set(re.findall(r"\d\.\d+", narrow))
