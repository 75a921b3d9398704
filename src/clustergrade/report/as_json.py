"""A report as dictionaries and lists that strict JSON can hold."""

import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, TypeAlias, TypedDict

import numpy as np

from clustergrade.indices.registry import INDICES
from clustergrade.report import wording
from clustergrade.report.report import Intake, Report

if TYPE_CHECKING:
    from clustergrade.analysis.selection.results import Candidate, Labeling, Ranking, Search
    from clustergrade.indices.scoresheet import Score

Json: TypeAlias = "dict[str, Json] | list[Json] | str | float | None"


class ColumnUse(TypedDict):
    used: list[str]
    skipped: dict[str, str]
    treatments: dict[str, str]


class Scores(TypedDict):
    """Every index's value, the ± of those that are estimates, and why any has no value."""

    scores: dict[str, float | None]
    margins: dict[str, float]
    left_out: dict[str, str]


def as_dict(report: Report) -> dict[str, Json]:
    result: dict[str, object] = {
        "summary": " ".join(wording.verdict(report)[:2]),
        "verdict": report.verdict,
    }
    if selection := report.selection:
        runner_up = selection.runner_up and selection.runner_up.name
        result |= {"by": selection.by, "why": selection.why}
        result |= {"runner_up": runner_up}
    result |= {
        "rows": report.intake.rows,
        "set_aside": report.intake.set_aside,
        "columns": columns(report.intake),
        "metric": report.metric,
        "clustered": report.clustered,
        **scores(report.scores),
        "standardised": report.standardised and scores(report.standardised)["scores"],
        "estimated": report.estimated,
        "clusters": [
            {"cluster": each.name}
            | dict(zip(each._fields[1:], each[1:], strict=True))
            | _about(report, code)
            for code, each in enumerate(report.clusters)
        ],
        "findings": [asdict(finding) for finding in report.findings],
        "notes": wording.notes(report),
    }
    if report.search:
        result |= _search(report.search, report)
    if report.ranking:
        result |= _ranking(report.ranking)
    return {key: _plain(value) for key, value in result.items()}


def _about(report: Report, code: int) -> dict[str, object]:
    """Exemplars go by their places, since an index may hold names or addresses."""
    about: dict[str, object] = {"exemplars": report.plot_data.exemplars[code]}
    topics = report.plot_data.topics
    return about | {"keywords": topics[code].keywords} if topics else about


def columns(intake: Intake) -> ColumnUse:
    return {
        "used": list(intake.used),
        "skipped": dict(intake.skipped),
        "treatments": dict(intake.treatments),
    }


def scores(results: "Mapping[str, Score]") -> Scores:
    return {
        "scores": {name: results[name].value if name in results else None for name in INDICES},
        "margins": {name: each.margin for name, each in results.items() if each.margin is not None},
        "left_out": {name: each.reason for name, each in results.items() if each.reason},
    }


def _candidate(each: "Candidate") -> dict[str, object]:
    fields = ("name", "algorithm", "k", "settings", "clustered", "stability", "kept", "reason")
    return {field: getattr(each, field) for field in fields} | {**scores(each.scores)}


def _search(search: "Search", report: Report) -> dict[str, object]:
    everyone = report.plot_data.everyone
    segments = zip(
        report.clusters, report.names, report.plot_data.segments, search.stability, strict=True
    )
    return {
        "k": search.winner.k,
        "algorithm": search.winner.algorithm,
        "levels": [level._asdict() for level in search.levels],
        "preferred": search.preferred,
        "agree": search.agree,
        "baseline": search.baseline,
        "segments": [
            {
                "segment": cluster.name,
                "name": name,
                "size": cluster.size,
                "share": cluster.share,
                "silhouette": cluster.silhouette,
                "stability": stability,
                "medians": each.medians,
                "means": each.means,
                "shares_of_totals": each.totals,
                "traits": [trait._asdict() for trait in each.traits],
                "other_traits": [trait._asdict() for trait in each.other_traits],
                "breakdown": each.breakdown,
            }
            for cluster, name, each, stability in segments
        ],
        "all": {
            "medians": everyone.medians,
            "means": everyone.means,
            "breakdown": everyone.breakdown,
        },
        "candidates": [_candidate(each) for each in search.candidates],
    }


def _ranking(ranking: "Ranking") -> dict[str, object]:
    names = [each.name for each in ranking.candidates]
    rows = zip(names, ranking.agreement, strict=True)
    return {
        "best": ranking.winner.name,
        "candidates": [_candidate(each) for each in ranking.candidates],
        "labelings": {each.candidate: _by_cluster(each) for each in ranking.labelings},
        "agreement": {name: dict(zip(names, row, strict=True)) for name, row in rows},
    }


def _by_cluster(labeling: "Labeling") -> list[dict[str, object]]:
    figures = {"stability": labeling.stability, "kept": labeling.kept}
    return [
        {"cluster": name} | {key: None if by is None else by[code] for key, by in figures.items()}
        for code, name in enumerate(labeling.names)
    ]


def _plain(value: object) -> Json:
    """JSON has no infinity or NaN, and labels and settings may be of any type."""
    if isinstance(value, np.number | np.bool_ | np.ndarray):
        value = float(value) if isinstance(value, np.floating) else value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)
    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return value if value is None or isinstance(value, int) else str(value)
