"""Whether a partition's clusters are clear, overlapping, or slices of data without groups."""

from collections.abc import Callable

import numpy as np

from clustergrade.analysis.constants import LEAST_DIP, TINY_CLEAR
from clustergrade.analysis.density.borders import Borders, is_testable
from clustergrade.analysis.density.parts import two_parts
from clustergrade.analysis.selection.results import Verdict


def verdict_of(
    borders: Borders, silhouette: Callable[[], float], merged: bool | None = None
) -> Verdict:
    """``merged`` says whether some cluster is really two, where the caller has looked already."""
    if not is_testable(borders.sample):
        return "clear" if not borders.handful and silhouette() >= TINY_CLEAR else "none"
    groups = borders.dip >= LEAST_DIP
    if groups and any(m.information and borders.border(m).cut for m in borders.merges):
        return "overlapping"
    if merged is None:
        clusters = (np.flatnonzero(borders.codes == code) for code in range(len(borders.sizes)))
        merged = any(two_parts(borders.sample, nodes) for nodes in clusters)
    return "overlapping" if merged else "clear" if groups else "none"
