"""A search or a ranking as a report keeps it: names and figures, with no rows and no folders."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from clustergrade.analysis.search.records import Candidate, Ranking, Search
from clustergrade.report.paths import without_folders

Contest = TypeVar("Contest", Search, Ranking)


def detached(contest: Contest) -> Contest:
    plain = {each: _candidate(each) for each in contest.candidates}
    candidates, second = list(plain.values()), contest.runner_up and plain[contest.runner_up]
    contest = replace(contest, candidates=candidates, runner_up=second)
    if isinstance(contest, Ranking):
        return replace(contest, best=candidates[0], sheets={})
    return replace(contest, winner=candidates[0], sheet=None, context=None)  # type: ignore[arg-type]


def _candidate(each: Candidate) -> Candidate:
    settings = {name: _setting(value) for name, value in each.settings.items()}
    reason = each.reason and without_folders(each.reason)
    return replace(each, settings=settings, reason=reason, codes=None, assign=None)


def _setting(value: object) -> object:
    """An estimator's setting may be rows of the data, a folder, or a function."""
    if value is None or isinstance(value, int | float | np.number | np.bool_):
        return value
    if getattr(value, "ndim", 0):
        return "..."
    if isinstance(value, list | tuple):
        return [_setting(each) for each in value]
    return without_folders(str(value))
