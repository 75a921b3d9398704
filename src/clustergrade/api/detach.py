"""A search or a ranking as a report keeps it: names and figures, with no rows and no folders."""

from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from clustergrade.analysis.search.records import Candidate, Ranking, Search
from clustergrade.report.paths import without_folders

Selection = TypeVar("Selection", Search, Ranking)


def detached(selection: Selection) -> Selection:
    plain = {each: _candidate(each) for each in selection.candidates}
    candidates, second = list(plain.values()), selection.runner_up and plain[selection.runner_up]
    first = candidates[0]
    own: dict[str, Any] = {"winner": first, "sheet": None, "context": None}
    if isinstance(selection, Ranking):
        own = {"best": first, "sheets": {}}
    return replace(selection, candidates=candidates, runner_up=second, **own)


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
