"""The silhouette of a stratified sample of the rows, which never loses a cluster."""

import numpy as np

from clustergrade.distances.partition import Partition
from clustergrade.indices.preconditions import total_weight
from clustergrade.indices.silhouette import silhouette, silhouettes


def subsampled_silhouette(
    partition: Partition, sample_size: int, random: np.random.Generator
) -> float:
    total = total_weight(partition)
    if sample_size >= total:
        return silhouette(partition)
    # Rounding the running total keeps the sum of the shares; two rows are the least that has an a.
    shares = np.diff(np.round(np.cumsum(partition.sizes) * sample_size / total), prepend=0)
    wanted = np.minimum(shares.clip(2), partition.sizes).astype(int)
    drawn = []
    for cluster, size in enumerate(partition.sizes):
        members = partition.members(cluster)
        picks = random.choice(int(size), wanted[cluster], replace=False)
        if members.weights is not None:
            picks = np.cumsum(members.weights).searchsorted(picks, "right")
        drawn.append(members.numbers[picks])
    rows, copies = np.unique(np.concatenate(drawn), return_counts=True)
    codes, weights = (
        partition.codes[rows],
        None if partition.weights is None else copies.astype(float),
    )
    values = silhouettes(Partition(partition.space.subset(rows), codes, weights)).value
    return float((values * copies * (partition.sizes / wanted)[codes]).sum() / total)
