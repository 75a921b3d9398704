"""The steps that the three verbs share between reading a table and returning a result."""

import os
from collections.abc import Hashable, Sequence, Sized
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np

from clustergrade.analysis.describe.cluster_stats import on_rows, summarise_clusters
from clustergrade.analysis.describe.plot_data import PlotData, Subject
from clustergrade.analysis.findings.context import CheckContext
from clustergrade.analysis.findings.diagnose import diagnose
from clustergrade.analysis.findings.order_lines import order_lines
from clustergrade.analysis.findings.scale import scale, understated
from clustergrade.analysis.geometry.subsample import WorkingSample
from clustergrade.analysis.preprocessing.pipeline import Preparation, as_given
from clustergrade.analysis.selection.options import metric_name
from clustergrade.api.types import Reading
from clustergrade.indices.scoresheet import Scoresheet, score_together
from clustergrade.inputs.arrays.labels import encode_labels
from clustergrade.inputs.features.select import FeatureSelection, choose_columns
from clustergrade.inputs.tables.label_source import labels_from
from clustergrade.inputs.tables.table import Table, load_table
from clustergrade.report.report import Intake, Report
from clustergrade.utils.typing import Integers, Metric


class Labelled(NamedTuple):
    table: Table
    columns: FeatureSelection
    labelings: list[tuple[Integers, list[Hashable]]]


def read_labelled(
    data: object, specs: Sequence[object], noise: Hashable, reading: Reading, **choice: Any
) -> Labelled:
    """The table, and each labeling's codes and names on the rows that all of them label."""
    for spec in specs:
        if not isinstance(spec, Sized | os.PathLike | int | np.integer):
            raise ValueError(
                f"Labels must be a sequence, a column's name or a file, not {spec!r}. "
                "To score an estimator, pass its labels_, or give an instance of it to compare."
            )
    named = [spec for spec in (*specs, choice["text"]) if isinstance(spec, str)]
    table = load_table(data, text_columns=named, **reading)
    encoded = [encode_labels(labels_from(table, spec), noise, allow_missing=True) for spec in specs]
    unlabelled = np.logical_or.reduce([each.missing for each in encoded]) if encoded else None
    columns = choose_columns(
        table, label_columns=[*specs, *encoded], unlabelled=unlabelled, **choice
    )
    return Labelled(table, columns, [on_rows(each, columns.kept) for each in encoded])


def assess(
    subject: Subject,
    command: str,
    metric: Metric,
    sample: WorkingSample,
    preparation: Preparation | None = None,
    judged: Scoresheet | None = None,
) -> Report:
    """Score one partition with every index, and look for what is wrong with it.

    ``judged`` has the same labels on the prepared columns, if the verdict is to come from there.
    """
    table, columns, sheet, names, axes = subject
    if preparation and metric == "gower":  # the search had Euclidean coordinates
        space = as_given(columns, metric).space()
        judged, sheet = (
            sheet,
            Scoresheet(space, sheet.codes, sheet.exact, sheet.seed, weights=columns.weights),
        )
        subject = subject._replace(sheet=sheet, axes=columns.used)
    score_together([sheet])
    scores = sheet.scores()
    verdict, findings, standardised = diagnose(
        judged or sheet, sample, names, None if judged else axes
    )
    if judged:
        loud, standardised = scale(CheckContext(sheet, names), axes)
        findings = [*map(understated, loud), *(each for each in findings if each.kind != "scale")]
    findings = [*order_lines(table), *findings]
    plot_data = PlotData(subject, None if judged else sample, segmented=preparation is not None)
    notes = [*table.notes, *columns.notes, *(preparation.notes if preparation else [])]
    if preparation and plot_data.description.sampled:
        notes.append("Medians are of a sample of the rows; --exact (exact=True) uses all.")
    intake = Intake(
        source=table.source and PurePath(table.source).name,
        rows=len(sheet.codes),
        set_aside=columns.set_aside,
        used=columns.used,
        skipped=columns.skipped,
        treatments=preparation.treatments if preparation else {},
        notes=notes,
    )
    return Report(
        command=command,
        verdict=verdict,
        intake=intake,
        metric=metric_name(metric),
        clustered=float(sheet.shares.sum()),
        estimated=not sheet.silhouettes.exact,
        scores=scores,
        standardised=standardised,
        clusters=summarise_clusters(sheet, names),
        findings=findings,
        plot_data=plot_data,
    )
