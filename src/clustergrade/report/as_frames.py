"""A report as pandas data frames."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clustergrade.analysis.describe.cluster_stats import Cluster
from clustergrade.indices.registry import INDICES
from clustergrade.inputs.arrays.labels import NOISE
from clustergrade.report import as_json, tables
from clustergrade.report.report import Report
from clustergrade.utils.typing import Integers

if TYPE_CHECKING:
    from clustergrade.analysis.selection.results import Candidate

Number = TypeVar("Number", bound=np.number)


def _index(labels: Sequence[Hashable], name: str | None = None) -> "pd.Index[Any]":
    return pd.Index(labels, name=name, tupleize_cols=False)


def clusters(report: Report) -> pd.DataFrame:
    frame = pd.DataFrame(report.clusters, columns=Cluster._fields).astype(
        dict.fromkeys(["scatter", "neighbour_purity", "modularity"], float)
    )
    frame = frame.drop(columns="name").set_axis(_index(report.plot_data.names, "cluster"))
    frame = _with_topics(frame, report)
    return frame.assign(estimated=True) if report.estimated else frame


def _with_topics(frame: pd.DataFrame, report: Report) -> pd.DataFrame:
    plot_data, index = report.plot_data, report.plot_data.index
    typical = [list(rows if index is None else index[rows]) for rows in plot_data.exemplars]
    frame["exemplars"] = pd.Series(typical, frame.index)
    if plot_data.topics:
        frame["keywords"] = pd.Series(
            [list(each.keywords) for each in plot_data.topics], frame.index
        )
    return frame


def per_input_row(report: Report, values: NDArray[Number], fill: float) -> NDArray[Number]:
    """A copy of values for the scored rows, with ``fill`` at the rows that were set aside."""
    kept = report.plot_data.kept
    whole = np.full(len(kept), fill, np.result_type(values, fill))
    whole[kept] = values
    return whole


def points(report: Report, noise: Hashable) -> pd.DataFrame:
    sheet, names = report.plot_data.sheet, list(report.plot_data.names)
    rows, codes = sheet.silhouettes, sheet.codes
    if (codes == NOISE).any():
        codes = np.where(codes == NOISE, len(names), codes)
        names.append(str(noise) if all(isinstance(name, str) for name in names) else noise)
    columns = {
        "cluster": _named(per_input_row(report, codes, -1), names),
        "silhouette": per_input_row(report, rows.value, np.nan),
        "neighbour": _named(per_input_row(report, rows.neighbour, -1), names),
        "a": per_input_row(report, rows.own, np.nan),
        "b": per_input_row(report, rows.other, np.nan),
    }
    frame = pd.DataFrame(columns, index=report.plot_data.index, copy=False)
    return frame.assign(estimated=True) if report.estimated else frame


def _named(codes: Integers, names: Sequence[Hashable]) -> object:
    """Each code's label, and a missing value for -1 that does not turn 3 into 3.0."""
    labels = _index(names)
    if codes.min() >= 0:
        return labels.take(codes).array
    nullable = pd.array(labels.to_numpy()) if labels.dtype.kind in "iub" else labels.array
    return nullable.take(codes, allow_fill=True)


def candidates(tried: "Sequence[Candidate]") -> pd.DataFrame:
    rows = []
    for each in tried:
        scores = as_json.scores(each.scores)
        margins = {f"{name}_margin": margin for name, margin in scores["margins"].items()}
        rows.append(
            {"algorithm": each.algorithm, "k": each.k, "clustered": each.clustered}
            | scores["scores"]
            | margins
            | {"reason": each.reason}
        )
    frame = pd.DataFrame(rows, index=_index([each.name for each in tried], "candidate"))
    return frame.astype({"k": "Int64"} | dict.fromkeys(["clustered", *INDICES], "float64"))


def segments(report: Report) -> pd.DataFrame:
    assert report.search
    described = report.plot_data.description.segments
    index = _index(report.plot_data.names, "segment")
    frame = clusters(report).filter(["size", "share", "silhouette", "estimated"]).set_axis(index)
    frame["stability"] = report.search.stability
    frame["traits"] = [tables.traits(each.traits) or report.no_traits for each in described]
    frame["name"] = report.names
    frame = _with_topics(frame, report)
    medians = pd.DataFrame([each.medians for each in described], index=index)
    return pd.concat([frame, medians.add_prefix("median ")], axis=1)


def profile(report: Report, indices: bool = False) -> pd.DataFrame:
    """A row for each figure, and a column for all rows and for each segment."""
    plot_data = report.plot_data
    lines = plot_data.figures(range(len(report.clusters)), own=True)
    rows = [[100.0, *each.indices] if indices else [each.overall, *each.values] for each in lines]
    keys = [[each.column for each in lines], [each.value or each.kind for each in lines]]
    index = pd.MultiIndex.from_arrays(keys, names=["column", "figure"])
    return pd.DataFrame(rows, index, _index(["All", *plot_data.names], "segment"), dtype=float)


def breakdowns(report: Report) -> dict[str, pd.DataFrame]:
    described = report.plot_data.description.segments
    index = _index(report.plot_data.names, "segment")
    return {
        column: pd.DataFrame([each.breakdown.get(column, {}) for each in described], index).fillna(
            0
        )
        for column in dict.fromkeys(name for each in described for name in each.breakdown)
    }
