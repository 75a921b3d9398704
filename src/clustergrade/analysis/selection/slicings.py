"""Where there are no natural groups: balanced slicings of a size that people can work with."""

from collections.abc import Callable, Sequence

import numpy as np

from clustergrade.analysis.selection.ranking import Contender

USEFUL_KS = range(3, 7)
# A smaller segment is rarely worth a plan of its own.
BALANCED_SHARE = 0.05
# Halves of any cloud have a somewhat higher silhouette than thirds, and are more stable.
PLAINLY_BETTER = 1.5


def useful_slicings(
    ordered: Sequence[Contender], stability: Callable[[Contender], float]
) -> list[Contender]:
    """The slicings to offer beside the first of ``ordered``, and that one: the best first."""
    useful = [each for each in ordered if each.round and each.k in USEFUL_KS and not each.handful]
    balanced = [e for e in useful if np.bincount(e.labels).min() >= BALANCED_SHARE * len(e.labels)]
    offered = balanced or useful

    def support(each: Contender) -> float:
        value = stability(each) * (each.score("silhouette").value or 0.0)
        return value if each in offered else value / PLAINLY_BETTER

    return sorted(dict.fromkeys([*offered, ordered[0]]), key=support, reverse=True)
