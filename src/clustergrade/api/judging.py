"""Where the labels of ``grade`` and ``compare`` are scored, and where they are judged."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from clustergrade.analysis.density.borders import Borders, is_testable
from clustergrade.analysis.describe.plot_data import Subject
from clustergrade.analysis.findings.label_fit import fit_prepared
from clustergrade.analysis.geometry.subsample import WorkingSample, draw
from clustergrade.analysis.preprocessing.pipeline import (
    PREPARED_FOR,
    Preparation,
    as_given,
    prepare,
)
from clustergrade.api.shared_steps import assess
from clustergrade.distances.space import MetricSpace
from clustergrade.indices.scoresheet import Scoresheet
from clustergrade.inputs.features.select import FeatureSelection
from clustergrade.inputs.tables.table import Table
from clustergrade.parallel.executor import single_threaded_libraries
from clustergrade.report.report import Report
from clustergrade.utils.lazy import lazy
from clustergrade.utils.typing import Integers, Metric, MetricOptions

Basis = Literal["given", "prepared"]
_ELSEWHERE = (
    "The labels fit the columns best as find prepares them (standardised, and logged if skewed), "
    "so the verdict and findings come from there. Scores are of the values as given; "
    "prepare=True (--prepare) scores the prepared ones."
)


class _View(NamedTuple):
    preparation: Preparation
    space: MetricSpace
    sample: WorkingSample


class Judge:
    """Scores are those of ``space``. Unless ``prepared``, that has the values as given, and labels
    that fit the prepared columns better get their verdict and findings there.
    """

    def __init__(
        self,
        columns: FeatureSelection,
        metric: Metric,
        options: MetricOptions | None,
        prepared: bool,
        seed: int,
    ) -> None:
        if prepared and metric not in PREPARED_FOR:
            raise ValueError(
                f"prepare=True goes with the metrics {', '.join(PREPARED_FOR)}; not {metric!r}."
            )
        self._columns, self._metric, self._prepared, self._seed = columns, metric, prepared, seed
        self._scored = (
            prepare(columns, metric=metric, fill_later=False)
            if prepared
            else as_given(columns, metric)
        )
        self.space = self._scored.space(options)

    @lazy
    def _own(self) -> _View:
        return _View(self._scored, self.space, draw(self.space, self._seed))

    @lazy
    def _other(self) -> _View:
        preparation = prepare(self._columns, fill_later=False)
        space = preparation.space()
        return _View(preparation, space, draw(space, self._seed))

    def _views(self, labelings: Sequence[Integers]) -> list[_View]:
        if self._prepared or not self.space.euclidean:
            return [self._own] * len(labelings)
        with single_threaded_libraries():
            fits = fit_prepared(self._columns, labelings, self._seed)
        return [self._other if fit else self._own for fit in fits]

    def sample_for(self, labelings: Sequence[Integers]) -> WorkingSample:
        """One to rank them all on. If they differ, that of the one that shows groups best."""
        samples = [view.sample for view in self._views(labelings)]
        if len(set(samples)) < 2 or not all(map(is_testable, samples)):
            return samples[0] if samples else self._own.sample
        with single_threaded_libraries():
            dips = [
                Borders(sample, sample.without_noise(codes[sample.index])).dip
                for sample, codes in zip(samples, labelings, strict=True)
            ]
        return samples[dips.index(max(dips))]

    def report(
        self, table: Table, sheet: Scoresheet, names: Sequence[Hashable], command: str
    ) -> tuple[Report, Basis]:
        (view,), scored = self._views([sheet.codes]), self._scored
        subject = Subject(table, self._columns, sheet, names, scored.names)
        judged, notes = None, scored.notes
        if view.space is not self.space:
            judged = Scoresheet(
                view.space, sheet.codes, sheet.exact, sheet.seed, weights=self._columns.weights
            )
            notes = [_ELSEWHERE]
        report = assess(subject, command, self._metric, view.sample, judged=judged)
        intake = report.intake._replace(
            treatments=scored.treatments, notes=[*report.intake.notes, *notes]
        )
        return replace(report, intake=intake), "prepared" if self._prepared or judged else "given"
