"""Where past the first values of k a search should look, judged from Ward's tree alone."""

import numpy as np

from clustergrade.analysis.search.bench import Bench
from clustergrade.analysis.search.records import Codes
from clustergrade.distances.partition import memberships
from clustergrade.utils.typing import Doubles

# The tree is cut finer and finer until this many cuts in a row show no more valleys.
PATIENCE = 8
# A peak of Calinski-Harabasz counts if the tree goes on to this multiple of its k. Without
# groups the score drifts upwards to the end.
PAST_PEAK = 1.25


def promising(bench: Bench, start: int) -> list[int]:
    """The k with the most valleys, and the k of the best round groups, if past ``start``."""
    if not bench.judge.able:
        return []
    cuts = bench.ward_cuts()
    if start + 1 not in cuts:
        return []
    best, merit = start, 0.0
    for k in range(start, max(cuts) + 1):
        if k > best + PATIENCE:
            break
        if (found := bench.judge.weigh(cuts[k]).merit) > merit:
            best, merit = k, found
    rows = bench.sample.rows - bench.sample.rows.mean(axis=0)
    peak = max(cuts, key=lambda k: _spread_between(rows, cuts[k]))
    found_ks = [best, peak] if peak * PAST_PEAK <= max(cuts) else [best]
    return [k for k in found_ks if k > start]


def _spread_between(centred: Doubles, codes: Codes) -> float:
    """Calinski-Harabasz."""
    count, sizes = len(codes), np.bincount(codes)
    sums = memberships(codes, len(sizes), None) @ centred
    between = (sums**2).sum(axis=1) @ (1 / sizes)
    within = max(np.vdot(centred, centred) - between, 1e-12 * between)
    return float(between / within * (count - len(sizes)) / (len(sizes) - 1))
