"""Which of my clusterings is best?"""

import os
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import pandas as pd

from clustergrade.analysis.candidates.user_estimators import is_estimator
from clustergrade.analysis.seed import check_seed
from clustergrade.analysis.selection.options import check_by
from clustergrade.analysis.selection.rank_labelings import rank
from clustergrade.analysis.selection.results import Ranking
from clustergrade.api.call_text import call_text
from clustergrade.api.detach import detached
from clustergrade.api.grade import Grade
from clustergrade.api.judging import Judge
from clustergrade.api.result import Result
from clustergrade.api.shared_steps import read_labelled
from clustergrade.api.types import Names, Reading, Text, Weight
from clustergrade.inputs.text.names import unique_names
from clustergrade.report import as_frames
from clustergrade.report.paths import file_name
from clustergrade.utils.lazy import lazy
from clustergrade.utils.typing import Metric, MetricOptions

_FIGURES = ("stability", "kept")


class Comparison(Result):
    """Several clusterings of the same rows, ranked.

    ``best`` is the winner's name, ``why`` says why it won, and ``grade`` is its ``Grade``.
    ``verdict`` is "clear", "overlapping" or "none", as for ``find``.
    """

    _default_plot = "candidates"

    def __init__(self, grade: Grade, ranking: Ranking, names: Mapping[str, Hashable]) -> None:
        super().__init__(replace(grade._report, ranking=ranking))
        self._ranking = ranking
        self._names = [names[each.name] for each in ranking.candidates]
        self.best = names[ranking.winner.name]
        self.verdict = grade.verdict
        self.why = ranking.why
        self.grade = grade

    @lazy
    def table(self) -> pd.DataFrame:
        """A row per entry, best first: k, the share clustered, every index, and why it lost."""
        frame = as_frames.candidates(self._ranking.candidates).drop(columns="algorithm")
        for figure in _FIGURES:
            values = [getattr(each, figure) for each in self._ranking.candidates]
            frame.insert(len(frame.columns) - 1, figure, np.array(values, float))
        return frame.set_axis(pd.Index(self._names, name="candidate", tupleize_cols=False))

    @lazy
    def clusters(self) -> pd.DataFrame:
        """A row per cluster of every entry: how well it comes back in refits of an estimator
        (``stability``), and in the other entries (``kept``).
        """
        pairs = list(zip(self._names, self._ranking.labelings, strict=False))
        keys = [(name, cluster) for name, each in pairs for cluster in each.names]
        frames = [
            pd.DataFrame(
                {f: getattr(each, f) for f in _FIGURES}, range(len(each.names)), dtype=float
            )
            for _, each in pairs
        ]
        return pd.concat(frames).set_axis(
            pd.MultiIndex.from_tuples(keys, names=["candidate", "cluster"])
        )

    @lazy
    def agreement(self) -> pd.DataFrame:
        """The adjusted Rand index of every two entries."""
        return pd.DataFrame(self._ranking.agreement, self.table.index, self.table.index)


def compare(
    data: object,
    labelings: Mapping[Any, object] | Sequence[str],
    *,
    by: str = "auto",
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
) -> Comparison:
    """Rank clusterings of the same data by the rule that ``find`` uses, or ``by`` one index.

    ``labelings`` maps a name to anything that ``grade`` takes as labels, or to an estimator,
    of which a copy is fitted. A list of column names will do too. So that all are scored on the
    same rows, a row that any of them leaves without a label is set aside. ``prepare``,
    ``weight`` and ``text`` are as for ``grade``.

    >>> rows = [[1, 1], [1, 2], [2, 1], [8, 8], [9, 8], [8, 9]]
    >>> compare(rows, {"mixed": [0, 1, 0, 1, 0, 1], "apart": [0, 0, 0, 1, 1, 1]}).best
    'apart'
    """
    command = f"clustergrade.{call_text(compare, locals())}"
    by, seed = check_by(by), check_seed(random_state)
    names, entries = _entries(labelings)
    specs = {name: entry for name, entry in entries.items() if not is_estimator(entry)}
    table, columns, encoded = read_labelled(
        data,
        list(specs.values()),
        noise,
        reading,
        use=use,
        skip=skip,
        metric=metric,
        fill=prepare,
        weight=weight,
        text=text,
    )
    given = dict(zip(specs, encoded, strict=True))
    judge = Judge(columns, metric, metric_params, prepare, seed)
    # Estimators are fitted to the values that are scored, and so are ranked there.
    sample = judge.sample_for([codes for codes, _ in encoded] if len(specs) == len(entries) else [])
    entries |= {name: codes for name, (codes, _) in given.items()}
    ranking, sheet = rank(judge.space, sample, entries, by, exact, columns.weights)
    named = [
        each._replace(names=given[each.candidate][1]) if each.candidate in given else each
        for each in ranking.labelings
    ]
    ranking, best = replace(ranking, labelings=named), ranking.winner.name
    report, judged_on = judge.report(table, sheet, named[0].names, command)
    return Comparison(
        Grade(report, noise if best in given else -1, judged_on), detached(ranking), names
    )


def _entries(labelings: object) -> tuple[dict[str, Hashable], dict[str, object]]:
    """The user's names and the entries, both keyed by the name that a report shows."""
    if hasattr(labelings, "items") and not isinstance(labelings, pd.Series):
        pairs = list(labelings.items())
    elif isinstance(labelings, list | tuple) and all(isinstance(each, str) for each in labelings):
        pairs = [(column, column) for column in labelings]
    else:
        raise ValueError(
            "compare takes a dict from a name to labels or an estimator, or a list of columns."
        )
    if not pairs:
        raise ValueError("There are no labelings to compare.")
    names: dict[str, Hashable] = {}
    for name, _ in pairs:
        if str(name) in names:
            raise ValueError(f"The labeling {str(name)!r} is given twice.")
        names[str(name)] = name
    shown = unique_names(
        file_name(name if isinstance(name, os.PathLike) else text) for text, name in names.items()
    )
    entries = dict(zip(shown, (entry for _, entry in pairs), strict=True))
    return dict(zip(shown, names.values(), strict=True)), entries
