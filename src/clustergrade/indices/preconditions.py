"""What every index needs of a clustering before it is defined."""

import numpy as np

from clustergrade.distances.metrics.magnitudes import FAINT
from clustergrade.distances.partition import Partition
from clustergrade.distances.row_blocks import Block
from clustergrade.distances.space import MetricSpace
from clustergrade.inputs.arrays.blocks import dense
from clustergrade.inputs.arrays.labels import NOISE, find_each
from clustergrade.inputs.arrays.matrix import is_sparse
from clustergrade.utils.typing import Floats, Integers


def checked_partition(
    space: MetricSpace, codes: Integers, weights: Floats | None = None, budget: float = np.inf
) -> Partition:
    """Group the rows, or say why no index is defined."""
    if len(codes) != space.rows:
        raise ValueError(f"X has {space.rows} rows, but there are {len(codes)} labels.")
    if weights is not None and len(weights) != space.rows:
        raise ValueError(f"X has {space.rows} rows, but there are {len(weights)} weights.")
    if weights is not None and not weights.all():
        codes = np.where(weights > 0, codes, NOISE)
    partition = Partition(space, codes, weights, budget)
    if not partition.counts.all():
        renumbered = np.append(np.cumsum(partition.counts > 0) - 1, NOISE)
        partition = Partition(space, renumbered[codes], weights, budget)
    k, clustered = partition.k, round(partition.sizes.sum())
    if k < 2:
        noise = round(total_weight(partition)) - clustered
        left = f"remains once the {noise} noise rows are set aside" if noise else "was found"
        raise ValueError(f"{'Only 1' if k else 'No'} cluster {left}; at least 2 are needed.")
    if k == clustered:
        raise ValueError(f"Every row is its own cluster ({k} clusters, {clustered} rows).")
    if space.scale.loses and np.count_nonzero(_largest_values(partition) < FAINT) > 1:
        raise ValueError(
            "Some clusters hold only values so much smaller than the largest, by a factor of over "
            "1e130, that their distances cannot be computed. Take logarithms first."
        )
    if _all_identical(partition):
        rows = "rows" if partition.counts.sum() == space.rows else "rows that are in a cluster"
        raise ValueError(f"All {rows} are identical under this metric, so no index is defined.")
    return partition


def total_weight(partition: Partition) -> float:
    """Of all rows, noise included."""
    return partition.space.rows if partition.weights is None else float(partition.weights.sum())


def ratio(partition: Partition, top: float, bottom: float, undefined: str, power: int = 1) -> float:
    """Of two distances, or of that power of them.

    A positive number over 0 is infinite, and 0 over 0 is an error: never a made-up score.
    """
    if not (top or bottom):
        raise ValueError(undefined)
    return float(partition.space.scale.quotient(top, bottom, power))


def _largest_values(partition: Partition) -> Floats:
    """Each cluster's largest magnitude."""
    largest = np.zeros(partition.k + 1)  # the last serves noise
    for span, sizes in partition.space.points.stream(_row_sizes):
        np.fmax.at(largest, partition.codes[span], sizes)
    return largest[:-1]


def _row_sizes(block: Block) -> Floats:
    sizes = dense(abs(block).max(axis=1)) if is_sparse(block) else np.fmax.reduce(abs(block), 1)
    return np.ravel(sizes)


def _all_identical(partition: Partition) -> bool:
    points = partition.space.points
    two = points.take(find_each(partition.codes, partition.k)[:2])
    if not points.sparse and (two[0] != two[1]).any():
        return False
    parts = points.stream(_differs, lambda span: (partition.codes[span], two[:1]))
    return not any(differs for _, differs in parts)


def _differs(block: Block, codes: Integers, row: Block) -> bool:
    block = block[codes >= 0]
    if is_sparse(block):
        lengths_differ = (np.diff((block != 0).indptr) != (row != 0).nnz).any()
        return bool(lengths_differ or (block != row[np.zeros(block.shape[0], int)]).nnz)
    return bool((block != row).any())
