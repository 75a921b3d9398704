"""What groups are there, and how many?"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd

from clustergrade.analysis.candidates.kmeans import KMEANS
from clustergrade.analysis.describe.plot_data import Subject
from clustergrade.analysis.model.build import Fitted, build
from clustergrade.analysis.model.format import encode
from clustergrade.analysis.model.matching import moves
from clustergrade.analysis.preprocessing.pipeline import Preparation, is_prepared, prepare
from clustergrade.analysis.seed import check_seed
from clustergrade.analysis.selection import options
from clustergrade.analysis.selection.results import Labeling, Outcome
from clustergrade.analysis.selection.search import Searcher
from clustergrade.analysis.selection.stability import purity
from clustergrade.api.call_text import call_text
from clustergrade.api.detach import detached
from clustergrade.api.grade import Grade
from clustergrade.api.result import Result
from clustergrade.api.saved.assign import earlier_labels
from clustergrade.api.saved.like import Likeness
from clustergrade.api.saved.model import Model, Segments, as_model, indexed
from clustergrade.api.shared_steps import assess
from clustergrade.api.source import Source
from clustergrade.api.types import Estimator, Names, Reading, Text, Weight
from clustergrade.distances.row_blocks import sparing_the_compiler, take_rows
from clustergrade.inputs.arrays.labels import NOISE, Labels
from clustergrade.inputs.features.new_rows import names_in
from clustergrade.inputs.features.select import FeatureSelection, choose_columns
from clustergrade.inputs.tables.table import Table
from clustergrade.report import as_frames
from clustergrade.report.drift.record import moves_dict, moves_table
from clustergrade.report.files import segments_file
from clustergrade.report.files.atomic_write import Content, Location
from clustergrade.report.files.labels_file import write_labels
from clustergrade.utils.lazy import lazy
from clustergrade.utils.typing import Matrix, Metric, MetricOptions

_NO_MODEL = (
    "There is no model of precomputed distances, since new rows cannot be measured from them. "
    "For one, run find on the columns, with the name of their metric."
)


class _Setting(NamedTuple):
    """What every pick from one search has in common."""

    source: Source
    columns: FeatureSelection
    preparation: Preparation
    metric: Metric
    options: MetricOptions
    searcher: Searcher
    command: str
    likeness: Likeness | None
    earlier: Labels | None
    sampled: Matrix  # a copy of the sample's rows, where the source is not a copy


class Recommendation(Result):
    """The best partition that ``find`` found, and the candidates that it beat.

    ``verdict`` is "clear", "overlapping" or "none"; ``k``, ``algorithm`` and ``labels`` describe
    the best partition even under "none". ``why`` says why it won, and ``grade`` is its ``Grade``
    on the prepared columns. ``levels`` has up to six partitions worth looking at, coarse to fine.
    ``preferred`` has the k that each index likes best, and ``agree``
    says whether silhouette and Davies-Bouldin like the same one. ``model`` places new rows, and
    ``moves`` counts the rows by their ``previous`` and present segments.
    """

    FILES = (*Result.FILES, "labels.csv", "segments.csv", "segments.xlsx", "model.json")

    def __init__(self, setting: _Setting, outcome: Outcome, picked: str = "") -> None:
        source, columns, preparation, metric, _, searcher, command, likeness, earlier, _ = setting
        (search, sheet, self._assigner), table = outcome, source.table
        names, kept_names = list(range(len(sheet.sizes))), dict[int, str]()
        if likeness:
            names, kept_names, note = likeness.numbered(sheet.codes, len(names))
        subject = Subject(table, columns, sheet, names, preparation.names)
        report = assess(subject, command + picked, metric, searcher.sample, preparation)
        if likeness:
            report.intake.notes.append(note)
        if columns.precomputed:
            report.intake.notes.append(_NO_MODEL)
            self.FILES = self.FILES[:-1]
        self._numbers = np.array([*names, NOISE])
        labels = as_frames.per_input_row(report, self._numbers[sheet.codes], NOISE)
        self.moves = earlier and moves(earlier, labels, columns.kept)
        shown = None if self.moves is None else moves_table(self.moves)
        report = replace(report, kept_names=kept_names, moves=shown)
        levels = [
            level._replace(verdict=report.verdict)
            if level.candidate == search.winner.name
            else level
            for level in search.levels
        ]
        sample, labelings = searcher.sample, []
        for level in levels:
            won = level.candidate == search.winner.name
            codes = sheet.codes[sample.index] if won else searcher.labels_of(level.candidate)
            called, stable = (names, search.stability) if won else (range(level.k), None)
            pure = purity(sample, codes, len(called))
            labelings.append(Labeling(level.candidate, called, codes, pure, stable))
        search = replace(search, levels=levels, labelings=labelings, sampled=sample.index)
        super().__init__(replace(report, search=detached(search)))
        self._setting: _Setting | None = setting
        self.levels = pd.DataFrame(levels)
        self.verdict = report.verdict
        self.k = len(names)
        self.algorithm = search.winner.algorithm
        self.why = search.why
        self.runner_up = search.runner_up.name if search.runner_up else None
        self.preferred = dict(search.preferred)
        self.agree = search.agree
        self.grade = Grade(report)
        index = None if table.own_index is None else report.plot_data.index
        self.labels = indexed(labels, index)
        self.segments = as_frames.segments(self._report).sort_index()

    def __getstate__(self) -> dict[str, object]:
        with suppress(ValueError):  # a large file has changed: all else is still worth keeping
            _ = self.model
        return vars(self) | {"_setting": None, "_assigner": None}

    @lazy
    def model(self) -> Model:
        """What places new rows in these segments, and can be saved as JSON."""
        if self._report.metric == "precomputed":
            raise ValueError(_NO_MODEL)
        if self._setting is None:
            raise ValueError("The data had changed when this result was pickled. Run find again.")
        setting, codes = self._setting, self._report.plot_data.sheet.codes
        matrix = _modelled(setting.columns, setting.metric)
        try:
            setting.source.check()
        except ValueError:
            matrix, codes = setting.sampled, codes[setting.searcher.sample.index]
        fitted = Fitted(
            matrix,
            codes,
            dict(zip(self._numbers[:-1].tolist(), self._report.names, strict=True)),
            setting.columns.schema,
            setting.preparation.transform,
            self._assigner,
            self.algorithm,
            setting.metric,
            setting.options,
            setting.metric == "haversine"
            and not np.array_equal(setting.columns.given, setting.columns.matrix),
            setting.source.table.rep,
        )
        return Model(build(fitted))

    @lazy
    def profile(self) -> pd.DataFrame:
        """Each column's figures for all rows and for each segment, clustered on or not."""
        return as_frames.profile(self._report)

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
        return self.model.predict(new_rows, **reading)

    def to_dict(self) -> dict[str, Any]:
        """All but the per-row values, fit for strict JSON: infinity is ``"inf"``."""
        return super().to_dict() | {"moves": moves_dict(self.moves)}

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
            segment=self._numbers[sheet.codes],
            silhouette=sheet.silhouettes.value,
            neighbour=self._numbers[sheet.silhouettes.neighbour],
            estimated=self._report.estimated,
        )
        segments = segments_file.as_csv(self._report), segments_file.as_xlsx(self._report)
        model = [encode(self.model._stored)] if "model.json" in self.FILES else []
        return [*super()._contents(), labels, *segments, *model]


