"""Runs every check on one clustering."""

from collections.abc import Sequence
from typing import Any

from clustergrade.analysis.findings.case import Case
from clustergrade.analysis.findings.counts import misplaced, noise, trivial
from clustergrade.analysis.findings.inspection import inspect
from clustergrade.analysis.findings.partition import merged, shape, split, undersold
from clustergrade.analysis.findings.records import Diagnosis
from clustergrade.analysis.findings.scale import scale
from clustergrade.analysis.findings.structure import no_structure
from clustergrade.indices.scoresheet import Scoresheet
from clustergrade.parallel.executor import single_threaded_libraries


def diagnose(
    sheet: Scoresheet,
    *,
    names: Sequence[Any],
    column_names: Sequence[Any] | None = None,
    random_state: Any = 0,
) -> Diagnosis:
    """``names`` has each cluster's label. A good clustering gets no finding."""
    case = Case(sheet, names, random_state)
    with single_threaded_libraries():
        seen = inspect(case)
        scaling, standardised = scale(case, column_names)
        not_round = undersold(case, seen)
        findings = [*trivial(case), *scaling]
        # Outliers, a loud column or odd shapes hide groups from the silhouette that this rests on.
        groupless = [] if findings or not_round else list(no_structure(case, seen))
        # Naming every border of many slices would only say that again.
        cuts = [] if groupless and len(case.sizes) > 2 else split(case, seen)
        findings += [*groupless, *merged(case, seen), *cuts, *shape(case, not_round)]
        findings += [*noise(case), *misplaced(case, not_round)]
    return Diagnosis(findings, standardised)
