"""Rows of which some columns stand for categories."""

from typing import NamedTuple

from clustergrade.distances.space import MetricSpace
from clustergrade.utils.typing import Integers, Mask


class Layout(NamedTuple):
    """An entry for each column of the matrix."""

    source: Integers  # the table's column that it came from: a one-hot set shares one
    categorical: Mask  # a flag, an indicator, a code or a rating
    nominal: Mask  # holds codes whose order means nothing


class EncodedSpace(MetricSpace):
    layout: Layout


def layout_in(space: MetricSpace) -> Layout | None:
    return space.layout if isinstance(space, EncodedSpace) else None