def _modelled(columns: FeatureSelection, metric: Metric) -> Matrix:
    """As new rows will come: coordinates in the table's own unit."""
    return columns.given if metric == "haversine" else columns.matrix


def find(
    data: object,
    k: int | Iterable[int] | None = None,
    algorithms: str | Estimator | Iterable[str | Estimator] | None = None,
    by: str = "auto",
    raw: bool = False,
    random_state: int | None = 0,
    *,
    metric: Metric | None = None,
    metric_params: MetricOptions | None = None,
    use: Names = None,
    skip: Names = None,
    exact: bool = False,
    weight: Weight = None,
    text: Text = None,
    min_share: float | None = None,
    like: Model | Location | None = None,
    previous: object = None,
    **reading: Unpack[Reading],
) -> Recommendation:
    """Try several algorithms and numbers of groups, and recommend one partition.

    ``k`` is a whole number or several; left out, the data decides.
    ``algorithms`` lists names ("leiden", "kmeans", "gmm", "ward", "average", "single", "dbscan",
    "hdbscan") or estimators. ``by`` is "auto" or an index's name. Unless ``raw``, gaps are filled
    and columns logged, standardised and capped as needed.
    ``metric`` is "euclidean" by default, or any that ``grade`` takes. One that brings its own
    scale gets the values as given, and only algorithms that need no centres. ``weight`` is a
    column or a sequence of counts or survey weights. ``text`` is as for ``grade``.
    No segment gets a smaller share than ``min_share``.

    ``like`` is an earlier model or its file. Its columns and its k are used unless others are
    given, and its segments keep their numbers and names. ``previous`` has the rows' earlier
    segments, as for ``assign``.

    Segments are numbered from 0, largest first. Noise and rows that were set aside get -1.

    >>> result = find([[1, 1], [1, 2], [2, 1], [8, 8], [9, 8], [8, 9]], k=range(2, 8))
    >>> result.k, result.segments["size"].tolist()
    (2, [3, 3])
    """
    command = f"clustergrade.{call_text(find, locals())}"
    model = None if like is None else as_model(like)
    if model:
        k, metric = len(model.names) if k is None else k, metric or model._stored.metric
        if algorithms is None and model._stored.algorithm == KMEANS.name:
            algorithms = KMEANS.name
    metric, least = metric or "euclidean", options.check_min_share(min_share)
    ks, chosen, by = options.check_ks(k), options.check_algorithms(algorithms), options.check_by(by)
    params = {**(metric_params or {})}
    options.check_metric(metric, params, chosen)
    seed = check_seed(random_state)
    source = Source(data, text, **(model._reading(data, reading) if model else reading))
    earlier = earlier_labels(source.table, previous)
    if model:
        old = model._apply(source.table)[1]
        use = names_in(source.table, model._schema) if use is None else use
        source.table.paths += model._paths
    fill = not raw and is_prepared(metric)
    columns = choose_columns(
        source.table, use=use, skip=skip, metric=metric, fill=fill, weight=weight, text=text
    )
    preparation = prepare(columns, raw=raw, metric=metric)
    likeness = Likeness(model, old[columns.kept]) if model else None
    chosen = list(map(likeness.started, chosen)) if likeness else chosen
    with sparing_the_compiler(*columns.matrix.shape):
        space = preparation.space(params)
        searcher = Searcher(space, ks, chosen, by, exact, seed, least, columns.weights)
        needed = not (source.copied or columns.precomputed)
        sampled = take_rows(_modelled(columns, metric), searcher.sample.index) if needed else None
        setting = _Setting(
            source,
            columns,
            preparation,
            metric,
            params,
            searcher,
            command,
            likeness,
            earlier,
            sampled,
        )
        return Recommendation(setting, searcher.best())
