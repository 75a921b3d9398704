"""What groups are there, and how many?"""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeAlias, Unpack

import numpy as np
import pandas as pd

from clustergrade.analysis.describe.plot_data import Subject
from clustergrade.analysis.preprocessing.pipeline import Preparation, prepare
from clustergrade.analysis.seed import check_seed
from clustergrade.analysis.selection import options
from clustergrade.analysis.selection.results import Outcome
from clustergrade.analysis.selection.search import Searcher
from clustergrade.api.call_text import call_text
from clustergrade.api.detach import detached
from clustergrade.api.grade import Grade
from clustergrade.api.result import Result
from clustergrade.api.shared_steps import assess
from clustergrade.api.source import Source
from clustergrade.api.types import Estimator, Names, Reading
from clustergrade.distances.space import MetricSpace
from clustergrade.inputs.arrays.labels import NOISE
from clustergrade.inputs.features.new_rows import new_matrix
from clustergrade.inputs.features.select import FeatureSelection, choose_columns
from clustergrade.inputs.tables.table import Table, load_table
from clustergrade.parallel.executor import single_threaded_libraries
from clustergrade.report import as_frames
from clustergrade.report.files.atomic_write import Content
from clustergrade.report.files.labels_file import write_labels
from clustergrade.utils.lazy import lazy
from clustergrade.utils.typing import Integers

# A Series where the input was a data frame.
Segments: TypeAlias = "Integers | pd.Series[int]"


class _Setting(NamedTuple):
    """What every pick from one search has in common."""

    source: Source
    columns: FeatureSelection
    preparation: Preparation
    metric: str
    searcher: Searcher
    command: str


class Recommendation(Result):
    """The best partition that ``find`` found, and the candidates that it beat.

    ``verdict`` is "clear", "overlapping" or "none"; ``k``, ``algorithm`` and ``labels`` describe
    the best partition even under "none". ``why`` says why it won, and ``grade`` is its ``Grade``
    on the prepared columns. ``levels`` has up to six partitions worth looking at, coarse to fine.
    ``preferred`` has the k that each index likes best, and ``agree``
    says whether silhouette and Davies-Bouldin like the same one.
    """

    FILES = (*Result.FILES, "labels.csv")

    def __init__(self, setting: _Setting, outcome: Outcome, picked: str = "") -> None:
        source, columns, preparation, metric, searcher, command = setting
        (search, sheet, self._assigner), table = outcome, source.table
        names = range(len(sheet.sizes))
        subject = Subject(table, columns, sheet, names, preparation.names)
        report = assess(subject, command + picked, metric, searcher.sample, preparation)
        levels = [
            level._replace(verdict=report.verdict)
            if level.candidate == search.winner.name
            else level
            for level in search.levels
        ]
        super().__init__(replace(report, search=detached(replace(search, levels=levels))))
        self._setting: _Setting | None = setting
        self.levels = pd.DataFrame(levels)
        self._schema, self._transform = columns.schema, preparation.transform
        self.verdict = report.verdict
        self.k = len(names)
        self.algorithm = search.winner.algorithm
        self.why = search.why
        self.runner_up = search.runner_up.name if search.runner_up else None
        self.preferred = dict(search.preferred)
        self.agree = search.agree
        self.grade = Grade(report)
        index = None if table.source else report.plot_data.index
        self.labels = _indexed(as_frames.per_input_row(report, sheet.codes, NOISE), index)
        self.segments = as_frames.segments(self._report)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_setting": None}

    @lazy
    def candidates(self) -> pd.DataFrame:
        """A row per candidate, best first: algorithm, k, every index, and why it lost."""
        tried = self._report.candidates
        if self._setting and self._setting.searcher.sample.complete:
            self._setting.source.check()
            tried = self._setting.searcher.with_every_score(tried)
        return as_frames.candidates(tried)

    @lazy
    def breakdown(self) -> dict[str, pd.DataFrame]:
        """For each descriptive column, the share of its values in each segment."""
        return as_frames.breakdowns(self._report)

    def pick(
        self, k: int | None = None, algorithm: str | Estimator | None = None
    ) -> "Recommendation":
        """A new result for the best candidate with this ``k``, this ``algorithm``, or both."""
        picked = f".{call_text(Recommendation.pick, locals())}"
        if self._setting is None:
            raise ValueError(
                "pick needs the data, which a pickled result does not hold. Pick before pickling, "
                "or run find again."
            )
        self._setting.source.check()
        return Recommendation(self._setting, self._setting.searcher.pick(k, algorithm), picked)

    def predict(self, new_rows: object, **reading: Unpack[Reading]) -> Segments:
        """The segments of new rows, which are prepared as the original rows were."""
        table = load_table(new_rows, **reading)
        values = self._transform.apply(new_matrix(table, self._schema, self._transform.fills_gaps))
        assert self._assigner
        with single_threaded_libraries():
            codes = self._assigner.assign(values)
        return _indexed(codes, None if table.source else table.index)

    def _contents(self) -> list[Content]:
        plot_data, sheet = self._report.plot_data, self._report.plot_data.sheet
        table = Table(len(plot_data.kept), [], index=plot_data.index)  # all that a pickle knows
        if self._setting:
            self._setting.source.check()
            table = self._setting.source.table
        labels = partial(
            write_labels,
            table=table,
            kept=plot_data.kept,
            segment=sheet.codes,
            silhouette=sheet.silhouettes.value,
            neighbour=sheet.silhouettes.neighbour,
            estimated=self._report.estimated,
        )
        return [*super()._contents(), labels]


def _indexed(codes: Integers, index: "pd.Index[Any] | None") -> Segments:
    codes = np.asarray(codes, np.int64)
    return codes if index is None else pd.Series(codes, index, name="segment")


def find(
    data: object,
    k: int | Iterable[int] | None = None,
    algorithms: str | Estimator | Iterable[str | Estimator] | None = None,
    by: str = "auto",
    raw: bool = False,
    random_state: int | None = 0,
    *,
    metric: str = "euclidean",
    use: Names = None,
    skip: Names = None,
    exact: bool = False,
    **reading: Unpack[Reading],
) -> Recommendation:
    """Try several algorithms and numbers of groups, and recommend one partition.

    ``k`` is a whole number or several; left out, the data decides.
    ``algorithms`` lists names ("leiden", "kmeans", "gmm", "ward", "average", "single", "dbscan",
    "hdbscan") or estimators. ``by`` is "auto" or an index's name. Unless ``raw``, gaps are filled
    and columns logged, standardised and capped as needed.
    ``metric`` is "euclidean" or "cosine".

    Segments are numbered from 0, largest first. Noise and rows that were set aside get -1.

    >>> result = find([[1, 1], [1, 2], [2, 1], [8, 8], [9, 8], [8, 9]], k=range(2, 8))
    >>> result.k, result.segments["size"].tolist()
    (2, [3, 3])
    """
    command = f"clustergrade.{call_text(find, locals())}"
    ks, chosen, by = options.check_ks(k), options.check_algorithms(algorithms), options.check_by(by)
    options.check_metric(metric)
    seed = check_seed(random_state)
    source = Source(data, **reading)
    columns = choose_columns(source.table, use=use, skip=skip, metric=metric, fill=not raw)
    preparation = prepare(columns, raw=raw, metric=metric)
    searcher = Searcher(MetricSpace(preparation.values, metric), ks, chosen, by, exact, seed)
    setting = _Setting(source, columns, preparation, metric, searcher, command)
    return Recommendation(setting, searcher.best())
