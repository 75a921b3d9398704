"""A search or a ranking as a report keeps it: names and figures, with no rows and no folders."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from clustergrade.analysis.selection.results import Candidate, Selection
from clustergrade.report.paths import without_folders

Chosen = TypeVar("Chosen", bound=Selection)


def detached(selection: Chosen) -> Chosen:
    plain = {each: _candidate(each) for each in selection.candidates}
    second = selection.runner_up and plain[selection.runner_up]
    candidates = list(plain.values())
    return replace(selection, winner=candidates[0], candidates=candidates, runner_up=second)


def _candidate(each: Candidate) -> Candidate:
    settings = {name: _setting(value) for name, value in each.settings.items()}
    return replace(each, settings=settings, reason=each.reason and without_folders(each.reason))


def _setting(value: object) -> object:
    """An estimator's setting may be rows of the data, a folder, or a function."""
    if value is None or isinstance(value, int | float | np.number | np.bool_):
        return value
    if getattr(value, "ndim", 0):
        return "..."
    if isinstance(value, list | tuple):
        return [_setting(each) for each in value]
    return without_folders(str(value))
