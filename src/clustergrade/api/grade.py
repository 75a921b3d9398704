"""Is this clustering any good?"""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Unpack

from clustergrade.analysis.describe.plot_data import Subject
from clustergrade.analysis.geometry.subsample import draw
from clustergrade.analysis.seed import check_seed
from clustergrade.api.call_text import call_text
from clustergrade.api.result import Result
from clustergrade.api.shared_steps import assess, read_labelled
from clustergrade.api.types import Names, Reading
from clustergrade.distances.space import MetricSpace
from clustergrade.indices.scoresheet import Scoresheet
from clustergrade.report import as_frames, as_json
from clustergrade.report.report import Report
from clustergrade.utils.lazy import lazy
from clustergrade.utils.typing import Metric, MetricOptions

if TYPE_CHECKING:
    from pandas import DataFrame


class Grade(Result):
    """The scores of one clustering, as a whole, by cluster and by row.

    ``verdict`` is "clear", "overlapping" or "none", by the test that ``find`` uses.
    ``scores`` has every index, None where it does not apply; ``left_out`` says why.
    ``margins`` has the 99% ± of each score that is an estimate, and ``estimated`` says whether
    the per-row and per-cluster values are. ``standardised`` has the scores after standardising
    the columns, where a ``scale`` finding calls for them. ``rows`` were scored, the share
    ``clustered`` of them is not noise, and ``set_aside`` counts the others by reason.
    """

    def __init__(self, report: Report, noise: Hashable = -1) -> None:
        super().__init__(report)
        self._noise = noise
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
    noise: Hashable = -1,
    exact: bool = False,
    random_state: int | None = 0,
    **reading: Unpack[Reading],
) -> Grade:
    """Score a clustering with every index, and name what is wrong with it.

    ``data`` is an array, a sparse matrix, a data frame or a path, and its values are never
    transformed. ``labels`` is a sequence, a column's name or a second file. ``use`` and ``skip``
    overrule the choice of columns. Rows with a missing value or no label are set aside and
    counted. On very large data the silhouette is estimated, unless ``exact``.

    >>> rows = [[1, 1], [1, 2], [2, 1], [8, 8], [9, 8], [8, 9]]
    >>> result = grade(rows, list("aaabbb"))
    >>> round(result.scores["silhouette"], 4), result.clusters["size"].to_dict()
    (0.8853, {'a': 3, 'b': 3})
    """
    command = f"clustergrade.{call_text(grade, locals())}"
    table, columns, [(codes, names)] = read_labelled(
        data, [labels], noise, reading, use=use, skip=skip, metric=metric
    )
    space = MetricSpace(columns.matrix, metric, **metric_params or {})
    sheet = Scoresheet(space, codes, exact, check_seed(random_state))
    subject = Subject(table, columns, sheet, names, columns.used)
    return Grade(assess(subject, command, metric, draw(space, sheet.seed)), noise)
