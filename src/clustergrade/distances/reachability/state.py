"""What the files on mutual reachability share: records, the rule for ties, and sorting.

All distances in them are squared. The length of an edge is the largest of its distance and the
core distances of its two ends.
"""

from typing import NamedTuple, TypeVar

import numpy as np

from clustergrade.utils.typing import Floats, Integers, Mask

Number = TypeVar("Number", float, Floats)
# Edges sort by length, lower core distance, distance, and two numbers that name their ends.
EdgeKey = tuple[float, float, float, int, int]

# Stands for a pair that does not count. Infinity would turn 0 × FAR into NaN.
FAR = 2.0**1000
# Powers are floored at 2 to the minus this, short of the slow subnormal numbers.
FLOOR_BITS = 1000
# Lengths are compared on their first 38 bits, so that what ties in exact arithmetic still ties
# after rounding, whatever the data's unit. Two such lengths differ by less than this factor.
TIE_SLACK = 1 + 2.0**-36
_SPLITTER = 2.0**15 + 1


class EdgeSearch(NamedTuple):
    """Rows laid out for a search. A row's edges end in its segment, ``starts[row]:stops[row]``."""

    points: Floats
    panels: Floats
    core: Floats
    ranks: Integers  # the rows' places in UniqueRows
    starts: Integers
    stops: Integers
    groups: Integers
    lane_starts: Floats  # starts and groups again, in the type that vector lanes hold
    lane_groups: Floats
    floors: Floats  # by row: no edge from it to another group is shorter
    bounds: Floats  # by group: the shortest edge found so far


class Balls(NamedTuple):
    """For each panel: a ball round its rows, their lowest core, and their group or else -1."""

    centres: Floats
    radii: Floats
    cores: Floats
    groups: Floats


def rounded(value: Number) -> Number:
    """Veltkamp's splitting, which reads the same in NumPy and in a kernel."""
    large = value * _SPLITTER
    result: Number = large - (large - value)
    return result


def starts_of_runs(values: Floats | Integers) -> Mask:
    return np.append(True, values[1:] != values[:-1])


def sort_within(groups: Integers, values: Floats) -> Integers:
    """The order by group and then by value; several times quicker than ``np.lexsort``."""
    order = np.argsort(values)
    narrow = groups.astype(np.min_scalar_type(groups.max()))  # up to 16 bits sort in linear time
    return order[np.argsort(narrow[order], kind="stable")]


def spans(clusters: Integers) -> tuple[Integers, Integers]:
    """For each row of sorted ``clusters``, where its cluster starts and stops."""
    sizes = np.bincount(clusters)
    stops = np.cumsum(sizes)
    return (stops - sizes)[clusters], stops[clusters]


def cut_by_work(work: Floats | Integers, most: float) -> list[tuple[int, int]]:
    """Runs of consecutive items, each with about ``most`` work."""
    if work.sum() <= most:
        return [(0, len(work))]
    cuts = np.flatnonzero(starts_of_runs(np.floor_divide(np.cumsum(work), most))).tolist()
    return list(zip(cuts, [*cuts[1:], len(work)], strict=True))
