"""Runs every check on one clustering, and gives its verdict."""

from collections.abc import Hashable, Sequence

from clustergrade.analysis.density.borders import is_testable
from clustergrade.analysis.findings.context import CheckContext
from clustergrade.analysis.findings.counts import misplaced, noise, trivial
from clustergrade.analysis.findings.density import merged, no_structure, shape, split
from clustergrade.analysis.findings.examination import Examination
from clustergrade.analysis.findings.finding import Diagnosis
from clustergrade.analysis.findings.scale import scale
from clustergrade.analysis.geometry.subsample import WorkingSample
from clustergrade.analysis.selection.verdict import verdict_of
from clustergrade.indices.scoresheet import Scoresheet
from clustergrade.parallel.executor import single_threaded_libraries


def diagnose(
    sheet: Scoresheet,
    sample: WorkingSample,
    names: Sequence[Hashable],
    column_names: Sequence[str] | None = None,
) -> Diagnosis:
    """``names`` has each cluster's label. A good clustering gets no finding."""
    context = CheckContext(sheet, names)
    with single_threaded_libraries():
        seen = Examination(context, sample)
        silhouette = sheet.score("silhouette").value or 0.0
        verdict = verdict_of(seen.borders, lambda: silhouette, bool(seen.parts))
        scaling, standardised = scale(context, column_names)
        outliers, wrong = list(trivial(context)), list(misplaced(context, seen))
        findings = [*outliers, *scaling]
        if verdict == "none" and is_testable(sample) and not outliers:
            findings.append(no_structure(context, seen))
        cuts = list(split(context, seen, wrong[0].clusters if wrong else ()))
        if verdict == "none":  # joining all of many slices would only say that again
            cuts = [each for each in cuts if not 2 < len(each.clusters) == len(sheet.sizes)]
        findings += [*wrong, *merged(context, seen), *cuts]
        findings += [*(shape(context, seen) if verdict != "none" else ()), *noise(context)]
    return Diagnosis(verdict, findings, standardised)
