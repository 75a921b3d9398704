"""Is this clustering any good?"""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Unpack

from clustergrade.analysis.seed import check_seed
from clustergrade.api.call_text import call_text
from clustergrade.api.judging import Basis, Judge
from clustergrade.api.result import Result
from clustergrade.api.shared_steps import read_labelled
from clustergrade.api.types import Names, Reading, Text, Weight
from clustergrade.indices.scoresheet import Scoresheet
from clustergrade.report import as_frames, as_json
from clustergrade.report.report import Report
from clustergrade.utils.lazy import lazy
from clustergrade.utils.typing import Metric, MetricOptions

if TYPE_CHECKING:
    from pandas import DataFrame


class Grade(Result):
    """The scores of one clustering, as a whole, by cluster and by row.

    ``verdict`` is "clear", "overlapping" or "none", by the test that ``find`` uses. It and the
    findings are ``judged_on`` the "given" or the "prepared" columns, whichever the labels fit.
    ``scores`` has every index, None where it does not apply; ``left_out`` says why.
    ``margins`` has the 99% ± of each score that is an estimate, and ``estimated`` says whether
    the per-row and per-cluster values are. ``standardised`` has the scores after standardising
    the columns, where a ``scale`` finding calls for them. ``rows`` were scored, the share
    ``clustered`` of them is not noise, and ``set_aside`` counts the others by reason.
    """

    def __init__(self, report: Report, noise: Hashable = -1, judged_on: Basis = "prepared") -> None:
        super().__init__(report)
        self._noise = noise
        self.judged_on = judged_on
        self.verdict = report.verdict
        results = as_json.scores(report.scores)
        self.scores = results["scores"]
        self.margins = results["margins"]
        self.left_out = results["left_out"]
        self.standardised = (
            as_json.scores(report.standardised)["scores"] if report.standardised else None
        )
        self.estimated = report.estimated
        self.rows = report.intake.rows
        self.clustered = report.clustered
        self.set_aside = dict(report.intake.set_aside)

    @lazy
    def clusters(self) -> "DataFrame":
        """A row per cluster, indexed by its label: size, silhouette, scatter, nearest, ..."""
        return as_frames.clusters(self._report)

    @lazy
    def points(self) -> "DataFrame":
        """A row per input row: cluster, silhouette, neighbour, and the mean distances a and b."""
        return as_frames.points(self._report, self._noise)


def grade(
    data: object,
    labels: object,
    *,
    metric: Metric = "euclidean",
    metric_params: MetricOptions | None = None,
    use: Names = None,
    skip: Names = None,
    prepare: bool = False,
    weight: Weight = None,
    text: Text = None,
    noise: Hashable = -1,
    exact: bool = False,
    random_state: int | None = 0,
    **reading: Unpack[Reading],
) -> Grade:
    """Score a clustering with every index, and name what is wrong with it.

    ``data`` is an array, a sparse matrix, a data frame, an AnnData (whose matrix ``rep`` names)
    or a path. Its values are scored as given, or with ``prepare`` as ``find`` would prepare them.
    ``labels`` is a sequence, a column's name or a second file. ``use`` and ``skip`` overrule the
    choice of columns, and ``weight``, a column or a sequence, says how much each row counts.
    Rows with a missing value or no label are set aside and counted.
    On very large data the silhouette is estimated, unless ``exact``.
    ``text``, a column or a sequence, has the words from which clusters get their keywords.

    >>> rows = [[1, 1], [1, 2], [2, 1], [8, 8], [9, 8], [8, 9]]
    >>> result = grade(rows, list("aaabbb"))
    >>> round(result.scores["silhouette"], 4), result.clusters["size"].to_dict()
    (0.8853, {'a': 3, 'b': 3})
    """
    command = f"clustergrade.{call_text(grade, locals())}"
    table, columns, [(codes, names)] = read_labelled(
        data,
        [labels],
        noise,
        reading,
        use=use,
        skip=skip,
        metric=metric,
        fill=prepare,
        weight=weight,
        text=text,
    )
    seed = check_seed(random_state)
    judge = Judge(columns, metric, metric_params, prepare, seed)
    sheet = Scoresheet(judge.space, codes, exact, seed, weights=columns.weights)
    report, judged_on = judge.report(table, sheet, names, command)
    return Grade(report, noise, judged_on)
